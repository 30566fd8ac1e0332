"""From a witness to the counterexample that is reported."""

import numpy as np

from verify.claims import SearchedClaim
from verify.claims.results import Counterexample, Effort
from verify.engine.evaluating.certify import Witness
from verify.engine.searching.budgets import budget_of
from verify.engine.searching.examine import Examiner
from verify.engine.searching.search import Search
from verify.engine.searching.shrink import shrink
from verify.engine.searching.worst import worst_witness
from verify.engine.witness.recording import record


def in_its_regime(
    claim: SearchedClaim, witness: Witness, effort: Effort, rng: np.random.Generator
) -> tuple[SearchedClaim, Witness]:
    """The claim in the regime that it asks for and a witness there, if the search finds one."""
    if claim.settings.witness_where is None:
        return claim, witness
    examiner = Examiner(claim.within(claim.settings.witness_where))
    Search(examiner, rng, budget_of(claim, effort)).run()
    found = examiner.findings.witness
    return (claim, witness) if found is None else (examiner.claim, found)


def counterexample(
    claim: SearchedClaim, witness: Witness, rng: np.random.Generator, *, shrinking: bool
) -> Counterexample:
    """Write down a witness, shrunk if asked, with the worst one that a search finds.

    A twin is meant to fail, so how badly it can is not looked for.
    """
    simplest = shrink(claim, witness, rng) if shrinking else witness
    found = record(claim, simplest)
    if claim.parent is None and (worst := worst_witness(claim, simplest, rng)):
        found.worst = record(claim, worst)
    return found
