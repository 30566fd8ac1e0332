"""Noticing that a sampled claim's draws share a random number, which would void its test."""

from collections import Counter

import numpy as np

from instances.arithmetic import to_float
from instances.domains import Case
from instances.errors import InvalidInput
from verify.claims import SampledClaim
from verify.engine.judging.draws import Tape

_COUNTS = (101, 103)
"""Two primes, so that an array which grows with the draws has another size at each."""
_LEAST_SEED = 2**20


def require_separate_draws(claim: SampledClaim, case: Case) -> None:
    """Raise `InvalidInput` if the claim takes some numbers from `rng` once for all its draws."""
    if not claim.takes_draws:
        return
    fewer, more = (_sizes_drawn(claim, case, count) for count in _COUNTS)
    if shared := [size for size, calls in fewer.items() if more[size] == calls]:
        numbers = "a number" if shared[0] == 1 else f"{shared[0]:,} numbers"
        raise InvalidInput(
            f"It takes {numbers} from `rng` once for all its draws, so they are not independent. "
            "Give that call an axis of `draws`, or make its result an input."
        )


def _sizes_drawn(claim: SampledClaim, case: Case, draws: int) -> Counter[int]:
    """Count the calls of `rng` by the size of their results, but for seeds of other generators."""
    tape = Tape(np.random.PCG64(0))
    with np.errstate(all="ignore"):
        claim.draw(claim.space.map(to_float, case), tape, draws)
    arrays = (np.asarray(x) for x in tape.drawn())
    numbers = (x for x in arrays if x.size and x.dtype.kind in "biuf")
    return Counter(x.size for x in numbers if x.dtype.kind in "bf" or x.max() < _LEAST_SEED)
