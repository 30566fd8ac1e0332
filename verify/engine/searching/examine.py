"""Examining batches of cases for one claim: floats first, and exactly whatever they flag.

A relative excess above 1e-9 is an alarm, and is evaluated exactly. When a batch raises more than
four, four are examined and the rest count as skipped. The eight closest calls are evaluated exactly
too, which gives the tightness.
"""

from __future__ import annotations

import math

import numpy as np

from instances.arithmetic import Array, to_float
from instances.domains import Case
from verify.claims import SearchedClaim
from verify.engine.evaluating.certify import (
    Outcome,
    Status,
    Witness,
    certify,
    rationalise,
)
from verify.engine.evaluating.crosscheck import Unrepeatable
from verify.engine.evaluating.excess import ALARM, NOTHING_TO_COMPARE, SKIPPED
from verify.engine.evaluating.floats import (
    runs_in_batches,
    score_batch,
    violation_in_floats,
)
from verify.engine.searching import ties
from verify.engine.searching.failures import failure_at
from verify.engine.searching.findings import FEWEST_CASES, Findings

_ALARMS_PER_BATCH = 4
_FEW_LEVELS = 64
_MOST_KEPT, _MOST_ENTRIES_KEPT = 500, 500
_EXACT_COST = 10
"""One exact evaluation, in float evaluations of one case; it is charged to the budget."""
_RUNS_OF_AN_ARTEFACT = 10
"""Blaming a tolerance takes several runs, with loops that go on for longer."""


