"""Lemma 15: the regret as the four terms of Eq 53."""

from typing import Any, NamedTuple

from instances import MDP, Policy, expect
from instances.arithmetic import Array
from instances.experience.losses import (
    policy_loss,
)
from verify import claim, equal, settings
from verify.claims import Comparison, about

from .setting import LEARNED


class Terms(NamedTuple):
    """(I) to (IV) of Eq 53."""

    bellman: Array
    regret: Array
    pessimism: Array
    reward: Array

    @property
    def statistical(self) -> Any:
        return self.bellman + self.pessimism + self.reward


def terms(mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array) -> Terms:
    shift = mdp.occupancy(pi) - mdp.occupancy(mu)
    return Terms(
        expect(shift, mdp.with_rewards(r).backup(learned, f) - f),
        expect(mdp.occupancy(pi), f - learned.mean(f)[..., None]),
        policy_loss(mdp, mu, learned, f) - policy_loss(mdp, mu, learned, mdp.q_values(learned)),
        expect(shift, mdp.rewards - r),
    )


@about(
    "opac/lemma-15",
    r"J(\pi) - J(\hat\pi) = \sum_h (\mathbb{E}_\pi - \mathbb{E}_\mu)"
    r"[\mathcal T_{\hat r}^{\hat\pi} f - f + r^\star - \hat r]"
    r" + \sum_h \mathbb{E}_\pi[f - f(s_h,\hat\pi)]"
    r" - \mathcal L_\mu(\hat\pi, Q^{\hat\pi}) + \mathcal L_\mu(\hat\pi, f)",
    uses=["opac/lemma-13"],
    note="Eq 50 leaves out the f that the Bellman operator acts on.",
)
@settings(batched=True)
@claim(**LEARNED)
def lemma_15(mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array) -> Comparison:
    """The regret splits into Bellman, actor, pessimism and reward terms."""
    return equal(mdp.value(pi) - mdp.value(learned), sum(terms(mdp, mu, pi, learned, r, f)))


@lemma_15.twin
def one_sided_rewards(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array
) -> Comparison:
    """The error of the reward is counted under pi alone."""
    one_sided = expect(mdp.occupancy(pi), mdp.rewards - r)
    parts = terms(mdp, mu, pi, learned, r, f)._replace(reward=one_sided)
    return equal(mdp.value(pi) - mdp.value(learned), sum(parts))
