"""Lemma 12: the empirical Bellman loss of the best critic in the class, up to a constant."""

from typing import Any

import numpy as np
import sympy

from instances import MDP, Policy, trajectory_law
from instances.arithmetic import Array, Value, largest, table
from instances.experience.losses import Samples, realizer
from instances.families.chain import chain, follow
from instances.tails import every_dataset
from verify import along, at_most, up_to_a_constant
from verify.claims import Comparison, about

HORIZONS = [2, 4, 8, 16]
LOSS = r"\mathcal L_{\mathcal D}^{BE}(\pi,r^\star,f_\pi) \le O\left("
NOISE = r"\frac{H V_{\max}^2\log(|\mathcal F||\Pi|/\delta)}{n}"


def drifting_critics(H: int) -> dict[str, Any]:
    """A chain with no rewards, where mu takes action 0 and Pi is the two constant policies.

    With J = (H + 2) / 2, F_h holds ((H - h + 1) / 2) (1, 1), each (k / 2, J) for k < H, and (J, J).
    The first is off by 1/2 at every step; the others fit the data, and are far off at action 1. So
    eps_F = 1/4 and eps_(F,F) = 0, and the loss is H / 4. Here n = 4 H^5 and delta = 1/2.
    """
    halves = np.full((H + 2, H, 1, 2), H + 2)
    halves[:H, :, 0, 0], halves[-1] = np.arange(H)[:, None], np.arange(H, 0, -1)[:, None, None]
    return {
        "mdp": chain(np.zeros((H, 2), dtype=int)),
        "mu": follow([0] * H),
        "policies": [follow([0] * H), follow([1] * H)],
        "critics": table(halves) / 2,
        "n": 4 * H**5,
        "delta": 1 / 2,
    }


def coin(n: int, delta: Value) -> dict[str, Any]:
    """A fair coin picks a state that pays 0 or 1; F_1 holds the mean, and a rival 1/sqrt n away."""
    mdp = MDP(table(np.ones((1, 2, 1, 2), dtype=int)) / 2, [[[0], [0]], [[0], [1]]])
    critics = np.stack([mdp.rewards, mdp.rewards])
    critics[:, 0] = (1 / 2 + np.array([0, 1]) / np.sqrt(n))[:, None, None]
    pi = Policy.uniform(2, 2, 1)
    return {"mdp": mdp, "mu": pi, "policies": [pi], "critics": critics, "n": n, "delta": delta}


def more_tosses(n: int) -> dict[str, Any]:
    """A class that holds the truth and a rival within the noise, at delta = 1/100."""
    return coin(n, 1 / 100)


def more_confidence(delta: Value) -> dict[str, Any]:
    """The same class at n = 256."""
    return coin(256, delta)


def loss_and_terms(
    mdp: MDP, mu: Policy, policies: list[Policy], critics: Array, n: int, delta: Value
) -> tuple[Any, Any, Any]:
    """The loss at its 1 - delta quantile, the bound's first term with V_max = H, and eps_F."""
    law, H = trajectory_law(mdp, mu), mdp.horizon
    datasets = every_dataset(n, law.probabilities)
    best, samples = [realizer(mdp, pi, critics) for pi in policies], Samples(law, datasets.shares)
    losses = [
        samples.bellman_loss(mdp.rewards, pi, f, critics)
        for pi, (f, _) in zip(policies, best, strict=True)
    ]
    log_size = sum(np.log(len({tuple(f.flat) for f in critics[:, h]})) for h in range(H))
    noise = H**3 * (log_size + np.log(len(policies) / delta)) / n
    return (
        datasets.quantile(largest(np.array(losses), 0), 1 - delta),
        noise,
        max(e for _, e in best),
    )


def on_drifting_critics(weight: Any) -> Any:
    """The ratio on that family, where eps_F is multiplied by H to the power `weight`."""
    return lambda H: H / (H**weight + (H * sympy.log(H + 2) + sympy.log(4)) / H**2)


@about(
    "opac/lemma-12",
    LOSS + NOISE + r" + \varepsilon_F\right)",
    reading="Assumption 2 is as printed: a supremum over the steps. The loss of Eq 3b is a sum "
    "over them.",
    expect="refuted",
    consequence="A critic that is off by 1/2 at every step has eps_F = 1/4 and a loss of H / 4 at "
    "every n. The lemma holds with H eps_F, or with Assumption 2 read as a sum over the steps. "
    "The rates in n of Theorems 1, 3 and 6 survive. As printed, their proofs give a further root "
    "of H on the term in eps_F that carries C: H sqrt(C eps_F) in Eq 6.",
)
@along(drifting_critics, H=HORIZONS, needs=on_drifting_critics(0))
@up_to_a_constant()
def lemma_12(
    mdp: MDP, mu: Policy, policies: list[Policy], critics: Array, n: int, delta: Array
) -> Comparison:
    """The best critic has an empirical Bellman loss of the order of eps_F, plus noise."""
    loss, noise, eps = loss_and_terms(mdp, mu, policies, critics, n, delta)
    return at_most(loss, noise + eps)


@about(
    "opac/lemma-12/repaired",
    LOSS + NOISE + r" + H\varepsilon_F\right)",
    reading="On three families only, which stress H, n and delta in turn.",
    ours=True,
)
@along(drifting_critics, H=HORIZONS, needs=on_drifting_critics(1))
@along(more_tosses, n=[16, 64, 256, 1024, 4096])
@along(more_confidence, delta=[0.1, 0.01, 1e-4, 1e-6, 1e-8], towards=0)
@up_to_a_constant()
def repaired(
    mdp: MDP, mu: Policy, policies: list[Policy], critics: Array, n: int, delta: Array
) -> Comparison:
    """Its loss is of the order of H eps_F, plus noise."""
    loss, noise, eps = loss_and_terms(mdp, mu, policies, critics, n, delta)
    return at_most(loss, noise + mdp.horizon * eps)


@along(drifting_critics, H=HORIZONS, needs=on_drifting_critics(sympy.S.Half))
@repaired.twin
def root_of_the_horizon(
    mdp: MDP, mu: Policy, policies: list[Policy], critics: Array, n: int, delta: Array
) -> Comparison:
    """sqrt(H) eps_F is enough."""
    loss, noise, eps = loss_and_terms(mdp, mu, policies, critics, n, delta)
    return at_most(loss, noise + np.sqrt(mdp.horizon) * eps)
