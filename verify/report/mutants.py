"""What a claim's mutants say of it, in words and as a table."""

from collections.abc import Iterable, Sequence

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
    if mutant.is_proved and mutant.weaker_elsewhere:
        return "It is proved too, but says less than the statement at some inputs"
    if mutant.is_proved:
        return f"{'Not needed' if is_hypothesis else 'Spare'}: proved for {mutant.scope}"
    if mutant.verdict.stands:
        guess = "it may not be needed" if is_hypothesis else "this may be true too"
        limits = " and ".join(f"{name} never passes {high}" for name, high in mutant.sizes.items())
        since = f", since {limits}" * bool(limits)
        return f"Not tested: {guess}, or the domain is too small to tell{since}"
    if mutant.verdict is Verdict.ERROR and is_hypothesis:
        return f"Needed for the statement to be defined: {_witness(mutant)}"
    if mutant.falls:
        needed = "Needed" if mutant.verdict is Verdict.REFUTED else "Seems needed"
        return f"{needed}: {_witness(mutant)}"
    return f"Not tested: {mutant.evidence}"


def table(result: Result) -> DataTable:
    """Lay out a claim's mutants, each with its verdict and what it shows."""
    rows = [[x.change, x.verdict.value, finding(x)] for x in result.mutants]
    return DataTable(title="Mutants", columns=["change", "verdict", "what it shows"], rows=rows)


def tally(result: Result) -> str:
    """Say in a few words how many mutants fell; nothing, if none was sought."""
    if not result.sharpened:
        return ""
    if result.mutants_failed:
        return f"its mutants were not judged: {result.mutants_failed.removesuffix('.')}"
    if not result.mutants:
        return "no mutant could be made"
    count = f"{sum(x.falls for x in result.mutants)} of {len(result.mutants)} mutants fall"
    count += f", {left} not tested" if (left := len(untested([result]))) else ""
    return f"weak evidence: {count}" if result.weak_evidence else count


def untested(results: Iterable[Result]) -> list[Mutant]:
    """List the mutants that are neither refuted nor proved."""
    return [x for result in results for x in result.mutants if not (x.falls or x.is_proved)]


def in_all(results: Sequence[Result]) -> str:
    """Count the mutants of a paper or a file by their fate, in a sentence; nothing, if none."""
    tried = [x for result in results for x in result.mutants]
    fall, proved = sum(x.falls for x in tried), sum(x.is_proved for x in tried)
    counts = f"{fall:,} fall, {proved:,} proved, {len(untested(results)):,} not tested"
    return f"Mutants: {len(tried):,} tried, {counts}." if tried else ""
