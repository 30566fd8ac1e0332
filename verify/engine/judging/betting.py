"""Refuting a rate by betting against it, which is valid for any number of trials and of looks.

Let M_i be the worst mean error at point i. The claim is that M_i <= level_i, and that the slope
sum_i w_i log M_i lies in the outer band. For a supposed value m of M_i, a bet multiplies its
wealth at each trial X by a factor whose mean is at most 1:

    that M_i is above m, where X >= low     1 + f (X - m) / (m - low)
    that M_i is below m, where X <= high    1 + f (m - X) / (high - m)
    either, where sd(X) <= c M_i            exp(psi(+-k (X / m - 1) / c)) / (1 + k^2 / 2)

with stakes f < 1 and k > 0, and Catoni's psi(z) = sign(z) log(1 + |z| + z^2 / 2). A bet on
"above" is fair on every instance, so the instances' wealths are averaged. One on "below" is fair
on the worst instance only, so the least wealth counts. Averages over stakes and products over
points are again fair, in whatever order the trials are run. By Ville's inequality, the wealth at
the true values ever reaches 1 / a with probability at most a. So the claim is refuted when the
wealth is that large at all the values which it allows. Wealth is kept as its logarithm.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast

import numpy as np

from instances.arithmetic import Array
from verify.claims.rates import Design
from verify.engine.judging.trials import Sample, levels_of

Miss = Literal["level", "slope above", "slope below"]

FALSE_REFUTATION = 1e-6
"""The most chance that a true rate is refuted in one run."""
REFUTING_WEALTH = math.log(3 / FALSE_REFUTATION)
"""Each of the three ways to miss has a third of that chance."""
ROUNDING = 1e-9
"""A trial without noise has nothing else to absorb the rounding of its mean."""

_RANGE_STAKES = (0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.7, 0.97)
_SPREAD_STAKES = (0.03, 0.07, 0.15, 0.3, 0.6, 1.5, 5)
_LOG_OFFSETS = np.concatenate([[ROUNDING / 100], np.geomspace(1e-3, 30, 150)])
"""How far from the measured mean the supposed values lie. They are densest where it matters."""
_TINY = 1e-150
_BLOCK = 4_096
_WEALTH_STEP, _MOST_WEALTH = 0.125, 100
"""Rounding wealth down to few values keeps the search over all the points' values small."""


class Standing(NamedTuple):
    """The least wealth over the values that the claim allows, and the cells that could raise it."""

    wealth: float
    cells: list[tuple[int, int]]


@dataclass(frozen=True)
class _PointBets:
    """The bets at one point, all on "above" or all on "below", for several supposed values."""

    above: bool
    growth: list[Array]
    """For each instance, (stakes, values): the mean log factor of a trial."""
    counts: list[int]

    @classmethod
    def place(
        cls, samples: Sequence[Sample], values: Array, spread: float | None, *, above: bool
    ) -> "_PointBets":
        growth = [_growth(sample, values, spread, above=above) for sample in samples]
        return cls(above, growth, [len(sample.errors) for sample in samples])

    def _by_instance(self, trials: float) -> Array:
        pairs = zip(self.growth, self.counts, strict=True)
        return np.array([_log_mean(growth * max(count, trials)) for growth, count in pairs])

    def wealth(self, trials: float) -> Array:
        """(values,), as it would be if each instance had gone on alike to at least `trials`."""
        wealths = self._by_instance(trials)
        return _log_mean(wealths) if self.above else wealths.min(axis=0)

    def gains(self, value: int) -> Array:
        """(instances,): what one more trial would add to the best bet."""
        return np.array([growth[:, value].max() for growth in self.growth])

    def worth_running(self, value: int) -> list[int]:
        """The instances on which more trials would raise the wealth at one supposed value."""
        gains, wealths = self.gains(value), self._by_instance(0)[:, value]
        deciding = gains == gains.max() if self.above else wealths <= wealths.min() + 1
        return [int(j) for j in np.flatnonzero(deciding & (gains > 0))]


def _log_mean(logs: Array) -> Array:
    return cast(Array, np.logaddexp.reduce(logs, axis=0) - math.log(len(logs)))


def _growth(sample: Sample, values: Array, spread: float | None, *, above: bool) -> Array:
    """(stakes, values): the mean log factor of each bet that what is known makes fair."""
    sign, m = 1 if above else -1, values[:, None]
    room = m - sample.low if above else sample.high - m
    distinct, counts = np.unique(sample.errors, return_counts=True)
    sums = []
    for start in range(0, len(distinct), _BLOCK):
        x = distinct[start : start + _BLOCK]
        factors = [np.zeros((len(values), len(x)))]  # a share is never staked, and bounds the loss
        if np.isfinite(room).all():
            gain = (sign * (x - m) / np.maximum(room, _TINY)).clip(-1, 1 / _TINY)
            factors += [np.log1p(stake * gain) for stake in _RANGE_STAKES]
        if spread is not None:
            # Counting a negative error as 0 keeps the factor monotone in m, as a search over
            # intervals of m needs. It raises the mean by at most Scarf's bound.
            fair = (1 + math.hypot(1, spread)) / 2 if above and sample.low < 0 else 1
            deviation = sign * (x.clip(min=0) / m - fair) / max(spread, ROUNDING)
            deviation = deviation.clip(-1 / _TINY, 1 / _TINY)
            factors += [_psi(k * deviation) - math.log1p(k * k / 2) for k in _SPREAD_STAKES]
        sums.append([factor @ counts[start : start + _BLOCK] for factor in factors])
    return cast(Array, np.sum(sums, axis=0) / len(sample.errors))


