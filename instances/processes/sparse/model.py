"""An MDP as a list of its state-action pairs, each with the few states that it can lead to.

States may differ in their actions. An episode that terminates moves to one absorbing state, the
last, which pays 0. Exact numbers are flint's fractions, in arrays of objects.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from flint import fmpq
from scipy import sparse

from instances.arithmetic import Array, Exact, entrywise, is_float
from instances.errors import InvalidInput
from instances.limits import MAX_DENSE_ENTRIES, MAX_EXACT_ENTRIES
from instances.processes.finite_horizon import MDP
from instances.processes.policies import Policy

ENDED = "(ended)"
MAX_BITS = 13_000
"""About 4,000 digits: a longer fraction is not worth its cost."""

Steps: TypeAlias = Sequence[Array]
"""For each step, an array over its pairs; or one array for every step."""
Item = TypeVar("Item")


def at(steps: Sequence[Item], h: int) -> Item:
    """Return the item of step h, or the one that serves every step."""
    return steps[h if len(steps) > 1 else 0]


def zeros(shape: int | tuple[int, ...], like: Array | None = None) -> Array:
    """Return zeros: fractions, unless `like` holds floats."""
    if like is not None and is_float(like):
        return np.zeros(shape)
    return np.full(shape, fmpq(0), dtype=object)


def denominator_bits(fractions: Array, most: int = MAX_BITS) -> float:
    """The length of their least common denominator; infinite past `most`."""
    common = 1
    for x in fractions:
        common = math.lcm(common, int(x.q))
        if common.bit_length() > most:
            return math.inf
    return math.log2(common)


def lifted(numbers: Array) -> Array:
    """Return flint's fractions as `Exact` numbers, and floats as they are."""
    return numbers if is_float(numbers) else entrywise(Exact, numbers)


@dataclass(frozen=True, eq=False)
class Layer:
    """The P pairs of one step, ordered by state and then by action."""

    shape: tuple[int, int]
    """(S, A)."""
    states: Array
    actions: Array
    rewards: Array
    """(P,): the mean."""
    reward_range: Array
    """(P, 2) floats: the least and the greatest that the pair can pay."""
    offsets: Array
    """(P + 1,): pair p has the entries from offsets[p] to offsets[p + 1] of the next two."""
    targets: Array
    chances: Array

    @cached_property
    def kernel(self) -> Any:
        """(P, S), in floats."""
        entries = (self.chances.astype(float), self.targets.copy(), self.offsets.copy())
        return sparse.csr_array(entries, shape=(len(self.states), self.shape[0]))

    @cached_property
    def float_rewards(self) -> Array:
        return self.rewards.astype(float)

    @cached_property
    def largest_reward(self) -> float:
        return float(abs(self.float_rewards).max())

    @cached_property
    def longest_row(self) -> int:
        return int(np.diff(self.offsets).max())

    @cached_property
    def owners(self) -> Array:
        """The pair of each entry."""
        return np.repeat(np.arange(len(self.states)), np.diff(self.offsets))

    @cached_property
    def firsts(self) -> Array:
        """The first pair of each state that has any."""
        return np.flatnonzero(np.diff(self.states, prepend=-1))

    @cached_property
    def bits(self) -> float:
        """By how much one step can lengthen a fraction."""
        return denominator_bits(self.chances)

    def find(self, states: Array, actions: Array) -> Array:
        """The index of each pair, or -1 where there is none."""
        keys, wanted = self.states * self.shape[1] + self.actions, states * self.shape[1] + actions
        found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[found] == wanted, found, -1)

    def backup(self, values: Array, discount: Any) -> Array:
        """From the next step's values, (S,), to Q, (P,), in the arithmetic of the values."""
        if is_float(values):
            return cast(Array, self.float_rewards + self.kernel @ (float(discount) * values))
        return self.rewards + self.expected(values * discount)

    def expected(self, values: Array) -> Array:
        """From fractions at the next state, (S,), to their means, (P,)."""
        return np.add.reduceat(self.chances * values[self.targets], self.offsets[:-1])

    def by_state(self, operation: np.ufunc, pairs: Array) -> Array:
        """The sum or the maximum over each state's actions: from (P,) to (S,)."""
        reduced = operation.reduceat(pairs, self.firsts)
        if len(reduced) == self.shape[0]:
            return reduced
        result = zeros(self.shape[0], pairs)
        result[self.states[self.firsts]] = reduced
        return result

    def shares(self, weights: Array) -> Array:
        """The policy in proportion to the weights; uniform in a state that has none."""
        idle = self.by_state(np.add, weights)[self.states] == 0
        weights = np.where(idle, zeros(1, weights) + 1, weights)
        return weights / self.by_state(np.add, weights)[self.states]

    def stand_ins(self) -> Array:
        """(S, A) pairs. A missing action repeats its state's first; a missing state, the first."""
        present = self.states[self.firsts]
        table = np.zeros(self.shape, dtype=int)
        table[present] = self.firsts[:, None]
        table[self.states, self.actions] = np.arange(len(self.states))
        table[np.setdiff1d(np.arange(self.shape[0]), present)] = table[present[0]]
        return table

    def dense_kernel(self) -> Array:
        """(S, A, S) fractions."""
        rows = zeros((len(self.states), self.shape[0]))
        rows[self.owners, self.targets] = self.chances
        return rows[self.stand_ins()]


