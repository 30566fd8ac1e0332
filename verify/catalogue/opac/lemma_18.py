"""Lemma 18, the centred change of trajectory measure, and its best constant."""

from instances import MDP, Policy
from verify import at_most, claim, equal, settings
from verify.claims import Comparison, about

from .change_of_measure import SETTING, divergences, finite_concentrability, worst_shift
from .proof_steps import shift_by_cauchy_schwarz


@about(
    "opac/lemma-18",
    r"\left(\mathbb{E}_\pi[\bar g] - \mathbb{E}_\mu[\bar g]\right)^2"
    r" \le H\,C_{sa}(\pi)\,\mathrm{Var}_\mu(\bar g)",
    reading="As Lemma 7: a Markov behaviour policy, and a finite C.",
    note="The proof applies Lemma 7's ratio where the variance may be zero. A finite C makes the "
    "left side zero there too.",
    uses=["opac/lemma-7"],
)
@settings(batched=True)
@claim(**SETTING)
def lemma_18(mdp: MDP, pi: Policy, mu: Policy, H: int) -> Comparison:
    """Centred change of trajectory measure, against the worst test function."""
    C = finite_concentrability(mdp, pi, mu)
    shift, variance, g = worst_shift(mdp, pi, mu)
    shift_by_cauchy_schwarz(mdp, pi, mu, g, C)
    return at_most(shift, H * C * variance).showing(g=g, C=C)


@lemma_18.twin
def without_the_horizon(mdp: MDP, pi: Policy, mu: Policy) -> Comparison:
    """The factor H is dropped."""
    C = finite_concentrability(mdp, pi, mu)
    shift, variance, g = worst_shift(mdp, pi, mu)
    return at_most(shift, C * variance).showing(g=g, C=C)


@about(
    "opac/lemma-18/sharp",
    r"\sup_g \frac{(\mathbb{E}_\pi[\bar g] - \mathbb{E}_\mu[\bar g])^2}{\mathrm{Var}_\mu(\bar g)}"
    r" = \sum_{h=1}^H \left[\chi^2(d_h^\pi \| d_h^\mu) - \chi^2(d_{h,S}^\pi \| d_{h,S}^\mu)\right]",
    ours=True,
)
@settings(batched=True)
@claim(**SETTING)
def lemma_18_sharp(mdp: MDP, pi: Policy, mu: Policy) -> Comparison:
    """The best constant in Lemma 18 is one less than that in Lemma 7."""
    finite_concentrability(mdp, pi, mu)
    (shift, variance, g), (pairs, states) = worst_shift(mdp, pi, mu), divergences(mdp, pi, mu)
    return equal(shift, (pairs - states) * variance).showing(g=g)


@lemma_18_sharp.twin
def uncentred_constant(mdp: MDP, pi: Policy, mu: Policy) -> Comparison:
    """Lemma 7's best constant is kept."""
    finite_concentrability(mdp, pi, mu)
    (shift, variance, g), (pairs, states) = worst_shift(mdp, pi, mu), divergences(mdp, pi, mu)
    return equal(shift, (1 + pairs - states) * variance).showing(g=g)
