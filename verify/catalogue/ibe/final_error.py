"""Theorem 4.1 and Eq 39 as n grows, where every term with an unknown constant vanishes."""

import numpy as np

from instances.arithmetic import Array, Value
from instances.domains import Domain
from instances.families.leaky_arms import LeakyArms
from instances.games import Bracket
from verify import Box, Size, at_most, claim, settings
from verify.claims import Comparison, about

from .parameters import Parameters, definition

ARMS: dict[str, Domain] = {"p": Box(0.001, 1), "final": Box(0.001, 0.999)}
IN_THE_LIMIT = (
    "There is no Bellman error, the data cover every pair, and n tends to infinity: the critic is "
    "then exact, and the O term is 0, as in Remark 4.3. At each step two arms pay p and 0, and "
    "the run goes on with chance 1 - p. The mean gap of the T iterates lies "
    "within 1 / (2 T) of an integral. Refutations use the lower end, and support the upper."
)
GAP = r"V_1^{\pi^\star}(x_1) - V_1^{\hat\pi}(x_1) \le "
BOUND = (
    r"O\left(d^{3/2}BH\varepsilon_{\mathsf{BE}}^{1/2}\log\frac1{\varepsilon_{\mathsf{BE}}} + \frac{"
    r"BHd\log^{1/2}(dnBH/(\varepsilon_{\mathsf{final}}\delta))%s}{\sqrt n}\right)(H + \mathscr C_{"
    r"\mathcal D,\pi^\star}) + \varepsilon_{\mathsf{final}}"
)
MEAN_GAP = r"\frac1T\sum_{t=1}^T V_1^{\pi^\star} - V_1^{\pi^{(t)}} \le "
REGRET = r"\left(\frac{(2BH)^2}{\eta} + \frac{\eta\sqrt d}{T}\right)"
OTHER_TERMS = r" + 2\alpha\sum_h\|\mathbb E^{\pi^\star}\phi_h\|_{\Sigma_h^{-1}} + 3\beta H\zeta"


def parameters(H: int, final: Value, longer: Value = 1) -> Parameters:
    return definition(np.sqrt(2), H, 2, final, 0 * final, longer)


def mean_gap(H: int, p: Value, final: Value, longer: Value = 1) -> Bracket:
    chosen = parameters(H, final, longer)
    return LeakyArms(H, p).mean_gap(chosen.T, chosen.eta)


@about(
    "ibe/theorem-4.1",
    GAP + BOUND % "",
    reading=f"The output is the mixture of the iterates, as in the proof. {IN_THE_LIMIT}",
    expect="refuted",
    consequence="Eq 39 pays the actor's regret once, where Eq 37 has it at each of H steps, so the "
    "last term is up to H times too small. Multiply T by H^2. With that, the term that Lemma 4.6 "
    "drops and the mixture as output, the theorem survives, with the same rates in n and eps.",
    uses=["ibe/definition-4.2", "ibe/eq-35", "ibe/eq-39", "ibe/eq-40", "ibe/lemma-4.6"],
)
@settings(batched=True)
@claim(H=Size(1, 40), **ARMS)
def theorem_4_1(H: int, p: Array, final: Array) -> Comparison:
    """The actor-critic competes with every covered policy, up to eps_final."""
    return at_most(mean_gap(H, p, final).low, final).showing(T=parameters(H, final).T)


@about(
    "ibe/theorem-4.1/repaired",
    r"T = \frac{16\beta^2H^2d^{1/2}}{\varepsilon_{\mathsf{final}}^2}:\quad "
    + GAP
    + BOUND % " + B^2H",
    reading=f"The output is the mixture. {IN_THE_LIMIT} The O term is left to the rate claims.",
    ours=True,
    uses=[
        "ibe/definition-4.2",
        "ibe/eq-35/repaired",
        "ibe/eq-39/repaired",
        "ibe/eq-40",
        "ibe/lemma-4.6/repaired",
    ],
)
@settings(batched=True)
@claim(H=Size(1, 1000), **ARMS)
def repaired(H: int, p: Array, final: Array) -> Comparison:
    """The same with H^2 times as many iterations."""
    return at_most(mean_gap(H, p, final, H**2).high, final)


