"""Sharp bounds, for search_margins.py. In each, the supremum of lhs / rhs on the domain is 1.

So every one becomes false when its right side is lowered by any margin. The discount is kept away
from 0, and the sizes from 1, where many bounds are met trivially.
"""

import inspect

import numpy as np

from verify import Ball, Box, Simplex, Size, at_most, claim

KERNEL, POLICY, START = Simplex("S", "A", "S"), Simplex("S", "A"), Simplex("S")
SIZES = {"S": Size(2, 5), "A": Size(2, 3)}
DISCOUNTED = SIZES | {"P": KERNEL, "R": Box(0, 1, "S", "A"), "gamma": Box(0.5, 0.99)}


def sharp(**domains):
    """Declare a claim with one more input: the share by which its right side is lowered."""

    def declare(bound):
        def lowered(margin, **inputs):
            sides = bound(**{name: inputs[name] for name in taken})
            return at_most(sides.lhs, (1 - margin) * sides.rhs)

        taken = list(inspect.signature(bound).parameters)
        lowered.__name__ = lowered.__qualname__ = bound.__name__
        return claim(**domains, margin=Box(0, 0.05))(lowered)

    return declare


def chain(P, pi):
    return np.einsum("sa,sat->st", pi, P)


def value(P, R, pi, gamma):
    return np.linalg.solve(np.eye(len(P)) - gamma * chain(P, pi), (pi * R).sum(axis=1))


def greedy(Q):
    return np.eye(Q.shape[1])[np.argmax(Q, axis=1)]


def optimal_value(P, R, gamma):
    pi = greedy(R)
    for _ in range(30):
        V = value(P, R, pi, gamma)
        pi, before = greedy(R + gamma * P @ V), pi
        if (pi == before).all():
            break
    return V


def tv(p, q):
    return np.abs(p - q).sum(axis=-1) / 2


def laws(P, pi, mu, H):
    step, found = chain(P, pi), [mu]
    for _ in range(H - 1):
        found.append(found[-1] @ step)
    return np.array(found)


@sharp(**DISCOUNTED, u=Box(0, 1, "S"))
def greedy_loss(P, R, gamma, u):
    """Needs a tie."""
    v, best = u / (1 - gamma), optimal_value(P, R, gamma)
    loss = np.max(best - value(P, R, greedy(R + gamma * P @ v), gamma))
    return at_most(loss, 2 * gamma * np.abs(v - best).max() / (1 - gamma))


@sharp(**DISCOUNTED, error=Box(-1, 1, "S", "A"))
def greedy_loss_of_q(P, R, gamma, error):
    """Needs a tie, and errors of one size and opposite signs."""
    best = optimal_value(P, R, gamma)
    loss = np.max(best - value(P, R, greedy(R + gamma * P @ best + error), gamma))
    return at_most(loss, 2 * np.abs(error).max() / (1 - gamma))


@sharp(**DISCOUNTED, v=Box(0, 3, "S"))
def stopping_rule(P, R, gamma, v):
    """Needs a tie between two absorbing states."""
    Q = R + gamma * P @ v
    loss = np.max(optimal_value(P, R, gamma) - value(P, R, greedy(Q), gamma))
    return at_most(loss, gamma * np.ptp(Q.max(axis=1) - v) / (1 - gamma))


@sharp(**DISCOUNTED, P2=KERNEL, pi=POLICY)
def simulation(P, P2, R, pi, gamma):
    """Needs a tiny leak."""
    gap = np.abs(value(P, R, pi, gamma) - value(P2, R, pi, gamma)).max()
    return at_most(gap, gamma * tv(P, P2).max() / (1 - gamma) ** 2)


@sharp(**SIZES, H=Size(4, 8), P=KERNEL, P2=KERNEL, r=Box(0, 1, "S"), pi=POLICY, mu=START)
def finite_simulation(P, P2, r, pi, mu, H):
    """Needs a tiny leak, from the first state."""
    gap = np.sum((laws(P, pi, mu, H) - laws(P2, pi, mu, H)) @ r)
    return at_most(gap, tv(P, P2).max() * H * (H - 1) / 2)


