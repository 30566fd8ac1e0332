"""What a proof is, as data. Nothing in it is believed: `rules` checks every part."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import Annotated, Literal, TypeAlias

from flint import fmpq, fmpq_mpoly
from pydantic import BaseModel, ConfigDict, Field

from instances.errors import Undecided
from verify.engine.checking.coefficients import Ratio
from verify.engine.checking.terms import MOST_BOUND, SORTS, Monomial, Term, sort_of
from verify.engine.checking.theory import Relation, Theory

Power: TypeAlias = Annotated[int, Field(ge=0, le=400)]
Positive: TypeAlias = Annotated[int, Field(gt=0)]
Index: TypeAlias = Annotated[int, Field(lt=MOST_BOUND * SORTS)]
Polynomial: TypeAlias = list[tuple[tuple[Power, ...], int, Positive]]
"""For each of its terms: the powers of the scalars, a numerator and a denominator."""
Coefficient: TypeAlias = tuple[Polynomial, Polynomial]
Formula: TypeAlias = list[tuple[Monomial, Coefficient]]


class Rejected(Undecided):
    """The certificate is no proof of the claim."""


class Part(BaseModel):
    """A part of a certificate, which never changes and has no field but its own."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Use(Part):
    """One line of a sum: a coefficient times the sum, `over` some indices, of weight by fact."""

    coefficient: Coefficient
    weight: Monomial = ()
    over: tuple[Index, ...] = ()
    fact: int | None = None
    """Its number; negative, from -1 down, for those of the argument's cases; None for 1 > 0."""
    at: tuple[tuple[int, Index], ...] = ()
    """The index that each variable of the fact takes."""


class Piece(Part):
    """A step of a proof in scalars. `calculus` says what each means."""

    by: Literal[
        "sign",
        "absurd",
        "split",
        "strip",
        "isolate",
        "monotone",
        "convex",
        "root",
        "branch",
        "solve",
    ]
    which: Annotated[int, Field(ge=0)] = 0
    way: int = 0
    at: tuple[int, Positive] | None = None
    then: tuple[Piece, ...] = ()

    @property
    def point(self) -> Fraction:
        if self.at is None:
            raise Rejected("a step lacks its point")
        return Fraction(*self.at)


class Argument(Part):
    """A proof of one statement. `rules` says what each kind means."""

    by: Literal["sum", "cases", "both", "times", "squares", "absurd", "intervals", "expansion"]
    uses: tuple[Use, ...] = ()
    formula: Formula = []
    pieces: Piece | None = None
    then: tuple[Argument, ...] = ()


class Lemma(Part):
    """That `statement relation 0` at every value of its free indices, with its proof."""

    statement: Formula
    relation: Relation
    argument: Argument
    induction: tuple[int, bool] | None = None
    """The variable, and whether the statement is assumed at the next step or at the one before."""


class Definition(Part):
    """A request for a new atom, or for a fact that holds of any operands."""

    make: Literal["name", "slack", "reciprocal", "log", "square", "tangent", "adjoint"]
    of: tuple[Formula, ...]


class Certificate(Part):
    """A proof of one graph."""

    scalars: tuple[str, ...] = ()
    """The inputs that go into the coefficients. The others are atoms."""
    named: tuple[Annotated[int, Field(ge=0)], ...] = ()
    """The nodes that get an atom of their own, by their places in `checker.nodes_of`."""
    answers: dict[int, tuple[Lemma | Definition, ...]] = {}
    """What is offered at each of the checker's questions, by its number."""


def written(x: Term) -> Formula:
    """Return a term as a certificate stores it."""
    return [(monomial, written_coefficient(c)) for monomial, c in x.parts.items()]


def written_coefficient(c: Ratio) -> Coefficient:
    """Return a coefficient as a certificate stores it."""

    def listed(x: fmpq_mpoly) -> Polynomial:
        return [(tuple(map(int, powers)), int(k.p), int(k.q)) for powers, k in x.terms()]

    return listed(c.top), listed(c.bottom)


def coefficient_of(theory: Theory, given: Coefficient) -> Ratio:
    """Return a stored coefficient, or raise `Rejected` if it may have a pole."""
    ring = theory.region.ring
    if any(len(powers) != ring.nvars() for part in given for powers, _, _ in part):
        raise Rejected("a coefficient has other scalars than the claim")
    top, bottom = (ring.from_dict({powers: fmpq(p, q) for powers, p, q in part}) for part in given)
    if bottom.is_zero() or not theory.region.is_finite(c := Ratio(top, bottom)):
        raise Rejected("a coefficient may have a pole")
    return c


def require_members(theory: Theory, indices: Iterable[int]) -> None:
    """Reject an index unless its sort has a member at every size, as the algebra assumes."""
    if any(k >= theory.sorts or theory.region.ranges[k][0] < 1 for k in map(sort_of, indices)):
        raise Rejected("an index runs over no axis of the claim")


def checked(theory: Theory, monomial: Monomial) -> Monomial:
    """Return a monomial if its atoms exist and its indices have the sorts of their axes."""
    for number, *at in (factor or (0,) for factor in monomial):
        sorts = theory.atoms[number].variables if 0 < number < len(theory.atoms) else None
        if sorts is None or list(map(sort_of, at)) != list(map(sort_of, sorts)):
            raise Rejected("a factor is none of the claim's")
        if any(i >= MOST_BOUND * SORTS for i in at):
            raise Rejected("an index is out of range")
        require_members(theory, at)
    return monomial


def term_of(theory: Theory, formula: Formula) -> Term:
    """Return a stored formula as a term, or raise `Rejected` if it is none of this theory's."""
    parts = (theory.product(checked(theory, m)) * coefficient_of(theory, c) for m, c in formula)
    return sum(parts, theory.zero)
