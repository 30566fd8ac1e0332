"""Markov policies, and mixtures that draw one of them for a whole episode."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from instances.arithmetic import Array, Entries, aligned, alike, table
from instances.errors import InvalidInput
from instances.probability.distributions import check_distributions, exact_distributions


@dataclass(frozen=True, eq=False)
class Policy:
    """`probabilities[h, s, a]` is the chance of action a in state s at step h."""

    probabilities: Array

    if TYPE_CHECKING:  # the fields are arrays, whatever they are given as

        def __init__(self, probabilities: Entries) -> None: ...

    def __post_init__(self) -> None:
        object.__setattr__(self, "probabilities", table(self.probabilities))
        if self.probabilities.ndim < 3:
            raise InvalidInput(f"A policy has shape (H, S, A), not {self.probabilities.shape}.")
        check_distributions("policy", self.probabilities)

    @staticmethod
    def uniform(horizon: int, states: int, actions: int) -> Policy:
        return Policy(table(np.ones((horizon, states, actions), dtype=int)) / actions)

    @staticmethod
    def deterministic(choices: Any, actions: int) -> Policy:
        """`choices[h, s]` is the action taken."""
        return Policy(np.eye(actions, dtype=int)[np.asarray(choices)])

    def exact(self) -> Policy:
        return Policy(exact_distributions(self.probabilities))

    def mean(self, f: Array) -> Array:
        """f_h(s, pi): from (H, S, A) to (H, S)."""
        return cast(Array, np.einsum("...a,...a->...", *alike(self.probabilities, f)))

    def average(self, quantity: Callable[[Policy], Array]) -> Array:
        return quantity(self)


@dataclass(frozen=True, eq=False)
class Mixture:
    """Follows component k throughout with probability `weights[k]`.

    `components` holds the policies along its first axis: (K, H, S, A).
    """

    weights: Array
    components: Policy

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", table(self.weights))
        shape = self.components.probabilities.shape
        if self.weights.shape != shape[:-3] or len(shape) < 4:
            raise InvalidInput(
                f"Weights of shape {self.weights.shape} cannot mix policies {shape}."
            )
        check_distributions("weights", np.moveaxis(self.weights, 0, -1))

    def exact(self) -> Mixture:
        return Mixture(exact_distributions(self.weights), self.components.exact())

    def average(self, quantity: Callable[[Policy], Array]) -> Array:
        """The mixture's value of any expectation over trajectories."""
        weights, values = alike(self.weights, quantity(self.components))
        return cast(Array, (aligned(weights, values) * values).sum(axis=0))
