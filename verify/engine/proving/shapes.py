"""Proof by shape: an identity holds for all inputs of a shape if its two polynomials agree."""

import itertools
import math
from collections.abc import Hashable, Sequence

import numpy as np

from instances.arithmetic import Array, Polynomial, precision
from instances.arithmetic.tape import refusals_standing, refuse
from instances.domains import Case, Sizes
from instances.errors import Undecided
from verify.claims import SearchedClaim
from verify.claims.kinds import Generalise, Induction
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.evaluating.fixed_mdp import Fixed
from verify.engine.evaluating.tracing import trace
from verify.engine.graph.nodes import Graph, input_node
from verify.engine.graph.traced import Traced
from verify.engine.proving.outcome import Proof, ranges, showing_obstacles
from verify.engine.proving.points import Point, inner_point, special_points
from verify.engine.proving.polynomials import Polynomials
from verify.engine.proving.symbolic_run import EVERY_HORIZON, NOT_FREE, check_inductions, watched

_MAX_SHAPES = 2_000
_MAX_SYMBOLS = 2_000
_WORK = 5_000_000
"""Products of terms, over all shapes; ten times as many where a proof was asked for."""


@showing_obstacles
def prove(claim: SearchedClaim) -> Proof:
    """Expand the claim's graph at each shape, up to those that its settings name."""
    limits, space = claim.settings.prove_up_to or {}, exact_version(claim).space
    # A twin or a regime keeps the claim's limits, and may have other ranges.
    highs = {
        name: min(max(limits.get(name, size.high), size.low), size.high)
        for name, size in space.sizes.items()
    }
    shapes = math.prod(highs[name] - size.low + 1 for name, size in space.sizes.items())
    if shapes > _MAX_SHAPES or space.entries(highs) > _MAX_SYMBOLS:
        return Proof(obstacle="the domain is too large")
    work, rng = _WORK * (10 if limits else 1), np.random.default_rng(0)
    points: list[Point] = []
    ends: list[tuple[Polynomials, list[Array]]] = []
    proved = by_induction = 0
    for sizes in space.shapes(highs):
        general, case = Polynomials(space, sizes, work), inner_point(space, sizes, rng)
        graph, inductions = _traced(claim, sizes, case)
        sides = _identities(graph, general)
        if not any(np.broadcast(*pair).size for pair in zip(sides[::2], sides[1::2], strict=True)):
            points.append(Point(case, None))
            continue
        if not _agree(sides):
            return Proof(counter_shape=sizes, obstacle=f"the polynomials differ at {sizes}")
        with precision():
            points.append(Point(case, general.at(case, sides)))
        if inductions:
            _check_steps(claim, Polynomials(space, sizes, work), case)
        ends[1:] = [(general, sides)]
        proved, by_induction = proved + 1, by_induction + bool(inductions)
        work = general.ring.work_left
    if not proved:
        return Proof(obstacle="no shape is admissible")
    with precision():
        for general, sides in ends:
            cases = special_points(space, general.sizes, rng)
            points += [Point(case, general.at(case, sides)) for case in cases]
    scope = ranges(space, highs) + (", where its hypotheses hold" if proved < shapes else "")
    every = f"every input of each shape with {scope}" if scope else "every input"
    notes = [scope or "every input"]
    if any(isinstance(table, Fixed) for table in space.tables.values()):
        notes, every = ["this MDP"], "every other input, on this MDP"
        notes += [scope] if scope else []
    if by_induction == proved:
        notes, every = [*notes, "every horizon"], every + EVERY_HORIZON
    return Proof("; ".join(notes), f"The sides are one polynomial for {every}", points)


def _traced(
    claim: SearchedClaim, sizes: Sizes, like: Case, generalise: Generalise = list
) -> tuple[Graph, list[Induction]]:
    with watched(claim, like, generalise) as inductions:
        graph = trace(claim, sizes, paths=1)
    if graph.conclusions:
        check_inductions([each.kind for each in graph.conclusions], inductions)
    return graph, inductions


def _identities(graph: Graph, general: Polynomials) -> list[Array]:
    if any(each.relation != "==" for each in graph.conclusions):
        raise Undecided("the conclusion is not an identity at every shape")
    with precision(), refusals_standing():
        return general.sides_of(graph)


def _agree(sides: Sequence[Array]) -> bool:
    with precision():
        return all(
            (x - y).is_zero() if Polynomial in (type(x), type(y)) else x == y
            for lhs, rhs in zip(sides[::2], sides[1::2], strict=True)
            for x, y in np.broadcast(lhs, rhs)
        )


def _check_steps(claim: SearchedClaim, general: Polynomials, case: Case) -> None:
    """Raise `Undecided` unless each step holds from every state of one unchanging shape."""
    names = (f"state {number}" for number in itertools.count())

    def generalise(at: Sequence[object]) -> list[Traced]:
        entries = [
            _input_behind(x, general.sizes)
            for part in at
            for x in np.ravel(np.asarray(part, object))
        ]
        if len(set(entries)) < len(entries):
            refuse(NOT_FREE)
        return [Traced(input_node(next(names), np.asarray(part, object).shape)) for part in at]

    graph, inductions = _traced(claim, general.sizes, case, generalise)
    for induction in inductions:
        for parts in zip(induction.start, induction.before, induction.after, strict=True):
            if len({np.shape(part) for part in parts}) > 1:
                raise Undecided("the state of its induction changes its shape")
    if not _agree(_identities(graph, general)):
        raise Undecided("the step of its induction was shown from `at`, and not from every state")


def _input_behind(entry: object, sizes: Sizes) -> Hashable:
    """Return what tells this entry of an input from every other; refuse anything else."""
    if not isinstance(entry, Traced):
        return entry if type(entry) is int and entry in sizes.values() else refuse(NOT_FREE)
    source = entry.node
    while source.op == "take" and not source.args[1].varies:
        source = source.args[0]
    return entry.node if source.op == "input" else refuse(NOT_FREE)


def is_zero_by_construction(claim: SearchedClaim) -> bool:
    """Say whether every side is certainly zero with nothing to cancel, as in `equal(0 * x, 0)`."""
    if not claim.space.domains:  # a closed form, unless zeros are all that the function holds
        code = claim.function.__code__
        numbers = [x for x in code.co_consts if isinstance(x, int | float)]
        return len(code.co_names) == 1 and not any(numbers)
    try:
        space = exact_version(claim).space
        has_axes = any(table.axes for table in space.tables.values())
        for sizes in (space.smallest(), space.largest()):
            if space.entries(sizes) > _MAX_SYMBOLS:
                return False
            graph = trace(claim, sizes if has_axes else {}, paths=1)
            with precision(), refusals_standing():
                sides = Polynomials(space, sizes, _WORK).sides_of(graph)
            entries = [x for side in sides for x in side.flat]
            if not entries or not all(
                x.hollow if isinstance(x, Polynomial) else not x for x in entries
            ):
                return False
    except (Exception, SystemExit):  # polynomials cannot follow it, so cannot tell
        return False
    return True
