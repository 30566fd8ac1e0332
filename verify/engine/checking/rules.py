"""The inferences. Each takes a goal to simpler ones, or finds it to be a sum of what is known."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from verify.engine.checking import calculus, functions
from verify.engine.checking.certificates import (
    Argument,
    Definition,
    Lemma,
    Rejected,
    Use,
    checked,
    coefficient_of,
    require_members,
    term_of,
)
from verify.engine.checking.expansion import expands_to_zero
from verify.engine.checking.orders import forward_weights, order_of
from verify.engine.checking.terms import SORTS, Atom, Factor, Term, bound_in, index, sort_of
from verify.engine.checking.theory import FIXED, INNER, Fact, Relation, Theory


@dataclass(frozen=True)
class Goal:
    """`term relation 0`, at indices that are fixed, given some facts about those."""

    theory: Theory
    term: Term
    relation: Relation
    given: tuple[Fact, ...] = ()
    fixed: tuple[int, ...] = ()

    def fixing(self, sorts: Sequence[int]) -> tuple[Goal, list[int]]:
        """Return the goal with new fixed indices, of which nothing is known, and those."""
        new = [index(FIXED - len(self.fixed) - k, sort) for k, sort in enumerate(sorts)]
        return replace(self, fixed=(*self.fixed, *new)), new

    def assuming(
        self, term: Term, relation: Relation, rule: str, owner: Atom | None = None
    ) -> Goal:
        """Return the goal with one more given fact, at every value of the indices not fixed."""
        fact = Fact(term, relation, rule, owner, frozenset(term.free) - set(self.fixed))
        return replace(self, given=(*self.given, fact)) if term else self

    def fact(self, number: int) -> Fact:
        """Return a fact of the theory or, for a negative number, one that is given."""
        facts = self.theory.facts if number >= 0 else self.given
        place = number if number >= 0 else -1 - number
        if place >= len(facts):
            raise Rejected("it uses a fact that the claim does not have")
        return facts[place]


def opening(
    theory: Theory, term: Term, relation: Relation, induction: tuple[int, bool] | None
) -> Goal:
    """Return the goal that shows a statement at every value of its free indices.

    By induction, it may be assumed at the neighbouring step. Otherwise an inequality need only be
    shown at an entry where its term is least, which is the maximum principle.
    """
    free = term.free
    if any(i // SORTS <= INNER for i in free):
        raise Rejected("a statement has an index that is reserved")
    goal, new = Goal(theory, term, relation).fixing([sort_of(i) for i in free])
    names = dict(zip(free, new, strict=True))
    goal = replace(goal, term=term.instance(names))
    if induction is not None:
        variable, later = induction
        if variable not in names:
            raise Rejected("an induction is on no index of its statement")
        pair = (names[variable], variable) if later else (variable, names[variable])
        link = order_of(theory, sort_of(variable)).next(*pair)
        return goal.assuming(link * term, "=" if relation == "=" else ">=", "induction")
    return goal if relation == "=" else goal.assuming(term - goal.term, ">=", "least entry")


def _replaced(term: Term, factor: Factor, value: Term) -> Term:
    total = term.algebra.zero
    for monomial, c in term.parts.items():
        part = term.algebra.product(f for f in monomial if f != factor) * c
        for _ in range(monomial.count(factor)):
            part *= value
        total += part
    return total


def _squared(goal: Goal, term: Term) -> Term:
    """Return the square of a term, in which the square of a root is what stands under it."""
    theory, total = goal.theory, goal.theory.zero
    for monomial, c in (term * term).parts.items():
        roots = {f for f in monomial if theory.atoms[f[0]].kind == "sqrt" and not bound_in([f])}
        part = theory.product(f for f in monomial if f not in roots) * c
        for root in sorted(roots):
            pairs, odd = divmod(monomial.count(root), 2)
            part = math.prod(
                [theory.at(root, theory.atoms[root[0]].args[0])] * pairs,
                start=part * theory.product([root] * odd),
            )
        total += part
    return total


def cases(goal: Goal, factor: Factor) -> list[Goal]:
    """Return one goal for each way in which an extreme or a comparison can come out."""
    theory, atom, itself = goal.theory, goal.theory.atoms[factor[0]], goal.theory.product([factor])
    args = [theory.at(factor, arg) for arg in atom.args]

    def where(case: Goal, known: Term, value: Term) -> Goal:
        moved = replace(case, term=_replaced(case.term, known.factor or (), value))
        return moved.assuming(known - value, "=", "case", known.atom)

    if atom.kind in ("abs", "extreme", "name"):
        values = [args[0], -args[0]] if atom.kind == "abs" else args
        return [where(goal, itself, value) for value in values]
    if atom.kind == "supremum" and isinstance(atom.detail, tuple):
        inner = atom.detail[1:]
        goal, new = goal.fixing([sort_of(i) for i in inner])
        value, mask = (x.instance(dict(zip(inner, new, strict=True))) for x in args)
        return [where(goal, itself, value).assuming(mask - 1, "=", "counted", atom)]
    if atom.kind == "indicator":
        other = theory.at(factor, atom.parts["not"])
        holds = where(where(goal, itself, theory.one), other, theory.zero)
        fails = where(where(goal, itself, theory.zero), other, theory.one)
        return [holds.assuming(args[0], ">", "case"), fails.assuming(-args[0], ">=", "case")]
    raise Rejected("it splits cases on something that has none")


def subgoals(goal: Goal, by: str, term: Term) -> list[Goal]:
    """Return the goals from which a rule gives this one. `term` is the rule's own operand."""
    is_inequality = goal.relation != "="
    if set(term.free) - set(goal.fixed):
        raise Rejected("a rule has an index that is not fixed")
    if by == "cases" and term.factor:
        return cases(goal, term.factor)
    if by == "both" and not is_inequality:
        return [replace(goal, term=goal.term * sign, relation=">=") for sign in (1, -1)]
    if by == "times" and term.is_positive():
        return [replace(goal, term=goal.term * term)]
    if by == "squares" and is_inequality:  # the goal is term >= smaller
        smaller = term - goal.term
        return [
            replace(goal, term=term, relation=">="),
            replace(goal, term=_squared(goal, term) - _squared(goal, smaller)),
        ]
    if by == "absurd":
        return [replace(goal, term=goal.theory.zero, relation=">")]
    raise Rejected(f"the rule '{by}' does not apply")


