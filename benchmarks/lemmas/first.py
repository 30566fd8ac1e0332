"""True lemmas in plain NumPy, written before the prover had run on any of them."""

import numpy as np
from scipy.special import logsumexp, rel_entr, softmax

from verify import Ball, Box, Simplex, Size, assume, at_least, at_most, claim, equal, less_than

CHAIN = {"S": Size(2, 4), "P": Simplex("S", "S"), "r": Box(0, 1, "S"), "gamma": Box(0, 0.95)}
MDP = {**CHAIN, "A": Size(2, 3), "P": Simplex("S", "A", "S"), "r": Box(0, 1, "S", "A")}
PAIR = {"K": Size(2, 4), "p": Simplex("K"), "q": Simplex("K")}
STEPS = {"H": Size(1, 4), "S": Size(2, 3), "P": Simplex("H", "S", "S"), "r": Box(0, 1, "H", "S")}
POLICY, VALUES = Simplex("S", "A"), Box(-3, 3, "S")


def evaluate(P, r, pi, gamma):
    moves = (pi[:, :, None] * P).sum(axis=1)
    return np.linalg.inv(np.eye(P.shape[0]) - gamma * moves) @ np.einsum("sa,sa->s", pi, r)


@claim(**MDP, pi=POLICY, U=VALUES, V=VALUES)
def policy_backup_contracts(P, r, pi, U, V, gamma):
    first, second = (np.sum(pi * (r + gamma * np.dot(P, x)), axis=1) for x in (U, V))
    return at_most(np.linalg.norm(first - second, np.inf), gamma * np.linalg.norm(U - V, np.inf))


@claim(**MDP, V=VALUES, c=Box(-2, 2))
def backup_commutes_with_a_shift(P, r, V, c, gamma):
    return equal((r + gamma * P @ (V + c)).max(1), (r + gamma * P @ V).max(1) + gamma * c)


@claim(**MDP, pi=POLICY)
def values_are_bounded(P, r, pi, gamma):
    V = evaluate(P, r, pi, gamma)
    return at_least(V, r.min() / (1 - gamma)), at_most(V, r.max() / (1 - gamma))


@claim(**MDP, pi=POLICY, other=Box(0, 1, "S", "A"))
def values_are_monotone_in_the_reward(P, r, other, pi, gamma):
    assume(np.all(r <= other))
    return at_most(evaluate(P, r, pi, gamma), evaluate(P, other, pi, gamma))


@claim(**MDP, pi=POLICY)
def advantages_average_to_zero(P, r, pi, gamma):
    V = evaluate(P, r, pi, gamma)
    return equal((pi * (r + gamma * P @ V - V.reshape(-1, 1))).sum(axis=1), 0)


@claim(**MDP, pi=POLICY)
def one_hot_improvement(S, A, P, r, pi, gamma):
    V = evaluate(P, r, pi, gamma)
    new = np.zeros((S, A))
    new[np.arange(S), np.argmax(r + gamma * P @ V, axis=1)] = 1
    return at_least(evaluate(P, r, new, gamma), V)


@claim(**CHAIN, mu=Simplex("S"))
def two_ways_to_the_return(P, r, mu, gamma, S):
    visits = np.linalg.solve(np.eye(S) - gamma * P.T, mu)
    return equal(visits @ r, mu @ np.linalg.solve(np.eye(S) - gamma * P, r))


@claim(**CHAIN, Q=Simplex("S", "S"))
def resolvent_identity(P, Q, gamma, S):
    first, second = (np.linalg.inv(np.eye(S) - gamma * M) for M in (P, Q))
    return equal(first - second, gamma * first @ (P - Q) @ second)


@claim(**CHAIN, V=VALUES)
def residual_bounds_the_error(P, r, V, gamma):
    exact = np.linalg.solve(np.eye(len(r)) - gamma * P, r)
    return at_most(np.abs(V - exact), np.max(np.abs(r + gamma * P @ V - V)) / (1 - gamma))


