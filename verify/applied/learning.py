"""Running a learner on a user's log."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import algorithms
from instances.arithmetic import Array, to_float
from instances.errors import InvalidInput
from instances.experience.datasets import OutcomeData, ProcessData
from instances.formats.episodes import Episodes
from instances.limits import MAX_DENSE_ENTRIES, check_limit
from instances.processes.aggregations import CUMULATIVE, Aggregation
from instances.processes.policies import Policy
from instances.processes.sparse.model import SparseMDP, Steps
from verify.applied import plug_in
from verify.applied.measuring import Quantities, log_size, unvisited
from verify.applied.numbers import difference, measured
from verify.applied.objective import Objective

MAX_WRITTEN_ENTRIES = 500_000
"""Iterations times H S A, since a mixture is written whole."""
MAX_PLUG_IN_PAIRS = 5_000
_USUAL_ITERATIONS = 1_000
_MOST_LISTED = 10_000
_FOR_ANY_AGGREGATION = ("generalized-opac", "behaviour-cloning")
_OPAC = ("iterations", "beta", "eta", "concentrability", "pessimism")
_ACTOR = ("iterations", "alpha", "beta", "eta", "bound", "bellman_error", "delta")
_TAKES = {
    "opac": (*_OPAC, "--features", "--signal"),
    "preference-opac": (*_OPAC, "--features", "--preference-gamma"),
    "generalized-opac": (*_OPAC, "kappa", "chi", "lipschitz", "--rewards"),
    "actor": (*_ACTOR, "--features"),
    "softmax-actor": (*_ACTOR, "--features"),
    "value-iteration": ("bonus", "ridge", "--features"),
    "plug-in": ("--signal",),
    "behaviour-cloning": (),
    "uniform": (),
}


@dataclass(frozen=True, eq=False)
class Lesson:
    """What a learner is given. It sees the MDP's names and actions, and nothing else of it."""

    log: Episodes
    mdp: SparseMDP
    parameters: Mapping[str, float]
    sigma: Aggregation = CUMULATIVE
    features: Steps | None = None
    rewards: Steps | None = None
    gamma: float | None = None
    signal: str | None = None


def check_options(algorithm: str, given: Sequence[str]) -> None:
    """Refuse a parameter or a flag that the learner does not take."""
    if stray := [name for name in given if name not in _TAKES[algorithm]]:
        known = ", ".join(_TAKES[algorithm]) or "no parameters"
        raise InvalidInput(f"{algorithm} does not take {stray[0]}; it takes {known}.")


def learn(algorithm: str, lesson: Lesson) -> tuple[list[Steps], Quantities]:
    """Return a uniform mixture of policies, and any estimate of its value.

    Notices go to the log's.
    """
    log, mdp, parameters = lesson.log, lesson.mdp, dict[str, Any](lesson.parameters)
    if "iterations" in _TAKES[algorithm]:
        parameters["iterations"] = _iterations(log, parameters.get("iterations"))
    if lesson.sigma is not CUMULATIVE and algorithm not in _FOR_ANY_AGGREGATION:
        log.notices.append(f"{algorithm} does not know the aggregation, which only scores it.")
    if algorithm == "plug-in" and not _from_outcomes(lesson):
        if not log.pooled:
            return [plug_in.over_the_horizon(log, mdp)], {}
        policy, state, value = plug_in.discounted(log, mdp)
        return [policy], {"estimated_value": measured(value, f"of state {state!r}, by the log")}
    if mdp.discount != 1 and algorithm not in ("behaviour-cloning", "uniform"):
        raise InvalidInput("With a discount, use plug-in on step rewards, or behaviour-cloning.")
    learned = _run(algorithm, lesson, parameters)
    if isinstance(learned, Policy):
        tables = learned.probabilities[None]
    else:
        tables = learned.policy.components.probabilities
        if not learned.is_global:
            log.notices.append("Without --rewards, each step is only a local optimum.")
    # The learners assume every action in every state; a missing one's share goes to the others.
    return [
        [mdp.layer(h).shares(step) for h, step in enumerate(mdp.on_pairs(table))]
        for table in tables
    ], {}


