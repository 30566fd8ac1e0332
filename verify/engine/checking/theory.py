"""All that is known of one claim's atoms, and the way in which more comes to be known.

A fact holds at every value of its variables, for every admissible input of every size. Facts come
from the domains, from the hypotheses, from the definitions of atoms, and from checked lemmas.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from instances.errors import Undecided
from verify.engine.checking.coefficients import Region
from verify.engine.checking.terms import SORTS, Algebra, Atom, Factor, Term, index, sort_of

Relation: TypeAlias = Literal[">=", ">", "="]
"""To zero."""
Purpose: TypeAlias = Literal["goal", "step", "condition", "property"]
"""Why a statement is asked for. Without a property of an atom, the reading goes on."""

# Free indices are told apart by their numbers. An array's axes count back from -1.
LOOPS, INNER, FIXED = -20, -40, -100
_MOST_ORDERS = 24


@dataclass(frozen=True, eq=False)
class Fact:
    """That `term relation 0`, at every value of its variables."""

    term: Term
    relation: Relation
    rule: str
    """Where it comes from."""
    owner: Atom | None
    variables: frozenset[int]
    """Its other free indices are fixed by the argument that it occurs in."""
    operands: tuple[Term, ...] = ()
    """What a square or a tangent was made from, for whoever prints it."""


class Question(NamedTuple):
    """A statement that the checker wants shown: `larger - smaller relation 0`."""

    smaller: Term
    larger: Term
    relation: Relation
    purpose: Purpose
    about: str


class Unproved(Undecided):
    """A statement that the claim needs was not shown."""

    def __init__(self, question: Question) -> None:
        super().__init__(f"it could not show {question.about}")
        self.question = question


def _canonical(
    terms: Sequence[Term], *, keeps_inner: bool
) -> tuple[Hashable, list[Term], list[int], list[int]]:
    """Name the terms' free indices in a way that does not depend on their names.

    Return a key, the renamed terms, the new names and, in the same order, the old ones.
    """
    free = {
        i for term in terms for i in term.free if not (keeps_inner and FIXED < i // SORTS <= INNER)
    }
    groups = [
        list(g) for _, g in itertools.groupby(sorted(free, key=lambda i: (sort_of(i), i)), sort_of)
    ]
    new = [index(k - len(free), sort_of(i)) for k, i in enumerate(itertools.chain(*groups))]
    options = []
    for order in itertools.islice(
        itertools.product(*map(itertools.permutations, groups)), _MOST_ORDERS
    ):
        old = list(itertools.chain(*order))
        moved = [term.instance(dict(zip(old, new, strict=True))) for term in terms]
        options.append((tuple(term.key for term in moved), moved, new, old))
    return min(options, key=lambda option: option[0])


class Theory(Algebra):
    """An algebra with the facts of its atoms, and an advisor who may offer more."""

    def __init__(self, region: Region, sorts: int, work: int) -> None:
        super().__init__(region, work)
        self.sorts = sorts
        self.facts: list[Fact] = []
        self.advisor: Callable[[Question], None] | None = None
        """Offers lemmas, by `rules.carry_out`, when a statement is wanted. It is not trusted."""
        self.made: dict[Hashable, object] = {}
        """What has been defined, so that equal definitions give one atom."""
        self.systems: list[tuple[list[Term], list[Term]]] = []
        """Atoms, each list with linear equations of which they are the only solution."""
        self._shown: set[Hashable] = set()
        self.new_atom("none", ())  # so that no atom in use is numbered 0
        for sort in range(sorts):
            delta = self.add_sort(sort)
            self.know(1 - self.term(delta), ">=", "delta", delta)

    def term(self, atom: Atom) -> Term:
        return self.product([atom.factor])

    def fresh(self, kind: str, variables: Sequence[int], *, nonnegative: bool = False) -> Term:
        """Return a new atom, of which nothing else is known."""
        atom = self.new_atom(kind, variables)
        atom.nonnegative = nonnegative
        return self.term(atom)

    def defined(
        self,
        kind: str,
        args: Sequence[Term],
        describe: Callable[..., None],
        detail: Hashable = None,
    ) -> Term:
        """Return the atom for a function of terms, at their free indices.

        If it is new, `describe` is called with it and the terms, to say what is known of it.
        """
        key, moved, new, old = _canonical(args, keeps_inner=True)
        known = self.made.get((kind, detail, key))
        if not isinstance(known, Atom):
            known = self.made[kind, detail, key] = self.new_atom(kind, new)
            known.args, known.detail = tuple(moved), detail
            describe(self.term(known), *moved)
        return self.product([(known.number, *old)])

    def key_of(self, terms: Sequence[Term]) -> Hashable:
        """Return what is equal for terms that differ only in the names of their free indices."""
        return _canonical(terms, keeps_inner=False)[0]

    def at(self, factor: Factor, term: Term) -> Term:
        """Return a term over an atom's own variables at the indices of one of its factors."""
        return term.instance(dict(zip(self.atoms[factor[0]].variables, factor[1:], strict=True)))

    def know(
        self,
        term: Term,
        relation: Relation,
        rule: str,
        owner: Atom | None = None,
        operands: tuple[Term, ...] = (),
    ) -> None:
        """Add a fact that holds at every value of its free indices."""
        if not term:
            return
        self._shown.add((self.key_of([term]), relation))
        self.facts.append(Fact(term, relation, rule, owner, frozenset(term.free), operands))
        for signed in (term, -term) if relation == "=" else (term,):
            self._note_range(signed, strict=relation == ">")

    def _note_range(self, term: Term, *, strict: bool) -> None:
        """If the fact bounds one atom, or only the scalars, let the signs of terms use it."""
        if term.scalar is not None:
            return self.region.learn(term.scalar, strict=strict)
        (monomial, slope), *others = ((m, c) for m, c in term.parts.items() if m)
        at = monomial[0][1:]
        if others or len(monomial) > 1 or len({i for i in at if i < 0}) < len(at):
            return None
        atom, sign = self.atoms[monomial[0][0]], self.region.sign(slope)
        if not sign.strict:
            return None
        end = -term.parts.get((), slope * 0) / slope
        if sign.direction > 0 and self.region.is_nonnegative(end):
            atom.nonnegative = True
            atom.positive |= strict or self.region.is_positive(end)
        if end.number is not None and sign.direction > 0:
            atom.low = max(atom.low, end.number)
        elif end.number is not None:
            atom.high = min(atom.high, end.number)
        return None

    def make_simplex(self, atom: Atom, *, one_hot: bool = False) -> None:
        """Take it as a fact that an atom is a distribution along its last axis."""
        atom.nonnegative = atom.simplex = True
        atom.one_hot = one_hot
        self.forget_normal_forms()
        self.know(1 - self.term(atom), ">=", "probability", atom)

    def is_known(self, term: Term, relation: Relation) -> bool:
        """Say whether a statement is plain, or is a fact as it stands."""
        if not term:
            return relation != ">"
        if relation != "=" and (term.is_positive() if relation == ">" else term.is_nonnegative()):
            return True
        key = self.key_of([term])
        return (key, relation) in self._shown or (relation == ">=" and (key, ">") in self._shown)

    def answers(self, question: Question) -> bool:
        """Say whether a statement is known, once the advisor has had its say."""
        term, advisor = question.larger - question.smaller, self.advisor
        if advisor and (
            question.purpose in ("goal", "step") or not self.is_known(term, question.relation)
        ):
            self.advisor = None  # what it defines must need no further advice
            try:
                advisor(question)
            finally:
                self.advisor = advisor
        return self.is_known(term, question.relation)

    def shows(self, term: Term, relation: Relation) -> bool:
        """Say whether something that is not needed, and may be false, can be shown."""
        return self.answers(Question(self.zero, term, relation, "property", ""))

    def require(self, term: Term, relation: Relation, about: str) -> None:
        """Raise `Unproved` unless a side condition can be shown."""
        question = Question(self.zero, term, relation, "condition", about)
        if not self.answers(question):
            raise Unproved(question)
