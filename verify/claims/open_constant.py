"""Bounds of the form lhs <= C rhs, with a universal constant C that is not given."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from instances.domains import Domain, Space
from instances.domains.discrete import Picks, Whole
from instances.errors import InvalidInput
from verify.claims.comparisons import Comparison, comparisons_in
from verify.claims.mutation import Mutation, waiving
from verify.claims.searched import SearchedClaim

FEWEST_POINTS = 4


@dataclass(frozen=True)
class Family:
    """An author's family of inputs, as `@along` declares it."""

    build: Callable[[Any], Mapping[str, Any]]
    variable: str
    points: Sequence[Any]
    towards: Any
    needs: Callable[[Any], Any] | None

    @property
    def label(self) -> str:
        return self.build.__name__.replace("_", " ")


@dataclass(eq=False)
class OpenConstantClaim(SearchedClaim):
    """A bound that holds up to a universal constant."""

    families: list[Family] = field(default_factory=list)

    def _require_domain(self, name: str) -> None:
        if self.space.domains:  # with none, the families give every input
            super()._require_domain(name)

    def within(self, regime: str) -> Self:
        """The claim on a part of its domain, without the families, which need not lie in it."""
        part = super().within(regime)
        part.families = []
        return part

    def mutated(self, mutation: Mutation, function: Callable[..., Any] | None = None) -> Self:
        """The claim with one change, and so without its families' formulas."""
        mutant = super().mutated(mutation, function)
        mutant.families = [replace(family, needs=None) for family in self.families]
        return mutant

    def inputs_at(self, family: Family, x: Any) -> dict[str, Any]:
        """The claim's arguments at one point of a family, which may give an MDP by its parts."""
        taken, given = inspect.signature(self.function).parameters, dict(family.build(x))
        in_parts = {name.partition(".")[0] for name in self.space.tables.keys() & given} - {*given}
        parts = {name: np.asarray(x) for name, x in given.items() if "." in name}
        given |= self.space.arguments(parts, in_parts)
        for name, table in self.space.domains.items():
            if isinstance(table, Picks) and name in given:
                given[name] = table.given(name, given[name], given)
            elif isinstance(table, Whole) and name in given:
                given[name] = table.given(name, given[name])
        return {name: value for name, value in given.items() if name in taken}

    def compare_at(self, family: Family, x: Any) -> list[Comparison]:
        """Return the claim's conclusion at one point of a family."""
        with waiving(self.mutation):
            return comparisons_in(self.function(**self.inputs_at(family, x)))


def up_to_a_constant(**domains: Domain) -> Callable[[Callable[..., Any]], OpenConstantClaim]:
    """Declare that `at_most(lhs, rhs)` holds once rhs is multiplied by one constant."""
    space = Space(domains)
    return lambda function: OpenConstantClaim(function, space).declare()


def along(
    build: Callable[[Any], Mapping[str, Any]],
    *,
    towards: Any = math.inf,
    needs: Callable[[Any], Any] | None = None,
    **parameter: Sequence[Any],
) -> Callable[[OpenConstantClaim], OpenConstantClaim]:
    """Measure the constant along a family, as in `@along(chains, H=[2, 4, 8, 16])`.

    `build` takes the parameter, as an exact number, and returns the claim's arguments. The bound is
    refuted if lhs / rhs diverges `towards` 0 or infinity: by a run on an infinitesimal or, where
    that is undecided, by `needs`, the ratio as a sympy formula in the parameter.

    Without a formula, each `Box` and `Size` must stay in its opened range. With no known limit, a
    slope above 0.1 leaves the bound inconclusive, for the reason `grows`.
    """
    if len(parameter) != 1 or len(set(*parameter.values())) < FEWEST_POINTS:
        raise InvalidInput(f"@along takes one parameter with at least {FEWEST_POINTS} values.")
    ((variable, points),) = parameter.items()
    if towards not in (0, math.inf) or min(points) <= 0:
        raise InvalidInput(f"{variable} takes positive values, and tends towards 0 or math.inf.")

    def attach(target: OpenConstantClaim) -> OpenConstantClaim:
        if not isinstance(target, OpenConstantClaim):
            raise InvalidInput("@along goes above @up_to_a_constant, or above one of its twins.")
        ordered = sorted(points, reverse=towards == 0)
        target.families.insert(0, Family(build, variable, ordered, towards, needs))
        return target

    return attach
