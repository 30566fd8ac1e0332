"""Entrywise functions that mean the same on floats and on exact numbers."""

import functools
import math
from typing import Any, cast

import numpy as np

from instances.arithmetic.conversion import (
    Array,
    Scalar,
    entrywise,
    is_float,
    is_native,
    lift,
    like,
)
from instances.arithmetic.elimination import holds_germs
from instances.arithmetic.exact import larger, smaller
from instances.arithmetic.tape import traceable, whole_in_proofs


def exp(x: Array | Scalar) -> Array:
    """Return the exponential of each entry."""
    return np.exp(cast(Array, x)) if is_native(x) else entrywise(_exp, lift(x))


def _exp(x: Any) -> Any:
    return cast(Any, (x if x > 0 else lift(0)) if isinstance(x, float) else x.exp())


def log(x: Array | Scalar) -> Array:
    """Return the natural logarithm of each entry; that of 0 is minus infinity."""
    return np.log(cast(Array, x) if is_float(x) else lift(x))


def sqrt(x: Array | Scalar) -> Array:
    """Return the square root of each entry."""
    return np.sqrt(cast(Array, x) if is_float(x) else lift(x))


@traceable("maximum")
def maximum(x: Array, y: Array | float) -> Array:
    """Return the greater of each pair of entries, even of balls that overlap."""
    return np.maximum(x, y) if is_float(x) else lift(entrywise(larger, x, y))


@traceable("minimum")
def minimum(x: Array, y: Array | float) -> Array:
    """Return the smaller of each pair of entries, even of balls that overlap."""
    return np.minimum(x, y) if is_float(x) else lift(entrywise(smaller, x, y))


def largest(x: Array, axis: int | tuple[int, ...] | None = None) -> Array:
    """Return the greatest entry along some axes, or of all."""
    if is_native(x):
        return cast(Array, np.max(x, axis=axis))
    axes = np.atleast_1d(np.arange(np.ndim(x)) if axis is None else axis)
    moved = np.moveaxis(np.asarray(x), list(axes), range(len(axes)))
    return functools.reduce(maximum, moved.reshape(-1, *moved.shape[len(axes) :]))


def smallest(x: Array, axis: int | tuple[int, ...] | None = None) -> Array:
    """Return the least entry along some axes, or of all."""
    return np.min(x, axis=axis) if is_native(x) else -largest(-x, axis)


@whole_in_proofs("ratio")
def ratio(numerator: Array, denominator: Array) -> Array:
    """Division of non-negative numbers, with 0/0 = 0 and x/0 = infinity for x > 0."""
    vanishes = np.equal(denominator, 0)
    quotient = numerator / np.where(vanishes, 1, denominator)
    return np.where(vanishes & (numerator != 0), math.inf, quotient)[()]


def softmax(scores: Array) -> Array:
    """Return the law in proportion to exp(scores), along the last axis."""
    is_shifted = is_native(scores) or holds_germs(scores)
    weights = exp(scores - scores.max(axis=-1, keepdims=True) if is_shifted else scores)
    return cast(Array, weights / weights.sum(axis=-1, keepdims=True))


def logistic(x: Array) -> Array:
    """Return 1 / (1 + exp(-x))."""
    return cast(Array, 1 / (1 + exp(-x)))


def bernoulli_divergence(p: Array, q: Array) -> Array:
    """KL(Bern(p) || Bern(q)), for p and q strictly between 0 and 1."""
    return cast(Array, p * log(p / q) + (1 - p) * log((1 - p) / (1 - q)))


def indicator(condition: Array, model: Array) -> Array:
    """Ones and zeros in the arithmetic of `model`."""
    return like(model, np.where(condition, 1, 0))
