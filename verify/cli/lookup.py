"""Finding the stored result that a user names: by its id, its printed number or its label."""

import difflib
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from verify.claims.base import one_spelling
from verify.claims.drafts import in_full, named
from verify.claims.results import Result, Run
from verify.claims.theorems import leading
from verify.report.outline import listed
from verify.report.store import read_run

_MOST_NAMED = 3
_LONGEST_COMPARED = 200


def look_up(name: str, source: Path) -> Result:
    """Return the one result in a report that goes by this name; else name the nearest ids."""
    run = read_run(source)
    results, headings = {result.id: result for result in run.everything()}, run.headings()
    meant = _exactly(name, run) or [x for x, spelling in _names(run) if spelling == in_full(name)]
    match list(dict.fromkeys(meant)):
        case [one] if one in results:
            return results[one]
        case [one]:
            raise click.UsageError(f"The report in {source} has no claim for {headings[one]}.")
        case []:
            close = _choices(_nearest(name, run), run)
            hint = f"; did you mean {close}?" if close else "."
            raise click.UsageError(f"The report in {source} has no claim {name!r}{hint}")
        case several:
            raise click.UsageError(f"{name!r} may be {_choices(several, run)}; give the id.")


def _exactly(name: str, run: Run) -> list[str]:
    """List the ids that a name is, or else the statements that `run` would select by it."""
    ids = [result.id for result in run.everything()]
    for spelling in (name, name.lower()):
        alike = [x for x in ids if one_spelling(x) == one_spelling(spelling)]
        if alike:
            return [spelling] if spelling in alike else alike
    found = (named(name.removeprefix(f"{x}/"), draft.statements) for x, draft in run.drafts.items())
    return [statement.id for statement in found if statement]


def _names(run: Run) -> Iterator[tuple[str, str]]:
    """Yield each id with each spelling of it, with and without its paper."""
    statements = {x.id: x for draft in run.drafts.values() for x in draft.statements}
    for claim_id in dict.fromkeys([*(result.id for result in run.everything()), *statements]):
        paper, _, rest = claim_id.partition("/")
        first, _, below = rest.partition("/")
        statement = statements.get(leading(claim_id, 2))
        printed = (
            [statement.heading, statement.label] if statement and not statement.removed else []
        )
        for name in filter(None, [first, *printed]):
            yield claim_id, in_full(f"{name} {below}")
            yield claim_id, in_full(f"{paper} {name} {below}")


def _nearest(name: str, run: Run) -> list[str]:
    """List the results with a name like this one, led by any that has the same number."""
    wanted, checked = in_full(name[:_LONGEST_COMPARED]), {result.id for result in run.everything()}
    names = [(x, spelling) for x, spelling in _names(run) if x in checked]
    number = wanted.partition(" ")[2]
    numbered = [x for x, spelling in names if number and spelling.partition(" ")[2] == number]
    close = difflib.get_close_matches(wanted, {spelling for _, spelling in names}, _MOST_NAMED)
    alike = (x for match in close for x, spelling in names if spelling == match)
    return list(dict.fromkeys([*numbered, *alike]))[:_MOST_NAMED]


def _choices(ids: Iterable[str], run: Run) -> str:
    """Write ids as they would be typed, each with the number that a draft prints."""
    headings = run.headings()
    return listed(
        [shlex.quote(x) + (f" ({headings[x]})" if x in headings else "") for x in ids], "or"
    )
