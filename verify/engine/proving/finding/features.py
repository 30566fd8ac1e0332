"""The features of a goal that suggest a rule, and the operand to try that rule with."""

from verify.engine.checking.rules import Goal
from verify.engine.checking.terms import Factor, Monomial, Term, bound_in
from verify.engine.checking.theory import Theory
from verify.engine.proving.finding.facts import atoms_in, sense_of

_WITH_FORMULAS = ("name", "reciprocal", "exp", "log", "sqrt", "abs", "extreme", "indicator")


def is_scalar(theory: Theory, term: Term) -> bool:
    """Say whether a term has no sums, even inside the functions that it applies."""
    atoms = (theory.atoms[k] for k in atoms_in([term]))
    inner = (arg for atom in atoms if atom.kind in _WITH_FORMULAS for arg in atom.args)
    return not any(map(bound_in, term.parts)) and all(is_scalar(theory, x) for x in inner)


def is_bare(theory: Theory, term: Term) -> bool:
    """Say whether a term is short, and owes nothing to the equation of a value."""
    kinds = {theory.atoms[k].kind for k in atoms_in([term])}
    return len(term.parts) <= 4 and not kinds & {"value", "state"}


def is_a_root(theory: Theory, monomial: Monomial) -> bool:
    """Say whether a monomial has an odd power of a root, outside its sums."""
    return any(
        theory.atoms[f[0]].kind == "sqrt" and monomial.count(f) % 2 and not bound_in([f])
        for f in monomial
    )


def is_quadratic(goal: Goal) -> bool:
    """Say whether something other than a distribution that weighs a sum occurs twice."""
    theory = goal.theory
    inner = (theory.atoms[k] for k in atoms_in([goal.term]))
    terms = [goal.term, *(a.args[0] for a in inner if a.kind in ("sqrt", "name"))]
    halves = {x.owner.number for x in theory.facts if x.owner and x.rule == "halved exp"}
    hidden = {x.number for x in theory.atoms if x.kind in ("inverse", "eigenvalue")}
    if (halves | hidden) & atoms_in(terms):
        return True
    for monomial in (m for term in terms for m in term.parts):
        numbers = [f[0] for f in monomial if not theory.atoms[f[0]].simplex]
        if len(set(numbers)) < len(numbers) or len(set(monomial)) < len(monomial):
            return True
    return False


def attained(goal: Goal) -> Factor | None:
    """Return an extreme on the small side, where it matters which entry attains it."""
    theory = goal.theory
    for monomial, c in goal.term.parts.items():
        direction = theory.region.sign(c).direction
        for factor in (f for f in monomial if not bound_in([f])):
            atom = theory.atoms[factor[0]]
            if atom.kind == "indicator":
                return factor
            sense = 1 if atom.kind == "abs" else sense_of(atom)
            is_alone = all(
                len(f) == 1 and theory.atoms[f[0]].kind in ("name", "reciprocal")
                for f in monomial
                if f is not factor
            )
            if atom.kind in ("abs", "extreme", "supremum") and is_alone and sense == -direction:
                return factor
    return None


def piecewise(goal: Goal) -> Factor | None:
    """Return any extreme or comparison of the goal or its cases that has not been split."""
    theory, cases = goal.theory, [x for x in goal.given if x.rule == "case"]
    done = {fact.owner for fact in cases}
    factors = (f for x in (goal.term, *(x.term for x in cases)) for m in x.parts for f in m)
    kinds = ("abs", "extreme", "indicator")
    return next(
        (f for f in factors if theory.atoms[f[0]].kind in kinds and theory.atoms[f[0]] not in done),
        None,
    )


def divisor(goal: Goal) -> Term | None:
    """Return a positive sum of the scalars that the goal divides by."""
    theory = goal.theory
    for factor in (f for monomial in goal.term.parts for f in monomial if len(f) == 1):
        atom = theory.atoms[factor[0]]
        other = theory.atoms[atom.inverse or 0]
        is_weight = any(
            factor in m and any(theory.atoms[f[0]].kind == "exp" for f in m)
            for m in goal.term.parts
        )
        if atom.kind == "reciprocal" and atom.positive and other.kind != "exp" and not is_weight:
            return theory.term(other)
    return None


def scalar_name(goal: Goal) -> Term | None:
    """Return a divisor that has been multiplied out, and is now better written in full."""
    atoms = [goal.theory.atoms[k] for k in sorted(atoms_in([goal.term]))]
    found = (
        x
        for x in atoms
        if x.kind == "name"
        and x.inverse
        and not x.variables
        and goal.theory.atoms[x.inverse] not in atoms
    )
    return next(
        (goal.theory.term(x) for x in found if not any(map(bound_in, x.args[0].parts))), None
    )


def named_sum(goal: Goal) -> Term | None:
    """Return the name of one sum, in a short goal: written out, it may show a square."""
    atoms = (goal.theory.atoms[k] for k in sorted(atoms_in([goal.term])))
    found = (x for x in atoms if x.kind == "name" and not x.variables and len(x.args[0].parts) == 1)
    return next(map(goal.theory.term, found), None) if len(goal.term.parts) <= 2 else None
