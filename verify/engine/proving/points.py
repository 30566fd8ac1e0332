"""The points behind a proof: its own reading of the sides, held to their exact values.

A proof is about what the claim computed on symbols. That is the claim itself only if, at every
point, the symbolic sides come to the numbers that the claim computes there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from instances.arithmetic import Array, Exact, lift, precision
from instances.domains import Box, Case, Sizes, Space
from instances.domains.base import Rng, Shape, Table
from verify.claims import SearchedClaim
from verify.engine.evaluating.certify import Status
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.searching.examine import Examiner

_BLENDED = 6
_DENOMINATOR = 1000
_MIXED_CORNERS = 6


@dataclass(frozen=True)
class Point:
    case: Case
    sides: Sequence[Array] | None
    """Each comparison's left and right side, with None for an entry that was not evaluated.

    None in place of them all says that the proof took the case to miss a hypothesis.
    """


def inner_point(space: Space, sizes: Sizes, rng: Rng) -> Case:
    """A case of fractions with no special structure: a blend of samples, as domains are convex."""
    weights = rng.dirichlet(np.ones(_BLENDED))
    case: Case = dict(sizes)
    for name, table in space.tables.items():
        samples = table.sample(rng, (_BLENDED, *table.shape(sizes)))
        case[name] = _plain(table, np.tensordot(weights, samples, axes=1))
    return case


def special_points(space: Space, sizes: Sizes, rng: Rng) -> Iterator[Case]:
    """Cases of fractions at corners, zeros and ties: first all inputs alike, then mixed."""
    if not space.tables:
        return
    levels = ("low", "high", "0", "1/2", "1")
    alike = [[level] * len(space.tables) for level in levels]
    mixed = rng.choice(["low", "high", "0", "any"], size=(_MIXED_CORNERS, len(space.tables)))
    for picks in (*alike, *mixed, ["any"] * len(space.tables)):
        tables = zip(space.tables.items(), picks, strict=True)
        yield sizes | {name: _at(t, t.shape(sizes), pick, rng) for (name, t), pick in tables}


def _at(table: Table, shape: Shape, level: str, rng: Rng) -> Array:
    """A Box filled with one level; otherwise a structured sample, such as a simplex's vertex."""
    if type(table) is not Box or level == "any":
        return _plain(table, table.sample(rng, (1, *shape))[0, ...])
    value = table.low if level == "low" else table.high if level == "high" else Fraction(level)
    return np.full(shape, min(max(value, table.low), table.high), dtype=object)


def _plain(table: Table, floats: Array) -> Array:
    return table.rounded(table.rationalise(floats), _DENOMINATOR)


def misreading(examiner: Examiner, points: Sequence[Point]) -> str | None:
    """Say where the proof's reading parts from the claim, if it does.

    Each point is judged as any other case, so a witness or a failure goes into the findings.
    """
    claim, space = examiner.claim, examiner.space
    beyond = Examiner(claim)  # what is found at undeclared sizes is no counterexample
    for point in points:
        declared = all(point.case[name] <= size.high for name, size in space.sizes.items())
        judge = examiner if declared else beyond
        outcome = judge.examine_exactly(point.case)
        if judge.findings.doubt is not None:
            return f"a point behind it could not be settled: {judge.findings.doubt}"
        if point.sides is None:
            agrees = outcome.status is Status.INADMISSIBLE
        else:
            holds = outcome.decided and not outcome.violations
            agrees = holds and _has_the_sides(claim, point.case, point.sides, outcome.bits)
        if not agrees:
            return f"its reading of the claim differs from the exact one at {_brief(point.case)}"
    return None


def _has_the_sides(claim: SearchedClaim, case: Case, sides: Sequence[Array], bits: int) -> bool:
    version = exact_version(claim)
    with precision(bits):
        comparisons = version.compare(version.space.map(lift, case))
        exact = [np.asarray(lift(np.asarray(x))) for c in comparisons for x in (c.lhs, c.rhs)]
        return [x.shape for x in exact] == [np.shape(side) for side in sides] and not any(
            _differ(read, value)
            for side, values in zip(sides, exact, strict=True)
            for read, value in zip(np.ravel(side), values.flat, strict=True)
            if read is not None
        )


def _differ(first: Exact | float, second: Exact | float) -> bool:
    """Whether two numbers certainly differ. A float is an infinity."""
    if isinstance(first, float) or isinstance(second, float):
        return bool(first != second)
    gap = (first - second).value
    return bool(gap > 0 or gap < 0)


def _brief(case: Case) -> str:
    numbers = [f"{name} = {x}" for name, x in case.items() if not np.ndim(x)]
    return ", ".join(numbers) or "a point of the domain"
