"""Telling rewritten code from the rest, and naming a place in it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

RUNTIME = "__exact__"
"""The global through which rewritten code reaches the runtime; its classes carry it too."""


def is_rewritten(namespace: Mapping[str, Any]) -> bool:
    return RUNTIME in namespace


def line_of(file: str, line: int | None) -> str:
    return f"{Path(file).name if Path(file).is_file() else 'its cell'}, line {line}"
