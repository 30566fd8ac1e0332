"""The array that a claim is given in order to trace it: NumPy's interface over a node.

Views and writes mean what they mean in NumPy. A view is read afresh from the array behind it, and
writing to it writes there. Where NumPy may or may not have made a copy, a write is refused.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, NoReturn, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from instances.arithmetic import Array, Exact, lift
from instances.arithmetic.tape import Symbolic, refuse
from verify.engine.graph import indexing
from verify.engine.graph.building import as_kind, integers, number, numeric, reshaped, row, stacked
from verify.engine.graph.exactly import evaluate
from verify.engine.graph.lengths import is_open, length_node, length_of, opened
from verify.engine.graph.nodes import Node, Shape, node
from verify.engine.graph.operations import apply
from verify.engine.graph.recording import current, in_open_loop, is_for_proof

LOWERINGS: dict[object, Callable[..., object]] = {}
"""For each of NumPy's functions that is traced whole, what to call in its place."""

BUILDERS: dict[str, Callable[..., object]] = {}
"""What `instances` may ask of a traced array by name, beside the operations of the table."""

SHARED_ENTRIES = "it writes to an array that may share its entries with another"

_AS_FUNCTIONS = (
    "all any argmax argmin argsort clip cumprod cumsum diagonal dot max mean min prod ravel "
    "squeeze std sum swapaxes trace var"
)
"""The methods that are NumPy's functions of the same names."""


class _View(NamedTuple):
    behind: Traced
    read: Callable[[Node], Node]
    write: Callable[[Node, Node], Node] | None
    """From the node behind and the view's new node, the new node behind."""


