"""Lemma 27 by backward induction. The names that end in `_new` are the values at r'."""

from instances.arithmetic import Array
from verify import Box, by_induction, claim, settings
from verify.claims import Conclusion, about


@about(
    "opac/lemma-27/every-horizon",
    r"R_k(r') - R_k(r) = (a_k' - a_k) R_{k+1}(r) + b_k' - b_k"
    r" + a_k'\left(R_{k+1}(r') - R_{k+1}(r)\right)",
    reading="Assumed: Eq 13, and that the sum of Eq 90 from step k on is its term at k plus "
    "a_k(r') times the sum from k + 1 on.",
)
@settings(algebraic=True, batched=True)
@claim(**dict.fromkeys(["a", "a_new", "b", "b_new", "R", "R_new", "g"], Box(-2, 2)))
def every_horizon(
    a: Array, a_new: Array, b: Array, b_new: Array, R: Array, R_new: Array, g: Array
) -> Conclusion:
    """Telescoping of a trajectory's return, at every horizon."""

    def step(R: Array, R_new: Array, later: Array) -> list[Array]:
        return [a * R + b, a_new * R_new + b_new, (a_new - a) * R + b_new - b + a_new * later]

    return by_induction(lambda R, R_new: R_new - R, base=(g, g, 0 * g), step=step, at=[R, R_new])


@every_horizon.twin
def old_slopes(
    a: Array, a_new: Array, b: Array, b_new: Array, R: Array, R_new: Array, g: Array
) -> Conclusion:
    """The product is of the slopes at r, not at r'."""

    def step(R: Array, R_new: Array, later: Array) -> list[Array]:
        return [a * R + b, a_new * R_new + b_new, (a_new - a) * R + b_new - b + a * later]

    return by_induction(lambda R, R_new: R_new - R, base=(g, g, 0 * g), step=step, at=[R, R_new])