def contribution(goal: Goal, use: Use) -> tuple[Term, Relation]:
    """Return one line of a sum, and its relation to zero."""
    theory, names = goal.theory, dict(use.at)
    fact = Fact(theory.one, ">", "", None, frozenset()) if use.fact is None else goal.fact(use.fact)
    c, weight = coefficient_of(theory, use.coefficient), checked(theory, use.weight)
    if set(names) != fact.variables or any(sort_of(i) != sort_of(j) for i, j in names.items()):
        raise Rejected("a fact is used at indices of another sort")
    over = bound_in([*weight, (0, *names.values(), *use.over)])
    require_members(theory, over)
    line = fact.term.instance(names, weight, over) * c
    if fact.relation == "=":
        return line, "="
    if not (theory.region.is_nonnegative(c) and theory.is_nonnegative(weight)):
        raise Rejected("an inequality has a multiplier that may be negative")
    is_strict = fact.relation == ">" and theory.region.is_positive(c) and theory.is_positive(weight)
    return line, ">" if is_strict else ">="


def _check_sum(goal: Goal, uses: Sequence[Use]) -> None:
    lines = [contribution(goal, use) for use in uses]
    if sum((line for line, _ in lines), -goal.term):
        raise Rejected("a sum does not come to its goal")
    relations = {relation for _, relation in lines}
    if (goal.relation == "=" and relations - {"="}) or (
        goal.relation == ">" and ">" not in relations
    ):
        raise Rejected("a sum shows less than its goal")


def check(goal: Goal, argument: Argument) -> None:
    """Raise `Rejected` unless the argument shows the goal."""
    if argument.by == "sum":
        _check_sum(goal, argument.uses)
    elif argument.by == "expansion":
        if goal.relation == ">" or not expands_to_zero(goal.theory, goal.term):
            raise Rejected("the sides are not one rational function")
    elif argument.by == "intervals" and argument.pieces and goal.relation != "=":
        problem = calculus.problem_of(goal.theory, goal.term, goal.relation, goal.given)
        calculus.check(problem, argument.pieces)
    else:
        parts = subgoals(goal, argument.by, term_of(goal.theory, argument.formula))
        if len(parts) != len(argument.then):
            raise Rejected("a case is missing")
        for part, following in zip(parts, argument.then, strict=True):
            check(part, following)


def carry_out(theory: Theory, command: Lemma | Definition) -> Term:
    """Check a lemma or make a definition, add what it says to the theory, and return its term."""
    if isinstance(command, Lemma):
        term = term_of(theory, command.statement)
        check(opening(theory, term, command.relation, command.induction), command.argument)
        theory.know(term, command.relation, "lemma")
        return term
    x, *others = [term_of(theory, formula) for formula in command.of] or [theory.zero]
    if any(i // SORTS <= INNER for term in (x, *others) for i in term.free):
        raise Rejected("a definition has an index that is reserved")
    if command.make == "square":
        theory.know(x * x, ">=", "square", operands=(x,))
    elif command.make == "tangent" and len(others) == 1:
        theory.know(functions.tangent(theory, x, others[0]), ">=", "tangent", operands=(x, *others))
    elif command.make == "adjoint" and len(others) == 1:
        return forward_weights(theory, x, others[0])
    elif command.make == "reciprocal":
        return functions.reciprocal(theory, x)
    elif command.make == "log":
        return functions.logarithm(theory, x, ">=")
    else:
        name = functions.named(theory, x)
        if command.make == "slack" and theory.is_known(x, ">="):
            theory.know(name, ">=", "slack", name.atom if name.factor else None)
        return name
    return x
