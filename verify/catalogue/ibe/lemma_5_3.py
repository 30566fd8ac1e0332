"""Lemma 5.3: the value of the game on the family of Section 5.1."""

import numpy as np

from instances.families.bellman_error import R
from instances.families.bellman_error_game import minimax_gap_by_program
from instances.games import Bracket
from verify import (
    Size,
    at_most,
    claim,
    minimax_at_least,
)
from verify.claims import Comparison, Conclusion, about
from verify.constants import bellman_error
from verify.constants.evaluation import typeset


def gap_of_the_family(L: int) -> Bracket:
    found = minimax_gap_by_program(L)
    return Bracket(found.low / np.sqrt(2), found.high / np.sqrt(2))


@about(
    "ibe/lemma-5.3",
    r"\forall\mathcal D_0\ \exists\mathbf b:\quad V_1^{\pi^\star}(\mathfrak t_1) - \mathbb E_{\pi"
    r"\sim\mathcal D_0}V_1^\pi(\mathfrak t_1) \ge \frac{\alpha\sqrt{\varepsilon_{\mathsf{BE}}}}"
    r"{256}",
    reading="The constant is the least of the proof's three cases, and L = 2^doublings. A linear "
    "program proposes a policy and a prior; in rationals, the policy is met with every member and "
    "the prior with every mixture of policies. The closed form must lie between the two, and they "
    "must agree to a millionth.",
    formulas=typeset(bellman_error.formulas, "minimax_gap", "gap_printed"),
    uses=[f"ibe/lemma-5.3/{part}" for part in ("case-1", "case-2", "case-3/repaired")]
    + ["ibe/lemma-5.3/cases/repaired"],
)
@claim(doublings=Size(1, 10))
def lemma_5_3(doublings: int) -> Conclusion:
    """Every law over policies loses a multiple of sqrt eps on some member."""
    L = 2**doublings
    gap, closed = minimax_gap_by_program(L), (L + 1) / (4 * R * L**2)
    return (
        minimax_at_least(gap_of_the_family(L), 1 / (256 * L * np.sqrt(2))),
        at_most(gap.low, closed),
        at_most(closed, gap.high),
        at_most(gap.high - gap.low, gap.low / 10**6),
    )


@lemma_5_3.twin
def a_fortieth(doublings: int) -> Comparison:
    """The constant 1/40 of Case 3 holds for every law."""
    L = 2**doublings
    return minimax_at_least(gap_of_the_family(L), 1 / (40 * L * np.sqrt(2)))
