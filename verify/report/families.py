"""A family that the search found, in words, as LaTeX and as Python."""

from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from instances.arithmetic import Array
from instances.domains.base import Axis, read_axis
from verify.claims.on_constants import lacking, law, on_repair, product_of
from verify.claims.results import Divergence, Growth, OpenConstant, Result, Verdict
from verify.claims.sides import Printed
from verify.claims.templates import BANDS, CLASSES, Entry, Listing, Template
from verify.report.notation import number_in_latex, symbol, typewritten
from verify.report.outline import listed
from verify.report.tex import latex_text

_SCALINGS = {"simplex": "its sum", "ball": "its norm, if that exceeds 1"}
_INDICES = "ijkl"


def _nested(entries: Array | Entry, written: Callable[[Entry], str]) -> str:
    if isinstance(entries, Entry) or not entries.ndim:
        return written(entries if isinstance(entries, Entry) else entries.item())
    return f"[{', '.join(_nested(part, written) for part in entries)}]"


def _shown(template: Template, table: Listing) -> Array:
    """Return a table's entries, without the growing axes along which nothing changes."""
    entries = table.parsed.reshape(template.listed_shape(table.axes))
    level = (k for k in template.growing_axes(table.axes) if entries.shape[k] == 1)
    return np.squeeze(entries, tuple(level))


def in_words(template: Template) -> Iterator[str]:
    """Yield the sentences that say how a family's tables are to be read."""
    growing, fixed = " = ".join(template.growing), [f"{x} = {k}" for x, k in template.sizes.items()]
    way = f"{growing} = n grows, and t = 1/n" if growing else "t tends to 0"
    yield f"Here {way}" + (f", with {listed(fixed)}." if fixed else ".")
    tables = template.tables
    if along := [x for x in tables if template.growing_axes(tables[x].axes)]:
        sizes, classes = listed(template.growing, "or"), CLASSES[template.pattern].names
        if template.pattern == "constant" and not template.banded:
            yield f"No entry of {listed(along, 'or')} changes along {sizes}; that axis is omitted."
        else:
            yield f"An axis of length {sizes} lists one entry for each of: {', '.join(classes)}."
    for name in (x for x in tables if template.band(tables[x].axes)):
        effect = (
            "are added" if tables[name].scaling == "simplex" else "take the place of the others"
        )
        yield (
            f"The last such axis of {name} lists three more, which {effect} at the "
            f"{listed(list(BANDS))} position to that on the axis before, cyclically."
        )
    for scaling, divisor in _SCALINGS.items():
        if names := [x for x in tables if tables[x].scaling == scaling]:
            yield f"Each row of {listed(names)} is divided by {divisor}."
    for name, table in tables.items():
        if table.picks:
            yield f"A row of {name} picks the option of {table.picks} at its first greatest entry."


def diverging(result: Result) -> list[Growth]:
    """List the author's own families that refute a bound."""
    if result.verdict is not Verdict.REFUTED or result.counterexample or not result.constant:
        return []
    return [growth for growth in result.constant.growths if growth.label and growth.limit == "oo"]


def on_its_ratio(family: Divergence) -> str:
    """Say what lhs / rhs does along a family, and at its exact instance."""
    sentences = []
    if family.coefficient is not None and family.power is not None:
        sentences.append(f"Then lhs / rhs = {family.coefficient:.4g} * {law(family)} * (1 + o(1)).")
    if family.instance is not None:
        n, ratio = family.instance
        sentences.append(f"At t = 1/{n:,}, exact arithmetic gives lhs / rhs = {ratio:.4g}.")
    return " ".join(sentences)


def as_text(family: Divergence) -> str:
    """Write a family's tables, and its ratio, for a terminal."""
    if (template := family.template) is None:
        return f"The family is the claim's own “{family.along}”. {on_its_ratio(family)}"
    width = max(map(len, template.tables), default=0)
    tables = (
        f"{name:{width}} = {_nested(_shown(template, table), str)}"
        for name, table in template.tables.items()
    )
    lines = [*in_words(template), *tables, on_its_ratio(family)]
    return "\n".join(["The family", *(f"  {line}" for line in lines if line)])


def _fraction_in_latex(x: Fraction) -> str:
    size = rf"\frac{{{abs(x.numerator)}}}{{{x.denominator}}}" if x.denominator > 1 else abs(x)
    return f"{'-' * (x < 0)}{size}"


def _in_latex(entry: Entry) -> str:
    def moving(c: Fraction, k: Fraction) -> str:
        return _fraction_in_latex(c) * (c != 1) + "t" + f"^{{{k}}}" * (k != 1)

    return entry.written(moving, _fraction_in_latex(entry.b))


def equations(template: Template) -> Iterator[str]:
    """Yield each table as mathematics, split along its leading axes into matrices."""
    for name, table in template.tables.items():
        entries, sign = _shown(template, table), r"\propto" if table.scaling == "simplex" else "="
        for index in np.ndindex(entries.shape[:-2]) if entries.size else ():
            part = entries[(*index, ...)]
            if part.ndim == 2:
                rows = r" \\ {} ".join(" & ".join(map(_in_latex, row)) for row in part)
                text = rf"\left(\begin{{array}}{{{'c' * part.shape[1]}}}{rows}\end{{array}}\right)"
            else:
                text = ", ".join(map(_in_latex, part.flat))
                text = rf"\left({text}\right)" if part.ndim else text
            place = f"[{','.join(map(str, index))}]" if index else ""
            yield f"{symbol(name)}{place} {sign} {text}"


