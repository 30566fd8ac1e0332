"""The calls that mean something else when a claim is traced for a proof.

A size may then be open, so `range`, `len` and `np.zeros` cannot be Python's or NumPy's own; and an
irrational constant must stay a formula, since two enclosures can agree and their numbers differ.
"""

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from instances.arithmetic import Exact
from instances.arithmetic.tape import refuse
from verify.engine.evaluating.exact_copy import calls
from verify.engine.graph.binding import length_of_loop
from verify.engine.graph.lengths import length_of, opened
from verify.engine.graph.library_forms import BUILDERS
from verify.engine.graph.loops import Items, Once, Results, items_of, require_an_item
from verify.engine.graph.traced import LOWERINGS, Traced, as_node

_PURE_BUILTINS = (
    abs, all, any, enumerate, float, int, len, list, max, min, pow, range, reversed, sum, tuple,
    zip,
)  # fmt: skip
_PURE_LIBRARIES = ("numpy", "scipy", "math", "instances", "verify", "_operator")
_WRITERS = (
    "setitem", "delitem", "fill", "put", "sort", "at", "copyto", "fill_diagonal", "place",
    "putmask", "put_along_axis", "resize", "partition", "seterr", "call",
)  # fmt: skip
_OVER_STEPS: dict[object, Callable[..., object]] = {
    sum: np.sum, math.fsum: np.sum, max: np.max, min: np.min, all: np.all, any: np.any,
}  # fmt: skip


def require_no_effect(
    function: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object]
) -> None:
    """Refuse a call in the body of an open loop that might change what the next step sees."""
    name, library = calls.name_of(function), calls.home_of(function).split(".")[0]
    is_update = library == "_operator" and name[0] == "i" and name != "invert"
    is_pure = library in _PURE_LIBRARIES or any(function is f for f in _PURE_BUILTINS)
    is_pure |= isinstance(function, functools.partial) and any(
        isinstance(x, Traced) for x in function.args
    )
    writes = name in _WRITERS and function is not np.sort
    writes |= isinstance(function, np.ufunc) and len(args) > function.nin
    writes |= is_update and not isinstance(args[0], Traced | Exact | int)
    if writes or not is_pure or "out" in kwargs or any(isinstance(x, Iterator) for x in args):
        refuse(f"it calls {name} in a loop of open length, which may change what comes next")


def read_only(x: object) -> object:
    """Return an operand of a call in an open loop, so that the call cannot write to it."""
    if isinstance(x, np.ndarray):
        x = x.view()
        x.flags.writeable = False
    return x


def needs_its_formula(function: object, args: Sequence[object], result: object) -> bool:
    """Say whether a call on constants was a root, a logarithm or the like, and is irrational."""
    entries = result.flat if isinstance(result, np.ndarray) and result.dtype == object else [result]
    if not any(isinstance(x, Exact) and not x.is_rational for x in entries) or not args:
        return False
    is_power = calls.name_of(function) == "pow"
    return isinstance(function, np.ufunc) or is_power or calls.home_of(function) == "math"


def call_on_sizes(
    function: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object]
) -> object:
    """Return the value of a call that an open size changes, and `NotImplemented` for any other."""
    first = args[0] if args else None
    if isinstance(first, Results):
        return _consumed(function, first, args[1:], kwargs)
    if (rule := _RULES.get(id(function))) is None:
        return NotImplemented
    return rule(*args, **kwargs)


