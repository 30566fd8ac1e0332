"""The game between a learner and the family of `bellman_error`, as a linear program.

The learner draws any Markov policy, and nature one of 2^(2L + 2) members. Swapping the two first
actions swaps the start bit, so the learner may as well toss a coin there; and for a given reward
bit, nature picks each b_(l, e) on its own. That leaves O(L) variables. HiGHS only proposes: its
policy is met with every member and its prior with every mixture of policies, in rationals.
"""

import functools
from fractions import Fraction

import numpy as np

from instances.arithmetic import Array, entrywise, lift, to_float
from instances.errors import Undecided
from instances.families.bellman_error import BellmanErrorFamily
from instances.games import Bracket
from instances.probability.distributions import balanced
from instances.processes.policies import Policy

_GRID = 2**50


@functools.cache
def minimax_gap_by_program(levels: int) -> Bracket:
    """Return a bracket of the game's value, divided by alpha like the family's tables."""
    family = BellmanErrorFamily(levels)
    second, weights, shifts = map(_on_grid, _propose(family))
    policy = family.cautious_policy().probabilities  # a coin at the first step
    policy[1] = lift(balanced(second))
    low = family.least_regret_against(lift(balanced(weights)), lift(shifts))
    return Bracket(low, family.worst_regret(Policy(policy)))


def _on_grid(chances: Array) -> Array:
    return entrywise(lambda x: Fraction(round(x * _GRID), _GRID), chances.clip(0, 1))


def _propose(family: BellmanErrorFamily) -> tuple[Array, Array, Array]:
    """The second step's policy, (S, 4); the reward bit's prior; the shifts' chances given it."""
    import cvxpy as cp

    L, level = family.levels, np.arange(1, family.levels + 1)
    pi, total = cp.Variable((family.states, 4), nonneg=True), cp.Variable()
    by_bit, if_lowered, if_kept = [], [], []
    for bit in (0, 1):
        later = cp.sum(cp.multiply(pi, to_float(family.rewards(bit)[1])), axis=1)
        reached = cp.Variable((L, 2))
        for side in (0, 1):
            if_lowered.append(reached[:, side] <= later[family.t(side, level - 1)])
            if_kept.append(reached[:, side] <= later[family.t(side, level)])
        by_bit.append(total <= cp.sum(later[family.s(level)]) + cp.sum(reached) / 2)
    game = cp.Problem(cp.Maximize(total), [cp.sum(pi, axis=1) == 1, *by_bit, *if_lowered, *if_kept])
    game.solve(solver="HIGHS", primal_feasibility_tolerance=1e-10, dual_feasibility_tolerance=1e-10)
    if game.status != "optimal":
        raise Undecided(f"HiGHS proposed no strategies: {game.status}")
    lowered, kept = (np.array([c.dual_value for c in rows]) for rows in (if_lowered, if_kept))
    shifts = (lowered / np.maximum(lowered + kept, 1e-300)).reshape(2, 2, L).swapaxes(1, 2)
    return pi.value, np.array([c.dual_value for c in by_bit]).ravel(), shifts
