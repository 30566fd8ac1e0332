"""High-probability claims whose tails cannot be summed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from instances.domains import Case, Domain, Space
from verify.claims.kinds import RandomEvent
from verify.claims.mutation import waiving
from verify.claims.over_domains import DomainClaim


@dataclass(eq=False)
class SampledClaim(DomainClaim):
    supplied: ClassVar[tuple[str, ...]] = ("rng", "draws")

    def draw(self, case: Case, rng: np.random.Generator, draws: int) -> RandomEvent:
        with waiving(self.mutation):
            event = self.function(**self.space.arguments(case, self.inputs), rng=rng, draws=draws)
        if not isinstance(event, RandomEvent):
            raise TypeError("A sampled claim returns with_probability(level, at_most(lhs, rhs)).")
        return event


def sampled(**domains: Domain) -> Callable[[Callable[..., Any]], SampledClaim]:
    """Declare that a random inequality holds with its stated probability, for all inputs.

    The function also takes `rng` and `draws`, and simulates that many independent datasets.
    """
    space = Space(domains)
    return lambda function: SampledClaim(function, space).declare()
