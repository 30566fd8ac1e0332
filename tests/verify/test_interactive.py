"""Claims from Python, a notebook, pytest and a user's own Hypothesis tests."""

import itertools
import linecache
import subprocess
import sys
import textwrap

import hypothesis
import numpy as np
import pytest
from hypothesis import find, given

from instances import DiscountedMDPs, InvalidInput, MDPs, Policies, StationaryPolicies
from verify import Box, Simplex, Size, at_most, check, check_all, claim, equal, settings, strategy

CELLS = itertools.count()


@pytest.fixture
def cell():
    """Runs code as a notebook does: in one namespace, with its source in `linecache` alone."""
    variables = {"__name__": "__main__"}

    def run(source):
        name, source = f"<cell {next(CELLS)}>", textwrap.dedent(source)
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        exec(compile(source, name, "exec"), variables)
        return variables

    run("import numpy as np\nfrom verify import *")
    return run


HORIZON = """
    def horizon():
        return 1 / (1 - GAMMA)
    @settings(budget=0.05)
    @claim(r=Box(0, 1))
    def lemma(r):
        '''<b>$1</b>'''
        return at_most(100 * r, r * horizon())
"""


def test_a_notebook_is_judged_exactly_and_with_its_latest_variables(cell):
    lemma = cell(HORIZON)["lemma"]
    cell("GAMMA = 0.99")
    assert (check(lemma).verdict, check(lemma).tightness) == ("proved", 1)
    cell("GAMMA = 0.98")
    found = check(lemma).counterexample
    assert (found.inputs, found.lhs, found.rhs) == ({"r": "1"}, "100", "50")


def test_a_rounded_variable_refutes_nothing(cell):
    result = check(cell(HORIZON + "    GAMMA = 1 / 3")["lemma"])
    assert result.verdict == "inconclusive"
    assert "GAMMA holds the rounded float" in result.evidence


def test_an_end_computed_in_floats_is_not_overstepped(cell):
    lemma = cell("""
        @settings(budget=0.05)
        @claim(x=Box(1 - 0.9, 0.1 * 3))
        def lemma(x):
            return at_most(1e18 * (0.1 - x), 1), at_most(1e18 * (x - 0.3), 1)
    """)["lemma"]
    assert check(lemma).verdict == "supported"


def test_results_display_as_text_and_as_html(cell):
    cell(HORIZON)
    (result,) = results = cell(HORIZON + "    GAMMA = 0.5\n    found = check_all()")["found"]
    assert not result
    assert "100 > 2, a ratio of 50" in repr(result)
    assert repr(results).endswith("lemma: refuted")
    for html in (result._repr_html_(), results._repr_html_()):
        assert "100 &gt; 2" in html
        assert "&lt;b&gt;" in html


def test_a_claim_in_a_function_sees_its_closure():
    def bounded_by(bound):
        @settings(budget=0.05)
        @claim(x=Box(0, 1))
        def lemma(x):
            return at_most(0.1 * x + 0.2, bound)

        return check(lemma)

    assert bounded_by(0.3)
    assert bounded_by(0.29).counterexample.lhs == "3/10"


def test_a_file_and_an_id_may_be_named(claims_file):
    file = claims_file("@claim(n=Size(1, 9))\ndef f(n): return at_most(n, 8)")
    results = check_all(file, "textbook/pinsker", effort="quick")
    assert [result.verdict for result in results] == ["refuted", "supported"]
    with pytest.raises(InvalidInput, match="has no counterexample"):
        results[1].latex()


@claim(x=Box(0, 1))
def halves(x):
    return equal(x / 2 + 0.5 * x, x)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        (len, {}, "len is not a claim"),
        ("textbook", {}, "use check_all"),
        (halves, {"effort": "hard"}, "The effort is"),
        (halves, {"seed": -1}, "The seed is"),
        (halves, {"where": "y > 0"}, "no input y"),
    ],
)
def test_mistakes_are_named(target, options, message):
    with pytest.raises(InvalidInput, match=message):
        check(target, **options)


def test_one_line_puts_claims_under_pytest(claims_file, tmp_path):
    lemmas = """
        @claim(n=Size(1, 9))
        def holds(n): return at_most(n * (1 / (1 - 0.9)), 10 * n)
        @claim(n=Size(1, 9))
        def fails(n): return at_most(n, 8)
    """
    claims_file(lemmas)
    claims_file("test_file = as_tests('lemmas.py')", "test_file.py")
    claims_file(textwrap.dedent(lemmas) + "test_here = as_tests()", "test_here.py")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "2 failed, 2 passed" in output
    assert "FAILED test_file.py::test_file[lemmas/fails]" in output
    assert "but 9 > 8" in output


@hypothesis.settings(max_examples=20)
@given(strategy(DiscountedMDPs()), strategy(StationaryPolicies()))
def test_strategies_agree_on_their_sizes(mdp, pi):
    assert mdp.occupancy(pi).sum() == pytest.approx(1)


@hypothesis.settings(max_examples=20)
@given(strategy(MDPs(), H=Size(2, 2)), strategy(Policies(), H=Size(2, 2)))
def test_a_strategy_takes_other_sizes(mdp, pi):
    assert mdp.occupancy(pi).sum() == pytest.approx(2)
    assert mdp.value(pi.probabilities) == mdp.value(pi)


def test_hypothesis_finds_and_shrinks_with_a_strategy():
    p = find(strategy(Simplex("K"), K=Size(2, 9)), lambda p: np.count_nonzero(p) > 2)
    assert (len(p), p.sum()) == (3, pytest.approx(1))
