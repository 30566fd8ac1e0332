"""From selectors to claims: the catalogue's, and those in users' files."""

import difflib
import functools
import importlib
import pkgutil
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import ModuleType

from instances.errors import InvalidInput
from verify.claims import Claim, RateClaim
from verify.claims.base import DECLARED
from verify.engine.user_files import load_claims
from verify.shadowing import hidden_package

_CATALOGUE = "verify.catalogue"


def _papers() -> list[str]:
    folders = importlib.import_module(_CATALOGUE).__path__
    return [module.name for module in pkgutil.iter_modules(folders) if module.ispkg]


@functools.cache
def _claims_of(paper: str) -> list[Claim]:
    if message := hidden_package("algorithms"):
        raise InvalidInput(message)
    package = importlib.import_module(f"{_CATALOGUE}.{paper}")
    names = [m.name for m in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")]
    claims = [c for name in names for c in getattr(importlib.import_module(name), DECLARED, [])]
    return sorted(
        claims, key=lambda c: [p.zfill(9) if p.isdigit() else p for p in re.split(r"(\d+)", c.id)]
    )


def catalogue() -> list[Claim]:
    return [claim for paper in _papers() for claim in _claims_of(paper)]


def papers_of(claims: Iterable[Claim]) -> dict[str, ModuleType]:
    """The packages, each with a `TITLE`, and perhaps `MAIN` and `UNCHECKED`."""
    papers = {claim.id.split("/")[0] for claim in claims if claim.in_catalogue}
    return {name: importlib.import_module(f"{_CATALOGUE}.{name}") for name in sorted(papers)}


def _matching(selector: str) -> list[Claim]:
    if selector.lower().endswith(".py"):
        return load_claims(Path(selector))
    prefix = selector.lower().rstrip("/")
    paper = prefix.split("/")[0]
    claims = _claims_of(paper) if paper in _papers() else catalogue()
    matches = [c for c in claims if f"{c.id}/".startswith(f"{prefix}/")]
    matches = matches or [t for c in claims for t in c.twins if f"{t.id}/".startswith(f"{prefix}/")]
    if not matches:
        close = difflib.get_close_matches(prefix, [claim.id for claim in claims], n=1)
        hint = f"did you mean {close[0]}?" if close else "`rlverify list` shows the ids."
        raise InvalidInput(f"No claim matches {selector!r}; {hint}")
    return matches


def select(selectors: Sequence[str]) -> list[Claim]:
    """Each selector is an id, with everything below it, or a file. None means the catalogue."""
    matches = (
        [c for selector in selectors for c in _matching(selector)] if selectors else catalogue()
    )
    claims = [claim for claim in dict.fromkeys(matches) if claim.parent not in matches]
    for name, count in Counter(c.id for claim in claims for c in (claim, *claim.twins)).items():
        if count > 1:
            raise InvalidInput(f"Two claims have the id {name}; rename one of them.")
    return claims


def left_for_standard_effort(claims: Iterable[Claim], selectors: Sequence[str]) -> list[Claim]:
    """The slower rates, unless they were asked for by their own ids."""
    named = {selector.lower().rstrip("/") for selector in selectors}
    rates = [c for c in claims if isinstance(c, RateClaim) and c.parent is None]
    return [claim for claim in rates if not claim.design.quick and claim.id not in named]


def find(claim_id: str, source: str | None = None, module: str | None = None) -> Claim:
    """The claim or twin with exactly this id, in the catalogue or in the file `source`.

    Naming its `module` in the catalogue spares importing the rest of its paper.
    """
    for claim in _candidates(claim_id.split("/")[0], source, module):
        for candidate in (claim, *claim.twins):
            if candidate.id == claim_id:
                return candidate
    raise InvalidInput(f"There is no claim {claim_id} in {source or 'the catalogue'}.")


def _candidates(paper: str, source: str | None, module: str | None) -> Iterator[Claim]:
    if source:
        yield from load_claims(Path(source))
    elif paper in _papers():
        yield from getattr(importlib.import_module(module), DECLARED, []) if module else ()
        yield from _claims_of(paper)
