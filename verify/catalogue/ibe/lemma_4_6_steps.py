"""Eq 25, 26, 30, 32 and 33, in the proof of Lemma 4.6."""

from typing import Any

import numpy as np

from instances.arithmetic import Array, solve
from instances.domains import Domain
from instances.processes.features import norm
from verify import Ball, Box, Simplex, Size, about, at_most, claim, equal
from verify.claims import Comparison, Conclusion

LOGGED: dict[str, Domain] = {"n": Size(1, 4), "d": Size(1, 3), "phi": Ball("n", "d")}


def gram(phi: Array, ridge: Any = 1) -> Any:
    return phi.T @ phi + ridge * np.eye(phi.shape[1], dtype=int)


@about(
    "ibe/eq-25",
    r"\hat{\mathcal T}w = \mathcal Tw - \Sigma_h^{-1}\mathcal Tw"
    r" + \Sigma_h^{-1}\sum_i\phi_i\,(\eta_i + \xi_i + \varepsilon_i)",
    reading=r"Any backup $\mathcal Tw$ and any targets. The three errors telescope to a target "
    "less its score.",
)
@claim(**LOGGED, backup=Box(-4, 4, "d"), errors=Box(-2, 2, "n"))
def eq_25(phi: Array, backup: Array, errors: Array) -> Comparison:
    """A ridge regression is the true backup, less a bias, plus the regression of the errors."""
    fitted = solve(gram(phi), (phi @ backup + errors) @ phi)
    return equal(fitted, backup - solve(gram(phi), backup) + solve(gram(phi), errors @ phi))


@eq_25.twin
def without_the_bias(phi: Array, backup: Array, errors: Array) -> Comparison:
    """The ridge leaves no bias."""
    fitted = solve(gram(phi), (phi @ backup + errors) @ phi)
    return equal(fitted, backup + solve(gram(phi), errors @ phi))


def squared_bias(phi: Array, backup: Array, ridge: Any) -> Any:
    return ridge**2 * backup @ solve(gram(phi, ridge), backup)


@about(
    "ibe/eq-26",
    r"\|\Sigma_h^{-1}\mathcal Tw\|_{\Sigma_h} \le 3\beta B",
    reading=r"$\mathcal Tw$ is any vector of length at most $3\beta B$. Both sides are squared, "
    r"and $3\beta$ is set to 1. With it goes the bound $3\beta$ for the ridge $I/B^2$, which is "
    "ours.",
    uses=["ibe/corollary-3.2/ball"],
)
@claim(**LOGGED, unit=Ball("d"), B=Box(1, 10))
def eq_26(phi: Array, unit: Array, B: Array) -> Conclusion:
    """The bias of the ridge."""
    return (
        at_most(squared_bias(phi, B * unit, 1), B**2),
        at_most(squared_bias(phi, B * unit, 1 / B**2), 1),
    )


@eq_26.twin
def root_of_b(phi: Array, unit: Array, B: Array) -> Comparison:
    """With the printed ridge the bias is at most 3 beta sqrt B."""
    return at_most(squared_bias(phi, B * unit, 1), B)


NEXT: dict[str, Domain] = {
    "S": Size(2, 3),
    "A": Size(2, 2),
    "d": Size(1, 3),
    "later": Ball("S", "A", "d"),
    "law": Simplex("S"),
    "pi": Simplex("S", "A"),
    "w": Ball("d"),
}
SCALED = r"The rewards are noiseless and cancel. Both sides scale with $\beta$, which is set to 1."


def noise(later: Array, law: Array, pi: Array, w: Array) -> Any:
    """Return the proof's epsilon_i, for each next state."""
    values = (pi * (later @ w)).sum(axis=-1)
    return values - law @ values


@about(
    "ibe/eq-30",
    r"|\varepsilon_i(w,\pi)| \le 2 + 2\|w\|_2 \le 4\beta",
    reading=r"The rewards are noiseless and cancel, and $\|w\|_2\le\beta$.",
)
@claim(**NEXT, beta=Box(1, 100))
def eq_30(later: Array, law: Array, pi: Array, w: Array, beta: Array) -> Conclusion:
    """The noise of one target is bounded."""
    bound = 2 + 2 * beta * norm(w)
    return at_most(abs(noise(later, law, pi, beta * w)), bound), at_most(bound, 4 * beta)


@eq_30.twin
def half_the_range(later: Array, law: Array, pi: Array, w: Array, beta: Array) -> Comparison:
    """The first bound is 2 + |w|."""
    return at_most(abs(noise(later, law, pi, beta * w)), 2 + beta * norm(w))


@about(
    "ibe/eq-32",
    r"|\varepsilon_i(w,\pi) - \varepsilon_i(\tilde w,\pi)| \le 2\|w-\tilde w\|_2,\qquad"
    r" |\varepsilon_i(w,\pi) - \varepsilon_i(w,\tilde\pi)| \le 2\beta\|\pi-\tilde\pi\|_{\infty,1}",
    reading=f"Eq 32 and 33, for any two policies. {SCALED}",
)
@claim(**NEXT, other=Simplex("S", "A"), v=Ball("d"))
def eq_32(later: Array, law: Array, pi: Array, w: Array, other: Array, v: Array) -> Conclusion:
    """The noise moves little with the weights, and with the policy."""
    here, apart = noise(later, law, pi, w), abs(pi - other).sum(axis=-1).max()
    return (
        at_most(abs(here - noise(later, law, pi, v)), 2 * norm(w - v)),
        at_most(abs(here - noise(later, law, other, w)), 2 * apart),
    )


@eq_32.twin
def the_mean_stays(later: Array, law: Array, pi: Array, w: Array, other: Array) -> Comparison:
    """Eq 33 has no factor 2, as if only the sample moved."""
    moved = noise(later, law, pi, w) - noise(later, law, other, w)
    return at_most(abs(moved), abs(pi - other).sum(axis=-1).max())
