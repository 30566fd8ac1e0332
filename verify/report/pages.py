"""The HTML and Markdown pages. Whatever came from a result stays text."""

import base64
import html
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from xml.etree import ElementTree

import jinja2
from markupsafe import Markup

from verify.claims.results import Result, Run, Verdict
from verify.report import witness
from verify.report.store import file_stem

MARKS = {"proved": "∎", "supported": "✓", "refuted": "✗", "inconclusive": "?", "error": "!"}


@dataclass(frozen=True)
class Section:
    """The claims of one paper, or of one file."""

    name: str
    title: str
    results: list[Result]

    @property
    def tally(self) -> str:
        return tally(self.results)

    @property
    def errata(self) -> list[Result]:
        return [r for r in self.results if r.as_expected and r.verdict is Verdict.REFUTED]


def tally(results: list[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    text = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    twins = [twin.verdict is Verdict.REFUTED for result in results for twin in result.twins]
    text = text or "Nothing was checked"
    return f"{text}; {sum(twins)} of {len(twins)} twins refuted" if twins else text


def figure_file(result: Result) -> str:
    return f"figures/{file_stem(result.id)}.svg"


def _mathml(latex: str) -> Markup:
    from latex2mathml.converter import convert_to_element

    try:
        math = convert_to_element(latex, display="block")
    except Exception:  # the converter has no common error type; show the source instead
        return Markup("<code>{}</code>").format(latex)
    # The converter's own serialiser leaves \text{...} unescaped and keeps \href.
    for node in math.iter():
        node.text = html.unescape(node.text or "")
        node.attrib = {k: v for k, v in node.attrib.items() if k not in ("href", "style", "xmlns")}
    return Markup(ElementTree.tostring(math, encoding="unicode", short_empty_elements=False))


def _markdown_text(text: object) -> str:
    flat = " ".join(str(text).split())
    return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", flat)


def _fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def page(name: str, run: Run, figures: Mapping[str, str]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("verify.report"),
        autoescape=name.endswith(".html"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "mathml": _mathml,
        "md": _markdown_text,
        "fenced": _fenced,
        "stem": file_stem,
        "witness": witness.as_lines,
        "figure_file": figure_file,
        "base64": lambda svg: base64.b64encode(svg.encode()).decode(),
        "count": "{:,}".format,
    }
    groups: dict[str, list[Result]] = {}
    for result in run.claims:
        groups.setdefault(result.id.split("/")[0], []).append(result)
    return environment.get_template(f"{name}.jinja").render(
        run=run,
        sections=[Section(key, run.papers.get(key, f"{key}.py"), groups[key]) for key in groups],
        surprises=[result for result in run.claims if not result.as_expected],
        tally=tally(run.claims),
        figures=figures,
        marks=MARKS,
    )
