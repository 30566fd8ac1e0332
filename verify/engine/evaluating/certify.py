"""Judging one case in exact arithmetic. Every refutation comes from here.

Irrational sides count as agreeing if the ball around their difference contains zero, and is
narrower than 2^-100 of the sides or, if a side may be zero, than 2^-4000.
"""

from __future__ import annotations

import math
import operator
import traceback
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from typing import Any

import numpy as np

from instances.arithmetic import DEFAULT_BITS, Exact, larger, lift, precision, to_float
from instances.arithmetic.programs.ambiguous import Ambiguity
from instances.arithmetic.solving import Solving, solvers, solving
from instances.arithmetic.undefined import UndefinedValue
from instances.domains import Case, Space
from instances.errors import Undecided, Unresolved
from verify.claims import Comparison, SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.engine.evaluating.artefacts import rests_on_a_small_constant
from verify.engine.evaluating.crosscheck import (
    INADMISSIBLE,
    Reading,
    Unconfirmed,
    Unrepeatable,
    confirm,
    crosscheck,
)
from verify.engine.evaluating.exact_copy import exact_version, is_plain_numpy
from verify.engine.evaluating.exact_copy.audit import Misreading
from verify.engine.evaluating.excess import SKIPPED, excess_of
from verify.engine.graph.poles import dividing_to_infinity
from verify.engine.loading.marks import is_rewritten, line_of

_PRECISIONS = (DEFAULT_BITS, 4 * DEFAULT_BITS, 16 * DEFAULT_BITS)
_AGREEING_BITS = 100
_VANISHING_BITS = 4_000
"""Only the last of the precisions reaches this far."""
_RELATIONS = {"<=": operator.le, "<": operator.lt, "==": operator.eq}
_TINY = Fraction(1, 10**9)
_CHOICES = 7
_COARSE = 10**6
"""The enclosure of a convex program is good to about one part in so many."""
_ON_TOLERANCES = (
    "; write a loop to a tolerance as verify.fixed_point(T, start, modulus=gamma), or under "
    "average reward as the optimal_gain(), optimal_bias() or diameter() of "
    "instances.AverageRewardMDP(P, r); write a finite difference as verify.gradient(f, x); or add "
    "@settings(tiny_violations=True) if the violation is meant"
)


class Status(Enum):
    """What one case comes to in exact arithmetic."""

    HOLDS = auto()
    INDISTINGUISHABLE = auto()
    """The sides agree to 100 bits, which supports the claim and proves nothing."""
    VIOLATED = auto()
    INADMISSIBLE = auto()
    UNDECIDED = auto()
    ARTEFACT = auto()
    """It fails as typed, but a tolerance in the code may be to blame."""
    AMBIGUOUS = auto()
    """It fails at one of a program's several optima, or at one that its solver does not return."""
    MISREAD = auto()
    """The exact evaluation is not what the user's own code gives, by more than rounding."""
    UNDEFINED = auto()
    """The claim divides by zero, or the like, at this very input."""


@dataclass(frozen=True)
class Violation:
    """One entry at which a comparison fails, with its two exact sides."""

    comparison: Comparison
    entry: tuple[int, ...]
    lhs: Any
    rhs: Any
    part: int = 0
    """Which of the claim's comparisons it is."""

    @property
    def size(self) -> Any:
        gap = self.lhs - self.rhs
        return Exact(0) if isinstance(gap, float) and math.isnan(gap) else abs(gap)

    @property
    def is_within_rounding(self) -> bool:
        """Whether floats could agree with both sides and yet not show it."""
        scale = max(abs(to_float(self.lhs)), abs(to_float(self.rhs)))
        return not to_float(self.size) > scale * float(_TINY)

    @property
    def is_tiny(self) -> bool:
        if self.comparison.relation == "<" and not self.size:  # a tie is all that it takes
            return False
        scale = larger(1, larger(abs(self.lhs), abs(self.rhs)))
        try:
            return scale != math.inf and bool(self.size < scale * _TINY)
        except Unresolved:  # it lies on the threshold
            return True


@dataclass(frozen=True)
class Outcome:
    """A case's status, with its violations from the largest down or the reason for it."""

    status: Status
    reason: str = ""
    violations: list[Violation] = field(default_factory=list)
    excess: float = SKIPPED
    tightness: float | None = None
    """A lower bound on the greatest lhs / rhs with rhs > 0."""
    relations: frozenset[str] = frozenset()
    informative: bool = False
    """Some side is not zero."""
    bits: int = DEFAULT_BITS
    solved: Solving = field(default_factory=Solving)

    @property
    def decided(self) -> bool:
        return self.status in (Status.HOLDS, Status.INDISTINGUISHABLE, Status.VIOLATED)


