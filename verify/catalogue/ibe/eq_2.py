"""The toy of Eq 2, in Section 1.2."""

from typing import Any

import numpy as np

from instances import MDP, FeatureMDP, Policy, perturbed_linear_policy
from instances.arithmetic import Array, Value, largest, table
from instances.arithmetic.gaussian import normal_sign
from instances.measures import inherent_bellman_error
from instances.processes.features import norm
from verify import Box, at_most, claim, equal
from verify.claims import Comparison, Conclusion, about

EPS = Box(0.001, 1)


def toy(eps: Value) -> FeatureMDP:
    """The two first actions look alike. One leads to x_2, and the other to x_2'."""
    second = [[(s, 1 + side * s * eps / 2) for s in (1, -1)] for side in (-1, 1)]
    apart = np.array([[np.eye(2)] * 2])
    return FeatureMDP(MDP(apart, np.zeros((2, 2, 2), dtype=int)), [[[(0, 1)] * 2] * 2, second])


def mean_features(eps: Value, sigma: Value) -> Any:
    """At x_2 and x_2', of the policy that follows the known direction (0, 1)."""
    model = toy(eps)
    return model.expected_features(perturbed_linear_policy(model.features, [0, 1], sigma))[1]


def loss(eps: Value, sigma: Value) -> Any:
    """Against the uniform policy, at the worse state and the worse of the two reward vectors."""
    uniform = toy(eps).expected_features(Policy.uniform(2, 2, 2))[1]
    return largest((uniform - mean_features(eps, sigma)) @ np.array([[1, -1], [1, 1]]))


@about(
    "ibe/eq-2",
    r"\phi_2(x_2,\hat\pi^{\mathsf{naive}}) = (-1, 1 + \varepsilon_{\mathsf{BE}}/2),\quad"
    r"\phi_2(x_2',\hat\pi^{\mathsf{naive}}) = (1, 1 + \varepsilon_{\mathsf{BE}}/2),\quad"
    r" V^{\pi^\star} - V^{\hat\pi^{\mathsf{naive}}} = 1 - \varepsilon_{\mathsf{BE}}/2",
    reading="The text's Omega(1) is made exact. The toy is not normalised, so its inherent Bellman "
    "error is that of the transitions, in the worst case that look-alike actions lead apart.",
    note=r"The suboptimality is printed as $-\Omega(1)$, where $\Omega(1)$ is meant.",
)
@claim(eps=EPS)
def eq_2(eps: Array) -> Conclusion:
    """A shift of eps in the features costs the naive linear policy a constant."""
    model = toy(eps)
    return (
        at_most(norm(model.features[1, 0] - model.features[1, 1]), eps),
        at_most(inherent_bellman_error(model).value, eps),
        equal(model.expected_features(Policy.uniform(2, 2, 2))[1], np.array([0, 1])),
        equal(mean_features(eps, 0), table([(-1, 1 + eps / 2), (1, 1 + eps / 2)])),
        equal(loss(eps, 0), 1 - eps / 2),
    )


@eq_2.twin
def with_noise(eps: Any) -> Comparison:
    """The policy with noise eps loses as much."""
    return equal(loss(eps, eps), 1 - eps / 2)


@about(
    "ibe/eq-2/perturbed",
    r"V^{\pi^\star} - V^{\pi_{(0,1),\sigma}} = \left(2\Phi\left(\frac{\varepsilon}"
    r"{\sigma\sqrt{4+\varepsilon^2}}\right) - 1\right)\left(1 - \frac\varepsilon2\right)",
    ours=True,
)
@claim(eps=EPS, sigma=Box(0.001, 4))
def perturbed(eps: Array, sigma: Array) -> Comparison:
    """With noise sigma the loss is about eps / sigma."""
    return equal(loss(eps, sigma), normal_sign(eps / (sigma * np.sqrt(4 + eps**2))) * (1 - eps / 2))


@perturbed.twin
def noise_in_one_coordinate(eps: Array, sigma: Array) -> Comparison:
    """The noise in the second coordinate is left out."""
    return equal(loss(eps, sigma), normal_sign(eps / (2 * sigma)) * (1 - eps / 2))
