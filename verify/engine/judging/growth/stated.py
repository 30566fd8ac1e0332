"""The power of a quantity that a right side has as it is written, with all else held still."""

import ast
import contextlib
import functools
import inspect
import operator
import textwrap
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from instances.arithmetic import as_written, larger, precision, smaller
from instances.arithmetic.germs import Germ, Order
from instances.errors import Undecided
from verify.claims import SearchedClaim
from verify.claims.factors import RIGHT_SIDE, Quantity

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


def _called(node: ast.AST) -> str:
    is_call = isinstance(node, ast.Call) and not node.keywords
    return (
        ast.unparse(node.func).rpartition(".")[2] if is_call and isinstance(node, ast.Call) else ""
    )


def _is_formula(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp | ast.UnaryOp):
        return type(node.op) in _OPERATORS
    is_method = isinstance(node, ast.Call) and not node.args
    return _called(node) in _FUNCTIONS and not is_method


def _operands(node: ast.AST) -> list[ast.expr]:
    children = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
    return [child for child in children if isinstance(child, ast.expr)]


class _Reader:
    """Evaluates a formula with one quantity as 1/t. What is no formula of it is some constant."""

    def __init__(self, claim: SearchedClaim, function: ast.AST, quantity: Quantity) -> None:
        t = Germ.power_of_t(1)
        self._value = {"{}": 1 / t, "1/{}": t, "1/(1-{})": 1 - t}[quantity.form]
        self._spellings = {quantity.name} | {
            spelling.format(name)
            for name, table in claim.space.tables.items()
            if table.axes[:1] == (quantity.name,)
            for spelling in ("len({})", "{}.shape[0]")
        }
        nodes = list(ast.walk(function))
        stored = Counter(
            x.id for x in nodes if isinstance(x, ast.Name) and type(x.ctx) is ast.Store
        )
        self._formulas = {
            target.id: value
            for x in nodes
            if isinstance(x, ast.Assign)
            for target, value in _pairs(x.targets[0], x.value)
            if isinstance(target, ast.Name) and stored[target.id] == 1
        }
        self._constants: dict[str, Germ] = {}

    def _is_it(self, node: ast.expr) -> bool:
        return ast.unparse(node) in self._spellings

    def _moves(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name) and node.id in self._formulas and not self._is_it(node):
            return self._moves(self._formulas[node.id])
        return self._is_it(node) or (_is_formula(node) and any(map(self._moves, _operands(node))))

    def value(self, node: ast.expr) -> Any:
        if self._is_it(node):
            return self._value
        if isinstance(node, ast.Name) and self._moves(node):
            return self.value(self._formulas[node.id])
        if isinstance(node, ast.Constant):
            return Germ.of(as_written(node.value))
        is_numeral = not any(isinstance(x, ast.Name) for x in ast.walk(node))
        if self._moves(node) or (is_numeral and _is_formula(node)):
            function = _FUNCTIONS.get(_called(node)) or _OPERATORS[type(getattr(node, "op", None))]
            return function(*map(self.value, _operands(node)))
        if any(isinstance(x, ast.expr) and self._is_it(x) for x in ast.walk(node)):
            raise Undecided("the quantity is inside a call")
        return self._constants.setdefault(
            ast.unparse(node), Germ.of(Fraction(1, 3 + len(self._constants)))
        )


def _pairs(target: ast.expr, value: ast.expr) -> list[tuple[ast.expr, ast.expr]]:
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return list(zip(target.elts, value.elts, strict=False))
    return [(target, value)]


@functools.lru_cache(maxsize=256)
def stated_order(claim: SearchedClaim, quantity: Quantity) -> Order | None:
    """Return the order of the right side in a quantity, if it has one and that is a formula."""
    if quantity.name == RIGHT_SIDE:
        return Order(Fraction(1 if quantity.form == "{}" else -1))
    with contextlib.suppress(Exception), precision():  # the source may be anything, or be gone
        function = ast.parse(textwrap.dedent(inspect.getsource(claim.function))).body[0]
        returned = (
            x for each in ast.walk(function) if isinstance(each, ast.Return) for x in ast.walk(each)
        )
        (call,) = (x for x in returned if isinstance(x, ast.Call) and _called(x) in _RIGHT_SIDES)
        right = call.args[_RIGHT_SIDES[_called(call)]]
        if _is_formula(right) or isinstance(right, ast.Name | ast.Constant | ast.Attribute):
            order: Order = _Reader(claim, function, quantity).value(right).leading()[0]
            return order
    return None
