"""Where a paper's files lie: which of them are its own, and which are imported for their claims."""

import ast
import importlib.util
import os
import traceback
from collections.abc import Iterator
from pathlib import Path

from instances.errors import InvalidInput
from verify.shadowing import OUR_PACKAGES, OUR_ROOT

DEFAULT_PLACE = OUR_ROOT / "verify" / "catalogue"
"""The folder of the papers that an id finds with no path."""
MAX_MODULES = 2_000

_LIBRARIES = {"site-packages", "dist-packages"}
_NOT_THEIRS = (*(OUR_ROOT / n for n in OUR_PACKAGES), Path(traceback.__file__).resolve().parent)
_TOOLING = ("setup.py", "conftest.py", "test_*.py", "*_test.py")


def is_package(folder: Path) -> bool:
    return (folder / "__init__.py").is_file()


def home_of(root: Path) -> Path:
    """Return the folder of a paper's own code: the outermost package around it, or its folder."""
    home = root if root.is_dir() else root.parent
    while is_package(home.parent) and home.parent not in (home, DEFAULT_PLACE):
        if not is_package(home) and not home.is_relative_to(DEFAULT_PLACE):
            break
        home = home.parent
    return home


def is_users(file: str | None, home: Path) -> bool:
    """Say whether a module's file is a paper's own: under its home, and in no library there."""
    path = Path(file if file and Path(file).is_absolute() else "/").resolve()
    if not path.is_relative_to(home) or _LIBRARIES & set(path.relative_to(home).parts):
        return False
    return not any(path.is_relative_to(x) and x.is_relative_to(home) for x in _NOT_THEIRS)


def modules_in(folder: Path) -> list[Path]:
    """List the files of a folder that are imported for their claims, subfolders included."""
    found: list[Path] = []
    for file in _python_files(folder):
        found.append(file)
        if len(found) > MAX_MODULES:
            raise InvalidInput(
                f"{folder} has more than {MAX_MODULES:,} Python files; name the paper's own folder."
            )
    return found


def _python_files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InvalidInput(f"{error.filename} cannot be read ({error.strerror}).")

    for place, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if _may_hold_claims(Path(place, name)))
        for file in (Path(place, name) for name in sorted(files) if name.endswith(".py")):
            is_private = file.name[0] in "._" and file.name != "__init__.py"
            if not is_private and not any(map(file.match, _TOOLING)):
                yield file


def _may_hold_claims(folder: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()
    return folder.name[0] not in "._" and folder.name not in _LIBRARIES and not is_environment


def imports_verify(file: Path) -> bool:
    """Say whether a file has an import of `verify`, or may have and does not parse."""
    if b"verify" not in (content := file.read_bytes()):
        return False
    try:
        nodes = list(ast.walk(ast.parse(content)))
    except (SyntaxError, ValueError):  # importing it says where
        return True
    names = [alias.name for x in nodes if isinstance(x, ast.Import) for alias in x.names]
    names += [x.module or "" for x in nodes if isinstance(x, ast.ImportFrom) and not x.level]
    return any(name.partition(".")[0] == "verify" for name in names)


def installed_folder(name: str) -> Path | None:
    """Return the folder of an installed package such as `lab.paper`, and import nothing."""
    first, *rest = parts = name.split(".")
    if not all(part.isidentifier() for part in parts):
        return None
    try:
        spec = importlib.util.find_spec(first)
    except ValueError:  # a module that was made by hand
        return None
    places = (spec.submodule_search_locations or ()) if spec else ()
    return next(filter(Path.is_dir, (Path(place, *rest).resolve() for place in places)), None)
