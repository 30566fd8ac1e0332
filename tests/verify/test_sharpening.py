"""Mutants: which are made, what each is found to show, and where that is printed."""

import json
import re
import textwrap
from pathlib import Path

import pytest

from verify.engine.loading.discovery import select
from verify.engine.running.runner import check_alone
from verify.engine.running.schedule import Schedule
from verify.report.mutants import finding, in_all, tally
from verify.report.store import read_run


@pytest.fixture
def sharpened(load):
    def run(source):
        result = check_alone(load(source), "quick", 0, sharpen=True)
        assert result.verdict.stands, result.evidence
        return result, {mutant.change: mutant for mutant in result.mutants}

    return run


def test_a_needless_hypothesis_and_a_spare_factor_are_both_named(sharpened):
    result, mutants = sharpened("""
        @claim(S=Size(2, 3), p=Simplex("S"), r=Box(0, 2, "S"), c=Box(0, 1))
        def f(S, p, r, c):
            assume((0.5 <= c) & (r <= c).all())
            bound = S * c
            return at_most(p @ r, bound)
    """)
    assert finding(mutants["without assume(0.5 <= c)"]) == "Not needed: proved for all S ≥ 2"
    assert finding(mutants["S * c -> c"]) == "Spare: proved for all S ≥ 2"
    needed = mutants["without assume((r <= c).all())"]
    assert finding(needed).startswith("Needed: ")
    assert set(needed.inputs) == {"S", "p", "r", "c"}
    assert "S * c -> S" not in mutants  # it is weaker everywhere
    assert not result.weak_evidence


def test_a_domain_that_is_too_small_to_tell(sharpened):
    result, mutants = sharpened("""
        @settings(budget=0.1)
        @claim(H=Size(1, 2), x=Box(0, 1, "H"))
        def f(H, x): return at_most(np.cumsum(x).sum(), 8 * H**2)
    """)
    assert finding(mutants["H ** 2 -> H"]).endswith("too small to tell, since H never passes 2")
    assert result.weak_evidence
    assert tally(result).startswith("weak evidence: 0 of")


def test_the_hypothesis_of_a_helper_and_each_link_of_a_chain(sharpened):
    _, mutants = sharpened("""
        def inverse(x):
            assume(x > 0)  # or it has none
            return 1 / x
        @claim(x=Box(0, 2), y=Box(-1, 2))
        def f(x, y):
            assume(0 <= y <= x)
            return at_most(y * inverse(x), 1)
    """)
    assert finding(mutants["without assume(x > 0)"]).startswith("Needed for the statement to be")
    assert mutants["without assume(y <= x)"].verdict == "refuted"
    assert mutants["without assume(0 <= y)"].verdict.stands


def test_a_lower_bound_is_raised_and_rounding_makes_no_mutant(sharpened):
    _, mutants = sharpened("""
        @settings(budget=0.1)
        @claim(p=Simplex(3), x=Box(0, 1, 3))
        def f(p, x): return at_least(p @ x**2, (p @ x) ** 2 + 1e-17 * (x[0] - 0.5) * 0)
    """)
    assert any(change.endswith("* 0)") and "-> 2 * " in change for change in mutants)
    assert not any(change.endswith("/ 2") for change in mutants)
    assert all(mutant.falls for mutant in mutants.values())


def test_a_tail(sharpened):
    _, mutants = sharpened("""
        from instances.tails import every_dataset
        @settings(budget=0.1)
        @claim(n=Size(1, 20), p=Box(0, 1), delta=Box(0.01, 0.5))
        def f(n, p, delta):
            data = every_dataset(n, np.array([1 - p, p]))
            radius = np.sqrt(np.log(1 / delta) / (2 * n))
            error = data.mean(np.array([-p, 1 - p]))
            return with_probability(1 - delta, at_most(error, radius), over=data)
    """)
    assert mutants["np.log(1 / delta) -> 1"].verdict == "refuted"


def test_a_sampled_tail(sharpened):
    _, mutants = sharpened("""
        @sampled(delta=Box(0.05, 0.5))
        def f(delta, rng, draws):
            return with_probability(1 - delta, at_most(rng.exponential(size=draws), 1 / delta))
    """)
    assert mutants["1 / delta -> 1"].verdict == "refuted"


def test_an_o_bound_loses_powers_and_no_constants(sharpened):
    _, mutants = sharpened("""
        @settings(budget=0.1)
        @up_to_a_constant(gamma=Box(0, 0.99))
        def f(gamma): return at_most(1 / (1 - gamma), 3 / (1 - gamma) ** 2)
    """)
    assert mutants["(1 - gamma) ** 2 -> 1 - gamma"].verdict == "proved"
    assert mutants["3 / (1 - gamma) ** 2 -> 3"].verdict == "refuted"
    assert {mutant.kind for mutant in mutants.values()} == {"factor", "exponent"}


