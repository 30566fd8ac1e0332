"""O(.) bounds from the claim to its exponents, its repair and its stored family."""

import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from instances.domains import Box, Simplex, Size, Space
from instances.errors import InvalidInput
from verify.claims.factors import Quantity
from verify.claims.openings import openings_of
from verify.engine.evaluating.metering import fits_in_memory
from verify.engine.judging.growth.declared import Adversary
from verify.engine.judging.growth.laws import Trend, law_of, law_of_a_short_row
from verify.engine.judging.growth.stated import stated_order
from verify.engine.loading.discovery import select
from verify.engine.running.runner import check_alone

BOUNDS = Path(__file__).parents[3] / "benchmarks" / "bounds" / "unseen.py"


def needs(result):
    return [(x.quantity, x.power, x.logs) for x in result.constant.needs]


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("occupancy_shift", "refuted"),
        ("greedy_loss", "refuted"),
        ("hellinger", "refuted"),
        ("entropy", "refuted"),
        ("softmax", "refuted"),
        ("bernstein", "refuted"),
        ("linear_reward", "refuted"),
        ("follow_the_leader", "inconclusive"),
    ],
)
def test_a_false_bound_gets_its_exponent_and_a_repair(name, verdict):
    (claim,) = (x for x in select([str(BOUNDS)]) if x.id == f"unseen/lacks_in_{name}")
    result, (quantity, power, logs) = check_alone(claim, "quick", 0), claim.summary.split()
    assert (result.verdict, needs(result)[0]) == (verdict, (quantity, power, int(logs)))
    assert result.constant.needs[0].certified == (verdict == "refuted")
    assert result.constant.repair.verdict.stands
    assert result.reason == (None if verdict == "refuted" else "grows")
    assert result.constant.family.instance[1] > 0


@pytest.fixture
def judged(load):
    def judge(domains, conclusion, options="", kind="up_to_a_constant"):
        names = ", ".join(part.split("=")[0].strip() for part in domains.split(";"))
        head = f"@settings(budget=0.2, {options})\n@{kind}({domains.replace(';', ',')})"
        return check_alone(
            load(f"{head}\ndef f({names}): return at_most({conclusion})"), "quick", 0
        )

    return judge


@pytest.mark.parametrize(
    ("domains", "conclusion"),
    [
        ("T=Size(1, 12); x=Box(0, 1, 'T')", "((x / (1 + np.cumsum(x))) ** 1.25).sum(), 1"),
        ("H=Size(1, 12); r=Box(0, 1, 'H')", "(r * 0.999 ** np.arange(H)).sum(), 1"),
        ("gamma=Box(0, 0.99)", "-np.log(1 - gamma), 50 - np.log(1 - gamma)"),
        ("gamma=Box(0, 0.99)", "1 / (1 - gamma * (1 - 2**-30)), 1"),
        ("n=Size(1, 99)", "np.sqrt(n) + 100 * np.log(n), np.sqrt(n)"),
        ("p=Box(0.05, 0.95)", "1 / (1 - p), 1"),
        ("gamma=Box(0, 0.5)", "1 / (1 - gamma), 1"),
        ("x=Box(0, 0.9)", "-np.log(1 - x), x"),
    ],
)
def test_a_true_bound_that_rises_for_long_stands(judged, domains, conclusion):
    assert judged(domains, conclusion).verdict.stands


def test_slack_is_reported(judged):
    result = judged(
        "H=Size(1, 4); r=Box(0, 1, 'H'); g=Box(0, 0.9)", "r.sum(), H**2 / (1 - g) ** 0.5"
    )
    assert result.verdict.stands
    assert needs(result) == [("H", "-1", 0), ("1/(1-g)", "-1/2", 0)]
    assert [x.claimed for x in result.constant.needs] == ["2", "1/2"]
    assert "needs its factor H, nor (1/(1-g))^(1/2)" in result.evidence


def test_a_guarded_bound_is_not_refuted(judged):
    result = judged("x=Box(0, 1); gamma=Box(0, 0.99)", "x / (1 - gamma), x / (1 - gamma + 1e-12)")
    assert (result.verdict, result.reason) == ("inconclusive", "tolerance")
    assert "the 1e-12 in its code" in result.evidence


def test_the_user_opens_and_closes_ends(judged):
    bound = "B=Box(1, 9); lam=Box(0, 0.99)", "B**0.5 + 1 / (1 - lam), 1"
    opened = judged(*bound)
    assert (needs(opened), opened.constant.opened) == ([("1/(1-lam)", "1", 0)], {"lam": ["1"]})
    assert "lam towards 1" in opened.evidence
    assert judged(*bound, "limits={'lam': None}").verdict.stands
    other = judged(*bound, "limits={'lam': None, 'B': math.inf}")
    assert (other.verdict, needs(other)) == ("refuted", [("B", "1/2", 0)])


