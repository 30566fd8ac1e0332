"""The inferences for an inequality in a few real variables.

A problem says: at each point of a box where `f` is defined and the conditions hold, f is not
negative, or is positive. A step either sees that from enclosures, or names simpler problems.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from verify.engine.checking.certificates import Piece, Rejected
from verify.engine.checking.coefficients import UNKNOWN, Range, Ratio, Sign, sign_on_box
from verify.engine.checking.scalars import Tower, enclosure
from verify.engine.checking.terms import Term
from verify.engine.checking.theory import Fact, Relation, Theory

Condition = tuple[Ratio, bool]
"""An expression that is defined and not negative, and whether it is positive."""
_MOST_COEFFICIENTS = 2_000
PIECEWISE = ("abs", "extreme", "indicator")


@dataclass(frozen=True)
class Problem:
    """That `f` is not negative, or is positive if `strict`, on a box under some conditions."""

    tower: Tower
    f: Ratio
    strict: bool
    box: Mapping[int, Range]
    conditions: tuple[Condition, ...] = ()
    whole: frozenset[int] = frozenset()
    """The variables that take only whole values."""

    def sign(self, x: Ratio) -> Sign:
        """Return the sign of an expression on the box, wherever it is defined."""
        ranges = self.tower.enclosures(x, self.box)
        content, factors = x.factors()
        direction, strict = (1 if content >= 0 else -1), content != 0
        for factor, power in factors:
            self.tower.theory.spend(8 * len(factor))
            low, high = enclosure(Ratio(factor), ranges)
            sign = Sign(1 if low > 0 else -1, True) if low > 0 or high < 0 else UNKNOWN
            size = math.prod(int(n) + 1 for n in factor.degrees())
            if not sign.strict and size <= _MOST_COEFFICIENTS:
                self.tower.theory.spend(size)
                sign = sign_on_box(factor, ranges)
            if not sign.direction:
                sign = Sign(1 if low >= 0 else -1 if high <= 0 else 0, False)
            direction *= sign.direction if power % 2 else 1
            strict &= sign.strict or power < 0
        return Sign(direction, strict) if direction else UNKNOWN

    def is_plain(self) -> bool:
        """Say whether the signs of f's factors show it on the whole box."""
        sign = self.sign(self.f)
        return sign.direction > 0 and (sign.strict or not self.strict)

    def is_absurd(self) -> bool:
        """Say whether some condition fails on the whole box."""
        signs = ((self.sign(-x), strict) for x, strict in self.conditions)
        return any(sign.direction > 0 and (strict or sign.strict) for sign, strict in signs)

    def of_kind(self, *kinds: str) -> list[int]:
        """List generators of f, in an order that does not depend on when they were made."""
        tower, ranges = self.tower, self.tower.enclosures(self.f, self.box)
        found = [k for k in tower.closure(self.f) if tower.generators[k].kind in kinds]
        return sorted(found, key=lambda k: (-len(tower.closure(tower.gen(k))), ranges[k], k))

    def is_smooth_in(self, variable: int) -> bool:
        """Say whether f has a derivative all along each line on which it is somewhere defined."""
        tower = self.tower

        def moves(x: Ratio) -> bool:
            return variable in tower.closure(x)

        inner = [tower.generators[k] for k in tower.closure(self.f) if moves(tower.gen(k))]
        args = [arg for each in inner for arg in each.args]
        divisors = [
            Ratio(factor) for x in (self.f, *args) for factor, _ in Ratio(x.bottom).factors()[1]
        ]
        kept_positive = [each.args[0] for each in inner if each.kind in ("log", "sqrt")]
        return all(self.sign(x).strict for x in divisors if moves(x)) and all(
            self.sign(x) == (1, True) for x in kept_positive
        )

    def with_value(self, generator: int, value: Ratio) -> Problem:
        """Return the problem with one generator replaced by what it equals."""
        f, *given = (
            self.tower.substituted(x, {generator: value})
            for x in (self.f, *(x for x, _ in self.conditions))
        )
        conditions = tuple(zip(given, (strict for _, strict in self.conditions), strict=True))
        return replace(self, f=f, conditions=conditions)

    def along(self, variable: int) -> Problem:
        """Return the problem on whole lines, without the conditions that would cut them."""
        if variable not in self.box or not self.is_smooth_in(variable):
            raise Rejected("a function may have no derivative")
        kept = tuple(x for x in self.conditions if variable not in self.tower.closure(x[0]))
        return replace(self, conditions=kept, whole=self.whole - {variable})


