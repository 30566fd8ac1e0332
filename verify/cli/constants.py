"""`constants`: the derived closed forms, as formulas, LaTeX or numbers."""

import importlib
import json
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from verify.constants.evaluation import Quantity

_FAMILIES = {
    "btl": ("gamma", "horizon"),
    "chain": ("horizon", "samples"),
    "all-success": ("horizon", "samples"),
    "bellman-error": ("levels",),
}


@click.command()
@click.argument("family", type=click.Choice(list(_FAMILIES)), required=False)
@click.option("--gamma", metavar="G", help="For btl: a decimal or a fraction.")
@click.option("--horizon", metavar="H", help="For btl, chain and all-success.")
@click.option("--samples", metavar="N", help="For chain and all-success.")
@click.option("--levels", metavar="L", help="For bellman-error.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--latex", is_flag=True, help="Print LaTeX.")
def constants(family: str | None, as_json: bool, latex: bool, **options: str | None) -> None:
    """Print a family's constants: as formulas, or as numbers if its parameters are given."""
    given = {name: text for name, text in options.items() if text is not None}
    if as_json and latex:
        raise click.UsageError("Choose one of --json and --latex.")
    if family is None and given:
        raise click.UsageError(f"Name a family before its parameters: {', '.join(_FAMILIES)}.")
    if family is not None and given:
        parameters = _parameters(family, given)
        _print_values(_module(family).values(**parameters), as_json=as_json, latex=latex)
    elif as_json:
        listed = {name: _formulas_as_json(name) for name in ([family] if family else _FAMILIES)}
        click.echo(json.dumps(listed[family] if family else listed, indent=1))
    else:
        for name in [family] if family else _FAMILIES:
            _print_formulas(name, latex=latex)


def _module(family: str) -> Any:
    return importlib.import_module(f"verify.constants.{family.replace('-', '_')}")


def _parameters(family: str, given: Mapping[str, str]) -> dict[str, Fraction | int]:
    from instances.domains.text import read_number

    if set(given) != set(_FAMILIES[family]):
        flags = " and ".join(f"--{name}" for name in _FAMILIES[family])
        raise click.UsageError(f"{family} takes {flags}, or no parameters for its formulas.")
    numbers = {name: read_number(f"--{name}", text) for name, text in given.items()}
    for name, number in numbers.items():
        if name != "gamma" and number.denominator != 1:
            raise click.UsageError(f"--{name} is a whole number, not {given[name]}.")
    return {name: x if name == "gamma" else int(x) for name, x in numbers.items()}


def _formulas_as_json(family: str) -> dict[str, Any]:
    return {
        name: {"value": None, "exact": str(f)} for name, f in _module(family).formulas().items()
    }


def _latex_name(name: str) -> str:
    import sympy

    if name.endswith("_C"):
        return str(sympy.latex(sympy.Symbol(name)))
    return rf"\text{{{name.replace('_', ' ')}}}"


def _print_formulas(family: str, *, latex: bool) -> None:
    import sympy

    click.echo(f"{'%' if latex else '#'} {family}")
    for name, formula in _module(family).formulas().items():
        is_equation = isinstance(formula, sympy.Eq)
        if latex:
            joint = r":\quad" if is_equation else " ="
            click.echo(rf"\[ {_latex_name(name)}{joint} {sympy.latex(formula)} \]")
        else:
            click.echo(
                f"{name}: {formula.lhs} = {formula.rhs}" if is_equation else f"{name} = {formula}"
            )


def _print_values(quantities: Mapping[str, "Quantity"], *, as_json: bool, latex: bool) -> None:
    import sympy

    from verify.report.terminal import print_quantities

    if as_json:
        click.echo(json.dumps({name: q.as_json() for name, q in quantities.items()}, indent=1))
    elif latex:
        for name, q in quantities.items():
            exact = f" = {sympy.latex(sympy.sympify(q.exact))}" if q.exact else ""
            decimal = (
                "" if q.exact == "oo" else rf" \approx {sympy.latex(sympy.Float(q.digits, 15))}"
            )
            click.echo(rf"\[ {_latex_name(name)}{exact}{decimal} \]")
    else:
        print_quantities(quantities)
