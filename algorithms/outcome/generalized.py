"""Generalized OPAC, Eq 13-16: outcomes and objective under any affine aggregation."""

import math
from collections.abc import Sequence

import numpy as np

from algorithms.empirical import empirical_model
from algorithms.hedge import default_temperature
from algorithms.iterates import Learned, check_positive
from algorithms.outcome.candidates import candidates, ceilings_for, require_affine
from algorithms.outcome.classes import FiniteClass, tables
from algorithms.outcome.enumeration import EnumeratingSolver
from algorithms.outcome.finite import FiniteSolver
from algorithms.outcome.local import LocalSolver
from algorithms.outcome.program import check_size
from algorithms.outcome.regression import outcome_losses
from algorithms.outcome.solver import Solver
from instances.arithmetic import Array
from instances.experience.datasets import OutcomeData
from instances.processes.aggregations import Aggregation


def generalized_opac(
    data: OutcomeData,
    sigma: Aggregation,
    *,
    classes: FiniteClass | Sequence[Array] | Array | None = None,
    beta: float | None = None,
    eta: float | None = None,
    iterations: int | None = None,
    concentrability: float | None = None,
    kappa: float = 1,
    chi: float = 1,
    lipschitz: float = 1,
    pessimism: float = 1,
) -> Learned:
    """Learn from outcomes that aggregate each trajectory's rewards by an affine `sigma`.

    `classes` is a list of rewards, with tabular critics, or a `FiniteClass`. Either way each step
    is the global optimum. With no class, rewards are all tables in [0, 1] and each step is only a
    local optimum. The default beta is that of Appendix G.4.
    """
    sigma, shape, n = require_affine(sigma), data.log.shape, data.log.size
    check_size(shape)
    H, _, A = shape
    if classes is None:
        rewards = np.linspace(0, 1, 1001)[:, None, None, None] * np.ones((H, 1, 1))
    else:
        listed = classes.rewards if isinstance(classes, FiniteClass) else classes
        rewards = tables("The class of rewards", listed, shape)
    layers = classes.layers(shape) if isinstance(classes, FiniteClass) else None
    ceilings = np.broadcast_to(ceilings_for(sigma, rewards), shape)
    V = float(max(layer.max() for layer in layers or ceilings)) or 1
    C = A if concentrability is None else concentrability
    check_positive(concentrability=C, kappa=kappa, chi=chi, lipschitz=lipschitz)
    spread = lipschitz * V * (math.sqrt(kappa * H * C) + math.sqrt(chi * H**3)) + math.sqrt(H * C)
    K = n if iterations is None else iterations
    beta = spread / math.sqrt(H * V**2 / n) if beta is None else beta
    eta = default_temperature(V, K, A) if eta is None else eta
    check_positive(beta=beta, eta=eta)
    if classes is None:
        return LocalSolver(data, sigma, ceilings, beta, pessimism).learn(K, eta)
    model = empirical_model(data.log)
    members = candidates(data.log, sigma, rewards, outcome_losses(data, sigma, rewards))
    solver: Solver = (
        FiniteSolver(model, layers, rewards, members, beta, pessimism)
        if layers
        else EnumeratingSolver(model, ceilings, rewards, members, beta, pessimism)
    )
    return solver.learn(K, eta)
