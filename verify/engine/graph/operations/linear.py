"""The operations of linear algebra, each on a matrix or on a stack of them."""

from collections.abc import Callable, Sequence

import numpy as np

from instances import arithmetic
from instances.arithmetic import Array, lift
from verify.engine.graph.nodes import Node, Params, Shape
from verify.engine.graph.operations.shapes import broadcast, same_length
from verify.engine.graph.operations.table import Form, Op, define


def cases_first(x: Array) -> Array:
    """Return a batch with its axis of cases in front, where NumPy's linear algebra wants it."""
    return x.transpose(x.ndim - 1, *range(x.ndim - 1))


def cases_last(x: Array) -> Array:
    """Return a batch with its axis of cases moved from the front to the end."""
    return np.ascontiguousarray(x.transpose(*range(1, x.ndim), 0))


def whole_batches(*arrays: Array) -> list[Array]:
    """Return the arrays with their cases first, and a constant repeated for each case."""
    count = max(x.shape[-1] for x in arrays)
    return [cases_first(np.broadcast_to(x, (*x.shape[:-1], count))) for x in arrays]


def _square(matrix: Node) -> Shape:
    """Return the shape of the stack that a square matrix lies in."""
    if len(matrix.shape) < 2:
        raise ValueError("linear algebra needs a matrix")
    same_length(*matrix.shape[-2:])
    return matrix.shape[:-2]


def _solution_shape(args: Sequence[Node], params: Params) -> Shape:
    a, b = args
    stack = broadcast(_square(a), b.shape[:-2])
    return (*stack, same_length(a.shape[-1], b.shape[-2]), b.shape[-1])


def _solve(node: Node, a: Array, b: Array) -> Array:
    a, b = (cases_first(x[(None,) * (len(node.shape) + 1 - x.ndim)]) for x in (a, b))
    try:
        return cases_last(np.linalg.solve(a, b))
    except np.linalg.LinAlgError:  # one singular case must not cost the others
        singular = (np.linalg.slogdet(a).sign == 0)[..., None, None]
        solved = np.linalg.solve(np.where(singular, np.eye(a.shape[-1]), a), b)
        return cases_last(np.where(singular, np.nan, solved))


def _on_finite_cases(function: Callable[[Array], Array]) -> Form:
    """Return the batched form of a function of matrices that raises at a NaN in any of them."""

    def floats(node: Node, a: Array) -> Array:
        finite = np.isfinite(a).all(axis=tuple(range(a.ndim - 1)))
        result = cases_last(function(cases_first(np.where(finite, a, 0))))
        return np.where(finite, result, np.nan)

    return floats


def _without_repeats(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """Return a costly function of a batch that works on equal cases once.

    The steps of a climb change one table each, so many of them share a matrix.
    """

    def once_each(cases: Array) -> Array:
        firsts: dict[bytes, int] = {}
        equals = [firsts.setdefault(x.tobytes(), k) for k, x in enumerate(cases)]
        distinct, places = np.unique(equals, return_inverse=True)
        return np.asarray(function(cases[distinct])[places])

    return once_each


def matrix_by_matrix(function: Callable[..., Array]) -> Form:
    """Return the exact form, on stacks, of a function that takes one matrix for each argument."""

    def exact(node: Node, *arrays: Array) -> Array:
        stack = np.broadcast_shapes(*(x.shape[:-2] for x in arrays))
        parts = [np.broadcast_to(x, stack + x.shape[-2:]) for x in arrays]
        result = np.empty(node.shape, dtype=object)
        for index in np.ndindex(stack):
            result[index] = function(*(part[index] for part in parts))
        return result

    return exact


# a is (..., n, n) and b is (..., n, k).
define(
    Op(
        name="solve",
        shape=_solution_shape,
        floats=_solve,
        exact=matrix_by_matrix(arithmetic.solve),
        source="$solve({}, {})",
        raises=True,
    )
)
define(
    Op(
        name="det",
        shape=lambda args, params: _square(args[0]),
        floats=lambda node, a: cases_last(np.linalg.det(cases_first(a))),
        exact=matrix_by_matrix(arithmetic.determinant),
        source="$det({})",
        spellings=("numpy.linalg.det", "scipy.linalg.det"),
    )
)
define(
    Op(
        name="pinv",
        shape=lambda args, params: (*args[0].shape[:-2], args[0].shape[-1], args[0].shape[-2]),
        floats=_on_finite_cases(_without_repeats(np.linalg.pinv)),
        exact=matrix_by_matrix(arithmetic.pseudo_inverse),
        source="$pinv({})",
        raises=True,
    )
)
define(
    Op(
        name="eigvalsh",
        shape=lambda args, params: (*_square(args[0]), args[0].shape[-1]),
        floats=_on_finite_cases(np.linalg.eigvalsh),
        exact=matrix_by_matrix(arithmetic.symmetric_eigenvalues),
        source="$eigvalsh({})",
        raises=True,
    )
)
define(
    Op(
        name="rank",
        shape=lambda args, params: args[0].shape[:-2],
        kind="index",
        floats=_on_finite_cases(np.linalg.matrix_rank),
        exact=matrix_by_matrix(lambda a: lift(arithmetic.rank(a))),
        source="$rank({})",
        raises=True,
    )
)
