"""Identities and inequalities over a domain of inputs."""

from __future__ import annotations

import contextlib
import copy
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any, Self, TypeVar

from instances.arithmetic import Exact
from instances.domains import Case, Domain, Space
from instances.domains.regime import within
from instances.errors import InvalidInput, OutOfScope
from verify.claims.base import About, require, require_flags, require_texts
from verify.claims.comparisons import Comparison, Inadmissible, comparisons_in
from verify.claims.factors import Factor, multiplied
from verify.claims.mutation import waiving
from verify.claims.openings import Limits, Openings, openings_of
from verify.claims.over_domains import DomainClaim, Function
from verify.claims.steps import STEP, hearing_steps

_AS_IT_IS = contextlib.nullcontext()


@dataclass(frozen=True)
class Settings:
    """How a claim may be checked; `settings` explains each field."""

    batched: bool = False
    exact_only: bool = False
    budget: float = 1
    prove_up_to: Mapping[str, int] | None = None
    tiny_violations: bool = False
    algebraic: bool = False
    witness_where: str | None = None
    limits: Limits | None = None


@dataclass(eq=False)
class SearchedClaim(DomainClaim):
    """A claim that is searched for a counterexample, and then given to the provers."""

    settings: Settings = field(default_factory=Settings)
    examples: list[Mapping[str, Any]] = field(default_factory=list)
    regime: str | None = field(default=None, kw_only=True)
    declared: Space | None = field(default=None, kw_only=True)
    """Its whole domain, if a regime has narrowed it."""

    step: tuple[SearchedClaim, str] | None = field(default=None, kw_only=True)
    """If it stands for a step of another claim: that one, and the step's place or "" for all."""
    scaled: tuple[SearchedClaim, tuple[Factor, ...]] | None = field(default=None, kw_only=True)
    """If it is another claim with a larger right side: that one, and the factors."""

    @property
    def id(self) -> str:
        return f"{self.step[0].id}{STEP}{self.step[1]}" if self.step else super().id

    def at_step(self, place: str) -> Self:
        """The claim that says what this one states with `have` at a place, or with "" at any."""
        part = copy.copy(self)
        part.step, part.twins, part.examples = (self, place), [], []
        part.about, part.settings = About(), replace(self.settings, witness_where=None)
        return part

    def times(self, factors: Iterable[Factor]) -> Self:
        """The claim with its right side multiplied by these factors."""
        other = copy.copy(self)
        other.scaled, other.twins, other.examples = (self, tuple(factors)), [], []
        other.settings = replace(self.settings, batched=False)
        return other

    def openings(self, space: Space | None = None) -> Openings:
        """The ends of its domain, or of a copy's, that a constant must serve beyond."""
        return openings_of(self.declared or space or self.space, self.settings.limits, self.regime)

    def within(self, regime: str) -> Self:
        """The claim on a part of its domain, without its twins and examples."""
        part = copy.copy(self)
        part.space, part.twins, part.examples = within(self.space, regime), [], []
        part.declared = self.declared or self.space
        part.regime = f"{self.regime}, {regime}" if self.regime else regime
        part.settings = replace(self.settings, witness_where=None)
        return part

    def compare(self, case: Case) -> list[Comparison]:
        """The conclusion on a case, in whichever arithmetic the case is."""
        if self.scaled is not None:
            plain, factors = self.scaled
            return [multiplied(each, factors, case) for each in plain.compare(case)]
        if self.step is None:
            return self._conclusion(case)
        steps = [each for place, each in self.steps_at(case) if self.step[1] in (place, "")]
        if not steps:
            raise Inadmissible
        return steps

    def steps_at(self, case: Case) -> list[tuple[str, Comparison]]:
        """What it states with `have` on a case, each after its place."""
        steps: list[tuple[str, Comparison]] = []
        with hearing_steps(lambda place, each: steps.append((place, each))):
            self._conclusion(case)
        return steps

    def _conclusion(self, case: Case) -> list[Comparison]:
        try:
            with waiving(self.mutation) if self.mutation else _AS_IT_IS:
                return comparisons_in(self.function(**self.space.arguments(case, self.inputs)))
        except OutOfScope:
            raise Inadmissible from None

    def _variant(self, function: Function, space: Space) -> Self:
        return type(self)(function, space, self.settings, parent=self)


