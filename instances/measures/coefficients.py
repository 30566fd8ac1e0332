"""How much of a difference in rewards survives aggregation, over finite classes.

With |r - r'|^2 = sum_h E_mu[(r_h - r'_h)^2], Definitions 1 and 2 of "When Does Trajectory-Level
Supervision Permit Efficient Offline Reinforcement Learning?" are

    kappa = max |r - r'|^2 / E_mu[(R(r) - R(r'))^2],    chi = max |r - r'|^2 / |T_r f - T_r' f|^2,

with x/0 = infinity and 0/0 = 0. Both hinge on exact zeros, so floats are read as written and the
arithmetic is exact.
"""

import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from instances.arithmetic import Array, larger, lift, precision, ratio, to_exact, to_float
from instances.errors import InvalidInput, Unresolved
from instances.experience.trajectories import trajectory_law
from instances.processes.aggregations import Aggregation
from instances.processes.finite_horizon import MDP, expect
from instances.processes.policies import Mixture, Policy

MAX_TERMS = 10**8


@dataclass(frozen=True)
class Coefficient:
    """A coefficient's value, with the members of the classes that attain it."""

    value: Any
    """An exact number, or `math.inf`."""
    pair: tuple[int, int] | None
    """Indices of two rewards that attain the value; None in a class of one."""
    policy: int | None = None
    critic: int | None = None

    def __float__(self) -> float:
        return float(to_float(self.value))


def reward_process_coefficient(
    mdp: MDP, behaviour: Policy | Mixture, sigma: Aggregation, rewards: Sequence[Array] | Array
) -> Coefficient:
    """kappa over the class `rewards`, (N, H, S, A)."""
    with precision():
        mdp, behaviour, members = mdp.exact(), behaviour.exact(), _class("rewards", rewards, mdp)
        law, occupancy = trajectory_law(mdp, behaviour), mdp.occupancy(behaviour)
        _check_size(len(members) ** 2 * len(law.probabilities))
        sequences = law.along(members)
        outcomes = sigma.outcome(sequences)
        keys = sequences.sum(axis=-1, keepdims=True) if sigma.determined_by_sum else sequences

        def of_pair(i: int, j: int) -> Coefficient:
            seen = _difference(
                outcomes[i], outcomes[j], np.asarray(_same(keys[i], keys[j]).all(axis=-1))
            )
            distance = expect(occupancy, (members[i] - members[j]) ** 2)
            return Coefficient(ratio(distance, law.mean(seen * seen)), (i, j))

        return _greatest(itertools.starmap(of_pair, itertools.combinations(range(len(members)), 2)))


def bellman_inverse_coefficient(
    mdp: MDP,
    behaviour: Policy | Mixture,
    sigma: Aggregation,
    rewards: Sequence[Array] | Array,
    policies: Sequence[Policy],
    critics: Sequence[Array] | Array,
) -> Coefficient:
    """chi over the classes `rewards` and `critics`, each (N, H, S, A), and `policies`."""
    with precision():
        mdp, members = mdp.exact(), _class("rewards", rewards, mdp)
        functions, occupancy = _class("critics", critics, mdp), mdp.occupancy(behaviour.exact())
        if not policies:
            raise InvalidInput("The class of policies is empty.")
        _check_size(len(members) ** 2 * len(policies) * functions.size)
        models = [mdp.with_rewards(r) for r in members]

        def of_backup(p: int, c: int) -> Coefficient:
            policy = Policy(mdp.paired_with(policies[p].exact())[1])
            targets = [model.backup(policy, functions[c], sigma) for model in models]

            def of_pair(i: int, j: int) -> Coefficient:
                seen = _difference(targets[i], targets[j], _same(members[i], members[j]))
                distance = expect(occupancy, (members[i] - members[j]) ** 2)
                return Coefficient(ratio(distance, expect(occupancy, seen * seen)), (i, j), p, c)

            return _greatest(
                itertools.starmap(of_pair, itertools.combinations(range(len(models)), 2))
            )

        return _greatest(
            of_backup(p, c) for p in range(len(policies)) for c in range(len(functions))
        )


def _class(name: str, members: Sequence[Array] | Array, mdp: MDP) -> Array:
    if len(members) == 0 or any(np.shape(member) != mdp.shape for member in members):
        raise InvalidInput(f"The class of {name} needs one or more tables of shape {mdp.shape}.")
    return np.stack([to_exact(np.asarray(member)) for member in members])


def _check_size(terms: int) -> None:
    if terms > MAX_TERMS:
        raise InvalidInput(f"This class needs {terms:,} exact terms; the limit is {MAX_TERMS:,}.")


def _same(x: Array, y: Array) -> Array:
    try:
        return cast(Array, x == y)
    except Unresolved:
        return np.zeros(x.shape, dtype=bool)


def _difference(x: Array, y: Array, same: Array) -> Array:
    """Return x - y, which is exactly zero where they are the `same`, as no balls' difference is."""
    return np.where(same, lift(0), x - y)


def _greatest(candidates: Iterable[Coefficient]) -> Coefficient:
    listed = list(candidates)
    if not listed:
        return Coefficient(lift(0), None)
    value = functools.reduce(larger, [c.value for c in listed])
    attaining = next((c for c in listed if c.value is value), None) or max(listed, key=float)
    return replace(attaining, value=value)
