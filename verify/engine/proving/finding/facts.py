"""Which facts to offer a search, and from which of their monomials."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from verify.engine.checking.certificates import Definition
from verify.engine.checking.rules import Goal
from verify.engine.checking.terms import Atom, Monomial, Term
from verify.engine.checking.theory import Fact, Theory

_LEVELS = {
    **dict.fromkeys(("visits forward", "visits backward", "by visits", "probability"), 1),
    **dict.fromkeys(("quotient", "squared", "definite", "semidefinite"), 1),
    **dict.fromkeys(("overlap", "slack"), 2),
    "square": 9,  # `squares` offers these afresh, where they fit
    "delta": 9,
}
_BOUNDS = ("extreme", "norm", "magnitude", "range", "covering", "position")
_PLAIN = {-2: _BOUNDS, -1: (*_BOUNDS, "definition")}
"""Below level 0, the author's steps are put together with these alone."""
_FROM_BELOW = ("parts", "sum of parts", "overlap", "magnitude")
"""The facts that bound an absolute value from below."""


@dataclass(frozen=True, eq=False)
class Offer:
    """A fact that a sum may use."""

    fact: Fact
    number: int | None = None
    """As a certificate names it. None for 1 > 0, and until a definition has been made."""
    definition: Definition | None = None
    cost: float = 1

    def leads(self, monomial: Monomial) -> bool:
        """Say whether to use the fact where this monomial of it is to be cancelled."""
        fact, atoms = self.fact, self.fact.term.algebra.atoms
        kinds = [atoms[factor[0]].kind for factor in monomial]
        if not kinds or "delta" in kinds:
            return False
        if fact.rule in ("signed", "case") and fact.owner:
            return [factor[0] for factor in monomial] == [fact.owner.number] or (
                fact.rule == "case" and fact.owner.kind == "supremum"
            )
        return fact.rule != "tangent" or bool({"log", "exp", "reciprocal"} & set(kinds))


def atoms_in(terms: Iterable[Term]) -> set[int]:
    """Return the numbers of the atoms that stand in some terms."""
    return {factor[0] for term in terms for monomial in term.parts for factor in monomial}


def sense_of(atom: Atom) -> object:
    """Return 1 for an extreme or a supremum that is a maximum, and -1 for a minimum."""
    return atom.detail[0] if isinstance(atom.detail, tuple) and atom.detail else atom.detail


def equation_of(theory: Theory, atom: Atom, *rules: str) -> Term | None:
    """Return the fact of one of these rules in which an atom stands alone."""
    facts = (
        x for x in theory.facts if x.rule in rules and x.owner and x.owner.family == atom.family
    )
    return next((f.term for f in facts if (atom.factor,) in f.term.parts), None)


def reachable(theory: Theory, terms: Iterable[Term]) -> list[int]:
    """List the atoms of the terms, and those that their definitions mention."""
    owned = _owned(theory)
    seen, pending = set[int](), sorted(atoms_in(terms))
    while pending:
        if (number := pending.pop()) not in seen:
            seen.add(number)
            facts = (theory.facts[k] for k in owned.get(number, ()))
            pending += atoms_in(
                [*theory.atoms[number].args, *(f.term for f in facts if f.rule not in _LEVELS)]
            )
    return sorted(seen)


def _owned(theory: Theory) -> dict[int | None, list[int]]:
    """Return the numbers of the facts of each atom. Those of an array belong to all its atoms."""
    owned: dict[int | None, list[int]] = {}
    for k, fact in enumerate(theory.facts):
        owner = fact.owner
        if owner is None:
            owned.setdefault(None, []).append(k)
            continue
        kin = (n for n in atoms_in([fact.term]) if theory.atoms[n].family == owner.family)
        for number in {owner.number, *kin}:
            owned.setdefault(number, []).append(k)
    return owned