@dataclass(frozen=True)
class Witness:
    """A case of fractions, and how it was judged."""

    case: Case
    outcome: Outcome


def exact_space(claim: SearchedClaim) -> Space:
    """The domain with its bounds as they were written."""
    try:
        return exact_version(claim).space
    except (Exception, SystemExit):  # certifying says why there is no exact copy
        return claim.space


def rationalise(claim: SearchedClaim, case: Case) -> Case:
    """Return a case of floats as fractions that lie in the claim's domain."""
    return exact_space(claim).rationalise(case)


def certify(claim: SearchedClaim, case: Case) -> Outcome:
    """Judge a case of fractions.

    The precision rises until the sides can be compared, and the sides are held to those that NumPy
    gives. What the claim raises becomes a status.
    """
    outcome = _evaluate(claim, case)
    if outcome.status is Status.UNDEFINED and is_plain_numpy(claim):
        with dividing_to_infinity():
            as_in_numpy = _evaluate(claim, case)
        if as_in_numpy.status in (Status.HOLDS, Status.INDISTINGUISHABLE, Status.INADMISSIBLE):
            return as_in_numpy
    lenient = is_plain_numpy(claim) and not claim.settings.tiny_violations
    if outcome.status is Status.VIOLATED and lenient:
        return _without_artefacts(claim, case, outcome)
    return outcome


def _evaluate(claim: SearchedClaim, case: Case, choice: int | None = None) -> Outcome:
    for bits in _PRECISIONS:
        try:
            with precision(bits), solving(choice) as solved:
                outcome = _crosschecked(claim, case)
            # Only here is a ball around zero given a root, which it may not have.
            proves = outcome.status is not Status.HOLDS or bits < _PRECISIONS[-1]
            status = outcome.status if proves else Status.INDISTINGUISHABLE
            return replace(outcome, status=status, bits=bits, solved=solved)
        except (Misreading, Unrepeatable) as error:
            return Outcome(Status.MISREAD, str(error))
        except Unconfirmed as error:
            return Outcome(Status.AMBIGUOUS, str(error))
        except Ambiguity as error:
            return _at_several_optima(claim, case, explain(claim, error))
        except Unresolved as error:
            reason = explain(claim, error)
            if solved.is_coarse:  # more bits would not narrow it
                break
        except (ArithmeticError, np.linalg.LinAlgError) as error:
            return Outcome(Status.UNDEFINED, explain(claim, error))
        except (Exception, SystemExit) as error:
            return Outcome(Status.UNDECIDED, explain(claim, error))
    return Outcome(Status.UNDECIDED, reason)


def _at_several_optima(claim: SearchedClaim, case: Case, cause: str) -> Outcome:
    """Judge a case whose sides depend on which optimum is returned. That can never refute.

    It is judged at six vertices of the set of optima, and at an inner point.
    """
    outcomes = [_evaluate(claim, case, choice) for choice in range(_CHOICES)]
    if any(outcome.violations for outcome in outcomes):
        advice = "it fails at one of them; assume a gap, or state it for the optimal value"
        return Outcome(Status.AMBIGUOUS, f"{cause}: {advice}")
    admitted = [outcome for outcome in outcomes if outcome.status is not Status.INADMISSIBLE]
    if not admitted or not all(outcome.decided for outcome in admitted):
        return next((outcome for outcome in admitted if not outcome.decided), outcomes[0])
    return replace(admitted[0], status=Status.INDISTINGUISHABLE, tightness=None)


def _crosschecked(claim: SearchedClaim, case: Case) -> Outcome:
    version = exact_version(claim)
    version.space.check(case)
    try:
        comparisons = version.compare(version.space.map(lift, case))
    except Inadmissible:
        outcome, sides = Outcome(Status.INADMISSIBLE), INADMISSIBLE
    else:
        outcome, sides = _judge(comparisons), Reading.of(lambda: comparisons)
    if version is not claim:
        closely = bool(outcome.violations) and outcome.violations[0].is_within_rounding
        crosscheck(claim, case, sides, closely=closely)
        if outcome.violations and solvers().calls:
            confirm(claim, case, sides, outcome.violations[0].part, outcome.violations[0].entry)
    return outcome


