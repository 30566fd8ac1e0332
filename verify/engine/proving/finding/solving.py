"""Choosing among the columns: a linear program at one point, then exact multipliers for all."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence

import highspy
import numpy as np

from verify.engine.checking.coefficients import Ratio, Region
from verify.engine.checking.rules import Goal
from verify.engine.checking.terms import Monomial, Term
from verify.engine.proving.finding.columns import Column, Frontier, Point, Vector

Sum = list[tuple[Ratio, Column]]

_TRIES = 4
_FIRST_COLUMNS = 24
_GROWTH = 1.5
_OPTIONS: dict[str, bool | float | str] = {
    "output_flag": False,
    "solver": "simplex",
    "simplex_iteration_limit": 3000,
    "primal_feasibility_tolerance": 1e-9,
}


def sample_points(region: Region) -> list[Point]:
    """Return generic points that meet the hypotheses. The later ones lie near the ends."""
    draw = random.Random(0)

    def place(k: int, share: float) -> float:
        low, high = map(float, region.ranges[k])
        return low + (high - low) * share if high < math.inf else low + 3 * share / (1.03 - share)

    count = len(region.ranges)
    shares = [[0.61 - 0.07 * (k % 7) for k in range(count)]]
    shares += [[draw.uniform(0.1, 0.9) for _ in range(count)] for _ in range(4 * len(region.known))]
    shares += [
        [draw.choice((0.004, 0.4, 0.96)) + 0.03 * draw.random() for _ in range(count)]
        for _ in range(12 * count)
    ]
    points = [Point(list(itertools.starmap(place, enumerate(each))) or [0.0]) for each in shares]
    admissible = [x for x in points if all(x.of(Ratio(known)) > 0 for known, _ in region.known)]
    return admissible or points[:1]


def _cancellable(vectors: Sequence[Vector], goal: Vector) -> list[int]:
    """List the columns each of whose monomials something else can cancel."""
    live = list(range(len(vectors)))
    while True:
        offered = {(m, x > 0) for k in live for m, x in vectors[k].items()}
        wanted = {(m, x > 0) for m, x in goal.items()}
        if not wanted <= offered:
            return []
        offered |= {(m, not sign) for m, sign in wanted}
        kept = [k for k in live if all((m, x < 0) in offered for m, x in vectors[k].items())]
        if len(kept) == len(live):
            return live
        live = kept


def _support(vectors: Sequence[Vector], goal: Vector, costs: Sequence[float]) -> list[int] | None:
    """Return the columns of a cheapest combination that gives the goal, with no negative weight."""
    rows: dict[Monomial, int] = {}
    model = highspy.HighsLp()
    model.a_matrix_.index_ = [rows.setdefault(m, len(rows)) for vector in vectors for m in vector]
    model.a_matrix_.value_ = [x for vector in vectors for x in vector.values()]
    model.a_matrix_.start_ = [0, *itertools.accumulate(map(len, vectors))]
    model.num_col_, model.num_row_ = len(vectors), len(rows)
    model.col_cost_, model.col_lower_ = np.array(costs), np.zeros(len(vectors))
    model.col_upper_ = np.full(len(vectors), math.inf)
    scale = max(map(abs, goal.values()), default=1)
    model.row_lower_ = model.row_upper_ = np.array([goal.get(m, 0) / scale for m in rows])
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    for name, value in _OPTIONS.items():
        solver.setOptionValue(name, value)
    solver.passModel(model)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return [k for k, x in enumerate(solver.getSolution().col_value) if x > 1e-10]


def _multipliers(goal: Term, columns: Sequence[Column]) -> Sum | None:
    """Return exact multipliers with which the columns give the goal, by Gaussian elimination."""
    basis: list[tuple[Monomial, Term, dict[int, Ratio]]] = []

    def reduced(term: Term, made_of: dict[int, Ratio]) -> tuple[Term, dict[int, Ratio]]:
        for pivot, row, parts in basis:
            if pivot in term.parts:
                k = -term.parts[pivot] / row.parts[pivot]
                goal.algebra.spend(2 * len(row.parts) + len(parts))
                term += row * k
                made_of = made_of | {j: c * k + made_of.get(j, 0) for j, c in parts.items()}
        return term, made_of

    for j, column in enumerate(columns):
        row, parts = reduced(column.term, {j: goal.algebra.region.one})
        if row:
            basis.append((min(row.parts, key=lambda m: len(row.parts[m].key)), row, parts))
    rest, parts = reduced(goal, {})
    return None if rest else [(-c, columns[j]) for j, c in sorted(parts.items()) if c]


def _is_strict(goal: Goal, column: Column) -> bool:
    return column.offer.fact.relation == ">" and goal.theory.is_positive(column.weight)


def _faults(goal: Goal, lines: Sum) -> Iterator[Ratio]:
    """Yield the multipliers that may be negative or infinite."""
    region = goal.theory.region
    for c, column in lines:
        if column.offer.fact.relation == "=":
            if not region.is_finite(c):
                yield region.one
        elif not region.is_nonnegative(c):
            yield c
    if goal.relation == ">" and not any(
        _is_strict(goal, x) and region.is_positive(c) for c, x in lines
    ):
        yield region.one


def _plainest(
    goal: Goal, vectors: Sequence[Vector], wanted: Vector, columns: Sequence[Column]
) -> Sum | None:
    """Return a sum with short weights. The least multipliers tend to unroll a recursion."""
    support = _support(vectors, wanted, [4.0 ** len(x.weight) for x in columns])
    lines = _multipliers(goal.term, [columns[k] for k in support or ()])
    return None if lines is None or any(True for _ in _faults(goal, lines)) else lines


def _choose(frontier: Frontier, points: Sequence[Point]) -> Sum | None:
    goal, draw = frontier.goal, random.Random(len(frontier.columns))
    for attempt in range(_TRIES):
        wanted = frontier.point.vector(goal.term)
        live = _cancellable(frontier.vectors, wanted)
        vectors, columns = [frontier.vectors[k] for k in live], [frontier.columns[k] for k in live]
        goal.theory.spend(
            len(frontier.vectors) // 2 + (150 + sum(map(len, vectors)) if live else 0)
        )
        costs = [draw.random() ** 3 + 0.01 if attempt > 1 else 1.0 for _ in live]
        if goal.relation == ">":
            costs = [
                -1e3 if _is_strict(goal, x) else cost
                for x, cost in zip(columns, costs, strict=True)
            ]
        if not live or (support := _support(vectors, wanted, costs)) is None:
            return None
        lines = _multipliers(goal.term, [columns[k] for k in support])
        faults = list(_faults(goal, lines)) if lines is not None else []
        if lines is not None and not faults:
            return min(lines, _plainest(goal, vectors, wanted, columns) or lines, key=len)
        # It holds at this point by a coincidence. Go to where a multiplier is most wrong.
        worst = min(points, key=lambda point: min((point.of(c) for c in faults), default=0))
        if any(worst.of(c) < 0 for c in faults):
            frontier.move_to(worst)
    return None


def find_sum(
    frontier: Frontier, points: Sequence[Point], most: int, more: Callable[[Frontier], None]
) -> Sum | None:
    """Return the goal as a sum of at most this many columns. `more` adds those of other kinds."""
    count = float(_FIRST_COLUMNS)
    while True:
        frontier.grow(min(count, most))
        more(frontier)
        if (lines := _choose(frontier, points)) is not None:
            return lines
        if not frontier.demands or len(frontier.columns) >= most:
            return None
        count = len(frontier.columns) * _GROWTH
