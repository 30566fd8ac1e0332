"""Results and lists in a terminal."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from verify.claims.results import Result, Run, Verdict
from verify.report.pages import tally


def _console() -> Console:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:  # nothing may be cut off in a pipe or a log
        console.width = 10_000
    return console


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    table = Table(box=None, pad_edge=False, show_header=any(headings))
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(cell) if isinstance(cell, str) else cell for cell in row))
    console = _console()
    for line in console.render_lines(table, pad=False):
        text = Text.assemble(*((part.text, part.style or "") for part in line))
        text.rstrip()
        console.print(text)


def _row(result: Result) -> list[str | Text]:
    erratum = result.as_expected and result.verdict is Verdict.REFUTED
    style = "yellow" if erratum else "green" if result.as_expected else "bold red"
    refuted = sum(twin.verdict is Verdict.REFUTED for twin in result.twins)
    measured = "as printed" if erratum else ""
    if result.tightness is not None:
        measured = f"tightness {result.tightness:.4g}"
    if result.rate is not None and result.rate.slope is not None:
        measured = f"slope {result.rate.slope:.2f}"
    twins = f"{refuted}/{len(result.twins)}" if result.twins else ""
    return [result.id, Text(result.verdict, style), f"{result.cases:,}", twins, measured]


def print_summary(run: Run) -> None:
    print_table(["claim", "verdict", "cases", "twins", ""], map(_row, run.claims))
    console = _console()
    console.print(f"\n{tally(run.claims)}.")
    if run.deferred:
        console.print(f"Left for standard effort: {', '.join(run.deferred)}.")
    if run.pending:
        console.print(f"Interrupted with {len(run.pending):,} to go; --resume finishes the run.")
    surprises = [result for result in run.claims if not result.as_expected]
    for result in surprises:
        console.print(f"Not as expected: {result.id} is {result.verdict}. {result.evidence}")
    if witnessed := [result.id for result in surprises if result.counterexample]:
        console.print(f"To see a counterexample: rlverify show {witnessed[0]}")
    if run.claims and not surprises and not run.pending:
        console.print("Every verdict is as expected.")


def print_rate(result: Result) -> None:
    rate = result.rate
    assert rate is not None
    _console().print(f"{result.id}: {result.verdict}\n{result.summary}\n{result.evidence}\n")
    columns = zip(rate.points, rate.errors, rate.lows, rate.highs, rate.levels, strict=True)
    rows = ([f"{value:.4g}" for value in row] for row in columns)
    print_table([rate.variable, rate.measured, "low", "high", "level"], rows)
