"""What a claim's result rests on: our code, its own source, and the files that it names."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from verify.claims import Claim
from verify.engine.loading.user_files import is_users, load_claims
from verify.shadowing import OUR_PACKAGES, OUR_ROOT

_DATA = {".csv", ".dat", ".json", ".npy", ".npz", ".toml", ".tsv", ".txt", ".yaml", ".yml"}


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def our_code() -> str:
    files = (file for name in OUR_PACKAGES for file in sorted((OUR_ROOT / name).rglob("*.py")))
    return digest(file.read_bytes().replace(b"\r\n", b"\n") for file in files)


def _named_in(file: Path, folder: Path) -> Iterator[Path]:
    """The modules and data files that a module may read, whether or not they exist."""
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError:  # importing it says so
        return
    for node in ast.walk(tree):
        base, modules = folder, []
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = file.parents[min(node.level, len(file.parents)) - 1] if node.level else folder
            modules = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            text = node.value if len(node.value) < 200 and node.value.isprintable() else ""
            modules = [text] if text.replace(".", "").isidentifier() else []
            if Path(text).suffix.lower() in _DATA and not Path(text).is_absolute():
                yield from (folder / text, file.parent / text)
        for module in modules:
            path = base
            for name in filter(None, module.split(".")):
                path /= name
                yield from (path.with_suffix(".py"), path / "__init__.py")


def companions(file: Path) -> list[Path]:
    """A file of claims, and all in its folder that it imports or names, directly or not."""
    found = [file]
    for known in found:
        for path in _named_in(known, file.parent) if known.suffix.lower() == ".py" else ():
            path = path.resolve()
            if path not in found and path.is_file() and is_users(str(path), file.parent):
                found.append(path)
    return found


class Sources:
    """A user's file, read once for all its claims."""

    def __init__(self, file: Path) -> None:
        content = file.read_bytes()
        self._lines, self._body = content.splitlines(), ast.parse(content).body
        self._claims = {
            each.function.__name__ for claim in load_claims(file) for each in (claim, *claim.twins)
        }
        self._others = digest(map(_file_digest, companions(file)[1:]))

    def of(self, claim: Claim) -> str:
        """It ignores the file's other claims, unless they are referred to."""
        unused = self._claims - {claim.function.__name__}
        while True:
            kept = [node for node in self._body if getattr(node, "name", None) not in unused]
            used = {x.id for node in kept for x in ast.walk(node) if isinstance(x, ast.Name)}
            if not used & unused:
                return digest([self._others.encode(), *map(self._text, kept)])
            unused -= used

    def _text(self, node: ast.stmt) -> bytes:
        first = min(x.lineno for x in (node, *getattr(node, "decorator_list", ())))
        return b"\n".join(self._lines[first - 1 : node.end_lineno])


def _file_digest(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
