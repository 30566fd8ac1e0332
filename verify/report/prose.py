"""Sentences with mathematics in them, for a page, for Markdown, for TeX and for a terminal.

A formula is typeset only if `tex.is_plain` accepts it. Everything else is escaped as text.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from markupsafe import Markup

from verify.report import tex
from verify.report.formulas import mathml, without_operatorname

_NAMES = {name: f"\\{name}" for name in [*tex.GREEK, "Pi"]} | {"eps": r"\varepsilon"}
_LETTER = "|".join([*_NAMES, "[A-Za-z]"])
_SCRIPT = r"-?\d+(?:\.\d+)?|[A-Za-z]{1,7}|\([-+/, A-Za-z0-9]{1,20}\)"
# As in pandoc, no space lies just inside a formula and no digit follows it: "$5 and $6" is text.
_FORMULA = re.compile(r"(?<![\\$])(\$\$?)(?![\s$])((?:\\.|[^\\$])+)(?<!\s)\1(?![\d$])")
_SYMBOL = re.compile(
    rf"(?<![\w\\^`.$])({_LETTER}|\d+(?=\^))(?=[_^])(?:_({_SCRIPT}))?(?:\^({_SCRIPT}))?"
    r"(?![\w^`]|\.\w)",
    re.ASCII,
)
_SPOKEN = {
    "le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "!=", "cdot": "*", "times": "x",
    "varepsilon": "eps", "epsilon": "eps", "to": "->", "lvert": "|", "rvert": "|", "star": "*",
}  # fmt: skip


def _script(text: str) -> str:
    def word(found: re.Match[str]) -> str:
        return _NAMES.get(found[0], rf"\mathrm{{{found[0]}}}") + " "

    return "{" + re.sub("[A-Za-z]{2,}", word, text.strip("()")) + "}"


def _as_latex(symbol: re.Match[str]) -> str:
    base, *scripts = symbol.groups()
    marked = (mark + _script(text) for mark, text in zip("_^", scripts, strict=True) if text)
    return _NAMES.get(base, base) + "".join(marked)


def _with_symbols(text: str) -> Iterator[tuple[str, bool]]:
    end = 0
    for symbol in _SYMBOL.finditer(text):
        yield text[end : symbol.start()], False
        yield _as_latex(symbol), True
        end = symbol.end()
    yield text[end:], False


def pieces(text: str, *, symbols: bool = True) -> list[tuple[str, bool]]:
    """Split a text into its parts, each with whether it is LaTeX that is safe to typeset.

    With `symbols`, a lone `eps_F` or `H^5` is a formula too.
    """
    text, end = " ".join(text.split()), 0
    found: list[tuple[str, bool]] = []

    def words(part: str) -> None:
        found.extend(_with_symbols(part) if symbols else [(part, False)])

    for formula in _FORMULA.finditer(text):
        if tex.is_plain(formula[2]) and "`" not in formula[2]:
            words(text[end : formula.start()])
            found.append((formula[2], True))
            end = formula.end()
    words(text[end:])
    return [piece for piece in found if piece[0]]


@lru_cache(maxsize=4096)
def as_html(text: str) -> Markup:
    """Escape a text for a page, with its formulas as MathML."""
    parts = (mathml(x, displayed=False) if is_formula else x for x, is_formula in pieces(text))
    return Markup().join(parts)


def markdown_text(text: object) -> str:
    """Escape text, so that none of it is markup or mathematics."""
    return _no_list(_escaped(" ".join(str(text).split())))


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", text)


def _no_list(text: str) -> str:
    return re.sub(r"^(\d*)([-+=]|(?<=\d)[.)](?= |$))", r"\1\\\2", text)


def as_markdown(text: str, *, symbols: bool = True) -> str:
    """Write each formula as a code span between dollars, which a host without TeX shows as code."""

    def formula(latex: str) -> str:
        bars = {"|": r"\vert ", r"\|": r"\Vert "}  # a bar would end a table's cell
        source = re.sub(r"\\.|\|", lambda x: bars.get(x[0], x[0]), without_operatorname(latex))
        return f"$`{source.strip()}`$"

    parts = pieces(text, symbols=symbols)
    return _no_list("".join(formula(x) if is_formula else _escaped(x) for x, is_formula in parts))


def as_latex(text: str, *, symbols: bool = True) -> str:
    """Escape a text for LaTeX, and keep its plain formulas."""
    return "".join(
        f"${x.replace('{align*}', '{aligned}')}$" if is_formula else tex.between_formulas(x)
        for x, is_formula in pieces(text, symbols=symbols)
    )


def as_text(text: str) -> str:
    """Spell each formula as it would be typed without LaTeX."""
    return "".join(_spelt(x) if is_formula else x for x, is_formula in pieces(text, symbols=False))


def _spelt(latex: str) -> str:
    text = re.sub(r"\\(math[a-z]+|text[a-z]*|operatorname|left|right|[bB]igg?[lr]?)\b ?", "", latex)
    text = re.sub(r"\\[dt]?frac *(\{[^{}]*\}|\w) *(\{[^{}]*\}|\w)", r"\1/\2", text)
    text = re.sub(
        r"\\(?:wide)?(tilde|hat|bar) *(?:\{(\\?\w+)\}|(\\[A-Za-z]+|\w))", r"\2\3-\1", text
    )
    text = re.sub(r"\\sqrt *\{", r"\\sqrt{ ", re.sub(r"\\[,;:! ]", " ", text))
    text = re.sub(r"(?<=[\w}])(?=\\[A-Za-z])", " ", text)
    text = re.sub(r"\\([A-Za-z]+)", lambda macro: _SPOKEN.get(macro[1], macro[1]), text)
    for _ in range(2):  # as in x_{\mathsf{final}}
        text = re.sub(r"(?<![A-Za-z\\])\{(\w+)\}", r"\1", text)
    text = re.sub(r"(?<!\\)\}", ")", re.sub(r"(?<!\\)\{ ?", "(", text))
    return " ".join(text.replace(r"\|", "||").replace("\\", "").replace("_ ", "_").split())
