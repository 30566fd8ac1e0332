"""Scoring cases in floats. A score only proposes: it ranks cases and raises alarms."""

import math
from dataclasses import dataclass

import numpy as np

from instances.arithmetic import Array, to_float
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


def excess_of(lhs: Array, rhs: Array, relation: str, damping: float = 0) -> Array:
    """`damping` is added to the divisor, so that of two equal ratios the larger gap scores more."""
    scale, gap = np.abs(lhs) + np.abs(rhs), np.abs(lhs - rhs) if relation == "==" else lhs - rhs
    tie = 2 * ALARM if relation == "<" else 0
    excess = np.where(np.abs(gap) < _ROUNDING, tie, gap / (scale + damping))
    if np.isinf(scale).any():
        excess = np.where(np.isinf(scale), np.where(lhs == rhs, tie, np.sign(gap)), excess)
    return np.where((scale < 1000 * _ROUNDING) & (excess <= 0), NOTHING_TO_COMPARE, excess)


def _sides(comparison: Comparison) -> tuple[Array, Array]:
    lhs, rhs = np.asarray(comparison.lhs), np.asarray(comparison.rhs)
    if "c" in (lhs.dtype.kind, rhs.dtype.kind):
        raise TypeError("The sides of a comparison are real numbers, not complex ones.")
    lhs, rhs = (x if x.dtype == float else np.asarray(to_float(x)) for x in (lhs, rhs))
    if lhs.shape != rhs.shape:
        lhs, rhs = np.broadcast_arrays(lhs, rhs)
    return lhs, rhs


def _is_about_a_sign(comparison: Comparison) -> bool:
    """Whether one side is the literal zero, as in `at_least(gap, 0)`."""
    sides = comparison.lhs, comparison.rhs
    return any(type(x) in (int, float) and x == 0 for x in sides)


def _with_a_slope(excess: Array, lhs: Array, rhs: Array) -> Array:
    """Against zero, all that holds has an excess of -1, which would leave nothing to climb."""
    return np.where(excess == -1, 1 / (1 + rhs - lhs) - 1, excess)


def _ratios(lhs: Array, rhs: Array) -> Array:
    return np.where(rhs > 1e-9, lhs / rhs, -np.inf)


def _score_together(claim: SearchedClaim, batch: Case, count: int, damping: float) -> Scores:
    excess, ratio = np.full(count, SKIPPED), np.full(count, -np.inf)
    with batch_of(count) as admissible:
        comparisons = claim.compare(claim.space.map(np.copy, batch))
    for comparison in comparisons:
        lhs, rhs = _sides(comparison)
        if lhs.size:
            rows = count if lhs.ndim else 1
            lhs, rhs = lhs.reshape(rows, -1), rhs.reshape(rows, -1)
            entries = excess_of(lhs, rhs, comparison.relation, damping)
            if _is_about_a_sign(comparison):
                entries = _with_a_slope(entries, lhs, rhs)
            excess = np.maximum(excess, entries.max(axis=1))
            if comparison.relation != "==":
                ratio = np.fmax(ratio, _ratios(lhs, rhs).max(axis=1))
    return Scores(np.where(admissible, excess, SKIPPED), np.where(admissible, ratio, -np.inf))


def _score_apart(claim: SearchedClaim, cases: list[Case], damping: float) -> Scores:
    """The claim runs on each case, and all their entries are then scored at once."""
    excess, ratio = np.full(len(cases), SKIPPED), np.full(len(cases), -np.inf)
    entries: dict[tuple[str, bool], list[tuple[int, Array, Array]]] = {}
    for index, case in enumerate(cases):
        try:
            for comparison in claim.compare(case):
                lhs, rhs = _sides(comparison)
                kind = comparison.relation, _is_about_a_sign(comparison)
                entries.setdefault(kind, []).append((index, lhs, rhs))
        except Inadmissible:
            pass
        except (Exception, SystemExit):  # looked at again, with care, by the caller
            excess[index] = math.nan
    for (relation, about_a_sign), rows in entries.items():
        indices, left, right = zip(*rows, strict=True)
        owners = np.repeat(indices, [side.size for side in left])
        lhs, rhs = np.concatenate(left, axis=None), np.concatenate(right, axis=None)
        scores = excess_of(lhs, rhs, relation, damping)
        np.maximum.at(excess, owners, _with_a_slope(scores, lhs, rhs) if about_a_sign else scores)
        if relation != "==":
            np.fmax.at(ratio, owners, _ratios(lhs, rhs))
    return Scores(excess, ratio)


def runs_in_batches(claim: SearchedClaim) -> bool:
    """Whether many cases cost little more than one."""
    return claim.settings.batched


def score_case(claim: SearchedClaim, case: Case) -> tuple[float, float]:
    with np.errstate(all="ignore"):
        scores = _score_apart(claim, [claim.space.map(np.copy, case)], 0)
    return scores.excess[0], scores.ratio[0]


def score_batch(claim: SearchedClaim, batch: Case, count: int, damping: float = 0) -> Scores:
    """The claim is given copies, because it may write to its inputs."""
    with np.errstate(all="ignore"):
        if claim.settings.batched:
            try:
                return _score_together(claim, batch, count, damping)
            except (Exception, Inadmissible):  # one bad case must not cost the others
                pass
        copies = {name: batch[name].copy() for name in claim.space.tables}
        cases = [batch | {name: x[k, ...] for name, x in copies.items()} for k in range(count)]
        return _score_apart(claim, cases, damping)


def mixes_its_cases(claim: SearchedClaim) -> bool:
    """Whether a claim that says it is batched scores a case differently in company."""
    space, count = claim.space, 16
    batch = space.sample(np.random.default_rng(0), space.largest(), count)
    together = score_batch(claim, batch, count).excess
    apart = [score_case(claim, space.select(batch, k))[0] for k in range(count)]
    # A few may differ by rounding alone.
    return bool((~np.isclose(together, apart, atol=1e-6, equal_nan=True)).sum() > count / 4)
