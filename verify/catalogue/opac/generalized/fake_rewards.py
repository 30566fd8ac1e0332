"""Everything that goes through the fake reward of Eq 88, under both readings of chi.

Definition 2 does not say what its rewards range over, and Appendix H says the class R. The proof
applies chi to the fake reward, which need not lie in R. The bare ids take the first reading, at the
one pair (r, fake reward); `chi-over-class` takes the second, with R = {r*, r}. A critic that has a
fake reward is that reward's Q-function, so the fake reward is the input.
"""

import functools
from dataclasses import dataclass

import numpy as np

from instances import ALL_SUCCESS, MDP, MDPs, Policies, Policy, expect, trajectory_law
from instances.arithmetic import Array, Value, largest, maximum
from instances.domains import Domain
from instances.experience.losses import bellman_loss, policy_loss, reward_loss, squared_norm
from instances.processes.aggregations import AffineAggregation
from verify import Size, assume, at_most, claim, settings
from verify.claims import Comparison, about

from ..setting import CONTRACTIVE, SMALL, UNIT, finite_ratio, lipschitz, sup, value_range
from .identities import later_returns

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

    def chi(self, *others: Array) -> Array:
        """Definition 2 for this policy and critic, over r paired with each of the others."""
        ratios = []
        for other in others:
            one, two = (
                self.mdp.with_rewards(x).backup(self.pi, self.f, self.sigma)
                for x in (self.r, other)
            )
            distance = squared_norm(self.mdp, self.mu, self.r - other)
            assume(distance > 0)
            ratios.append(finite_ratio(distance, squared_norm(self.mdp, self.mu, one - two)))
        return functools.reduce(maximum, ratios)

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

    def eq_89(self, chi: Value) -> Comparison:
        distance = squared_norm(self.mdp, self.mu, self.fake - self.r)
        return at_most(distance, chi * self.bellman_loss).showing(f=self.f, chi=chi)

    def lemma_30(self, chi: Value, H: int) -> Comparison:
        G, loss = (reward_loss(self.mdp, self.mu, x, self.sigma) for x in (self.fake, self.r))
        bound = 2 * loss + 2 * self.L**2 * (self.V + 1) ** 2 * chi * H * self.bellman_loss
        return at_most(G, bound).showing(f=self.f, chi=chi, L=self.L, V=self.V)

    def eq_100(self, chi: Value, H: int) -> Comparison:
        models = (self.mdp.with_rewards(x) for x in (self.fake, self.r))
        one, two = (policy_loss(model, self.mu, self.pi, self.f, self.sigma) for model in models)
        return at_most(
            abs(one - two), 2 * self.V * self.L * np.sqrt(chi * H**3 * self.bellman_loss)
        )

    def eq_101(self, chi: Value, H: int) -> Comparison:
        true, faked = (
            x.value(self.mu, self.sigma) for x in (self.mdp, self.mdp.with_rewards(self.fake))
        )
        of_reward = np.sqrt(2 * reward_loss(self.mdp, self.mu, self.r, self.sigma))
        of_critic = self.L * (self.V + 1) * np.sqrt(2 * chi * H * self.bellman_loss)
        return at_most(abs(true - faked), of_reward + of_critic)


EQ_89 = r"\sum_h \mathbb{E}_\mu[(\tilde r_h - r_h)^2] \le \chi\,\mathcal L_\mu^{BE}(\hat\pi,r,f)"
LEMMA_30 = (
    r"\mathbb{E}_\mu[G^2] \le 2\mathcal L_\mu^{RM}(r)"
    r" + 2L^2(V_{\max}+1)^2\chi H\,\mathcal L_\mu^{BE}(\hat\pi,r,f)"
)
OVER_R = r",\quad \chi = \chi(\mathcal R)"
OVER_BOTH = r",\quad \chi = \chi(\mathcal R \cup \{\tilde r\})"
ALL_REWARDS = (
    "chi ranges over all rewards, as Definition 2 allows, and is taken at the one pair of r and "
    "the fake reward, which lies in [0, 1]."
)
THE_CLASS = (
    "chi ranges over the class R, as Appendix H has it. The outcome is all-success, R = {r*, r}, "
    "and the two differ somewhere that mu visits."
)
ENLARGED = "chi ranges over R together with the fake rewards."


