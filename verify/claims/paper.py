"""A paper: the claims of one file, folder or installed package, and what is said of them all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from instances.errors import InvalidInput
from verify.claims.results import Draft

PAPER = "__rlverify_paper__"
"""The variable in which each module that was loaded for a paper finds it."""


@dataclass(frozen=True)
class Paper:
    name: str
    """The first part of the ids that its claims get by default."""
    root: Path
    """Its file or folder."""
    source: str | None
    """What a result stores to find it again; None where a claim's id is enough."""
    is_folder: bool = False
    title: str | None = None
    main: tuple[str, ...] = ()
    """The ids of its main theorems."""
    unchecked: Mapping[str, str] = field(default_factory=dict, hash=False)
    """What no claim covers, with the reason."""
    is_gallery: bool = False
    """Its statements come from many sources, so no one text prints them.

    They fail "as stated", and each `reading` cites a published correction. A repair is called ours
    only with `ours=True`.
    """
    citation: str | None = None
    """Its authors, title and venue."""
    statement_files: frozenset[Path] = frozenset()
    """If `init` wrote the folder, the file of each statement."""
    draft: Draft | None = field(default=None, hash=False)
    """Those statements, once its LaTeX has been read again."""

    def prefix_of(self, file: Path) -> str:
        """Return what the default id of a claim in this file begins with."""
        if not self.is_folder or not file.is_relative_to(self.root):
            return file.stem
        parts = file.relative_to(self.root).with_suffix("").parts
        return "/".join((self.name, *parts)).removesuffix("/__init__")

    def described_by(self, variables: Mapping[str, object], place: str) -> Self:
        """Return the paper with a module's `TITLE`, `CITATION`, `MAIN`, `UNCHECKED` and `GALLERY`.

        A lone file is described only if it has a title, since it may use the names otherwise.
        """
        if not self.is_folder and not isinstance(variables.get("TITLE"), str):
            return self
        title = variables.get("TITLE", self.name)
        main, unchecked = variables.get("MAIN", ()), variables.get("UNCHECKED", {})
        if not isinstance(title, str) or not title.strip():
            raise InvalidInput(f"{place}: TITLE is the paper's title, as a string.")
        if not isinstance(main, list | tuple) or not _are_texts(main):
            raise InvalidInput(f'{place}: MAIN is a list of ids, such as ["{self.name}/lemma-1"].')
        if not isinstance(unchecked, Mapping) or not _are_texts([*unchecked, *unchecked.values()]):
            raise InvalidInput(f"{place}: UNCHECKED is a dict from each statement to the reason.")
        citation = variables.get("CITATION")
        if not isinstance(citation, str | None):
            raise InvalidInput(f"{place}: CITATION is the authors, title and venue, as one string.")
        return replace(
            self,
            title=title,
            main=tuple(main),
            unchecked=dict(unchecked),
            is_gallery=variables.get("GALLERY") is True,
            citation=citation,
        )


def _are_texts(values: Sequence[object]) -> bool:
    return all(isinstance(value, str) for value in values)
