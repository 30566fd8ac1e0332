"""What every kind of claim has: an id, a statement, an expectation, and twins."""

from __future__ import annotations

import inspect
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import numpy as np

from instances.errors import InvalidInput
from verify.claims.paper import PAPER, Paper
from verify.claims.results import Numbered

DECLARED = "__rlverify_claims__"
"""The list in which a module's claims gather, including those whose names were used again."""


def declared_in(variables: Mapping[str, object]) -> list[Claim]:
    """Return the claims that a module has declared, in order and without their twins."""
    claims = variables.get(DECLARED)
    return claims if isinstance(claims, list) else []


def one_spelling(claim_id: str) -> str:
    """Return an id with hyphens in the name of its twin, where underscores mean the same."""
    parent, twin, name = claim_id.rpartition("/twin/")
    return parent + twin + name.replace("_", "-") if twin else claim_id


def require(valid: bool, argument: str, value: object, wanted: str) -> None:
    """Raise `InvalidInput` for a decorator's argument, unless it is valid."""
    if not valid:
        raise InvalidInput(f"{argument} is {wanted}, not {reprlib.repr(value)}.")


def require_flags(decorator: str, **flags: object) -> None:
    """Raise `InvalidInput` unless each is True or False: the text "no" would count as true."""
    for name, flag in flags.items():
        valid = isinstance(flag, int | np.bool_) and flag in (True, False)
        require(valid, f"In @{decorator}, {name}", flag, "True or False")


def require_texts(decorator: str, **texts: object) -> None:
    """Raise `InvalidInput` unless each is a string or None."""
    for name, text in texts.items():
        require(isinstance(text, str | None), f"In @{decorator}, {name}", text, "a string")


@dataclass(frozen=True)
class About:
    """What `@about` says of a claim."""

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
    # The repr of the default About is part of Claim's released signature, so it omits the rest.
    severity: Literal["statement", "slip"] | None = field(default=None, repr=False)
    """Whether an erratum changes a numbered result's content or a theorem's bound, or does not."""
    cost: str | None = field(default=None, repr=False)
    """What an erratum costs, in one line."""
    same_as: str | None = field(default=None, repr=False)
    """The id of an erratum with the same cause, under which this one is counted."""
    in_proof: bool = field(default=False, repr=False)
    """What fails is a step in the proof of a numbered statement, and not that statement."""
    answer: str | None = field(default=None, repr=False)
    """The authors' best reply to an erratum, and the answer to it."""
    by_construction: bool = field(default=False, repr=False)
    """It is true by the way it is encoded, and so is no evidence."""
    definitions: str | None = field(default=None, repr=False)
    """Prose that defines what a witness needs to stand alone: symbols, the MDP, a family."""


@dataclass(eq=False)
class Claim:
    """A function that states something, with its description and its twins."""

    function: Callable[..., Any]
    about: About = field(default=About(), kw_only=True)
    parent: Claim | None = field(default=None, kw_only=True)
    twins: list[Claim] = field(default_factory=list, kw_only=True)

    def __post_init__(self) -> None:
        if not inspect.isfunction(self.function):
            raise InvalidInput(f"A claim decorates a plain function, and {self.function!r} is not.")
        if self.parent is not None and self.parent.parent is not None:
            first, twin = self.parent.parent.function.__name__, self.parent.function.__name__
            raise InvalidInput(f"{twin} is a twin, and takes none itself; write @{first}.twin.")
        self.paper: Paper | None = self.function.__globals__.get(PAPER)
        """None if its module was imported in the ordinary way, or is a notebook."""
        self.encodes: Numbered | None = None
        """The statement of a draft that it is about."""

    def declare(self) -> Self:
        """Add the claim to those of its module, and return it."""
        self.function.__globals__.setdefault(DECLARED, []).append(self)
        return self

    @property
    def in_catalogue(self) -> bool:
        """Whether it comes with rlverify. It is for callers: no check depends on it."""
        return self.file.is_relative_to(Path(__file__).resolve().parents[1])

    @property
    def file(self) -> Path:
        return Path(self.function.__code__.co_filename)

    @property
    def source(self) -> str | None:
        """The file or folder from which another process loads it; None if its id is enough."""
        return self.paper.source if self.paper else str(self.file)

    @property
    def id(self) -> str:
        """The id from `about`, or else its place and its name.

        In a folder, the twin of a claim that was given an id is spelt like such ids, with hyphens.
        """
        name, paper = self.function.__name__, self.paper
        if self.parent is not None:
            in_a_folder = paper.is_folder if paper else "." in (self.function.__module__ or "")
            twin = f"{self.parent.id}/twin/{name}"
            return one_spelling(twin) if in_a_folder and self.parent.about.id else twin
        return self.about.id or f"{paper.prefix_of(self.file) if paper else self.file.stem}/{name}"

    @property
    def summary(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def expect(self) -> Literal["stands", "refuted"]:
        return "refuted" if self.parent is not None else self.about.expect

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)


