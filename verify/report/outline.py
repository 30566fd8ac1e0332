"""How a report is divided: papers and files, their statements, and the names of both."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from verify.claims.results import Draft, Numbered, Result, Run, Verdict
from verify.claims.theorems import fails, is_under, is_unsettled, leading
from verify.report.store import file_stem

_NUMBERED = re.compile(r"([a-z]+)-((?:[a-z]\.?)?\d[\d.]*|[a-z])((?:-.+)?)")
HEADINGS = {
    "algorithm", "appendix", "assumption", "corollary", "definition", "eq", "lemma", "proposition",
    "remark", "section", "theorem",
}  # fmt: skip
_WORDS = (*Verdict, "true by construction", "out of date", "not yet checked")
"""What a result is counted as."""


def in_words(part: str) -> str:
    """Write a part of an id as it is printed: `lemma-c.1` is Lemma C.1."""
    numbered = _NUMBERED.fullmatch(part)
    if numbered and numbered[1] in HEADINGS:
        rest = re.sub(r"(?<!^)-|-(?!\d)", " ", numbered[3])
        return f"{numbered[1].capitalize()} {numbered[2].upper()}{rest}"
    return part.replace("-", " ")


def label(claim_id: str, headings: Mapping[str, str] | None = None) -> str:
    """A claim's name within its paper or file. `headings` has those that a draft prints."""
    parts = list(map(in_words, claim_id.split("/")[1:]))
    if headings and leading(claim_id, 2) in headings:
        parts[0] = headings[leading(claim_id, 2)]
    return ", ".join(parts) or claim_id


def name_of(result: Result, headings: Mapping[str, str] | None = None) -> str:
    """Its label, which for a failed step of a proof must not pass for the statement's own."""
    return label(result.id, headings) + " (in the proof)" * (result.in_proof and fails(result))


def is_by_construction(result: Result) -> bool:
    """Whether it stands by the way it is encoded, which is no evidence."""
    return result.by_construction and result.verdict.stands


def counted(number: int, noun: str) -> str:
    """Write a number with its noun: "1 claim", "2 claims"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str], last: str = "and") -> str:
    """Join names as in "a, b and c"."""
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def verdict_of(result: Result) -> str:
    """Its verdict or, in a draft, why it has none."""
    if result.is_stub:
        return "not yet checked"
    return "out of date" if result.is_out_of_date else result.verdict


def word_for(result: Result) -> str:
    """Return the word under which a result is counted."""
    return "true by construction" if is_by_construction(result) else verdict_of(result)


def tally(results: list[Result]) -> str:
    """Count results by their verdicts, and the twins that were refuted."""
    counts = Counter(map(word_for, results))
    text = ", ".join(f"{counts[word]} {word}" for word in _WORDS if counts[word])
    twins = [twin.verdict is Verdict.REFUTED for result in results for twin in result.twins]
    text = text or "Nothing was checked"
    return f"{text}; {sum(twins)} of {len(twins)} twins refuted" if twins else text


def grouped(results: Iterable[Result], parts: int) -> dict[str, list[Result]]:
    """Group results by the first parts of their ids."""
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(leading(result.id, parts), []).append(result)
    return groups


@dataclass(frozen=True)
class Section:
    """The claims of one paper, or of one file."""

    name: str
    title: str
    citation: str | None
    is_paper: bool
    is_gallery: bool
    results: list[Result]
    main: list[str]
    unchecked: dict[str, str]
    deferred: list[str]
    pending: list[str]
    draft: Draft | None

    @cached_property
    def numbered(self) -> dict[str, Numbered]:
        """A draft's statements in their order, by id."""
        return {x.id: x for x in self.draft.statements} if self.draft else {}

    @property
    def as_given(self) -> str:
        """The words for a statement before its repair."""
        return "as printed" if self.is_paper and not self.is_gallery else "as stated"

    @property
    def failures(self) -> list[Result]:
        """The refuted claims, apart from wrong versions that were put up to be refuted."""
        return [result for result in self.results if fails(result)]

    @property
    def unsettled(self) -> list[Result]:
        """Every other verdict that is not as expected."""
        return list(filter(is_unsettled, self.results))

    @property
    def noted(self) -> list[Result]:
        """The results that have a note on the paper's text."""
        return [result for result in self.results if result.note]

    @property
    def statements(self) -> dict[str, list[Result]]:
        """The results by statement. A lone file's are one group."""
        return grouped(self.results, 2 if self.is_paper else 1)


def sections(run: Run) -> list[Section]:
    """Divide a run by paper or file. Galleries come last, since their findings are others'."""
    groups = grouped(run.claims, 1)
    names = dict.fromkeys([*groups, *(leading(i, 1) for i in (*run.deferred, *run.pending))])
    return [
        Section(
            name=name,
            title=run.papers.get(name, f"{name}.py" if name in groups else name),
            citation=run.citations.get(name),
            is_paper=name in run.papers,
            is_gallery=name in run.galleries,
            results=groups.get(name, []),
            main=run.main_theorems.get(name, []),
            unchecked=run.unchecked.get(name, {}),
            deferred=[i for i in run.deferred if is_under(i, name)],
            pending=[i for i in run.pending if is_under(i, name)],
            draft=run.drafts.get(name),
        )
        for name in sorted(names, key=lambda name: name in run.galleries)
    ]


def evidence_file(run: Run, claim_id: str) -> str:
    """The Markdown page of a claim. Code hosts give up on a page with a whole paper's formulas."""
    parts = 2 if leading(claim_id, 1) in run.papers else 1
    return f"evidence/{file_stem(leading(claim_id, parts))}.md"
