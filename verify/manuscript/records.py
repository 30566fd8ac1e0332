"""What is read from a paper's LaTeX."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["result", "assumption", "definition", "remark"]


@dataclass(frozen=True)
class Statement:
    """A theorem-like environment. One that is printed again later is still one statement."""

    name: str
    """As printed: "Lemma"."""
    number: str | None
    """As printed: "3.2", "A.1" or "2'"."""
    label: str | None
    title: str | None
    """The optional argument, expanded like the body."""
    kind: Kind
    latex: str
    """The body as written, less comments and its own label."""
    expanded: str
    """The body with the author's macros expanded and printed numbers in place of references."""
    unresolved: str
    """The same with its references left as labels, so that renumbering does not change it."""
    file: str
    """Relative to the paper's folder."""
    line: int
    uses: tuple[int, ...]
    """The indices of the statements that its body or its proof refers to."""


@dataclass(frozen=True)
class Manuscript:
    """A paper's statements in their order, and warnings, each of which begins with file:line."""

    title: str | None
    statements: tuple[Statement, ...]
    warnings: tuple[str, ...]