def explain(claim: SearchedClaim, error: BaseException) -> str:
    """Return the cause of an error, with the innermost line of the claim's own code."""
    lines = [
        line_of(frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_rewritten(frame.f_globals) or frame.f_globals is claim.function.__globals__
    ]
    where = error.where if isinstance(error, UndefinedValue) else lines[-1] if lines else ""
    plain = isinstance(error, Undecided | ArithmeticError)
    cause = str(error) if plain else f"{type(error).__name__}: {error}"
    return f"{cause} ({where})" if where else cause


def _judge(comparisons: list[Comparison]) -> Outcome:
    violations, statuses, excesses, ratios = [], set(), [], []
    informative = False
    for part, comparison in enumerate(comparisons):
        sides = (np.asarray(lift(np.asarray(x))) for x in (comparison.lhs, comparison.rhs))
        left, right = np.broadcast_arrays(*sides)
        for entry in np.ndindex(left.shape):
            lhs, rhs = left[entry], right[entry]
            statuses.add(status := _compare(lhs, comparison.relation, rhs))
            informative = informative or _is_nonzero(lhs) or _is_nonzero(rhs)
            if status is Status.VIOLATED:
                violations.append(Violation(comparison, entry, lhs, rhs, part))
            if comparison.relation != "==" and (ratio := _least_ratio(lhs, rhs)) is not None:
                ratios.append(ratio)
        with np.errstate(all="ignore"):
            excess = excess_of(to_float(left), to_float(right), comparison.relation)
        excesses += list(np.ravel(excess))
    if not statuses:
        return Outcome(Status.INADMISSIBLE)
    if Status.UNDECIDED in statuses and not violations:
        raise Unresolved("the balls around the two sides are too wide to compare")
    violations.sort(key=lambda violation: -to_float(violation.size))
    return Outcome(
        next(s for s in (Status.VIOLATED, Status.INDISTINGUISHABLE, Status.HOLDS) if s in statuses),
        violations=violations,
        excess=float(max(excesses)),
        tightness=max(ratios, default=None),
        relations=frozenset(comparison.relation for comparison in comparisons),
        informative=informative,
    )


def _compare(lhs: Any, relation: str, rhs: Any) -> Status:
    if isinstance(lhs, float) or isinstance(rhs, float):  # infinite
        return Status.HOLDS if _RELATIONS[relation](lhs, rhs) else Status.VIOLATED
    # Arb's comparisons are true only when they hold for every point of the ball.
    gap = (lhs - rhs).value
    if _RELATIONS[relation](gap, 0):
        return Status.HOLDS
    if gap > 0 or gap < 0 or gap == 0:
        return Status.VIOLATED
    if relation == "<":
        return Status.UNDECIDED
    scale = lhs.ball.abs_lower().max(rhs.ball.abs_lower())
    narrow = 2 * gap.rad() * 2**_AGREEING_BITS < (scale if scale > 0 else 1)
    # No precision tells a ball around zero from a Gaussian tail of 1e-300000.
    vanishes = (lhs.ball.contains(0) or rhs.ball.contains(0)) and gap.rad() * 2**_VANISHING_BITS < 1
    narrow |= solvers().is_coarse and 2 * gap.rad() * _COARSE < scale.max(1)
    return Status.INDISTINGUISHABLE if narrow or vanishes else Status.UNDECIDED


def _is_nonzero(side: Any) -> bool:
    return isinstance(side, float) or bool(side.value > 0 or side.value < 0)


def _least_ratio(lhs: Any, rhs: Any) -> float | None:
    if not (isinstance(lhs, Exact) and isinstance(rhs, Exact) and rhs.value > 0):
        return None
    ratio = float((lhs.ball / rhs.ball).lower())
    return ratio if math.isfinite(ratio) else None


def _without_artefacts(claim: SearchedClaim, case: Case, found: Outcome) -> Outcome:
    """Return a violated outcome, or an artefact if its violations are tiny or a constant's work.

    A user's smoothing term or stopping tolerance makes a true lemma false as typed.
    """
    with precision():
        large = [violation for violation in found.violations if not violation.is_tiny]
        if not large:
            reason = "it fails by less than 1e-9 of its sides"
            return Outcome(Status.ARTEFACT, reason + _ON_TOLERANCES)
    size = float(to_float(large[0].size))
    with precision(max(found.bits, _PRECISIONS[1])):
        if rests_on_a_small_constant(claim, case, size, _largest_violation):
            reason = "its violation shrinks with the tiny constants in its file"
            return Outcome(Status.ARTEFACT, reason + _ON_TOLERANCES)
    return replace(found, violations=large)


def _largest_violation(version: SearchedClaim, case: Case) -> float:
    violations = _judge(version.compare(version.space.map(lift, case))).violations
    return float(to_float(violations[0].size)) if violations else 0
