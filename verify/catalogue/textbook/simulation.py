"""Simulation lemmas: how far values move when the model does."""

from instances import (
    MDP,
    DiscountedMDP,
    DiscountedMDPs,
    MDPs,
    Policies,
    Policy,
    StationaryPolicies,
    Transitions,
    sup_norm,
    total_variation,
)
from instances.arithmetic import Array
from verify import Simplex, Size, about, at_most, claim, equal, settings, up_to_a_constant
from verify.claims import Comparison


@about(
    "textbook/simulation",
    r"\|V^\pi_P - V^\pi_{\hat P}\|_\infty \le \frac{\gamma\,\varepsilon}{(1-\gamma)^2}, \qquad "
    r"\varepsilon = \max_{s,a} \mathrm{TV}(P_{sa}, \hat P_{sa})",
    reading="Proof: V - V' = gamma (I - gamma P)^-1 (P - P') V', and |(P - P') V'| is at most TV "
    "times the span of V', which is at most 1 / (1 - gamma).",
)
@claim(mdp=DiscountedMDPs(), model=Transitions(), pi=StationaryPolicies())
def simulation(mdp: DiscountedMDP, model: Array, pi: Array) -> Comparison:
    """An error in the transitions costs the square of the effective horizon."""
    gap = sup_norm(mdp.values(pi) - mdp.with_transitions(model).values(pi))
    eps = total_variation(mdp.transitions, model).max()
    return at_most(gap, mdp.gamma * eps / (1 - mdp.gamma) ** 2)


@simulation.twin
def one_horizon(mdp: DiscountedMDP, model: Array, pi: Array) -> Comparison:
    """One factor of 1 / (1 - gamma) is dropped."""
    gap = sup_norm(mdp.values(pi) - mdp.with_transitions(model).values(pi))
    eps = total_variation(mdp.transitions, model).max()
    return at_most(gap, mdp.gamma * eps / (1 - mdp.gamma))


@about(
    "textbook/simulation/sharp",
    r"\|V^\pi_P - V^\pi_{\hat P}\|_\infty \le \frac{1}{1-\gamma} - "
    r"\frac{1}{1-\gamma(1-\varepsilon)}",
    reading="Proof: couple the two chains; they are still together at step t with probability at "
    "least (1 - eps)^t, and otherwise the rewards differ by at most 1.",
)
@claim(mdp=DiscountedMDPs(), model=Transitions(), pi=StationaryPolicies())
def sharp_simulation(mdp: DiscountedMDP, model: Array, pi: Array) -> Comparison:
    """The simulation lemma has a form that is attained, and stays in the range of the values."""
    gap = sup_norm(mdp.values(pi) - mdp.with_transitions(model).values(pi))
    eps, gamma = total_variation(mdp.transitions, model).max(), mdp.gamma
    return at_most(gap, 1 / (1 - gamma) - 1 / (1 - gamma * (1 - eps)))


@sharp_simulation.twin
def half_the_error(mdp: DiscountedMDP, model: Array, pi: Array) -> Comparison:
    """The total variation is halved again, as if it were the l1 distance."""
    gap = sup_norm(mdp.values(pi) - mdp.with_transitions(model).values(pi))
    eps, gamma = total_variation(mdp.transitions, model).max() / 2, mdp.gamma
    return at_most(gap, 1 / (1 - gamma) - 1 / (1 - gamma * (1 - eps)))


@about(
    "textbook/simulation/identity",
    r"J_P(\pi) - J_{\hat P}(\pi) = \frac{\gamma}{1-\gamma}\, \mathbb{E}_{d^\pi_{\hat P}}\left[(P"
    r" - \hat P) V^\pi_P\right]",
    reading="Proof: subtract the two Bellman equations, to get V - V' = gamma (I - gamma P')^-1 (P "
    "- P') V.",
)
@claim(mdp=DiscountedMDPs(), model=Transitions(), pi=StationaryPolicies())
def simulation_identity(mdp: DiscountedMDP, model: Array, pi: Array) -> Comparison:
    """The gap is the one-step error on one model's values, under the other's occupancy."""
    wrong = mdp.with_transitions(model)
    drift = (wrong.occupancy(pi) * ((mdp.transitions - model) @ mdp.values(pi))).sum()
    return equal(mdp.value(pi), wrong.value(pi) + mdp.gamma * drift / (1 - mdp.gamma))


@simulation_identity.twin
def one_model_twice(mdp: DiscountedMDP, model: Array, pi: Array) -> Comparison:
    """The occupancy and the values come from the same model."""
    wrong = mdp.with_transitions(model)
    drift = (mdp.occupancy(pi) * ((mdp.transitions - model) @ mdp.values(pi))).sum()
    return equal(mdp.value(pi), wrong.value(pi) + mdp.gamma * drift / (1 - mdp.gamma))


@about(
    "textbook/simulation/finite-horizon",
    r"|J_P(\pi) - J_{\hat P}(\pi)| \le \frac{H(H-1)}{2}\,\varepsilon",
    reading="Proof: couple the two chains; they have parted by step h, counted from 0, with "
    "probability at most h eps.",
)
@settings(batched=True)
@claim(H=Size(2, 5), mdp=MDPs(), model=Simplex("H-1", "S", "A", "S"), pi=Policies())
def finite_simulation(mdp: MDP, model: Array, pi: Policy, H: int) -> Comparison:
    """Over H steps, an error in the transitions costs H^2 / 2."""
    gap = abs(mdp.value(pi) - mdp.with_transitions(model).value(pi))
    eps = total_variation(mdp.transitions, model).max(axis=(-3, -2, -1))
    return at_most(gap, eps * H * (H - 1) / 2)


@finite_simulation.twin
def linear_in_the_horizon(mdp: MDP, model: Array, pi: Policy, H: int) -> Comparison:
    """Each step's error is counted once, as if it did not last."""
    gap = abs(mdp.value(pi) - mdp.with_transitions(model).value(pi))
    eps = total_variation(mdp.transitions, model).max(axis=(-3, -2, -1))
    return at_most(gap, eps * (H - 1))


@about(
    "textbook/simulation/constant",
    r"|J_P(\pi) - J_{\hat P}(\pi)| \le C\,\frac{\max_{s,a} \|P_{sa} - \hat "
    r"P_{sa}\|_1}{(1-\gamma)^2}",
    reading="Proof: the simulation lemma gives C = 1/2.",
)
@settings(batched=True)
@up_to_a_constant(
    S=Size(2, 4),
    A=Size(1, 1),
    mdp=DiscountedMDPs(gamma=(0.9, 0.999)),
    model=Transitions(),
    pi=StationaryPolicies(),
)
def simulation_constant(mdp: DiscountedMDP, model: Array, pi: Array) -> Comparison:
    """The simulation lemma as it is often quoted, with its constant left open."""
    gap = abs(mdp.value(pi) - mdp.with_transitions(model).value(pi))
    eps = abs(mdp.transitions - model).sum(axis=-1).max(axis=(-2, -1))
    return at_most(gap, eps / (1 - mdp.gamma) ** 2)


@simulation_constant.twin
def first_power(mdp: DiscountedMDP, model: Array, pi: Array) -> Comparison:
    """No constant makes up for a missing factor of 1 / (1 - gamma)."""
    gap = abs(mdp.value(pi) - mdp.with_transitions(model).value(pi))
    eps = abs(mdp.transitions - model).sum(axis=-1).max(axis=(-2, -1))
    return at_most(gap, eps / (1 - mdp.gamma))
