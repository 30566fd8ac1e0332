"""Sums of products of indexed symbols, in a normal form.

An *atom* is a symbol with axes, each of one *sort*, such as the states. A *factor* is an atom's
number followed by an index for each axis. A *monomial* is a product of factors, summed over its
*bound* indices, which are those that are not negative. A *term* is a sum of monomials with
coefficients. An index is a whole number that carries its sort, and every sort has a member.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

from instances.errors import Undecided
from verify.engine.checking.coefficients import End, Ratio, Region

Factor: TypeAlias = tuple[int, ...]
Monomial: TypeAlias = tuple[Factor, ...]
Normal: TypeAlias = tuple[tuple[Monomial, int, tuple[int, ...]], ...]
"""Monomials, each with a sign and with the sorts by whose sizes it is multiplied."""

SORTS = 16
MOST_BOUND = 64
_APART = MOST_BOUND * SORTS
"""Added to the bound indices of one monomial, to keep them from those of another."""
_MOST_FACTORS = 24
_MOST_LABELLINGS = 48


class OutOfWork(Undecided):
    """The budget of an attempt at a proof is spent."""


def index(number: int, sort: int) -> int:
    """Return the index of this number and sort. It is free if the number is negative."""
    return number * SORTS + sort


def sort_of(i: int) -> int:
    """Return the sort that an index runs over."""
    return i % SORTS


def indices_in(factors: Iterable[Factor]) -> list[int]:
    """List the indices of some factors, each as often as it occurs."""
    return [i for factor in factors for i in factor[1:]]


def bound_in(factors: Iterable[Factor]) -> frozenset[int]:
    """Return the indices of some factors that are summed over."""
    return frozenset(i for factor in factors for i in factor[1:] if i >= 0)


def renamed(factors: Iterable[Factor], names: Mapping[int, int]) -> list[Factor]:
    """Return the factors with some of their indices replaced, all at once."""
    return [(f[0], *[names.get(i, i) for i in f[1:]]) for f in factors]


@dataclass(eq=False)
class Atom:
    """A symbol, what it stands for, and those of its properties that the normal form uses."""

    number: int
    kind: str
    variables: tuple[int, ...]
    """The index by which `args` know each of its axes."""
    args: tuple[Term, ...] = ()
    detail: Hashable = None
    name: str = ""
    nonnegative: bool = False
    positive: bool = False
    simplex: bool = False
    """It is not negative, and sums to 1 over its last axis."""
    one_hot: bool = False
    """Along its last axis, it is 0 but for at most one 1."""
    inverse: int | None = None
    opposite: int | None = None
    """The atom that is 1 where this one is 0, and 0 where it is 1."""
    low: End = -float("inf")
    high: End = float("inf")
    family: int = 0
    """The first atom of the array that it is an entry of."""
    parts: dict[str, Term] = field(default_factory=dict)
    """The atoms that were made with it, such as the selector of a maximum."""

    @property
    def factor(self) -> Factor:
        return (self.number, *self.variables)


class Algebra:
    """The atoms of one claim. Sort k has as many members as the region's variable k says."""

    def __init__(self, region: Region, work: int) -> None:
        self.region, self.work_left = region, work
        self.atoms: list[Atom] = []
        self._normal: dict[tuple[Monomial, frozenset[int]], Normal] = {}
        self._deltas: dict[int, int] = {}
        self.zero, self.one = Term(self, {}), self.constant(1)

    def new_atom(self, kind: str, variables: Sequence[int]) -> Atom:
        self.atoms.append(Atom(len(self.atoms), kind, tuple(variables), family=len(self.atoms)))
        return self.atoms[-1]

    def constant(self, x: Ratio | Fraction | int) -> Term:
        value = self.region.one.of(x)
        return Term(self, {(): value} if value else {})

    def product(self, factors: Iterable[Factor]) -> Term:
        """Return the product of some factors, summed over their bound indices."""
        listed = tuple(factors)
        return self.one.instance({}, listed, bound_in(listed))

    def size(self, sort: int) -> Ratio:
        return Ratio(self.region.ring.gen(sort))

    def delta(self, i: int, j: int) -> Factor:
        """Return the factor that is 1 where the indices agree, and 0 elsewhere."""
        return (self._deltas[sort_of(i)], i, j)

    def add_sort(self, sort: int) -> Atom:
        """Make the `delta` of a new sort, and return its atom."""
        atom = self.new_atom("delta", (index(-2, sort), index(-1, sort)))
        atom.nonnegative, self._deltas[sort] = True, atom.number
        return atom

    def forget_normal_forms(self) -> None:
        """Call this when an atom gains a property that shortens them."""
        self._normal.clear()

    def spend(self, work: int) -> None:
        """Take work from the budget, and raise `OutOfWork` once it is spent."""
        self.work_left -= work
        if self.work_left < 0:
            raise OutOfWork("its budget was spent")

    def is_nonnegative(self, factors: Sequence[Factor]) -> bool:
        """Say whether each factor is not negative, or occurs an even number of times."""
        return all(self.atoms[f[0]].nonnegative or factors.count(f) % 2 == 0 for f in factors)

    def is_positive(self, factors: Sequence[Factor]) -> bool:
        """Say whether it is an average, or a sum, of products of positive atoms."""
        rest = tuple(f for f in factors if not self.atoms[f[0]].positive)
        total = self.normal(rest, bound_in(rest))
        return self.is_nonnegative(rest) and [part[:2] for part in total] == [((), 1)]

    def normal(self, factors: Iterable[Factor], bound: frozenset[int]) -> Normal:
        """Return the normal form of a product that is summed over the bound indices."""
        key = tuple(sorted(factors)), bound
        self.spend(1)
        if (found := self._normal.get(key)) is None:
            if len(key[0]) > _MOST_FACTORS:
                raise OutOfWork("its products grew too long")
            self.spend(len(key[0]))
            found = self._normal[key] = self._rewritten(list(key[0]), bound)
        return found

    def _rewritten(self, factors: list[Factor], bound: frozenset[int]) -> Normal:
        used = indices_in(factors)
        for k, factor in enumerate(factors):
            atom = self.atoms[factor[0]]
            if (
                atom.kind == "delta"
                or atom.simplex
                or atom.one_hot
                or atom.inverse
                or atom.opposite
            ):
                found = self._by_one_rule(atom, factor, factors[:k] + factors[k + 1 :], bound, used)
                if found is not None:
                    return found
        return ((_labelled(factors), 1, tuple(sorted(map(sort_of, bound.difference(used))))),)

    def _by_one_rule(
        self, atom: Atom, factor: Factor, rest: list[Factor], bound: frozenset[int], used: list[int]
    ) -> Normal | None:
        at = factor[1:]
        if atom.kind == "delta":
            kept, dropped = sorted(at)
            if kept == dropped:
                return self.normal(rest, bound)
            if dropped >= 0:
                return self.normal(renamed(rest, {dropped: kept}), bound - {dropped})
            if at[0] == kept and used.count(dropped) == 1:
                return None
            return self.normal([(factor[0], kept, dropped), *renamed(rest, {dropped: kept})], bound)
        if atom.inverse and (partner := (atom.inverse, *at)) in rest:
            rest.remove(partner)
            return self.normal(rest, bound)
        if atom.opposite and (factor in rest or (atom.opposite, *at) in rest):
            return self.normal(rest, bound) if factor in rest else ()
        for k, other in enumerate(rest if atom.one_hot else ()):
            for place in (-1, 1) if atom.kind == "next" else (-1,):
                if other[:place] == factor[:place] and (place < 0 or other[2] == factor[2]):
                    same = self.delta(factor[place], other[place])
                    return self.normal([factor, same, *rest[:k], *rest[k + 1 :]], bound)
        if atom.simplex and at[-1] >= 0 and used.count(at[-1]) == 1:
            return self.normal(rest, bound - {at[-1]})
        return self._by_order(atom, at, rest, bound, used) if atom.kind == "next" else None

    def _by_order(
        self, atom: Atom, at: Factor, rest: list[Factor], bound: frozenset[int], used: list[int]
    ) -> Normal | None:
        """Use that only the last step has no next one, and only the first none before it."""
        ends = [
            (atom.parts[end].atom.number, i) for end, i in zip(("last", "first"), at, strict=True)
        ]
        if any(end in rest for end in ends):
            return ()
        for end, other in zip(ends, reversed(at), strict=True):
            if other >= 0 and used.count(other) == 1:
                less = self.normal([end, *rest], bound - {other})
                return self.normal(rest, bound - {other}) + tuple((m, -s, n) for m, s, n in less)
        return None


