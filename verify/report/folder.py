"""A report's folder: what goes in it, and what may be replaced."""

from pathlib import Path

from instances.errors import InvalidInput
from verify.claims.results import Run
from verify.report.rendering import PAGES, render, rendered_files
from verify.report.store import RESULTS, file_stem, read_run, write_results

__all__ = ["prepare", "render", "save"]


def prepare(folder: Path) -> Run | None:
    """The run that the folder holds now. Refuses where a page would replace a user's file."""
    if (folder / RESULTS).exists():
        return read_run(folder)
    for name in PAGES:
        if (folder / name).exists():
            raise InvalidInput(f"{folder / name} is not from a report; choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return None


def save(run: Run, folder: Path, replacing: Run | None = None) -> None:
    write_results(run, folder)
    render(run, folder)
    for name in _files_of(replacing) - _files_of(run) if replacing else ():
        (folder / name).unlink(missing_ok=True)


def _files_of(run: Run) -> set[str]:
    witnessed = {
        f"counterexamples/{file_stem(r.id)}.json" for r in run.everything() if r.counterexample
    }
    return witnessed | rendered_files(run)
