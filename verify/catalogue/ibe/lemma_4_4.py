"""Lemma 4.4: Algorithm 3's estimate of a mean feature. Each tail is summed over every sample."""

from dataclasses import dataclass

import numpy as np

from instances.arithmetic import Array, Value, largest
from instances.domains import Composite, Domain
from instances.tails import Datasets, every_dataset
from verify import Ball, Box, Simplex, Size, assume, at_most, claim, example, with_probability
from verify.claims import Comparison, about


@dataclass(frozen=True)
class State:
    features: Array
    """(A, d)."""
    law: Array
    """Of the action. With two actions, a perturbed linear policy has any law that is not sure."""


def opposite(p: Value, d: int) -> State:
    """The features e_1 and -e_1."""
    return State(np.outer([1, -1], np.eye(d)[0]), np.array([p, 1 - p]))


def squared_errors(state: State, N: int) -> tuple[Datasets, Array]:
    """Return every sample of N draws, and the squared error of its mean in each coordinate."""
    samples = every_dataset(N, state.law)
    return samples, samples.mean(state.features - state.law @ state.features) ** 2


ANY_STATE: dict[str, Domain] = {
    "A": Size(2, 3),
    "d": Size(1, 3),
    "state": Composite(State, {"features": Ball("A", "d"), "law": Simplex("A")}),
    "delta": Box(0.0001, 0.9),
}
SUP_NORM = (
    r"\Pr\left(\sqrt d\,\|\hat\phi - \phi_h(x,\pi_h(x))\|_\infty \le \varepsilon_{\mathsf{apx}}"
    r"\right) \ge 1-\delta,\quad N = 2"
)
DRAWS = r"\varepsilon_{\mathsf{apx}}^{-2}\log(2d/\delta)"


@about(
    "ibe/lemma-4.4",
    r"\Pr\left(\|\hat\phi - \phi_h(x,\pi_h(x))\|_2 \le \varepsilon_{\mathsf{apx}}\right)"
    r" \ge 1-\delta,\quad N = 2" + DRAWS,
    reading="The accuracy is the one at which N is a whole number. The action may have any law.",
    note="The target is printed as the feature of pi_(h,w), without the noise.",
)
@claim(N=Size(2, 36), **ANY_STATE)
def lemma_4_4(state: State, d: int, N: int, delta: Array) -> Comparison:
    """The mean of N sampled features is close to its expectation."""
    assume(2 * np.log(2 * d / delta) < N)  # the accuracy is below 1
    samples, squares = squared_errors(state, N)
    accurate = at_most(squares.sum(axis=-1), 2 * np.log(2 * d / delta) / N)
    return with_probability(1 - delta, accurate, over=samples)


@lemma_4_4.twin
def a_quarter_of_the_draws(state: State, d: int, N: int, delta: Array) -> Comparison:
    """N is a quarter as large."""
    assume(np.log(2 * d / delta) / 2 < N)  # the accuracy is below 1
    samples, squares = squared_errors(state, N)
    accurate = at_most(squares.sum(axis=-1), np.log(2 * d / delta) / (2 * N))
    return with_probability(1 - delta, accurate, over=samples)


@about(
    "ibe/lemma-4.4/sup-norm",
    SUP_NORM + DRAWS,
    reading="The last inequality of the proof, at a state with the features e_1 and -e_1.",
    definitions="The state has two actions with the features $e_1$ and $-e_1$, and the policy "
    r"takes the first with chance $p$. $\hat\phi$ is the mean of $N$ draws, and "
    r"$\varepsilon_{\mathsf{apx}}^2 = 2\log(2d/\delta)/N$. The left side of the witness is the "
    "chance of failure.",
    expect="refuted",
    severity="slip",
    in_proof=True,
    consequence=r"Hoeffding's inequality at accuracy $\varepsilon_{\mathsf{apx}}/\sqrt d$ needs "
    "$d$ times as many draws, and so $d$ times the running time. Only this route needs them: "
    "we found no counterexample to Lemma 4.4 itself, and Theorem 4.1 survives either way.",
    answer="The authors may reply that the lemma's own bound, in the Euclidean norm, is true. Our "
    "search agrees; the printed route through the sup norm does not give it.",
)
@claim(N=Size(16, 48), d=Size(1, 4), p=Box(0.01, 0.99), delta=Box(0.0001, 0.9))
def sup_norm(p: Array, d: int, N: int, delta: Array) -> Comparison:
    """The proof's passage through the sup norm."""
    assume(2 * np.log(2 * d / delta) < N)  # the accuracy is below 1
    samples, squares = squared_errors(opposite(p, d), N)
    accurate = at_most(d * largest(squares, -1), 2 * np.log(2 * d / delta) / N)
    return with_probability(1 - delta, accurate, over=samples)


@about("ibe/lemma-4.4/sup-norm/repaired", SUP_NORM + "d" + DRAWS, ours=True)
@example(
    A=2, d=2, N=22, delta="1/20", **{"state.features": [[1, 0], [-1, 0]], "state.law": ["1/2"] * 2}
)
@claim(N=Size(2, 36), **ANY_STATE)
def sup_norm_repaired(state: State, d: int, N: int, delta: Array) -> Comparison:
    """The same with d times as many draws."""
    assume(2 * d * np.log(2 * d / delta) < N)  # the accuracy is below 1
    samples, squares = squared_errors(state, N)
    accurate = at_most(d * largest(squares, -1), 2 * d * np.log(2 * d / delta) / N)
    return with_probability(1 - delta, accurate, over=samples)


@sup_norm_repaired.twin
def range_of_one(state: State, d: int, N: int, delta: Array) -> Comparison:
    """Hoeffding's inequality is applied as if a coordinate lay in [0, 1], not [-1, 1]."""
    assume(d * np.log(2 * d / delta) / 2 < N)  # the accuracy is below 1
    samples, squares = squared_errors(state, N)
    accurate = at_most(d * largest(squares, -1), d * np.log(2 * d / delta) / (2 * N))
    return with_probability(1 - delta, accurate, over=samples)
