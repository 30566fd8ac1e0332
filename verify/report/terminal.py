"""Results and lists in a terminal."""

import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from verify.claims.on_constants import lacking, product_of
from verify.claims.results import Result, Run, Verdict
from verify.claims.theorems import Proofs, leading
from verify.report import drafts, mutants, prose
from verify.report.conclusions import on_cost, on_failures, on_theorems
from verify.report.glossary import ON_A_GALLERY
from verify.report.outline import counted, label, name_of, sections, tally, verdict_of
from verify.report.ranking import ranked
from verify.report.streams import printable, unguarded
from verify.report.wording import scope

if TYPE_CHECKING:
    from verify.constants.evaluation import Quantity

MOST_ROWS = 40
"""A run of more claims ends on a summary of each paper."""
_MOST_NAMED = 8


def _console() -> Console:
    console = Console(file=unguarded(sys.stdout), highlight=False, markup=False, emoji=False)
    if not console.is_terminal:  # nothing may be cut off in a pipe or a log
        console.width = 10_000
    return console


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    """Print aligned columns, with no header if every heading is empty."""
    table = Table(box=None, pad_edge=False, show_header=any(headings))
    for heading in headings:
        table.add_column(printable(heading), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in row))
    console = _console()
    for line in console.render_lines(table, pad=False):
        text = Text.assemble(*((part.text, part.style or "") for part in line))
        text.rstrip()
        console.print(text)


def print_quantities(quantities: Mapping[str, "Quantity"]) -> None:
    """Print named numbers, each in digits and in its exact form."""
    rows = ([name, q.digits, q.brief, q.note] for name, q in quantities.items())
    print_table(["", "value", "exact", ""], rows)


def _row(result: Result, run: Run) -> list[str | Text]:
    erratum = result.as_expected and result.verdict is Verdict.REFUTED
    style = "yellow" if erratum else "green" if result.as_expected else "bold red"
    style = "dim" if result.is_stub else style
    refuted = sum(twin.verdict is Verdict.REFUTED for twin in result.twins)
    as_given = "as stated" if leading(result.id, 1) in run.galleries else "as printed"
    measured = as_given if erratum else ""
    if result.tightness is not None:
        measured = f"tightness {result.tightness:.4g}"
    if result.constant and (needs := lacking(result.constant)):
        verb = "lacks" if all(need.certified for need in needs) else "seems to lack"
        measured = "; ".join(filter(None, [measured, f"{verb} {product_of(needs)}"]))
    if result.rate is not None and result.rate.slope is not None:
        measured = f"slope {result.rate.slope:.2f}"
    given = "by construction" * result.by_construction
    measured = "; ".join(filter(None, [given, scope(result), measured, mutants.tally(result)]))
    twins = f"{refuted}/{len(result.twins)}" if result.twins else ""
    cases = "" if result.is_stub or result.is_out_of_date else f"{result.cases:,}"
    return [result.id, Text(verdict_of(result), style), cases, twins, measured]


def _has_a_witness(result: Result) -> bool:
    has_family = result.constant is not None and result.constant.family is not None
    return result.verdict is Verdict.REFUTED or result.false_step is not None or has_family


def _by_paper(run: Run) -> Iterator[str]:
    """Yield a few lines for each paper or file: its counts, and what changes a statement."""
    proofs = Proofs(run)
    for section in sections(run):
        yield f"{section.name}: {section.title}" if section.is_paper else section.title
        yield f"  {drafts.on_progress(section) if section.draft else f'{tally(section.results)}.'}"
        yield from [f"  {ON_A_GALLERY}"] * section.is_gallery
        yield from [f"  {on_theorems(section, proofs)}"] * bool(section.main)
        yield from [f"  {on_failures(section, proofs)}"] * bool(section.failures)
        yield from (f"  {line}" for line in [mutants.in_all(section.results)] if line)
        for cause in [] if section.is_gallery else ranked(section.failures, proofs).statements:
            yield f"    {name_of(cause.lead, proofs.headings)}: {prose.as_text(on_cost(cause))}"
        yield ""


def _counts(run: Run) -> list[str]:
    """Count the verdicts. If a draft's statements would count otherwise, give both, by name."""
    parts = sections(run)
    if not run.drafts or all(drafts.is_counted(r, part) for part in parts for r in part.results):
        return [f"{tally(run.claims)}."]
    of_claims = f"Of {counted(len(run.claims), 'claim')} in all: {tally(run.claims)}."
    return [*(drafts.on_progress(part) for part in parts if part.draft), of_claims]