def test_a_proof_does_not_speak_for_an_end_that_it_leaves_closed(judged):
    result = judged("x=Box(0.1, 1)", "x, 1", "limits={'x': 0}")
    assert (result.verdict, "does not take x beyond" in result.evidence) == ("supported", True)


def test_a_loop_as_long_as_the_horizon_is_followed_in_floats(judged):
    result = judged("gamma=Box(0, 0.99)", "sum(gamma**k for k in range(int(1 / (1 - gamma)))), 1")
    assert (result.reason, needs(result)) == ("grows", [("1/(1-gamma)", "1", 0)])


@pytest.mark.parametrize(
    ("rhs", "words"),
    [
        ("r.sum() / (2 * (1 - gamma))", "off by a constant, of at least 2"),
        (
            "r.sum() / np.sqrt(1 - gamma)",
            "is off by more than a constant: the right side lacks a factor (1/(1-gamma))^(1/2)",
        ),
        ("H**0.5 / (1 - gamma)", "lacks a factor H^(1/2)"),
    ],
)
def test_an_inequality_is_off_by_a_constant_or_by_a_power(judged, rhs, words):
    domains = "H=Size(1, 4); r=Box(0, 1, 'H'); gamma=Box(0, 0.99)"
    result = judged(domains, f"r.sum() / (1 - gamma), {rhs}", kind="claim")
    assert (result.verdict, words in result.evidence) == ("refuted", True), result.evidence


@pytest.mark.parametrize(
    ("ratio", "trend", "order"),
    [
        (lambda n: 3 - 1 / n, Trend.SETTLES, (0, 0)),
        (lambda n: 4 - n**-0.25, Trend.SETTLES, (0, 0)),
        (lambda n: 1 - 0.4 / math.log(n), Trend.SETTLES, (0, 0)),
        (lambda n: min(n, 1000), Trend.SETTLES, (0, 0)),
        (lambda n: 1 / n + 1 / n**2, Trend.SETTLES, (-1, 0)),
        (lambda n: 9 + math.log(n), Trend.GROWS, (0, 1)),
        (lambda n: 9 + n**0.25, Trend.GROWS, (Fraction(1, 4), 0)),
        (lambda n: n ** (2 / 3) + math.log(n), Trend.GROWS, (Fraction(2, 3), 0)),
        (lambda n: n**0.6, Trend.GROWS, None),
        (lambda n: math.log(n) ** 2, Trend.GROWS, None),
        (lambda n: math.sqrt(math.log(n)), Trend.UNSETTLED, None),
        (lambda n: math.log(math.log(n)), Trend.UNSETTLED, None),
    ],
)
def test_a_long_row_of_ratios_gets_its_trend_and_order(ratio, trend, order):
    assert law_of([(2**k, ratio(2**k)) for k in range(2, 15)]) == (trend, order)


def test_an_exponential_cost_is_not_doubled_into():
    assert fits_in_memory([(128, 128**2), (256, 256**2)], 512)
    assert not fits_in_memory([(8, 8 * 2**8), (16, 16 * 2**16)], 32, 10**7)


@pytest.mark.parametrize(
    ("domains", "opened"),
    [
        ({"g": Box(0, 0.9)}, ["g"]),
        ({"gamma": Box(0.1, 0.9), "beta": Box(0.5, 0.99)}, ["gamma", "beta"]),
        ({"gamma": Box(0, 0.8), "p": Box(0.1, 0.9), "x": Box(0, 1), "y": Box(-1, 0.9)}, []),
        ({"g": Box(0.1, 0.9), "S": Size(2, 2), "P": Simplex("S", "S")}, ["g"]),
        ({"g": Box(0, 0.9, role="other"), "xs": Box(0, 0.9, 2)}, []),
    ],
)
def test_what_counts_as_a_discount(domains, opened):
    assert openings_of(Space(domains)).discounts == opened


def test_a_regime_closes_the_end_that_it_bounds():
    space = Space({"gamma": Box(0, 0.99), "S": Size(1, 5)})
    assert openings_of(space, regime="gamma >= 0.9").discounts == ["gamma"]
    closed = openings_of(space, regime="gamma <= 0.95, S < 4")
    assert closed.discounts == closed.sizes == []


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"y": 0}, "has no input y"),
        ({"x": 0.5}, "inside Box"),
        ({"x": "0"}, "a number, two numbers or None"),
        ({"S": 9}, "tends to math.inf"),
        ({"p": 0}, "for a Size or a Box"),
    ],
)
def test_bad_limits(limits, message):
    with pytest.raises(InvalidInput, match=message):
        openings_of(Space({"x": Box(0.1, 1), "S": Size(1, 2), "p": Simplex("S")}), limits)


