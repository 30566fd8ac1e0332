"""Integers, choices, partitions and positive definite matrices, from the table to the verdict."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings

from instances.arithmetic import lift, to_float
from instances.domains import Space
from instances.errors import InvalidInput
from verify import Choice, Integers, Partitions, PositiveDefinite, Size, strategy
from verify.engine.running.runner import check_alone

SPACE = Space({
    "S": Size(1, 4), "A": Size(1, 3), "k": Integers(-2, 40), "counts": Integers(0, 3, "S"),
    "pi": Integers(0, "A-1", "S"), "arm": Integers(1, "A"), "signs": Choice([-1, 1], "S", 2),
    "gamma": Choice([0.5, 1 / 3]), "norm": Choice([1, np.inf]), "blocks": Partitions("S"),
    "few": Partitions("S", blocks=2), "gram": PositiveDefinite("A", least=0.25),
})  # fmt: skip


def is_a_partition(labels):
    return list(dict.fromkeys(labels.tolist())) == list(range(labels.max() + 1))


def members(case):
    got = SPACE.arguments(case, SPACE.domains)
    assert type(got["k"]) is int
    assert -2 <= got["k"] <= 40
    assert type(got["arm"]) is int
    assert 1 <= got["arm"] <= got["A"]
    assert np.arange(4)[got["counts"]].shape == np.arange(got["A"])[got["pi"]].shape == (got["S"],)
    assert min(got["counts"].min(), got["pi"].min()) >= 0
    assert got["signs"].dtype == int
    assert (abs(got["signs"]) == 1).all()
    assert to_float(got["gamma"]) in (0.5, 1 / 3)
    assert got["norm"] in (1, np.inf)
    assert is_a_partition(got["blocks"])
    assert is_a_partition(got["few"])
    assert got["few"].max() < 2
    assert np.linalg.eigvalsh(to_float(got["gram"]))[0] > 0.25 - 1e-12
    return {name: to_float(np.asarray(x)).tolist() for name, x in got.items() if name != "gram"}


def test_a_claim_receives_the_same_members_in_floats_exactly_and_after_storage(rng):
    for _ in range(25):
        start = SPACE.sample(rng, SPACE.sample_sizes(rng), 2)
        batch = SPACE.extrapolate(rng, start, SPACE.mutate(rng, start))
        blend = SPACE.map(lambda x: 0.4 * x[0] + 0.6 * x[1], batch)
        for case in (blend, SPACE.resized(rng, SPACE.select(batch, 0), "A", 3)):
            fractions = SPACE.rationalise(case)
            reopened = SPACE.read(SPACE.write(fractions))
            assert members(case) == members(SPACE.map(lift, reopened))
        for size in SPACE.sizes:
            if fractions[size] > 1:
                SPACE.check(smaller := SPACE.without(fractions, size, 0))
                members(SPACE.map(lift, smaller))


def test_every_partition_is_reached(rng):
    table = Partitions(4)
    found = {tuple(table.wrap(x)) for x in table.sample(rng, (3000, 4, 4))}
    every = {x for x in itertools.product(range(4), repeat=4) if is_a_partition(np.array(x))}
    assert found == every
    assert len(every) == 15


@settings(max_examples=20)
@given(strategy(Integers(0, "A-1", 3), A=Size(1, 4)), strategy(Integers(2, 5)))
def test_strategies_give_integers(actions, k):
    assert actions.dtype == int
    assert set(actions) <= set(range(4))
    assert k in range(2, 6)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Integers(0, 2.5), "whole numbers"),
        (lambda: Integers("A", 3), "whole numbers"),
        (lambda: Integers(3, 2), "is empty"),
        (lambda: Choice([]), "1 to 1,000 options"),
        (lambda: Choice(1, 2), "takes a list"),
        (lambda: Choice([1, 1.0]), "twice"),
        (lambda: Choice(["kl", "tv"], 2), "finite numbers"),
        (lambda: PositiveDefinite("d", least=-1), "numbers >= 0"),
        (lambda: Space({"k": Integers(0, 3)}).read({"k": "1/2"}), "no integer"),
        (lambda: Space({"s": Choice([-1, 1], 2)}).read({"s": [1, 0]}), r"s\[1\] is 0"),
    ],
)
def test_bad_domains_and_non_members_are_refused(make, words):
    with pytest.raises(InvalidInput, match=words):
        make()


@pytest.mark.parametrize(
    ("domain", "conclusion", "verdict"),
    [
        # These three fail between the members.
        ("x=Integers(-3, 5, 'n')", "at_most(x, x * x)", "supported"),
        ("x=Integers(0, 1, 'n')", "equal(x, x * x)", "supported"),
        ("x=Choice([-1, 1], 'n')", "equal(x @ x, len(x))", "supported"),
        ("x=Integers(1, 50, 'n')", "at_most(x, x * x)", "proved"),
        ("x=Integers(0, 'n-1'), v=Box(0, 1, 'n')", "at_most(v[x], v.max())", "proved"),
        ("x=PositiveDefinite('n'), v=Ball('n')", "at_least(v @ x @ v, v @ v / 100)", "proved"),
        ("x=Integers(0, 'n'), v=Box(0, 1, 'n')", "at_most(v[x], 1)", "error"),
    ],
)
def test_verdicts_rest_on_members(load, domain, conclusion, verdict):
    names = "x, v" if "v=" in domain else "x"
    claim = load(f"@claim(n=Size(1, 3), {domain})\ndef lemma({names}): return {conclusion}")
    assert check_alone(claim, "quick", 0).verdict.value == verdict


def test_a_witness_is_small_whole_and_has_a_script(load):
    claim = load("""
        @claim(A=Size(1, 4), q=Box(0, 1, "A"), a=Integers(0, "A-1"), k=Integers(0, 900))
        def true(q, a, k): return at_most(q[a], 1)
        @true.twin
        def false(q, a, k): return at_most(q[a] * k, 500 + 900 * q[0])
    """)
    found = check_alone(claim.twins[0], "quick", 0).counterexample
    assert found.inputs == {"A": 2, "q": ["0", "1"], "a": "1", "k": "501"}
    assert "np.array(a, int)" in found.program


def test_no_family_leaves_the_integers(load):
    claim = load("""
        @up_to_a_constant(x=Integers(0, 3, 2))
        def lemma(x): return at_most(np.sqrt(x).sum(), x.sum())
    """)
    assert check_alone(claim, "quick", 0).verdict.stands


@pytest.mark.parametrize("domain", ["Integers(0, 3)", "Choice([0, 1, 2])"])
def test_an_authors_family_must_give_members(load, domain):
    claim = load(f"""
        @along(lambda t: dict(x=t), t=[0.5, 0.1, 0.01, 0.001], towards=0)
        @up_to_a_constant(x={domain})
        def lemma(x): return at_most(np.sqrt(x), x)
    """)
    assert "x is 1/2, which is" in check_alone(claim, "quick", 0).evidence


def test_a_choice_of_truth_values_is_a_mask(load):
    claim = load("""
        @claim(S=Size(1, 3), known=Choice([False, True], "S"), x=Box(0, 1, "S"))
        def true(known, x): return equal(x[known].sum() + (x * ~known).sum(), x.sum())
        @true.twin
        def false(known, x): return at_most((x * ~known).sum(), 1)
    """)
    assert check_alone(claim, "quick", 0).verdict.stands
    found = check_alone(claim.twins[0], "quick", 0).counterexample
    assert found.inputs["known.is_true"] == ["0", "0"]
    assert found.program


def test_a_slow_search_goes_on_while_the_left_side_is_mostly_zero(load):
    claim = load("""
        @settings(budget=0.02)
        @claim(k=Integers(0, 3, 4), x=Box(0, 1, 2))
        def flat(k, x): return at_most(x[x > 2].sum(), 1 + k[0])
        @flat.twin
        def as_flat(k, x): return at_most(x[x > 2].sum(), 1 + k[0])
    """)
    own, twins = (check_alone(each, "quick", 0).cases for each in (claim, *claim.twins))
    assert own > 3 * twins
