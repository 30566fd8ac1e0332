"""Choosing squares, which is what Cauchy-Schwarz, variances and AM-GM come down to.

A monomial that is a weighted sum of squares, w a^2, suggests w (a - c b)^2. The partner b is 1, a
mean of a, a itself with its indices exchanged, or the root of another such monomial.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verify.engine.checking.certificates import Definition, written
from verify.engine.checking.coefficients import Ratio
from verify.engine.checking.terms import Factor, Monomial, Term, bound_in, index, renamed, sort_of
from verify.engine.checking.theory import LOOPS, Fact, Theory
from verify.engine.proving.finding.columns import Column, Frontier
from verify.engine.proving.finding.facts import Offer

_MOST_SQUARES = 40
_MOST_SUMS = 6
_FURTHEST = 4


class Square(NamedTuple):
    """A monomial as the sum, over some indices that are here free, of weight times root squared."""

    monomial: Monomial
    outer: tuple[int, ...]
    weight: tuple[Factor, ...]
    root: Term


def _components(factors: Sequence[Factor]) -> list[list[Factor]]:
    """Group the factors that share bound indices."""
    groups: list[list[Factor]] = []
    for factor in factors:
        own = {i for i in factor[1:] if i >= 0}
        linked = [group for group in groups if any(own.intersection(f[1:]) for f in group)]
        groups = [*(g for g in groups if g not in linked), [factor, *itertools.chain(*linked)]]
    return groups


def _as_squares(theory: Theory, monomial: Monomial) -> Iterator[Square]:
    counts, bound = Counter(factor[0] for factor in monomial), sorted(bound_in(monomial))
    if len(bound) > _MOST_SUMS or not any(n > 1 for n in counts.values()):
        return
    if any(n % 2 and not theory.atoms[number].nonnegative for number, n in counts.items()):
        return
    if len(set(monomial)) == len(monomial) and all(
        n < 2 or theory.atoms[k].simplex for k, n in counts.items()
    ):
        return
    for size in range(len(bound), -1, -1) if len(bound) <= 3 else (len(bound), len(bound) - 2, 0):
        for outer in itertools.combinations(bound, size):
            names = {i: index(LOOPS - 1 - k, sort_of(i)) for k, i in enumerate(outer)}
            theory.spend(len(monomial))
            unpaired: dict[object, list[Factor]] = {}
            halves: list[Factor] = []
            for group in _components(renamed(monomial, names)):
                key = theory.normal(group, bound_in(group))
                halves += group if unpaired.pop(key, None) else []
                if not halves or halves[-1] is not group[-1]:
                    unpaired[key] = group
            weight = tuple(itertools.chain(*unpaired.values()))
            if halves and theory.is_nonnegative(weight) and not bound_in(weight):
                yield Square(monomial, tuple(names.values()), weight, theory.product(halves))


def _variance_behind(theory: Theory, square: Square) -> Square | None:
    """For the square of a mean, return the mean of the squared deviations from it."""
    mean = square.root
    if mean.factor and mean.atom.kind == "name":
        mean = theory.at(mean.factor, mean.atom.args[0])
    ((monomial, c), *others) = mean.parts.items()
    inner = sorted(bound_in(monomial))
    names = {i: index(LOOPS - 1 - len(square.outer) - k, sort_of(i)) for k, i in enumerate(inner)}
    law = [
        f
        for f in renamed(monomial, names)
        if theory.atoms[f[0]].simplex or theory.atoms[f[0]].one_hot
    ]
    entry = theory.product(f for f in renamed(monomial, names) if f not in law) * c
    total = theory.product(law).summed(*names.values())
    if others or not inner or total.parts.get((), c * 0).number != 1:  # the last step may lack it
        return None
    return Square((), (*square.outer, *names.values()), (*square.weight, *law), entry - square.root)


def _exchanges(square: Square) -> Iterator[dict[int, int]]:
    """Yield the exchanges of indices that keep the weight, as Lagrange's identity needs."""
    outer, half = square.outer, len(square.outer) // 2
    for order in itertools.permutations(outer) if half < 2 else [outer[half:] + outer[:half]]:
        names = dict(zip(outer, order, strict=True))
        keeps_sorts = order != outer and list(map(sort_of, order)) == list(map(sort_of, outer))
        if keeps_sorts and sorted(renamed(square.weight, names)) == sorted(square.weight):
            yield names


