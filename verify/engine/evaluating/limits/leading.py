"""The leading term of lhs / rhs, from a claim's sides as germs."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from instances.arithmetic import Exact, lift, precision
from instances.arithmetic.germs import Germ, Order, keeping_terms
from instances.domains import Case
from instances.errors import Undecided, Unresolved
from verify.claims import Comparison
from verify.claims.factors import FORMS, RIGHT_SIDE, Quantity
from verify.engine.evaluating.metering import TooCostly, metered

Sides: TypeAlias = tuple[Case, Sequence[Comparison]]
"""A claim's inputs, and what it concludes of them."""

NEGLIGIBLE = Order(Fraction(-10))
"""The order given to a ratio that is zero, negative, or less than this."""
_TERMS = (4, 10)
_MOST_WORK = 600_000


@dataclass(frozen=True)
class Leading:
    """lhs / rhs is coefficient (1/t)^power log(1/t)^logs (1 + o(1)), at the entry that is worst."""

    order: Order = NEGLIGIBLE
    coefficient: float = 0
    quantities: dict[Quantity, Order] = field(default_factory=dict)
    """Those that grow along the family."""
    is_complete: bool = True
    """No entry was left undecided. Otherwise the ratio may be greater."""

    @property
    def diverges(self) -> bool:
        return self.order > Order()

    def logarithm_at(self, log_n: float) -> float:
        """Return the logarithm of the term where 1/t has the given one."""
        power, logs = map(float, self.order)
        return math.log(self.coefficient) + power * log_n + logs * math.log(log_n)


def entries_of(comparisons: Sequence[Comparison]) -> Iterator[tuple[Comparison, object, object]]:
    """Yield each pair of numbers that an inequality compares."""
    for each in comparisons:
        if each.relation != "==":
            sides = np.broadcast_arrays(*(lift(np.asarray(x)) for x in (each.lhs, each.rhs)))
            yield from ((each, x, y) for x, y in zip(*(s.flat for s in sides), strict=True))


def growing_forms(name: str, value: object) -> Iterator[tuple[Quantity, Order]]:
    """Yield the form of a number that tends to plus infinity, if it has one."""
    value = value.item() if isinstance(value, np.ndarray) and not value.ndim else value
    for quantity in (Quantity(name, form) for form in FORMS) if isinstance(value, Germ) else ():
        with contextlib.suppress(Undecided, ZeroDivisionError):
            order, coefficient = quantity.base(value).leading()
            order = order.times(1 if quantity.form == "{}" else -1)
            if order > Order() and coefficient > 0:
                yield quantity, order


def _of_one_entry(lhs: object, rhs: object) -> tuple[Order, float]:
    if rhs == math.inf or lhs == -math.inf:
        return NEGLIGIBLE, 0
    left, right = Germ.of(lhs), Germ.of(rhs)
    if right.sign() <= 0:
        if left.sign() > 0 or (left.sign() == 0 and right.sign() < 0):
            raise Undecided("the right side is not positive")
        return NEGLIGIBLE, 0
    below, divisor = right.leading()
    if left.is_within(below.plus(NEGLIGIBLE)):
        return NEGLIGIBLE, 0
    above, coefficient = left.leading()
    if coefficient < 0:
        return NEGLIGIBLE, 0
    return above.plus(below.times(-1)), min((coefficient / divisor).approximate(), 1e300) or 1e-300


def _leading(case: Case, comparisons: Sequence[Comparison], *, is_last_try: bool) -> Leading:
    best, named, is_complete = (NEGLIGIBLE, 0.0), dict[str, object](), True
    for comparison, lhs, rhs in entries_of(comparisons):
        try:
            term = _of_one_entry(lhs, rhs)
        except (Undecided, ArithmeticError) as error:
            if isinstance(error, Unresolved) and not is_last_try:
                raise
            is_complete = False
        else:
            if term > best:
                best, named = term, {**comparison.shown, RIGHT_SIDE: rhs}
    forms = (form for pair in (named | case).items() for form in growing_forms(*pair))
    return Leading(*best, dict(forms), is_complete)


def leading_term(sides_at: Callable[[Exact], Sides]) -> Leading:
    """Run a family on an infinitesimal. Raises `Inadmissible`, or `Undecided` with the reason."""
    for terms in _TERMS:
        try:
            with precision(), keeping_terms(terms), metered(_MOST_WORK):
                return _leading(*sides_at(Germ.power_of_t(1)), is_last_try=terms == _TERMS[-1])
        except Unresolved as error:
            reason = str(error)
        except TooCostly:
            raise Undecided("its run on an infinitesimal does not end") from None
        except (Exception, SystemExit) as error:
            raise Undecided(str(error)) from error
    raise Undecided(reason)


def greatest_ratio(comparisons: Sequence[Comparison]) -> Exact | None:
    """Return the greatest lhs / rhs among the entries with both sides positive."""
    ratios = (
        lhs / rhs
        for _, lhs, rhs in entries_of(comparisons)
        if isinstance(lhs, Exact) and isinstance(rhs, Exact) and lhs.value > 0 and rhs.value > 0
    )
    return max(ratios, key=lambda x: x.ball.mid(), default=None)
