"""Running a claim on symbols, with the checks that both provers need."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from instances.arithmetic import precision
from instances.arithmetic.polynomial import refusals_standing, refuse
from instances.domains import Case
from verify.claims import Comparison, SearchedClaim
from verify.claims.kinds import Generalise, Induction, inductions
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.proving.branches import branching_as_floats

EVERY_HORIZON = ", in the base and in the step, and so for every horizon"


def run_on_symbols(
    claim: SearchedClaim, symbols: Case, like: Case, generalise: Generalise = list
) -> tuple[list[Comparison], list[Induction]]:
    """The claim's comparisons and inductions. It must branch as it does in floats at `like`."""
    version = exact_version(claim)
    with (
        precision(),
        branching_as_floats(claim, like),
        refusals_standing(),
        inductions(generalise) as found,
    ):
        comparisons = version.compare(symbols)
    if sum(comparison.kind == "induction" for comparison in comparisons) != 2 * len(found):
        refuse("it does not return both the base and the step of its induction")
    if any(not len(x.start) == len(x.before) == len(x.after) for x in found):
        refuse("the states of its induction differ in length")
    return comparisons, found


def with_fresh_state(inputs: Collection[int], fresh: Callable[[Any], Any]) -> Generalise:
    """Replace each entry of a state by a new symbol, if they are distinct inputs, given by `id`.

    The step is then shown from every state, and not only from one that equals an input which the
    step or the claimed formula also reads directly.
    """

    def generalise(at: Sequence[Any]) -> list[Any]:
        entries = [id(x) for part in at for x in _entries(part)]
        if len(set(entries)) < len(entries) or any(x not in inputs for x in entries):
            refuse("the state `at` of its induction is not made of distinct inputs of the claim")
        return [fresh(part) for part in at]

    return generalise


def _entries(part: Any) -> list[Any]:
    return list(part.flat) if isinstance(part, np.ndarray) else [part]
