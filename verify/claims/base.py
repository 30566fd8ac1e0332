"""What every kind of claim has: an id, a statement, an expectation, and twins."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from instances.errors import InvalidInput

DECLARED = "__rlverify_claims__"
"""The list in which a module's claims gather, including those whose names were used again."""


@dataclass(frozen=True)
class About:
    id: str | None = None
    statement: str | None = None
    """LaTeX."""
    reading: str | None = None
    """How the text was read."""
    expect: Literal["stands", "refuted"] = "stands"
    formulas: Callable[[], Sequence[tuple[str, str]]] | None = None
    """The derived closed forms that the claim tests, as (name, LaTeX)."""
    uses: Sequence[str] = ()
    """The ids that its proof rests on."""
    ours: bool = False
    """It is not the paper's statement, but a repair, a sharper form or an observation of ours."""
    note: str | None = None
    """A slip in the text that has one obvious reading."""
    consequence: str | None = None
    """For an erratum: the witness, the repair, and whether the theorem survives."""


@dataclass(eq=False)
class Claim:
    function: Callable[..., Any]
    about: About = field(default=About(), kw_only=True)
    parent: Claim | None = field(default=None, kw_only=True)
    twins: list[Claim] = field(default_factory=list, kw_only=True)

    def __post_init__(self) -> None:
        if not inspect.isfunction(self.function):
            raise InvalidInput(f"A claim decorates a plain function, and {self.function!r} is not.")

    def declare(self) -> Self:
        self.function.__globals__.setdefault(DECLARED, []).append(self)
        return self

    @property
    def in_catalogue(self) -> bool:
        return self.function.__module__.startswith("verify.catalogue.")

    @property
    def file(self) -> Path:
        return Path(self.function.__code__.co_filename)

    @property
    def id(self) -> str:
        name = self.function.__name__
        if self.parent is not None:
            return f"{self.parent.id}/twin/{name.replace('_', '-') if self.in_catalogue else name}"
        return self.about.id or f"{self.file.stem}/{name}"

    @property
    def summary(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def expect(self) -> Literal["stands", "refuted"]:
        return "refuted" if self.parent is not None else self.about.expect

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)


AnyClaim = TypeVar("AnyClaim", bound=Claim)


def about(
    id: str,
    statement: str | None = None,
    *,
    reading: str | None = None,
    expect: Literal["stands", "refuted"] = "stands",
    formulas: Callable[[], Sequence[tuple[str, str]]] | None = None,
    uses: Sequence[str] = (),
    ours: bool = False,
    note: str | None = None,
    consequence: str | None = None,
) -> Callable[[AnyClaim], AnyClaim]:
    """Place a claim in the catalogue."""

    def describe(claim: AnyClaim) -> AnyClaim:
        claim.about = About(id, statement, reading, expect, formulas, uses, ours, note, consequence)
        return claim

    return describe
