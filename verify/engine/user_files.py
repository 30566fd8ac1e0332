"""Importing a user's file of claims, with the helper modules beside it."""

import functools
import importlib.util
import pkgutil
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import NamespaceLoader, SourceFileLoader
from pathlib import Path
from types import ModuleType

from instances.errors import InvalidInput
from verify.claims import Claim
from verify.claims.base import DECLARED
from verify.shadowing import OUR_PACKAGES, OUR_ROOT, shadowing_message

MODULE_PREFIX = "_claims_in_"
"""A file of claims is imported under a private name, since its own may be a library's."""


def is_users(file: str | None, folder: Path) -> bool:
    """Whether a module's file is the user's own: under their folder, and not a library's."""
    path = Path(file if file and Path(file).is_absolute() else "/").resolve()
    if not path.is_relative_to(folder) or any(
        path.is_relative_to(OUR_ROOT / n) for n in OUR_PACKAGES
    ):
        return False
    inside = path.relative_to(folder).parts
    return not {"site-packages", "dist-packages"} & set(inside) and not path.is_relative_to(
        Path(traceback.__file__).resolve().parent
    )


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Import afresh from the folder, and leave none of its modules behind for the next one."""

    def remove_its_modules() -> dict[str, ModuleType]:
        loaded = {n: m for n, m in sys.modules.items() if n != "__main__" and _lives_in(m, folder)}
        for name in loaded:
            del sys.modules[name]
            package, _, child = name.rpartition(".")
            if package in sys.modules and package not in loaded:
                vars(sys.modules[package]).pop(child, None)
        return loaded

    before = remove_its_modules()
    sys.path.insert(0, str(folder))
    for name in OUR_PACKAGES:
        if name in sys.modules:
            sys.modules[name].__path__ = pkgutil.extend_path(sys.modules[name].__path__, name)
    try:
        yield
    finally:
        remove_its_modules()
        sys.modules.update(before)
        # The folder stays importable, last, for imports inside the claims' bodies.
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))


def _lives_in(module: ModuleType, folder: Path) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    if file is None and isinstance(getattr(module, "__loader__", None), NamespaceLoader):
        file = next(iter(module.__path__), None)
    return isinstance(file, str) and file.startswith(str(folder)) and is_users(file, folder)


def execute(file: Path, loader: type[SourceFileLoader] = SourceFileLoader) -> ModuleType:
    name = MODULE_PREFIX + file.stem
    source = loader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=source)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    source.exec_module(module)
    return module


def load_claims(file: Path) -> list[Claim]:
    if not file.is_file():
        raise InvalidInput(f"There is no file {file}.")
    return _load(file.resolve())


@functools.cache
def _load(file: Path) -> list[Claim]:
    try:
        with importing_from(file.parent):
            claims: list[Claim] = getattr(execute(file), DECLARED, [])
    except (Exception, SystemExit) as error:
        raise InvalidInput(_why_not(file, error)) from error
    if not claims:
        raise InvalidInput(f"{file.name} has no function decorated with @claim.")
    return claims


def _why_not(file: Path, error: BaseException) -> str:
    if isinstance(error, ImportError | AttributeError):
        for name in set(OUR_PACKAGES) & set(sys.modules):
            if name in str(error) and (message := shadowing_message(name, file.parent)):
                return message
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if is_users(f.filename, file.parent)
    ]
    where = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else file.name
    cause = error if isinstance(error, InvalidInput) else f"{type(error).__name__}: {error}"
    return f"{where}: {cause}"