def _on_drafts(run: Run) -> Iterator[str]:
    """Yield what is left to check, and each checked statement that rests on some of that."""
    proofs = Proofs(run)

    def names(results: Sequence[Result]) -> str:
        shown = ", ".join(label(result.id, proofs.headings) for result in results[:_MOST_NAMED])
        return shown + f" and {len(results) - _MOST_NAMED} more" * (len(results) > _MOST_NAMED)

    if len(run.claims) > MOST_ROWS and (stubs := [r for r in run.claims if r.is_stub]):
        yield f"Not yet checked: {names(stubs)}."
    for result in run.claims:
        if result.verdict.stands and (awaited := drafts.awaited(result, proofs)):
            yield f"{names([result])} rests on what is unchecked or out of date: {names(awaited)}."


def _print_rows(results: Sequence[Result], run: Run) -> None:
    """Print a row for each result, led in a draft by the number that the paper prints."""
    columns, rows = ["claim", "verdict", "cases", "twins", ""], [_row(r, run) for r in results]
    if headings := run.headings():
        columns.insert(0, "statement")
        for row, result in zip(rows, results, strict=True):
            row.insert(0, headings.get(leading(result.id, 2), ""))
    print_table(columns, rows)
    _console().print()


def print_summary(run: Run, folder: Path | None = None) -> None:
    """Print the verdicts, and what to do next. `folder` is the report's, if not the default.

    In a run of many claims, only a verdict that is not as expected keeps its row.
    """
    is_long = len(run.claims) > MOST_ROWS
    if is_long:
        _console().print(printable("\n".join(_by_paper(run))), soft_wrap=True)
    checked = [result for result in run.claims if not result.is_stub]
    surprises = [result for result in checked if not result.as_expected]
    rows = surprises if len(checked) > MOST_ROWS else checked if is_long else run.claims
    if rows or not is_long:
        _print_rows(rows, run)
    lines = [*_counts(run), *(_on_drafts(run) if run.drafts else ())]
    if run.deferred:
        left = counted(len(run.deferred), "rate") if is_long else ", ".join(run.deferred)
        lines.append(f"Left for standard effort: {left}.")
    if run.pending:
        lines.append(f"Interrupted with {len(run.pending):,} to go; --resume finishes the run.")
    for result in () if is_long else run.claims:
        survivors = (x for x in result.mutants if x.verdict.stands and not x.weaker_elsewhere)
        lines += [f"{result.id}, {x.change}. {mutants.finding(x)}." for x in survivors]
    for r in surprises:
        opening = f"{r.id}:" if r.is_out_of_date else f"Not as expected: {r.id} is {r.verdict}."
        lines.append(f"{opening} {r.evidence}")
    if refuted := [r.id for r in surprises if _has_a_witness(r)]:
        command = ["rlverify", "show", refuted[0], *(["--from", str(folder)] if folder else [])]
        lines.append(f"To see a counterexample: {shlex.join(command)}")
    elif written := [r.id for r in run.claims if r.proof and r.proof.steps]:
        command = ["rlverify", "show", written[0], *(["--from", str(folder)] if folder else [])]
        lines.append(f"To read a proof: {shlex.join(command)}")
    if run.claims and all(result.as_expected for result in run.claims) and not run.pending:
        lines.append("Every verdict is as expected.")
    _console().print(printable("\n".join(lines)), soft_wrap=True)


def print_rate(result: Result) -> None:
    """Print a rate's verdict and its measurements, with the worst instance at each point."""
    rate = result.rate
    assert rate is not None
    heading = f"{result.id}: {result.verdict}\n{result.summary}\n{result.evidence}"
    _console().print(printable(f"{heading}\n"), soft_wrap=True)
    headings = [rate.variable, rate.measured, "low", "high", "level"]
    columns = zip(rate.points, rate.errors, rate.lows, rate.highs, rate.levels, strict=True)
    rows = [[f"{value:.4g}" for value in row] for row in columns]
    for row, instance in zip(rows, rate.worst_instances, strict=False):
        row.append(instance)
    print_table(headings + ["worst instance"] * any(rate.worst_instances), rows)
