"""From selectors to claims. A selector is a file, a folder, an installed package, or an id."""

import difflib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from instances.errors import InvalidInput
from verify.claims import Claim, RateClaim, SearchedClaim
from verify.claims.base import one_spelling
from verify.claims.drafts import named
from verify.claims.stand_ins import BrokenFile, require_no_broken_file
from verify.claims.steps import STEP
from verify.claims.theorems import is_under
from verify.drafts.ledger import is_a_draft
from verify.engine.loading.drafts import with_its_draft
from verify.engine.loading.layout import DEFAULT_PLACE, installed_folder, is_package
from verify.engine.loading.user_files import load_claims, loaded_paper
from verify.shadowing import hidden_package


def _default_papers() -> list[str]:
    return sorted(folder.name for folder in DEFAULT_PLACE.iterdir() if is_package(folder))


def _in_the_default_place(prefix: str = "") -> list[Claim]:
    """Return the claims of the paper that an id begins with, or of them all if it names none."""
    if message := hidden_package("algorithms"):
        raise InvalidInput(message)
    papers, first = _default_papers(), prefix.lower().split("/")[0]
    chosen = [first] if first in papers else papers
    return [claim for paper in chosen for claim in load_claims(DEFAULT_PLACE / paper)]


def catalogue() -> list[Claim]:
    """Return the claims of the papers that come with rlverify."""
    return _in_the_default_place()


def is_in_the_default_place(selector: str) -> bool:
    """Say whether a selector begins with the name of a paper that comes with rlverify."""
    return selector.lower().split("/")[0] in _default_papers()


def located(selector: str) -> tuple[Path, str] | None:
    """Return the file or folder that a selector names, and what is left of it to pick ids by.

    It is None for an id in the default place, which comes before a folder or package of the same
    name. Nothing is imported.
    """
    path = Path(selector)
    if selector.lower().endswith(".py"):
        in_a_draft = is_a_draft(path.parent) and path.is_file()
        return (path.parent, path.stem.removeprefix("__init__")) if in_a_draft else (path, "")
    first, _, rest = selector.rstrip("/").partition("/")
    if not selector.strip() or is_in_the_default_place(selector):
        return None
    if path.is_dir():
        return path, ""
    if draft := next((x for x in path.parents if x.name and is_a_draft(x)), None):
        return draft, path.relative_to(draft).as_posix()
    if first.strip(".") and Path(first).is_dir():
        return Path(first), rest
    return (folder, rest) if (folder := installed_folder(first)) else None


def _require_its_file(claim_id: str, claims: Sequence[Claim]) -> None:
    """Raise for the broken file that an id lies under, or else for any, which may have given it."""
    require_no_broken_file(x for x in claims if is_under(claim_id.lower(), x.id.lower()))
    require_no_broken_file(claims)


def _under(prefix: str, claims: Sequence[Claim], selector: str) -> list[Claim]:
    """Return the claims at and below an id, or else the twins."""
    wanted = one_spelling(prefix.lower().rstrip("/"))
    for candidates in (claims, [twin for claim in claims for twin in claim.twins]):
        ids = (f"{one_spelling(claim.id.lower())}/" for claim in candidates)
        if found := [c for c, x in zip(candidates, ids, strict=True) if x.startswith(f"{wanted}/")]:
            if all(isinstance(claim, BrokenFile) for claim in found):
                require_no_broken_file(found)
            return found
    _require_its_file(wanted, claims)
    close = difflib.get_close_matches(wanted, [claim.id for claim in claims], n=1)
    hint = f"did you mean {close[0]}?" if close else "`rlverify list` shows the ids."
    raise InvalidInput(f"No claim matches {selector!r}; {hint}")


def _by_its_id(rest: str, claims: Sequence[Claim]) -> str:
    """Put the id of a draft's statement in place of its label or its printed number."""
    draft = claims[0].paper.draft if claims[0].paper else None
    first, slash, below = rest.partition("/")
    for name, tail in ((rest, ""), (first, slash + below)):
        if draft and (found := named(name, draft.statements)):
            if not any(claim.encodes is found for claim in claims):
                raise InvalidInput(f"{found.heading} is context, and has no claim.")
            return found.id.partition("/")[2] + tail
    return rest


def _claims_at(root: Path) -> list[Claim]:
    """Import a paper afresh, unless it is in the default place."""
    claims = load_claims(root, afresh=root.resolve().parent != DEFAULT_PLACE)
    return with_its_draft(loaded_paper(root), claims) if is_a_draft(root) else claims


def _matching(selector: str, loaded: dict[Path, list[Claim]]) -> list[Claim]:
    """Return a selector's claims, and add its paper to the `loaded`."""
    if (place := located(selector)) is None:
        if Path(selector).is_absolute() or selector.startswith("."):
            raise InvalidInput(f"{selector} is neither a folder nor a .py file.")
        return _under(selector, _in_the_default_place(selector), selector)
    root, rest = place[0].resolve(), place[1]
    if root not in loaded:
        loaded[root] = _claims_at(place[0])
    if not loaded[root]:
        raise InvalidInput(f"{place[0]} has no claim, and its paper has no result to check.")
    if not rest:
        return loaded[root]
    return _under(f"{root.name}/{_by_its_id(rest, loaded[root])}", loaded[root], selector)


def select(selectors: Sequence[str]) -> list[Claim]:
    """Return the claims that the selectors name; with none, all those in the default place.

    An id takes everything below it.
    """
    loaded: dict[Path, list[Claim]] = {}
    matches = [c for s in selectors for c in _matching(s, loaded)] if selectors else catalogue()
    chosen = dict.fromkeys(matches)
    claims = [claim for claim in chosen if claim.parent not in chosen]
    for name, count in Counter(c.id for claim in claims for c in (claim, *claim.twins)).items():
        if count > 1:
            raise InvalidInput(f"Two claims have the id {name}; rename one of them.")
    return claims


def left_for_standard_effort(claims: Iterable[Claim], selectors: Sequence[str]) -> list[Claim]:
    """Return the slower rates, unless they were asked for by their own ids."""
    asked = {selector.lower().rstrip("/") for selector in selectors}
    rates = [c for c in claims if isinstance(c, RateClaim) and c.parent is None]
    return [claim for claim in rates if not claim.design.quick and claim.id.lower() not in asked]


def find(claim_id: str, source: str | None = None) -> Claim:
    """Return the claim or twin with this id, in the paper at `source` or in the default place."""
    claims = load_claims(Path(source)) if source else _in_the_default_place(claim_id)
    members = {each.id: each for claim in claims for each in (claim, *claim.twins)}
    alike = (claim for x, claim in members.items() if one_spelling(x) == one_spelling(claim_id))
    whole, _, place = claim_id.rpartition(STEP)
    if claim_id not in members and isinstance(lemma := members.get(whole), SearchedClaim):
        return lemma.at_step(place)
    found = members.get(claim_id) or next(alike, None)
    if found is None or isinstance(found, BrokenFile):
        _require_its_file(claim_id, claims)
    if found is None:
        raise InvalidInput(f"There is no claim {claim_id} in {source or 'the catalogue'}.")
    return found
