"""Each strategy of the search, on a false claim that plain climbs miss."""

import itertools
import os
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from instances.domains import Ball, Box, Simplex, Size, Space
from verify.engine.evaluating.batching import batched
from verify.engine.running.runner import check_alone
from verify.engine.searching.budgets import budget_of
from verify.engine.searching.corners import Corners
from verify.engine.searching.examine import Examiner
from verify.engine.searching.search import Search
from verify.engine.searching.tying import Tying

CHAIN = """
@claim(S=Size(2, 12), P=Simplex("S", "S"))
def f(P):
    d = P[0]
    for _ in range(10):
        d = d[:-1] @ P[:-1]
    return at_most(d[-1], 0.5)
"""
SHARP = """
@claim(p=Simplex(50))
def f(p):
    scale = np.arange(1, 51)
    return at_most(scale @ np.sqrt(p), 0.999 * np.sqrt(scale @ scale))
"""
MOMENTS = """
@claim(p=Simplex(9), q=Simplex(9))
def f(p, q):
    assume(abs((p - q) @ (np.arange(9) / 8)[:, None] ** np.arange(1, 5)).max() <= 0.0001)
    return at_most(abs(p - q).sum() / 2, 0.9)
"""
ALTERNATING = """
@claim(T=Size(2, 30), r=Box(0, 1, "T", 2))
def f(r):
    leader = np.cumsum(r, axis=0).argmax(axis=1)
    return at_most((leader[1:] != leader[:-1]).sum(), 26)
"""


@pytest.mark.parametrize(
    "source", [CHAIN, SHARP, MOMENTS, ALTERNATING], ids=["chain", "sharp", "moments", "alternating"]
)
@pytest.mark.parametrize("seed", range(2))
def test_the_portfolio_finds_a_hard_witness(load, source, seed):
    examiner = Examiner(claim := load(source))
    Search(examiner, np.random.default_rng(seed), budget_of(claim, "standard")).run()
    assert examiner.findings.witness is not None


def test_a_hard_witness_is_in_small_fractions(load):
    inputs = check_alone(load(CHAIN), "quick", 0).counterexample.inputs
    assert max(Fraction(x).denominator for x in np.ravel(inputs["P"])) <= 20


def test_a_case_is_pulled_towards_a_hypothesis(load):
    claim = load("""
        @claim(x=Box(0, 1, 2))
        def f(x):
            assume(abs(x - 0.3).max() <= 0.01 and not x[0] > 0.9)
            return at_most(x.sum(), 1)
    """)
    cases = np.array([[0.3, 0.3], [0.3, 0.4], [0.4, 0.4], [1, 0.4]])
    scores = Examiner(claim).examine({"x": cases}, len(cases))
    assert len(batched(claim).gaps) >= 2
    assert (np.diff(scores) < 0).all()
    assert np.isfinite(scores).all()


SPACE = Space({"S": Size(3, 6), "P": Simplex("S", 2, "S"), "r": Box(-1, 2, "S"), "x": Ball(4, "S")})


@pytest.mark.parametrize("seed", range(20))
def test_tied_tables_lie_in_the_domain(seed):
    rng = np.random.default_rng(seed)
    tying = Tying(SPACE, {"S": 6}, rng)
    batch = tying.spread(tying.space.mutate(rng, tying.space.sample(rng, {}, 3)))
    assert [batch[name].shape[1:] for name in "Prx"] == [(6, 2, 6), (6,), (4, 6)]
    assert np.allclose(batch["P"].sum(axis=-1), 1)
    SPACE.check(SPACE.rationalise(SPACE.select(batch, 0)))


def test_every_corner_is_listed_once():
    corners = Corners(Space({"p": Simplex(2, 3), "r": Box(-1, 2, 2), "x": Ball(2)}), {})
    rows = (
        np.hstack([x.reshape(n, -1) for x in batch.values()]) for batch, n in corners.batches(50)
    )
    listed = list(map(tuple, itertools.chain(*rows)))
    assert len(listed) == len(set(listed)) == corners.count == 9 * 4 * 4


@pytest.mark.usefixtures("no_derivations")
def test_the_evidence_counts_the_shapes_whose_corners_were_all_tried(load):
    claim = load('@claim(S=Size(1, 3), x=Box(0, 1, "S"))\ndef f(S, x): return at_most(x.sum(), S)')
    assert "every corner of the domain at 3 shapes" in check_alone(claim, "quick", 0).evidence


def test_a_dear_claim_gets_fewer_cases(load):
    source = """
        @claim(x=Box(0, 1, 3))
        def f(x):
            for _ in range({}):
                x = np.sort(x[x >= 0])
            return at_most(x.sum(), 3)
    """
    cheap, dear = (budget_of(load(source.format(n)), "quick") for n in (1, 1000))
    assert cheap > 3000 > 10 * dear > 0


def test_hypothesis_knows_the_tests_for_its_own(claims_file, tmp_path):
    claims_file("""
        @claim(x=Box(0, 1), y=Box(0, 1))
        def holds(x, y): return at_most(x * y, x)
        @claim(x=Box(0, 1, 30))
        def fails(x): return at_most(np.arange(30) @ x, 0.999 * np.sqrt(8555 * (x @ x)))
    """)
    claims_file("test_all = as_tests('lemmas.py')", "test_all.py")
    environment = {name: x for name, x in os.environ.items() if name != "CI"}

    def run(*flags):
        command = [sys.executable, "-m", "pytest", "-q", "--hypothesis-show-statistics", *flags]
        options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
        return subprocess.run(command, **options).stdout

    def best(output):
        return [line for line in output.splitlines() if "Highest target score" in line]

    first = run("--hypothesis-seed=1", "-k", "fails")
    assert "1 failed" in first
    assert "meets the hypotheses" in first
    again = run()
    assert "test_all[lemmas/holds]:" in again
    assert "test_all[lemmas/fails]:" not in again  # its last failure left nothing to generate
    assert "1 failed, 1 passed" in again
    seeded = []
    for seed in (1, 2):
        for file in (tmp_path / ".hypothesis" / "examples").glob("*/*"):
            file.unlink()
        seeded.append(best(run(f"--hypothesis-seed={seed}", "-k", "fails")))
    assert best(first) == seeded[0] != seeded[1]
