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
_CONSUMERS = ("sum", "fsum", "math.fsum", "max", "min", "all", "any", "list", "tuple")
_NOT_IN_OPEN_LOOPS = (
    ast.Break, ast.Continue, ast.Return, ast.Yield, ast.YieldFrom, ast.Await, ast.Try, ast.With,
    ast.Match, ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Delete,
)  # fmt: skip


def _runtime(name: str, *arguments: ast.expr, keywords: Sequence[ast.keyword] = ()) -> ast.Call:
    function = ast.Attribute(ast.Name(RUNTIME, ast.Load()), name, ast.Load())
    return ast.Call(function, list(arguments), list(keywords))


def _stored(trees: Sequence[ast.AST]) -> list[str]:
    """The variables that statements set, less those of their comprehensions and lambdas."""
    nodes = [x for tree in trees for x in ast.walk(tree)]
    inner = {y for x in nodes if isinstance(x, ast.comprehension) for y in ast.walk(x.target)}
    inner |= {y for x in nodes if isinstance(x, ast.Lambda) for y in ast.walk(x.body)}
    names = (x for x in nodes if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store))
    return list(dict.fromkeys(x.id for x in names if x not in inner))


def _changing(place: ast.stmt) -> ast.stmt:
    return ast.copy_location(ast.Expr(_runtime("changing")), place)


def _across_edge(loop: ast.For, way: str, names: Sequence[str]) -> ast.stmt:
    variables = ast.Call(ast.Name("locals", ast.Load()), [], [])
    values = _runtime("across_edge", ast.Constant(way), variables, *map(ast.Constant, names))
    targets = ast.List([ast.Name(name, ast.Store()) for name in names], ast.Store())
    swap = ast.If(_runtime("at_edge"), [ast.Assign([targets], values)], [])
    return ast.copy_location(swap, loop.iter)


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
        self._shared: list[set[str] | None] = [None]
        """For each scope, its `global` and `nonlocal` names; None if it is no function."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
        declarations = (x for x in ast.walk(node) if isinstance(x, ast.Global | ast.Nonlocal))
        self._shared.append({name for x in declarations for name in x.names})
        self.generic_visit(node)
        self._shared.pop()
        return node

    def visit_For(self, node: ast.For) -> ast.stmt | list[ast.stmt]:
        """Let a loop of open length swap its variables for those of any one step, and back."""
        targets = _stored([node.target])
        names = [name for name in _stored(node.body) if name not in targets]
        inner = (x for statement in node.body for x in ast.walk(statement))
        is_plain = not node.orelse and not any(isinstance(x, _NOT_IN_OPEN_LOOPS) for x in inner)
        self.generic_visit(node)
        shared = self._shared[-1]
        if shared is None or shared & {*names, *targets} or not is_plain or not targets:
            return [_changing(node), node]
        node.iter = ast.copy_location(_runtime("looping", node.iter), node.iter)
        node.body.insert(0, _across_edge(node, "enter", names))
        return [node, _across_edge(node, "leave", [*names, *targets])]

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> ast.expr:
        first, *others = node.generators
        is_plain = not (others or first.ifs or first.is_async)
        is_plain &= not any(isinstance(x, ast.NamedExpr) for x in ast.walk(node))
        self.generic_visit(node)
        if not is_plain:
            first.ifs.insert(0, ast.UnaryOp(ast.Not(), _runtime("changing")))
            return node
        first.iter, first.ifs = _runtime("looping", first.iter), [_runtime("begun")]
        return ast.copy_location(_runtime("collected", node), node)

    def _visit_with_effects(self, node: ast.stmt) -> list[ast.stmt]:
        self.generic_visit(node)
        return [node, _changing(node)] if self._shared[-1] is not None else [node]

    visit_Global = visit_Nonlocal = visit_Delete = _visit_with_effects

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, float) or node.value == math.inf:
            return node
        written = self.lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode()
        text = written if _reads_as(written, node.value) else repr(node.value)
        return _literal(node, Fraction(text))

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store) and self._shared[-1] is not None:
            node.value = _runtime("owner", node.value)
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
        self._shared.append(None)
        self.generic_visit(node)
        self._shared.pop()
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
        sides = (node.left, *node.comparators)
        wrapped: list[ast.expr] = [_runtime("operand", side) for side in sides]
        if any(isinstance(relation, ast.Is | ast.IsNot) for relation in node.ops):
            has_none = any(isinstance(x, ast.Constant) and x.value is None for x in sides)
            wrapped = [_runtime("identified", x, ast.Constant(has_none)) for x in sides]
        node.left, *node.comparators = wrapped
        return node

    def visit_Starred(self, node: ast.Starred) -> ast.Starred:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load) and not isinstance(node.value, ast.GeneratorExp):
            node.value = _runtime("unpacked", node.value)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.Assign:
        self.generic_visit(node)
        unpacks = any(isinstance(x, ast.Tuple | ast.List) for x in node.targets)
        if unpacks and not isinstance(node.value, ast.GeneratorExp):
            node.value = _runtime("unpacked", node.value)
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
        items = node.args[0] if len(node.args) == 1 else None
        if isinstance(items, ast.GeneratorExp) and ast.unparse(node.func) in _CONSUMERS:
            # It is read at once, so it is traced as a list is.
            node.args.clear()
            self.generic_visit(node)
            node.args.append(self.visit_ListComp(items))
        else:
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


@functools.lru_cache(maxsize=512)
def compile_rewritten(content: bytes, file: str) -> CodeType:
    """Return a module's rewritten code, which all its copies share."""
    source = importlib.util.decode_source(content)
    return compile(rewritten(ast.parse(source, file), source), file, "exec", dont_inherit=True)
