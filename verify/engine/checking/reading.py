"""From the nodes of a graph to arrays of terms. An operation without a rule is refused."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction

import numpy as np

from instances.errors import Undecided
from verify.engine.checking import functions, long_run, systems
from verify.engine.checking.extremes import is_positive, magnitude
from verify.engine.checking.operations import OF_ARRAYS, OF_ENTRIES
from verify.engine.checking.orders import entrywise, order_of
from verify.engine.checking.recurrences import entering, gathered, states_of
from verify.engine.checking.selectors import axis_of, loop_variable, selector, take
from verify.engine.checking.tensors import Tensor, variables_of
from verify.engine.checking.terms import Term, bound_in, sort_of
from verify.engine.checking.theory import Question, Theory, Unproved
from verify.engine.graph.building import whole_number
from verify.engine.graph.nodes import Node
from verify.engine.graph.operations.shapes import axes_in

Cover = tuple[Term, Term]
"""A top and a bottom. A value is infinite where such a bottom is zero and its top is not."""

_KEEP_INFINITY = ("add", "sum", "max", "maximum", "reshape", "transpose", "broadcast", "cast")


class Reading:
    """The terms of one graph, each made when it is first asked for."""

    def __init__(
        self,
        theory: Theory,
        inputs: Mapping[str, Tensor],
        named: Collection[Node],
        lines: Mapping[Node, str],
    ) -> None:
        self.theory, self._inputs, self._named = theory, inputs, named
        self._lines = lines
        self.read: dict[Node, Tensor] = {}
        self._finite_if: dict[Node, list[Cover]] = {}
        self._truths: dict[Node, tuple[Tensor, Tensor]] = {}

    def __call__(self, x: Node) -> Tensor:
        """Return a node's value, which is shown to be a finite number in every entry."""
        value, covers = self.extended(x)
        for top, bottom in covers:
            if not functions.is_covered(self.theory, top, bottom):
                about = "that a ratio or a divergence is finite"
                raise Unproved(Question(self.theory.zero, bottom, ">", "condition", about))
        return value

    def extended(self, x: Node) -> tuple[Tensor, list[Cover]]:
        """Return a node's value if every cover holds. If one fails, some entry is +infinity."""
        if x not in self.read:
            self._finite_if[x] = []
            try:
                value = self._value(x)
            except Undecided as error:
                if self._lines.get(x) and not hasattr(error, "__notes__"):
                    error.add_note(self._lines[x])
                raise
            if x in self._named and x.kind == "real":
                value = value.map(functools.partial(_named, self.theory))
            self.read[x] = value
        return self.read[x], self._finite_if.get(x, [])

    def _operands(self, x: Node) -> list[Tensor]:
        """Read the arguments. One may be infinite if every such entry makes one of x so."""
        is_whole = all(_has_every_entry(arg) for arg in (x, *x.args))
        lasting = range(len(x.args)) if x.op in _KEEP_INFINITY else [0] * (x.op == "sub")
        if x.op in ("mul", "div"):
            pairs = [(0, 1), (1, 0)] if x.op == "mul" else [(0, 1)]
            lasting = [
                k
                for k, other in pairs
                if self.extended(x.args[k])[1]
                and all(t.is_positive() for t in self.extended(x.args[other])[0].terms)
            ][:1]
        operands = []
        for k, arg in enumerate(x.args):
            value, covers = self.extended(arg) if is_whole and k in lasting else (self(arg), [])
            self._finite_if[x] += covers
            operands.append(value)
        return operands

    def _value(self, x: Node) -> Tensor:
        theory = self.theory
        if x.kind == "bool":
            return self.truth(x)[0]
        if x.op in ("max", "min") and x.args[0].op == "eigvalsh" and not x.shape:
            return systems.extreme_eigenvalue(self(x.args[0].args[0]), 1 if x.op == "max" else -1)
        if (special := _SPECIAL.get(x.op)) is not None:
            return special(self, x)
        if x.op not in OF_ENTRIES and x.op not in OF_ARRAYS:
            raise Undecided(f"it has no rule for {x.op}")
        first, *others = self._operands(x)
        if x.op in OF_ARRAYS:
            return OF_ARRAYS[x.op](x, first, *others)
        if x.op in ("rel_entr", "ratio"):
            if not _has_every_entry(x):
                raise Undecided("it may be infinite along an axis that is one short of a size")
            pair = (y.spread(x.shape).terms for y in (first, *others))
            self._finite_if[x] += list(zip(*pair, strict=True))
        return first.map(functools.partial(OF_ENTRIES[x.op], theory), *others)

    def truth(self, x: Node) -> tuple[Tensor, Tensor]:
        """Return the arrays that are 1 where a condition holds and where it fails, else 0."""
        if x not in self._truths:
            self._truths[x] = self._truth(x)
        return self._truths[x]

    def _truth(self, x: Node) -> tuple[Tensor, Tensor]:
        one = Tensor.full(self.theory.one)
        if x.op in ("not", "ne", "le"):
            yes, no = self.truth(x.args[0]) if x.op == "not" else self._compared(x)
            return no, yes
        if x.op in ("lt", "eq"):
            return self._compared(x)
        if x.op in ("and", "or"):
            (a, not_a), (b, not_b) = map(self.truth, x.args)
            return (a * b, not_a + a * not_b) if x.op == "and" else (a + not_a * b, not_a * not_b)
        if x.op in ("any", "all"):
            count = self.truth(x.args[0])[x.op == "all"].summed(*axes_in(x.params))
            some, none = self._is_positive(count)
            return (some, none) if x.op == "any" else (none, some)
        if x.op in _SPECIAL:
            yes = _SPECIAL[x.op](self, x)
        elif x.op in ("reshape", "transpose", "broadcast", "stack", "concatenate", "slice"):
            yes = OF_ARRAYS[x.op](x, *map(self, x.args))
        else:
            raise Undecided(f"it has no rule for {x.op}")
        return yes, one - yes

    def _compared(self, x: Node) -> tuple[Tensor, Tensor]:
        """Return the truth of `lt` or `eq`, and the opposite for `le` or `ne`."""
        left, right = x.args
        if right.op == "const" and right.params == (math.inf,):
            finite = self(left).map(lambda _: self.theory.one).spread(x.shape)
            never = finite - finite
            return (finite, never) if x.op == "lt" else (never, finite)
        if x.op in ("lt", "le"):
            return self._is_positive(
                self(right) - self(left) if x.op == "lt" else self(left) - self(right)
            )
        lengths = {axis_of(left), axis_of(right)} - {None}
        if (
            left.kind == right.kind == "index"
            and len(lengths) == 1
            and all(map(_is_a_place, x.args))
        ):
            (length,) = lengths
            first, second = (selector(self.theory, y, length or 0, self) for y in x.args)
            same = (first * second).reduced(
                [len(x.shape)],
                lambda t, over, _: t.summed(*over),
                lambda ts: sum(ts, self.theory.zero),
            )
            return same, Tensor.full(self.theory.one) - same
        gap = (self(left) - self(right)).map(functools.partial(magnitude, self.theory))
        differ, agree = self._is_positive(gap)
        return agree, differ

    def _is_positive(self, x: Tensor) -> tuple[Tensor, Tensor]:
        yes = x.map(lambda t: is_positive(self.theory, t)[0])
        return yes, x.map(lambda t: is_positive(self.theory, t)[1])

    def _input(self, x: Node) -> Tensor:
        if (name := str(x.params[0])) not in self._inputs:
            raise Undecided(f"it reads {name} other than through its model")
        return self._inputs[name]

    def _constant(self, x: Node) -> Tensor:
        if any(isinstance(entry, float) for entry in x.params):
            raise Undecided("it computes with infinity")
        entries = np.array(x.params, dtype=object).reshape(x.shape)
        return Tensor.of(
            self.theory, x.shape, lambda at: self.theory.constant(Fraction(entries[at]))
        )

    def _enclosed(self, x: Node) -> Tensor:
        number = self.theory.fresh("constant", ())
        low, high = (Fraction(str(end)) for end in x.params[:2])
        self.theory.know(number - low, ">=", "range", number.atom)
        self.theory.know(-number + high, ">=", "range", number.atom)
        return Tensor.full(number)

    def _position(self, x: Node) -> Tensor:
        i = (
            loop_variable(self.theory, x)
            if x.op == "step"
            else variables_of(self.theory, x.shape)[0]
        )
        remaining = order_of(self.theory, sort_of(i)).remaining(i)
        return Tensor.full(-remaining + self.theory.size(sort_of(i)) - 1, x.shape)

    def _where(self, x: Node) -> Tensor:
        test, chosen, other = x.args
        if chosen.op == "div" and _keeps_from_zero(test, chosen.args[1]):
            top, bottom = map(self, chosen.args)
            value = top.map(functools.partial(functions.quotient, self.theory), bottom)
            if test.op == "lt" and not all(self.theory.shows(t, ">=") for t in bottom.terms):
                value = self.truth(test)[0] * value
            rest = self(other)
            if any(rest.terms):
                value += self.truth(test)[1] * rest
            return value.spread(x.shape)
        yes, no = self.truth(test)
        parts = [w * self(y) for w, y in ((yes, chosen), (no, other)) if any(w.terms)]
        return sum(parts, Tensor.full(self.theory.zero, x.shape))

    def _take(self, x: Node) -> Tensor:
        whole = x.args[0]
        end = whole_number(x.args[1]) if whole.op == "eigvalsh" else None
        if end is not None and (end in (0, -1) or end + 1 == whole.shape[0]):
            return systems.extreme_eigenvalue(self(whole.args[0]), -1 if end == 0 else 1)
        return take(self(whole), x, self)

    def _curve(self, x: Node) -> Tensor:
        """Return an arbitrary function, with values in the range of the table that it is from."""
        source = x.args[0]
        while source.op == "take":
            source = source.args[0]
        name = str(source.params[0]) if source.op == "input" else ""
        if not isinstance(hull := self.theory.made.get(("curves", name)), tuple):
            raise Undecided("it calls a curve that is no input")
        knots, (low, high) = self(x.args[0]).terms, hull

        def describe(result: Term, u: Term, *values: Term) -> None:
            if (
                self.theory.shows(u, ">=")
                and self.theory.shows(1 - u, ">=")
                and all(v.factor for v in values)
            ):
                self.theory.know(result - low, ">=", "curve", result.atom)
                self.theory.know(-result + high, ">=", "curve", result.atom)
            result.atom.name = name

        def one(*args: Term) -> Term:
            return self.theory.defined("curve", args, describe)

        return self(x.args[1]).map(lambda u: entrywise(self.theory, one, u, *knots))

    def _unknown(self, x: Node) -> Tensor:
        outer = set[int]().union(*(self(arg).outer for arg in x.args))
        return Tensor.fresh(self.theory, "unknown", x.shape, outer)