def problem_of(theory: Theory, term: Term, relation: Relation, given: Sequence[Fact]) -> Problem:
    """Return a goal as a problem, with the hypotheses that speak only of its own variables."""
    tower = Tower(theory)
    f, conditions = tower.of_term(term), list[Condition]()
    own = {k for k in tower.closure(f) if k in tower.ranges} | set(range(len(theory.region.ranges)))
    for fact in (*(x for x in theory.facts if x.rule in ("hypothesis", "lemma")), *given):
        if not fact.variables and len(tower.generators) < 24:
            x = tower.of_term(fact.term)
            if own.issuperset(k for k in tower.closure(x) if k in tower.ranges):
                conditions += [(x, fact.relation == ">"), *[(-x, False)] * (fact.relation == "=")]
    return Problem(
        tower,
        f,
        relation == ">",
        dict(tower.ranges),
        tuple(conditions),
        frozenset(range(theory.sorts)),
    )


def _nth(generators: Sequence[int], which: int) -> int:
    if which >= len(generators):
        raise Rejected("a step names a function that is not there")
    return generators[which]


def _split(problem: Problem, step: Piece) -> list[Problem]:
    """Cut the range of a variable at a point."""
    if step.which not in problem.box:
        raise Rejected("a step names no variable")
    low, high = problem.box[step.which]
    is_whole = step.which in problem.whole
    end = Fraction(math.floor(step.point)) if is_whole else step.point
    if not low <= end <= high - is_whole:
        raise Rejected("a cut lies outside its range")
    return [
        replace(problem, box={**problem.box, step.which: x})
        for x in ((low, end), (end + is_whole, high))
    ]


def _strip(problem: Problem, step: Piece) -> list[Problem]:
    """Leave out the factors whose sign is plain."""
    content, factors = problem.f.factors()
    rest = problem.f.of(content)
    for polynomial, power in factors:
        sign = problem.sign(Ratio(polynomial) ** (1 if power % 2 else 2))
        is_plain = sign.direction and (sign.strict or power < 0 or not problem.strict)
        rest *= sign.direction if is_plain else Ratio(polynomial) ** abs(power)
    return [replace(problem, f=rest)]


def _isolate(problem: Problem, step: Piece) -> list[Problem]:
    """Divide by the coefficient of a logarithm or an exponential, so that a derivative drops it."""
    k = _nth(problem.of_kind("log", "exp"), step.which)
    divisor = problem.tower.by_powers(problem.f.top, k)[-1] / Ratio(problem.f.bottom)
    divisor *= problem.tower.gen(k) if step.way else 1
    sign = problem.sign(divisor)
    if not sign.strict:
        raise Rejected("a divisor may vanish")
    return [replace(problem, f=problem.f / divisor * sign.direction)]


def _monotone(problem: Problem, step: Piece) -> list[Problem]:
    """f rises (way 1) or falls (way -1) in a variable, so it is least at one end."""
    lines, tower = problem.along(step.which), problem.tower
    way = 1 if step.way > 0 else -1
    end = problem.box[step.which][way < 0]
    if isinstance(end, float):
        raise Rejected("a range has no such end")
    slope = replace(lines, f=tower.derivative(problem.f, step.which) * way, strict=False)
    return [lines.with_value(step.which, tower.one * end), slope]


def _convex(problem: Problem, step: Piece) -> list[Problem]:
    """f is convex in a variable and flat at a point, or where it equals the variable `way`."""
    lines, tower = problem.along(step.which), problem.tower
    if not step.at and step.way not in problem.box:
        raise Rejected("a point is no variable")
    ends = (step.point, step.point) if step.at else problem.box[step.way]
    low, high = problem.box[step.which]
    if not low <= ends[0] <= ends[1] <= high or (not step.at and step.way == step.which):
        raise Rejected("a point lies outside its range")
    point = tower.one * step.point if step.at else tower.gen(step.way)
    slope = tower.derivative(problem.f, step.which)
    if tower.substituted(slope, {step.which: point}):
        raise Rejected("a function is not flat at its point")
    bend = replace(lines, f=tower.derivative(slope, step.which), strict=False)
    return [lines.with_value(step.which, point), bend]


