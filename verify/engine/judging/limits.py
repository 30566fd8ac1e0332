"""The limit of a formula for a constant, where it can be told safely.

sympy finds limits of smooth formulas, so minima, floors and sums are first rewritten into those.
Since an infinite limit refutes a bound, it must also show in the formula's values far out.
"""

import contextlib
import itertools
from collections.abc import Callable, Sequence
from fractions import Fraction

import sympy

from instances.arithmetic import Exact
from instances.errors import Undecided
from verify.claims.open_constant import Family
from verify.constants.evaluation import Formula, evaluate

_ROUNDINGS = (sympy.floor, sympy.ceiling)
_MOST_ROUNDINGS = 3
_FAR, _FARTHER = 10**12, 10**96
_LEAST_RISE = Fraction(101, 100)


def checked_limit(
    family: Family,
    points: Sequence[int | Exact],
    needed: Sequence[Exact],
    brief: Callable[[object], str],
) -> tuple[str, str | None]:
    """Return a family's formula as LaTeX, and its limit. Raises `Undecided` if it does not fit."""
    assert family.needs is not None
    symbol = sympy.Symbol(family.variable, positive=True)
    formula = _formula(family.needs, symbol)
    for x, value in zip(points, needed, strict=True):
        error = evaluate(formula, **{family.variable: x}) - value
        if not abs(error.ball) * 2**100 <= abs(value.ball):
            where = f"{family.variable} = {x}, where it is {brief(value)}"
            raise Undecided(f"the constant needed is not {formula} at {where}")
    limit = limit_of(formula, symbol, to_zero=not family.towards)
    return sympy.latex(formula), None if limit is None else str(limit)


def _formula(needs: Callable[[sympy.Symbol], Formula], symbol: sympy.Symbol) -> Formula:
    """What `needs` gives for a symbol, with its decimals as the fractions that they stand for."""
    try:
        formula = sympy.sympify(needs(symbol), strict=True)
    except (TypeError, ValueError, AttributeError) as error:
        raise Undecided(
            f"`needs` is given {symbol} as a sympy symbol, so write it with sympy's Min, Max, Sum, "
            f"floor, sqrt or log; it raised {type(error).__name__}: {error}"
        ) from error
    if others := sorted(map(str, formula.free_symbols - {symbol})):
        raise Undecided(f"`needs` is a formula in {symbol} alone, and this one has {others[0]}")
    decimals = formula.atoms(sympy.Float)
    return formula.xreplace({x: sympy.nsimplify(x, rational=True) for x in decimals})


def limit_of(formula: Formula, variable: sympy.Symbol, *, to_zero: bool) -> Formula | None:
    """The limit as the positive variable tends to infinity or to 0, or None if it is not known."""
    growing = formula.subs(variable, 1 / variable) if to_zero else formula
    try:
        limits = {sympy.limit(form, variable, sympy.oo) for form in _smooth(growing, variable)}
    except Exception:  # sympy gives up with errors of many types
        return None
    limit = limits.pop()
    if limits or not limit.is_comparable or limit.has(sympy.AccumBounds):
        return None
    return None if limit == sympy.oo and _stays_level(growing, variable) else limit


def _smooth(formula: Formula, x: sympy.Symbol) -> list[Formula]:
    """Smooth formulas for large x: one for each of several amounts that each floor may take off."""
    series = formula.atoms(sympy.Sum, sympy.Product)
    formula = formula.xreplace({each: _closed(each) for each in series})
    roundings = sorted(formula.atoms(*_ROUNDINGS), key=sympy.count_ops)
    if len(roundings) > _MOST_ROUNDINGS:
        raise Undecided("too many roundings")

    def smoothed(amounts: tuple[Formula, ...]) -> Formula:
        def rewrite(part: Formula) -> Formula:
            if not part.has(x, *_ROUNDINGS) or not part.args:
                return part
            args = [rewrite(arg) for arg in part.args]
            if isinstance(part, _ROUNDINGS):
                return _unrounded(part.func, args[0], amounts[roundings.index(part)], x)
            if isinstance(part, sympy.Min | sympy.Max):
                return _eventual_extreme(args, x, greatest=isinstance(part, sympy.Max))
            return part.func(*args)

        return rewrite(formula)

    amounts = sympy.S.Zero, sympy.S.Half, sympy.S.One
    return [smoothed(each) for each in itertools.product(amounts, repeat=len(roundings))]


def _closed(series: Formula) -> Formula:
    """A sum or product in closed form, or as it is."""
    closed = series.doit()
    if isinstance(closed, sympy.Sum) and len(closed.limits) == 1:
        (index, first, last), (factor, term) = closed.limits[0], closed.function.as_coeff_Mul()
        base, power = term.as_base_exp()
        if base == index and first == 1 and power.is_Rational and power < 1:
            # Euler and Maclaurin's expansion of 1^p + ... + n^p, up to a term that vanishes.
            leading = last ** (power + 1) / (power + 1) + last**power / 2
            return factor * (leading + sympy.zeta(-power) + power * last ** (power - 1) / 12)
    return closed


def _unrounded(rounding: Formula, inside: Formula, amount: Formula, x: sympy.Symbol) -> Formula:
    limit, down = sympy.limit(inside, x, sympy.oo), rounding is sympy.floor
    if limit.is_infinite:
        return inside - amount if down else inside + amount
    if not limit.is_integer:
        return rounding(limit)
    side = _eventual_sign(inside - limit, x)
    return limit + (min(side, 0) if down else max(side, 0))


def _eventual_extreme(terms: list[Formula], x: sympy.Symbol, *, greatest: bool) -> Formula:
    best = terms[0]
    for term in terms[1:]:
        if _eventual_sign(term - best, x) == (1 if greatest else -1):
            best = term
    return best


def _eventual_sign(formula: Formula, x: sympy.Symbol) -> int:
    if formula == 0:
        return 0
    limit = sympy.limit(formula, x, sympy.oo)
    return int(sympy.sign(limit if limit != 0 else sympy.limit(1 / formula, x, sympy.oo)))


def _stays_level(formula: Formula, x: sympy.Symbol) -> bool:
    """Whether the formula can be evaluated far out, and hardly rises there."""
    # Arb's exponents are unbounded, but a tower of powers has no room even in those.
    powers = (power.exp for power in formula.atoms(sympy.Pow, sympy.exp))
    if any(inner.exp.has(x) for power in powers for inner in power.atoms(sympy.Pow, sympy.exp)):
        return False
    with contextlib.suppress(Undecided, ArithmeticError):
        far, farther = (evaluate(formula, **{x.name: Exact(at)}) for at in (_FAR, _FARTHER))
        return bool(farther < _LEAST_RISE * abs(far))
    return False
