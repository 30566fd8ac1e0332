"""Arrays of terms, some of whose axes have an open length.

Along a fixed axis there is a term for each entry. An open axis is a free index of the terms, which
is numbered from the right, as NumPy broadcasts.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from instances.arithmetic import Array
from instances.errors import Undecided
from verify.engine.checking.orders import counted, sort_for
from verify.engine.checking.terms import Term, index
from verify.engine.checking.theory import LOOPS, Relation, Theory
from verify.engine.graph.lengths import Length, opened
from verify.engine.graph.nodes import Shape
from verify.engine.graph.operations.shapes import broadcast

_MOST_CELLS = 2_000


def cells_of(shape: Shape) -> Shape:
    """Return the shape in which terms are held: that of the array, with 1 for each open axis."""
    cells = tuple(1 if opened(length) else length for length in shape)
    if math.prod(cells) > _MOST_CELLS or len(shape) >= -LOOPS:
        raise Undecided("its arrays are too large")
    return cells


def variables_of(theory: Theory, shape: Shape) -> dict[int, int]:
    """Return the free index of each open axis."""
    lengths = ((axis, opened(length)) for axis, length in enumerate(shape))
    return {axis: index(axis - len(shape), sort_for(theory, n)) for axis, n in lengths if n}


@dataclass(frozen=True, eq=False)
class Tensor:
    """An array of terms, with the shape that the claim sees."""

    theory: Theory
    shape: Shape
    cells: Array
    """Of terms. It has length 1 along each open axis."""

    @staticmethod
    def of(theory: Theory, shape: Shape, cell: Callable[[tuple[int, ...]], Term]) -> Tensor:
        """Return the array whose term at each place is what `cell` gives."""
        cells = np.empty(cells_of(shape), dtype=object)
        for at in np.ndindex(cells.shape):
            cells[at] = cell(at)
        theory.spend(cells.size)
        return Tensor(theory, shape, cells)

    @staticmethod
    def full(term: Term, shape: Shape = ()) -> Tensor:
        return Tensor.of(cast(Theory, term.algebra), shape, lambda _: term)

    @staticmethod
    def fresh(theory: Theory, kind: str, shape: Shape, outer: Iterable[int] = ()) -> Tensor:
        """Return an array of new atoms, which also depend on the steps of the loops around it."""
        variables = (*sorted(outer), *variables_of(theory, shape).values())
        family = len(theory.atoms)

        def cell(at: tuple[int, ...]) -> Term:
            term = theory.fresh(kind, variables)
            term.atom.detail = tuple(
                None if opened(n) else k for k, n in zip(at, shape, strict=True)
            )
            term.atom.family = family
            return term

        return Tensor.of(theory, shape, cell)

    @property
    def variables(self) -> dict[int, int]:
        return variables_of(self.theory, self.shape)

    @property
    def terms(self) -> list[Term]:
        return list(self.cells.flat)

    @property
    def outer(self) -> set[int]:
        """The steps of the loops that it depends on."""
        return {i for term in self.terms for i in term.free} - set(self.variables.values())

    @property
    def key(self) -> Hashable:
        return self.shape, tuple(term.key for term in self.terms)

    def mask(self, axes: Iterable[int] | None = None) -> Term:
        """Return 1 at the entries that these axes really have, and 0 at any other."""
        chosen = [pair for pair in self.variables.items() if axes is None or pair[0] in axes]
        masks = (counted(self.theory, cast(Length, self.shape[axis]), i) for axis, i in chosen)
        return math.prod(masks, start=self.theory.one)

    def map(self, function: Callable[..., Term], *others: Tensor) -> Tensor:
        """Apply a function entry by entry, to this array and to others that broadcast with it."""
        shape = broadcast(self.shape, *(other.shape for other in others))
        arrays = [np.broadcast_to(x.cells, cells_of(shape)) for x in (self, *others)]
        return Tensor.of(self.theory, shape, lambda at: function(*(x[at] for x in arrays)))

    def __add__(self, other: Tensor) -> Tensor:
        return self.map(operator.add, other)

    def __sub__(self, other: Tensor) -> Tensor:
        return self.map(operator.sub, other)

    def __mul__(self, other: Tensor) -> Tensor:
        return self.map(operator.mul, other)

    def __matmul__(self, other: Tensor) -> Tensor:
        return einsum("ij,jk->ik", self, other)

    def moved(self, shape: Shape, cells: Array, places: Mapping[int, int] | None = None) -> Tensor:
        """Return rearranged cells. The open axes keep their order, unless they are given places."""
        new = variables_of(self.theory, shape)
        if places is None:
            places = dict(zip(self.variables, new, strict=True))
        names = {self.variables[axis]: new[place] for axis, place in places.items()}
        cells = np.broadcast_to(np.asarray(cells, dtype=object), cells_of(shape))
        is_same = all(old == i for old, i in names.items())
        return Tensor.of(
            self.theory, shape, lambda at: cells[at] if is_same else cells[at].instance(names)
        )

    def reshaped(self, shape: Shape) -> Tensor:
        return self.moved(shape, self.cells.reshape(cells_of(shape)))

    def transposed(self, order: Sequence[int] = (1, 0)) -> Tensor:
        places = {axis: list(order).index(axis) for axis in self.variables}
        return self.moved(tuple(self.shape[k] for k in order), self.cells.transpose(order), places)

    def spread(self, shape: Shape) -> Tensor:
        """Return the array broadcast to a shape."""
        return Tensor(self.theory, shape, np.broadcast_to(self.cells, cells_of(shape)))

    def reduced(
        self,
        axes: Sequence[int],
        over_open: Callable[[Term, list[int], Term], Term],
        over_fixed: Callable[[list[Term]], Term],
    ) -> Tensor:
        """Reduce each term over its indices, under their mask; and then the terms of fixed axes."""
        over, mask = [i for axis, i in self.variables.items() if axis in axes], self.mask(axes)
        kept = [axis for axis in range(len(self.shape)) if axis not in axes]
        inner = self.map(lambda x: over_open(x, over, mask)) if over else self
        cells, shape = inner.cells.transpose([*kept, *axes]), tuple(self.shape[k] for k in kept)
        outer = Tensor.of(self.theory, shape, lambda at: over_fixed(list(np.ravel(cells[at]))))
        places = {axis: kept.index(axis) for axis in self.variables if axis in kept}
        return self.moved(shape, outer.cells, places)

    def summed(self, *axes: int) -> Tensor:
        return self.reduced(
            [axis % len(self.shape) for axis in axes],
            lambda x, over, mask: (x * mask).summed(*over),
            lambda terms: sum(terms, self.theory.zero),
        )

    def know(self, relation: Relation, rule: str, owners: Tensor | None = None) -> None:
        """Take a relation to zero as a fact of every entry, counted or not."""
        owner = owners.terms[0].atom if owners and owners.terms else None
        for term in self.terms:
            self.theory.know(term, relation, rule, owner)

    def determines(self, unknowns: Tensor, rule: str) -> None:
        """Take it as a fact that this is zero, which just one value of the unknowns achieves."""
        self.know("=", rule, unknowns)
        self.theory.systems.append((unknowns.terms, self.terms))

    def make_distributions(self, *, one_hot: bool = False) -> None:
        """Take it as a fact that these new atoms are distributions along the last axis."""
        length = opened(self.shape[-1])
        if length and length.offset:
            raise Undecided(f"it has distributions over {length} entries")
        for term in self.terms:
            term.atom.nonnegative, term.atom.high = True, 1
            if length:
                self.theory.make_simplex(term.atom, one_hot=one_hot)
        (self.summed(-1) - Tensor.full(self.theory.one)).know("=", "distribution", self)


def einsum(subscripts: str, *operands: Tensor) -> Tensor:
    """Return what `np.einsum` would, for subscripts with an arrow and no ellipsis."""
    given, wanted = subscripts.split("->")
    words = given.split(",")
    lengths = {
        k: n
        for word, x in zip(words, operands, strict=True)
        for k, n in zip(word, x.shape, strict=True)
    }
    letters = [*(k for k in lengths if k not in wanted), *wanted]

    def aligned(word: str, x: Tensor) -> Tensor:
        shape = tuple(lengths[k] if k in word else 1 for k in letters)
        cells = (
            np.einsum(f"{word}->{''.join(k for k in letters if k in word)}", x.cells)
            if word
            else x.cells
        )
        places = {axis: letters.index(word[axis]) for axis in x.variables}
        return x.moved(shape, np.asarray(cells, dtype=object).reshape(cells_of(shape)), places)

    product = functools.reduce(operator.mul, map(aligned, words, operands))
    return product.summed(*range(len(letters) - len(wanted)))


def identity(theory: Theory, length: int) -> Tensor:
    """Return the identity matrix, of a fixed or an open length."""
    shape = (length, length)
    if opened(length):
        return Tensor.full(
            theory.product([theory.delta(*variables_of(theory, shape).values())]), shape
        )
    return Tensor.of(theory, shape, lambda at: theory.constant(int(at[0] == at[1])))
