"""Theorem 2, through a bracket around the minimax risk on its family."""

import math
from typing import Any

import numpy as np

from instances import CUMULATIVE
from instances.arithmetic import Array, Value
from instances.families.bayes_risk import bayes_risk
from instances.families.chain import bit_strings, gap_chain
from instances.games import Bracket
from verify import Box, Size, at_least, at_most, claim, example, minimax_at_least, settings
from verify.claims import Comparison, Conclusion, about
from verify.constants import chain
from verify.constants.evaluation import evaluate, typeset_steps

from ..lower_bound_families import RISK, regrets, sample_law
from . import EXACTLY

LONG_CHAIN = example(H=2048, k=0)


def samples(H: int, k: Value) -> int:
    """Return n, which is the theorem's least, 64 H^2, at k = 0."""
    return math.ceil(64 * H**2 * (1 + 99 * k) ** 2)


def risk(H: int, n: int) -> Bracket:
    """Return the minimax risk at the proof's gap."""
    formulas = chain.formulas()
    gap = evaluate(formulas["gap"], H=H, n=n)
    ends = (evaluate(formulas[name], H=H, n=n, Delta=gap) for name in ("risk_lower", "risk_upper"))
    return Bracket(*ends)


def risk_at_any_horizon(H: int, n: int) -> Bracket:
    """Return a wider bracket, with the proof's bound on the divergence for its sum of H terms."""
    formulas = chain.formulas()
    gap = evaluate(formulas["gap"], H=H, n=n)
    kl = 8 * gap**2 / H**2
    upper = evaluate(formulas["risk_upper"], H=H, n=n, Delta=gap)
    return Bracket(H * gap / 2 * (1 - np.sqrt(n * kl / 2)), upper)


@about(
    "opac/theorem-2",
    RISK + r"\frac{H^2}{1024\sqrt n}",
    reading="With the proof's constant and its H >= 23, at n = 64 H^2 (1 + 99 k)^2. The bracket "
    "is Assouad's lemma below and a majority vote above, by formulas that opac/theorem-2/risk "
    "and opac/theorem-2/kl support and do not prove.",
    uses=[
        "opac/theorem-2/risk",
        "opac/theorem-2/kl",
        *(
            f"opac/appendix-e/{step}"
            for step in ("family", "divergence", "gap", "packing", "fano", "reduction")
        ),
    ],
)
@LONG_CHAIN
@EXACTLY
@claim(H=Size(23, 2048), k=Box(0, 1))
def theorem_2(H: int, k: Array) -> Comparison:
    """No learner beats H^2 / sqrt n from outcomes alone."""
    n = samples(H, k)
    return minimax_at_least(risk_at_any_horizon(H, n), H**2 / (1024 * np.sqrt(n)))


@LONG_CHAIN
@theorem_2.twin
def five_halves_in_h(H: int, k: Array) -> Comparison:
    """H^(5/2) stands in place of H^2, which the small constant hides at short horizons."""
    n = samples(H, k)
    return minimax_at_least(risk_at_any_horizon(H, n), H**2 * np.sqrt(H) / (1024 * np.sqrt(n)))


@theorem_2.twin
def as_for_a_guess(H: int, k: Array) -> Comparison:
    """The constant is 1/32, which is the risk of ignoring the data."""
    n = samples(H, k)
    return minimax_at_least(risk_at_any_horizon(H, n), H**2 / (32 * np.sqrt(n)))


@about(
    "opac/theorem-2/sharp",
    RISK + r"\frac{H^2}{35\sqrt n}",
    reading="On the same family, by Assouad's lemma, and from H = 1.",
    uses=["opac/theorem-2/risk"],
    ours=True,
)
@EXACTLY
@claim(H=Size(1, 24), k=Box(0, 0.1))
def theorem_2_sharp(H: int, k: Array) -> Comparison:
    """Theorem 2 holds with 1/35 in place of 1/1024."""
    n = samples(H, k)
    return minimax_at_least(risk(H, n), H**2 / (35 * np.sqrt(n)))


@theorem_2_sharp.twin
def one_in_33(H: int, k: Array) -> Comparison:
    """It holds with 1/33."""
    n = samples(H, k)
    return minimax_at_least(risk(H, n), H**2 / (33 * np.sqrt(n)))


def chain_risk(H: int, n: int, gap: Value) -> Any:
    family = [gap_chain(theta, gap) for theta in bit_strings(H)]
    # A failure of a string is as likely as a success of its complement, so they are one outcome.
    laws = [sample_law(member, CUMULATIVE) for member in family]
    merged = np.array([law[:, 1] + law[::-1, 0] for law in laws])
    return bayes_risk(merged, regrets(family, CUMULATIVE), n)


@about(
    "opac/theorem-2/risk",
    r"\text{lower} \le \inf_{\hat\pi}\sup_\theta \mathbb{E}\left[J_\theta(\pi_\theta^\star)"
    r" - J_\theta(\hat\pi)\right] \le \text{upper}",
    reading="Our bracket: Assouad's lemma below, and a majority vote at each step above. Flipping "
    "bits permutes the family, so its minimax risk is the Bayes risk, which is summed exactly.",
    formulas=typeset_steps(chain.derivation, "kl", "risk_upper"),
    ours=True,
)
@settings(exact_only=True, budget=0.5)
@claim(H=Size(1, 3), n=Size(1, 4), gap=Box(0, 0.99))
def chain_risk_bracket(H: int, n: int, gap: Array) -> Conclusion:
    """The minimax risk on Theorem 2's family lies between two closed forms."""
    lower, upper = (
        evaluate(chain.formulas()[name], H=H, n=n, Delta=gap)
        for name in ("risk_lower", "risk_upper")
    )
    risk = chain_risk(H, n, gap)
    return at_least(risk, lower), at_most(risk, upper)


@chain_risk_bracket.twin
def one_sample_of_divergence(H: int, n: int, gap: Array) -> Comparison:
    """Assouad's bound forgets that n samples have n times the divergence of one."""
    return at_most(
        evaluate(chain.formulas()["risk_lower"], H=H, n=1, Delta=gap), chain_risk(H, n, gap)
    )