@about(
    "opac/eq-89",
    EQ_89,
    reading=ALL_REWARDS + " What is tested is that chi's denominator is the Bellman loss.",
    uses=["opac/proposition-21"],
)
@settings(batched=True)
@claim(**SETTING, sigma=CONTRACTIVE)
def eq_89(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation
) -> Comparison:
    """A small Bellman loss puts the fake reward near r."""
    case = Faked(mdp, mu, pi, r, fake, sigma)
    return case.eq_89(case.chi(fake))


@eq_89.twin
def root_of_chi(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation
) -> Comparison:
    """The root of chi is enough."""
    case = Faked(mdp, mu, pi, r, fake, sigma)
    return case.eq_89(np.sqrt(case.chi(fake)))


@about(
    "opac/eq-89/chi-over-class",
    EQ_89 + OVER_R,
    reading=THE_CLASS,
    expect="refuted",
    consequence="The fake reward need not lie in R, so chi over R does not control it. The step "
    "holds once chi also ranges over the fake rewards. Theorem 6 survives: its proof can avoid chi "
    "altogether (opac/theorem-6/without-chi).",
)
@settings(batched=True)
@claim(**SETTING)
def eq_89_over_class(mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array) -> Comparison:
    """Eq 89, with chi over the class of rewards."""
    case = Faked(mdp, mu, pi, r, fake)
    return case.eq_89(case.chi(mdp.rewards))


@about("opac/eq-89/chi-over-class/repaired", EQ_89 + OVER_BOTH, reading=ENLARGED, ours=True)
@settings(batched=True)
@claim(**SETTING)
def eq_89_repaired(mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array) -> Comparison:
    """Eq 89, with chi over the class and its fake rewards."""
    case = Faked(mdp, mu, pi, r, fake)
    return case.eq_89(case.chi(mdp.rewards, fake))


@eq_89_repaired.twin
def a_constant_instead(mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array) -> Comparison:
    """Ten times chi over the class would do as well."""
    case = Faked(mdp, mu, pi, r, fake)
    return case.eq_89(10 * case.chi(mdp.rewards))