def _labelled(factors: list[Factor]) -> Monomial:
    """Order the factors and number the bound indices, so that equal sums are written alike.

    Any labelling is right. The least one is found unless the product has very many symmetries.
    """
    states: list[tuple[list[Factor], dict[int, int]]] = [(factors, {})]
    result: list[Factor] = []
    for number in sorted(f[0] for f in factors):
        options = []
        for left, names in states:
            for k, factor in enumerate(left):
                if factor[0] == number and factor not in left[:k]:
                    new = dict(names)
                    at = [
                        i if i < 0 else new.setdefault(i, len(new) * SORTS + i % SORTS)
                        for i in factor[1:]
                    ]
                    options.append((at, left[:k] + left[k + 1 :], new))
        least = min(option[0] for option in options)
        states = [(left, new) for at, left, new in options if at == least][:_MOST_LABELLINGS]
        result.append((number, *least))
    if len(states[0][1]) > MOST_BOUND:
        raise OutOfWork("its products grew too long")
    return tuple(result)


def placed(monomial: Monomial, names: Mapping[int, int]) -> tuple[list[Factor], frozenset[int]]:
    """Return its factors with the free indices renamed and the bound ones moved, and those."""
    factors = [
        (f[0], *[i + _APART if i >= 0 else names.get(i, i) for i in f[1:]]) for f in monomial
    ]
    return factors, frozenset(i + _APART for f in monomial for i in f[1:] if i >= 0)