class Traced(Symbolic, NDArrayOperatorsMixin):
    """One of a claim's arrays or numbers, known by the expression that gives it."""

    __slots__ = ("_depth", "_node", "_seen", "_view", "is_scalar")

    def __init__(self, value: Node, view: _View | None = None) -> None:
        recording = current()
        recording.note(value)
        self._depth = len(recording.loops)
        self._node, self._view, self._seen = value, view, view and view.behind.node
        self.is_scalar = not value.shape and view is None
        """A scalar never changes. An array of no axes can."""

    @property
    def node(self) -> Node:
        """What it holds now."""
        if self._view and (behind := self._view.behind.node) is not self._seen:
            self._node, self._seen = self._view.read(behind), behind
        return self._node

    def become(self, value: Node) -> None:
        """Overwrite all its entries."""
        if self._depth != len(current().loops):
            refuse("it writes to an older array in a loop of open length")
        if current().has_widened_integers:
            refuse("it writes to an array after a loop of open length that began with an integer")
        value = indexing.written(self.node, (), value)
        current().note(value)
        if self._view is None:
            self._node = value
        elif self._view.write is None:
            refuse(SHARED_ENTRIES)
        else:
            self._view.behind.become(self._view.write(self._view.behind.node, value))

    def view(
        self, read: Callable[[Node], Node], write: Callable[[Node, Node], Node] | None = None
    ) -> Traced:
        """Return an array that shows this one through `read`, and is read-only without `write`."""
        value = read(self.node)
        return Traced(value, None if self.is_scalar else _View(self, read, write))

    def view_or_copy(self, value: Node) -> Traced:
        """Return an array that is valid for as long as neither it nor this one is written to."""
        now = self.node
        return self.view(lambda behind: value if behind is now else refuse(SHARED_ENTRIES))

    def operation(self, name: str, *operands: object) -> Traced:
        current().asked_for.add(name)
        if name in BUILDERS:
            return cast(Traced, BUILDERS[name](*operands))
        nodes = [as_node(x) for x in operands]
        if name in ("maximum", "minimum") and any(x.kind == "bool" for x in nodes):
            refuse("whether this is a truth value or a number depends on its data")
        return Traced(apply(name, *map(numeric, nodes)))

    @property
    def is_for_proof(self) -> bool:
        return is_for_proof()

    def as_real(self) -> Traced:
        return self if self.node.kind == "real" else Traced(as_kind(self.node, "real"))

    def assumed(self) -> None:
        current().assume(as_kind(self.node, "bool"))

    @property
    def shape(self) -> tuple[int, ...]:
        """Its shape, with a traced number for an open length, so that a claim can use it."""
        if not is_open(shape := self._node.shape):
            return shape
        return tuple(cast(int, Traced(length_node(n))) if (n := opened(k)) else k for k in shape)

    @property
    def ndim(self) -> int:
        return len(self._node.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def dtype(self) -> np.dtype[np.generic]:
        """Its type of entries, in which reals are objects, as they are in exact arrays."""
        return np.dtype({"real": object, "index": int, "bool": bool}[self._node.kind])

    @property
    def T(self) -> object:
        return self.transpose()

    @property
    def real(self) -> Traced:
        return self

    def transpose(self, *axes: int | Sequence[int]) -> object:
        return LOWERINGS[np.transpose](self, np.ravel(np.array(axes)).tolist() or None)

    def reshape(self, *shape: int | Sequence[int]) -> object:
        return LOWERINGS[np.reshape](self, shape[0] if len(shape) == 1 else shape)

    def copy(self) -> Traced:
        return Traced(self.node)

    def __deepcopy__(self, memo: object = None) -> Traced:
        return self.copy()

    __copy__ = copy

    def flatten(self) -> Traced:
        return Traced(reshaped(self.node, (math.prod(self._node.shape),)))

    def astype(self, dtype: type) -> object:
        return LOWERINGS[np.array](self, dtype)

    def item(self) -> Traced:
        current().has_python_floats = True
        return Traced(reshaped(self.node, ()))

    def tolist(self) -> object:
        return [part.tolist() for part in self] if self.shape else self.item()

    def __getattr__(self, name: str) -> Callable[..., object]:
        if name in _AS_FUNCTIONS.split():
            return functools.partial(LOWERINGS[getattr(np, name)], self)
        if name in ("exp", "log", "sqrt"):  # NumPy calls these on the entries of object arrays
            return lambda: self.operation(name, self)
        if name[0] == "_" or not callable(method := getattr(np.ndarray, name, None)):
            raise AttributeError(name)
        return lambda *args, **kwargs: by_entries(method, (self, *args), kwargs)

    def __len__(self) -> int:
        return len(np.broadcast_to(0, tuple(map(operator.index, self._node.shape[:1]))))

    def __iter__(self) -> Iterator[Traced]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, key: object) -> Traced:
        parts = as_key(key)
        is_entry = len(parts) == self.ndim and all(isinstance(part, Node) for part in parts)
        if is_entry or not indexing.is_basic(parts):
            return Traced(indexing.read(self.node, parts))
        return self.view(
            lambda x: indexing.read(x, parts), lambda x, new: indexing.written(x, parts, new)
        )

    def __setitem__(self, key: object, value: object) -> None:
        if self.is_scalar:
            raise TypeError("A number has no entries to assign to.")
        self.become(indexing.written(self.node, as_key(key), as_node(value)))

    def __contains__(self, value: object) -> bool:
        return bool(np.any(self == value))

    def __bool__(self) -> bool:
        return current().decide(as_kind(reshaped(self.node, ()), "bool"))

    def __index__(self) -> int:
        if length := opened(length_of(self.node)):
            return operator.index(length)
        if self.node.varies or self.node.kind == "real":
            refuse("it needs one of its values as a whole number")
        return int(evaluate([self.node], {})[self.node].item())

    def __floor__(self) -> Traced:
        return Traced(apply("floor", numeric(self.node), kind="index"))

    def __ceil__(self) -> object:
        return -math.floor(-self)

    def _refuse(self, *_: object) -> NoReturn:
        refuse("it needs one of its values as a plain number")

    __int__ = __float__ = __round__ = __trunc__ = __hash__ = __format__ = __str__ = _refuse

    def __array__(self, dtype: type | None = None, copy: bool | None = None) -> Array:
        entries = np.empty(self._node.shape, dtype=object)
        for index in np.ndindex(self.shape):
            entry = functools.reduce(row, index, self.node)
            entries[index] = Traced(entry) if index else self
        return entries

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: object, **kwargs: object
    ) -> object:
        function = ufunc if method == "__call__" else getattr(ufunc, method)
        if (lowering := LOWERINGS.get(function)) is None:
            return by_entries(function, inputs, kwargs)
        out, where = kwargs.pop("out", (None,)), kwargs.pop("where", True)
        result = lowering(*inputs, **kwargs)
        (target,) = out if isinstance(out, tuple) else (out,)
        if where is not True:
            result = LOWERINGS[np.where](where, result, target)
        if target is None or getattr(target, "is_scalar", False):
            return result
        store(target, Ellipsis, result)
        return target

    def __array_function__(
        self,
        function: Callable[..., object],
        types: object,
        args: Sequence[object],
        kwargs: Mapping[str, object],
    ) -> object:
        if function in LOWERINGS:
            return LOWERINGS[function](*args, **kwargs)
        return by_entries(function, args, kwargs)

    def __repr__(self) -> str:
        return f"Traced({self._node!r})"


def holds_symbols(x: object) -> bool:
    """Say whether it is traced, or is a list, a tuple or an array with something traced in it."""
    if isinstance(x, np.ndarray):
        return x.dtype == object and Traced in map(type, x.flat)
    return any(map(holds_symbols, x)) if isinstance(x, list | tuple) else isinstance(x, Symbolic)


