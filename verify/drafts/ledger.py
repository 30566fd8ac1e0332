"""The one file of a draft's folder that is ours: its statements, and what each was encoded from."""

import re
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from instances.errors import InvalidInput
from instances.limits import MAX_JSON_BYTES, read_json_bytes
from verify.claims.results import Numbered, Record

LEDGER = "rlverify-draft.json"
_KEY = re.compile(r"[a-z][a-z0-9_]{0,99}")


class Entry(Record):
    """A statement as it was last read. Its id, and those that it uses, lack the folder's name."""

    statement: Numbered
    wording: str
    """Its text, with macros expanded and labels in place of the numbers that it refers to."""
    encoded: dict[str, str] = Field(default_factory=dict)
    """The wordings that its file was written for: its own, and those of its assumptions."""
    stub: str | None = None
    """The digest of its file as `init` wrote it."""

    @property
    def key(self) -> str:
        """The stem of its file, and the last part of its id."""
        return self.statement.id


class Ledger(Record):
    """The stored form of `LEDGER`."""

    format: Literal[1]
    tex: str
    """The paper's main file, from the folder."""
    entries: list[Entry]

    @model_validator(mode="after")
    def _require_keys(self) -> Self:
        keys = {entry.key for entry in self.entries}
        if len(keys) < len(self.entries) or not all(map(_KEY.fullmatch, keys)):
            raise ValueError("each statement needs an id of its own, such as lemma_gap")
        if not all(keys.issuperset(entry.statement.uses) for entry in self.entries):
            raise ValueError("a statement uses one that is not listed")
        return self


def is_a_draft(folder: Path) -> bool:
    """Say whether `init` wrote this folder."""
    return (folder / LEDGER).is_file()


def default_folder(tex: Path) -> Path:
    """Return where the claims of a paper go, unless `--out` says otherwise."""
    stem = re.sub(r"\W+", "_", tex.stem).strip("_") or "paper"
    return tex.with_name(f"{stem}_claims")


def read_ledger(folder: Path) -> Ledger:
    """Read a folder's ledger, and raise `InvalidInput` if it is damaged."""
    try:
        return Ledger.model_validate_json(read_json_bytes(folder / LEDGER, MAX_JSON_BYTES))
    except ValidationError as error:
        first = error.errors()[0]
        where = f"{'.'.join(map(str, first['loc']))}: " if first["loc"] else ""
        raise InvalidInput(
            f"{folder / LEDGER} is damaged ({where}{first['msg']}); restore an earlier copy."
        ) from error
