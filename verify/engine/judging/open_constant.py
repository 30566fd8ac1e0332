"""Judging a bound whose constant is left open: how large must it be, and does it stay bounded?"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from instances.arithmetic import Array
from instances.domains import Box, Case, Space
from instances.errors import Undecided
from verify.claims import OpenConstantClaim
from verify.claims.evidence import worded
from verify.claims.results import Effort, Growth, OpenConstant, Reason, Result, Verdict
from verify.engine.evaluating.certify import Outcome, Witness, certify, rationalise
from verify.engine.evaluating.floats import runs_in_batches, score_batch
from verify.engine.judging.families import exponent, first_instance, follow
from verify.engine.proving.outcome import record_of, showing_obstacles
from verify.engine.proving.points import misreading
from verify.engine.proving.provers import Standing
from verify.engine.searching.adversary import best_cases
from verify.engine.searching.budgets import budget_of
from verify.engine.searching.examine import Examiner
from verify.engine.searching.shrink import simplify
from verify.engine.witness.recording import record

_POINTS = 4
_RESIZINGS = 8
_STEEPEST_FAMILY = 0.1
_STEEPEST_SIZE = 0.4
"""Small sizes are far from their limit: (S - 1) / S still has a slope of 0.36 from 3 to 5."""
_FLAT = 0.03
"""A last step that adds less than this share is within the luck of the search."""
_SLOWEST_DECAY = 0.75
"""A row settles if its rise for each doubling falls as this power, or faster. A log's stays put."""
_LARGEST = 1_000
"""A search that drives the ratio past this has most likely found a pole."""


class _Record(NamedTuple):
    ratio: float
    case: Case