def as_node(x: object) -> Node:
    """Return the node of a number, an array or nested lists, traced or not."""
    if isinstance(x, Traced):
        return x.node
    if isinstance(x, np.ndarray) and x.dtype.kind in "iub":
        return integers(x)
    if isinstance(x, np.ndarray) and not x.size:
        return node("const", (), (), x.shape, "real")
    if isinstance(x, np.ndarray) and all(type(v) is Exact and v.is_rational for v in x.flat):
        return node("const", (), tuple(v.fraction() for v in x.flat), x.shape, "real")
    if isinstance(x, np.ndarray):
        return stacked([as_node(part) for part in x]) if x.ndim else as_node(x.item())
    if isinstance(x, list | tuple | range):
        return stacked([as_node(part) for part in x]) if x else as_node(np.empty(0))
    constant = number(x)
    if constant.op == "enclosed" and is_for_proof():
        name = x if isinstance(x, float) else object()  # the floats are pi and e
        return apply("enclosed", params=(*constant.params, name))
    return constant


def as_shape(lengths: object) -> Shape:
    """Return a shape as the claim gave it, with an open length for each traced size."""

    def one(x: object) -> int:
        known = length_of(x.node) if isinstance(x, Traced) else None
        return cast(int, x) if opened(x) else known or operator.index(cast(int, x))

    is_single = isinstance(lengths, Traced | int | np.integer) or opened(lengths)
    return tuple(map(one, [lengths] if is_single else cast(Sequence[object], lengths)))


def as_traced(x: object) -> Traced:
    """Return a number, an array or nested lists as one traced array."""
    return x if isinstance(x, Traced) else Traced(as_node(x))


def as_key(key: object) -> list[indexing.Part]:
    """Return the parts of an index, with a node for each number, list or array."""

    def part(x: object) -> indexing.Part:
        if isinstance(x, slice):
            ends = (x.start, x.stop, x.step)
            return slice(*(None if end is None else operator.index(end) for end in ends))
        return x if x is None or x is Ellipsis else as_node(x)

    return [part(x) for x in (key if isinstance(key, tuple) else (key,))]


def solved(a: object = None, b: object = None) -> Traced:
    """Return `np.linalg.solve(a, b)`."""
    matrix, right = (as_kind(as_node(x), "real") for x in (a, b))
    if len(right.shape) > 1:
        return Traced(apply("solve", matrix, right))
    columns = Traced(apply("solve", matrix, reshaped(right, (*right.shape, 1))))
    return Traced(reshaped(columns.node, columns.node.shape[:-1]))


def _nearest_integers(x: Traced) -> Traced:
    """Return an input of integers as such. A proof reads it as any reals in the same range."""
    if is_for_proof():
        return Traced(apply("cast", x.node, kind="index"))
    return Traced(apply("floor", apply("add", x.node, number(Fraction(1, 2))), kind="index"))


BUILDERS["solve"] = solved
BUILDERS["nearest integers"] = _nearest_integers
BUILDERS["array"] = as_traced


def store(container: object, key: object, value: object) -> None:
    """Do `container[key] = value`, where the container may be one of NumPy's own arrays.

    Such an array then holds traced entries, and NumPy itself sees to its views.
    """
    if isinstance(container, Traced):
        container[key] = value
    elif in_open_loop():
        refuse("it writes to an older array in a loop of open length")
    elif not isinstance(container, np.ndarray) or container.dtype != object:
        refuse("it stores a value that depends on its data in an array of integers or truth values")
    elif holds_symbols(key):
        whole = as_traced(container)
        whole[key] = value
        container[...] = np.asarray(whole)
    else:
        entries = np.asarray(as_traced(value).as_real())
        has_axes = isinstance(container[key], np.ndarray)  # type: ignore[call-overload]
        container[key] = entries if has_axes else entries.item()  # type: ignore[call-overload]


def by_entries(
    function: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object]
) -> object:
    """Trace a function that has no lowering, by letting NumPy run it on arrays of traced entries.

    That serves for whatever only moves, adds and multiplies entries.
    """
    unpacked: list[tuple[Traced, Array]] = []

    def entries(x: object) -> object:
        if isinstance(x, Traced):
            if x.node.kind != "real":  # as objects, truth values and indices mean something else
                refuse("it gives this function integers or truth values that depend on its data")
            unpacked.append((x, np.asarray(x)))
            return unpacked[-1][1]
        return type(x)(map(entries, x)) if type(x) is list or type(x) is tuple else x

    def whole(x: object) -> object:
        if isinstance(x, list | tuple):
            return (list if isinstance(x, list) else tuple)(map(whole, x))
        if not isinstance(x, np.ndarray) or x.dtype != object:
            return x
        value = as_node(lift(x))
        shared = [source for source, array in unpacked if np.may_share_memory(array, x)]
        return shared[0].view_or_copy(value) if shared else Traced(value)

    result = function(*map(entries, args), **{name: entries(x) for name, x in kwargs.items()})
    for source, array in unpacked:
        if source.size and (now := as_node(array)) is not source.node:
            source.become(now)
    return whole(result)
