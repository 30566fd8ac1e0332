"""What leaves for a terminal, a pipe or a page: UTF-8, with no control character of a user's."""

import contextlib
import io
import re
import sys
from collections.abc import Iterator
from typing import Any, TextIO, cast

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def printable(text: str) -> str:
    r"""Spell out control characters, as `\u001b`, which JSON and Python's strings read back."""
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


class _Guarded:
    """A text stream to which only printable text is written."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        self.stream.write(printable(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def unguarded(stream: TextIO) -> TextIO:
    """The stream itself, for our own colours and progress bar."""
    return stream.stream if isinstance(stream, _Guarded) else stream


@contextlib.contextmanager
def guarded_output() -> Iterator[None]:
    """Within it, whatever is printed is printable, and is encoded as UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    output, errors = (cast(TextIO, _Guarded(stream)) for stream in (sys.stdout, sys.stderr))
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
        yield
