"""A certified witness, written down as the counterexample that is stored."""

from typing import Any

from instances.arithmetic import lift, precision
from instances.domains.text import write_numbers
from verify.claims import SearchedClaim
from verify.claims.results import Counterexample
from verify.engine.certify import Witness
from verify.engine.exact_copy import exact_version
from verify.engine.standalone import program_for
from verify.engine.watching import watching


def record(claim: SearchedClaim, witness: Witness) -> Counterexample:
    """Write down a witness's inputs, its worst violation, and what the claim computed there."""
    worst, version = witness.certificate.violations[0], exact_version(claim)
    with precision(witness.certificate.bits):
        with watching(version.function) as watcher:
            comparison = version.compare(version.space.map(lift, witness.case))[worst.part]
        values = {name: _written(x) for name, x in watcher.values(comparison).items()}
        hypotheses = watcher.hypotheses()
        program = program_for(claim, witness.case, worst.part, worst.entry, [worst.lhs, worst.rhs])
    return Counterexample(
        inputs=claim.space.write(witness.case),
        lhs=write_numbers(worst.lhs),
        relation=worst.comparison.relation,
        rhs=write_numbers(worst.rhs),
        entry=list(worst.entry),
        values=values,
        domain=claim.space.describe(),
        hypotheses=hypotheses,
        regime=claim.regime,
        program=program,
    )


def _written(value: Any) -> Any:
    """Whatever a claim shows, even a tuple of arrays of different shapes."""
    if isinstance(value, list | tuple):
        return [_written(part) for part in value]
    if isinstance(value, dict):
        return ", ".join(f"{key}: {part}" for key, part in value.items())
    return write_numbers(value)
