"""Importing a paper's modules from their source, any number of times and apart from each other."""

import builtins
import functools
import importlib.util
import linecache
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, NamespaceLoader, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import TypeAlias

from verify.claims.base import declared_in, name_after_its_file
from verify.claims.paper import PAPER, Paper
from verify.engine.loading.layout import home_of, is_package, is_users, modules_in
from verify.shadowing import OUR_PACKAGES

MODULE_PREFIX = "_claims_in_"
"""A file or folder is imported under a private name where its own may be a library's."""
SOURCES = "__rlverify_sources__"
"""The variable in which each of a paper's modules keeps its snapshot."""

Variables: TypeAlias = dict[str, object]
Prepare: TypeAlias = Callable[[bytes, str, Variables], CodeType]

_left_behind: set[str] = set()
"""The folders of lone files, which stay at the end of `sys.path`."""


def as_it_is(content: bytes, file: str, variables: Variables) -> CodeType:
    """Compile a module without rewriting it."""
    return compile(content, file, "exec", dont_inherit=True)


class Snapshot:
    """A paper's files and the modules of its own that they import, each as it was when first read.

    Every copy of a claim is made from one snapshot, and never from cached bytecode, which Python
    takes for current after an edit that keeps a file's length and its second.
    """

    def __init__(self, paper: Paper) -> None:
        self.paper, self.home = paper, home_of(paper.root)
        self.files = self._listed()
        self._contents: dict[str, bytes] = {}
        self.package = self._package_name()
        self.imported: dict[Path, Variables] = {}
        """The variables of its modules, as they were run without being rewritten."""

    def _listed(self) -> list[Path]:
        return modules_in(self.paper.root) if self.paper.is_folder else [self.paper.root]

    def _package_name(self) -> str:
        """Return the name under which its home is imported: a package's own, if that is free."""
        name, known = self.home.name, sys.modules.get(self.home.name)
        is_taken = name in sys.stdlib_module_names or name in OUR_PACKAGES
        is_taken |= known is not None and not _lives_in(known, self.home)
        is_taken |= (self.home / f"{name}.py").is_file() and not self.paper.is_folder
        keeps_it = is_package(self.home) and name.isidentifier() and not is_taken
        return name if keeps_it else MODULE_PREFIX + _undotted(name)

    def name_of(self, path: Path) -> str:
        """Return the name under which a file or folder in its home is imported."""
        parts = list(path.relative_to(self.home).parts)
        if path.suffix.lower() == ".py" and not path.is_dir():
            is_lone = path == self.paper.root
            parts[-1] = MODULE_PREFIX * is_lone + path.stem
        return ".".join((self.package, *map(_undotted, parts))).removesuffix(".__init__")

    def is_current(self) -> bool:
        files = ((Path(name), content) for name, content in self._contents.items())
        unchanged = all(file.is_file() and file.read_bytes() == content for file, content in files)
        return unchanged and self._listed() == self.files

    def read(self, file: str) -> bytes:
        if file not in self._contents:
            self._contents[file] = Path(file).read_bytes()
            linecache.cache.pop(file, None)
        return self._contents[file]

    def execute(
        self,
        files: Iterable[Path],
        prepare: Prepare = as_it_is,
        broken: dict[Path, BaseException] | None = None,
    ) -> dict[Path, Variables]:
        """Import these files afresh, and return the variables of each own module that this ran.

        `prepare` compiles each module, and may add to its variables. If `broken` is given, a file
        of a folder that raises is put there and the others go on, unless it is an `__init__.py`.
        """
        importer = _Importer(self, prepare)
        importlib.invalidate_caches()
        with importer.active():
            if self.paper.is_folder:
                for file in files:
                    try:
                        importlib.import_module(self.name_of(file))
                    except (Exception, SystemExit) as error:
                        if broken is None or file.name == "__init__.py":
                            raise
                        broken[file] = error
            else:
                importer.run_alone(self.paper.root)
        for file in self.paper.statement_files.intersection(importer.executed):
            name_after_its_file(declared_in(importer.executed[file]), self.paper, file)
        if prepare is as_it_is:
            self.imported = importer.executed
        return importer.executed


def _undotted(name: str) -> str:
    return name.replace(".", "%2E")


