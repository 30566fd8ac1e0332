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
    "--format",
    "style",
    type=click.Choice(["text", "latex", "python", "json", "svg"]),
    default="text",
    help="python is a script that confirms it without rlverify; svg draws its MDP.",
)
@click.option("--worst", is_flag=True, help="The worst witness found, in place of the simplest.")
@click.option(
    "--where", metavar="REGIME", help='Search afresh in a regime, such as "gamma >= 0.9".'
)
def show(target: str, source: Path, style: str, worst: bool, where: str | None) -> int:
    """Print the counterexample of a claim or twin."""
    from verify.report import store, terminal

    if target.lower().endswith(".json") or Path(target).is_file():
        found, folder = store.read_counterexample(Path(target)), Path(target).parent
    elif (result := _look_up(target, source)).counterexample is not None:
        found, folder = store.standalone(result, source), source / "counterexamples"
    elif result.rate is not None and style == "text":
        terminal.print_rate(result)
        return 0
    elif (result.rate or result.tail or result.constant or result.failure) and style in (
        "text",
        "json",
    ):
        from verify.report.display import as_text

        click.echo(as_text(result) if style == "text" else result.model_dump_json(indent=1))
        return 0
    else:
        twin = next((twin.id for twin in result.twins if twin.counterexample), None)
        hint = f"; its twin {twin} has one" if twin else ""
        raise click.UsageError(f"{result.id} is {result.verdict} and has no counterexample{hint}.")
    if where is not None:
        from verify.engine.discovery import find
        from verify.interactive import check

        again = check(find(found.id, _source_of(found, folder)), where=where)
        if again.counterexample is None:
            click.echo(f"{found.id} is {again.verdict} where {where}. {again.evidence}", err=True)
            return 1
        found = found.model_copy(update=dict(again.counterexample))
    if worst and found.worst is not None:
        found = found.model_copy(update=dict(found.worst))
    click.echo(_formatted(found, style))
    return 0


def _formatted(found: "StoredCounterexample", style: str) -> str:
    from verify.report import drawing, witness

    if style == "svg":
        if (svg := drawing.mdp_svg(found)) is None:
            raise click.UsageError(
                f"The inputs of {found.id} hold no MDP that is small enough to draw."
            )
        return svg
    styles = {"text": witness.as_text, "latex": witness.as_latex, "python": witness.as_python}
    return styles[style](found) if style in styles else found.model_dump_json(indent=1)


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
    claim = find(stored.id, str(claims) if claims else _source_of(stored, file.parent))
    try:
        violated, outcome = judge_again(claim, stored.inputs, stored.fixed)
    except InvalidInput as error:
        raise InvalidInput(f"{file}: {error}") from error
    click.echo(f"{stored.id}: {outcome}")
    return 0 if violated else 1


def _source_of(stored: "StoredCounterexample", folder: Path) -> str | None:
    """Only a file named as the id says is imported."""
    name = f"{stored.id.split('/')[0]}.py"
    for source in (folder / path for path in stored.sources):
        if source.name.lower() == name.lower() and source.is_file():
            return str(source)
    if stored.sources:
        raise click.UsageError(
            f"Cannot find {name}, which declares {stored.id}; give it with --claims."
        )
    return None
