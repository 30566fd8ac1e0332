"""`replay`, and loading the claim that a stored file is about."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from verify.claims import Claim
    from verify.claims.results import StoredCounterexample, StoredFamily, StoredProof

claims_option = click.option(
    "--claims",
    type=click.Path(exists=True, path_type=Path),
    help="The file or folder of your claim, to run in place of the one that FILE names.",
)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@claims_option
def replay(file: Path, claims: Path | None) -> int:
    """Check a stored counterexample, family or proof afresh: exit 0 if it fits its claim, else 1.

    For a claim that is not in the catalogue, this runs the Python file or folder that FILE names,
    so replay only a file that you trust.
    """
    from instances.errors import InvalidInput
    from verify.claims.results import StoredFamily, StoredProof
    from verify.engine.judging import replay as again
    from verify.report.store import read_stored

    stored = read_stored(file)
    claim = claim_of(stored, file.parent, claims, on_stderr=False)
    try:
        if isinstance(stored, StoredProof):
            confirmed, outcome = again.replay_proof(claim, stored.proof.certificate)
        elif isinstance(stored, StoredFamily):
            confirmed, outcome = again.replay_family(claim, stored.family)
        else:
            confirmed, outcome = again.replay(claim, stored.inputs, stored.fixed)
    except InvalidInput as error:
        raise InvalidInput(f"{file}: {error}") from error
    click.echo(f"{stored.id}: {outcome}")
    return 0 if confirmed else 1


def claim_of(
    stored: "StoredCounterexample | StoredFamily | StoredProof",
    folder: Path,
    claims: Path | None,
    *,
    on_stderr: bool,
) -> "Claim":
    """Load a counterexample's claim, naming first any file that only the counterexample chose."""
    from verify.engine.loading.discovery import find

    if claims is not None:
        return find(stored.id, str(claims))
    if (source := _source_of(stored, folder)) is not None:
        click.echo(f"Running {Path(source).resolve()} to load {stored.id}.", err=on_stderr)
    return find(stored.id, source)


def _source_of(
    stored: "StoredCounterexample | StoredFamily | StoredProof", folder: Path
) -> str | None:
    """Return the file or folder that declares a claim. Only one that the id bears out will do."""
    name = stored.id.split("/")[0]
    for source in (folder / path for path in stored.sources):
        is_its_file = source.name.lower() == f"{name}.py".lower() and source.is_file()
        if is_its_file or (source.is_dir() and _gives_ids(source, name)):
            return str(source)
    if stored.sources:
        wanted = f"{name}.py" if stored.sources[-1].lower().endswith(".py") else "the folder"
        raise click.UsageError(
            f"Cannot find {wanted}, which declares {stored.id}; give it with --claims."
        )
    return None


def _gives_ids(paper: Path, name: str) -> bool:
    """Say whether a folder has this name, or spells out ids that begin with it."""
    from verify.engine.loading.layout import modules_in

    openings = [f"{quote}{name}/".encode() for quote in "\"'"]
    return paper.resolve().name == name or any(
        opening in file.read_bytes() for file in modules_in(paper) for opening in openings
    )