@pytest.mark.parametrize(
    ("rhs", "quantity", "order"),
    [
        ("H * eps + np.sqrt(H**3)", Quantity("H"), ("3/2", 0)),
        ("bound * np.log(1 + len(x))", Quantity("H"), (2, 1)),
        ("eps / np.sqrt(1 - gamma**2)", Quantity("gamma", "1/(1-{})"), ("1/2", 0)),
        ("min(eps ** (2 / 3), 1)", Quantity("eps", "1/{}"), ("-2/3", 0)),
        ("np.arange(H).sum()", Quantity("H"), None),
    ],
)
def test_the_power_as_it_is_written(load, rhs, quantity, order):
    claim = load(f"""
        @up_to_a_constant(H=Size(1, 3), x=Box(0, 1, "H"), gamma=Box(0, 0.9))
        def f(H, x, gamma):
            eps = x.sum()
            bound = H**2 * eps
            return at_least({rhs}, x[0])
    """)
    assert stated_order(claim, quantity) == (order and tuple(map(Fraction, order)))


BOUND = """
from instances import DiscountedMDPs, StationaryPolicies
@settings(budget=0.2)
@up_to_a_constant(mdp=DiscountedMDPs(), pi=StationaryPolicies())
def f(mdp, pi):
    return at_most(mdp.value(pi), (1 - mdp.gamma) ** -{})
"""


def test_a_stored_family_is_shown_replayed_and_followed_as_code(cli, claims_file, load):
    assert cli("run", claims_file(BOUND.format(0.5)), "--effort", "quick", "--jobs", 1)[0] == 1
    (result,) = json.loads(Path("reports/latest/results.json").read_text())["claims"]
    need = {"in": "1/(1-mdp.gamma)", "power": "1/2", "logs": 0, "certified": True}
    assert need.items() <= result["constant"]["needs"][0].items()
    file = Path("reports/latest", result["constant"]["family"]["file"])
    assert "certified again" in cli("replay", file)[1]
    assert "mdp.gamma       = 1 - t" in cli("show", file)[1]
    assert r"t^{-1/2}" in cli("show", "lemmas/f", "--format", "latex")[1]
    assert "The family" in Path("reports/latest/index.html").read_text()

    code = cli("show", "lemmas/f", "--format", "python")[1]
    along = "@along(family, t=[0.1, 0.01, 0.001, 0.0001], towards=0)\n@settings"
    pasted = check_alone(load(code + BOUND.format(0.5).replace("@settings", along)), "quick", 0)
    assert pasted.verdict == "refuted", pasted.evidence
    assert (pasted.constant.family.along, needs(pasted)) == ("family", [("1/t", "1/2", 0)])

    def replayed(gamma):
        stored = json.loads(file.read_text())
        stored["family"]["template"]["tables"]["mdp.gamma"]["entries"] = gamma
        Path("edited.json").write_text(json.dumps(stored))
        status, *printed = cli("replay", "edited.json", "--claims", "lemmas.py")
        return status, "".join(printed)

    claims_file(BOUND.format(0.5))
    for gamma, status, words in (
        ("1 - t^(2)", 0, "certified again"),
        ("1/2", 1, "is bounded"),
        ("1 + t", 2, "takes mdp.gamma outside"),
        ("1", 2, "takes mdp.gamma outside"),
        (["1 - t"], 2, "do not fit its axes"),
        ("1 - x", 2, "no entry of a family"),
    ):
        found = replayed(gamma)
        assert (found[0], words in found[1]) == (status, True), found
    claims_file(BOUND.format(1), "mended.py")
    mended = Path("mended.json")
    mended.write_text(file.read_text().replace("lemmas/f", "mended/f"))
    assert cli("replay", mended, "--claims", "mended.py")[0] == 1


@pytest.mark.parametrize(
    ("domains", "conclusion"),
    [
        ("S=Size(2, 6); x=Box(0, 1)", "x, x * (S <= 10)"),
        ("g=Box(0, 0.99)", "1, 1 if g < 0.995 else 0"),
    ],
)
def test_a_right_side_that_vanishes_beyond_the_declared_range(judged, domains, conclusion):
    assert judged(domains, conclusion).reason == "large-constant"


def test_a_family_whose_right_side_vanishes_inside_the_range_gives_a_witness(judged, monkeypatch):
    monkeypatch.setattr(Adversary, "needed", lambda *_, **__: None)  # as if it had missed the case
    result = judged("g=Box(0, 0.99); x=Box(0, 1)", "x, 0 * g")
    assert result.verdict == "refuted"
    assert result.counterexample is not None


