"""A claim's graph, written out as NumPy on fractions: one line for each array that it names."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from verify.engine.graph.nodes import Graph, Node, walk
from verify.engine.graph.operations import TABLE
from verify.engine.witness.standalone.prelude import provided
from verify.engine.witness.standalone.steps import NoProgram

_WIDTH = 60
"""An expression that is longer than this gets a variable."""


def lines_of(graph: Graph, sides: Sequence[Node], names: Mapping[Node, str]) -> list[str]:
    """Write the statements of a function that asserts each hypothesis and returns the sides.

    `names` has the variable of each input, and of any other node that is to have one.
    """
    conditions = [node for node in graph.hypotheses if node.varies]
    order = walk([*conditions, *sides])
    uses = Counter([*sides, *(arg for node in order for arg in node.args)])
    lines: list[str] = []
    texts: dict[Node, str] = {}
    for node in order:
        if node.op == "input":
            texts[node] = names[node]
            continue
        text = texts[node] = _text_of(node, [texts[arg] for arg in node.args])
        is_named = node in names and node.varies
        if is_named or len(text) > (_WIDTH if uses[node] < 2 else _WIDTH // 3):
            texts[node] = names[node] if is_named else f"_{len(lines) + 1}"
            lines.append(f"{texts[node]} = {_bare(text)}")
        if node in graph.hypotheses and node.varies:
            lines.append(f"assert np.all({_bare(texts[node])})")
    return [*lines, f"return {', '.join(_bare(texts[side]) for side in sides)}"]


def _text_of(node: Node, texts: Sequence[str]) -> str:
    source = TABLE[node.op].source
    if source is None:
        raise NoProgram(f"it uses `{node.op}`, which a script cannot compute")
    if node.op == "div" and all(not arg.varies or arg.kind != "real" for arg in node.args):
        texts = [f"exact({texts[0]})", texts[1]]  # the quotient of two integers is a float
    text = source.format(*texts) if isinstance(source, str) else source(node, *texts)
    return re.sub(r"\$(\w+)", lambda use: provided(use[1]), text)


def _bare(text: str) -> str:
    """Return an expression without the brackets around the whole of it."""
    depth = 0
    for position, character in enumerate(text):
        depth += {"(": 1, ")": -1}.get(character, 0)
        if not depth:
            return text[1:-1] if 0 < position == len(text) - 1 else text
    return text
