"""What a report says of a draft: how far its checking has come, and the parts of its appendix."""

import re
from collections import Counter
from collections.abc import Iterator

from verify.claims.results import Numbered, Result, Verdict
from verify.claims.theorems import Proofs, fails, leading
from verify.report import tex
from verify.report.outline import WORDS, Section, counted, is_by_construction, label, word_for

_PLAIN_LABEL = re.compile(r"[A-Za-z0-9:._+*/=()'!?@ -]+")


def statement_of(result: Result, section: Section) -> Numbered | None:
    """Return the statement of a draft that a claim, or a step below it, is about."""
    return section.numbered.get(leading(result.id, 2))


def on_progress(section: Section) -> str:
    """Count a draft's results by the verdict of each one's own claim."""
    assert section.draft is not None
    results = {result.id: result for result in section.results}
    present = [x for x in section.draft.statements if x.kind == "result" and not x.removed]
    counts = Counter(word_for(results[x.id]) for x in present if x.id in results)
    parts = [f"{counts[word]} {word}" for word in WORDS if counts[word]]
    if left := len(present) - counts.total():
        parts.append(f"{left} not in this run")
    return f"Of {counted(len(present), 'result')} in {section.draft.tex}: {', '.join(parts)}."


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
