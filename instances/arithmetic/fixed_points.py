"""The fixed point of a contraction T in the sup norm.

Newton's method proposes it, with slopes taken by differences; on a Bellman operator that is policy
iteration. On exact numbers the differences of a piecewise-linear map are its slopes, so the last
step lands on the fixed point, and T(x) = x is checked. Any other x is within
|T(x) - x| / (1 - modulus) of it, which is the ball that is returned.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias, cast

import numpy as np
from flint import arb, ctx

from instances.arithmetic.conversion import (
    Array,
    Entries,
    Value,
    entrywise,
    is_float,
    is_polynomial,
    lift,
    to_exact,
    to_float,
)
from instances.arithmetic.elimination import holds_germs
from instances.arithmetic.exact import Exact
from instances.arithmetic.linalg import solve
from instances.arithmetic.solving import solvers
from instances.arithmetic.tape import Symbolic, refuse
from instances.errors import InvalidInput, Undecided

Map: TypeAlias = Callable[[Array], Array]

_ROUNDS, _PATIENCE, _GRAIN = 40, 4, 2**20
"""Newton's steps in all, and how many may fail to gain before some are shortened."""
_STEP, _SETTLED, _NEAR = 2.0**-24, 2.0**-48, 2.0**-36
"""As shares of the entries: a difference's step, and residuals that are or may be noise."""


def fixed_point(T: Map, start: Entries, *, modulus: Value) -> Array:
    """Return the x with T(x) = x, for a map that contracts by `modulus` in the sup norm.

    It is exact if T is piecewise linear in rationals, and otherwise enclosed to about 50 digits. A
    modulus of 1 says that T does not expand and has one fixed point; T must then be piecewise
    linear. The modulus is checked near the fixed point, and is otherwise taken on trust.
    """
    first = cast(Array, start if isinstance(start, Symbolic) else np.array(start))
    image = T(first.copy()[()])
    if is_polynomial(image) or is_polynomial(modulus):
        entries = (x for y in (image, modulus) for x in np.ravel(np.asarray(y)))
        if (traced := next((x for x in entries if isinstance(x, Symbolic)), None)) is None:
            refuse("a fixed point is no polynomial")
        return cast(Array, traced.operation("fixed_point", T, image, modulus))
    if (shape := np.shape(image)) != first.shape:
        raise InvalidInput(f"The map takes the shape {first.shape} to the shape {shape}.")
    if not 0 <= to_float(modulus) <= 1:
        raise InvalidInput(f"The modulus of a contraction is between 0 and 1, not {modulus}.")

    def flat(x: Array) -> Array:
        return np.ravel(T(x.reshape(shape).copy()[()]))

    if is_float(image) or is_float(modulus):
        rows = np.ravel(image)[None].astype(float)
        found = in_floats(lambda x: flat(x[0])[None], rows, np.full(1, modulus), strict=True)
    else:
        found = _exactly(lambda x: lift(flat(x)), lift(np.ravel(image)), Exact(lift(modulus)))
    return found.reshape(shape)[()]


def _not_a_contraction(factor: float, modulus: float) -> InvalidInput:
    return InvalidInput(
        f"The map moves two points apart by {factor:.4g} times their distance in the sup norm, "
        f"which is more than its modulus of {modulus:.4g}."
    )


def in_floats(T: Map, x: Array, modulus: Array, *, strict: bool = False) -> Array:
    """Return the fixed point of each row, with NaN where there is none to be found.

    A row at which the modulus is seen to be false is NaN too, or with `strict` raises.
    """
    units, image, aside = np.eye(x.shape[1]), T(x), _aside(x.shape[1]) / _GRAIN
    first, best, least, idle = x, x, np.full(len(x), np.inf), np.zeros(len(x), int)
    for turn in range(_ROUNDS):
        step = _STEP * _sizes(x)[:, None]
        # Up a staircase, and every other time off x, since at a kink differences mix its pieces.
        near = x + aside * step * 256 * (turn % 2)
        stairs = [T(near + step * stair) for stair in np.tri(len(units) + 1, len(units), -1)]
        slopes = np.diff(np.stack(stairs, -1)) / step[..., None]
        slopes = np.nan_to_num(slopes, posinf=0, neginf=0)
        slopes[abs(np.linalg.det(units - slopes)) < 1e-300] = 0
        move = np.linalg.solve(units - slopes, (image - x)[..., None])[..., 0]
        x = np.nan_to_num(x + _share(idle, turn)[:, None] * move)
        residual = abs((image := T(x)) - x).max(axis=1)
        best, idle = np.where((gains := residual < least)[:, None], x, best), ~gains * (idle + 1)
        least = np.fmin(least, residual)
        if (least <= np.where(idle, _NEAR, _SETTLED) * _sizes(best)).all():
            break
        if (lost := ~np.isfinite(residual)).any():  # it left the map's domain
            safe = np.where(np.isfinite(least)[:, None], best, first)
            x = np.where(lost[:, None], T(safe), x)
            image = T(x)
    steepest = np.sign(slopes[np.arange(len(x)), abs(slopes).sum(axis=2).argmax(axis=1)])
    factor = abs(T(best + step * steepest) - T(best)).max(axis=1) / step[:, 0]
    expands = factor > modulus + 1e-3
    if strict and expands.any():
        raise _not_a_contraction(factor.max(), modulus.max())
    return np.where((expands | (least > _NEAR * _sizes(best)))[:, None], np.nan, best)


