import itertools
import math

import numpy as np
import pytest
from scipy.optimize import linprog

from instances import Policy
from instances.arithmetic import to_float
from instances.families.bellman_error import T_1, BellmanErrorFamily


def members(family):
    for bits in itertools.product((0, 1), repeat=2 * family.levels + 2):
        yield bits[1], family.member(*bits[:2], np.reshape(bits[2:], (-1, 2))).mdp.floats()


@pytest.mark.parametrize("levels", [1, 2, 3])
def test_the_minimax_gap_against_a_linear_program_over_every_member(levels):
    """In sequence form: the chance of each first action, and of each pair of actions in a state."""
    family = BellmanErrorFamily(levels)
    S, payoffs, comparators = family.states, [], []
    for start_bit, mdp in members(family):
        payoffs.append((mdp.transitions[0, T_1, :2, :, None] * mdp.rewards[1]).ravel())
        comparators.append(mdp.value(family.comparator(start_bit)))
    flows = np.hstack(
        [np.kron(np.eye(2 * S), np.ones(4)), -np.eye(2).repeat(S, axis=0), np.zeros((2 * S, 1))]
    )
    game = linprog(
        np.eye(8 * S + 3)[-1],
        A_ub=np.hstack([-np.array(payoffs), np.tile([0, 0, -1], (len(payoffs), 1))]),
        b_ub=-np.array(comparators),
        A_eq=np.vstack([flows, [0] * 8 * S + [1, 1, 0]]),
        b_eq=np.eye(2 * S + 1)[-1],
    )
    assert game.fun == pytest.approx((levels + 1) / (64 * levels**2))
    assert family.least_regret(family.hardest_prior()).approximate() == pytest.approx(game.fun)


def test_the_worst_regret_against_every_member(rng):
    family = BellmanErrorFamily(2)
    policy = Policy(
        rng.multinomial(12, [0.25] * 4, (2, family.states)).astype(object)
        * family.data_shares().max()
        / 4
    )
    regrets = [
        mdp.value(family.comparator(bit)) - mdp.value(policy) for bit, mdp in members(family)
    ]
    assert family.worst_regret(policy).approximate() == pytest.approx(max(regrets))


def test_the_features_have_the_papers_norms():
    assert np.linalg.norm(to_float(BellmanErrorFamily(4).features), axis=-1).max() == math.sqrt(2)
