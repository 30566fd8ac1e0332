"""The chain of Appendix E.1: its values, its labels, and the divergence between its members."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from instances import CUMULATIVE, Policy, concentrability, trajectory_law
from instances.arithmetic import Array, Value, bernoulli_divergence
from instances.families.chain import follow, gap_chain
from verify import Box, Size, assume, at_most, claim, equal, example, settings
from verify.claims import Comparison, Conclusion, about
from verify.constants import chain
from verify.constants.evaluation import evaluate, typeset_steps

from ..lower_bound_families import sample_law
from . import EXACTLY


def label_chances(H: int, gap: Value) -> tuple[Array, Array]:
    """For theta = 0: each action string's chance of the label H, and its distance from theta."""
    mdp = gap_chain([0] * H, gap)
    law = sample_law(mdp, CUMULATIVE)
    return law[:, 1] * 2**H, trajectory_law(mdp, Policy.uniform(H, 1, 2)).actions.sum(axis=1)


@about(
    "opac/appendix-e/family",
    r"J_\theta(\pi_\theta^\star) = \tfrac H2 + \tfrac{H\Delta}2,\quad C_{sa} = 2,\quad"
    r" p_\theta(x) = \tfrac12 + \tfrac\Delta2 - \tfrac\Delta H\|x-\theta\|_1",
)
@EXACTLY
@claim(H=Size(1, 6), gap=Box(0, 1))
def family(H: int, gap: Array) -> Conclusion:
    """The value, coverage and labels of the chain."""
    mdp, (chances, distances) = gap_chain([0] * H, gap), label_chances(H, gap)
    return (
        equal(mdp.optimal_value(), H * (1 + gap) / 2),
        equal(concentrability(mdp, follow([0] * H), Policy.uniform(H, 1, 2)), 2),
        equal(chances, (1 + gap) / 2 - gap / H * distances),
    )


@family.twin
def half_a_gap_per_bit(H: int, gap: Array) -> Comparison:
    """Each wrong action costs Delta / 2."""
    chances, distances = label_chances(H, gap)
    return equal(chances, (1 + gap) / 2 - gap / (2 * H) * distances)


@about(
    "opac/theorem-2/gap",
    r"J_\theta(\pi_\theta^\star) - J_\theta(\pi_{\theta'}) = \Delta\,\|\theta-\theta'\|_1",
    formulas=typeset_steps(chain.derivation, "", "value_gap"),
)
@settings(exact_only=True)
@claim(H=Size(1, 8), k=Size(0, 8), gap=Box(0, 1))
def chain_gap(H: int, k: int, gap: Array) -> Conclusion:
    """Each wrong action costs the same share of the gap between the best and worst policies."""
    assume(k <= H)
    mdp = gap_chain([0] * H, gap)
    loss = mdp.optimal_value() - mdp.value(follow([1] * k + [0] * (H - k)))
    derived = evaluate(chain.formulas()["value_gap"], H=H, Delta=gap) * k / H
    return equal(loss, gap * k), equal(loss, derived)


@chain_gap.twin
def half_the_gap(H: int, k: int, gap: Array) -> Comparison:
    """A wrong action costs what a coin flip does."""
    assume(k <= H)
    mdp = gap_chain([0] * H, gap)
    return equal(mdp.optimal_value() - mdp.value(follow([1] * k + [0] * (H - k))), gap * k / 2)


@about(
    "opac/appendix-e/bernoulli",
    r"\mathrm{KL}(\mathrm{Bern}(p)\|\mathrm{Bern}(q)) \le 8(p-q)^2 \quad\text{on } [1/4, 3/4]",
)
@settings(batched=True)
@claim(p=Box(0.25, 0.75), q=Box(0.25, 0.75))
def bernoulli(p: Array, q: Array) -> Comparison:
    """Away from 0 and 1 the divergence is quadratic. The best constant is 8/3."""
    return at_most(bernoulli_divergence(p, q), 8 * (p - q) ** 2)


@bernoulli.twin
def five_halves(p: Array, q: Array) -> Comparison:
    """5/2 is enough."""
    return at_most(bernoulli_divergence(p, q), 5 * (p - q) ** 2 / 2)


