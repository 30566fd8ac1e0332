"""Making a witness small and plain. Floats propose the steps, and where they end is certified."""

from collections.abc import Callable

import numpy as np

from instances.arithmetic import to_float
from instances.domains import Case, Sizes
from verify.claims import SearchedClaim
from verify.engine.evaluating.certify import Witness, certify, exact_space, rationalise
from verify.engine.evaluating.excess import ALARM
from verify.engine.evaluating.floats import score_batch, score_case
from verify.engine.searching.budgets import budget_of, width_of
from verify.engine.searching.climbing import Climber
from verify.engine.searching.examine import Examiner
from verify.engine.searching.polish import Polisher
from verify.engine.searching.search import Search

_ATTEMPTS = 5_000
_ROOM = 0.1
"""The relative excess that is margin enough."""


def shrink(claim: SearchedClaim, witness: Witness, rng: np.random.Generator) -> Witness:
    """Return a witness with the fewest states, actions and steps found, and small fractions."""
    shrinker = _Shrinker(claim, witness, rng)
    shrinker.reduce_sizes()
    shrinker.widen_margin()
    shrinker.hastily(shrinker.polish)
    return shrinker.witness


def simplify(claim: SearchedClaim, witness: Witness, keeps: Callable[[Witness], bool]) -> Witness:
    """As `shrink`, by steps that keep some quality of the witness, and with no fresh search."""
    shrinker = _Shrinker(claim, witness, np.random.default_rng(0), keeps)
    shrinker.polish()
    return shrinker.witness


class _Shrinker(Polisher):
    def __init__(
        self,
        claim: SearchedClaim,
        witness: Witness,
        rng: np.random.Generator,
        keeps: Callable[[Witness], bool] = lambda witness: True,
    ) -> None:
        attempts = _ATTEMPTS // (10 if claim.settings.exact_only else 1)
        super().__init__(exact_space(claim), witness.case, self._adopts, attempts)
        self.claim, self.witness, self.rng, self._keeps = claim, witness, rng, keeps
        self._screen, self._is_hasty = self._alarms(witness.case), False

    def _alarms(self, case: Case) -> bool:
        if self.claim.settings.exact_only:
            return False
        return score_case(self.claim, self.space.map(to_float, case))[0] > ALARM

    def _adopts(self, case: Case) -> bool:
        """Make the case the witness, if it is certified as one."""
        if self._screen and not self._alarms(case):
            return False
        if self._is_hasty:
            return True
        outcome = certify(self.claim, case)
        if outcome.violations and self._keeps(Witness(case, outcome)):
            self.witness = Witness(case, outcome)
        return self.witness.case is case

    def hastily(self, take_steps: Callable[[], object]) -> None:
        """Take steps on the word of floats. If they end at no witness, certify each one instead."""
        start, attempts, self._is_hasty = self.case, self._attempts, self._screen
        take_steps()
        self._is_hasty = False
        if self.case is not self.witness.case and not self._adopts(self.case):
            self.case, self._attempts = start, attempts
            take_steps()

    def reduce_sizes(self) -> None:
        """Deleting a state rarely keeps a violation, so also search afresh at smaller shapes."""
        brief = self.claim.parent is not None  # a twin's witness is seldom quoted
        budget = budget_of(self.claim, "quick") // (10 if brief else 2)
        while self.space.tables:
            self.hastily(self.drop_indices)
            if not self.reducible():
                return
            examiner = Examiner(self.claim)
            Search(examiner, self.rng, budget, self._smaller_sizes).run()
            if examiner.findings.witness is None:
                return
            self.witness = examiner.findings.witness
            self.case = self.witness.case

    def _smaller_sizes(self) -> Sizes:
        reducible, sizes = self.reducible(), self.space.sizes_of(self.case)
        certain = reducible[self.rng.integers(len(reducible))]
        for name in reducible:
            if name == certain or self.rng.random() < 0.3:
                sizes[name] = int(self.rng.integers(self.space.sizes[name].low, sizes[name]))
        return sizes

    def widen_margin(self) -> None:
        """A violation with room to spare survives coarser rounding."""
        if not self._screen or not self.space.tables:
            return
        claim, space, width = self.claim, self.claim.space, width_of(self.claim)
        climber = Climber(space, lambda *batch: score_batch(claim, *batch).excess, self.rng, width)
        climb = climber.start_at(space.map(to_float, self.case))
        climber.ascend(climb, min(150, budget_of(claim, "quick") // (2 * width)), enough=_ROOM)
        stages = [climb.elite, *climb.trail[:0:-1]][:8] if climb.trail else []
        self.accept_first(rationalise(claim, space.select(stage, 0)) for stage in stages)