@sharp(**SIZES, P=KERNEL, gamma=Box(0.5, 0.99), pi=POLICY, new=POLICY, mu=START)
def occupancy_shift(P, gamma, pi, new, mu, S):
    """Needs a rare mistake that is never undone."""
    d, e = ((1 - gamma) * np.linalg.solve(np.eye(S) - gamma * chain(P, p).T, mu) for p in (pi, new))
    return at_most(tv(d, e), gamma / (1 - gamma) * d @ tv(pi, new))


@sharp(**DISCOUNTED, pi=POLICY)
def policy_iteration(P, R, gamma, pi):
    """Needs a tie, and a reward two steps away."""
    V, best = value(P, R, pi, gamma), optimal_value(P, R, gamma)
    improved = value(P, R, greedy(R + gamma * P @ V), gamma)
    return at_most(np.max(best - improved), gamma * np.max(best - V))


@sharp(S=Size(3, 5), H=Size(6, 10), P=Simplex("S", "S"), r=Box(0, 1, "S"))
def total_variance(P, r, H):
    """Needs a fair fork into two absorbing states."""
    V, total = 0 * r, 0 * r
    for _ in range(H):
        V, total = r + P @ V, P @ V**2 - (P @ V) ** 2 + P @ total
    return at_most(total[0], (H - 1) ** 2 / 4)


@sharp(**SIZES, H=Size(5, 8), P=KERNEL, pi=POLICY, mu=START)
def uniform_coverage(P, pi, mu, S, A, H):
    """Needs a combination lock."""
    target = laws(P, pi, mu, H) * pi.max(axis=1)
    uniform = laws(P, np.full((S, A), 1 / A), mu, H) / A
    return at_most((target[uniform > 0] / uniform[uniform > 0]).max(), A**H)


@sharp(T=Size(2, 8), d=Size(2, 3), X=Ball("T", "d"), lam=Box(0.01, 0.7))
def elliptical_potential(X, lam, d):
    """Needs every bonus to be 0 or 1."""
    V, total = lam * np.eye(d), 0
    for x in X:
        total, V = total + min(1, x @ np.linalg.solve(V, x)), V + np.outer(x, x)
    return at_most(total * np.log(2), np.log(np.linalg.det(V / lam)))


@sharp(T=Size(4, 5), X=Ball("T", 3), lam=Box(0.01, 0.1))
def determinant_and_trace(X, lam, T):
    """Needs a tight frame of unit vectors."""
    return at_most(np.linalg.det(np.eye(3) + X.T @ X / lam), (1 + T / (3 * lam)) ** 3)


@sharp(K=Size(3, 6), p=Simplex("K"), q=Simplex("K"))
def pinsker(p, q):
    """Needs two nearly equal laws that split evenly."""
    with np.errstate(all="ignore"):
        divergence = sum(x * np.log(x / y) if y else np.inf for x, y in zip(p, q, strict=True) if x)
    return at_most(2 * tv(p, q) ** 2, divergence)


@sharp(A=Size(3, 6), x=Box(-3, 3, "A"), y=Box(-3, 3, "A"))
def softmax_is_lipschitz(x, y):
    """Needs an even split, and a small step of opposite signs."""
    p, q = np.exp(x) / np.exp(x).sum(), np.exp(y) / np.exp(y).sum()
    return at_most(2 * tv(p, q), np.abs(x - y).max())


@sharp(A=Size(5, 8), mu=Simplex("A"))
def best_behaviour(mu, A):
    """Needs one point deep inside the simplex: sampling in proportion to the rewards."""
    r = np.arange(1, A + 1) ** 2
    return at_most(r.sum() ** 2, (r**2 / mu).sum() if mu.all() else np.inf)