@repaired.twin
def h_times_as_many(H: int, p: Array, final: Array) -> Comparison:
    """H times as many are enough."""
    return at_most(mean_gap(H, p, final, H).low, final)


@about(
    "ibe/eq-39",
    MEAN_GAP + REGRET + OTHER_TERMS,
    reading=IN_THE_LIMIT,
    expect="refuted",
    consequence="Eq 37 sums Eq 38 over H steps, and the factor H is lost. Theorem 4.1 survives "
    "with H^2 times as many iterations.",
    uses=["ibe/eq-36", "ibe/eq-37", "ibe/lemma-4.9"],
)
@settings(batched=True)
@claim(H=Size(1, 40), **ARMS)
def eq_39(H: int, p: Array, final: Array) -> Comparison:
    """The mean gap of the iterates is at most the regret at one state, and the critic's error."""
    return at_most(mean_gap(H, p, final).low, parameters(H, final).regret)


@about(
    "ibe/eq-39/repaired",
    MEAN_GAP + "H" + REGRET + OTHER_TERMS,
    reading=IN_THE_LIMIT,
    ours=True,
    uses=["ibe/eq-36", "ibe/eq-37", "ibe/lemma-4.9"],
)
@settings(batched=True)
@claim(H=Size(1, 200), **ARMS)
def eq_39_repaired(H: int, p: Array, final: Array) -> Comparison:
    """The same with the regret paid at every step."""
    return at_most(mean_gap(H, p, final).high, H * parameters(H, final).regret)


@eq_39_repaired.twin
def root_of_the_horizon(H: int, p: Array, final: Array) -> Comparison:
    """The factor is sqrt H."""
    return at_most(mean_gap(H, p, final).low, np.sqrt(H) * parameters(H, final).regret)


@about(
    "ibe/theorem-4.1/drawn-iterate",
    r"\hat\pi\sim\mathrm{Unif}(\pi^{(1)},\ldots,\pi^{(T)}):\quad\Pr\left("
    + GAP
    + r"\varepsilon_{\mathsf{final}}\right) \ge 1-\delta",
    reading="H = 1, so that the lost factor plays no part, and n tends to infinity. Algorithm 1 "
    "returns one iterate, drawn uniformly. The gaps fall with t, so more than a share delta of "
    "them exceed eps_final just when number floor(delta T) + 1 does.",
    expect="refuted",
    consequence="The early iterates are near uniform, and their share does not depend on delta. "
    "Return the mixture, as the proof does, or take the expectation, as Theorem 1.1 does. The "
    "theorem survives in either form.",
)
@settings(batched=True)
@claim(**ARMS, delta=Box(0.001, 0.999))
def drawn_iterate(p: Array, final: Array, delta: Array) -> Comparison:
    """The bound holds with probability 1 - delta for the iterate that is returned."""
    chosen = parameters(1, final)
    rounds = np.floor(delta * chosen.T)
    return at_most(LeakyArms(1, p).gap_after(rounds, chosen.eta), final)


@about(
    "ibe/theorem-4.1/drawn-iterate/repaired",
    r"\mathbb E_{\hat\pi}\left[V_1^{\pi^\star}(x_1) - V_1^{\hat\pi}(x_1)\right]"
    r" \le \varepsilon_{\mathsf{final}}",
    reading="On the same instances, with the printed T.",
    ours=True,
    uses=["ibe/eq-39/repaired"],
)
@settings(batched=True)
@claim(**ARMS)
def in_expectation(p: Array, final: Array) -> Comparison:
    """The bound holds in expectation over the draw."""
    return at_most(mean_gap(1, p, final).high, final)


@in_expectation.twin
def fewer_iterations(p: Array, final: Array) -> Comparison:
    """T need only grow as 1 / eps_final."""
    return at_most(mean_gap(1, p, final, final).low, final)
