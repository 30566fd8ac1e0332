"""The verdict on an identity or inequality: search; if nothing is found, prove; else search on."""

import contextlib
import functools
from collections.abc import Mapping, Sequence

import numpy as np

from instances.domains import Sizes
from instances.domains.discrete import Picks, Whole
from instances.errors import InvalidInput
from verify.claims import SearchedClaim
from verify.claims.evidence import worded
from verify.claims.kinds import inductions
from verify.claims.results import Effort, Grounds, Obstacle, Reason, Result, Verdict
from verify.claims.steps import STEP, hearing_steps
from verify.engine.evaluating.certify import rationalise
from verify.engine.evaluating.floats import mixes_its_cases, runs_in_batches
from verify.engine.judging.flaws import Flaw, doubt, flaw_in, violation_or_error
from verify.engine.judging.steps import false_step
from verify.engine.proving.enumeration import Decided, cases_in_words
from verify.engine.proving.outcome import Proof, record_of
from verify.engine.proving.points import misreading
from verify.engine.proving.provers import Standing, attempts
from verify.engine.proving.shapes import is_zero_by_construction
from verify.engine.searching.budgets import budget_of
from verify.engine.searching.examine import Examiner
from verify.engine.searching.findings import FEWEST_CASES, Findings
from verify.engine.searching.search import Search
from verify.engine.searching.shrink import simplify
from verify.engine.witness.candidates import candidate
from verify.engine.witness.exhibits import add_exhibits
from verify.engine.witness.inspection import counterexample, in_its_regime
from verify.engine.witness.recording import bare_record

_FIRST_SHARE = 0.25
"""Of the budget, what is spent before the provers are asked."""
_QUICK_FIRST_SHARE, _MANY_CASES = 0.1, 1_000
"""The same at quick effort, for a claim that is expected to stand and has had so many cases."""
_OVERTIME = (2, 4)
"""How far a search goes on if it would otherwise end with too few cases for a verdict."""
_ENOUGH_OFF_THE_FLOOR = 400
_CASES_AT_A_SHAPE = 20


def judge_searched(
    claim: SearchedClaim,
    effort: Effort,
    rng: np.random.Generator,
    known: Sequence[Mapping[str, object]] = (),
    *,
    search_only: bool = False,
) -> Result:
    """Check the claim, and return its result with a shrunk witness or a proof if it has one.

    `known` holds witnesses of an earlier run, which are tried first. With `search_only`, the
    provers and the claim's examples are left out, as another part of a deep search has them.
    """
    if claim.settings.batched and mixes_its_cases(claim):
        evidence = "It mixes the cases of a batch, as `x.max()` does; leave out batched=True."
        return Result(id=claim.id, verdict=Verdict.ERROR, evidence=evidence)
    inquiry = _Inquiry(claim, effort, rng, search_only)
    with hearing_steps(lambda place, _: inquiry.places.add(place)):
        inquiry.conduct(known)
    result = inquiry.result()
    if (witness := inquiry.findings.witness) is not None:
        narrowed, witness = in_its_regime(claim, witness, effort, rng)
        origin = inquiry.origin if narrowed is claim else "search"
        found = counterexample(narrowed, witness, rng, shrinking=origin == "search")
        result.counterexample = found.model_copy(update={"found_by": origin})
        if narrowed is claim:
            worded(result, missed_regime=claim.settings.witness_where)
    elif result.reason in (Reason.FLOATS_ONLY, Reason.UNSETTLED):
        _add_what_floats_found(result, claim, inquiry.findings)
    add_exhibits(result, claim)
    solves = witness is not None and witness.outcome.solved.calls  # too dear at a family's sizes
    if result.counterexample and result.kind == "inequality" and not (claim.parent or solves):
        from verify.engine.judging.growth.shortfall import shortfall_of  # few claims need it

        result.constant = shortfall_of(claim, result.counterexample, effort, rng)
        worded(result)
    return result


def _add_what_floats_found(result: Result, claim: SearchedClaim, findings: Findings) -> None:
    if findings.candidate is not None:
        result.candidate = candidate(claim, *findings.candidate)
        worded(result)
    elif quiet := findings.cases + findings.unjudged:
        worded(result, quiet_in_floats=quiet)


def judge_briefly(
    claim: SearchedClaim,
    effort: Effort,
    rng: np.random.Generator,
    known: Sequence[Mapping[str, object]] = (),
) -> Result:
    """Check a claim as `judge_searched` does, and keep only a plain witness's inputs and sides."""
    inquiry = _Inquiry(claim, effort, rng, search_only=False)
    inquiry.conduct(known)
    result = inquiry.result()
    if (witness := inquiry.findings.witness) is not None:
        result.counterexample = bare_record(claim, simplify(claim, witness, lambda _: True))
    return result


