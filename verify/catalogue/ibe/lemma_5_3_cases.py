"""The three cases in the proof of Lemma 5.3. Gaps are in units of alpha sqrt eps = alpha / L."""

from typing import Any

import numpy as np

from instances.arithmetic import Array, Value, largest
from instances.families.bellman_error import R
from instances.families.bellman_error_learners import Learner, Learners
from verify import Box, Size, assume, at_least, claim, example, settings
from verify.claims import Comparison, about

from .lemma_5_3_values import (
    LEARNER,
    MERGED,
    drifts,
    even_handed,
    only_in_case_3,
    rises,
    shifted_less_plain,
    shifts_at_rises,
    upper_sum,
)

LOSES = r" \implies V_1^{\pi^\star} - \mathbb E V_1^\pi \ge \frac{\alpha\sqrt\varepsilon}{%d}"
DRIFT = r"\left|\frac1L\sum_\ell\bar\eta(\ell)+\bar\gamma(\ell)\right|"
RISES = r"\sum_{\ell=1}^L[\rho(\ell)-\rho(\ell-1)]_+ \ge "
UPPER = r"\sum_{\ell=%s}^L(\rho(\ell)-1) \le \frac L4"
SMALL_RISES = even_handed("63/100", "63/100", lean="1/10")
"""The witness against Case 3 as headed. The repaired split hands it to Case 2."""


def gap(learner: Learner, value: Array) -> Any:
    """Return the comparator's value less this one."""
    L = learner.levels
    return L * ((L + 1) / (2 * R * L**2) - value)


def against_the_drift(learner: Learner) -> Array:
    """The value on the member of Cases 1 and 2."""
    return learner.value(learner.drift >= 0)


@about(
    "ibe/lemma-5.3/case-1",
    DRIFT + r" > \frac{\sqrt\varepsilon}{10}" + LOSES % 10,
    reading=MERGED,
    uses=["ibe/eq-49"],
)
@settings(batched=True)
@claim(learner=Learners())
def case_1(learner: Learner) -> Comparison:
    """A learner that leans along the unknown coordinate meets the opposite reward."""
    assume(drifts(learner))
    return at_least(gap(learner, against_the_drift(learner)), 1 / 10)


@case_1.twin
def one_reward_for_all(learner: Learner) -> Comparison:
    """The reward bit may be fixed at 0."""
    assume(drifts(learner))
    return at_least(gap(learner, learner.value(0)), 1 / 10)


@case_1.twin
def a_ninth(learner: Learner) -> Comparison:
    """The loss is 1/9."""
    assume(drifts(learner))
    return at_least(gap(learner, against_the_drift(learner)), 1 / 9)


@about(
    "ibe/lemma-5.3/case-2",
    UPPER % "L/2" + LOSES % 256,
    reading="The sum may start at L / 2, as printed, or at L / 2 + 1, as the repaired split has "
    "it. Case 1 may hold or not.",
    uses=["ibe/eq-49"],
)
@example(**even_handed(1, "3/4"))
@example(**SMALL_RISES)
@settings(batched=True)
@claim(learner=Learners())
def case_2(learner: Learner, half: int) -> Comparison:
    """A learner that hedges at the upper levels forgoes their reward."""
    assume(2 * np.minimum(upper_sum(learner.rho, half), upper_sum(learner.rho, half + 1)) <= half)
    return at_least(gap(learner, against_the_drift(learner)), 1 / 256)


@case_2.twin
def without_the_hypothesis(learner: Learner) -> Comparison:
    """Every learner loses as much on a member with no shifted level."""
    return at_least(gap(learner, against_the_drift(learner)), 1 / 256)


@example(**even_handed(1, "3/4"))
@case_2.twin
def a_hundredth(learner: Learner, half: int) -> Comparison:
    """The loss is 1/100."""
    assume(2 * np.minimum(upper_sum(learner.rho, half), upper_sum(learner.rho, half + 1)) <= half)
    return at_least(gap(learner, against_the_drift(learner)), 1 / 100)


def cost_of_shifting(learner: Learner, side: int) -> Any:
    """Return minus the left side of Eq 52, for a side that rises by 1/4."""
    assume(4 * rises(learner.rho_by_side[..., side, :]) >= 1)
    return -learner.levels * shifted_less_plain(learner, side)


LAST_LINE = (
    r"\frac1{Z_0}\mathbb E_{\pi\sim\mathcal D_0}\left[V_1^{M^{\mathbf b},\pi} - V_1^{M^{\mathbf b'}"
    r",\pi}\right] \le -\frac{\alpha\sqrt\varepsilon}{4}"
)


