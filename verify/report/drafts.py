"""What a report says of a draft: how far its checking has come, and the parts of its appendix."""

import re
from collections.abc import Iterator

from verify.claims.results import Numbered, Result, Verdict
from verify.claims.theorems import Proofs, fails, leading, refutes
from verify.report import tex
from verify.report.conclusions import on_failures
from verify.report.outline import Section, counted, is_by_construction, label, word_for
from verify.report.wording import scope

_PLAIN_LABEL = re.compile(r"[A-Za-z0-9:._+*/=()'!?@ -]+")
_BAD_STEP, _LEFT_OUT = "with a step that fails", "not in this run"
_MARK_OF: dict[str, str] = {
    "proved": "proved", "supported": "supported", "refuted": "refuted", _BAD_STEP: "step",
    "inconclusive": "inconclusive", "error": "error", "true by construction": "given",
    "out of date": "outdated", "not yet checked": "stub", _LEFT_OUT: "given",
}  # fmt: skip


def statement_of(result: Result, section: Section) -> Numbered | None:
    """Return the statement of a draft that a claim, or a step below it, is about."""
    return section.numbered.get(leading(result.id, 2))


def _state(statement: Numbered, results: list[Result]) -> str:
    """Return the word for a statement, from its own claim and from any step that refutes it."""
    if any(refutes(result, statement.id) for result in results):
        return Verdict.REFUTED
    if (own := next((x for x in results if x.id == statement.id), None)) is None:
        return _LEFT_OUT
    return _BAD_STEP if fails(own) and own.in_proof else word_for(own)


def progress(section: Section) -> dict[str, list[Numbered]]:
    """Group a draft's statements, apart from its context, by where each stands."""
    found: dict[str, list[Numbered]] = {word: [] for word in _MARK_OF}
    groups = section.statements
    for statement in section.numbered.values():
        if statement.kind == "result" and not statement.removed:
            found[_state(statement, groups.get(statement.id, []))].append(statement)
    return {word: statements for word, statements in found.items() if statements}


def on_its_sizes(statement: Numbered, proofs: Proofs) -> str:
    """Give in brackets what a proved statement's proof covers, unless that is every size."""
    result = proofs.first(statement.id)
    return "" if result.proof and result.proof.all_sizes else f" ({scope(result)})"


def mark_of(word: str) -> str:
    """Name the colour and mark of one of the groups of `progress`."""
    return _MARK_OF[word]


def on_progress(section: Section) -> str:
    """Count a draft's statements by where each stands. Steps, repairs and twins add nothing."""
    assert section.draft is not None
    counts = {word: len(statements) for word, statements in progress(section).items()}
    parts = ", ".join(f"{count:,} {word}" for word, count in counts.items())
    total = counted(sum(counts.values()), "statement")
    return f"Of {total} in {section.draft.tex}: {parts or 'none to check'}."


def headline(section: Section, proofs: Proofs) -> str:
    """Sum up a paper: a draft by its statements, and any other by its failures."""
    return on_progress(section) if section.draft else on_failures(section, proofs)


def is_counted(result: Result, section: Section) -> bool:
    """Say whether this is the own claim of a statement that `progress` counts."""
    statement = section.numbered.get(result.id)
    return statement is not None and statement.kind == "result" and not statement.removed


def awaited(result: Result, proofs: Proofs) -> list[Result]:
    """List what a claim rests on, directly or not, that is unchecked or out of date."""
    support = proofs.support([result])
    return [x for x in support if x is not result and (x.is_stub or x.is_out_of_date)]


def entries(section: Section) -> Iterator[tuple[Numbered | None, list[Result]]]:
    """Yield a paper's groups of claims in order. A draft's context comes among them, with none."""
    groups = section.statements
    for statement in section.numbered.values():
        if (results := groups.pop(statement.id, [])) or statement.kind != "result":
            yield statement, results
    yield from ((None, results) for results in groups.values())


def parts(section: Section) -> dict[str, list[Result]]:
    """Sort the claims that were checked under the headings of the appendix."""

    def heading(result: Result) -> str:
        if result.verdict.stands and not is_by_construction(result):
            return "Proved" if result.verdict is Verdict.PROVED else "Searched, and not proved"
        return "Refuted" if result.verdict is Verdict.REFUTED else "Undecided"

    found: dict[str, list[Result]] = {
        "Proved": [], "Searched, and not proved": [], "Refuted": [], "Undecided": [],
    }  # fmt: skip
    for result in section.results:
        if not (result.is_stub or result.is_out_of_date):
            found[heading(result)].append(result)
    return {name: results for name, results in found.items() if results}


def flawed(result: Result, proofs: Proofs) -> list[Result]:
    """List what a claim rests on that is refuted and has no repair that stands."""
    support = proofs.support([result])
    return [x for x in support if x is not result and fails(x) and not proofs.is_repaired(x)]


def reference(result: Result, section: Section, proofs: Proofs) -> str:
    """Name a claim in LaTeX, by its statement's label if that is one that cannot be markup."""
    name, statement = label(result.id, proofs.headings), statement_of(result, section)
    if statement is None or statement.removed or not statement.number:
        return tex.text(name)
    if not _PLAIN_LABEL.fullmatch(statement.label or ""):
        return tex.text(name)
    rest = tex.text(name.removeprefix(statement.heading))
    number = rf"\rlverifyref{{{statement.label}}}{{{tex.text(statement.number)}}}"
    return f"{tex.text(statement.name)}~{number}{rest}"


def code_lines(source: str) -> list[str]:
    """Escape each line of some Python for LaTeX, and keep its indentation."""

    def typed(char: str) -> str:
        is_markup = char in '\\{}_^~<>|"`'  # which a typewriter font has at its own code
        return rf"\symbol{{{ord(char)}}}" if is_markup else tex.text(char) or " "

    return [
        rf"\hspace*{{{(len(line) - len(line.lstrip())) / 2}em}}{''.join(map(typed, line.strip()))}"
        for line in source.expandtabs(4).splitlines()
        if line.strip()
    ]
