"""The optimal value: a fraction where that is affordable, and otherwise a ball that holds it.

With a horizon this is backward induction. With a discount, floats propose a policy, and exact
policy iteration finishes it. Where that costs too much, any V gives the enclosure

    min (T V - V) / (1 - gamma)  <=  V* - V  <=  max (T V - V) / (1 - gamma),

whose residuals are computed exactly. No stopping rule or cap can therefore give a wrong answer.
"""

import contextlib
import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np
from flint import arb, fmpq

from instances.arithmetic import Array, Exact, entrywise, is_float, precision
from instances.errors import InvalidInput
from instances.limits import MAX_BACKUPS, MAX_STEP_PAIRS, check_limit
from instances.processes.sparse.model import (
    MAX_BITS,
    Layer,
    SparseMDP,
    Steps,
    denominator_bits,
    zeros,
)
from instances.processes.sparse.systems import TooCostly, solve_exactly, solve_in_floats

_EXACT_WORK = 3_000_000
"""Operations on short fractions."""
_LEAST_FLOAT_DISCOUNTING = 1e-13
_EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Solution:
    """The optimal values of one step, or of every step if there is no horizon."""

    layer: Layer
    backup: Callable[[], Array]
    """Gives Q, (P,), which an optimal value alone does not need."""
    values: Array
    """(S,)."""
    radius: Any
    """How far the true values can be from these; 0 if they are exact."""

    @property
    def best(self) -> Array:
        """Whether each pair is optimal or, unless the values are exact, may be."""
        q = self.backup()
        greatest = self.layer.by_state(np.maximum, q)[self.layer.states]
        return cast(Array, q >= greatest - 2 * self.radius)

    def value(self, state: int) -> Exact:
        middle = self.values[state]
        return enclosed(fractions_of(middle) if is_float(middle) else middle, self.radius)


def solve(mdp: SparseMDP) -> list[Solution]:
    """Return the optimal values of each step, as fractions where that is affordable."""
    check_table_size(mdp)
    return list(_solutions(mdp, exactly=True))[::-1]


def optimal_value(mdp: SparseMDP, *, exactly: bool = True) -> Exact:
    """The greatest expected return from the start. Without `exactly`, always the quicker ball."""
    (first,) = deque(_solutions(mdp, exactly), maxlen=1)
    values = fractions_of(first.values) if is_float(first.values) else first.values
    return enclosed((mdp.start * values).sum(), first.radius)


def least_value(mdp: SparseMDP) -> float:
    """The value of the worst policy."""
    layers = [replace(layer, rewards=-layer.rewards) for layer in mdp.layers]
    return -optimal_value(replace(mdp, layers=layers), exactly=False).approximate()


def optimal_actions(mdp: SparseMDP) -> Steps:
    """Whether each pair is greedy for the optimal values."""
    return [greedy(x.layer, x.backup()) if is_float(x.values) else x.best for x in solve(mdp)]


def greedy(layer: Layer, q: Array) -> Array:
    """Say which pairs are best in their states. In floats, those within rounding count as tied."""
    best = layer.by_state(np.maximum, q)[layer.states]
    return q >= (best - 1e-13 * abs(best) if is_float(q) else best)


def check_table_size(mdp: SparseMDP) -> None:
    """Raise `InvalidInput` if a table over the pairs of every step would be too large."""
    entries = (mdp.horizon or 1) * max(len(layer.states) for layer in mdp.layers)
    check_limit(mdp.source, entries, "pairs over the horizon", MAX_STEP_PAIRS)


def is_affordable(mdp: SparseMDP, policy_bits: float = 0) -> bool:
    """Whether a pass over the horizon can be made in fractions."""
    assert mdp.horizon is not None
    repeats = mdp.horizon / len(mdp.layers)
    operations = repeats * sum(len(layer.targets) + 50 for layer in mdp.layers)
    if operations > _EXACT_WORK:
        return False
    bits = repeats * sum(layer.bits for layer in mdp.layers)
    bits += mdp.horizon * (math.log2(int(mdp.discount.q)) + policy_bits)
    bits += max(denominator_bits(layer.rewards) for layer in mdp.layers)
    return bool(bits <= MAX_BITS and operations * (1 + bits / 100) <= _EXACT_WORK * 2)


def enclosed(middle: Any, radius: Any) -> Exact:
    """Return the ball about a fraction; the fraction itself if the radius is 0."""
    with precision():
        return Exact(arb(middle) + arb(0, arb(radius).upper()) if radius else middle)


def fractions_of(floats: Array) -> Array:
    """Return the fractions that floats are, to the last bit."""
    return entrywise(lambda x: fmpq(*x.as_integer_ratio()), floats)


