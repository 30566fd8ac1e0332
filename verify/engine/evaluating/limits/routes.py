"""Running a claim's exact copy along a family: on germs for its limit, on numbers as a check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from instances.arithmetic import Exact, lift, precision
from instances.arithmetic.germs import Germ
from instances.domains import Ball, Box, Simplex, Space
from instances.domains.base import Table
from instances.domains.discrete import Whole
from instances.errors import InvalidInput, Undecided
from verify.claims import Comparison, OpenConstantClaim, SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.openings import Openings
from verify.claims.templates import Scaling, Template
from verify.engine.evaluating.certify import exact_space
from verify.engine.evaluating.crosscheck import INADMISSIBLE, Reading, crosscheck
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.evaluating.limits.homogeneous import sides_by_recurrence
from verify.engine.evaluating.limits.leading import Sides, entries_of, greatest_ratio
from verify.engine.evaluating.metering import TooCostly, metered


def scaling_of(table: Table) -> Scaling:
    """Return how a family's listed entries are scaled to lie in this domain."""
    return (
        "simplex" if isinstance(table, Simplex) else "ball" if isinstance(table, Ball) else "none"
    )


def _check_members(template: Template, space: Space, openings: Openings, t: Exact) -> None:
    for name, listed in template.listed_at(t).items():
        table = space.tables[name]
        for x in listed.flat:
            if isinstance(table, Simplex):
                is_inside = bool(x >= 0)
            else:
                is_inside = isinstance(table, Ball) or (
                    isinstance(table, Box) and openings.admits(name, table, x)
                )
            if isinstance(table, Whole):
                is_inside = is_inside and bool(x == table.wrap(x))
            if not is_inside:
                raise InvalidInput(f"the family takes {name} outside {table}.")


def check_fit(claim: SearchedClaim, template: Template) -> None:
    """Raise `InvalidInput` unless the family lies in the claim's opened domain for all small t."""
    space = exact_space(claim)
    openings = claim.openings(space)
    names = sorted([*template.sizes, *template.growing]), set(template.tables)
    if names != (sorted(space.sizes), set(space.tables)):
        raise InvalidInput("the family's inputs are not the claim's.")
    for name, size in space.sizes.items():
        if name in template.growing and name not in openings.sizes:
            raise InvalidInput(f"the family lets {name} grow, and the claim does not.")
        if name in template.sizes and not size.low <= template.sizes[name] <= size.high:
            raise InvalidInput(f"{name} is {template.sizes[name]}, which is outside {size}.")
    for name, table in space.tables.items():
        listing = template.tables[name]
        if (listing.axes, listing.scaling) != (table.axes, scaling_of(table)):
            raise InvalidInput(f"the family's {name} is not shaped as {table}.")
    with precision():
        _check_members(template, space, openings, Germ.power_of_t(1))


def _whole(t: Exact) -> Exact | int:
    """Return 1/t as a size takes it."""
    return 1 / t if t.varies else int(1 / t)


@dataclass(frozen=True)
class OnTemplate:
    """A family that the search found."""

    claim: SearchedClaim
    template: Template

    @property
    def checkpoints(self) -> Sequence[int]:
        """Values of log2(1/t) at which the claim can be run, and its leading term should show."""
        return () if self.template.has_growing_tables else (240, 6000)

    def sides(self, version: SearchedClaim, t: Exact) -> Sides:
        if t.varies and self.template.has_growing_tables:
            return sides_by_recurrence(version, self.template, t)
        case = self.template.at(t, _whole(t))
        return case, version.compare(case)

    def _compared_at(self, n: int, most_work: float) -> Sequence[Comparison]:
        """Return the conclusions at t = 1/n, held to NumPy; none if a hypothesis fails."""
        version, t = exact_version(self.claim), Exact(1) / n
        try:
            with metered(most_work):
                _check_members(self.template, version.space, self.claim.openings(version.space), t)
                try:
                    comparisons = version.compare(self.template.at(t, n))
                except Inadmissible:
                    comparisons, sides = [], INADMISSIBLE
                else:
                    sides = Reading.of(lambda: comparisons)
            if version is not self.claim:
                crosscheck(self.claim, self.template.at(t, n), sides)
            list(entries_of(comparisons))  # so that sides which do not fit raise here
        except TooCostly:
            raise Undecided("it takes too long in exact arithmetic") from None
        except Undecided:
            raise
        except (Exception, SystemExit) as error:
            raise Undecided(str(error)) from error
        return comparisons

    def ratio_at(self, n: int, most_work: float) -> float:
        """Return lhs / rhs at t = 1/n, exactly; 0 if it has none there. Raises `Undecided`."""
        with precision():
            ratio = greatest_ratio(self._compared_at(n, most_work))
        return 0 if ratio is None else min(ratio.approximate(), 1e300)

    def is_beyond_any_constant(self, n: int, most_work: float) -> bool:
        """Say whether, at t = 1/n, a left side is positive and its right side is not."""
        with precision():
            pairs = ((x, y) for _, x, y in entries_of(self._compared_at(n, most_work)))
            return any(
                isinstance(x, Exact) and isinstance(y, Exact) and x.value > 0 >= y.value
                for x, y in pairs
            )


@dataclass(frozen=True)
class OnAuthorsFamily:
    """One of the families that `@along` gave a claim."""

    claim: OpenConstantClaim
    index: int
    checkpoints = (240, 6000)

    def sides(self, version: SearchedClaim, t: Exact) -> Sides:
        assert isinstance(version, OpenConstantClaim)
        family = version.families[self.index]
        is_whole = all(isinstance(x, int) for x in self.claim.families[self.index].points)
        x = t if not family.towards else _whole(t) if is_whole else 1 / t
        if family.needs is None:  # a formula is its author's word that the family belongs
            self._check_ranges(version.space, family.build(x))
        return {}, version.compare_at(family, x)

    def _check_ranges(self, space: Space, given: Mapping[str, Any]) -> None:
        openings = self.claim.openings(space)
        for name, value in given.items():
            box, size = space.tables.get(name), space.sizes.get(name)
            is_inside = not size or (
                size.low <= value and (name in openings.sizes or value <= size.high)
            )
            if type(box) is Box:
                is_inside = all(openings.admits(name, box, x) for x in np.ravel(lift(value)))
            if not is_inside:
                raise Undecided(f"the family takes {name} outside {box or size}")
