"""The rate judge, on errors whose law is known."""

import random
from pathlib import Path

import numpy as np
import pytest

from instances import InvalidInput
from verify.claims import rate
from verify.engine.running.runner import check

SIZES = [10**2, 10**3, 10**4, 10**5]


def judged(error, seed=0, **design):
    design = {"slope": -0.5, "level": lambda n: 3 * n**-0.5} | design
    return check(
        rate("n", SIZES, **design)(lambda n, case, rng: error(n, case, rng)), "quick", seed
    )


def power_law(slope, scale=1):
    return lambda n, _, rng: scale * n**slope * rng.exponential()


def up_to(slope):
    return lambda n, _: (0, n**slope)


def signed(n, _, rng):
    return rng.uniform(-1, 2)


@pytest.mark.parametrize(
    ("error", "design", "verdict", "evidence"),
    [
        (power_law(-0.5), {}, "supported", "inside the band"),
        (power_law(-0.1), {}, "refuted", "If errors are never negative"),
        (power_law(-0.1, 0.01), {}, "inconclusive", "declare error_range"),
        (power_law(-0.1, 0.01), {"spread": 1}, "refuted", "declared spread"),
        (power_law(-0.1, 0.01), {"spread": 0.1}, "inconclusive", "vary more than"),
        (power_law(-1), {}, "inconclusive", "declare error_range"),
        (power_law(-1), {"spread": 1}, "refuted", "against the band"),
        (lambda n, _, rng: rng.random() / n, {"error_range": up_to(-1)}, "refuted", "range"),
        (power_law(-1), {"error_range": up_to(-1)}, "error", "at n = 100, outside its declared"),
        (lambda n, *_: 1 / n, {}, "refuted", "draws no random numbers"),
        (signed, {}, "inconclusive", "Some errors are negative"),
        (signed, {"error_range": (-1, 2)}, "refuted", "declared range"),
        (signed, {"spread": 2}, "refuted", "declared spread"),
        (lambda n, _, rng: rng.choice([1, -1e-16]), {}, "refuted", "never negative"),
        (power_law(-1), {"one_sided": True}, "supported", "inside the band"),
        (power_law(-0.5, 100), {"repeats": 100}, "refuted", "times the declared level"),
        (power_law(-0.5, 3.05), {}, "inconclusive", "Too close"),
        (power_law(-0.38, 0.01), {}, "inconclusive", "Too close"),
        (power_law(0), {"repeats": 3}, "inconclusive", "needs 10 repeats"),
        (lambda *_: 0, {}, "inconclusive", "no slope"),
        (lambda *_: np.nan, {}, "error", "not finite"),
    ],
)
def test_verdicts(error, design, verdict, evidence):
    result = judged(error, **design)
    assert result.verdict == verdict
    assert evidence in result.evidence
    assert "NaN" not in result.model_dump_json()


def test_rounding_refutes_no_rate():
    def rounded_up(n, *_):
        return n**-0.5 * (1 + 1e-14)

    assert judged(rounded_up, level=lambda n: n**-0.5).verdict == "supported"
    assert judged(rounded_up, slope=-0.35 + 1e-14).verdict != "refuted"


@pytest.mark.parametrize(
    ("claimed", "true", "verdict"),
    [
        (-1 / 2, -1 / 3, "refuted"),
        (-1 / 2, -2 / 3, "refuted"),
        (1 / 2, 1 / 3, "refuted"),
        (-1 / 3, -1 / 4, "inconclusive"),
        (-2 / 3, -1 / 2, "inconclusive"),
        (-1, -3 / 4, "refuted"),
    ],
)
@pytest.mark.parametrize("one_sided", [False, True])
def test_a_neighbouring_exponent_is_not_supported(claimed, true, verdict, one_sided):
    design = {"slope": claimed, "level": lambda n: n, "one_sided": one_sided}
    if one_sided and true < claimed:
        assert judged(lambda n, *_: n**true, **design).verdict == "supported"
    else:
        assert judged(lambda n, *_: n**true, **design).verdict == verdict
        assert judged(power_law(true), **design).verdict == "inconclusive"


@pytest.mark.parametrize(("power", "verdict"), [(0.5, "supported"), (1, "inconclusive")])
def test_a_logarithm_refutes_no_rate(power, verdict):
    assert judged(lambda n, *_: np.log(n) ** power / n**0.5, level=abs).verdict == verdict


def in_the_horizon(error, horizons, slope, noise, one_sided=True):
    claim = rate("H", horizons, slope=slope, level=lambda H: 1e9, one_sided=one_sided)
    return check(claim(lambda H, _, rng: error(H) * (1 + noise * rng.uniform(-1, 1))), "quick")


@pytest.mark.parametrize("noise", [0, 0.5])
@pytest.mark.parametrize(
    ("horizons", "slope", "one_sided"),
    [([2, 3, 4, 6, 8], 3, True), ([2, 4, 8, 16], 10, True), ([2, 3, 4, 6, 8], 2, False)],
)
def test_an_exponential_is_no_polynomial(horizons, slope, one_sided, noise):
    result = in_the_horizon(lambda H: 1.6**H, horizons, slope, noise, one_sided)
    assert (result.verdict, result.reason) == ("inconclusive", "bends")
    assert float(result.evidence.split("exponential ")[1].split("^")[0]) == pytest.approx(1.6, 0.02)