class _Importer(MetaPathFinder):
    """Imports one family of a paper's modules, also from inside a claim that runs later."""

    def __init__(self, snapshot: Snapshot, prepare: Prepare) -> None:
        self._snapshot, self._modules = snapshot, dict[str, ModuleType]()
        self._late = functools.cache(self._import_late)
        self.executed = executed = dict[Path, Variables]()
        given = {"__builtins__": vars(builtins) | {"__import__": self._import}, SOURCES: snapshot}

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                variables = vars(module)
                variables.update(given | {PAPER: snapshot.paper})
                exec(prepare(snapshot.read(self.path), self.path, variables), variables)
                executed[Path(self.path)] = variables

        self._loader = Loader

    def run_alone(self, file: Path) -> None:
        """Run a file as a module of its folder, whose `__init__.py` runs only if it is asked to."""
        spec = self._spec(self._snapshot.name_of(file), file)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        self._loader(spec.name, str(file)).exec_module(module)

    def _spec(self, name: str, path: Path) -> ModuleSpec:
        if path.is_dir() and not is_package(path):
            bare = ModuleSpec(name, None, is_package=True)
            bare.submodule_search_locations = [str(path)]
            return bare
        file = str(path / "__init__.py" if path.is_dir() else path)
        spec = importlib.util.spec_from_file_location(name, file, loader=self._loader(name, file))
        assert spec is not None
        return spec

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        snapshot = self._snapshot
        if name == snapshot.package:
            return self._spec(name, snapshot.home)
        if path and "%2E" in (last := name.rpartition(".")[2]):
            place = Path(next(iter(path)), last.replace("%2E", "."))
            return self._spec(name, place if place.is_dir() else Path(f"{place}.py"))
        spec = PathFinder.find_spec(name, path)
        if spec is None and name == snapshot.home.name and snapshot.paper.is_folder:
            return ModuleSpec(name, _Alias(snapshot.package, str(snapshot.home)))
        is_source = spec is not None and isinstance(spec.loader, SourceFileLoader)
        if spec is None or not is_source or not is_users(spec.origin, snapshot.home):
            return None
        file = Path(str(spec.origin))
        is_inside = snapshot.paper.is_folder and file.is_relative_to(snapshot.home)
        if is_inside and snapshot.name_of(file) != name:
            return ModuleSpec(name, _Alias(snapshot.name_of(file), str(file)))
        return self._spec(name, file)

    @contextmanager
    def active(self) -> Iterator[None]:
        sys.meta_path.insert(0, self)
        try:
            with _on_the_path(self._snapshot.paper), _alone(self._snapshot.home, self._modules):
                yield
        finally:
            sys.meta_path.remove(self)

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        if self in sys.meta_path:
            return builtins.__import__(name, globals, locals, fromlist, level)
        return self._late(name, (globals or {}).get("__package__"), tuple(fromlist or ()), level)

    def _import_late(
        self, name: str, package: object, fromlist: tuple[str, ...], level: int
    ) -> ModuleType:
        with self.active():
            return builtins.__import__(name, {"__package__": package}, None, fromlist, level)


class _Alias(SourceFileLoader):
    """Gives `setting` the module that `.setting` has, so that no claim is declared twice."""

    def create_module(self, spec: ModuleSpec) -> None:
        importlib.import_module(self.name)

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = sys.modules[self.name]


@contextmanager
def _on_the_path(paper: Paper) -> Iterator[None]:
    """Let a paper's modules import each other by their bare names.

    They come before libraries, as a script's neighbours do, unless they are a package's.
    """
    folder = str(paper.root if paper.is_folder else paper.root.parent)
    in_a_package = paper.is_folder and is_package(paper.root)
    last = next((k for k, x in enumerate(sys.path) if x in _left_behind), len(sys.path))
    sys.path.insert(last if in_a_package else 0, folder)
    for name in OUR_PACKAGES:
        if name in sys.modules:
            sys.modules[name].__path__ = pkgutil.extend_path(sys.modules[name].__path__, name)
    try:
        yield
    finally:
        sys.path.remove(folder)
        # A script's folder stays, last, for what imports by other means than a statement.
        if not paper.is_folder and folder not in sys.path:
            sys.path.append(folder)
            _left_behind.add(folder)


@contextmanager
def _alone(home: Path, modules: dict[str, ModuleType]) -> Iterator[None]:
    """Import as if only these of a home's modules were loaded, and add to them."""

    def exchange(others: Mapping[str, ModuleType]) -> dict[str, ModuleType]:
        loaded = _loaded_from(home)
        for name in loaded:
            del sys.modules[name]
            package, _, child = name.rpartition(".")
            if package in sys.modules and package not in loaded:
                vars(sys.modules[package]).pop(child, None)
        sys.modules.update(others)
        for name, module in others.items():
            package, _, child = name.rpartition(".")
            if package in sys.modules and package not in others:
                setattr(sys.modules[package], child, module)
        return loaded

    before = exchange(modules)
    try:
        yield
    finally:
        modules.update(exchange(before))


@functools.lru_cache(maxsize=8)
def _strangers_to(home: Path) -> dict[str, ModuleType]:
    """Return the record, by name, of the modules whose files were seen to lie outside a home."""
    return {}


def _loaded_from(home: Path) -> dict[str, ModuleType]:
    """Return a home's modules that are loaded. Thousands are not its own, and are asked once."""
    strangers, own = _strangers_to(home), {}
    for name, module in [(n, m) for n, m in sys.modules.items() if strangers.get(n) is not m]:
        if name != "__main__" and _lives_in(module, home):
            own[name] = module
        elif getattr(module, "__dict__", {}).get("__file__"):  # a namespace package may yet move
            strangers[name] = module
    return own


def _lives_in(module: ModuleType, home: Path) -> bool:
    variables = getattr(module, "__dict__", {})
    file = variables.get("__file__")
    if file is None and isinstance(variables.get("__loader__"), NamespaceLoader):
        file = next(iter(module.__path__), None)
    return isinstance(file, str) and file.startswith(str(home)) and is_users(file, home)