@claim(**CHAIN, V=VALUES)
def two_steps_contract(P, r, V, gamma):
    exact = np.linalg.solve(np.eye(len(r)) - gamma * P, r)
    later = r + gamma * P @ (r + gamma * P @ V)
    return at_most(abs(later - exact).max(), gamma**2 * abs(V - exact).max())


@claim(**CHAIN, V=VALUES, alpha=Box(0, 1))
def damped_update_contracts(P, r, V, alpha, gamma):
    exact = np.linalg.solve(np.eye(len(r)) - gamma * P, r)
    new = (1 - alpha) * V + alpha * (r + gamma * P @ V)
    return at_most(abs(new - exact).max(), (1 - alpha * (1 - gamma)) * abs(V - exact).max())


@claim(S=Size(2, 4), P=Simplex("S", "S"), d=Simplex("S"), V=VALUES)
def stationary_law_makes_a_nonexpansion(P, d, V):
    return at_most(d @ (P @ V) ** 2, (d @ P) @ V**2)


@claim(S=Size(2, 3), A=Size(2, 3), f=Box(-1, 1, "S", "A"), g=Box(-1, 1, "S", "A"))
def maxima_are_close(f, g):
    return at_most(np.abs(f.max(axis=1) - g.max(axis=1)), np.abs(f - g).max(axis=1))


@claim(S=Size(2, 3), A=Size(2, 3), f=Box(-1, 1, "S", "A"))
def max_min_is_at_most_min_max(f):
    return at_most(f.min(axis=1).max(), f.max(axis=0).min())


@claim(K=Size(2, 5), mean=Box(0, 1, "K"), guess=Box(0, 1, "K"), width=Box(0, 1, "K"))
def optimistic_arm_loses_two_widths(mean, guess, width):
    assume(np.abs(guess - mean) <= width)
    arm = np.argmax(guess + width)
    return at_most(mean.max() - mean[arm], 2 * width[arm])


@claim(K=Size(2, 5), q=Box(0, 1, "K"), eps=Box(0, 1))
def exploration_costs_epsilon(q, eps, K):
    pi = (1 - eps) * np.eye(K)[q.argmax()] + eps / K
    return at_least(pi @ q, q.max() - eps)


@claim(**PAIR)
def overlap_is_one_less_the_distance(p, q):
    return equal(np.minimum(p, q).sum(), 1 - np.abs(p - q).sum() / 2)


@claim(**PAIR, f=Box(0, 1, "K"))
def means_differ_by_the_distance(p, q, f):
    return at_most(abs(p @ f - q @ f), 0.5 * np.linalg.norm(p - q, 1))


@claim(**PAIR, lam=Box(0, 1))
def distance_to_a_mixture(p, q, lam):
    return equal(np.abs(lam * p + (1 - lam) * q - q).sum(), lam * np.abs(p - q).sum())


@claim(**PAIR)
def divergence_is_not_negative(p, q):
    return at_least(rel_entr(p, q).sum(), 0)


@claim(K=Size(2, 5), p=Simplex("K"))
def entropy_is_at_most_log_k(p, K):
    assume(p > 0)
    return at_most(-np.sum(p * np.log(p)), np.log(K))


@claim(K=Size(2, 4), p=Simplex("K"), x=Box(-2, 2, "K"))
def jensen_for_exp(p, x):
    return at_most(p @ x, np.log(p @ np.exp(x)))


@claim(K=Size(2, 4), x=Box(-2, 2, "K"), y=Box(-2, 2, "K"))
def logsumexp_is_a_nonexpansion(x, y):
    return at_most(logsumexp(x) - logsumexp(y), np.max(x - y))


@claim(K=Size(2, 4), x=Box(-2, 2, "K"))
def softmax_attains_logsumexp(x):
    p = softmax(x)
    return equal(p @ x - p @ np.log(p), logsumexp(x))


