"""The checks on a run in symbols that every prover needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from instances.arithmetic import precision
from instances.arithmetic.tape import refusals_standing, refuse
from instances.domains import Case
from verify.claims import SearchedClaim
from verify.claims.kinds import Generalise, Induction, inductions
from verify.engine.proving.branches import branching_as_floats

EVERY_HORIZON = ", in the base and in the step, and so for every horizon"
NOT_FREE = "the state `at` of its induction is not made of distinct inputs of the claim"
"""Otherwise the step is shown only from a state that it, or the formula, also reads directly."""


@contextmanager
def watched(
    claim: SearchedClaim, like: Case, generalise: Generalise = list
) -> Iterator[list[Induction]]:
    """List the inductions of the run inside the block, which must branch as floats do at `like`."""
    with (
        precision(),
        branching_as_floats(claim, like),
        refusals_standing(),
        inductions(generalise) as found,
    ):
        yield found


def check_inductions(kinds: Sequence[str | None], found: Sequence[Induction]) -> None:
    """Refuse unless comparisons of these kinds hold each induction's base and its step."""
    if kinds.count("induction") != 2 * len(found):
        refuse("it does not return both the base and the step of its induction")
    if any(not len(x.start) == len(x.before) == len(x.after) for x in found):
        refuse("the states of its induction differ in length")
