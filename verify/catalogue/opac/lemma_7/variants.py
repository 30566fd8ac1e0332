"""Two forms of Lemma 7 that are stronger than the paper's."""

from instances import MDP, Policy
from instances.arithmetic import Array, solve_gram
from instances.measures.change_of_measure import second_moment_of_sum, visit_moments
from verify import Box, Size, at_most, claim, settings
from verify.claims import Comparison, about

from ..change_of_measure import SETTING, finite_concentrability, worst_ratio
from ..proof_steps import shift_by_cauchy_schwarz


@about(
    "opac/lemma-7/linear",
    r"\frac{(\mathbb{E}_\pi[G])^2}{\mathbb{E}_\mu[G^2]} \le 1 + H\,(C_{sa}(\pi) - 1)",
    uses=["opac/lemma-7/sharp"],
    ours=True,
)
@settings(batched=True)
@claim(**SETTING)
def linear(mdp: MDP, pi: Policy, mu: Policy, H: int) -> Comparison:
    """The horizon multiplies only the excess of C over 1."""
    C = finite_concentrability(mdp, pi, mu)
    ratio, g = worst_ratio(mdp, pi, mu)
    shift_by_cauchy_schwarz(mdp, pi, mu, g, C)
    return at_most(ratio, 1 + H * (C - 1))


@linear.twin
def one_step_fewer(mdp: MDP, pi: Policy, mu: Policy, H: int) -> Comparison:
    """H - 1/2 serves in place of H."""
    C = finite_concentrability(mdp, pi, mu)
    return at_most(worst_ratio(mdp, pi, mu)[0], 1 + (2 * H - 1) * (C - 1) / 2)


def second_moments(mdp: MDP, pi: Policy, mu: Policy, g: Array) -> tuple[Array, Array, Array]:
    """Under pi and mu, after two steps of the power method towards the worst g; and C."""
    C, own, logged = (
        finite_concentrability(mdp, pi, mu),
        visit_moments(mdp, pi),
        visit_moments(mdp, mu),
    )
    flat = g.reshape(*g.shape[:-3], -1)
    for _ in range(2):
        flat = solve_gram(logged, (own @ flat[..., None])[..., 0])
    worst = flat.reshape(g.shape)
    return second_moment_of_sum(mdp, pi, worst), second_moment_of_sum(mdp, mu, worst), C


@about(
    "opac/lemma-7/second-moment",
    r"\mathbb{E}_\pi[G^2] \le H\,C_{sa}(\pi)\,\mathbb{E}_\mu[G^2]",
    reading="A proof: G is a sum of H martingale differences under mu, each a function of one "
    "transition. Apply Cauchy-Schwarz over the steps, change the measure of each square, and use "
    "their orthogonality under mu.",
    ours=True,
)
@settings(batched=True)
@claim(**SETTING, S=Size(1, 2), g=Box(-1, 1, "H", "S", "A"))
def second_moment(mdp: MDP, pi: Policy, mu: Policy, g: Array, H: int) -> Comparison:
    """Lemma 7 holds with the square inside the expectation."""
    own, logged, C = second_moments(mdp, pi, mu, g)
    return at_most(own, H * C * logged)


@second_moment.twin
def without_horizon(mdp: MDP, pi: Policy, mu: Policy, g: Array) -> Comparison:
    """The factor H is dropped."""
    own, logged, C = second_moments(mdp, pi, mu, g)
    return at_most(own, C * logged)
