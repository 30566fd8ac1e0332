"""Judging a rate: the bootstrap may support it, and only a fair bet against it may refute it.

While the slope's interval straddles an end of the band, the trials double, up to three times. Those
later looks need their 99% interval inside it.

More trials are run where they promise a refutation, up to 16 times the first round. A control
starts with a quarter of the repeats, and may take 128 times its first round.
"""

import math

import numpy as np

from instances.arithmetic import Array
from verify.claims import RateClaim
from verify.claims.evidence import worded
from verify.claims.rates import FEWEST_REPEATS
from verify.claims.results import Effort, Rate, Reason, Result, Series, Verdict
from verify.engine.judging.betting import (
    FALSE_REFUTATION,
    REFUTING_WEALTH,
    ROUNDING,
    LevelBets,
    Miss,
    SlopeBets,
)
from verify.engine.judging.slopes import Measurement, measure, slope_of, times_the_level
from verify.engine.judging.trials import Trials, instance_text, levels_of

_REPEAT_FACTORS: dict[Effort, int] = {"quick": 1, "standard": 2, "deep": 8}
_CLAIM_BUDGET, _CONTROL_BUDGET = 16, 128
"""The most trials spent on a refutation, as multiples of the first round's."""
_CLAIM_ROUNDS = 10
"""Among many instances at their level, there is always another lucky one to follow up."""
_SMALLEST_ROUND = 1 / 16
"""As a share of the trials so far."""
_CONTROL_DOUBLINGS = 5
"""How often a control's repeats double while it is too close to call."""
_FURTHER_LOOKS, _LATER_CONFIDENCE = 3, 0.99
"""How often a claim's repeats double while it is too close to call, and its interval then."""
_SIGN_BUDGET, _SIGN_TRIALS = 16, 3_000
"""How hard a negative error is looked for: the lesser of a multiple and a number of trials."""


def _bets_against(trials: Trials) -> list[LevelBets | SlopeBets]:
    """The bets on each way in which the measured errors miss the claim."""
    design, worst = trials.design, trials.means.max(axis=1)
    slope, (least, most) = slope_of(design.points, worst.clip(min=1e-300)), design.outer_band
    bets: list[LevelBets | SlopeBets] = []
    if times_the_level(design, worst) > 1:
        bets.append(LevelBets(design, trials.samples()))
    if not least <= slope <= most and worst.max() > 0:
        miss: Miss = "slope above" if slope > most else "slope below"
        bets.append(SlopeBets(design, trials.samples(), miss))
    return bets


def _next_round(trials: Trials, bets: list[LevelBets | SlopeBets], left: int) -> Array:
    """More trials for each cell, where they promise the cheapest refutation within `left`."""
    more = np.zeros(trials.shape, dtype=int)
    for share in (1 / 64, 1 / 16, 1 / 4, 1):
        for bet in bets:
            if bet.standing(share * left).wealth >= REFUTING_WEALTH:
                cells, counts = bet.standing().cells, trials.counts
                for cell in cells:
                    least = _SMALLEST_ROUND * counts.sum() / len(cells)
                    more[cell] = math.ceil(max(counts[cell] / 2, least))
                if more.any():
                    return more
    return more


def _refute(
    trials: Trials, rng: np.random.Generator, first: int, *, is_control: bool
) -> list[Miss]:
    """Run more trials for as long as they may refute the rate, and return how it misses, if so.

    The budget is a multiple of `first`, the number of trials in the first round.
    """
    design = trials.design
    budget = first * (_CONTROL_BUDGET if is_control else _CLAIM_BUDGET)
    # That errors are not negative is only presumed, so a claim gets the chance to show otherwise.
    presumed = design.error_range is None and not is_control
    looked_for_a_sign = min(first * _SIGN_BUDGET, _SIGN_TRIALS) // len(trials.errors)
    rounds = 0
    while not trials.exceeds_spread():
        with np.errstate(all="ignore"):
            bets, left = _bets_against(trials), budget - int(trials.counts.sum())
            misses = [bet.miss for bet in bets if bet.standing().wealth >= REFUTING_WEALTH]
            more = np.zeros(trials.shape, dtype=int) if misses else _next_round(trials, bets, left)
        if misses:
            if presumed and not trials.is_signed and not _is_deterministic(trials):
                more = (looked_for_a_sign - trials.counts).clip(min=0)
            if not more.any():
                return misses
        else:
            few = trials.counts.min() * len(trials.errors) < first * 2**_CONTROL_DOUBLINGS
            if is_control and few and not more.any():  # its few repeats may hide the miss
                found = measure(trials, rng)
                if not (found.supports() or found.is_plainly_outside(design.outer_band)):
                    more = (2 * trials.counts.min() - trials.counts).clip(min=0)
            if not 0 < more.sum() <= left or (rounds >= _CLAIM_ROUNDS and not is_control):
                break
        trials.run(more)
        rounds += 1
        trials.require_range()
    return []


