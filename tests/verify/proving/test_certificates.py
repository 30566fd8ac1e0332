"""The checker rejects a certificate once it no longer holds, and one for another claim."""

import copy
import random

import pytest

from verify.engine.judging.replay import replay_proof
from verify.engine.loading.discovery import find
from verify.engine.proving.derivation import WORK, Deriver

IDS = [
    "textbook/contraction", "textbook/performance-difference", "textbook/simulation",
    "textbook/imitation", "textbook/soft-maximum", "textbook/leverage", "textbook/concentrability",
    "opac/lemma-13", "opac/appendix-e/bernoulli",
]  # fmt: skip


def parts_of(x):
    if isinstance(x, dict):
        yield x
    for part in x.values() if isinstance(x, dict) else x if isinstance(x, list) else ():
        yield from parts_of(part)


def scaled(part, by):
    part["coefficient"][0] = [[n, p * by[0], q * by[1]] for n, p, q in part["coefficient"][0]]


def strengthened(lemma):
    constant = [0] * len(lemma["statement"][0][1][0][0][0])
    lemma["statement"].append([[], [[[constant, -1, 1]], [[constant, 1, 1]]]])


CORRUPTIONS = [
    ("coefficient", lambda part: scaled(part, (10**12 + 1, 10**12))),
    ("coefficient", lambda part: scaled(part, (-1, 1))),
    ("uses", lambda part: part["uses"].pop()),
    ("then", lambda part: part["then"].pop()),
    ("weight", lambda part: part["weight"].append(part["weight"][0][:1] + [-1584] * 9)),
    ("statement", strengthened),
]


@pytest.fixture(scope="module", params=IDS)
def proved(request):
    claim = find(request.param)
    return claim, Deriver(claim, "standard").for_all_sizes().certificate


def test_it_is_accepted_and_proves_no_twin(proved):
    claim, certificate = proved
    assert replay_proof(claim, certificate)[0]
    assert claim.twins
    assert [twin.id for twin in claim.twins if replay_proof(twin, certificate)[0]] == []


def test_each_corruption_is_rejected(proved):
    claim, certificate = proved
    draw, tried = random.Random(0), 0
    for key, corrupt in CORRUPTIONS * 3:
        broken = copy.deepcopy(certificate)
        if parts := [x for x in parts_of(broken) if x.get(key)]:
            corrupt(draw.choice(parts))
            assert not replay_proof(claim, broken)[0], key
            tried += 1
    assert tried >= 6


def test_a_certificate_with_nothing_in_it_proves_nothing_that_is_not_plain(proved):
    claim, certificate = proved
    assert not replay_proof(claim, certificate | {"certificates": [{}]})[0]
    assert not replay_proof(claim, certificate | {"certificates": []})[0]


def test_a_range_cannot_be_narrowed_by_a_certificate(load):
    source = "@claim(x=Box(0, {}))\ndef lemma(x): return at_most(x * x, x)"
    certificate = Deriver(load(source.format(1)), "quick").for_all_sizes().certificate
    wider = load(source.format(2))
    assert not replay_proof(wider, certificate)[0]
    assert not replay_proof(wider, certificate | {"below_one": ["x"]})[0]


@pytest.mark.parametrize("least", [0, 1])
def test_a_sum_of_ones_is_positive_only_if_it_has_a_term(load, least):
    claim = load(f"@claim(n=Size({least}, 3))\ndef lemma(n): return less_than(0, n)")
    one, n = [((0,), 1, 1)], [((1,), 1, 1)]
    argument = {"by": "sum", "uses": [{"coefficient": (one, one), "over": [0]}]}
    lemma = {"statement": [((), (n, one))], "relation": ">", "argument": argument}
    stored = {"cover": {"n": "open"}, "certificates": [{"answers": {0: [lemma]}}]}
    is_accepted, words = replay_proof(claim, stored)
    assert (is_accepted, "no axis" in words) == (least == 1, least == 0), words


@pytest.mark.parametrize("nonsense", [None, 3, {"certificates": [{"answers": {"0": [{"by": 1}]}}]}])
def test_what_is_no_certificate_is_named(nonsense):
    with pytest.raises(ValueError, match=r"holds no certificate \(proof.certificate"):
        replay_proof(find(IDS[0]), nonsense)


def test_two_attempts_spend_the_same_work_and_stop_at_the_same_place():
    claim = find("textbook/td-fixed-point")
    attempts = [Deriver(claim, "quick") for _ in range(2)]
    first, second = (attempt.with_open_sizes().obstacle for attempt in attempts)
    assert first == second is not None
    assert attempts[0]._work == attempts[1]._work < WORK["quick"]
