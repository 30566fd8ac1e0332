"""Lemma 13. The left side comes from backward induction, and the right from a forward pass."""

from instances import MDP, MDPs, Policies, Policy, expect
from instances.arithmetic import Array
from verify import Size, by_induction, claim, equal, settings
from verify.claims import Comparison, Conclusion, about

from .every_horizon import ASSUMED, POLICY, STEP

SIZES = {"H": Size(1, 6), "S": Size(1, 4), "A": Size(1, 3)}


@about(
    "opac/lemma-13",
    r"J_r(\pi) - J_r(\pi') = \sum_{h=1}^H \mathbb{E}_{d_h^\pi}"
    r"\left[Q_h^{\pi',r}(s_h,a_h) - V_h^{\pi',r}(s_h)\right]",
    reading="Both policies are Markov. Rewards may be negative, like Lemma 14's fake ones.",
)
@settings(batched=True)
@claim(**SIZES, mdp=MDPs(rewards=(-1, 1)), pi=Policies(), other=Policies())
def lemma_13(mdp: MDP, pi: Policy, other: Policy) -> Comparison:
    """Performance difference: the gap in value is the sum of advantages."""
    return equal(mdp.value(pi) - mdp.value(other), expect(mdp.occupancy(pi), mdp.advantage(other)))


@lemma_13.twin
def states_of_the_other_policy(mdp: MDP, pi: Policy, other: Policy) -> Comparison:
    """Advantages are averaged over the states that the other policy visits."""
    surrogate = mdp.occupancy(other).sum(axis=-1, keepdims=True) * pi.probabilities
    return equal(mdp.value(pi) - mdp.value(other), expect(surrogate, mdp.advantage(other)))


@about(
    "opac/lemma-13/every-horizon",
    r"V_h^\pi - V_h^{\pi'} = A_h^{\pi'}(\cdot,\pi) + \pi P\,(V_{h+1}^\pi - V_{h+1}^{\pi'})",
    reading=ASSUMED.format(later="the sum from h + 1 on"),
    uses=["opac/proposition-21"],
)
@settings(algebraic=True, batched=True)
@claim(**STEP, other=POLICY)
def every_horizon(
    pi: Array, other: Array, P: Array, b: Array, V: Array, W: Array, g: Array
) -> Conclusion:
    """Performance difference, at every horizon."""

    def step(V: Array, W: Array, later: Array) -> list[Array]:
        Q, Q_other = b + P @ V, b + P @ W
        advantage = pi @ Q_other - other @ Q_other
        return [pi @ Q, other @ Q_other, advantage + pi @ P @ later]

    return by_induction(lambda V, W: V - W, base=(g, g, 0 * g), step=step, at=[V, W])


@every_horizon.twin
def carried_by_the_other(
    pi: Array, other: Array, P: Array, b: Array, V: Array, W: Array, g: Array
) -> Conclusion:
    """Later advantages are reached by the other policy."""

    def step(V: Array, W: Array, later: Array) -> list[Array]:
        Q, Q_other = b + P @ V, b + P @ W
        advantage = pi @ Q_other - other @ Q_other
        return [pi @ Q, other @ Q_other, advantage + other @ P @ later]

    return by_induction(lambda V, W: V - W, base=(g, g, 0 * g), step=step, at=[V, W])
