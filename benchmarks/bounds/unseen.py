"""O(.) bounds with one power or logarithm missing, each beside its true version.

The name of a false one begins with `lacks`, and its docstring with what it lacks: the quantity, the
power and the power of its logarithm.
"""

import numpy as np
from scipy.special import softmax

from instances import DiscountedMDPs, MDPs, Policies, QFunctions, StationaryPolicies, sup_norm
from verify import Ball, Box, Simplex, Size, assume, at_most, settings, up_to_a_constant

CHAIN = {"S": Size(2, 3), "P": Simplex("S", "S"), "r": Box(0, 1, "S")}
DISCOUNT = Box(0, 0.99)


def value(P, r, discount):
    return np.linalg.solve(np.eye(len(P)) - discount * P, r)


def occupancy(P, start, discount):
    return (1 - discount) * value(P.T, start, discount)


SHIFT = {"S": Size(2, 3), "P": Simplex("S", "S"), "Q": Simplex("S", "S"), "g": Box(0, 0.95)}


def shift(P, Q, g):
    start = np.eye(len(P))[0]
    return abs(occupancy(P, start, g) - occupancy(Q, start, g)).sum(), abs(P - Q).sum(1).max()


@up_to_a_constant(**SHIFT)
def lacks_in_occupancy_shift(P, Q, g):
    """1/(1-g) 1/2 0"""
    gap, eps = shift(P, Q, g)
    return at_most(gap, eps / np.sqrt(1 - g))


@up_to_a_constant(**SHIFT)
def occupancy_shift(P, Q, g):
    gap, eps = shift(P, Q, g)
    return at_most(gap, eps / (1 - g))


def variance_of_the_return(P, r, beta):
    V = value(P, r, beta)
    return value(P, P @ V**2 - (P @ V) ** 2, beta**2).max()


@up_to_a_constant(**CHAIN, beta=DISCOUNT)
def lacks_in_total_variance(P, r, beta):
    """1/(1-beta) 1/2 0"""
    return at_most(variance_of_the_return(P, r, beta), (1 - beta) ** -1.5)


@up_to_a_constant(**CHAIN, beta=DISCOUNT)
def total_variance(P, r, beta):
    return at_most(variance_of_the_return(P, r, beta), (1 - beta) ** -2)


GREEDY = {"S": Size(2, 3), "A": Size(2, 2), "mdp": DiscountedMDPs(), "noise": QFunctions(-1, 1)}


def greedy_loss(mdp, noise):
    V = mdp.optimal_values()
    scores = mdp.rewards + mdp.gamma * mdp.transitions @ V + noise
    return sup_norm(V - mdp.values(np.eye(2)[scores.argmax(1)]))


@up_to_a_constant(**GREEDY)
def lacks_in_greedy_loss(mdp, noise):
    """1/(1-mdp.gamma) 1/3 0"""
    return at_most(greedy_loss(mdp, noise), sup_norm(noise) / (1 - mdp.gamma) ** (2 / 3))


@up_to_a_constant(**GREEDY)
def greedy(mdp, noise):
    return at_most(greedy_loss(mdp, noise), sup_norm(noise) / (1 - mdp.gamma))


TWO = {"mdp": DiscountedMDPs(), "pi": StationaryPolicies(), "mu": StationaryPolicies()}


@up_to_a_constant(**TWO)
def lacks_in_policy_change(mdp, pi, mu):
    """1/(1-mdp.gamma) 1 0"""
    return at_most(
        sup_norm(mdp.values(pi) - mdp.values(mu)), abs(pi - mu).sum(1).max() / (1 - mdp.gamma)
    )


@up_to_a_constant(**TWO)
def policy_change(mdp, pi, mu):
    distance = abs(pi - mu).sum(1).max()
    return at_most(sup_norm(mdp.values(pi) - mdp.values(mu)), distance / (1 - mdp.gamma) ** 2)


