"""The claims of the stored run beside this file."""

import numpy as np

from verify import Box, Simplex, Size, at_most, claim, rate, up_to_a_constant


@claim(S=Size(2, 3), p=Simplex("S"), r=Box(0, 1, "S"))
def mean(p, r):
    return at_most(p @ r, r.max())


@mean.twin
def unweighted(p, r):
    return at_most(p @ r, r.mean())


@up_to_a_constant(gamma=Box(0, 0.99))
def horizon(gamma):
    return at_most(1 / (1 - gamma) ** 2, 1 / (1 - gamma))


@rate("n", [10, 100, 1000], slope=-0.5, level=np.sqrt)
def root(n, _, rng):
    return (1 + rng.random()) / np.sqrt(n)
