"""The lines that a sum might have, found by working outwards from the goal.

Each monomial of the goal must be cancelled. Wherever a monomial of a fact divides it, the rest of
it weighs that fact, and the fact's other monomials must then be cancelled in their turn.
"""

import heapq
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from verify.engine.checking.coefficients import Ratio
from verify.engine.checking.rules import Goal
from verify.engine.checking.terms import (
    SORTS,
    Factor,
    Monomial,
    Term,
    bound_in,
    index,
    indices_in,
    placed,
    sort_of,
)
from verify.engine.checking.theory import Fact
from verify.engine.proving.finding.facts import Offer

Vector = dict[Monomial, float]
Demand = tuple[Monomial, bool]
"""A monomial to be cancelled, and whether there is too much of it."""
_MOST_COMPLETIONS = 6
_ROUNDING = 1e-11
_LIGHT = ("first", "last", "next", "delta", "exp", "reciprocal", "position", "remaining")


class Column(NamedTuple):
    """A line without its coefficient: the sum, `over` some indices, of weight by fact."""

    offer: Offer
    at: Mapping[int, int]
    weight: tuple[Factor, ...]
    over: frozenset[int]
    sign: int = 1

    @property
    def term(self) -> Term:
        return self.offer.fact.term.instance(self.at, self.weight, self.over)


class Point:
    """One value for each scalar, at which the coefficients are floats."""

    def __init__(self, values: Sequence[float]) -> None:
        self.values, self._vectors = values, dict[Term, Vector]()

    def of(self, c: Ratio) -> float:
        if (n := c.number) is not None:
            return float(n)
        top, bottom = (
            sum(
                float(k) * math.prod(map(pow, self.values, map(int, powers)))
                for powers, k in x.terms()
            )
            for x in (c.top, c.bottom)
        )
        return float(top / bottom) if bottom else math.nan

    def vector(self, term: Term) -> Vector:
        if term not in self._vectors:
            self._vectors[term] = {monomial: self.of(c) for monomial, c in term.parts.items()}
        return self._vectors[term]

    def column(self, column: Column) -> Vector:
        """Return a column's coefficients here, without those that are only rounding."""
        total: Vector = {}
        term = column.offer.fact.term
        for monomial, c in self.vector(term).items():
            factors, own = placed(monomial, column.at)
            for result, sign, sorts in term.algebra.normal(
                [*column.weight, *factors], column.over | own
            ):
                value = c * sign * column.sign
                for sort in sorts:
                    value *= self.values[sort]
                total[result] = total.get(result, 0) + value
        return {monomial: x for monomial, x in total.items() if abs(x) > _ROUNDING}


def _matches(
    pattern: Monomial, monomial: Monomial, variables: frozenset[int]
) -> Iterator[tuple[dict[int, int], list[Factor], set[int]]]:
    """Yield each way in which the pattern divides: its variables, the rest, and its own sums."""
    partial: list[tuple[dict[int, int], tuple[int, ...]]] = [({}, ())]
    for factor in pattern:
        extended = []
        for names, used in partial:
            for k, other in enumerate(monomial):
                if other[0] == factor[0] and k not in used:
                    new = dict(names)
                    if all(
                        new.setdefault(i, j) == j and (i < 0 or j >= 0)
                        if i >= 0 or i in variables
                        else i == j
                        for i, j in zip(factor[1:], other[1:], strict=True)
                    ):
                        extended.append((new, (*used, k)))
        partial = extended
    for names, used in partial:
        rest = [factor for k, factor in enumerate(monomial) if k not in used]
        inner = [j for i, j in names.items() if i >= 0]
        at = {i: j for i, j in names.items() if i < 0}
        own = set(inner)
        if (
            len(own) == len(inner)
            and own.isdisjoint(at.values())
            and own.isdisjoint(indices_in(rest))
        ):
            yield at, rest, own


