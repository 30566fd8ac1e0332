"""From what was found about a searched claim to its verdict."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from instances.domains import Sizes
from instances.errors import InvalidInput
from verify.claims import SearchedClaim
from verify.claims.kinds import inductions
from verify.claims.results import Effort, Result, Verdict
from verify.engine.evaluating.certify import rationalise
from verify.engine.evaluating.floats import mixes_its_cases
from verify.engine.proving.enumeration import Decided, cases_in_words, prove_by_enumeration
from verify.engine.proving.outcome import Proof
from verify.engine.proving.points import misreading
from verify.engine.proving.shapes import is_zero_by_construction, prove
from verify.engine.searching.budgets import budget_of
from verify.engine.searching.examine import Examiner, Findings
from verify.engine.searching.search import Search
from verify.engine.witness.exhibits import add_exhibits
from verify.engine.witness.inspection import counterexample, in_its_regime

_FEWEST_CASES = 30


class _Ruling(NamedTuple):
    verdict: Verdict
    evidence: str
    scope: str | None = None


def judge_searched(
    claim: SearchedClaim,
    effort: Effort,
    rng: np.random.Generator,
    known: Sequence[Mapping[str, Any]] = (),
) -> Result:
    """`known` holds witnesses of an earlier run, which are tried first."""
    if claim.settings.batched and mixes_its_cases(claim):
        evidence = "It mixes the cases of a batch, as `x.max()` does; leave out batched=True."
        return Result(id=claim.id, verdict=Verdict.ERROR, evidence=evidence)
    examiner = Examiner(claim)
    findings, space = examiner.findings, claim.space
    for inputs in known:
        with contextlib.suppress(InvalidInput):  # the domain may have changed since
            examiner.examine_exactly(space.read(inputs))
    reused = findings.witness is not None
    exhaustive = not space.tables and space.count_shapes() <= budget_of(claim, effort)
    admissible, inductive = list[Decided](), False
    if exhaustive:
        admissible, inductive = _enumerate(examiner)
    elif not reused:
        _search(examiner, effort, rng)
    searched_out = findings.witness
    for inputs in claim.examples:
        examiner.examine_exactly(space.read(inputs))
    by_example = findings.witness is not searched_out
    cancels = not (findings.informative or findings.visible or is_zero_by_construction(claim))
    verdict, evidence, scope = _flaw(findings, exhaustive, cancels) or (
        _after_every_case(examiner, admissible, inductive)
        if exhaustive
        else _after_a_search(examiner, rng)
    )
    result = Result(
        id=claim.id,
        verdict=verdict,
        evidence=evidence,
        scope=scope,
        domain=space.describe(),
        cases=findings.cases,
        skipped=findings.skipped,
        dismissed=findings.dismissed,
        tightness=findings.tightness if verdict.stands else None,
        failure=findings.failure if verdict is Verdict.ERROR else None,
    )
    if findings.relations:
        result.kind = "identity" if findings.relations == {"=="} else "inequality"
    if findings.witness is not None:
        narrowed, witness = in_its_regime(claim, findings.witness, effort, rng)
        if narrowed is not claim:
            by_example = reused = False
        elif claim.settings.witness_where:
            result.evidence += f" None was found where {claim.settings.witness_where}."
        result.counterexample = counterexample(
            narrowed, witness, rng, shrinking=not (by_example or reused)
        )
        result.counterexample.found_by = (
            "example" if by_example else "earlier run" if reused else "search"
        )
    add_exhibits(result, claim)
    return result


def _enumerate(examiner: Examiner) -> tuple[list[Decided], bool]:
    """Judge every case, up to a witness. Give those decided, and whether one ran an induction."""
    decided = []
    with inductions() as found:
        for sizes in examiner.space.shapes():
            if examiner.findings.witness is not None:
                break
            if (outcome := examiner.examine_exactly(sizes)).decided:
                decided.append(Decided(sizes, outcome.bits))
    return decided, bool(found)


def _search(examiner: Examiner, effort: Effort, rng: np.random.Generator) -> None:
    findings = examiner.findings
    Search(examiner, rng).run(budget_of(examiner.claim, effort))
    if findings.witness is not None:
        return
    examiner.certify_contenders()
    if findings.certified and not (findings.visible or examiner.exact_only):
        # Floats cannot tell sides this small from rounding, so exact arithmetic searches again.
        in_floats, examiner.exact_only = findings.cases, True
        budget = max(budget_of(examiner.claim, effort, exactly=True), 2 * _FEWEST_CASES)
        Search(examiner, rng).run(budget)
        if findings.informative:  # they are tiny and not zero, so the floats showed nothing
            findings.cases -= in_floats
            findings.skipped += in_floats


def _flaw(findings: Findings, exhaustive: bool, cancels: bool = False) -> _Ruling | None:
    """Whatever keeps the claim from standing. With `cancels`, sides of zero are a finding."""
    if found := _violation_or_error(findings):
        return found
    if findings.doubt is not None:
        return _Ruling(Verdict.INCONCLUSIVE, f"A case could not be settled: {findings.doubt}.")
    if findings.cases < (1 if exhaustive else _FEWEST_CASES):
        tried = findings.cases + findings.skipped
        did = "could be judged" if findings.dismissed else "met its hypotheses"
        return _Ruling(Verdict.INCONCLUSIVE, f"Only {findings.cases} of {tried:,} cases {did}.")
    if not findings.certified:
        reason = findings.obstacle or "the cases tried miss a hypothesis exactly"
        return _Ruling(Verdict.INCONCLUSIVE, f"It does not run in exact arithmetic: {reason}.")
    if not (findings.informative or findings.visible or cancels):
        evidence = "Both sides were zero in every case, by construction, so nothing was tested."
        return _Ruling(Verdict.INCONCLUSIVE, evidence)
    return None


def _violation_or_error(findings: Findings) -> _Ruling | None:
    if findings.witness is not None:
        return _Ruling(Verdict.REFUTED, "A witness meets every hypothesis and violates it exactly.")
    if findings.failure is not None:
        return _Ruling(Verdict.ERROR, findings.failure.traceback.splitlines()[-1])
    return None


def _by_algebra(claim: SearchedClaim) -> Proof:
    from verify.engine.proving.algebra import prove_by_algebra  # sympy is slow to import

    return prove_by_algebra(claim)


def _after_every_case(examiner: Examiner, admissible: list[Decided], inductive: bool) -> _Ruling:
    """The verdict on a domain of sizes alone, all of whose admissible cases held."""
    claim, beyond = examiner.claim, ""
    checked = f"Checked on {cases_in_words(claim, len(admissible))}"
    if inductive or claim.settings.algebraic:
        proof = _by_algebra(claim)
        if proof.scope is not None:
            return _overturned(examiner, proof) or _proved(proof, checked)
        if inductive:  # its cases are steps, which need not add up to a recursion
            return _stopped(checked, proof)
        beyond = f" Nothing is proved beyond that: algebra stopped because {proof.obstacle}."
    if examiner.findings.enclosed:
        return _Ruling(Verdict.SUPPORTED, f"{checked}; irrational sides agree to 100 bits.{beyond}")
    proof = prove_by_enumeration(claim, admissible)
    if proof.scope is None:
        return _stopped(checked, proof)
    return _Ruling(Verdict.PROVED, f"{proof.grounds}.{beyond}", proof.scope)


def _after_a_search(examiner: Examiner, rng: np.random.Generator) -> _Ruling:
    """Proved or supported, unless the attempt at a proof leads to a flaw."""
    claim, findings = examiner.claim, examiner.findings
    if claim.settings.algebraic:
        proof = _by_algebra(claim)
    elif findings.relations == {"=="} and not claim.settings.exact_only:
        proof = prove(claim)
    else:
        return _Ruling(Verdict.SUPPORTED, f"{_attack(findings)}.")
    if proof.scope is not None:
        return _overturned(examiner, proof) or _proved(proof, _attack(findings))
    if proof.counter_shape is None:
        return _stopped(_attack(findings), proof)
    _try_shape(examiner, proof.counter_shape, rng)
    unproved = _Ruling(Verdict.INCONCLUSIVE, f"{_attack(findings)}, but {proof.obstacle}.")
    return _flaw(findings, exhaustive=False, cancels=True) or unproved


def _overturned(examiner: Examiner, proof: Proof) -> _Ruling | None:
    """The verdict, if the points behind a proof do not bear it out."""
    fault = misreading(examiner, proof.points)
    if fault is None:
        return None
    evidence = f"A proof was found, but {fault}. The fault is ours, and not the claim's."
    return _violation_or_error(examiner.findings) or _Ruling(Verdict.INCONCLUSIVE, evidence)


def _attack(findings: Findings) -> str:
    return f"No violation in {findings.cases:,} cases"


def _proved(proof: Proof, tested: str) -> _Ruling:
    return _Ruling(Verdict.PROVED, f"{proof.grounds}. {tested}.", proof.scope)


def _stopped(tested: str, proof: Proof) -> _Ruling:
    return _Ruling(Verdict.SUPPORTED, f"{tested}; the proof stopped because {proof.obstacle}.")


def _try_shape(examiner: Examiner, sizes: Sizes, rng: np.random.Generator) -> None:
    """Polynomials that differ do so almost everywhere, however little."""
    batch = examiner.space.sample(rng, sizes, 20)
    for index in range(20):
        examiner.examine_exactly(rationalise(examiner.claim, examiner.space.select(batch, index)))
