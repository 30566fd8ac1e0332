"""The constant that a bound needs along its author's family, and its limit there."""

import dataclasses
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple, cast

import numpy as np

from instances.arithmetic import Exact, largest, lift, precision, ratio, to_exact, to_float
from instances.arithmetic.germs import Order
from instances.errors import Undecided
from verify.claims import OpenConstantClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.open_constant import Family
from verify.claims.results import DataTable, Divergence, Growth, Need
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.evaluating.limits.divergence import limit_along
from verify.engine.evaluating.limits.leading import Leading
from verify.engine.evaluating.limits.routes import OnAuthorsFamily
from verify.engine.judging.growth.courses import plain_number
from verify.engine.judging.growth.rows import exponent

_STEEP = 0.4
_BITS = 1024
_LARGEST_FLOAT = 10**308


class Followed(NamedTuple):
    """The constants along an author's family and, if they provably diverge, how fast."""

    growth: Growth
    family: Divergence | None = None
    needs: list[Need] = []  # noqa: RUF012


def follow(claim: OpenConstantClaim, index: int) -> Followed:
    """Measure a family at its points, and find its limit by a run on an infinitesimal.

    Where that run is undecided, the limit is that of the author's formula.
    """
    growth = _measured(claim, index)
    try:
        limit = limit_along(OnAuthorsFamily(claim, index))
    except Undecided:
        return Followed(growth)
    except Inadmissible:
        raise Undecided(f"“{growth.label}” misses a hypothesis beyond its listed points") from None
    if limit.guard is None:
        return _certified(growth, index, limit.leading)
    growth.limit = None
    return Followed(growth)


def _certified(growth: Growth, index: int, leading: Leading) -> Followed:
    growth.certified = True
    if not leading.diverges:
        value = leading.coefficient if leading.order == Order() else 0
        growth.limit = f"{value:.6g}" if growth.limit in (None, "oo") else growth.limit
        return Followed(growth)
    growth.limit, power, logs = "oo", str(leading.order.power), plain_number(leading.order.logs)
    family = Divergence(
        along=growth.label, position=index, power=power, logs=logs, coefficient=leading.coefficient,
        method="infinitesimal",
    )  # fmt: skip
    return Followed(
        growth, family, [Need(quantity=growth.variable, power=power, logs=logs, certified=True)]
    )


def on_divergence(growth: Growth) -> str:
    """Say which constants a diverging family needs, and how its divergence is known."""
    values = ", ".join(f"{y:.4g}" for y in growth.needed) or "above 1e308"
    why = "A formula that gives each of these tends to infinity."
    why = "A run on an infinitesimal proves that it diverges." if growth.certified else why
    way = f"As {growth.variable} grows along the family “{growth.label}”"
    return f"{way}, the constant must be {values}. {why}"


def on_growth(growth: Growth, least: float) -> str:
    """Say how a row that has no known limit rises."""
    row = ", ".join(f"{y:.4g}" for y in growth.needed)
    how = f"with {growth.variable}"
    if (growth.exponent or 0) > _STEEP:
        how = f"as {growth.variable} to the power {growth.exponent:.2f}"
    why = " The limit of the family's formula could not be established." * bool(growth.formula)
    return f"The constant must be at least {least:.4g}, and still grows {how}: {row}.{why}"


def _measured(claim: OpenConstantClaim, index: int) -> Growth:
    """The constant needed at each point of a family, and its limit if a formula gives one.

    Raises `Undecided` if the family's formula is not the ratio that the claim computes.
    """
    family, version = claim.families[index], _exact(claim)
    growth = Growth(
        label=family.label,
        summary=" ".join((family.build.__doc__ or "").split()),
        variable=family.variable if family.towards else f"1/{family.variable}",
        points=[],
        needed=[],
    )
    with precision(_BITS):
        points = _exact_points(family)
        measured = [_at(version, index, x) for x in points]
        needed = [point.needed for point in measured]
        if family.needs is not None:
            from verify.engine.judging.limits import checked_limit  # sympy is slow to import

            growth.formula, growth.limit = checked_limit(family, points, needed, _brief)
        for x, value in zip(points, needed, strict=True):
            point = lift(x) if family.towards else 1 / lift(x)
            # A result holds floats. Beyond them, only a formula's limit can speak for a point.
            if point < _LARGEST_FLOAT and value < _LARGEST_FLOAT:
                growth.points.append(float(to_float(point)))
                growth.needed.append(float(to_float(value)))
            elif growth.limit is None or (growth.limit != "oo" and value >= _LARGEST_FLOAT):
                where = f"{_brief(value)} at {growth.variable} = {_brief(point)}"
                raise Undecided(f"the constant needed is {where}, which is too large to record")
        sides = [(point.lhs, point.rhs) for point in measured]
        if len(growth.points) == len(sides) and all(_fits_a_float(x) for s in sides for x in s):
            growth.sides = [(float(to_float(lhs)), float(to_float(rhs))) for lhs, rhs in sides]
    growth.exponent = exponent(growth.points, growth.needed)
    return growth


