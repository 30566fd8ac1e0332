"""Eq 83, the step of induction that gives Lemma 24 at every horizon."""

from instances.arithmetic import Array
from verify import by_induction, claim, settings
from verify.claims import Conclusion, about

from ..every_horizon import ASSUMED, POLICY, SLOPES, STEP


@about(
    "opac/lemma-24/every-horizon",
    r"V_h^\pi - V_h^{\pi'} = A_h^{\pi'}(\cdot,\pi) + \pi D P\,(V_{h+1}^\pi - V_{h+1}^{\pi'})",
    reading="This is Eq 83. " + ASSUMED.format(later="a_h times the sum from h + 1 on"),
    uses=["opac/proposition-21"],
)
@settings(algebraic=True, batched=True)
@claim(**STEP, other=POLICY, D=SLOPES)
def every_horizon(
    pi: Array, other: Array, D: Array, P: Array, b: Array, V: Array, W: Array, g: Array
) -> Conclusion:
    """Generalized performance difference, at every horizon."""

    def step(V: Array, W: Array, later: Array) -> list[Array]:
        Q, Q_other = b + D @ P @ V, b + D @ P @ W
        advantage = pi @ Q_other - other @ Q_other
        return [pi @ Q, other @ Q_other, advantage + pi @ D @ P @ later]

    return by_induction(lambda V, W: V - W, base=(g, g, 0 * g), step=step, at=[V, W])


@every_horizon.twin
def without_weights(
    pi: Array, other: Array, D: Array, P: Array, b: Array, V: Array, W: Array, g: Array
) -> Conclusion:
    """Later advantages are not multiplied by the slope."""

    def step(V: Array, W: Array, later: Array) -> list[Array]:
        Q, Q_other = b + D @ P @ V, b + D @ P @ W
        advantage = pi @ Q_other - other @ Q_other
        return [pi @ Q, other @ Q_other, advantage + pi @ P @ later]

    return by_induction(lambda V, W: V - W, base=(g, g, 0 * g), step=step, at=[V, W])
