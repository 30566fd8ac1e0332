"""Theorem 4.8 and Lemmas 4.9 and 4.10: expected follow-the-perturbed-leader."""

from typing import Any

import numpy as np

from instances.arithmetic import Array, Value, aligned, largest, like
from instances.arithmetic.gaussian import mean_normal_norm, normal_sign
from instances.domains import Domain
from instances.processes.features import norm
from verify import Ball, Box, Size, at_most, claim, settings
from verify.claims import Comparison, Conclusion, about

IN_A_BOX = (
    "The actions are the 2^d corners of a box, so that the mean action under Gaussian noise has a "
    "closed form; the rewards are any sequence."
)
GAME: dict[str, Domain] = {
    "T": Size(1, 16),
    "d": Size(1, 3),
    "corner": Ball("d"),
    "rewards": Ball("T", "d"),
}
NOISE: dict[str, Domain] = {"mean": Box(-10, 10, "d"), "eta": Box(0.05, 5), "omega": Box(0.1, 4)}
REGRET = r"\max_{\phi^\star\in\Phi}\sum_{t=1}^T\langle\phi^\star - \phi^{(t)}, w^{(t)}\rangle \le "


def regret(corner: Array, rewards: Array, mean: Array, eta: Value, omega: Value) -> Any:
    """Of Algorithm 4 with noise N(mean, eta^2 I), over the box with this corner."""
    totals = np.cumsum(rewards, axis=-2)
    leaders = aligned(omega, rewards) * (totals - rewards) + mean[..., None, :]
    earned = (normal_sign(leaders / aligned(eta, rewards)) * rewards).sum(axis=-2)
    return (abs(corner) * (abs(totals[..., -1, :]) - earned)).sum(axis=-1)


def terms(
    corner: Array, rewards: Array, mean: Array, eta: Value, omega: Value
) -> tuple[Array, Array]:
    """omega L D G^2 T and J D / omega. The noise is (J, L)-stable by Jensen and Lemma 4.10."""
    T, d = rewards.shape[-2:]
    J, L = np.sqrt((mean * mean).sum(axis=-1) + d * eta**2), 1 / eta
    D, G = norm(corner), largest(norm(rewards), -1)
    return omega * L * D * G**2 * T, J * D / omega


@about(
    "ibe/theorem-4.8",
    REGRET + r"\omega LDG^2T + \frac{JD}{\omega},\qquad D = \max_{\phi\in\Phi}\|\phi\|_2",
    reading=f"The noise is any stable law, here a Gaussian with any mean. {IN_A_BOX}",
    expect="refuted",
    consequence="With D the radius of the action set and not its diameter, noise that favours one "
    "action can cost 2 J D / omega. Double that term, or ask for mean zero. Lemma 4.9 and "
    "Theorem 4.1 survive: their noise is centred.",
)
@settings(batched=True)
@claim(**GAME, **NOISE)
def theorem_4_8(corner: Array, rewards: Array, mean: Array, eta: Array, omega: Array) -> Comparison:
    """The regret of expected follow-the-perturbed-leader under stable noise."""
    stability, penalty = terms(corner, rewards, mean, eta, omega)
    return at_most(regret(corner, rewards, mean, eta, omega), stability + penalty)


@about(
    "ibe/theorem-4.8/repaired",
    REGRET + r"\omega LDG^2T + \frac{cJD}{\omega},\qquad c = 1\ \text{if}\ \mathbb E\rho = 0,"
    r"\ \text{else}\ 2",
    reading=IN_A_BOX,
    ours=True,
)
@settings(batched=True)
@claim(**GAME, **NOISE)
def repaired(corner: Array, rewards: Array, mean: Array, eta: Array, omega: Array) -> Conclusion:
    """The same with twice the second term, and as printed for centred noise."""
    stability, penalty = terms(corner, rewards, mean, eta, omega)
    centred = corner, rewards, 0 * mean, eta, omega
    return (
        at_most(regret(corner, rewards, mean, eta, omega), stability + 2 * penalty),
        at_most(regret(*centred), sum(terms(*centred))),
    )


@repaired.twin
def without_stability(
    corner: Array, rewards: Array, mean: Array, eta: Array, omega: Array
) -> Comparison:
    """The first term is dropped, as if the leader could see the coming reward."""
    penalty = terms(corner, rewards, mean, eta, omega)[1]
    return at_most(regret(corner, rewards, mean, eta, omega), 2 * penalty)


def actor_regret(corner: Array, rewards: Array, beta: Value, eta: Value) -> Any:
    return regret(corner, aligned(beta, rewards) * rewards, 0 * corner, eta, 1)


@about(
    "ibe/lemma-4.9",
    r"\sum_{t=1}^T f_h^{(t)}(x,\pi_h^\star(x)) - f_h^{(t)}(x,\pi_h^{(t)}(x))"
    r" \le \eta^{-1}(2BH)^2T + \eta\sqrt d",
    reading=f"The critic may return any weights of norm at most beta = 2 B H. {IN_A_BOX}",
    uses=["ibe/theorem-4.8/repaired", "ibe/lemma-4.10"],
)
@settings(batched=True)
@claim(**GAME, beta=Box(2, 8), eta=Box(0.05, 40))
def lemma_4_9(corner: Array, rewards: Array, beta: Array, eta: Array, T: int, d: int) -> Comparison:
    """The actor's regret at one state."""
    bound = beta**2 * T / eta + eta * np.sqrt(d)
    return at_most(actor_regret(corner, rewards, beta, eta), bound)


@lemma_4_9.twin
def tuned_for_any_noise(
    corner: Array, rewards: Array, beta: Array, eta: Array, T: int, d: int
) -> Comparison:
    """The bound at the best eta, 2 beta d^(1/4) sqrt T, holds at every eta."""
    bound = 2 * beta * np.sqrt(T * np.sqrt(d))
    return at_most(actor_regret(corner, rewards, beta, eta), bound)


def stability_of(d: int, eta: Any, shift: Any) -> tuple[Any, Any]:
    """E |rho|, and the l1 distance between the law and its translate by a vector this long."""
    return eta * like(eta, mean_normal_norm(d)), 2 * normal_sign(shift / (2 * eta))


@about(
    "ibe/lemma-4.10",
    r"\mathbb E\|\rho\|_2 \le \eta\sqrt d,\qquad \int|\mu(\rho) - \mu(\rho-v)|\,d\rho"
    r" \le \|v\|_2/\eta",
    reading="By symmetry the integral depends on the length of v alone.",
)
@claim(d=Size(1, 64), eta=Box(0.01, 10), shift=Box(0, 10))
def lemma_4_10(d: int, eta: Array, shift: Array) -> Conclusion:
    """Gaussian noise is stable."""
    size, distance = stability_of(d, eta, shift)
    return at_most(size, eta * np.sqrt(d)), at_most(distance, shift / eta)


@lemma_4_10.twin
def half_a_dimension_less(d: int, eta: Array, shift: Array) -> Comparison:
    """J = eta sqrt(d - 1/2)."""
    return at_most(stability_of(d, eta, shift)[0], eta * np.sqrt((2 * d - 1) / 2))


@lemma_4_10.twin
def three_quarters(d: int, eta: Array, shift: Array) -> Comparison:
    """L = 3 / (4 eta)."""
    return at_most(stability_of(d, eta, shift)[1], 3 * shift / (4 * eta))