@pytest.mark.parametrize(("unit", "law"), [(1e-4, "exp(4.7e+03 H)"), (1e5, "exp(4.7e-06 H)")])
def test_an_exponential_is_named_on_a_grid_of_any_scale(unit, law):
    grid = [unit * k for k in (2, 3, 4, 6, 8)]
    result = in_the_horizon(lambda H: 1.6 ** (H / unit), grid, 3, 0)
    assert result.reason == "bends"
    assert law in result.evidence


@pytest.mark.parametrize("level", [np.nan, np.inf])
def test_a_level_that_is_not_finite_is_named(level):
    result = judged(power_law(-0.5), level=lambda n: level if n == 1000 else 1)
    assert result.verdict == "error"
    assert f"The level is {level} at n = 1000" in result.evidence


@pytest.mark.parametrize("error", [lambda H: H**3, lambda H: H * (H + 1), lambda H: 1 + H / 99])
@pytest.mark.parametrize("noise", [0, 0.5])
def test_a_polynomial_is_no_exponential(error, noise):
    assert in_the_horizon(error, [2, 3, 4, 6, 8], 3, noise).verdict == "supported"


def test_a_floor_at_the_far_end_is_seen_though_the_mean_slope_is_right():
    result = judged(lambda n, *_: n**-0.75 + 0.0009)
    assert -0.6 < result.rate.slope < -0.4
    assert result.reason == "bends"
    assert "For n from 10000 to 100000" in result.evidence


def test_towards_zero_the_far_end_is_the_small_one():
    claim = rate("eps", [1e-5, 1e-4, 1e-3, 1e-2], slope=0.5, level=lambda eps: 1)
    assert "from 1e-05 to 0.0001" in check(claim(lambda x, *_: x**0.75 + 0.0009)).evidence


def test_a_claim_that_is_too_close_to_call_gets_more_trials():
    result = judged(lambda n, _, rng: n**-0.5 * rng.gamma(0.3) / 0.3, repeats=20, level=abs)
    assert result.verdict == "supported"
    assert result.rate.repeats in (40, 80, 160)


def test_the_worst_instance_counts():
    result = judged(lambda n, floor, rng: n**-0.5 + floor, instances=[0, 0.1])
    assert result.verdict == "refuted"
    assert result.rate.errors == pytest.approx([n**-0.5 + 0.1 for n in SIZES])


def test_the_worst_instance_is_named_at_each_point():
    result = judged(lambda n, gap, rng: gap * np.exp(-n * gap**2), instances=[0.1, 0.01, 0.001])
    assert result.rate.worst_instances == ["0.1", "0.01", "0.01", "0.001"]


OWN = np.random.default_rng(0)


@pytest.mark.parametrize(
    "uniform",
    [
        lambda rng: OWN.random(),
        lambda rng: np.random.default_rng().random(),
        lambda rng: np.random.random(),
        lambda rng: random.random(),
        lambda rng: rng.spawn(1)[0].random(),
    ],
)
def test_equal_errors_from_another_generator_are_not_deterministic(uniform):
    def rarely_large(n, _, rng):
        return 1e12 * n**-0.5 if uniform(rng) < 1e-12 else 1 / n**2

    assert judged(rarely_large).verdict == "inconclusive"


@pytest.mark.parametrize(
    "declared", [{"error_range": (1, 0)}, {"error_range": 1}, {"spread": -1}, {"spread": "1"}]
)
def test_a_declaration_that_makes_no_sense_is_refused(declared):
    with pytest.raises(InvalidInput, match=next(iter(declared))):
        rate("n", SIZES, slope=1, level=abs, **declared)


def test_the_interval_covers_the_true_slope():
    rates = [judged(power_law(-0.5), seed).rate for seed in range(150)]
    assert 0.88 <= np.mean([rate.low <= -0.5 <= rate.high for rate in rates]) <= 0.99


def test_a_control_gets_repeats_until_it_is_refuted():
    claim = rate("n", SIZES, slope=-0.5, level=lambda n: 100)(power_law(-0.5))
    claim.twin(spread=1)(power_law(-0.2))
    result = check(claim, "quick")
    assert (result.verdict, result.twins[0].verdict) == ("supported", "refuted")
    assert result.twins[0].cases > result.cases == 160


def test_a_diagnostic_decides_nothing_and_waits_for_standard_effort():
    claim = rate("n", SIZES, slope=-0.5, level=lambda n: 100)(power_law(-0.5))
    claim.diagnostic(repeats=5)(power_law(1))
    quick, standard = check(claim, "quick"), check(claim, "standard")
    assert (quick.verdict, standard.verdict, quick.rate.diagnostics) == ("supported",) * 2 + ([],)
    assert standard.rate.diagnostics[0].slope == pytest.approx(1, abs=0.3)


def test_quick_effort_lists_the_rates_that_it_leaves(cli, claims_file):
    file = claims_file("""
        @rate("n", np.array([1, 2, 4]), slope=-1, level=lambda n: 2, quick=False)
        def slow(n, _, rng):
            return 1 / n
        @slow.twin
        def too_large(n, _, rng):
            return 9 * (n < 4)
    """)
    status, output, _ = cli("run", file, "--effort", "quick")
    assert status == 0
    assert "Left for standard effort: lemmas/slow." in output
    assert "lemmas/slow" in Path("reports/latest/index.html").read_text()
    assert cli("run", file, "--jobs", 1)[0] == 0
    assert "<svg" in Path("reports/latest/figures/lemmas__slow.svg").read_text()
    assert "times the declared level" in cli("show", "lemmas/slow/twin/too_large")[1]


def test_two_points_are_no_rate():
    with pytest.raises(InvalidInput, match="three positive values"):
        rate("n", [1, 2], slope=1, level=abs)
