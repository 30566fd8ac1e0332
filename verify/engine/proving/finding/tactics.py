"""Answering the checker's questions: which rule to try on a goal, and how hard."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from instances.errors import Undecided
from verify.engine.checking import calculus
from verify.engine.checking.certificates import (
    Argument,
    Definition,
    Lemma,
    Piece,
    Use,
    term_of,
    written,
    written_coefficient,
)
from verify.engine.checking.expansion import expands_to_zero
from verify.engine.checking.functions import is_covered
from verify.engine.checking.reading import Reading
from verify.engine.checking.rules import Goal, carry_out, opening, subgoals
from verify.engine.checking.terms import OutOfWork, Term, index, sort_of
from verify.engine.checking.theory import Question, Relation
from verify.engine.proving.finding import features, guesses
from verify.engine.proving.finding.columns import Frontier
from verify.engine.proving.finding.facts import atoms_in, equation_of, offers, reachable
from verify.engine.proving.finding.intervals import find_pieces
from verify.engine.proving.finding.solving import Sum, find_sum, sample_points
from verify.engine.proving.finding.squares import Squares


class Plan(NamedTuple):
    """How hard to search for one sum."""

    level: int
    """Of the facts that are offered."""
    slack: int
    """By how many factors a monomial may be longer than the goal's."""
    columns: int


_PLANS = (
    Plan(0, 1, 150), Plan(1, 2, 600), Plan(0, 2, 1200), Plan(2, 1, 2500), Plan(0, 3, 4000),
    Plan(1, 3, 4000), Plan(2, 2, 8000), Plan(3, 3, 30000),
)  # fmt: skip
_BY_STEPS = (Plan(-2, 2, 100), Plan(-1, 2, 300))
"""Tried first, once the author's steps are facts."""
_HOW_MANY_PLANS = {"property": 1, "condition": 3, "step": len(_PLANS), "goal": len(_PLANS)}
_MOST_TANGENTS = 24
_MOST_CUTS = 4
_MOST_SPLITS = 8
_SQUARED = 100
"""The count of splits once the sides are squared, which rules out splitting or squaring again."""


