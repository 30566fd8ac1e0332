"""Lemma 4.5: what the critic's solution is worth, on the good event."""

from instances.arithmetic import Array
from verify import at_most, claim, example
from verify.claims import Comparison, Conclusion, about

from .assumptions import admitted
from .critic import AVOIDED, EITHER, MEASURED, ONE_STEP, ROOM, UNPAID, Problem, critique

ITEM_2 = (
    r",\qquad \left|V_1^{M^{f,\pi},\pi'} - V_1^{M,\pi'}\right| \le 3\beta H\zeta_\sigma"
    r" + 2\alpha\sum_h\left\|\mathbb E^{\pi'}\phi_h\right\|_{\Sigma_h^{-1}}"
)


@about(
    "ibe/lemma-4.5",
    r"V_1^{M^{f,\pi},\pi} \le V_1^{M,\pi}" + ITEM_2,
    reading="At $H=1$ the good event is one inequality, and holds. The inherent Bellman error is "
    "at most twice the start's feature, and the violation is there however small that is, so "
    r"$3BH\zeta_\sigma\le1$ holds whatever the constant in $\zeta_\sigma$.",
    definitions=r"Here $H=d=B=1$ and $\theta^{\mathsf r}=1$. The data are 100 samples of a pair "
    "with feature and reward 1. The start has two actions with the given small features, and each "
    r"pays the share of its feature that is kept. The policy $\pi$ has $w=0$ and $\sigma=1$. The "
    r"radius $\alpha$ is the given room over $\sqrt{101}$, so the good event holds. The input "
    r"called other is $\pi'$, which item 1 does not use. The critic's weight is "
    r"$(100-\mathrm{room})/101$, and the left side is its value less the true one.",
    expect="refuted",
    severity="statement",
    cost=r"The critic is pessimistic only up to $3H^2B\zeta_\sigma$; Eq 36 has room for that.",
    consequence="Item 1 takes the weights of Corollary 3.3 to give V exactly, but they miss it by "
    r"up to $3H^2B\zeta_\sigma$. Add that term. Theorem 4.1 survives: item 2 needs only half of "
    r"its $3\beta H\zeta_\sigma$, and the other half is this term, so Eq 36 holds as printed.",
    answer=r"The authors may reply that Definition 4.2 takes a larger $\alpha$, or that the "
    r"excess is of the order of $\zeta_\sigma$. The lemma is for every $\alpha$, and with many "
    "samples that larger one too leaves the critic's value positive where nothing is paid.",
    uses=["ibe/corollary-3.3/with-error", "ibe/lemma-4.3", "ibe/lemma-4.4"],
)
@claim(problem=ONE_STEP, room=ROOM)
def lemma_4_5(problem: Problem, room: Array) -> Conclusion:
    """The critic is pessimistic for its own policy, and near the truth for every covered one."""
    admitted(problem.model)
    c = critique(problem, room)
    return at_most(c.optimism, 0), at_most(
        abs(c.shift), 3 * c.beta * c.H * c.zeta + 2 * c.alpha * c.coverage
    )


@about(
    "ibe/lemma-4.5/repaired",
    r"V_1^{M^{f,\pi},\pi} \le V_1^{M,\pi} + 3H^2B\zeta_\sigma" + ITEM_2,
    reading=MEASURED,
    ours=True,
    uses=["ibe/corollary-3.3/with-error", "ibe/lemma-4.3", "ibe/lemma-4.4"],
)
@example(**AVOIDED)
@example(**UNPAID)
@claim(problem=EITHER, room=ROOM)
def repaired(problem: Problem, room: Array) -> Conclusion:
    """The same, with the error of Corollary 3.3 allowed in item 1."""
    c = critique(problem, room)
    return (
        at_most(c.optimism, 3 * c.H**2 * c.B * c.zeta),
        at_most(abs(c.shift), 3 * c.beta * c.H * c.zeta + 2 * c.alpha * c.coverage),
    )


@example(**UNPAID)
@repaired.twin
def half_the_residual(problem: Problem, room: Array) -> Comparison:
    """Item 1 allows only zeta / 2."""
    c = critique(problem, room)
    return at_most(c.optimism, c.zeta / 2)


@example(**AVOIDED)
@repaired.twin
def one_alpha(problem: Problem, room: Array) -> Comparison:
    """Item 2 counts the critic's slack, and not the error of the regression."""
    c = critique(problem, room)
    return at_most(abs(c.shift), 3 * c.beta * c.H * c.zeta + c.alpha * c.coverage)