AnyClaim = TypeVar("AnyClaim", bound=Claim)


def name_after_its_file(claims: Sequence[Claim], paper: Paper, file: Path) -> None:
    """Give a statement's id to the claim in its file that has the file's name, or to the only one.

    The others are its steps and its repair, with ids below that one.
    """
    own = [claim for claim in claims if claim.file == file and claim.about.id is None]
    whole = [claim for claim in own if claim.function.__name__ == file.stem]
    others = [claim for claim in own if claim.function.__name__ != "repaired"]
    is_given = any(claim.about.id == paper.prefix_of(file) for claim in claims)
    for claim in whole or (others if len(others) == 1 and not is_given else []):
        claim.about = replace(claim.about, id=paper.prefix_of(file))


def _is_an_id(name: object) -> bool:
    return isinstance(name, str) and bool(name.strip("/ ")) and name.isprintable()


def _require_a_sound_erratum(given: About) -> None:
    """Raise `InvalidInput` unless the arguments that describe an erratum fit together."""
    valid = given.severity in (None, "statement", "slip")
    require(valid, "In @about, severity", given.severity, '"statement" or "slip"')
    valid = given.same_as is None or (_is_an_id(given.same_as) and given.same_as != given.id)
    require(valid, "In @about, same_as", given.same_as, "the id of another erratum")
    for name in ("severity", "cost", "same_as", "in_proof", "answer"):
        if getattr(given, name) and given.expect != "refuted":
            raise InvalidInput(f'In @about, {name} describes an erratum: add expect="refuted".')
    if given.severity == "statement" and not (given.same_as or (given.cost or "").strip()):
        raise InvalidInput('In @about, severity="statement" needs a cost: what is lost, in a line.')


def about(
    id: str | None = None,
    statement: str | None = None,
    *,
    reading: str | None = None,
    expect: Literal["stands", "refuted"] = "stands",
    formulas: Callable[[], Sequence[tuple[str, str]]] | None = None,
    uses: str | Sequence[str] = (),
    ours: bool = False,
    note: str | None = None,
    consequence: str | None = None,
    severity: Literal["statement", "slip"] | None = None,
    cost: str | None = None,
    same_as: str | None = None,
    in_proof: bool = False,
    answer: str | None = None,
    by_construction: bool = False,
    definitions: str | None = None,
) -> Callable[[AnyClaim], AnyClaim]:
    """Give a claim its id and say what it states.

    statement: the statement, in LaTeX.
    reading: how the text was read.
    uses: the id, or the ids, that its proof rests on. They make the report's graph.
    note: a slip of notation that has one obvious reading.
    definitions: prose that defines what a witness needs to stand alone, such as its symbols.
    formulas: a function that returns the closed forms that the claim tests, as (name, LaTeX).
    ours: it is a repair or a sharper form, and not the paper's statement. It counts towards a
        theorem's status only if it is a repair or is named in `uses`.
    by_construction: it is true by the way it is encoded, and is not counted as evidence.
    expect: "refuted" for an erratum, whose `ID/repaired` must then stand.
    consequence: an erratum's repair, and whether the theorem survives.

    Only an erratum may have these:

    severity: "statement" if it changes a numbered result or a theorem's bound, and "slip" if not.
    cost: what it costs, in one line. A "statement" needs it, unless it has `same_as`.
    same_as: the id of an erratum with the same cause. They count once, at the greater severity.
    in_proof: what fails is a step in the proof of the numbered statement, and not that statement.
    answer: the authors' best reply, and the answer to it.
    """
    require(id is None or _is_an_id(id), "In @about, the id", id, 'a name such as "paper/lemma-1"')
    require_texts("about", statement=statement, reading=reading, note=note, consequence=consequence)
    require_texts("about", cost=cost, answer=answer, definitions=definitions)
    require_flags("about", ours=ours, in_proof=in_proof, by_construction=by_construction)
    require(expect in ("stands", "refuted"), "In @about, expect", expect, '"stands" or "refuted"')
    wanted = "a function that returns (name, LaTeX) pairs"
    require(formulas is None or callable(formulas), "In @about, formulas", formulas, wanted)
    ids = tuple(uses) if isinstance(uses, Iterable) and not isinstance(uses, str) else (uses,)
    require(all(map(_is_an_id, ids)), "In @about, uses", uses, "an id or a list of ids")
    description = About(
        id,
        statement,
        reading,
        expect,
        formulas,
        ids,
        bool(ours),
        note,
        consequence,
        severity=severity,
        cost=cost,
        same_as=same_as,
        in_proof=bool(in_proof),
        answer=answer,
        by_construction=bool(by_construction),
        definitions=definitions,
    )
    _require_a_sound_erratum(description)

    def describe(claim: AnyClaim) -> AnyClaim:
        if not isinstance(claim, Claim):
            raise InvalidInput("@about goes above @claim, or whichever line declares the claim.")
        claim.about = description
        return claim

    return describe
