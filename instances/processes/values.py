"""Norms of value functions, and the policies that are greedy for them."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from instances.arithmetic import Array, indicator, is_float, largest, like, smallest, table
from instances.arithmetic.steps import positions
from instances.arithmetic.tape import traceable
from instances.errors import TooManyTies

_ROUNDING = 1e-12
_MOST_POLICIES = 256


def sup_norm(f: Array) -> Array:
    """The greatest absolute entry."""
    return largest(abs(table(f)))


def span(f: Array) -> Array:
    """The greatest entry less the least."""
    return largest(table(f)) - smallest(table(f))


def greedy(q: Array) -> Array:
    """The first best action along the last axis, as ones and zeros in the shape of q."""
    q = table(q)
    return indicator(q.argmax(axis=-1, keepdims=True) == positions(q.shape[-1]), q)


@traceable("ties")
def greedy_policies(q: Array) -> Iterator[Array]:
    """Every way of breaking the ties, each as ones and zeros in the shape of q."""
    q = table(q)
    rows = q.reshape(-1, q.shape[-1])
    # Floats take a near tie for a tie, and exact arithmetic then finds out whether it is one.
    slack = _ROUNDING * abs(rows).max() if is_float(q) else 0
    best = [np.flatnonzero(row >= row.max() - slack) for row in rows]
    if (count := math.prod(map(len, best))) > _MOST_POLICIES:
        raise TooManyTies(f"The ties can be broken in {count:,} ways, over {_MOST_POLICIES}.")
    for choices in itertools.product(*best):
        yield like(q, np.eye(q.shape[-1], dtype=int)[list(choices)].reshape(q.shape))
