"""Tracing a loop of open length by running its body once, at a step that stands for each.

That is right only if the body changes nothing but its own variables. While such a loop is open, a
write to an older array, a branch on the data and a hypothesis are all refused.
"""

from __future__ import annotations

import graphlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NoReturn

import numpy as np

from instances.arithmetic import Exact
from instances.arithmetic.tape import Symbolic, refuse
from verify.claims.comparisons import Comparison
from verify.engine.graph import binding
from verify.engine.graph.building import as_kind, row, spread
from verify.engine.graph.lengths import Length, length_of, opened
from verify.engine.graph.nodes import Node, node
from verify.engine.graph.operations.shapes import broadcast
from verify.engine.graph.recording import current
from verify.engine.graph.traced import BUILDERS, SHARED_ENTRIES, Traced, as_node

_serials = itertools.count()


class Unreadable(Symbolic):
    """Stands for something that a trace cannot give. Any use of it is refused."""

    reason = "it reads a variable that a loop of open length sets to something other than numbers"

    def _refuse(self, *_: object) -> NoReturn:
        refuse(self.reason)

    def __getattr__(self, name: str) -> NoReturn:
        self._refuse()

    __iter__ = __len__ = __bool__ = __getitem__ = __eq__ = __hash__ = __array__ = _refuse
    __str__ = __format__ = __contains__ = _refuse


class Once:
    """The state of an iterator, which Python empties as it reads it."""

    def __init__(self) -> None:
        self._depth: int | None = len(current().loops)

    def use(self) -> None:
        if self._depth != len(current().loops):
            refuse("it may read an iterator of open length more than once")
        self._depth = None


@dataclass(frozen=True, eq=False)
class Items(Unreadable):
    """What `range`, `zip` or an array gives to a loop, when their number is open."""

    length: Length
    item: Callable[[Traced], object]
    backward: bool = False
    once: Once | None = None

    @property
    def reason(self) -> str:  # type: ignore[override]
        return f"it loops over {self.length.size} in a way that cannot be followed for every size"


@dataclass(frozen=True, eq=False)
class Ties(Unreadable):
    """What `greedy_policies` gives."""

    scores: Node
    once: Once = field(default_factory=Once)
    reason = "it uses the greedy policies other than in one comprehension"

    def choice(self) -> Node:
        return node("choice", (self.scores,), (next(_serials),), self.scores.shape, "real")


@dataclass(frozen=True, eq=False)
class Results(Unreadable):
    """What a comprehension makes: one value, which depends on a step or a choice."""

    variable: Node
    value: object
    is_generator: bool = False
    reason = "it needs the items of a comprehension of open length one by one"

    def as_real(self) -> Traced:
        return self.as_array().as_real()

    def assumed(self) -> None:
        self.as_array().assumed()

    def as_array(self) -> Traced:
        if self.variable.op != "step":
            self._refuse()
        if as_node(self.value).shape:
            require_an_item(binding.length_of_loop(self.variable))
        return Traced(binding.gathered(self.variable, as_node(self.value)))

    def extreme(self, name: str) -> Traced:
        """Return the "max" or the "min" over the ties, which one choice of its own attains."""
        own = Ties(self.variable.args[0]).choice()
        body = binding.substituted(as_node(self.value), {self.variable: own})
        return Traced(node("extreme", (own, body), (name,), (), body.kind))

    def comparisons(self) -> list[Comparison]:
        if not isinstance(each := self.value, Comparison):
            self._refuse()
        if self.variable.op == "choice":
            return [each]
        left, right = as_node(each.lhs), as_node(each.rhs)
        shape = broadcast(left.shape, right.shape)
        sides = (Traced(binding.gathered(self.variable, spread(x, shape))) for x in (left, right))
        return [replace(each, lhs=next(sides), rhs=next(sides))]


def require_an_item(length: Length) -> None:
    """Refuse to join or add arrays if there may be none: the result then has another shape."""
    if length.shortest < 1:
        refuse("it joins or adds a list of arrays that may be empty")


def items_of(x: object) -> Items | None:
    """Take what a loop over x runs through, if their number is open."""
    if isinstance(x, Items) and x.once:
        x.once.use()
    if isinstance(x, Traced) and x.node.shape and (length := opened(x.node.shape[0])):
        return Items(length, x.__getitem__)
    return x if isinstance(x, Items) else None


