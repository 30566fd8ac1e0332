"""The dependency graph of a proof: which boxes and lines it has, and where they go."""

import textwrap
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from verify.claims.results import Result
from verify.claims.theorems import Proofs, Theorem, fails, is_under, leading
from verify.report import conclusions
from verify.report.layout import Edge, Layout, lay_out
from verify.report.outline import Section, in_words, is_by_construction, label
from verify.report.store import file_stem

_BOX = 44
_LEAST_GAP = 24
_MARGIN = 4
_LETTER = 7.2
_SMALL_LETTER = 5.6
_LONGEST = 24
_MOST_TOGETHER = 20
"""More of a draft's statements are not drawn in one graph, unless a theorem rests on them."""
_WORDS = {
    "repaired": "fails; repaired", "slip": "a slip; repaired", "given": "by construction",
    "theorem-stands": "stands", "theorem-repaired": "stands", "theorem-changed": "needs a repair",
    "theorem-doubtful": "in doubt", "theorem-fails": "fails", "theorem-restated": "fails; repaired",
    "theorem-untested": "by construction", "theorem-unchecked": "not yet checked",
    "theorem-waiting": "rests on unchecked", "theorem-outdated": "out of date",
    "stub": "not yet checked", "outdated": "out of date",
}  # fmt: skip


class Caption(NamedTuple):
    """What a box shows, and the claim to which it leads."""

    target: Result
    state: str
    words: str


@dataclass(frozen=True)
class Node:
    name: str
    target: Result
    """Its weakest claim."""
    claims: int
    state: str
    words: str
    rests_on_a_failure: bool
    x: float
    y: float
    width: float
    height: float = _BOX


@dataclass(frozen=True)
class Line:
    path: str
    carries_a_failure: bool
    is_open: bool
    """It leads from a statement that is unchecked or out of date."""


@dataclass(frozen=True)
class Graph:
    id: str
    title: str
    theorem: Theorem | None
    nodes: list[Node]
    lines: list[Line]
    width: float
    height: float

    @property
    def file(self) -> str:
        """Its path in the report's folder."""
        return f"figures/{file_stem(self.id)}--proof.svg"


def graphs(section: Section, proofs: Proofs) -> list[Graph]:
    """Draw a graph for each main theorem; without any, one of the claims that name each other.

    A draft has more, of the statements that no main theorem rests on. A theorem of a draft
    that rests on nothing is among those.
    """

    def of_one(name: str, theorem: Theorem | None, results: list[Result]) -> Graph:
        return _graph(name, label(name, proofs.headings), theorem, results, proofs)

    theorems = [theorem for theorem in proofs.theorems(section.main) if theorem.own]
    if section.draft:
        theorems = [t for t in theorems if len(_boxes(t.support, t.id, proofs)) > 1]
    found = [of_one(theorem.id, theorem, theorem.support) for theorem in theorems]
    if section.draft:
        drawn = {result.id for theorem in theorems for result in theorem.support}
        others = [result for result in section.results if result.id not in drawn]
        tops = [r for r in others if r.id in section.numbered and not proofs.users(r)]
        for top in filter(proofs.used_by, tops if len(others) > _MOST_TOGETHER else ()):
            support = proofs.support([top])
            found.append(of_one(top.id, None, support))
            drawn |= {result.id for result in support}
        others = [result for result in others if result.id not in drawn]
    else:
        others = [result for result in section.results if not found and proofs.used_by(result)]
    if linked := proofs.support(others):
        title = "The other statements" if found else "The statements"
        found.append(_graph(section.name, title, None, linked, proofs))
    return found


def _boxes(results: list[Result], root: str | None, proofs: Proofs) -> dict[str, list[Result]]:
    """A box for each statement, and for each step of the root that fails or is linked to others."""
    named = {name for result in results for name in result.uses}
    boxes: dict[str, list[Result]] = {root: []} if root else {}
    steps = {
        leading(result.id, root.count("/") + 2)
        for result in results
        if root and not proofs.printed(result)
        if fails(result) or result.id in named or (result.uses and not result.rate)
    }
    for result in results:
        key = leading(result.id, 2)
        if root and is_under(result.id, root):
            step = leading(result.id, root.count("/") + 2)
            key = step if step in steps else root
        boxes.setdefault(key, []).append(result)
    return boxes


def _edges(boxes: dict[str, list[Result]], root: str | None, proofs: Proofs) -> list[Edge]:
    box_of = {result.id: key for key, results in boxes.items() for result in results}
    steps = [(root, key) for key in boxes if root and key != root and is_under(key, root)]
    return steps + [
        (key, box_of[used.id])
        for key, results in boxes.items()
        for result in results
        for used in proofs.used_by(result)
        if box_of[used.id] not in (key, root)  # a line to the root would close a cycle
    ]


def _name(key: str, root: str | None, proofs: Proofs) -> str:
    is_step = root is not None and key != root and is_under(key, root)
    name = in_words(key.rpartition("/")[2]) if is_step else label(key, proofs.headings)
    return textwrap.wrap(name, _LONGEST - 1)[0] + "…" if len(name.strip()) > _LONGEST else name