def _psi(z: Array) -> Array:
    return cast(Array, np.sign(z) * np.log1p(abs(z) + z * z / 2))


class LevelBets:
    """Bets that the worst mean error is above the level at some point."""

    miss: Miss = "level"

    def __init__(self, design: Design, samples: Sequence[Sequence[Sample]]) -> None:
        self._points = [
            _PointBets.place(row, np.array([level]), design.spread, above=True)
            for row, level in zip(samples, _ceilings(design), strict=True)
        ]

    def standing(self, trials: float = 0) -> Standing:
        """As it is, or as it would be after about `trials` that went alike."""
        wealth = _log_mean(np.array([bets.wealth(trials)[0] for bets in self._points]))
        best = int(np.argmax([bets.gains(0).max() for bets in self._points]))
        return Standing(float(wealth), [(best, j) for j in self._points[best].worth_running(0)])


class SlopeBets:
    """Bets that the slope is beyond one end of the outer band, given that the level holds."""

    def __init__(self, design: Design, samples: Sequence[Sequence[Sample]], miss: Miss) -> None:
        self.miss = miss
        least, most = design.outer_band
        sign, end = (1, most) if miss == "slope above" else (-1, least)
        self._end = sign * end + ROUNDING
        self._points: dict[int, tuple[_PointBets, Array]] = {}
        """The bets on each interval of values, and the least that it adds to the signed slope."""
        weights, ceilings = sign * slope_weights(design.points), _ceilings(design)
        for i in np.flatnonzero(weights).tolist():
            above = bool(weights[i] > 0)
            measured = max(sample.errors.mean() for sample in samples[i])
            centre = np.clip(measured, max(ceilings[i] * 1e-30, _TINY), ceilings[i])
            # Each interval gets the end that is worst for the bettor, in wealth and in slope.
            if above:
                edges = np.concatenate([[ceilings[i]], centre * np.exp(-_LOG_OFFSETS), [0]])
            else:
                inner = centre * np.exp(_LOG_OFFSETS)
                edges = np.concatenate([[_TINY**2], inner[inner < ceilings[i]], [ceilings[i]]])
            bets = _PointBets.place(samples[i], edges[:-1], design.spread, above=above)
            self._points[i] = bets, weights[i] * np.log(edges[1:])

    def standing(self, trials: float = 0) -> Standing:
        """As it is, or as it would be after about `trials` that went alike."""
        wealth, slope, choices = np.zeros(1), np.zeros(1), np.zeros((1, 0), dtype=int)
        for bets, terms in self._points.values():
            own = bets.wealth(trials / len(self._points)).clip(max=_MOST_WEALTH)
            own = np.floor(own / _WEALTH_STEP) * _WEALTH_STEP
            values = _undominated(own, terms)
            wealth = np.add.outer(wealth, own[values]).ravel()
            slope = np.add.outer(slope, terms[values]).ravel()
            kept = _undominated(wealth, slope)
            earlier, latest = np.divmod(kept, len(values))
            wealth, slope = wealth[kept], slope[kept]
            choices = np.column_stack([choices[earlier], values[latest]])
        if not (slope <= self._end).any():
            return Standing(math.inf, [])
        least = np.argmax(slope <= self._end)
        cells, gains = [], []
        for (i, (bets, _)), value in zip(self._points.items(), choices[least], strict=True):
            if instances := bets.worth_running(value):
                cells.append([(i, j) for j in instances])
                gains.append(1 / (1 / bets.gains(value)[instances]).sum())
        # Trials go to the points where they gain the most, which evens out the gains.
        paying = (own for own, gain in zip(cells, gains, strict=True) if 2 * gain >= max(gains))
        return Standing(float(wealth[least]), [cell for own in paying for cell in own])


def _undominated(wealth: Array, slope: Array) -> Array:
    """The indices, by rising wealth, of the options that no other beats in both."""
    order = np.lexsort((slope, wealth))
    lowest = np.minimum.accumulate(slope[order])
    return cast(Array, order[np.concatenate([[True], lowest[1:] < lowest[:-1]])])


def _ceilings(design: Design) -> Array:
    return np.maximum(levels_of(design) * (1 + ROUNDING), _TINY)


def slope_weights(points: Sequence[float] | Array) -> Array:
    """The w for which w @ log(errors) is the least-squares slope."""
    x = np.log(np.array(points, dtype=float))
    centred = x - x.mean()
    return cast(Array, np.where(abs(centred) < 1e-14, 0, centred) / (len(x) * x.var()))
