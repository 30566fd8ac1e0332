"""The telescoping identities by backward induction, for every horizon and every finite MDP.

A step is written in matrices. With S states and N pairs, a policy is (S, N), the transitions P are
(N, S), the slopes a_h(r) are a diagonal D, and the intercepts b_h(r) a column. The proof takes each
to be an arbitrary matrix of its shape.
"""

from typing import Any

from instances.arithmetic import Array, Value
from instances.domains import Domain
from verify import Box, Size, by_induction, claim, settings
from verify.claims import Conclusion, about

POLICY, SLOPES = Box(0, 1, "S", "N"), Box(-1, 1, "N", "N")
OF_PAIRS, OF_STATES = Box(-1, 1, "N", 1), Box(-1, 1, "S", 1)
STEP: dict[str, Domain] = {
    "S": Size(1, 3),
    "N": Size(1, 4),
    "pi": POLICY,
    "P": Box(0, 1, "N", "S"),
    "b": OF_PAIRS,
    "V": OF_STATES,
    "W": OF_STATES,
    "g": OF_STATES,
}
ASSUMED = (
    "Assumed: values obey the Bellman recursion of Proposition 21, and the lemma's sum over the "
    "steps from h on is its term at h plus the expectation, under the first policy, of {later}."
)


def performance_difference(
    pi: Array, other: Array, moves: Array, b: Array, start: list[Array], carried: Array
) -> Conclusion:
    """`moves` takes values a step back, and `carried` does so for the sum of advantages."""

    def step(V: Array, W: Array, total: Array) -> list[Array]:
        Q, Q_other = b + moves @ V, b + moves @ W
        return [pi @ Q, other @ Q_other, pi @ Q_other - other @ Q_other + carried @ total]

    g, *at = start
    return by_induction(lambda V, W: V - W, base=(g, g, 0 * g), step=step, at=at)


@about(
    "opac/lemma-13/every-horizon",
    r"V_h^\pi - V_h^{\pi'} = A_h^{\pi'}(\cdot,\pi) + \pi P\,(V_{h+1}^\pi - V_{h+1}^{\pi'})",
    reading=ASSUMED.format(later="the sum from h + 1 on"),
    uses=["opac/proposition-21"],
)
@settings(algebraic=True, batched=True)
@claim(**STEP, other=POLICY)
def lemma_13(
    pi: Array, other: Array, P: Array, b: Array, V: Array, W: Array, g: Array
) -> Conclusion:
    """Performance difference, at every horizon."""
    return performance_difference(pi, other, P, b, [g, V, W], pi @ P)


@lemma_13.twin
def carried_by_the_other(
    pi: Array, other: Array, P: Array, b: Array, V: Array, W: Array, g: Array
) -> Conclusion:
    """Later advantages are reached by the other policy."""
    return performance_difference(pi, other, P, b, [g, V, W], other @ P)


@about(
    "opac/lemma-24/every-horizon",
    r"V_h^\pi - V_h^{\pi'} = A_h^{\pi'}(\cdot,\pi) + \pi D P\,(V_{h+1}^\pi - V_{h+1}^{\pi'})",
    reading="This is Eq 83. " + ASSUMED.format(later="a_h times the sum from h + 1 on"),
    uses=["opac/proposition-21"],
)
@settings(algebraic=True, batched=True)
@claim(**STEP, other=POLICY, D=SLOPES)
def lemma_24(
    pi: Array, other: Array, D: Array, P: Array, b: Array, V: Array, W: Array, g: Array
) -> Conclusion:
    """Generalized performance difference, at every horizon."""
    return performance_difference(pi, other, D @ P, b, [g, V, W], pi @ D @ P)


@lemma_24.twin
def without_weights(
    pi: Array, other: Array, D: Array, P: Array, b: Array, V: Array, W: Array, g: Array
) -> Conclusion:
    """Later advantages are not multiplied by the slope."""
    return performance_difference(pi, other, D @ P, b, [g, V, W], pi @ P)


def simulation(
    pi: Array,
    P: Array,
    f: Array,
    truth: list[Array],
    model: list[Array],
    start: list[Array],
    carried: Array,
) -> Conclusion:
    """`truth` and `model` are (D, b) under r* and r; W is the critic's value of the next state."""
    (D, b), (E, c) = truth, model

    def step(V: Array, W: Array, total: Array) -> list[Array]:
        operator_gap, residual = (D - E) @ P @ W + b - c, f - (c + E @ P @ W)
        return [pi @ (b + D @ P @ V), pi @ f, pi @ (operator_gap - residual + carried @ P @ total)]

    g, *at = start
    return by_induction(lambda V, W: V - W, base=(g, g, 0 * g), step=step, at=at)


@about(
    "opac/lemma-25/every-horizon",
    r"e_h = \hat\pi\left(\Delta_h^r - \delta_h + D^\star P\,e_{h+1}\right),\quad e_{H+1} = 0",
    reading="Assumed: values obey the Bellman recursion of Proposition 21. Unrolled, e_h is the "
    "weighted sum of Delta - delta from step h on.",
    uses=["opac/proposition-21"],
)
@settings(algebraic=True, batched=True)
@claim(**STEP, D=SLOPES, E=SLOPES, c=OF_PAIRS, f=OF_PAIRS)
def lemma_25(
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
    return simulation(pi, P, f, [D, b], [E, c], [g, V, W], D)


@lemma_25.twin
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
    return simulation(pi, P, f, [D, b], [E, c], [g, V, W], E)


def telescoping(a: list[Array], b: list[Array], start: list[Any], carried: Value) -> Conclusion:
    """`a` and `b` each hold the value at r and then at r'."""

    def step(R: Value, R_new: Value, total: Value) -> list[Any]:
        term = (a[1] - a[0]) * R + b[1] - b[0]
        return [a[0] * R + b[0], a[1] * R_new + b[1], term + carried * total]

    g, *at = start
    return by_induction(lambda R, R_new: R_new - R, base=(g, g, 0 * g), step=step, at=at)


@about(
    "opac/lemma-27/every-horizon",
    r"R_k(r') - R_k(r) = (a_k' - a_k) R_{k+1}(r) + b_k' - b_k"
    r" + a_k'\left(R_{k+1}(r') - R_{k+1}(r)\right)",
    reading="Assumed: Eq 13, and that the sum of Eq 90 from step k on is its term at k plus "
    "a_k(r') times the sum from k + 1 on.",
)
@settings(algebraic=True, batched=True)
@claim(**dict.fromkeys(["a", "a_new", "b", "b_new", "R", "R_new", "g"], Box(-2, 2)))
def lemma_27(
    a: Array, a_new: Array, b: Array, b_new: Array, R: Array, R_new: Array, g: Array
) -> Conclusion:
    """Telescoping of a trajectory's return, at every horizon."""
    return telescoping([a, a_new], [b, b_new], [g, R, R_new], a_new)


@lemma_27.twin
def old_slopes(
    a: Array, a_new: Array, b: Array, b_new: Array, R: Array, R_new: Array, g: Array
) -> Conclusion:
    """The product is of the slopes at r, not at r'."""
    return telescoping([a, a_new], [b, b_new], [g, R, R_new], a)
