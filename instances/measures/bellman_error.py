"""The inherent Bellman error: Assumption 2.1 of "The Role of Inherent Bellman Error in Offline RL
with Linear Function Approximation".

    eps / 2 = max_h sup_{theta in B_{h+1}} min_{w in B_h} max_{s,a} |<phi_h(s, a), w> - y(theta)|,
    y(theta) = r_h(s, a) + E[max_a' <phi_{h+1}(s', a'), theta>],    phi_H = 0.

The inner minimum is convex in y, so the supremum is at one of the corners in `corners`.

Within the limits in `bounds`, every corner is tried: in rationals for small exact tables, and else
in floats, by Qhull and HiGHS. Beyond them, a short climb gives a lower bound and least squares an
upper one, and the bracket may be wide. The work is estimated before anything is enumerated.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from instances.arithmetic import Array, to_float
from instances.arithmetic.linalg import product
from instances.measures.bounds import (
    EXACT_WORK_LIMIT,
    MAX_RANK,
    WORK_LIMIT,
    Bounds,
    closed_up,
    is_rational,
)
from instances.measures.conditioning import conditioned
from instances.measures.corners import corners, rays_to_try
from instances.measures.spanner import barycentric_spanner, distinct_rows, orthonormal_span
from instances.measures.uniform_fit import worst_fit
from instances.processes.features import FeatureMDP

_SAMPLES, _ROUNDS, _FINALISTS = 64, 12, 8
_LARGEST_PROGRAM = 20_000
"""Pairs times rank, up to which a bracket's lower end is sharpened by linear programs."""


@dataclass(frozen=True, eq=False)
class BellmanError(Bounds):
    """Bounds on the inherent Bellman error, with where the lower one is attained."""

    step: int
    theta: Array
    """(d,): the weights in B_(step + 1) whose backup gives `low`."""
    pair: tuple[int, int]
    """The state and action at which the best fit that was found misses that backup most."""


class _Step(NamedTuple):
    features: Array
    """(S A, d)."""
    rewards: Array
    """(S A,)."""
    transitions: Array
    """(S A, S)."""
    later: Array
    """(S, A, d): the features of the next step."""

    @property
    def points(self) -> Array:
        return self.later.reshape(-1, self.later.shape[-1])

    def in_floats(self) -> tuple["_Step", Array]:
        """Return the step in well-conditioned bases, and the map from its theta to this one's."""
        (features, _), (points, basis) = conditioned(self.features), conditioned(self.points)
        later = points.reshape(*self.later.shape[:2], -1)
        return _Step(features, self.rewards, self.transitions, later), basis

    def backups(self, scores: Array) -> Array:
        """From scores of the next pairs, (N, S A), to y, (N, S A)."""
        best = scores.reshape(len(scores), *self.later.shape[:2]).max(axis=-1)
        return self.rewards + product(best, self.transitions.T)

    def result(self, h: int, theta: Array, missed: Array, low: Array | float) -> BellmanError:
        state, action = divmod(int(np.argmax(abs(missed))), self.later.shape[1])
        return BellmanError(low, low, h, theta, (state, action))


def inherent_bellman_error(
    model: FeatureMDP, *, in_ball: bool = True, limit: float = WORK_LIMIT
) -> BellmanError:
    """The least eps of Assumption 2.1, which is twice the worst residual of a greedy backup.

    With `in_ball=False` the fit need not lie in B_h. If enumeration would take more work than
    `limit`, the result is a bracket. Small exact tables give a rational.
    """
    exactly = is_rational(model.features, model.mdp.rewards, model.mdp.transitions)
    features = model.features if is_rational(model.features) else to_float(model.features)
    steps, bases = {}, {}
    for h, step in _distinct_steps(FeatureMDP(model.mdp.floats(), features)).items():
        steps[h], bases[h] = step.in_floats()
    if exactly and _work(steps, exactly=True) <= min(limit, EXACT_WORK_LIMIT):
        exact_steps = _distinct_steps(model)
        found = [_enumerated(h, step, in_ball) for h, step in exact_steps.items()]
    else:
        method = _enumerated if _work(steps, exactly=False) <= limit else _bracketed
        found = [method(h, step, in_ball) for h, step in steps.items()]
        found = [replace(error, theta=bases[error.step] @ error.theta) for error in found]
    worst = max(found, key=lambda error: error.low)
    return replace(worst, high=max(error.high for error in found))


