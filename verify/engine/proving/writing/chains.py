"""A checked proof as passages. A sum becomes a chain a <= b <= c, with a reason for each link."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from verify.claims.results import Link, Passage
from verify.engine.checking.calculus import problem_of
from verify.engine.checking.certificates import Argument, Lemma, Use, coefficient_of, term_of
from verify.engine.checking.checker import Checked
from verify.engine.checking.coefficients import Ratio
from verify.engine.checking.rules import Goal, contribution, opening, subgoals
from verify.engine.checking.terms import SORTS, Term, bound_in, index, renamed, sort_of
from verify.engine.checking.theory import LOOPS, Question
from verify.engine.graph.nodes import Node
from verify.engine.proving.writing.enclosing import in_scalars
from verify.engine.proving.writing.legend import explanations, reason, sides_of, statement
from verify.engine.proving.writing.notation import Names, Notation
from verify.engine.proving.writing.styles import Text


class _Line(NamedTuple):
    term: Term
    relation: str
    use: Use


def _cited(argument: Argument) -> Iterator[int]:
    yield from (use.fact for use in argument.uses if use.fact is not None)
    for following in argument.then:
        yield from _cited(following)


def _source(goal: Goal, line: _Line) -> object:
    """Return what is equal for lines that are told as one."""
    rule = goal.fact(line.use.fact).rule if line.use.fact is not None else None
    return rule if rule in ("case", "definition", "position") else line.use.fact


def _ordered(start: Term, end: Term, lines: Sequence[_Line]) -> Iterator[_Line]:
    """Take next the line that rewrites something in hand, and leaves the least still to do."""
    current, left = start, list(lines)

    def awkwardness(line: _Line) -> tuple[bool, int, int]:
        after, pending = current + line.term, (current - end).parts
        rewritten = sum(
            m in pending and m in current.parts and m not in (after - end).parts
            for m in line.term.parts
        )
        return (
            not rewritten,
            not any(m in current.parts for m in line.term.parts),
            len(after.parts) - rewritten,
        )

    while left:
        left.remove(line := min(left, key=awkwardness))
        current += line.term
        yield line


class _Writer:
    def __init__(self, checked: Checked, notation: Notation) -> None:
        self._checked, self._notation, self._theory = checked, notation, checked.reading.theory
        self._math, self._relations = notation.style.math, notation.style.relations
        self._labels: dict[int, str] = {}

    def passages(self) -> Iterator[Passage]:
        lemmas, goals = self._checked.lemmas, self._checked.goals
        answers = {k for k, (_, question) in lemmas.items() if self._answers(k, question)}
        needed = {k for k in answers if lemmas[k][1].purpose != "step"}
        for k in sorted(lemmas, reverse=True):
            is_flag = self._theory.facts[k].term.factor is not None
            if k in needed or is_flag or _uses_intervals(lemmas[k][0].argument):
                needed |= {k, *(j for j in _cited(lemmas[k][0].argument) if j in lemmas)}
        shown = [lemmas[k][1] for k in answers]
        cited = {j for k in needed for j in _cited(lemmas[k][0].argument)}
        aside = {k for k in needed - cited if lemmas[k][1].purpose == "condition"}
        for k in sorted(needed, key=lambda k: (k in aside, k)):
            lemma, question = lemmas[k]
            is_goal = k in answers and question.purpose == "goal"
            if not is_goal:
                self._labels[k] = f"({len(self._labels) + 1})"
            title = question.about.capitalize() if is_goal else self._labels[k]
            if k in answers and question.purpose == "step":
                title += f", {question.about}"
            elif k in aside and k in answers:
                title += f", to show {question.about}"
            with self._as_it_stood(k):
                yield from self._lemma(title, lemma, question if k in answers else None)
        for goal in (x for x in goals if not any(x is other for other in shown)):
            same = self._math(self._notation.term(goal.larger))
            yield Passage(words=f"{goal.about.capitalize()}. Written out, both sides are {same}.")

    @contextlib.contextmanager
    def _as_it_stood(self, k: int) -> Iterator[None]:
        """Inside, the theory knows only what it did before fact k."""
        theory, earlier = self._theory, self._checked.atoms_before[k]
        atoms, facts = theory.atoms, theory.facts
        theory.atoms, theory.facts = earlier + atoms[len(earlier) :], facts[:k]
        theory.forget_normal_forms()
        yield
        theory.atoms, theory.facts = atoms, facts
        theory.forget_normal_forms()

    def _answers(self, k: int, question: Question) -> bool:
        fact = self._theory.facts[k]
        return (
            fact.relation == question.relation
            and not question.larger - question.smaller - fact.term
        )

    def _lemma(self, title: str, lemma: Lemma, question: Question | None) -> Iterator[Passage]:
        notation, theory = self._notation, self._theory
        term = term_of(theory, lemma.statement)
        goal = opening(theory, term, lemma.relation, lemma.induction)
        is_as_stated = question is not None and question.purpose in ("goal", "step")
        smaller, larger = (
            (question.smaller, question.larger) if question and is_as_stated else sides_of(term)
        )
        general = notation.letters([*term.free, *smaller.free])
        relation = f" {self._relations[lemma.relation]} "
        shown = relation.join(notation.term(side, general) for side in (smaller, larger))
        names, cited = notation.letters(goal.fixed), set(_cited(lemma.argument))
        fixed = self._math(", ".join(names.values()))
        how = f" Fix {fixed}." if names else ""
        if goal.given and -1 in cited and lemma.induction:
            step = names[goal.fixed[term.free.index(lemma.induction[0])]]
            other = self._math(f"{step}{'+' if lemma.induction[1] else '-'}1")
            how = f" By induction: fix {fixed}, and assume it at step {other}, if there is one."
        elif goal.given and -1 in cited:
            how = f" Take {fixed} where the right side exceeds the left by least."
        yield Passage(words=f"{title}: {self._math(shown)}.{how}")
        larger = larger.instance(dict(zip(term.free, goal.fixed, strict=True)))
        yield from self._argument(goal, lemma.argument, larger, 1)

    def _argument(
        self, goal: Goal, argument: Argument, larger: Term, depth: int
    ) -> Iterator[Passage]:
        notation = self._notation
        names = notation.letters([*goal.fixed, *larger.free])
        if argument.by == "sum":
            yield from self._chain(goal, argument.uses, larger, depth, names)
        elif argument.by == "expansion":
            words = "With each linear system solved, the sides are one rational function."
            yield Passage(depth=depth, words=words)
        elif argument.pieces is not None:
            problem = problem_of(self._theory, goal.term, goal.relation, goal.given)
            yield from in_scalars(notation, names, problem, argument.pieces, depth)
        else:
            operand = term_of(self._theory, argument.formula)
            parts = subgoals(goal, argument.by, operand)
            for k, (part, following) in enumerate(zip(parts, argument.then, strict=True)):
                words, side = self._rule(argument.by, operand, part, larger, k, len(parts))
                yield Passage(depth=depth, words=words)
                yield from self._argument(part, following, side, depth + (len(parts) > 1))

    def _rule(
        self, by: str, operand: Term, part: Goal, larger: Term, k: int, count: int
    ) -> tuple[str, Term]:
        """Return the words that open one of a rule's goals, and that goal's larger side."""
        notation, names = self._notation, self._notation.letters(part.fixed)
        itself = self._math(notation.term(operand, names))
        if by == "times":
            return f"Multiply both sides by {itself}, which is positive.", larger * operand
        if by == "cases":
            known = [fact for fact in part.given if fact.rule == "case"][-1]
            case = statement(notation, known.term, known.relation, names)
            if known.relation == "=":
                case = self._math(
                    " = ".join(notation.term(x, names) for x in (operand, operand - known.term))
                )
            is_untouched = all(operand.factor not in m for m in larger.parts)
            lead = "Write out" if operand.atom.kind == "name" else "For some entry,"
            side = larger if is_untouched else sides_of(part.term)[1]
            return f"{'Case' if count > 1 else lead} {case}.", side
        claim = statement(notation, part.term, part.relation, names)
        if by == "both" and k == 0:
            return "One direction.", larger
        if by == "both":
            return "The other direction.", larger + part.term
        if by == "squares":
            lead = "First," if k == 0 else "So it is enough to compare the squares:"
            return f"{lead} {claim}.", sides_of(part.term)[1]
        return "This case cannot occur, since then:", part.term

    def _chain(
        self, goal: Goal, uses: Sequence[Use], larger: Term, depth: int, names: Names
    ) -> Iterator[Passage]:
        notation, theory = self._notation, self._theory
        scale = theory.region.one
        for use in uses:  # without its denominators, the sum reads as it would be written by hand
            wider = scale * Ratio((coefficient_of(theory, use.coefficient) * scale).bottom)
            sign = theory.region.sign(wider)
            scale = wider * sign.direction if sign.strict else scale
        lines = [
            _Line(term * scale, relation, use)
            for use in uses
            for term, relation in [contribution(goal, use)]
        ]
        current, end = (larger - goal.term) * scale, larger * scale
        links = [Link(relation="", formula=notation.term(current, names))]
        ordered = list(_ordered(current, end, lines))
        for _, group in itertools.groupby(ordered, lambda line: _source(goal, line)):
            together = list(group)
            current = sum((line.term for line in together), current)
            relation = self._relations[
                next(x for x in (">", ">=", "=") if any(line.relation == x for line in together))
            ]
            why = self._why(goal, [line.use for line in together], names)
            links.append(Link(relation=relation, formula=notation.term(current, names), reason=why))
        if scale.number is None:
            factor = self._math(notation.term(theory.constant(scale)))
            yield Passage(depth=depth, words=f"Times {factor}, which is positive:", links=links)
        else:
            yield Passage(
                depth=depth,
                words="" if uses else "The sides are the same.",
                links=links if uses else [],
            )

    def _why(self, goal: Goal, uses: Sequence[Use], names: Names) -> str:
        """Cite the facts of some lines, with the weights that they are summed against."""
        if any(use.fact is None for use in uses):
            return "adding what is not negative"
        reasons, weights = zip(*(self._cite(goal, use, names) for use in uses), strict=True)
        if len(set(reasons)) > 1:
            return " and ".join(dict.fromkeys(reasons))
        shown = list(dict.fromkeys(filter(None, weights)))
        is_brief = 0 < len(shown) <= 3 and reasons[0] not in ("expanding", "counting steps")
        return f"{reasons[0]}, weighted by {' and by '.join(shown)}" if is_brief else reasons[0]

    def _cite(self, goal: Goal, use: Use, given: Names) -> tuple[str, str]:
        """Return a line's fact, at the line's own indices, and its weight."""
        notation, theory, fact = self._notation, self._theory, goal.fact(use.fact or 0)
        first = next(iter(fact.term.parts)) if fact.rule == "induction" else ()
        steps = [f for f in first if theory.atoms[f[0]].kind == "next" and not bound_in([f])]
        links = renamed(steps[:1], dict(use.at))  # so that the other step is written as h + 1
        names, rest, _ = notation.placed((*links, *use.weight), given)
        names = notation.letters(sorted(use.over), names)
        free = {i: index(LOOPS - 1 - i // SORTS, sort_of(i)) for i in names if i >= 0}
        own = {free.get(i, i): name for i, name in names.items()}
        at = own | {i: names[j] for i, j in use.at}
        cited = self._labels.get(use.fact or 0) or reason(notation, fact, at)
        weight = theory.product(renamed((f for f in rest if f not in links), free))
        return cited, self._math(notation.term(weight, own)) if weight - 1 else ""


def _uses_intervals(argument: Argument) -> bool:
    return argument.by == "intervals" or any(map(_uses_intervals, argument.then))


def written_out(checked: Checked, variables: Mapping[Node, str], style: Text) -> list[Passage]:
    """Return a proof's passages: its notation, its lemmas and then its conclusions."""
    notation = Notation(checked.reading, variables, style)
    body = list(_Writer(checked, notation).passages())
    legend = [Passage(depth=1, words=f"{phrase}.") for phrase in explanations(notation)]
    if any(atom.kind == "next" for atom in checked.reading.theory.atoms):
        legend.append(
            Passage(
                depth=1,
                words="Steps count from 0, and a product that reads beyond the first or the last "
                "is 0. A condition in square brackets is 1 if it holds, and otherwise 0.",
            )
        )
    return [Passage(words="Notation.")] * bool(legend) + legend + body


def as_lines(passages: Sequence[Passage]) -> list[str]:
    """Return passages in plain text as the lines of a terminal."""
    lines = []
    for passage in passages:
        indent = "  " * passage.depth
        lines += [indent + passage.words] * bool(passage.words)
        for link in passage.links:
            lines.append(f"{indent}{link.relation or ' '} {link.formula}")
            lines += [f"{indent}      by {link.reason}"] * bool(link.reason)
    return lines
