"""The error of linear TD's fixed point, when the states are not drawn by the policy itself."""

from typing import Any

import numpy as np

from instances import Features
from instances.arithmetic import Array
from instances.domains import Domain
from verify import Box, Simplex, Size, about, assume, at_most, claim, settings
from verify.claims import Comparison

SETTING: dict[str, Domain] = {
    "S": Size(2, 3),
    "d": Size(1, 2),
    "P": Simplex("S", "S"),
    "r": Box(0, 1, "S"),
    "gamma": Box(0, 0.99),
    "Phi": Features(),
    "xi": Simplex("S", role="other"),
}


def errors(P: Array, r: Array, gamma: Array, Phi: Array, weights: Array) -> tuple[Array, Array]:
    """Return the weighted squared errors of TD's fixed point under these weights, and the least."""
    B = Phi.T * weights
    system = B @ (Phi - gamma * P @ Phi)
    assume(weights > 0)
    assume(np.linalg.det(B @ Phi) > 0.0001 and np.linalg.det(system) != 0)
    V = np.linalg.solve(np.eye(len(P)) - gamma * P, r)
    fixed_point, fit = np.linalg.solve(system, B @ r), np.linalg.solve(B @ Phi, B @ V)
    return weights @ (V - Phi @ fixed_point) ** 2, weights @ (V - Phi @ fit) ** 2


def emphasis(P: Array, gamma: Array, xi: Array) -> Any:
    """Return the discounted law of the states that the policy reaches from xi."""
    return (1 - gamma) * np.linalg.solve(np.eye(len(P)) - gamma * P.T, xi)


@about(
    "literature/off-policy-td",
    r"\|V - \Phi w_\xi\|_\xi^2 \le \frac{\min_w \|V - \Phi w\|_\xi^2}{1-\gamma} \quad "
    r"\text{for every } \xi > 0",
    reading="An analogy with the bound on a policy's own states, here with a weaker constant. The "
    "weights w are TD's fixed point when states are drawn from xi. Kolter, “The Fixed Points of "
    "Off-Policy TD” (2011), shows that its error can be arbitrarily large.",
    expect="refuted",
    consequence="A method that converges to the off-policy fixed point may still converge to a "
    "poor one. Reweighting the states restores a bound.",
)
@settings(limits={"gamma": None})  # the error is unbounded at a fixed discount
@claim(**SETTING)
def under_any_law(P: Array, r: Array, gamma: Array, Phi: Array, xi: Array) -> Comparison:
    """Wherever the states come from, TD's fixed point is nearly as good as the best fit."""
    error, least = errors(P, r, gamma, Phi, xi)
    return at_most(error, least / (1 - gamma))


@about(
    "literature/off-policy-td/repaired",
    r"\|V - \Phi w_f\|_f^2 \le \frac{\min_w \|V - \Phi w\|_f^2}{1-\gamma}, \qquad "
    r"f = (1-\gamma)\, \xi\, (I - \gamma P)^{-1}",
    reading="Hallak, Tamar and Mannor, “Emphatic TD Bellman Operator is a Contraction” (2015), "
    "show that these weights give the modulus root gamma. The bound follows by Pythagoras. "
    "Features that are nearly dependent are left out.",
)
@claim(**SETTING)
def with_emphasis(P: Array, r: Array, gamma: Array, Phi: Array, xi: Array) -> Comparison:
    """With emphatic weights on the states, TD's fixed point is nearly as good as the best fit."""
    error, least = errors(P, r, gamma, Phi, emphasis(P, gamma, xi))
    return at_most(error, least / (1 - gamma))


@with_emphasis.twin
def on_policy_constant(P: Array, r: Array, gamma: Array, Phi: Array, xi: Array) -> Comparison:
    """The modulus is taken to be gamma, as it is on the policy's own states."""
    error, least = errors(P, r, gamma, Phi, emphasis(P, gamma, xi))
    return at_most(error, least / (1 - gamma**2))