def as_latex(
    claim_id: str, family: Divergence, constant: OpenConstant | None, mirrored: bool | None = None
) -> str:
    """Write a paragraph that needs no package."""
    heading = rf"\paragraph{{A family against {typewritten(claim_id)}.}}"
    return f"{heading}\n{members_in_latex(family, constant, mirrored)}"


def members_in_latex(
    family: Divergence, constant: OpenConstant | None, mirrored: bool | None
) -> str:
    """Write a family's tables, and how lhs / rhs grows along it, and what mends the bound."""
    lesser, greater = ("right", "left") if mirrored else ("left", "right")
    template, lines = family.template, [r"{\raggedright\lineskip=4pt\lineskiplimit=4pt"]
    if template is None:
        lines.append(f"It is the claim's own ``{latex_text(family.along or '')}''.")
    else:
        lines += map(latex_text, in_words(template))
        taken = ",\n".join(f"${each}$" for each in equations(template))
        lines += [f"Take {taken}."] * bool(taken)
    if family.power is not None:
        power, logs = Fraction(family.power), Fraction(family.logs).limit_denominator(1000)
        logarithm = r"\log(1/t)" if logs == 1 else rf"\log^{{{logs}}}(1/t)"
        order = f"t^{{{-power}}}" * bool(power) + logarithm * bool(logs)
        verb = "grows" if family.method else "seems to grow"
        lines.append(f"The {lesser} side divided by the {greater} {verb} as ${order or 1}$.")
    if family.instance is not None:
        n, ratio = family.instance
        lines.append(f"At $t = 1/{n}$ the ratio is ${number_in_latex(Printed(f'{ratio:.4g}'))}$.")
    if needs := lacking(constant) if constant else []:
        verb = "lacks" if all(need.certified for need in needs) else "seems to lack"
        lines.append(f"The {greater} side {verb} a factor {typewritten(product_of(needs))}.")
    if constant and constant.repair:
        lines.append(latex_text(on_repair(constant.repair, needs)))
    if constant and constant.opened:
        names = listed([f"${symbol(name)}$" for name in constant.opened])
        lines.append(f"The search for it took {names} beyond the declared range.")
    return "\n".join([*lines, r"\par}"])


def _in_python(entry: Entry) -> str:
    def moving(c: Fraction, k: Fraction) -> str:
        power = "t" if k == 1 else f"t ** {k}" if k.denominator == 1 else f"t ** ({k})"
        return (
            f"{c.numerator} * " * (c.numerator != 1)
            + power
            + f" / {c.denominator}" * (c.denominator != 1)
        )

    return entry.written(moving, f"{entry.b}").replace("/", " / ").replace("  /  ", " / ")


def _length(template: Template, axis: Axis) -> str:
    name, offset = read_axis(axis)
    if name in template.growing:
        return "n" + f" {'-+'[offset > 0]} {abs(offset)}" * bool(offset)
    return str(template.sizes.get(name or "", 0) + offset)


def _table_in_python(template: Template, table: Listing) -> Iterator[str]:
    """Yield the statements that leave a table in x."""
    entries = _nested(table.parsed, _in_python)
    shape = template.listed_shape(table.axes)
    yield (
        f"x = np.array({entries}, float)" + f".reshape{shape}" * (0 in shape)
        if table.axes
        else f"x = {entries}"
    )
    if growing := template.growing_axes(table.axes):
        lengths = [_length(template, axis) for axis in table.axes]
        names = (
            [f"i{k}" for k in range(len(lengths))] if len(lengths) > 4 else _INDICES[: len(lengths)]
        )
        unpacked = ", ".join(names) + "," * (len(names) == 1)
        yield f"{unpacked} = np.indices([{', '.join(lengths)}], sparse=True)"
        picks = [f"part({x}, {lengths[k]})" if k in growing else x for k, x in enumerate(names)]
        plain = f"x[{', '.join(picks)}]"
        if band := template.band(table.axes):
            first, second = band
            yield f"step = ({names[second]} - {names[first]} + 1) % ({lengths[second]})"
            picks[second] = f"{len(CLASSES[template.pattern].names)} + np.minimum(step, 2)"
            near = f"np.where(step < 3, x[{', '.join(picks)}], {{}})"
            plain = (
                f"{plain} + {near.format(0)}" if table.scaling == "simplex" else near.format(plain)
            )
        yield f"x = {plain}"
    if table.scaling == "simplex":
        yield "x = x / x.sum(axis=-1, keepdims=True)"
    elif table.scaling == "ball":
        yield "x = x / np.maximum(1, np.linalg.norm(x, axis=-1, keepdims=True))"


def as_python(template: Template) -> str:
    """Write a function that builds the claim's inputs, and that `@along` takes."""
    sizes = [f"{name!r}: {k}" for name, k in template.sizes.items()]
    sizes += [f"{name!r}: n" for name in template.growing]
    body = ["t = 1 / n"] * bool(template.growing) + [f"inputs = {{{', '.join(sizes)}}}"]
    for name, table in template.tables.items():
        *steps, last = _table_in_python(template, table)
        body += [*steps, f"inputs[{name!r}] = {last.removeprefix('x = ')}"]
    part = f"def part(i, m):\n    return {CLASSES[template.pattern].source}\n\n\n"
    head = f"import numpy as np\n\n\n{part * template.has_growing_tables}"
    lines = [f"def family({'n' if template.growing else 't'}):", *body, "return inputs"]
    return head + "\n    ".join(lines)