class Loop:
    """One run of a body, as an iterator of one item."""

    def __init__(self, over: Items | Ties) -> None:
        self._over, self._starts = over, dict[Node, Node]()
        self._states: dict[str, Node] = {}
        self._before: list[object] = []
        recording = current()
        if isinstance(over, Ties):
            if recording.loops:
                refuse("it goes through the greedy policies inside another loop")
            over.once.use()
            self.variable = over.choice()
        else:
            self.variable = binding.step_node(over.length, len(recording.loops))
        self.backward = isinstance(over, Items) and over.backward

    def __iter__(self) -> Iterator[object]:
        recording, variable = current(), Traced(self.variable)
        with recording.inside(self.variable):
            item = self._over.item(variable) if isinstance(self._over, Items) else variable
            recording.at_edge = self
            yield item
        recording.at_edge = self

    def enter(self, variables: Mapping[str, object], names: Sequence[str]) -> list[object]:
        """Return what the variables that the body sets hold at the start of any one step."""
        if isinstance(self._over, Ties):
            refuse(self._over.reason)
        for slot, name in enumerate(names, 1):
            start = _as_number(variables.get(name))
            if start and (start.kind == "real" or (start.kind == "index" and not start.shape)):
                current().has_widened_integers |= start.kind == "index"
                self._states[name] = binding.carried(self.variable, start.shape, slot)
                self._starts[self._states[name]] = as_kind(start, "real")
        self._before = [variables.get(name) for name in names]
        return [_frozen(self._states[n]) if n in self._states else Unreadable() for n in names]

    def leave(self, variables: Mapping[str, object], names: Sequence[str]) -> list[object]:
        """Return what those variables hold after the last step."""
        after = {name: _as_number(variables.get(name)) for name in names}
        following: dict[Node, Node] = {}
        for name, state in self._states.items():
            if (end := after[name]) is None or end.shape != state.shape or end.kind == "bool":
                refuse("a variable changes its shape in a loop of open length")
            following[state] = as_kind(end, "real")
        aliases = [*self._before, *map(variables.get, names)]
        used = {x for end in after.values() if end for x in binding.free_in(end) if x in following}
        used |= current().variables_of(self.variable) & set(following)
        runs = self._recurrences({state: following[state] for state in used})
        known = {state: binding.entering(states) for state, states in runs.items()}
        current().close(self.variable, known)
        results: list[object] = []
        for name, end in after.items():
            states = runs.get(self._states.get(name, self.variable))
            if states is None and end and binding.length_of_loop(self.variable).shortest > 0:
                states = binding.gathered(self.variable, binding.substituted(end, known))
            last = states and row(states, self.backward - 1)
            results.append(_frozen(last, aliases) if last else Unreadable())
        return results

    def results(self, value: object, *, is_generator: bool) -> Results:
        """Return the comprehension that made this value of the loop's one item."""
        if self.backward:
            refuse("a comprehension of open length runs backwards")
        current().close(self.variable, {})
        return Results(self.variable, value, is_generator)

    def _recurrences(self, steps: Mapping[Node, Node]) -> dict[Node, Node]:
        needs = {x: (binding.free_in(end) & set(steps)) - {x} for x, end in steps.items()}
        runs: dict[Node, Node] = {}
        try:
            for state in graphlib.TopologicalSorter(needs).static_order():
                known = {other: binding.entering(runs[other]) for other in needs[state]}
                known[state] = binding.carried(self.variable, state.shape)
                body, start = binding.substituted(steps[state], known), self._starts[state]
                runs[state] = binding.recurrence(self.variable, start, body, backward=self.backward)
        except graphlib.CycleError:
            refuse("two variables depend on each other in a loop of open length")
        return runs


def _as_number(x: object) -> Node | None:
    is_number = isinstance(x, Traced | np.ndarray | np.generic | Exact | int)
    return as_node(x) if is_number else None


class _Watching(Traced):
    """An array that can be read only while some others are as they were."""

    def __init__(self, value: Node, others: Sequence[object]) -> None:
        super().__init__(value)
        self._others = [(x, as_node(x)) for x in others if isinstance(x, Traced | np.ndarray)]

    @property
    def node(self) -> Node:
        if any(as_node(x) is not then for x, then in self._others):
            refuse(SHARED_ENTRIES)
        return self._node


def _frozen(value: Node, aliases: Sequence[object] = ()) -> Traced:
    """Return an array that may be another's alias, so that neither can be written to."""
    return _Watching(value, aliases).view_or_copy(value)


def _library_step(count: object) -> Node:
    length = opened(length_of(as_node(count))) or refuse("the length of a loop depends on its data")
    return binding.step_node(length, len(current().loops))


def _each_step(count: object, body: Callable[[Traced], object]) -> Traced:
    step = _library_step(count)
    with current().inside(step):
        value = as_node(body(Traced(step)))
    current().close(step, {})
    return Traced(binding.gathered(step, value))


def _unrolled(
    count: object, advance: Callable[[Traced, Traced], object], first: object, backward: bool
) -> Traced:
    step, start = _library_step(count), as_kind(as_node(first), "real")
    if not binding.lists_its_start(step):
        refuse("it has more steps than a size of the claim")
    state = binding.carried(step, start.shape)
    with current().inside(step):
        following = as_node(advance(Traced(step), Traced(state)))
    states = binding.recurrence(step, start, following, backward=backward)
    current().close(step, {state: binding.entering(states)})
    if following.shape == start.shape:
        return Traced(states)
    wider = spread(start, broadcast(start.shape, following.shape))
    return _unrolled(count, advance, Traced(wider), backward)


def _ties(scores: object) -> Ties:
    if not current().for_proof:
        refuse("the number of its greedy policies depends on its data")
    return Ties(as_node(scores))


BUILDERS |= {"each_step": _each_step, "unrolled": _unrolled, "ties": _ties}
