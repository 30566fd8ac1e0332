"""Judging a sampled claim: an adversary picks the instance, and then fresh draws judge it."""

import contextlib
import math
from typing import NamedTuple

import numpy as np
from scipy.special import betainccinv, betaincinv

from instances.arithmetic import Array, to_float
from instances.domains import Case
from verify.claims import SampledClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.evidence import worded
from verify.claims.results import Effort, Reason, Result, Tail, Verdict
from verify.engine.evaluating.excess import NOTHING_TO_COMPARE
from verify.engine.judging.draws import AboutAMean, Draws, draw
from verify.engine.judging.independence import require_separate_draws
from verify.engine.judging.means import judge_mean
from verify.engine.searching.adversary import best_cases
from verify.engine.searching.polish import Polisher

_INSTANCES: dict[Effort, int] = {"quick": 600, "standard": 1_600, "deep": 16_000}
_PILOT_DRAWS = 200
_CHAMPIONS = 2
_CHUNK = 5_000
_LOOKS = 8
"""Each doubles the draws, until the interval is on one side of the allowed chance."""
_ERROR = 1e-6 / (1_000 * _LOOKS * 2 * 2)
"""Of one end of one interval, on the adversary's instance or the shrunk one: a run of up to 1,000
sampled claims errs with less than 1e-6."""
_SHRINKING_ATTEMPTS = 300
_SHRINKING_DRAWS = 12
"""The most that shrinking draws in all, as a multiple of what the refutation took."""
_KEEPING_ERROR, _DROPPING_ERROR = 1e-4, 0.2
"""Shrinking only proposes, so it keeps or drops a candidate on less evidence."""


class _Test(NamedTuple):
    """What fresh draws say of one case of fractions."""

    case: Case
    tail: Tail
    dismissed: int
    """The draws that failed by no more than rounding can explain."""
    informative: bool

    @property
    def refutes(self) -> bool:
        return self.tail.low > self.tail.allowed


def clopper_pearson(failures: int, draws: int, error: float) -> tuple[float, float]:
    """Return an interval for the chance of failure; each end errs with at most `error`."""
    low = betaincinv(failures, draws - failures + 1, error) if failures else 0
    high = betainccinv(failures + 1, draws - failures, error) if failures < draws else 1
    return float(low), float(high)


def _choose(
    claim: SampledClaim, effort: Effort, rng: np.random.Generator
) -> tuple[list[Case], int]:
    """The finalists as fractions, most dangerous first, and how many instances were admissible."""
    tried, record = 0, 0.0
    champions: list[Case] = []

    def pilot(case: Case) -> float:
        # Only a new record is cleared of rounding, so the last of these join the finalists.
        nonlocal tried, record
        try:
            danger = draw(claim, case, rng, _PILOT_DRAWS, record=record).danger
        except Inadmissible:
            return -math.inf
        tried += 1
        if danger > record:
            record = danger
            champions.append(case)
        return danger

    def score(batch: Case, count: int) -> Array:
        return np.array([pilot(claim.space.select(batch, i)) for i in range(count)])

    def final(case: Case) -> float:
        try:
            floats = claim.space.map(to_float, case)
            return draw(claim, floats, rng, 10 * _PILOT_DRAWS, record=0).danger
        except Inadmissible:
            return -math.inf

    finalists = best_cases(claim.space, score, rng, budget=_INSTANCES[effort])
    fractions = map(claim.space.rationalise, [*finalists, *champions[-_CHAMPIONS:]])
    return sorted(fractions, key=lambda case: -final(case)), tried


