"""Proof by algebra: the claim runs once on sympy's symbols, with matrices of symbolic size."""

from typing import Any

import sympy

from instances.arithmetic.algebraic import Algebraic, term_of
from instances.domains import Box, Case, Space
from instances.errors import Undecided
from verify.claims import Comparison, SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.engine.exact_copy import exact_version
from verify.engine.prove import Proof


def prove_by_algebra(claim: SearchedClaim) -> Proof:
    try:
        version = exact_version(claim)
        case, floors = _symbols(version.space)
        comparisons = version.compare(case)
        if not all(_holds(comparison, floors) for comparison in comparisons):
            return Proof(obstacle="sympy did not reduce the difference of the sides")
    except (Exception, Inadmissible) as error:
        return Proof(obstacle=str(error) or "a hypothesis cannot be stated in symbols")
    scope = "every value of its inputs above their lower ends"
    if any(table.axes for table in claim.space.tables.values()):
        scope = "every input, with matrices of any size"
    if any(comparison.kind == "induction" for comparison in comparisons):
        scope += ", in the base and in the step, and so for every horizon"
    return Proof(scope=scope)


def _symbols(space: Space) -> tuple[Case, dict[Any, Any]]:
    """The general case, and the lower end of each scalar."""
    floors = {_scalar(name, size.low, integer=True): size.low for name, size in space.sizes.items()}
    terms = {symbol.name: symbol for symbol in floors}
    for name, table in space.tables.items():
        if type(table) is not Box or len(table.axes) not in (0, 2):
            raise Undecided(f"{name} is neither a number nor a matrix from a Box")
        if table.axes:
            terms[name] = sympy.MatrixSymbol(name, *table.shape(terms))
        else:
            terms[name] = _scalar(name, table.low)
            floors[terms[name]] = sympy.Rational(table.low)
    case = {name: Algebraic(term) for name, term in terms.items()}
    return space.map(lambda x: x, case), floors


def _scalar(name: str, low: Any, **more: bool) -> Any:
    sign = "positive" if low > 0 else "nonnegative" if low == 0 else "real"
    return sympy.Symbol(name, **{sign: True}, **more)


def _holds(comparison: Comparison, floors: dict[Any, Any]) -> bool:
    slack = term_of(comparison.rhs) - term_of(comparison.lhs)
    if slack.is_Matrix:
        return bool(slack.doit().expand().doit().is_ZeroMatrix)
    if sympy.simplify(slack) == 0:
        return True
    # sympy knows signs and not ranges, so each symbol becomes its lower end and a little more.
    shifted = slack.xreplace({x: low + sympy.Dummy(nonnegative=True) for x, low in floors.items()})
    forms = (form(shifted) for form in (sympy.factor, sympy.expand, sympy.simplify))
    if comparison.relation == "==":
        return any(form == 0 for form in forms)
    return any(form.is_nonnegative for form in forms)
