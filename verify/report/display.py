"""One result at a prompt, in a test's failure and in a notebook."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from itertools import zip_longest

from verify.claims.results import DataTable, OpenConstant, Result
from verify.report import exponents, families, mutants
from verify.report.drawing import mdp_svg
from verify.report.entries import section
from verify.report.models import mdp_lines
from verify.report.outline import verdict_of
from verify.report.tables import measured
from verify.report.witness import as_lines, worst_instances

_LONGEST_ROW = 8
NOT_CERTIFIED = "A candidate, not certified"


def _qualifiers(result: Result) -> str:
    """What a proof covers, and how tight the claim is, in brackets."""
    tightness = None if result.tightness is None else f"tightness {result.tightness:.4g}"
    text = "; ".join(filter(None, [result.scope, tightness, mutants.tally(result)]))
    return f" ({text})" if text else ""


def headline(result: Result) -> str:
    """Write a result's id, verdict and scope on one line."""
    return f"{result.id}: {verdict_of(result)}{_qualifiers(result)}"


def _sampled_instance(inputs: Mapping[str, object], domain: Mapping[str, str]) -> str:
    lines = section("The worst instance found", inputs) + mdp_lines(inputs, domain, {})
    return "\n".join(lines).strip()


def _constant(constant: OpenConstant) -> Iterator[str]:
    if constant.needs:
        yield as_columns(exponents.table(constant))
    if constant.family and constant.family.template:
        yield families.as_text(constant.family)
    lines = [f"The constant looks like {constant.closed_form}."] * bool(constant.closed_form)
    for growth in constant.growths:
        if growth.label:
            lines.append(f"Along the family “{growth.label}”. {growth.summary}".strip())
        pairs = list(zip(growth.points, growth.needed, strict=True))
        some = pairs[:: -2 if len(pairs) > _LONGEST_ROW else -1][::-1]
        lines.append(f"By {growth.variable}: {', '.join(f'{y:.5g} at {x:.5g}' for x, y in some)}")
    yield "\n".join(lines)
    if constant.repair and constant.repair.proof:
        yield "\n".join(["The proof of the repaired bound", "", *constant.repair.proof.steps])


def as_columns(table: DataTable) -> str:
    """Write a table under its title, with its columns aligned."""
    rows = [table.columns, *table.rows]
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join([table.title, *(f"  {line}" for line in lines)])


def _details(result: Result) -> list[str]:
    parts = list(_constant(result.constant)) if result.constant else []
    if result.rate is not None:
        parts += [*map(as_columns, measured(result)), worst_instances(result.rate)]
    if result.sampled is not None:
        parts.append(_sampled_instance(result.sampled.inputs, result.domain))
    parts += map(as_columns, result.tables)
    if result.mutants:
        parts.append(as_columns(mutants.table(result)))
    if result.counterexample is not None:
        parts.append(as_lines(result.counterexample))
    if result.candidate is not None:
        parts.append("\n".join(section(NOT_CERTIFIED, result.candidate.inputs)).strip())
    if result.failure is not None:
        inputs = [f"  {name} = {value}" for name, value in result.failure.inputs.items()]
        parts.append("\n".join([result.failure.traceback, *(["At", *inputs] if inputs else [])]))
    return [*filter(None, parts), *filter(None, ["\n".join(map(headline, result.twins))])]


def as_text(result: Result) -> str:
    """Write a result in full, with its measurements, its witness and its twins."""
    return "\n\n".join([f"{headline(result)}\n{result.evidence}", *_details(result)])


def _inert(text: str) -> str:
    """Escape text for a notebook, which would typeset what stands between two dollar signs."""
    return escape(text).replace("$", "<span>$</span>")


def _heading(result: Result) -> str:
    colour = "#1a7f37" if result.as_expected else "#cf222e"
    badge = f"background:{colour};color:white;padding:1px 8px;border-radius:4px"
    verdict = f'<span style="{badge}">{result.verdict}</span>'
    return f"<b>{escape(result.id)}</b>: {verdict}{_inert(_qualifiers(result))}"


def _body(result: Result) -> str:
    prose = _inert(f"{result.summary} {result.evidence}")
    drawing = mdp_svg(result.counterexample) if result.counterexample else None
    details = "".join(f"<pre>{escape(part)}</pre>" for part in _details(result))
    return f"<p>{prose}</p>{drawing or ''}{details}"


def as_html(result: Result) -> str:
    """Write a result in full, for a notebook."""
    return f"<div><p>{_heading(result)}</p>{_body(result)}</div>"


def as_html_list(results: Iterable[Result]) -> str:
    """Write results for a notebook, each folded under its headline."""
    return "".join(
        f"<details><summary>{_heading(result)}</summary>{_body(result)}</details>"
        for result in results
    )
