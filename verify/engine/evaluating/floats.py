"""Scoring cases in floats. A score only proposes: it ranks cases and raises alarms."""

import contextlib
import math
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from instances.arithmetic import Array, to_float
from instances.domains import Case
from verify.claims import Comparison, SearchedClaim
from verify.claims.comparisons import Inadmissible, Relation, batch_of
from verify.engine.evaluating.batching import Batched, batched, why_not_batched
from verify.engine.evaluating.excess import NOISE, SKIPPED, excess_of
from verify.engine.graph.nodes import Node


@dataclass
class Scores:
    """How nearly each case of a batch fails."""

    excess: Array
    """(lhs - rhs) / (|lhs| + |rhs|) at the worst entry; SKIPPED; or NaN where floats failed."""
    ratio: Array
    """The greatest lhs / rhs of an inequality with rhs above a floor, or -inf."""
    misses: Array | None = None
    """By how much a case that is skipped misses its hypotheses, if the graph tells."""


class Scale(NamedTuple):
    """How small sides are scored."""

    damping: float = 0
    """As in `excess_of`."""
    floor: float = 1e-9
    """A smaller right side gives no ratio."""


_USUAL = Scale()


class _Entries(NamedTuple):
    """Sides of one relation. Their first axis runs over entries, and their second over cases."""

    lhs: Array
    relation: str
    rhs: Array
    against_zero: bool

    def excess(self, damping: float) -> Array:
        """Return each entry's excess.

        Against zero all that holds has an excess of -1, so it is given a slope to climb.
        """
        excess = excess_of(self.lhs, self.rhs, self.relation, damping)
        if not self.against_zero:
            return excess
        return np.where(excess == -1, 1 / (1 + self.rhs - self.lhs) - 1, excess)

    def ratios(self, floor: float) -> Array:
        return np.where(self.rhs > floor, self.lhs / self.rhs, -np.inf)


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Inside, neither NumPy nor a solver warns of the odd cases that a search tries."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        yield


def _sides(comparison: Comparison) -> tuple[Array, Array]:
    lhs, rhs = np.asarray(comparison.lhs), np.asarray(comparison.rhs)
    if "c" in (lhs.dtype.kind, rhs.dtype.kind):
        raise TypeError("The sides of a comparison are real numbers, not complex ones.")
    lhs, rhs = (x if x.dtype == float else np.asarray(to_float(x)) for x in (lhs, rhs))
    if lhs.shape != rhs.shape:
        lhs, rhs = np.broadcast_arrays(lhs, rhs)
    return lhs, rhs


def _is_about_a_sign(comparison: Comparison) -> bool:
    """Say whether one side is the literal zero, as in `at_least(gap, 0)`."""
    sides = comparison.lhs, comparison.rhs
    return any(type(x) in (int, float) and x == 0 for x in sides)


def _is_zero(side: Node) -> bool:
    return side.op == "const" and side.params == (0,)


def _scores(parts: Iterable[_Entries], admissible: Array, count: int, scale: Scale) -> Scores:
    excess, ratio = np.full(count, SKIPPED), np.full(count, -np.inf)
    for part in parts:
        if part.lhs.size:
            excess = np.maximum(excess, part.excess(scale.damping).max(axis=0))
            if part.relation != "==":
                ratio = np.fmax(ratio, part.ratios(scale.floor).max(axis=0))
    if admissible.all():
        return Scores(excess, ratio)
    return Scores(np.where(admissible, excess, SKIPPED), np.where(admissible, ratio, -np.inf))


def _score_by_graph(program: Batched, batch: Case, count: int, scale: Scale) -> Scores:
    values = program(batch)
    parts = (
        _Entries(
            lhs.reshape(-1, lhs.shape[-1]),
            each.relation,
            rhs.reshape(-1, rhs.shape[-1]),
            _is_zero(each.left) or _is_zero(each.right),
        )
        for each, (lhs, rhs) in zip(program.conclusions, values.sides, strict=True)
    )
    scores = _scores(parts, values.admissible, count, scale)
    if values.gaps and not values.admissible.all():
        scores.misses = values.misses()
    if not values.defined.all():
        scores.excess = np.where(values.defined, scores.excess, math.nan)
    return scores


