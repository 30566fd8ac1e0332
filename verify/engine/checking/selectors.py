"""Indices as one-hot arrays, so that x[i] is the sum over k of selector[k] x[k]."""

import string
from collections.abc import Callable, Sequence

import numpy as np

from instances.errors import Undecided
from verify.engine.checking.extremes import extreme, selector_of, supremum
from verify.engine.checking.orders import order_of, sort_for
from verify.engine.checking.systems import once
from verify.engine.checking.tensors import Tensor, einsum, identity, variables_of
from verify.engine.checking.terms import Term, index, sort_of
from verify.engine.checking.theory import LOOPS, Theory
from verify.engine.graph.binding import length_of_loop
from verify.engine.graph.building import whole_number
from verify.engine.graph.lengths import in_shape, length_of, opened, shortest, unshifted
from verify.engine.graph.nodes import Node
from verify.engine.graph.operations.shapes import axes_in, broadcast

_MOVES = ("reshape", "transpose", "broadcast", "take", "slice")
_DEEPEST = 3
"""How far from an end of an open axis a fixed index may lie."""


def loop_variable(theory: Theory, step: Node) -> int:
    """Return the free index that stands for the step of a loop."""
    depth = int(str(step.params[1]))
    if depth > 8:
        raise Undecided("its loops are nested too deeply")
    return index(LOOPS - depth, sort_for(theory, length_of_loop(step)))


def axis_of(x: Node) -> int | None:
    """Return the length of the axis on which an index was made, if there is one."""
    if x.op in ("argmax", "argmin"):
        return x.args[0].shape[axes_in(x.params)[0]]
    if x.op in ("step", "arange"):
        return in_shape(length_of_loop(x)) if x.op == "step" else x.shape[0]
    return axis_of(x.args[0]) if x.op in _MOVES else None


def require_in_range(x: Node, length: int) -> None:
    """Refuse an index that may lie off an axis of this length, at some size."""
    base, offset = unshifted(x)
    if base is None or base.op == "const":
        entries = [offset + int(str(k)) for k in (base.params if base else [0])]
        if all(-shortest(length) <= k < shortest(length) for k in entries):
            return None
    elif base.op in _MOVES and not offset:
        return require_in_range(base.args[0], length)
    else:
        size, axis = length_of(base), axis_of(base)
        low, end = (shortest(size), size + 1) if size is not None else (0, axis)
        if end is not None and low + offset >= 0:
            beyond, whole = opened(end + offset), opened(length)
            if beyond is None and end + offset <= shortest(length):
                return None
            if beyond and whole and beyond.size == whole.size and beyond.offset <= whole.offset:
                return None
    raise Undecided("an index may lie off its axis")


def taken(x: Tensor, axis: int, selectors: Sequence[Tensor]) -> Tensor:
    """Return x at indices for consecutive axes, each given by its selector."""
    picked = broadcast(*(selector.shape[:-1] for selector in selectors))
    own, new = string.ascii_lowercase[: len(x.shape)], string.ascii_uppercase[: len(picked)]
    spread = [s.spread((*picked, s.shape[-1])) for s in selectors]
    words = [new + own[axis + k] for k in range(len(selectors))]
    # A selector is 0 at an entry that its axis lacks, so the mask of the sum changes nothing.
    wanted = own[:axis] + new + own[axis + len(selectors) :]
    operands = _whole(x, range(axis, axis + len(spread))), *(_whole(s, [len(new)]) for s in spread)
    return einsum(f"{own},{','.join(words)}->{wanted}", *operands)


def _whole(x: Tensor, axes: Sequence[int]) -> Tensor:
    shape = tuple(
        n + -length.offset if k in axes and (length := opened(n)) else n
        for k, n in enumerate(x.shape)
    )
    return Tensor(x.theory, shape, x.cells)


def greedy(scores: Tensor, axis: int, sense: int, serial: object = None) -> Tensor:
    """Return the selector of the first extreme along an axis; with a serial, of some extreme."""
    theory, rank = scores.theory, len(scores.shape)
    scores = scores.transposed([*(k for k in range(rank) if k != axis), axis])
    if serial is None and (i := scores.variables.get(rank - 1)) is not None:
        mask = scores.mask([rank - 1])
        return scores.map(lambda x: selector_of(theory, supremum(theory, x, [i], mask, sense), i))

    def make() -> Tensor:
        choice = Tensor.fresh(theory, "choice", scores.shape, scores.outer)
        choice.make_distributions(one_hot=True)
        best = extreme_of(scores, [rank - 1], sense)
        ((choice * scores).summed(-1) - best).map(lambda x: x * sense).know(">=", "greedy", choice)
        return choice

    return once(theory, ("choice", scores.key, sense, serial), make)


