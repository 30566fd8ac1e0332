"""From a paper's main file to its statements."""

import os
from pathlib import Path

from instances.errors import InvalidInput
from verify.manuscript import declarations, deferring, environments, files, numbering, theorems
from verify.manuscript.linking import Links
from verify.manuscript.paper import Paper, Passage
from verify.manuscript.records import Manuscript
from verify.manuscript.tex import conditionals, counters, definitions
from verify.manuscript.tex.tokens import Place
from verify.manuscript.wording import plain

TABLES = (
    definitions,
    counters,
    conditionals,
    files,
    environments,
    numbering,
    declarations,
    theorems,
    deferring,
)
OFTEN_TAKEN = {r"\comment", r"\part", r"\(", r"\)", r"\[", r"\]"}
"""Names to which authors give meanings of their own, in style files too."""


def read_manuscript(path: Path) -> Manuscript:
    """Read a paper's statements, with their printed numbers and what their proofs refer to.

    No TeX is run, and nothing outside the folder of `path` is opened. Bad LaTeX, and a source that
    is past a limit, raise `InvalidInput` with the file and the line.
    """
    folder, file = Path(os.path.realpath(path.parent)), Path(os.path.realpath(path))
    if not file.is_relative_to(folder):
        raise InvalidInput(f"{path} is a link to a file outside its folder; name that file.")
    if not os.path.isfile(file):
        raise InvalidInput(f"{path} is not a file.")
    paper = Paper({name: run for table in TABLES for name, run in table.COMMANDS.items()}, folder)
    files.run_style(paper, files.built_in("inert"))
    paper.fixed = set(paper.meanings) - OFTEN_TAKEN
    files.run_style(paper, files.built_in("latex"))

    paper.passages.append(opening := Passage("text", Place(file.name, 1)))
    paper.output = opening.output
    paper.stream.open(files.load(paper, file))
    paper.run()
    environments.check_all_ended(paper)
    if paper.in_preamble:
        raise InvalidInput(rf"{paper.site.place}: The file ends before \begin{{document}}.")

    title = paper.text_of(paper.title or [])
    links = Links(paper)
    statements = links.statements()
    title = plain(links.resolved(title), keep_math=True)
    return Manuscript(title or None, statements, tuple(paper.warnings))
