"""Linear features: temporal differences, and the potential of a design matrix."""

from typing import Any

import numpy as np

from instances import Features
from instances.arithmetic import Array
from verify import (
    Ball,
    Box,
    Simplex,
    Size,
    about,
    assume,
    at_least,
    at_most,
    claim,
    less_than,
)
from verify.claims import Comparison


def stationary(P: Array) -> Array:
    """Return the chain's stationary law, and skip a chain that nearly has two."""
    system = (np.eye(len(P)) - P + 1).T
    assume(abs(np.linalg.det(system)) > 0.001)
    return np.linalg.solve(system, np.ones(len(P)))


def errors(P: Array, r: Array, gamma: Array, Phi: Array, xi: Array) -> tuple[Array, Array]:
    """The squared errors under xi of the TD fixed point, and of the best fit."""
    B = Phi.T * xi
    system = B @ (Phi - gamma * P @ Phi)
    assume(np.linalg.det(B @ Phi) > 0.0001 and np.linalg.det(system) != 0)
    V = np.linalg.solve(np.eye(len(P)) - gamma * P, r)
    fixed_point, fit = np.linalg.solve(system, B @ r), np.linalg.solve(B @ Phi, B @ V)
    return xi @ (V - Phi @ fixed_point) ** 2, xi @ (V - Phi @ fit) ** 2


@about(
    "textbook/td-fixed-point",
    r"\|V - \Phi w_{\mathrm{TD}}\|_\xi^2 \le \frac{\min_w \|V - \Phi w\|_\xi^2}{1-\gamma^2}, "
    r"\qquad \xi P = \xi",
    reading="Proof: by Pythagoras the left side is the best error plus the square of the "
    "projection of gamma P (V - Phi w), and P does not expand the norm of its stationary "
    "law. Chains that nearly split, and features that are nearly dependent, are left out.",
)
@claim(
    S=Size(2, 4),
    d=Size(1, 2),
    P=Simplex("S", "S"),
    r=Box(0, 1, "S"),
    gamma=Box(0, 0.99),
    Phi=Features(),
)
def td_fixed_point(P: Array, r: Array, gamma: Array, Phi: Array) -> Comparison:
    """On its own policy's data, TD is nearly as good as the best fit."""
    error, best = errors(P, r, gamma, Phi, stationary(P))
    return at_most(error, best / (1 - gamma**2))


@td_fixed_point.twin(xi=Simplex("S"))
def off_policy(P: Array, r: Array, gamma: Array, Phi: Array, xi: Array) -> Comparison:
    """The states are drawn from any distribution."""
    error, best = errors(P, r, gamma, Phi, xi)
    return at_most(error, best / (1 - gamma**2))


@about(
    "textbook/td-stability",
    r"x^\top \Xi\,(I - \gamma P)\,x \ge (1-\gamma) \min_s \xi(s)\, \|x\|_2^2, \qquad \Xi = "
    r"\mathrm{diag}(\xi), \quad \xi P = \xi",
    reading="Proof: by Cauchy-Schwarz, E[x(s) x(s')] is at most E[x(s)^2], since s and s' have one "
    "law. Chains that nearly split are left out.",
)
@claim(S=Size(2, 4), P=Simplex("S", "S"), gamma=Box(0, 0.99))
def td_stability(P: Array, gamma: Array, S: int) -> Comparison:
    """The expected TD update is positive definite, so small steps converge."""
    xi = stationary(P)
    update = np.diag(xi) @ (np.eye(S) - gamma * P)
    return at_least(np.linalg.eigvalsh((update + update.T) / 2)[0], (1 - gamma) * xi.min())


@td_stability.twin
def uniform_states(P: Array, gamma: Array, S: int) -> Comparison:
    """The states are drawn uniformly."""
    update = (np.eye(S) - gamma * P) / S
    return at_least(np.linalg.eigvalsh((update + update.T) / 2)[0], (1 - gamma) / S)


def bonuses(X: Array, lam: Array) -> list[Array]:
    """The squared norm of each vector, in the inverse of the design matrix before it."""
    design, terms = lam * np.eye(X.shape[1]), []
    for x in X:
        terms.append(x @ np.linalg.solve(design, x))
        design = design + np.outer(x, x)
    return terms


def information(X: Array, lam: Array) -> Any:
    """The logarithm of the factor by which the determinant of the design matrix grows."""
    return np.log(np.linalg.det(np.eye(X.shape[1]) + X.T @ X / lam))


@about(
    "textbook/elliptical-potential",
    r"\sum_{t=1}^T \min\left(1, \|x_t\|^2_{V_{t-1}^{-1}}\right) \le 2 \log\frac{\det V_T}{\det "
    r"V_0}, \qquad V_t = \lambda I + \sum_{s \le t} x_s x_s^\top",
    reading="Proof: each step multiplies the determinant by 1 + u, where u is its term, and min(1, "
    "u) <= 2 log(1 + u).",
)
@claim(T=Size(1, 10), d=Size(1, 3), X=Ball("T", "d"), lam=Box(0.01, 10))
def elliptical_potential(X: Array, lam: Array) -> Comparison:
    """The clipped bonuses sum to at most twice the information gained."""
    return at_most(sum(min(1, u) for u in bonuses(X, lam)), 2 * information(X, lam))


@elliptical_potential.twin
def unclipped(X: Array, lam: Array) -> Comparison:
    """The bonuses are not clipped, though lambda may be below 1."""
    return at_most(sum(bonuses(X, lam)), 2 * information(X, lam))


@about(
    "textbook/elliptical-potential/determinant",
    r"\log\frac{\det V_T}{\det V_0} \le d \log\left(1 + \frac{T}{d\lambda}\right), \qquad "
    r"\|x_t\| \le 1",
    reading="Proof: the geometric mean of the eigenvalues is at most their arithmetic mean.",
)
@claim(T=Size(1, 10), d=Size(1, 3), X=Ball("T", "d"), lam=Box(0.01, 10))
def determinant_and_trace(X: Array, lam: Array, T: int, d: int) -> Comparison:
    """The information gained grows as d log T."""
    return at_most(information(X, lam), d * np.log(1 + T / (d * lam)))


@determinant_and_trace.twin
def one_dimension(X: Array, lam: Array, T: int) -> Comparison:
    """The bound for d = 1 is claimed in every dimension."""
    return at_most(information(X, lam), np.log(1 + T / lam))


@about(
    "textbook/leverage",
    r"\sum_{t=1}^T \|x_t\|^2_{V_T^{-1}} < d",
    reading="Proof: the sum is the trace of I - lambda V^-1.",
)
@claim(T=Size(1, 10), d=Size(1, 3), X=Ball("T", "d"), lam=Box(0.01, 10))
def leverage(X: Array, lam: Array, d: int) -> Comparison:
    """In the final design matrix, the bonuses sum to less than the dimension."""
    return less_than(np.trace(X @ np.linalg.solve(lam * np.eye(d) + X.T @ X, X.T)), d)


@leverage.twin
def running_design(X: Array, lam: Array, d: int) -> Comparison:
    """Each vector meets the design matrix of its own step, and not the final one."""
    return less_than(sum(u / (1 + u) for u in bonuses(X, lam)), d)