def one_bit_apart(H: int, gap: Value) -> Any:
    p, q = (sample_law(gap_chain([bit] + [0] * (H - 1), gap), CUMULATIVE) for bit in (0, 1))
    return (p * np.log(p / q)).sum()


@about(
    "opac/theorem-2/kl",
    r"\mathrm{KL}(P_\theta \| P_{\theta'}) \le \frac{8\Delta^2}{H^2}"
    r"\quad\text{for}\quad \|\theta-\theta'\|_1 = 1,\ \Delta \le \tfrac12",
    reading="The printed bound is about four times the divergence. Its formula is set against the "
    "sum over every sample up to H = 7.",
    formulas=typeset_steps(chain.derivation, "value_gap", "kl"),
)
@example(H=20, gap="1/2")
@settings(exact_only=True)
@claim(H=Size(1, 20), gap=Box(0, 0.5))
def chain_kl(H: int, gap: Array) -> Iterator[Comparison]:
    """The divergence of one sample between members one bit apart, and its bound in Appendix E.1."""
    kl = evaluate(chain.formulas()["kl"], H=H, Delta=gap)
    if H <= 7:
        yield equal(one_bit_apart(H, gap), kl)
    yield at_most(kl, 8 * gap**2 / H**2)


@chain_kl.twin
def quadratic_term_alone(H: int, gap: Array) -> Comparison:
    """The divergence is at most its leading term."""
    return at_most(evaluate(chain.formulas()["kl"], H=H, Delta=gap), 2 * gap**2 / H**2)


def k_bits_apart(H: int, k: int, gap: Value) -> tuple[Any, Any]:
    """The divergence of one sample, and the mean squared difference of the two distances."""
    assume(k <= H)
    theta = np.array([1] * k + [0] * (H - k))
    p, q = (sample_law(gap_chain(x, gap), CUMULATIVE) for x in (0 * theta, theta))
    law = trajectory_law(gap_chain(theta, gap), Policy.uniform(H, 1, 2))
    spread = law.mean((law.actions - abs(law.actions - theta)).sum(axis=1) ** 2)
    return (p * np.log(p / q)).sum(), spread


@about(
    "opac/appendix-e/divergence",
    r"\mathbb{E}_x(\|x-\theta_i\|_1 - \|x-\theta_j\|_1)^2 = \|\theta_i-\theta_j\|_1,\quad"
    r" \mathrm{KL}(P_i\|P_j) \le \frac{8\Delta^2}{H^2}\|\theta_i-\theta_j\|_1",
    uses=["opac/appendix-e/bernoulli"],
)
@settings(exact_only=True, budget=0.4)
@claim(H=Size(1, 5), k=Size(1, 4), gap=Box(0, 0.5))
def divergence(H: int, k: int, gap: Array) -> Conclusion:
    """The divergence is linear in the distance, since the bits' contributions are independent."""
    kl, spread = k_bits_apart(H, k, gap)
    return equal(spread, k), at_most(kl, 8 * gap**2 * k / H**2)


@divergence.twin
def leading_term(H: int, k: int, gap: Array) -> Comparison:
    """2 is enough in place of 8."""
    return at_most(k_bits_apart(H, k, gap)[0], 2 * gap**2 * k / H**2)


def at_the_chosen_gap(H: int, k: int, j: int) -> Any:
    """n times the divergence of one sample, at n = 64 H^2 4^j."""
    n = 64 * H**2 * 4**j
    return n * k_bits_apart(H, k, H / (16 * np.sqrt(n)))[0]


@about(
    "opac/appendix-e/gap",
    r"\Delta = \frac{H}{16\sqrt n} \implies n\,\mathrm{KL}(P_i\|P_j) \le \frac{H}{32}",
    reading="At n = 64 H^2 4^j, from the laws themselves.",
    uses=["opac/appendix-e/divergence"],
)
@claim(H=Size(1, 4), k=Size(1, 4), j=Size(0, 2))
def chosen_gap(H: int, k: int, j: int) -> Comparison:
    """The proof's gap leaves the members hard to tell apart."""
    return at_most(at_the_chosen_gap(H, k, j), H / 32)


@chosen_gap.twin
def a_quarter_of_that(H: int, k: int, j: int) -> Comparison:
    """H / 128 is enough, as the leading term of the divergence suggests."""
    return at_most(at_the_chosen_gap(H, k, j), H / 128)
