"""The tuned steps against cvxpy with DPP, and against the fastest direct solver.

All times are CPU seconds in this one process, without compilation. A tuned OPAC step is the mean
over a whole run of K = 2000 steps, set-up and the cold first step included. The others solve
consecutive steps of the same run, warm-started where they can be, and must reach the same
objective.
"""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")

import time

import daqp
import numba
import numpy as np
from scipy.linalg import block_diag

from algorithms.empirical import empirical_model
from algorithms.hedge import default_temperature
from algorithms.linear import closed_form
from algorithms.linear.critic import Critic
from algorithms.linear.regressions import regressions
from algorithms.linear.specification import ConvexCritic
from algorithms.outcome.losses import Step, squared_loss
from algorithms.outcome.opac import default_beta
from algorithms.outcome.specification import ConvexStep
from algorithms.outcome.tabular import TabularSolver
from instances import MDP, FeatureMDP, Policy, sample_outcomes, sample_transitions

N = K = 2000
COMPARED = 20


def timed(function, *arguments):
    started = time.process_time()
    result = function(*arguments)
    return time.process_time() - started, result


def per_call(solve, inputs):
    """Return the mean seconds and the answers for the inputs after a first, untimed one."""
    solve(inputs[0])
    seconds, answers = zip(*(timed(solve, x) for x in inputs[1:]), strict=True)
    return np.mean(seconds), np.array(answers)


def report(title, ours, rivals):
    print(f"{title}: {ours * 1e6:,.2f} us a step")
    for name, (seconds, difference) in rivals.items():
        ratio = f"{seconds / ours:7,.0f} times slower"
        print(f"  {name:22} {seconds * 1e6:10,.0f} us  {ratio}, objective within {difference:.0e}")


def random_mdp(rng, H, S, A):
    return MDP(rng.dirichlet(np.ones(S), (H - 1, S, A)), rng.random((H, S, A)))


class DirectStep:
    """The same quadratic program for DAQP, on the visited pairs; only the solver is timed."""

    def __init__(self, step):
        H, S, A = self.shape = step.model.shape
        self.step, self.visits = step, step.model.visits.ravel()
        self.next_states = block_diag(*step.model.kernel.reshape(H, S * A, S)) @ np.eye(H * S, k=S)
        self.kept = np.tile(self.visits > 0, 2)
        self.ceilings = np.append(step.ceilings, np.ones(H * S * A))[self.kept]

    def program(self, policy):
        step, size = self.step, len(self.visits)
        of_pi = block_diag(*policy.reshape(-1, 1, self.shape[2]))
        residual = np.hstack([np.eye(size) - self.next_states @ of_pi, -np.eye(size)])
        of_rewards = block_diag(0 * step.loss.gram, step.loss.gram)
        hessian = residual.T * self.visits @ residual + of_rewards
        mismatch = step.model.visits.sum(axis=2).ravel() @ of_pi - self.visits
        linear = np.append(mismatch, -2 * step.beta * step.loss.moment)
        return 2 * step.beta * hessian[np.ix_(self.kept, self.kept)], linear[self.kept]

    def solve(self, program):
        no_rows = np.zeros((0, len(self.ceilings)))
        x = daqp.solve(*program, no_rows, self.ceilings, 0 * self.ceilings, eps_prox=1e-4)[0]
        return x @ program[0] @ x / 2 + program[1] @ x


