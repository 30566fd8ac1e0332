"""Reading the formulas in a claim's own source."""

import ast
import contextlib
from collections import Counter
from collections.abc import Callable

from verify.engine.evaluating.exact_copy.sources import source_of

ELEMENTARY = (
    "sqrt", "exp", "log", "log2", "log10", "log1p", "abs", "float", "power", "pow", "max",
    "maximum", "min", "minimum",
)  # fmt: skip
_OWNERS = ("", "np", "numpy", "math")
_ARITHMETIC = ast.Add | ast.Sub | ast.Mult | ast.Div | ast.Pow | ast.USub


def definition_of(function: Callable[..., object]) -> ast.FunctionDef | None:
    """Return a function's tree, with its file's lines and without its decorators."""
    code = function.__code__
    with contextlib.suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source_of(code.co_filename))):
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                first = min([node.lineno, *(x.lineno for x in node.decorator_list)])
                if first == code.co_firstlineno:
                    node.decorator_list = []
                    return node
    return None


def called(node: ast.AST) -> str:
    """Return the last name of what a call without keywords calls; for anything else, nothing."""
    if isinstance(node, ast.Call) and not node.keywords:
        return ast.unparse(node.func).rpartition(".")[2]
    return ""


def operands(node: ast.AST) -> list[ast.expr]:
    """List the positional arguments of a call, or the expressions inside any other node."""
    children = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
    return [child for child in children if isinstance(child, ast.expr)]


def is_formula(node: ast.AST) -> bool:
    """Say whether the outermost step is arithmetic or an elementary function, and no method."""
    if isinstance(node, ast.BinOp | ast.UnaryOp):
        return isinstance(node.op, _ARITHMETIC)
    is_plain = isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[0] in _OWNERS
    return is_plain and called(node) in ELEMENTARY and bool(operands(node))


def sole_assignments(definition: ast.FunctionDef) -> dict[str, ast.expr]:
    """Return the value of each variable that is set once, outside any loop or branch."""
    names = (x for x in ast.walk(definition) if isinstance(x, ast.Name | ast.arg))
    stored = Counter(
        x.arg if isinstance(x, ast.arg) else x.id
        for x in names
        if isinstance(x, ast.arg) or isinstance(x.ctx, ast.Store)
    )
    return {
        target.id: value
        for statement in definition.body
        if isinstance(statement, ast.Assign)
        for target, value in _pairs(statement.targets[0], statement.value)
        if isinstance(target, ast.Name) and stored[target.id] == 1
    }


def _pairs(target: ast.expr, value: ast.expr) -> list[tuple[ast.expr, ast.expr]]:
    """Pair the names of a tuple with their values; if they come from one call, with that."""
    if not isinstance(target, ast.Tuple):
        return [(target, value)]
    if isinstance(value, ast.Tuple) and len(value.elts) == len(target.elts):
        return list(zip(target.elts, value.elts, strict=True))
    return [(name, ast.Starred(value, ast.Load())) for name in target.elts]
