"""The whole check: from a claim's graph and a certificate, to accepted or not."""

import copy
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from instances.domains import Space
from instances.errors import Undecided
from verify.engine.checking import conditions, functions
from verify.engine.checking.certificates import Certificate, Lemma
from verify.engine.checking.reading import Reading
from verify.engine.checking.rules import carry_out
from verify.engine.checking.selectors import require_in_range
from verify.engine.checking.tensors import Tensor
from verify.engine.checking.terms import Atom
from verify.engine.checking.theory import Purpose, Question, Relation, Unproved
from verify.engine.graph.building import everywhere
from verify.engine.graph.nodes import Graph, Node, Statement, walk
from verify.engine.graph.operations.shapes import axes_in, broadcast

MOST_WORK = 20_000_000
_RELATIONS: dict[str, Relation] = {"<=": ">=", "<": ">", "==": "="}


@dataclass(frozen=True)
class Subject:
    """What is to be proved: a graph, over the inputs of these sizes, some of which may be open."""

    graph: Graph
    space: Space
    sizes: Mapping[str, int]
    below_one: tuple[str, ...] = ()
    """The scalars whose ranges are widened to every value below 1."""


class Checked(NamedTuple):
    """A proof that was accepted, for whoever prints it."""

    reading: Reading
    lemmas: dict[int, tuple[Lemma, Question]]
    """By their numbers among the facts, each with the question at which it was offered."""
    goals: list[Question]
    atoms_before: dict[int, list[Atom]]
    """For each lemma, a copy of the atoms as they stood, since lemmas add to their properties."""


def nodes_of(graph: Graph) -> list[Node]:
    """List the nodes of a graph's statements, in the order by which certificates number them."""
    steps = [side for each in graph.steps for side in (each.left, each.right)]
    return walk([*graph.hypotheses, *graph.sides, *steps])


def reading_of(subject: Subject, choices: Certificate, work: int = MOST_WORK) -> Reading:
    """Return the reading that a certificate's choices ask for, with nothing yet read."""
    space, sizes, nodes = subject.space, subject.sizes, nodes_of(subject.graph)
    theory, inputs = conditions.theory_of(space, sizes, choices.scalars, subject.below_one, work)
    return Reading(
        theory, inputs, {nodes[k] for k in choices.named if k < len(nodes)}, subject.graph.lines
    )


def establish(graph: Graph, read: Reading) -> None:
    """Raise `Undecided` unless the claim runs, and holds, wherever its hypotheses do."""
    try:
        _establish(graph, read)
    except (RecursionError, OverflowError):
        raise Undecided("its computation is too deep, or its numbers too large") from None


def _establish(graph: Graph, read: Reading) -> None:
    for x in walk(graph.executed):  # an index raises even if nothing uses what it picks
        indices = x.args[1:] if x.op == "take" else x.args[2:] if x.op == "put" else ()
        for k, index in enumerate(indices):
            require_in_range(index, x.args[0].shape[axes_in(x.params)[0] + k])
    premises = [everywhere(graph.hypotheses[:k]) for k in range(len(graph.hypotheses) + 1)]
    needs: dict[int, list[Node]] = {}
    for x in graph.required:
        # What a claim needs before it states a hypothesis cannot rest on that hypothesis.
        is_later = x.op == "or" and x.args[0].op == "not" and x.args[0].args[0] in premises
        count = premises.index(x.args[0].args[0]) if is_later else 0
        needs.setdefault(count, []).append(x.args[1] if is_later else x)
    for count, hypothesis in enumerate([*graph.hypotheses, None]):
        for x in needs.get(count, ()):
            conditions.require(read, x)
        if hypothesis is not None:
            conditions.assume(read, hypothesis)
    _conclude(graph, read)


def _conclude(graph: Graph, read: Reading) -> None:
    theory = read.theory
    for each in graph.conclusions:
        read(each.left)
    covers = [read.extended(each.right)[1] for each in graph.conclusions]
    is_one_bound = [(x.relation, x.right.shape) for x in graph.conclusions] == [("<=", ())]
    for top, bottom in covers[0] if is_one_bound else ():  # or else the bound is infinite
        functions.assume_covered(theory, top, bottom)
    goals = [
        list(_questions(read, x, "goal", _ordinal(k, graph)))
        for k, x in enumerate(graph.conclusions)
    ]
    for step in graph.steps:
        about = f"the step at {step.place}"
        try:
            for question in _questions(read, step, "step", about):
                theory.answers(question)
        except Undecided:  # a step that cannot be read is not used
            if theory.work_left < 0:
                raise
            theory.answers(Question(theory.zero, theory.zero, ">", "step", about))
    for question in itertools.chain(*goals):
        if not theory.answers(question):
            raise Unproved(question)


def _ordinal(k: int, graph: Graph) -> str:
    return f"conclusion {k + 1}" if len(graph.conclusions) > 1 else "the conclusion"


def _questions(read: Reading, each: Statement, purpose: Purpose, about: str) -> Iterator[Question]:
    shape, relation = broadcast(each.left.shape, each.right.shape), _RELATIONS[each.relation]
    left, right = (read(side).spread(shape) for side in (each.left, each.right))
    mask = Tensor.full(read.theory.one, shape).mask()
    for smaller, larger in zip(left.terms, right.terms, strict=True):
        spare = (1 - mask) * int(relation == ">")
        yield Question(smaller * mask, larger * mask + spare, relation, purpose, about)


def check(subject: Subject, certificate: Certificate) -> Checked:
    """Return what was checked if the certificate proves the graph, and else raise `Undecided`."""
    read, numbers = reading_of(subject, certificate), itertools.count()
    lemmas: dict[int, tuple[Lemma, Question]] = {}
    goals: list[Question] = []
    atoms_before: dict[int, list[Atom]] = {}
    faults: list[Undecided] = []

    def advisor(question: Question) -> None:
        goals.extend([question] * (question.purpose == "goal"))
        for command in certificate.answers.get(next(numbers), ()):
            place = len(read.theory.facts)
            atoms = list(map(copy.copy, read.theory.atoms)) if isinstance(command, Lemma) else []
            try:
                carry_out(read.theory, command)
            except Undecided as error:  # kept, since the reading goes on past a step that fails
                faults.append(error)
            if isinstance(command, Lemma) and len(read.theory.facts) > place:
                lemmas[len(read.theory.facts) - 1] = command, question
                atoms_before[len(read.theory.facts) - 1] = atoms

    read.theory.advisor = advisor
    try:
        establish(subject.graph, read)
    finally:
        if faults:
            raise faults[0]
    return Checked(read, lemmas, goals, atoms_before)
