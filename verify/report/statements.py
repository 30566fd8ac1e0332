"""An author's own LaTeX as paragraphs of text and formulas, for a page or for Markdown.

Nothing in it is run, and what cannot be set is shown as it was typed.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pylatexenc import latex2text, latexwalker

from verify.report import prose, tex

_LONGEST = 20_000
_OPENING = 80
_ROWS = {"align", "alignat", "aligned", "eqnarray", "flalign", "gather", "multline", "split"}
_DISPLAYS = {*_ROWS, "displaymath", "dmath", "equation"}
_STYLES = {
    "emph", "hbox", "mbox", "text", "textbf", "textit", "textmd", "textnormal", "textrm", "textsc",
    "textsf", "textsl", "texttt", "textup", "underline",
}  # fmt: skip
_SILENT = {
    "allowbreak", "allowdisplaybreaks", "bf", "bfseries", "bigskip", "centering", "color", "em",
    "footnotesize", "hfill", "hspace", "index", "it", "itshape", "label", "leavevmode", "medskip",
    "noindent", "normalfont", "normalsize", "qed", "rm", "sc", "small", "smallskip", "upshape",
    "vspace", "xspace", "@", "/", "-",
}  # fmt: skip
_IN_A_FORMULA = {
    r"\\(label|hspace\*?|vspace\*?|color)\s*\{[^{}]*\}": "",
    r"\\(nonumber|notag|qedhere|allowbreak|xspace|ensuremath|displaybreak|hiderel|tiny)\b": "",
    r"\\text\s*\{([^{}$]*)\$([^{}$]*)\$([^{}$]*)\}": r"\\text{\1}\2\\text{\3}",
    r"\\operatorname\s*\*": r"\\operatorname",
    r"\\vert\b": "|",
    r"\\enskip\b": r"\\;",
    r"\\tag\*?\s*\{([^{}]*)\}": r"\\quad\\text{(\1)}",
    r"\\(mathds|mathbbm)\b": r"\\mathbb",
    r"\\(bm|pmb)\b": r"\\boldsymbol",
    r"\\(textnormal|textup|textsc|mbox|intertext)\b": r"\\text",
    r"\\(coloneqq?|colonequals)\b": ":=",
    r"\\eqqcolon\b": "=:",
    r"\\\\\s*\[[^\]]*(pt|ex|em|mm|cm)\]": r"\\\\",
    r"\{(split|gathered|multlined)\}": "{aligned}",
}
"""What the converter of formulas does not know, and what it knows in its place."""


class Piece(NamedTuple):
    kind: Literal["text", "inline", "display", "source", "break"]
    text: str = ""


def _formula(latex: str) -> str:
    for pattern, replacement in _IN_A_FORMULA.items():
        latex = re.sub(pattern, replacement, latex)
    return " ".join(latex.split())


def _source(nodes: Iterable[Any]) -> str:
    kept = (x for x in nodes if x is not None and not isinstance(x, latexwalker.LatexCommentNode))
    return "".join(node.latex_verbatim() for node in kept)


def _lines(nodes: Iterable[Any]) -> Iterator[Piece]:
    """Yield each row of a display by itself, so that a narrow page can break it."""
    rows: list[list[Any]] = [[]]
    for node in nodes:
        if getattr(node, "macroname", None) == "\\":
            rows.append([])
        elif getattr(node, "environmentname", None) in _ROWS and not _source(rows[-1]).strip():
            yield from (Piece("display", _formula(_source(row))) for row in rows[:-1])
            yield from _lines(node.nodelist)
            rows = [[]]
        elif getattr(node, "specials_chars", None) != "&":
            rows[-1].append(node)
    yield from (Piece("display", _formula(_source(row))) for row in rows)


def _arguments(node: Any) -> list[Any]:
    return [x for x in getattr(node.nodeargd, "argnlist", None) or () if x is not None]


def _macro(node: Any, count: Iterator[int] | None) -> Iterator[Piece]:
    name, arguments = node.macroname, _arguments(node)
    if name == "item":
        yield Piece("break")
        yield from _pieces(arguments) if arguments else ()
        yield Piece("text", " " if arguments else f"{next(count)}. " if count else "• ")
    elif name in ("\\", "par", "newline"):
        yield Piece("break")
    elif name in _STYLES or name == "textcolor":
        yield from _pieces(arguments[-1:])
    elif name == "ensuremath":
        yield Piece("inline", _formula(_source(arguments)))
    elif name == "footnote" or name.startswith("cite"):
        yield from (Piece("text", " ["), *_pieces(arguments[-1:]), Piece("text", "]"))
    elif name not in _SILENT:
        text = _character(node) if not arguments or len(name) == 1 else ""
        yield Piece("text", text) if text else Piece("source", node.latex_verbatim())


@lru_cache(maxsize=1)
def _converter() -> Any:
    return latex2text.LatexNodes2Text()


def _character(node: Any) -> str:
    """Return what a symbol or an accent prints; nothing for any other macro."""
    try:
        return str(_converter().node_to_text(node))
    except (LookupError, TypeError, AttributeError):  # the library wanted arguments
        return ""


def _pieces(nodes: Iterable[Any], count: Iterator[int] | None = None) -> Iterator[Piece]:
    """Yield the text and formulas of some nodes. `count` numbers the items of a list."""
    for node in nodes:
        if isinstance(node, latexwalker.LatexCharsNode):
            first, *others = re.split(r"\n\s*\n", node.chars)
            yield Piece("text", first)
            yield from (piece for text in others for piece in (Piece("break"), Piece("text", text)))
        elif isinstance(node, latexwalker.LatexMathNode) and node.displaytype == "inline":
            yield Piece("inline", _formula(_source(node.nodelist)))
        elif isinstance(node, latexwalker.LatexMathNode):
            yield from _lines(node.nodelist)
        elif isinstance(node, latexwalker.LatexEnvironmentNode):
            name = node.environmentname.removesuffix("*")
            numbers = iter(range(1, _LONGEST)) if "enum" in name else None
            if name in _DISPLAYS:
                yield from _lines(node.nodelist)
            else:
                yield from (Piece("break"), *_pieces(node.nodelist, numbers), Piece("break"))
        elif isinstance(node, latexwalker.LatexGroupNode):
            yield from _pieces(node.nodelist, count)
        elif isinstance(node, latexwalker.LatexMacroNode):
            yield from _macro(node, count)
        elif isinstance(node, latexwalker.LatexSpecialsNode):
            yield Piece("text", _character(node))


def _read(latex: str) -> list[Piece]:
    try:
        unlinked = re.sub(r"\\href\s*\{[^{}]*\}", "", latex)
        walker = latexwalker.LatexWalker(unlinked, tolerant_parsing=False)
        return list(_pieces(walker.get_latex_nodes()[0]))
    except Exception:  # the library has no common error type, and may recurse too deep
        return [Piece("source", latex)]


@lru_cache(maxsize=4096)  # a run is rendered again and again as it goes
def paragraphs(latex: str) -> list[list[Piece]]:
    """Split a statement into paragraphs, of which a displayed formula is one by itself."""
    found: list[list[Piece]] = [[]]
    for piece in _read(latex) if len(latex) <= _LONGEST else [Piece("source", latex)]:
        if piece.kind in ("break", "display"):
            found += [[piece], []]
        elif piece.text:
            found[-1].append(piece)
    return [pieces for pieces in found if any(piece.text.strip() for piece in pieces)]


def opening(latex: str) -> Iterator[Piece]:
    """Yield about a line of a statement, from its start."""
    room = _OPENING
    for kind, text in (x for some in paragraphs(latex) for x in (*some, Piece("text", " "))):
        room -= len(text) if kind in ("text", "source") else len(text) // 3
        if room < 0:
            words = text[: len(text) + room].rpartition(" ")[0] if kind == "text" else ""
            yield Piece("text", f"{words} …")
            return
        yield Piece("inline" if kind == "display" else kind, text)


def as_markdown(paragraph: list[Piece]) -> str:
    """Write a paragraph on one line. A formula that is not plain is escaped as text."""

    def written(kind: str, text: str) -> str:
        if kind in ("inline", "display"):
            return prose.as_markdown(f"${text}$", symbols=False)
        return " " * text[0].isspace() + prose.markdown_text(text) + " " * text[-1].isspace()

    return "".join(written(*piece) for piece in paragraph).strip()


def as_latex(paragraph: list[Piece]) -> str:
    """Write a paragraph for a document without the author's macros, in which nothing can run."""
    return "".join(
        tex.formula(text) if kind == "inline" else tex.between_formulas(text)
        for kind, text in paragraph
    ).strip()
