"""Exact probabilities over n samples from a finite law, and over small adaptive processes."""

import itertools
import math
from dataclasses import dataclass
from typing import Any, cast, overload

import numpy as np
from flint import arb

from instances.arithmetic import Array, Exact, alike, is_float, is_polynomial, lift, like, to_float
from instances.errors import InvalidInput
from instances.probability.counts import AdaptiveDatasets, compositions, gathered_by
from instances.probability.distributions import check_distributions
from instances.probability.trees import Adversary, every_path

__all__ = ["Datasets", "binomial_tail", "every_dataset", "every_path"]

MAX_DATASETS = 10**7
_RATIONAL_SAMPLES = 300
"""With more samples than this, exact chances are balls: their fractions would be too long."""


@dataclass(frozen=True, eq=False)
class Datasets:
    """Every dataset of n samples. Those that differ only in their order are one."""

    counts: Array
    """(datasets, outcomes) integers."""
    law: Array

    def mean(self, values: Array) -> Array:
        """The empirical mean of `values`, (outcomes, ...), on each dataset."""
        return cast(Array, np.tensordot(self.counts, values, 1) / int(self.counts[0].sum()))

    @property
    def shares(self) -> Array:
        """(outcomes, datasets): each dataset's empirical law."""
        return like(self.law, self.counts.T) / int(self.counts[0].sum())

    def chances(self, which: Any = slice(None)) -> Array:
        counts, n = self.counts[which], int(self.counts[0].sum())
        if len(self.law) == 1:  # a sure outcome, however large n is
            return np.repeat(self.law, len(counts))
        if is_float(self.law):
            from scipy.special import gammaln, xlogy

            return cast(
                Array,
                np.exp(gammaln(n + 1) + (xlogy(counts, self.law) - gammaln(counts + 1)).sum(1)),
            )
        tables = [_weights(p, n) for p in lift(self.law)]
        whole = Exact(math.factorial(n) if n <= _RATIONAL_SAMPLES else arb.fac_ui(n))
        return cast(
            Array, math.prod(t[column] for t, column in zip(tables, counts.T, strict=True)) * whole
        )

    def chance(self, event: Array) -> Any:
        """The probability of the datasets that a mask picks."""
        picked = np.asarray(event, dtype=bool)
        return self.chances(picked).sum() if picked.any() else like(self.law, 0)

    def expect(self, values: Array) -> Array:
        """The expectation of values whose first axis runs over the datasets."""
        chances = self.chances()
        possible = np.asarray(chances != 0, dtype=bool)
        weights, kept = alike(chances[possible], values[possible])
        return np.tensordot(weights, kept, 1)[()]

    def quantile(self, values: Array, level: Any) -> Any:
        """The least q for which `values <= q` has at least this probability."""
        order = np.argsort(values)
        reached = np.cumsum(self.chances(order)) >= level
        return values[order[np.argmax(reached) if reached.any() else -1]]


def _weights(p: Exact, n: int) -> Array:
    """p^k / k! for k from 0 to n."""
    step = p if n <= _RATIONAL_SAMPLES else Exact(p.ball)
    terms = itertools.accumulate(range(1, n + 1), lambda w, k: w * step / k, initial=Exact(1))
    return np.array(list(terms))


def _check_law(law: Array) -> None:
    """Raise `InvalidInput` unless the chances are those of a distribution, up to rounding."""
    if is_polynomial(law):
        return
    try:
        check_distributions("the law", np.asarray(law))
    except InvalidInput:  # floats that were read as written may miss 1 in their last digit
        check_distributions("the law", to_float(law))


@overload
def every_dataset(n: int, law: Array) -> Datasets: ...
@overload
def every_dataset(n: int, law: Array, *, against: Adversary) -> AdaptiveDatasets: ...
def every_dataset(
    n: int, law: Array, *, against: Adversary | None = None
) -> Datasets | AdaptiveDatasets:
    """Return every dataset of n samples, where `law` gives the chance of each outcome of one.

    An adversary may stop sooner, or choose each sample's law among the rows of `law`.
    """
    if against is not None:
        return gathered_by(against, n, law)
    _check_law(law)
    parts = len(law)
    if parts == 1:
        return Datasets(np.array([[n]]), np.asarray(law))
    if (count := math.comb(n + parts - 1, n)) > MAX_DATASETS:
        raise InvalidInput(f"There are {count:,} datasets to sum; the limit is {MAX_DATASETS:,}.")
    return Datasets(compositions(n, parts), np.asarray(law))


def binomial_tail(n: int, p: Any, least: int) -> Any:
    """The chance of at least `least` successes in n trials."""
    if not 0 < least <= n:
        return like(p, int(least <= 0))
    if is_float(p):
        from scipy.special import betainc

        return betainc(least, n - least + 1, p)
    datasets = every_dataset(n, np.array([lift(p), 1 - lift(p)]))
    return datasets.chance(datasets.counts[:, 0] >= least)
