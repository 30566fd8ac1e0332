"""Zero-sum Markov games. The first player picks a and gains r; the second picks b and pays it.

Their policies are arrays pi (S, A) and nu (S, B). The value solves Shapley's equation,

    V*(s) = max_x min_y  x . (r(s) + gamma P(s) V*) y,

and is irrational in general, even if every table is rational.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np

from instances.arithmetic import (
    UNSET,
    Array,
    Entries,
    fixed_point,
    is_float,
    table,
    to_float,
)
from instances.errors import InvalidInput
from instances.probability.distributions import check_distributions
from instances.processes.discounted import DiscountedMDP, unchecked
from instances.processes.matrix_games import matrix_values, maximin_laws
from instances.processes.parameters import beside, require_shape


@dataclass(frozen=True, eq=False)
class MarkovGame:
    """A discounted game in which both players move at once. Values are the first player's."""

    transitions: Array
    """(S, A, B, S): the law of the next state."""
    rewards: Array
    """(S, A, B)."""
    gamma: Array
    start: Array = UNSET
    """(S,): the law of the first state; state 0 by default."""

    if TYPE_CHECKING:  # the fields are arrays, whatever they are given as

        def __init__(
            self,
            transitions: Entries,
            rewards: Entries,
            gamma: Entries,
            start: Entries | None = None,
        ) -> None: ...

    def __post_init__(self) -> None:
        transitions, rewards = table(self.transitions), table(self.rewards)
        if rewards.ndim != 3 or 0 in rewards.shape:
            raise InvalidInput(f"Rewards have shape (S, A, B), not {rewards.shape}.")
        require_shape("The table of transitions", transitions, (*rewards.shape, rewards.shape[0]))
        check_distributions("transitions", transitions)
        column = DiscountedMDP(transitions[:, :, 0], rewards[:, :, 0], self.gamma, self.start)
        column, [transitions, rewards] = beside(column, transitions=transitions, rewards=rewards)
        vars(self).update(
            transitions=transitions, rewards=rewards, gamma=column.gamma, start=column.start
        )

    @property
    def shape(self) -> tuple[int, int, int]:
        """(S, A, B)."""
        S, A, B = self.rewards.shape
        return S, A, B

    def _paired_with(self, entries: Array, name: str, *shape: int) -> tuple[MarkovGame, Array]:
        """Return this game and a table of the given shape, in one arithmetic."""
        require_shape(name, array := table(entries), shape)
        if is_float(array) == is_float(self.rewards):
            return self, array
        parts = self.transitions, self.rewards, self.gamma, self.start
        return MarkovGame(*map(to_float, parts)), to_float(array)

    def swapped(self) -> MarkovGame:
        """Return the game as the second player sees it: it moves first, and gains -r."""
        transitions, rewards = np.swapaxes(self.transitions, 1, 2), np.swapaxes(self.rewards, 1, 2)
        return MarkovGame(transitions, -rewards, self.gamma, self.start)

    def against(self, nu: Array) -> DiscountedMDP:
        """Return the MDP that the first player faces when the second keeps to nu."""
        game, nu = self._paired_with(nu, "The second player's policy", *self.shape[::2])
        transitions = np.einsum("sabt,sb->sat", game.transitions, nu)
        rewards = np.einsum("sab,sb->sa", game.rewards, nu)
        return unchecked(transitions, rewards, game.gamma, game.start)

    def values(self, pi: Array, nu: Array) -> Array:
        """V: (S,)."""
        return self.against(nu).values(pi)

    def value(self, pi: Array, nu: Array) -> Array:
        """J(pi, nu), the expected discounted return from the start."""
        return self.against(nu).value(pi)

    def secured(self, pi: Array) -> Array:
        """Return the values of pi against its best response: (S,)."""
        pi = self._paired_with(pi, "The first player's policy", *self.shape[:2])[1]
        return -self.swapped().against(pi).optimal_values()

    def conceded(self, nu: Array) -> Array:
        """Return the values of the best response to nu: (S,)."""
        return self.against(nu).optimal_values()

    def lookahead(self, values: Array) -> Array:
        """r + gamma P V: from (S,) to (S, A, B)."""
        game, v = self._paired_with(values, "A value function", self.shape[0])
        later = np.einsum("sabt,t->sab", game.transitions, v)
        return cast(Array, game.rewards + game.gamma * later)

    def backup(self, values: Array) -> Array:
        """Apply Shapley's operator, the value of each state's matrix game: (S,)."""
        return matrix_values(self.lookahead(values))

    def greedy_policies(self, values: Array) -> tuple[Array, Array]:
        """Return a pi and a nu that solve each state's matrix game. Ties go to early actions."""
        q = self.lookahead(values)
        return maximin_laws(q), maximin_laws(-np.swapaxes(q, 1, 2))

    def optimal_values(self) -> Array:
        """V*: (S,). It is enclosed where it is irrational.

        Its greedy policies are an equilibrium, but a tie among irrational payoffs leaves a case
        undecided.
        """
        return fixed_point(self.backup, 0 * self.start, modulus=self.gamma)

    def optimal_value(self) -> Array:
        """The value of the game from the start."""
        return self.start @ self.optimal_values()
