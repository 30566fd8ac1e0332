"""Keeping the import paths of released modules that now live in a subpackage."""

import importlib
import sys
from collections.abc import Mapping, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType


class _Forwarding(MetaPathFinder, Loader):
    def __init__(self, paths: Mapping[str, str]) -> None:
        self._paths = paths

    def _new_path(self, name: str) -> str | None:
        old = max((old for old in self._paths if f"{name}.".startswith(f"{old}.")), default=None)
        return old and self._paths[old] + name.removeprefix(old)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self) if self._new_path(name) else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(str(self._new_path(module.__name__)))


def forward(package: str, rooms: Mapping[str, str], renamed: Mapping[str, str]) -> None:
    """Make `package.name` import the module that was moved.

    `rooms` lists the names that each subpackage took as they were, and `renamed` gives the others.
    """
    paths = {name: f"{room}.{name}" for room, names in rooms.items() for name in names.split()}
    moves = {f"{package}.{old}": f"{package}.{new}" for old, new in {**paths, **renamed}.items()}
    sys.meta_path.insert(0, _Forwarding(moves))