def claim(**domains: Domain) -> Callable[[Function], SearchedClaim]:
    """Declare that a function's conclusion holds for all inputs in their domains.

    The function receives the inputs that it names, sizes included. They are copies, so it may write
    to them. At their largest sizes they may have 1,000,000 entries in all. A function whose sides
    change between calls is never refuted.

    It returns a comparison such as `at_most(lhs, rhs)`, or returns or yields several in a tuple,
    list or dict. An empty one skips the case. For a condition that has no sides, return
    `equal(int(condition), 1)`, on which the search cannot climb.

    A domain of sizes alone is enumerated, if it fits the budget. A case that holds only by dividing
    by zero then leaves the claim supported, and not proved.
    """
    space = Space(domains)
    return lambda function: SearchedClaim(function, space).declare()


Searched = TypeVar("Searched", bound=SearchedClaim)


def _searched(target: Any, decorator: str) -> SearchedClaim:
    if isinstance(target, DomainClaim) and not isinstance(target, SearchedClaim):
        raise InvalidInput(f"A @sampled claim takes no @{decorator}: remove that line.")
    if not isinstance(target, SearchedClaim):
        raise InvalidInput(f"@{decorator} goes on the line above @claim.")
    return target


def settings(
    *,
    batched: bool = False,
    exact_only: bool = False,
    budget: float = 1,
    prove_up_to: Mapping[str, int] | None = None,
    tiny_violations: bool = False,
    algebraic: bool = False,
    witness_where: str | None = None,
    limits: Limits | None = None,
) -> Callable[[Searched], Searched]:
    """Say how a claim, and the twins declared after it, may be checked.

    batched: the function also works on float arrays with a leading axis of cases. Only a claim
        that cannot be traced gains by it.
    exact_only: skip floats, for a claim that hinges on exact zeros. It gets a 25th as many cases.
    budget: a factor on the number of cases.
    prove_up_to: the largest sizes at which to prove an identity, if not the domain's own.
    tiny_violations: let a violation count however small it is.
    algebraic: also run it on sympy's symbols and matrices, for a proof at every value and size.
    witness_where: a regime, such as "gamma >= 0.9", in which a counterexample should lie.
    limits: for an O(.) bound, what inputs tend to, as in {"eps": 0}; None keeps one in its range.
    """
    require_flags(
        "settings",
        batched=batched,
        exact_only=exact_only,
        tiny_violations=tiny_violations,
        algebraic=algebraic,
    )
    require_texts("settings", witness_where=witness_where)
    is_number = isinstance(budget, Real | Exact)  # in the exact copy, a decimal is an `Exact`
    require(is_number and 0 < budget < math.inf, "The budget", budget, "a positive factor")
    highs = {} if prove_up_to is None else prove_up_to
    whole = isinstance(highs, Mapping) and all(isinstance(x, Integral) for x in highs.values())
    require(whole, "In @settings, prove_up_to", highs, 'a dict of sizes such as {"H": 4}')
    named = limits is None or (isinstance(limits, Mapping) and set(map(type, limits)) <= {str})
    require(named, "In @settings, limits", limits, 'a dict such as {"eps": 0, "gamma": None}')

    def apply(target: Searched) -> Searched:
        sizes = _searched(target, "settings").space.sizes
        for name, limit in highs.items():
            if name not in sizes or not sizes[name].low <= limit <= sizes[name].high:
                raise InvalidInput(f"prove_up_to has {name}={limit}, which is outside the domain.")
        if witness_where is not None:
            within(target.space, witness_where)
        openings_of(target.space, limits)
        target.settings = Settings(
            batched, exact_only, budget, prove_up_to, tiny_violations, algebraic, witness_where,
            limits,
        )  # fmt: skip
        return target

    return apply


def example(**inputs: Any) -> Callable[[SearchedClaim], SearchedClaim]:
    """Add a known instance, which every run evaluates afresh. Give every size and table."""

    def apply(target: SearchedClaim) -> SearchedClaim:
        _searched(target, "example").space.read(inputs)
        target.examples.append(inputs)
        return target

    return apply
