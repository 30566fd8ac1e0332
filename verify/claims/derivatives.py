"""Derivatives of a NumPy function.

Wherever a claim is traced or judged they are exact: the engine differentiates the function's graph.
These are their forms in plain floats, by extrapolated differences, and so an independent route.
"""

from collections.abc import Callable
from typing import TypeAlias, cast

import numpy as np

from instances.arithmetic import Array, Entries
from instances.errors import InvalidInput, NoDerivative, Undecided, place

Function: TypeAlias = Callable[[Array], Entries]

_STEPS = (2.0**-7, 2.0**-11, 2.0**-15, 2.0**-19, 2.0**-23)
_AGREEMENT, _CORNER = 1e-7, 1e-5


def jacobian(f: Function, x: Entries) -> Array:
    """Return the derivative of each entry of f(x) in each entry of x, with the axes of x last.

    A claim skips the cases at which f has a kink or a jump, or ends its domain.

    f is plain NumPy, and may branch on its argument or call `fixed_point`. It may not call
    `eigvalsh`, `gamma`, a linear program or an MDP's optimal policy. Outside a claim this takes
    extrapolated differences in floats, and raises at a kink.
    """
    if np.asarray(x).dtype == object:
        raise Undecided("a derivative is exact only in a claim's own code, not in an opaque one")
    point = np.array(x, dtype=float)
    value = np.asarray(f(point.copy()[()]), dtype=float)
    slopes = np.full(value.shape + point.shape, np.nan)
    for index in np.ndindex(point.shape) if np.isfinite(value).all() else ():
        slopes[(..., *index)] = _partial(f, point, index, value)
    return slopes[()]


def gradient(f: Function, x: Entries) -> Array:
    """Return the gradient of a function whose value is one number, in the shape of x."""
    return of_one_number(jacobian(f, x), x)


def hessian(f: Function, x: Entries) -> Array:
    """Return the second derivatives of a function whose value is one number: x's shape twice."""
    return jacobian(lambda point: gradient(f, point), x)


def of_one_number(slopes: Array, x: Entries) -> Array:
    """Return a Jacobian, if it is a gradient."""
    if extra := np.shape(slopes)[: np.ndim(slopes) - np.ndim(cast(Array, x))]:
        raise InvalidInput(f"The function's value has the shape {extra}; for that, use jacobian.")
    return slopes


def _partial(f: Function, x: Array, index: tuple[int, ...], value: Array) -> Array:
    """Return Richardson's estimate at the longest step at which f looks smooth."""

    def moved(step: float) -> Array:
        point = x.copy()
        point[index] += step
        try:
            with np.errstate(all="ignore"):
                return np.asarray(np.subtract(cast(Array, f(point[()])), value))
        except (ArithmeticError, ValueError):
            return value * np.nan

    best, least = value, np.inf
    for step in max(1, abs(x[index])) * np.array(_STEPS):
        sides = [(moved(h) / h, -moved(-h) / h) for h in (step, step / 2, step / 4)]
        long, middle, short = ((right + left) / 2 for right, left in sides)
        rough, fine = (4 * middle - long) / 3, (4 * short - middle) / 3
        # The two one-sided slopes close in step with h, unless there is a corner between them.
        wide, narrow = (right - left for right, left in sides[1:])
        scale = abs(fine).max(initial=0) + abs(value).max(initial=0) + 1e-3
        misses = np.maximum(abs(fine - rough) / _AGREEMENT, abs(2 * narrow - wide) / _CORNER)
        error = misses.max(initial=0) / scale
        if error < least:
            best, least = (16 * fine - rough) / 15, error
        if error < 1:
            break
    if not least < 100:
        raise NoDerivative(f"The function has no derivative in {place('x', index)} at this point.")
    return best
