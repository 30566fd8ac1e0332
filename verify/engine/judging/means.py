"""Judging a claim in expectation: an adversary picks instances, and then fresh draws judge them.

Up to three instances get at most 650,240 draws each. The interval is widened to the spread between
64 or more calls, in case the draws of one call share a random number.
"""

import contextlib
import math
from typing import NamedTuple

import numpy as np

from instances.arithmetic import Array, to_float
from instances.domains import Case
from instances.errors import InvalidInput
from verify.claims import SampledClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.evidence import worded
from verify.claims.results import Effort, Mean, Reason, Result, Verdict
from verify.engine.evaluating.excess import NOTHING_TO_COMPARE
from verify.engine.evaluating.metering import TooCostly, metered
from verify.engine.judging.averages import Averages, Sampler, pooled, rounding_of
from verify.engine.judging.independence import require_separate_draws
from verify.engine.searching.adversary import best_cases
from verify.engine.searching.climbing import Climber
from verify.engine.searching.polish import Polisher

_INSTANCES: dict[Effort, int] = {"quick": 400, "standard": 1_600, "deep": 16_000}
_PILOT_DRAWS = 400
_PILOT_WORK, _FEWEST_CALLS, _MOST_CALLS = 3_000, 4, 64
"""A claim that makes one draw to a call gets as many calls as that work pays for."""
_CLOSER = 8
"""The factor on the pilot's draws, for a finalist."""
_CHAMPIONS, _TESTED, _GENERATIONS, _WIDTH = 3, 3, 10, 4
_PARTS, _LOOKS = 64, 7
"""A look is so many calls, each of twice as many draws as at the last."""
_ERROR = 1e-6 / (1_000 * (_TESTED + 1) * 2)
"""Of one end of one test, over all its looks: 1,000 claims err with less than 1e-6."""
_PARTS_APART = 6
"""In standard errors of the calls' own averages, which a draw that they share would widen."""
_SHRINKING_ATTEMPTS, _SHRINKING_DRAWS, _KEPT_DANGER = 200, 10, 0.6


class _Test(NamedTuple):
    """What fresh draws say of one case of fractions."""

    case: Case
    mean: Mean
    exceeds: bool
    holds: bool
    informative: bool

    @property
    def refutes(self) -> bool:
        return self.exceeds and self.mean.floor is not None


def _danger(found: Averages) -> float:
    """Score how soon more draws would refute it; below 0, how near its sides come.

    Two standard errors are taken off, so that no climb chases one lucky draw.
    """
    sure = found.gap - 2 * found.error - found.rounding
    room = np.where(np.isfinite(found.floor), -found.floor, found.most - found.least)
    noise = np.sqrt(found.variance) + np.sqrt(abs(sure * room))
    scores = sure / np.where(sure > 0, sure + noise, found.size + 2 * found.error + found.rounding)
    return float(np.where(found.are_tied, NOTHING_TO_COMPARE, scores).max())


def _suspicion(found: Averages) -> float:
    """Return by how many standard errors the worst entry fails."""
    scores = (found.gap - found.rounding) / (found.error + found.rounding)
    return float(np.where(found.are_tied, -np.inf, scores).max())


