"""The step of Lemma 17 that involves no data."""

from instances import MDP, Policy, trajectory_law
from instances.arithmetic import Array, bernoulli_divergence
from instances.experience.losses import excess_preference_loss, preferences
from verify import claim, equal, settings
from verify.claims import Comparison, about

from ..lemma_16 import PAIRS, log_risk, over_pairs


@about(
    "opac/lemma-17/mean",
    r"\mathcal L_\mu^{Pref}(r) - \mathcal L_\mu^{Pref}(r^\star) = \mathrm{KL}(P_\star \| P_r)",
)
@settings(batched=True)
@claim(**PAIRS)
def excess_is_a_divergence(mdp: MDP, mu: Policy, r: Array, gamma: Array) -> Comparison:
    """The excess log loss is the mean divergence between the labels' laws."""
    law = trajectory_law(mdp, mu)
    truth, model = (law.along(x).sum(axis=-1) for x in (mdp.rewards, r))
    d_star, d_r = (x[..., :, None] - x[..., None, :] for x in (truth, model))
    slope = gamma[..., None, None] if d_r.ndim > 2 else gamma
    excess = log_risk(slope, d_star, d_r) - log_risk(slope, d_star, d_star)
    return equal(over_pairs(mdp, mu, excess), excess_preference_loss(mdp, mu, r, gamma))


@excess_is_a_divergence.twin
def reversed_divergence(mdp: MDP, mu: Policy, r: Array, gamma: Array) -> Comparison:
    """The divergence is taken the other way round."""
    truth, model = (preferences(trajectory_law(mdp, mu), x, gamma) for x in (mdp.rewards, r))
    reverse = over_pairs(mdp, mu, bernoulli_divergence(model, truth))
    return equal(reverse, excess_preference_loss(mdp, mu, r, gamma))
