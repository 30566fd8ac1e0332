"""Tails, open constants, games and algebra, from users' files."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from instances.arithmetic import Exact, table, to_float
from instances.errors import InvalidInput
from instances.games import game_value, minimax_risk
from instances.tails import binomial_tail, every_dataset
from verify import at_most, with_probability
from verify.engine.judging.open_constant import simple_form
from verify.engine.judging.replay import replay
from verify.engine.judging.sampled import clopper_pearson
from verify.engine.proving.algebra import prove_by_algebra
from verify.engine.running.runner import check_alone


@pytest.fixture
def judged(load):
    imports = "from instances.games import *\nfrom instances.tails import *\n"
    return lambda *lines: check_alone(load(imports + "\n".join(lines)), "quick", 0)


@pytest.mark.parametrize(("n", "least"), [(7, 0), (7, 3), (7, 8), (40, 40), (2000, 700)])
def test_binomial_tails_in_both_arithmetics(n, least, balls):
    expected = pytest.approx(stats.binom.sf(least - 1, n, 1 / 3), rel=1e-9, abs=0)
    assert binomial_tail(n, 1 / 3, least) == expected
    assert to_float(binomial_tail(n, Exact("1/3"), least)) == expected


def test_datasets_have_the_multinomial_law():
    datasets = every_dataset(5, table(["1/2", "1/3", "1/6", 0]))
    expected = stats.multinomial.pmf(datasets.counts, 5, [1 / 2, 1 / 3, 1 / 6, 0])
    assert datasets.chances().sum() == 1
    assert to_float(datasets.chances()) == pytest.approx(expected, abs=1e-15)
    first = datasets.mean(table([1, 0, 0, 0]))
    assert datasets.quantile(first, Exact("1/2")) == Fraction(2, 5)
    assert datasets.quantile(first, Exact("51/100")) == Fraction(3, 5)
    with pytest.raises(InvalidInput, match="limit"):
        every_dataset(1000, np.full(10, 0.1))


@pytest.mark.parametrize(
    ("law", "fault"),
    [
        ([0.5, 0.6], "sums to 1.1"),
        (["1/2", "1/3"], "sums to 0.83"),
        (["3/2", "-1/2"], "-0.5, which is not a probability"),
        ([0.5], "sums to 0.5"),
    ],
)
def test_datasets_need_a_distribution(law, fault):
    with pytest.raises(InvalidInput, match=fault):
        every_dataset(3, table(law))


def test_a_law_may_be_off_by_rounding():
    datasets = every_dataset(3, table([str(1 / 3)] * 3))
    assert to_float(datasets.chances().sum()) == pytest.approx(1)


def test_games_have_their_known_values():
    value = game_value([[3, 0], [1, 2]])
    assert value.low == value.high == Fraction(3, 2)
    # A sure tail against a fair coin: after n tails, say "fair" with chance 1 / (2^n + 1).
    risk = minimax_risk([[1, 0], ["1/2", "1/2"]], [[0, 1], [1, 0]], 3)
    assert risk.low == risk.high == Fraction(1, 9)


@pytest.mark.parametrize(
    ("bound", "verdict"), [("1 / 4", "proved"), ("0.3", "inconclusive"), ("0.51", "refuted")]
)
def test_a_bound_inside_the_bracket_is_undecided(judged, bound, verdict):
    result = judged(
        "@claim(n=Size(1, 2))",
        f"def f(n): return minimax_at_least(Bracket(n / (4 * n), n / (2 * n)), {bound})",
    )
    assert result.verdict == verdict
    if verdict == "proved":
        assert (result.kind, result.tightness) == ("minimax", pytest.approx(1 / 2))
        assert result.tables[0].rows[1] == ["2", "1/4", "1/4", "1/2"]


@pytest.mark.parametrize(("factor", "verdict"), [(2, "supported"), (8, "refuted")])
def test_an_exact_tail(judged, factor, verdict):
    result = judged(
        "@settings(budget=0.1)",
        "@claim(n=Size(1, 20), p=Box(0, 1), delta=Box(0.01, 0.5))",
        "def f(n, p, delta):",
        "    data = every_dataset(n, np.array([1 - p, p]))",
        f"    radius = np.sqrt(np.log(1 / delta) / ({factor} * n))",
        "    event = at_most(data.mean(np.array([-p, 1 - p])), radius)",
        "    return with_probability(1 - delta, event, over=data)",
    )
    assert (result.verdict, result.kind) == (verdict, "high probability")


@pytest.mark.parametrize(
    ("sides", "verdict"),
    [
        ("u, 1 - 0.9 * delta", "supported"),
        ("u, 1 - 1.2 * delta", "refuted"),
        ("u, 1 - delta", "inconclusive"),
        ("0 * u, 0", "inconclusive"),
        ("u * np.nan, 1", "error"),
        ("u[0], 1", "error"),
    ],
)
def test_a_sampled_tail(judged, sides, verdict):
    result = judged(
        "@sampled(delta=Box(0.1, 0.5))",
        "def f(delta, rng, draws):",
        "    u = rng.random(draws)",
        f"    return with_probability(1 - delta, at_most({sides}))",
    )
    assert result.verdict == verdict


def test_a_dataset_fails_if_any_of_its_entries_does():
    datasets = every_dataset(2, table(["1/3", "2/3"]))
    for bound, chance in ((1, Fraction(5, 9)), (2, 0)):
        found = with_probability(1, at_most(datasets.counts, bound), over=datasets)
        assert (found.lhs, found.rhs) == (chance, 0)
    with pytest.raises(InvalidInput, match="first axis of 3"):
        with_probability(1, at_most(datasets.counts.T, 1), over=datasets)


def test_the_most_dangerous_instance_is_the_one_judged(judged):
    result = judged(
        "@sampled(n=Size(1, 20))",
        "def f(n, rng, draws):",
        "    return with_probability(0.9, at_most(rng.random(draws), 0.5 if n == 20 else 1))",
    )
    assert (result.verdict, result.tail.inputs, result.tail.draws) == ("refuted", {"n": 20}, 5000)
    assert result.tail.ratio == pytest.approx(1.8, abs=0.05)


def test_the_adversary_finds_the_rare_bad_instance(judged):
    result = judged(
        "@sampled(x=Box(0, 1, 3))",
        "def f(x, rng, draws):",
        "    bound = 1 + 10 * ((x - 0.3) ** 2).sum()",
        "    return with_probability(0.9, at_most(rng.standard_normal(draws), bound))",
    )
    assert result.verdict == "refuted"
    assert result.tail.low < stats.norm.sf(1)


def test_clopper_pearson_inverts_the_binomial_tails():
    low, high = clopper_pearson(7, 50, 1e-10)
    assert stats.binom.sf(6, 50, low) == pytest.approx(1e-10, rel=1e-6, abs=0)
    assert stats.binom.cdf(7, 50, high) == pytest.approx(1e-10, rel=1e-4, abs=0)
    assert clopper_pearson(0, 5, 0.5)[0] == 0
    assert clopper_pearson(5, 5, 0.5)[1] == 1


@pytest.mark.parametrize(
    ("lhs", "needs", "verdict"),
    [
        ("H / 4", "lambda H: H / 4", "refuted"),
        ("H / 4", "None", "refuted"),
        ("sum(range(H))", "None", "inconclusive"),
        ("min(H, 8)", "lambda H: H", "supported"),
        ("2000", "None", "inconclusive"),
        ("1", "lambda H: H / 1000", "inconclusive"),
        ("H / (H + 20)", "lambda H: H / (H + 20)", "supported"),
        ("2 + 1 / H", "None", "supported"),
        ("0", "None", "inconclusive"),
    ],
)
def test_an_authors_family_refutes_by_its_run_or_else_by_a_formula_that_fits(
    judged, lhs, needs, verdict
):
    result = judged(
        f"@along(lambda H: dict(H=H), H=[1, 2, 4, 8], needs={needs})",
        "@up_to_a_constant()",
        f"def f(H): return at_most({lhs}, 1)",
    )
    assert result.verdict == verdict


def test_the_least_constant_and_its_growth(judged):
    header = "@up_to_a_constant(S=Size(2, 8), x=Box(0, 1, 'S'), gamma=Box(0, 0.99))"
    fine = judged(header, "def f(x): return at_most(x[0] + x[1], np.sqrt(x @ x))")
    assert (fine.verdict, fine.constant.closed_form) == ("supported", "sqrt(2)")
    assert fine.constant.least == pytest.approx(math.sqrt(2), rel=1e-3)
    loose = judged(header, "def f(x, gamma): return at_most(x.sum() / (1 - gamma) ** 2, x.max())")
    assert loose.verdict == "refuted"
    assert [(x.quantity, x.power) for x in loose.constant.needs] == [("1/(1-gamma)", "2")]
    assert (simple_form(0.7499), simple_form(0.74), simple_form(2.001)) == ("3/4", None, None)


def test_a_constant_is_proved_only_if_it_serves_every_size_and_discount(judged):
    header = """@settings(budget=0.1)
