"""Putting each of a claim's mutants to the search and the prover.

A change to a bound counts only if it is stronger than the statement at one of its examples or of up
to 120 sampled cases, and differs from every earlier one. Each mutant first meets the examples of
the claim and of its twins, and the witnesses of the other mutants.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from verify.claims import OpenConstantClaim, SampledClaim, SearchedClaim
from verify.claims.over_domains import DomainClaim
from verify.claims.results import Effort, Mutant, Result, Verdict
from verify.engine.judging.searched import judge_briefly
from verify.engine.judging.sharpening.leads import Inputs, Leads
from verify.engine.judging.sharpening.mutants import Candidate, candidates
from verify.engine.judging.sharpening.strength import Sample, Strength
from verify.engine.searching.budgets import budget_of

MOST_MUTANTS = 40
_BY_WEIGHT = ("hypothesis", "term", "factor", "logarithm", "exponent", "bound", "constant")
"""If a claim has too many mutants, it is the slightest changes that are left out."""
_CASES = 120


def _judged(
    mutant: DomainClaim, effort: Effort, rng: np.random.Generator, known: list[Inputs]
) -> Result:
    # sympy and SciPy's statistics are slow to import, so only the kinds that need them do.
    if isinstance(mutant, SampledClaim):
        from verify.engine.judging.sampled import judge_sampled

        return judge_sampled(mutant, effort, rng)
    if isinstance(mutant, OpenConstantClaim):
        from verify.engine.judging.open_constant import judge_open_constant

        return judge_open_constant(mutant, effort, rng)
    assert isinstance(mutant, SearchedClaim)
    return judge_briefly(mutant, effort, rng, known)


def _recorded(
    claim: DomainClaim, candidate: Candidate, strength: Strength, result: Result
) -> Mutant:
    found, sizes = result.counterexample, claim.space.sizes
    inputs = next((x.inputs for x in (found, result.sampled, result.failure) if x), None)
    all_sizes = bool(result.proof and result.proof.all_sizes)
    is_bounded = result.verdict.stands and not (all_sizes or isinstance(claim, OpenConstantClaim))
    named = [x for x in sizes if x in candidate.names]
    limiting = named or (list(sizes) if result.verdict is Verdict.PROVED else [])
    return Mutant(
        change=candidate.change,
        kind=candidate.kind,
        verdict=result.verdict,
        reason=result.reason,
        scope=result.scope,
        evidence=result.evidence,
        weaker_elsewhere=strength is Strength.MIXED,
        inputs=None if result.verdict.stands else inputs,
        lhs=found.lhs if found else None,
        rhs=found.rhs if found else None,
        sizes={x: sizes[x].high for x in limiting if is_bounded},
    )


def _stronger(
    claim: DomainClaim, rng: np.random.Generator
) -> Iterator[tuple[Candidate, DomainClaim, Strength]]:
    """Yield each change that makes the claim stronger somewhere, with its mutant."""
    affordable = budget_of(claim, "quick") // 8 if isinstance(claim, SearchedClaim) else _CASES
    sample = Sample(claim, rng, min(max(affordable, 12), _CASES))
    for candidate in sorted(candidates(claim, rng), key=lambda x: _BY_WEIGHT.index(x.kind)):
        mutant, is_hypothesis = claim.mutated(candidate.mutation), candidate.kind == "hypothesis"
        strength = Strength.EVERYWHERE if is_hypothesis else sample.strength(mutant)
        if strength is not Strength.NONE:
            yield candidate, mutant, strength


def sharpened(claim: DomainClaim, effort: Effort, rng: np.random.Generator) -> list[Mutant]:
    """Return the fate of each mutant that is stronger than the claim somewhere."""
    leads, results = Leads(claim), list[Result]()
    with np.errstate(all="ignore"):
        tried = list(itertools.islice(_stronger(claim, rng), MOST_MUTANTS))
        for _, mutant, _ in tried:
            results.append(_fate(mutant, effort, rng, leads.against(mutant)))
            leads.add(results[-1])
        for k, (_, mutant, _) in enumerate(tried):  # a later witness may reach an earlier survivor
            if results[k].verdict is Verdict.SUPPORTED and (known := leads.against(mutant)):
                again = _fate(mutant, effort, rng, known)
                results[k] = again if again.verdict is Verdict.REFUTED else results[k]
    return [
        _recorded(claim, candidate, strength, result)
        for (candidate, _, strength), result in zip(tried, results, strict=True)
    ]


def _fate(
    mutant: DomainClaim, effort: Effort, rng: np.random.Generator, known: list[Inputs]
) -> Result:
    """Judge a mutant. What it raises is no fault of its claim's."""
    try:
        return _judged(mutant, effort, rng.spawn(1)[0], known)
    except (Exception, SystemExit) as error:
        evidence = f"It could not be judged: {type(error).__name__}: {error}."
        return Result(id=mutant.id, verdict=Verdict.INCONCLUSIVE, evidence=evidence)
