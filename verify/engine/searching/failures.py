"""Telling a claim's own fault at a case from a limit of exact arithmetic."""

import math
import traceback

import numpy as np

from instances.arithmetic import lift, precision, to_float
from instances.domains import Case
from instances.errors import Undecided
from verify.claims import Claim, SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.results import Failure
from verify.engine.evaluating.certify import Outcome, Status
from verify.engine.evaluating.exact_copy import is_plain_numpy
from verify.engine.evaluating.floats import quietly, score_case

_AT_ZERO = ("zero times infinity", "division by zero")
_ON_ZEROS = (
    "; leave the zeros out with assume(x > 0), or for 0 log 0 = 0 write rel_entr(p, q), entr(p) or "
    "xlogy(p, x) from scipy.special"
)


def failure_at(claim: SearchedClaim, case: Case, outcome: Outcome) -> Failure | None:
    """Return the claim's fault, if it has one, at a case that exact arithmetic did not decide."""
    inputs = claim.space.write(case)
    if outcome.status is Status.UNDEFINED and not _has_a_float_score(claim, case):
        advice = _ON_ZEROS * any(cause in outcome.reason for cause in _AT_ZERO)
        return Failure(traceback=f"Undefined: {outcome.reason}{advice}", inputs=inputs)
    arithmetic = lift if claim.settings.exact_only and not is_plain_numpy(claim) else to_float
    try:
        with quietly(), precision():
            for comparison in claim.compare(claim.space.map(arithmetic, case)):
                np.subtract(to_float(comparison.lhs), to_float(comparison.rhs))
    except (Inadmissible, Undecided):
        pass
    except (Exception, SystemExit):
        return Failure(traceback=format_failure(claim), inputs=inputs)
    return None


def _has_a_float_score(claim: SearchedClaim, case: Case) -> bool:
    """Say whether what is undefined was computed and thrown away, as by a guarded `np.where`."""
    if claim.settings.exact_only:
        return False
    return not math.isnan(score_case(claim, claim.space.map(to_float, case))[0])


def format_failure(claim: Claim) -> str:
    """Return the traceback being handled, from the claim's own frame on."""
    lines = traceback.format_exc().splitlines()
    first = next((i for i, line in enumerate(lines) if str(claim.file) in line), len(lines) - 1)
    return "\n".join(lines[first:])
