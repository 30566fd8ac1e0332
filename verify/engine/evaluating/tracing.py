"""From a claim to its expression graph, by running its exact copy on traced arrays.

A branch on the data is followed both ways, and the two graphs are joined by `where`. That is how
`and`, `or`, `0 < x < 1` and a short `if` are traced. A loop that ends when its data say so has too
many paths, and is refused.
"""

import contextlib
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace

from instances.arithmetic import precision
from instances.arithmetic.tape import refusals_standing, refuse
from instances.domains import Case, Sizes
from instances.errors import InvalidInput, Undecided
from verify.claims import SearchedClaim
from verify.claims.comparisons import OBSERVER, Comparison, Inadmissible
from verify.claims.steps import hearing_steps
from verify.engine.evaluating.certify import explain
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.graph.building import FALSE, as_kind, chosen, everywhere, implies
from verify.engine.graph.lengths import length_node, opened
from verify.engine.graph.nodes import Graph, Node, Statement, input_node
from verify.engine.graph.operations import apply
from verify.engine.graph.operations.shapes import broadcast
from verify.engine.graph.recording import Recording, recorded
from verify.engine.graph.traced import Traced, as_node
from verify.engine.graph.unrolling import Unrolling
from verify.engine.loading.marks import users_frame

MOST_PATHS = 24


class Untraceable(Undecided):
    """The claim has no expression graph. The message says why, and at which line."""


def trace(
    claim: SearchedClaim, sizes: Sizes, *, paths: int = MOST_PATHS, for_proof: bool = False
) -> Graph:
    """Return the claim's graph at these sizes, or raise `Untraceable`.

    A size that is left out is an input like any other. The graph is our reading of the claim.
    Whoever uses it holds it to the claim's own function.

    With `for_proof`, a size may be an open `Length`, and the graph has the claim's steps.
    """
    try:
        with precision():
            return _Explorer(exact_version(claim), sizes, paths, for_proof).after(())
    except (Exception, SystemExit) as error:
        raise Untraceable(explain(claim, error)) from error


def trace_version(version: SearchedClaim, sizes: Sizes) -> Graph:
    """Return the graph, with open sizes, of a claim that is an exact copy already."""
    return _Explorer(version, sizes, MOST_PATHS, for_proof=True).after(())


def trace_as_at(claim: SearchedClaim, sizes: Sizes, case: Case) -> None:
    """Trace for a proof along the one path that a case takes, for whoever watches the run."""
    recording, unrolling = Recording(for_proof=True), Unrolling(case)
    recording.oracle = lambda test: bool(next(unrolling.values([test]))[0])
    with precision():
        _Explorer(exact_version(claim), sizes, 1, for_proof=True).run(recording)


