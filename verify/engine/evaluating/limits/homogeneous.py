"""A claim at an infinite size, on a family whose tables do not change along that size.

The claim is traced with the size left open. An open axis then holds just its first and its last
entry: a sum over it is a product with n, and a loop with an affine body is a power of a matrix.
Whatever else depends on the position is refused.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn, cast

import numpy as np

from instances.arithmetic import Array, Exact, lift
from instances.domains.base import Shape, read_axis
from instances.errors import Undecided
from verify.claims import Comparison, SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.templates import Template, scaled
from verify.engine.evaluating.limits.leading import Sides
from verify.engine.evaluating.limits.powers import power_times
from verify.engine.evaluating.tracing import trace_version
from verify.engine.graph import binding
from verify.engine.graph.exactly import exact_value
from verify.engine.graph.lengths import Length, in_shape, opened, unshifted
from verify.engine.graph.nodes import Node, walk
from verify.engine.graph.operations import TABLE

_LEAST = 4
"""The trace is for sizes from here on."""
_MOST_STATES = 12
_SAME_AT_EVERY_LENGTH = ("max", "min", "all", "any")
_ALONG_AXES = ("sum", "prod", *_SAME_AT_EVERY_LENGTH)
_ALONG_ONE_AXIS = ("argmax", "argmin", "sort", "cumsum", "cumprod", "slice", "concatenate")
_ON_ENTRIES = ("lt", "le", "eq", "ne", "and", "or", "not", "where", "cast", "ratio")
_REARRANGING = ("broadcast", "transpose", "reshape", "stack")
_ON_MATRICES = ("solve", "det", "pinv", "eigvalsh", "rank")
_LINEAR = ("add", "sub", "neg", "sum", "cast", "slice", "concatenate", "cumsum", *_REARRANGING)


def _refuse() -> NoReturn:
    raise Undecided("it is not the same at every position along its growing size")


class _Value(NamedTuple):
    entries: Array
    is_level: bool = True
    """All along each open axis it is as at the two ends."""


def _short(shape: Shape) -> Shape:
    return tuple(2 if opened(length) else length for length in shape)


def _is_affine(body: Node, states: set[Node]) -> bool:
    moving = set(states)
    for x in walk([body], states.__contains__):
        flags = [arg in moving for arg in x.args]
        if any(flags):
            is_product = x.op in ("mul", "einsum") and sum(flags) == 1
            is_scaled = x.op in ("div", "take") and not any(flags[1:])
            if not (x.op in _LINEAR or is_product or is_scaled):
                return False
            moving.add(x)
    return True


class _Evaluation:
    def __init__(self, inputs: Mapping[str, Array], n: Exact) -> None:
        self._inputs, self._n, self._closed = inputs, n, dict[Node, _Value]()

    def _length(self, length: int) -> Any:
        return self._n + cast(Length, opened(length)).offset

    def at(self, root: Node, states: Mapping[Node, Array] | None = None) -> _Value:
        """Return a node's value, given the states of the loop that it lies in."""
        done = {x: _Value(entries) for x, entries in (states or {}).items()}

        def of(x: Node) -> _Value:
            if x not in done:
                done[x] = self._closed.get(x) or computed(x)
                if not binding.free_in(x):
                    self._closed[x] = done[x]
            return done[x]

        def computed(x: Node) -> _Value:
            if x.op == "input":
                return _Value(np.asarray(self._inputs.get(str(x.params[0]), self._n), object))
            if x.op == "recurrence":
                return self._solved(x)
            if x.op == "gather":
                body = of(x.args[1])
                return _Value(np.stack([body.entries] * 2), body.is_level)
            if x.op == "take" and opened(x.args[0].shape[cast(int, x.params[0])]):
                return self._taken(x, of(x.args[0]))
            return self._applied(x, [of(arg) for arg in x.args]) if x.op in TABLE else _refuse()

        return of(root)

    def _taken(self, x: Node, table: _Value) -> _Value:
        """Index an open axis: at an end, or anywhere if it is level."""
        axis, (index, *others) = cast(int, x.params[0]), x.args[1:]
        base, offset = unshifted(index)
        length = cast(Length, opened(x.args[0].shape[axis]))
        if others or index.shape or (base is not None and base.op not in ("step", "input")):
            _refuse()
        if base is None:
            end = {0: 0, -1: 1}.get(offset)
        elif base.op == "step":
            loop = binding.length_of_loop(base)
            end = None if 0 <= offset <= length.offset - loop.offset else _refuse()
        else:
            is_size = len(base.params) == 2 and offset < length.offset
            end = {length.offset - 1: 1}.get(offset) if is_size else _refuse()
        if end is None and not table.is_level:
            _refuse()
        is_level = table.is_level or not any(map(opened, x.shape))
        return _Value(np.asarray(np.take(table.entries, end or 0, axis)), is_level)

    def _applied(self, x: Node, args: Sequence[_Value]) -> _Value:
        lengths = list(map(self._length, filter(opened, _consumed(x))))
        is_level = all(arg.is_level for arg in args)
        if lengths and not (is_level and x.op in ("sum", "prod", "einsum", *_SAME_AT_EVERY_LENGTH)):
            _refuse()
        entries = exact_value(replace(x, shape=_short(x.shape)), [arg.entries for arg in args])
        for length in lengths if x.op not in _SAME_AT_EVERY_LENGTH else ():
            entries = entries ** (length / 2) if x.op == "prod" else entries * (length / 2)
        if x.op == "prod" and lengths and np.any(args[0].entries < 0):
            _refuse()
        return _Value(np.asarray(entries, bool if x.kind == "bool" else object), is_level)

    def _solved(self, run: Node) -> _Value:
        """Return the first and the last state that a recurrence lists."""
        step, backward = run.args[0], bool(run.params[0])
        runs = _coupled(run)
        own = {each: binding.carried(step, each.args[1].shape) for each in runs}
        starts = [self.at(each.args[1]).entries for each in runs]
        cuts = np.cumsum([start.size for start in starts])
        is_open = any(opened(length) for each in runs for length in each.shape[1:])
        if is_open or cuts[-1] > _MOST_STATES or binding.free_in(run):
            _refuse()
        for each in runs:
            if not _is_affine(each.args[2], {own[each], *map(binding.entering, runs)}):
                _refuse()

        def advanced(vector: Array) -> Array:
            parts = np.split(vector, cuts[:-1])
            held = {r: part.reshape(r.shape[1:]) for r, part in zip(runs, parts, strict=True)}
            entering = {binding.entering(each): state for each, state in held.items()}
            after = (self.at(r.args[2], entering | {own[r]: held[r]}).entries for r in runs)
            return np.concatenate([np.ravel(state) for state in after])

        basis = lift(np.eye(cuts[-1] + 1, dtype=int))
        shift = advanced(basis[-1, :-1])
        columns = [advanced(unit) - shift for unit in basis[:-1, :-1]]
        matrix = np.vstack([np.transpose([*columns, shift]), basis[-1]])
        start = np.concatenate([*map(np.ravel, starts), basis[-1, -1:]])
        first = start if binding.lists_its_start(step) else matrix @ start
        last = power_times(matrix, start, self._length(in_shape(binding.length_of_loop(step))))
        ends = np.array([last, first] if backward else [first, last], dtype=object)
        return _Value(ends[:, : cuts[0]].reshape(_short(run.shape)), is_level=False)


