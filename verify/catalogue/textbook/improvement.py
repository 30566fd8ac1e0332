"""Performance difference, and the bounds on a change of policy that follow from it."""

import numpy as np

from instances import (
    MDP,
    DiscountedMDP,
    DiscountedMDPs,
    MDPs,
    Policies,
    Policy,
    StationaryPolicies,
    greedy_policies,
    sup_norm,
    total_variation,
)
from instances.arithmetic import Array
from verify import Box, about, at_least, at_most, claim, equal, have, settings
from verify.claims import Comparison, Conclusion


@about(
    "textbook/performance-difference",
    r"J(\pi') - J(\pi) = \frac{1}{1-\gamma}\, \mathbb{E}_{d^{\pi'}}\left[A^\pi(s,a)\right]",
    reading="Proof: along a trajectory of the new policy, the terms gamma^t (r + gamma V(s') - "
    "V(s)) telescope.",
)
@claim(mdp=DiscountedMDPs(), pi=StationaryPolicies(), new=StationaryPolicies())
def performance_difference(mdp: DiscountedMDP, pi: Array, new: Array) -> Comparison:
    """The gain is the old policy's advantage, where the new policy goes."""
    advantage = (mdp.occupancy(new) * mdp.advantage(pi)).sum()
    return equal(mdp.value(new), mdp.value(pi) + advantage / (1 - mdp.gamma))


def surrogate(mdp: DiscountedMDP, pi: Array, new: Array) -> Array:
    """Return the gain, if the new policy were to visit the old one's states."""
    gain: Array = mdp.state_occupancy(pi) @ (new * mdp.advantage(pi)).sum(axis=1) / (1 - mdp.gamma)
    return gain


@performance_difference.twin
def old_states(mdp: DiscountedMDP, pi: Array, new: Array) -> Comparison:
    """The advantage is averaged over the old policy's states."""
    return equal(mdp.value(new), mdp.value(pi) + surrogate(mdp, pi, new))


@about(
    "textbook/policy-improvement",
    r"\pi' \text{ greedy for } Q^\pi \implies V^{\pi'} \ge \max_a Q^\pi(\cdot, a)",
    reading="Proof: the new policy's operator is monotone and does not lower V, so its iterates "
    "from V rise to its value.",
)
@claim(mdp=DiscountedMDPs(), pi=StationaryPolicies())
def policy_improvement(mdp: DiscountedMDP, pi: Array) -> Conclusion:
    """A greedy step is at least as good as one backup, however ties are broken."""
    Q = mdp.q_values(pi)
    return [at_least(mdp.values(new), Q.max(axis=1)) for new in greedy_policies(Q)]


@policy_improvement.twin
def two_backups(mdp: DiscountedMDP, pi: Array) -> Conclusion:
    """It is claimed to be as good as two backups."""
    Q = mdp.q_values(pi)
    return [at_least(mdp.values(new), mdp.backup(Q.max(axis=1))) for new in greedy_policies(Q)]


@about(
    "textbook/conservative-update",
    r"J(\pi_\alpha) - J(\pi) \ge \frac{\alpha}{1-\gamma} \left(\mathbb{A} - "
    r"\frac{2\alpha\gamma\varepsilon}{1-\gamma(1-\alpha)}\right), \qquad \pi_\alpha = "
    r"(1-\alpha)\pi + \alpha\pi', \qquad \varepsilon = \max_s |A^\pi(s,\pi')|",
    reading="The first term in the bracket is the mean advantage of pi' over the states of pi. "
    "Proof: the mixture has followed the old policy up to step t with probability (1 - alpha)^t, "
    "and otherwise its mean advantage is off by at most 2 alpha eps.",
)
@claim(mdp=DiscountedMDPs(), pi=StationaryPolicies(), new=StationaryPolicies(), alpha=Box(0, 1))
def conservative_update(mdp: DiscountedMDP, pi: Array, new: Array, alpha: Array) -> Comparison:
    """A small step towards another policy gains what the surrogate says, up to alpha^2."""
    mixed, gamma = (1 - alpha) * pi + alpha * new, mdp.gamma
    eps = sup_norm((new * mdp.advantage(pi)).sum(axis=1))
    shortfall = surrogate(mdp, pi, mixed) - (mdp.value(mixed) - mdp.value(pi))
    gains = mdp.with_rewards((new * mdp.advantage(pi)).sum(axis=1)[:, None] + 0 * pi)
    before, after = gains.values(pi), gains.values(mixed)
    have(at_most(abs(before), eps / (1 - gamma)))
    have(at_most(abs(after), eps / (1 - gamma)))
    have(at_most(before - after, 2 * alpha * gamma * eps / (1 - gamma) / (1 - gamma * (1 - alpha))))
    have(equal(shortfall, alpha * mdp.start @ (before - after)))
    return at_most(shortfall, 2 * alpha**2 * gamma * eps / (1 - gamma) / (1 - gamma * (1 - alpha)))