def extreme_of(x: Tensor, axes: Sequence[int], sense: int) -> Tensor:
    """Return the maximum along some axes if the sense is 1, and the minimum if it is -1."""
    theory = x.theory

    def over_open(term: Term, over: list[int], mask: Term) -> Term:
        used = [i for i in over if i in term.free]
        return supremum(theory, term, over if mask - 1 else used, mask, sense) if used else term

    return x.reduced(axes, over_open, lambda terms: extreme(theory, terms, sense))


def selector(theory: Theory, x: Node, length: int, read: Callable[[Node], Tensor]) -> Tensor:
    """Return an array with one more axis, of this length, that is 1 just where x points."""
    require_in_range(x, length)
    shape, (base, offset) = (*x.shape, length), unshifted(x)
    target = variables_of(theory, shape).get(len(x.shape))
    if base is None or base.op == "const":
        entries = np.array(base.params if base else 0, dtype=int).reshape(x.shape) + offset
        if target is None:
            return Tensor.of(
                theory, shape, lambda at: theory.constant(int(entries[at[:-1]] % length == at[-1]))
            )
        return Tensor.of(
            theory, shape, lambda at: _fixed(theory, int(entries[at[:-1]]), length, target)
        )
    if base.op in _MOVES and not offset:
        return _moved(theory, base, length, read)
    if (size := opened(length_of(x))) and target is not None:
        return Tensor.full(_from_an_end(theory, size.offset, target), shape)
    if base.op == "step" and target is not None:
        source = Tensor.full(
            theory.product([theory.delta(loop_variable(theory, base), target)]), shape
        )
    elif base.op == "arange":
        source = identity(theory, base.shape[0])
    elif base.op in ("argmax", "argmin"):
        source = greedy(
            read(base.args[0]), axes_in(base.params)[0], 1 if base.op == "argmax" else -1
        )
    else:
        raise Undecided("it computes an index in a way that cannot be followed")
    if target is not None and opened(source.shape[-1]):

        def moved(t: Term) -> Term:
            return order_of(theory, sort_of(target)).shifted(t, target, -offset) if offset else t

        return Tensor(theory, shape, source.map(moved).cells)
    if offset or source.shape[-1] != length:
        raise Undecided("it uses an index on another axis than its own")
    return source


def _fixed(theory: Theory, k: int, length: int, target: int) -> Term:
    axis = opened(length)
    assert axis is not None
    return _from_an_end(theory, k if k >= 0 else k + axis.offset, target)


def _from_an_end(theory: Theory, k: int, target: int) -> Term:
    """Return the selector of entry k of a whole axis, which counts from the end if k < 0."""
    if abs(k) > _DEEPEST:
        raise Undecided("it reads an entry far from the ends of an axis of open length")
    order = order_of(theory, sort_of(target))
    if k >= 0:
        return order.shifted(order.first(target), target, -k)
    return order.shifted(order.last(target), target, -k - 1)


def _moved(theory: Theory, x: Node, length: int, read: Callable[[Node], Tensor]) -> Tensor:
    inner, shape = selector(theory, x.args[0], length, read), (*x.shape, length)
    if x.op == "reshape":
        return inner.reshaped(shape)
    if x.op == "transpose":
        return inner.transposed([*axes_in(x.params), len(x.shape)])
    if x.op == "broadcast":
        return inner.spread(shape)
    if x.op == "take":
        return take(inner, x, read)
    raise Undecided("it computes an index in a way that cannot be followed")


def take(x: Tensor, node: Node, read: Callable[[Node], Tensor]) -> Tensor:
    """Return what a node of `take` picks from an array."""
    (axis,), indices = axes_in(node.params), node.args[1:]
    fixed = whole_number(indices[0]) if len(indices) == 1 else None
    if fixed is not None and not opened(x.shape[axis]):
        return x.moved(
            x.shape[:axis] + x.shape[axis + 1 :], x.cells.take([fixed], axis).squeeze(axis)
        )
    return taken(
        x, axis, [selector(x.theory, i, x.shape[axis + k], read) for k, i in enumerate(indices)]
    )
