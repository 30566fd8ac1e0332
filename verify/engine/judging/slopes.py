"""What a rate's trials show: the slope with its bootstrap interval, and whether the curve bends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from instances.arithmetic import Array
from verify.claims.rates import Design
from verify.engine.judging.betting import ROUNDING, slope_weights
from verify.engine.judging.trials import Trials, levels_of

_RESAMPLES = 2_000
_MOST_RESAMPLED = 2_000
"""A cell with more trials is resampled in this many batches."""
_LEAST_GROWTH = math.log(2)
"""An error that does not even double over the grid is not called exponential."""
_PLAINLY = 0.975
"""The share of the resamples that must favour an exponential for the curve to be called one."""


@dataclass(frozen=True)
class Measurement:
    """A rate's worst mean errors, and what their bootstrap resamples say of the slope."""

    design: Design
    worst: Array
    """(points,): the greatest mean error over the instances."""
    resampled: Array
    """(resamples, points)."""

    @property
    def slope(self) -> float:
        return float(slope_of(self.design.points, self.worst))

    @cached_property
    def _slopes(self) -> Array:
        return slope_of(self.design.points, self.resampled)

    @property
    def has_slope(self) -> bool:
        return bool(np.isfinite(self._slopes).all())

    @property
    def interval(self) -> tuple[float, float]:
        return _central(self._slopes)

    @property
    def is_over_the_level(self) -> bool:
        return times_the_level(self.design, self.worst) > 1 + ROUNDING

    def is_plainly_outside(self, band: tuple[float, float]) -> bool:
        """Say whether the slope's whole interval lies outside a band."""
        return self.has_slope and _misses(self.interval, band)

    def supports(self, confidence: float = 0.95) -> bool:
        """Say whether the error is under the level, and follows a power law inside the band."""
        if not self.has_slope or self.is_over_the_level or self.bend:
            return False
        (low, high), (least, most) = _central(self._slopes, confidence), self.design.band
        return least <= low and high <= most and not self.may_be_exponential(confidence)

    def may_be_exponential(self, confidence: float = 0.95) -> bool:
        """Say whether an exponential fits better than any power in too many resamples to ignore."""
        return self._share_exponential > 1 - confidence

    @property
    def may_yet_support(self) -> bool:
        """Whether more trials may bring the slope's interval inside the band."""
        is_off = self.is_over_the_level or self.is_plainly_outside(self.design.band)
        return self.has_slope and not (is_off or self.bend)

    @cached_property
    def bend(self) -> str | None:
        """A sentence on how the errors plainly leave a power law, if they do.

        One slope through a curve can be right on average, and wrong where the claim is meant.

        A curve bends if a growing exponential fits it better than any power, or if its slope on the
        far half of the grid is plainly outside the outer band. The far half is that of the small
        points if their geometric mean is below 1. A bend refutes nothing, since on a short grid H^2
        + 100 looks exponential too.
        """
        if not self.has_slope:
            return None
        points, name = np.array(self.design.points, dtype=float), self.design.variable
        if self._share_exponential >= _PLAINLY:
            law = _exponential(_fit(points, np.log(self.worst[None]))[0][0], name)
            return f"The error is nearer to the exponential {law} than to any power."
        towards_zero = np.log(points).mean() < 0
        middle = np.median(np.unique(points))
        far = points <= middle if towards_zero else points >= middle
        if _misses(_central(slope_of(points[far], self.resampled[:, far])), self.design.outer_band):
            where = f"{name} from {points[far].min():g} to {points[far].max():g}"
            return f"For {where} the slope is {slope_of(points[far], self.worst[far]):.3f}."
        return None

    @cached_property
    def _share_exponential(self) -> float:
        """The share of resamples that a growing exponential fits better than any power."""
        points, logs = np.array(self.design.points, dtype=float), np.log(self.resampled)
        (growth, misfit), (_, misfit_of_a_power) = _fit(points, logs), _fit(np.log(points), logs)
        grows = growth * np.ptp(points) > _LEAST_GROWTH
        return float(np.mean(grows & (misfit < misfit_of_a_power)))


def measure(trials: Trials, rng: np.random.Generator) -> Measurement:
    """Return the worst mean errors, with bootstrap resamples of them."""
    resampled = np.full((_RESAMPLES, trials.shape[0]), -np.inf)
    for (i, _), errors in trials.errors.items():
        if len(errors) > _MOST_RESAMPLED:
            errors = np.array([part.mean() for part in np.array_split(errors, _MOST_RESAMPLED)])
        means = rng.choice(errors, size=(_RESAMPLES, len(errors))).mean(axis=1)
        resampled[:, i] = np.maximum(resampled[:, i], means)
    return Measurement(trials.design, trials.means.max(axis=1), resampled)


def slope_of(points: Sequence[float] | Array, errors: Array) -> Array:
    """Return the least-squares slope of the log errors, along their last axis, in log points."""
    with np.errstate(all="ignore"):
        return np.log(errors) @ slope_weights(points)


def times_the_level(design: Design, errors: Array) -> float:
    """Return the greatest ratio, over the points, of the error to its declared level."""
    levels = levels_of(design).clip(min=0)
    with np.errstate(all="ignore"):
        return float(np.where(errors > 0, errors / levels, 0).max())


def _exponential(growth: float, name: str) -> str:
    """Spell exp(growth * name) as a power, unless its base would round to 1 or overflow."""
    if 0.05 < growth < 5:
        return f"{math.exp(growth):.4g}^{name}"
    return f"exp({growth:.3g} {name})"


def _fit(x: Array, rows: Array) -> tuple[Array, Array]:
    """Return, for each row, the slope of its least-squares line in x and the squared misfit."""
    x, rows = x - x.mean(), rows - rows.mean(axis=1, keepdims=True)
    slopes = rows @ x / (x @ x)
    return slopes, ((rows - np.outer(slopes, x)) ** 2).sum(axis=1)


def _central(values: Array, confidence: float = 0.95) -> tuple[float, float]:
    low, high = np.quantile(values, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def _misses(interval: tuple[float, float], band: tuple[float, float]) -> bool:
    return interval[1] < band[0] or band[1] < interval[0]
