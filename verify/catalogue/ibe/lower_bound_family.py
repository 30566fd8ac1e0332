"""The family of Section 5.1. Each derived formula is set against the family's own tables."""

from typing import Any

import numpy as np

from instances.arithmetic import sqrt
from instances.families.bellman_error import BellmanErrorFamily
from instances.measures.coverage import coverage_parameter
from verify import Size, at_most, claim, equal
from verify.claims import Comparison, Conclusion, about
from verify.constants import bellman_error
from verify.constants.evaluation import evaluate, typeset

HALF_LEVELS = Size(1, 8)
"""L / 2, since the paper takes L to be even."""
BITS = Size(0, 1)


def derived(name: str, L: int) -> Any:
    return evaluate(bellman_error.formulas()[name], L=L)


@about(
    "ibe/theorem-5.1/gap",
    r"\min_{\mathcal{D}_0}\max_{\mathbf{b}}\ V_1^{\pi^\star}(\mathfrak{t}_1) - \mathbb{E}_{\pi\sim"
    r"\mathcal{D}_0}V_1^{\pi}(\mathfrak{t}_1) = \frac{\alpha(L+1)}{64L^2}"
    r" \ge \frac{\alpha\sqrt{\varepsilon_{\mathsf{BE}}}}{256}",
    reading="The value of the game is ours. A policy attains it against every member, and no "
    "policy does better against one prior; both are evaluated in rationals.",
    formulas=typeset(bellman_error.formulas, "minimax_gap", "gap_printed", "comparator_value"),
)
@claim(half=Size(1, 32))
def minimax_gap(half: int) -> Conclusion:
    """The minimax gap of the family, beside the least bound in the proof of Lemma 5.3."""
    family, gap = BellmanErrorFamily(2 * half), derived("minimax_gap", 2 * half)
    upper = family.worst_regret(family.cautious_policy())
    lower = family.least_regret(family.hardest_prior())
    return (
        equal(upper, lower),
        equal(sqrt(2) * gap, lower),  # the tables leave out alpha
        at_most(derived("gap_printed", 2 * half), gap),
    )


@minimax_gap.twin
def without_shifts(half: int) -> Comparison:
    """The gap is as large with every b_(l, e) at 0, that is, with no Bellman error."""
    family = BellmanErrorFamily(2 * half)
    lower = family.least_regret(np.zeros(2 * half, dtype=int))
    return equal(sqrt(2) * derived("minimax_gap", 2 * half), lower)


def logged(L: int, reward_bit: int, start_bit: int, shift: int, action: int = 0) -> Any:
    """The transitions and rewards at the logged pairs."""
    family = BellmanErrorFamily(L)
    mdp = family.member(reward_bit, start_bit, np.full((L, 2), shift)).mdp
    h, s, a = np.nonzero(family.data_shares())
    a[h == 1] = action
    return np.append(mdp.transitions[0, s[h == 0], a[h == 0]], mdp.rewards[h, s, a])


@about(
    "ibe/theorem-5.1/kl",
    r"\mathrm{KL}(P_{\mathbf{b}} \| P_{\mathbf{b}'}) = 0",
    formulas=typeset(bellman_error.formulas, "kl"),
)
@claim(half=Size(1, 3), reward_bit=BITS, start_bit=BITS, shift=BITS)
def same_data(half: int, reward_bit: int, start_bit: int, shift: int) -> Comparison:
    """The logged pairs have the same rewards and transitions in every member."""
    return equal(logged(2 * half, reward_bit, start_bit, shift), logged(2 * half, 0, 0, 0))


@same_data.twin
def another_action_logged(half: int, reward_bit: int, start_bit: int, shift: int) -> Comparison:
    """The same if the second step logged action 1."""
    return equal(logged(2 * half, reward_bit, start_bit, shift, 1), logged(2 * half, 0, 0, 0, 1))


def coverage(L: int, start_bit: int) -> Any:
    family = BellmanErrorFamily(L)
    member = family.member(0, start_bit, np.zeros((L, 2), dtype=int))
    return coverage_parameter(member, family.comparator(start_bit), family.data_shares())


@about(
    "ibe/theorem-5.1/coverage",
    r"\mathscr{C}_{\mathcal{D},\pi^\star} = \sqrt6 + \sqrt3",
    reading="The proof gives the comparator's mean feature at the second step as alpha (0, L eps), "
    "but it is the mean over the L levels, alpha (0, (L + 1) eps / 2). Sigma_2 is singular and is "
    "read with a pseudo-inverse. Theorem 5.1 survives: it needs only a bounded coverage.",
    expect="refuted",
)
@claim(half=HALF_LEVELS, start_bit=BITS)
def printed_coverage(half: int, start_bit: int) -> Comparison:
    """The comparator's coverage, as the proof of Theorem 5.1 prints it."""
    return equal(coverage(2 * half, start_bit), sqrt(6) + sqrt(3))


@about(
    "ibe/theorem-5.1/coverage/repaired",
    r"\mathscr{C}_{\mathcal{D},\pi^\star} = \sqrt6 + \sqrt3\,\frac{L+1}{2L}",
    formulas=typeset(bellman_error.formulas, "coverage"),
)
@claim(half=HALF_LEVELS, start_bit=BITS)
def repaired_coverage(half: int, start_bit: int) -> Comparison:
    """The comparator's coverage, with its second feature averaged over the levels."""
    return equal(coverage(2 * half, start_bit), derived("coverage", 2 * half))


@repaired_coverage.twin
def middle_level(half: int, start_bit: int) -> Comparison:
    """The mean level is L / 2."""
    return equal(coverage(2 * half, start_bit), sqrt(6) + sqrt(3) / 2)
