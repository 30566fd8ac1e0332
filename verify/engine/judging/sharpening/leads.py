"""The cases to try first on a mutant: what breaks one near miss of a claim often breaks others."""

import contextlib
from collections.abc import Mapping
from typing import TypeAlias

from instances.arithmetic import to_float
from verify.claims import SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.over_domains import DomainClaim
from verify.claims.results import Result
from verify.engine.evaluating.excess import ALARM
from verify.engine.evaluating.floats import score_case

Inputs: TypeAlias = Mapping[str, object]


class Leads:
    """The examples of a claim and of its twins, and the witnesses of its mutants so far."""

    def __init__(self, claim: DomainClaim) -> None:
        family = (x for x in (claim, *claim.twins) if isinstance(x, SearchedClaim))
        self._cases: list[Inputs] = [inputs for x in family for inputs in x.examples]
        self._offered: dict[DomainClaim, int] = {}

    def add(self, result: Result) -> None:
        if result.counterexample and result.counterexample.inputs not in self._cases:
            self._cases.append(result.counterexample.inputs)

    def against(self, mutant: DomainClaim) -> list[Inputs]:
        """Return the cases, new to this mutant, that lie in its domain and may refute it."""
        new = self._cases[self._offered.get(mutant, 0) :]
        self._offered[mutant] = len(self._cases)
        return [x for x in new if isinstance(mutant, SearchedClaim) and _may_refute(mutant, x)]


def _may_refute(mutant: SearchedClaim, inputs: Inputs) -> bool:
    with contextlib.suppress(Exception, Inadmissible):
        case = mutant.space.read(inputs)
        if mutant.settings.exact_only:
            return True
        return bool(score_case(mutant, mutant.space.map(to_float, case))[0] > ALARM)
    return False
