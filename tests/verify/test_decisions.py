"""The rules that turn evidence into verdicts, each at its boundary."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from flint import arb

from instances.arithmetic import Exact, table
from instances.errors import Undecided, Unresolved
from instances.games import Bracket
from verify import at_most, equal, less_than, minimax_at_least, rate
from verify.claims.results import Growth, Reason, Result, Verdict
from verify.engine.evaluating import certify
from verify.engine.evaluating.certify import Status
from verify.engine.judging import slopes
from verify.engine.judging.flaws import flaw_in
from verify.engine.judging.growth.declared import beyond_any_constant
from verify.engine.judging.growth.rows import keeps_growing
from verify.engine.judging.trials import Trials
from verify.engine.running import parts
from verify.engine.running.runner import with_twins
from verify.engine.searching.findings import Findings

pytestmark = pytest.mark.usefixtures("balls")


def ball(middle, radius):
    return Exact(arb(middle, radius))


@pytest.mark.parametrize(
    ("lhs", "relation", "rhs", "status"),
    [
        (1, "<=", 1, "HOLDS"),
        (1, "<", 1, "VIOLATED"),
        (1, "==", 1, "HOLDS"),
        ("1/2", "==", 1, "VIOLATED"),
        ("3/2", "<=", 1, "VIOLATED"),
        (math.inf, "<=", 1, "VIOLATED"),
        (1, "<", math.inf, "HOLDS"),
        (math.inf, "<", math.inf, "VIOLATED"),
        ((1, 0.5), "<=", 2, "HOLDS"),
        ((1, 0.5), "<=", "5/4", "UNDECIDED"),
        ((1, 0.5), "==", "5/4", "UNDECIDED"),
        ((1, 0.5), "<=", "1/4", "VIOLATED"),
        ((1, 0.9 * 2**-101), "==", 1, "INDISTINGUISHABLE"),
        ((1, 1.1 * 2**-101), "==", 1, "UNDECIDED"),
        ((1, 2**-200), "<", 1, "UNDECIDED"),
        ((2**-20, 0.9 * 2**-121), "<=", f"1/{2**20}", "INDISTINGUISHABLE"),
        ((2**-20, 1.1 * 2**-121), "<=", f"1/{2**20}", "UNDECIDED"),
        ((0, 0.9 * 2**-101), "==", 0, "INDISTINGUISHABLE"),
        ((0, 1.1 * 2**-101), "==", 0, "UNDECIDED"),
    ],
)
def test_two_sides(lhs, relation, rhs, status):
    lhs, rhs = (
        ball(*x) if isinstance(x, tuple) else x if x == math.inf else Exact(x) for x in (lhs, rhs)
    )
    assert certify._compare(lhs, relation, rhs) is Status[status]


def test_the_outcome_of_several_comparisons():
    found = certify._judge(
        [equal(table(9), table(9)), at_most(table([1, 3, 5]), table(2)), less_than(table(1), 4)]
    )
    assert found.status is Status.VIOLATED
    assert [(v.part, v.entry, v.lhs, v.rhs) for v in found.violations] == [
        (1, (2,), 5, 2),
        (1, (1,), 3, 2),
    ]
    assert found.violations[0].comparison.relation == "<="
    assert (found.tightness, found.excess) == (2.5, pytest.approx(3 / 7))
    assert found.relations == {"==", "<=", "<"}
    assert certify._judge([equal(table(1), table(3))]).excess == 0.5


def test_a_wide_ball_is_unresolved_unless_another_entry_fails():
    wide, narrow = (at_most(ball(1, radius), 1) for radius in (0.5, 2**-200))
    with pytest.raises(Unresolved, match="too wide"):
        certify._judge([wide, at_most(table(0), 1)])
    assert certify._judge([wide, at_most(table(2), 1)]).status is Status.VIOLATED
    assert certify._judge([narrow, at_most(table(0), 1)]).status is Status.INDISTINGUISHABLE
    assert certify._judge([at_most(table([]), 1)]).status is Status.INADMISSIBLE


@pytest.mark.parametrize(
    ("lhs", "rhs", "informative", "tightness"),
    [
        (0, 0, False, None),
        (0, "1/2", True, 0),
        ("-1/2", 0, True, None),
        ("1/4", "1/2", True, 0.5),
        (-2, -1, True, None),
        ([-1, 0], [0, 0], True, None),
    ],
)
def test_what_a_case_shows(lhs, rhs, informative, tightness):
    found = certify._judge([at_most(table(lhs), table(rhs))])
    assert (found.informative, found.tightness) == (informative, tightness)
    assert certify._judge([equal(table(rhs), table(rhs))]).tightness is None


def test_an_infinite_side_has_no_ratio():
    found = certify._judge([at_most(table(0), math.inf)])
    assert (found.status, found.informative, found.tightness) == (Status.HOLDS, True, None)


@pytest.mark.parametrize(
    ("changes", "exhaustive", "reason"),
    [
        ({}, False, None),
        ({"cases": 29, "skipped": 5}, False, "too-few-cases"),
        ({"cases": 1}, True, None),
        ({"cases": 0}, True, "too-few-cases"),
        ({"doubt": "why"}, True, "unsettled"),
        ({"doubt": "why", "doubted": Status.MISREAD}, True, "misread"),
        ({"doubt": "why", "doubted": Status.ARTEFACT}, True, "tolerance"),
        ({"certified": 0}, False, "floats-only"),
        ({"certified": 0, "obstacle": "why"}, False, "floats-only"),
        ({"informative": False}, False, "nothing-tested"),
        ({"informative": False, "visible": True}, False, None),
    ],
)
def test_what_keeps_a_claim_from_standing(changes, exhaustive, reason):
    findings = replace(Findings(cases=30, certified=1, informative=True), **changes)
    flaw = flaw_in(findings, exhaustive)
    assert (flaw and (flaw.verdict, flaw.reason)) == (reason and ("inconclusive", reason))


@pytest.mark.parametrize(
    ("slope", "error", "supported"),
    [
        (-0.5, 1, True),
        (-0.411, 1, True),
        (-0.409, 1, False),
        (-0.589, 1, True),
        (-0.591, 1, False),
        (-0.5, 2, True),
        (-0.5, 2.01, False),
        (math.nan, 1, False),
    ],
)
def test_a_rate_is_supported_inside_its_band_and_under_its_level(slope, error, supported):
    design = rate("n", [1, 2, 4], slope=-0.5, level=lambda n: 2 * n)(lambda *_: 0).design
    points, exponents = np.array(design.points), slope + np.tile([[-0.01], [0.01]], (50, 1))
    found = slopes.Measurement(design, error * points**slope, error * points**exponents)
    assert found.supports() == supported


def test_the_bootstrap_has_the_standard_error_of_the_worst_mean(rng):
    pattern = itertools.cycle([0.5, 1.5])
    claim = rate("n", [2, 20, 200], slope=-1, level=abs, instances=[0, 1])(
        lambda n, instance, _: instance * next(pattern) / n
    )
    trials = Trials(claim.function, claim.design, rng)
    trials.run(100)
    found = slopes.measure(trials, rng)
    assert (found.slope, *found.worst) == pytest.approx([-1, 1 / 2, 1 / 20, 1 / 200])
    assert found.resampled.std(axis=0) == pytest.approx(0.05 * found.worst, rel=0.1)
    error = 0.05 / (math.sqrt(2) * math.log(10))
    assert found.interval == pytest.approx((-1 - 1.96 * error, -1 + 1.96 * error), abs=error / 5)


@pytest.mark.parametrize(
    ("growth", "grows"),
    [
        ({}, False),
        ({"exponent": 0.4}, False),
        ({"exponent": 0.41, "needed": [1, 2, 3, 3.01]}, True),
        ({"exponent": 0.1, "label": "family"}, False),
        ({"exponent": 0.11, "label": "family"}, True),
        ({"needed": [1, 3, 12, 30], "exponent": 1, "limit": "99"}, False),
        ({"needed": [1, 1.833, 3.103, 4.279], "exponent": 0.33}, True),
        ({"needed": [1, 1.05, 1.5, 1.56]}, True),
        ({"needed": [1, 1, 1, 1.2], "label": "family"}, True),
        ({"needed": [1, 1, 1, 2], "exponent": 0.7}, False),
        ({"needed": [1, 1.2, 1, 1.2]}, False),
        ({"needed": [1 / 2, 3 / 4, 12 / 13, 40 / 41]}, False),
    ],
)
def test_a_short_row_of_constants(growth, grows):
    row = Growth(**{"variable": "H", "points": [1, 3, 12, 40], "needed": [1, 1, 1, 1]} | growth)
    assert keeps_growing(row) == grows


@pytest.mark.parametrize(
    ("lhs", "rhs", "hopeless"),
    [(2, 1, False), ("1/2", 0, True), (0, -1, True), (-1, -2, False), (math.inf, 1, True)],
)
def test_violations_that_no_constant_repairs(lhs, rhs, hopeless):
    found = certify._judge([at_most(lhs if lhs == math.inf else table(lhs), table(rhs))])
    kept = beyond_any_constant(found)
    assert (
        (kept.status, kept.violations) == (found.status, found.violations) if hopeless else not kept
    )


def test_a_minimax_bound_at_the_ends_of_its_bracket():
    bracket = Bracket(Exact(1), Exact(2))
    statuses = [certify._judge([minimax_at_least(bracket, Exact(x))]).status for x in (1, 3)]
    assert statuses == [Status.HOLDS, Status.VIOLATED]
    with pytest.raises(Undecided, match="inside the bracket"):
        minimax_at_least(bracket, Exact(2))
    for low, bound in ((Exact(1), 1.5), (1.0, Exact("3/2"))):
        in_floats = minimax_at_least(Bracket(low, 2 * low), bound)
        assert (in_floats.lhs, in_floats.rhs, in_floats.kind) == (1.5, 1, "minimax")


def result(verdict, **fields):
    return Result(**{"id": "a", "verdict": Verdict(verdict), "evidence": ""} | fields)


@pytest.mark.parametrize(
    ("own", "expected", "twins", "verdict", "as_expected"),
    [
        ("proved", "stands", ["refuted"], "proved", True),
        ("proved", "stands", ["refuted", "error"], "inconclusive", False),
        ("supported", "stands", ["inconclusive"], "inconclusive", False),
        ("refuted", "stands", ["supported"], "refuted", False),
        ("error", "stands", ["supported"], "error", False),
        ("refuted", "refuted", [], "refuted", True),
        ("inconclusive", "refuted", [], "inconclusive", False),
        ("supported", "refuted", [], "supported", False),
    ],
)
def test_twins_and_expectations(own, expected, twins, verdict, as_expected):
    found = with_twins(result(own, expected=expected), [result(twin) for twin in twins])
    assert (found.verdict, found.as_expected) == (verdict, as_expected)
    assert [twin.verdict for twin in found.twins] == twins


@pytest.mark.parametrize(
    ("verdicts", "verdict", "cases"),
    [
        (["proved", "supported", "supported"], "proved", 30),
        (["supported", "few", "supported"], "supported", 30),
        (["few", "supported", "supported"], "supported", 30),
        (["supported", "inconclusive", "supported"], "inconclusive", 30),
        (["few", "few", "few"], "inconclusive", 30),
        (["inconclusive", "refuted", "error"], "refuted", 20),
        (["error", None, "refuted"], "error", 10),
        (["supported", None, "refuted"], None, 0),
        (["supported", "refuted", None], "refuted", 20),
        (["inconclusive", "error", "refuted"], "error", 20),
        (["proved", "inconclusive", "supported"], "inconclusive", 30),
    ],
)
def test_the_first_part_of_a_deep_search_that_settles_a_claim_decides(verdicts, verdict, cases):
    def part(index, name):
        fields = {"cases": 10, "skipped": 20, "dismissed": 30, "tightness": index / 10 or None}
        too_few = {"reason": Reason.TOO_FEW_CASES}
        return (
            result("inconclusive", **fields, **too_few) if name == "few" else result(name, **fields)
        )

    found = parts.merged({k: part(k, name) for k, name in enumerate(verdicts) if name}, 3)
    assert (found and found.verdict) == verdict
    if found:
        assert (found.cases, found.skipped, found.dismissed) == (cases, 2 * cases, 3 * cases)
        assert found.tightness == 0.2 or not found.verdict.stands
