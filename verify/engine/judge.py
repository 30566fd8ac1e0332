"""From what was found about a searched claim to its verdict."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from instances.domains import Sizes
from instances.errors import InvalidInput
from verify.claims import SearchedClaim
from verify.claims.results import Effort, Result, Verdict
from verify.engine.certify import rationalise
from verify.engine.examine import Examiner, Findings
from verify.engine.exhibits import add_exhibits
from verify.engine.floats import mixes_its_cases
from verify.engine.inspection import counterexample, in_its_regime
from verify.engine.prove import prove, ranges
from verify.engine.search import Search, budget_of

_FEWEST_CASES = 30


def judge_searched(
    claim: SearchedClaim,
    effort: Effort,
    rng: np.random.Generator,
    known: Sequence[Mapping[str, Any]] = (),
) -> Result:
    """`known` holds witnesses of an earlier run, which are tried first."""
    if claim.settings.batched and not claim.in_catalogue and mixes_its_cases(claim, rng):
        evidence = "It mixes the cases of a batch, as `x.max()` does; leave out batched=True."
        return Result(id=claim.id, verdict=Verdict.ERROR, evidence=evidence)
    examiner = Examiner(claim)
    findings, space = examiner.findings, claim.space
    for inputs in known:
        with contextlib.suppress(InvalidInput):  # the domain may have changed since
            examiner.examine_exactly(space.read(inputs))
    reused = findings.witness is not None
    exhaustive = not space.tables and space.count_shapes() <= budget_of(claim, effort)
    if exhaustive:
        for sizes in space.shapes():
            if findings.witness is None:
                examiner.examine_exactly(sizes)
    elif not reused:
        _search(examiner, effort, rng)
    searched_out = findings.witness
    for inputs in claim.examples:
        examiner.examine_exactly(space.read(inputs))
    by_example = findings.witness is not searched_out
    verdict, evidence = _flaw(findings, exhaustive) or _strength(examiner, exhaustive, rng)
    result = Result(
        id=claim.id,
        verdict=verdict,
        evidence=evidence,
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


def _search(examiner: Examiner, effort: Effort, rng: np.random.Generator) -> None:
    findings = examiner.findings
    Search(examiner, rng).run(budget_of(examiner.claim, effort))
    if findings.witness is not None:
        return
    examiner.certify_contenders()
    if findings.certified and not (findings.visible or examiner.exact_only):
        # The sides are too small for floats to tell from rounding, so those cases showed nothing.
        findings.cases, findings.skipped = 0, findings.skipped + findings.cases
        examiner.exact_only = True
        Search(examiner, rng).run(budget_of(examiner.claim, effort, exactly=True))


def _flaw(findings: Findings, exhaustive: bool) -> tuple[Verdict, str] | None:
    """Whatever keeps the claim from standing."""
    if findings.witness is not None:
        return Verdict.REFUTED, "A witness meets every hypothesis and violates it exactly."
    if findings.failure is not None:
        return Verdict.ERROR, findings.failure.traceback.splitlines()[-1]
    if findings.doubt is not None:
        return Verdict.INCONCLUSIVE, f"A case could not be settled: {findings.doubt}."
    if findings.cases < (1 if exhaustive else _FEWEST_CASES):
        tried = findings.cases + findings.skipped
        did = "could be judged" if findings.dismissed else "met its hypotheses"
        return Verdict.INCONCLUSIVE, f"Only {findings.cases} of {tried:,} cases {did}."
    if not findings.certified:
        reason = findings.obstacle or "the cases tried miss a hypothesis exactly"
        return Verdict.INCONCLUSIVE, f"It does not run in exact arithmetic: {reason}."
    if not (findings.informative or findings.visible):
        return Verdict.INCONCLUSIVE, "Both sides were zero in every case, so nothing was tested."
    return None


def _strength(
    examiner: Examiner, exhaustive: bool, rng: np.random.Generator
) -> tuple[Verdict, str]:
    """Proved or supported, unless a failed proof leads to a flaw."""
    claim, findings = examiner.claim, examiner.findings
    if exhaustive:
        every = f"all {findings.cases:,} admissible cases with {ranges(claim)}"
        every = every if claim.space.sizes else "its one case"
        if findings.enclosed:
            return Verdict.SUPPORTED, f"Checked on {every}; irrational sides agree to 100 bits."
        return Verdict.PROVED, f"Checked exactly on {every}."
    attack = f"No violation in {findings.cases:,} cases"
    if claim.settings.algebraic and "<" not in findings.relations:
        from verify.engine.algebra import prove_by_algebra

        proof = prove_by_algebra(claim)
        if proof.scope is None:
            return Verdict.SUPPORTED, f"{attack}; the proof stopped because {proof.obstacle}."
        return Verdict.PROVED, f"sympy confirms it for {proof.scope}. {attack}."
    if findings.relations != {"=="} or claim.settings.exact_only:
        return Verdict.SUPPORTED, f"{attack}."
    proof = prove(claim)
    if proof.scope is not None:
        return Verdict.PROVED, f"The sides are one polynomial for {proof.scope}. {attack}."
    if proof.counter_shape is not None:
        _try_shape(examiner, proof.counter_shape, rng)
        unproved = Verdict.INCONCLUSIVE, f"{attack}, but {proof.obstacle}."
        return _flaw(findings, exhaustive) or unproved
    if claim.settings.prove_up_to:
        return Verdict.SUPPORTED, f"{attack}; the proof stopped because {proof.obstacle}."
    return Verdict.SUPPORTED, f"{attack}."


def _try_shape(examiner: Examiner, sizes: Sizes, rng: np.random.Generator) -> None:
    """Polynomials that differ do so almost everywhere, however little."""
    batch = examiner.space.sample(rng, sizes, 20)
    for index in range(20):
        examiner.examine_exactly(rationalise(examiner.claim, examiner.space.select(batch, index)))