class Frontier:
    """The columns so far, and the monomials that are still to be cancelled, nearest first."""

    def __init__(
        self, goal: Goal, offers: Sequence[Offer], point: Point, slack: int, level: int
    ) -> None:
        self.goal, self.point, self._level = goal, point, max(level, 0)
        self._theory = theory = goal.theory
        self.columns: list[Column] = []
        self.vectors: list[Vector] = []
        self.rows: dict[Monomial, float] = dict.fromkeys(goal.term.parts, 0)
        """Each monomial so far, with its distance from the goal."""
        self.one = Offer(Fact(theory.one, ">", "", None, frozenset()))
        stated = (m for x in offers if x.fact.rule == "lemma" for m in x.fact.term.parts)
        own = max([3, *map(self._length, goal.term.parts)])
        self._longest = max([own + slack, *map(self._length, stated)])
        self._seen: set[object] = set()
        self.demands: dict[Demand, float] = {}
        """What has not been looked at, with its distance from the goal."""
        self._heap: list[tuple[float, int, Monomial, bool]] = []
        if goal.relation == ">":
            self._demand(((), True), 0)
        for monomial, c in point.vector(goal.term).items():
            self._demand((monomial, c > 0), 0)
        self._patterns: dict[int, list[tuple[Offer, Monomial, bool, set[int]]]] = {}
        for offer in offers:
            fact = offer.fact
            is_at_hand = fact.term.scalar is not None or (not goal.term and not fact.variables)
            if is_at_hand and goal.relation != "=":
                for sign in (1, -1) if fact.relation == "=" else (1,):
                    self.add(Column(offer, {}, (), frozenset(), sign), 0)
            for monomial, c in point.vector(offer.fact.term).items():
                if offer.leads(monomial):
                    entry = offer, monomial, c > 0, {factor[0] for factor in monomial}
                    self._patterns.setdefault(monomial[0][0], []).append(entry)
        scalar = (x for x in offers if x.fact.rule == "case" and x.fact.term.scalar is not None)
        self._of_scalars = [(x, point.vector(x.fact.term)[()] > 0) for x in scalar]
        self._distinct = {
            sort_of(min(fact.variables)): Offer(fact, k)
            for k, fact in enumerate(theory.facts[: theory.sorts])
        }

    def _length(self, monomial: Monomial) -> int:
        """Count the factors that make a monomial hard: not scalars, nor marks of a step."""
        atoms = self._theory.atoms
        light = sum(len(factor) == 1 or atoms[factor[0]].kind in _LIGHT for factor in monomial)
        return len(monomial) - light + max(light - 3, 0)

    def _demand(self, demand: Demand, cost: float) -> None:
        if demand not in self._seen and cost < self.demands.get(demand, math.inf):
            self.demands[demand] = cost
            heapq.heappush(self._heap, (cost, len(demand[0]), *demand))

    def look_at(self, demand: Demand) -> None:
        """Add the columns that would cancel a monomial."""
        if (cost := self.demands.pop(demand, None)) is not None:
            self._seen.add(demand)
            for column, extra in self._cancelling(*demand):
                self.add(column, cost + extra, demand[0])

    def grow(self, count: float) -> None:
        """Go on, nearest first, until there are this many columns or nothing is left to cancel."""
        while self.demands and len(self.columns) < count:
            _, _, monomial, is_surplus = heapq.heappop(self._heap)
            self.look_at((monomial, is_surplus))

    def add(self, column: Column, cost: float, source: Monomial | None = None) -> None:
        """Keep a column that is new and short enough, and demand that its monomials cancel."""
        vector = self.point.column(column)
        key = column.offer.fact, frozenset((m, x > 0) for m, x in vector.items())
        if (
            not vector
            or key in self._seen
            or (longest := max(map(self._length, vector))) > self._longest
        ):
            return
        self._seen.add(key)
        self.columns.append(column)
        self.vectors.append(vector)
        growth = max(0, longest - self._length(source)) if source else 0
        step = column.offer.cost + 0.7 * growth
        cost += step / 2 if all(m in self.rows for m in vector) else step
        for monomial, x in vector.items():
            self.rows.setdefault(monomial, cost)
            if monomial != source:
                self._demand((monomial, x < 0), cost)

    def move_to(self, point: Point) -> None:
        """Evaluate the columns at another point."""
        self.point, self.vectors = point, [point.column(column) for column in self.columns]

    def _cancelling(self, monomial: Monomial, is_surplus: bool) -> Iterator[tuple[Column, float]]:
        theory, bound = self._theory, bound_in(monomial)
        is_equation, atoms = self.goal.relation == "=", {factor[0] for factor in monomial}
        if not is_equation and theory.is_nonnegative(monomial):
            for offer, is_positive in self._of_scalars if monomial else ():
                if is_positive == is_surplus:
                    yield Column(offer, {}, monomial, bound), 1
            if is_surplus:
                yield Column(self.one, {}, monomial, bound), 0
            elif self._level:
                yield from self._within_its_sum(monomial)
        for number in sorted(atoms):
            for offer, pattern, is_positive, needed in self._patterns.get(number, ()):
                fact, sign = offer.fact, 1 if is_positive == is_surplus else -1
                is_free = fact.relation == "="
                if not needed <= atoms or not (is_free or (sign > 0 and not is_equation)):
                    continue
                theory.spend(2)
                for at, rest, own in _matches(pattern, monomial, fact.variables):
                    if is_free or theory.is_nonnegative(rest):
                        column = Column(offer, at, tuple(rest), bound - own, sign)
                        # A name that is squared was given so as not to multiply the square out.
                        is_squared = (
                            fact.rule == "definition"
                            and len(pattern) == 1
                            and any(f[0] == number for f in rest)
                        )
                        yield from (
                            (x, extra + 2 * is_squared) for x, extra in self._completed(column)
                        )

    def _completed(self, column: Column) -> Iterator[tuple[Column, float]]:
        """Put indices at hand for the variables that the pattern lacks, or average over them."""
        missing = sorted(column.offer.fact.variables.difference(column.at))
        if not missing:
            yield column, 0
            return
        if column.offer.fact.rule == "least entry" or (
            column.offer.fact.relation == "=" and not self._level
        ):
            return
        choices = [[j for j in self.goal.fixed if sort_of(j) == sort_of(i)] for i in missing]
        if column.offer.fact.relation != "=":
            choices = [
                [*fixed, *(j for j in sorted(column.over) if sort_of(j) == sort_of(i))]
                for i, fixed in zip(missing, choices, strict=True)
            ]
        for picks in itertools.islice(itertools.product(*choices), _MOST_COMPLETIONS):
            yield column._replace(at={**column.at, **dict(zip(missing, picks, strict=True))}), 0.8
        if self._level and len(missing) == 1 and column.offer.fact.relation != "=":
            new = index(max(column.over, default=-1) // SORTS + 1, sort_of(missing[0]))
            for law in self._laws(column, new):
                at, weight = {**column.at, missing[0]: new}, (*column.weight, law)
                yield column._replace(at=at, weight=weight, over=column.over | {new}), 1

    def _laws(self, column: Column, over: int) -> Iterator[Factor]:
        """Yield distributions over a new index that belong with the column's own indices."""
        own = list(column.at.values())
        sorts = list(map(sort_of, [*own, over]))
        at_hand = {*self._patterns, *(f[0] for m in self.goal.term.parts for f in m)}
        for atom in (self._theory.atoms[k] for k in sorted(at_hand)):
            is_law = atom.simplex and atom.kind in ("input", "selector", "choice")
            if is_law and list(map(sort_of, atom.variables)) == sorts:
                yield (atom.number, *own, over)

    def _within_its_sum(self, monomial: Monomial) -> Iterator[tuple[Column, float]]:
        """An entry that is not negative is at most the sum of them all."""
        for i in sorted({i for i in indices_in(monomial) if i < 0}):
            offer, new = self._distinct[sort_of(i)], index(len(bound_in(monomial)), sort_of(i))
            weight = tuple((f[0], *[new if j == i else j for j in f[1:]]) for f in monomial)
            at = dict(zip(sorted(offer.fact.variables), (i, new), strict=True))
            yield Column(offer, at, weight, bound_in(weight)), 1