@about(
    "ibe/eq-52/last-line",
    r"\max_{e^\star}\ \frac\alpha L\sum_{\ell=1}^L[\rho_{e^\star}(\ell) - "
    r"\rho_{e^\star}(\ell-1)]_+ \ge \frac{\alpha\sqrt\varepsilon}{2}",
    reading=rf"The first inequality in the last line of Eq 52, with the lost $1/L$ put back. The "
    rf"learner is in Case 3 and in neither other case, and $e^\star$ is the better side. {MERGED}",
    definitions=rf"{LEARNER} Both sides are multiplied by $L$.",
    expect="refuted",
    severity="slip",
    consequence=r"The side $e^\star$ is chosen to rise by $\sqrt\varepsilon/4$, and the last line "
    r"takes $\sqrt\varepsilon/2$. With a quarter, the allowance of Eq 51 is too coarse to finish "
    r"Case 3. The true allowance is at most $\alpha\varepsilon/(2R)$, and the 1/40 still holds. "
    "Lemma 5.3 and Theorem 5.1 survive.",
    answer=r"The authors may reply that they choose $e^\star$, or that another case applies. In "
    "the witness neither side rises enough, and no other case does.",
    uses=["ibe/eq-52/repaired"],
)
@example(**even_handed("3/4", "3/4"))
@settings(batched=True)
@claim(learner=Learners())
def last_line(learner: Learner) -> Comparison:
    """In Case 3, the rises of one side sum to 1/2, as the last line of Eq 52 takes them to."""
    only_in_case_3(learner, 1 / 2)
    return at_least(largest(rises(learner.rho_by_side), -1), 1 / 2)


@about(
    "ibe/eq-52/last-line/repaired",
    LAST_LINE + r" + \frac{\alpha\varepsilon}{2R}",
    reading=f"It asks only that the side e* rise by 1/4. {MERGED}",
    ours=True,
    uses=["ibe/eq-49"],
)
@example(**even_handed("3/4", "3/4"), side=0)
@example(**even_handed(0, 0, 0, "1/4"), side=0)
@settings(batched=True)
@claim(learner=Learners(), side=Size(0, 1))
def last_line_repaired(learner: Learner, side: int) -> Comparison:
    """The end of Eq 52 from a rise of 1/4, less what the reward's second coordinate gives back."""
    return at_least(cost_of_shifting(learner, side), 1 / 4 - 1 / (2 * R * learner.levels))


@last_line_repaired.twin
def a_third(learner: Learner, side: int) -> Comparison:
    """The cost is a third of alpha sqrt eps."""
    return at_least(cost_of_shifting(learner, side), 1 / 3 - 1 / (2 * R * learner.levels))


def misled(learner: Learner, least_rise: Value) -> Array:
    """The value on the member of Case 3."""
    assume(rises(learner.rho) >= least_rise)
    by_side = rises(learner.rho_by_side)
    side = np.asarray(by_side[..., 1] > by_side[..., 0])
    return learner.value(side, shifts_at_rises(learner, side))


NOT_CASE_1 = DRIFT + r" \le \frac{\sqrt\varepsilon}{10},\ "
MEMBER = f"The member is that of Eq 50, on the side that rises more. {MERGED}"


@about(
    "ibe/lemma-5.3/case-3",
    NOT_CASE_1 + RISES + r"\frac{\sqrt\varepsilon}{2}" + LOSES % 40,
    reading=f"The learner is in neither other case. {MEMBER}",
    definitions=rf"{LEARNER} Gaps are in units of $\sqrt\varepsilon$.",
    expect="refuted",
    severity="slip",
    same_as="ibe/eq-52",
    in_proof=True,
    consequence="The split before it gives rises that sum to 1/2, and the heading drops their "
    "1 / L. With that hypothesis the bound 1/40 holds. Lemma 5.3 and Theorem 5.1 survive.",
    answer="The authors may reply that the heading lost its $1/L$ in print. It did, as Eq 52 did; "
    "with it put back, our witness goes to the repaired Case 2. They may also take the other side "
    r"for $e^\star$, where the learner can lose more. But the proof admits any side that rises by "
    r"$\sqrt\varepsilon/4$, as ours does.",
    uses=["ibe/eq-49", "ibe/eq-52", "ibe/eq-52/last-line"],
)
@example(**SMALL_RISES)
@settings(batched=True)
@claim(learner=Learners())
def case_3(learner: Learner) -> Comparison:
    """A learner whose choice changes with the level is misled by shifted levels."""
    only_in_case_3(learner, 1 / (2 * learner.levels))
    return at_least(gap(learner, misled(learner, 0)), 1 / 40)