@pytest.fixture
def witness_near(load, rng):
    """What the adversary makes of one point of a family, where the right side is 0 from g = 0.9."""

    def tried(g, x=0.5, S=2, rhs="1 - (g >= 0.9)", hypothesis="True"):
        claim = load(f"""
            @up_to_a_constant(S=Size(2, 3), g=Box(0, 0.99), x=Box(0, 1, "S"))
            def f(S, g, x):
                assume({hypothesis})
                return at_most(x[0], {rhs})
        """)
        adversary = Adversary(claim, "quick", rng)
        adversary.try_nearest({"S": S, "g": np.array(g), "x": np.full(S, x)})
        assert adversary.obstacle == ""
        return adversary.witness()

    return tried


@pytest.mark.parametrize("g", [0.95, 0.9999], ids=["inside", "beyond its range"])
def test_a_familys_point_gives_a_witness_inside_the_domain(witness_near, g):
    found = witness_near(g)
    (violation,) = found.outcome.violations
    assert violation.lhs > 0 == violation.rhs
    assert Fraction(9, 10) <= found.case["g"] <= Fraction(99, 100)


@pytest.mark.parametrize(
    "point",
    [
        pytest.param({"g": 0.9999, "rhs": "1 - (g > 0.99)"}, id="it fails beyond a range only"),
        pytest.param({"g": 0.95, "S": 4, "rhs": "4 - S"}, id="a size is too large"),
        pytest.param({"g": 0.95, "S": 1, "rhs": "S - 1"}, id="a size is too small"),
        pytest.param({"g": 0.95, "hypothesis": "g < 0.9"}, id="it misses a hypothesis"),
        pytest.param({"g": 0.9999, "hypothesis": "g > 0.99"}, id="its neighbour misses one"),
        pytest.param({"g": 0.5}, id="the bound holds"),
        pytest.param({"g": 0.95, "x": 0.0}, id="both sides are zero"),
        pytest.param({"g": 0.95, "rhs": "1 - g"}, id="a constant would do"),
        pytest.param({"g": 0.95, "rhs": "(1 + g / 10**20) - 1"}, id="only floats make it zero"),
    ],
)
def test_any_other_point_of_a_family_gives_no_witness(witness_near, point):
    assert witness_near(**point) is None


def test_a_regime_opens_nothing(load):
    claim = load("""
        @along(lambda n: dict(p=1 - 1 / n), n=[2, 4, 8, 16], needs=lambda n: n)
        @settings(budget=0.1)
        @up_to_a_constant(p=Box(0.05, 0.95))
        def f(p): return at_most(1 / (1 - p), 1)
    """)
    assert check_alone(claim.within("p >= 0.5"), "quick", 0).verdict.stands


@pytest.mark.parametrize(
    ("hypothesis", "needs", "words"),
    [
        ("True", None, "The checker accepts a proof"),
        ("x <= 1", "lambda n: n / 100", "misses a hypothesis beyond its listed points"),
        ("x <= 0.1", None, "point 16 misses a hypothesis"),
    ],
)
def test_an_authors_family_that_leaves_the_claim_refutes_nothing(load, hypothesis, needs, words):
    claim = load(f"""
        @along(lambda n: dict(x=n / 100), n=[2, 4, 8, 16], needs={needs})
        @settings(budget=0.1)
        @up_to_a_constant(x=Box(0, 1))
        def f(x):
            assume({hypothesis})
            return at_most(x * x, x)
    """)
    result = check_alone(claim, "quick", 0)
    assert (result.verdict != "refuted", words in result.evidence) == (True, True)


def test_a_family_whose_ladder_is_short_is_not_lost():
    assert law_of_a_short_row([(16, 16), (32, 32), (64, 64)]) == (Trend.GROWS, (1, 0))
    assert law_of_a_short_row([(8, 2), (16, 8)]) == (Trend.UNSETTLED, None)
    assert law_of_a_short_row([(4, 1.5), (8, 1.75), (16, 1.9)]) is None


def test_a_loop_that_never_ends_on_a_few_families_does_not_stop_the_search(load):
    claim = load("""
        entered, longest = [0], [0]
        @up_to_a_constant(S=Size(2, 3), x=Box(0, 1, "S"), y=Box(0, 1), z=Box(0, 1))
        def f(S, x, y, z):
            steps = 0
            entered[0] += bool(S > 3 and y * z >= 1)
            while S > 3 and y * z >= 1 and steps < 10**7:
                steps += 1
            longest[0] = max(longest[0], steps)
            return at_most(y * z * x.min() * S, 1)
    """)
    result, seen = check_alone(claim, "quick", 0), claim.function.__globals__
    assert (result.verdict, result.reason) == ("inconclusive", "grows")
    assert seen["entered"][0] > 0
    assert seen["longest"] == [0], "the loop ran to its end"
