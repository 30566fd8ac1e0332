"""Lemma 3.1 at zero inherent Bellman error, and the map L that its proof builds."""

from instances import (
    BellmanCompleteMDPs,
    FeatureMDP,
    Policy,
    perturbed_linear_policy,
    softmax_policy,
)
from instances.arithmetic import Array, Value, largest, like
from instances.measures.closedness import backup_maps, linear_fit
from verify import Box, Integers, Size, claim, equal, settings
from verify.claims import Comparison, about


def fitted(model: FeatureMDP, pi: Policy) -> tuple[Array, Array, dict[str, Array]]:
    """Return the linear fit of the expected next features, those, and the tables for a witness.

    If any linear map fits exactly, the least-squares one does.
    """
    targets = model.next_features(pi)
    tables = {"features": model.features, "transitions": model.mdp.transitions}
    return linear_fit(model, targets), targets, tables | {"policy": pi.probabilities}


@about(
    "ibe/lemma-3.1/closed",
    r"\varepsilon_{\mathsf{BE}} = 0 \implies \exists L:\ L^\top \phi_h(x,a)"
    r" = \mathbb{E}_{x'}\left[\phi_{h+1}(x', \pi_{h+1,w,\sigma}(x'))\right]",
    reading="The bound is read as 0 at zero error. Actions with the same feature share their "
    "probability, which Definition 2.1 read literally would count twice. The MDPs are Bellman "
    "complete but not linear, since on a linear MDP every policy would pass.",
    uses=["ibe/eq-11", "ibe/eq-12"],
)
@claim(model=BellmanCompleteMDPs(), w=Box(-4, 4, "H", "d"), sigma=Box(0.001, 4))
def perturbed_linear(model: FeatureMDP, w: Array, sigma: Array) -> Comparison:
    """The expected next feature of a perturbed linear policy is linear in the current feature."""
    linear, expected, tables = fitted(model, perturbed_linear_policy(model.features, w, sigma))
    return equal(linear, expected).showing(**tables)


@perturbed_linear.twin
def softmax(model: FeatureMDP, w: Array, sigma: Array) -> Comparison:
    """The same for the softmax policy at temperature sigma."""
    linear, expected, tables = fitted(model, softmax_policy(model.features, w / sigma))
    return equal(linear, expected).showing(**tables)


@about(
    "ibe/lemma-3.1/closed/no-noise",
    r"\varepsilon_{\mathsf{BE}} = 0 \implies \exists L:\ L^\top \phi_h(x,a)"
    r" = \mathbb{E}_{x'}\left[\phi_{h+1}(x', \pi_{h+1,w,0}(x'))\right]",
    reading="The special case of linear policies that Sections 1.2 and 4 announce. Ties are "
    "broken by the limit of small noise, as in Definition 2.1; the weights are whole, so that "
    "ties occur.",
    uses=["ibe/lemma-3.1/closed"],
)
@settings(exact_only=True, budget=0.25)
@claim(
    H=Size(2, 3), J=Size(2, 2), d=Size(2, 3), model=BellmanCompleteMDPs(), w=Integers(-1, 1, "d")
)
def without_noise(model: FeatureMDP, w: Array) -> Comparison:
    """The expected next feature of a linear policy is linear in the current feature."""
    linear, expected, tables = fitted(model, perturbed_linear_policy(model.features, w, 0))
    return equal(linear, expected).showing(**tables)


@without_noise.twin
def ties_shared_equally(model: FeatureMDP, w: Array) -> Comparison:
    """Every best action is as likely as any other."""
    scores = model.features @ w
    best = like(scores, (scores == largest(scores, -1)[..., None]).astype(int))
    linear, expected, tables = fitted(model, Policy(best / best.sum(axis=-1, keepdims=True)))
    return equal(linear, expected).showing(**tables)


def maps(model: FeatureMDP, w: Array, sigma: Value) -> Array:
    return backup_maps(model, perturbed_linear_policy(model.features, w, sigma))


@about(
    "ibe/lemma-3.1/map",
    r"\pi_{h+1,w,\sigma} = \pi_{h+1,w',\sigma'} \implies L_{h,w,\sigma} = L_{h,w',\sigma'}",
    reading="L is that of Eq 10, and the two policies agree because (w', sigma') = c (w, sigma).",
    uses=["ibe/eq-11"],
)
@claim(
    H=Size(2, 3),
    J=Size(2, 2),
    d=Size(2, 3),
    model=BellmanCompleteMDPs(jitter=0.25),
    w=Box(-2, 2, "d"),
    sigma=Box(0.1, 2),
    c=Box(0.1, 4),
)
def same_policy(model: FeatureMDP, w: Array, sigma: Array, c: Array) -> Comparison:
    """The map depends on the policy alone."""
    return equal(maps(model, w, sigma), maps(model, c * w, c * sigma))


@same_policy.twin
def same_direction(model: FeatureMDP, w: Array, sigma: Array, c: Array) -> Comparison:
    """It depends on the direction of w alone, as it would without noise."""
    return equal(maps(model, w, sigma), maps(model, c * w, sigma))