def _sides(theory: Theory, terms: Iterable[Term]) -> set[tuple[int, bool]]:
    """Return each atom with whether it is wanted large, as far as signs can be followed."""
    found: set[tuple[int, bool]] = set()

    def follow(term: Term, large: bool) -> None:
        for monomial, c in term.parts.items():
            is_monotone = len(monomial) == 1 or theory.is_nonnegative(monomial)
            direction = theory.region.sign(c).direction * is_monotone
            for way in (large == (direction > 0),) if direction else (True, False):
                for atom in (theory.atoms[factor[0]] for factor in monomial):
                    if (atom.number, way) not in found:
                        found.add((atom.number, way))
                        if equation := equation_of(theory, atom, "Bellman", "backward", "forward"):
                            follow(theory.term(atom) - equation, way)
                        is_norm = (
                            atom.kind == "supremum"
                            and atom.args[0].factor
                            and atom.args[0].atom.kind == "abs"
                        )
                        for arg in atom.args[0].atom.args if is_norm else atom.args:
                            follow(arg, way != (atom.kind == "reciprocal"))
                            if is_norm or atom.kind == "abs":
                                follow(arg, not way)

    for term in terms:
        follow(term, True)
    return found


def offers(goal: Goal, level: int) -> list[Offer]:
    """List the facts up to a level that bear on the goal."""
    theory, owned = goal.theory, _owned(goal.theory)
    general = [
        k for k in owned.get(None, ()) if _LEVELS.get(theory.facts[k].rule, 0) <= max(level, 0)
    ]
    cases = [fact.term for fact in goal.given if fact.rule == "case"]
    stated = [theory.facts[k].term for k in general if theory.facts[k].rule != "tangent"]
    stated += [fact.term for fact in goal.given if fact.rule == "induction"]
    sides = _sides(theory, [goal.term, *(-term for term in stated)])

    def is_wanted(fact: Fact) -> bool:
        if level < 0 and fact.rule not in _PLAIN[level]:
            return False
        if _LEVELS.get(fact.rule, 0) > max(level, 0) or (level == 2 and "visits" in fact.rule):
            return False
        if fact.owner and fact.rule in (*_FROM_BELOW, "signed", "squared"):
            is_large, is_small = ((fact.owner.number, way) in sides for way in (True, False))
            if fact.rule == "squared":
                return is_large or is_small
            return is_small if fact.rule == "signed" else is_large or (is_small and level > 1)
        if fact.owner and fact.rule == "attained" and not fact.owner.variables and level < 2:
            is_met = (fact.owner.number, sense_of(fact.owner) != 1) in sides
            return is_met and fact.owner.number not in split
        return True

    split = {fact.owner.number for fact in goal.given if fact.owner}

    def numbers() -> Iterator[int]:
        seen, taken = set[int](), set(general)
        slacks = [fact.term for fact in theory.facts if fact.rule == "slack" and level > 1]
        slacks += [fact.term for fact in theory.facts if fact.rule == "adjoint"]
        pending = sorted(
            atoms_in([goal.term, *cases, *slacks, *(theory.facts[k].term for k in general)])
        )
        yield from general
        while pending:
            if (number := pending.pop()) not in seen:
                seen.add(number)
                pending += sorted(atoms_in(theory.atoms[number].args))
                for k in owned.get(number, ()):
                    if k not in taken and is_wanted(theory.facts[k]):
                        taken.add(k)
                        pending += sorted(atoms_in([theory.facts[k].term]))
                        yield k

    def cost(fact: Fact) -> float:
        return 0.4 if fact.rule == "lemma" else 1.5 if fact.rule in _LEVELS else 1

    def is_of_use(fact: Fact) -> bool:  # the least entry matters only where entries feed back
        if fact.rule != "least entry":
            return True
        return any(theory.atoms[n].kind in ("value", "visits") for n in atoms_in([fact.term]))

    local = [
        Offer(fact, -1 - k, cost=cost(fact)) for k, fact in enumerate(goal.given) if is_of_use(fact)
    ]
    return local + [
        Offer(theory.facts[k], k, cost=cost(theory.facts[k])) for k in sorted(numbers())
    ]
