"""Claims in expectation: sampled, and summed exactly against an adversary."""

import numpy as np
import pytest

from verify.claims.results import Result
from verify.engine.judging.averages import Sampler
from verify.engine.running.runner import check_alone
from verify.report.display import as_text


def sampled_claim(load, conclusion, arguments="p, rng, draws", p="Box(1e-9, 1)"):
    return load(f"@sampled(p={p})\ndef lemma({arguments}): return in_expectation({conclusion})")


TIGHT = [
    "at_least((rng.random(draws) < p) / p, 1), within=(0, 1 / p)",
    "at_most((rng.random(draws) < p) / p, 1), within=(0, np.inf)",
    "at_most(np.exp(3 * p * rng.normal(size=draws) - 4.5 * p * p), 1), within=(0, np.inf)",
    "at_most(rng.random(draws) < p, (rng.random(draws) < p / 9) * 9), within=(0, 9)",
    "at_most(np.full(draws, rng.random() < p), p), within=(0, 1)",
]


def test_a_tight_and_skewed_mean_is_not_refuted(load):
    assert check_alone(sampled_claim(load, TIGHT[0]), "quick", 0).reason == "too-close"


@pytest.mark.slow
@pytest.mark.parametrize("conclusion", TIGHT)
def test_tight_means_on_many_seeds(load, conclusion):
    claim = sampled_claim(load, conclusion)
    assert not any(check_alone(claim, "quick", seed).verdict == "refuted" for seed in range(40))


@pytest.mark.parametrize("p", [0.5, 0.02, 0.001])
def test_each_end_of_the_interval_errs_no_more_than_it_may(load, p, rng):
    """At an error that can be counted. A normal interval's upper end misses 82% of the last."""
    claim = sampled_claim(load, "at_most((rng.random(draws) < p) / p, 1), within=(0, 1 / p)")
    sampler = Sampler(claim, {"p": np.array(p)})
    ends = np.array([sampler.averages(rng, 200).interval(0.2) for _ in range(100)])[..., 0]
    assert (ends[:, 0] > 0).mean() <= 0.2
    assert (ends[:, 1] < 0).mean() <= 0.2
    assert p < 0.5 or np.median(ends[:, 1] - ends[:, 0]) < 0.6


@pytest.mark.parametrize(
    ("conclusion", "arguments", "verdict", "reason"),
    [
        ("at_most(rng.binomial(4, p, draws) ** 2, 16.5 * p)", "p, rng, draws", "supported", None),
        ("at_most(rng.binomial(4, p, draws), 3.9)", "p, rng, draws", "inconclusive", "no-range"),
        ("at_most(rng.binomial(4, p), 3.9), within=(0, 4)", "p, rng", "refuted", None),
    ],
)
def test_verdicts(load, conclusion, arguments, verdict, reason):
    result = check_alone(sampled_claim(load, conclusion, arguments, "Box(0.1, 1)"), "quick", 0)
    assert (result.verdict, result.reason) == (verdict, reason)


def test_rounding_is_no_gap(load):
    conclusion = "at_most(abs((u := rng.random(draws)) + 1e8 * p - 1e8 * p - u), 0), within=(0, 1)"
    claim = sampled_claim(load, conclusion, p="Box(1, 2)")
    assert check_alone(claim, "quick", 0).reason == "nothing-tested"


def test_a_side_that_has_not_varied_may_be_random(load, rng):
    conclusion = "at_most(1, (rng.random() < p) / p), within=(0, 1 / p)"
    sampler = Sampler(sampled_claim(load, conclusion, "p, rng"), {"p": np.array(1e-9)})
    found = sampler.averages(rng, 500)
    assert (found.gap, found.variance) == (1, 0)
    assert found.interval(0.2)[0] < 0