@about(
    "ibe/lemma-5.3/case-3/repaired",
    RISES + r"\frac12" + LOSES % 8 + r" - \alpha" + DRIFT,
    reading=f"Outside Case 1 the right side is at least the printed alpha sqrt eps / 40. {MEMBER}",
    ours=True,
    uses=["ibe/eq-49", "ibe/eq-52/last-line/repaired"],
)
@example(**even_handed(*["3/4"] * 8))
@settings(batched=True)
@claim(learner=Learners())
def case_3_repaired(learner: Learner) -> Comparison:
    """The same when the rises sum to 1/2."""
    value = misled(learner, 1 / 2)
    return at_least(gap(learner, value), 1 / 8 - learner.levels * abs(learner.drift))


@case_3_repaired.twin
def an_eighth(learner: Learner) -> Comparison:
    """The loss is 1/8, as if the drift could not work in the learner's favour."""
    return at_least(gap(learner, misled(learner, 1 / 2)), 1 / 8)


def rises_outside_case_2(above: Array, first: int) -> Any:
    """Return the sum of the rises of a rho whose sum from level `first` is too large for Case 2."""
    levels = above.reshape(*above.shape[:-2], -1)
    rho = np.concatenate([0 * levels[..., :1] + 1, levels], axis=-1)
    assume(4 * upper_sum(rho, first) > levels.shape[-1])
    return rises(rho)


ANY_RHO: dict[str, Any] = {"half": Size(1, 6), "above": Box(0, 2, "half", 2)}


@about(
    "ibe/lemma-5.3/cases",
    UPPER % "L/2" + r"\quad\text{or}\quad " + RISES + r"\frac12",
    reading="The sentence that splits the cases, with its second alternative multiplied by $L$. "
    r"Any $\rho$ arises outside Case 1, from a learner that treats both sides alike.",
    definitions=r"$L$ is twice the input called half, $\rho(0)=1$, and the table lists "
    r"$\rho(1),\ldots,\rho(L)$, each in $[0,2]$.",
    note="As they are headed, Cases 2 and 3 are exhaustive, because the heading of Case 3 asks "
    "for $L$ times less than this sentence gives.",
    expect="refuted",
    severity="slip",
    in_proof=True,
    consequence="The first sum has L / 2 + 1 terms, so it can exceed L / 4 with each below 1/2. "
    "Start it at L / 2 + 1; Case 2 holds with that sum too. Lemma 5.3 and Theorem 5.1 survive.",
    answer="The authors may reply that their cases, as headed, leave no learner out. That is so, "
    "but the argument of Case 3 fails under its heading, and needs what this sentence claims.",
)
@settings(batched=True)
@claim(**ANY_RHO)
def cases(above: Array, half: int) -> Comparison:
    """One of the two alternatives in the sentence before Case 2 holds."""
    return at_least(rises_outside_case_2(above, half), 1 / 2)


@about(
    "ibe/lemma-5.3/cases/repaired",
    UPPER % "L/2+1" + r"\quad\text{or}\quad " + RISES + r"\frac12",
    ours=True,
)
@example(half=1, above=[["4/3", "4/3"]])
@settings(batched=True)
@claim(**ANY_RHO)
def cases_repaired(above: Array, half: int) -> Comparison:
    """The same with the first sum over the upper half alone."""
    return at_least(rises_outside_case_2(above, half + 1), 1 / 2)


@cases_repaired.twin
def rises_of_two_thirds(above: Array, half: int) -> Comparison:
    """The rises sum to 2/3."""
    return at_least(rises_outside_case_2(above, half + 1), 2 / 3)


@about(
    "ibe/lemma-5.3/cases/as-headed",
    UPPER % "L/2" + r"\quad\text{or}\quad " + RISES + r"\frac{\sqrt\varepsilon}{2}",
)
@settings(batched=True)
@claim(**ANY_RHO)
def as_headed(above: Array, half: int) -> Comparison:
    """The headings of Cases 2 and 3 leave no learner out."""
    return at_least(rises_outside_case_2(above, half), 1 / (4 * half))


@as_headed.twin
def a_larger_rise(above: Array, half: int) -> Comparison:
    """Case 3 may ask for 3 sqrt eps / 5."""
    return at_least(rises_outside_case_2(above, half), 3 / (10 * half))
