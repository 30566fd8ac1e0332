"""True lemmas in plain NumPy, with no settings, for timing the search."""

import numpy as np
from scipy.special import logsumexp, rel_entr, softmax

from verify import Box, Simplex, Size, assume, at_most, claim, equal

SIZES = {"S": Size(1, 4), "A": Size(1, 3)}
MDP = {**SIZES, "P": Simplex("S", "A", "S"), "r": Box(0, 1, "S", "A"), "gamma": Box(0, 0.99)}
POLICY, TABLE = Simplex("S", "A"), Box(0, 10, "S", "A")
PAIR = {"K": Size(2, 5), "p": Simplex("K"), "q": Simplex("K")}


def values(P, r, gamma, pi):
    chain = np.einsum("sa,sat->st", pi, P)
    return np.linalg.solve(np.eye(len(chain)) - gamma * chain, (pi * r).sum(axis=1))


@claim(**MDP, f=TABLE, g=TABLE)
def contraction(P, gamma, f, g):
    return at_most(abs(gamma * P @ (f.max(axis=1) - g.max(axis=1))), gamma * abs(f - g).max())


@claim(**MDP, pi=POLICY)
def greedy_improves(P, r, gamma, pi, A):
    V = values(P, r, gamma, pi)
    greedy = np.eye(A)[(r + gamma * P @ V).argmax(axis=1)]
    return at_most(V, values(P, r, gamma, greedy))


@claim(**MDP, pi=POLICY, other=POLICY)
def difference_of_values(P, r, gamma, pi, other):
    V = values(P, r, gamma, other)
    advantage = r + gamma * P @ V - V[:, None]
    return equal(values(P, r, gamma, pi) - V, values(P, advantage, gamma, pi))


@claim(**MDP, model=Simplex("S", "A", "S"), pi=POLICY)
def wrong_model(P, model, r, gamma, pi):
    error = abs(values(P, r, gamma, pi) - values(model, r, gamma, pi)).max()
    return at_most(error, gamma * abs(P - model).sum(axis=-1).max() / (1 - gamma) ** 2)


@claim(**SIZES, H=Size(1, 6), P=Simplex("H", "S", "A", "S"), r=Box(0, 1, "H", "S", "A"))
def backward_induction(P, r, H, S):
    V = np.zeros(S)
    for h in reversed(range(H)):
        V = (r[h] + P[h] @ V).max(axis=1)
    return at_most(V, r.max(axis=(1, 2)).sum())


@claim(**SIZES, f=TABLE, tau=Box(0.1, 5))
def soft_maximum(f, tau, A):
    return at_most(tau * logsumexp(f / tau, axis=1), f.max(axis=1) + tau * np.log(A))


@claim(K=Size(2, 5), x=Box(-3, 3, "K"), y=Box(-3, 3, "K"))
def softmax_is_smooth(x, y):
    return at_most(abs(softmax(x) - softmax(y)).sum(), abs(x - y).max())


@claim(**PAIR)
def pinsker(p, q):
    assume((q > 0).all())
    return at_most(abs(p - q).sum() ** 2 / 2, rel_entr(p, q).sum())


@claim(**PAIR, x=Box(0, 1, "K"))
def clipped_weights(p, q, x):
    assume((q > 0).all())
    return at_most(q @ (np.minimum(p / q, 2) * x), p @ x)


@claim(n=Size(1, 6), d=Size(1, 3), X=Box(-1, 1, "n", "d"))
def leverage(X, d):
    return at_most(np.trace(X @ np.linalg.inv(np.eye(d) + X.T @ X) @ X.T), d)


@claim(**MDP, pi=POLICY)
def iterated_to_a_tolerance(P, r, gamma, pi, S):
    """Its loop ends when its data say so, which cannot be traced."""
    assume(gamma < 0.8)
    V, change = np.zeros(S), 1
    while change > 0.001:
        new = (pi * (r + gamma * P @ V)).sum(axis=1)
        V, change = new, abs(new - V).max()
    return at_most(V, 1 / (1 - gamma))
