"""Noticing a user's package that has the name of one of ours. Imports nothing heavy."""

import importlib.machinery
import sys
from pathlib import Path

OUR_PACKAGES = ("verify", "instances", "algorithms")
OUR_ROOT = Path(__file__).resolve().parents[1]


def shadowing_message(package: str, folder: Path) -> str | None:
    """One sentence, if the folder has a module with the name of one of our package's."""
    if folder.resolve() == OUR_ROOT:
        return None
    theirs = [folder / f"{package}.py", *sorted((folder / package).glob("*.py"))]
    for file in theirs:
        if file.is_file() and (file.parent == folder or (OUR_ROOT / package / file.name).exists()):
            return f"{file} clashes with rlverify's own package `{package}`; rename one of them."
    return None


def hidden_package(package: str) -> str | None:
    """One sentence, if importing the package would not give ours."""
    spec = importlib.machinery.PathFinder.find_spec(package, sys.path)
    if package == "algorithms":  # a project's own modules come first in this package
        clashes = (shadowing_message(package, Path(folder)) for folder in sys.path)
        if clash := next((m for m in clashes if m and "__init__" not in m), None):
            return clash
    if spec is None or spec.origin is None or Path(spec.origin).resolve().parents[1] == OUR_ROOT:
        return None
    return f"{spec.origin} hides rlverify's own package `{package}`; run from another folder."
