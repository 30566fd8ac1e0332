"""Theorem 4.1 as n grows, where every term with an unknown constant vanishes."""

import numpy as np

from instances.arithmetic import Array
from instances.families.leaky_arms import LeakyArms
from verify import Box, Size, assume, at_most, claim, example, settings
from verify.claims import Comparison, about

from .arms import (
    ARMS,
    IN_A_CUBE,
    IN_THE_LIMIT,
    THE_ARMS,
    WITNESS,
    admit_the_arms,
    mean_gap,
    parameters,
)

GAP = r"V_1^{\pi^\star}(x_1) - V_1^{\hat\pi}(x_1) \le "
BOUND = (
    r"O\left(d^{3/2}BH\varepsilon_{\mathsf{BE}}^{1/2}\log\frac1{\varepsilon_{\mathsf{BE}}} + \frac{"
    r"BHd\log^{1/2}(dnBH/(\varepsilon_{\mathsf{final}}\delta))}{\sqrt n}\right)(H + \mathscr C_{"
    r"\mathcal D,\pi^\star}) + \varepsilon_{\mathsf{final}}"
)


@about(
    "ibe/theorem-4.1",
    GAP + BOUND,
    reading=f"The output is the mixture of the iterates, as in the proof. {IN_THE_LIMIT}",
    definitions=f"{THE_ARMS} The left side is the mean loss of the $T$ iterates, about "
    r"$(1-(1-p)^H)\,\eta/(\sqrt\pi\,pT)$.",
    note=r"Its cost is stated as polynomial in $\log B$, but Definition 4.2 takes a number of "
    "iterations that grows as $B^2$.",
    expect="refuted",
    severity="statement",
    cost=r"The last term can be about $H\varepsilon_{\mathsf{final}}/10$, not "
    r"$\varepsilon_{\mathsf{final}}$: the actor needs of the order of $H^2$ times as many "
    "iterations.",
    consequence="Eq 39 pays the actor's regret once, where Eq 37 has it at each of $H$ steps. On "
    r"these arms the gap nears $H\varepsilon_{\mathsf{final}}/10$. Multiply $T$ by $H^2$. With "
    "that, the ridge that Lemma 4.6 needs and the mixture as output, our argument gives the "
    "printed bound. Remark 4.3 fails and is mended in the same way.",
    answer=r"The authors may reply that $\varepsilon_{\mathsf{final}}$ is free, and can be "
    r"divided by $H$. That is the repair; as printed it stands outside the $O(\cdot)$, and "
    "Definition 4.2 fixes $T$ from it.",
    uses=["ibe/definition-4.2", "ibe/eq-35", "ibe/eq-39", "ibe/eq-40", "ibe/lemma-4.6"],
)
@example(**WITNESS)
@settings(exact_only=True, budget=0.15, witness_where="H >= 100, p <= 0.001, final <= 0.001")
@claim(H=Size(1, 100), **ARMS)
def theorem_4_1(H: int, p: Array, final: Array) -> Comparison:
    """The actor-critic competes with every covered policy, up to eps_final."""
    admit_the_arms(p)
    return at_most(mean_gap(H, p, final).low, final).showing(T=parameters(H, final).T)


@about(
    "ibe/theorem-4.1/repaired",
    r"T = \frac{16\beta^2H^2d^{1/2}}{\varepsilon_{\mathsf{final}}^2},\ \Sigma_h = \frac{I}{B^2}"
    r" + \sum_i\phi_i\phi_i^\top:\quad " + GAP + BOUND,
    reading=f"{IN_THE_LIMIT} The features of the arms may be at any angle, and in any "
    f"dimension. The O term is checked on runs of the algorithm.",
    definitions=f"{THE_ARMS} The overlap, if it is not 0, is the inner product of the two unit "
    f"features. {IN_A_CUBE}",
    ours=True,
    uses=[
        "ibe/definition-4.2",
        "ibe/eq-35",
        "ibe/eq-39/repaired",
        "ibe/eq-40",
        "ibe/lemma-4.6/repaired",
    ],
)
@example(**WITNESS, overlap=0, d=2)
@settings(batched=True)
@claim(H=Size(1, 1000), d=Size(2, 10000), **ARMS, overlap=Box(-0.9, 0.9))
def repaired(H: int, p: Array, final: Array, overlap: Array, d: int) -> Comparison:
    """The same with H^2 times as many iterations, the ridge I / B^2, and the mixture as output."""
    assume(p**2 + overlap**2 <= 1)  # theta^r is no longer than 1
    return at_most(mean_gap(H, p, final, H**2, overlap, d).high, final)


