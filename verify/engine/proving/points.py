"""The points behind a proof: its own reading of the sides, held to their exact values.

A proof is about what the claim computed on symbols. That is the claim itself only if, at every
point, the symbolic sides come to the numbers that the claim computes there.

The points are an inner one of each shape, and corners, zeros and ties at the first and last shape.
An open size is tried at its least, at 2 and 3, and around each number below 9 that it is compared
with. These may exceed the declared sizes.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from instances.arithmetic import Array, Exact, lift, precision
from instances.domains import Box, Case, Sizes, Space
from instances.domains.base import Rng, Shape, Table
from instances.errors import TooManyTies, Undecided
from verify.claims import OpenConstantClaim, SearchedClaim
from verify.engine.checking.checker import Subject
from verify.engine.evaluating.certify import Status
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.evaluating.tracing import trace_as_at
from verify.engine.graph.building import whole_number
from verify.engine.graph.lengths import opened
from verify.engine.graph.nodes import Graph, walk
from verify.engine.graph.operations.table import widest
from verify.engine.graph.unrolling import Unrolling
from verify.engine.proving.branches import branching_as_floats
from verify.engine.searching.examine import Examiner

_BLENDED = 6
_DENOMINATOR = 1000
_MIXED_CORNERS = 6
_LARGEST_SIZE = 9


@dataclass(frozen=True)
class Point:
    """A case, and what a proof takes the claim's sides to be there."""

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


def points_of_graph(
    claim: SearchedClaim, subjects: Sequence[Subject], constant: Fraction | None
) -> list[Point]:
    """Evaluate some of a proof's graphs exactly: at plain points, corners, zeros and ties.

    Raises `Undecided` if, at one of them, symbols and floats take different branches.
    """
    space, rng, points = exact_version(claim).space, np.random.default_rng(0), list[Point]()
    chosen = {k: subjects[k] for k in (0, len(subjects) // 2, len(subjects) - 1)}
    for subject in chosen.values():
        least, small = _sizes_for(subject, 0), _sizes_for(subject, 2)
        # Unequal sizes tell axes apart, and a size at its least may empty a loop.
        others = [_sizes_for(subject, *turns) for turns in ((3, 2), (0, 3))]
        others += [_sizes_for(subject, k) for k in _thresholds(subject.graph)]
        distinct = {tuple(sizes.values()): sizes for sizes in (least, *others)}
        cases = [inner_point(space, sizes, rng) for sizes in distinct.values()]
        special = list(special_points(space, small, rng)) or [small]
        cases += (
            special
            if subject is subjects[-1] and subject.graph.hypotheses
            else special[:: 2 * len(chosen)]
        )
        read = [x for case in cases if (x := _read_at(subject.graph, case, constant))]
        # Where each size is 2 or more, floats enter every loop that symbols do.
        fitting = [x for x in read if x.case is not cases[0] or least == small]
        for point in sorted(fitting, key=lambda x: x.sides is None)[:1]:
            with branching_as_floats(claim, point.case, counting=False):
                trace_as_at(claim, dict(subject.sizes), point.case)
        points += read
    return points


def _sizes_for(subject: Subject, *turns: int) -> Sizes:
    """Return sizes in which the open ones take these values in turn, or else their least."""
    return {
        x: max(n.least, wanted) if (n := opened(size)) else size
        for (x, size), wanted in zip(subject.sizes.items(), itertools.cycle(turns))
    }


def _thresholds(graph: Graph) -> list[int]:
    """List sizes at and just past the numbers that the claim compares a size or a step with."""
    tests = (x for x in walk([*graph.hypotheses, *graph.sides]) if x.op in ("lt", "le", "eq", "ne"))
    ends = {whole_number(y) for x in tests if widest(x.args) == "index" for y in x.args}
    return sorted({k for end in ends if end for k in (end, end + 1) if 2 < k <= _LARGEST_SIZE})


def _read_at(graph: Graph, case: Case, constant: Fraction | None) -> Point | None:
    """Return a graph's reading of a case, unless exact arithmetic cannot settle it."""
    unrolling, sides = Unrolling(case), list[Array]()
    try:
        with precision():
            if not all(np.all(x) for h in graph.hypotheses for (x,) in unrolling.values([h])):
                return Point(case, None)
            for each in graph.conclusions:
                right = each.right if constant is None else each.right.args[1]
                sides += [side for pair in unrolling.values([each.left, right]) for side in pair]
    except (Undecided, ArithmeticError, TooManyTies):
        return None
    return Point(case, sides)


def misreading(examiner: Examiner, points: Sequence[Point]) -> str | None:
    """Say where the proof's reading parts from the claim, if it does.

    Each point is judged as any other case, so a witness or a failure goes into the findings.
    """
    claim, space = examiner.claim, examiner.space
    beyond = Examiner(claim)  # what is found at undeclared sizes is no counterexample
    has_a_constant = isinstance(claim, OpenConstantClaim)
    for point in points:
        declared = all(point.case[name] <= size.high for name, size in space.sizes.items())
        judge = examiner if declared and not has_a_constant else beyond
        outcome = judge.examine_exactly(point.case)
        if judge.findings.doubt is not None:
            return f"a point behind it could not be settled: {judge.findings.doubt}"
        if point.sides is None:
            agrees = outcome.status is Status.INADMISSIBLE
        else:
            holds = outcome.decided and (has_a_constant or not outcome.violations)
            agrees = holds and _has_the_sides(claim, point.case, point.sides, outcome.bits)
        if not agrees:
            return f"its reading of the claim differs from the exact one at {_brief(point.case)}"
    return None


def _has_the_sides(claim: SearchedClaim, case: Case, sides: Sequence[Array], bits: int) -> bool:
    version = exact_version(claim)
    with precision(bits):
        comparisons = version.compare(version.space.map(lift, case))
        exact = [np.asarray(lift(np.asarray(x))) for c in comparisons for x in (c.lhs, c.rhs)]
        ours, theirs = _entry_by_entry(sides), _entry_by_entry(exact)
        return len(ours) == len(theirs) and not any(
            _differ(read, value)
            for read, value in zip(ours, theirs, strict=True)
            if read is not None
        )


def _entry_by_entry(sides: Sequence[Array]) -> list[Exact | float]:
    """List each compared pair of entries. A proof may have one array for a list of comparisons."""
    pairs = zip(sides[::2], sides[1::2], strict=True)
    return [x for left, right in pairs for pair in np.broadcast(left, right) for x in pair]


def _differ(first: Exact | float, second: Exact | float) -> bool:
    """Whether two numbers certainly differ. A float is an infinity."""
    if isinstance(first, float) or isinstance(second, float):
        return bool(first != second)
    gap = (first - second).value
    return bool(gap > 0 or gap < 0)


def _brief(case: Case) -> str:
    numbers = [f"{name} = {x}" for name, x in case.items() if not np.ndim(x)]
    return ", ".join(numbers) or "a point of the domain"