PAIR = {"S": Size(2, 4), "p": Simplex("S"), "q": Simplex("S")}


def hellinger(p, q):
    return np.sqrt(((np.sqrt(p) - np.sqrt(q)) ** 2).sum())


@up_to_a_constant(**PAIR)
def lacks_in_hellinger(p, q):
    """1/tv 1/4 0"""
    tv = abs(p - q).sum()
    return at_most(hellinger(p, q), tv**0.75).showing(tv=tv)


@up_to_a_constant(**PAIR)
def hellinger_by_variation(p, q):
    return at_most(hellinger(p, q), np.sqrt(abs(p - q).sum()))


def entropy_gap(p, q):
    assume((p > 0).all() and (q > 0).all())
    return abs(p @ np.log(p) - q @ np.log(q)), abs(p - q).sum()


@up_to_a_constant(**PAIR | {"S": Size(2, 2)})
def lacks_in_entropy(p, q):
    """1/tv 0 1"""
    gap, tv = entropy_gap(p, q)
    return at_most(gap, tv).showing(tv=tv)


@up_to_a_constant(**PAIR | {"S": Size(2, 2)})
def entropy_is_continuous(p, q):
    gap, tv = entropy_gap(p, q)
    assume(tv > 0)
    return at_most(gap, tv * np.log(8 / tv))


SCORES = {"A": Size(2, 4), "x": Box(-1, 1, "A"), "y": Box(-1, 1, "A"), "tau": Box(0.05, 1)}


@settings(limits={"tau": 0})
@up_to_a_constant(**SCORES)
def lacks_in_softmax(x, y, tau):
    """1/tau 1/2 0"""
    return at_most(abs(softmax(x / tau) - softmax(y / tau)).sum(), abs(x - y).max() / tau**0.5)


@settings(limits={"tau": 0})
@up_to_a_constant(**SCORES)
def softmax_is_lipschitz(x, y, tau):
    return at_most(abs(softmax(x / tau) - softmax(y / tau)).sum(), abs(x - y).max() / tau)


def resolvent_norm(P, gamma):
    return np.linalg.norm(np.linalg.inv(np.eye(len(P)) - gamma * P), 2)


@up_to_a_constant(S=Size(2, 4), P=Simplex("S", "S"), gamma=DISCOUNT)
def lacks_in_resolvent(P, gamma):
    """S 1/2 0"""
    return at_most(resolvent_norm(P, gamma), 1 / (1 - gamma))


@up_to_a_constant(S=Size(2, 4), P=Simplex("S", "S"), gamma=DISCOUNT)
def resolvent(S, P, gamma):
    return at_most(resolvent_norm(P, gamma), np.sqrt(S) / (1 - gamma))


@up_to_a_constant(H=Size(1, 4), mdp=MDPs(), pi=Policies(), mu=Policies())
def lacks_in_imitation(H, mdp, pi, mu):
    """H 1 0"""
    eps = abs(pi.probabilities - mu.probabilities).sum(-1).max()
    return at_most(mdp.value(pi) - mdp.value(mu), H * eps)


@up_to_a_constant(H=Size(1, 4), mdp=MDPs(), pi=Policies(), mu=Policies())
def imitation(H, mdp, pi, mu):
    eps = abs(pi.probabilities - mu.probabilities).sum(-1).max()
    return at_most(mdp.value(pi) - mdp.value(mu), H**2 * eps)


def bonuses(visits):
    return (visits / np.sqrt(1 + np.cumsum(visits, 0))).sum()


@up_to_a_constant(T=Size(1, 8), S=Size(1, 4), visits=Simplex("T", "S"))
def lacks_in_pigeonhole(T, visits):
    """S 1/2 0"""
    return at_most(bonuses(visits), np.sqrt(T))


@up_to_a_constant(T=Size(1, 8), S=Size(1, 4), visits=Simplex("T", "S"))
def pigeonhole(T, S, visits):
    return at_most(bonuses(visits), np.sqrt(S * T))