def _test(claim: SampledClaim, case: Case, rng: np.random.Generator) -> _Test | None:
    """Draw until the chance of failure is on one side of the allowed; None if inadmissible."""
    floats, chunks = claim.space.map(to_float, case), list[Draws]()
    for _ in range(_LOOKS):
        try:
            chunks += [draw(claim, floats, rng, _CHUNK) for _ in range(len(chunks) or 1)]
        except Inadmissible:
            return None
        draws, allowed = _CHUNK * len(chunks), chunks[0].allowed
        failures, suspects = sum(x.failures for x in chunks), sum(x.suspects for x in chunks)
        # A draw that rounding leaves in doubt counts neither towards refuting nor towards support.
        low, sure_high = clopper_pearson(failures, draws, _ERROR)
        suspect_low, high = clopper_pearson(suspects, draws, _ERROR)
        if not low <= allowed < high or sure_high <= allowed < suspect_low:
            break
    ratio = np.quantile([chunk.ratio for chunk in chunks], 1 - allowed, method="lower")
    tail = Tail(
        inputs=claim.space.write(case),
        draws=draws,
        failures=failures,
        low=low,
        high=high,
        allowed=allowed,
        ratio=float(ratio) if np.isfinite(ratio) else None,
    )
    informative = any((chunk.excess != NOTHING_TO_COMPARE).any() for chunk in chunks)
    return _Test(case, tail, suspects - failures, informative)


def _shrunk(claim: SampledClaim, refuting: _Test, rng: np.random.Generator) -> _Test:
    """The test of a plainer instance, if fresh draws refute the claim on it too."""
    left = _SHRINKING_DRAWS * refuting.tail.draws

    def fails_too_often(case: Case) -> bool:
        nonlocal left
        floats, failures, draws = claim.space.map(to_float, case), 0, 0
        while draws < refuting.tail.draws and left > 0:
            count = min(max(draws, _PILOT_DRAWS), _CHUNK)
            found = draw(claim, floats, rng, count, record=0)
            failures, draws, left = failures + found.failures, draws + count, left - count
            if clopper_pearson(failures, draws, _KEEPING_ERROR)[0] > found.allowed:
                return True
            if clopper_pearson(failures, draws, _DROPPING_ERROR)[1] < found.allowed:
                break
            if not failures and draws * refuting.tail.low > 5:
                break
        return False

    def accepts(case: Case) -> bool:
        with contextlib.suppress(Exception, Inadmissible):  # a plain value may be a singular one
            return fails_too_often(case)
        return False

    plain = Polisher(claim.space, refuting.case, accepts, _SHRINKING_ATTEMPTS).polish()
    confirmed = None if plain is refuting.case else _test(claim, plain, rng)
    return confirmed if confirmed and confirmed.refutes else refuting


def judge_sampled(claim: SampledClaim, effort: Effort, rng: np.random.Generator) -> Result:
    """Check a claim about a tail, or else hand it on as one about a mean."""
    with contextlib.suppress(AboutAMean):
        return _judge_tail(claim, effort, rng)
    return judge_mean(claim, effort, rng)


def _judge_tail(claim: SampledClaim, effort: Effort, rng: np.random.Generator) -> Result:
    finalists, tried = _choose(claim, effort, rng)
    result = Result(
        id=claim.id,
        kind="high probability",
        verdict=Verdict.INCONCLUSIVE,
        evidence="",
        domain=claim.space.describe(),
        cases=tried,
    )
    tests = (_test(claim, case, rng) for case in finalists)
    if (worst := next(filter(None, tests), None)) is None:
        result.reason = Reason.TOO_FEW_CASES
        finding = "No instance met its hypotheses with a probability strictly between 0 and 1."
        return worded(result, finding=finding)
    test = _shrunk(claim, worst, rng) if worst.refutes else worst
    result.tail, result.dismissed = (tail := test.tail), test.dismissed
    finding = (
        f"On the worst of {tried:,} instances{'' if test is worst else ', simplified,'} it failed "
        f"in {tail.failures:,} of {tail.draws:,} fresh draws: "
        f"a chance in [{tail.low:.3g}, {tail.high:.3g}], where {tail.allowed:.3g} is allowed."
    )
    if test.refutes:
        require_separate_draws(claim, test.case)
        result.verdict = Verdict.REFUTED
    elif test.dismissed and tail.high > tail.allowed:
        result.reason = Reason.UNSETTLED
        finding += (
            f" Another {test.dismissed:,} failed by no more than rounding can explain; "
            "if the sides are far smaller than the claim's other numbers, rescale them."
        )
    elif not test.informative:
        result.reason = Reason.NOTHING_TESTED
        finding = "Both sides were zero in every draw, up to rounding: nothing was tested."
    elif tail.high <= tail.allowed:
        result.verdict = Verdict.SUPPORTED
    else:
        result.reason = Reason.TOO_CLOSE
    return worded(result, finding=finding)
