"""Differentiating a graph, forwards, one direction at a time.

Each rule gives a node's tangent from those of its arguments. Where the operation may have a kink or
a jump, the rule adds the hypothesis that it has none here, so that no slope is ever picked from
several. An operation without a rule is refused.
"""

import functools
import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, TypeAlias

import numpy as np

from instances.arithmetic import Exact
from instances.arithmetic.tape import refuse
from verify.engine.graph.building import as_kind, integers, number, reshaped, row, spread, stacked
from verify.engine.graph.functions import body_of, called_at, dependents, replaced
from verify.engine.graph.nodes import Node, node, walk, with_args
from verify.engine.graph.operations import apply
from verify.engine.graph.operations.shapes import axes_in
from verify.engine.graph.recording import recorded
from verify.engine.graph.traced import Traced, as_node, solved

Term: TypeAlias = Any
"""A traced array, on which NumPy's functions are called."""
Tangents: TypeAlias = Sequence[Node | None]
"""One for each argument; None if it does not depend on the variable."""

_is_differentiating = ContextVar("whether a function is being traced for its slopes", default=False)


def is_differentiating() -> bool:
    """Say whether the run is inside a function whose derivative was asked for."""
    return _is_differentiating.get()


def jacobian_of(function: Callable[[Traced], object], point: Node) -> Node:
    """Return the node of a function's derivatives at a point, with the point's axes last."""
    token = _is_differentiating.set(True)
    try:
        body = body_of(function, point, near_it=True)
    finally:
        _is_differentiating.reset(token)
    with recorded(body.recording):
        slopes = _slopes(body.value, body.variable, body.recording.turns)
    called_at(body, point)
    return replaced([slopes], {body.variable: point})[0]


def _slopes(value: Node, variable: Node, tests: Iterable[Node] = ()) -> Node:
    units = np.eye(math.prod(variable.shape), dtype=int).reshape(-1, *variable.shape)
    seeds = ({variable: as_kind(integers(unit), "real")} for unit in units)
    columns = [_tangent(value, seed, tests) for seed in seeds]
    return reshaped(stacked(columns, len(value.shape)), (*value.shape, *variable.shape))


def _tangent(value: Node, seeds: Mapping[Node, Node], tests: Iterable[Node] = ()) -> Node:
    """Return how the value moves as the seeded nodes do. The tests are the branches it rests on."""
    roots, found = [value, *tests], dict(seeds)
    moving = dependents(roots, seeds)
    for x in walk(roots, lambda x: x not in moving or x in seeds):
        tangents = [found.get(arg) for arg in x.args]
        if not any(tangents):
            continue
        if x.op in _STEPS:
            _smooth_if(_STEPS[x.op](x, *map(Traced, x.args)))
        elif x.op in _RULES:
            found[x] = spread(as_kind(as_node(_RULES[x.op](x, tangents)), "real"), x.shape)
        else:
            refuse(f"the derivative of {x.op.replace('_', ' ')} is not known; write it out")
    return found.get(value) or _zero(value)


def _zero(x: Node) -> Node:
    return spread(as_kind(number(0), "real"), x.shape)


def _smooth_if(condition: Term) -> None:
    condition.assumed()


def _of(name: str, *operands: Term) -> Term:
    return operands[0].operation(name, *operands)


def _with(x: Node, args: Sequence[Node]) -> Term:
    return Traced(with_args(x, args))


def _total(terms: Iterable[Term]) -> Term:
    return functools.reduce(operator.add, terms)


def _linear(places: slice) -> Callable[[Node, Tangents], Term]:
    """Return the rule of an operation that is linear in these arguments; the others select."""

    def rule(x: Node, tangents: Tangents) -> Term:
        args = list(x.args)
        args[places] = [d or _zero(y) for y, d in zip(args[places], tangents[places], strict=True)]
        return _with(x, args)

    return rule


def _multilinear(x: Node, tangents: Tangents) -> Term:
    return _total(_with(x, (*x.args[:k], d, *x.args[k + 1 :])) for k, d in enumerate(tangents) if d)


def _chain(*partials: Callable[..., Term]) -> Callable[[Node, Tangents], Term]:
    """Return the rule of an entrywise operation, from partials in its value and arguments."""

    def rule(x: Node, tangents: Tangents) -> Term:
        known = [Traced(y) for y in (x, *x.args)]
        return _total(Traced(d) * f(*known) for f, d in zip(partials, tangents, strict=True) if d)

    return rule


def _off_zero(x: Term) -> Term:
    _smooth_if(x != 0)
    return x