def _solutions(mdp: SparseMDP, exactly: bool) -> Iterator[Solution]:
    """Yield each step's solution, from the last."""
    if mdp.horizon is None:
        (layer,), (values, radius) = mdp.layers, _discounted(mdp, exactly)
        yield Solution(layer, partial(layer.backup, values, mdp.discount), values, radius)
        return
    backups = mdp.horizon * max(len(layer.targets) for layer in mdp.layers)
    check_limit(mdp.source, backups, "transitions over the horizon", MAX_BACKUPS)
    exactly, radius = exactly and is_affordable(mdp), 0
    values = zeros(len(mdp.states)) if exactly else np.zeros(len(mdp.states))
    # A step's values are summed along the rows of the step before, which may be the longer.
    terms = max(layer.longest_row for layer in mdp.layers) + 4
    for h in reversed(range(mdp.horizon)):
        layer = mdp.layer(h)
        q = layer.backup(values, mdp.discount)
        values = layer.by_state(np.maximum, q)
        if not exactly:  # each term of a backup is rounded once, and the errors of steps add up
            radius += terms * _EPSILON * (layer.largest_reward + 2 * abs(values).max())
        yield Solution(layer, q.view, values, radius)


def _discounted(mdp: SparseMDP, exactly: bool) -> tuple[Array, Any]:
    """Fractions, and how far from them the optimal values can be."""
    (layer,), discount = mdp.layers, mdp.discount
    fits_floats = float(1 - discount) >= _LEAST_FLOAT_DISCOUNTING
    nearest = min(float(discount), 1 - _LEAST_FLOAT_DISCOUNTING)
    guess = iterate_in_floats(layer, layer.float_rewards, nearest)
    if exactly or not fits_floats:
        with contextlib.suppress(TooCostly):
            choices = first_best(layer, layer.backup(guess, discount))
            return _iterate_exactly(layer, discount, choices), fmpq(0)
    if not fits_floats:
        raise InvalidInput(
            f"{mdp.source} is too large to solve exactly, and the limit on the discount is then "
            f"1 - {_LEAST_FLOAT_DISCOUNTING:g}."
        )
    return _enclose(layer, discount, fractions_of(guess), mdp.start)


def _enclose(layer: Layer, discount: Any, values: Array, start: Array) -> tuple[Array, Any]:
    """Return refined values, and how far from them the optimal ones can be.

    What V lacks is the optimal value of its advantages, so floats can refine it.
    """
    for remaining in reversed(range(6)):
        advantages = layer.backup(values, discount) - values[layer.states]
        residuals = layer.by_state(np.maximum, advantages)
        low, high = residuals.min() / (1 - discount), residuals.max() / (1 - discount)
        if not remaining or (high - low) * 10**12 <= abs((start * values).sum()):
            break
        values = values + fractions_of(
            iterate_in_floats(layer, advantages.astype(float), float(discount))
        )
    return values + (low + high) / 2, (high - low) / 2


def first_best(layer: Layer, q: Array) -> Array:
    """Each state's first best pair."""
    best = np.flatnonzero(q == layer.by_state(np.maximum, q)[layer.states])
    return best[np.diff(layer.states[best], prepend=-1) > 0]


def iterate_in_floats(
    layer: Layer, rewards: Array, discount: float, scores: Array | None = None
) -> Array:
    """Run policy iteration from the pairs of the best scores, or rewards, and return its values.

    Ever more sweeps between its steps carry values down long chains.
    """
    kernel, q = discount * layer.kernel, rewards if scores is None else scores
    for step in range(40):
        choices = first_best(layer, q)
        values = solve_in_floats(kernel[choices], rewards[choices])
        q = rewards + kernel @ values
        if (q - values[layer.states]).max() <= 1e-12 * abs(values).max():
            break
        for _ in range(min(4 * 2**step, len(values), 2_000)):
            q = rewards + kernel @ layer.by_state(np.maximum, q)
    return values


def exact_rounds(layer: Layer) -> int:
    """Return how many steps of exact policy iteration are affordable."""
    return min(100, _EXACT_WORK // (10 * len(layer.targets)))


def _iterate_exactly(layer: Layer, discount: Any, choices: Array) -> Array:
    for _ in range(exact_rounds(layer)):
        taken = np.isin(layer.owners, choices)
        rows, entries = layer.states[layer.owners[taken]], layer.chances[taken] * discount
        values = solve_exactly(rows, layer.targets[taken], entries, layer.rewards[choices])
        q = layer.backup(values, discount)
        choices = first_best(layer, q)
        if (q[choices] == values).all():
            return values
    raise TooCostly
