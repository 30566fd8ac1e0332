"""The one loader: from a paper's file or folder to its claims."""

import re
import sys
import traceback
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from instances.errors import InvalidInput
from verify.claims import Claim
from verify.claims.base import About, declared_in
from verify.claims.paper import Paper
from verify.claims.stand_ins import BrokenFile, require_no_broken_file
from verify.claims.theorems import is_under, leading
from verify.drafts.ledger import is_a_draft, read_ledger
from verify.engine.loading.layout import DEFAULT_PLACE, imports_verify, is_users
from verify.engine.loading.snapshots import MODULE_PREFIX, Snapshot
from verify.shadowing import OUR_PACKAGES, OUR_ROOT, shadowing_message

_loaded: dict[Path, tuple[Snapshot, list[Claim]]] = {}


def load_claims(root: Path, *, afresh: bool = False) -> list[Claim]:
    """Return the claims of a file or folder as it stands, each of which knows its paper.

    It is imported again if a module of its own has changed, come or gone; with `afresh` in any
    case, since it may have read data too.
    """
    if not root.is_file() and not root.is_dir():
        raise InvalidInput(f"There is no {'file' if root.suffix else 'folder'} {root}.")
    root = root.resolve()
    if afresh or root not in _loaded or not _loaded[root][0].is_current():
        source = None if root.parent == DEFAULT_PLACE else str(root)
        name = root.name if root.is_dir() else root.stem
        entries = read_ledger(root).entries if is_a_draft(root) else []
        files = frozenset(root / f"{entry.key}.py" for entry in entries)
        snapshot = Snapshot(Paper(name, root, source, root.is_dir(), statement_files=files))
        if root.is_dir():
            _require_a_paper(snapshot)
        _loaded[root] = snapshot, _claims_in(snapshot)
    return _loaded[root][1]


def loaded_paper(root: Path) -> Paper:
    """Return the paper that `load_claims` last found at a place. A draft may have no claim yet."""
    return _loaded[root.resolve()][0].paper


def _require_a_paper(snapshot: Snapshot) -> None:
    """Refuse a folder that cannot be a paper, before any of its files is run."""
    root = snapshot.paper.root
    if snapshot.home in (OUR_ROOT, *(OUR_ROOT / name for name in OUR_PACKAGES)):
        raise InvalidInput(f"{root} is rlverify's own code, and no paper.")
    if not snapshot.files:
        raise InvalidInput(f"{root} has no Python file, and so no claim.")
    if broken := next((file for file in snapshot.files if not file.is_file()), None):
        raise InvalidInput(f"{broken} is no file that can be read.")
    if not is_a_draft(root) and not any(map(imports_verify, snapshot.files)):
        raise InvalidInput(f"No file in {root} imports verify, so it has no claim.")


def _claims_in(snapshot: Snapshot) -> list[Claim]:
    """Import a paper. A file's claims come as they are written, and a folder's by their ids.

    In a user's folder, a file that raises has a stand-in, so that the others still get verdicts.
    """
    paper, broken = snapshot.paper, dict[Path, BaseException]()
    try:
        modules = snapshot.execute(snapshot.files, broken=broken if paper.source else None)
    except (Exception, SystemExit) as error:
        raise InvalidInput(_why_not(snapshot, error)) from error
    inside = (module for file, module in modules.items() if file.is_relative_to(paper.root))
    claims = [claim for module in inside for claim in declared_in(module)]
    stand_ins = [
        BrokenFile(about=About(paper.prefix_of(file)), path=file, cause=_why_not(snapshot, error))
        for file, error in broken.items()
    ]
    if not claims:
        require_no_broken_file(stand_ins)
        if not is_a_draft(paper.root):
            raise InvalidInput(f"{paper.root.name} has no function decorated with @claim.")
    if stand_ins:
        _allow_for(stand_ins, claims, paper)
        claims += stand_ins
    front = paper.root / "__init__.py" if paper.is_folder else paper.root
    snapshot.paper = paper.described_by(modules.get(front, {}), _shown(front, paper))
    for claim in claims:
        for member in (claim, *claim.twins):
            member.paper = snapshot.paper
    return sorted(claims, key=_as_numbered) if paper.is_folder else claims


def _allow_for(stand_ins: Sequence[BrokenFile], claims: Sequence[Claim], paper: Paper) -> None:
    """Take from the claims the twins of broken files, and let them rest on those files.

    An id of the paper that no claim has may be in any of them, since `@about` can give it.
    """
    files, ids = {each.file for each in stand_ins}, [each.id for each in (*claims, *stand_ins)]
    for claim in claims:
        claim.twins = [twin for twin in claim.twins if twin.file not in files]
        own = (
            name
            for name in claim.about.uses
            if leading(name, 1) in (paper.name, leading(claim.id, 1))
        )
        if any(not any(is_under(known, name) for known in ids) for name in own):
            uses = dict.fromkeys([*claim.about.uses, *(each.id for each in stand_ins)])
            claim.about = replace(claim.about, uses=tuple(uses))


def _as_numbered(claim: Claim) -> list[str]:
    return [part.zfill(9) if part.isdigit() else part for part in re.split(r"(\d+)", claim.id)]


def _shown(file: Path, paper: Paper) -> str:
    is_inside = paper.is_folder and file.is_relative_to(paper.root)
    return str(file.relative_to(paper.root.parent)) if is_inside else file.name


def _why_not(snapshot: Snapshot, error: BaseException) -> str:
    """Say why a paper could not be imported, at the innermost line of its own."""
    if isinstance(error, ImportError | AttributeError):
        for name in set(OUR_PACKAGES) & set(sys.modules):
            if name in str(error) and (message := shadowing_message(name, snapshot.home)):
                return message
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and snapshot.paper.is_folder:
        places.append((error.filename or "", error.lineno))
    where = snapshot.paper.root.name
    for file, line in places:
        if is_users(file, snapshot.home):
            where = f"{_shown(Path(file), snapshot.paper)}, line {line}"
    cause = error if isinstance(error, InvalidInput) else f"{type(error).__name__}: {error}"
    return f"{where}: {cause}".replace(MODULE_PREFIX, "")
