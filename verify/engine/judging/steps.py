"""Searching the steps that an author states with `have`, so that a false one is named."""

import linecache

import numpy as np

from instances.arithmetic import lift, precision
from verify.claims import SearchedClaim
from verify.claims.results import Effort, Result, Verdict
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.searching.budgets import budget_of
from verify.engine.searching.examine import Examiner
from verify.engine.searching.search import Search
from verify.engine.witness.inspection import counterexample


def false_step(
    claim: SearchedClaim, effort: Effort, rng: np.random.Generator, share: float
) -> Result | None:
    """Return the refutation of a step, if this share of a search finds one."""
    every_step = claim.at_step("")
    examiner = Examiner(every_step)
    Search(examiner, rng, budget_of(every_step, effort)).run(share)
    if (witness := examiner.findings.witness) is None:
        return None
    with precision(witness.outcome.bits):
        stated = exact_version(claim).steps_at(claim.space.map(lift, witness.case))
    place = stated[min(violation.part for violation in witness.outcome.violations)][0]
    alone = Examiner(claim.at_step(place))
    alone.examine_exactly(witness.case)
    if alone.findings.witness is None:
        return None
    name, _, line = place.rpartition(":")
    is_elsewhere = name != claim.file.name and claim.file.is_file()
    file = claim.file.with_name(name) if is_elsewhere else claim.file
    return Result(
        id=alone.claim.id,
        kind="identity" if alone.findings.relations == {"=="} else "inequality",
        verdict=Verdict.REFUTED,
        evidence=f"The step at {place} fails at an exact witness.",
        summary=linecache.getline(str(file), int(line)).strip(),
        source=claim.source,
        domain=claim.space.describe(),
        cases=examiner.findings.cases,
        counterexample=counterexample(alone.claim, alone.findings.witness, rng, shrinking=True),
    )
