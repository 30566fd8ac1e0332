"""Importing a user's file of claims, with the helper modules beside it."""

import builtins
import functools
import importlib.util
import linecache
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, NamespaceLoader, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeAlias

from instances.errors import InvalidInput
from verify.claims import Claim
from verify.claims.base import DECLARED
from verify.shadowing import OUR_PACKAGES, OUR_ROOT, shadowing_message

MODULE_PREFIX = "_claims_in_"
"""A file of claims is imported under a private name, since its own may be a library's."""
SOURCES = "__rlverify_sources__"
"""The variable in which a file of claims keeps its snapshot."""

Prepare: TypeAlias = Callable[[bytes, str, dict[str, Any]], CodeType]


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
def _importing_from(folder: Path, modules: dict[str, ModuleType]) -> Iterator[None]:
    """Import from the folder as if only these of its modules were loaded, and add to them."""

    def remove_its_modules() -> dict[str, ModuleType]:
        loaded = {n: m for n, m in sys.modules.items() if n != "__main__" and _lives_in(m, folder)}
        for name in loaded:
            del sys.modules[name]
            package, _, child = name.rpartition(".")
            if package in sys.modules and package not in loaded:
                vars(sys.modules[package]).pop(child, None)
        return loaded

    before = remove_its_modules()
    sys.modules.update(modules)
    sys.path.insert(0, str(folder))
    for name in OUR_PACKAGES:
        if name in sys.modules:
            sys.modules[name].__path__ = pkgutil.extend_path(sys.modules[name].__path__, name)
    try:
        yield
    finally:
        modules.update(remove_its_modules())
        sys.modules.update(before)
        # The folder stays importable, last, for what imports by other means than a statement.
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))


def _lives_in(module: ModuleType, folder: Path) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    if file is None and isinstance(getattr(module, "__loader__", None), NamespaceLoader):
        file = next(iter(module.__path__), None)
    return isinstance(file, str) and file.startswith(str(folder)) and is_users(file, folder)


def _as_it_is(content: bytes, file: str, variables: dict[str, Any]) -> CodeType:
    return compile(content, file, "exec", dont_inherit=True)


class Snapshot:
    """A file of claims and the user's modules that it imports, each as it was when first read.

    Every copy of a claim is made from one snapshot, and never from cached bytecode, which Python
    takes for current after an edit that keeps a file's length and its second.
    """

    def __init__(self, file: Path) -> None:
        self.file = file
        self._contents: dict[str, bytes] = {}

    def is_current(self) -> bool:
        files = ((Path(name), content) for name, content in self._contents.items())
        return all(file.is_file() and file.read_bytes() == content for file, content in files)

    def read(self, file: str) -> bytes:
        if file not in self._contents:
            self._contents[file] = Path(file).read_bytes()
            linecache.cache.pop(file, None)
        return self._contents[file]

    def execute(self, prepare: Prepare = _as_it_is) -> ModuleType:
        """Import the file afresh. `prepare` compiles each module, and may add to its variables."""
        importer = _Importer(self, prepare)
        loader = importer.loader(MODULE_PREFIX + self.file.stem, str(self.file))
        spec = importlib.util.spec_from_file_location(loader.name, self.file, loader=loader)
        assert spec is not None
        importlib.invalidate_caches()
        with importer.active():
            module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
            setattr(module, SOURCES, self)
            loader.exec_module(module)
        return module


class _Importer(MetaPathFinder):
    """Imports one family of the user's modules, also from inside a claim that runs later."""

    def __init__(self, snapshot: Snapshot, prepare: Prepare) -> None:
        self._folder, self._modules = snapshot.file.parent, dict[str, ModuleType]()
        self._late = functools.cache(self._import_late)
        own_builtins = vars(builtins) | {"__import__": self._import}

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                variables = vars(module)
                variables["__builtins__"] = own_builtins
                exec(prepare(snapshot.read(self.path), self.path, variables), variables)

        self.loader = Loader

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        is_source = spec is not None and isinstance(spec.loader, SourceFileLoader)
        if spec is None or not is_source or not is_users(spec.origin, self._folder):
            return None
        spec.loader = self.loader(name, str(spec.origin))
        return spec

    @contextmanager
    def active(self) -> Iterator[None]:
        sys.meta_path.insert(0, self)
        try:
            with _importing_from(self._folder, self._modules):
                yield
        finally:
            sys.meta_path.remove(self)

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if self in sys.meta_path:
            return builtins.__import__(name, globals, locals, fromlist, level)
        return self._late(name, (globals or {}).get("__package__"), tuple(fromlist or ()), level)

    def _import_late(
        self, name: str, package: str | None, fromlist: tuple[str, ...], level: int
    ) -> ModuleType:
        with self.active():
            return builtins.__import__(name, {"__package__": package}, None, fromlist, level)


_loaded: dict[Path, tuple[Snapshot, list[Claim]]] = {}


def load_claims(file: Path, *, afresh: bool = False) -> list[Claim]:
    """The claims of a file as it now stands.

    It is imported again if it or a module that it imported has changed; with `afresh` in any case,
    since it may have read data too.
    """
    if not file.is_file():
        raise InvalidInput(f"There is no file {file}.")
    file = file.resolve()
    if afresh or file not in _loaded or not _loaded[file][0].is_current():
        snapshot = Snapshot(file)
        try:
            claims: list[Claim] = getattr(snapshot.execute(), DECLARED, [])
        except (Exception, SystemExit) as error:
            raise InvalidInput(_why_not(file, error)) from error
        if not claims:
            raise InvalidInput(f"{file.name} has no function decorated with @claim.")
        _loaded[file] = snapshot, claims
    return _loaded[file][1]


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
