"""The power of a quantity that a right side has as it is written, with all else held still."""

import ast
import contextlib
import functools
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from instances.arithmetic import as_written, larger, precision, smaller
from instances.arithmetic.germs import Germ, Order
from instances.errors import Undecided
from verify.claims import SearchedClaim
from verify.claims.factors import RIGHT_SIDE, Quantity
from verify.engine.judging.formulas import (
    called,
    definition_of,
    is_formula,
    operands,
    sole_assignments,
)

_RIGHT_SIDES = {"at_most": 1, "less_than": 1, "at_least": 0, "greater_than": 0}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.Div: operator.truediv, ast.Pow: operator.pow, ast.USub: operator.neg,
}  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sqrt": Germ.sqrt, "exp": Germ.exp, "log1p": lambda x: (1 + x).log(), "abs": abs,
    "float": lambda x: x, "power": operator.pow, "pow": operator.pow,
    **dict.fromkeys(("log", "log2", "log10"), Germ.log),
    **dict.fromkeys(("max", "maximum"), lambda *xs: functools.reduce(larger, xs)),
    **dict.fromkeys(("min", "minimum"), lambda *xs: functools.reduce(smaller, xs)),
}  # fmt: skip


class _Reader:
    """Evaluates a formula with one quantity as 1/t. What is no formula of it is some constant."""

    def __init__(self, claim: SearchedClaim, function: ast.FunctionDef, quantity: Quantity) -> None:
        t = Germ.power_of_t(1)
        self._value = {"{}": 1 / t, "1/{}": t, "1/(1-{})": 1 - t}[quantity.form]
        self._spellings = {quantity.name} | {
            spelling.format(name)
            for name, table in claim.space.tables.items()
            if table.axes[:1] == (quantity.name,)
            for spelling in ("len({})", "{}.shape[0]")
        }
        self._formulas = sole_assignments(function)
        self._constants: dict[str, Germ] = {}

    def _is_it(self, node: ast.expr) -> bool:
        return ast.unparse(node) in self._spellings

    def _moves(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name) and node.id in self._formulas and not self._is_it(node):
            return self._moves(self._formulas[node.id])
        return self._is_it(node) or (is_formula(node) and any(map(self._moves, operands(node))))

    def value(self, node: ast.expr) -> Any:
        if self._is_it(node):
            return self._value
        if isinstance(node, ast.Name) and self._moves(node):
            return self.value(self._formulas[node.id])
        if isinstance(node, ast.Constant):
            return Germ.of(as_written(node.value))
        is_numeral = not any(isinstance(x, ast.Name) for x in ast.walk(node))
        if self._moves(node) or (is_numeral and is_formula(node)):
            function = _FUNCTIONS.get(called(node)) or _OPERATORS[type(getattr(node, "op", None))]
            return function(*map(self.value, operands(node)))
        if any(isinstance(x, ast.expr) and self._is_it(x) for x in ast.walk(node)):
            raise Undecided("the quantity is inside a call")
        return self._constants.setdefault(
            ast.unparse(node), Germ.of(Fraction(1, 3 + len(self._constants)))
        )


@functools.lru_cache(maxsize=256)
def stated_order(claim: SearchedClaim, quantity: Quantity) -> Order | None:
    """Return the order of the right side in a quantity, if it has one and that is a formula."""
    if quantity.name == RIGHT_SIDE:
        return Order(Fraction(1 if quantity.form == "{}" else -1))
    changed = claim.mutation and claim.mutation.definition
    if (function := changed or definition_of(claim.function)) is None:
        return None
    with contextlib.suppress(Exception), precision():  # the source may be anything
        returned = (
            x for each in ast.walk(function) if isinstance(each, ast.Return) for x in ast.walk(each)
        )
        (call,) = (x for x in returned if isinstance(x, ast.Call) and called(x) in _RIGHT_SIDES)
        right = call.args[_RIGHT_SIDES[called(call)]]
        if is_formula(right) or isinstance(right, ast.Name | ast.Constant | ast.Attribute):
            order: Order = _Reader(claim, function, quantity).value(right).leading()[0]
            return order
    return None
