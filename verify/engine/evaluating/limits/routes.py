"""Running a claim's exact copy along a family: on germs for its limit, and on numbers as a check."""

from collections.abc import Sequence
from dataclasses import dataclass

from instances.arithmetic import Exact, lift, precision
from instances.arithmetic.germs import Germ
from instances.domains import Ball, Box, Simplex, Space
from instances.domains.base import Table
from instances.errors import InvalidInput, Undecided
from verify.claims import OpenConstantClaim, SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.openings import Openings
from verify.claims.templates import Scaling, Template
from verify.engine.evaluating.certify import exact_space
from verify.engine.evaluating.crosscheck import INADMISSIBLE, Reading, crosscheck
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.evaluating.limits.homogeneous import sides_by_recurrence
from verify.engine.evaluating.limits.leading import Sides, greatest_ratio
from verify.engine.evaluating.metering import TooCostly, metered


def scaling_of(table: Table) -> Scaling:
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

    def ratio_at(self, n: int, most_work: float) -> float:
        """Return lhs / rhs at t = 1/n, exactly and held to NumPy. Raises `Undecided`.

        If the hypotheses fail there, or a side is not positive, it is 0.
        """
        version, t = exact_version(self.claim), lift(1) / n
        try:
            with precision(), metered(most_work):
                _check_members(self.template, version.space, self.claim.openings(version.space), t)
                case = self.template.at(t, n)
                try:
                    comparisons = version.compare(self.template.at(t, n))
                except Inadmissible:
                    comparisons, sides = [], INADMISSIBLE
                else:
                    sides = Reading.of(lambda: comparisons)
            if version is not self.claim:
                with precision():
                    crosscheck(self.claim, case, sides)
            with precision():
                ratio = greatest_ratio(comparisons)
        except TooCostly:
            raise Undecided("it takes too long in exact arithmetic") from None
        except Undecided:
            raise
        except (Exception, SystemExit) as error:
            raise Undecided(str(error)) from error
        return 0 if ratio is None else min(ratio.approximate(), 1e300)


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
        return {}, version.compare_at(family, x)
