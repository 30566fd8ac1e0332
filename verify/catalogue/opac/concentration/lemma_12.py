"""Lemma 12: the empirical Bellman loss of the best critic in the class, up to a constant."""

from typing import Any

import numpy as np
import sympy

from instances import MDP, Policy, trajectory_law
from instances.arithmetic import Array, Value, largest, table
from instances.experience.losses import Samples, realizer
from instances.families.chain import chain, follow
from instances.tails import every_dataset
from verify import along, assume, at_most, up_to_a_constant
from verify.claims import Comparison, about

HORIZONS = [2, 4, 8, 16]
LOSS = r"\mathcal L_{\mathcal D}^{BE}(\pi,r^\star,f_\pi) \le O\left("
NOISE = r"\frac{H V_{\max}^2\log(|\mathcal F||\Pi|/\delta)}{n}"


def drifting_critics(H: int) -> dict[str, Any]:
    """The best critic is off by 1/2 at every step; others fit the data, and err away from it."""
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


def one_choice(H: int) -> dict[str, Any]:
    """The same chain, where every F_h after the first holds the drifting critic alone."""
    family = drifting_critics(H)
    family["critics"][:, 1:] = family["critics"][-1, 1:]
    return family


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


def layer_sizes(critics: Array) -> list[int]:
    """|F_h| for each step."""
    return [len({tuple(f.flat) for f in layer}) for layer in critics.swapaxes(0, 1)]


def loss_and_terms(
    mdp: MDP, mu: Policy, policies: list[Policy], critics: Array, n: int, delta: Value
) -> tuple[Any, Any, Any]:
    """The loss at its 1 - delta quantile, log|F| + log|Pi|, and eps_F."""
    law, H = trajectory_law(mdp, mu), mdp.horizon
    # Section 2's standing assumptions. Assumptions 2 and 3 hold with the errors that they define.
    assume(all(0 <= r <= 1 for r in mdp.rewards.flat) and all(0 <= f <= H for f in critics.flat))
    assume(any((pi.probabilities == mu.probabilities).all() for pi in policies))
    datasets = every_dataset(n, law.probabilities)
    best, samples = [realizer(mdp, pi, critics) for pi in policies], Samples(law, datasets.shares)
    losses = [
        samples.bellman_loss(mdp.rewards, pi, f, critics)
        for pi, (f, _) in zip(policies, best, strict=True)
    ]
    log_size = sum(np.log(size) for size in layer_sizes(critics))
    return (
        datasets.quantile(largest(np.array(losses), 0), 1 - delta),
        log_size + np.log(len(policies)),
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
    severity="statement",
    cost=r"The term $\varepsilon_F$ needs a factor $\min(H, \log_2|\mathcal F|)$. The "
    r"$\widetilde O$ of Theorems 1, 3 and 6 hides it, so it changes none of them.",
    consequence=r"A critic that is off by $1/2$ at every step has $\varepsilon_F = 1/4$ and a "
    r"loss of $H/4$ at every $n$. Each step at which $\mathcal F_h$ has more than one member can "
    r"add $\varepsilon_F$. The repair has $m$ for the number of such steps.",
    answer=r"The authors may reply that the factor is at most $\log_2|\mathcal F|$, and that "
    r"Appendix C.5 uses the lemma inside an $\widetilde O$. That saves the theorems, but the lemma "
    r"is stated with $O$ and shows its logarithms, and here the factor is $H$ itself.",
    definitions=r"The family of drifting critics has one state at each of $H \ge 2$ steps, two "
    r"actions and no reward. $\Pi$ holds the two constant policies, and $\mu$ takes the first "
    r"action. Write a critic as its values at the two actions, and let $J = (H+2)/2$. $\mathcal "
    r"F_h$ holds $\frac{H-h+1}{2}(1,1)$, $(J,J)$, and $(k/2,J)$ for $0 \le k < H$. Then $f_\pi$ "
    r"takes the first of these at every step, $\varepsilon_F = 1/4$ and $\varepsilon_{F,F} = 0$. "
    r"Here $V_{\max} = H$, $n = 4H^5$ and $\delta = 1/2$.",
)
@along(drifting_critics, H=HORIZONS, needs=on_drifting_critics(0))
@up_to_a_constant()
def lemma_12(
    mdp: MDP, mu: Policy, policies: list[Policy], critics: Array, n: int, delta: Array
) -> Comparison:
    """The best critic has an empirical Bellman loss of the order of eps_F, plus noise."""
    loss, log_size, eps = loss_and_terms(mdp, mu, policies, critics, n, delta)
    H = V = mdp.horizon
    noise = H * V**2 * (log_size + np.log(1 / delta)) / n
    return at_most(loss, noise + eps)


@about(
    "opac/lemma-12/repaired",
    LOSS + NOISE + r" + m\,\varepsilon_F\right),\quad m \le \min(H, \log_2|\mathcal F|)",
    reading=r"$m$ counts the steps at which $\mathcal F_h$ has more than one member. On four "
    r"families only: the witness, the witness with $m = 1$, and two that stress $n$ and $\delta$.",
    ours=True,
)
@along(drifting_critics, H=HORIZONS, needs=on_drifting_critics(1))
@along(one_choice, H=HORIZONS, needs=lambda H: 1 / (1 + sympy.log(4 * (H + 2)) / H**2))
@along(more_tosses, n=[16, 64, 256, 1024, 4096])
@along(more_confidence, delta=[0.1, 0.01, 1e-4, 1e-6, 1e-8], towards=0)
@up_to_a_constant()
def repaired(
    mdp: MDP, mu: Policy, policies: list[Policy], critics: Array, n: int, delta: Array
) -> Comparison:
    """Its loss is of the order of eps_F for each step with a choice of critics, plus noise."""
    loss, log_size, eps = loss_and_terms(mdp, mu, policies, critics, n, delta)
    H = V = mdp.horizon
    noise = H * V**2 * (log_size + np.log(1 / delta)) / n
    m = sum(size > 1 for size in layer_sizes(critics))
    return at_most(loss, noise + m * eps)


@along(drifting_critics, H=HORIZONS, needs=on_drifting_critics(sympy.S.Half))
@repaired.twin
def root_of_the_horizon(
    mdp: MDP, mu: Policy, policies: list[Policy], critics: Array, n: int, delta: Array
) -> Comparison:
    """sqrt(H) eps_F is enough."""
    loss, log_size, eps = loss_and_terms(mdp, mu, policies, critics, n, delta)
    H = V = mdp.horizon
    noise = H * V**2 * (log_size + np.log(1 / delta)) / n
    return at_most(loss, noise + np.sqrt(H) * eps)
