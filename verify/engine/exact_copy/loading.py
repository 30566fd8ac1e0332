"""Compiling the user's modules with their literals, operators and calls rewritten."""

import ast
import importlib.abc
import importlib.util
from collections.abc import Sequence
from fractions import Fraction
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from verify.engine.exact_copy import runtime
from verify.engine.user_files import is_users

_TINY_LITERAL = Fraction(1, 10**6)


def _runtime(name: str, *arguments: ast.expr, keywords: Sequence[ast.keyword] = ()) -> ast.Call:
    function = ast.Attribute(ast.Name(runtime.NAME, ast.Load()), name, ast.Load())
    return ast.Call(function, list(arguments), list(keywords))


def _operation(node: ast.BinOp | ast.AugAssign) -> ast.Constant:
    return ast.Constant(type(node.op).__name__)


class _Rewrite(ast.NodeTransformer):
    def __init__(self, source: str, rewriting: "Rewriting") -> None:
        self.lines, self.rewriting = source.encode().split(b"\n"), rewriting

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, float):
            return node
        written = self.lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode()
        value = Fraction(written if _reads_as(written, node.value) else repr(node.value))
        if 0 < value <= _TINY_LITERAL:
            self.rewriting.saw_tiny_literal = True
            value /= 1000 if self.rewriting.tighter_literals else 1
        return ast.copy_location(_runtime("literal", ast.Constant(str(value))), node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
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
            keys = ast.Attribute(ast.Name(runtime.NAME, ast.Load()), "KEYS", ast.Load())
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


def _reads_as(text: str, value: float) -> bool:
    """Inside f-strings, Python 3.11 reports the wrong columns."""
    try:
        return float(text) == value
    except ValueError:
        return False


class Rewriting(importlib.abc.MetaPathFinder):
    """While on `sys.meta_path`, imports the modules under one folder in rewritten form."""

    def __init__(self, folder: Path, *, tighter_literals: bool) -> None:
        self.folder, self.tighter_literals = folder, tighter_literals
        self.saw_tiny_literal = False
        rewriting = self

        class Loader(SourceFileLoader):
            def get_code(self, fullname: str) -> CodeType:  # never cached as bytecode
                source = importlib.util.decode_source(self.get_data(self.path))
                tree = _Rewrite(source, rewriting).visit(ast.parse(source, self.path))
                return compile(
                    ast.fix_missing_locations(tree), self.path, "exec", dont_inherit=True
                )

            def exec_module(self, module: ModuleType) -> None:
                setattr(module, runtime.NAME, runtime)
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
