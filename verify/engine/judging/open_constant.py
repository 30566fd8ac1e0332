"""Judging a bound whose constant is left open: how large must it be, and does it stay bounded?"""

import numpy as np

from instances.errors import Undecided
from verify.claims import OpenConstantClaim
from verify.claims.evidence import worded
from verify.claims.results import (
    Divergence,
    Effort,
    Obstacle,
    OpenConstant,
    Reason,
    Result,
    Verdict,
)
from verify.engine.judging import families
from verify.engine.judging.growth import findings
from verify.engine.judging.growth.constants import prove_with_a_constant, simple_form
from verify.engine.judging.growth.declared import Adversary, Best
from verify.engine.judging.growth.laws import Trend
from verify.engine.judging.growth.repair import probe_slack, repair
from verify.engine.judging.growth.rows import keeps_growing, rise
from verify.engine.judging.growth.survey import Survey
from verify.engine.proving.outcome import record_of
from verify.engine.witness.recording import bare_record, record

_UNEXPLAINED = 1.25
"""A case that needs so many times more than every family has a structure that they lack."""
_LARGEST = 1_000
"""A search that drives the ratio past this, and past every family, has most likely found a pole."""


def judge_open_constant(
    claim: OpenConstantClaim, effort: Effort, rng: np.random.Generator
) -> Result:
    """Follow the author's families; search the domain, then curves, then sizes; then prove."""
    found = OpenConstant()
    result = Result(
        id=claim.id, kind="open constant", verdict=Verdict.INCONCLUSIVE, evidence="", constant=found
    )
    result.domain = claim.space.describe()
    try:
        followed = [families.follow(claim, index) for index in range(len(claim.families))]
    except Undecided as error:
        result.reason = Reason.UNSETTLED
        return worded(result, finding=f"A family could not be followed: {error}.")
    found.growths = [each.growth for each in followed]
    found.least = max((y for growth in found.growths for y in growth.needed), default=None)
    result.cases = sum(len(growth.points) for growth in found.growths)
    if diverging := [each for each in followed if each.growth.limit == "oo"]:
        worst = max(diverging, key=lambda each: each.growth.certified)
        result.verdict, found.family, found.needs = Verdict.REFUTED, worst.family, worst.needs
        result.tables.append(families.first_instance(claim, followed.index(worst)))
        return worded(result, finding=families.on_divergence(worst.growth))
    return _Inquiry(claim, effort, rng, result).conducted()


class _Inquiry:
    """The searches for a bound that no family of its author's refutes."""

    def __init__(
        self, claim: OpenConstantClaim, effort: Effort, rng: np.random.Generator, result: Result
    ) -> None:
        assert result.constant is not None
        self.claim, self.effort, self.rng = claim, effort, rng
        self.result, self.found = result, result.constant
        self.adversary, self.survey = Adversary(claim, effort, rng), Survey(claim, effort, rng)
        self._rows = list(self.found.growths)
        """Those that are too short for a law."""

    def conducted(self) -> Result:
        result, found, survey = self.result, self.found, self.survey
        champion = self._search() if self.claim.space.domains else None
        result.cases += self.adversary.cases + survey.hunter.cases
        if witness := self.adversary.witness():
            written = bare_record if self.claim.mutation else record
            result.verdict, result.counterexample = Verdict.REFUTED, written(self.claim, witness)
            finding = "No constant will do: at an exact witness the right side is not positive."
            return worded(result, finding=finding)
        if self.claim.parent is None and survey.with_trend(Trend.GROWS):
            found.repair = repair(survey, self.effort, self.rng)
        elif self.claim.parent is None and survey.followed_sizes:
            probe_slack(survey, self.effort, self.rng)
        findings.record(survey, found)
        measured = found.least, champion and champion.ratio, survey.least()
        found.least = max((x for x in measured if x is not None), default=None)
        if survey.refutes:
            result.verdict = Verdict.REFUTED
            return worded(result)
        result.reason, finding = self._doubt()
        can_be_proved = result.reason in (None, Reason.GROWS) and not survey.with_trend(Trend.GROWS)
        if can_be_proved and self.claim.space.domains and self._prove():
            result.reason, found.family, finding = None, None, ""
        elif result.reason is None:
            result.verdict = Verdict.SUPPORTED
        if result.verdict.stands and found.least:
            found.closed_form = simple_form(found.least)
        return worded(result, finding=finding)

    def _search(self) -> Best | None:
        champion, survey = self.adversary.needed(), self.survey
        if self.adversary.witness():
            return champion
        survey.follow_curves()
        if not survey.refutes:
            survey.follow_sizes()
        if not survey.refutes and (hopeless := survey.beyond_any_constant()):
            template, n = hopeless
            self.adversary.try_nearest(template.at(1 / n, n))
        if champion and self._is_unexplained(champion) and not survey.with_trend(Trend.GROWS):
            rows = list(self.adversary.rows(champion))
            self._rows += rows
            self.found.growths += rows
            self.found.least = max([self.found.least or 0, *(y for x in rows for y in x.needed)])
        return champion

    def _is_unexplained(self, champion: Best) -> bool:
        """Say whether the families fall short of the domain's worst case, or missed a size."""
        followed = {x.name for course in self.survey.courses for x in course.quantities}
        is_missed = not followed.issuperset(self.claim.openings().sizes)
        return is_missed or champion.ratio > _UNEXPLAINED * self.survey.plateau

    def _doubt(self) -> tuple[Reason | None, str]:
        """Return the reason to doubt a bound that nothing refutes, and what its data do not say."""
        least, courses, obstacle = self.found.least, self.survey.believed(), self.adversary.obstacle
        if guard := next((course.guard for course in courses if course.guard), None):
            return Reason.TOLERANCE, (
                f"Whether its constant is bounded depends on the {float(guard):.3g} in its code. "
                "Leave that out, or add @settings(tiny_violations=True) if it is meant."
            )
        if hopeless := self.survey.beyond_any_constant():
            self.found.family = Divergence(template=hopeless[0])
            where = f"At t = 1/{hopeless[1]:,} in a family, beyond the declared ranges"
            return (
                Reason.LARGE_CONSTANT,
                f"{where}, the left side is positive and the right is not.",
            )
        if least is None:
            why = obstacle or "no case met its hypotheses with a right side above zero"
            reason = Reason.FLOATS_ONLY if obstacle else Reason.TOO_FEW_CASES
            return reason, f"No ratio was certified: {why}."
        if least <= 0:
            return Reason.NOTHING_TESTED, "The left side was never positive, so nothing was tested."
        if any(course.trend is not Trend.SETTLES for course in courses):
            return Reason.GROWS, ""
        if growing := sorted(filter(keeps_growing, self._rows), key=rise):
            return Reason.GROWS, families.on_growth(growing[-1], least)
        if least > max(_LARGEST, 2 * self.survey.plateau):
            return (
                Reason.LARGE_CONSTANT,
                f"The constant must be at least {least:.4g}, and may be unbounded.",
            )
        return None, ""

    def _prove(self) -> bool:
        least = max(self.found.least or 0, self.survey.plateau)
        proof, result = prove_with_a_constant(self.claim, self.effort, least), self.result
        if proof.scope:
            result.verdict, result.scope = Verdict.PROVED, proof.scope
            result.proof = record_of("derivation", proof, self.claim.space)
        elif proof.obstacle:
            obstacle = Obstacle(method="derivation", why=proof.obstacle, crashed=proof.crashed)
            worded(result, obstacles=[obstacle])
        return proof.scope is not None
