"""The search for a proof in a few real variables, guided by the function's values in floats."""

import itertools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np
from flint import fmpq_mpoly

from instances.arithmetic import Array
from instances.errors import Undecided
from verify.engine.checking.calculus import PIECEWISE, Problem, simpler
from verify.engine.checking.certificates import Piece
from verify.engine.checking.coefficients import Ratio
from verify.engine.checking.terms import OutOfWork

_SAMPLES = 160
_NOISE = 1e-9
_DEEPEST = 14
_MOST_TERMS = 400
_POINTS = (Fraction(0), Fraction(1), Fraction(1, 2))
_IN_FLOATS: dict[str, Callable[[Array], Array]] = {
    "indicator": lambda x: 1.0 * (x > 0),
    "erf": np.vectorize(math.erf),
    "ndtr": np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2),
}


class Samples:
    """The generators' values at points of a box, ends included, that meet the conditions."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._values = problem, dict[int, Array]()
        self._kept = np.ones(_SAMPLES, dtype=bool)
        for x, _ in problem.conditions:
            self._kept &= self._at(x)[0] >= 0

    def _generator(self, k: int) -> Array:
        if k not in self._values:
            kind, args, detail = self._problem.tower.generators[k]
            values = [self._at(arg)[0] for arg in args]
            if kind == "variable":
                self._values[k] = self._spread(k)
            elif kind == "extreme":
                self._values[k] = (np.max if detail == 1 else np.min)(values, axis=0)
            else:
                self._values[k] = (_IN_FLOATS.get(kind) or getattr(np, kind))(values[0])
        return self._values[k]

    def _spread(self, k: int) -> Array:
        draw, (low, high) = np.random.default_rng(k), map(float, self._problem.box[k])
        shares = draw.random(_SAMPLES) ** draw.choice([1, 1, 4, 1e3, 1e-3, 0.25], _SAMPLES)
        shares = np.round(shares, 4)  # nearer an end than this, floats would cancel
        if math.isinf(high - low):
            reach = 3 * shares / (1.003 - shares)
            if low > -math.inf:
                values = low + reach
            elif high < math.inf:
                values = high - reach
            else:
                values = draw.choice([-1, 1], _SAMPLES) * reach
        else:
            values = low + (high - low) * shares
        return np.asarray(np.round(values) if k in self._problem.whole else values)

    def _of(self, polynomial: fmpq_mpoly) -> tuple[Array, Array]:
        total, size = np.zeros(_SAMPLES), np.zeros(_SAMPLES)
        self._problem.tower.theory.spend(3 * len(polynomial))
        for powers, c in polynomial.terms():
            part = np.full(_SAMPLES, float(c))
            for k, n in enumerate(powers):
                part = part * self._generator(k) ** int(n) if n else part
            total, size = total + part, size + abs(part)
        return total, size

    def _at(self, x: Ratio) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):
            (top, size), (bottom, _) = self._of(x.top), self._of(x.bottom)
            return top / bottom, abs(size / bottom)

    def may_hold(self, x: Ratio) -> bool:
        """Say whether no sample shows the expression to be negative."""
        value, size = self._at(x)
        return not (value < -_NOISE * (size + 1e-3))[self._kept].any()


def _variables(problem: Problem) -> list[int]:
    return [k for k in problem.tower.closure(problem.f) if k in problem.box]


def _linear_in(condition: Ratio, variables: list[int]) -> list[int]:
    return [k for k in condition.variables if k in variables and condition.top.degrees()[k] == 1]


def _following(problem: Problem, step: Piece, depth: int, cuts: int) -> Piece | None:
    """Return the step with proofs of all that it leaves, if they can be found."""
    try:
        parts = simpler(problem, step)
        if not all(len(x.f.top) <= _MOST_TERMS and Samples(x).may_hold(x.f) for x in parts):
            return None
        proofs = list(itertools.takewhile(bool, (_prove(x, depth + 1, cuts) for x in parts)))
    except OutOfWork:
        raise
    except (Undecided, OverflowError):
        return None
    return step.model_copy(update={"then": tuple(proofs)}) if len(proofs) == len(parts) else None


def _cut(k: int, point: Fraction) -> Piece:
    return Piece(by="split", which=k, at=(point.numerator, point.denominator))


def _is_zero_at(problem: Problem, k: int, value: Ratio) -> bool:
    try:
        return not problem.tower.substituted(problem.f, {k: value})
    except OutOfWork:
        raise
    except Undecided:
        return False


def _forced(problem: Problem) -> Piece | None:
    """Return a step that loses nothing, if there is one."""
    variables = _variables(problem)
    for way, (condition, _) in enumerate(problem.conditions):
        linear = _linear_in(condition, variables)
        if linear and len(problem.tower.closure(condition)) == 1 and condition.bottom.is_one():
            return Piece(by="solve", which=linear[0], way=way)
    if problem.of_kind(*PIECEWISE):
        return Piece(by="branch", which=len(problem.of_kind(*PIECEWISE)) - 1)
    (stripped,) = simpler(problem, Piece(by="strip"))
    is_smaller = (
        len(stripped.f.top) + stripped.f.top.total_degree()
        < len(problem.f.top) + problem.f.top.total_degree()
    )
    return Piece(by="strip") if is_smaller else None


def _steps(problem: Problem) -> Iterator[Piece]:
    """Yield the steps that use the function's structure, the most promising first."""
    tower, variables = problem.tower, _variables(problem)
    for way, (condition, _) in enumerate(problem.conditions):
        linear = _linear_in(condition, variables)
        if problem.sign(condition).direction <= 0:  # or else it says nothing on this box
            yield from (Piece(by="solve", which=k, way=way) for k in linear[::-1][:2])
    for k in (k for x, _ in problem.conditions for k in x.variables if k in variables):
        if problem.box[k][0] < 0 < problem.box[k][1]:  # on each side, a product with it has a sign
            yield _cut(k, Fraction(0))
    is_algebraic = not problem.of_kind("log", "exp")
    roots = [Piece(by="root", way=way) for way in range(3) if problem.of_kind("sqrt")]
    if roots and not problem.f.bottom.is_one():
        roots = [Piece(by="strip")]
    yield from roots if is_algebraic else ()
    for k in variables:
        low, high = problem.box[k]
        others = (
            j
            for j in variables
            if j != k and low <= problem.box[j][0] and problem.box[j][1] <= high
        )
        yield from (
            Piece(by="convex", which=k, way=j)
            for j in others
            if _is_zero_at(problem, k, tower.gen(j))
        )
        for point in (
            x for x in _POINTS if low < x < high and _is_zero_at(problem, k, tower.one * x)
        ):
            yield Piece(by="convex", which=k, at=(point.numerator, point.denominator))
            yield _cut(k, point)
    yield from (Piece(by="monotone", which=k, way=way) for k in variables for way in (1, -1))
    yield from () if is_algebraic else roots
    for which, k in list(enumerate(problem.of_kind("log", "exp")))[:2]:
        leading = tower.by_powers(problem.f.top, k)[-1] / Ratio(problem.f.bottom)
        if leading and leading.number is None:
            yield Piece(by="isolate", which=which)


