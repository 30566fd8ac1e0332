"""Running a rate experiment, and judging its slope and level by the bootstrap."""

import math
from dataclasses import dataclass

import numpy as np

from instances.arithmetic import Array
from verify.claims import RateClaim
from verify.claims.rates import FEWEST_REPEATS, Design, Trial
from verify.claims.results import Effort, Rate, Result, Series, Verdict

_RESAMPLES = 2_000
_REFUTING_ERRORS = 6
_ROUNDING = 1e-9
"""A trial without noise has no standard error to absorb the rounding of its mean."""
_CONTROL_DOUBLINGS = 5
"""A control that is too close to call gets more data. A few looks cannot fake six errors."""
_REPEAT_FACTORS: dict[Effort, int] = {"quick": 1, "standard": 2, "deep": 8}


@dataclass(frozen=True)
class Measurement:
    worst: Array
    """(points,): the greatest mean error over the instances."""
    resampled: Array
    """(resamples, points)."""
    slope: float
    slopes: Array

    @property
    def interval(self) -> tuple[float, float]:
        low, high = np.quantile(self.slopes, [0.025, 0.975])
        return float(low), float(high)

    @property
    def has_slope(self) -> bool:
        return bool(np.isfinite(self.slopes).all())


def run_trials(trial: Trial, design: Design, repeats: int, rng: np.random.Generator) -> Array:
    """The errors: (points, instances, repeats)."""
    errors = np.empty((len(design.points), len(design.instances), repeats))
    for i, j in np.ndindex(errors.shape[:2]):
        x, instance = design.points[i], design.instances[j]
        errors[i, j] = [trial(x, instance, stream) for stream in rng.spawn(repeats)]
        if not np.isfinite(errors[i, j]).all():
            raise ArithmeticError(f"the error is not finite at {design.variable} = {x}")
    return errors


def measure(design: Design, errors: Array, rng: np.random.Generator) -> Measurement:
    repeats = errors.shape[2]
    resampled = np.full((_RESAMPLES, len(errors)), -np.inf)
    for i, j in np.ndindex(errors.shape[:2]):
        means = rng.choice(errors[i, j], size=(_RESAMPLES, repeats)).mean(axis=1)
        resampled[:, i] = np.maximum(resampled[:, i], means)
    worst = errors.mean(axis=2).max(axis=1)
    return Measurement(worst, resampled, float(_slope(design, worst)), _slope(design, resampled))


def _slope(design: Design, errors: Array) -> Array:
    x = np.log(np.array(design.points, dtype=float))
    with np.errstate(all="ignore"):
        return np.log(errors) @ (x - x.mean()) / (len(x) * x.var())


def decide(design: Design, found: Measurement, repeats: int) -> tuple[Verdict, str]:
    if repeats < FEWEST_REPEATS:
        return Verdict.INCONCLUSIVE, f"An interval needs {FEWEST_REPEATS} repeats, not {repeats}."
    levels = np.array([design.level(x) for x in design.points]) * (1 + _ROUNDING)
    overshoot = found.worst - levels - _REFUTING_ERRORS * found.resampled.std(axis=0)
    level = f"the error is at most {(found.worst / levels).max():.3g} times the declared level"
    misses = []
    if (overshoot > 0).any():
        misses.append(
            f"the error reaches {(found.worst / levels).max():.3g} times the declared level"
        )
    if not found.has_slope and not misses:
        return Verdict.INCONCLUSIVE, "The error is not positive at every point, so it has no slope."
    (low, high), (least, most) = found.interval if found.has_slope else (math.nan,) * 2, design.band
    band = f"[{least:.2g}, {most:.2g}]" if math.isfinite(least) else f"(-∞, {most:.2g}]"
    slope = f"slope {found.slope:.3f}, 95% interval [{low:.3f}, {high:.3f}]"
    if found.has_slope:
        margin = _REFUTING_ERRORS * found.slopes.std() + _ROUNDING
        if not least - margin <= found.slope <= most + margin:
            misses.insert(0, f"{slope}, against the band {band}")
    if misses:
        return (
            Verdict.REFUTED,
            f"Off by over {_REFUTING_ERRORS} standard errors: {'; '.join(misses)}.",
        )
    if least <= low and high <= most and (found.worst <= levels).all():
        return Verdict.SUPPORTED, f"Measured {slope}, inside the band {band}; {level}."
    return Verdict.INCONCLUSIVE, f"Too close to call: {slope}, against the band {band}; {level}."


def _series(trial: Trial, design: Design, found: Measurement) -> Series:
    lows, highs = np.quantile(found.resampled, [0.025, 0.975], axis=0)
    low, high = found.interval if found.has_slope else (None, None)
    return Series(
        label=trial.__name__.replace("_", " "),
        summary=" ".join((trial.__doc__ or "").split()),
        points=list(design.points),
        errors=found.worst.tolist(),
        lows=lows.tolist(),
        highs=highs.tolist(),
        slope=found.slope if found.has_slope else None,
        low=low,
        high=high,
    )


def judge_rate(claim: RateClaim, effort: Effort, rng: np.random.Generator) -> Result:
    design, factor = claim.design, _REPEAT_FACTORS[effort]
    errors = run_trials(claim.function, design, design.repeats * factor, rng)
    for doubling in range(_CONTROL_DOUBLINGS + 1):
        found, repeats = measure(design, errors, rng), errors.shape[2]
        verdict, evidence = decide(design, found, repeats)
        if (
            claim.parent is None
            or verdict is not Verdict.INCONCLUSIVE
            or doubling == _CONTROL_DOUBLINGS
        ):
            break
        errors = np.concatenate([errors, run_trials(claim.function, design, repeats, rng)], axis=2)
    rate = Rate(
        **dict(_series(claim.function, design, found)),
        predicted=design.slope,
        band=(None if design.one_sided else design.band[0], design.band[1]),
        variable=design.variable,
        measured=design.measured,
        levels=[design.level(x) for x in design.points],
        instances=len(design.instances),
        repeats=repeats,
        references={name: list(map(f, design.points)) for name, f in design.references.items()},
        diagnostics=[
            _series(
                trial, own, measure(own, run_trials(trial, own, own.repeats * factor, rng), rng)
            )
            for trial, own in claim.diagnostics
            if effort != "quick"
        ],
    )
    cases = len(design.points) * len(design.instances) * repeats
    return Result(
        id=claim.id, kind="rate", verdict=verdict, evidence=evidence, cases=cases, rate=rate
    )
