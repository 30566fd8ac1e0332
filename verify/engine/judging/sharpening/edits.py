"""The small changes to a formula that may make a bound stronger. Which do is tried later.

- A term, a factor or a logarithm is dropped. `1 - gamma` counts as one quantity.
- A constant other than 0 and 1 moves by a tenth.
- An exponent moves by 1/2, or by half of itself if it is below 1. From 2 on, it also falls by 1. A
  plain factor gets a root.
- The whole bound is halved or doubled. A bound of 0 moves by 0.01.
"""

import ast
import copy
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from verify.claims.results import Change
from verify.engine.judging.formulas import called, operands

_LOGARITHMS = ("log", "log2", "log10", "log1p")
_EXTREMES = ("max", "maximum", "min", "minimum")
_THROUGH = (*_LOGARITHMS, *_EXTREMES, "sqrt", "exp")


class Edit(NamedTuple):
    """One change to a formula."""

    kind: Change
    old: ast.expr
    new: ast.expr
    """What takes the place of `old`, which is a part of the formula."""


def _number(x: Fraction) -> ast.expr:
    is_decimal = 1000 % x.denominator == 0
    return ast.parse(str(float(x) if is_decimal and x.denominator > 1 else x), mode="eval").body


def value_of(node: ast.expr) -> Fraction | None:
    """Return the number that a numeral such as `2`, `-0.5` or `2 / 3` is."""
    match node:
        case ast.Constant(value=int() | float() as x) if not isinstance(x, bool) and x - x == 0:
            return Fraction(repr(x))
        case ast.UnaryOp(op=ast.USub(), operand=inner) if (size := value_of(inner)) is not None:
            return -size
        case ast.BinOp(op=ast.Div(), left=left, right=right):
            above, below = value_of(left), value_of(right)
            return above / below if above is not None and below else None
    return None


def _raised(base: ast.expr, exponent: Fraction) -> ast.expr:
    return base if exponent == 1 else ast.BinOp(base, ast.Pow(), _number(exponent))


def _exponents(node: ast.expr, base: ast.expr, exponent: Fraction) -> Iterator[Edit]:
    step = Fraction(1, 2) if abs(exponent) >= 1 else abs(exponent) / 2
    others = [exponent - step, exponent + step, *([exponent - 1] * (exponent >= 2))]
    yield from (Edit("exponent", node, _raised(base, x)) for x in others if x)


def _is_a_complement(node: ast.BinOp) -> bool:
    """Say whether it is like 1 - gamma, which is one quantity and not two terms."""
    return isinstance(node.op, ast.Sub) and value_of(node.left) == 1


def _of_an_operator(node: ast.BinOp) -> Iterator[Edit]:
    left, right = node.left, node.right
    if isinstance(node.op, ast.Add | ast.Sub) and not _is_a_complement(node):
        yield Edit("term", node, left)
        signed = right if isinstance(node.op, ast.Add) else ast.UnaryOp(ast.USub(), right)
        yield Edit("term", node, signed)
    elif isinstance(node.op, ast.Mult):
        yield from (Edit("factor", node, kept) for kept in (left, right))
    elif isinstance(node.op, ast.Div):
        yield Edit("factor", node, left)
        has_own_edits = isinstance(left, ast.BinOp) or called(left) in _LOGARITHMS
        if value_of(left) is None and not has_own_edits:
            yield Edit("factor", node, ast.BinOp(ast.Constant(1), ast.Div(), right))
    elif isinstance(node.op, ast.Pow) and (exponent := value_of(right)) is not None:
        yield from _exponents(node, left, exponent)
    if isinstance(node.op, ast.Mult | ast.Div):
        for part in (left, right):
            is_plain = isinstance(part, ast.Name | ast.Attribute)
            if is_plain or (isinstance(part, ast.BinOp) and _is_a_complement(part)):
                yield Edit("exponent", part, _raised(part, Fraction(1, 2)))


def edits_of(node: ast.expr) -> Iterator[Edit]:
    """Yield the changes to a formula and its parts. A call of the user's own is left whole."""
    if (value := value_of(node)) is not None:
        if abs(value) not in (0, 1):
            yield from (Edit("constant", node, _number(value * Fraction(k, 10))) for k in (9, 11))
        return
    parts = operands(node)
    if isinstance(node, ast.BinOp):
        yield from _of_an_operator(node)
        if isinstance(node.op, ast.MatMult):
            return
        if isinstance(node.op, ast.Pow) and value_of(node.right) is not None:
            parts = parts[:1]
    elif (name := called(node)) in _LOGARITHMS and parts:
        yield Edit("logarithm", node, ast.Constant(1))
    elif name == "sqrt" and parts:
        yield from (Edit("exponent", node, _raised(parts[0], Fraction(k, 4))) for k in (1, 3))
    elif name in _EXTREMES and len(parts) == 2 and value_of(parts[1]) is None:
        yield from (Edit("term", node, part) for part in parts)
    if isinstance(node, ast.BinOp | ast.UnaryOp) or called(node) in _THROUGH:
        for part in parts:
            yield from edits_of(part)


def of_a_whole_bound(bound: ast.expr) -> Iterator[Edit]:
    """Yield the bound halved and doubled or, if it is zero, moved a little each way."""
    if value_of(bound) == 0:
        yield from (Edit("bound", bound, _number(Fraction(k, 100))) for k in (-1, 1))
    else:
        yield Edit("bound", bound, ast.BinOp(bound, ast.Div(), ast.Constant(2)))
        yield Edit("bound", bound, ast.BinOp(ast.Constant(2), ast.Mult(), bound))


def edited(definition: ast.FunctionDef, edit: Edit) -> ast.FunctionDef:
    """Return a copy of a function with one edit, placed on the line of what it replaces."""
    new = copy.deepcopy(edit.new)
    for part in ast.walk(new):
        ast.copy_location(part, edit.old)
    return copy.deepcopy(definition, {id(edit.old): new})