def test_the_table_is_stored_and_shown_as_text(cli, claims_file):
    file = claims_file("""
        @claim(x=Box(0, 1))
        def f(x):
            assume(x >= len("<b>|") / 8)
            return at_most(x, 2 * x)
    """)
    status, output, _ = cli("run", file, "--effort", "quick", "--sharpen", "--jobs", 1)
    assert (status, "weak evidence" in output, "Not needed" in output) == (0, True, True)
    (result,) = json.loads(Path("reports/latest/results.json").read_text())["claims"]
    assert ("2 * x -> x", "proved") in [(x["change"], x["verdict"]) for x in result["mutants"]]
    assert "Mutants" in cli("show", "lemmas/f")[1]
    page = Path("reports/latest/index.html").read_text()
    assert "weak evidence" in page
    assert "<b>|" not in page


NEEDLE = """
    @settings(budget=0.1)
    @claim(x=Box(0, 1))
    def f(x): return at_most(x + 2 * (x == 0.31415926), 3 * np.sqrt(x + 0.3))
    @example(x="0.31415926")
    @f.twin
    def g(x): return at_most(x + 2 * (x == 0.31415926), 2)
"""


def test_a_twins_example_reaches_the_mutants(sharpened):
    _, mutants = sharpened("from verify import example\n" + textwrap.dedent(NEEDLE))
    assert mutants["3 -> 2.7"].verdict == "refuted"


def test_mutants_are_added_to_a_finished_run_and_counted(cli, claims_file):
    file = claims_file("""
        @settings(budget=0.1)
        @claim(H=Size(1, 2), x=Box(0, 1, "H"))
        def f(H, x): return at_most(np.cumsum(x).sum(), 2 * H**2)
        @claim(x=Box(0, 1))
        def false(x): return at_most(x, x / 2)
    """)
    cli("run", file, "--jobs", 1)
    before = read_run(Path("reports/latest")).claims
    cli("run", "--resume", "--sharpen-effort", "quick", "--jobs", 1)
    after = read_run(Path("reports/latest")).claims
    assert [x.seconds for x in after] == [x.seconds for x in before]
    assert {x.id: x.sharpened for x in after} == {"lemmas/f": True, "lemmas/false": False}
    assert re.fullmatch(
        r"Mutants: \d+ tried, [1-9] fall, \d proved, [1-9] not tested\.", in_all(after)
    )
    page = Path("reports/latest/index.html").read_text()
    assert in_all(after) in page
    assert "--effort standard --seed 0 --sharpen-effort quick" in page


def test_a_mutant_that_crashes_changes_no_verdict(cli, claims_file):
    file = claims_file("""
        import os
        from verify import opaque
        @opaque
        def dies_at_one(n): return os._exit(3) if n == 1 else n
        @claim(n=Size(1, 3))
        def f(n):
            assume(n > 1)
            return at_most(dies_at_one(n), 3)
    """)
    status, output, _ = cli("run", file, "--sharpen", "--jobs", 1)
    assert status == 0, output
    assert "its mutants were not judged: Its process died (exit status 3)" in output


def test_mutants_are_sought_again_when_a_twins_example_changes(claims_file):
    def keys(x):
        source = "from verify import example\n" + textwrap.dedent(NEEDLE).replace('"0.31415926"', x)
        schedule = Schedule(select([str(claims_file(source))]), "quick", 0, sharpen="quick")
        return [schedule.key(task) for task in schedule.remaining() if task.id == "lemmas/f"]

    (claim, mutants), (same_claim, other_mutants) = keys("0.25"), keys("0.125")
    assert claim == same_claim
    assert mutants != other_mutants


def test_a_mutant_that_is_proved_for_small_sizes_alone_is_not_tested(sharpened):
    _, mutants = sharpened("""
        @claim(n=Size(1, 3))
        def f(n): return at_most(math.factorial(n), 20)
    """)
    assert mutants["20 -> 18"].verdict == "proved"
    assert finding(mutants["20 -> 18"]).startswith("Not tested")


def test_a_term_that_matters_only_at_an_example_is_dropped_too(sharpened):
    _, mutants = sharpened("""
        from verify import example
        @example(x=0, y=1)
        @settings(budget=0.1)
        @claim(x=Box(0, 1e6), y=Size(1, 1))
        def f(x, y): return at_most(x + y * (x == 0) / 10**9, x + y / 10**9)
    """)
    assert mutants["x + y / 10 ** 9 -> x"].verdict == "refuted"
