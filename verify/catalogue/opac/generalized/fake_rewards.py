"""The fake reward of Eq 88, and the two readings of chi.

Definition 2 does not say what its rewards range over, and Appendix H says the class R. The proof
applies chi to the fake reward, which need not lie in R. The bare ids take the first reading, at the
one pair (r, fake reward); `chi-over-class` takes the second, with R = {r*, r}. A critic that has a
fake reward is that reward's Q-function, so the fake reward is the input.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from instances import ALL_SUCCESS, MDP, MDPs, Policies, Policy, trajectory_law
from instances.arithmetic import Array, largest, maximum, smallest
from instances.domains import Domain
from instances.experience.losses import bellman_loss, policy_loss, reward_loss, squared_norm
from instances.processes.aggregations import AffineAggregation
from verify import assume, example

from ..setting import SMALL, UNIT, Example, finite_ratio, lipschitz, sup, value_range
from .lemma_27 import later_returns

SETTING: dict[str, Domain] = {
    **SMALL,
    "mdp": MDPs(),
    "mu": Policies(),
    "pi": Policies(),
    "r": UNIT,
    "fake": UNIT,
}


@dataclass(frozen=True)
class Faked:
    mdp: MDP
    mu: Policy
    pi: Policy
    r: Array
    fake: Array
    sigma: AffineAggregation = ALL_SUCCESS

    @functools.cached_property
    def f(self) -> Array:
        return self.mdp.with_rewards(self.fake).q_values(self.pi, self.sigma)

    @property
    def bellman_loss(self) -> Array:
        return bellman_loss(self.mdp.with_rewards(self.r), self.mu, self.pi, self.f, self.sigma)

    def chi(self, other: Array, pi: Policy) -> Array:
        """The ratio in Definition 2, for r and the other reward, this critic and the policy."""
        one, two = (
            self.mdp.with_rewards(x).backup(pi, self.f, self.sigma) for x in (self.r, other)
        )
        distance = squared_norm(self.mdp, self.mu, self.r - other)
        assume(distance > 0)
        return finite_ratio(distance, squared_norm(self.mdp, self.mu, one - two))

    @property
    def chi_at_the_fake(self) -> Array:
        return self.chi(self.fake, self.pi)

    @property
    def chi_over_class(self) -> Array:
        """Appendix H's chi for R = {r*, r}, Pi = {mu, pi} and F = {f}, under all-success.

        Part 4 of Assumption 4 must hold for both policies, and with one solution only, so that no
        other choice of the fake reward is open.
        """
        for policy in (self.mu, self.pi):
            v = self.mdp.continuation(policy, self.f, self.sigma)
            assume(smallest(v, (-3, -2, -1)) > 0)
            assume(smallest(v - self.f, (-3, -2, -1)) >= 0)
        return maximum(self.chi(self.mdp.rewards, self.mu), self.chi(self.mdp.rewards, self.pi))

    @functools.cached_property
    def L(self) -> Array:
        return lipschitz(self.sigma, sup(self.r), self.mdp.horizon)

    @functools.cached_property
    def V(self) -> Array:
        """The least V_max that covers the critic and every R_h under the three rewards."""
        law = trajectory_law(self.mdp, self.mu)
        rewards = (law.along(x) for x in (self.mdp.rewards, self.r, self.fake))
        seen = law.probabilities > 0  # a batch has the trajectories of all its cases
        later = (R for x in rewards for R in later_returns(x, self.sigma))
        returns = (largest(np.where(seen, abs(R), 0), -1) for R in later)
        return functools.reduce(maximum, returns, value_range(self.sigma, self.f))

    @property
    def distance(self) -> Array:
        """The left side of Eq 89."""
        return squared_norm(self.mdp, self.mu, self.fake - self.r)

    @property
    def reward_loss(self) -> Array:
        return reward_loss(self.mdp, self.mu, self.r, self.sigma)

    @property
    def mean_square_of_G(self) -> Array:
        """G is the true return less the fake one."""
        return reward_loss(self.mdp, self.mu, self.fake, self.sigma)

    @property
    def mean_of_G(self) -> Any:
        faked = self.mdp.with_rewards(self.fake)
        return self.mdp.value(self.mu, self.sigma) - faked.value(self.mu, self.sigma)

    @property
    def weight_replacement(self) -> Any:
        """The policy loss under the fake reward's weights, less that under those of r."""
        models = (self.mdp.with_rewards(x) for x in (self.fake, self.r))
        one, two = (policy_loss(model, self.mu, self.pi, self.f, self.sigma) for model in models)
        return one - two


OVER_R = r",\quad \chi = \chi(\mathcal R)"
OVER_BOTH = r",\quad \chi = \chi(\mathcal R \cup \{\tilde r\})"
ALL_REWARDS = (
    "chi ranges over all rewards, as Definition 2 allows, and is taken at the one pair of r and "
    "the fake reward, which lies in [0, 1]."
)
THE_CLASS = (
    r"$\chi$ ranges over the class $\mathcal R$, as Appendix H has it. Under Definition 2, which "
    "gives its rewards no range, the statement stands."
)
ENLARGED = r"$\chi$ ranges over $\mathcal R$ together with the fake rewards."
CLASSES = (
    r"The outcome is all-success: $\sigma(u,v) = uv$ on rewards in $[0,1]$, and $g = 1$, so $L = "
    r"V_{\max} = 1$. The MDP's rewards are $r^\star$. The classes are $\mathcal R = \{r^\star, "
    r"r\}$, $\Pi = \{\mu, \hat\pi\}$ and $\mathcal F = \{f\}$, where $\hat\pi$ is the input pi "
    "and $f$ is its Q-function under the input fake. Every continuation value is positive and at "
    r"least $f$, so Assumption 4 holds, and fake is the only solution $\tilde r$ of Eq 88. The "
    "errors of Assumptions 2 and 3 do not enter. A table at $[h]$ has a row for each state and a "
    "column for each action, and runs start in state 0."
)


def two_steps(**tables: Any) -> Example:
    """An example with one state and two actions; each table is given by step and action."""
    names = {"truth": "mdp.rewards", "mu": "mu.probabilities", "pi": "pi.probabilities"}
    inputs = {names.get(name, name): [[row] for row in rows] for name, rows in tables.items()}
    return example(H=2, S=1, A=2, **{"mdp.transitions": [[[[1], [1]]]]}, **inputs)