class Squares:
    """Adds squares to a frontier as its monomials appear."""

    def __init__(self) -> None:
        self._seen: set[Monomial] = set()
        self._found: list[Square] = []
        self._offered: set[object] = set()

    def __call__(self, frontier: Frontier) -> None:
        theory = frontier.goal.theory
        for monomial, cost in list(frontier.rows.items()):
            if (
                monomial not in self._seen
                and len(self._found) < _MOST_SQUARES
                and cost <= _FURTHEST
            ):
                self._seen.add(monomial)
                for square in _as_squares(theory, monomial):
                    for root in self._roots(frontier, square):
                        self._add(frontier, square, root, cost)
                    self._found.append(square)
                    if spread := _variance_behind(theory, square):
                        self._add(frontier, spread, spread.root, cost)

    def _roots(self, frontier: Frontier, square: Square) -> Iterator[Term]:
        theory, (_, outer, weight, a) = frontier.goal.theory, square
        w = theory.product(weight)
        yield a
        units = [theory.one, *_reciprocal_of(theory, weight)]
        for unit in units:  # the projection of a on the unit, if that has norm 1 or a size
            for over in dict.fromkeys((outer, outer[-1:])):
                norm = (w * unit * unit).summed(*over).scalar
                if over and norm:
                    yield a - unit * (w * unit * a).summed(*over) * norm**-1
        partners = [*units]
        yield from (a - a.instance(names) for names in _exchanges(square))
        for other in self._found:
            fits = sorted(other.weight) == sorted(weight) and other.outer == outer
            if (fits or not (other.outer or other.weight)) and other.root.key != a.key:
                partners.append(other.root)
        for b in partners:
            for scale in self._scales(frontier, square, b):
                yield a - b * scale

    def _scales(self, frontier: Frontier, square: Square, b: Term) -> list[Ratio]:
        """List the multiples of b that the goal's own coefficients suggest, and 1 and -1."""
        theory, goal = frontier.goal.theory, frontier.goal.term.parts
        w, one = theory.product(square.weight), theory.region.one
        cross, last = ((w * x * b).summed(*square.outer).parts for x in (square.root, b))
        first = goal.get(square.monomial)
        middle, end = (goal.get(next(iter(x))) if len(x) == 1 else None for x in (cross, last))
        scales = [one, -one]
        if first:
            scales += [-middle / first / 2] if middle else [first**-1 / 2, first**-1 / -2]
        if end:
            scales += [-end * 2 / middle] if middle else [end * 2, end * -2]
        return [c for c in scales if theory.region.is_finite(c)]

    def _add(self, frontier: Frontier, square: Square, root: Term, cost: float) -> None:
        if not root or (key := (square.weight, root.key)) in self._offered:
            return
        self._offered.add(key)
        # A definition cannot mention a fixed index, so the fact is stated at every value of it.
        general = {i: index(-1 - k, sort_of(i)) for k, i in enumerate(root.free)}
        sums = {i: index(k, sort_of(i)) for k, i in enumerate(square.outer)}
        root = root.instance(general)
        fact = Fact(squared := root * root, ">=", "square", None, frozenset(squared.free))
        offer = Offer(fact, definition=Definition(make="square", of=(written(root),)))
        at = {new: sums.get(i, i) for i, new in general.items() if new in fact.variables}
        frontier.add(
            Column(offer, at, tuple(renamed(square.weight, sums)), frozenset(sums.values())), cost
        )


def _reciprocal_of(theory: Theory, weight: Sequence[Factor]) -> list[Term]:
    inverses = [(theory.atoms[factor[0]].inverse, *factor[1:]) for factor in weight]
    if not weight or any(factor[0] is None for factor in inverses):
        return []
    return [theory.product((factor[0] or 0, *(i or 0 for i in factor[1:])) for factor in inverses)]
