"""The sentences on an open constant: how it grows, what the bound lacks, and its repair."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from instances.arithmetic.germs import Order
from verify.claims.results import Divergence, Need, OpenConstant, Reason, Repair, Result, Verdict

UNNAMED = "1/t"
"""What a need is in, if nothing that the claim names grows along its family."""


def exponents(need: Need) -> Order:
    """Return a need's power and its power of a logarithm, as an order of growth."""
    return Order(Fraction(need.power), Fraction(need.logs).limit_denominator(1000))


def lacking(constant: OpenConstant) -> list[Need]:
    """List the needs that are above zero, in quantities that the claim names."""
    return [x for x in constant.needs if exponents(x) > Order() and x.quantity != UNNAMED]


def power_of(base: str, power: Fraction, logs: Fraction | float = 0) -> str:
    """Write base^power log(base)^logs."""

    def raised(text: str, exponent: Fraction) -> str:
        index = exponent if exponent.denominator == 1 and exponent > 0 else f"({exponent})"
        return text if exponent == 1 else f"{text}^{index}"

    logs = Fraction(logs).limit_denominator(1000)
    bracketed = f"({base})" if "/" in base and (power != 1 or logs) else base
    parts = [raised(bracketed, power)] * bool(power) + [raised(f"log({base})", logs)] * bool(logs)
    return " ".join(parts) or "1"


def product_of(needs: Sequence[Need]) -> str:
    """Write the factor that these needs make together."""
    return " times ".join(power_of(need.quantity, *exponents(need)) for need in needs)


def law(family: Divergence) -> str:
    """Write the order of the ratio, in the sizes if some grow."""
    is_sized = family.template is not None and family.template.growing
    return power_of("n" if is_sized else "1/t", Fraction(family.power or 0), family.logs)


def _way(family: Divergence) -> str:
    growing = family.template.growing if family.template else []
    return f"{' = '.join(growing)} = n grows" if growing else "t tends to 0"


def _on_instance(family: Divergence) -> str:
    if family.instance is None:
        return "That is in floats, and is no proof."
    n, needed = family.instance
    where = f"n = {n:,}" if family.template and family.template.growing else f"t = 1/{n:,}"
    return f"Exact arithmetic needs {needed:.4g} at {where}; nothing is proved beyond."


def _on_family(family: Divergence) -> Iterator[str]:
    if family.method is not None:
        how = (
            "by its recurrence" if family.method == "recurrence" else "by a run on an infinitesimal"
        )
        yield (
            f"Along a family that meets every hypothesis, lhs / rhs grows as {law(family)} when "
            f"{_way(family)}. That is proved, {how}."
        )
    elif family.power is not None:
        yield f"Along a family, lhs / rhs grows as {law(family)} when {_way(family)}."
        yield _on_instance(family)
    else:
        yield f"Along a family, lhs / rhs has not settled as {_way(family)}, and no law fits it."
        yield _on_instance(family)


def on_repair(repair: Repair, needs: Sequence[Need]) -> str:
    """Say how a bound fared once its right side was mended."""
    given = "that" if repair.factors == list(needs) else product_of(repair.factors)
    if repair.verdict is Verdict.PROVED:
        return f"With {given}, it is proved for {repair.scope}."
    if repair.verdict is not Verdict.SUPPORTED:
        return f"With {given}, it still does not stand."
    searched = "the same search" if repair.sizes_followed else "the search at fixed sizes"
    least = f", with a constant of at least {repair.least:.4g}" if repair.least else ""
    return f"With {given}, it survives {searched}{least}."


def _on_openings(constant: OpenConstant) -> Iterator[str]:
    limits = {x: " and ".join(to).replace("oo", "infinity") for x, to in constant.opened.items()}
    if ends := ", ".join(f"{name} towards {to}" for name, to in limits.items()):
        yield f"The families take {ends}, beyond the declared range{'s' * (len(limits) > 1)}."


def _on_slack(constant: OpenConstant) -> Iterator[str]:
    spare = [need for need in constant.needs if exponents(need) < Order()]
    factors = [power_of(x.quantity, *(-exponent for exponent in exponents(x))) for x in spare]
    if factors:
        yield f"No family that was tried needs its factor {', nor '.join(factors)}."


def on_open_constant(result: Result, constant: OpenConstant) -> Iterator[str]:
    """Yield what is known of an O(.) bound's constant."""
    family, needs = constant.family, lacking(constant)
    if result.verdict.stands and constant.least is not None:
        settles = ", and settles along every family tried" * (result.verdict is Verdict.SUPPORTED)
        yield f"The constant must be at least {constant.least:.4g}{settles}."
        if result.scope:
            yield f"The checker accepts a proof for {result.scope}."
        yield from _on_slack(constant)
    elif family and family.template and result.reason in (None, Reason.GROWS):
        yield from _on_family(family)
        if needs:
            verb = "lacks" if all(need.certified for need in needs) else "seems to lack"
            yield f"The right side {verb} a factor {product_of(needs)}."
        if constant.repair:
            yield on_repair(constant.repair, needs)
    yield from _on_openings(constant)
    if constant.opened and family and not result.verdict.stands:
        name = next(iter(constant.opened))
        yield f'If that is not meant, add @settings(limits={{"{name}": None}}).'


def on_shortfall(constant: OpenConstant) -> Iterator[str]:
    """Yield whether a refuted inequality is off by a constant or by a power."""
    family, needs = constant.family, lacking(constant)
    if family is None:
        least = f"It seems off by a constant, of at least {constant.least:.4g}"
        yield f"{least}: no family tried needs a power more."
    elif not needs:
        proved = "is" if family.method else "may be"
        yield f"It {proved} off by more than a constant."
    else:
        verb = "is" if family.method else "seems"
        lack = f"the right side lacks a factor {product_of(needs)}"
        yield f"It {verb} off by more than a constant: {lack}."
    yield from _on_openings(constant)
