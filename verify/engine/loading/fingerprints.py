"""What a claim's result rests on: our code, its own source, and the files that it names."""

import ast
import functools
import hashlib
import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from verify.claims import Claim
from verify.drafts.ledger import LEDGER, is_a_draft
from verify.engine.loading.layout import home_of, is_users, modules_in
from verify.engine.loading.user_files import load_claims
from verify.shadowing import OUR_PACKAGES, OUR_ROOT

_DATA = {".csv", ".dat", ".json", ".npy", ".npz", ".toml", ".tsv", ".txt", ".yaml", ".yml"}


def digest(parts: Iterable[bytes]) -> str:
    """Return a hash of the parts, which also tells where each of them ends."""
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def our_code() -> str:
    """Return a digest of rlverify's own source, whatever its line endings."""
    files = (file for name in OUR_PACKAGES for file in sorted((OUR_ROOT / name).rglob("*.py")))
    return digest(file.read_bytes().replace(b"\r\n", b"\n") for file in files)


def _named_in(file: Path, folders: Sequence[Path]) -> Iterator[Path]:
    """Yield the modules and data files that a module may read, whether or not they exist.

    `folders` are those in which a bare name may be found.
    """
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # importing it says so
        return
    for node in ast.walk(tree):
        bases, modules = folders, []
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            if node.level:
                bases = [file.parents[min(node.level, len(file.parents)) - 1]]
                yield bases[0] / "__init__.py"
            modules = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            text = node.value if len(node.value) < 200 and node.value.isprintable() else ""
            modules = [text] if text.replace(".", "").isidentifier() else []
            if Path(text).suffix.lower() in _DATA and not Path(text).is_absolute():
                yield from (folder / text for folder in (*folders, file.parent))
        for path, module in itertools.product(bases, modules):
            for name in filter(None, module.split(".")):
                path /= name
                yield from (path.with_suffix(".py"), path / "__init__.py")


class Sources:
    """A paper's files, each read once for all its claims."""

    def __init__(self, root: Path) -> None:
        self._root, self._home = root, home_of(root)
        self._folders = list({root if root.is_dir() else root.parent, self._home.parent})
        self._named, self._module = functools.cache(self._named_by), functools.cache(self._read)

    def _named_by(self, file: Path) -> list[Path]:
        paths = set(_named_in(file, self._folders)) if file.suffix.lower() == ".py" else set()
        if self._root.is_dir():
            paths |= {folder / "__init__.py" for folder in file.parents}
        found = {path.resolve() for path in paths if os.path.isfile(path)}
        return sorted(path for path in found if is_users(str(path), self._home))

    def reached_from(self, files: Iterable[Path]) -> list[Path]:
        """List these files, and all of the paper's that they import or name, directly or not."""
        found = list(files)
        for known in found:
            found += [path for path in self._named(known) if path not in found]
        return found

    def _read(self, file: Path) -> "_Module":
        members = (each for claim in load_claims(self._root) for each in (claim, *claim.twins))
        names = {each.function.__name__ for each in members if each.file == file}
        others = self.reached_from([file])[1:]
        return _Module(file, names, digest(map(_file_digest, others)))

    def of(self, claim: Claim) -> str:
        """Return a digest of the sources that a claim and, for a twin, its parent rest on."""
        own = self._module(claim.file).without_other_claims(claim.function.__name__)
        if claim.parent is not None and claim.parent.file != claim.file:
            return own + self.of(claim.parent)
        return own


class _Module:
    """One file's top-level statements, each with its name, its text and the names that it uses."""

    def __init__(self, file: Path, claims: set[str], others: str) -> None:
        content = file.read_bytes()
        lines, self._claims, self._others = content.splitlines(), claims, others
        self._statements = []
        for node in ast.parse(content).body:
            first = min(x.lineno for x in (node, *getattr(node, "decorator_list", ())))
            used = {x.id for x in ast.walk(node) if isinstance(x, ast.Name)}
            text = b"\n".join(lines[first - 1 : node.end_lineno])
            self._statements.append((getattr(node, "name", None), text, used))

    def without_other_claims(self, claim: str) -> str:
        """Return a digest that ignores the file's other claims, unless they are referred to."""
        unused = self._claims - {claim}
        while True:
            kept = [(text, used) for name, text, used in self._statements if name not in unused]
            needed = {name for _, used in kept for name in used & unused}
            if not needed:
                return digest([self._others.encode(), *(text for text, _ in kept)])
            unused -= needed


def companions(root: Path) -> list[Path]:
    """List a paper's files, with all of its own that they import or name, directly or not."""
    files = Sources(root).reached_from(modules_in(root) if root.is_dir() else [root])
    return files + [root / LEDGER] * is_a_draft(root)


def _file_digest(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
