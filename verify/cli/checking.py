"""`list`, `run` and `report`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from verify.cli.drafting import listed
from verify.cli.options import READING, notify, reading_options

LATEST = Path("reports/latest")
_EFFORTS = click.Choice(["quick", "standard", "deep"])
_REMEMBERED = (
    "selectors",
    "effort",
    "seed",
    "reuse",
    "sharpen",
    "sharpen_effort",
    "timeout",
    "memory",
    "on",
    *READING,
)


@click.command("list")
@click.argument("selectors", nargs=-1)
@click.option("--twins", is_flag=True, help="List each claim's twins too.")
def list_claims(selectors: tuple[str, ...], twins: bool) -> None:
    """List claims. A selector is an id, with all below it, a .py file, a folder or a package."""
    from verify.claims.stand_ins import require_no_broken_file
    from verify.engine.loading.discovery import select
    from verify.report.terminal import print_table

    claims = [c for claim in select(selectors) for c in (claim, *(claim.twins if twins else ()))]
    if any(claim.encodes for claim in claims):
        print_table(["", "", "", ""], listed(claims, selectors))
    else:
        print_table(["", ""], ([claim.id, claim.summary] for claim in claims))
    require_no_broken_file(claims)


def _positive(
    context: click.Context, parameter: click.Parameter, number: float | None
) -> float | None:
    if number is not None and not number > 0:
        raise click.BadParameter(f"{number:g} is not a positive number.")
    return number and min(number, 1e8)


@click.command()
@click.argument("selectors", nargs=-1)
@click.option("--effort", type=_EFFORTS, default="standard", show_default=True)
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
@click.option(
    "--resume",
    is_flag=True,
    help="Finish the run in --out, redoing what has changed. This runs the Python files that the "
    "stored run names, so resume only a folder that you trust.",
)
@click.option("--reuse", is_flag=True, help="Try the witnesses of the run in --out first.")
@click.option(
    "--sharpen",
    is_flag=True,
    help="Also try each standing claim without each hypothesis, and with each part of its bound "
    "made smaller.",
)
@click.option(
    "--sharpen-effort",
    type=_EFFORTS,
    help="As --sharpen, with this effort for each changed version in place of the run's.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option(
    "--timeout",
    type=float,
    callback=_positive,
    metavar="SECONDS",
    help="The longest that one claim, or loading a file, may take; by default 120, 900 or 7200, "
    "by effort.",
)
@click.option(
    "--memory",
    type=float,
    callback=_positive,
    metavar="GIB",
    help="The most that one claim may use; by default 4.",
)
@click.option("--on", metavar="SOURCE", help="Fix the MDP to this file or gym:ID.")
@reading_options
@click.pass_context
def run(context: click.Context, /, out: Path, resume: bool, **options: Any) -> int:
    """Check claims and write a report. With no selector, the whole catalogue."""
    from verify.cli.running import Session
    from verify.report.state import Request, State

    if options["jobs"] and options["scheduler"]:
        raise click.UsageError("Choose one of --jobs and --scheduler.")
    earlier = State(out).request() if resume else None
    if resume and earlier is None and not options["selectors"]:
        raise click.UsageError(f"{out} has no run to resume; name its folder with --out.")
    stored = {
        name: value
        for name, value in (earlier.options.items() if earlier else ())
        if name in _REMEMBERED
        and (context.get_parameter_source(name) is ParameterSource.DEFAULT or options[name] == ())
    }
    options |= stored
    notify(f"Running {code}, which {State(out).request_file} names." for code in _python_in(stored))
    if not options["on"] and (stray := [name for name in READING if options[name] is not None]):
        raise click.UsageError(f"--{stray[0]} goes with --on.")
    asked = {name: options[name] for name in _REMEMBERED}
    request = Request(options=asked, known=earlier.known if earlier else None)
    return Session(request, out, resume).run(options["jobs"], options["scheduler"])


def _python_in(options: dict[str, Any]) -> list[str]:
    """List the papers, and the environment, that a run with these options would import."""
    from verify.engine.loading.discovery import located

    places = filter(None, map(located, options.get("selectors", ())))
    files = [str(root) for root, _ in places if root.exists()]
    source = options.get("on") or ""
    return files + [source] * source.lower().startswith("gym:")


@click.command()
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
def report(directory: Path) -> None:
    """Render stored results again."""
    from verify.report.folder import Folder, locked
    from verify.report.store import read_run

    Folder(directory).check_room_for(read_run(directory))  # before anything is made there
    with locked(directory):
        folder = Folder(directory)
        if place := folder.render_again():
            notify([f"The old pages, in which an edit would not show, are kept in {place}."])
    notify(folder.notices())
    click.echo(f"Report: {directory / 'index.html'}")