@about("opac/lemma-30", LEMMA_30, reading=ALL_REWARDS, uses=["opac/lemma-28", "opac/eq-89"])
@settings(batched=True)
@claim(**SETTING, sigma=CONTRACTIVE)
def lemma_30(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """The true and the fake return are close when both losses are small."""
    case = Faked(mdp, mu, pi, r, fake, sigma)
    return case.lemma_30(case.chi(fake), H)


@lemma_30.twin(H=Size(9, 24), S=Size(1, 1), A=Size(1, 1))
def without_horizon(mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array) -> Comparison:
    """The factor H is dropped; for all-success on one path of nine steps or more."""
    case = Faked(mdp.with_rewards(r), mu, pi, r, fake)
    return case.lemma_30(case.chi(fake), 1)


@about(
    "opac/lemma-30/chi-over-class",
    LEMMA_30 + OVER_R,
    reading=THE_CLASS,
    expect="refuted",
    uses=["opac/lemma-28", "opac/eq-89/chi-over-class"],
    consequence="Where the policy is bound to fail, the critic hides any error in an earlier "
    "reward, which mu still collects. The lemma holds once chi also ranges over the fake rewards. "
    "Theorem 6 survives: its proof can avoid this lemma (opac/theorem-6/without-chi).",
)
@settings(batched=True)
@claim(**SETTING)
def lemma_30_over_class(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, H: int
) -> Comparison:
    """Lemma 30, with chi over the class of rewards."""
    case = Faked(mdp, mu, pi, r, fake)
    return case.lemma_30(case.chi(mdp.rewards), H)


@about(
    "opac/lemma-30/chi-over-class/repaired",
    LEMMA_30 + OVER_BOTH,
    reading=ENLARGED,
    uses=["opac/lemma-28", "opac/eq-89/chi-over-class/repaired"],
    ours=True,
)
@settings(batched=True)
@claim(**SETTING)
def lemma_30_repaired(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, H: int
) -> Comparison:
    """Lemma 30, with chi over the class and its fake rewards."""
    case = Faked(mdp, mu, pi, r, fake)
    return case.lemma_30(case.chi(mdp.rewards, fake), H)


@lemma_30_repaired.twin
def twice_the_class(mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, H: int) -> Comparison:
    """Twice chi over the class would do as well."""
    case = Faked(mdp, mu, pi, r, fake)
    return case.lemma_30(2 * case.chi(mdp.rewards), H)


def weight_gaps(case: Faked, factor: int) -> Comparison:
    law = trajectory_law(case.mdp, case.mu)
    one, two = (
        law.along(case.mdp.with_rewards(x).slopes(case.sigma))[..., :-1].cumprod(axis=-1)
        for x in (case.fake, case.r)
    )
    distance = expect(case.mdp.occupancy(case.mu), abs(case.fake - case.r))
    return at_most(law.mean(abs(one - two).sum(axis=-1)), case.L * factor * distance)


@about(
    "opac/eq-100/weights",
    r"\sum_h \mathbb{E}_\mu|\tilde W_h - W_h^r| \le L H\sum_j \mathbb{E}_\mu|\tilde r_j - r_j|",
    uses=["opac/lemma-29"],
)
@settings(batched=True)
@claim(**SETTING | {"H": Size(2, 3)}, sigma=CONTRACTIVE)
def weights(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """An error in one reward moves every later weight."""
    return weight_gaps(Faked(mdp, mu, pi, r, fake, sigma), H)


@weights.twin
def counted_once(mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array) -> Comparison:
    """The factor H is dropped; for all-success."""
    return weight_gaps(Faked(mdp, mu, pi, r, fake), 1)


@about(
    "opac/eq-100",
    r"|\mathcal L_\mu^{W^{\tilde r}} - \mathcal L_\mu^{W^r}|"
    r" \le 2V_{\max} L\sqrt{\chi}\,H^{3/2}\sqrt{\mathcal L_\mu^{BE}}",
    reading=ALL_REWARDS,
    uses=["opac/eq-100/weights", "opac/eq-89"],
)
@settings(batched=True)
@claim(**SETTING, sigma=CONTRACTIVE)
def eq_100(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """The cost of replacing the fake reward's weights by those of r."""
    case = Faked(mdp, mu, pi, r, fake, sigma)
    return case.eq_100(case.chi(fake), H)


@eq_100.twin
def weights_without_chi(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, H: int
) -> Comparison:
    """chi is taken to be 1; for all-success."""
    return Faked(mdp, mu, pi, r, fake).eq_100(1, H)


@about(
    "opac/eq-101",
    r"|\mathbb{E}_\mu[G]| \le \sqrt{2\mathcal L_\mu^{RM}(r)}"
    r" + L\,(V_{\max}+1)\sqrt{2\chi H\,\mathcal L_\mu^{BE}}",
    reading=ALL_REWARDS,
    uses=["opac/lemma-30"],
)
@settings(batched=True)
@claim(**SETTING, sigma=CONTRACTIVE)
def eq_101(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, sigma: AffineAggregation, H: int
) -> Comparison:
    """The mean gap between the true and the fake return."""
    case = Faked(mdp, mu, pi, r, fake, sigma)
    return case.eq_101(case.chi(fake), H)


@eq_101.twin
def mean_without_chi(mdp: MDP, mu: Policy, pi: Policy, r: Array, fake: Array, H: int) -> Comparison:
    """chi is taken to be 1; for all-success."""
    return Faked(mdp, mu, pi, r, fake).eq_101(1, H)