def _root(problem: Problem, step: Piece) -> list[Problem]:
    """Remove the root from A + B sqrt(y): A and B are not negative, or one outweighs the other."""
    k, tower = _nth(problem.of_kind("sqrt"), step.which), problem.tower
    a, b, *higher = tower.by_powers(problem.f.top, k)
    if higher or not problem.f.bottom.is_one():
        raise Rejected("a root does not stand alone")
    square = tower.generators[k].args[0]
    gap = tower.reduced(a * a - b * b * square)
    loose, tight = {0: (b, a), 1: (a, gap)}.get(step.way, (b, -gap))
    given = replace(problem, conditions=(*problem.conditions, (square, False)))
    return [replace(given, f=loose, strict=False), replace(given, f=tight)]


def _branch(problem: Problem, step: Piece) -> list[Problem]:
    """Take each way in which an absolute value, an extreme or a comparison can come out."""
    k = _nth(problem.of_kind(*PIECEWISE), step.which)
    kind, args, detail = problem.tower.generators[k]
    x, sense = args[0], -1 if detail == -1 else 1
    ways: list[tuple[Ratio, list[Condition]]] = [(x.of(1), [(x, True)]), (x.of(0), [(-x, False)])]
    if kind != "indicator":
        values = args if kind == "extreme" else (x, -x)
        ways = [(v, [((v - w) * sense, False) for w in values if w is not v]) for v in values]
    plain = [
        way for way in ways if all(replace(problem, f=y, strict=s).is_plain() for y, s in way[1])
    ]
    return [
        replace(problem, conditions=(*problem.conditions, *given)).with_value(k, value)
        for value, given in ([(plain[0][0], [])] if plain else ways)
    ]


def _solve(problem: Problem, step: Piece) -> list[Problem]:
    """Build condition `way`, which is linear in a variable, into that variable's range."""
    k, tower = step.which, problem.tower
    if k not in problem.box or not 0 <= step.way < len(problem.conditions):
        raise Rejected("a step names no condition")
    condition = problem.conditions[step.way][0]
    rest, slope, *higher = (x / Ratio(condition.bottom) for x in tower.by_powers(condition.top, k))
    sign, (low, high) = problem.sign(slope), problem.box[k]
    if higher or not sign.strict or k in tower.closure(rest) + tower.closure(slope):
        raise Rejected("a condition is not linear")
    end, far = -rest / slope, high if sign.direction > 0 else low
    others = replace(
        problem, conditions=problem.conditions[: step.way] + problem.conditions[step.way + 1 :]
    )
    if (n := end.number) is not None:
        ends = (max(low, n), high) if sign.direction > 0 else (low, min(high, n))
        return [replace(others, box={**problem.box, k: ends})] if ends[0] <= ends[1] else []
    reach = tower.one * sign.direction if isinstance(far, float) else -end + far
    box = {**problem.box, k: (Fraction(0), math.inf if isinstance(far, float) else Fraction(1))}
    return [
        replace(
            others.with_value(k, end + reach * tower.gen(k)), box=box, whole=problem.whole - {k}
        )
    ]


_RULES = {
    "split": _split, "strip": _strip, "isolate": _isolate, "monotone": _monotone,
    "convex": _convex, "root": _root, "branch": _branch, "solve": _solve,
}  # fmt: skip


def simpler(problem: Problem, step: Piece) -> list[Problem]:
    """Return the problems from which a step gives this one, or raise `Undecided`."""
    if step.by in ("sign", "absurd"):
        if not (problem.is_plain() if step.by == "sign" else problem.is_absurd()):
            raise Rejected("an enclosure does not show its sign")
        return []
    return _RULES[step.by](problem, step)


def check(problem: Problem, step: Piece) -> None:
    """Raise `Undecided` unless a step, with those that follow it, shows the problem."""
    parts = simpler(problem, step)
    if len(parts) != len(step.then):
        raise Rejected("a case is missing")
    for part, following in zip(parts, step.then, strict=True):
        check(part, following)
