"""Telling whether a violation is the work of a small constant that stands for zero.

Such a constant is a literal of at most 1e-5, or one of at most 0.01 that acts as a limit: when it
shrinks a loop runs longer, or a quotient by it keeps its size, as a finite difference does.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction

import numpy as np

from instances.arithmetic import to_float
from instances.domains import Case
from verify.claims import SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.engine.evaluating.exact_copy import copy_of
from verify.engine.evaluating.exact_copy.listeners import listening
from verify.engine.evaluating.exact_copy.rewriting import SMALL_LITERAL
from verify.engine.evaluating.exact_copy.runtime import ExactRuntime
from verify.engine.evaluating.exact_copy.tolerances import Usage

Measure = Callable[[SearchedClaim, Case], float]

TINY_LITERAL = Fraction(1, 10**5)
"""Up to here a literal stands for zero, whatever it is used for."""
_SPARE_STEPS = 50_000


def small_literals(claim: SearchedClaim) -> set[Fraction]:
    """Return the literals that may stand for zero, of those that its file has run so far."""
    runtime = copy_of(claim, frozenset()).runtime
    assert isinstance(runtime, ExactRuntime)
    return {x for x in runtime.literals if 0 < abs(x) <= SMALL_LITERAL}


def rests_on_a_small_constant(
    claim: SearchedClaim, case: Case, size: float, measure: Measure
) -> bool:
    """Whether a violation of this size halves, or cannot be measured, when those constants shrink.

    They shrink a thousandfold at least, and to well below both the violation and the inputs: a
    loop that stops at once because the rewards are smaller than its tolerance must get going.
    """
    if not (small := small_literals(claim)):
        return False
    inputs = (abs(x) for name in claim.space.tables for x in np.ravel(to_float(case[name])) if x)
    scale = min(1.0, size or 1.0, *inputs)

    def run(literals: Iterable[Fraction], most_steps: float) -> tuple[float, Usage]:
        copy = copy_of(claim, frozenset((x, _shrunk(x, scale)) for x in literals))
        assert isinstance(copy.claim, SearchedClaim)
        with listening(usage := copy.top_level.continued(most_steps)):
            try:
                return measure(copy.claim, case), usage
            except (Exception, SystemExit, Inadmissible):
                return 0, usage

    _, as_typed = run((), math.inf)
    patience = 100 * as_typed.steps + _SPARE_STEPS
    suspects = {x for x in small if abs(x) <= TINY_LITERAL}
    if as_typed.met_small_numbers:
        suspects |= {x for x in small - suspects if as_typed.shows_a_limit(run([x], patience)[1])}
    return bool(suspects) and run(suspects, patience)[0] < size / 2


def _shrunk(literal: Fraction, scale: float) -> Fraction:
    """The literal over 1000 to a power of two, so that a few copies serve many cases."""
    decades = math.log10(abs(literal.numerator)) - math.log10(literal.denominator)
    thousands = max(1, math.ceil((decades - math.log10(scale) + 4) / 3))
    return literal / Fraction(1000) ** (1 << (thousands - 1).bit_length())
