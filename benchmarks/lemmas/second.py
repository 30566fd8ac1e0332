"""More true lemmas, in other styles. These too were written before the prover had run on them."""

import numpy as np
from scipy.special import expit, logsumexp, rel_entr, softmax

from instances import DiscountedMDPs, MDPs, Policies, QFunctions, StationaryPolicies, expect
from verify import Ball, Box, Simplex, Size, assume, at_least, at_most, claim, equal, greater_than

MDP = {
    "S": Size(2, 3),
    "A": Size(2, 3),
    "P": Simplex("S", "A", "S"),
    "R": Box(-1, 1, "S", "A"),
    "gamma": Box(0.5, 0.99),
}
PAIR = {"n": Size(2, 5), "p": Simplex("n"), "q": Simplex("n")}
POLICY, TABLE, VECTOR = Simplex("S", "A"), Box(-2, 2, "S", "A"), Box(-2, 2, "n")


def value(P, R, pi, gamma):
    n = len(R)
    return np.linalg.solve(np.identity(n) - gamma * np.einsum("ij,ijk->ik", pi, P), (R * pi).sum(1))


@claim(**MDP, pi=POLICY)
def signed_rewards_bound_the_value(P, R, pi, gamma):
    return at_most(np.abs(value(P, R, pi, gamma)).max(), np.abs(R).max() / (1 - gamma))


@claim(**MDP, pi=POLICY, c=Box(0, 3), b=Box(-1, 1))
def values_are_affine_in_the_reward(P, R, pi, gamma, c, b):
    return equal(value(P, c * R + b, pi, gamma), c * value(P, R, pi, gamma) + b / (1 - gamma))


@claim(**MDP, Q=TABLE, other=TABLE)
def action_backup_is_monotone(P, R, Q, other, gamma):
    assume((other >= Q).all())
    low, high = (R + gamma * np.einsum("sat,t->sa", P, np.amax(x, axis=-1)) for x in (Q, other))
    return at_most(low, high)


@claim(**MDP, pi=POLICY, V=Box(-9, 9, "S"))
def a_subsolution_is_below_the_value(P, R, pi, V, gamma):
    assume(np.sum(pi * (R + gamma * P @ V), axis=1) >= V)
    return at_most(V, value(P, R, pi, gamma))


@claim(**MDP, pi=POLICY, new=POLICY)
def no_negative_advantage_means_improvement(P, R, pi, new, gamma):
    V = value(P, R, pi, gamma)
    assume((new * (R + gamma * P @ V - V[:, None])).sum(axis=1) >= 0)
    return at_least(value(P, R, new, gamma), V)


@claim(**MDP, pi=POLICY, model=Simplex("S", "A", "S"))
def model_error_against_the_value(P, R, pi, model, gamma):
    V = value(P, R, pi, gamma)
    error = np.abs((model - P) @ V).max()
    return at_most(np.abs(value(model, R, pi, gamma) - V).max(), gamma * error / (1 - gamma))


@claim(**MDP, pi=POLICY, mu=Simplex("S"))
def occupancy_sums_to_one(P, pi, mu, gamma, S):
    d = (1 - gamma) * mu @ np.linalg.inv(np.eye(S) - gamma * np.einsum("sa,sat->st", pi, P))
    return equal(d.sum(), 1), at_least(d, (1 - gamma) * mu)


@claim(**MDP, pi=POLICY)
def action_values_as_one_system(P, R, pi, gamma, S, A):
    moves = np.einsum("sat,tb->satb", P, pi).reshape(S * A, S * A)
    Q = np.linalg.solve(np.eye(S * A) - gamma * moves, R.reshape(-1)).reshape(S, A)
    return equal((pi * Q).sum(axis=1), value(P, R, pi, gamma))


@claim(**MDP, U=Box(0, 5, "S"), V=Box(0, 5, "S"), tau=Box(0.1, 2))
def soft_backup_is_above_the_hard(P, R, V, gamma, tau):
    Q = R + gamma * P @ V
    return at_least(tau * logsumexp(Q / tau, axis=1), Q.max(axis=1))


@claim(**MDP, V=Box(0, 5, "S"), other=Simplex("S", "A", "S"))
def robust_backup_is_pessimistic(P, R, V, other, gamma):
    worst = R + gamma * np.minimum(P @ V, other @ V)
    return at_most(worst.max(axis=1), (R + gamma * P @ V).max(axis=1))


@claim(mdp=DiscountedMDPs(), pi=StationaryPolicies())
def small_advantages_mean_near_optimality(mdp, pi):
    gap = mdp.optimal_values() - mdp.values(pi)
    return at_most(gap.max(), mdp.advantage(pi).max() / (1 - mdp.gamma))


@claim(mdp=MDPs(), pi=Policies())
def optimal_action_values_dominate(mdp, pi):
    return at_most(mdp.q_values(pi), mdp.optimal_q_values())


@claim(mdp=MDPs(), pi=Policies(), bonus=QFunctions(0, 1, by_step=True))
def bonuses_add_their_mean(mdp, pi, bonus):
    raised = mdp.with_rewards(mdp.rewards + bonus)
    return equal(raised.value(pi) - mdp.value(pi), expect(mdp.occupancy(pi), bonus))


