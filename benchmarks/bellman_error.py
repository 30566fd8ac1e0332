"""The inherent Bellman error of random MDPs: enumeration against sampling theta, and the bracket.

Sampling is what one would write by hand: 100 directions, each with a linear program of its own.
Times are CPU seconds in this one process.
"""

import time

import numpy as np
from scipy.optimize import linprog

from instances import MDP, FeatureMDP
from instances.measures import inherent_bellman_error
from instances.measures.closedness import greedy_backup

SHAPES = [(2, 20, 4), (3, 20, 4), (3, 40, 4), (4, 10, 4), (4, 20, 4), (10, 100, 4), (50, 500, 4)]


def random_model(rng, d, S, A):
    features = rng.normal(size=(2, S, A, d))
    mdp = MDP(rng.dirichlet(np.full(S, 0.1), (1, S, A)), np.zeros((2, S, A)))
    return FeatureMDP(mdp, features / np.linalg.norm(features, axis=-1).max())


def sampled(model, rng, directions=100):
    d = model.features.shape[-1]
    phi = model.features[0].reshape(-1, d)
    signed, ones = np.vstack([phi, -phi]), np.ones((2 * len(phi), 1))
    rows, residuals = np.block([[signed, -ones], [signed, 0 * ones]]), []
    for theta in rng.normal(size=(directions, d)):
        y = greedy_backup(model, theta / abs(model.features[1] @ theta).max())[0].ravel()
        right = np.concatenate([y, -y, ones[:, 0]])
        residuals.append(linprog(np.eye(d + 1)[-1], rows, right, bounds=(None, None)).fun)
    return 2 * max(residuals)


def timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    inherent_bellman_error(random_model(rng, 2, 3, 2))  # imports the solvers
    for d, S, A in SHAPES:
        model = random_model(rng, d, S, A)
        error, seconds = timed(inherent_bellman_error, model)
        found = f"{error.value:.4f}" if error.exact else f"[{error.low:.4f}, {error.high:.4f}]"
        line = f"d = {d:2}, S = {S:3}, A = {A}: {found:16} in {seconds:5.2f} s"
        if S <= 40:
            guess, slower = timed(sampled, model, rng)
            line += f"; sampling finds {guess / error.low:.2f} of {error.low:.4f}"
            line += f" in {slower / seconds:.1f} times as long"
        print(line)
