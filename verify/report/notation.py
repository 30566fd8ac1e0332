"""A claim's names, numbers and hypotheses as mathematics, in LaTeX that needs no package."""

import ast
import re
import textwrap
from collections.abc import Mapping

from verify.claims.sides import Printed, enclose
from verify.report.tex import GREEK, latex_text

WIDEST = 62
"""How many digits fit a line."""
_LONGEST_CONDITION = 150
_RELATIONS = {
    ast.Lt: "<", ast.LtE: r"\le", ast.Gt: ">", ast.GtE: r"\ge", ast.Eq: "=", ast.NotEq: r"\ne",
}  # fmt: skip
_FUNCTIONS = {"abs": "|{}|", "sqrt": r"\sqrt{{{}}}", "log": r"\log({})", "exp": r"\exp({})"}
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
"""How tightly a term binds."""


def typewritten(text: str) -> str:
    """Set text as code."""
    escaped = latex_text(text)
    if len(text) > WIDEST - 10:  # a long id has no space at which to break
        escaped = escaped.replace("/", r"/\allowbreak{}")
    return rf"\texttt{{{escaped}}}"


def symbol(name: str) -> str:
    """Write `gamma` and `P` as they are printed, and any longer name as it was typed."""
    if name in GREEK:
        return f"\\{name}"
    return name if re.fullmatch("[A-Za-z]", name) else rf"\mbox{{{typewritten(name)}}}"


def number_in_latex(number: Printed) -> str:
    """Write a number as mathematics, with room to break a long one."""
    text = number.text
    if text in ("oo", "-oo"):
        return text.replace("oo", r"\infty")
    if text.startswith("[") or enclose(text) is None:
        return rf"\mbox{{{latex_text(text)}}}"
    digits, _, power = text.partition("e")
    digits = "\\allowbreak\n".join(textwrap.wrap(digits, WIDEST + 2, break_on_hyphens=False))
    return digits + rf"\times 10^{{{int(power or 0)}}}" * bool(power)


def condition(text: str, known: Mapping[str, object]) -> str | None:
    """Typeset a hypothesis from its Python, which is parsed and never run.

    Returns None unless it compares the `known` values or plain arithmetic on their entries. A
    reader knows no other name, and would take a product of arrays for one of matrices.
    """

    def side(node: ast.expr) -> str:
        name = ast.unparse(node)
        return symbol(name) if name in known else _term(node, known)

    try:
        node = ast.parse(text, mode="eval").body if len(text) <= _LONGEST_CONDITION else None
        if not isinstance(node, ast.Compare):
            return None
        sides = [node.left, *node.comparators]
        relations = [f" {_RELATIONS[type(relation)]} " for relation in node.ops]
        chain = "".join(side(x) + sign for x, sign in zip(sides, [*relations, ""], strict=True))
    except (SyntaxError, ValueError, KeyError):
        return None
    has_entries = any(isinstance(known.get(ast.unparse(x)), list) for x in sides)
    return f"${chain}$" + " in every entry" * has_entries


def _term(node: ast.expr, known: Mapping[str, object], least: int = _SUM) -> str:
    """Write a single number, in brackets if it binds less tightly than `least`."""
    text, binding = _written(node, known)
    return text if binding >= least else f"({text})"


def _written(node: ast.expr, known: Mapping[str, object]) -> tuple[str, int]:
    """Write a single number, and say how tightly it binds; raise `ValueError` at anything else."""
    match node:
        case ast.Constant(value=int() | float() as value):
            digits = number_in_latex(Printed(repr(value)))
            return digits, _PRODUCT if "e" in repr(value) else _ATOM
        case ast.UnaryOp(op=ast.USub(), operand=x):
            return f"-{_term(x, known, _PRODUCT)}", _SUM
        case ast.BinOp(left=x, op=ast.Add() | ast.Sub() as operator, right=y):
            sign = "+" if isinstance(operator, ast.Add) else "-"
            return f"{_term(x, known)} {sign} {_term(y, known, _PRODUCT)}", _SUM
        case ast.BinOp(left=x, op=ast.Mult(), right=y):
            is_quotient = isinstance(x, ast.BinOp) and isinstance(x.op, ast.Div)
            left = _term(x, known, _POWER if is_quotient else _PRODUCT)
            right = _term(y, known, _POWER)
            joint = r" \cdot " if right[0].isdigit() else r"\,"
            return left + joint + right, _PRODUCT
        case ast.BinOp(left=x, op=ast.Div(), right=y):
            return f"{_term(x, known, _PRODUCT)}/{_term(y, known, _POWER)}", _PRODUCT
        case ast.BinOp(left=x, op=ast.Pow(), right=y):
            return f"{_term(x, known, _ATOM)}^{{{_term(y, known)}}}", _POWER
        case ast.Call(func=function, args=[x], keywords=[]):
            name = ast.unparse(function).removeprefix("np.").removeprefix("math.")
            return _FUNCTIONS[name].format(_term(x, known)), _ATOM
        case ast.Subscript(value=table, slice=ast.Constant(value=int(position))):
            entries = known[name := ast.unparse(table)]
            if isinstance(entries, list) and not any(isinstance(x, list) for x in entries):
                return f"{symbol(name)}[{position}]", _ATOM
        case _ if not isinstance(known[name := ast.unparse(node)], list):
            return symbol(name), _ATOM
    raise ValueError("It is no single number.")
