"""`list`, `run` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from verify.claims.results import Effort

LATEST = Path("reports/latest")


@click.command("list")
@click.argument("selectors", nargs=-1)
@click.option("--twins", is_flag=True, help="List each claim's twins too.")
def list_claims(selectors: tuple[str, ...], twins: bool) -> None:
    """List claims. A selector is an id, with all below it, or a .py file."""
    from verify.engine.discovery import select
    from verify.report.terminal import print_table

    claims = [c for claim in select(selectors) for c in (claim, *(claim.twins if twins else ()))]
    print_table(["", ""], ([claim.id, claim.summary] for claim in claims))


@click.command()
@click.argument("selectors", nargs=-1)
@click.option(
    "--effort",
    type=click.Choice(["quick", "standard", "deep"]),
    default="standard",
    show_default=True,
)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, metavar="N")
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Processes; one for each core by default.",
)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), default=LATEST, show_default=True
)
def run(
    selectors: tuple[str, ...], effort: "Effort", seed: int, jobs: int | None, out: Path
) -> int:
    """Check claims and write a report. With no selector, the whole catalogue."""
    from joblib import cpu_count
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    from verify.engine import runner
    from verify.engine.discovery import left_for_standard_effort, select
    from verify.report import folder
    from verify.report.terminal import print_summary

    claims, previous = select(selectors), folder.prepare(out)
    deferred = left_for_standard_effort(claims, selectors) if effort == "quick" else []
    claims = [claim for claim in claims if claim not in deferred]
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Claims and twins", total=sum(1 + len(claim.twins) for claim in claims))
        results = runner.run(claims, effort, seed, jobs or cpu_count(), lambda _: bar.advance(task))
    results.deferred = [claim.id for claim in deferred]
    folder.save(results, out, previous)
    print_summary(results)
    click.echo(f"Report: {out / 'index.html'}")
    return 0 if all(result.as_expected for result in results.claims) else 1


@click.command()
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
def report(directory: Path) -> None:
    """Render stored results again."""
    from verify.report.folder import render
    from verify.report.store import read_run

    render(read_run(directory), directory)
    click.echo(f"Report: {directory / 'index.html'}")
