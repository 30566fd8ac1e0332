"""What one run of a claim on traced arrays assumed, required and decided."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from instances.arithmetic.tape import refuse
from verify.claims.comparisons import Inadmissible
from verify.engine.graph import binding
from verify.engine.graph.building import everywhere, implies, number, spread
from verify.engine.graph.exactly import evaluate
from verify.engine.graph.lengths import decided_by_sizes
from verify.engine.graph.nodes import Node, Statement, walk
from verify.engine.graph.operations import TABLE, apply
from verify.engine.graph.operations.shapes import broadcast
from verify.engine.loading.marks import current_line

MOST_NODES = 50_000
APPROXIMATE = "approximate"
"""Among what a run asked for, if the claim's own floats only approximate some step."""
_OPERATORS = ("add", "sub", "mul", "div", "pow", "neg", "lt", "le", "take", "sum", "einsum")

_current: ContextVar[Recording | None] = ContextVar("the run that is traced", default=None)


class Recording:
    """One path through a claim.

    At each branch on its data it takes the next of the `given` turns, and after them `True`.
    """

    def __init__(
        self, given: Sequence[bool] = (), most_turns: int = 0, *, for_proof: bool = False
    ) -> None:
        self._given, self._most_turns, self.for_proof = given, most_turns, for_proof
        self.oracle: Callable[[Node], bool] | None = None
        """If there is one, it says which way each branch goes."""
        self.steps: list[Statement] = []
        self.asked_for: set[str] = set()
        self.loops: list[Node] = []
        """The steps and choices of the open loops that the run is inside, outermost first."""
        self.at_edge: object = None
        """The open loop whose body is about to begin, or has just ended."""
        self.turns: dict[Node, bool] = {}
        self.hypotheses: list[Node] = []
        self.required: list[Node] = []
        self.executed: dict[Node, str] = {}
        """For a proof, each with the line that first computed it."""
        self.has_python_floats = False
        """Python's own floats raise where NumPy's give an infinity."""
        self.has_widened_integers = False
        """An open loop holds as a real what began as an integer."""
        self._finite: set[Node] = set()
        self._repeats = 0

    def note(self, node: Node) -> None:
        """Keep a node that the claim computed, with the condition on which that does not raise."""
        is_new = node not in self.executed
        # A loop that never ends may compute nothing new.
        self._repeats = 0 if is_new else self._repeats + 1
        if (len(self.executed) if is_new else self._repeats) >= MOST_NODES:
            refuse(f"it takes over {MOST_NODES:,} operations")
        if is_new:
            self.executed[node] = current_line() if self.for_proof else ""
        if node.op in ("div", "pow") and not node.shape:
            if self.may_be_pythons(*node.args):
                self.require_finite(node)
        elif node.op in TABLE and TABLE[node.op].raises:
            self.require_finite(node)

    def may_be_pythons(self, *operands: Node) -> bool:
        """Say whether an operator on these may be Python's own. A proof allows for any chance."""
        if any(x.shape for x in operands):
            return False
        return self.has_python_floats or (self.for_proof and not any(map(_is_numpys, operands)))

    def require_finite(self, node: Node) -> None:
        """Note that the claim raises unless the node is finite, or a hypothesis failed before."""
        if node not in self._finite:
            self._finite.add(node)
            self.require(apply("lt", apply("abs", node), number(float("inf"))))

    def require(self, holds: Node) -> None:
        """Note that the claim raises unless this holds, or a hypothesis failed before."""
        self.required.append(implies(everywhere(self.hypotheses), everywhere([holds])))

    @contextmanager
    def inside(self, variable: Node) -> Iterator[None]:
        """Inside, the run is in the body of the loop that has this step or choice."""
        self.loops.append(variable)
        yield
        self.loops.pop()

    def variables_of(self, step: Node) -> set[Node]:
        """Return the states of a loop on which its steps and its side conditions depend."""
        sides = [x for each in self.steps for x in (each.left, each.right)]
        found = (x for root in (*sides, *self.required) for x in binding.free_in(root))
        return {x for x in found if x.op == "carried" and x.args[0] is step}

    def close(self, variable: Node, states: Mapping[Node, Node]) -> None:
        """Make what was stated at one step of a loop hold at each. Requirements keep it free."""

        def at_each_step(x: Node) -> Node:
            x = binding.substituted(x, states)
            return binding.gathered(variable, x) if variable.op == "step" else x

        for k, each in enumerate(self.steps):
            if variable in binding.free_in(each.left) | binding.free_in(each.right):
                shape = broadcast(each.left.shape, each.right.shape)
                left, right = (at_each_step(spread(x, shape)) for x in (each.left, each.right))
                self.steps[k] = replace(each, left=left, right=right)
        self._finite.clear()  # in the next loop, the same node has other states
        self.required = [binding.substituted(x, states) if states else x for x in self.required]

    def decide(self, test: Node) -> bool:
        """Return the way that this path goes at a truth value."""
        if not test.varies:
            return bool(evaluate([test], {})[test])
        if (decided := decided_by_sizes(test)) is not None:
            return decided
        if self.loops:
            refuse("it branches inside a loop of open length")
        if self.oracle is not None:
            return self.turns.setdefault(test, self.oracle(test))
        if test not in self.turns:
            taken = len(self.turns)
            if taken >= self._most_turns:
                refuse("it branches on its data")
            self.turns[test] = self._given[taken] if taken < len(self._given) else True
        return self.turns[test]

    def assume(self, holds: Node) -> None:
        """Add a hypothesis, or raise `Inadmissible` if this path is known to miss it."""
        if self.loops:
            refuse("it states a hypothesis inside a loop of open length")
        if holds.varies and holds not in self.turns:
            self.hypotheses.append(holds)
        elif not self.decide(everywhere([holds])):
            raise Inadmissible


def _is_numpys(x: Node) -> bool:
    """Say whether a scalar is NumPy's for certain: an operator has brought an input into it."""
    reached = walk([x], lambda y: y.op not in (*_OPERATORS, "input"))
    return any(y.op == "input" and y.kind == "real" for y in reached)


@contextmanager
def recorded(recording: Recording) -> Iterator[None]:
    """Inside, traced arrays report to this recording."""
    token = _current.set(recording)
    try:
        yield
    finally:
        _current.reset(token)


def is_recording() -> bool:
    """Say whether a run is being traced."""
    return _current.get() is not None


def is_for_proof() -> bool:
    """Say whether a run is being traced for a proof."""
    return (recording := _current.get()) is not None and recording.for_proof


def in_open_loop() -> bool:
    """Say whether the run is in the body of a loop of open length."""
    return (recording := _current.get()) is not None and bool(recording.loops)


def current() -> Recording:
    """Return the recording of the run in progress."""
    return _current.get() or refuse("it keeps a value from an earlier call")
