"""Constrained MDPs. J and the costs C are discounted sums, and a policy is in budget if C <= b."""

import numpy as np

from instances import ConstrainedMDP, ConstrainedMDPs
from instances.arithmetic import Array
from verify import Box, Size, about, at_most, claim, equal, settings
from verify.claims import Comparison, Conclusion


@about(
    "textbook/constrained/weak-duality",
    r"\lambda \ge 0,\ C(\pi) \le b \implies J(\pi) \le \max_{\pi'} J(\pi') + \lambda^\top (b - "
    r"C(\pi'))",
    reading="Proof: pi itself competes in the maximum, and its slack is not negative.",
)
@claim(cmdp=ConstrainedMDPs(slack=(0, 1)), prices=Box(0, 5, "K"))
def weak_duality(cmdp: ConstrainedMDP, prices: Array) -> Comparison:
    """Any multipliers bound every policy that is in budget."""
    return at_most(cmdp.mdp.value(cmdp.safe_policy), cmdp.dual_value(prices))


@weak_duality.twin
def budget_of_one_step(cmdp: ConstrainedMDP, prices: Array) -> Comparison:
    """The budget is on the scale of one step, and the values on that of J."""
    bound = cmdp.lagrangian(prices).optimal_value() + (1 - cmdp.mdp.gamma) * prices @ cmdp.budgets
    return at_most(cmdp.mdp.value(cmdp.safe_policy), bound)


@about(
    "textbook/constrained/strong-duality",
    r"\max_{C(\pi) \le b} J(\pi) = \min_{\lambda \ge 0} \max_\pi J(\pi) + \lambda^\top (b - "
    r"C(\pi))",
    reading="Proof: both sides are linear programs over occupancies, and they are dual. Here the "
    "left is the primal program, and the inner maximum is by policy iteration. By weak duality, "
    "multipliers that give equality attain the minimum.",
    uses=["textbook/constrained/weak-duality"],
)
@settings(budget=0.5)
@claim(cmdp=ConstrainedMDPs())
def strong_duality(cmdp: ConstrainedMDP) -> Comparison:
    """There is no duality gap, though J is not concave in the policy.

    From Altman, Constrained Markov Decision Processes.
    """
    return equal(cmdp.optimal_value(), cmdp.dual_value(cmdp.multipliers()))


@strong_duality.twin
def any_lagrangian_optimum(cmdp: ConstrainedMDP) -> Comparison:
    """Solving the MDP at the optimal multipliers is said to solve the constrained one."""
    pi = cmdp.lagrangian(cmdp.multipliers()).optimal_policy()
    return equal(cmdp.optimal_value(), cmdp.mdp.value(pi))


@about(
    "textbook/constrained/multiplier-bound",
    r"C(\bar\pi) \le b - \xi,\ \xi > 0 \implies \|\lambda^*\|_1 \le \frac{J^* - J(\bar\pi)}{\xi}",
    reading="Proof: J* is the dual value at the optimal multipliers, which is at least the "
    "Lagrangian of the safe policy.",
    uses=["textbook/constrained/strong-duality"],
)
@settings(budget=0.5)
@claim(S=Size(1, 2), cmdp=ConstrainedMDPs())
def multiplier_bound(cmdp: ConstrainedMDP) -> Comparison:
    """Slater's condition bounds the optimal multipliers.

    From Ding et al., Natural Policy Gradient Primal-Dual Method for Constrained Markov Decision
    Processes.
    """
    safe, xi = cmdp.mdp.value(cmdp.safe_policy), cmdp.slack(cmdp.safe_policy).min()
    return at_most(safe + xi * cmdp.multipliers().sum(), cmdp.optimal_value())


@multiplier_bound.twin
def mean_slack(cmdp: ConstrainedMDP) -> Comparison:
    """The mean slack of the constraints stands in for the least."""
    safe, xi = cmdp.mdp.value(cmdp.safe_policy), cmdp.slack(cmdp.safe_policy).mean()
    return at_most(safe + xi * cmdp.multipliers().sum(), cmdp.optimal_value())


@about(
    "textbook/constrained/few-randomisations",
    r"\exists\, \pi^* \text{ optimal}: \quad \sum_s \left(|\mathrm{supp}\, \pi^*(\cdot \mid s)| - "
    r"1\right) \le K",
    reading="Proof: a vertex of the program over occupancies has no more positive entries than "
    "there are states that it visits and constraints.",
)
@settings(budget=0.5)
@claim(cmdp=ConstrainedMDPs(slack=(0, 1)))
def few_randomisations(cmdp: ConstrainedMDP, K: int) -> Conclusion:
    """Some optimal policy randomises in at most one state for each constraint.

    From Altman, Constrained Markov Decision Processes.
    """
    pi = cmdp.optimal_policy()
    return (
        at_most(cmdp.budgets - cmdp.slack(pi), cmdp.budgets),
        equal(cmdp.mdp.value(pi), cmdp.optimal_value()),
        at_most(np.count_nonzero(pi) - len(pi), K),
    )


@few_randomisations.twin
def one_in_all(cmdp: ConstrainedMDP) -> Comparison:
    """The optimal policy at that vertex is said to make one random choice, whatever K is."""
    pi = cmdp.optimal_policy()
    return at_most(np.count_nonzero(pi) - len(pi), 1)
