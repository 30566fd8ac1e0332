"""Theorem 4.1's rate in n, on runs of Algorithm 1 with the parameters of Definition 4.2."""

import math

from numpy.random import Generator

from algorithms import actor
from instances import sample_transitions
from instances.families.branching import scarce_arm
from verify.claims import about, rate

B = H = d = 2
DELTA, COVERAGE = 1 / 20, 5.3
SIZES = [2**20 * 4**k for k in range(4)]
GAPS = [2.0**-j for j in range(6)]


def final_error(n: int) -> float:
    """Return eps_final, which the theorem leaves free. It is below 1 from the first size on."""
    return 1000 / math.sqrt(n)


def o_term(n: int) -> float:
    """Return the theorem's O term at eps_BE = 0, with the constant 1."""
    logarithm = math.log(d * n * B * H / (final_error(n) * DELTA))
    return B * H * d * math.sqrt(logarithm / n) * (H + COVERAGE)


def loss(n: int, gap: float, rng: Generator, final: float, alpha: float | None = None) -> float:
    """Run the actor on n fresh samples, and return what it loses against the optimal policy."""
    model, design = scarce_arm(gap, n)
    data = sample_transitions(model, design, rng)
    learned = actor(data, bound=B, final_error=final, delta=DELTA, alpha=alpha)
    return float(model.mdp.optimal_value() - model.mdp.value(learned.policy))


@about(
    "ibe/theorem-4.1/as-printed/rate-n",
    r"\varepsilon_{\mathsf{BE}} = 0:\quad V_1^{\pi^\star}(x_1) - V_1^{\hat\pi}(x_1) \le O\left("
    r"\frac{BHd\log^{1/2}(dnBH/(\varepsilon_{\mathsf{final}}\delta))}{\sqrt n}\right)"
    r"(H + \mathscr C_{\mathcal D,\pi^\star}) + \varepsilon_{\mathsf{final}}",
    reading=r"$\alpha$, $\beta$, $\eta$ and $T$ are those of Definition 4.2, and the ridge is the "
    r"printed one. Of what the paper leaves open, the constant in $\alpha$ is 1, $\delta=1/20$ and "
    r"$\varepsilon_{\mathsf{final}}=1000/\sqrt n$. Mean features are computed, not drawn by "
    "Algorithm 3. The error is a mean over the data and the returned iterate, at the worst of the "
    r"gaps 1 to 1/32. Two-sided, though about half of it comes from our $\varepsilon_{\mathsf{"
    r"final}}$. The level is ours: $300/\sqrt n$, under a quarter of the bound with constant 1. "
    "H is fixed, so the factor H that the last term lacks plays no part.",
    definitions="A linear MDP with three states and $H=d=B=2$. Two first actions go on with "
    r"chance $(1\pm\mathrm{gap})/2$, to either of two states, and the better has a sixteenth of "
    "the data. In both states a decoy that the data never take pays 0, and in one a regression "
    "prefers it. The optimal policy has a coverage of at most 5.3.",
)
@rate(
    "n",
    SIZES,
    slope=-1 / 2,
    level=lambda n: 300 / math.sqrt(n),
    instances=GAPS,
    repeats=10,
    references={
        "Theorem 4.1, constant 1": lambda n: o_term(n) + final_error(n),
        "its O term alone": o_term,
    },
    quick=False,
)
def as_printed(n: int, gap: float, rng: Generator) -> float:
    """With the paper's own parameters, the actor's error falls as 1 / sqrt n."""
    return loss(n, gap, rng, final_error(n))


@as_printed.diagnostic(repeats=1)
def fixed_final_error(n: int, gap: float, rng: Generator) -> float:
    """eps_final stays at its least value, so that what still falls with n is the O term."""
    return loss(n, gap, rng, final_error(SIZES[-1]))


@as_printed.twin
def without_pessimism(n: int, gap: float, rng: Generator) -> float:
    """alpha = 0, and all else is the same."""
    return loss(n, gap, rng, final_error(n), alpha=0)


@as_printed.twin
def cube_root(n: int, gap: float, rng: Generator) -> float:
    """It keeps all the data at the first size, and then a number that grows as n^(2/3)."""
    kept = round(SIZES[0] * (n / SIZES[0]) ** (2 / 3))
    return loss(kept, gap, rng, final_error(kept))
