"""Solving x = b + M x, where M is a Markov matrix that leaks, or its transpose."""

import graphlib
from typing import Any, cast

import numpy as np
from flint import fmpq, fmpq_mat
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import bicgstab, splu

from instances.arithmetic import Array
from instances.processes.sparse.model import MAX_BITS, denominator_bits

_LARGEST_BLOCK = 400
_ALWAYS_FACTORED = 500
_RESTARTS = 4


class TooCostly(Exception):
    """The exact answer is too long, or too slow to find."""


def solve_in_floats(matrix: Any, right: Array, *, factored: bool = False) -> Array:
    """Solve x = right + matrix @ x, by iteration if it is large and otherwise by factoring.

    Iteration is quick on chains that mix, and those that do not usually factor sparsely.
    """
    system, scale = sparse.eye_array(len(right)) - matrix, abs(right).max()
    if len(right) > _ALWAYS_FACTORED and scale and not factored:
        with np.errstate(all="ignore"):
            # The first guess is dense, since a sparse residual makes the method break down.
            solution = np.linspace(0.5, 1, len(right))
            for _ in range(_RESTARTS):
                solution, _ = bicgstab(system, right / scale, solution, rtol=1e-14, maxiter=300)
                miss = abs(system @ solution - right / scale).max() / abs(solution).max()
                if miss <= 1e-13:
                    return cast(Array, scale * solution)
                if not miss < 1e-6:  # only a near miss, from rounding, is worth another try
                    break
    return cast(Array, splu(system.tocsc()).solve(right))


def solve_exactly(rows: Array, columns: Array, entries: Array, right: Array) -> Array:
    """Solve x = right + M x in fractions, one strong component at a time.

    M has `entries` at (`rows`, `columns`).
    """
    graph = sparse.coo_array((np.ones(len(rows)), (rows, columns)), shape=(len(right),) * 2)
    count, labels = connected_components(graph, connection="strong")
    if np.bincount(labels).max() > _LARGEST_BLOCK:
        raise TooCostly
    members: list[list[int]] = [[] for _ in range(count)]
    terms: list[list[tuple[int, int, Any]]] = [[] for _ in range(count)]
    needs: dict[int, set[int]] = {block: set() for block in range(count)}
    labels = labels.tolist()
    for index, block in enumerate(labels):
        members[block].append(index)
    for i, j, entry in zip(rows.tolist(), columns.tolist(), entries, strict=True):
        terms[labels[i]].append((i, j, entry))
        needs[labels[i]] |= {labels[j]} - {labels[i]}
    solution = right.copy()
    for block in graphlib.TopologicalSorter(needs).static_order():
        _solve_block(members[block], terms[block], solution)
    return solution


def _solve_block(members: list[int], terms: list[tuple[int, int, Any]], solution: Array) -> None:
    """Solve one component in place. Its members hold their right sides; what it needs is solved."""
    if len(members) == 1:  # most states of a chain without cycles, which need no matrix
        (index,) = members
        total = sum((x * solution[j] for _, j, x in terms if j != index), solution[index])
        solution[index] = total / (1 - sum(x for _, j, x in terms if j == index))
        if solution[index].height_bits() > MAX_BITS:
            raise TooCostly
        return
    size, position = len(members), {index: k for k, index in enumerate(members)}
    system = np.eye(size, dtype=int).astype(object) + fmpq(0)
    for i, j, entry in terms:
        if j in position:
            system[position[i], position[j]] -= entry
        else:
            solution[i] += entry * solution[j]
    if sum(map(denominator_bits, system)) > 2 * MAX_BITS:
        raise TooCostly
    right = fmpq_mat(size, 1, list(solution[members]))
    solved = fmpq_mat(size, size, list(system.flat)).solve(right).entries()
    if max(x.height_bits() for x in solved) > MAX_BITS:
        raise TooCostly
    solution[members] = solved