class Term:
    """A sum of monomials. It never changes."""

    __slots__ = ("algebra", "parts")

    def __init__(self, algebra: Algebra, parts: dict[Monomial, Ratio]) -> None:
        self.algebra, self.parts = algebra, parts

    def _collected(self, parts: Iterable[tuple[Monomial, Ratio]]) -> Term:
        total: dict[Monomial, Ratio] = {}
        for monomial, c in parts:
            total[monomial] = total[monomial] + c if monomial in total else c
        return Term(self.algebra, {monomial: c for monomial, c in total.items() if c})

    def instance(
        self, names: Mapping[int, int], weight: Sequence[Factor] = (), over: Iterable[int] = ()
    ) -> Term:
        """Return the sum, over some bound indices, of a weight times this term at other indices."""
        bound, parts = frozenset(over), []
        for monomial, c in self.parts.items():
            factors, own = placed(monomial, names)
            for result, sign, sorts in self.algebra.normal([*weight, *factors], bound | own):
                scaled = c if sign > 0 else -c
                for sort in sorts:
                    scaled *= self.algebra.size(sort)
                parts.append((result, scaled))
        return self._collected(parts)

    def summed(self, *free: int) -> Term:
        """Return the sum over some of its free indices."""
        names = {i: index(k, sort_of(i)) for k, i in enumerate(free)}
        return self.instance(names, (), names.values())

    def _of(self, x: Term | Ratio | Fraction | int) -> Term:
        return x if isinstance(x, Term) else self.algebra.constant(x)

    def __add__(self, other: Term | Ratio | Fraction | int) -> Term:
        return self._collected([*self.parts.items(), *self._of(other).parts.items()])

    def __mul__(self, other: Term | Ratio | Fraction | int) -> Term:
        return self._collected(
            (result, c * d)
            for monomial, c in self._of(other).parts.items()
            for result, d in (
                self.instance({}, monomial, bound_in(monomial)) if monomial else self
            ).parts.items()
        )

    def __neg__(self) -> Term:
        return Term(self.algebra, {monomial: -c for monomial, c in self.parts.items()})

    def __sub__(self, other: Term | Ratio | Fraction | int) -> Term:
        return self + -other

    def __rsub__(self, other: int) -> Term:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__

    def __bool__(self) -> bool:
        return bool(self.parts)

    @property
    def key(self) -> tuple[tuple[Monomial, str], ...]:
        return tuple(sorted((monomial, c.key) for monomial, c in self.parts.items()))

    @property
    def free(self) -> list[int]:
        return sorted({i for monomial in self.parts for i in indices_in(monomial) if i < 0})

    @property
    def scalar(self) -> Ratio | None:
        """Its value, if it has no atoms."""
        if any(self.parts):
            return None
        return self.parts.get((), self.algebra.region.one * 0)

    @property
    def factor(self) -> Factor | None:
        """Its one factor, if it is just an atom at some free indices."""
        if len(self.parts) != 1:
            return None
        ((monomial, c),) = self.parts.items()
        is_atom = len(monomial) == 1 and c.number == 1 and not bound_in(monomial)
        return monomial[0] if is_atom else None

    @property
    def atom(self) -> Atom:
        """The atom that it is."""
        assert self.factor is not None
        return self.algebra.atoms[self.factor[0]]

    def is_nonnegative(self) -> bool:
        """Say whether each of its parts plainly is."""
        algebra = self.algebra
        return all(
            algebra.is_nonnegative(m) and algebra.region.is_nonnegative(c)
            for m, c in self.parts.items()
        )

    def is_positive(self) -> bool:
        """Say whether no part can be negative, and some part is plainly positive."""
        algebra = self.algebra
        return self.is_nonnegative() and any(
            algebra.is_positive(m) and algebra.region.is_positive(c) for m, c in self.parts.items()
        )