def _has_every_entry(x: Node) -> bool:
    return all(n != 0 and not getattr(n, "offset", 0) for n in x.shape)


def _is_a_place(x: Node) -> bool:
    """Say whether an index is never negative, so that its selector tells it from any other."""
    if x.op == "const":
        return all(int(str(k)) >= 0 for k in x.params)
    return (
        _is_a_place(x.args[0])
        if x.op in ("reshape", "transpose", "broadcast", "take")
        else axis_of(x) is not None
    )


def _keeps_from_zero(test: Node, x: Node) -> bool:
    def is_zero(y: Node) -> bool:
        return y.op == "const" and not y.shape and y.params[0] == 0

    if test.op == "lt":
        return test.args[1] is x and is_zero(test.args[0])
    return test.op == "ne" and test.args[0] is x and is_zero(test.args[1])


def _named(theory: Theory, x: Term) -> Term:
    if x.scalar is not None or (len(x.parts) < 2 and not bound_in(*x.parts)):
        return x
    if ("name", None, theory.key_of([-x])) in theory.made:
        return -functions.named(theory, -x)
    return functions.named(theory, x)


_SPECIAL: dict[str, Callable[[Reading, Node], Tensor]] = {
    "input": Reading._input,
    "const": Reading._constant,
    "enclosed": Reading._enclosed,
    "step": Reading._position,
    "arange": Reading._position,
    "where": Reading._where,
    "take": Reading._take,
    "curve": Reading._curve,
    "moves": lambda read, x: long_run.moves_of(read.theory, x.args[0]),
    "expected_visits": lambda read, x: long_run.expected_visits(x, read(x.args[1])),
    "total_costs": lambda read, x: long_run.total_costs(x, *map(read, x.args[1:])),
    "against_visits": Reading._unknown,
    "extreme": lambda read, x: read(x.args[1]),  # at the choice that attains it, which is its own
    "gather": lambda read, x: gathered(x.args[0], read(x.args[1])),
    "recurrence": lambda read, x: states_of(x, read, read.read),
    "entering": lambda read, x: entering(x.args[1], read(x.args[1]), read(x.args[1].args[1])),
}
