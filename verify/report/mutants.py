"""What a claim's mutants say of it, in words and as a table."""

from verify.claims.results import DataTable, Mutant, Result, Verdict
from verify.report.witness import brief_number

_LONGEST_WITNESS = 160


def _witness(mutant: Mutant) -> str:
    inputs = ", ".join(f"{name} = {value}" for name, value in (mutant.inputs or {}).items())
    inputs = inputs.replace("'", "")
    where = f" at {inputs}" if 0 < len(inputs) <= _LONGEST_WITNESS else ""
    if mutant.lhs is None or mutant.rhs is None:
        return f"{mutant.evidence.partition('. ')[0].removesuffix('.')}{where}"
    return f"{brief_number(mutant.lhs)} against {brief_number(mutant.rhs)}{where}"


def finding(mutant: Mutant) -> str:
    """Say what the author learns from one mutant."""
    is_hypothesis = mutant.kind == "hypothesis"
    if mutant.verdict.stands and mutant.weaker_elsewhere:
        return "It stands too, but says less than the statement at some inputs"
    if mutant.verdict is Verdict.PROVED and not mutant.sizes:
        return f"{'Not needed' if is_hypothesis else 'Spare'}: proved for {mutant.scope}"
    if mutant.verdict.stands:
        guess = "It may not be needed" if is_hypothesis else "This may be true too"
        limits = " and ".join(f"{name} never passes {high}" for name, high in mutant.sizes.items())
        return f"{guess}, or the domain is too small to tell" + f", since {limits}" * bool(limits)
    if mutant.verdict is Verdict.ERROR and is_hypothesis:
        return f"Needed for the statement to be defined: {_witness(mutant)}"
    if mutant.falls:
        needed = "Needed" if mutant.verdict is Verdict.REFUTED else "Seems needed"
        return f"{needed}: {_witness(mutant)}"
    return f"Not settled: {mutant.evidence}"


def table(result: Result) -> DataTable:
    rows = [[x.change, x.verdict.value, finding(x)] for x in result.mutants]
    return DataTable(title="Mutants", columns=["change", "verdict", "what it shows"], rows=rows)


def tally(result: Result) -> str:
    """Say in a few words how many mutants fell; nothing, if none was sought."""
    if not result.sharpened:
        return ""
    if not result.mutants:
        return "no mutant could be made"
    count = f"{sum(x.falls for x in result.mutants)} of {len(result.mutants)} mutants fall"
    return f"weak evidence: {count}" if result.weak_evidence else count
