"""Scoring cases in floats. A score only proposes: it ranks cases and raises alarms."""

import math
from dataclasses import dataclass

import numpy as np

from instances.arithmetic import Array
from instances.domains import Case
from verify.claims import Comparison, SearchedClaim
from verify.claims.comparisons import Inadmissible, batch_of

ALARM = 1e-9
SKIPPED = -math.inf
NOTHING_TO_COMPARE = -1.5
"""Below every other score, which lies in [-1, 1]: a climb must not settle on 0 <= 0."""
_ROUNDING = 1e-12
"""Sides that differ by less count as tied, and sides a thousand times that as zero."""


@dataclass
class Scores:
    excess: Array
    """(lhs - rhs) / (|lhs| + |rhs|) at the worst entry; SKIPPED; or NaN where floats failed."""
    ratio: Array
    """The greatest lhs / rhs of an inequality with rhs > 0, or -inf."""


def excess_of(lhs: Array, rhs: Array, relation: str) -> Array:
    scale, gap = np.abs(lhs) + np.abs(rhs), np.abs(lhs - rhs) if relation == "==" else lhs - rhs
    excess = np.where(np.abs(gap) < _ROUNDING, 0, gap / scale)
    if np.isinf(scale).any():
        excess = np.where(np.isinf(scale), np.where(lhs == rhs, 0, np.sign(gap)), excess)
    return np.where((scale < 1000 * _ROUNDING) & (excess <= 0), NOTHING_TO_COMPARE, excess)


def _reduce(comparisons: list[Comparison], count: int) -> tuple[Array, Array]:
    excess, ratio = np.full(count, SKIPPED), np.full(count, -np.inf)
    for comparison in comparisons:
        sides = np.asarray(comparison.lhs), np.asarray(comparison.rhs)
        if np.iscomplexobj(sides[0]) or np.iscomplexobj(sides[1]):
            raise TypeError("The sides of a comparison are real numbers, not complex ones.")
        lhs, rhs = np.broadcast_arrays(*(np.asarray(side, dtype=float) for side in sides))
        if lhs.size:
            rows = count if lhs.ndim else 1
            lhs, rhs = lhs.reshape(rows, -1), rhs.reshape(rows, -1)
            excess = np.maximum(excess, excess_of(lhs, rhs, comparison.relation).max(axis=1))
            if comparison.relation == "<=":
                ratio = np.fmax(ratio, np.where(rhs > 1e-9, lhs / rhs, -np.inf).max(axis=1))
    return excess, ratio


def score_case(claim: SearchedClaim, case: Case) -> tuple[float, float]:
    try:
        with np.errstate(all="ignore"):
            # Copies, because a claim may write to its inputs.
            excess, ratio = _reduce(claim.compare(claim.space.map(np.copy, case)), 1)
    except Inadmissible:
        return SKIPPED, -math.inf
    except (Exception, SystemExit):  # looked at again, with care, by the caller
        return math.nan, -math.inf
    return excess[0], ratio[0]


def score_batch(claim: SearchedClaim, batch: Case, count: int) -> Scores:
    if claim.settings.batched:
        try:
            with np.errstate(all="ignore"), batch_of(count) as admissible:
                excess, ratio = _reduce(claim.compare(claim.space.map(np.copy, batch)), count)
            return Scores(
                np.where(admissible, excess, SKIPPED), np.where(admissible, ratio, -np.inf)
            )
        except (Exception, Inadmissible):  # one bad case must not cost the others
            pass
    singles = [score_case(claim, claim.space.select(batch, index)) for index in range(count)]
    return Scores(*np.array(singles).T)
