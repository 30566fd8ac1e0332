"""The three cases in the proof of Lemma 5.3. Gaps are in units of alpha sqrt eps = alpha / L."""

from typing import Any

import numpy as np

from instances.arithmetic import Array, Entries, Exact, Value, table
from instances.domains.text import write_numbers
from instances.families.bellman_error import R
from instances.families.bellman_error_learners import Learner, Learners
from verify import Box, Size, assume, at_most, claim, example, settings
from verify.claims import Comparison, about

from .lower_bound_values import MERGED, rises, shifts_at_rises

LOSES = r" \implies V_1^{\pi^\star} - \mathbb E V_1^\pi \ge \frac{\alpha\sqrt\varepsilon}{%d}"
DRIFT = r"\left|\frac1L\sum_\ell\bar\eta(\ell)+\bar\gamma(\ell)\right|"
RISES = r"\sum_{\ell=1}^L[\rho(\ell)-\rho(\ell-1)]_+ \ge "
UPPER = r"\sum_{\ell=%s}^L(\rho(\ell)-1) \le \frac L4"


def loses(learner: Learner, value: Array, denominator: int, less: Value = 0) -> Comparison:
    L = learner.levels
    return at_most(1 / denominator - less, L * ((L + 1) / (2 * R * L**2) - value))


def against_the_drift(learner: Learner) -> Array:
    """The value on the member of Cases 1 and 2."""
    return learner.value(learner.drift >= 0)


def drifts(learner: Learner) -> Array:
    return np.asarray(10 * learner.levels * abs(learner.drift) > 1)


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
    return loses(learner, against_the_drift(learner), 10)


@case_1.twin
def one_reward_for_all(learner: Learner) -> Comparison:
    """The reward bit may be fixed at 0."""
    assume(drifts(learner))
    return loses(learner, learner.value(0), 10)


def upper_sum(rho: Array, first: int) -> Any:
    return (rho[..., first:] - 1).sum(axis=-1)


@about(
    "ibe/lemma-5.3/case-2",
    UPPER % "L/2" + LOSES % 256,
    reading="The sum may start at L / 2, as printed, or at L / 2 + 1, as the repaired split has "
    "it. Case 1 may hold or not.",
    uses=["ibe/eq-49"],
)
@settings(batched=True)
@claim(learner=Learners())
def case_2(learner: Learner, half: int) -> Comparison:
    """A learner that hedges at the upper levels forgoes their reward."""
    assume(2 * np.minimum(upper_sum(learner.rho, half), upper_sum(learner.rho, half + 1)) <= half)
    return loses(learner, against_the_drift(learner), 256)


@case_2.twin
def without_the_hypothesis(learner: Learner) -> Comparison:
    """Every learner loses as much on a member with no shifted level."""
    return loses(learner, against_the_drift(learner), 256)


def cost_of_shifting(learner: Learner, side: int, denominator: int, allowance: int) -> Comparison:
    L = learner.levels
    assume(4 * rises(learner.rho_by_side[..., side, :]) >= 1)
    change = learner.value(side, shifts_at_rises(learner, side)) - learner.value(side)
    return at_most(1 / denominator - allowance / (2 * R * L), -L * change / learner.z)


LAST_LINE = (
    r"\frac1{Z_0}\mathbb E_{\pi\sim\mathcal D_0}\left[V_1^{M^{\mathbf b},\pi} - V_1^{M^{\mathbf b'}"
    r",\pi}\right] \le -\frac{\alpha\sqrt\varepsilon}{4}"
)


def even_handed(*chances: Any, lean: Any = 0) -> dict[str, Any]:
    """A learner who tosses a coin at t_1, takes each side's own action with these chances from
    level 1 on, and takes action 1 at the s-states with chance `lean`."""
    own, half, at_s = table(chances).reshape(-1, 2), len(chances) // 2, Exact(lean)
    tables: dict[str, Entries] = {
        "weights": [1, 0],
        "first": ["1/2"] * 2,
        "root": ["1/2"] * 2,
        "at_t": [[own, 1 - own]] * 2,
        "at_s": [[[[1 - at_s, at_s, 0, 0]] * 2] * half] * 2,
    }
    return {"half": half} | {f"learner.{k}": write_numbers(table(x)) for k, x in tables.items()}


