"""Eq 39, in the proof of Theorem 4.1, as n grows."""

from dataclasses import replace

import numpy as np

from instances.arithmetic import Array, Value
from instances.games import Bracket
from verify import Box, Size, at_most, claim, example, settings
from verify.claims import Comparison, about

from .arms import (
    ARMS,
    IN_A_CUBE,
    IN_THE_LIMIT,
    THE_ARMS,
    WITNESS,
    admit_the_arms,
    gap_under,
    mean_gap,
    parameters,
)
from .definition_4_2 import Parameters

MEAN_GAP = r"\frac1T\sum_{t=1}^T V_1^{\pi^\star} - V_1^{\pi^{(t)}} \le "
REGRET = r"\left(\frac{(2BH)^2}{\eta} + \frac{\eta\sqrt d}{T}\right)"
OTHER_TERMS = r" + 2\alpha\sum_h\|\mathbb E^{\pi^\star}\phi_h\|_{\Sigma_h^{-1}} + 3\beta H\zeta"


@about(
    "ibe/eq-39",
    MEAN_GAP + REGRET + OTHER_TERMS,
    reading=IN_THE_LIMIT,
    definitions=THE_ARMS,
    expect="refuted",
    severity="statement",
    same_as="ibe/theorem-4.1",
    consequence="Eq 37 sums Eq 38 over H steps, and the factor H is lost. Theorem 4.1 survives "
    "with H^2 times as many iterations.",
    answer="The authors may reply that the factor $H$ is absorbed later. It is for the terms in "
    r"$\varepsilon_{\mathsf{BE}}$, but the term that becomes $\varepsilon_{\mathsf{final}}$ has "
    "no constant to absorb it.",
    uses=["ibe/eq-36", "ibe/eq-37", "ibe/lemma-4.9"],
)
@example(**WITNESS)
@settings(exact_only=True, budget=0.15, witness_where="H >= 100, p <= 0.001, final <= 0.001")
@claim(H=Size(1, 100), **ARMS)
def eq_39(H: int, p: Array, final: Array) -> Comparison:
    """The mean gap of the iterates is at most the regret at one state, and the critic's error."""
    admit_the_arms(p)
    c = parameters(H, final)
    return at_most(mean_gap(H, p, final).low, c.beta**2 / c.eta + c.eta * np.sqrt(2) / c.T)


def noisier(H: int, p: Value, final: Value, d: int, louder: Value) -> tuple[Parameters, Bracket]:
    """Return the parameters with eta multiplied by `louder`, and the mean gap under them."""
    chosen = parameters(H, final, d=d)
    chosen = replace(chosen, eta=louder * chosen.eta)
    return chosen, gap_under(chosen, H, p, 0, d)


@about(
    "ibe/eq-39/repaired",
    MEAN_GAP + "H" + REGRET + OTHER_TERMS,
    reading=f"{IN_THE_LIMIT} The display holds for any eta, so that of Definition 4.2 is "
    "multiplied by the input called louder.",
    definitions=f"{THE_ARMS} {IN_A_CUBE} It is 0 here.",
    ours=True,
    uses=["ibe/eq-36", "ibe/eq-37", "ibe/lemma-4.9"],
)
@example(**WITNESS, d=2, louder=1)
@example(H=1, p=1, final="9/10", d=2, louder="1/1000")
@settings(batched=True)
@claim(H=Size(1, 200), d=Size(2, 100), **ARMS, louder=Box(0.001, 10))
def eq_39_repaired(H: int, p: Array, final: Array, d: int, louder: Array) -> Comparison:
    """The same with the regret paid at every step."""
    c, gap = noisier(H, p, final, d, louder)
    return at_most(gap.high, H * (c.beta**2 / c.eta + c.eta * np.sqrt(d) / c.T))


@eq_39_repaired.twin
def root_of_the_horizon(H: int, p: Array, final: Array, d: int, louder: Array) -> Comparison:
    """The factor is sqrt H."""
    c, gap = noisier(H, p, final, d, louder)
    return at_most(gap.low, np.sqrt(H) * c.regret)


@eq_39_repaired.twin
def a_sixth(H: int, p: Array, final: Array, d: int, louder: Array) -> Comparison:
    """The factor is H / 6."""
    c, gap = noisier(H, p, final, d, louder)
    return at_most(gap.low, H * c.regret / 6)
