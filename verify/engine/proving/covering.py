"""Which graphs a proof needs: one for all sizes if it traces, and else one for each listed size."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Literal, TypeAlias, cast

from pydantic import Field

from instances.domains import Box, Sizes, Space
from instances.errors import Undecided
from verify.claims import OpenConstantClaim, SearchedClaim
from verify.engine.checking.certificates import Certificate, Part, Positive
from verify.engine.checking.checker import Subject, check
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.evaluating.tracing import trace
from verify.engine.graph.building import number
from verify.engine.graph.lengths import Length, in_shape
from verify.engine.graph.operations import apply
from verify.engine.proving.points import misreading, points_of_graph
from verify.engine.searching.examine import Examiner

Way: TypeAlias = Literal["open", "apart", "listed"]
"""A size is left open; or so, but with its least value apart; or takes each declared value."""
Cover: TypeAlias = Mapping[str, Way]

LISTED: Way = "listed"
MOST_GRAPHS = 64
_MOST_SIZES = 6
_NEARLY_ONE = Fraction(9, 10)


class Derivation(Part):
    """A whole proof, as it is stored: a certificate for each graph of a cover."""

    cover: dict[str, Way] = Field(default_factory=dict)
    certificates: tuple[Certificate, ...]
    below_one: tuple[str, ...] = ()
    constant: tuple[Positive, Positive] | None = None


def covers(space: Space) -> Iterator[Cover]:
    """Yield the ways to cover the sizes, those that leave more of them open first."""
    names = list(space.sizes)
    everything: dict[str, Way] = dict.fromkeys(names, "open")
    yield everything
    for name in (name for name in names if space.sizes[name].low < 2):
        yield everything | {name: "apart"}
    for count in range(1, len(names) + 1) if len(names) <= _MOST_SIZES else [len(names)]:
        for listed in itertools.combinations(names, count):
            yield everything | dict.fromkeys(listed, "listed")


def _values(space: Space, name: str, way: Way) -> Sequence[int]:
    size = space.sizes[name]
    if way == "listed":
        return range(size.low, size.high + 1)
    return [size.low] * (way == "apart") + [in_shape(Length(name, size.low + (way == "apart")))]


def count_of(space: Space, cover: Cover) -> int:
    """Return how many graphs a cover needs."""
    return math.prod(len(_values(space, name, way)) for name, way in cover.items())


def sizes_of(space: Space, cover: Cover) -> Iterator[Sizes]:
    """Yield the sizes of each graph, the smallest first."""
    for picks in itertools.product(*(_values(space, name, cover[name]) for name in space.sizes)):
        yield dict(zip(space.sizes, picks, strict=True))


def discounts_of(space: Space, least: Fraction | int = _NEARLY_ONE) -> tuple[str, ...]:
    """List the scalars that may be discounts, by their roles or by ranges that end just below 1."""
    roles = space.roles()
    return tuple(
        name
        for name, x in space.tables.items()
        if type(x) is Box and not x.axes and 0 <= x.low < x.high < 1
        if roles.get(name) == "discount" or x.high >= least
    )


def subject_of(claim: SearchedClaim, sizes: Sizes, constant: Fraction | None) -> Subject:
    """Trace what is to be proved. An open constant is put in, and must serve every discount."""
    graph, space = trace(claim, sizes, for_proof=True), exact_version(claim).space
    if any(each.kind == "induction" for each in graph.conclusions):
        raise Undecided("it is an induction of the author's, which polynomials check")
    if constant is None:
        return Subject(graph, space, sizes)
    bounds = tuple(
        replace(x, right=apply("mul", number(constant), x.right)) for x in graph.conclusions
    )
    return Subject(replace(graph, conclusions=bounds), space, sizes, _opened(claim, space))


def _opened(claim: SearchedClaim, space: Space) -> tuple[str, ...]:
    """List the inputs that an open constant must serve up to 1. No other end can be opened."""
    openings, discounts = claim.openings(space), discounts_of(space, 0)
    for name, end in (*openings.below.items(), *openings.above.items()):
        box = cast(Box, space.tables[name])
        if end not in (box.low, box.high) and not (end == 1 and name in discounts):
            raise Undecided(f"it does not take {name} beyond its declared range")
    return tuple(name for name in openings.discounts if name in discounts)


def check_again(claim: SearchedClaim, derivation: Derivation) -> str:
    """Return what a stored derivation proves of the claim today, or raise `Undecided`."""
    space, cover = exact_version(claim).space, derivation.cover
    if set(cover) != set(space.sizes) or count_of(space, cover) != len(derivation.certificates):
        raise Undecided("the claim's sizes are not those of the proof")
    if isinstance(claim, OpenConstantClaim) != (derivation.constant is not None):
        raise Undecided("the claim is of another kind than the proof")
    constant = Fraction(*derivation.constant) if derivation.constant else None
    subjects = [subject_of(claim, sizes, constant) for sizes in sizes_of(space, cover)]
    for subject, certificate in zip(subjects, derivation.certificates, strict=True):
        widened = (x for x in derivation.below_one if x not in subject.below_one)
        check(replace(subject, below_one=(*subject.below_one, *widened)), certificate)
    points = points_of_graph(claim, subjects, constant)
    concludes = any(x.graph.conclusions for x in subjects)
    if not concludes and all(point.sides is None for point in points):
        raise Undecided("no size is admissible")
    if fault := misreading(Examiner(claim), points):
        raise Undecided(fault)
    return scope_of(space, derivation)


def scope_of(space: Space, derivation: Derivation) -> str:
    """Say what a proof covers, in a few words."""
    ends: dict[str, list[str]] = {}
    for name, size in space.sizes.items():
        if derivation.cover[name] != "listed":
            ends.setdefault(f"≥ {size.low}", []).append(name)
    every = [f"{', '.join(names)} {end}" for end, names in ends.items()]
    for name in derivation.below_one:
        low = cast(Box, space.tables[name]).low
        every.append(f"{_decimal(low)} ≤ " * (low != 0) + f"{name.rpartition('.')[2]} < 1")
    parts = [f"all {'; '.join(every)}"] * bool(every)
    for name, size in space.sizes.items():
        if derivation.cover[name] == "listed":
            parts.append(
                f"{name} = {size.low}"
                if size.low == size.high
                else f"{size.low} ≤ {name} ≤ {size.high}"
            )
    constant = (
        f", with the constant {Fraction(*derivation.constant)}" if derivation.constant else ""
    )
    return ("; ".join(parts) or "every input") + constant


def _decimal(x: Fraction) -> str:
    """Write a number as a short decimal if that is exact, and else as a fraction."""
    return short if Fraction(short := f"{float(x):g}") == x else str(x)
