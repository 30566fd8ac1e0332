"""The earlier runs that a report's folder keeps, each in a numbered folder of its own."""

import contextlib
import shutil
from collections.abc import Iterable
from pathlib import Path

from instances.errors import InvalidInput
from verify.report.seals import is_intact
from verify.report.state import STATE, State, locked
from verify.report.store import RESULTS, read_run

KEPT_RUNS = 5


class Shelf:
    """The earlier runs of one report."""

    def __init__(self, report: Path) -> None:
        self._report, self._path = report, report / STATE / "earlier"

    def _runs(self) -> list[Path]:
        """Oldest first."""
        numbered = (run for run in self._path.glob("*") if run.name.isdecimal())
        return sorted(numbered, key=lambda run: int(run.name))

    def add(self, files: Iterable[Path]) -> Path:
        """Copy files of the report to a new folder, all of them or none, and return it."""
        partial = self._path / ".partial"
        shutil.rmtree(partial, ignore_errors=True)
        for file in files:
            copy = partial / file.relative_to(self._report)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, copy)
        number = max((int(run.name) for run in self._runs()), default=0) + 1
        return partial.rename(self._path / str(number))

    def prune(self) -> list[Path]:
        """Delete all but the latest runs and the one that took longest; return those deleted."""
        runs = self._runs()
        runs = list(filter(_is_all_ours, runs)) if len(runs) > KEPT_RUNS else []
        longest = max(reversed(runs), key=_seconds, default=None)
        return [run for run in runs[:-KEPT_RUNS] if run != longest and discard(run)]


def discard(run: Path) -> bool:
    """Delete an earlier run unless it is in use or not all ours, and say whether it went."""
    with contextlib.suppress(InvalidInput, OSError):
        with locked(run):
            ours = _is_all_ours(run)
        if ours:
            shutil.rmtree(run)
    return not run.exists()


def _is_all_ours(run: Path) -> bool:
    state = State(run)
    others = set(run.rglob("*")) - {run / RESULTS, *state.files()}
    return state.wrote_the_results() and all(x.is_dir() or is_intact(x) for x in others)


def _seconds(run: Path) -> float:
    """The work in it, including that of claims which its results.json does not have yet."""
    state = State(run)
    kept = sum(result.seconds for result in map(state.kept, state.keys()) if result)
    with contextlib.suppress(InvalidInput):
        return max(kept, sum(result.seconds for result in read_run(run).everything()))
    return kept
