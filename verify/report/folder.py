"""A report's folder: which of its files are ours to replace, and saving a run into it."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from pydantic import ValidationError

from instances.errors import InvalidInput
from verify.claims.results import Result, Run, StoredCounterexample
from verify.report.outline import evidence_file
from verify.report.rendering import APPENDIX, PAGES, render, rendered_files
from verify.report.seals import Seal, digest, is_intact, seal_in, sealed, text_of
from verify.report.shelf import Shelf
from verify.report.state import State, locked
from verify.report.store import (
    RESULTS,
    counterexample_file,
    family_file,
    proof_file,
    read_run,
    standalone,
    standalone_family,
    standalone_proof,
    write_text,
)

__all__ = ["Folder", "locked"]

_UNSEALED_PAGE = re.compile(
    r"# Verification report\n.*the bound is attained\.\s*"
    r"|# [^\n]*\n\n[^\n]*\[Back to the report\]\(\.\./README\.md\).*"
    r"|<!doctype html>.*<title>Verification report</title>.*</html>\s*"
    r"|\\documentclass.*\\LARGE Errata.*\\end\{document\}\s*"
    r"|(<\?xml|<svg).*</svg>\s*",
    re.DOTALL,
)
"""The look of a page or figure of version 0.1.0, which sealed nothing."""


class Folder:
    """Replaces and deletes only files whose seal is intact. Lock the folder before writing."""

    def __init__(self, path: Path) -> None:
        self.path, self.state, self.shelf = path, State(path), Shelf(path)
        self.saved = read_run(path) if (path / RESULTS).exists() else None
        """The run that was there at first."""
        self._left_alone: set[Path] = set()
        """The user's files that stood where one of ours would have gone."""
        self._witnessed = _witnessed(self.saved) if self.saved else {}
        self._rendered = {*PAGES, *rendered_files(self.saved)} if self.saved else set[str]()
        self._written: dict[str, str] = {}
        self.unsealed = set[str]() if self.state.wrote_the_results() else self._look_ours()
        """Files that seem to be of the saved run. They may hold edits, so a copy must be kept."""

    def _look_ours(self) -> set[str]:
        def looks_ours(name: str) -> bool:
            text = text_of(self.path / name)
            if seal_in(text, Path(name).suffix) is not Seal.ABSENT:
                return False
            if name in self._witnessed:
                return _holds_witness(text, self._witnessed[name])
            return _UNSEALED_PAGE.fullmatch(text) is not None

        return set(filter(looks_ours, [*self._rendered, *self._witnessed]))

    def _is_users(self, name: str) -> bool:
        file = self.path / name
        return (file.exists() or file.is_symlink()) and not is_intact(file)

    def check_room_for(self, run: Run) -> None:
        """Refuse if a page of the run, finished or not, would replace a file of the user's."""
        ids = [*(result.id for result in run.claims), *run.pending]
        pages = [*PAGES, *[APPENDIX] * bool(run.drafts)]
        for name in dict.fromkeys([*pages, *(evidence_file(run, each) for each in ids)]):
            if name not in self.unsealed and self._is_users(name):
                raise InvalidInput(
                    f"{self.path / name} is not from a report, or has been edited since; "
                    "move it, or choose another folder."
                )

    def set_aside(self, *, keeping: Collection[str] = ()) -> Path:
        """Move the saved run to the shelf, and return where. The files in `keeping` stay too."""
        names = [*self._rendered, *self._witnessed]
        ours = [name for name in names if name in self.unsealed or is_intact(self.path / name)]
        files = [self.path / name for name in ours] + [self.path / RESULTS] * bool(self.saved)
        place = self.shelf.add([*files, *self.state.files()])
        for name in set(ours) - set(keeping):
            (self.path / name).unlink()
        self.unsealed = set()
        return place

    def render_again(self) -> Path | None:
        """Write the saved run's pages. Returns where a copy of unsealed ones went, if any did."""
        assert self.saved is not None
        unsure = self.unsealed & self._rendered
        place = self.set_aside(keeping=self._witnessed) if unsure else None
        self.save_pages(self.saved)
        return place

    def save_results(self, run: Run) -> None:
        """Write results.json and each witness, family and proof, and remove the stale ones."""
        (self.path / "counterexamples").mkdir(exist_ok=True)
        witnessed = _witnessed(run)
        for name, result in witnessed.items():
            if name == family_file(result.id) and result.constant and result.constant.family:
                result.constant.family.file = name
                self._write(name, standalone_family(result, self.path).model_dump_json())
            elif result.counterexample is not None:
                result.counterexample.file = name
                self._write(name, standalone(result, self.path).model_dump_json())
            elif result.proof is not None and result.proof.certificate is not None:
                result.proof.file = name
                self._write(name, standalone_proof(result, self.path).model_dump_json())
        in_its_own_file = {"claims": {"__all__": {"proof": {"certificate"}}}}
        text = run.model_dump_json(indent=1, exclude=in_its_own_file) + "\n"
        self.state.expect_results(text)
        write_text(self.path / RESULTS, text)
        self._remove(self._witnessed.keys() - witnessed.keys())
        self._witnessed = witnessed

    def save_pages(self, run: Run) -> None:
        """Write the pages and figures, and remove those that are stale."""
        files = render(run, self.path)
        for name, text in files.items():
            self._write(name, text)
        self._remove(self._rendered - files.keys())
        self._rendered = set(files)

    def save(self, run: Run, *, final: bool) -> None:
        """Write the results and, if they are final, the pages."""
        self.save_results(run)
        if final:
            self.save_pages(run)

    def notices(self) -> list[str]:
        """Say which files were not written, because one of the user's stood there."""
        files = sorted(self._left_alone)
        return [f"{x} is yours, or edited, and was left alone; move it to get ours." for x in files]

    def _write(self, name: str, text: str) -> None:
        file, fingerprint = self.path / name, digest(text)
        if self._written.get(name) == fingerprint and file.exists():
            return
        if self._is_users(name):
            self._left_alone.add(file)
        else:
            write_text(file, sealed(text, file.suffix))
            self._written[name] = fingerprint

    def _remove(self, names: Iterable[str]) -> None:
        for file in filter(is_intact, (self.path / name for name in names)):
            file.unlink()


def _witnessed(run: Run) -> dict[str, Result]:
    """Return the results that have a file of their own: a witness, a family or a certificate."""
    certified = (r for r in run.claims if r.proof and (r.proof.certificate or r.proof.file))
    files = {counterexample_file(r.id): r for r in run.everything() if r.counterexample}
    families = (r for r in run.everything() if r.constant and r.constant.family)
    # A family comes first, since a counterexample's file names that of its family.
    files = {family_file(r.id): r for r in families} | files
    return files | {proof_file(r.id): r for r in certified}


def _holds_witness(text: str, result: Result) -> bool:
    try:
        found = StoredCounterexample.model_validate_json(text)
    except ValidationError:
        return False
    return all(getattr(found, name) == value for name, value in result.counterexample or ())
