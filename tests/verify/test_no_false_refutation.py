"""Claims that are true by construction, many of them ill-conditioned, are never refuted.

One side is a random expression, and the other is the same number by detours that floats get wrong.
"""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.engine.loading.discovery import select
from verify.engine.running.runner import check_part

ATOMS = [
    "x", "g", "v[0]", "p @ v", "p.max()", "P[0, -1]", "np.trace(M)", "np.linalg.det(M)", "0.1",
    "1 / 3", "S", "1 / (1 - g)", "np.linalg.norm(v)", "np.pi", "np.linalg.eigvalsh(M + M.T)[0]",
    "np.linalg.solve(np.eye(S) - g * P, v)[0]", "v.mean()", "np.round(x, 1)",
]  # fmt: skip
COMPOUNDS = [
    "{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} / (1 + {b} ** 2)", "max({a}, {b})", "abs({a})",
    "np.sqrt(1 + {a} ** 2)", "math.log(2 + abs({a}))", "np.tanh({a})", "{a} if x > 0.3 else {b}",
]  # fmt: skip
DETOURS = [
    "({a} + {big}) - {big}",
    "{a} * (1 / (1 - 0.999999)) / 1000000",
    "{a} * math.ceil(1 / (1 - 0.9)) / 10",
    "{a} * (0.1 + 0.2 == 0.3)",
    "(({a} + {big}) ** 2 - {a} ** 2 - {big} ** 2) / (2 * {big})",
    "{a} + {big} * (p.sum() - 1)",
    "{a} * (1 - g) * np.linalg.solve(np.eye(S) - g * P, np.ones(S))[-1]",
    "{a} * (np.linalg.inv(HILBERT) @ HILBERT)[-1, -1]",
    "{a} * np.linalg.matrix_rank(HILBERT) / len(HILBERT)",
    "{a} + {big} * (M @ np.linalg.pinv(M) @ M - M).sum()",
    "{a} + {big} * (np.linalg.det(M @ P) - np.linalg.det(M) * np.linalg.det(P))",
    "{a} + {big} * (np.linalg.eigvalsh(M + M.T).sum() - 2 * np.trace(M))",
    "{a} + {big} * (np.linalg.eigvals(M).real.sum() - np.trace(M))",
    "{a} + {big} * (np.linalg.norm(np.linalg.eigh(M)[1] @ v) ** 2 - v @ v)",
    "{a} + {big} * (np.sqrt(2) ** 2 - 2)",
    "{a} + logsumexp(v + {big}) - {big} - logsumexp(v)",
    "{a} * softmax(700 * v).sum()",
    "{a} * (np.arange(1, 26).prod() / math.factorial(25))",
    "{a} * np.diff(np.linspace(0, 1, 50))[-1] * 49",
    "{a} * np.where(p > 0, p / p, 1).min()",
    "{a} * (np.sqrt(x) ** 2 >= x)",
    "{a} * int(sum([0.1] * 10))",
    "np.log(np.exp(np.tanh({a}) / {big})) * {big} - np.tanh({a}) + {a}",
    "{a} + {big} * (np.var(v + {big}) - np.var(v))",
]
CONCLUSIONS = [
    "equal({a}, {b})", "at_most({a}, {b})", "at_least({a}, {b})", "equal({a} - {b} + 1, 1)",
    "less_than({a}, {b} + 1 / 10**12)", "at_most(2 * {a} * {b}, {a} ** 2 + {a} * {b})",
    "at_most(np.array([{a}, -{a}]), abs({b}))",
]  # fmt: skip
HEADER = """
import math
import numpy as np
from scipy.special import logsumexp, softmax
from verify import *
HILBERT = 1 / (np.arange(12)[:, None] + np.arange(12) + 1)
"""
LEMMA = """
@settings(budget=0.004, tiny_violations={tiny})
@claim(S=Size(1, 3), x=Box(0, 1), g=Box(0, 0.999999999), v=Box(-1, 1, "S"), p=Simplex("S"),
       P=Simplex("S", "S"), M=Box(-1, 1, "S", "S"))
def lemma_{seed}(S, x, g, v, p, P, M):
    a = b = {expression}
    b = {first}
    b = {second} + {error}
    return {conclusion}
"""


def expression(draw, depth):
    if not depth or draw.random() < 0.2:
        return draw.choice(ATOMS)
    a, b = (f"({expression(draw, depth - 1)})" for _ in "ab")
    return draw.choice(COMPOUNDS).format(a=a, b=b)


def lemma(seed, *, wrong):
    """With `wrong`, the two sides of an identity are set a thousandth apart."""
    draw = random.Random(seed)
    first, second = (
        draw.choice(DETOURS).format(a="b", big=draw.choice(["1e3", "1e9", "1e17"])) for _ in "12"
    )
    return LEMMA.format(
        seed=seed,
        tiny=draw.random() < 0.5,
        expression=expression(draw, 2),
        first=first,
        second=second,
        error="(1 + abs(a)) / 1000" if wrong else 0,
        conclusion=(CONCLUSIONS[0] if wrong else draw.choice(CONCLUSIONS)).format(a="a", b="b"),
    )


def judged(seeds, folder, *, wrong=False):
    sources = [lemma(seed, wrong=wrong) for seed in seeds]
    (folder / "lemmas.py").write_text(HEADER + "".join(sources))
    for claim, source in zip(select([str(folder / "lemmas.py")]), sources, strict=True):
        yield check_part(claim, "quick", 0), source


@settings(max_examples=30)
@given(seed=st.integers(0, 2**32))
def test_a_true_claim_is_never_refuted(tmp_path_factory, seed):
    ((result, source),) = judged([seed], tmp_path_factory.mktemp("claim"))
    assert result.verdict not in ("refuted", "error"), source


def test_the_same_construction_with_an_error_is_refuted(tmp_path):
    for result, source in judged(range(4), tmp_path, wrong=True):
        assert result.verdict == "refuted", source


@pytest.mark.slow
@pytest.mark.parametrize("batch", range(100))
def test_ten_thousand_true_claims(tmp_path, batch):
    dismissed = 0
    for result, source in judged(range(100 * batch, 100 * (batch + 1)), tmp_path):
        assert result.verdict != "refuted", source
        dismissed += result.dismissed
    print(f"{dismissed} alarms dismissed")
    assert dismissed > 50, "floats were seldom misled, so little was tested"