@about(
    "ibe/eq-52/last-line",
    LAST_LINE,
    reading="Case 1 fails, the rises of rho sum to 1/2, and e* is any side on which they sum to "
    f"1/4: the proof's hypotheses, with their lost factor L put back. {MERGED}",
    expect="refuted",
    consequence="The side e* is known to rise by 1/4, and the last line takes 1/2. With 1/4 the "
    "allowance of Eq 51 is too coarse to finish Case 3. The true excess is at most "
    "alpha eps / (2 R), and the 1/40 still holds. Lemma 5.3 and Theorem 5.1 survive.",
    uses=["ibe/eq-52/repaired"],
)
@example(**even_handed(0, 0, 0, "1/4"), side=0)
@settings(batched=True)
@claim(learner=Learners(), side=Size(0, 1))
def last_line(learner: Learner, side: int) -> Comparison:
    """In Case 3, shifting the levels costs a learner a quarter of alpha sqrt eps."""
    assume(~drifts(learner))
    assume(2 * rises(learner.rho) >= 1)
    return cost_of_shifting(learner, side, 4, 0)


@about(
    "ibe/eq-52/last-line/repaired",
    LAST_LINE + r" + \frac{\alpha\varepsilon}{2R}",
    reading=f"It asks only that the side e* rise by 1/4. {MERGED}",
    ours=True,
    uses=["ibe/eq-49"],
)
@settings(batched=True)
@claim(learner=Learners(), side=Size(0, 1))
def last_line_repaired(learner: Learner, side: int) -> Comparison:
    """The same, less what the second coordinate of the reward can give back."""
    return cost_of_shifting(learner, side, 4, 1)


@last_line_repaired.twin
def a_third(learner: Learner, side: int) -> Comparison:
    """The cost is a third of alpha sqrt eps."""
    return cost_of_shifting(learner, side, 3, 1)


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
    reading=MEMBER,
    expect="refuted",
    consequence="The split before it gives rises that sum to 1/2, and the heading drops their "
    "1 / L. With that hypothesis the bound 1/40 holds. Lemma 5.3 and Theorem 5.1 survive.",
    uses=["ibe/eq-49", "ibe/eq-52", "ibe/eq-52/last-line"],
)
@example(**even_handed("5/8", "5/8", lean="1/10"))
@settings(batched=True)
@claim(learner=Learners())
def case_3(learner: Learner) -> Comparison:
    """A learner whose choice changes with the level is misled by shifted levels."""
    assume(~drifts(learner))
    return loses(learner, misled(learner, 1 / (2 * learner.levels)), 40)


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
    return loses(learner, value, 8, learner.levels * abs(learner.drift))


@case_3_repaired.twin
def an_eighth(learner: Learner) -> Comparison:
    """The loss is 1/8, as if the drift could not work in the learner's favour."""
    return loses(learner, misled(learner, 1 / 2), 8)


def exhaustive(above: Array, first: int, least_rise: Value) -> Comparison:
    """Outside Case 2, the rises are those of Case 3."""
    levels = above.reshape(*above.shape[:-2], -1)
    rho = np.concatenate([0 * levels[..., :1] + 1, levels], axis=-1)
    assume(4 * upper_sum(rho, first) > levels.shape[-1])
    return at_most(least_rise, rises(rho))


ANY_RHO: dict[str, Any] = {"half": Size(1, 6), "above": Box(0, 2, "half", 2)}


@about(
    "ibe/lemma-5.3/cases",
    UPPER % "L/2" + r"\quad\text{or}\quad " + RISES + r"\frac12",
    reading="rho(0) = 1, and each other rho is anywhere in [0, 2].",
    expect="refuted",
    consequence="The first sum has L / 2 + 1 terms, so it can exceed L / 4 with each below 1/2. "
    "Start it at L / 2 + 1; Case 2 holds with that sum too. Lemma 5.3 and Theorem 5.1 survive.",
)
@settings(batched=True)
@claim(**ANY_RHO)
def cases(above: Array, half: int) -> Comparison:
    """Cases 2 and 3 leave no learner out."""
    return exhaustive(above, half, 1 / 2)


@about(
    "ibe/lemma-5.3/cases/repaired",
    UPPER % "L/2+1" + r"\quad\text{or}\quad " + RISES + r"\frac12",
    ours=True,
)
@settings(batched=True)
@claim(**ANY_RHO)
def cases_repaired(above: Array, half: int) -> Comparison:
    """The same with the first sum over the upper half alone."""
    return exhaustive(above, half + 1, 1 / 2)


@cases_repaired.twin
def rises_of_two_thirds(above: Array, half: int) -> Comparison:
    """The rises sum to 2/3."""
    return exhaustive(above, half + 1, 2 / 3)
