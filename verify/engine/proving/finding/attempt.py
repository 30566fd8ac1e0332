"""One graph's certificate, sought under each of a few ways of reading it."""

from collections.abc import Iterator
from typing import NamedTuple

from instances.domains import Box, Space
from instances.errors import Undecided
from verify.engine.checking.certificates import Certificate
from verify.engine.checking.checker import MOST_WORK, Subject, establish, nodes_of, reading_of
from verify.engine.checking.reading import Reading
from verify.engine.checking.terms import OutOfWork
from verify.engine.checking.theory import Question, Unproved
from verify.engine.graph.nodes import Graph, Node, walk
from verify.engine.proving.finding.tactics import Advisor


class Attempt(NamedTuple):
    """What a search gave: a certificate, or else the error that stopped it."""

    certificate: Certificate | None
    work: int
    """How much it spent."""
    reading: Reading | None = None
    error: Undecided | None = None
    unproved: tuple[Question, ...] = ()
    """The author's steps that it could not prove."""


def _squared(x: Node) -> Node | None:
    if x.op == "pow" and x.args[1].op == "const" and x.args[1].params == (2,):
        return x.args[0]
    return x.args[0] if x.op == "mul" and x.args[0] is x.args[1] else None


def _readings(graph: Graph, space: Space) -> Iterator[Certificate]:
    """Yield the choices to try: which scalars are coefficients, and which nodes have names."""
    nodes = nodes_of(graph)
    scalars = tuple(
        name for name, table in space.tables.items() if type(table) is Box and not table.axes
    )
    bases = {base for x in nodes if (base := _squared(x)) and base.shape}
    is_inequality = any(each.relation != "==" for each in graph.conclusions)
    has_roots = any(x.op == "sqrt" for x in nodes)
    own = {x for x in nodes if x in graph.names}
    namings = [set[Node](), bases]
    if has_roots and is_inequality:
        namings.reverse()
    if graph.steps:
        namings = [own | bases, namings[0]]
    places = [tuple(k for k, x in enumerate(nodes) if x in naming) for naming in namings]
    for named in dict.fromkeys(places):
        yield Certificate(scalars=scalars, named=named)
    needed = tuple(
        name
        for name in scalars
        if space.roles().get(name) == "discount" or _is_a_discount(name, nodes)
    )
    if needed != scalars and is_inequality and not graph.steps:
        yield Certificate(scalars=needed, named=places[0])


def _is_a_discount(name: str, nodes: list[Node]) -> bool:
    matrices = [x.args[0] for x in nodes if x.op == "solve"]
    return any(x.op == "input" and x.params[0] == name for x in walk(matrices))


def find_certificate(subject: Subject, work: int) -> Attempt:
    """Spend at most this much work. Of the readings that fail, the first is reported."""
    graph = subject.graph
    readings, spent = list(_readings(graph, subject.space)), 0
    first: Attempt | None = None
    for k, choices in enumerate(readings):
        allowed = int((work - spent) * (1 if k == len(readings) - 1 else 0.7))
        read = reading_of(subject, choices)
        read.theory.work_left -= MOST_WORK - allowed
        advisor = read.theory.advisor = Advisor(read, len(graph.steps))
        try:
            establish(graph, read)
        except (Undecided, OverflowError) as fault:
            error = (
                fault if isinstance(fault, Undecided) else Undecided("its numbers grew too large")
            )
            spent += allowed - max(read.theory.work_left, 0)
            first = first or Attempt(None, 0, read, error, tuple(advisor.unproved))
            if not isinstance(error, Unproved | OutOfWork):  # no other reading would get further
                break
            continue
        answers = {number: tuple(commands) for number, commands in advisor.answers.items()}
        spent += allowed - read.theory.work_left
        return Attempt(
            choices.model_copy(update={"answers": answers}),
            spent,
            read,
            None,
            tuple(advisor.unproved),
        )
    assert first is not None
    return first._replace(work=spent)
