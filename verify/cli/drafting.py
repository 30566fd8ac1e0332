"""`init`, and what `list` says of a draft."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.options import notify

if TYPE_CHECKING:
    from verify.claims import Claim


@click.command()
@click.argument("tex", metavar="PAPER.tex", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder of claims; by default PAPER_claims, beside the paper.",
)
@click.option(
    "--accept",
    multiple=True,
    metavar="STATEMENT",
    help="Its claim now says what the changed statement does. Give a label, an id, or a printed "
    "number such as lemma-3.2; may be repeated.",
)
def init(tex: Path, out: Path | None, accept: tuple[str, ...]) -> None:
    """Write a folder of claims to fill in, with a file for each statement of a paper.

    Run it again when the paper changes. It never touches a file that you have edited.
    """
    from verify.drafts.ledger import default_folder
    from verify.drafts.scaffold import initialise
    from verify.engine.loading.discovery import is_in_the_default_place
    from verify.report.terminal import print_table

    folder = out or default_folder(tex)
    outcome = initialise(tex, folder, accept)
    notify(outcome.warnings)
    statements = [entry.statement for entry in outcome.entries if not entry.statement.removed]
    if outcome.is_new:
        rows = ([x.heading, f"{x.id}.py", "context" * (x.kind != "result")] for x in statements)
        print_table(["", "", ""], rows)
        click.echo()
    else:
        click.echo("\n".join(outcome.changes) or "No statement is new, changed or renumbered.")
    counts = Counter(statement.kind == "result" for statement in statements)
    context = f", and {counts[False]:,} more as context" if counts[False] else ""
    click.echo(f"{folder} has {counts[True]:,} to check{context}.")
    selector = f"./{folder}" if is_in_the_default_place(str(folder)) else str(folder)
    click.echo(f"To check what is written so far: rlverify run {shlex.quote(selector)}")


def listed(claims: Sequence["Claim"], selectors: Sequence[str]) -> Iterator[list[str]]:
    """Yield each claim's id, its statement as printed, what is left to do for it, and its summary.

    The context of a draft follows, if its whole folder is asked for.
    """
    from verify.claims.stand_ins import BrokenFile, Stub

    for claim in claims:
        statement = claim.encodes
        state = "out of date" if statement and statement.is_revised else ""
        state = "not yet checked" if isinstance(claim, Stub) else state
        state = "error" if isinstance(claim, BrokenFile) else state
        title = statement.title if statement and statement.id == claim.id else None
        yield [
            claim.id,
            statement.heading if statement else "",
            state,
            claim.summary or title or "",
        ]
    folders = {Path(selector).resolve() for selector in selectors}
    drafts = {c.paper.root: c.paper.draft for c in claims if c.paper and c.paper.root in folders}
    encoded = {claim.encodes.id for claim in claims if claim.encodes}
    for draft in filter(None, drafts.values()):
        context = (x for x in draft.statements if x.id not in encoded)
        yield from ([x.id, x.heading, "context", x.title or ""] for x in context)
