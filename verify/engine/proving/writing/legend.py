"""What each symbol of a proof stands for, and the words for each kind of fact."""

from collections.abc import Iterator

from verify.engine.checking.terms import Atom, Term
from verify.engine.checking.theory import Fact
from verify.engine.proving.finding.facts import equation_of
from verify.engine.proving.writing.notation import Names, Notation
from verify.engine.proving.writing.styles import Latex

_WORDS = {
    "Bellman": "the equation of {}", "flow": "the equation of {}", "backward": "the equation of {}",
    "forward": "the equation of {}", "adjoint": "the equation of {}",
    "definition": "the definition of {}", "induction": "the induction hypothesis",
    "visits forward": "the equation of {}, from the right",
    "visits backward": "the equation of {}, from the left",
    "least entry": "the choice of the worst entry", "case": "this case",
    "position": "counting steps",
}  # fmt: skip
"""The facts that are named in words. Any other is quoted, as a formula."""
_SOURCES = {
    "hypothesis": "the hypothesis ",
    "optimal": "optimality: ", "greedy": "greediness: ", "ball": "the unit ball: ",
}  # fmt: skip
_TANGENT = ("x log(x/y) ≥ x - y", r"$x \log(x/y) \ge x - y$")
_DESCRIBED = {
    "visits": "{} holds the discounted visits from each state, as distributions: {}",
    "value": "{} is the solution of {}",
    "occupancy": "{} is the solution of {}",
    "total": "{} is the solution of {}",
    "arrivals": "{} holds the expected visits: {}",
    "state": "{} is given, step by step, by {}",
    "adjoint": "{} is given, step by step, by {}",
    "inverse": "{} is the inverse with {}",
    "choice": "{} is a greedy choice, as a distribution: {}",
    "eigenvalue": "{} is an extreme eigenvalue, with a unit eigenvector: {}",
}
_ALONE = {
    "optimal": "{} is an optimal policy",
    "half": "{} is a square root of a positive semidefinite matrix",
    "eigenvector": "{} is that unit eigenvector",
    "unknown": "{} is the test function, of which nothing is assumed",
    "stationary": "{} is a policy's stationary law",
    "limit": "{} is a policy's limiting matrix",
    "deviation": "{} is a policy's deviation matrix",
    "moves": "{} holds the transitions that do not reach the goal",
    "any": "{} is any vector",
    "determinant": "{} is the determinant in the claim",
}
_RULES = (
    "Bellman", "flow", "backward", "forward", "adjoint", "visits forward", "inverse", "greedy",
    "eigenvector",
)  # fmt: skip


def sides_of(term: Term) -> tuple[Term, Term]:
    """Split a term into a smaller and a larger side, each with positive coefficients if it can."""
    region = term.algebra.region
    larger = Term(
        term.algebra, {m: c for m, c in term.parts.items() if region.sign(c).direction >= 0}
    )
    return larger - term, larger


def statement(notation: Notation, term: Term, relation: str, names: Names | None = None) -> str:
    """Write `term relation 0` as a comparison of two sides."""
    names = notation.letters(term.free, names)
    sides = sides_of(term)
    if relation == "=" and (len(sides[0].parts) or 9) >= (len(sides[1].parts) or 9):
        sides = sides[1], sides[0]
    smaller, larger = (notation.term(side, names) for side in sides)
    return notation.style.math(f"{smaller} {notation.style.relations[relation]} {larger}")


def reason(notation: Notation, fact: Fact, names: Names) -> str:
    """Return a fact as it is cited. `names` has the indices that are fixed."""
    if fact.rule in _WORDS and (fact.owner or "{}" not in _WORDS[fact.rule]):
        if fact.rule != "definition" or (fact.owner and fact.owner.family in notation.used):
            return _WORDS[fact.rule].format(
                notation.style.math(notation.name(fact.owner))
                if fact.owner and "{}" in _WORDS[fact.rule]
                else ""
            )
        return "expanding"
    if fact.operands:
        names = notation.letters([i for x in fact.operands for i in x.free], names)
        first, *others = (notation.style.math(notation.term(x, names)) for x in fact.operands)
        if not others:
            return f"adding the square of {first}"
        return f"{_TANGENT[isinstance(notation.style, Latex)]} at x = {first} and y = {others[0]}"
    return _SOURCES.get(fact.rule, "") + statement(notation, fact.term, fact.relation, names)


def explanations(notation: Notation) -> Iterator[str]:
    """Yield a phrase for each symbol that was used, and for those that the phrases use."""
    phrases: dict[int, str] = {}
    while waiting := [atom for family, atom in notation.used.items() if family not in phrases]:
        phrases |= {atom.family: _explained(notation, atom) for atom in waiting}
    math = notation.style.math
    for name, short in notation.short.items():
        if not name.endswith(".probabilities"):
            yield f"{math(notation.style.name(short))} is {name}"
    yield from (phrases[family] for family in sorted(phrases))


def _explained(notation: Notation, atom: Atom) -> str:
    theory, style, names = notation.theory, notation.style, notation.letters(atom.variables)
    is_unnamed = atom.kind == "supremum" and notation.is_inline(atom)
    itself = (
        notation.factor(atom.factor, names)
        if is_unnamed
        else notation.applied(atom, list(names.values()))
    )
    if atom.kind == "supremum":
        attained = [x.atom for x in atom.parts.values() if notation.has_name(x.atom)]
        at = f"({','.join(names.values())})" if names else ""
        where = ", ".join(style.math(notation.selector(x) + at) for x in attained)
        definition = itself if is_unnamed else f"{itself} = {notation.formula(atom, names)}"
        return style.math(definition) + (
            f"{' is' if is_unnamed else ','} attained at {where}" if where else ""
        )
    if atom.kind == "name":
        return style.math(f"{itself} = {notation.term(atom.args[0], names)}")
    if formula := notation.formula(atom, names):
        return style.math(f"{itself} = {formula}")
    args = [style.math(notation.term(arg, names)) for arg in atom.args]
    if atom.kind in _OF_ARGUMENTS:
        return _OF_ARGUMENTS[atom.kind].format(style.math(itself), *args)
    if atom.kind == "constant":
        return f"{style.math(itself)} is a constant near {float(atom.low):.6g}"
    symbol = style.math(notation.name(atom))
    if atom.kind in _ALONE:
        return _ALONE[atom.kind].format(symbol)
    facts = [
        f for f in theory.facts if f.rule in _RULES and f.owner and f.owner.family == atom.family
    ]
    equation = equation_of(theory, atom, *_RULES)
    if equation is not None and atom.kind not in ("visits", "inverse", "choice", "eigenvalue"):
        own = theory.term(atom)
        shown = style.math(f"{itself} = {notation.term(own - equation, names)}")
    else:
        shown = statement(notation, facts[0].term, facts[0].relation) if facts else "its equations"
    return _DESCRIBED[atom.kind].format(symbol, shown) + (
        ", and is a distribution" if atom.simplex and atom.kind in ("occupancy", "state") else ""
    )


_OF_ARGUMENTS = {
    "plus": "{} is the positive part of {}",
    "minus": "{} is the negative part of {}",
    "sign": "{} is the sign of {}",
    "shared": "{} is the smaller of {} and {}",
    "pick": "{} is 1 where {} is attained by {}, and otherwise 0",
    "quotient": "{} is {} over {}, or 0 where the latter is",
}
