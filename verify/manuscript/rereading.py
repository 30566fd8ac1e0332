"""What to leave as written in another reading, after a fault that may be the reader's own.

Macros are followed only in part, and most packages not at all, so valid LaTeX can look broken. A
fault in the author's own text has no suspect, or comes back without it, and is refused.
"""

import re
from collections import Counter
from collections.abc import Iterator

from instances.errors import InvalidInput
from verify.manuscript.limits import PastLimit
from verify.manuscript.paper import Paper
from verify.manuscript.tex.machine import TAKES_ONE_TOKEN, Macro, Meaning, Primitive
from verify.manuscript.tex.tokens import Fault, Token, written

TYPESETS = re.compile(
    TAKES_ONE_TOKEN.pattern + r"|\\(text\w*|\w*box|.?frac|binom|operatorname|caption|left|right"
    r"|color|(und|ov)er(brace|set)|substack|[bB]igg?[lr]?)"
)
"""Commands that are known to carry out their arguments, and not to keep or drop them."""


def suspects(paper: Paper, error: InvalidInput) -> Iterator[tuple[str, Meaning]]:
    """Yield the commands that may have caused an error, each with a meaning that copies it."""
    if isinstance(error, PastLimit):
        if name := _falsely_endless(paper):
            yield name, name
    elif isinstance(error, Fault):
        if paper.calls and not error.at.by_author:
            name = paper.calls[min(paper.calls)].name
            yield name, name
        if error.suspect:
            yield error.suspect, error.suspect
        for group in reversed(paper.groups):
            if _may_keep_arguments(paper, group.owner):
                yield group.owner, Primitive(_copy_with_arguments)
        if error.at.place.in_style and error.at.is_command:
            yield error.at.name, error.at.name


def _may_keep_arguments(paper: Paper, name: str) -> bool:
    return name[1:2].isalpha() and name not in paper.meanings and not TYPESETS.fullmatch(name)


def _falsely_endless(paper: Paper) -> str | None:
    """Return a macro that calls itself without end here, if TeX may well stop it."""
    counts = Counter(token.name for token in paper.calls.values())
    cycle = [name for name, count in counts.most_common() if count > 5]
    macros = [macro for name in cycle if isinstance(macro := paper.meanings.get(name), Macro)]
    code = [token for macro in macros for token in macro.body]
    takers = re.findall(r"(\\[A-Za-z@]+)[\s*]*[\[{(]", written(code))
    is_in_doubt = (
        paper.guesses
        or any(token.place.in_style for token in code)
        or any(_may_keep_arguments(paper, name) for name in takers)
    )
    return cycle[0] if cycle and is_in_doubt else None


def _copy_with_arguments(paper: Paper, at: Token) -> None:
    stream = paper.stream
    paper.output.append(at.text + "*" * stream.accept("*"))
    while (opening := stream.peek_past_space()) in ("{", "["):
        if opening == "{":
            paper.output.append(f"{{{written(stream.argument())}}}")
        else:
            paper.output.append(f"[{written(stream.optional() or [])}]")