@dataclass(frozen=True, eq=False)
class SparseMDP:
    """A user's MDP, with its names, its objective and whatever tables came with it."""

    source: str
    states: Sequence[str]
    actions: Sequence[str]
    layers: Sequence[Layer]
    """One for each step, or one for every step."""
    start: Array
    horizon: int | None = None
    discount: Any = field(default_factory=lambda: fmpq(1))
    policies: Mapping[str, Sequence[Steps]] = field(default_factory=dict)
    """Each is a uniform mixture, most often of one."""
    tables: Mapping[str, Steps] = field(default_factory=dict)
    """Features, and classes of rewards and critics: (P, d) at each step."""
    notices: list[str] = field(default_factory=list)
    """What was assumed or changed in reading it."""
    costs: bool = False
    """Whether the source gave costs, of which the rewards are the negatives."""

    @property
    def can_end(self) -> bool:
        return self.states[-1] == ENDED

    @property
    def is_endless(self) -> bool:
        """Whether it has neither a horizon nor a discount, so that the total reward counts."""
        return self.horizon is None and self.discount == 1

    @property
    def shape(self) -> tuple[int, int, int]:
        """(H, S, A)."""
        if self.horizon is None or self.discount != 1:
            raise InvalidInput(f"This needs {self.source} with a horizon and without a discount.")
        return self.horizon, len(self.states), len(self.actions)

    def layer(self, h: int) -> Layer:
        return at(self.layers, h)

    @property
    def rewards(self) -> Steps:
        return [layer.rewards for layer in self.layers]

    def names(self, h: int, pair: int) -> tuple[str, str]:
        layer = self.layer(h)
        return self.states[layer.states[pair]], self.actions[layer.actions[pair]]

    def name(self, h: int, pair: int) -> str:
        return "state {!r}, action {!r}".format(*self.names(h, pair))

    def dense(self, *, exactly: bool = True) -> MDP:
        """The same MDP as tables, in which a missing action repeats its state's first."""
        (H, S, A), limit = self.shape, MAX_EXACT_ENTRIES if exactly else MAX_DENSE_ENTRIES
        if limit < H * S * A * S:
            raise InvalidInput(
                f"This needs {self.source} as a dense table, where H S A S is {H * S * A * S:,}; "
                f"the limit is {limit:,}."
            )
        kernels = np.stack([
            lifted(x.dense_kernel()) if exactly else x.kernel.toarray()[x.stand_ins()]
            for x in self.layers
        ])  # fmt: skip
        transitions = np.broadcast_to(kernels, (H, S, A, S))[:-1]
        return MDP(transitions, self.dense_table(self.rewards), lifted(self.start))

    def dense_table(self, steps: Steps) -> Array:
        """(H, S, A, ...)."""
        layers = range(self.shape[0])
        return lifted(np.stack([at(steps, h)[self.layer(h).stand_ins()] for h in layers]))

    def spread(self, steps: Steps) -> Array:
        """(H, S, A), with zero where there is no pair."""
        table = zeros(self.shape, steps[0])
        for h, rows in enumerate(table):
            rows[self.layer(h).states, self.layer(h).actions] = at(steps, h)
        return lifted(table)

    def dense_policy(self, steps: Steps) -> Policy:
        table = self.spread(steps)
        table[..., 0] += 1 * (table == 0).all(axis=-1)
        return Policy(table)

    def on_pairs(self, table: Array) -> Steps:
        """From (H, S, A) to the pairs that exist."""
        return [rows[self.layer(h).states, self.layer(h).actions] for h, rows in enumerate(table)]
