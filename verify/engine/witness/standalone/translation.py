"""A claim's syntax, rewritten so that it runs without rlverify, on fractions or on floats."""

import ast
import math
from collections.abc import Callable, Mapping
from enum import Enum, auto
from types import ModuleType
from typing import Any

import numpy as np

from verify.claims import comparisons
from verify.engine.witness.standalone.prelude import provided

LIBRARIES = {
    "numpy", "scipy", "bisect", "collections", "copy", "decimal", "fractions", "functools", "heapq",
    "itertools", "math", "operator", "statistics",
}  # fmt: skip
"""What a script may import. None of it needs rlverify or the user's other files."""

_ELEMENTARY = [
    "sqrt", "exp", "log", "log2", "log10", "log1p", "expm1", "sinh", "cosh", "tanh", "sin", "cos",
]  # fmt: skip
_ON_FRACTIONS = {
    **{getattr(module, name): name for module in (np, math) for name in _ELEMENTARY},
    **{getattr(np.linalg, name): name for name in ("solve", "inv", "det", "pinv", "eigvalsh")},
    np.linalg.matrix_rank: "rank", np.arctan: "arctan", math.atan: "arctan", math.erf: "erf",
    np.power: "power", math.pow: "power", float: "exact", np.float64: "exact",
}  # fmt: skip
_OF_SCIPY = {
    "expm": "expm", "solve": "solve", "inv": "inv", "det": "det", "erf": "erf",
    "ndtr": "normal_cdf",
}  # fmt: skip
"""By name, since SciPy is slow to import."""
_MAKE_FLOATS = (np.eye, np.identity, np.zeros, np.ones)
_CONCLUSIONS = (comparisons.at_most, comparisons.equal, comparisons.less_than)
_REVERSED = (comparisons.at_least, comparisons.greater_than)


class Arithmetic(Enum):
    """The numbers on which a quoted claim computes."""

    FRACTIONS = auto()
    FRACTIONS_THROUGHOUT = auto()
    """Also where one integer is divided by another, which takes more to read."""
    FLOATS = auto()


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(provided(name), ast.Load()), list(arguments), [])


def _among(value: object, functions: tuple[object, ...]) -> bool:
    return any(value is function for function in functions)


def _counterpart(function: object) -> str | None:
    """The function of the prelude that computes the same on fractions."""
    name = getattr(function, "__name__", "")
    home = "scipy" if isinstance(function, np.ufunc) else getattr(function, "__module__", None)
    known = (ours for theirs, ours in _ON_FRACTIONS.items() if theirs is function)
    return next(known, _OF_SCIPY.get(name) if str(home).startswith("scipy") else None)


def _bound_in(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.alias) and node is not tree:
            names.add(getattr(node, "asname", None) or node.name)
    return names


class Translation(ast.NodeTransformer):
    """Makes hypotheses assertions and conclusions pairs, and has `quote` define each outer name."""

    def __init__(
        self,
        tree: ast.AST,
        scope: Mapping[str, Any],
        arithmetic: Arithmetic,
        quote: Callable[[str, object], str],
    ) -> None:
        local = _bound_in(tree)
        self._scope = {name: value for name, value in scope.items() if name not in local}
        self._arithmetic, self._quote = arithmetic, quote
        self._exactly = arithmetic is not Arithmetic.FLOATS

    def _meaning(self, node: ast.expr) -> object:
        if isinstance(node, ast.Attribute):
            owner = self._meaning(node.value)
            return getattr(owner, node.attr, None) if isinstance(owner, ModuleType) else None
        return self._scope.get(node.id) if isinstance(node, ast.Name) else None

    def _of_normal_law(self, node: ast.expr) -> str | None:
        """The prelude's function for a method of `scipy.stats.norm`."""
        if (
            isinstance(node, ast.Attribute)
            and type(self._meaning(node.value)).__name__ == "norm_gen"
        ):
            return {"cdf": "normal_cdf", "pdf": "normal_density"}.get(node.attr)
        return None

    def _irrational(self, node: ast.expr) -> ast.expr | None:
        value = self._meaning(node)
        if not (self._exactly and isinstance(value, float) and value in (math.pi, math.e)):
            return None
        return _call("pi") if value == math.pi else _call("exp", ast.Constant(1))

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._scope:
            return node
        quoted = self._irrational(node)
        return quoted or ast.Name(self._quote(node.id, self._scope[node.id]), ast.Load())

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        owner = self._meaning(node.value)
        if isinstance(owner, ModuleType) and owner.__name__.split(".")[0] not in LIBRARIES:
            return ast.Name(self._quote(node.attr, getattr(owner, node.attr)), ast.Load())
        return self._irrational(node) or self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return self.visit(ast.Assign([node.target], node.value)) if node.value else ast.Pass()

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        call = node.value
        if isinstance(call, ast.Call) and self._meaning(call.func) is comparisons.assume:
            condition = self.visit(call.args[0])
            is_lazy = isinstance(condition, ast.GeneratorExp)  # which NumPy would take for true
            return ast.Assert(_call("np.all", _call("list", condition) if is_lazy else condition))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Attribute) and node.func.attr == "showing":
            result: ast.AST = self.visit(node.func.value)
            return result
        meaning = self._meaning(node.func)
        if _among(meaning, _CONCLUSIONS + _REVERSED) and not node.keywords:
            sides = [self.visit(side) for side in node.args]
            return ast.Tuple(sides[:: -1 if _among(meaning, _REVERSED) else 1], ast.Load())
        if self._exactly and not node.keywords:
            if name := _counterpart(meaning):
                return _call(name, *map(self.visit, node.args))
            if len(node.args) == 1 and (name := self._of_normal_law(node.func)):
                return _call(name, self.visit(node.args[0]))
            if _among(meaning, _MAKE_FLOATS):
                self.generic_visit(node)
                return _call("exact", node)
        return self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        is_decimal = self._exactly and isinstance(node.value, float)
        return _call("Fraction", ast.Constant(repr(node.value))) if is_decimal else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        throughout = self._arithmetic is Arithmetic.FRACTIONS_THROUGHOUT
        are_integers = isinstance(node.left, ast.Constant) and isinstance(node.right, ast.Constant)
        is_small = isinstance(node.right, ast.Constant) and node.right.value in range(100)
        self.generic_visit(node)
        if self._exactly and isinstance(node.op, ast.Pow) and not is_small:
            return _call("power", node.left, node.right)
        if self._exactly and isinstance(node.op, ast.Div) and (throughout or are_integers):
            node.left = _call("exact", node.left)
        return node
