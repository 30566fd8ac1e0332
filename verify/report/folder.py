"""A report's folder: who may write to it, what may be replaced, and what lets a run resume."""

import contextlib
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from instances.errors import InvalidInput
from verify.claims.results import Result, Run, Verdict
from verify.report.rendering import PAGES, render, rendered_files
from verify.report.store import RESULTS, file_stem, read_run, write_results, write_text

STATE = ".rlverify"
_FINISHED = re.compile(r"[0-9a-f]{64}\.json")


class Request(BaseModel):
    """How a run was started."""

    options: dict[str, Any]
    known: dict[str, dict[str, Any]] | None = None
    """The witnesses that it reuses, by id."""


def _earlier_run(folder: Path) -> Run | None:
    """Refuses where a page would replace a user's file."""
    if (folder / RESULTS).exists():
        return read_run(folder)
    for name in PAGES:
        if (folder / name).exists():
            raise InvalidInput(f"{folder / name} is not from a report; choose another folder.")
    return None


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system releases the lock however its holder ends."""
    _earlier_run(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / STATE).mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / STATE / "lock").acquire(blocking=False)
    except Timeout:
        raise InvalidInput(f"Another run is writing to {folder}; choose another --out.") from None
    with lock:
        write_text(folder / STATE / ".gitignore", "*\n")
        yield


def earlier_request(folder: Path) -> Request | None:
    try:
        return Request.model_validate_json((folder / STATE / "request.json").read_bytes())
    except (OSError, ValidationError):
        return None


class Folder:
    """A locked folder, from the start of a run to its end."""

    def __init__(self, path: Path) -> None:
        self.path, self.saved = path, _earlier_run(path)
        self._next_render = 0.0

    def begin(self, request: Request, *, afresh: bool) -> None:
        for file in list((self.path / STATE).iterdir()) if afresh else ():
            if _FINISHED.fullmatch(file.name):
                file.unlink()
        write_text(self.path / STATE / "request.json", request.model_dump_json())

    def keep(self, key: str, result: Result) -> None:
        """An error is not kept, since a limit or the machine may have been to blame."""
        if result.verdict is not Verdict.ERROR:
            write_text(self.path / STATE / f"{key}.json", result.model_dump_json())

    def kept(self, key: str) -> Result | None:
        try:
            return Result.model_validate_json((self.path / STATE / f"{key}.json").read_bytes())
        except (OSError, ValidationError):
            return None

    def save(self, run: Run, *, final: bool) -> None:
        """Results are always written; before the end, pages take a tenth of the time at most."""
        write_results(run, self.path)
        if final or time.monotonic() >= self._next_render:
            started = time.monotonic()
            render(run, self.path)
            self._next_render = started + 10 * (time.monotonic() - started)
        for name in _files_of(self.saved) - _files_of(run) if self.saved else ():
            (self.path / name).unlink(missing_ok=True)
        self.saved = run


def _files_of(run: Run) -> set[str]:
    witnessed = {
        f"counterexamples/{file_stem(r.id)}.json" for r in run.everything() if r.counterexample
    }
    return witnessed | rendered_files(run)
