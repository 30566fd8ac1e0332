"""Proof by derivation: trace the claim with open sizes, find a certificate, and have it checked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from instances.domains import Sizes
from instances.errors import Undecided
from verify.claims import SearchedClaim
from verify.claims.results import Effort, Passage
from verify.engine.checking.certificates import Certificate
from verify.engine.checking.checker import Checked, Subject, check
from verify.engine.checking.theory import Question, Unproved
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.evaluating.tracing import Untraceable
from verify.engine.graph.lengths import opened
from verify.engine.graph.nodes import walk
from verify.engine.proving import covering
from verify.engine.proving.covering import Cover, Derivation, subject_of
from verify.engine.proving.finding.attempt import Attempt, find_certificate
from verify.engine.proving.outcome import Proof
from verify.engine.proving.points import points_of_graph
from verify.engine.proving.writing.chains import as_lines, written_out
from verify.engine.proving.writing.contracts import contracts_of
from verify.engine.proving.writing.legend import statement
from verify.engine.proving.writing.notation import Notation
from verify.engine.proving.writing.styles import Latex, Text

WORK: dict[Effort, int] = {"quick": 50_000, "standard": 400_000, "deep": 4_000_000}
"""In steps of rewriting, about 70,000 to a second. Each step of the author's adds as much again."""
_COST_OF_A_TRACE = 300
_COST_OF_A_NODE = 6
_FIRST_SHARE = 0.75
_MOST_FIXED_ENTRIES = 48
_LONGEST_GOAL = 160


class Deriver:
    """The attempts at one claim, which share a budget."""

    def __init__(
        self, claim: SearchedClaim, effort: Effort, constant: Fraction | None = None
    ) -> None:
        self._claim, self._space, self._constant = claim, exact_version(claim).space, constant
        self._allowance = self._work = WORK[effort]
        self._obstacle: str | None = None
        self._numeric: set[str] | None = None
        """The sizes that the claim computes with, once a search has failed."""

    def for_all_sizes(self) -> Proof:
        """Prove it with no size listed, or else say what stands in the way."""
        covers = (x for x in covering.covers(self._space) if "listed" not in x.values())
        proof = next(filter(None, (self._under(x) for x in covers if self._is_promising(x))), None)
        return proof or Proof(obstacle=self._obstacle)

    def with_open_sizes(self) -> Proof:
        """Prove it for all sizes, or else for all of those that can be left open."""
        self._obstacle = None
        smallest = {
            name: min(max(size.low, 2), size.high) for name, size in self._space.sizes.items()
        }
        for number, cover in enumerate(covering.covers(self._space)):
            is_closed = all(way == "listed" for way in cover.values()) and bool(cover)
            if not is_closed and self._is_promising(cover) and (proof := self._under(cover)):
                return proof
            if number == 0 and self._numeric is None:
                self._subject(smallest)  # if even this has no graph, no other cover will
        return Proof(obstacle=self._obstacle or "it has too many sizes")

    def by_shape(self) -> Proof | None:
        """Prove it at each declared shape, if those are few and small."""
        space, cover = self._space, dict.fromkeys(self._space.sizes, covering.LISTED)
        is_small = space.entries(space.largest()) <= _MOST_FIXED_ENTRIES
        if not cover or not is_small or covering.count_of(space, cover) > covering.MOST_GRAPHS:
            return None
        self._obstacle = None
        return self._under(cover) or Proof(obstacle=self._obstacle or "its budget was spent")

    def _is_promising(self, cover: Cover) -> bool:
        listed = {name for name, way in cover.items() if way == "listed"}
        if covering.count_of(self._space, cover) > covering.MOST_GRAPHS or self._work <= 0:
            return False
        return self._numeric is None or (bool(listed) and listed == self._numeric)

    def _subject(self, sizes: Sizes) -> Subject:
        self._work -= _COST_OF_A_TRACE
        subject = subject_of(self._claim, sizes, self._constant)
        self._work -= _COST_OF_A_NODE * len(subject.graph.executed)
        return subject

    def _under(self, cover: Cover) -> Proof | None:
        subjects, attempts = list[Subject](), list[Attempt]()
        # The largest is the likeliest to fail, and so to save the others.
        for sizes in reversed(list(covering.sizes_of(self._space, cover))):
            try:
                subject = self._subject(sizes)
            except Untraceable as error:
                self._obstacle = self._obstacle or str(error)
                return None
            if not subjects and self._numeric is None:
                self._work += self._allowance * min(len(subject.graph.steps), 12)
            attempt = find_certificate(
                subject, int(max(self._work, 0) * (_FIRST_SHARE if cover else 1))
            )
            self._work -= attempt.work
            if attempt.certificate is None:
                self._note(subject, attempt, cover)
                return None
            subjects.insert(0, subject)
            attempts.insert(0, attempt)
        return self._proof(cover, subjects, attempts)

    def _note(self, subject: Subject, attempt: Attempt, cover: Cover) -> None:
        """Keep what stopped the first search, or else the first reading."""
        was_searched = isinstance(attempt.error, Unproved) or attempt.work > self._allowance // 2
        if was_searched and self._numeric is None:
            nodes = walk([*subject.graph.sides, *subject.graph.hypotheses])
            numbers = (arg for x in nodes if x.op not in ("step", "arange") for arg in x.args)
            used = {str(x.params[0]) for x in numbers if x.op == "input" and x.kind == "index"}
            looped = {x.params[0].size for x in nodes if x.op == "step"}  # type: ignore[attr-defined]
            used |= {name for name, size in self._space.sizes.items() if size.low == size.high}
            numeric = used | looped | {name for name, way in cover.items() if way == "listed"}
            self._numeric = numeric if any(cover[x] != "listed" for x in numeric) else set()
            self._obstacle = None
        self._obstacle = self._obstacle or _what_is_left(subject, attempt)

    def _proof(
        self, cover: Cover, subjects: Sequence[Subject], attempts: Sequence[Attempt]
    ) -> Proof:
        certificates = tuple(x.certificate for x in attempts if x.certificate)
        derivation, checked = self._checked(cover, subjects, certificates)
        with_sides = [k for k, subject in enumerate(subjects) if subject.graph.conclusions]
        if not with_sides:
            raise Undecided("no size is admissible")
        shown = with_sides[min(1, len(with_sides) - 1)]
        text, latex = (
            list(_passages(subjects, shown, checked[shown], style)) for style in (Text(), Latex())
        )
        unproved = dict.fromkeys(
            question.about for attempt in attempts for question in attempt.unproved
        )
        scope = covering.scope_of(self._space, derivation)
        grounds = f"The checker accepts a proof for {scope}"
        all_sizes = "listed" not in cover.values()
        return Proof(
            scope,
            grounds + (f", which does without {' and '.join(unproved)}" if unproved else ""),
            points_of_graph(self._claim, subjects, self._constant),
            obstacle=None if all_sizes else self._obstacle,
            all_sizes=all_sizes,
            proves_its_steps=not unproved,
            steps=as_lines(text),
            passages=latex,
            assumes=list(
                dict.fromkeys(x for subject in subjects for x in contracts_of(subject.graph))
            ),
            certificate=derivation.model_dump(mode="json", exclude_defaults=True),
        )

    def _checked(
        self, cover: Cover, subjects: Sequence[Subject], certificates: tuple[Certificate, ...]
    ) -> tuple[Derivation, list[Checked]]:
        """Check the certificates afresh: for every discount below 1, if they hold for that too."""
        constant = self._constant.as_integer_ratio() if self._constant else None
        plain = Derivation(cover=dict(cover), certificates=certificates, constant=constant)
        discounts = covering.discounts_of(self._space)
        for below_one in dict.fromkeys((discounts, subjects[0].below_one)):
            try:
                checked = [
                    check(replace(subject, below_one=below_one), certificate)
                    for subject, certificate in zip(subjects, certificates, strict=True)
                ]
            except Undecided as error:
                fault = error
            else:
                return plain.model_copy(update={"below_one": below_one}), checked
        raise RuntimeError(f"the checker rejects what the search found: {fault}")


