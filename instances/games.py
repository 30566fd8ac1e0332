"""Values of games between a learner and nature.

HiGHS only proposes the two strategies. Each is rounded to fractions and met with its best reply
in the arithmetic of the game, so the bracket holds whatever the solver did.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from instances.arithmetic import (
    Array,
    entrywise,
    is_float,
    largest,
    lift,
    smallest,
    table,
    to_float,
)
from instances.errors import InvalidInput, Undecided
from instances.probability.distributions import balanced
from instances.tails import every_dataset

__all__ = ["Bracket", "game_value", "minimax_risk"]

MAX_COEFFICIENTS = 10**7


@dataclass(frozen=True)
class Bracket:
    """low <= the value <= high."""

    low: Any
    high: Any


def game_value(losses: Any) -> Bracket:
    """The least worst-case loss of a random decision, from `losses[member, decision]`."""
    losses = table(losses)
    if losses.ndim != 2 or not losses.size:
        raise InvalidInput(f"Losses have shape (members, decisions), not {losses.shape}.")
    return _bracket(losses[:, None, :])


def minimax_risk(laws: Any, regrets: Any, n: int) -> Bracket:
    """The least worst-case expected regret of any learner that sees n independent samples.

    `laws[m, x]` is the chance of observation x under member m, and `regrets[m, k]` what decision k
    loses there.
    """
    laws, regrets = table(laws), table(regrets)
    if laws.ndim != 2 or regrets.ndim != 2 or len(laws) != len(regrets):
        shapes = f"{laws.shape} and {regrets.shape}"
        raise InvalidInput(f"Laws and regrets need one row for each member, not {shapes}.")
    laws = laws[:, (laws != 0).any(axis=0)]
    likelihoods = np.stack([every_dataset(n, law).chances() for law in laws])
    if likelihoods.size * regrets.shape[1] > MAX_COEFFICIENTS:
        raise InvalidInput(f"The game has more than the limit of {MAX_COEFFICIENTS:,} entries.")
    likelihoods = likelihoods[:, (likelihoods != 0).any(axis=0)]
    return _bracket(likelihoods[:, :, None] * regrets[:, None, :])


def _bracket(losses: Array) -> Bracket:
    """`losses[m, x, k]`: the learner sees x and picks k, and the losses add up over x."""
    prior, rule = _propose(to_float(losses))
    if not is_float(losses):
        prior, rule = _in_fractions(prior), _in_fractions(rule)
    return Bracket(
        smallest(np.tensordot(prior, losses, 1), -1).sum(),
        largest((losses * rule).sum(axis=(1, 2))),
    )


def _propose(losses: Array) -> tuple[Array, Array]:
    from scipy import sparse
    from scipy.optimize import linprog

    members, seen, decisions = losses.shape
    scaled = losses.reshape(members, -1) / (abs(losses).max() or 1)
    rows = sparse.kron(sparse.eye(seen), np.ones(decisions))
    found = linprog(
        np.append(np.zeros(seen * decisions), 1),
        A_ub=np.column_stack([scaled, -np.ones(members)]),
        b_ub=np.zeros(members),
        A_eq=sparse.hstack([rows, sparse.coo_array((seen, 1))]),
        b_eq=np.ones(seen),
        bounds=[(0, None)] * (seen * decisions) + [(None, None)],
    )
    if not found.success:
        raise Undecided(f"HiGHS proposed no strategies: {found.message}")
    prior, rule = -found.ineqlin.marginals.clip(max=0), found.x[:-1].reshape(seen, -1).clip(min=0)
    return prior / prior.sum(), rule / rule.sum(axis=1, keepdims=True)


def _in_fractions(rows: Array) -> Array:
    return lift(balanced(entrywise(lambda x: Fraction(x).limit_denominator(10**7), rows)))