def _iterations(log: Episodes, given: float | None) -> int:
    most = max(1, MAX_WRITTEN_ENTRIES // math.prod(log.shape))
    if given is None:
        return min(len(log), _USUAL_ITERATIONS, most)
    if given % 1 or not 1 <= given <= most:
        raise InvalidInput(
            f"Every iterate is written, so iterations is a whole number from 1 to the limit of "
            f"{most:,}, not {given:g}."
        )
    return int(given)


def _run(algorithm: str, lesson: Lesson, parameters: dict[str, Any]) -> Any:
    log, mdp = lesson.log, lesson.mdp
    features = to_float(mdp.dense_table(lesson.features)) if lesson.features else None
    if algorithm.endswith("opac") and features is not None:
        parameters["classes"] = algorithms.LinearClass(features)
    match algorithm:
        case "opac":
            return algorithms.opac(_labelled(lesson), **parameters)
        case "preference-opac":
            if lesson.gamma is None:
                raise InvalidInput("preference-opac needs --preference-gamma, the gamma of Eq 7.")
            return algorithms.preference_opac(log.preference_data(), lesson.gamma, **parameters)
        case "generalized-opac":
            if lesson.rewards:
                members = to_float(mdp.dense_table(lesson.rewards))
                parameters["classes"] = np.moveaxis(members, -1, 0)
            return algorithms.generalized_opac(log.outcome_data(), lesson.sigma, **parameters)
        case "plug-in":
            check_limit(log.source, math.prod(log.shape), "pairs over all steps", MAX_PLUG_IN_PAIRS)
            return algorithms.plug_in_planning(_labelled(lesson))
        case "behaviour-cloning":
            return algorithms.behaviour_cloning(log)
        case "uniform":
            return algorithms.uniform_policy(log)
    data = log.transition_data(_one_hot(log) if features is None else features)
    try:
        return getattr(algorithms, algorithm.replace("-", "_"))(data, **parameters)
    except algorithms.InfeasibleCritic as error:
        raise InvalidInput("The critic has no solution; raise alpha or beta.") from error


def _one_hot(log: Episodes) -> Array:
    H, S, A = log.shape
    check_limit(log.source, H * (S * A) ** 2, "entries in one-hot features", MAX_DENSE_ENTRIES)
    return np.broadcast_to(np.eye(S * A).reshape(S, A, S * A), (H, S, A, S * A))


def _from_outcomes(lesson: Lesson) -> bool:
    """Say whether to learn from outcomes, as by default where the log has them."""
    log = lesson.log
    if lesson.signal is None and log.outcomes is None and log.rewards is None:
        needed = "reward" if log.pooled else "outcome or reward"
        raise InvalidInput(f"This learner needs a column {needed} in {log.source}.")
    return lesson.signal == "outcome" or (lesson.signal is None and log.outcomes is not None)


def _labelled(lesson: Lesson) -> OutcomeData | ProcessData:
    """Return the outcomes or the step rewards, for classes that hold rewards in [0, 1]."""
    log, H = lesson.log, lesson.log.shape[0]
    if _from_outcomes(lesson):
        data = log.outcome_data()
        if log.outcomes.min() < 0 or log.outcomes.max() > H:
            log.notices.append(f"Some outcomes are outside [0, {H}], which the learner cannot fit.")
        return data
    steps = log.process_data()
    low, high = min(steps.rewards.min(), 0), max(steps.rewards.max(), 1)
    if (low, high) == (0, 1):
        return steps
    log.notices.append(f"Rewards from {low:g} to {high:g} were mapped to [0, 1] for the learner.")
    return replace(steps, rewards=(steps.rewards - low) / (high - low))


def score(
    lesson: Lesson, mixture: Sequence[Steps], truth: Objective | None
) -> tuple[Quantities, list[tuple[int, str, str]]]:
    """What can be said of a learned policy, and the first unvisited pairs with their steps.

    Without the true MDP, those are the actions never taken in a state that was seen.
    """
    mdp, visits, possible = lesson.mdp, lesson.log.visits_in(lesson.mdp), None
    if truth is None:
        (layer,) = mdp.layers
        possible = [layer.by_state(np.add, 1.0 * step)[layer.states] > 0 for step in visits]
    lacking = unvisited(mdp, visits, possible)
    found = log_size(lesson.log) | {
        **({"horizon": measured(mdp.horizon, "steps")} if mdp.horizon else {}),
        "iterates": measured(len(mixture)),
        "unvisited_pairs": measured(sum(map(len, lacking))),
    }
    if truth is not None:
        found["policy_value"] = measured(value := truth.value(mixture))
        if truth.has_optimum:
            found["optimal_value"] = measured(truth.optimum)
            found["gap"] = measured(difference(truth.optimum, value))
    named = ((h, *mdp.names(h, pair)) for h, pairs in enumerate(lacking) for pair in pairs)
    return found, list(itertools.islice(named, _MOST_LISTED))
