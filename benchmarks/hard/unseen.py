"""False claims that are hard to search, on which the search is never tuned.

Each docstring says where a witness lies.
"""

import numpy as np

from verify import Ball, Box, Simplex, Size, assume, at_most, claim


@claim(S=Size(2, 10), P=Simplex("S", "S"))
def no_long_period(S, P):
    """A cycle of ten states returns at step 10, and never before."""
    d, earlier = P[0], 0
    for _ in range(9):
        d, earlier = d @ P, earlier + d[0]
    return at_most(d[0] - earlier, 0.6)


@claim(S=Size(2, 9), P=Simplex("S", 2, "S"))
def a_lock_is_found_by_chance(S, P):
    """A lock of nine states, where the wrong action resets: 1 against 1/2 + 100/256."""
    best = uniform = np.eye(S)[-1]
    for _ in range(8):
        best, uniform = (P @ best).max(axis=1), (P @ uniform).mean(axis=1)
    return at_most(best[0], 0.5 + 100 * uniform[0])


@claim(H=Size(15, 25), pi=Simplex("H", 2))
def imitation_is_not_quite_quadratic(H, pi):
    """The same tiny chance of a fatal slip at every step."""
    return at_most(H - np.cumprod(pi[:, 0]).sum(), 0.998 * pi[:, 1].max() * H * (H + 1) / 2)


@claim(x=Box(0, 1, 30))
def wirtinger(x):
    """Half a period of a sine, with 0.1% less than the sharp constant."""
    steps = np.diff(np.concatenate([[0], x, [0]]))
    return at_most(x @ x, 0.999 / (2 - 2 * np.cos(np.pi / 31)) * (steps @ steps))


@claim(p=Simplex(40))
def gibbs(p):
    """The softmax of the rewards, with 0.05% less than its value."""
    assume((p > 0).all())
    r = np.arange(40) / 10
    return at_most(p @ (r - np.log(p)), 0.9995 * np.log(np.exp(r).sum()))


@claim(x=Box(0, 1, 25))
def discounted_filter(x):
    """The top singular vector of the filter, whose squared norm is about 3.89."""
    lags = np.subtract.outer(np.arange(25), np.arange(25))
    y = np.where(lags >= 0, 0.5 ** abs(lags), 0) @ x
    return at_most(y @ y, 3.88 * (x @ x))


@claim(X=Ball(6, 3))
def six_features_are_correlated(X):
    """The axes of an icosahedron, whose squared products are all 1/5."""
    gram = X @ X.T
    assume((np.diag(gram) >= 0.99).all())
    return at_most(0.205, (gram**2 * (1 - np.eye(6))).max())


@claim(p=Simplex(3, 5))
def three_dice(p):
    """Three laws that beat each other in a cycle with the golden chance, 0.618."""
    below = np.cumsum(p, axis=1) - p
    return at_most((p * np.roll(below, 1, axis=0)).sum(axis=1).min(), 0.61)


@claim(p=Simplex(11))
def three_moments_bound_the_tail(p):
    """Mass 1/2 at each of 0.3 and 0.7 has these moments, and none between."""
    x = np.arange(11) / 10
    assume(abs(p @ x - 0.5) <= 0.0005)
    assume(abs(p @ x**2 - 0.29) <= 0.0005)
    assume(abs(p @ x**3 - 0.185) <= 0.0005)
    return at_most(p[7:].sum(), 0.48)


@claim(P=Simplex(6, 6))
def doubly_stochastic_chains_mix(P):
    """Two blocks of three states that hardly meet, with every entry at least 0.005."""
    assume(abs(P.sum(axis=0) - 1).max() <= 0.001)
    assume(P.min() >= 0.005)
    Q = P @ P @ P
    return at_most(abs(Q[0] - Q[5]).sum() / 2, 0.9)


@claim(T=Size(2, 24), losses=Box(0, 1, "T", 3))
def the_leader_has_little_regret(T, losses):
    """The loss goes round the three arms, always to the leader: regret 16."""
    before = np.cumsum(losses, axis=0) - losses
    return at_most(losses[np.arange(T), before.argmin(axis=1)].sum() - losses.sum(axis=0).min(), 15)


@claim(Q=Box(0, 1, 2, 14, 3))
def double_estimates_sometimes_agree(Q):
    """In each state, the mean of two tables prefers the action that neither does."""
    best, mean = Q.argmax(axis=2), Q.sum(axis=0).argmax(axis=1)
    return at_most(((mean != best[0]) & (mean != best[1])).sum(), 13)


@claim(S=Size(2, 10), P=Simplex("S", 2, "S"), r=Box(0, 1, "S", 2))
def value_iteration_settles_its_policy(S, P, r):
    """A corridor with a prize at its end, which state 0 hears of late."""
    V, gaps = np.zeros(S), []
    for _ in range(11):
        Q = r + 0.9 * P @ V
        V = Q.max(axis=1)
        gaps.append(Q[0, 1] - Q[0, 0])
    return at_most(np.minimum(gaps[-1], 0.3 - 100 * np.max(gaps[:8])), 0.29)


@claim(T=Size(2, 26), x=Box(-1, 1, "T"))
def an_average_seldom_changes_its_sign(x):
    """Signs that alternate."""
    mean, changes = 0, 0
    for value in x:
        new = (mean + value) / 2
        mean, changes = new, changes + (new * mean < 0)
    return at_most(changes, 23)


@claim(n=Box(0.01, 1, 30))
def doubling_trick(n):
    """Equal lengths, with 0.1% less than Cauchy and Schwarz give for these weights."""
    weights = 1 + np.arange(30) / 29
    return at_most(weights @ np.sqrt(n), 0.999 * np.sqrt((weights @ weights) * n.sum()))


@claim(P=Simplex(4, 4), r=Box(0, 1, 4), gamma=Box(0.9, 0.9999))
def the_variance_is_below_a_quarter(P, r, gamma):
    """A fair coin between a state that pays for ever and one that never does."""
    V = np.linalg.solve(np.eye(4) - gamma * P, r)
    return at_most((P @ V**2 - (P @ V) ** 2).max() * (1 - gamma) ** 2, 0.2499)
