"""Optimal gains and totals without a discount, in fractions, by multichain policy iteration.

A policy's expected total over n steps is n g + h - P^n h, for its gains g and its bias h. So the
total is infinite where g is not 0. Elsewhere it tends to h or, on a cycle, oscillates about h. An
optimal policy has the greatest g and, among those, the greatest h. Floats only propose the first.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
from scipy.sparse.csgraph import connected_components

from instances.arithmetic import Array
from instances.processes.sparse import components
from instances.processes.sparse.model import Layer, zeros
from instances.processes.sparse.planning import exact_rounds, first_best, iterate_in_floats
from instances.processes.sparse.systems import TooCostly, solve_exactly

_NEARLY_ONE = 1 - 1e-7
"""Nearer to 1, what discounting takes in a step would be lost in the rounding of the values."""


class Between(NamedTuple):
    """Fractions at each state, below and above a quantity."""

    low: Array
    high: Array


@dataclass(frozen=True, eq=False)
class LongRun:
    """The optimum at each state of a layer."""

    signs: Array
    """Of the gains; NaN where that is not known."""
    gains: Between
    totals: Between
    """The bias. Unless it is exact, it is known only where the gain is 0."""
    best: Array
    """(P,): whether each pair is optimal or, unless the totals are exact, may be."""
    oscillates: Array
    """Whether the optimal policy may end up on a cycle on which its total swings."""
    is_exact: bool


class _Chain:
    """A deterministic policy, with a root in each of its recurrent classes."""

    def __init__(self, layer: Layer, choices: Array) -> None:
        self.pairs = np.zeros(len(layer.states), dtype=bool)
        self.pairs[choices] = True
        taken = self.pairs[layer.owners]
        self.sources, self.targets = layer.states[layer.owners[taken]], layer.targets[taken]
        self.chances, self.graph = layer.chances[taken], components.graph_of(layer, self.pairs)
        _, self.blocks = connected_components(self.graph, connection="strong")
        leaving = self.blocks[self.sources] != self.blocks[self.targets]
        self.recurrent = ~np.isin(self.blocks, self.blocks[self.sources[leaving]])
        self.roots = np.zeros(layer.shape[0], dtype=bool)
        self.roots[np.unique(self.blocks, return_index=True)[1]] = True
        self.roots &= self.recurrent

    def _until_a_root(self, rewards: Array, at_roots: Array) -> Array:
        """Return the expected total until a root is reached, where the second is paid."""
        right = np.where(self.roots, at_roots, rewards)
        if not right.any():
            return right
        kept = ~self.roots[self.sources]
        return solve_exactly(self.sources[kept], self.targets[kept], self.chances[kept], right)

    @cached_property
    def _visits(self) -> Array:
        """In a tour from each root back to it, which is in proportion to the stationary law."""
        kept = self.recurrent[self.sources] & ~self.roots[self.targets]
        first = np.where(self.roots, zeros(1) + 1, zeros(1))
        return solve_exactly(self.targets[kept], self.sources[kept], self.chances[kept], first)

    def _sums(self, groups: Array, values: Array) -> Array:
        """Return, at each recurrent state, the sum of the values over its group's visits."""
        sums, own = zeros(groups.max() + 1), self.recurrent
        if values[own].any():
            np.add.at(sums, groups[own], self._visits[own] * values[own])
        return sums[groups]

    def _means(self, values: Array) -> Array:
        """Return, at each recurrent state, the stationary mean over its class."""
        if not (sums := self._sums(self.blocks, values)).any():
            return sums
        lengths = self._sums(self.blocks, zeros(len(values)) + 1)
        return cast(Array, sums / np.where(self.recurrent, lengths, 1))

    def gains(self, rewards: Array) -> Array:
        means, nothing = self._means(rewards), zeros(len(rewards))
        if len(set(means[self.roots])) == 1:
            return cast(Array, nothing + means[self.roots][0])
        return self._until_a_root(nothing, means)

    def bias(self, rewards: Array) -> Array:
        """Return the bias of rewards whose gains are 0."""
        relative = self._until_a_root(rewards, zeros(len(rewards)))
        return relative - self.gains(relative)

    def swinging(self, bias: Array) -> Array:
        """Say at which recurrent states P^n h has no limit: some phase of the period has a mean."""
        levels = np.where(self.recurrent, components.hops_from(self.graph, self.roots), 0)
        levels, own = levels.astype(int), self.recurrent[self.sources]
        periods = np.zeros(len(levels), dtype=int)
        slack = levels[self.sources[own]] + 1 - levels[self.targets[own]]
        np.gcd.at(periods, self.blocks[self.sources[own]], slack)
        phases = (np.cumsum(periods) - periods)[self.blocks]
        phases += levels % periods[self.blocks].clip(min=1)
        return cast(Array, self.recurrent & (self._sums(phases, bias) != 0))