@conservative_update.twin
def no_compounding(mdp: DiscountedMDP, pi: Array, new: Array, alpha: Array) -> Comparison:
    """A departure from the old policy is taken to matter for one step only."""
    mixed, gamma = (1 - alpha) * pi + alpha * new, mdp.gamma
    eps = sup_norm((new * mdp.advantage(pi)).sum(axis=1))
    shortfall = surrogate(mdp, pi, mixed) - (mdp.value(mixed) - mdp.value(pi))
    return at_most(shortfall, 2 * alpha**2 * gamma * eps / (1 - gamma))


@about(
    "textbook/occupancy-shift",
    r"\mathrm{TV}(d^{\pi'}, d^\pi) \le \frac{\gamma}{1-\gamma}\, \mathbb{E}_{s \sim d^\pi} "
    r"\mathrm{TV}(\pi'_s, \pi_s)",
    reading="Proof: d' - d = gamma d (P' - P) (I - gamma P')^-1, and the last factor has norm 1 / "
    "(1 - gamma).",
)
@claim(mdp=DiscountedMDPs(), pi=StationaryPolicies(), new=StationaryPolicies())
def occupancy_shift(mdp: DiscountedMDP, pi: Array, new: Array) -> Comparison:
    """Policies that mostly agree visit mostly the same states."""
    d = mdp.state_occupancy(pi)
    shift = total_variation(mdp.state_occupancy(new), d)
    return at_most(shift, mdp.gamma / (1 - mdp.gamma) * d @ total_variation(new, pi))


@occupancy_shift.twin
def agreement_at_the_start(mdp: DiscountedMDP, pi: Array, new: Array) -> Comparison:
    """The policies are compared on the first state alone."""
    shift = total_variation(mdp.state_occupancy(new), mdp.state_occupancy(pi))
    return at_most(shift, mdp.gamma / (1 - mdp.gamma) * mdp.start @ total_variation(new, pi))


@about(
    "textbook/trust-region",
    r"|J(\pi') - J(\pi) - L_\pi(\pi')| \le \frac{4\gamma\,\|A^\pi\|_\infty}{(1-\gamma)^2} \max_s"
    r" \mathrm{TV}(\pi'_s, \pi_s)^2",
    reading="L is the gain if pi' were to visit the states of pi. Proof: the error is (d' - d) "
    "times the mean advantage, over 1 - gamma; bound the first by the occupancy shift and the "
    "second by 2 TV max |A|.",
)
@claim(mdp=DiscountedMDPs(), pi=StationaryPolicies(), new=StationaryPolicies())
def trust_region(mdp: DiscountedMDP, pi: Array, new: Array) -> Comparison:
    """The surrogate is right to second order in the change of policy."""
    error = mdp.value(new) - mdp.value(pi) - surrogate(mdp, pi, new)
    advantage, change = mdp.advantage(pi), total_variation(new, pi).max()
    gain = (new * advantage).sum(axis=1)
    old_law, new_law = mdp.state_occupancy(pi), mdp.state_occupancy(new)
    have(equal(error, (new_law - old_law) @ gain / (1 - mdp.gamma)))
    have(at_most(abs(gain), 2 * change * sup_norm(advantage)))
    have(at_most(total_variation(new_law, old_law), mdp.gamma * change / (1 - mdp.gamma)))
    penalty = 4 * mdp.gamma * sup_norm(advantage) * change**2
    return at_most(abs(error), penalty / (1 - mdp.gamma) ** 2)


@trust_region.twin
def mean_change(mdp: DiscountedMDP, pi: Array, new: Array) -> Comparison:
    """The greatest change of policy is replaced by its mean, as it is in practice."""
    error = abs(mdp.value(new) - mdp.value(pi) - surrogate(mdp, pi, new))
    change = mdp.state_occupancy(pi) @ total_variation(new, pi)
    penalty = 4 * mdp.gamma * sup_norm(mdp.advantage(pi)) * change**2
    return at_most(error, penalty / (1 - mdp.gamma) ** 2)


@about(
    "textbook/imitation",
    r"J(\pi^E) - J(\pi) \le \sum_{h=0}^{H-1} (H-h)\, \mathbb{E}_{s \sim d_h^{\pi^E}} "
    r"\mathrm{TV}(\pi^E_h(s), \pi_h(s))",
    reading="Proof: performance difference, since the learner's Q at step h lies between 0 and H - "
    "h.",
)
@settings(batched=True)
@claim(mdp=MDPs(), expert=Policies(), pi=Policies())
def imitation(mdp: MDP, expert: Policy, pi: Policy, H: int) -> Comparison:
    """A mistake on the expert's states can cost the rest of the episode."""
    visits = mdp.occupancy(expert).sum(axis=-1)
    mistakes = (visits * total_variation(expert.probabilities, pi.probabilities)).sum(axis=-1)
    return at_most(mdp.value(expert) - mdp.value(pi), mistakes @ (H - np.arange(H)))


@imitation.twin
def one_reward_each(mdp: MDP, expert: Policy, pi: Policy) -> Comparison:
    """Each mistake is taken to cost one reward, as in supervised learning."""
    visits = mdp.occupancy(expert).sum(axis=-1)
    mistakes = (visits * total_variation(expert.probabilities, pi.probabilities)).sum(axis=-1)
    return at_most(mdp.value(expert) - mdp.value(pi), mistakes.sum(axis=-1))