def _score_as_declared(claim: SearchedClaim, batch: Case, count: int, scale: Scale) -> Scores:
    """Score a batch by one call of a function that says that it takes batches."""
    with batch_of(count) as admissible:
        comparisons = claim.compare(claim.space.map(np.copy, batch))
    parts = []
    for comparison in comparisons:
        lhs, rhs = (x.reshape(count if x.ndim else 1, -1).T for x in _sides(comparison))
        parts.append(_Entries(lhs, comparison.relation, rhs, _is_about_a_sign(comparison)))
    return _scores(parts, admissible, count, scale)


def _score_apart(claim: SearchedClaim, cases: list[Case], scale: Scale) -> Scores:
    """Run the claim on each case, and then score all their entries at once."""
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
        part = _Entries(lhs, relation, rhs, about_a_sign)
        np.maximum.at(excess, owners, part.excess(scale.damping))
        if relation != "==":
            np.fmax.at(ratio, owners, part.ratios(scale.floor))
    return Scores(excess, ratio)


def runs_in_batches(claim: SearchedClaim) -> bool:
    """Say whether many cases cost little more than one."""
    return claim.settings.batched or why_not_batched(claim) is None


def score_case(claim: SearchedClaim, case: Case) -> tuple[float, float]:
    """Return one case's excess and ratio, by the claim's own function."""
    with quietly():
        scores = _score_apart(claim, [claim.space.map(np.copy, case)], _USUAL)
    return scores.excess[0], scores.ratio[0]


def score_batch(
    claim: SearchedClaim, batch: Case, count: int, scale: Scale = _USUAL, *, in_turn: bool = False
) -> Scores:
    """Evaluate the claim in floats on each case, and return how nearly each one fails.

    Several cases go through its graph, or else in one call if it takes batches, or else one by
    one, as they do with `in_turn`. The claim is given copies, because it may write to its inputs.
    """
    space = claim.space
    with quietly():
        # One bad case, such as an index out of range, must not cost the others.
        with contextlib.suppress(Exception, Inadmissible):
            is_batch = count > 1 and not in_turn
            if is_batch and isinstance(program := batched(claim, space.sizes_of(batch)), Batched):
                return _score_by_graph(program, batch, count, scale)
            if claim.settings.batched and not in_turn:
                return _score_as_declared(claim, batch, count, scale)
        copies = {name: batch[name].copy() for name in space.tables}
        cases = [batch | {name: x[k, ...] for name, x in copies.items()} for k in range(count)]
        return _score_apart(claim, cases, scale)


def mixes_its_cases(claim: SearchedClaim) -> bool:
    """Say whether a claim that says it is batched scores a case differently in company."""
    space, count = claim.space, 16
    batch = space.sample(np.random.default_rng(0), space.largest(), count)
    try:
        with np.errstate(all="ignore"):
            together = _score_as_declared(claim, batch, count, _USUAL).excess
    except (Exception, Inadmissible):  # then its cases are scored apart
        return False
    apart = [score_case(claim, space.select(batch, k))[0] for k in range(count)]
    # A few may differ by rounding alone.
    return bool((~np.isclose(together, apart, atol=1e-6, equal_nan=True)).sum() > count / 4)


def worst_entry(claim: SearchedClaim, case: Case) -> tuple[float, Relation, float] | None:
    """Return the sides at which a case fails most in floats, by more than a solver's noise."""
    found = []
    with quietly(), contextlib.suppress(Exception, Inadmissible, SystemExit):
        for each in claim.compare(claim.space.map(np.copy, case)):
            lhs, rhs = map(np.ravel, _sides(each))
            excess = np.where(abs(lhs - rhs) > NOISE, excess_of(lhs, rhs, each.relation), 0)
            found += [
                (excess[k], (lhs[k], each.relation, rhs[k])) for k in np.flatnonzero(excess > NOISE)
            ]
    return max(found, key=lambda pair: pair[0])[1] if found else None


def violation_in_floats(claim: SearchedClaim, case: Case) -> float:
    """Return the excess of that entry, or 0 if there is none."""
    if (entry := worst_entry(claim, case)) is None:
        return 0
    with np.errstate(all="ignore"):  # a side may be infinite
        return float(excess_of(np.asarray(entry[0]), np.asarray(entry[2]), entry[1]))