def _in_the_base(y: Term, x: Term, power: Term) -> Term:
    if power.node.op == "const" and not power.shape and (k := power.node.params[0]) >= 0:
        if k >= 1 and k % 1 == 0:
            return {1: 1, 2: 2 * x}.get(k) if k <= 2 else int(k) * x ** int(k - 1)
        if k == 0:
            return 0
    return power * _off_zero(x) ** (power - 1)


def _bell(x: Term, variance: Exact) -> Term:
    """Return the density of a centred normal law."""
    return _of("exp", -x * x / (2 * variance)) / (2 * variance * Exact(math.pi)).sqrt()


def _absolute(x: Node, tangents: Tangents) -> Term:
    value, slope = Traced(x.args[0]), Traced(tangents[0] or _zero(x))
    _smooth_if((value != 0) | (slope == 0))
    return _of("sign", value) * slope


def _of_two(x: Node, tangents: Tangents) -> Term:
    a, b, da, db = map(Traced, (*x.args, *(d or _zero(x) for d in tangents)))
    _smooth_if((a != b) | (da == db))
    return np.where(a < b if x.op == "maximum" else b < a, db, da)


def _last(x: Node, axes: Sequence[int]) -> Term:
    """Return an array with these axes made into one, which is its last."""
    whole: Term = Traced(x)
    moved = np.moveaxis(whole, axes, range(-len(axes), 0))
    kept, merged = moved.shape[: -len(axes)], moved.shape[-len(axes) :]
    return Traced(reshaped(moved.node, (*kept, math.prod(merged))))


def _extreme(x: Node, tangents: Tangents) -> Term:
    values, slopes = (_last(y, axes_in(x.params)) for y in (x.args[0], tangents[0] or _zero(x)))
    winner = getattr(np, f"arg{x.op}")(values, axis=-1, keepdims=True)
    slope = np.where(winner == np.arange(values.shape[-1]), slopes, 0).sum(axis=-1, keepdims=True)
    _smooth_if((values != Traced(reshaped(x, slope.shape))) | (slopes == slope))
    return Traced(reshaped(slope.node, x.shape))


def _sorted(x: Node, tangents: Tangents) -> Term:
    (axis,) = axes_in(x.params)
    ordered, values, slopes = (_last(y, [axis]) for y in (x, x.args[0], tangents[0] or _zero(x)))
    came_from = ordered[..., None] == values[..., None, :]
    _smooth_if(came_from.sum(axis=-1) == 1)
    return np.moveaxis(np.where(came_from, slopes[..., None, :], 0).sum(axis=-1), -1, axis)


def _products(x: Node, tangents: Tangents) -> Term:
    values, slopes = (_last(y, axes_in(x.params)) for y in (x.args[0], tangents[0] or _zero(x)))
    product, running = values[..., 0], [slopes[..., 0]]
    for k in range(1, values.shape[-1]):
        running.append(running[-1] * values[..., k] + product * slopes[..., k])
        product = product * values[..., k]
    return running[-1] if x.op == "prod" else np.stack(running, axes_in(x.params)[0])


def _solution(x: Node, tangents: Tangents) -> Term:
    da, db = (Traced(d or _zero(y)) for y, d in zip(x.args, tangents, strict=True))
    return _with(x, (x.args[0], as_node(db - da @ Traced(x) if tangents[0] else db)))


def _determinant(x: Node, tangents: Tangents) -> Term:
    """Differentiate a determinant row by row, which unlike Jacobi's formula needs no inverse."""
    (a,), axis = x.args, len(x.shape)
    rows = [[row(y, k, axis) for k in range(a.shape[-1])] for y in (a, tangents[0] or _zero(a))]
    mixed = ([*rows[0][:k], d, *rows[0][k + 1 :]] for k, d in enumerate(rows[1]))
    return _total(Traced(apply("det", stacked(parts, axis))) for parts in mixed)


def _pseudo_inverse(x: Node, tangents: Tangents) -> Term:
    """Differentiate by Golub and Pereyra's formula, at full rank, since a lower one may jump."""
    a, da, p = (Traced(y) for y in (x.args[0], tangents[0] or _zero(x), x))
    m, n = a.shape[-2:]
    _smooth_if(_of("rank", a) == min(m, n))
    dt, pt = (np.swapaxes(y, -1, -2) for y in (da, p))
    beside = (
        p @ pt @ dt @ (np.eye(m, dtype=int) - a @ p) + (np.eye(n, dtype=int) - p @ a) @ dt @ pt @ p
    )
    return beside - p @ da @ p