@repaired.twin
def h_times_as_many(H: int, p: Array, final: Array, overlap: Array, d: int) -> Comparison:
    """H times as many are enough."""
    assume(p**2 + overlap**2 <= 1)
    return at_most(mean_gap(H, p, final, H, overlap, d).low, final)


@repaired.twin
def a_ninth(H: int, p: Array, final: Array, overlap: Array, d: int) -> Comparison:
    """There is no O term, and the last one is eps_final / 9."""
    assume(p**2 + overlap**2 <= 1)
    return at_most(mean_gap(H, p, final, H**2, overlap, d).low, final / 9)


@repaired.twin
def without_the_dimension(H: int, p: Array, final: Array, overlap: Array, d: int) -> Comparison:
    """T has no factor sqrt d."""
    assume(p**2 + overlap**2 <= 1)
    return at_most(mean_gap(H, p, final, H**2 / np.sqrt(d), overlap, d).low, final)


@about(
    "ibe/theorem-4.1/drawn-iterate",
    r"\hat\pi\sim\mathrm{Unif}(\pi^{(1)},\ldots,\pi^{(T)}):\quad\Pr\left("
    + GAP
    + r"\varepsilon_{\mathsf{final}}\right) \ge 1-\delta",
    reading="H = 1, so that the lost factor plays no part, and n tends to infinity. Algorithm 1 "
    "returns one iterate, drawn uniformly. The gaps fall with t, so more than a share delta of "
    "them exceed eps_final just when number floor(delta T) + 1 does.",
    definitions=rf"{THE_ARMS} Here $H=1$, and the left side is the loss of iterate $\lfloor\delta "
    r"T\rfloor+1$. The value called rounds is $\lfloor\delta T\rfloor$.",
    expect="refuted",
    severity="slip",
    consequence="The early iterates are near uniform, and their share does not depend on delta. "
    "Return the mixture, as the proof does, or take the expectation, as Theorem 1.1 does. The "
    "theorem survives in either form.",
    answer=r"The authors may reply that their proof takes $\hat\pi$ to be the mixture. It does; "
    "Algorithm 1 returns one drawn iterate, and the theorem is stated of what it returns.",
)
@example(p=1, final="1/3", delta="1/100")
@settings(exact_only=True, budget=0.15)
@claim(**ARMS, delta=Box(0.001, 0.999))
def drawn_iterate(p: Array, final: Array, delta: Array) -> Comparison:
    """The bound holds with probability 1 - delta for the iterate that is returned."""
    admit_the_arms(p)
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
@example(p=1, final="1/3")
@settings(batched=True)
@claim(**ARMS)
def in_expectation(p: Array, final: Array) -> Comparison:
    """The bound holds in expectation over the draw."""
    return at_most(mean_gap(1, p, final).high, final)


@in_expectation.twin
def fewer_iterations(p: Array, final: Array) -> Comparison:
    """T need only grow as 1 / eps_final."""
    return at_most(mean_gap(1, p, final, final).low, final)


@in_expectation.twin
def an_eleventh(p: Array, final: Array) -> Comparison:
    """On these arms it holds with eps_final / 11."""
    return at_most(mean_gap(1, p, final).low, final / 11)