@up_to_a_constant(S=Size(2, 4), x=Box(0, 1, 'S'), gamma=Box(0.9, 0.91))"""
    body = "def f(x, S, gamma): return at_most({}, x.max() * {})"
    fine = judged(header, body.format("2 * x.sum()", "S"))
    assert fine.verdict == "proved"
    assert fine.scope == "all S ≥ 2; 0.9 ≤ gamma < 1, with the constant 2"
    assert judged(header, body.format("x.max() / (1 - gamma)", 1)).verdict != "proved"
    assert judged(header, body.format("x.max() * (1 + S / 1000)", 1)).verdict != "proved"


@pytest.mark.parametrize("seed", range(2))
def test_an_unlucky_search_at_one_size_does_not_pass_for_growth(load, seed):
    claim = load("""
        @settings(budget=0.5)
        @up_to_a_constant(S=Size(2, 4), P=Simplex("S", "S"), Q=Simplex("S", "S"),
                          r=Box(0, 1, "S"), gamma=Box(0.9, 0.999))
        def simulation(P, Q, r, gamma, S):
            V, W = (np.linalg.solve(np.eye(S) - gamma * M, r) for M in (P, Q))
            return at_most(abs(V - W).max(), abs(P - Q).sum(axis=1).max() / (1 - gamma) ** 2)
    """)
    result = check_alone(claim, "quick", seed)
    assert result.verdict.stands
    assert 0.49 < result.constant.least <= 0.5
    assert {need.power for need in result.constant.needs} == {"0"}


def test_no_constant_covers_a_right_side_of_zero(load):
    claim = load("@up_to_a_constant(x=Box(0, 1))\ndef f(x): return at_most(1, x)")
    result = check_alone(claim, "quick", 0)
    assert (result.verdict, result.counterexample.inputs) == ("refuted", {"x": "0"})
    assert (replay(claim, {"x": 0})[0], replay(claim, {"x": "1/2"})[0]) == (True, False)


@pytest.mark.parametrize(
    ("conclusion", "verdict"),
    [
        ("equal(np.sqrt(x * H) ** 2 / H, x)", "proved"),
        ("at_most(4 * x * H, (x + H) ** 2)", "proved"),
        ("at_most(x, x * H)", "proved"),
        ("equal((P @ Q).T, Q.T @ P.T)", "proved"),
        ("at_most(x, 2)", "supported"),  # true in the Box, and not above its lower end
        ("equal(x, 0 if H == 7 else x)", "supported"),
        ("equal(P * Q, Q * P)", "supported"),
        ("equal(P @ Q, Q @ P)", "refuted"),
    ],
)
@pytest.mark.usefixtures("no_derivations")
def test_algebra_proves_only_what_holds_everywhere(judged, conclusion, verdict):
    result = judged(
        "@settings(algebraic=True, budget=0.05)",
        "@claim(H=Size(1, 3), x=Box(0.5, 2), P=Box(-1, 1, 'H', 'H'), Q=Box(-1, 1, 'H', 'H'))",
        f"def f(H, x, P, Q): return {conclusion}",
    )
    assert result.verdict == verdict, result.evidence


@pytest.mark.parametrize(
    ("low", "conclusion", "proved"),
    [
        (0, "equal(np.sqrt(x * x), x)", True),
        (-1, "equal(np.sqrt(x * x), x)", False),
        (0, "at_most(0, x)", True),
        (0, "equal(x, x + 1)", False),
        (0, "equal(x + 1, x)", False),
        (0, "equal(x, 2 * x)", False),
        (0.5, "equal(np.log(x * x), 2 * np.log(x))", True),
        (1, "equal(np.sqrt((x - 1) ** 2), x - 1)", True),
    ],
)
def test_algebra_assumes_the_lower_ends_and_no_more(load, low, conclusion, proved):
    proof = prove_by_algebra(load(f"@claim(x=Box({low}, 2))\ndef f(x): return {conclusion}"))
    assert proof.scope == ("inputs above their lower ends" if proved else None)


@pytest.mark.parametrize(
    ("first", "added", "verdict"),
    [(0, "2 * k + 1", "proved"), (1, "2 * k + 1", "refuted"), (0, "2 * k", "refuted")],
)
def test_an_induction_needs_its_base_and_its_step(judged, first, added, verdict):
    result = judged(
        "@settings(algebraic=True, budget=0.05)",
        "@claim(k=Box(0, 9))",
        f"def f(k): return by_induction(lambda k: k * k, base=(0, {first}),",
        f"    step=lambda k, total: (k + 1, total + {added}), at=[k])",
    )
    assert (result.verdict, result.kind) == (verdict, "induction")
    assert ("lower ends, in the base and in the step" in result.evidence) == (verdict == "proved")