def _coupled(run: Node) -> list[Node]:
    """List a recurrence, and then those of the same loop whose states it reads."""
    others = [x.args[1] for x in walk([run.args[2]]) if x.op == "entering"]
    if any(other.args[0] is not run.args[0] or other.params != run.params for other in others):
        _refuse()
    return list(dict.fromkeys([run, *others]))


def _consumed(x: Node) -> list[int]:
    """List the lengths of the axes that an operation works along. Any other is carried through."""
    shapes = [arg.shape for arg in x.args]
    if x.op in _ALONG_AXES:
        return [shapes[0][cast(int, axis)] for axis in x.params]
    if x.op in _ALONG_ONE_AXIS:
        return [shape[cast(int, x.params[0])] for shape in shapes]
    if x.op == "einsum":
        given, wanted = str(x.params[0]).split("->")
        pairs = zip(given.replace(",", ""), sum(shapes, ()), strict=True)
        return [length for letter, length in dict(pairs).items() if letter not in wanted]
    if x.op == "take":
        return list(shapes[0][cast(int, x.params[0]) :][: len(shapes) - 1])
    if x.op in _ON_MATRICES:
        return [length for shape in shapes for length in shape[-2:]]
    if x.op == "reshape" and [k for k in x.shape if k != 1] != [k for k in shapes[0] if k != 1]:
        return [*x.shape, *shapes[0]]
    is_carried = TABLE[x.op].entry or x.op in (*_ON_ENTRIES, *_REARRANGING)
    return [] if is_carried else [length for shape in (x.shape, *shapes) for length in shape]


def sides_by_recurrence(version: SearchedClaim, template: Template, t: Exact) -> Sides:
    """Return the claim's scalar inputs and conclusions at n = 1/t, where t may be a germ."""
    n, inputs = 1 / t, dict[str, Array]()
    for name, listed in template.listed_at(t).items():
        table = template.tables[name]
        listed = listed.reshape(template.listed_shape(table.axes))
        growing = template.growing_axes(table.axes)
        if any(listed.shape[axis] > 1 for axis in growing):
            _refuse()
        copies = n + read_axis(table.axes[-1])[1] if listed.ndim - 1 in growing else 1
        shape = [2 if axis in growing else length for axis, length in enumerate(listed.shape)]
        inputs[name] = np.broadcast_to(scaled(listed, table.scaling, cast(Array, copies)), shape)
    lengths = {name: in_shape(Length(name, _LEAST)) for name in template.growing}
    graph = trace_version(version, template.sizes | lengths)
    evaluation = _Evaluation(inputs, n)

    def level(x: Node) -> Array:
        value = evaluation.at(x)
        return value.entries if value.is_level else _refuse()

    if not all(level(x).all() for x in graph.hypotheses):
        raise Inadmissible
    if not all(level(x).all() for x in graph.required):
        raise Undecided("it raises an error along this family")
    comparisons = [Comparison(level(x.left), x.relation, level(x.right)) for x in graph.conclusions]
    return inputs | dict.fromkeys(template.growing, n), comparisons