class Examiner:
    """Judges the cases that searches propose, and keeps their findings and their cost."""

    def __init__(self, claim: SearchedClaim) -> None:
        self.claim, self.space = claim, claim.space
        self.findings = Findings()
        self.spent = 0
        self.exact_only = claim.settings.exact_only
        self._contenders: list[tuple[float, Case]] = []
        self._near_ties: list[Case] = []
        self._levels: set[float] = set()
        self._held: dict[tuple[object, ...], Outcome] = {}
        self._exact_cost = _EXACT_COST * (10 if runs_in_batches(claim) else 1)

    def examine(self, batch: Case, count: int) -> Array:
        """Return the score of each case.

        One that misses a hypothesis scores below all that do not, and the higher the nearer it is.
        A dismissed alarm scores lowest, so no climb chases rounding.
        """
        self.spent += count
        if self.exact_only:
            cases = (rationalise(self.claim, self.space.select(batch, i)) for i in range(count))
            return np.array([self.examine_exactly(case).excess for case in cases])
        scores = score_batch(self.claim, batch, count)
        excess = scores.excess
        flagged = np.flatnonzero(~(excess <= ALARM))
        flagged = flagged[np.argsort(-excess[flagged])]
        if len(flagged) > _ALARMS_PER_BATCH:  # the loudest may all be noise: spread the picks
            flagged = flagged[np.linspace(0, len(flagged) - 1, _ALARMS_PER_BATCH).astype(int)]
        quiet = (excess <= ALARM) & (excess > SKIPPED)
        self.findings.cases += int(quiet.sum())
        self.findings.skipped += count - int(quiet.sum()) - len(flagged)
        self.findings.flat += int((excess[quiet] <= ALARM - 1).sum())
        self.findings.visible |= bool((excess[quiet] > NOTHING_TO_COMPARE).any())
        for index in flagged:
            if self.findings.witness is None:
                self._follow_alarm(self.space.select(batch, index))
        if quiet.any():
            merit = np.where(quiet, np.maximum(scores.ratio, excess - 2), -np.inf)
            merit = np.where(merit == 0, excess, merit)  # a left side of zero has one ratio
            self._contenders.append((merit.max(), self.space.select(batch, merit.argmax())))
            self._contenders = sorted(self._contenders, key=lambda pair: -pair[0])[:8]
        self._note_plateaus(excess[quiet])
        if scores.misses is None:
            return np.where(quiet, excess, SKIPPED)
        near = NOTHING_TO_COMPARE - 1 - np.log1p(scores.misses)
        return np.where(quiet, excess, np.where(excess == SKIPPED, near, SKIPPED))

    def _note_plateaus(self, excesses: Array) -> None:
        if len(self._levels) <= _FEW_LEVELS:
            self._levels.update(excesses[: 2 * _FEW_LEVELS].tolist())

    @property
    def counts(self) -> bool:
        """Whether the score has taken few values, as that of a count or of a choice does."""
        return 1 < len(self._levels) <= _FEW_LEVELS

    def examine_one(self, case: Case) -> float:
        if not self.space.tables:  # with sizes alone, nothing is a float
            return self.examine_exactly(case).excess
        return float(self.examine(self.space.map(lambda x: np.asarray(x)[None], case), 1)[0])

    def _follow_alarm(self, case: Case) -> None:
        outcome = self.examine_exactly(rationalise(self.claim, case))
        runs = _RUNS_OF_AN_ARTEFACT if outcome.status is Status.ARTEFACT else 1
        # A solver's noise may raise an alarm at every case, which must not leave too few of them.
        if not outcome.decided or self.findings.cases > FEWEST_CASES:
            self.spent += runs * self._exact_cost * (self.findings.certified > 0 or runs > 1)
        self.findings.dismissed += outcome.decided and not outcome.violations
        if outcome.status is Status.AMBIGUOUS:
            self._break_its_ties(case)
        if outcome.status in (Status.UNDECIDED, Status.AMBIGUOUS):
            excess, best = violation_in_floats(self.claim, case), self.findings.candidate
            self.findings.unjudged += not excess
            self.findings.candidate = (excess, case) if excess > (best or (0,))[0] else best
        if "<" in outcome.relations:
            self._near_ties.append(case)

    def _break_its_ties(self, case: Case) -> None:
        """Look nearby for a witness, at which the optimum that fails is the only one."""
        rng = np.random.default_rng(self.spent)
        self.spent += ties.NUDGES
        for near in ties.nudged(self.claim, case, rng)[:_ALARMS_PER_BATCH]:
            if self.findings.witness is None:
                self._certify(rationalise(self.claim, near))

    def examine_exactly(self, case: Case) -> Outcome:
        """Judge a case of fractions that must be settled one way or the other."""
        outcome = self._certify(case)
        if outcome.decided:
            self.findings.cases += 1
            return outcome
        self.findings.skipped += 1
        if outcome.status is not Status.INADMISSIBLE:
            self.findings.failure = self.findings.failure or failure_at(self.claim, case, outcome)
            self.findings.note_doubt(outcome)
        return outcome

    def _outcome(self, case: Case) -> Outcome:
        """Judge a case of fractions, unless it has held before, as ends and corners often have."""
        if self.space.entries(case) > _MOST_ENTRIES_KEPT:
            return certify(self.claim, case)
        tables = (np.ravel(case[name]) for name in self.space.tables)
        key = (*self.space.sizes_of(case).values(), *(x for table in tables for x in table))
        if (outcome := self._held.get(key)) is None:
            outcome = certify(self.claim, case)
            if outcome.decided and not outcome.violations and len(self._held) < _MOST_KEPT:
                self._held[key] = outcome
        return outcome

    def _certify(self, case: Case) -> Outcome:
        outcome, findings = self._outcome(case), self.findings
        if outcome.violations and not self._repeats(case, outcome):
            outcome = Outcome(Status.MISREAD, str(Unrepeatable()))
        if outcome.status is Status.MISREAD:
            findings.note_doubt(outcome)
        findings.certified += outcome.decided
        findings.enclosed += outcome.status is Status.INDISTINGUISHABLE
        findings.coarse |= outcome.status is Status.INDISTINGUISHABLE and outcome.solved.is_coarse
        findings.informative |= outcome.informative
        findings.relations |= outcome.relations
        if outcome.violations:
            findings.witness = findings.witness or Witness(case, outcome)
        elif outcome.tightness is not None:
            best = -math.inf if findings.tightness is None else findings.tightness
            findings.tightness = max(best, outcome.tightness)
        return outcome

    def _repeats(self, case: Case, first: Outcome) -> bool:
        """A function that keeps state, or reads the clock, is no statement about its inputs."""
        sides = [
            [(str(v.lhs), str(v.rhs)) for v in outcome.violations]
            for outcome in (first, certify(self.claim, case))
        ]
        return sides[0] == sides[1]

    def certify_a_contender(self) -> None:
        """Run the closest calls exactly until one is decided, which shows that the claim can be."""
        for _, case in self._contenders:
            if not self.findings.certified:
                self._certify(rationalise(self.claim, case))

    def certify_contenders(self) -> None:
        """Run the closest calls exactly: for the tightness, and to show that it can be done."""
        outcomes = [self._certify_a_quiet_case(case) for _, case in self._contenders]
        if any(outcome.solved.read_an_optimum for outcome in outcomes):
            self._try_degenerate_programs()
        if "<" in self.findings.relations:
            self._try_ties()
        self._contenders = []

    def _certify_a_quiet_case(self, case: Case) -> Outcome:
        outcome = self._certify(rationalise(self.claim, case))
        if outcome.status in (Status.ARTEFACT, Status.AMBIGUOUS):
            self.findings.note_doubt(outcome)
        self.findings.obstacle = self.findings.obstacle or outcome.reason or None
        return outcome

    def _try_degenerate_programs(self) -> None:
        """Judge cases with many ties exactly, since floats saw only the solver's own optimum."""
        for case in ties.degenerate(self.claim):
            if (outcome := self._certify(case)).status is Status.AMBIGUOUS:
                self.findings.note_doubt(outcome)
                self._break_its_ties(self.space.map(to_float, case))

    def _try_ties(self) -> None:
        """Round the closest calls: a strict bound may fail at one point, which climbs only near."""
        for case in [case for _, case in self._contenders] + self._near_ties[-8:]:
            for plain in ties.roundings(self.claim, case):
                self._certify(plain)
