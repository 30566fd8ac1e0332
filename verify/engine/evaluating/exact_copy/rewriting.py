"""Rewriting source so that its literals, operators and calls go through a runtime."""

import ast
import functools
import importlib.util
import math
from collections.abc import Sequence
from fractions import Fraction
from types import CodeType
from typing import TypeVar

from verify.engine.evaluating.exact_copy.introspection import ARRAY_ATTRIBUTES
from verify.engine.loading.marks import RUNTIME

Tree = TypeVar("Tree", bound=ast.AST)

SMALL_LITERAL = Fraction(1, 100)
"""Up to here, a literal may be a tolerance or the step of a difference quotient."""

_OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv",
    ast.Mod: "mod", ast.Pow: "pow", ast.MatMult: "matmul", ast.LShift: "lshift",
    ast.RShift: "rshift", ast.BitOr: "or", ast.BitXor: "xor", ast.BitAnd: "and", ast.USub: "neg",
    ast.Invert: "invert",
}  # fmt: skip
_READ_THEIR_CALLER = ("super", "locals", "globals", "vars")


def _runtime(name: str, *arguments: ast.expr, keywords: Sequence[ast.keyword] = ()) -> ast.Call:
    function = ast.Attribute(ast.Name(RUNTIME, ast.Load()), name, ast.Load())
    return ast.Call(function, list(arguments), list(keywords))


def _operate(node: ast.BinOp | ast.UnaryOp | ast.AugAssign, *operands: ast.expr) -> ast.Call:
    name = "i" * isinstance(node, ast.AugAssign) + _OPERATORS[type(node.op)]
    return ast.copy_location(_runtime("operate", ast.Constant(f"__{name}__"), *operands), node)


def _literal(node: ast.expr, value: Fraction) -> ast.expr:
    return ast.copy_location(_runtime("literal", ast.Constant(str(value))), node)


def _spelt_out(node: ast.expr) -> Fraction | None:
    """The value of a literal in several parts, such as `10**-8` or `1 / 2**30`."""
    match node:
        case ast.Constant(value=int() | float() as value) if value != math.inf and value % 1 == 0:
            return Fraction(str(value)) if type(value) is float else Fraction(value)
        case ast.UnaryOp(op=ast.USub(), operand=operand) if size := _spelt_out(operand):
            return -size
        case ast.BinOp(op=op) if (x := _spelt_out(node.left)) and (y := _spelt_out(node.right)):
            if isinstance(op, ast.Pow) and y.denominator == 1 and abs(y) < 1000 and abs(x) <= 10:
                return x**y.numerator
            return x / y if isinstance(op, ast.Div) else None
    return None


def _reads_as(text: str, value: float) -> bool:
    """Whether the text is this float. Inside f-strings, Python 3.11 reports the wrong columns."""
    try:
        return float(text) == value
    except ValueError:
        return False


class _Rewrite(ast.NodeTransformer):
    def __init__(self, source: str) -> None:
        self.lines = source.encode().split(b"\n")

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, float) or node.value == math.inf:
            return node
        written = self.lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode()
        text = written if _reads_as(written, node.value) else repr(node.value)
        return _literal(node, Fraction(text))

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if node.attr not in ARRAY_ATTRIBUTES or not isinstance(node.ctx, ast.Load):
            return node
        return ast.copy_location(_runtime("attribute", node.value, ast.Constant(node.attr)), node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        name = getattr(node.value, "attr", None) or getattr(node.value, "id", None)
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store):
            node.value = _runtime("target", node.value)
        elif isinstance(node.ctx, ast.Load) and name in ("r_", "c_"):
            node.value = _runtime("joining", node.value)
        elif isinstance(node.ctx, ast.Load) and not isinstance(node.slice, ast.Constant):
            node.value = _runtime("indexed", node.value)
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.ClassDef:
        self.generic_visit(node)
        node.decorator_list.insert(0, ast.copy_location(_runtime("own").func, node))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        if (value := _spelt_out(node)) and abs(value) <= SMALL_LITERAL:
            return _literal(node, value)
        self.generic_visit(node)
        return _operate(node, node.left, node.right)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        is_a_step = type(node.op) in _OPERATORS and not isinstance(node.operand, ast.Constant)
        return _operate(node, node.operand) if is_a_step else node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if not any(isinstance(relation, ast.Is | ast.IsNot) for relation in node.ops):
            sides = (node.left, *node.comparators)
            wrapped: list[ast.expr] = [_runtime("operand", side) for side in sides]
            node.left, *node.comparators = wrapped
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        target = node.target
        if isinstance(target, ast.Name):
            value = _operate(node, ast.Name(target.id, ast.Load()), node.value)
            return ast.copy_location(ast.Assign([target], value), node)
        if isinstance(target, ast.Attribute):
            target.value = _runtime("target", target.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id in _READ_THEIR_CALLER:
            return node
        call = _runtime("call", node.func, *node.args, keywords=node.keywords)
        return ast.copy_location(call, node)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.ExceptHandler:
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(_runtime("before_handling")), node))
        return node

    def visit_Match(self, node: ast.Match) -> list[ast.stmt]:
        classes = [part.cls for part in ast.walk(node) if isinstance(part, ast.MatchClass)]
        self.generic_visit(node)
        return [ast.copy_location(ast.Expr(_runtime("before_matching", *classes)), node), node]

    def visit_match_case(self, node: ast.match_case) -> ast.match_case:
        pattern, node.pattern = node.pattern, ast.MatchAs()  # a pattern cannot hold a call
        self.generic_visit(node)
        node.pattern = pattern
        return node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return node  # annotations are not arithmetic

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AnnAssign:
        node.target, node.value = self.visit(node.target), node.value and self.visit(node.value)
        return node


def rewritten(tree: Tree, source: str) -> Tree:
    """The tree, which was parsed from the source, changed in place."""
    result: Tree = ast.fix_missing_locations(_Rewrite(source).visit(tree))
    return result


@functools.lru_cache(maxsize=32)
def compile_rewritten(content: bytes, file: str) -> CodeType:
    source = importlib.util.decode_source(content)
    return compile(rewritten(ast.parse(source, file), source), file, "exec", dont_inherit=True)