class _Adversary:
    def __init__(self, claim: OpenConstantClaim, rng: np.random.Generator) -> None:
        self.claim, self.rng, self.cases = claim, rng, 0
        self.witness: Witness | None = None
        self.obstacle = ""

    def _score(self, batch: Case, count: int) -> Array:
        excess = score_batch(self.claim, batch, count).excess
        self.cases += int((excess > -np.inf).sum())
        for index in np.flatnonzero(np.isnan(excess))[:1]:
            self._certify(self.claim.space.select(batch, index))
        return excess  # it grows with the ratio, and is 1 where the right side is not positive

    def _certify(self, case: Case) -> Outcome:
        fractions = rationalise(self.claim, case)
        outcome = certify(self.claim, fractions)
        self.obstacle = outcome.reason or self.obstacle
        if hopeless := beyond_any_constant(outcome):
            found = filter(None, (self.witness, Witness(fractions, hopeless)))
            self.witness = min(found, key=lambda witness: self.claim.space.entries(witness.case))
        return outcome

    def needed(
        self, budget: int, fixed: Mapping[str, Any] | None = None, starts: Sequence[Case] = ()
    ) -> _Record | None:
        """The greatest certified ratio."""
        width = 64 if runs_in_batches(self.claim) else 4
        space, score = self.claim.space, self._score
        cases = best_cases(
            space, score, self.rng, budget=budget, width=width, fixed=fixed, starts=starts
        )
        ratios = ((self._certify(case).tightness, case) for case in cases[:3])
        return _greatest(_Record(ratio, case) for ratio, case in ratios if ratio is not None)

    def growths(self, budget: int, champion: _Record | None) -> Iterator[Growth]:
        """Up through the points and down again, each search starting from its neighbour's best.

        Otherwise a search that was unlucky at one point would pass for growth, or hide it.
        """
        for name, variable, values in _parameters(self.claim.space):
            found: dict[float, _Record | None] = dict.fromkeys(values)
            neighbour = None
            for x in (*values, *reversed(values)):
                known = [best.case for best in (champion, neighbour, found[x]) if best]
                starts = [moved for case in known for moved in self._moved(case, name, values[x])]
                latest = self.needed(budget // 2, {name: values[x]}, starts)
                neighbour = found[x] = _greatest((latest, found[x]))
            kept = {x: best.ratio for x, best in found.items() if best}
            points, needed = list(kept), list(kept.values())
            if len(points) > 1:
                slope = exponent(points, needed)
                yield Growth(variable=variable, points=points, needed=needed, exponent=slope)

    def _moved(self, case: Case, name: str, value: Any) -> list[Case]:
        space = self.claim.space
        if name not in space.sizes or case[name] == value:
            return [case]
        return [space.resized(self.rng, case, name, value) for _ in range(_RESIZINGS)]


def _greatest(records: Iterable[_Record | None]) -> _Record | None:
    return max(filter(None, records), key=lambda record: record.ratio, default=None)


def beyond_any_constant(outcome: Outcome) -> Outcome | None:
    """The violations that no positive constant repairs."""
    hopeless = [v for v in outcome.violations if v.rhs <= 0 <= v.lhs or v.lhs == math.inf]
    return Outcome(outcome.status, violations=hopeless) if hopeless else None


def _simplified(claim: OpenConstantClaim, witness: Witness) -> Witness:
    """A small and plain witness that is still beyond any constant."""
    plain = simplify(claim, witness, lambda found: bool(beyond_any_constant(found.outcome)))
    return Witness(plain.case, beyond_any_constant(plain.outcome) or plain.outcome)


def _parameters(space: Space) -> Iterator[tuple[str, str, dict[float, Any]]]:
    """Yield each size, and the effective horizon of each discount, with the values to try."""
    for name, size in space.sizes.items():
        if size.high > max(size.low, 1):
            values = np.geomspace(max(size.low, 1), size.high, _POINTS).round()
            yield name, name, {float(x): int(x) for x in values}
    for name, table in space.tables.items():
        is_discount = space.roles().get(name) == "discount" and not table.axes
        if is_discount and isinstance(table, Box) and table.low < table.high <= 1:
            ends = (1 - float(table.low), 1 - float(table.high) or (1 - float(table.low)) / 1000)
            yield name, f"1/(1-{name})", {1 / x: 1 - x for x in np.geomspace(*ends, _POINTS)}


def simple_form(value: float) -> str | None:
    """A small fraction, or the root of one, that the search came within 0.2% of from below."""
    for power, denominator in ((1, 1), (1, 4), (2, 1), (1, 10), (2, 4)):
        near = Fraction(value**power).limit_denominator(denominator)
        if 0 < near <= 32 and -1e-9 <= float(near) ** (1 / power) / value - 1 <= 2e-3:
            return str(near) if power == 1 else f"sqrt({near})"
    return None


def judge_open_constant(
    claim: OpenConstantClaim, effort: Effort, rng: np.random.Generator
) -> Result:
    adversary, found = _Adversary(claim, rng), OpenConstant()
    result = Result(
        id=claim.id, kind="open constant", verdict=Verdict.INCONCLUSIVE, evidence="", constant=found
    )
    try:
        found.growths = [follow(claim, index) for index in range(len(claim.families))]
    except Undecided as error:
        result.reason = Reason.UNSETTLED
        return worded(result, finding=f"A family could not be followed: {error}.")
    adversary.cases, searched = sum(len(growth.points) for growth in found.growths), None
    if claim.space.domains and not any(growth.limit == "oo" for growth in found.growths):
        budget = budget_of(claim, effort)
        searched = adversary.needed(budget // 2)
        found.growths += adversary.growths(budget // 8, searched)
    measured = [y for growth in found.growths for y in growth.needed]
    found.least = max(measured if searched is None else [searched.ratio, *measured], default=None)
    result.cases, result.domain = adversary.cases, claim.space.describe()
    if adversary.witness is not None:
        witness = _simplified(claim, adversary.witness)
        result.verdict, result.counterexample = Verdict.REFUTED, record(claim, witness)
        finding = "No constant will do: at an exact witness the right side is not positive."
    elif diverging := [k for k, growth in enumerate(found.growths) if growth.limit == "oo"]:
        result.verdict, finding = Verdict.REFUTED, _diverges(found.growths[diverging[0]])
        result.tables.append(first_instance(claim, diverging[0]))
    elif found.least is None:
        result.reason = Reason.FLOATS_ONLY if adversary.obstacle else Reason.TOO_FEW_CASES
        why = adversary.obstacle or "no case met its hypotheses with a right side above zero"
        finding = f"No ratio was certified: {why}."
    else:
        result.reason, finding = _decide(found, found.least)
        if result.reason is None:
            result.verdict, found.closed_form = Verdict.SUPPORTED, simple_form(found.least)
            finding += _prove(claim, effort, result, found.least)
    return worded(result, finding=finding)


def _prove(claim: OpenConstantClaim, effort: Effort, result: Result, least: float) -> str:
    """Try to prove the bound with a constant near the least. Return a sentence if that works."""
    if not claim.space.domains or not Standing(claim, effort, frozenset()).deriver:
        return ""
    from verify.engine.proving.derivation import Deriver

    simple = simple_form(least) or "sqrt"
    roomy = Fraction(2) ** math.ceil(math.log2(least) + 0.5)
    for constant in [roomy] if "sqrt" in simple else [Fraction(simple), roomy]:
        proof = showing_obstacles(Deriver(claim, effort, constant).for_all_sizes)()
        if proof.scope and misreading(Examiner(claim), proof.points) is None:
            result.verdict, result.scope = Verdict.PROVED, proof.scope
            result.proof = record_of("derivation", proof, claim.space)
            return f" {proof.grounds}."
    return ""


def _diverges(growth: Growth) -> str:
    values = ", ".join(f"{y:.4g}" for y in growth.needed) or "above 1e308"
    return (
        f"As {growth.variable} grows along the family “{growth.label}”, the constant must "
        f"be {values}. A formula that gives each of these tends to infinity."
    )


def _still_rises(growth: Growth) -> bool:
    """Whether the last point needs plainly more than any before it."""
    *earlier, last = growth.needed or [0]
    return bool(earlier) and last > (1 + _FLAT) * max(*earlier, 0)


def _keeps_growing(growth: Growth) -> bool:
    """Whether neither a formula nor the row itself gives reason to expect a limit."""
    if growth.limit is not None:
        return False
    if (growth.exponent or 0) > (_STEEPEST_FAMILY if growth.label else _STEEPEST_SIZE):
        return True
    if not _still_rises(growth):
        return False
    if len(growth.points) < 3:
        return True
    x = np.log(growth.points[-_POINTS:])
    rises = np.diff(growth.needed[-_POINTS:]) / np.diff(x)
    decay = math.exp(-_SLOWEST_DECAY * (x[-1] - x[-3]) / 2)
    # After a rise that quickened, one small step may be a stair or an unlucky search.
    return bool((np.diff(rises) > 0).any() or rises[-1] > decay * rises[-2])


def _rise(growth: Growth) -> float:
    return growth.needed[-1] / min(y for y in growth.needed if y > 0)


def _decide(found: OpenConstant, least: float) -> tuple[Reason | None, str]:
    """The reason to doubt a bound that nothing refutes, if there is one, and the finding."""
    if least <= 0:
        return Reason.NOTHING_TESTED, "The left side was never positive, so nothing was tested."
    needed = f"The constant must be at least {least:.4g}"
    remedy = "Only a family with a formula can refute the bound."
    if growing := sorted(filter(_keeps_growing, found.growths), key=_rise, reverse=True):
        worst = growing[0]
        row = ", ".join(f"{y:.4g}" for y in worst.needed)
        how = f"with {worst.variable}"
        if (worst.exponent or 0) > _STEEPEST_SIZE:
            how = f"as {worst.variable} to the power {worst.exponent:.2f}"
        if worst.formula is not None:
            remedy = "The limit of the family's formula could not be established."
        return Reason.GROWS, f"{needed}, and still grows {how}: {row}. {remedy}"
    if least > _LARGEST:
        return Reason.LARGE_CONSTANT, f"{needed}, and may be unbounded. {remedy}"
    trends: dict[str, str] = {}
    for growth in found.growths:
        if _still_rises(growth):
            trends[growth.variable] = (
                "rises to a limit" if growth.limit else "rises ever more slowly"
            )
        trends.setdefault(growth.variable, "levels off")
    clauses = [
        f"; it {trend} in {', '.join(name for name in trends if trends[name] == trend)}"
        for trend in dict.fromkeys(trends.values())
    ]
    return None, f"{needed}{''.join(clauses)}."
