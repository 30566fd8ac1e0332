"""The quantities that the theorems are stated in, for whatever the user has given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from instances import measures
from instances.arithmetic import Array, is_float, to_float
from instances.errors import InvalidInput
from instances.formats.episodes import Episodes
from instances.limits import MAX_STATES, check_limit
from instances.processes.aggregations import CUMULATIVE
from instances.processes.features import FeatureMDP
from instances.processes.policies import Policy
from instances.processes.sparse import planning
from instances.processes.sparse.model import ENDED, SparseMDP, Steps, zeros
from instances.processes.sparse.occupancy import greatest_ratio, occupancy, reachable
from verify.applied.numbers import difference, measured
from verify.applied.objective import Objective
from verify.constants.evaluation import Quantity

Quantities = dict[str, Quantity]


@dataclass(frozen=True, eq=False)
class Setting:
    """All that the user has given to `measure`, and what follows from it."""

    objective: Objective
    target: Sequence[Steps] | None = None
    """The policy to compete with; by default an optimal one."""
    behaviour: Sequence[Steps] | None = None
    log: Episodes | None = None
    features: Steps | None = None
    rewards: Steps | None = None
    critics: Steps | None = None

    @property
    def mdp(self) -> SparseMDP:
        return self.objective.mdp

    @cached_property
    def logged(self) -> Steps | None:
        """The log's occupancy. Without a horizon, its shares are scaled to 1 / (1 - gamma)."""
        if self.log is None:
            return None
        scale = 1 - self.mdp.discount if self.log.pooled else 1
        return [
            (zeros(1) + counts.tolist()) / (len(self.log) * scale)
            for counts in self.log.visits_in(self.mdp)
        ]

    @cached_property
    def covered(self) -> Steps | None:
        """The data's occupancy."""
        return occupancy(self.mdp, self.behaviour) if self.behaviour else self.logged

    @cached_property
    def comparator(self) -> Sequence[Steps]:
        if self.target is None and not self.objective.has_optimum:
            raise InvalidInput("This aggregation has no dynamic program, so give --policy.")
        return self.target or [self.objective.optimal_policy(self.logged or self.covered)]

    @cached_property
    def sampler(self) -> Sequence[Steps] | None:
        """The behaviour policy, or else the log's frequencies."""
        if self.behaviour or self.logged is None:
            return self.behaviour
        return [[self.mdp.layer(h).shares(step) for h, step in enumerate(self.logged)]]

    @cached_property
    def reward_class(self) -> Array:
        """(N, H, S, A)."""
        assert self.rewards is not None
        return np.moveaxis(self.mdp.dense_table(self.rewards), -1, 0)

    @cached_property
    def policy_class(self) -> list[Policy]:
        """The Markov ones among the comparator, the behaviour and the MDP's own."""
        given = [self.comparator, self.sampler, *self.mdp.policies.values()]
        markov = {id(x[0]): x[0] for x in given if x and len(x) == 1}
        return [self.mdp.dense_policy(policy) for policy in markov.values()]

    @cached_property
    def critic_class(self) -> Array:
        """(N, H, S, A); by default, the Q of each policy under each reward."""
        if self.critics is not None:
            return np.moveaxis(self.mdp.dense_table(self.critics), -1, 0)
        models = map(self.objective.dense.with_rewards, self.reward_class)
        sigma = self.objective.sigma
        return np.array([model.q_values(pi, sigma) for model in models for pi in self.policy_class])

    @cached_property
    def linear(self) -> FeatureMDP:
        assert self.features is not None
        dense, features = self.objective.dense, self.mdp.dense_table(self.features)
        return FeatureMDP(dense, to_float(features) if is_float(dense.rewards) else features)


def measure(setting: Setting) -> Quantities:
    """Return every quantity that the setting determines. Notices go to the MDP's."""
    return _values(setting) | _coverage(setting) | _coefficients(setting) | _linearity(setting)


def _values(setting: Setting) -> Quantities:
    objective, found = setting.objective, {}
    if objective.sigma is not CUMULATIVE and setting.mdp.can_end:
        setting.mdp.notices.append("Each step after an episode has ended pays 0.")
    if objective.has_optimum:
        if setting.mdp.costs and objective.sigma is CUMULATIVE:
            found["least_cost"] = measured(-objective.optimum)
        found["optimal_value"] = measured(objective.optimum)
    if setting.target or not objective.has_optimum:
        found["policy_value"] = measured(value := objective.value(setting.comparator))
        if objective.has_optimum:
            found["gap"] = measured(difference(objective.optimum, value))
    if setting.behaviour:
        found["behaviour_value"] = measured(objective.value(setting.behaviour))
    return found