def _consumed(
    function: Callable[..., object],
    results: Results,
    others: Sequence[object],
    kwargs: Mapping[str, object],
) -> object:
    if function is list or function is tuple:
        return replace(results, is_generator=False)
    if results.is_generator and function not in _OVER_STEPS:  # NumPy does not read one
        refuse(results.reason)
    if function is np.stack and results.variable.op == "step":
        require_an_item(length_of_loop(results.variable))
    if function is np.stack or function is np.array or function is np.asarray:
        array = LOWERINGS[np.array](results.as_array())
        moves = function is np.stack and (others or kwargs)
        if function is not np.stack and (others or kwargs):
            return LOWERINGS[np.array](array, *others, **kwargs)
        return LOWERINGS[np.moveaxis](array, 0, *others, *kwargs.values()) if moves else array
    if calls.home_of(function).startswith("numpy") and function in LOWERINGS:
        return LOWERINGS[function](results.as_array(), *others, **kwargs)
    if function not in _OVER_STEPS or others or kwargs:
        refuse(results.reason)
    if function is not sum and as_node(results.value).shape:
        refuse(results.reason)
    if results.variable.op == "choice" and function in (max, min):
        return results.extreme(function.__name__)
    return _OVER_STEPS[function](results.as_array(), axis=0)


def _range(*ends: object) -> object:
    start, stop, stride = (0, ends[0], 1) if len(ends) == 1 else (*ends, 1)[:3]
    first, last = (length_of(as_node(x)) for x in (start, stop))
    if first is None or last is None or type(stride) is not int or stride not in (1, -1):
        return NotImplemented
    low, high = (first, last) if stride == 1 else (last + 1, first + 1)
    if opened(low) or not (end := opened(high)) or end.shortest < low:
        return NotImplemented
    return Items(end + -low, lambda step: step + low if low else step, backward=stride == -1)


def _reversed(x: object) -> object:
    items = items_of(x)
    if items is None or items.once:
        return NotImplemented
    return replace(items, backward=not items.backward, once=Once())


def _enumerate(x: object, start: int = 0) -> object:
    items = items_of(x)
    if items is None or items.backward:
        return NotImplemented
    return replace(items, item=lambda k: (k + start if start else k, items.item(k)), once=Once())


def _zip(*xs: object, strict: bool = False) -> object:
    parts = [items for x in xs if (items := items_of(x)) is not None]
    if len(parts) < len(xs) or len({(x.length, x.backward) for x in parts}) != 1:
        return NotImplemented
    return replace(parts[0], item=lambda step: tuple(x.item(step) for x in parts), once=Once())


def _length(x: object) -> object:
    return x.shape[0] if isinstance(x, Traced) and x.shape else NotImplemented


def _sum(x: object, *start: object) -> object:
    if not isinstance(x, Traced) or start or (items := items_of(x)) is None:
        return NotImplemented
    if x.ndim > 1:
        require_an_item(items.length)
    return LOWERINGS[np.sum](x, axis=0)


def _extreme(function: Callable[..., object]) -> Callable[..., object]:
    def rule(*xs: object, **options: object) -> object:
        x = xs[0]
        is_row = isinstance(x, Traced) and x.ndim == 1 and len(xs) == 1 and not options
        return LOWERINGS[function](x) if is_row else NotImplemented

    return rule


def _filled(value: int) -> Callable[..., object]:
    return lambda shape, dtype=float: LOWERINGS[np.full](shape, value, dtype)


def _identity(n: object, *others: object, dtype: type = float, **options: object) -> object:
    if options or any(as_node(x) is not as_node(n) for x in others[:1]) or others[1:]:
        return NotImplemented
    return LOWERINGS[np.array](BUILDERS["eye"](n), dtype)


def _arange(*ends: object, **options: object) -> object:
    items = None if options else _range(*ends)
    if not isinstance(items, Items) or items.backward:
        return NotImplemented
    positions = BUILDERS["arange"](items.length)
    assert isinstance(positions, Traced)
    return items.item(positions)


_BY_FUNCTION: list[tuple[object, Callable[..., object]]] = [
    (range, _range), (reversed, _reversed), (enumerate, _enumerate), (zip, _zip), (len, _length),
    (sum, _sum), (max, _extreme(np.max)), (min, _extreme(np.min)), (np.zeros, _filled(0)),
    (np.ones, _filled(1)), (np.eye, _identity), (np.identity, _identity), (np.arange, _arange),
]  # fmt: skip
_RULES = {id(function): rule for function, rule in _BY_FUNCTION}
