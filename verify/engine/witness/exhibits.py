"""What a result shows beside its verdict: its kind, a table of a game's values, and its source."""

import inspect
import itertools
import re
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np

from instances.arithmetic import lift, precision, to_float
from instances.domains import Case
from instances.domains.text import write_numbers
from verify.claims import Claim, Comparison, SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.results import DataTable, Result
from verify.engine.evaluating.certify import rationalise
from verify.engine.evaluating.exact_copy import exact_version

_TRIES = 40
_ROWS = 12


def add_exhibits(result: Result, claim: SearchedClaim) -> None:
    """Give a result the kind that its comparison names and, for a game, a table of its values."""
    if not result.cases:
        return
    tagged = ((case, [c for c in parts if c.kind]) for case, parts in _conclusions(claim))
    case, parts = next(tagged, ({}, []))
    if parts and parts[0].kind:
        result.kind = parts[0].kind
    if result.kind == "minimax" and not claim.space.tables:
        rows = [(case, parts[0]), *((case, parts[0]) for case, parts in tagged if parts)]
        kept = [rows[i] for i in np.unique(np.linspace(0, len(rows) - 1, _ROWS).astype(int))]
        result.tables.append(
            DataTable(
                title="The game's value beside the bound",
                columns=[*case, *parts[0].shown],
                rows=[[*map(str, x.values()), *map(_brief, c.shown.values())] for x, c in kept],
            )
        )


def _brief(value: Any) -> str:
    text = str(write_numbers(value))
    return text if len(text) <= 12 or np.ndim(value) else f"≈{to_float(value):.6g}"


def _conclusions(claim: SearchedClaim) -> Iterator[tuple[Case, list[Comparison]]]:
    space, rng = claim.space, np.random.default_rng(0)
    sampled = (space.select(space.sample(rng, space.smallest(), 1), 0) for _ in range(_TRIES))
    for case in sampled if space.tables else itertools.islice(space.shapes(), 10 * _TRIES):
        try:
            with precision():
                parts = exact_version(claim).compare(space.map(lift, rationalise(claim, case)))
        except (Exception, Inadmissible, SystemExit):  # the verdict has dealt with these
            continue
        yield case, parts


def encoding(claim: Claim) -> str | None:
    """The claim's function without its decorators, and the helpers beside it that it calls."""
    function = claim.function
    named = (function.__globals__.get(name) for name in function.__code__.co_names)
    helpers: list[Any] = [
        f for f in named if inspect.isfunction(f) and f.__module__ == function.__module__
    ]
    try:
        sources = [textwrap.dedent(inspect.getsource(f)) for f in (function, *helpers)]
    except OSError:
        return None
    return "\n\n".join(re.sub(r"\A@.*?^(?=def )", "", text, flags=re.S | re.M) for text in sources)
