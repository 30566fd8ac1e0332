"""A paper's failures by cause and by weight, and how much of a theorem's proof was checked."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from verify.claims.results import Result, Verdict
from verify.claims.theorems import Proofs, Theorem, fails, leading
from verify.report.outline import HEADINGS, Section

_NUMBER = r"(?:[a-z]\.)?\d+(?:\.\d+)*"
_STEMS = {heading.removesuffix("y"): heading for heading in HEADINGS}
_NAMED = re.compile(
    rf"\b({'|'.join(_STEMS)})(?:s|y|ies)? ({_NUMBER}(?:(?:, and |, | and ){_NUMBER})*)"
)


@dataclass(frozen=True)
class Cause:
    """One error: the failure under which it is counted, and those that follow from it."""

    lead: Result
    others: list[Result]

    @property
    def members(self) -> list[Result]:
        """All of its failures, the lead first."""
        return [self.lead, *self.others]

    @property
    def cost(self) -> str | None:
        """The first cost that one of them declares."""
        return next((result.cost for result in self.members if result.cost), None)


@dataclass(frozen=True)
class Ranking:
    """The causes of some failures, by their severity."""

    statements: list[Cause]
    """Those that change a statement, the widest in reach first."""
    unrated: list[Cause]
    slips: list[Cause]

    @property
    def is_rated(self) -> bool:
        """Whether any failure declares a severity."""
        return bool(self.statements or self.slips)

    @property
    def causes(self) -> list[Cause]:
        """All of them, the gravest first."""
        return [*self.statements, *self.unrated, *self.slips]


def ranked(failures: Iterable[Result], proofs: Proofs) -> Ranking:
    """Gather failures by cause. A cause whose own failure is not among them is led by another."""
    groups: dict[str, list[Result]] = {}
    for result in failures:
        groups.setdefault(proofs.cause(result).id, []).append(result)
    causes: dict[str | None, list[Cause]] = {"statement": [], None: [], "slip": []}
    for name, results in groups.items():
        lead, *others = sorted(results, key=lambda result: result.id != name)
        causes[proofs.severity(lead)].append(Cause(lead, others))

    def reach(cause: Cause) -> tuple[bool, int]:
        theorems = {t.id for result in cause.members for t in proofs.theorems_on(result)}
        return leading(cause.lead.id, 2) in theorems, len(theorems)

    statements = sorted(causes["statement"], key=reach, reverse=True)
    return Ranking(statements, causes[None], causes["slip"])


@dataclass(frozen=True)
class Coverage:
    """The checks of a theorem and of its steps. An erratum and its repair are one check."""

    proved: int
    supported: int
    unsettled: int
    """Those that do not stand, even once repaired."""
    by_construction: int
    rates: int
    """Experiments, which are no steps of the proof."""
    omissions: list[str]
    """The entries of the paper's `UNCHECKED` that name the theorem or one of its steps."""
    missing: int
    """The steps that this run left out, or that have no claim yet."""

    @property
    def unchecked(self) -> int:
        """How many gaps are known."""
        return len(self.omissions) + self.missing


def coverage(theorem: Theorem, section: Section, proofs: Proofs) -> Coverage:
    """Count the checks that a theorem rests on by their outcomes, and list its known gaps."""

    def kind(result: Result) -> str:
        if fails(result) or not (result.as_expected and result.verdict.stands):
            return "unsettled"
        return "given" if result.by_construction else "rate" if result.rate else result.verdict

    checks = (r for r in theorem.support if not (r.is_stub or (fails(r) and proofs.repair(r))))
    counts = Counter(kind(r) for r in checks if fails(r) or r.expected == "stands")
    steps = {leading(result.id, 2).partition("/")[2] for result in theorem.support}
    used = {name for result in theorem.support for name in result.uses}
    left = [name for name in theorem.missing if name in used or name not in section.deferred]
    return Coverage(
        proved=counts[Verdict.PROVED],
        supported=counts[Verdict.SUPPORTED],
        unsettled=counts["unsettled"],
        by_construction=counts["given"],
        rates=counts["rate"],
        omissions=[what for what in section.unchecked if steps.intersection(_named_in(what))],
        missing=len(left) + len(theorem.stubs),
    )


def _named_in(text: str) -> Iterator[str]:
    """Yield `lemma-4.4` and `lemma-4.5` for "Running times in Lemmas 4.4 and 4.5"."""
    for stem, numbers in _NAMED.findall(text.lower()):
        yield from (f"{_STEMS[stem]}-{number}" for number in re.findall(_NUMBER, numbers))
