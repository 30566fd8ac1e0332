"""The expression graph of a claim: arrays, each made from earlier ones by one operation.

Equal expressions are one object, so nodes compare and hash by identity. An axis in `params` is
never negative. Entrywise operations broadcast as NumPy's do. Reals and indices mix freely in
arithmetic; a truth value enters it only through `cast`. Softmax, norms, means and the like are
written in the operations of the table, and a fold must refuse an operation that it does not know.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeVar

from verify.claims.comparisons import Relation

Value = TypeVar("Value")
Kind: TypeAlias = Literal["real", "bool", "index"]
Shape: TypeAlias = tuple[int, ...]
"""In a graph for a proof, an entry may be an open `lengths.Length`."""
Params: TypeAlias = tuple[Hashable, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """One array of a claim. Make it with `node`, or with `operations.apply`, never directly."""

    op: str
    args: tuple[Node, ...]
    params: Params
    shape: Shape
    kind: Kind
    varies: bool
    """Whether it depends on an input."""

    def __repr__(self) -> str:
        params = "".join(f" {param}" for param in self.params[:4])
        return f"<{self.op}{params}: {self.kind}{list(self.shape)}>"


_NODES: weakref.WeakValueDictionary[Hashable, Node] = weakref.WeakValueDictionary()


def node(op: str, args: tuple[Node, ...], params: Params, shape: Shape, kind: Kind) -> Node:
    """Return the one node with these fields. No shape rule is checked here."""
    # By their ids, since a key that held its arguments would free a deep graph by recursion.
    key = op, tuple(map(id, args)), params, shape, kind
    found = _NODES.get(key)
    if found is None:
        varies = op == "input" or any(arg.varies for arg in args)
        found = _NODES[key] = Node(op, args, params, shape, kind, varies)
    return found


def with_args(x: Node, args: Sequence[Node]) -> Node:
    """Return the node of the same operation on other arguments of the same shapes."""
    return node(x.op, tuple(args), x.params, x.shape, x.kind)


def input_node(name: str, shape: Shape, kind: Kind = "real") -> Node:
    """Return the node of what a case holds under this name."""
    return node("input", (), (name,), shape, kind)


@dataclass(frozen=True)
class Statement:
    """A conclusion: `left relation right` in every entry, after broadcasting."""

    left: Node
    relation: Relation
    right: Node
    kind: str | None = None
    """That of the comparison, such as "induction"."""
    place: str = ""
    """Where a step was stated."""


@dataclass(frozen=True, eq=False)
class Graph:
    """What a claim computes, assumes and concludes at one choice of its sizes.

    If no input of those sizes meets the hypotheses, it may have no conclusions.
    """

    hypotheses: tuple[Node, ...] = ()
    """Truth values, each of which must hold in every entry."""
    conclusions: tuple[Statement, ...] = ()
    required: tuple[Node, ...] = ()
    """Where one of these fails the claim raises, as at an `assert` or at `math.log(0)`."""
    executed: tuple[Node, ...] = ()
    """Every node that was computed: the claim must be defined even where one cancels."""
    names: Mapping[Node, str] = field(default_factory=dict)
    """The first of the claim's own variables that held a node."""
    steps: tuple[Statement, ...] = ()
    """What it stated with `have`, if it was traced for a proof."""
    lines: Mapping[Node, str] = field(default_factory=dict)
    asked_for: frozenset[str] = frozenset()
    """The operations that `instances` asked for by name. A proof trusts the contracts of some."""

    @property
    def sides(self) -> list[Node]:
        """Each conclusion's left side and then its right."""
        return [side for each in self.conclusions for side in (each.left, each.right)]


def walk(roots: Iterable[Node], known: Callable[[Node], bool] = lambda _: False) -> list[Node]:
    """List the roots and all that they are made from, each once and after its arguments.

    A node that is `known` is left out, with whatever only it needs. There is no recursion, since
    a loop over a long horizon makes a deep graph.
    """
    order: list[Node] = []
    seen: set[Node] = set()
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        current, is_ready = pending.pop()
        if is_ready:
            order.append(current)
        elif current not in seen and not known(current):
            seen.add(current)
            pending.append((current, True))
            pending.extend((arg, False) for arg in reversed(current.args))
    return order


def fold(
    roots: Iterable[Node],
    rule: Callable[[Node, Sequence[Value]], Value],
    given: Mapping[Node, Value] | None = None,
) -> dict[Node, Value]:
    """Give every node under the roots the value `rule(node, the values of its arguments)`.

    The nodes in `given` keep the values that they have there.
    """
    values = dict(given or {})
    for current in walk(roots, values.__contains__):
        values[current] = rule(current, [values[arg] for arg in current.args])
    return values