class _Explorer:
    def __init__(self, version: SearchedClaim, sizes: Sizes, paths: int, for_proof: bool) -> None:
        self._version, self._sizes, self._paths_left = version, sizes, paths
        self._for_proof = for_proof

    def after(self, given: Sequence[bool]) -> Graph:
        """Return the graph of the cases whose first branches go the given ways."""
        self._paths_left -= 1
        recording = Recording(given, len(given) + self._paths_left, for_proof=self._for_proof)
        graph, tests = self.run(recording), list(recording.turns)
        self._paths_left -= len(tests) - len(given)  # each is owed its other way
        for depth in reversed(range(len(given), len(tests))):
            self._paths_left += 1
            other = self.after([*given, *[True] * (depth - len(given)), False])
            graph = _joined(tests[depth], graph, other)
        return graph

    def run(self, recording: Recording) -> Graph:
        version, names = self._version, dict[Node, str]()
        conclusions: tuple[Statement, ...] = ()

        def note_names(*, assumed: bool) -> None:
            for name, value in _variables_of(version).items():
                if isinstance(value, Traced):
                    names.setdefault(value.node, name)

        def note_step(place: str, step: Comparison) -> None:
            recording.steps.append(replace(_statement(step), place=place))
            frame = users_frame()
            for name, value in frame.f_locals.items() if frame else ():
                if isinstance(value, Traced):
                    names.setdefault(value.node, name)

        token = OBSERVER.set(note_names)
        steps = hearing_steps(note_step) if self._for_proof else contextlib.nullcontext()
        try:
            with refusals_standing(), recorded(recording), steps:
                case: Case = {name: self._size(name) for name in version.space.sizes}
                for name, table in version.space.tables.items():
                    case[name] = Traced(input_node(name, table.shape(self._sizes)))
                conclusions = tuple(map(_statement, version.compare(case)))
        except Inadmissible:
            recording.hypotheses.append(FALSE)
        except (AssertionError, InvalidInput):  # an `assert`, or a check of the library's
            recording.required.append(apply("not", everywhere(recording.hypotheses)))
        finally:
            OBSERVER.reset(token)
        if recording.loops:
            refuse("it leaves a loop of open length early")
        return Graph(
            hypotheses=tuple(recording.hypotheses),
            conclusions=conclusions,
            required=tuple(recording.required),
            executed=tuple(recording.executed),
            names=names,
            steps=tuple(recording.steps),
            lines=recording.executed,
            asked_for=frozenset(recording.asked_for),
        )

    def _size(self, name: str) -> int | Traced:
        if name not in self._sizes:
            return Traced(input_node(name, (), "index"))
        length = opened(self._sizes[name])
        return Traced(length_node(length)) if length else self._sizes[name]


def _statement(comparison: Comparison) -> Statement:
    left, right = _real(comparison.lhs), _real(comparison.rhs)
    broadcast(left.shape, right.shape)  # sides that do not fit are the claim's error, so raise here
    return Statement(left, comparison.relation, right, comparison.kind)


def _real(side: object) -> Node:
    return as_kind(as_node(side), "real")


def _variables_of(version: SearchedClaim) -> Mapping[str, object]:
    frame = inspect.currentframe()
    while frame and frame.f_code is not version.function.__code__:
        frame = frame.f_back
    return frame.f_locals if frame else {}


def _joined(test: Node, if_true: Graph, if_false: Graph) -> Graph:
    """Return the graph that is the first where the test holds, and the second elsewhere."""

    def either(ours: Sequence[Node], theirs: Sequence[Node]) -> tuple[Node, ...]:
        negation = apply("not", test)
        return (
            *(x for x in ours if x in theirs),
            *(_provided(test, negation, x) for x in ours if x not in theirs),
            *(_provided(negation, test, x) for x in theirs if x not in ours),
        )

    def side(x: Node, y: Node) -> Node:
        if x.shape != y.shape:
            refuse("the shape of its conclusion depends on its data")
        return x if x is y else chosen(test, x, y)

    ours, theirs = if_true.conclusions, if_false.conclusions
    conclusions = ours or theirs
    if ours and theirs:
        if [x.relation for x in ours] != [x.relation for x in theirs]:
            refuse("which comparisons it returns depends on its data")
        conclusions = tuple(
            replace(x, left=side(x.left, y.left), right=side(x.right, y.right))
            for x, y in zip(ours, theirs, strict=True)
        )
    elif conclusions and not _ends_early(if_false if ours else if_true):
        refuse("which comparisons it returns depends on its data")
    return Graph(
        either(if_true.hypotheses, if_false.hypotheses),
        conclusions,
        either(if_true.required, if_false.required),
        tuple(dict.fromkeys(if_true.executed + if_false.executed)),
        {**if_false.names, **if_true.names},
        tuple(dict.fromkeys(if_true.steps + if_false.steps)),  # a step is used only once proved
        {**if_false.lines, **if_true.lines},
        if_true.asked_for | if_false.asked_for,
    )


def _provided(premise: Node, negation: Node, condition: Node) -> Node:
    """Return the truth value that the condition holds if the premise does."""
    return negation if condition is FALSE else implies(premise, everywhere([condition]))


def _ends_early(graph: Graph) -> bool:
    """Say whether a graph with no conclusions misses a hypothesis or raises, as against returns."""
    return bool(graph.hypotheses or graph.required)