@claim(K=Size(2, 4), p=Simplex("K"), x=Box(-1, 1, "K"), c=Box(-1, 1))
def bias_and_variance(p, x, c):
    return equal(p @ (x - c) ** 2, p @ (x - p @ x) ** 2 + (p @ x - c) ** 2)


@claim(K=Size(2, 4), p=Simplex("K"), x=Box(0, 1, "K"))
def variance_is_below_the_bernoulli(p, x):
    mean = p @ x
    return at_most(p @ x**2 - mean**2, mean * (1 - mean))


@claim(K=Size(1, 5), x=Box(-1, 1, "K"))
def one_norm_and_two_norm(x, K):
    return at_most(np.linalg.norm(x, 1), np.sqrt(K) * np.linalg.norm(x))


@claim(d=Size(1, 4), x=Box(-1, 1, "d"), y=Box(-1, 1, "d"))
def inner_product_and_norms(x, y):
    return at_most(x @ y, np.linalg.norm(x) * np.linalg.norm(y))


@claim(**PAIR)
def second_moment_of_the_weights(p, q):
    assume(np.all(q > 0))
    return at_most(q @ (p / q) ** 2, np.max(p / q))


@claim(T=Size(1, 4), d=Size(1, 3), X=Ball("T", "d"), x=Ball("d"), lam=Box(0.1, 2))
def bonus_is_at_most_one_over_lambda(X, x, lam, d):
    design = lam * np.eye(d) + X.T @ X
    bonus = x @ np.linalg.solve(design, x)
    return at_least(bonus, 0), at_most(bonus, x @ x / lam)


@claim(T=Size(1, 4), d=Size(1, 3), X=Ball("T", "d"), theta=Box(-1, 1, "d"), lam=Box(0.1, 2))
def bias_of_ridge_regression(X, theta, lam, d):
    inverse = np.linalg.inv(X.T @ X + lam * np.eye(d))
    return equal(inverse @ X.T @ (X @ theta) - theta, -lam * inverse @ theta)


@claim(**STEPS, bonus=Box(0, 1, "H", "S"))
def bonuses_make_optimism(H, S, P, r, bonus):
    V, upper = np.zeros(S), np.zeros(S)
    for h in range(H - 1, -1, -1):
        V = r[h] + P[h] @ V
        upper = np.minimum(r[h] + bonus[h] + P[h] @ upper, H - h)
    return at_most(V, upper)


@claim(**STEPS, mu=Simplex("S"))
def forward_and_backward(H, S, P, r, mu):
    V, law, total = np.zeros(S), mu, 0
    for h in reversed(range(H)):
        V = r[h] + P[h] @ V
    for h in range(H):
        total += law @ r[h]
        law = law @ P[h]
    return equal(total, mu @ V)


@claim(**MDP, T=Size(1, 4))
def value_iteration_stays_bounded(S, T, P, r, gamma):
    V = np.zeros(S)
    for _ in range(T):
        V = (r + gamma * P @ V).max(axis=1)
    return at_most(V, 1 / (1 - gamma))


@claim(K=Size(2, 4), x=Box(-3, 3, "K"))
def softmax_is_positive(x):
    return less_than(0, softmax(x))


@claim(x=Box(-1, 1))
def exponential_below_a_quadratic(x):
    return at_most(np.exp(x), 1 + x + x**2)


@claim(x=Box(0, 50))
def bennett_gives_bernstein(x):
    return at_least((1 + x) * np.log1p(x) - x, x**2 / (2 + 2 * x / 3))


@claim(p=Box(0, 1), t=Box(-4, 4))
def hoeffding_for_a_coin(p, t):
    return at_most(np.log(1 - p + p * np.exp(t)), p * t + t**2 / 8)


@claim(n=Size(1, 40))
def roots_telescope(n):
    return at_most(1 / np.sqrt(n), 2 * (np.sqrt(n) - np.sqrt(n - 1)))


@claim(gamma=Box(0.01, 0.999))
def effective_horizon(gamma):
    return at_most(1 / np.log(1 / gamma), 1 / (1 - gamma))
