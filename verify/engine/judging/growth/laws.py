"""Telling from a ratio's values at n = 4, 8, 16, ... whether it settles, and by what law it grows.

Slopes cannot tell a slow rise to a limit from a logarithm, so this reads the increments. From one
doubling to the next they change by 2^q, where q tends to a for n^a, to 0 for log n, and stays below
-1 / log n if they have a finite sum.

A law names a logarithm, or a power in quarters or thirds, and never their product. A ratio that
rises to its limit as slowly as log n / (log n + 14) is said not to have settled.
"""

import math
from collections.abc import Sequence
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from instances.arithmetic.germs import Order

FEWEST_RUNGS = 5
_STEEP = 0.4
_FLAT = 1e-4
"""An increment below this share of the value is none."""
_SUMMABLE = 1.4
"""The least -q log n of a row that settles. It is 2 for 1 - 1 / log n, and 1 for log log n."""


class Trend(Enum):
    """What a ratio does as n grows, the most alarming last."""

    SETTLES = auto()
    UNSETTLED = auto()
    GROWS = auto()


class Law(NamedTuple):
    """A row's trend, and its order in n."""

    trend: Trend
    order: Order | None = None
    """None if no simple one fits."""


def _limit(three: Sequence[float]) -> float | None:
    """Extrapolate by Aitken's rule, if the steps shrink."""
    first, second = three[1] - three[0], three[2] - three[1]
    if first and 0 < second / first < 0.85:
        return three[2] + second * second / (first - second)
    return three[2] if abs(second) <= 0.01 else None


def _named(three: Sequence[float]) -> Fraction | None:
    """Return the whole number of quarters or thirds that these exponents tend to."""
    if (limit := _limit(three)) is None:
        return None
    near = min((Fraction(round(limit * d), d) for d in (4, 3)), key=lambda x: abs(x - limit))
    fits = abs(limit - near) <= (0.04 if near else 0.02) and abs(three[2] - near) <= 0.12
    return near if fits else None


def law_of_a_short_row(rungs: Sequence[tuple[int, float]]) -> Law | None:
    """Return the law of fewer than five rungs, if they rise steeply; else nothing is known."""
    slopes = np.diff(np.log2([ratio for _, ratio in rungs]))
    if not len(slopes) or slopes[-1] < _STEEP:
        return None
    power = _named([slopes[-1]] * 3) if len(slopes) > 1 and np.ptp(slopes[-2:]) < 0.04 else None
    return Law(Trend.UNSETTLED) if power is None else Law(Trend.GROWS, Order(power))


def law_of(rungs: Sequence[tuple[int, float]]) -> Law:
    """Read the law off the last five of a row of positive ratios, each at twice the n before."""
    sizes, values = np.array(rungs[-FEWEST_RUNGS:], dtype=float).T
    rises = np.diff(values)
    if rises[-1] <= _FLAT * values[-1]:
        decay = _named(np.diff(np.log2(values))[-3:].tolist())
        return Law(Trend.SETTLES, Order(min(decay or Fraction(0), Fraction(0))))
    if rises.min() <= 0:
        is_level = values[-1] <= 1.03 * max(ratio for _, ratio in rungs[:-2])
        return Law(Trend.SETTLES, Order()) if is_level else Law(Trend.UNSETTLED)
    q = np.diff(np.log2(rises))
    if (power := _named(q.tolist())) is not None and power >= 0:
        return Law(Trend.GROWS, Order(power, Fraction(not power)))
    earlier, last = -q[-2:] * np.log(sizes[-3:-1] * math.sqrt(2))
    if last - 2 * max(earlier - last, 0) >= _SUMMABLE:
        return Law(Trend.SETTLES, Order())
    is_steady = q.min() > 0 and q[-1] > q[-2] - 0.03
    return Law(Trend.GROWS if is_steady else Trend.UNSETTLED)
