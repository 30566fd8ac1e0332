"""Showing the sign of a term wherever each of its symbols lies in a range.

Only rewritings that keep a defined term's value are asked of sympy: expanding, factoring, and
combining powers or logarithms. Its `simplify`, a search through heuristics, is not.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import TypeAlias

import sympy

from instances.arithmetic import Exact, precision
from instances.arithmetic.algebraic import Sign, Term
from verify.engine.checking.coefficients import End, Range, range_product

Ranges: TypeAlias = Mapping[Term, Range]

EVERYTHING: Range = (-math.inf, math.inf)
_MOST_BOXES = 200
_MOST_CORNERS = 32
_FAR = Fraction(37)
"""What stands for an infinite end among the corners."""
_LARGEST_EXPONENT = 1000


def has_sign(term: Term, sign: Sign, ranges: Ranges) -> bool:
    """Whether the sign can be shown. The term must be defined on all of the ranges."""
    if sign == "!= 0":
        return has_sign(term, "> 0", ranges) or has_sign(-term, "> 0", ranges)
    if _fails_at_a_corner(term, sign, ranges):
        return False
    strict = sign == "> 0"
    if sign != "== 0" and _encloses_above_zero(term, ranges, strict, boxes=1):
        return True
    # sympy knows signs and not ranges, so each symbol becomes its lower end and a little more.
    shift = {
        x: sympy.Rational(low) + sympy.Dummy(nonnegative=True, integer=x.is_integer)
        for x, (low, _) in ranges.items()
        if low != -math.inf
    }
    for form in (form for x in (term, term.xreplace(shift)) for form in _forms(x)):
        if form == 0:
            return not strict
        if sign != "== 0" and (form.is_positive if strict else form.is_nonnegative):
            return True
    return sign != "== 0" and any(
        _encloses_above_zero(form, ranges, strict, _MOST_BOXES)
        for form in (term, sympy.factor(term))
    )


def _fails_at_a_corner(term: Term, sign: Sign, ranges: Ranges) -> bool:
    """Whether numbers already rule the sign out, which spares sympy and checks it far out."""
    symbols = sorted(term.free_symbols, key=str)
    ends = [
        (-_FAR if low == -math.inf else low, max(low, 0) + _FAR if high == math.inf else high)
        for low, high in (ranges[x] for x in symbols)
    ]
    for corner in itertools.islice(itertools.product(*ends), _MOST_CORNERS):
        least, most = _enclosure(term, {x: (y, y) for x, y in zip(symbols, corner, strict=True)})
        if most < 0 or (sign == "> 0" and most == 0) or (sign == "== 0" and least > 0):
            return True
    return False


def _forms(term: Term) -> Iterator[Term]:
    yield term
    yield (expanded := sympy.expand(term))
    yield sympy.factor(expanded)
    yield (factored := _inside(sympy.factor, term))
    yield sympy.factor(sympy.expand(factored))
    # Only plain sums of logarithms, since a coefficient would become a power of any degree.
    if all(sympy.log in (type(x), type(-x)) for x in sympy.Add.make_args(expanded)):
        yield _inside(sympy.expand, sympy.logcombine(expanded))
    exponential = factored.replace(
        lambda x: x.is_Pow and x.base.is_positive and not x.exp.is_number,
        lambda x: sympy.exp(
            x.exp * sympy.expand_log(sympy.log(x.base), factor=True), evaluate=False
        ),
    )
    if exponential.has(sympy.exp):
        yield _inside(sympy.cancel, sympy.powsimp(sympy.expand(exponential), combine="exp"))


def _inside(rewrite: Callable[[Term], Term], term: Term) -> Term:
    """The term with the argument of each root, log and exp rewritten, so that like ones match."""
    return term.replace(
        lambda x: isinstance(x, sympy.log | sympy.exp) or (x.is_Pow and not x.exp.is_Integer),
        lambda x: x.func(rewrite(x.args[0]), *x.args[1:]),
    )


def _encloses_above_zero(term: Term, ranges: Ranges, strict: bool, boxes: int) -> bool:
    """Interval arithmetic, halving each bounded range in turn for as long as that is needed."""
    symbols = sorted((x for x in term.free_symbols if ranges[x][1] != math.inf), key=str)
    pending = [(dict(ranges), 0)]
    for _ in range(boxes):
        box, depth = pending.pop()
        least = _enclosure(term, box)[0]
        if least < 0 or (strict and least == 0):
            if not symbols:
                return False
            low, high = box[x := symbols[depth % len(symbols)]]
            halves = (low, (low + high) / 2), ((low + high) / 2, high)
            pending += [(box | {x: half}, depth + 1) for half in halves]
        if not pending:
            return True
    return False


def _enclosure(term: Term, ranges: Ranges) -> Range:
    if term.is_Symbol:
        return ranges[term]
    if term.is_Rational:
        return (Fraction(term.p, term.q),) * 2
    if term is sympy.E:
        return _exp((Fraction(1), Fraction(1)))
    parts = [_enclosure(x, ranges) for x in term.args]
    match term:
        case sympy.Add():
            return _sum([low for low, _ in parts]), _sum([high for _, high in parts])
        case sympy.Mul():
            return functools.reduce(range_product, parts)
        case sympy.Pow() if term.exp.is_Integer and abs(term.exp) <= _LARGEST_EXPONENT:
            return _integer_power(parts[0], int(term.exp))
        case sympy.Pow() if parts[0][0] >= 0 or term.exp.is_integer is False:
            return _exp(range_product(_log(parts[0]), parts[1]))
        case sympy.exp():
            return _exp(parts[0])
        case sympy.log():
            return _log(parts[0])
        case sympy.Abs():
            return _magnitude(parts[0])
    return EVERYTHING


def _sum(ends: list[End]) -> End:
    # Infinities are kept apart, since Python would turn a fraction beside one into a float.
    return next((x for x in ends if isinstance(x, float)), None) or sum(ends, Fraction(0))


def _magnitude(interval: Range) -> Range:
    low, high = interval
    return max(low, -high, Fraction(0)), max(-low, high)


def _integer_power(base: Range, exponent: int) -> Range:
    low, high = base if exponent % 2 else _magnitude(base)
    low, high = low ** abs(exponent), high ** abs(exponent)
    if exponent > 0:
        return low, high
    if low < 0 <= high or low == high == 0:
        return EVERYTHING
    inverse = [Fraction(0) if abs(x) == math.inf else 1 / x if x else math.inf for x in (high, low)]
    return inverse[0], inverse[1]


def _bounds(function: Callable[[Exact], Exact], x: End) -> tuple[Fraction, Fraction]:
    with precision():
        return function(Exact(x)).bounds()


def _exp(interval: Range) -> Range:
    (low, high), most = interval, _LARGEST_EXPONENT
    return (
        Fraction(0) if low < -most else _bounds(Exact.exp, min(low, Fraction(most)))[0],
        math.inf if high > most else _bounds(Exact.exp, max(high, Fraction(-most)))[1],
    )


def _log(interval: Range) -> Range:
    low, high = interval
    return (
        _bounds(Exact.log, low)[0] if low > 0 else -math.inf,
        _bounds(Exact.log, high)[1] if 0 < high < math.inf else math.inf,
    )
