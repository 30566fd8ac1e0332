"""The expression graph of a claim: arrays, each made from earlier ones by one operation.

Equal expressions are one object, so nodes compare and hash by identity. An axis in `params` is
never negative. Entrywise operations broadcast as NumPy's do. Reals and indices mix freely in
arithmetic; a truth value enters it only through `cast`.

op                    args           params                meaning
input                                (name,)               the table of that name in a case
const                                (value,)              a scalar: Fraction, bool or +-math.inf
table                                the entries, flat     a constant array of such values
pi                                                         the number; e is exp(1)
size                                 (Named,)              a named size, as a number
eye, arange                                                the identity; 0, 1, ...; of node.shape
cast                  x                                    to a wider kind: bool, index, real
add sub mul div       x, y
pow                   x, y                                 y is often a const
neg abs sign floor    x
exp log sqrt          x
maximum minimum       x, y
rel_entr, xlogy       x, y                                 x log(x / y), x log(y); 0 where x = 0
lt le eq ne           x, y                                 x > y is lt(y, x)
and or, not           truth values
where                 test, x, y                           only the chosen entry need be defined
sum prod max min      x              the axes, ascending   those axes are dropped
all any               x              the axes, ascending
argmax argmin         x              (axis,)               the first best; the axis is dropped
cumsum cumprod sort   x              (axis,)
argsort               x              (axis,)               of tied entries, in no stated order
einsum                x, ...         ("ab,bc->ac",)        also @, dot, outer, trace, diagonal;
                                                           no ellipsis, one length for each letter
broadcast, reshape    x                                    to node.shape; x[:, None] is a reshape
transpose             x              the order of axes
slice                 x              (axis, start, step)   node.shape[axis] entries from start on
take                  x, i, j, ...   (axis,)               x[:, i, j] with `axis` colons; i and j
                                                           broadcast; negative ones count back
put                   x, v, i, ...   (axis,)               a copy of x after x[:, i, j] = v
stack, concatenate    x, ...         (axis,)               V[2] = v is a stack of V's rows and v
solve                 a, b                                 a is (..., n, n) and b (..., n, k)
det                   a                                    inv(a) is solve(a, eye)

Softmax, norms, means, clip and the like are written in these. The table in `operations` has rarer
operations too, so a fold must refuse an op that it does not know.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeVar

from instances.domains.base import Table
from verify.claims.comparisons import Relation

Value = TypeVar("Value")
Kind: TypeAlias = Literal["real", "bool", "index"]


@dataclass(frozen=True)
class Named:
    """A size that is left open, plus an offset: `Named("H", 1)` is H + 1."""

    name: str
    offset: int = 0

    def __str__(self) -> str:
        return f"{self.name}{self.offset:+}" if self.offset else self.name


Dim: TypeAlias = int | Named
Shape: TypeAlias = tuple[Dim, ...]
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
    """Whether it depends on an input or on a named size."""

    def __repr__(self) -> str:
        params = "".join(f" {param}" for param in self.params[:4])
        return f"<{self.op}{params}: {self.kind}[{', '.join(map(str, self.shape))}]>"


_NODES: weakref.WeakValueDictionary[Hashable, Node] = weakref.WeakValueDictionary()


def node(op: str, args: tuple[Node, ...], params: Params, shape: Shape, kind: Kind) -> Node:
    """Return the one node with these fields. No shape rule is checked here."""
    key = op, args, params, shape, kind
    found = _NODES.get(key)
    if found is None:
        is_open = op in ("input", "size") or Named in map(type, shape)
        found = _NODES[key] = Node(*key, is_open or any(arg.varies for arg in args))
    return found


@dataclass(frozen=True)
class Place:
    """A line of the user's source."""

    file: str
    line: int


@dataclass(frozen=True)
class Condition:
    """Truth values that hold in every entry: a hypothesis, or the way that a branch went."""

    holds: Node
    place: Place | None = None


@dataclass(frozen=True)
class Statement:
    """A conclusion or a step: `left relation right` in every entry, after broadcasting."""

    name: str
    relation: Relation
    left: Node
    right: Node
    place: Place | None = None
    shown: Mapping[str, Node] = field(default_factory=dict)
    """The values that `showing` named."""
    against_zero: bool = False
    """Whether one side was typed as the literal 0."""


@dataclass(frozen=True, eq=False)
class Graph:
    """What one run of a claim computed, assumed and concluded."""

    sizes: Mapping[str, Dim]
    inputs: Mapping[str, Node]
    """By the names of a case, such as `mdp.rewards`."""
    domains: Mapping[str, Table]
    """The domain of each input."""
    hypotheses: tuple[Condition, ...]
    conclusions: tuple[Statement, ...]
    steps: tuple[Statement, ...] = ()
    """What `have` stated, in order."""
    path: tuple[Condition, ...] = ()
    """For a trace along one case: the graph is the claim only where all of these hold."""
    executed: tuple[Node, ...] = ()
    """Every node that was computed, in order: the claim must be defined even where one cancels."""
    names: Mapping[Node, str] = field(default_factory=dict)
    """The first of the user's variables that held a node."""
    places: Mapping[Node, Place] = field(default_factory=dict)
    """The user's line that first computed a node."""

    @property
    def roots(self) -> list[Node]:
        """The conditions, and the sides of the steps and conclusions."""
        conditions = [condition.holds for condition in (*self.path, *self.hypotheses)]
        statements = (*self.steps, *self.conclusions)
        return conditions + [side for each in statements for side in (each.left, each.right)]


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
