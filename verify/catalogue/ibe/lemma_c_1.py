"""Lemma C.1, on the MDP of its proof."""

from typing import Any

import numpy as np

from instances import FeatureMDP, perturbed_linear_policy, softmax_policy
from instances.arithmetic import Array, largest
from instances.families.softmax_example import softmax_example
from instances.measures.closedness import greedy_backup, linear_fit
from verify import Box, at_least, claim, equal, settings
from verify.claims import Comparison, Conclusion, about


def residual(model: FeatureMDP, targets: Array) -> Any:
    """Both states have the feature 1 at the first step, so the best fit is their midpoint."""
    return largest(abs(linear_fit(model, targets) - targets))


@about(
    "ibe/lemma-c.1",
    r"\varepsilon_{\mathsf{BE}} = 0,\quad \min_t \max_{x,a} \left|\langle\phi_1(x,a), t\rangle"
    r" - \mathbb{E}_{x'}[\phi_2(x', \pi^{\mathsf{soft}}_2[1,1])]\right| \ge 0.149",
    reading="The lemma says that such an MDP exists; this checks the one in its proof, with the "
    "size of the failure. Both states count at the first step, as the supremum in "
    "Definition C.2 has it.",
    uses=["ibe/lemma-c.1/printed-values/repaired"],
)
@settings(exact_only=True)
@claim(theta=Box(-1, 1, 1))
def lemma_c_1(theta: Array) -> Conclusion:
    """A linear Bellman complete MDP on which softmax policies are not closed."""
    model = softmax_example()
    backup, pi = greedy_backup(model, theta), softmax_policy(model.features, [1])
    return (
        equal(linear_fit(model, backup), backup),
        at_least(residual(model, model.next_features(pi)), 0.149),
    )


@lemma_c_1.twin
def perturbed_linear_policy_fails_too() -> Comparison:
    """The same MDP also defeats the perturbed linear policy."""
    model = softmax_example()
    pi = perturbed_linear_policy(model.features, [1], 1)
    return at_least(residual(model, model.next_features(pi)), 0.149)


def mean_features() -> Any:
    model = softmax_example()
    return model.expected_features(softmax_policy(model.features, [1]))[1, :, 0]


@about(
    "ibe/lemma-c.1/printed-values",
    r"\phi_2(\mathfrak{s}_1, \pi_2) = \frac{e - e^{-1}}{e + 1 + e^{-1}},\quad"
    r" \phi_2(\mathfrak{s}_2, \pi_2) = \frac{2e}{2e + e^{-1}}",
    reading="The policy is the softmax at w = eta = 1, with all three actions.",
    definitions=r"The three actions have the features $(1,0,-1)$ at $\mathfrak s_1$ and "
    r"$(1,1,-1)$ at $\mathfrak s_2$, and $\pi_2$ takes each in proportion to the exponential of "
    "its feature.",
    expect="refuted",
    severity="slip",
    in_proof=True,
    consequence="The second value leaves the third action, whose feature is -1, out of its "
    "numerator. Lemma C.1 survives: the repaired values still differ.",
    answer="The authors may reply that the lemma needs only that the two values differ. They do, "
    "at 0.575 and 0.873; the second is printed as 0.937.",
)
@claim()
def printed_values() -> Comparison:
    """The two mean features, as the proof of Lemma C.1 prints them."""
    e = np.exp(1)
    return equal(mean_features(), [(e - 1 / e) / (e + 1 + 1 / e), 2 * e / (2 * e + 1 / e)])


@about(
    "ibe/lemma-c.1/printed-values/repaired",
    r"\phi_2(\mathfrak{s}_1, \pi_2) = \frac{e - e^{-1}}{e + 1 + e^{-1}},\quad"
    r" \phi_2(\mathfrak{s}_2, \pi_2) = \frac{2e - e^{-1}}{2e + e^{-1}}",
    ours=True,
)
@claim()
def repaired_values() -> Comparison:
    """The two mean features, with the third action counted."""
    e = np.exp(1)
    return equal(
        mean_features(), [(e - 1 / e) / (e + 1 + 1 / e), (2 * e - 1 / e) / (2 * e + 1 / e)]
    )


@repaired_values.twin
def duplicates_merged() -> Comparison:
    """The two actions with feature 1 count once."""
    e = np.exp(1)
    return equal(mean_features(), [(e - 1 / e) / (e + 1 + 1 / e), (e - 1 / e) / (e + 1 / e)])
