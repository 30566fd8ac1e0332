"""Telling a file that is as we wrote it from one that was edited, or that was never ours.

Each page, figure and counterexample ends in a digest of the rest of it, so the answer survives a
copy, a commit and a kill. A seal notices edits. It is no signature: anyone can compute one.
"""

import contextlib
import hashlib
import json
import re
from enum import Enum, auto
from pathlib import Path

_FIELD = "digest"
_LAST_LINE = re.compile(r"\n(?:%|<!--) rlverify digest [0-9a-f]{64}(?: -->)?\n")


class Seal(Enum):
    INTACT = auto()
    BROKEN = auto()
    ABSENT = auto()


def digest(text: str) -> str:
    """Hash a text, alike for either kind of line ending, since git converts them."""
    return hashlib.sha256(text.replace("\r\n", "\n").encode()).hexdigest()


def sealed(text: str, suffix: str) -> str:
    """The text of a file with its digest added, as a field of JSON or else as a comment."""
    if suffix == ".json":
        fields = json.loads(text)
        fields[_FIELD] = _digest_of_fields(fields)
        return json.dumps(fields, indent=1, ensure_ascii=False) + "\n"
    comment = "% {}" if suffix == ".tex" else "<!-- {} -->"
    return f"{text}\n{comment.format(f'rlverify digest {digest(text)}')}\n"


def _digest_of_fields(fields: dict[str, object]) -> str:
    """Hash JSON fields, whatever their spacing and the order of their keys."""
    return digest(json.dumps(fields | {_FIELD: None}, sort_keys=True))


def seal_in(text: str, suffix: str) -> Seal:
    """Say whether a text has a digest, and whether that still fits it."""
    if suffix != ".json":
        if (line := _LAST_LINE.search(text)) is None:
            return Seal.ABSENT
        return Seal.INTACT if sealed(text[: line.start()], suffix) == text else Seal.BROKEN
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(text), dict) and _FIELD in fields:
            return Seal.INTACT if fields[_FIELD] == _digest_of_fields(fields) else Seal.BROKEN
    return Seal.ABSENT


def text_of(file: Path) -> str:
    """What a file holds; nothing for a link, a folder or whatever else we cannot have written."""
    with contextlib.suppress(OSError, UnicodeError):
        if file.is_file() and not file.is_symlink():
            return file.read_text(encoding="utf-8")
    return ""


def is_intact(file: Path) -> bool:
    """Say whether a file is still as it was sealed."""
    return seal_in(text_of(file), file.suffix) is Seal.INTACT