def _halving(problem: Problem, depth: int) -> Piece | None:
    """Cut a variable's range in two. They take turns; a long range is cut near its small end."""
    variables = [k for k in _variables(problem) if problem.box[k][0] < problem.box[k][1]]
    if not variables:
        return None
    k = variables[depth % len(variables)]
    low, high = problem.box[k]
    if isinstance(low, float) or isinstance(high, float):
        near = high if isinstance(low, float) else low
        point = (
            Fraction(0)
            if isinstance(near, float)
            else near + (abs(near) + 1) * (1 if near is low else -1)
        )
    elif 0 < 16 * low < high:
        point = Fraction(2) ** round(math.log2(low * high) / 2)
    else:
        point = (low + high) / 2
        point = rounded if low < (rounded := Fraction(f"{float(point):.2g}")) < high else point
    return _cut(k, point)


def _by_enclosures(problem: Problem, depth: int, allowance: list[int]) -> Piece | None:
    """Prove it by halving alone, within an allowance of boxes that the halves share."""
    allowance[0] -= 1
    if problem.is_plain():
        return Piece(by="sign")
    if problem.is_absurd():
        return Piece(by="absurd")
    if allowance[0] <= 0 or depth > 3 * _DEEPEST or (step := _halving(problem, depth)) is None:
        return None
    halves = (_by_enclosures(x, depth + 1, allowance) for x in simpler(problem, step))
    proofs = tuple(itertools.takewhile(bool, halves))
    return step.model_copy(update={"then": proofs}) if len(proofs) == 2 else None


def _prove(problem: Problem, depth: int, cuts: int) -> Piece | None:
    if proof := _by_enclosures(problem, 0, [1]):
        return proof
    if depth > _DEEPEST:
        return None
    if step := _forced(problem):
        return _following(problem, step, depth, cuts)
    for step in _steps(problem):
        if proof := _following(problem, step, depth, cuts):
            return proof
    if proof := _by_enclosures(problem, 0, [12 * 4**cuts]):
        return proof
    step = _halving(problem, depth) if cuts else None
    return _following(problem, step, depth, cuts - 1) if step else None


def find_pieces(problem: Problem, cuts: int) -> Piece | None:
    """Return a proof in which at most this many cuts come before a step of another kind."""
    try:
        return _prove(problem, 0, cuts) if Samples(problem).may_hold(problem.f) else None
    except OverflowError:
        return None
