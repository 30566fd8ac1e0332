"""A graph as polynomials: one symbol for each free entry of its inputs."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np

from instances.arithmetic import Array, Exact, Polynomial, Ring, entrywise, lift
from instances.arithmetic.tape import refuse
from instances.domains import Case, Sizes, Space
from verify.engine.graph.exactly import evaluate, exact_value
from verify.engine.graph.nodes import Graph, Node, fold
from verify.engine.graph.operations import TABLE

_ENTRIES_READ = 64
"""Of each side, at each point behind a proof."""


class Polynomials:
    """The general inputs of one shape, and what a graph computes from them."""

    def __init__(self, space: Space, sizes: Sizes, work: int) -> None:
        self.sizes = sizes
        # The spare symbols stand for the values of arbitrary functions, or an induction's state.
        self.ring = Ring(3 * space.entries(sizes) + len(sizes), work=work)
        general = space.symbols(self.ring, sizes)
        self._tables: dict[str, Array] = {name: general[name] for name in space.tables}
        self._curves: list[tuple[Node, Array]] = []

    def sides_of(self, graph: Graph) -> list[Array]:
        """Return the sides of the conclusions. Raises `Undecided` unless every step is polynomial.

        Steps that the sides do not need count too: one of them might divide by zero.
        """
        if any(node.varies for node in (*graph.hypotheses, *graph.required)):
            refuse("it has a hypothesis on its entries, which polynomials cannot use")
        values = fold([*graph.executed, *graph.sides], self._value)
        return [values[side] for side in graph.sides]

    def _value(self, node: Node, values: Sequence[Array]) -> Array:
        if node.op == "input":
            name = str(node.params[0])
            return self._tables[name] if name in self._tables else self.ring.symbols(node.shape)
        if node.op == "curve":  # nothing is known of it, so each argument gets its own symbol
            symbols = entrywise(lambda u: self.ring.symbol((node.args[0], repr(u))), values[1])
            self._curves.append((node, np.asarray(symbols, dtype=object)))
            return self._curves[-1][1]
        if node.varies and not TABLE[node.op].polynomial:
            refuse("the claim is not a polynomial in its inputs")
        return exact_value(node, values)

    def at(self, case: Case, sides: Iterable[Array]) -> list[Array]:
        """Return the values of some entries of the sides at a case, and None for the others."""
        curves = evaluate([node for node, _ in self._curves], case)
        pairs = [(symbols, lift(case[name])) for name, symbols in self._tables.items()]
        pairs += [(symbols, curves[node]) for node, symbols in self._curves]
        given = {
            id(symbol): value
            for symbols, values in pairs
            for symbol, value in zip(symbols.flat, np.ravel(values), strict=True)
        }
        point = [given.get(id(symbol), Exact(0)) for symbol in self.ring.issued]
        return list(map(functools.partial(_some_entries, point), sides))


def _some_entries(point: Sequence[Exact], side: Array) -> Array:
    numbers = np.full(side.shape, None)
    for index in np.linspace(0, side.size - 1, min(side.size, _ENTRIES_READ), dtype=int):
        entry = side.flat[index]
        numbers.flat[index] = entry.at(point) if isinstance(entry, Polynomial) else entry
    return numbers