@claim(H=Size(1, 4), S=Size(2, 3), A=Size(2, 2), P=MDP["P"], R=Box(0, 1, "S", "A"), pi=POLICY)
def planning_beats_a_policy(H, S, P, R, pi):
    best, own = np.zeros(S), np.zeros(S)
    for _ in range(H):
        best = np.max(R + P @ best, axis=1)
        own = np.sum(pi * (R + P @ own), axis=1)
    return at_least(best, own)


@claim(H=Size(1, 4), S=Size(2, 3), P=Simplex("H", "S", "S"), r=Box(0, 1, "H", "S"))
def a_table_of_values_is_bounded(H, S, P, r):
    V = np.zeros((H + 1, S))
    for h in reversed(range(H)):
        V[h] = r[h] + P[h] @ V[h + 1]
    return at_most(V[0], H)


@claim(T=Size(1, 5), S=Size(2, 3), P=Simplex("S", "S"), r=Box(0, 1, "S"), gamma=Box(0, 0.9))
def iteration_converges_geometrically(T, S, P, r, gamma):
    V, exact = np.zeros(S), np.linalg.solve(np.eye(S) - gamma * P, r)
    for _ in range(T):
        V = r + gamma * P @ V
    return at_most(np.abs(V - exact).max(), gamma**T / (1 - gamma))


@claim(**PAIR, x=VECTOR)
def hoelder(p, q, x):
    return at_most(np.dot(p - q, x), np.linalg.norm(p - q, ord=1) * np.linalg.norm(x, ord=np.inf))


@claim(**PAIR, w=Simplex("n"), t=Box(0, 1))
def distance_is_convex(p, q, w, t):
    return at_most(
        abs(t * p + (1 - t) * q - w).sum(), t * abs(p - w).sum() + (1 - t) * abs(q - w).sum()
    )


@claim(**PAIR, x=VECTOR)
def donsker_and_varadhan(p, q, x):
    assume(q > 0)
    return at_most(p @ x - rel_entr(p, q).sum(), logsumexp(x, b=q))


@claim(**PAIR)
def affinity_is_at_most_one(p, q):
    return at_most(np.sqrt(p * q).sum(), 1)


@claim(**PAIR, x=VECTOR)
def chi_square_bounds_a_shift(p, q, x):
    assume(q > 0)
    return at_most((p @ x) ** 2, (p**2 / q).sum() * (q @ x**2))


@claim(n=Size(2, 5), x=VECTOR, c=Box(-3, 3))
def softmax_ignores_a_shift(x, c):
    return equal(softmax(x + c), softmax(x))


@claim(n=Size(2, 5), x=VECTOR, eta=Box(0.1, 4))
def softmax_is_nearly_greedy(x, eta, n):
    return at_least(softmax(eta * x) @ x, np.max(x) - np.log(n) / eta)


@claim(n=Size(1, 5), x=VECTOR, y=VECTOR)
def projection_on_a_box_is_a_nonexpansion(x, y):
    return at_most(np.sum((np.clip(x, -1, 1) - np.clip(y, -1, 1)) ** 2), np.sum((x - y) ** 2))


@claim(n=Size(1, 5), x=VECTOR, y=VECTOR)
def a_sum_squared(x, y):
    return at_most(np.sum((x + y) ** 2), 2 * (x @ x + y @ y))


@claim(n=Size(2, 4), w=Simplex("n"), x=VECTOR, b=Box(-1, 1))
def a_baseline_adds_no_bias(w, x, b):
    jacobian = np.diag(w) - np.outer(w, w)
    return equal(jacobian @ (x - b), jacobian @ x), at_least(x @ jacobian @ x, 0)


@claim(T=Size(1, 4), d=Size(1, 3), X=Ball("T", "d"), x=Ball("d"), lam=Box(0.5, 2))
def sherman_and_morrison(X, x, lam, d):
    design = lam * np.eye(d) + X.T @ X
    before, after = (x @ np.linalg.inv(M) @ x for M in (design, design + np.outer(x, x)))
    return equal(after * (1 + before), before)


@claim(T=Size(1, 4), d=Size(1, 3), X=Box(-1, 1, "T", "d"), lam=Box(0.1, 2))
def a_design_is_definite(X, lam, d):
    return greater_than(np.linalg.eigvalsh(X.T @ X + lam * np.eye(d))[0], 0)


@claim(p=Box(0.01, 0.99), q=Box(0.01, 0.99))
def pinsker_for_coins(p, q):
    return at_least(p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q)), 2 * (p - q) ** 2)


@claim(x=Box(-5, 5), y=Box(-5, 5))
def the_logistic_is_lipschitz(x, y):
    return at_most(abs(expit(x) - expit(y)), abs(x - y) / 4)


@claim(H=Size(1, 50))
def one_plus_one_over_h(H):
    return at_most((1 + 1 / H) ** H, np.e)


@claim(a=Box(0, 9), b=Box(0, 9))
def roots_are_subadditive(a, b):
    return at_most(np.sqrt(a + b), np.sqrt(a) + np.sqrt(b))
