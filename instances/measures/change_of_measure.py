"""Moments of a sum along the trajectory, G = sum_h g_h(s_h, a_h), and the g that is worst.

G = <g, x> for the indicator vector x of the visited pairs. With d = E_pi[x] and Sigma =
E_mu[x x'], the ratio E_pi[G]^2 / E_mu[G^2] is greatest at g = Sigma^+ d.
"""

from typing import cast

import numpy as np

from instances.arithmetic import Array, like, solve_gram
from instances.arithmetic.tape import Symbolic
from instances.processes.finite_horizon import MDP, expect
from instances.processes.policies import Mixture, Policy


def mean_of_sum(mdp: MDP, policy: Policy | Mixture, g: Array) -> Array:
    """E[G], which is the value of the reward g."""
    return mdp.with_rewards(g).value(policy)


def second_moment_of_sum(mdp: MDP, policy: Policy | Mixture, g: Array) -> Array:
    """E[G^2] = sum_h E[g_h (2 Q_h - g_h)], where Q is the value of the reward g."""
    scored = mdp.with_rewards(g)
    return policy.average(lambda pi: expect(mdp.occupancy(pi), g * (2 * scored.q_values(pi) - g)))


def visit_moments(mdp: MDP, policy: Policy | Mixture) -> Array:
    """E[x x']: (HSA, HSA)."""
    return policy.average(lambda pi: _markov_visit_moments(mdp, pi))


def _markov_visit_moments(mdp: MDP, policy: Policy) -> Array:
    mdp, pi = mdp.paired_with(policy)
    H, S, A = mdp.shape
    visits = _flat(mdp.occupancy(policy))
    moments = visits[..., None] * like(visits, np.eye(H * S * A, dtype=int))
    for h in range(1, H):
        earlier, previous = slice(h * S * A), slice((h - 1) * S * A, h * S * A)
        current = slice(h * S * A, (h + 1) * S * A)
        kernel = mdp.transitions[..., h - 1, :, :, :]
        states = moments[..., earlier, previous] @ kernel.reshape(*kernel.shape[:-3], S * A, S)
        joint = (states[..., None] * pi[..., h, None, :, :]).reshape(*states.shape[:-1], S * A)
        moments[..., earlier, current] = joint
        moments[..., current, earlier] = np.swapaxes(joint, -1, -2)
    return moments


def worst_test_function(mdp: MDP, policy: Policy | Mixture, behaviour: Policy | Mixture) -> Array:
    """The g, (H, S, A), that maximises E_pi[G]^2 / E_mu[G^2] wherever that is bounded."""
    return _against_visits(mdp, behaviour, mdp.occupancy(policy))


def worst_centred_test_function(
    mdp: MDP, policy: Policy | Mixture, behaviour: Policy | Mixture
) -> Array:
    """The g that maximises (E_pi[G] - E_mu[G])^2 / Var_mu(G), with E_mu[G] = 0.

    Constants are sums too, so Sigma^+ (d - E_mu[x]) has mean zero and solves the covariance system.
    """
    return _against_visits(mdp, behaviour, mdp.occupancy(policy) - mdp.occupancy(behaviour))


def _against_visits(mdp: MDP, behaviour: Policy | Mixture, right: Array) -> Array:
    """Sigma^+ right."""
    if isinstance(right, Symbolic) and right.is_for_proof and isinstance(behaviour, Policy):
        parts = mdp.transitions, mdp.start, behaviour.probabilities
        return cast(Array, right.operation("against_visits", right, *parts))
    return solve_gram(visit_moments(mdp, behaviour), _flat(right)).reshape(right.shape)


def solved_against_visits(
    right: Array, transitions: Array, start: Array, probabilities: Array
) -> Array:
    """Sigma^+ right, from the tables that Sigma depends on."""
    return _against_visits(MDP(transitions, 0 * right, start), Policy(probabilities), right)


def _flat(pairs: Array) -> Array:
    return pairs.reshape(*pairs.shape[:-3], -1)
