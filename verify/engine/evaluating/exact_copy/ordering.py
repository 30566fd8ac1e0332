"""Exact counterparts of the functions that put numbers in order: sorting and quantiles.

Two balls that overlap have no order, as the sizes of two conjugate eigenvalues have none. Where the
answer does not depend on that order, it is still given.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias, cast

import numpy as np

from instances.arithmetic import Array, Exact, larger, lift, smaller, to_float
from instances.errors import Undecided, Unresolved
from verify.engine.evaluating.exact_copy.elementary import Counterparts, Function
from verify.engine.evaluating.exact_copy.reals import holds_reals, on_objects, real_array

Given: TypeAlias = Any
"""An argument as the claim wrote it."""

_THIRD, _HALF = Fraction(1, 3), Fraction(1, 2)
_PLOTTING_POSITIONS: dict[str, tuple[Fraction | int, Fraction | int]] = {
    "interpolated_inverted_cdf": (0, 1),
    "hazen": (_HALF, _HALF),
    "weibull": (0, 0),
    "linear": (1, 1),
    "median_unbiased": (_THIRD, _THIRD),
    "normal_unbiased": (Fraction(3, 8), Fraction(3, 8)),
}
"""Hyndman and Fan's alpha and beta."""
_POSITIONS: dict[str, Callable[[int, Exact], object]] = {
    "inverted_cdf": lambda n, q: math.ceil(n * q) - 1,
    "averaged_inverted_cdf": lambda n, q: (math.ceil(n * q) + math.floor(n * q) - 1) * _HALF,
    "closest_observation": lambda n, q: round(n * q) - 1,
    "lower": lambda n, q: math.floor((n - 1) * q),
    "higher": lambda n, q: math.ceil((n - 1) * q),
    "nearest": lambda n, q: round((n - 1) * q),
    "midpoint": lambda n, q: (math.floor((n - 1) * q) + math.ceil((n - 1) * q)) * _HALF,
}


def _quantile(
    a: Given,
    q: Given,
    axis: int | None = None,
    *,
    method: Given = "linear",
    weights: Given | None = None,
) -> Array:
    if not holds_reals([a, q, weights]):  # the least or the greatest, which stays an integer
        return np.quantile(a, q, axis, method=method, weights=weights)
    if weights is not None and np.ndim(a) != 1:
        raise Undecided("a quantile with weights is exact on one row of values")
    keeps_integers = method in ("inverted_cdf", "closest_observation", "lower", "higher", "nearest")
    values = np.asarray(a) if keeps_integers and not holds_reals(a) else real_array(a)
    ordered = np.moveaxis(np.sort(values, axis=axis), axis or 0, 0).copy()
    n = len(ordered)

    def position(level: Exact) -> Given:
        if not 0 <= level <= 1:
            raise ValueError("Quantiles must be in the range [0, 1]")
        if weights is not None:
            masses = np.cumsum(real_array(weights)[np.argsort(values, kind="stable")])
            return int(((masses < level * masses[-1]) | (masses == 0)).sum())
        if method in _POSITIONS:
            return _POSITIONS[method](n, level)
        alpha, beta = _PLOTTING_POSITIONS[method]
        return level * (n + 1 - alpha - beta) + alpha - 1

    def at(level: Given) -> Array:
        place = lift(position(cast(Exact, lift(level))))
        place = place if method == "linear" else smaller(larger(place, Exact(0)), Exact(n - 1))
        below, share = math.floor(place), place % 1
        low = ordered[below]
        return cast(Array, low + share * (ordered[below + 1] - low) if share else low)

    return np.array([at(level) for level in q]) if np.ndim(q) else at(q)


def _percentile(a: Given, q: Given, *args: Given, **options: Given) -> Array:
    return _quantile(a, lift(q) / 100, *args, **options)


def _despite_ties(
    native: Callable[..., Array], of_a_row: Callable[[Array], Given]
) -> Callable[..., Array]:
    """Return a function that is NumPy's own, unless that meets two balls that overlap."""

    def stand_in(a: Array, *args: Given, **options: Given) -> Array:
        try:
            return cast(Array, on_objects(native, a, *args, **options))
        except Unresolved:
            axis = args[0] if args else options.pop("axis", -1 if native is np.sort else None)
            if options or len(args) > 1 or any(x.varies for x in real_array(a).flat):
                raise
        rows = real_array(a).ravel() if axis is None else real_array(a)
        return np.apply_along_axis(of_a_row, axis or 0, rows)[()]

    return stand_in


def _by_exchanges(row: Array) -> Array:
    row = row.copy()
    for end in range(len(row), 1, -1):
        for k in range(end - 1):
            row[k], row[k + 1] = smaller(row[k], row[k + 1]), larger(row[k], row[k + 1])
    return row


def _first_greatest(row: Array) -> np.intp:
    """Return `argmax`: floats propose it, and it is then compared with each of the others."""
    best = np.argmax(to_float(row))
    if not ((row[:best] < row[best]).all() and (row[best + 1 :] <= row[best]).all()):
        raise Unresolved("two irrational numbers are too close to order")
    return best


def _ranks(x: Given) -> Array:
    """Floats in the order of the numbers, so that NumPy breaks their ties as it does for floats."""
    if not holds_reals(x):
        return cast(Array, x)
    numbers = real_array(x)
    return cast(Array, np.searchsorted(np.sort(numbers, axis=None), numbers).astype(float))


def _by_rank(function: Function) -> Function:
    return lambda x, *args, **kwargs: function(_ranks(x), *args, **kwargs)


def _partition(x: Given, kth: Given, axis: Given = -1) -> Array:
    if not holds_reals(x):
        return np.partition(x, kth, axis)
    ordered = np.sort(real_array(x), axis=None)
    return cast(Array, ordered[np.partition(_ranks(x), kth, axis).astype(int)])


ORDERING: Counterparts = [
    ((np.partition,), _partition),
    *(((f,), _by_rank(f)) for f in (np.argsort, np.argpartition)),
    ((np.quantile,), _quantile),
    ((np.percentile,), _percentile),
    ((np.sort,), _despite_ties(np.sort, _by_exchanges)),
    ((np.argmax,), _despite_ties(np.argmax, _first_greatest)),
    ((np.argmin,), _despite_ties(np.argmin, lambda row: _first_greatest(-row))),
]
