"""Exact eigenvalues of large matrices, and of those whose eigenvalues cluster."""

import numpy as np
import pytest
from flint import arb, fmpq_mat

from instances.arithmetic import Exact, lift, to_float
from instances.arithmetic.linalg import symmetric_eigenvalues
from instances.arithmetic.roots import complex_roots
from instances.errors import Undecided, Unresolved

pytestmark = pytest.mark.usefixtures("balls")


def symmetric(rng, size):
    entries = rng.integers(-9, 10, (size, size))
    return entries + entries.T


def clustered(entries, bits):
    return lift(np.eye(len(entries), dtype=int)) + lift(entries) / Exact(2**bits)


def characteristic(matrix):
    return fmpq_mat(*matrix.shape, [x.value for x in matrix.flat]).charpoly()


@pytest.mark.parametrize("scale", ["1", "1/1000000", "-1000000"])
def test_bisection_agrees_with_flint(rng, scale):
    matrix = lift(symmetric(rng, 12)) * Exact(scale)
    theirs = sorted((z.real for z, _ in characteristic(matrix).complex_roots()), key=Exact)
    for ours, other in zip(symmetric_eigenvalues(matrix), theirs, strict=True):
        assert ours.ball.overlaps(other)
        assert ours.ball.rel_accuracy_bits() > 240


def test_the_eigenvalues_of_a_path_are_cosines():
    path = np.eye(22, k=1, dtype=int) + np.eye(22, k=-1, dtype=int)
    for k, found in enumerate(symmetric_eigenvalues(lift(path))[::-1], 1):
        assert found.ball.overlaps(2 * (arb(k) / 23).cos_pi())


def test_a_tight_cluster_is_separated(rng):
    entries = symmetric(rng, 32)
    offsets = (symmetric_eigenvalues(clustered(entries, 150)) - 1) * Exact(2**150)
    assert to_float(offsets) == pytest.approx(np.linalg.eigvalsh(entries))


def test_a_cluster_beyond_the_precision_is_not_ordered(rng):
    with pytest.raises(Unresolved, match="too close"):
        symmetric_eigenvalues(clustered(symmetric(rng, 12), 400))


def test_a_tight_cluster_of_complex_roots_is_refused(rng):
    matrix = clustered(rng.integers(-9, 10, (32, 32)), 150)
    with pytest.raises(Undecided, match="32 eigenvalues nearly coincide"):
        complex_roots(characteristic(matrix), np.linalg.eigvals(to_float(matrix)))
