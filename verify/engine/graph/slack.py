"""A condition as smooth gaps, entry by entry, so that a search can tell how nearly it holds."""

from typing import TypeAlias

from verify.engine.graph.nodes import Node
from verify.engine.graph.operations import apply

Gap: TypeAlias = tuple[Node, Node]
"""Two arrays, of which the first should be at most the second in every entry."""

_MOST_GAPS = 64


def gaps(small: Node, large: Node) -> list[Gap]:
    """Split `small <= large` at its outer maxima, minima and absolute values, which have kinks."""
    found: list[Gap] = []
    pending = [(small, large)]
    while pending:
        small, large = pending.pop()
        if len(found) + len(pending) > _MOST_GAPS:
            found.append((small, large))
        elif small.op == "maximum":
            pending += [(part, large) for part in small.args]
        elif large.op == "minimum":
            pending += [(small, part) for part in large.args]
        elif small.op == "abs":
            pending += [(small.args[0], large), (apply("neg", small.args[0]), large)]
        elif small.op == "max" and not large.shape:
            pending.append((small.args[0], large))
        elif large.op == "min" and not small.shape:
            pending.append((small, large.args[0]))
        else:
            found.append((small, large))
    return found


def gaps_of(test: Node, *, holds: bool = True) -> list[Gap]:
    """List gaps that a condition needs. What has no slope, such as `or` or `!=`, gives none."""
    found, pending = list[Gap](), [(test, holds)]
    while pending and len(found) <= _MOST_GAPS:
        test, holds = pending.pop()
        if test.op == "not":
            pending.append((test.args[0], not holds))
        elif test.op in ("broadcast", "reshape", *(("and", "all") if holds else ("or", "any"))):
            pending += [(part, holds) for part in test.args]
        elif not test.varies or any(part.kind == "bool" for part in test.args):
            continue
        elif test.op in ("lt", "le"):
            found += gaps(*test.args[:: 1 if holds else -1])
        elif test.op == ("eq" if holds else "ne"):
            found += [(test.args[0], test.args[1]), (test.args[1], test.args[0])]
    return found
