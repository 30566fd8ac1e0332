"""One result at a prompt, in a test's failure and in a notebook."""

from collections.abc import Iterable
from html import escape

from verify.claims.results import Result
from verify.report.drawing import mdp_svg
from verify.report.witness import as_lines


def headline(result: Result) -> str:
    tightness = "" if result.tightness is None else f" (tightness {result.tightness:.4g})"
    return f"{result.id}: {result.verdict}{tightness}"


def _details(result: Result) -> list[str]:
    parts = []
    if (constant := result.constant) is not None:
        lines = [f"The constant looks like {constant.closed_form}."] * bool(constant.closed_form)
        for growth in constant.growths:
            pairs = zip(growth.points, growth.needed, strict=True)
            lines.append(
                f"By {growth.variable}: {', '.join(f'{y:.4g} at {x:.4g}' for x, y in pairs)}"
            )
        parts.append("\n".join(lines))
    if result.counterexample is not None:
        parts.append(as_lines(result.counterexample))
    if result.failure is not None:
        inputs = [f"  {name} = {value}" for name, value in result.failure.inputs.items()]
        parts.append("\n".join([result.failure.traceback, *(["At", *inputs] if inputs else [])]))
    return [*filter(None, parts), *filter(None, ["\n".join(map(headline, result.twins))])]


def as_text(result: Result) -> str:
    return "\n\n".join([f"{headline(result)}\n{result.evidence}", *_details(result)])


def _heading(result: Result) -> str:
    colour = "#1a7f37" if result.as_expected else "#cf222e"
    badge = f"background:{colour};color:white;padding:1px 8px;border-radius:4px"
    tightness = "" if result.tightness is None else f", tightness {result.tightness:.4g}"
    return f'<span style="{badge}">{result.verdict}</span> <b>{escape(result.id)}</b>{tightness}'


def _body(result: Result) -> str:
    # Notebooks would typeset whatever stands between two dollar signs.
    prose = escape(f"{result.summary} {result.evidence}").replace("$", "<span>$</span>")
    drawing = mdp_svg(result.counterexample) if result.counterexample else None
    details = "".join(f"<pre>{escape(part)}</pre>" for part in _details(result))
    return f"<p>{prose}</p>{drawing or ''}{details}"


def as_html(result: Result) -> str:
    return f"<div><p>{_heading(result)}</p>{_body(result)}</div>"


def as_html_list(results: Iterable[Result]) -> str:
    return "".join(
        f"<details><summary>{_heading(result)}</summary>{_body(result)}</details>"
        for result in results
    )
