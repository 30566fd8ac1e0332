"""The private part of a report's folder: its lock, and what lets a run resume."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from instances.errors import InvalidInput
from verify.claims.results import Result, Verdict
from verify.report.seals import digest, text_of
from verify.report.store import RESULTS, write_text

STATE = ".rlverify"
_KEY = re.compile(r"[0-9a-f]{64}")


class Request(BaseModel):
    """How a run was started."""

    options: dict[str, Any]
    known: dict[str, dict[str, Any]] | None = None
    """The witnesses that it reuses, by id."""


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder against other runs. The system releases the lock however its holder ends."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / STATE).mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / STATE / "lock").acquire(blocking=False)
    except Timeout:
        raise InvalidInput(f"Another run is writing to {folder}; choose another --out.") from None
    with lock:
        if not (folder / STATE / ".gitignore").exists():
            write_text(folder / STATE / ".gitignore", "*\n")
        yield


class State:
    """A run's request, and the result of each finished task under that task's key."""

    def __init__(self, folder: Path) -> None:
        self._path, self._results = folder / STATE, folder / RESULTS
        self.request_file, self._digests = self._path / "request.json", self._path / "digests"

    def request(self) -> Request | None:
        """Return how the stored run was started, if that can be read."""
        try:
            return Request.model_validate_json(self.request_file.read_bytes())
        except (OSError, ValidationError):
            return None

    def remember(self, request: Request) -> None:
        """Store how this run was started."""
        write_text(self.request_file, request.model_dump_json())

    def keys(self) -> set[str]:
        """Return the keys of the tasks whose results are stored."""
        return {file.stem for file in self._path.glob("*.json") if _KEY.fullmatch(file.stem)}

    def _file(self, key: str) -> Path:
        return self._path / f"{key}.json"

    def keep(self, key: str, result: Result) -> None:
        """Store a task's result, unless it is an error: a limit may have been to blame."""
        if result.verdict is not Verdict.ERROR:
            write_text(self._file(key), result.model_dump_json())

    def kept(self, key: str) -> Result | None:
        """Return a task's stored result, if it has one that can be read."""
        try:
            return Result.model_validate_json(self._file(key).read_bytes())
        except (OSError, ValidationError):
            return None

    def forget(self, keys: Iterable[str]) -> None:
        """Delete the results of these tasks."""
        for key in keys:
            self._file(key).unlink()

    def files(self) -> list[Path]:
        """List the private files that belong to the stored run."""
        named = (self.request_file, self._digests, self._path / ".gitignore", self._path / "lock")
        return [*filter(Path.is_file, named), *map(self._file, self.keys())]

    def expect_results(self, text: str) -> None:
        """Note the digest of the results.json that is about to be written.

        It is not in that file, where it would differ between runs that differ only in their
        timings. The one before it stays, in case the write never happens.
        """
        if self._path.is_dir():
            before = [digest(text_of(self._results))] * self.wrote_the_results()
            write_text(self._digests, "\n".join([*before, digest(text)]))

    def wrote_the_results(self) -> bool:
        """Whether results.json is as a run left it."""
        return digest(text_of(self._results)) in text_of(self._digests).split()