def _is_deterministic(trials: Trials) -> bool:
    return len(trials.deterministic()) == len(trials.errors)


def _describe(found: Measurement, place: str = "against") -> tuple[str, str]:
    """Return the slope beside its band, and the error beside its level, in words."""
    least, most = found.design.band
    band = f"[{least:.3g}, {most:.3g}]" if math.isfinite(least) else f"(-∞, {most:.3g}]"
    slope = "no slope"
    if found.has_slope:
        low, high = found.interval
        slope = f"slope {found.slope:.3f}, 95% interval [{low:.3f}, {high:.3f}]"
    verb = "reaches" if found.is_over_the_level else "is at most"
    times = times_the_level(found.design, found.worst)
    return (
        f"{slope}, {place} the band {band}",
        f"the error {verb} {times:.3g} times the declared level",
    )


def _why_refuted(trials: Trials, found: Measurement, misses: list[Miss]) -> str:
    design = trials.design
    slope, level = _describe(found)
    parts = [slope] * (misses != ["level"] or found.is_plainly_outside(design.band))
    parts += [level] * found.is_over_the_level
    measured = f"Measured {'; '.join(parts)}." if slope in parts else f"{level.capitalize()}."
    if _is_deterministic(trials):
        return f"{measured} The trial draws no random numbers, so chance plays no part."
    grounds = ["stay in their declared range"] * (design.error_range is not None)
    grounds += ["are never negative"] * (design.error_range is None and not trials.is_signed)
    grounds += ["have at most their declared spread"] * (design.spread is not None)
    condition = f"If errors {' and '.join(grounds)}, a" if grounds else "A"
    return f"{measured} {condition} true rate is refuted with chance under {FALSE_REFUTATION:g}."


def _why_undecided(trials: Trials, found: Measurement) -> tuple[Reason, str]:
    design = trials.design
    measured = "; ".join(_describe(found))
    over = times_the_level(design, np.quantile(found.resampled, 0.025, axis=0)) > 1 + ROUNDING
    if place := trials.exceeds_spread():
        varies = f"The errors at {place} vary more than the declared spread."
        return Reason.SPREAD_EXCEEDED, f"Measured {measured}. {varies}"
    if not (over or found.has_slope):
        return Reason.NO_SLOPE, "The error is not positive at every point, so it has no slope."
    if not (over or found.is_plainly_outside(design.outer_band)):
        if found.bend:
            remedy = f"Extend the grid of {design.variable} to see which way it goes"
            return Reason.BENDS, f"Measured {measured}, but the curve bends. {found.bend} {remedy}."
        remedy = "A logarithm or a smaller term moves a slope this far: widen the grid"
        if not found.is_plainly_outside(design.band):
            remedy = "Widen the grid, or use more repeats"
        doubt = " An exponential may fit as well." * found.may_be_exponential(_LATER_CONFIDENCE)
        return Reason.TOO_CLOSE, f"Too close to call: {measured}.{doubt} {remedy}."
    remedy = "Use more repeats, or declare a narrower error_range or spread"
    if trials.is_signed and design.spread is None:
        remedy = "Some errors are negative, so declare error_range=(low, high) or spread"
    elif design.error_range is None and design.spread is None:
        remedy = "Use more repeats, or declare" if over else "Lower the level, or declare"
        remedy += " error_range=(low, high) or spread"
    return Reason.TOO_FEW_REPEATS, (
        f"Measured {measured}, but chance or an outcome not yet drawn could explain it. {remedy}."
    )


