"""Deciding whether lhs / rhs diverges along a family.

The run on germs is the proof. It is then held to three things that could undo it: a tiny constant
that only guards a division, ordinary exact numbers at a tiny t, and NumPy at a moderate one.

So a leading term counts only if the family lies in the opened domain, and:

- it still diverges with the literals up to 1e-5 set to 0, so that `1 - gamma + 1e-12` refutes
  nothing. Literals up to 0.01 are tried too, and `tiny_violations=True` turns this off;
- where no table grows, exact arithmetic at t = 2^-240 or 2^-6000 gives it within a factor 2;
- a closed form in a size gives the claim's own ratio at n = 16 and 36.
"""

import functools
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from instances.arithmetic import Exact, precision
from instances.errors import Undecided
from verify.claims import SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.engine.evaluating.artefacts import TINY_LITERAL, small_literals
from verify.engine.evaluating.crosscheck import Unrepeatable
from verify.engine.evaluating.exact_copy import copy_of, exact_version, is_plain_numpy
from verify.engine.evaluating.exact_copy.audit import Misreading
from verify.engine.evaluating.limits.homogeneous import sides_by_recurrence
from verify.engine.evaluating.limits.leading import (
    NEGLIGIBLE,
    Leading,
    greatest_ratio,
    leading_term,
)
from verify.engine.evaluating.limits.routes import OnAuthorsFamily, OnTemplate, check_fit
from verify.engine.evaluating.metering import TooCostly, metered

Route: TypeAlias = OnTemplate | OnAuthorsFamily

_MOST_WORK = 2_000_000
_SHRINKING = Fraction(1, 10**60)
_MODERATE = (64, 4096)
_SMALL_SIZES = (16, 36)


@dataclass(frozen=True)
class Limit:
    """What lhs / rhs does along a family, after every check."""

    leading: Leading
    guard: Fraction | None = None
    """A small constant of the claim's on which it depends whether the ratio diverges."""

    @property
    def refutes(self) -> bool:
        return self.leading.diverges and self.guard is None


def as_typed(route: Route) -> Leading:
    """Return the leading term alone. Raises `Inadmissible` or `Undecided`."""
    return leading_term(functools.partial(route.sides, exact_version(route.claim)))


def limit_along(route: Route) -> Limit:
    """Return what the ratio does, with every check made. Raises `Inadmissible` or `Undecided`."""
    if isinstance(route, OnTemplate):
        check_fit(route.claim, route.template)
    leading = as_typed(route)
    if not leading.diverges:
        if not leading.is_complete:
            raise Undecided("some of its sides have no known sign")
        return Limit(leading, _guard_that_bounds(route))
    _hold_to_numbers(route, leading)
    return _without_guards(route, leading)


def _literals(claim: SearchedClaim) -> set[Fraction]:
    is_lenient = is_plain_numpy(claim) and not claim.settings.tiny_violations
    return small_literals(claim) if is_lenient else set()


def _reading(route: Route, literals: set[Fraction], factor: Fraction) -> Leading | None:
    """Return the leading term with some literals multiplied by a factor, if that is decided.

    A family that then misses a hypothesis has a negligible one.
    """
    try:
        version = copy_of(route.claim, frozenset((x, x * factor) for x in literals)).claim
        assert isinstance(version, SearchedClaim)
        found = leading_term(functools.partial(route.sides, version))
    except Inadmissible:
        return Leading()
    except Undecided:
        return None
    return found if found.diverges or found.is_complete else None


def _without_guards(route: Route, leading: Leading) -> Limit:
    """Keep a divergence only if it outlives the claim's small constants."""
    small = _literals(route.claim)
    if tiny := {x for x in small if abs(x) <= TINY_LITERAL}:
        plain = _reading(route, tiny, Fraction(0))
        if plain is None:  # as with log(1 / 1e-6), which the leading term hardly feels
            shrunk = _reading(route, tiny, _SHRINKING)
            is_alike = shrunk and shrunk.order == leading.order
            plain = leading if shrunk and is_alike and _is_near(shrunk, leading) else Leading()
        if not plain.diverges:
            return Limit(leading, _culprit(route, tiny, diverging=False))
        leading = plain
    plain = _reading(route, small, Fraction(0)) if small - tiny else None
    # A larger literal may be a true factor, or bound a regime: then nothing is left without it.
    if plain and not plain.diverges and plain.order > NEGLIGIBLE:
        return Limit(leading, _culprit(route, small, diverging=False))
    return Limit(leading)


def _is_near(first: Leading, second: Leading) -> bool:
    return first.coefficient > second.coefficient / 100


def _guard_that_bounds(route: Route) -> Fraction | None:
    """Return a constant such as 1e-12 without which a bounded ratio would diverge."""
    tiny = (x for x in _literals(route.claim) if 0 < x <= TINY_LITERAL)
    guards = {x for x in tiny if x.numerator == 1 and set(str(x.denominator)[1:]) == {"0"}}
    plain = _reading(route, guards, Fraction(0)) if guards else None
    return _culprit(route, guards, diverging=True) if plain and plain.diverges else None


def _culprit(route: Route, literals: set[Fraction], *, diverging: bool) -> Fraction:
    """Name the literal whose removal alone has that effect, or else the least of them."""
    ordered = sorted(literals, key=abs)
    readings = ((x, _reading(route, {x}, Fraction(0))) for x in ordered[:8])
    return next((x for x, y in readings if y and y.diverges == diverging), ordered[0])


def _hold_to_numbers(route: Route, leading: Leading) -> None:
    """Raise `Undecided` unless runs without germs bear the leading term out."""
    if route.checkpoints and not any(_shows(route, leading, bits) for bits in route.checkpoints):
        raise Undecided("exact numbers at a tiny t do not bear out its run on an infinitesimal")
    if not isinstance(route, OnTemplate):
        return
    if route.template.has_growing_tables:
        for n in _SMALL_SIZES:
            _hold_closed_form(route, n)
        return
    for n in _MODERATE:
        try:
            if route.ratio_at(n, _MOST_WORK):
                return
        except (Misreading, Unrepeatable):
            raise
        except Undecided:
            continue


def _shows(route: Route, leading: Leading, bits: int) -> bool:
    """Say whether the ratio at t = 2^-bits is within a factor 2 of the leading term."""
    try:
        with precision(32 * bits), metered(_MOST_WORK):
            ratio = greatest_ratio(route.sides(exact_version(route.claim), Exact(2) ** -bits)[1])
            found = None if ratio is None else ratio.log().approximate()
    except (Exception, SystemExit, Inadmissible, TooCostly):
        return False
    expected = leading.logarithm_at(bits * math.log(2))
    return found is not None and abs(found - expected) < math.log(2)


def _hold_closed_form(route: OnTemplate, n: int) -> None:
    """Raise `Undecided` unless the recurrence's solution is the claim's own value at a size."""
    own = route.ratio_at(n, _MOST_WORK)
    try:
        with precision():
            version = exact_version(route.claim)
            solved = greatest_ratio(sides_by_recurrence(version, route.template, Exact(1) / n)[1])
    except (Inadmissible, ArithmeticError):
        solved = None
    if solved is None or not math.isclose(solved.approximate(), own, rel_tol=1e-12):
        raise Undecided("the solution of its recurrence is not the claim's own value")
