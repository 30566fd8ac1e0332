"""The tabular step on the tuned path, with the cone solver behind it."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from algorithms import exponential_weights
from algorithms.compiled import kernel
from algorithms.outcome import active_set
from algorithms.outcome.active_set import AT_FLOOR, CRITIC, FREE, REWARD, Program, Workspace
from algorithms.outcome.losses import Solution, Step
from instances.arithmetic import Array

if TYPE_CHECKING:
    from algorithms.outcome.specification import ConvexStep


def _program(step: Step) -> Program:
    H, S, A = step.model.shape
    visits = step.model.visits
    return Program(
        visits=visits.ravel(),
        state_visits=visits.sum(axis=2).repeat(A),
        kernel=step.model.kernel.reshape(H, S * A, S),
        gram=np.ascontiguousarray(step.loss.gram),
        moment=step.loss.moment.copy(),
        ceilings=np.stack([step.ceilings.ravel(), np.ones(H * S * A)]),
        actions=A,
        beta=float(step.beta),
        pessimism=float(step.pessimism),
        # The second term is the rounding error of a gradient whose terms are of size beta H.
        tolerance=1e-8 + 1e-14 * step.beta * H**3,
    )


@kernel
def _start_from(p: Program, w: Workspace) -> None:
    """Free every visited variable at the workspace's point; unvisited pairs rest at zero."""
    w.order[-1] = 0
    for i in range(len(p.visits)):
        if p.visits[i] > 0:
            active_set.set_status(p, w, CRITIC, i, FREE)
            active_set.set_status(p, w, REWARD, i, FREE)
        else:
            active_set.set_status(p, w, CRITIC, i, AT_FLOOR)
            w.status[REWARD, i] = AT_FLOOR
            w.point[CRITIC, i] = w.point[REWARD, i] = 0.0
    active_set.refresh_fit(p, w)


@kernel
def _iterate(
    p: Program, w: Workspace, policies: Array, scores: Array, eta: float, gaps: Array, first: int
) -> int:
    """Alternate Eq 4 and 5 from iteration `first`; stop early at a step that is not certified."""
    for k in range(first, len(gaps)):
        gaps[k] = active_set.solve(p, w, policies[k])
        if not gaps[k] <= p.tolerance:
            return k
        exponential_weights.update(scores, w.point[CRITIC], eta, p.actions, policies[k + 1])
    return len(gaps)


class TabularSolver:
    def __init__(self, step: Step) -> None:
        self.step, self.program, self.fallbacks = step, _program(step), 0
        N = len(self.program.visits)
        self.workspace = Workspace(
            point=self.program.ceilings / 2,
            status=np.zeros((2, N), dtype=int),
            gradient=np.zeros((2, N)),
            direction=np.zeros((2, N)),
            fit=np.zeros(N),
            by_state=np.zeros(step.model.shape[1]),
            factor=np.zeros((N, N)),
            order=np.zeros(N + 1, dtype=int),
            compliance=np.zeros(N),
            pulled=np.zeros((N + 1, N)),
            whitened=np.zeros((N + 1, N)),
            schur=np.zeros((N, N)),
            multipliers=np.zeros(N),
        )
        _start_from(self.program, self.workspace)

    def solve(self, policy: Array) -> Solution:
        gap = active_set.solve(self.program, self.workspace, policy.ravel())
        return self._solution(gap) if gap <= self.program.tolerance else self._fall_back(policy)

    def iterate(self, policies: Array, eta: float) -> Array:
        """Fill `policies[1:]`, each flat, from the first; return each step's gap."""
        scores, gaps, k = np.zeros(policies.shape[1]), np.zeros(len(policies) - 1), 0
        while (k := _iterate(self.program, self.workspace, policies, scores, eta, gaps, k)) < len(
            gaps
        ):
            solution = self._fall_back(policies[k])
            actions, gaps[k] = self.program.actions, solution.gap
            exponential_weights.update(
                scores, solution.critic.ravel(), eta, actions, policies[k + 1]
            )
            k += 1
        return gaps

    def _solution(self, gap: float) -> Solution:
        critic, reward = self.workspace.point.reshape(2, *self.step.model.shape).copy()
        return Solution(critic, reward, gap)

    @cached_property
    def _specification(self) -> "ConvexStep":
        from algorithms.outcome.specification import ConvexStep

        return ConvexStep(self.step)

    def _fall_back(self, policy: Array) -> Solution:
        program, workspace = self.program, self.workspace
        self.fallbacks += 1
        answer = np.reshape(self._specification.solve(policy), (2, -1))
        workspace.point[:] = answer.clip(0, program.ceilings)
        active_set.refresh_fit(program, workspace)
        active_set.compute_gradient(program, workspace, policy.ravel())
        solution = self._solution(active_set.frank_wolfe_gap(program, workspace)[0])
        _start_from(program, workspace)
        return solution