class StateValue(NamedTuple):
    """A state's optimal value, at one step if there is a horizon."""

    step: int | None
    state: str
    value: Quantity
    actions: list[str]
    """Those that are optimal."""
    gain: Quantity | None = None
    """The long-run reward per step, where the value is infinite."""


def state_values(objective: Objective) -> list[StateValue]:
    """Return each state's optimal value and actions, at each step. Notices go to the MDP's."""
    mdp, found = objective.mdp, []
    if objective.sigma is not CUMULATIVE:
        raise InvalidInput("--values is for the cumulative aggregation.")
    count = (mdp.horizon or 1) * (len(mdp.states) - mdp.can_end)
    check_limit(mdp.source, count, "values to list", MAX_STATES)
    for h, solution in enumerate(solutions := planning.solve(mdp)):
        best = [mdp.names(h, pair) for pair in np.flatnonzero(solution.best).tolist()]
        states = solution.layer.states[solution.layer.firsts]
        for state, (name, pairs) in zip(states, groupby(best, itemgetter(0)), strict=True):
            if name != ENDED:
                value, actions = measured(solution.value(state)), [x for _, x in pairs]
                found.append(StateValue(h if mdp.horizon else None, name, value, actions))
    if solutions[0].radius:
        mdp.notices.append("The values are intervals, so actions too close to call are all listed.")
    return found


def log_size(log: Episodes) -> Quantities:
    return {"transitions" if log.pooled else "episodes": measured(len(log))}


def unvisited(mdp: SparseMDP, visits: Steps, possible: Steps | None = None) -> list[Array]:
    """At each step, the pairs that can occur and that the log lacks."""
    steps = zip(visits, possible or reachable(mdp), strict=True)
    lacking = [(seen == 0) & can_occur for seen, can_occur in steps]
    return [np.flatnonzero(step[: len(step) - mdp.can_end]) for step in lacking]


def _coverage(setting: Setting) -> Quantities:
    mdp, found = setting.mdp, dict[str, Quantity]()
    if setting.covered is None:
        return found
    visited = occupancy(mdp, setting.comparator)
    against = {"concentrability": setting.covered}
    if setting.behaviour and setting.logged:
        against["log_concentrability"] = setting.logged
    for name, covered in against.items():
        ours = visited
        if covered is setting.logged and mdp.horizon is None and mdp.can_end:
            ours = [visited[0].copy()]
            ours[0][-1] *= 0  # a log of transitions has none from after an end
        ratio, h, pair = greatest_ratio(ours, covered)
        where = f"at {f'step {h}, ' if mdp.horizon else ''}{mdp.name(h, pair)}"
        if ratio != ratio:
            mdp.notices.append(f"{name} is left out, since the chances {where} underflow.")
        else:
            found[name] = measured(
                ratio, f"{where}, in the log" if covered is setting.logged else where
            )
    if setting.log is not None and setting.logged is not None:
        found |= log_size(setting.log)
        found["unvisited_pairs"] = measured(sum(map(len, unvisited(mdp, setting.logged))))
    return found


def _coefficients(setting: Setting) -> Quantities:
    objective = setting.objective
    if setting.rewards is None or setting.sampler is None:
        if setting.rewards or setting.critics or objective.sigma is not CUMULATIVE:
            setting.mdp.notices.append("kappa and chi need --rewards, and --behaviour or --log.")
        return {}
    given = setting.mdp.dense(), objective.dense_policy(setting.sampler), objective.sigma
    kappa = measures.reward_process_coefficient(*given, setting.reward_class)
    pair = "between rewards {} and {}".format(*kappa.pair) if kappa.pair else "a class of one"
    found = {"kappa": measured(kappa.value, pair)}
    if setting.policy_class and (objective.has_optimum or setting.critics):
        chi = measures.bellman_inverse_coefficient(
            *given, setting.reward_class, setting.policy_class, setting.critic_class
        )
        critics = "the critics given" if setting.critics else "the policies' own Q as critics"
        found["chi"] = measured(chi.value, f"with {critics}")
    return found


def _linearity(setting: Setting) -> Quantities:
    if setting.features is None:
        return {}
    mdp, model = setting.mdp, setting.linear
    error = measures.inherent_bellman_error(model)
    pair = mdp.layer(error.step).stand_ins()[error.pair]
    where = f"at step {error.step}, {mdp.name(error.step, pair)}" if error.high > 0 else ""
    found = {
        "inherent_bellman_error": measured(error, where),
        "boundedness": measured(
            measures.boundedness(model, on_span=True), "B, on the features' span"
        ),
    }
    if (shares := setting.logged or setting.covered) is not None:
        policy = setting.objective.dense_policy(setting.comparator)
        found["coverage"] = measured(measures.coverage_parameter(model, policy, mdp.spread(shares)))
    return found