class Advisor:
    """Searches for a proof of each question, and keeps what it offered."""

    def __init__(self, read: Reading, steps: int) -> None:
        self._steps, self._steps_left = steps, steps
        self.theory, self._read = read.theory, read
        self.answers: dict[int, list[Lemma | Definition]] = {}
        self.unproved: list[Question] = []
        """The steps for which it found no proof."""
        self._asked, self._has_shown_a_step = 0, False
        self._tried: set[object] = set()
        self._proved: dict[object, Argument] = {}

    def __call__(self, question: Question) -> None:
        self._asked += 1
        theory, term, relation = self.theory, question.larger - question.smaller, question.relation
        if not term:  # with ">", this stands for a step that could not be read
            self.unproved += [question] * (relation == ">" and question.purpose == "step")
            return
        key = (
            theory.key_of([term]),
            relation,
            question.purpose,
            sum(f.rule == "hypothesis" for f in theory.facts),
        )
        if key in self._tried and question.purpose == "property":
            return
        self._tried.add(key)
        self._steps_left -= question.purpose == "step"
        for_a_step = min(0.6, 3 / (max(self._steps_left, 0) + 3))
        shares = {"property": 0.15, "condition": 0.5, "step": for_a_step, "goal": 0.97}
        with self._within(shares[question.purpose]):
            for number, plan in enumerate(_PLANS[: _HOW_MANY_PLANS[question.purpose]]):
                self._prepare(term, relation, number)
                if self._lemma(term, relation, plan):
                    self._has_shown_a_step |= question.purpose == "step"
                    return
        self.unproved += [question] * (question.purpose == "step")

    @contextlib.contextmanager
    def _within(self, share: float) -> Iterator[None]:
        """Give up on the block once it has spent a share of the work that is left."""
        kept = int(self.theory.work_left * (1 - share))
        self.theory.work_left -= kept
        try:
            with contextlib.suppress(OutOfWork):
                yield
        finally:
            self.theory.work_left = max(self.theory.work_left, 0) + kept

    def _offer(self, command: Lemma | Definition) -> Term:
        """Carry out a command, which is checked and cannot be stopped halfway."""
        theory, left = self.theory, self.theory.work_left
        theory.work_left = 10**9
        try:
            term = carry_out(theory, command)
        finally:
            theory.work_left = max(left - (10**9 - theory.work_left), 1)
        self.answers.setdefault(self._asked - 1, []).append(command)
        return term

    def _prepare(self, term: Term, relation: Relation, number: int) -> None:
        """Before the plan of this number, add the lemmas and definitions that it may need."""
        theory = self.theory
        for guess in guesses.extremes_by_distance(theory, theory.atoms) if number == 1 else ():
            if self._is_new("guess", guess):
                self._lemma(guess, "=", _PLANS[3])
        if number == 2 and not term.free:
            self._add_adjoint(term)
        atoms = [theory.atoms[k] for k in reachable(theory, [term])]
        if number == 1 and relation != "=":
            if any(atom.kind in ("log", "exp") for atom in atoms) and not features.is_scalar(
                theory, term
            ):
                self._add_tangents(term)
            for guess in guesses.balances(theory, atoms):
                if self._is_new("guess", guess):
                    self._lemma(guess, "=", _PLANS[0])
            logs = [
                t
                for x, value in self._read.read.items()
                if x.op == "log"
                for t in value.terms
                if t.free
            ]
            lemmas = [*logs, *guesses.means_under_roots(theory, term)]
            bounds = [*guesses.bounds(theory, atoms), *guesses.orders(theory, atoms)]
            for guess, plans in [(x, 3) for x in lemmas] + [(x, 1) for x in bounds]:
                if self._is_new("guess", guess) and not theory.is_known(guess, ">="):
                    with self._within(0.2):
                        any(self._lemma(guess, ">=", plan) for plan in _PLANS[:plans])
        elif _PLANS[number].level == 2 and relation != "=":
            numbers = {atom.number for atom in atoms}
            for fact in list(theory.facts):
                is_bound = fact.rule in ("lemma", "hypothesis") or (
                    fact.rule in ("extreme", "norm", "range")
                    and fact.owner
                    and fact.owner.number in numbers
                    and (fact.rule == "range" or not fact.owner.variables)
                )
                if is_bound and fact.relation != "=" and fact.term.free and not fact.term.factor:
                    general = fact.term.instance(
                        {i: index(-1 - k, sort_of(i)) for k, i in enumerate(fact.term.free)}
                    )
                    if self._is_new("slack", general):
                        self._offer(Definition(make="slack", of=(written(general),)))

    def _is_new(self, kind: str, *terms: Term) -> bool:
        key = kind, self.theory.key_of(terms)
        is_new = key not in self._tried
        self._tried.add(key)
        return is_new

    def _add_adjoint(self, term: Term) -> None:
        """Give a backward recursion an occupancy, if it has none: a bound then telescopes."""
        theory = self.theory
        if any(fact.rule in ("forward", "adjoint") for fact in theory.facts):
            return
        inner = [theory.atoms[k].args[0] for k in atoms_in([term]) if theory.atoms[k].kind == "abs"]
        pairs = (guesses.adjoint_of(theory, x) for x in (term, *inner) if not x.free)
        if pair := next(filter(None, pairs), None):
            weights = self._offer(Definition(make="adjoint", of=tuple(map(written, pair))))
            for guess in guesses.telescoped(theory, weights, reachable(theory, [term])):
                self._lemma(guess, "=", _PLANS[0])

    def _add_tangents(self, term: Term) -> None:
        theory = self.theory
        for atom in (theory.atoms[k] for k in reachable(theory, [term])):
            x = atom.args[0] if atom.kind == "log" else theory.term(atom)
            if (
                atom.kind in ("log", "exp")
                and x.factor
                and x.atom.positive
                and x.atom.inverse is None
            ):
                self._offer(Definition(make="reciprocal", of=(written(x),)))
        atoms = [theory.atoms[k] for k in reachable(theory, [term])]
        for p, q in list(guesses.tangents(theory, atoms))[:_MOST_TANGENTS]:
            if is_covered(theory, p, q) and self._is_new("tangent", p, q):
                self._offer(Definition(make="tangent", of=(written(p), written(q))))

    def _lemma(self, term: Term, relation: Relation, plan: Plan) -> bool:
        theory = self.theory
        for induction in self._inductions(term):
            statement = written(term)
            argument = self._argue(
                opening(theory, term_of(theory, statement), relation, induction), plan
            )
            if argument is not None:
                self._offer(
                    Lemma(
                        statement=statement,
                        relation=relation,
                        argument=argument,
                        induction=induction,
                    )
                )
                return True
        general = self._at_every_step(term) if not self._steps else None
        if (
            general is not None
            and not theory.is_known(general, relation)
            and self._lemma(general, relation, plan)
        ):
            return self._lemma(term, relation, plan)
        return False

    def _inductions(self, term: Term) -> list[tuple[int, bool] | None]:
        """List the inductions to try. One that does not use its hypothesis costs nothing."""
        theory, found = self.theory, list[tuple[int, bool] | None]()
        atoms = (theory.atoms[k] for k in reachable(theory, [term]))
        for atom in (x for x in atoms if x.kind in ("state", "adjoint")):
            is_backward = equation_of(theory, atom, "backward") is not None
            steps = [i for i in term.free if sort_of(i) == sort_of(guesses.step_of(atom))]
            found += [(i, is_backward) for i in steps[:1]]
        return list(dict.fromkeys(found)) or [None]

    def _at_every_step(self, term: Term) -> Term | None:
        """Return a statement about the end of a loop as one about each step, if it is only that."""
        theory = self.theory
        states = [theory.atoms[k] for k in atoms_in([term]) if theory.atoms[k].kind == "state"]
        return guesses.at_every_step(theory, term, states[0]) if states else None

    def _argue(self, goal: Goal, plan: Plan, splits: int = 0) -> Argument | None:
        key = goal.term.key, goal.relation, tuple((x.term.key, x.relation) for x in goal.given)
        if key not in self._proved:
            argument = next(filter(None, self._arguments(goal, plan, splits)), None)
            if argument is None:
                return None
            self._proved[key] = argument
        return self._proved[key]

    def _arguments(self, goal: Goal, plan: Plan, splits: int) -> Iterator[Argument | None]:
        theory, term, number = self.theory, goal.term, _PLANS.index(plan)
        if not term:
            yield Argument(by="sum") if goal.relation != ">" else self._sum(goal, plan)
            return
        is_scalar = features.is_scalar(theory, term)
        if goal.relation == "=":
            if is_scalar and number == 0:
                yield self._by_expansion(goal)
            yield from (self._sum(goal, x) for x in (*self._first_plans(number), plan))
            if number > 1:
                yield self._by(goal, "both", theory.zero, _PLANS[number - 2], splits)
            return
        if number == 0 and len(term.parts) <= 8 and features.is_quadratic(goal) and not is_scalar:
            yield self._by_intervals(goal, None)
        if is_scalar and (number or not any(f.rule == "case" for f in goal.given)):
            yield self._sum(goal, _PLANS[0]._replace(columns=40)) if number == 0 else None
            yield self._by_intervals(goal, number)
        if splits < _MOST_SPLITS and (factor := features.attained(goal)):
            yield self._by(goal, "cases", theory.product([factor]), plan, splits + 1)
            return
        if splits < _MOST_SPLITS and (divisor := features.divisor(goal)):
            yield self._by(goal, "times", divisor, plan, splits + 1)
            return
        if splits < _MOST_SPLITS and (name := features.scalar_name(goal)):
            yield self._by(goal, "cases", name, plan, splits + 1)
            return
        roots = Term(theory, {m: c for m, c in term.parts.items() if features.is_a_root(theory, m)})
        if (
            roots
            and roots.is_nonnegative()
            and splits < _SQUARED
            and (
                len(term.parts) - len(roots.parts) <= 1
                or is_scalar
                or features.is_bare(theory, term - roots)
            )
        ):
            yield self._by(goal, "squares", roots, plan, _SQUARED)
        yield from (self._sum(goal, x) for x in (*self._first_plans(number), plan))
        if (
            number == 0
            and splits < _MOST_SPLITS
            and features.is_quadratic(goal)
            and (name := features.named_sum(goal))
        ):
            yield self._by(goal, "cases", name, plan, splits + 1)
        if is_scalar and number and not goal.fixed and any(x.rule == "case" for x in goal.given):
            yield self._by(goal, "absurd", theory.zero, _PLANS[0], splits)
        if is_scalar and number and splits < _MOST_SPLITS and (factor := features.piecewise(goal)):
            yield self._by(goal, "cases", theory.product([factor]), plan, splits + 1)

    def _first_plans(self, number: int) -> tuple[Plan, ...]:
        return _BY_STEPS if number == 0 and self._has_shown_a_step else ()

    def _by(self, goal: Goal, rule: str, term: Term, plan: Plan, splits: int) -> Argument | None:
        formula, proofs = written(term), []
        for part in subgoals(goal, rule, term_of(self.theory, formula)):
            if (proof := self._argue(part, plan, splits)) is None:
                return None
            proofs.append(proof)
        return Argument.model_validate({"by": rule, "formula": formula, "then": proofs})

    def _by_expansion(self, goal: Goal) -> Argument | None:
        with self._within(0.7), contextlib.suppress(Undecided):
            if expands_to_zero(self.theory, goal.term):
                return Argument(by="expansion")
        return None

    def _by_intervals(self, goal: Goal, cuts: int | None) -> Argument | None:
        """With None, only see whether its factors have plain signs, as those of a square do."""
        pieces = None
        with self._within(0.8), contextlib.suppress(Undecided, OverflowError):
            if (cuts or 0) <= _MOST_CUTS:
                problem = calculus.problem_of(self.theory, goal.term, goal.relation, goal.given)
                if cuts is not None:
                    pieces = find_pieces(problem, cuts)
                elif problem.is_plain():
                    pieces = Piece(by="sign")
        return Argument(by="intervals", pieces=pieces) if pieces else None

    def _sum(self, goal: Goal, plan: Plan) -> Argument | None:
        points = sample_points(self.theory.region)
        frontier = Frontier(goal, offers(goal, plan.level), points[0], plan.slack, plan.level)
        squares = (
            Squares() if goal.relation != "=" and features.is_quadratic(goal) else lambda _: None
        )
        lines = find_sum(frontier, points, plan.columns, squares)
        return None if lines is None else Argument(by="sum", uses=self._uses(lines))

    def _uses(self, lines: Sum) -> tuple[Use, ...]:
        uses = []
        for c, column in lines:
            number = column.offer.number
            if column.offer.definition is not None:
                self._offer(column.offer.definition)
                number = len(self.theory.facts) - 1
            at, over = tuple(column.at.items()), tuple(column.over)
            uses.append(
                Use(
                    coefficient=written_coefficient(c),
                    weight=column.weight,
                    over=over,
                    fact=number,
                    at=at,
                )
            )
        return tuple(uses)