def _passages(
    subjects: Sequence[Subject], shown: int, checked: Checked, style: Text
) -> Iterator[Passage]:
    if len(subjects) > 1:
        sizes = subjects[shown].sizes.items()
        spelt = (
            f"{style.name(x)} {style.at_least} {n.least}"
            if (n := opened(k))
            else f"{style.name(x)} = {k}"
            for x, k in sizes
        )
        where = ", ".join(map(style.math, spelt))
        yield Passage(
            words=f"Of its {len(subjects)} proofs, for different sizes, this is for {where}."
        )
    yield from written_out(checked, subjects[shown].graph.names, style)


def _what_is_left(subject: Subject, attempt: Attempt) -> str:
    """Name the steps and the goal that were not proved, worded to follow "because"."""
    line = "".join(f" ({note})" for note in getattr(attempt.error, "__notes__", ()))
    if not isinstance(attempt.error, Unproved) and not attempt.unproved:
        return f"{attempt.error}{line}"
    assert attempt.reading is not None
    attempt.reading.theory.work_left = WORK["standard"]
    notation = Notation(attempt.reading, subject.graph.names, Text())

    def described(question: Question) -> str:
        formula = statement(notation, question.larger - question.smaller, question.relation)
        is_telling = len(formula) <= _LONGEST_GOAL and not notation.has_invented_names
        return (
            f"{question.about}, as in {formula}"
            if is_telling and question.purpose == "condition"
            else question.about
        )

    left = [
        *attempt.unproved,
        *([attempt.error.question] if isinstance(attempt.error, Unproved) else []),
    ]
    return f"it could not show {', nor '.join(dict.fromkeys(map(described, left)))}{line}"
