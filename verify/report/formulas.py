"""A claim's LaTeX for a code host, and as MathML, which a browser sets with no script or font."""

import contextlib
import functools
import html
import re
import unicodedata
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

_LONGEST = 10_000
_ATTRIBUTES = {
    "accent", "columnalign", "displaystyle", "fence", "form", "linethickness", "lspace", "maxsize",
    "minsize", "movablelimits", "rspace", "scriptlevel", "stretchy", "width",
}  # fmt: skip
_RELATIONS = set("=<>≤≥≈≠≲≳≍≪≫⟹⟺⇒⇔")
_LIMITS = {"max", "min", "sup", "inf", "lim"}
_UNKNOWN_TO_THE_CONVERTER = {r"\arg": "arg"}
_TIGHT = set("|‖/")
_CLOSING = set(")]}|‖!")


def _style_letter(letter: str, variant: str) -> str:
    """Return Unicode's bold, script or other form of a letter.

    Chromium ignores `mathvariant`, so bold, script and the rest use Unicode's own letters.
    """
    style = variant.upper().replace("BOLD-", "BOLD ")
    name = re.sub(r"^(LATIN|GREEK) | LETTER", "", unicodedata.name(letter, ""))
    # A few were in Unicode before the rest, under other names.
    for prefix in (f"MATHEMATICAL {style}", style.replace("FRAKTUR", "BLACK-LETTER")):
        with contextlib.suppress(KeyError):
            return unicodedata.lookup(f"{prefix} {name}")
    return letter


def _mend(node: Element) -> None:
    """Keep what is harmless, and space it as TeX would."""
    variant = node.get("mathvariant")
    text = html.unescape(node.text or "")
    text = node.text = _UNKNOWN_TO_THE_CONVERTER.get(text, text)
    node.attrib = {name: value for name, value in node.attrib.items() if name in _ATTRIBUTES}
    if variant == "normal" and text:
        node.tag = "mtext" if node.tag == "mi" else node.tag
    elif variant:
        node.text = "".join(_style_letter(letter, variant) for letter in text)
    if node.tag in ("mi", "mo"):
        if len(text) > 1 and text.isalpha() and not variant:
            node.tag = "mo"
            node.attrib |= {"lspace": "0.17em", "rspace": "0.1em"}
        elif len(text) == 1 and "GREEK CAPITAL" in unicodedata.name(text, "") and not variant:
            node.set("mathvariant", "normal")
        elif text in _RELATIONS:
            node.tag = "mo"
        elif text in _TIGHT:
            node.attrib = {"stretchy": "false", "lspace": "0", "rspace": "0"} | node.attrib
    elif node.tag == "msub" and node[0].text in _LIMITS:
        node.tag = "munder"
        node[0].set("movablelimits", "true")
    elif node.tag == "mover" and len(node) == 2 and node[1].tag == "mo":
        node.set("accent", "true")


def _mark_signs(row: Element) -> None:
    for before, node in pairwise(row):
        opens = before.tag == "mspace" or (before.tag == "mo" and before.text not in _CLOSING)
        if opens and node.text == "\N{MINUS SIGN}":
            node.set("form", "prefix")


def _converted(latex: str) -> Element | None:
    if len(latex) > _LONGEST or re.search(r"\\(def|(re)?newcommand|newenvironment)\b", latex):
        return None  # definitions can expand without end
    try:
        math: Element = convert_to_element(latex.replace("{aligned}", "{align*}"), display="block")
        for node in math.iter():
            _mend(node)
    except Exception:  # the converter has no common error type
        return None
    for row in math.iter("mrow"):
        _mark_signs(row)
    return math


def _pieces(row: Element) -> list[list[Element]]:
    """Cut a formula at wide spaces and outer relations, since a browser never breaks one."""
    pieces: list[list[Element]] = [[]]
    depth = 0
    for node in row:
        depth += (node.text in ("(", "[", "{")) - (node.text in (")", "]", "}"))
        if depth == 0 and len(pieces[-1]) > 2 and node.text in {*_RELATIONS, "+"}:
            node.set("form", "infix")
            pieces.append([])
        pieces[-1].append(node)
        if node.tag == "mspace" and node.get("width") in ("1em", "2em"):
            pieces.append([])
    return [piece for piece in pieces if piece]


@functools.lru_cache(maxsize=16_384)  # a run is rendered again and again as it goes
def mathml(latex: str, *, displayed: bool = True) -> Markup:
    """Typeset a formula as MathML. What cannot be converted is shown as its source."""
    if (math := _converted(latex)) is None:
        return Markup("<code>{}</code>").format(latex)
    written = []
    for piece in _pieces(math[0]):
        part = Element("math", {"displaystyle": "true"} if displayed else {"class": "inline"})
        part.extend(piece)
        # The converter's own serialiser leaves \text{...} unescaped.
        written.append(tostring(part, encoding="unicode", short_empty_elements=False))
    return Markup("<wbr>".join(written))


def without_operatorname(latex: str) -> str:
    r"""The same formula for GitHub, which refuses `\operatorname`. Its braces must balance."""
    # From the last, so that a name within a name is rewritten first.
    for macro in reversed(list(re.finditer(r"\\operatorname(?![A-Za-z])\s*(\*?)\s*", latex))):
        depth, end = 0, macro.end()
        for token in re.finditer(r"\\[A-Za-z]+|\\.|.", latex[end:], re.DOTALL):
            depth += (token[0] == "{") - (token[0] == "}")
            end += len(token[0])
            if depth <= 0:
                break
        name = latex[macro.end() : end]
        name = name if name.startswith("{") else f"{{{name}}}"
        # Only the starred form sets its subscripts below.
        limits = r"\nolimits" if not macro[1] and re.match(r"\s*[_^]", latex[end:]) else ""
        latex = rf"{latex[: macro.start()]}\mathop{{\mathrm{name}}}{limits}{latex[end:]}"
    return latex


def untypeset(latex: str) -> list[str]:
    """The macros that would be shown as they were typed, or all the source if it cannot be read."""
    if (math := _converted(latex)) is None:
        return [latex]
    return re.findall(r"\\[A-Za-z]+", " ".join(math.itertext()))