def _caption(key: str, results: list[Result], proofs: Proofs) -> Caption:
    """Caption a box by its weakest claim, unless all that fails in it is a step of a proof."""
    counted = [result for result in results if not is_by_construction(result)]
    if not counted:
        return Caption(results[0], "given", _WORDS["given"])
    failed = [result for result in counted if fails(result)]
    is_a_statement = key.count("/") < 2
    steps = [result for result in failed if is_a_statement and proofs.spares(result, key)]
    aside = {r.id for step in steps for r in (step, proofs.repair(step)) if r and r.as_expected}
    own = [r for r in counted if r.id not in aside and r not in steps]
    weakest = proofs.weakest(own) if own else None
    if steps and (weakest is None or weakest.verdict.stands):
        step = proofs.weakest(steps)
        fate = "a step repaired" if proofs.is_repaired(step) else "a step fails"
        if weakest is None:
            return Caption(step, "step", fate)
        return Caption(step, weakest.verdict.value, f"{weakest.verdict}; {fate}")
    assert weakest is not None
    if weakest.is_stub or weakest.is_out_of_date:
        state = "stub" if weakest.is_stub else "outdated"
    elif (state := proofs.state(weakest)) == "repaired":
        graver = [r for r in own if fails(r) and proofs.severity(r) != "slip"]
        weakest, state = (graver[0], state) if graver else (weakest, "slip")
    return Caption(weakest, state, _WORDS.get(state, state))


def _is_carried(result: Result, proofs: Proofs) -> bool:
    """Whether a failure reaches what rests on it, as a repaired slip does not."""
    return fails(result) and not (proofs.severity(result) == "slip" and proofs.is_repaired(result))


def _graph(
    name: str, title: str, theorem: Theorem | None, claims: list[Result], proofs: Proofs
) -> Graph:
    root = theorem.id if theorem else None
    boxes = _boxes(claims, root, proofs)
    names = {key: _name(key, root, proofs) for key in boxes}
    captions = {key: _caption(key, boxes[key], proofs) for key in boxes if key != root}
    if theorem:
        state, target = conclusions.look(theorem, proofs), boxes[theorem.id] or theorem.own
        captions[theorem.id] = Caption(proofs.weakest(target), state, _WORDS[state])
    texts = {k: max(_LETTER * len(names[k]), _SMALL_LETTER * len(captions[k].words)) for k in boxes}
    widths = {key: max(104, round(texts[key]) + 18) for key in boxes}
    layout = lay_out(widths, _edges(boxes, root, proofs))
    tops = _tops(layout)
    failed = {key for key, results in boxes.items() if any(_is_carried(r, proofs) for r in results)}
    unchecked = {key for key in boxes if any(r.is_stub or r.is_out_of_date for r in boxes[key])}
    resting = _above(failed, layout)
    nodes = []
    for key, (x, layer) in sorted(layout.places.items(), key=lambda item: item[1][::-1]):
        claim, state, words = captions[key]
        place = round(x - widths[key] / 2, 1), tops[layer], widths[key]
        nodes.append(Node(names[key], claim, len(boxes[key]), state, words, key in resting, *place))
    tainted, waiting = failed | resting, unchecked | _above(unchecked, layout)
    lines = [
        Line(_path(route, tops), b in tainted, b in waiting)
        for (_, b), route in layout.routes.items()
    ]
    lines.sort(key=lambda line: line.carries_a_failure)
    size = round(layout.width), tops[-1] + _BOX + _MARGIN
    return Graph(name, title, theorem, nodes, lines, *size)


def _above(keys: set[str], layout: Layout) -> set[str]:
    """Return the boxes that rest on these, directly or not."""
    resting: set[str] = set()
    while more := {a for a, b in layout.routes if b in keys or b in resting} - resting:
        resting |= more
    return resting


def _tops(layout: Layout) -> list[int]:
    """Place each layer's top, with more room where lines run far sideways."""
    spans = [0.0] * (layout.layers - 1)
    for route in layout.routes.values():
        for (upper, layer), (lower, _) in pairwise(route):
            spans[layer] = max(spans[layer], abs(upper - lower))
    return list(accumulate((_BOX + _LEAST_GAP + round(s / 10) for s in spans), initial=_MARGIN))


def _path(route: list[tuple[float, int]], tops: list[int]) -> str:
    """Write a line's SVG path: straight through each layer, and curved between layers."""
    pieces = [f"M{route[0][0]:.0f} {tops[route[0][1]] + _BOX}"]
    for (upper, layer), (lower, _) in pairwise(route):
        top, bottom = tops[layer] + _BOX, tops[layer + 1]
        bend = (bottom - top) // 3
        controls = f"{upper:.0f} {top + bend} {lower:.0f} {bottom - bend}"
        pieces.append(f"V{top}C{controls} {lower:.0f} {bottom}")
    return "".join(pieces)