def _implicit(x: Node, tangents: Tangents) -> Term:
    """Differentiate x = T(x): dx solves (I - T'(x)) dx = the move of T with x held."""
    value, variable, *parameters = (y for y in x.params if isinstance(y, Node))
    there = {variable: x} | dict(zip(parameters, x.args[2:], strict=True))
    seeds = {y: d for y, d in zip(parameters, tangents[2:], strict=True) if d}
    (image,) = replaced([value], there | {y: _marked(there[y], y) for y in (variable, *seeds)})
    size = math.prod(x.shape)
    slopes = Traced(reshaped(_slopes(image, _marked(x, variable)), (size, size)))
    moved = _tangent(image, {_marked(there[y], y): d for y, d in seeds.items()})
    found = solved(np.eye(size, dtype=int) - slopes, Traced(reshaped(moved, (size,))))
    return Traced(reshaped(as_node(found), x.shape))


def _marked(x: Node, name: Node) -> Node:
    """Return the same values as a node of their own, so that they alone can be moved."""
    return node("cast", (x,), (name,), x.shape, "real")


def _apart(x: Node, *sides: Term) -> Term:
    return sides[0] != sides[1]


def _one_extreme(x: Node, values: Term) -> Term:
    extreme = getattr(np, x.op.removeprefix("arg"))(values, axis=x.params[0], keepdims=True)
    return (values == extreme).sum(axis=x.params[0]) == 1


_STEPS: dict[str, Callable[..., Term]] = {
    **dict.fromkeys(("lt", "le", "eq", "ne"), _apart),
    "sign": lambda x, a: a != 0,
    "floor": lambda x, a: a != Traced(x),
    "argmax": _one_extreme,
    "argmin": _one_extreme,
}
"""The operations that are constant between their jumps, each with the test that it is at none."""

_MOVING = "add sub neg sum cumsum cast broadcast reshape transpose slice stack concatenate"
_RULES: dict[str, Callable[[Node, Tangents], Term]] = {
    **dict.fromkeys(_MOVING.split(), _linear(slice(None))),
    "take": _linear(slice(1)),
    "put": _linear(slice(2)),
    "where": _linear(slice(1, 3)),
    "mul": _multilinear,
    "einsum": _multilinear,
    "div": _chain(lambda y, a, b: 1 / b, lambda y, a, b: -y / b),
    "pow": _chain(_in_the_base, lambda y, a, b: y * _of("log", _off_zero(a))),
    "exp": _chain(lambda y, a: y),
    "log": _chain(lambda y, a: 1 / _off_zero(a)),
    "sqrt": _chain(lambda y, a: 1 / (2 * _off_zero(y))),
    "sin": _chain(lambda y, a: _of("cos", a)),
    "cos": _chain(lambda y, a: -_of("sin", a)),
    "sinh": _chain(lambda y, a: _of("cosh", a)),
    "cosh": _chain(lambda y, a: _of("sinh", a)),
    "tanh": _chain(lambda y, a: 1 - y * y),
    "arcsin": _chain(lambda y, a: 1 / _of("sqrt", _off_zero(1 - a * a))),
    "arccos": _chain(lambda y, a: -1 / _of("sqrt", _off_zero(1 - a * a))),
    "arctan": _chain(lambda y, a: 1 / (1 + a * a)),
    "erf": _chain(lambda y, a: 2 * _bell(a, Exact("1/2"))),
    "erfc": _chain(lambda y, a: -2 * _bell(a, Exact("1/2"))),
    "ndtr": _chain(lambda y, a: _bell(a, Exact(1))),
    "xlogy": _chain(lambda y, a, b: _of("log", _off_zero(b)), lambda y, a, b: a / _off_zero(b)),
    "rel_entr": _chain(
        lambda y, a, b: 1 + _of("log", _off_zero(a) / _off_zero(b)),
        lambda y, a, b: -a / _off_zero(b),
    ),
    "ratio": _chain(lambda y, a, b: 1 / _off_zero(b), lambda y, a, b: -y / _off_zero(b)),
    "abs": _absolute,
    **dict.fromkeys(("maximum", "minimum"), _of_two),
    **dict.fromkeys(("max", "min"), _extreme),
    **dict.fromkeys(("prod", "cumprod"), _products),
    "sort": _sorted,
    "solve": _solution,
    "det": _determinant,
    "pinv": _pseudo_inverse,
    "fixed_point": _implicit,
}
