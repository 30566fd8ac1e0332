"""A layered drawing of a directed graph, after Sugiyama: layers, then orders, then positions."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate, combinations, pairwise
from statistics import fmean

Edge = tuple[str, str]
"""From a node to one that is drawn below it."""
_Links = dict[Hashable, list[Hashable]]

_MOST_IN_A_LAYER = 8
_GAP = 14
_SWEEPS = 8


@dataclass(frozen=True)
class Layout:
    places: dict[str, tuple[float, int]]
    """The centre and the layer of each node."""
    routes: dict[Edge, list[tuple[float, int]]]
    """Where an edge meets each layer, from the top. Edges that others imply are left out."""
    width: float
    layers: int


def lay_out(widths: Mapping[str, float], edges: Iterable[Edge]) -> Layout:
    """Place nodes of these widths in layers, and route the edges between them."""
    kept = _essential(widths, edges)
    depth = _depths(widths, kept)
    layers: list[list[Hashable]] = [[] for _ in range(max(depth.values()) + 1)]
    for node in widths:
        layers[depth[node]].append(node)
    # Long edges out of one node run as one line, until each turns off.
    paths: dict[Edge, list[Hashable]] = {
        (a, b): [a, *((a, d) for d in range(depth[a] + 1, depth[b])), b] for a, b in kept
    }
    above: _Links = {}
    below: _Links = {}
    for (start, _), path in paths.items():
        for level, (upper, lower) in enumerate(pairwise(path), depth[start] + 1):
            if lower not in layers[level]:
                layers[level].append(lower)
            if lower not in below.setdefault(upper, []):
                below[upper].append(lower)
                above.setdefault(lower, []).append(upper)
    room = {n: (widths[n] if isinstance(n, str) else 0) + _GAP for layer in layers for n in layer}
    x = _positions(_untangled(layers, above, below), room, above, below)
    return Layout(
        places={node: (x[node], depth[node]) for node in widths},
        routes={
            edge: [(x[node], level) for level, node in enumerate(path, depth[edge[0]])]
            for edge, path in paths.items()
        },
        width=max(x[node] + room[node] / 2 for node in x),
        layers=len(layers),
    )


def _essential(nodes: Iterable[str], edges: Iterable[Edge]) -> list[Edge]:
    """Drop the edges that would close a cycle, and those that a longer path implies."""
    reach: dict[str, set[str]] = {node: set() for node in nodes}
    acyclic = []
    for a, b in dict.fromkeys(edges):
        if a != b and a not in reach[b]:
            acyclic.append((a, b))
            for node, reached in reach.items():
                if node == a or a in reached:
                    reached |= {b} | reach[b]
    return [(a, b) for a, b in acyclic if not any(b in reach[c] for c in reach[a])]


def _depths(nodes: Iterable[str], edges: list[Edge]) -> dict[str, int]:
    """Each node goes in the first layer with room below all that lead to it."""
    parents = {node: [a for a, b in edges if b == node] for node in nodes}
    has_children = {a for a, _ in edges}
    depth: dict[str, int] = {}
    filled: Counter[int] = Counter()
    while ready := [n for n in parents if n not in depth and all(p in depth for p in parents[n])]:
        first = {n: max((depth[p] + 1 for p in parents[n]), default=0) for n in ready}
        node = min(ready, key=lambda n: (n not in has_children, first[n]))
        depth[node] = first[node]
        while filled[depth[node]] >= _MOST_IN_A_LAYER:
            depth[node] += 1
        filled[depth[node]] += 1
    return depth


def _untangled(layers: list[list[Hashable]], above: _Links, below: _Links) -> list[list[Hashable]]:
    """The order with the fewest crossings that sorting by neighbours' mean rank comes across."""
    rank = {node: i / len(layer) for layer in layers for i, node in enumerate(layer)}
    tried = []
    for sweep in range(_SWEEPS):
        links, ordered = (below, layers[::-1]) if sweep % 2 else (above, layers)
        for layer in ordered:
            mean = {node: fmean(rank[n] for n in links.get(node, [node])) for node in layer}
            layer.sort(key=mean.__getitem__)
            rank |= {node: (i + 0.5) / len(layer) for i, node in enumerate(layer)}
        crossings = sum(
            rank[c] > rank[d]
            for layer in layers
            for a, b in combinations(layer, 2)
            for c in below.get(a, ())
            for d in below.get(b, ())
        )
        tried.append((crossings, [list(layer) for layer in layers]))
    return min(tried, key=lambda pair: pair[0])[1]


def _positions(
    layers: list[list[Hashable]], room: Mapping[Hashable, float], above: _Links, below: _Links
) -> dict[Hashable, float]:
    """Each node as near to its neighbours as the widest layer's width allows."""
    width = max(sum(room[node] for node in layer) for layer in layers)
    x: dict[Hashable, float] = dict.fromkeys(room, width / 2)
    for layer in [*layers, *layers[::-1]] * _SWEEPS:
        ends = list(accumulate(room[node] for node in layer))
        packed = [end - room[node] / 2 for node, end in zip(layer, ends, strict=True)]
        near = ([*above.get(node, ()), *below.get(node, ())] or [node] for node in layer)
        wanted = [fmean(x[n] for n in nodes) - at for nodes, at in zip(near, packed, strict=True)]
        for node, at, shift in zip(layer, packed, _rising(wanted), strict=True):
            x[node] = at + min(max(shift, 0), width - ends[-1])
    return x


def _rising(values: list[float]) -> list[float]:
    """The nearest sequence that never falls. SciPy has this, but takes long to import."""
    blocks: list[list[float]] = []
    for value in values:
        blocks.append([value])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    return [fmean(block) for block in blocks for _ in block]