def _distinct_steps(model: FeatureMDP) -> dict[int, _Step]:
    (H, S, A), phi, steps = model.mdp.shape, model.features, dict[int, _Step]()
    for h in range(H):
        rewards = model.mdp.rewards[h].ravel()
        if h == H - 1:
            transitions, later = 0 * rewards[:, None], 0 * phi[h, :1]
        else:
            transitions, later = model.mdp.transitions[h].reshape(-1, S), phi[h + 1]
        step = _Step(phi[h].reshape(S * A, -1), rewards, transitions, later)
        if not steps or not all(map(np.array_equal, step, steps[max(steps)])):
            steps[h] = step
    return steps


def _work(steps: dict[int, _Step], *, exactly: bool) -> float:
    total = 0
    for step in steps.values():
        rank = int(np.linalg.matrix_rank(step.points))
        if rank > MAX_RANK or step.features.size > 10 * _LARGEST_PROGRAM:
            return np.inf
        count = len(distinct_rows(step.points))
        total += rays_to_try(count, rank, exactly=exactly) * (count + len(step.features))
    return total


def _enumerated(h: int, step: _Step, in_ball: bool) -> BellmanError:
    span = barycentric_spanner(step.points)
    thetas, scores = 0 * step.points[:1], 0 * step.points.T[:1]
    if span.rows:
        states = span.coefficients.reshape(*step.later.shape[:2], -1)
        reached = states[(step.transitions != 0).any(axis=0)]
        rays = corners(distinct_rows(span.coefficients), list(reached))
        thetas = np.concatenate([thetas, rays @ span.inverse.T])
        scores = np.concatenate([scores, rays @ span.coefficients.T])
    targets = step.backups(scores)
    worst = worst_fit(barycentric_spanner(step.features), targets, in_ball=in_ball)
    missed = targets[worst.target] - worst.fit
    return step.result(h, thetas[worst.target], missed, 2 * worst.residual)


def _bracketed(h: int, step: _Step, in_ball: bool) -> BellmanError:
    basis, _ = orthonormal_span(step.features)
    thetas, floors = _hard_thetas(step, basis, in_ball)
    targets = step.backups(thetas @ step.points.T)
    if basis.size <= _LARGEST_PROGRAM:
        worst = worst_fit(barycentric_spanner(step.features), targets, in_ball=in_ball)
        index, floor, fit = worst.target, worst.residual, worst.fit
    else:
        index, floor, fit = 0, floors[0], basis @ (targets[0] @ basis)
        fit = fit.clip(-1, 1) if in_ball else fit
    low = 2 * float(floor)
    found = step.result(h, thetas[index], targets[index] - fit, low)
    return replace(found, high=closed_up(low, 2 * _ceiling(step, basis, in_ball)))


def _hard_thetas(step: _Step, basis: Array, in_ball: bool) -> tuple[Array, Array]:
    """A short climb on a lower bound of the residual. Its finalists and bounds, best first."""
    rng, (scores, weights) = np.random.default_rng(0), orthonormal_span(step.points)
    level = scores.sum(axis=0)  # as near as the features come to a constant
    elite = np.stack([0 * level, level, -level])
    for round_ in range(_ROUNDS):
        parents = elite[rng.integers(len(elite), size=_SAMPLES)] * bool(round_)
        spread = 0.7**round_ * np.linalg.norm(parents, axis=1, keepdims=True) if round_ else 1
        noise = rng.standard_normal(parents.shape) / np.sqrt(max(len(level), 1))
        tried = np.concatenate([elite, parents + spread * noise])
        reach = abs(tried @ scores.T).max(axis=1, keepdims=True)
        tried /= np.where(reach > 0, reach, 1)
        floors = _floors(step.backups(tried @ scores.T), basis, in_ball)
        order = np.argsort(-floors)[:_FINALISTS]
        elite = tried[order]
    return elite @ weights.T, floors[order]


def _floors(targets: Array, basis: Array, in_ball: bool) -> Array:
    """Bound each target's best residual from below.

    The least-squares residual e is orthogonal to every fit, so none beats |e|_2^2 / |e|_1.
    """
    missed = targets - targets @ basis @ basis.T
    floors = (missed**2).sum(axis=1) / np.maximum(abs(missed).sum(axis=1), 1e-300)
    return cast(Array, np.maximum(floors, abs(targets).max(axis=1) - 1) if in_ball else floors)


def _ceiling(step: _Step, basis: Array, in_ball: bool) -> float:
    """The residual of least squares, with each next value anywhere in [-1, 1]."""
    live = step.transitions[:, step.later.any(axis=(1, 2))]
    columns = np.column_stack([step.rewards, live])
    fits = basis @ (basis.T @ columns)
    residual, reach, of_zero = (abs(x).sum(axis=1).max() for x in (columns - fits, fits, columns))
    # Scaling the fit back into B_h moves it by no more than it stuck out.
    overshoot = max(min(reach, of_zero + residual) - 1, 0) if in_ball else 0
    return float(min(residual + overshoot, of_zero))
