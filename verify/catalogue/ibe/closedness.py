"""Lemma 3.1 at zero inherent Bellman error."""

from typing import Any

from instances import (
    BellmanCompleteMDPs,
    FeatureMDP,
    Policy,
    perturbed_linear_policy,
    softmax_policy,
)
from instances.arithmetic import Array
from instances.measures.closedness import linear_fit
from verify import Box, claim, equal, settings
from verify.claims import Comparison, about


def closed(model: FeatureMDP, pi: Policy) -> Comparison:
    """If any linear map fits exactly, the least-squares one does."""
    targets = model.next_features(pi)
    return equal(linear_fit(model, targets), targets).showing(
        features=model.features, transitions=model.mdp.transitions, policy=pi.probabilities
    )


@about(
    "ibe/lemma-3.1/closed",
    r"\varepsilon_{\mathsf{BE}} = 0 \implies \exists L:\ L^\top \phi_h(x,a)"
    r" = \mathbb{E}_{x'}\left[\phi_{h+1}(x', \pi_{h+1,w,\sigma}(x'))\right]",
    reading="The bound is read as 0 at zero error. Actions with the same feature share their "
    "probability, which Definition 2.1 read literally would count twice. The MDPs are Bellman "
    "complete but not linear, since on a linear MDP every policy would pass.",
)
@settings(budget=0.4)
@claim(model=BellmanCompleteMDPs(), w=Box(-4, 4, "H", "d"), sigma=Box(0.001, 4))
def perturbed_linear(model: FeatureMDP, w: Array, sigma: Any) -> Comparison:
    """The expected next feature of a perturbed linear policy is linear in the current feature."""
    return closed(model, perturbed_linear_policy(model.features, w, sigma))


@perturbed_linear.twin
def softmax(model: FeatureMDP, w: Array, sigma: Any) -> Comparison:
    """The same for the softmax policy at temperature sigma."""
    return closed(model, softmax_policy(model.features, w / sigma))
