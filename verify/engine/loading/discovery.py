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
from verify.engine.loading.user_files import load_claims
from verify.shadowing import hidden_package

_CATALOGUE = "verify.catalogue"
_WRITTEN_ID = re.compile(r'\babout\(\s*(?:"([^"]*)"\s*[,)])?')
"""The id in each call of `about`; empty where it is computed."""


def _papers() -> list[str]:
    folders = importlib.import_module(_CATALOGUE).__path__
    return [module.name for module in pkgutil.iter_modules(folders) if module.ispkg]


def _modules_of(paper: str, statement: str | None) -> Iterator[str]:
    """With a statement, such as opac/lemma-24, only those that may declare a claim of it."""
    (folder,) = map(Path, importlib.import_module(f"{_CATALOGUE}.{paper}").__path__)
    for file in sorted(folder.rglob("*.py")):
        ids = _WRITTEN_ID.findall(file.read_text(encoding="utf-8"))
        if not statement or any(not x or f"{x}/".startswith(f"{statement}/") for x in ids):
            name = ".".join(file.relative_to(folder.parent).with_suffix("").parts)
            yield f"{_CATALOGUE}.{name.removesuffix('.__init__')}"


@functools.cache
def _claims_of(paper: str, statement: str | None = None) -> list[Claim]:
    """A whole paper takes seconds to import, which naming a statement spares."""
    if message := hidden_package("algorithms"):
        raise InvalidInput(message)
    modules = map(importlib.import_module, _modules_of(paper, statement))
    return sorted(
        (claim for module in modules for claim in getattr(module, DECLARED, [])),
        key=lambda c: [p.zfill(9) if p.isdigit() else p for p in re.split(r"(\d+)", c.id)],
    )


def _ever_more_claims(prefix: str) -> Iterator[list[Claim]]:
    """Where to look for an id, from the quickest place."""
    paper, *below = prefix.split("/")
    if paper in _papers() and below:
        yield _claims_of(paper, f"{paper}/{below[0]}")
    yield _claims_of(paper) if paper in _papers() else catalogue()


def catalogue() -> list[Claim]:
    return [claim for paper in _papers() for claim in _claims_of(paper)]


def papers_of(claims: Iterable[Claim]) -> dict[str, ModuleType]:
    """The packages, each with a `TITLE`, and perhaps `MAIN` and `UNCHECKED`."""
    papers = {claim.id.split("/")[0] for claim in claims if claim.in_catalogue}
    return {name: importlib.import_module(f"{_CATALOGUE}.{name}") for name in sorted(papers)}


def _matching(selector: str) -> list[Claim]:
    if selector.lower().endswith(".py"):
        return load_claims(Path(selector), afresh=True)
    prefix = selector.lower().rstrip("/")
    for claims in _ever_more_claims(prefix):
        for candidates in (claims, [twin for claim in claims for twin in claim.twins]):
            if matches := [c for c in candidates if f"{c.id}/".startswith(f"{prefix}/")]:
                return matches
    close = difflib.get_close_matches(prefix, [claim.id for claim in claims], n=1)
    hint = f"did you mean {close[0]}?" if close else "`rlverify list` shows the ids."
    raise InvalidInput(f"No claim matches {selector!r}; {hint}")


def select(selectors: Sequence[str]) -> list[Claim]:
    """Each selector is an id, with everything below it, or a file. None means the catalogue."""
    distinct = {Path(s).resolve() if s.lower().endswith(".py") else s: s for s in selectors}
    matches = [c for s in distinct.values() for c in _matching(s)] if selectors else catalogue()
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


def find(claim_id: str, source: str | None = None) -> Claim:
    """The claim or twin with exactly this id, in the catalogue or in the file `source`."""
    for claims in [load_claims(Path(source))] if source else _ever_more_claims(claim_id):
        for candidate in (each for claim in claims for each in (claim, *claim.twins)):
            if candidate.id == claim_id:
                return candidate
    raise InvalidInput(f"There is no claim {claim_id} in {source or 'the catalogue'}.")
