"""What one run of a claim on traced arrays assumed, required and decided."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from instances.arithmetic.tape import refuse
from verify.claims.comparisons import Inadmissible
from verify.engine.graph.building import everywhere, implies, number
from verify.engine.graph.exactly import evaluate
from verify.engine.graph.nodes import Node
from verify.engine.graph.operations import TABLE, apply

MOST_NODES = 50_000

_current: ContextVar[Recording | None] = ContextVar("the run that is traced", default=None)


class Recording:
    """One path through a claim.

    At each branch on its data it takes the next of the `given` turns, and after them `True`.
    """

    def __init__(self, given: Sequence[bool] = (), most_turns: int = 0) -> None:
        self._given, self._most_turns = given, most_turns
        self.turns: dict[Node, bool] = {}
        self.hypotheses: list[Node] = []
        self.required: list[Node] = []
        self.executed: dict[Node, None] = {}
        self.has_python_floats = False
        """Python's own floats raise where NumPy's give an infinity."""

    def note(self, node: Node) -> None:
        """Keep a node that the claim computed, with the condition on which that does not raise."""
        if node in self.executed:
            return
        if len(self.executed) >= MOST_NODES:
            refuse(f"it takes over {MOST_NODES:,} operations")
        self.executed[node] = None
        may_be_pythons = self.has_python_floats and not node.shape and node.op in ("div", "pow")
        if may_be_pythons or (node.op in TABLE and TABLE[node.op].raises):
            self.require_finite(node)

    def require_finite(self, node: Node) -> None:
        """Note that the claim raises unless the node is finite, or a hypothesis failed before."""
        finite = everywhere([apply("lt", apply("abs", node), number(float("inf")))])
        self.required.append(implies(everywhere(self.hypotheses), finite))

    def decide(self, test: Node) -> bool:
        """Return the way that this path goes at a truth value."""
        if not test.varies:
            return bool(evaluate([test], {})[test])
        if test not in self.turns:
            taken = len(self.turns)
            if taken >= self._most_turns:
                refuse("it branches on its data")
            self.turns[test] = self._given[taken] if taken < len(self._given) else True
        return self.turns[test]

    def assume(self, holds: Node) -> None:
        """Add a hypothesis, or raise `Inadmissible` if this path is known to miss it."""
        if holds.varies and holds not in self.turns:
            self.hypotheses.append(holds)
        elif not self.decide(everywhere([holds])):
            raise Inadmissible


@contextmanager
def recorded(recording: Recording) -> Iterator[None]:
    """Inside, traced arrays report to this recording."""
    token = _current.set(recording)
    try:
        yield
    finally:
        _current.reset(token)


def is_recording() -> bool:
    return _current.get() is not None


def current() -> Recording:
    """Return the recording of the run in progress."""
    return _current.get() or refuse("it keeps a value from an earlier call")
