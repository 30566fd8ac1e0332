"""Divergences between distributions along the last axis. 0 log 0 and 0/0 are 0."""

import math
from typing import cast

import numpy as np

from instances.arithmetic import Array, alike, log, sqrt, table
from instances.arithmetic.tape import whole_in_proofs


def _pair(p: Array, q: Array) -> tuple[Array, ...]:
    return alike(table(p), table(q))


def _where_supported(total: Array, p: Array, q: Array) -> Array:
    """Infinite where p has mass that q lacks."""
    return np.where(((p > 0) & (q == 0)).any(axis=-1), math.inf, total)[()]


def _or_one(p: Array) -> Array:
    return np.where(p > 0, p, 1)


def total_variation(p: Array, q: Array) -> Array:
    """Half the l1 distance."""
    p, q = _pair(p, q)
    return cast(Array, abs(p - q).sum(axis=-1) / 2)


@whole_in_proofs("kl_divergence")
def kl_divergence(p: Array, q: Array) -> Array:
    """KL(p || q), in nats."""
    p, q = _pair(p, q)
    return _where_supported((p * log(_or_one(p / _or_one(q)))).sum(axis=-1), p, q)


@whole_in_proofs("chi_squared")
def chi_squared(p: Array, q: Array) -> Array:
    """The sum of (p - q)^2 / q."""
    p, q = _pair(p, q)
    return _where_supported(((p - q) ** 2 / _or_one(q)).sum(axis=-1), p, q)


def hellinger_squared(p: Array, q: Array) -> Array:
    """Half the sum of (sqrt p - sqrt q)^2, which is at most 1."""
    p, q = _pair(p, q)
    return cast(Array, ((p - q) ** 2 / _or_one(sqrt(p) + sqrt(q)) ** 2).sum(axis=-1) / 2)


@whole_in_proofs("entropy")
def entropy(p: Array) -> Array:
    """The Shannon entropy, in nats."""
    p = table(p)
    return cast(Array, -(p * log(_or_one(p))).sum(axis=-1))