class _Inquiry:
    """The searches and the attempts at a proof for one claim, and all that they found."""

    def __init__(
        self, claim: SearchedClaim, effort: Effort, rng: np.random.Generator, search_only: bool
    ) -> None:
        self.claim, self.effort, self.rng = claim, effort, rng
        self.examiner = Examiner(claim)
        self.findings = self.examiner.findings
        self.origin = "search"
        """Where the witness came from."""
        self._examples = () if search_only else claim.examples
        self._may_prove, self._first_share = not search_only, _FIRST_SHARE
        self._every_case: list[Decided] | None = None
        self._inductive = False
        self.places: set[str] = set()
        """Where the claim has been heard to state steps."""
        self._false_step: Result | None = None
        self._proved: tuple[str, Proof] | None = None
        self._obstacles: list[Obstacle] = []
        self._provers_doubt: Flaw | None = None

    def conduct(self, known: Sequence[Mapping[str, object]]) -> None:
        """Go on until there is a witness or a proof, or the budget is spent."""
        space, budget = self.claim.space, budget_of(self.claim, self.effort)
        for inputs in known:
            with contextlib.suppress(InvalidInput):  # the domain may have changed since
                self.examiner.examine_exactly(space.read(inputs))
        if self.findings.witness is not None:
            self.origin = "earlier run"
        elif not space.tables and space.count_shapes() <= budget:
            self._enumerate()
        else:
            self._search(budget)
        if self.findings.witness is None:
            for inputs in self._examples:
                self.examiner.examine_exactly(space.read(inputs))
            self.origin = "search" if self.findings.witness is None else "example"
        self._prove()
        if self._proved is None or not self._proved[1].proves_its_steps:
            self._search_steps(1)

    def _search_steps(self, share: float) -> None:
        if self.places and self._false_step is None and not self._flaw():
            self._false_step = false_step(self.claim, self.effort, self.rng, share)

    def _enumerate(self) -> None:
        self._every_case = []
        with inductions() as found:
            for sizes in self.claim.space.shapes():
                if self.findings.witness is not None:
                    break
                if (outcome := self.examiner.examine_exactly(sizes)).decided:
                    self._every_case.append(Decided(sizes, outcome.bits))
        self._inductive = bool(found)

    def _search(self, budget: int) -> None:
        examiner, findings = self.examiner, self.findings
        search = Search(examiner, self.rng, budget)
        search.run(_QUICK_FIRST_SHARE)
        is_hurried = self.effort == "quick" and self.claim.expect == "stands"
        if is_hurried and findings.cases > _MANY_CASES:
            self._first_share = _QUICK_FIRST_SHARE
        search.run(self._first_share)
        if self._may_prove and findings.witness is None:
            examiner.certify_a_contender()
            if findings.visible or examiner.exact_only:
                self._prove()
        if self._proved is None or self._proved[1].partial:
            search.run()
        for share in _OVERTIME:
            is_short = 0 < findings.cases < FEWEST_CASES or self._has_seen_little()
            if is_short and findings.doubt is None:
                search.run(share)
        if findings.witness is None:
            examiner.certify_contenders()
        unseen = findings.certified and not (findings.visible or examiner.exact_only)
        if unseen and findings.witness is None:
            self._search_exactly()

    def _has_seen_little(self) -> bool:
        """Say whether a slow search over integers has spent itself on a left side of zero.

        A planner's regret is so on most deterministic MDPs. Twins get no more time for this, so
        it can take support from a claim and never lend it any.
        """
        claim, findings = self.claim, self.findings
        if claim.parent or claim.mutation or self._proved or runs_in_batches(claim):
            return False
        is_discrete = any(isinstance(x, Picks | Whole) for x in claim.space.tables.values())
        telling = findings.cases - findings.flat
        return is_discrete and telling < min(findings.flat / 2, _ENOUGH_OFF_THE_FLOOR)

    def _search_exactly(self) -> None:
        """Search again in exact arithmetic, since floats cannot tell sides this small from 0."""
        in_floats, self.examiner.exact_only = self.findings.cases, True
        budget = max(budget_of(self.claim, self.effort, exactly=True), 2 * FEWEST_CASES)
        Search(self.examiner, self.rng, budget).run()
        if self.findings.informative:  # they are tiny and not zero, so the floats showed nothing
            self.findings.cases -= in_floats
            self.findings.skipped += in_floats

    @functools.cached_property
    def _sides_can_cancel(self) -> bool:
        return not is_zero_by_construction(self.claim)

    def _flaw(self) -> Flaw | None:
        findings = self.findings
        cancels = not (findings.informative or findings.visible) and self._sides_can_cancel
        return flaw_in(findings, self._every_case is not None, cancels)

    def _prove(self) -> None:
        """Ask the provers in turn, unless they have been asked or the claim does not stand."""
        if not self._may_prove or self._flaw():
            return
        self._may_prove = False
        self._search_steps(self._first_share)
        if self._false_step is not None:
            return
        relations, enclosed = frozenset(self.findings.relations), bool(self.findings.enclosed)
        standing = Standing(
            self.claim, self.effort, relations, self._every_case, enclosed, self._inductive
        )
        for method, proof in attempts(standing):
            if proof.scope is not None:
                self._provers_doubt = _overturned(self.examiner, proof)
                self._proved = None if self._provers_doubt else (method, proof)
                if proof.obstacle:
                    self._obstacles.append(Obstacle(method=method, why=proof.obstacle))
                return
            why = proof.obstacle or "it found none"
            self._obstacles.append(Obstacle(method=method, why=why, crashed=proof.crashed))
            if proof.counter_shape is not None:
                self._try_shape(proof.counter_shape)
                finding = "A prover found the claim false, but no case shows it."
                self._provers_doubt = doubt(Reason.UNWITNESSED, finding)
                return

    def _try_shape(self, sizes: Sizes) -> None:
        """Judge a few cases exactly: polynomials that differ do so almost everywhere."""
        batch = self.claim.space.sample(self.rng, sizes, _CASES_AT_A_SHAPE)
        for index in range(_CASES_AT_A_SHAPE):
            case = self.claim.space.select(batch, index)
            self.examiner.examine_exactly(rationalise(self.claim, case))

    def result(self) -> Result:
        """The verdict and its grounds, without the counterexample."""
        findings = self.findings
        result = Result(
            id=self.claim.id,
            verdict=Verdict.SUPPORTED,
            evidence="",
            domain=self.claim.space.describe(),
            cases=findings.cases,
            skipped=findings.skipped,
            dismissed=findings.dismissed,
        )
        if findings.relations:
            result.kind = "identity" if findings.relations == {"=="} else "inequality"
        if flaw := violation_or_error(findings) or self._provers_doubt or self._flaw():
            result.verdict, result.reason = flaw.verdict, flaw.reason
            result.failure = findings.failure if flaw.verdict is Verdict.ERROR else None
            shown = [x for x in self._obstacles if x.crashed or flaw is self._provers_doubt]
            return worded(result, finding=flaw.finding, obstacles=shown)
        if (step := self._false_step) is not None:
            result.verdict, result.reason = Verdict.INCONCLUSIVE, Reason.FALSE_STEP
            result.false_step, place = step, step.id.rpartition(STEP)[2]
            finding = (
                f"Its step at {place} is false: `{step.summary}`. That does not refute the claim."
            )
            return worded(result, finding=finding, searched=self._every_case is None)
        result.tightness, result.grounds = findings.tightness, self._grounds_for_standing()
        if self._proved is not None:
            method, proof = self._proved
            result.verdict, result.scope = Verdict.PROVED, proof.scope
            result.proof = record_of(method, proof, self.claim.space)
        elif any(obstacle.crashed for obstacle in self._obstacles):
            result.reason = Reason.PROVER_CRASHED
        return worded(result)

    def _grounds_for_standing(self) -> Grounds:
        how = self._proved[1].grounds if self._proved else ""
        grounds = Grounds(finding=how and f"{how}.", obstacles=self._obstacles)
        grounds.coarse = self.findings.coarse
        if self._every_case is None:
            grounds.searched, grounds.exhausted = True, len(self.findings.exhausted)
        else:
            grounds.enumerated = cases_in_words(self.claim, len(self._every_case))
            grounds.enclosed = bool(self.findings.enclosed) and self._proved is None
        return grounds


def _overturned(examiner: Examiner, proof: Proof) -> Flaw | None:
    """The flaw, if the points behind a proof do not bear it out."""
    fault = misreading(examiner, proof.points)
    if fault is None:
        return None
    finding = f"A proof was found, but {fault}. The fault is ours, and not the claim's."
    return violation_or_error(examiner.findings) or doubt(Reason.MISREAD, finding)