def _aside(count: int) -> Array:
    """Return a way off a point with nothing special about it, so that no kink lies along it."""
    return np.random.default_rng(0).integers(_GRAIN // 2, _GRAIN, count)


def _share(idle: Array, turn: int) -> Array:
    """Return how much of Newton's step to take. In a game, whole steps may go round a cycle."""
    return np.where(idle >= _PATIENCE, (turn * 0.618) % 1, 1)


def _sizes(rows: Array) -> Array:
    return np.where((largest := abs(rows).max(axis=1)) > 0, largest, 1)


def _norm(x: Array) -> Fraction:
    """Return a rational that no entry exceeds in size."""
    return max(abs(end) for entry in x for end in Exact(entry).bounds())


def _bits(x: Array) -> int:
    """Return the binary logarithm of the largest entry, to within 1."""
    size = _norm(x) or Fraction(1)
    return size.numerator.bit_length() - size.denominator.bit_length()


def _rounded(x: Array) -> Array:
    """Return nearby rationals, whose length does not grow from step to step."""
    unit = Fraction(2) ** (_bits(x) - ctx.prec)
    return entrywise(lambda entry: Exact(math.floor(entry.bounds()[1] / unit) * unit), x)


def _middles(x: Array) -> Array:
    return entrywise(
        lambda entry: entry if entry.is_rational else Exact(entry.ball.mid().fmpq()), x
    )


def _newton(T: Map, x: Array, modulus: Exact) -> Array:
    """Return the fixed point of the linear piece beside x, once the modulus has passed there."""
    away = Exact(2) ** (_bits(x) - ctx.prec // 2)
    near = x + away * lift(_aside(len(x))) / _GRAIN
    step, units, image = away / 2**40, np.eye(len(x), dtype=int), _middles(T(near))
    slopes = np.transpose([_middles(T(near + step * unit)) - image for unit in units]) / step
    steepest = np.sign(slopes[np.argmax(abs(slopes).sum(axis=1))])
    factor = _norm((_middles(T(near + step * steepest)) - image) / step)
    if factor > modulus.bounds()[1] + Fraction(1, 2**60):
        raise _not_a_contraction(float(factor), modulus.approximate())
    try:
        return cast(Array, near + solve(units - slopes, image - near))
    except np.linalg.LinAlgError:
        return image


def _exactly(T: Map, x: Array, modulus: Exact) -> Array:
    if holds_germs(x, np.asarray(modulus)):
        raise Undecided("a fixed point is not followed along a family")
    solvers().calls += 1
    best, idle = (x := _rounded(x)), 0
    least: Fraction | float = math.inf
    for turn in range(_ROUNDS):
        share = to_exact(_share(np.asarray(idle), turn)[()])
        x = cast(Array, x + share * (_newton(T, x, modulus) - x))
        if not (residual := _norm(T(x) - x)):
            return x
        best, least, idle = (x, residual, 0) if residual < least else (best, least, idle + 1)
        if least <= _norm(best) / 2 ** (3 * ctx.prec // 4) or (idle and least < 2.0**-150):
            break
        x = _rounded(x)
    if not modulus < 1:
        raise Undecided("at a modulus of 1, only a piecewise-linear map has an exact fixed point")
    radius = (to_exact(Fraction(least)) / (1 - modulus)).ball.upper()
    return entrywise(lambda entry: Exact(entry.ball + arb(0, radius)), best)
