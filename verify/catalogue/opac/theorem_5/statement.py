"""Theorem 5, through a closed form for the minimax risk on its family."""

import math
from typing import Any

import numpy as np

from instances import ALL_SUCCESS, Policy, concentrability
from instances.errors import OutOfScope
from instances.families.bayes_risk import bayes_risk
from instances.families.chain import bit_strings, follow, indicator_chain
from instances.games import Bracket, minimax_risk
from verify import Size, at_least, claim, equal, minimax_at_least
from verify.claims import Comparison, Conclusion, about
from verify.constants import all_success
from verify.constants.evaluation import evaluate, typeset

from ..generalized.remark_5 import trajectory_concentrability
from ..lower_bound_families import RISK, regrets, sample_law

PRINTED = RISK + r"\tfrac14\left(1 - n\,2^{1-H}\right)"


def closed_form(H: int, quarters: int) -> tuple[Bracket, int]:
    """The minimax risk at n = `quarters` 2^(H-1) / 4, and that n."""
    n = quarters * 2**H // 8
    if H > 6:  # the closed form's last chance is a sum of 2^H terms, and 0 and 1 bound it closely
        unseen = (1 - 1 / 2**H) ** n
        return Bracket(unseen - 1 / 2**H, unseen), n
    risk = all_success.minimax_risk(H, n)
    return Bracket(risk, risk), n


@about(
    "opac/theorem-5",
    PRINTED,
    reading="At n = 0 to 12 quarters of 2^(H-1). The bound is positive below 4 quarters, and the "
    "rest tell it from bounds that fall more slowly in n. The value is our closed form, over all "
    "randomised learners.",
    uses=[
        "opac/theorem-5/game",
        "opac/theorem-5/coverage",
        "opac/eq-75",
        "opac/eq-76",
        "opac/lemma-20",
    ],
)
@claim(H=Size(1, 12), quarters=Size(0, 12))
def theorem_5(H: int, quarters: int) -> Comparison:
    """All-success outcomes need exponentially many trajectories."""
    value, n = closed_form(H, quarters)
    return minimax_at_least(value, (1 - 2 * n / 2**H) / 4)


@theorem_5.twin
def without_the_quarter(H: int, quarters: int) -> Comparison:
    """The factor 1/4 is dropped."""
    value, n = closed_form(H, quarters)
    return minimax_at_least(value, 1 - 2 * n / 2**H)


def all_success_risk(H: int, n: int) -> Any:
    family = [indicator_chain(theta) for theta in bit_strings(H)]
    laws = np.array([sample_law(member, ALL_SUCCESS).ravel() for member in family])
    return bayes_risk(laws, regrets(family, ALL_SUCCESS), n)


@about(
    "opac/theorem-5/risk",
    r"\inf_{\hat\pi}\sup_\theta \mathbb{E}\left[J_\theta(\pi_\theta^\star) - J_\theta(\hat\pi)"
    r"\right] \ge \tfrac14\left(1 - n\,2^{1-H}\right)",
    reading="The closed form is ours. At H = 3 and n = 2 it is 41/64, against the printed 1/8. "
    "A case is admissible if it has under 1,000 datasets to sum, so n stops at 3 for H = 3.",
    formulas=typeset(all_success.formulas, "minimax_risk", "risk_printed"),
    ours=True,
)
@claim(H=Size(1, 3), n=Size(0, 6))
def all_success_minimax(H: int, n: int) -> Conclusion:
    """The minimax risk on Theorem 5's family in closed form, and the printed bound below it."""
    if math.comb(2 ** (H + 1) + n - 1, n) >= 1000:
        raise OutOfScope("There are too many datasets to sum.")
    risk, formulas = all_success_risk(H, n), all_success.formulas()
    return (
        equal(evaluate(formulas["minimax_risk"], H=H, n=n), risk),
        equal(evaluate(formulas["risk_printed"], H=H, n=n), (1 - 2 * n / 2**H) / 4),
        at_least(risk, (1 - 2 * n / 2**H) / 4),
    )


@all_success_minimax.twin
def failures_teach_nothing(H: int, n: int) -> Comparison:
    """A learner that never saw a success guesses among all strings, ruled out or not."""
    return equal((1 - 1 / 2**H) ** (n + 1), all_success_risk(H, n))


def game(H: int, n: int, members: int) -> Bracket:
    if H + n > 5:  # not an `assume`, which a mutant would drop at great cost
        raise OutOfScope("The linear program is too large.")
    family = [indicator_chain(theta) for theta in bit_strings(H)][:members]
    laws = np.array([sample_law(member, ALL_SUCCESS).ravel() for member in family])
    return minimax_risk(laws, regrets(family, ALL_SUCCESS), n)


@about(
    "opac/theorem-5/game",
    r"\min_{\text{learners}}\max_\theta \mathbb{E}[\text{regret}] = (1 - 2^{-H})^n"
    r" - 2^{-H}\,\mathbb{P}(\text{some string is unseen})",
    reading="By a linear program over every map from datasets to mixtures of action strings, with "
    "a rational prior and rule as certificates. For H + n <= 5.",
    uses=["opac/theorem-5/risk"],
    ours=True,
)
@claim(H=Size(1, 3), n=Size(1, 4))
def value_of_the_game(H: int, n: int) -> Comparison:
    """The closed form is the value of the game."""
    value = game(H, n, 2**H)
    return equal(np.array([value.low, value.high]), all_success.minimax_risk(H, n))


@value_of_the_game.twin
def two_points_suffice(H: int, n: int) -> Comparison:
    """Two members, as in the proof, are as hard as all of them."""
    return equal(game(H, n, 2).high, all_success.minimax_risk(H, n))


def coverages(H: int) -> tuple[Any, Any]:
    mdp, pi, mu = indicator_chain([0] * H), follow([0] * H), Policy.uniform(H, 1, 2)
    return concentrability(mdp, pi, mu), trajectory_concentrability(mdp, pi, mu)


@about("opac/theorem-5/coverage", r"C_{sa}(\pi^\star) = 2,\quad C_\tau(\pi^\star) = 2^H")
@claim(H=Size(1, 12))
def coverage(H: int) -> Conclusion:
    """Pairs are well covered, and trajectories are not."""
    C_sa, C_tau = coverages(H)
    return equal(C_sa, 2), equal(C_tau, 2**H)


@coverage.twin
def linear_in_the_horizon(H: int) -> Comparison:
    """C_tau is H C_sa, which is right for H = 1 and 2."""
    return equal(coverages(H)[1], 2 * H)