def softmax_loss(x, tau):
    return tau * np.log(np.exp(x / tau).sum()) - x.max()


@up_to_a_constant(A=Size(2, 6), x=Box(0, 1, "A"), tau=Box(0.1, 1))
def lacks_in_soft_maximum(x, tau):
    """A 0 1"""
    return at_most(softmax_loss(x, tau), tau)


@up_to_a_constant(A=Size(2, 6), x=Box(0, 1, "A"), tau=Box(0.1, 1))
def soft_maximum(A, x, tau):
    return at_most(softmax_loss(x, tau), tau * np.log(A))


def regret_of_the_leader(T, losses):
    before = np.cumsum(losses, 0) - losses
    return losses[np.arange(T), before.argmin(1)].sum() - losses.sum(0).min()


@up_to_a_constant(T=Size(1, 8), losses=Box(0, 1, "T", 2))
def lacks_in_follow_the_leader(T, losses):
    """T 1/2 0"""
    return at_most(regret_of_the_leader(T, losses), np.sqrt(T))


def regret_of_hedge(T, losses):
    weights = softmax(-(np.cumsum(losses, 0) - losses) / np.sqrt(T), axis=1)
    return (weights * losses).sum() - losses.sum(0).min()


@up_to_a_constant(T=Size(1, 8), losses=Box(0, 1, "T", 2))
def hedge(T, losses):
    return at_most(regret_of_hedge(T, losses), np.sqrt(T))


@up_to_a_constant(d=Size(1, 4), x=Ball("d"), w=Box(-1, 1, "d"))
def lacks_in_linear_reward(x, w):
    """d 1/2 0"""
    return at_most(x @ w, abs(w).max())


@up_to_a_constant(d=Size(1, 4), x=Ball("d"), w=Box(-1, 1, "d"))
def linear_reward(d, x, w):
    return at_most(x @ w, np.sqrt(d) * abs(w).max())


@up_to_a_constant(n=Size(1, 50), p=Box(0, 1), delta=Box(0.01, 0.5))
def lacks_in_bernstein(n, p, delta):
    """n 1/8 0"""
    level = np.log(1 / delta)
    return at_most(np.sqrt(p * level / n), p + level / n**1.25)


@up_to_a_constant(n=Size(1, 50), p=Box(0, 1), delta=Box(0.01, 0.5))
def bernstein(n, p, delta):
    level = np.log(1 / delta)
    return at_most(np.sqrt(p * level / n), p + level / n)


def truncation(P, r, gamma, K):
    V = np.zeros(len(r))
    for _ in range(K):
        V = r + gamma * P @ V
    return abs(value(P, r, gamma) - V).max()


@up_to_a_constant(**CHAIN, K=Size(1, 8), gamma=DISCOUNT)
def lacks_in_sweeps(P, r, gamma, K):
    """1/(1-gamma) 1/2 0"""
    return at_most(truncation(P, r, gamma, K), 1 / (K * (1 - gamma) ** 1.5))


@up_to_a_constant(**CHAIN, K=Size(1, 8), gamma=DISCOUNT)
def sweeps(P, r, gamma, K):
    return at_most(truncation(P, r, gamma, K), 1 / (K * (1 - gamma) ** 2))


def spread_of_sums(H, P, r):
    V, second = np.zeros(len(r)), np.zeros(len(r))
    for _ in range(H):
        V, second = r + P @ V, r**2 + 2 * r * (P @ V) + P @ second
    return (second - V**2).max()


@up_to_a_constant(**CHAIN, H=Size(1, 6))
def lacks_in_finite_variance(H, P, r):
    """H 1 0"""
    return at_most(spread_of_sums(H, P, r), H)


@up_to_a_constant(**CHAIN, H=Size(1, 6))
def finite_variance(H, P, r):
    return at_most(spread_of_sums(H, P, r), H**2)
