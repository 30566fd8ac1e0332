"""Claims about tails and means that cannot be summed."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from instances.domains import Case, Domain, Space
from instances.errors import InvalidInput
from verify.claims.kinds import RandomEvent, RandomMean
from verify.claims.mutation import waiving
from verify.claims.over_domains import DomainClaim


@dataclass(eq=False)
class SampledClaim(DomainClaim):
    """A claim about a tail or a mean, which is judged from random draws."""

    supplied: ClassVar[tuple[str, ...]] = ("rng", "draws")

    @functools.cached_property
    def takes_draws(self) -> bool:
        """Whether one call makes many draws. Otherwise each call is one."""
        parameters = inspect.signature(self.function).parameters.values()
        return any(x.name == "draws" or x.kind is x.VAR_KEYWORD for x in parameters)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.takes_draws or "rng" in inspect.signature(self.function).parameters):
            raise InvalidInput(
                f"{self.function.__name__} is @sampled, so it takes `rng` as an argument, "
                "and makes no generator of its own."
            )

    def draw(self, case: Case, rng: np.random.Generator, draws: int) -> RandomEvent | RandomMean:
        """Call the function once."""
        supplied = {"rng": rng, "draws": draws} if self.takes_draws else {"rng": rng}
        with waiving(self.mutation):
            event = self.function(**self.space.arguments(case, self.inputs), **supplied)
        if not isinstance(event, RandomEvent | RandomMean):
            raise TypeError(
                "A sampled claim returns with_probability(level, at_most(lhs, rhs)) "
                "or in_expectation(at_most(lhs, rhs))."
            )
        return event


def sampled(**domains: Domain) -> Callable[[Callable[..., Any]], SampledClaim]:
    """Declare that a random inequality holds with its probability or in the mean, for all inputs.

    The function also takes `rng` and `draws`, and simulates that many independent datasets. One
    that returns `in_expectation` may leave out `draws`, and is then called once for each.

    The draws must be independent and come from `rng`. A mean that fails is an error if the function
    never used `rng`, or if one random number serves all its draws.

    The draws are floats. So a failure counts only if it exceeds 1e-9 of the sides, 2^-43 of the
    largest number that the claim handles, and what a nudge of the inputs' last bits does to the
    same draw.
    """
    space = Space(domains)
    return lambda function: SampledClaim(function, space).declare()