def test_a_refutation_holds_the_true_mean_and_survives_storage(load):
    conclusion = "at_most((rng.random((draws, 2)) < p) * [0, 1], p * p + 0.2), within=(0, 1)"
    result = check_alone(sampled_claim(load, conclusion, p="Box(0, 1)"), "quick", 0)
    mean = Result.model_validate_json(result.model_dump_json()).mean
    assert (result.verdict, mean.inputs, mean.entry) == ("refuted", {"p": "1/2"}, [1])
    assert 0 < mean.low < 0.05 < mean.high
    assert "p = 1/2" in as_text(result)


@pytest.mark.parametrize(
    ("conclusion", "arguments", "words"),
    [
        ("at_most(rng.normal(size=draws), 1), within=(0, 1)", "p, rng, draws", "not within (0, 1)"),
        ("at_most(x := rng.random(), 0), within=(x, 1)", "p, rng", "not on its draws"),
        ("at_most(rng.random(draws).mean(), 1)", "p, rng, draws", "Leave out the mean"),
        ("equal(rng.random(draws), 0.5)", "p, rng, draws", "takes at_most"),
        ("at_most(rng.random(), 1), within=1", "p, rng", "two numbers"),
        ("at_most(np.random.default_rng(0).random(), 0.5), within=(0, 1)", "p, rng", "never drew"),
    ],
)
def test_a_broken_assumption_is_an_error(load, conclusion, arguments, words):
    result = check_alone(sampled_claim(load, conclusion, arguments, "Box(0, 1)"), "quick", 0)
    assert result.verdict == "error"
    assert words in result.evidence


def test_a_claim_that_draws_is_told_what_to_write(load):
    claim = load("""
        @claim(p=Box(0, 1))
        def lemma(p): return at_most((np.random.default_rng(0).random(9) < p).mean(), p)
    """)
    result = check_alone(claim, "quick", 0)
    assert result.reason == "floats-only"
    assert "in_expectation(at_most(lhs, rhs), within=(low, high))" in result.evidence


def test_a_stopped_mean_is_biased_and_a_stopped_sum_is_not(load):
    claim = load("""
        from instances.tails import every_dataset
        @claim(n=Size(1, 3), p=Box(0, 1), tau=StoppingRules())
        def wald(n, p, tau):
            data = every_dataset(n, [1 - p, p], against=tau)
            return in_expectation(equal(data.counts[:, 1], p * data.samples), over=data)
        @wald.twin
        def unbiased(n, p, tau):
            data = every_dataset(n, [1 - p, p], against=tau)
            return in_expectation(at_most(data.mean([0, 1]), p), over=data)
    """)
    assert check_alone(claim, "quick", 0).verdict == "proved"
    found = check_alone(claim.twins[0], "quick", 0).counterexample
    assert (found.inputs, found.lhs) == ({"n": 2, "p": "1/2"}, "5/8")
    assert found.values == {"adversary": "stop at the counts [0, 1]; else go on"}
    assert found.program


@pytest.mark.parametrize(
    ("sample", "verdict"),
    [
        ("np.full(draws, rng.random() < 0.9999)", "error"),
        ("(rng.random(draws) < 2) * (rng.random(3) < 0.9999).max()", "error"),
        ("np.random.default_rng(rng.integers(2**31)).random(draws) < 0.9999", "refuted"),
        ("np.array([rng.random() < 0.9999 for _ in range(draws)])", "refuted"),
    ],
)
@pytest.mark.parametrize(
    "kind", ["in_expectation({}, within=(0, 1))", "with_probability(0.5, {})"], ids=["mean", "tail"]
)
def test_draws_that_share_a_random_number_refute_nothing(load, kind, sample, verdict):
    conclusion = kind.format(f"at_most(1.0 * ({sample}), 0.5)")
    claim = load(f"@sampled(n=Size(1, 1))\ndef lemma(n, rng, draws): return {conclusion}")
    result = check_alone(claim, "quick", 0)
    assert result.verdict == verdict
    assert ("not independent" in result.evidence) == (verdict == "error")
