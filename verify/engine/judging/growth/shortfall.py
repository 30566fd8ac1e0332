"""Whether a refuted inequality is off by a constant or by a power."""

import numpy as np

from verify.claims import SearchedClaim
from verify.claims.results import Counterexample, Effort, OpenConstant
from verify.claims.sides import Sides
from verify.engine.evaluating.fixed_mdp import Fixed
from verify.engine.judging.growth.findings import record
from verify.engine.judging.growth.survey import Survey

_SHARE = 0.25


def shortfall_of(
    claim: SearchedClaim, witness: Counterexample, effort: Effort, rng: np.random.Generator
) -> OpenConstant | None:
    """Survey the inequality as if its constant were open.

    It is None if some witness has an infinite left side or a right side that is not positive,
    which no factor would mend.
    """
    witnesses = [x for x in (witness, witness.worst) if x is not None]
    is_positive = all(x.relation != "==" and Sides(x.rhs, "0").satisfy(">") for x in witnesses)
    is_finite = all(x.lhs != "oo" for x in witnesses)
    is_fixed = any(isinstance(table, Fixed) for table in claim.space.tables.values())
    if not (is_positive and is_finite) or is_fixed or claim.settings.exact_only:
        return None
    survey, found = Survey(claim, effort, rng, _SHARE), OpenConstant()
    survey.follow_curves()
    if not survey.refutes:
        survey.follow_sizes()
    if not survey.courses:
        return None
    record(survey, found)
    seen = (float(Sides(x.lhs, x.rhs).ratio() or 1) for x in witnesses)
    found.least = min(max(survey.least() or 1, *seen), 1e300)
    return found