def _decide(
    trials: Trials, rng: np.random.Generator, *, is_control: bool
) -> tuple[Verdict, Reason | None, str, Measurement]:
    """The verdict, its reason if it is inconclusive, the finding, and the last measurement."""
    repeats, first = int(trials.counts.min()), int(trials.counts.sum())
    found = measure(trials, rng)
    if repeats < FEWEST_REPEATS:
        finding = f"An interval needs {FEWEST_REPEATS} repeats, not {repeats}."
        return Verdict.INCONCLUSIVE, Reason.TOO_FEW_REPEATS, finding, found
    is_supported = found.supports()
    for _ in range(0 if is_control else _FURTHER_LOOKS):
        if is_supported or not found.may_yet_support or _is_deterministic(trials):
            break
        trials.run(repeats)
        trials.require_range()
        repeats, found = 2 * repeats, measure(trials, rng)
        is_supported = found.supports(_LATER_CONFIDENCE)  # each look is another chance to err
    if is_supported:
        finding = f"Measured {'; '.join(_describe(found, 'inside'))}."
        if any(map(np.ptp, trials.errors.values())) or not _is_deterministic(trials):
            finding += f" An outcome rarer than 1 in {repeats:,} may have been missed."
        return Verdict.SUPPORTED, None, finding, found
    # Support is settled by now: trials that are placed to refute would bias the bootstrap.
    misses = _refute(trials, rng, first, is_control=is_control)
    if trials.counts.max() > repeats:
        found = measure(trials, rng)
    if misses:
        return Verdict.REFUTED, None, _why_refuted(trials, found, misses), found
    return Verdict.INCONCLUSIVE, *_why_undecided(trials, found), found


def _series(trials: Trials, found: Measurement) -> Series:
    lows, highs = np.quantile(found.resampled, [0.025, 0.975], axis=0)
    low, high = found.interval if found.has_slope else (None, None)
    return Series(
        label=trials.trial.__name__.replace("_", " "),
        summary=" ".join((trials.trial.__doc__ or "").split()),
        points=list(trials.design.points),
        errors=found.worst.tolist(),
        lows=lows.tolist(),
        highs=highs.tolist(),
        slope=found.slope if found.has_slope else None,
        low=low,
        high=high,
    )


def judge_rate(claim: RateClaim, effort: Effort, rng: np.random.Generator) -> Result:
    """Run a rate's trials, and return its verdict with the curves that a report plots."""
    design, factor = claim.design, _REPEAT_FACTORS[effort]
    levels, trials = levels_of(design), Trials(claim.function, design, rng)
    trials.run(design.repeats * factor)
    trials.require_range()
    verdict, reason, finding, found = _decide(trials, rng, is_control=claim.parent is not None)
    diagnostics = []
    for trial, own in claim.diagnostics if effort != "quick" else ():
        aside = Trials(trial, own, rng)
        aside.run(own.repeats * factor)
        diagnostics.append(_series(aside, measure(aside, rng)))
    worst = [design.instances[int(j)] for j in trials.means.argmax(axis=1)]
    rate = Rate(
        **dict(_series(trials, found)),
        predicted=design.slope,
        band=(None if design.one_sided else design.band[0], design.band[1]),
        variable=design.variable,
        measured=design.measured,
        levels=levels.tolist(),
        instances=len(design.instances),
        repeats=int(trials.counts.min()),
        references={name: list(map(f, design.points)) for name, f in design.references.items()},
        diagnostics=diagnostics,
        worst_instances=list(map(instance_text, worst)) if len(design.instances) > 1 else [],
    )
    cases = int(trials.counts.sum())
    result = Result(
        id=claim.id,
        kind="rate",
        verdict=verdict,
        reason=reason,
        evidence="",
        cases=cases,
        rate=rate,
    )
    return worded(result, finding=finding)
