"""The state of a reading: the machine, with what it has found of the paper so far."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from verify.manuscript.limits import MAX_GROUPS
from verify.manuscript.tex.conditionals import branch, is_foreign_conditional
from verify.manuscript.tex.machine import Machine, Meaning, Primitive
from verify.manuscript.tex.tokens import Place, Token, joined


@dataclass(eq=False)
class Passage:
    """A stretch of output. References and labels stand in it as LaTeX, to be resolved later."""

    role: Literal["statement", "proof", "heading", "text"]
    place: Place
    parent: "Passage | None" = None
    output: list[str] = field(default_factory=list)
    name: str = ""
    number: str | None = None
    title: str | None = None
    label: str | None = None
    latex: str = ""
    level: int = 0
    """Of a heading: 1 for a section, 2 for a subsection."""
    repeats: str | None = None
    """The macro with which thm-restate prints it again."""
    is_copy: bool = False
    """Whether it only marks where that macro does so."""
    has_own_number: bool = True
    """False if its number was given by hand, and not by a counter."""
    end: Callable[[], None] = lambda: None
    """Ends a statement that is open."""

    @property
    def text(self) -> str:
        return joined(self.output)


@dataclass(frozen=True)
class Target:
    """What a reference to a label prints."""

    name: str
    number: str


class Paper(Machine):
    """A machine that sorts its output into passages."""

    def __init__(
        self, primitives: dict[str, Primitive], left: dict[str, Meaning], folder: Path
    ) -> None:
        super().__init__(primitives, left)
        self.folder = folder
        self.bytes_read = self.files_read = self.statements_read = 0
        self.title: list[Token] | None = None
        self.in_preamble = False
        self.last_dollar = self.site
        self.owner = ""
        """The command whose argument a brace would now begin."""
        self.passages: list[Passage] = []
        self.open: list[Passage] = []
        """The statements and proofs that have begun and not ended, outermost first."""
        self.targets: dict[str, Target] = {}
        self.hooks: dict[str, list[Token]] = {}
        self.row_labels: list[str] = []
        """The labels in the row of a display, whose number is known only at its end."""

    def carry_out(self, token: Token) -> None:
        if token.is_command:
            self.owner = token.name
        elif self.owner and token.text.lstrip()[:1] not in "{}[*":
            self.owner = ""
        if token.name.startswith(r"\if") and is_foreign_conditional(self, token.name):
            branch(self, token, None)
        else:
            super().carry_out(token)

    def begin_passage(self, passage: Passage) -> None:
        if len(self.open) >= MAX_GROUPS:
            raise self.past(f"Statements and proofs nest deeper than the limit of {MAX_GROUPS}")
        passage.parent = self.open[-1] if self.open else None
        self.passages.append(passage)
        self.open.append(passage)
        self.output = passage.output

    def end_passage(self, passage: Passage) -> None:
        self.open.remove(passage)
        if not self.open:
            self.passages.append(Passage("text", self.site.place))
        self.output = (self.open or self.passages)[-1].output

    def aim_labels_at(self, name: str, number: str) -> None:
        """Say what the labels from here to the group's end refer to."""
        self.define("label name", name)
        self.define("label number", number)

    def in_statement(self) -> bool:
        return any(passage.role == "statement" for passage in self.open)
