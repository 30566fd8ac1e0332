"""True rates and tails are never refuted, however well their laws hide from a sample."""

import itertools
import math

import numpy as np
import pytest

from verify import Box, Simplex, Size, at_most, rate, sampled, with_probability
from verify.engine.judging import betting
from verify.engine.judging.trials import Sample
from verify.engine.running.runner import check

SIZES = [100, 400, 1600, 6400]


def true_rate(noise, slope=-0.5, **design):
    """The noise has mean 1, so the error is exactly at its level."""
    return rate("n", SIZES, slope=-0.5, level=lambda n: n**slope, **design)(
        lambda n, _, rng: n**slope * noise(n, rng)
    )


def coin(chance):
    return lambda n, rng: (rng.random() < chance) / chance


def rare_failure(n, rng):
    return n / 2 if rng.random() < 1 / n else 0.5 / (1 - 1 / n)


def rare_gain(n, rng):
    return -199 if rng.random() < 0.005 else 2 - 1 / 199


def between(low, high):
    return lambda n, _: (low * n**-0.5, high * n**-0.5)


RATES = {
    "two values": true_rate(coin(0.9), instances=range(8)),
    "two values in a range": true_rate(coin(0.97), error_range=between(0, 1 / 0.97), repeats=10),
    "a rare success": true_rate(coin(0.02), error_range=between(0, 50)),
    "a rare failure": true_rate(rare_failure),
    "a rare failure in a range": true_rate(rare_failure, error_range=lambda n, _: (0, n**0.5)),
    "an unseen failure": true_rate(lambda n, rng: 100 / n + (1 - 100 / n) * coin(1e-6)(n, rng)),
    "importance weights": true_rate(lambda n, rng: 2**20 * rng.binomial(n, 2.0**-20) / n),
    "Pareto": true_rate(lambda n, rng: 0.1 * rng.pareto(1.1)),
    "ever wider lognormal": true_rate(lambda n, rng: rng.lognormal(-(n**0.5) / 2, n**0.25)),
    "many instances": true_rate(lambda n, rng: rng.exponential(), instances=range(20), repeats=10),
    "at the top of the band": true_rate(lambda n, rng: rng.exponential(), -0.35, spread=1),
    "at its bottom": true_rate(coin(0.5), -0.65, error_range=lambda n, _: (0, 2 * n**-0.65)),
    "skewed with a spread": true_rate(coin(0.1), spread=3, instances=range(3)),
    "signed": true_rate(lambda n, rng: rng.normal(1, 3)),
    "signed with a spread": true_rate(lambda n, rng: 2 - rng.exponential(), spread=1),
    "signed and heavy": true_rate(lambda n, rng: 2 - 0.5 * rng.pareto(1.5)),
    "a rare gain": true_rate(rare_gain),
    "a rare gain in a range": true_rate(rare_gain, error_range=between(-199, 2)),
}


def chebyshev(high, *, shift=0, power=1, factor=1):
    @sampled(
        n=Size(1, 200), K=Size(2, 4), p=Simplex("K"), x=Box(0, high, "K"), delta=Box(0.01, 0.5)
    )
    def claim(n, p, x, delta, rng, draws):
        x = (x + shift) ** power
        error = abs(rng.multinomial(n, p, size=draws) @ x / n - p @ x)
        bound = factor * np.sqrt(p @ (x - p @ x) ** 2 / (n * delta))
        return with_probability(1 - delta, at_most(error, bound))

    return claim


@sampled(n=Size(2, 20), x=Box(0, 1e8))
def a_constant_has_no_deviation(n, x, rng, draws):
    y = np.full((draws, n), x)
    return with_probability(0.5, at_most(np.sqrt(abs((y**2).mean(1) - y.mean(1) ** 2)), 0))


@sampled(x=Box(0, 1e-15))
def a_shift_cancels(x, rng, draws):
    u = rng.random(draws)
    return with_probability(0.9, at_most(abs((u + 10**9) - 10**9 - u + (x + 1) - 1 - x), 0))


@sampled(x=Box(0, 1e12), delta=Box(0.01, 0.5))
def markov_is_tight(x, delta, rng, draws):
    return with_probability(1 - delta, at_most(x * (rng.random(draws) < delta), 0.999 * x))


TAILS = {
    "large values": chebyshev(1e5),
    "huge values": chebyshev(1e15),
    "tiny values": chebyshev(1e-12),
    "shifted values": chebyshev(1, shift=1e9),
    "cubes": chebyshev(1e5, power=3),
    "a root of rounding": a_constant_has_no_deviation,
    "a constant's rounding": a_shift_cancels,
    "no slack": markov_is_tight,
}


def unrefuted(claim, seeds):
    verdicts = {check(claim, "quick", seed).verdict for seed in seeds}
    return verdicts <= {"supported", "inconclusive"}


@pytest.mark.parametrize(
    "name", [*RATES, "large values", "a root of rounding", "a constant's rounding"]
)
def test_a_true_claim_is_not_refuted(name):
    assert unrefuted((RATES | TAILS)[name], [0])


@pytest.mark.slow
@pytest.mark.parametrize("name", RATES | TAILS)
def test_no_true_claim_is_refuted_in_over_two_thousand_runs(name):
    assert unrefuted((RATES | TAILS)[name], range(1, 106 if name in RATES else 21))


@pytest.mark.parametrize("high", [1e-15, 1e5])
def test_a_false_tail_is_refuted_on_a_plain_instance_at_any_scale(high):
    result = check(chebyshev(high, factor=0.5), "quick")
    inputs = result.tail.inputs
    assert (result.verdict, inputs["n"], inputs["K"]) == ("refuted", 1, 2)
    assert max(map(len, [*inputs["p"], inputs["delta"]])) <= 5


def test_the_instance_that_is_reported_is_the_one_that_was_tested():
    seen = []

    @sampled(n=Size(1, 10**6), delta=Box(0.1, 0.5))
    def claim(n, delta, rng, draws):
        seen.append((n, pytest.approx(delta)))
        return with_probability(1 - delta, at_most(rng.random(draws), 0.2 if n > 36 else 1))

    tail = check(claim, "quick").tail
    assert tail.inputs == {"n": 37, "delta": "1/2"}
    assert seen[-1] == (37, 0.5)
    assert tail.low < 0.8 < tail.high


@pytest.mark.parametrize("above", [True, False])
@pytest.mark.parametrize(("values", "chance"), [((0, 10), 0.1), ((-3, 2), 0.8), ((0.9, 1.1), 0.5)])
def test_a_bet_is_fair_at_the_true_mean(values, chance, above):
    """The mean wealth over every sample of four, from a law with mean 1."""
    spread, mean = (values[1] - values[0]) * math.sqrt(chance * (1 - chance)), 0
    for picks in itertools.product([0, 1], repeat=4):
        sample = Sample(np.take(values, picks).astype(float), *values)
        wealth = np.exp(4 * betting._growth(sample, np.ones(1), spread, above=above))
        mean += wealth * math.prod(chance if pick else 1 - chance for pick in picks)
    assert mean.max() == pytest.approx(1)
