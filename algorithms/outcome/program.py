"""The arrays that the compiled solver of the tabular step works on.

Tables are flattened: pair i is (h S + s) A + a, and there are N = H S A of them.
"""

import math
from typing import NamedTuple

import numpy as np

from algorithms.empirical import EmpiricalModel
from algorithms.outcome.losses import PreferenceLoss, SquaredLoss, tolerance
from instances import InvalidInput
from instances.arithmetic import Array

FREE, AT_FLOOR, AT_CEILING = 0, -1, 1
CRITIC, REWARD = 0, 1
MAX_PAIRS = 5_000


class Program(NamedTuple):
    """The data of one step, apart from its policy."""

    visits: Array
    pair_weights: Array
    """Of the pessimistic term: the visits, times W_h for a generalized objective."""
    state_weights: Array
    """Their sum over the actions of each pair's state."""
    kernel: Array
    """(H, S A, S)."""
    gram: Array
    """Half the Hessian of the reward loss."""
    moment: Array
    winners: Array
    losers: Array
    shares: Array
    """Empty unless the loss is over preferences."""
    gamma: float
    ceilings: Array
    """(2, N), like every table that has a row for the critic and one for the reward."""
    unknowns: int
    """2; or 1, if the reward is given."""
    actions: int
    beta: float
    pessimism: float
    tolerance: float


class Workspace(NamedTuple):
    """The solver's state, which it keeps from one iteration to the next."""

    point: Array
    status: Array
    gradient: Array
    direction: Array
    fit: Array
    """The gradient of beta times the reward loss, which changes only with r."""
    margins: Array
    """(2, M): of each comparison now, and when the curvature was last computed."""
    by_state: Array
    factor: Array
    order: Array
    """The free rewards, in the factor's order; the last entry is how many there are."""
    compliance: Array
    """The inverse Hessian in delta."""
    pulled: Array
    """Row 0 is the gradient in delta; each further row is one binding bound on f."""
    whitened: Array
    """The same rows in r, times the inverse factor."""
    schur: Array
    multipliers: Array


def check_size(shape: tuple[int, int, int]) -> None:
    if (pairs := math.prod(shape)) > MAX_PAIRS:
        raise InvalidInput(f"H S A is {pairs:,}, and these learners take at most {MAX_PAIRS:,}.")


def new_program(
    model: EmpiricalModel,
    loss: SquaredLoss | PreferenceLoss | None,
    ceilings: Array,
    beta: float,
    pessimism: float,
) -> Program:
    """Flatten a step's data. Without a `loss` the reward is given, and only the critic is free."""
    (H, S, A), N = model.shape, model.visits.size
    nothing = np.zeros((0, H), dtype=int)
    squared = loss if isinstance(loss, SquaredLoss) else SquaredLoss(np.zeros((N, N)), np.zeros(N))
    compared = (
        loss
        if isinstance(loss, PreferenceLoss)
        else PreferenceLoss(nothing, nothing, np.zeros(0), 0.0)
    )
    return Program(
        visits=model.visits.flatten(),
        pair_weights=model.visits.flatten(),
        state_weights=model.visits.sum(axis=2).repeat(A),
        kernel=model.kernel.reshape(H, S * A, S).copy(),
        gram=np.ascontiguousarray(squared.gram),
        moment=squared.moment,
        winners=compared.winners,
        losers=compared.losers,
        shares=compared.shares,
        gamma=compared.gamma,
        ceilings=np.stack([ceilings.ravel(), np.ones(N)]),
        unknowns=1 if loss is None else 2,
        actions=A,
        beta=float(beta),
        pessimism=float(pessimism),
        tolerance=float(tolerance(beta * max(1, compared.gamma) ** 2, H)),
    )


def new_workspace(program: Program) -> Workspace:
    N = len(program.visits)
    return Workspace(
        point=program.ceilings / 2,
        status=np.zeros((2, N), dtype=int),
        gradient=np.zeros((2, N)),
        direction=np.zeros((2, N)),
        fit=np.zeros(N),
        margins=np.full((2, len(program.shares)), np.inf),
        by_state=np.zeros(program.kernel.shape[2]),
        factor=np.zeros((N, N)),
        order=np.zeros(N + 1, dtype=int),
        compliance=np.zeros(N),
        pulled=np.zeros((N + 1, N)),
        whitened=np.zeros((N + 1, N)),
        schur=np.zeros((N, N)),
        multipliers=np.zeros(N),
    )
