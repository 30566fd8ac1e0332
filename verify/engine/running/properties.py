"""Claims as Hypothesis properties, and as tests that its pytest plugin knows for its own."""

import contextlib
import functools
import json
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import hypothesis
from hypothesis import HealthCheck, Phase
from hypothesis import strategies as st

from instances.errors import InvalidInput
from verify.claims import Claim, SearchedClaim
from verify.claims.sides import Sides
from verify.engine.running.runner import generator_for
from verify.engine.searching.examine import Examiner
from verify.engine.searching.findings import Findings
from verify.engine.searching.shrink import shrink
from verify.engine.witness.recording import record

Attack: TypeAlias = Callable[[], Findings]


class Violated(AssertionError):
    """The claim fails in exact arithmetic. The message holds the shrunk instance."""


def _key(claim: Claim) -> bytes:
    return f"rlverify {claim.id}".encode()


def remember(claim: Claim, inputs: Mapping[str, Any]) -> None:
    """Keep a witness in Hypothesis's database, in place of any earlier one."""
    if (database := hypothesis.settings().database) is not None:
        for old in list(database.fetch(_key(claim))):
            database.delete(_key(claim), old)
        database.save(_key(claim), json.dumps(inputs).encode())


def _try_the_last_failure(examiner: Examiner) -> None:
    database = hypothesis.settings().database
    for stored in database.fetch(_key(examiner.claim)) if database else ():
        # The domain may have changed since, and the file is anyone's to edit.
        with contextlib.suppress(InvalidInput, ValueError, TypeError, RecursionError):
            examiner.examine_exactly(examiner.space.read(json.loads(stored)))


def hypothesis_test(conclude: Callable[[Any, Attack, Any], None]) -> Callable[..., None]:
    """Make a pytest test of `conclude(claim, attack, request)`, to be parametrised by `claim`.

    `attack()` tries the claim's last failure, and then runs its property under the current profile.
    It raises for nothing: its findings hold any error or witness, shrunk unless it was expected.
    """
    examiners: list[Examiner] = []

    # Shrinking is ours, since Hypothesis's would simplify floats and not fractions.
    @hypothesis.settings(
        phases=[Phase.generate, Phase.target],
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @hypothesis.given(data=st.data())
    def holds(claim: Claim, request: object, data: st.DataObject) -> None:
        examiner = examiners[-1]
        case = data.draw(examiner.space.strategy())
        if examiner.findings.witness is None and examiner.findings.failure is None:
            excess = examiner.examine_one(case)
            hypothesis.event("meets the hypotheses" if excess > -2 else "misses a hypothesis")
            hypothesis.target(max(excess, -2), label="relative excess")
        if examiner.findings.witness is not None or examiner.findings.failure is not None:
            raise Violated

    def attack(claim: Claim, request: object) -> Findings:
        if type(claim) is not SearchedClaim:
            return Findings()
        examiners[:] = [Examiner(claim)]
        _try_the_last_failure(examiners[0])
        if examiners[0].findings.witness is None:
            with contextlib.suppress(Violated):
                holds(claim=claim, request=request)
            if (witness := examiners[0].findings.witness) is not None and claim.expect == "stands":
                examiners[0].findings.witness = shrink(claim, witness, generator_for(claim.id, 0))
        return examiners[0].findings

    # With the attributes of `holds`, by which the plugin collects its statistics.
    @functools.wraps(holds)
    def test(claim: Claim, request: object) -> None:
        __tracebackhide__ = True
        conclude(claim, functools.partial(attack, claim, request), request)

    return test


def require_no_violation(claim: SearchedClaim, findings: Findings) -> None:
    """Raise for a certified violation, which is remembered, or for an exception."""
    if findings.witness is not None:
        found = record(claim, findings.witness)
        remember(claim, found.inputs)
        lines = [f"  {name} = {json.dumps(value)}" for name, value in found.inputs.items()]
        lhs, rhs = Sides(found.lhs, found.rhs).printed()
        heading = f"{claim.id}: {lhs} {found.relation} {rhs} is false at"
        raise Violated("\n".join([heading, *lines]))
    assert findings.failure is None, findings.failure