def _fits_a_float(side: Exact | float) -> bool:
    size = abs(float(to_float(side)))
    is_zero = isinstance(side, Exact) and side.is_rational and side == 0
    return is_zero or 1 / _LARGEST_FLOAT < size < _LARGEST_FLOAT


def first_instance(claim: OpenConstantClaim, index: int) -> DataTable:
    """The claim's inputs at the first point of a family, and the constant that they need."""
    version = _exact(claim)
    family = version.families[index]
    with precision(_BITS):
        x = _exact_points(claim.families[index])[0]
        rows = [row for name, y in version.inputs_at(family, x).items() for row in _rows(name, y)]
        rows.append(["constant needed", _brief(_at(version, index, x).needed)])
    title = f"The family “{family.label}” at {family.variable} = {_brief(lift(x))}"
    return DataTable(title=title, columns=["input", "value"], rows=rows)


def _rows(name: str, value: object) -> Iterator[list[str]]:
    """An input as text, in one row, or in one for each of its parts if it is an MDP or the like."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {part.name: getattr(value, part.name) for part in dataclasses.fields(value)}
    if isinstance(value, list | tuple) and any(map(_has_parts, value)):
        value = {str(index): part for index, part in enumerate(value)}
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _rows(f"{name}.{key}", part)
    elif isinstance(value, np.ndarray):
        text = np.array2string(value, separator=", ", formatter={"all": _brief}, threshold=64)
        yield [name, " ".join(text.split())]
    else:
        yield [name, _brief(value)]


def _has_parts(value: object) -> bool:
    return dataclasses.is_dataclass(value) or isinstance(value, dict | np.ndarray)


def _brief(value: object) -> str:
    """A number as a short fraction, or else to nine digits; anything else as it prints."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_brief, value))}]"
    if not isinstance(value, Exact | Fraction | int):
        return str(getattr(value, "__name__", value))
    number = Exact(value)
    if number.is_rational and number.value.height_bits() <= 40:
        return str(value)
    return f"≈{number.ball.str(9, radius=False)}"


def _exact(claim: OpenConstantClaim) -> OpenConstantClaim:
    version = exact_version(claim)
    assert isinstance(version, OpenConstantClaim)
    return version


def _exact_points(family: Family) -> list[int | Exact]:
    return [
        int(x) if isinstance(x, int | np.integer) else cast(Exact, to_exact(x))
        for x in family.points
    ]


class _Point(NamedTuple):
    needed: Any
    lhs: Exact
    rhs: Exact


def _at(claim: OpenConstantClaim, index: int, x: Any) -> _Point:
    """Return the constant needed at a family's point, with the sides of the entry that needs it."""
    ratios = []
    sides: list[tuple[Exact, Exact]] = []
    try:
        comparisons = claim.compare_at(claim.families[index], x)
    except Inadmissible:
        raise Undecided(f"the family's point {x} misses a hypothesis") from None
    for comparison in comparisons:
        lhs, rhs = (lift(np.asarray(side)) for side in (comparison.lhs, comparison.rhs))
        if comparison.relation != "<=" or np.any(rhs < 0):
            raise Undecided("an open constant needs at_most(lhs, rhs), with rhs not negative")
        ratios += list(np.ravel(ratio(lhs * (lhs > 0), rhs)))
        sides += zip(*map(np.ravel, np.broadcast_arrays(lhs, rhs)), strict=True)
    if (needed := largest(np.array(ratios))) == math.inf:
        raise Undecided(f"a side is infinite, or the right one zero, at the family's point {x}")
    return _Point(needed, *sides[int(np.argmax([to_float(each) for each in ratios]))])
