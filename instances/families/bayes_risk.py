"""The least average regret of any learner on a finite family, by summing over every dataset."""

import itertools
import math

import numpy as np

from instances.arithmetic import Array, is_float, like, smallest
from instances.errors import InvalidInput

MAX_DATASETS = 10**7


def bayes_risk(laws: Array, regrets: Array, n: int) -> Array:
    """The Bayes risk under the uniform prior, after n independent samples.

    `laws[m, x]` is the chance of observation x under member m, and `regrets[m, k]` what decision k
    loses there. On a family whose symmetries permute the members transitively, this is the minimax
    risk. Datasets that differ only in their order are summed together.
    """
    counts = _compositions(n, laws.shape[1])
    whole = float if is_float(laws) else object
    binomials = np.array([[math.comb(a, b) for b in range(n + 1)] for a in range(n + 1)], whole)
    orderings = binomials[counts.cumsum(axis=1), counts].prod(axis=1)
    powers = laws[:, :, None] ** np.arange(n + 1).astype(whole)
    likelihoods = math.prod(powers[:, x, column] for x, column in enumerate(counts.T))
    return orderings @ smallest(like(laws, regrets).T @ likelihoods, 0) / len(laws)


def _compositions(n: int, parts: int) -> Array:
    """Every way to write n as an ordered sum, by the places of the dividers."""
    if (count := math.comb(n + parts - 1, n)) > MAX_DATASETS:
        raise InvalidInput(f"There are {count:,} datasets to sum; the limit is {MAX_DATASETS:,}.")
    places = itertools.chain.from_iterable(itertools.combinations(range(n + parts - 1), parts - 1))
    dividers = np.fromiter(places, dtype=int).reshape(count, parts - 1)
    return np.diff(dividers, axis=1, prepend=-1, append=n + parts - 1) - 1
