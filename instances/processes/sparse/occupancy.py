"""Where a policy goes: d_h(s, a), or with no horizon the sum over h of gamma^h d_h(s, a)."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from instances.arithmetic import Array, is_float
from instances.processes.sparse.model import Layer, SparseMDP, Steps, at, denominator_bits, zeros
from instances.processes.sparse.planning import check_table_size, is_affordable
from instances.processes.sparse.systems import TooCostly, solve_exactly, solve_in_floats

_FLOOR = 1e-300
"""In floats, a chance that is not zero is kept above this, so that zero means never."""
_MOST_EXACT_COMPONENTS = 4


def uniform(mdp: SparseMDP) -> Steps:
    """Return the policy that is uniform over each state's actions."""
    return [layer.shares(zeros(len(layer.states))) for layer in mdp.layers]


def occupancy(mdp: SparseMDP, mixture: Sequence[Steps]) -> Steps:
    """Return the occupancy of a uniform mixture of policies, in fractions if that is affordable."""
    check_table_size(mdp)
    exactly = len(mixture) <= _MOST_EXACT_COMPONENTS
    total: Steps = []
    for policy in mixture:
        exact = exactly and not is_float(policy[0])
        own = _forward(mdp, policy, exact) if mdp.horizon else [_discounted(mdp, policy[0], exact)]
        total = [np.add(*_alike(*pair)) for pair in zip(total, own, strict=True)] if total else own
    return [step / len(mixture) for step in total]


def reachable(mdp: SparseMDP) -> Steps:
    """Whether any policy takes each pair."""
    everywhere = [step.astype(float) for step in uniform(mdp)]
    return [step > 0 for step in occupancy(mdp, [everywhere])]


def value(mdp: SparseMDP, visited: Steps) -> Any:
    """The expected return under an occupancy."""
    floats, total = is_float(visited[0]), 0
    for h in reversed(range(len(visited))):
        rewards = mdp.layer(h).float_rewards if floats else mdp.layer(h).rewards
        discount = float(mdp.discount) if floats else mdp.discount
        total = (visited[h] * rewards).sum() + discount * total
    return total


def greatest_ratio(visited: Steps, covered: Steps) -> tuple[Any, int, int]:
    """The concentrability, with its step and pair. It is NaN if floats cannot hold the chances."""
    found = []
    for h, (ours, theirs) in enumerate(map(_alike, visited, covered)):
        taken = np.flatnonzero(ours != 0)
        if len(missed := taken[theirs[taken] == 0]):
            return math.inf, h, missed[0]
        ratios = ours[taken] / theirs[taken]
        lost = is_float(theirs) and theirs[taken].min() < 1e6 * _FLOOR
        found.append((math.nan if lost else ratios.max(), h, taken[ratios.argmax()]))
    return next((x for x in found if x[0] != x[0]), None) or max(found, key=lambda x: x[0])


def _alike(x: Array, y: Array) -> tuple[Array, Array]:
    return (_floats(x), _floats(y)) if is_float(x) or is_float(y) else (x, y)


def _floats(chances: Array) -> Array:
    return chances if is_float(chances) else _floored(chances.astype(float), chances != 0)


def _floored(chances: Array, possible: Array) -> Array:
    return np.where(possible, chances.clip(min=_FLOOR), 0)


def _forward(mdp: SparseMDP, policy: Steps, exactly: bool) -> Steps:
    exactly = exactly and is_affordable(mdp) and is_affordable(mdp, _bits(policy))
    policy = policy if exactly else [_floats(step) for step in policy]
    states, steps = mdp.start if exactly else _floats(mdp.start), []
    for h in range(mdp.horizon or 0):
        layer, chosen = mdp.layer(h), at(policy, h)
        present = states[layer.states]
        mass = present * chosen
        steps.append(mass if exactly else _floored(mass, (present > 0) & (chosen > 0)))
        states = _arrivals(layer, steps[-1])
    return steps


def _bits(policy: Steps) -> float:
    return max(map(denominator_bits, policy))


def _arrivals(layer: Layer, mass: Array) -> Array:
    if is_float(mass):
        return _floored(mass @ layer.kernel, (mass > 0) @ layer.kernel > 0)
    states, live = zeros(layer.shape[0]), (mass != 0)[layer.owners]
    np.add.at(states, layer.targets[live], mass[layer.owners[live]] * layer.chances[live])
    return states


def _discounted(mdp: SparseMDP, policy: Array, exactly: bool) -> Array:
    (layer,) = mdp.layers
    live = (policy != 0)[layer.owners] & bool(mdp.discount != 0)
    pairs, targets = layer.owners[live], layer.targets[live]
    sources = layer.states[pairs]
    if exactly:
        with contextlib.suppress(TooCostly):
            flows = policy[pairs] * layer.chances[live] * mdp.discount
            return solve_exactly(targets, sources, flows, mdp.start)[layer.states] * policy
    policy, start = _floats(policy), _floats(mdp.start)
    flows = policy[pairs] * layer.chances[live].astype(float) * float(mdp.discount)
    graph = sparse.csr_array((flows, (sources, targets)), shape=(len(start),) * 2)
    hops = dijkstra(graph, indices=np.flatnonzero(start), unweighted=True, min_only=True)
    reached = np.isfinite(hops)
    states = solve_in_floats(graph.T, start)
    if states[reached].min() < 1e-7 * states.max():  # iteration gets small entries wrong
        states = solve_in_floats(graph.T, start, factored=True)
    return _floored(states[layer.states] * policy, reached[layer.states] & (policy > 0))
