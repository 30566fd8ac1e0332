"""Lemma 25 by backward induction.

The slopes and intercepts are D and b under r*, and E and c under r. V is the true value of the next
state, and W is the critic's.
"""

from instances.arithmetic import Array
from verify import by_induction, claim, settings
from verify.claims import Conclusion, about

from ..every_horizon import OF_PAIRS, SLOPES, STEP


@about(
    "opac/lemma-25/every-horizon",
    r"e_h = \hat\pi\left(\Delta_h^r - \delta_h + D^\star P\,e_{h+1}\right),\quad e_{H+1} = 0",
    reading="Assumed: values obey the Bellman recursion of Proposition 21. Unrolled, e_h is the "
    "weighted sum of Delta - delta from step h on.",
    uses=["opac/proposition-21"],
)
@settings(algebraic=True, batched=True)
@claim(**STEP, D=SLOPES, E=SLOPES, c=OF_PAIRS, f=OF_PAIRS)
def every_horizon(
    pi: Array,
    P: Array,
    f: Array,
    D: Array,
    b: Array,
    E: Array,
    c: Array,
    V: Array,
    W: Array,
    g: Array,
) -> Conclusion:
    """The generalized simulation lemma, at every horizon."""

    def step(V: Array, W: Array, e: Array) -> list[Array]:
        Delta, delta = (D - E) @ P @ W + b - c, f - (c + E @ P @ W)
        return [pi @ (b + D @ P @ V), pi @ f, pi @ (Delta - delta + D @ P @ e)]

    return by_induction(lambda V, W: V - W, base=(g, g, 0 * g), step=step, at=[V, W])


@every_horizon.twin
def slopes_of_the_model(
    pi: Array,
    P: Array,
    f: Array,
    D: Array,
    b: Array,
    E: Array,
    c: Array,
    V: Array,
    W: Array,
    g: Array,
) -> Conclusion:
    """Errors are carried by the slopes of r, not of r*."""

    def step(V: Array, W: Array, e: Array) -> list[Array]:
        Delta, delta = (D - E) @ P @ W + b - c, f - (c + E @ P @ W)
        return [pi @ (b + D @ P @ V), pi @ f, pi @ (Delta - delta + E @ P @ e)]

    return by_induction(lambda V, W: V - W, base=(g, g, 0 * g), step=step, at=[V, W])
