"""A claim in plain NumPy as its own source, with the helpers that it calls."""

import ast
import builtins
import copy
import math
import sys
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from instances.arithmetic import Exact
from instances.domains.text import write_numbers
from instances.errors import Undecided
from verify.claims import SearchedClaim, comparisons
from verify.engine.exact_copy.marks import is_rewritten
from verify.engine.exact_copy.sources import source_of

_RENAMED = {
    np.linalg.solve: "solve", np.linalg.inv: "inv", np.linalg.det: "det", np.linalg.pinv: "pinv",
    np.linalg.eigvalsh: "eigvalsh", np.sqrt: "sqrt", math.sqrt: "sqrt", np.log: "log",
    math.log: "log", np.exp: "exp", math.exp: "exp", float: "exact",
}  # fmt: skip
_MAKE_FLOATS = (np.eye, np.identity, np.zeros, np.ones)
_CONCLUSIONS = (comparisons.at_most, comparisons.equal, comparisons.less_than)
_REVERSED = (comparisons.at_least, comparisons.greater_than)
_LIBRARIES = {"numpy", "scipy", *sys.stdlib_module_names}
_OURS = {"Fraction", "exact", "np.all"}
_RESERVED = {*_OURS, "inputs", "claim", "sides", "in_range", "distributions"}


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class _WithoutRlverify(ast.NodeTransformer):
    """Hypotheses become assertions, and conclusions pairs."""

    def __init__(self, variables: dict[str, Any], local: set[str], sizes: set[str]) -> None:
        self.variables, self.local, self.sizes = variables, local, sizes
        self.introduced: set[str] = set()

    def _meaning(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            owner = self._meaning(node.value)
            return getattr(owner, node.attr, None) if isinstance(owner, ModuleType) else None
        if not isinstance(node, ast.Name) or node.id in self.local:
            return None
        try:
            return self.variables[node.id]
        except KeyError:
            return getattr(builtins, node.id, None)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        if (
            isinstance(call := node.value, ast.Call)
            and self._meaning(call.func) is comparisons.assume
        ):
            return ast.Assert(_call("np.all", self.visit(call.args[0])), None)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Attribute) and node.func.attr == "showing":
            result: ast.AST = self.visit(node.func.value)
            return result
        meaning = self._meaning(node.func)
        self.generic_visit(node)
        if any(meaning is function for function in _CONCLUSIONS + _REVERSED):
            return ast.Tuple(node.args[:: -1 if meaning in _REVERSED else 1], ast.Load())
        return self._library_call(node, meaning)

    def _library_call(self, node: ast.Call, meaning: Any) -> ast.AST:
        return node


class _OnFractions(_WithoutRlverify):
    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        is_decimal = isinstance(node.value, float)
        return _call("Fraction", ast.Constant(repr(node.value))) if is_decimal else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        parts = (part for part in ast.walk(node) if isinstance(part, ast.Name | ast.Call))
        whole = all(isinstance(part, ast.Name) and part.id in self.sizes for part in parts)
        by_length = ast.unparse(node.right).startswith("len(") and isinstance(
            node.left, ast.Constant
        )
        if isinstance(node.op, ast.Div) and (whole or by_length):
            node.left = _call("Fraction", node.left)
        return node

    def _library_call(self, node: ast.Call, meaning: Any) -> ast.AST:
        if any(meaning is function for function in _MAKE_FLOATS) and not node.keywords:
            return _call("exact", node)
        for function, name in _RENAMED.items():
            if meaning is function:
                self.introduced.add(name)
                node.func = ast.Name(name, ast.Load())
        return node


def _definition(function: FunctionType) -> ast.FunctionDef:
    code = function.__code__
    for node in ast.walk(ast.parse(source_of(code.co_filename))):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            if first == code.co_firstlineno and not code.co_freevars:
                node.decorator_list, node.returns = [], None
                return node
    raise Undecided(f"{code.co_name} is not a plain function")


def _import_of(name: str, function: FunctionType) -> str | None:
    """The lines of the function's file that bind a name to a part of NumPy, SciPy or Python."""
    found = []
    for node in ast.walk(ast.parse(source_of(function.__code__.co_filename))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                library = (getattr(node, "module", None) or alias.name).split(".")[0]
                if name == (alias.asname or alias.name.split(".")[0]) and library in _LIBRARIES:
                    line = copy.copy(node)
                    line.names = [alias]
                    found.append(ast.unparse(line))
    return "\n".join(dict.fromkeys(found)) or None


def quoted(claim: SearchedClaim, *, floats: bool = False) -> tuple[str, frozenset[str]]:
    """The source of a claim's exact version and of all it uses, and the names that it defines."""
    assert isinstance(claim.function, FunctionType)
    parts: dict[str, str] = {}
    bound, introduced = set(), set()

    def add(name: str, value: Any, user: FunctionType) -> None:
        if name in parts or (name == "np" and value is np):
            return
        parts[name] = ""
        if floats and (imported := _import_of(name, user)):
            text = imported
        elif isinstance(value, ModuleType) and value.__name__ in _LIBRARIES - {"scipy"}:
            text = f"import {value.__name__}" + f" as {name}" * (name != value.__name__)
        elif isinstance(value, FunctionType) and is_rewritten(value.__globals__):
            text = function_called(name, value)
        elif isinstance(value, int):
            text = f"{name} = {value}"
        elif isinstance(value, Exact | np.ndarray):
            table = f"exact({write_numbers(value)!r})"
            text = f"{name} = np.array({table}, float)[()]" if floats else f"{name} = {table}"
        else:
            raise Undecided(f"{name} cannot be quoted")
        del parts[name]
        parts[name] = text  # after what it uses

    def function_called(name: str, function: FunctionType) -> str:
        tree = _definition(function)
        tree.name, local = name, set()
        for node in ast.walk(tree):
            if isinstance(node, ast.arg):
                node.annotation = None
                local.add(node.arg)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                local.add(node.id)
            elif isinstance(node, ast.FunctionDef) and node is not tree:
                local.add(node.name)
        kind = _WithoutRlverify if floats else _OnFractions
        rewrite = kind(function.__globals__, local, set(claim.space.sizes))
        rewrite.visit(tree)
        bound.update(local)
        introduced.update(rewrite.introduced)
        used = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
        for other in used:
            is_builtin = other in vars(builtins) and other not in function.__globals__
            if not is_builtin and other not in {*local, *rewrite.introduced, *_OURS}:
                add(other, function.__globals__[other], function)
        return ast.unparse(ast.fix_missing_locations(tree))

    add(claim.function.__name__, claim.function, claim.function)
    if (_RESERVED & {*parts}) or ({*_OURS, *introduced} & {*parts, *bound}):
        raise Undecided("a name of the claim's is taken")
    return "\n\n\n".join(parts.values()), frozenset(parts)
