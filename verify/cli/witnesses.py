"""`show` and `replay`."""

import difflib
from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.checking import LATEST

if TYPE_CHECKING:
    from verify.claims.results import Result, StoredCounterexample


@click.command()
@click.argument("target", metavar="ID_OR_FILE")
@click.option(
    "--from",
    "source",
    type=click.Path(path_type=Path),
    default=LATEST,
    show_default=True,
    metavar="DIR",
    help="The report in which to look up an id.",
)
@click.option(
    "--format", "style", type=click.Choice(["text", "latex", "python", "json"]), default="text"
)
def show(target: str, source: Path, style: str) -> None:
    """Print the counterexample of a claim or twin."""
    from verify.report import store, terminal, witness

    if target.lower().endswith(".json") or Path(target).is_file():
        found = store.read_counterexample(Path(target))
    elif (result := _look_up(target, source)).counterexample is not None:
        found = store.standalone(result, source)
    elif result.rate is not None and style in ("text", "json"):
        return (
            terminal.print_rate(result)
            if style == "text"
            else click.echo(result.model_dump_json(indent=1))
        )
    else:
        twin = next((twin.id for twin in result.twins if twin.counterexample), None)
        hint = f"; its twin {twin} has one" if twin else ""
        raise click.UsageError(f"{result.id} is {result.verdict} and has no counterexample{hint}.")
    styles = {"text": witness.as_text, "latex": witness.as_latex, "python": witness.as_python}
    return click.echo(styles[style](found) if style in styles else found.model_dump_json(indent=1))


def _look_up(claim_id: str, source: Path) -> "Result":
    from verify.report.store import read_run

    results = {result.id: result for result in read_run(source).everything()}
    for spelling in (claim_id, claim_id.lower()):
        if spelling in results:
            return results[spelling]
    close = difflib.get_close_matches(claim_id, results, n=1)
    hint = f"; did you mean {close[0]}?" if close else "."
    raise click.UsageError(f"The report in {source} has no claim {claim_id!r}{hint}")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--claims", type=click.Path(exists=True, dir_okay=False, path_type=Path),
              help="The file of your claim, if it has moved.")  # fmt: skip
def replay(file: Path, claims: Path | None) -> int:
    """Certify a stored counterexample afresh: exit 0 if it still violates its claim, else 1."""
    from instances.errors import InvalidInput
    from verify.engine.discovery import find
    from verify.engine.replay import replay as judge_again
    from verify.report.store import read_counterexample

    stored = read_counterexample(file)
    claim = find(stored.id, str(claims) if claims else _source_of(stored, file))
    try:
        violated, outcome = judge_again(claim, stored.inputs)
    except InvalidInput as error:
        raise InvalidInput(f"{file}: {error}") from error
    click.echo(f"{stored.id}: {outcome}")
    return 0 if violated else 1


def _source_of(stored: "StoredCounterexample", file: Path) -> str | None:
    """Only a file named as the id says is imported."""
    name = f"{stored.id.split('/')[0]}.py"
    for source in (file.parent / path for path in stored.sources):
        if source.name.lower() == name.lower() and source.is_file():
            return str(source)
    if stored.sources:
        raise click.UsageError(
            f"Cannot find {name}, which declares {stored.id}; give it with --claims."
        )
    return None