class _Inquiry:
    def __init__(self, claim: SampledClaim, rng: np.random.Generator) -> None:
        self.claim, self.space, self.rng = claim, claim.space, rng
        self.pilot = _PILOT_DRAWS if claim.takes_draws else self._affordable_calls()
        self.tried, self._draws_from_rng = 0, False

    def _affordable_calls(self) -> int:
        batch = self.space.sample(self.rng, self.space.largest(), _FEWEST_CALLS)
        works = [1.0]
        for index in range(_FEWEST_CALLS):
            with contextlib.suppress(TooCostly, Inadmissible), metered(_PILOT_WORK) as cost:
                self.claim.draw(self.space.select(batch, index), self.rng, 1)
            works.append(cost.work)
        return int(np.clip(_PILOT_WORK / max(works), _FEWEST_CALLS, _MOST_CALLS))

    def _seed(self) -> int:
        return int(self.rng.integers(2**62))

    def _glance(self, case: Case, seed: int, count: int) -> Averages | None:
        """Draw from a seed. Cases that share one differ by their inputs, and not by their luck."""
        untouched = _position(rng := np.random.default_rng(seed))
        try:
            return Sampler(self.claim, self.space.map(to_float, case)).averages(rng, count)
        except Inadmissible:
            return None
        finally:
            self._draws_from_rng |= _position(rng) != untouched

    def finalists(self, effort: Effort) -> list[Case]:
        """Return, as fractions, the most dangerous instance and any others that may fail."""
        seed, champions = self._seed(), list[tuple[float, Case]]()

        def pilot(case: Case) -> float:
            if (found := self._glance(case, seed, self.pilot)) is None:
                return -math.inf
            self.tried += 1
            champions.append((_suspicion(found), case))
            champions[:] = sorted(champions, key=lambda pair: -pair[0])[:_CHAMPIONS]
            return _danger(found)

        def score(batch: Case, count: int) -> Array:
            return np.array([pilot(self.space.select(batch, i)) for i in range(count)])

        cases = best_cases(self.space, score, self.rng, budget=_INSTANCES[effort])
        climber = Climber(self.space, score, self.rng, _WIDTH)
        cases += [self._at_other_sizes(climber, case) for case in cases[:2]]
        ranked = self._ranked([*cases, *(case for _, case in champions)])
        if ranked and _danger(ranked[0][1]) <= 0 and _suspicion(ranked[0][1]) > -3:
            ranked = self._ranked([self._refined(ranked[0][0]), *(case for case, _ in ranked)])
        suspects = [case for case, found in ranked[1:] if _suspicion(found) > -2]
        return [case for case, _ in ranked[:1]] + suspects[: _TESTED - 1]

    def _at_other_sizes(self, climber: Climber, case: Case) -> Case:
        """Move each size in turn to where the case is most dangerous, and climb on from there."""
        for name, size in [*self.space.sizes.items()] * 2:
            now = case[name]
            near = size.low, size.low + 1, size.low + 2, now // 2, now - 1, now + 1, 2 * now
            lengths = {now, size.high, *(x for x in near if size.low <= x <= size.high)}
            is_axis = any(name in dict(x.named_axes) for x in self.space.tables.values())
            starts = (
                self.space.resized(self.rng, case, name, x) if is_axis else case | {name: x}
                for x in sorted(lengths)
            )
            climb = max(map(climber.start_at, starts), key=lambda each: each.best)
            case = climber.leader(climber.ascend(climb, _GENERATIONS // 3))
        return case

    def _ranked(self, cases: list[Case]) -> list[tuple[Case, Averages]]:
        """Look closer at each: first those that fail, then those that may, then the nearest."""
        fractions = {str(self.space.write(x)): x for x in map(self.space.rationalise, cases)}
        seed, count = self._seed(), _CLOSER * self.pilot
        seen = [(x, found) for x in fractions.values() if (found := self._glance(x, seed, count))]
        return sorted(
            seen,
            key=lambda x: (max(_danger(x[1]), 0), max(_suspicion(x[1]), -2), _danger(x[1])),
            reverse=True,
        )

    def _refined(self, start: Case) -> Case:
        """Climb on with more draws, from a case on which the pilot's were too few to tell."""
        seed, count = self._seed(), _CLOSER * self.pilot

        def score(batch: Case, width: int) -> Array:
            seen = (self._glance(self.space.select(batch, i), seed, count) for i in range(width))
            return np.array([_suspicion(x) if x else -math.inf for x in seen])

        climber = Climber(self.space, score, self.rng, _WIDTH)
        climb = climber.start_at(self.space.map(to_float, start))
        return climber.leader(climber.ascend(climb, _GENERATIONS))

    def test(self, case: Case) -> _Test | None:
        """Draw until the mean gap is on one side of 0, or the draws run out. None if skipped."""
        floats, parts = self.space.map(to_float, case), list[Averages]()
        sampler, stream = Sampler(self.claim, floats), self.rng.spawn(1)[0]
        try:
            rounding = rounding_of(self.claim, floats, self.rng, self.pilot)
        except Inadmissible:
            return None
        for look in range(_LOOKS):
            count = max(1, self.pilot // 5) << look
            try:
                parts += [sampler.averages(stream, count) for _ in range(_PARTS)]
            except Inadmissible:
                raise InvalidInput("A hypothesis is about the inputs, and not the draws.") from None
            test = self._judged(case, parts, rounding)
            if test.exceeds or test.holds:
                break
        if test.exceeds and not self._draws_from_rng:
            raise InvalidInput(
                "It never drew from `rng`. Remove any generator of its own, or write @claim."
            )
        return test

    def _judged(self, case: Case, parts: list[Averages], rounding: Array) -> _Test:
        found = pooled(parts)
        low, high = found.interval(_ERROR)
        strays = [(part.gap - found.gap) * part.count / found.count for part in parts]
        apart = _PARTS_APART * np.linalg.norm(strays, axis=0)
        low, high = np.minimum(low, found.gap - apart), np.maximum(high, found.gap + apart)
        exceeds = low > np.maximum(rounding, found.rounding)
        holds = (high <= found.rounding) | found.are_tied
        nearness = np.where(found.are_tied, -np.inf, high / (found.size + found.rounding))
        at = int(np.lexsort((nearness, ~holds, exceeds, exceeds & np.isfinite(found.floor)))[-1])
        floor, ceiling = (
            x[at] if np.isfinite(x[at]) else None for x in (found.floor, found.ceiling)
        )
        mean = Mean(
            inputs=self.space.write(case),
            draws=found.count,
            entry=list(map(int, np.unravel_index(at, found.shape))),
            lhs=found.lhs[at],
            rhs=found.rhs[at],
            low=low[at],
            high=high[at],
            floor=floor,
            ceiling=ceiling,
        )
        informative = bool((found.size > rounding).any())
        return _Test(case, mean, bool(exceeds.any()), bool(holds.all()), informative)

    def shrunk(self, failing: _Test) -> _Test:
        """Return the test of a plainer instance, if fresh draws fail as surely on it."""
        seed, count = self._seed(), max(2 * self.pilot, failing.mean.draws // 32)
        found = self._glance(failing.case, seed, count)
        least = _KEPT_DANGER * _danger(found) if found else 0

        def accepts(case: Case) -> bool:
            with contextlib.suppress(Exception):  # a plain value may be a singular one
                seen = self._glance(case, seed, count)
                return seen is not None and _danger(seen) >= least
            return False

        attempts = min(_SHRINKING_ATTEMPTS, _SHRINKING_DRAWS * failing.mean.draws // count)
        plain = Polisher(self.space, failing.case, accepts, attempts * (least > 0)).polish()
        again = None if plain is failing.case else self.test(plain)
        return again if again and again.exceeds and again.refutes >= failing.refutes else failing


def _position(rng: np.random.Generator) -> str:
    return f"{rng.bit_generator.state} {rng.bit_generator.seed_seq}"


def judge_mean(claim: SampledClaim, effort: Effort, rng: np.random.Generator) -> Result:
    """Check a claim that returns `in_expectation`."""
    inquiry, tests = _Inquiry(claim, rng), list[_Test]()
    for test in filter(None, map(inquiry.test, inquiry.finalists(effort))):
        tests.append(test)
        if test.exceeds:
            break
    result = Result(
        id=claim.id,
        kind="expectation",
        verdict=Verdict.INCONCLUSIVE,
        evidence="",
        domain=claim.space.describe(),
        cases=inquiry.tried,
    )
    if not tests:
        result.reason = Reason.TOO_FEW_CASES
        return worded(result, finding="No instance met its hypotheses with a finite bound.")
    worst = max(tests, key=lambda test: (test.exceeds, not test.holds))
    test = inquiry.shrunk(worst) if worst.exceeds else worst
    result.mean = test.mean
    finding = _on_the_means(test.mean, inquiry.tried, is_shrunk=test is not worst)
    if test.refutes:
        require_separate_draws(claim, test.case)
        result.verdict = Verdict.REFUTED
        finding += f" That rests on its range, by which no gap is below {test.mean.floor:.4g}."
    elif test.exceeds:
        result.reason = Reason.NO_RANGE
        finding += (
            " So it seems false, but a rare enough draw could make up for that. To refute it, add "
            "within=(low, high) to in_expectation: finite numbers that no draw of a random side "
            "can pass. They may be loose, and may depend on the inputs."
        )
    elif not test.informative:
        result.reason = Reason.NOTHING_TESTED
        finding = "Both sides were zero in every draw, up to rounding: nothing was tested."
    elif test.holds:
        result.verdict = Verdict.SUPPORTED
        if test.mean.ceiling is None:
            finding += (
                " That assumes no draw far above those seen; a stated range would rule one out."
            )
    else:
        result.reason = Reason.TOO_CLOSE
        finding += " Draws cannot confirm a bound that is attained; an exact sum can."
    return worded(result, finding=finding)


def _on_the_means(mean: Mean, tried: int, *, is_shrunk: bool) -> str:
    entry = f" in entry {mean.entry}" * bool(mean.entry)
    return (
        f"On the worst of {tried:,} instances{', simplified,' * is_shrunk} the sides averaged "
        f"{mean.lhs:.4g} and {mean.rhs:.4g}{entry} over {mean.draws:,} fresh draws: a mean gap in "
        f"[{mean.low:.3g}, {mean.high:.3g}], where at most 0 is allowed."
    )
