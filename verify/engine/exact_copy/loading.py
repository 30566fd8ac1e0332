"""Compiling the user's modules with their literals, operators and calls rewritten."""

import ast
import importlib.abc
import importlib.util
import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar

from verify.engine.exact_copy import runtime
from verify.engine.exact_copy.marks import RUNTIME
from verify.engine.user_files import is_users

Tree = TypeVar("Tree", bound=ast.AST)

_TINY_LITERAL = Fraction(1, 10**5)
_TINY_TOLERANCE = Fraction(1, 10**3)
_ARRAY_ATTRIBUTES = {
    "T", "all", "any", "astype", "clip", "copy", "dot", "flatten", "imag", "item", "max", "mean",
    "min", "ndim", "prod", "ravel", "real", "reshape", "round", "shape", "size", "squeeze", "sum",
    "tolist",
}  # fmt: skip


class Literals:
    """Reads the decimals of one copy. With `tighter`, 1e-10 reads as 1e-13."""

    def __init__(self, *, tighter: bool) -> None:
        self.tighter, self.saw_tiny = tighter, False

    def read(self, value: Fraction, *, tolerance: bool = False) -> Fraction:
        if not 0 < abs(value) <= (_TINY_TOLERANCE if tolerance else _TINY_LITERAL):
            return value
        self.saw_tiny = True
        return value / 1000 if self.tighter else value


def _runtime(name: str, *arguments: ast.expr, keywords: Sequence[ast.keyword] = ()) -> ast.Call:
    function = ast.Attribute(ast.Name(RUNTIME, ast.Load()), name, ast.Load())
    return ast.Call(function, list(arguments), list(keywords))


def _operation(node: ast.BinOp | ast.AugAssign) -> ast.Constant:
    return ast.Constant(type(node.op).__name__)


def is_a_tolerance(name: str) -> bool:
    return re.search(r"(^|_)([ar]?tol|tolerance)(_|$)", name.lower()) is not None


def _tolerances(tree: ast.AST) -> Iterator[ast.expr | None]:
    """What ends a loop, and the values of names such as `tol`."""
    for node in ast.walk(tree):
        match node:
            case ast.While(test=test) | ast.If(test=test, body=[*_, ast.Break()]):
                yield test
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if is_a_tolerance(name):
                yield value
            case ast.keyword(arg=str(name), value=value) if is_a_tolerance(name):
                yield value
            case ast.arguments():
                named = [*zip(node.args[::-1], node.defaults[::-1], strict=False)]
                pairs = [*named, *zip(node.kwonlyargs, node.kw_defaults, strict=True)]
                yield from (value for name, value in pairs if is_a_tolerance(name.arg))


def _spelt_out(node: ast.expr) -> Fraction | None:
    """The value of a literal in several parts, such as `10**-8` or `1 / 2**30`."""
    match node:
        case ast.Constant(value=int() | float() as value) if value != math.inf and value % 1 == 0:
            return Fraction(value)
        case ast.UnaryOp(op=ast.USub(), operand=operand) if size := _spelt_out(operand):
            return -size
        case ast.BinOp(op=op) if (x := _spelt_out(node.left)) and (y := _spelt_out(node.right)):
            if isinstance(op, ast.Pow) and y.denominator == 1 and abs(y) < 1000 and abs(x) <= 10:
                return x**y.numerator
            return x / y if isinstance(op, ast.Div) else None
    return None


class _Rewrite(ast.NodeTransformer):
    def __init__(self, tree: ast.AST, source: str, literals: Literals) -> None:
        self.lines, self.literals = source.encode().split(b"\n"), literals
        self.tolerances = {node for part in _tolerances(tree) if part for node in ast.walk(part)}

    def _literal(self, node: ast.expr, value: Fraction) -> ast.expr:
        text = ast.Constant(str(self.literals.read(value, tolerance=node in self.tolerances)))
        return ast.copy_location(_runtime("literal", text), node)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, float):
            return node
        written = self.lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode()
        value = Fraction(written if _reads_as(written, node.value) else repr(node.value))
        return self._literal(node, value)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if node.attr not in _ARRAY_ATTRIBUTES or not isinstance(node.ctx, ast.Load):
            return node
        lookup = _runtime("array_attribute", node.value, ast.Constant(node.attr))
        return ast.copy_location(lookup, node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.ClassDef:
        self.generic_visit(node)
        node.decorator_list.insert(0, ast.copy_location(_runtime("own").func, node))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        if (value := _spelt_out(node)) and abs(value) <= _TINY_TOLERANCE:
            return self._literal(node, value)
        self.generic_visit(node)
        return ast.copy_location(_runtime("operate", _operation(node), node.left, node.right), node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        """`x += y` keeps its meaning: in place for arrays, and each part of x evaluated once."""
        self.generic_visit(node)
        target, operation = node.target, _operation(node)
        if isinstance(target, ast.Name):
            value = _runtime("update", operation, ast.Name(target.id, ast.Load()), node.value)
            return ast.copy_location(ast.Assign([target], value), node)
        if isinstance(target, ast.Attribute):
            name = ast.Constant(target.attr)
            call = _runtime("update_attribute", operation, target.value, name, node.value)
        else:
            keys = ast.Attribute(ast.Name(RUNTIME, ast.Load()), "KEYS", ast.Load())
            key = ast.Subscript(keys, target.slice, ast.Load())
            call = _runtime("update_item", operation, target.value, key, node.value)
        return ast.copy_location(ast.Expr(call), node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id in (
            "super",
            "locals",
            "globals",
            "vars",
        ):
            return node  # these look at their caller's frame
        return ast.copy_location(
            _runtime("call", node.func, *node.args, keywords=node.keywords), node
        )

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.ExceptHandler:
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(_runtime("keep_undecided")), node))
        return node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return node  # annotations are not arithmetic

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.MatchValue:
        return node  # a pattern cannot hold a call

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AnnAssign:
        node.value = node.value and self.visit(node.value)
        return node


def rewritten(tree: Tree, source: str, literals: Literals) -> Tree:
    """The tree, which was parsed from the source, changed in place."""
    result: Tree = ast.fix_missing_locations(_Rewrite(tree, source, literals).visit(tree))
    return result


def _reads_as(text: str, value: float) -> bool:
    """Inside f-strings, Python 3.11 reports the wrong columns."""
    try:
        return float(text) == value
    except ValueError:
        return False


class Rewriting(importlib.abc.MetaPathFinder):
    """While on `sys.meta_path`, imports the modules under one folder in rewritten form."""

    def __init__(self, folder: Path, literals: Literals) -> None:
        self.folder = folder

        class Loader(SourceFileLoader):
            def get_code(self, fullname: str) -> CodeType:  # never cached as bytecode
                source = importlib.util.decode_source(self.get_data(self.path))
                tree = rewritten(ast.parse(source, self.path), source, literals)
                return compile(tree, self.path, "exec", dont_inherit=True)

            def exec_module(self, module: ModuleType) -> None:
                setattr(module, RUNTIME, runtime)
                super().exec_module(module)

        self.loader = Loader

    def find_spec(self, fullname: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(fullname, path)
        if (
            spec
            and isinstance(spec.loader, SourceFileLoader)
            and is_users(spec.origin, self.folder)
        ):
            spec.loader = self.loader(fullname, spec.loader.path)
            return spec
        return None
