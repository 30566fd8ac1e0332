"""What the iterative learners share: room for their iterates, and their result."""

import math
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from instances import InvalidInput, Mixture, Policy
from instances.arithmetic import UNSET, Array

MAX_POLICY_ENTRIES = 10**8


@dataclass(frozen=True, eq=False)
class Learned:
    """What a learner returns: its policy, and how well its steps were solved."""

    policy: Mixture
    """Uniform over the iterates."""
    gap: float
    """No step's objective was further than this above its minimum; infinite for a local method."""
    fallbacks: int = 0
    """How many steps went to the cone solver."""
    fit_outside_class: float = 0
    """For a linear class, how far the inner minimiser of Eq 3b ever left the class's range."""
    critics: Array = UNSET
    """For a `FiniteClass`, each iteration's critic: (K, H, S, A)."""
    rewards: Array = UNSET
    """And each iteration's reward."""

    @property
    def is_global(self) -> bool:
        return math.isfinite(self.gap)


def uniform_iterates(iterations: int, shape: tuple[int, int, int]) -> Array:
    """(iterations + 1, HSA): a flat policy for each iteration, and a spare for the last update."""
    most = MAX_POLICY_ENTRIES // math.prod(shape)
    if not isinstance(iterations, Integral) or not 1 <= iterations <= most:
        raise InvalidInput(
            f"The iterates are kept, so give `iterations` from 1 to {most:,}, not {iterations:,}."
        )
    return np.full((iterations + 1, math.prod(shape)), 1 / shape[2])


def mixture_of(iterates: Array, shape: tuple[int, int, int]) -> Mixture:
    """Return the uniform mixture of the iterates, without the spare last one."""
    K = len(iterates) - 1
    return Mixture(np.full(K, 1 / K), Policy(iterates[:K].reshape(K, *shape)))


def check_positive(**parameters: float) -> None:
    """Raise `InvalidInput` unless each parameter is positive and finite."""
    for name, value in parameters.items():
        if not 0 < value < math.inf:
            raise InvalidInput(f"{name} must be a positive number, not {value}.")
