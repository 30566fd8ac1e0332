"""Eq 36, in the proof of Theorem 4.1: both items of Lemma 4.5 together."""

from instances.arithmetic import Array
from verify import at_most, claim, example
from verify.claims import Comparison, about

from .critic import AVOIDED, EITHER, MEASURED, ROOM, UNPAID, Problem, critique


@about(
    "ibe/eq-36",
    r"V_1^{M,\pi^\star} - V_1^{M,\pi} \le V_1^{M^{f,\pi},\pi^\star} - V_1^{M^{f,\pi},\pi}"
    r" + 3\beta H\zeta + 2\alpha\sum_h\left\|\mathbb E^{\pi^\star}\phi_h\right\|_{\Sigma_h^{-1}}",
    reading=f"The values are all moved to the left. {MEASURED}",
    uses=["ibe/lemma-4.5/repaired"],
)
@example(**AVOIDED)
@example(**UNPAID)
@claim(problem=EITHER, room=ROOM)
def eq_36(problem: Problem, room: Array) -> Comparison:
    """The true gap exceeds the gap in the induced MDP by little."""
    c = critique(problem, room)
    return at_most(c.optimism - c.shift, 3 * c.beta * c.H * c.zeta + 2 * c.alpha * c.coverage)


@example(**AVOIDED)
@eq_36.twin
def without_coverage(problem: Problem, room: Array) -> Comparison:
    """The term in alpha is dropped."""
    c = critique(problem, room)
    return at_most(c.optimism - c.shift, 3 * c.beta * c.H * c.zeta)


@example(**AVOIDED)
@eq_36.twin
def nine_tenths(problem: Problem, room: Array) -> Comparison:
    """The last term is a tenth smaller."""
    c = critique(problem, room)
    return at_most(c.optimism - c.shift, 3 * c.beta * c.H * c.zeta + 1.8 * c.alpha * c.coverage)
