"""A change of basis after which floats can tell features apart.

The scores <phi, w> that features can give do not depend on how short a direction of theirs is, so
a cut-off on its length would change every measure that is defined by those scores.
"""

import numpy as np
from flint import fmpq, fmpq_mat

from instances.arithmetic import Array, Exact, entrywise, is_float, to_float
from instances.measures.spanner import independent_rows

_NOISE = 1e-14
"""In floats whose coordinates have one scale, a direction this short is taken for rounding."""
_WELL_CONDITIONED = 1e-5


def conditioned(vectors: Array) -> tuple[Array, Array]:
    """Return well-conditioned floats `vectors @ weights`, (m, k), and the weights, (d, k).

    The (m, d) vectors are floats or rationals. Where they are nearly dependent, the product is
    formed exactly, and the weights lie in their span.
    """
    floats = to_float(vectors)
    singular = np.linalg.svd(floats, compute_uv=False)
    clear = np.count_nonzero(singular > _WELL_CONDITIONED * singular[0])
    if clear == len(singular) or len(rows := _spanning_rows(vectors)) == clear:
        return floats, np.eye(vectors.shape[1])
    exact, weights = _matrix(vectors), _matrix(vectors[rows]).transpose()
    while True:
        scores = _floats(exact * weights)
        _, singular, right = np.linalg.svd(scores, full_matrices=False)
        if singular[-1] > _WELL_CONDITIONED * singular[0]:
            return scores, _floats(weights)
        weights *= _matrix(right.T / singular.clip(min=max(_NOISE * singular[0], 1e-300)))


def _spanning_rows(vectors: Array) -> list[int]:
    if is_float(vectors):
        scales = abs(vectors).max(axis=0)
        return independent_rows(vectors / np.where(scales > 0, scales, 1), _NOISE)
    echelon, rank = _matrix(vectors.T).rref()
    return [next(j for j, x in enumerate(row) if x) for row in echelon.tolist()[:rank]]


def _matrix(table: Array) -> fmpq_mat:
    entries = (x.value if isinstance(x, Exact) else fmpq(*x.as_integer_ratio()) for x in table.flat)
    return fmpq_mat(*table.shape, list(entries))


def _floats(matrix: fmpq_mat) -> Array:
    return to_float(entrywise(Exact, np.array(matrix.tolist(), dtype=object)))