def solve_long_run(layer: Layer) -> LongRun:
    """Return the exact optimum of a layer in which every state has a pair, or raise `TooCostly`."""
    choices = None
    for _ in range(exact_rounds(layer)):
        choices = _proposal(layer) if choices is None else choices
        chain = _Chain(layer, choices)
        gains = chain.gains(layer.rewards[choices])
        bias = chain.bias(layer.rewards[choices] - gains)
        better, best = _improved(layer, choices, [
            layer.expected(gains) - gains[layer.states],
            layer.backup(bias, 1) - (gains + bias)[layer.states],
        ])  # fmt: skip
        # To stay for ever among tied pairs is to give up the mean of h there, which may be a gain.
        if (better == choices).all() and (bias[_can_stay(layer, best)] < 0).any():
            third = chain.bias(-bias)
            excess = layer.expected(third) - (bias + third)[layer.states]
            better, _ = _improved(layer, choices, [np.where(best, excess, -1)])
        if (better == choices).all():
            signs = 1.0 * (gains > 0) - (gains < 0)
            resting = best & (layer.rewards == 0) & ((gains == 0) & (bias == 0))[layer.states]
            settles = components.sure_to_reach(layer, _can_stay(layer, resting), best)
            used = chain.pairs & ~settles[layer.states]
            swings = components.can_reach(layer, chain.swinging(bias) & ~settles, used)
            return LongRun(
                signs, Between(gains, gains), Between(bias, bias), best, swings, is_exact=True
            )
        choices = better
    raise TooCostly


def _can_stay(layer: Layer, pairs: Array) -> Array:
    return components.end_components(layer, pairs).labels >= 0


def _proposal(layer: Layer) -> Array:
    if len(layer.states) == layer.shape[0]:
        return np.arange(layer.shape[0])
    values = nearly_undiscounted(layer, layer.float_rewards)
    return first_best(layer, layer.backup(values, _NEARLY_ONE))


def nearly_undiscounted(layer: Layer, rewards: Array) -> Array:
    """Return the optimal values at a discount just below 1, in floats.

    The first policy heads for the end or, if there is none, for the greatest reward.
    """
    goals = components.terminal_states(layer)
    if not goals.any():
        goals = components.states_of(layer, rewards >= rewards.max() - 1e-9 * abs(rewards).max())
    return iterate_in_floats(layer, rewards, _NEARLY_ONE, components.nearness(layer, goals))


def _improved(layer: Layer, choices: Array, advantages: list[Array]) -> tuple[Array, Array]:
    """Return the choices bettered by the first advantage that is not 0, and the pairs with none."""
    tied = np.ones(len(layer.states), dtype=bool)
    better, unchanged = choices, np.ones(len(choices), dtype=bool)
    for advantage in advantages:
        scores = np.where(tied, advantage, -1)
        best = first_best(layer, scores)
        rises = unchanged & (scores[best] > 0)
        better, unchanged = np.where(rises, best, better), unchanged & ~rises
        tied &= advantage == 0
    return better, tied
