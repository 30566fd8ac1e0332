"""Changing a right side by what it lacks or has to spare, and searching that bound in its turn.

There are up to three rounds, and a logarithm is put in as log(2 + x). A twin gets no repair.
"""

import numpy as np

from instances.arithmetic.germs import Order
from verify.claims.results import Effort, Repair, Verdict
from verify.engine.judging.growth.constants import prove_with_a_constant
from verify.engine.judging.growth.findings import as_need
from verify.engine.judging.growth.laws import Trend
from verify.engine.judging.growth.needs import shortfalls, slack
from verify.engine.judging.growth.survey import Survey
from verify.engine.proving.outcome import record_of

_ROUNDS = 3
_SHARE = 0.3
"""Of a whole survey. The families that are known already are followed too."""


def repair(survey: Survey, effort: Effort, rng: np.random.Generator) -> Repair | None:
    """Return the mended bound's fate. What undoes a repair joins the survey's own courses."""
    claim, found = survey.claim, None
    # At quick effort, a bound that a curve refutes has its answer in seconds.
    with_sizes = effort != "quick" or survey.followed_sizes
    for _ in range(_ROUNDS):
        if not (lacking := shortfalls(claim, survey.believed())):
            break
        factors = [as_need(claim, each) for each in lacking]
        if found and found.factors == factors:
            break
        again = Survey(claim.times(each.factor for each in lacking), effort, rng, _SHARE)
        found = Repair(factors=factors, verdict=Verdict.INCONCLUSIVE)
        for each in lacking:
            again.follow(each.course.template)
        again.follow_curves()
        if with_sizes and not again.refutes:
            again.follow_sizes(share=0.5)
            found.sizes_followed = True
        rising = [course for course in again.believed() if course.trend is not Trend.SETTLES]
        if not any(course.trend is Trend.GROWS for course in rising):
            _conclude(found, again, effort, is_settled=not (rising or again.beyond_any_constant()))
            break
        for course in rising:
            survey.follow(course.template)
    return found


def _conclude(found: Repair, again: Survey, effort: Effort, *, is_settled: bool) -> None:
    if not (least := again.plateau):
        return
    proof, found.least = prove_with_a_constant(again.claim, effort, least), again.least()
    if proof.scope:
        found.verdict, found.scope = Verdict.PROVED, proof.scope
        found.proof = record_of("derivation", proof, again.claim.space)
        found.proof.certificate = None  # it is for a claim that no file declares
    elif is_settled:
        found.verdict = Verdict.SUPPORTED


def probe_slack(survey: Survey, effort: Effort, rng: np.random.Generator) -> None:
    """Look for large families that need what fixed sizes have to spare, and add their courses."""
    claim, sizes = survey.claim, survey.claim.space.sizes
    spare = [each.factor for each in slack(claim, survey.believed(), [])]
    spare = [x for x in spare if x[1:] < Order() and x.quantity.name not in sizes]
    if spare and claim.openings().sizes:
        tighter = Survey(claim.times(spare), effort, rng)
        tighter.follow_sizes(share=0.6)
        for course in tighter.with_trend(Trend.GROWS):
            survey.follow(course.template)
