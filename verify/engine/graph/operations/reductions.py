"""The operations along axes: sums, extremes, running totals, sorting and `einsum`."""

from collections.abc import Callable, Sequence
from typing import Literal, cast

import numpy as np

from instances.arithmetic import Array, largest, smallest
from verify.engine.graph.lengths import shortest
from verify.engine.graph.nodes import Kind, Node, Params, Shape
from verify.engine.graph.operations.shapes import of_first, same_length, without_axes
from verify.engine.graph.operations.table import Op, define


def _of_some_entries(args: Sequence[Node], params: Params) -> Shape:
    if any(shortest(dim) == 0 for axis, dim in enumerate(args[0].shape) if axis in params):
        raise ValueError("an empty array has no greatest or least entry")
    return without_axes(args, params)


def _reduction(name: str, ufunc: np.ufunc, exact: Callable[..., Array] | None = None) -> None:
    """Define a reduction. Those with an `exact` form are extremes, which balls have unordered."""
    define(
        Op(
            name=name,
            shape=_of_some_entries if exact else without_axes,
            kind="first",
            floats=lambda node, x: ufunc.reduce(x, node.params),
            exact=(lambda node, x: exact(x, node.params)) if exact else None,
            source=lambda node, x: f"np.{name}({x}, axis={_axes(node)})",
            polynomial=name in ("sum", "prod"),
        )
    )


def _axes(node: Node) -> object:
    return node.params[0] if len(node.params) == 1 else node.params


def _along_one_axis(name: str, kind: Kind | Literal["first"], *, keeps_it: bool) -> None:
    function = getattr(np, name)

    def floats(node: Node, x: Array) -> Array:
        result = function(x, node.params[0])
        as_floats = kind == "index" and x.dtype != object
        return cast(Array, result.astype(float) if as_floats else result)

    define(
        Op(
            name=name,
            shape=of_first if keeps_it else _of_some_entries,
            kind=kind,
            floats=floats,
            source=lambda node, x: f"np.{name}({x}, axis={node.params[0]})",
            polynomial=name.startswith("cum"),
        )
    )


_reduction("sum", np.add)
_reduction("prod", np.multiply)
_reduction("all", np.logical_and)
_reduction("any", np.logical_or)
_reduction("max", np.maximum, largest)
_reduction("min", np.minimum, smallest)

_along_one_axis("argmax", "index", keeps_it=False)
_along_one_axis("argmin", "index", keeps_it=False)
_along_one_axis("sort", "first", keeps_it=True)
_along_one_axis("cumsum", "first", keeps_it=True)
_along_one_axis("cumprod", "first", keeps_it=True)


def _einsum_shape(args: Sequence[Node], params: Params) -> Shape:
    given, wanted = str(params[0]).split("->")
    dims: dict[str, int] = {}
    for letters, arg in zip(given.split(","), args, strict=True):
        if len(letters) != len(arg.shape):
            raise ValueError(f"{letters!r} does not name {len(arg.shape)} axes")
        for letter, dim in zip(letters, arg.shape, strict=True):
            same_length(dims.setdefault(letter, dim), dim)
    return tuple(dims[letter] for letter in wanted)


def _einsum(node: Node, *arrays: Array) -> Array:
    subscripts = str(node.params[0]).replace(",", "...,").replace("->", "...->") + "..."
    return np.asarray(np.einsum(subscripts, *arrays))


# Also `@`, `dot`, `outer` and `trace`. Its subscripts have no ellipsis, and each has one length.
define(
    Op(
        name="einsum",
        shape=_einsum_shape,
        kind="widest",
        floats=_einsum,
        source=lambda node, *texts: f'np.einsum("{node.params[0]}", {", ".join(texts)})',
        polynomial=True,
    )
)
