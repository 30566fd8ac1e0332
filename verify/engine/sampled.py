"""Judging a sampled claim: an adversary picks the instance, and then fresh draws judge it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.stats import beta

from instances.arithmetic import Array, to_float
from instances.domains import Case
from verify.claims import SampledClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.results import Effort, Result, Tail, Verdict
from verify.engine.adversary import best_cases
from verify.engine.floats import ALARM, NOTHING_TO_COMPARE, excess_of

_INSTANCES: dict[Effort, int] = {"quick": 400, "standard": 1_600, "deep": 16_000}
_PILOT_DRAWS = 200
_CHUNK = 5_000
_LOOKS = 8
"""Each doubles the draws, until the interval is on one side of the allowed chance."""
_ERROR = 1e-6 / (1_000 * _LOOKS * 2)
"""Of one end of one interval: a run of up to 1,000 sampled claims errs with less than 1e-6."""


@dataclass(frozen=True)
class _Draws:
    excess: Array
    """Of each draw, at its worst entry."""
    ratio: Array
    allowed: float

    @property
    def failures(self) -> int:
        return int((self.excess > ALARM).sum())

    @property
    def danger(self) -> float:
        """Standard deviations above the allowed chance; below it, how near the quantile came."""
        surplus = self.failures / len(self.excess) - self.allowed
        if surplus > 0:
            return surplus / math.sqrt(self.allowed)
        return min(float(np.quantile(self.excess, 1 - self.allowed, method="lower")), 0)


def _draw(claim: SampledClaim, case: Case, rng: np.random.Generator, count: int) -> _Draws:
    with np.errstate(all="ignore"):
        event = claim.draw(claim.space.map(np.copy, case), rng, count)
        lhs, rhs = np.broadcast_arrays(*map(to_float, (event.comparison.lhs, event.comparison.rhs)))
        if lhs.shape[:1] != (count,):
            raise TypeError(f"The sides need a first axis of `draws`, and have shape {lhs.shape}.")
        lhs, rhs, allowed = lhs.reshape(count, -1), rhs.reshape(count, -1), to_float(event.allowed)
        if np.isnan(lhs).any() or np.isnan(rhs).any():
            raise ArithmeticError("a side is NaN in some draw")
        if not 0 < allowed < 1:  # no number of draws confirms a certainty, or refutes a triviality
            raise Inadmissible
        ratio = np.where(rhs > 0, lhs / rhs, -np.inf).max(axis=1)
        return _Draws(excess_of(lhs, rhs, "<=").max(axis=1), ratio, float(allowed))


def clopper_pearson(failures: int, draws: int, error: float) -> tuple[float, float]:
    """Each end is wrong with probability at most `error`."""
    low = beta.ppf(error, failures, draws - failures + 1) if failures else 0
    high = beta.isf(error, failures + 1, draws - failures) if failures < draws else 1
    return float(low), float(high)


def _choose(
    claim: SampledClaim, effort: Effort, rng: np.random.Generator
) -> tuple[list[Case], int]:
    """The finalists, most dangerous first, and how many admissible instances were tried."""
    tried = 0

    def danger(case: Case, draws: int = _PILOT_DRAWS) -> float:
        nonlocal tried
        try:
            found = _draw(claim, case, rng, draws)
        except Inadmissible:
            return -math.inf
        tried += 1
        return found.danger

    def score(batch: Case, count: int) -> Array:
        return np.array([danger(claim.space.select(batch, i)) for i in range(count)])

    finalists = best_cases(claim.space, score, rng, budget=_INSTANCES[effort])
    return sorted(finalists, key=lambda case: -danger(case, 10 * _PILOT_DRAWS)), tried


def judge_sampled(claim: SampledClaim, effort: Effort, rng: np.random.Generator) -> Result:
    finalists, tried = _choose(claim, effort, rng)
    result = Result(
        id=claim.id,
        kind="high probability",
        verdict=Verdict.INCONCLUSIVE,
        evidence="No instance met its hypotheses with a probability strictly between 0 and 1.",
        domain=claim.space.describe(),
        cases=tried,
    )
    if not finalists:
        return result
    chunks: list[_Draws] = []
    for _ in range(_LOOKS):
        chunks += [_draw(claim, finalists[0], rng, _CHUNK) for _ in range(len(chunks) or 1)]
        failures, draws = sum(chunk.failures for chunk in chunks), _CHUNK * len(chunks)
        (low, high), allowed = clopper_pearson(failures, draws, _ERROR), chunks[0].allowed
        if not low <= allowed < high:
            break
    ratio = np.quantile([chunk.ratio for chunk in chunks], 1 - allowed, method="lower")
    result.tail = Tail(
        inputs=claim.space.write(claim.space.rationalise(finalists[0])),
        draws=draws,
        failures=failures,
        low=low,
        high=high,
        allowed=allowed,
        ratio=float(ratio) if np.isfinite(ratio) else None,
    )
    result.evidence = (
        f"On the worst of {tried:,} instances it failed in {failures:,} of {draws:,} fresh draws: "
        f"a chance in [{low:.3g}, {high:.3g}], where {allowed:.3g} is allowed."
    )
    if low > allowed:
        result.verdict = Verdict.REFUTED
    elif all((chunk.excess == NOTHING_TO_COMPARE).all() for chunk in chunks):
        result.evidence = "Both sides were zero in every draw, so nothing was tested."
    elif high <= allowed:
        result.verdict = Verdict.SUPPORTED
    return result
