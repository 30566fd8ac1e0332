"""The rate judge, on errors whose law is known."""

import numpy as np
import pytest

from instances import InvalidInput
from verify.claims import rate
from verify.engine.runner import check

SIZES = [10**2, 10**3, 10**4, 10**5]


def judged(error, seed=0, **design):
    design = {"slope": -0.5, "level": lambda n: 3 * n**-0.5} | design
    return check(
        rate("n", SIZES, **design)(lambda n, case, rng: error(n, case, rng)), "quick", seed
    )


def power_law(slope, scale=1):
    return lambda n, _, rng: scale * n**slope * rng.exponential()


@pytest.mark.parametrize(
    ("error", "design", "verdict", "evidence"),
    [
        (power_law(-0.5), {}, "supported", "inside the band"),
        (power_law(-0.1, 0.01), {}, "refuted", "against the band"),
        (power_law(-1), {}, "refuted", "against the band"),
        (power_law(-1), {"one_sided": True}, "supported", "inside the band"),
        (power_law(-0.5, 100), {"repeats": 100}, "refuted", "times the declared level"),
        (power_law(-0.5, 3.3), {}, "inconclusive", "Too close"),
        (power_law(-0.3, 0.01), {}, "inconclusive", "Too close"),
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


def test_the_worst_instance_counts():
    result = judged(lambda n, floor, rng: n**-0.5 + floor, instances=[0, 0.1])
    assert result.verdict == "refuted"
    assert result.rate.errors == pytest.approx([n**-0.5 + 0.1 for n in SIZES])


def test_the_interval_covers_the_true_slope():
    rates = [judged(power_law(-0.5), seed).rate for seed in range(150)]
    assert 0.88 <= np.mean([rate.low <= -0.5 <= rate.high for rate in rates]) <= 0.99


def test_two_points_are_no_rate():
    with pytest.raises(InvalidInput, match="three positive values"):
        rate("n", [1, 2], slope=1, level=abs)