def opac_step(H, S, A):
    rng = np.random.default_rng(0)
    data = sample_outcomes(random_mdp(rng, H, S, A), Policy.uniform(H, S, A), N, rng)
    step = Step(empirical_model(data.log), squared_loss(data), default_beta(N, H, A))

    def learn():
        return TabularSolver(step).learn(K, default_temperature(H, K, A))

    learned = learn()
    assert learned.fallbacks == 0
    ours = np.mean([timed(learn)[0] for _ in range(5)]) / K
    policies = learned.policy.components.probabilities[K // 2 :][: COMPARED + 1]
    convex, direct, tuned = ConvexStep(step), DirectStep(step), TabularSolver(step)

    def objective(policy):
        found = tuned.solve(policy)
        convex.pi.value, convex.f.value = policy.ravel(), found.critic.ravel()
        convex.r.value = found.reward.ravel()
        return convex.problem.objective.value

    def by_cvxpy(solver):
        def solve(policy):
            convex.solve(policy, solver=solver)
            return convex.problem.value

        return per_call(solve, policies)

    expected = np.array([objective(policy) for policy in policies[1:]])
    runs = {
        "cvxpy DPP, Clarabel": by_cvxpy("CLARABEL"),
        "cvxpy DPP, OSQP": by_cvxpy("OSQP"),
        "DAQP": per_call(direct.solve, [direct.program(policy) for policy in policies]),
    }
    rivals = {
        name: (seconds, abs(values - expected).max()) for name, (seconds, values) in runs.items()
    }
    report(f"OPAC, H={H} S={S} A={A}", ours, rivals)
    cold = np.mean([timed(lambda: TabularSolver(step).solve(policies[0]))[0] for _ in range(5)])
    print(f"  the cold first step alone takes {cold * 1e6:,.0f} us")


@numba.njit
def solve_each(fit, mean_features, alpha, beta, values):
    """Fill in the critic's value for each policy, from compiled code as the actor does."""
    m, w = np.zeros(fit.rewards.shape), np.zeros(fit.rewards.shape)
    by_state = np.zeros(len(fit.start))
    for t in range(len(values)):
        assert closed_form.solve(fit, mean_features[t], alpha, beta, m, w, by_state) < 1e-9
        values[t] = (m[0] * w[0]).sum()


def critic_step(d, H, S=10, A=4, alpha=1.0, beta=100.0):
    rng = np.random.default_rng(0)
    features = rng.dirichlet(np.ones(d), (H, S, A))
    data = sample_transitions(
        FeatureMDP(random_mdp(rng, H, S, A), features), np.full((H, S, A), 10), rng
    )
    fit, values = regressions(data), np.zeros(K)
    means = np.ascontiguousarray(
        np.einsum("khsa,hsad->khsd", rng.dirichlet(np.ones(A), (K, H, S)), features)
    )
    ours = per_call(lambda _: solve_each(fit, means, alpha, beta, values), range(6))[0] / K
    cone, compared = Critic(fit, alpha, beta), means[: COMPARED + 1]
    runs = {
        "cvxpy DPP, Clarabel": per_call(ConvexCritic(fit, alpha, beta).solve, compared),
        "Clarabel, certified": per_call(lambda phi: cone.solve_cone(phi).value, compared),
    }
    expected = values[1 : COMPARED + 1]
    rivals = {
        name: (seconds, abs(found - expected).max()) for name, (seconds, found) in runs.items()
    }
    report(f"Critic with slack bounds, d={d} H={H}", ours, rivals)


def cost_in_n(H=4, S=3, A=2):
    rng, times = np.random.default_rng(0), {}
    mdp = random_mdp(rng, H, S, A)
    for n in (10**4, 10**6, 10**8):
        data = sample_outcomes(mdp, Policy.uniform(H, S, A), n, rng)
        step = Step(empirical_model(data.log), squared_loss(data), default_beta(n, H, A))
        times[n] = timed(TabularSolver(step).learn, 50 * K, default_temperature(H, 50 * K, A))[0]
    ratios = ", ".join(f"{seconds / times[10**4]:.2f} at n={n:.0e}" for n, seconds in times.items())
    print(f"OPAC's time for an iteration, relative: {ratios}")


if __name__ == "__main__":
    opac_step(4, 3, 2)
    opac_step(8, 10, 4)
    critic_step(4, 3)
    critic_step(8, 5)
    cost_in_n()
