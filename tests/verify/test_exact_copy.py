"""Rewritten NumPy must mean what NumPy means, and must never refute a true lemma."""

import sys
from fractions import Fraction

import numpy as np
import pytest

from instances.arithmetic import lift, precision, to_float
from verify.engine.evaluating.certify import Status, certify
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.running.runner import check

CASE = {"M": [["1/2", "-1/4"], ["3/4", "1"]], "v": ["1/4", "3/4"], "x": "3/10"}


def lemma(body, setup=""):
    domains = "M=Box(-1, 1, 2, 2), v=Simplex(2), x=Box(0, 1)"
    return f"{setup}\n@claim({domains})\ndef lemma(M, v, x):\n    {body}\n"


@pytest.mark.parametrize(
    "expression",
    [
        "np.linalg.inv(M) @ v + np.linalg.det(M)",
        "np.linalg.pinv(np.outer(v, v)) + np.linalg.matrix_power(M, 3)",
        "[np.linalg.norm(v, p) for p in (None, 1, 2, 3, np.inf)]",
        "[np.linalg.norm(M, p) for p in (None, 'fro', 1, np.inf)]",
        "np.linalg.norm(M, np.inf, axis=0) + np.linalg.norm(M, axis=1, keepdims=True)",
        "np.mean([1, 2]) + M.mean(axis=0) + v.var() + np.std(M) + np.median(M)",
        "np.average([1, 2], weights=v) + np.cumsum(v) + np.prod(M, axis=1)",
        "np.zeros(2) + np.ones((2, 2)) + np.eye(2, k=1) + np.full(2, 0.5) + np.ones_like(v)",
        "np.array([1, 2], dtype=float) / 3 + np.arange(2).astype(float) + (v > 0.5).astype(int)",
        "np.linspace(0, 1, 4)[1:3] + np.linspace(0, x, 2, endpoint=False) + np.arange(0, 1, 0.5)",
        "np.sqrt(v) + np.exp(-x) + np.log(v) + math.log(8, 2) + np.log2(8) + np.tanh(x) + np.log1p(x)",
        "np.maximum(M, 0) + np.minimum(v, x) + np.clip(M, 0, 0.6) + max(x, 0.1) + min(v)",
        "M.max(axis=1, keepdims=True) + np.min(M, axis=0) + np.sort(v)[np.argmax(v)]",
        "np.floor(10.5 * v) + math.ceil(x) + round(x * 7) + 7 * x // 1 + 7 % 0.75 + int(-x)",
        "2 ** -1 + 2.0 ** np.arange(2) + x ** 0.5 + np.power(2, v) + np.pi * math.e - np.pi",
        "np.where(M > 0, M, 0) + np.sign(M) + abs(M) + np.trace(M) + np.diag(v) + ~(x > 0)",
        "np.einsum('ij,j->i', M, v) + np.isfinite(v) + np.count_nonzero(M - 1) + float(x)",
        "np.eye(2)[np.arange(2) * 1 % 2] + sum(y / 2 for y in [1] * 2) + len(f'{x:.2f}{0.5}')",
        "np.round(M, 1) + (10 * v).round() + np.rint(2 * M) + round(x / 7, 2) + np.trunc(3 * M)",
        "(10 * v).astype(int) + M.astype(np.float64) + M.astype(bool) + np.full_like(v, 0.1)",
        "np.linalg.eigvalsh(M) + np.linalg.eigh(M @ M.T)[0] + np.linalg.eigvalsh(np.exp(M), 'U')",
        "[np.linalg.norm(M, p) for p in (2, -2, 'nuc', -1)] + [np.linalg.cond(M)]",
        "np.linalg.svd(M, compute_uv=False) + np.linalg.svd(M)[1] + np.linalg.slogdet(M)[1]",
        "np.linalg.cholesky(M @ M.T) + np.linalg.matrix_power(M, -2) + np.linalg.lstsq(M, v)[0]",
        "np.linalg.solve(np.stack([M, M.T]), v) + np.linalg.det([M, 2 * M]) + np.linalg.inv([M])",
        "np.linalg.norm(np.stack([M, 2 * M]), 1, axis=(1, 2)) + np.linalg.norm(v, 0)",
        "special.softmax(M, axis=1) + special.softmax(M) + special.log_softmax(v) + special.expit(M)",
        "special.logsumexp(M, axis=0, b=v) + special.logsumexp(v) + special.logit(v) + special.entr(v)",
        "special.rel_entr(v * [0, 1], v[::-1]) + special.xlogy([0, x], [0, x]) + special.kl_div(v, x)",
        "special.comb(5, [2, 7]) + special.binom(x, 2) + special.factorial(4) + special.ndtr(v)",
        "special.gammaln(x) + math.erf(x) + math.gamma(4) + np.sin(v) + np.tan(x) + np.arctan(M)",
        "linalg.solve(M, v) + linalg.eigvalsh(M) + linalg.det(M) + linalg.norm(v, 1)",
        "np.where(np.eye(2) > 0, M / np.eye(2), 0) + np.where(M > 0, M * np.log(M), 0)",
        "np.where(np.eye(2) > 0, np.eye(2) * np.log(np.eye(2) / v), np.sqrt(1 - 2 * np.eye(2)))",
        "np.divide(M, np.eye(2), out=np.zeros_like(M), where=np.eye(2) > 0) + np.nansum(np.sqrt(M))",
        "np.nan_to_num(np.eye(2) / np.eye(2)) + np.isfinite(M / np.eye(2)) + np.isnan(np.log(M))",
        "np.clip(np.sqrt(v), 0.5, None) + M.clip(max=0.6) + np.logaddexp(v, x) + np.cbrt(M)",
        "np.quantile(M, [0.1, 1]) + np.percentile(M, 30, axis=1) + np.ptp(M) + np.tri(2)",
        "(v @ v).item() + np.abs(x).max() + x.ndim + x.clip(0, 0.1) + isinstance(x, float)",
        "sum(map(math.sqrt, [2, 3])) + np.apply_along_axis(np.linalg.norm, 0, M)",
        "np.abs(np.linalg.eigvals(M)) + np.linalg.eigvals(M).real + np.imag(linalg.eigvals(M))",
        "np.linalg.eigvals(abs(M)) + np.linalg.eig(abs(M))[1] + np.linalg.eig(np.triu(M))[1].real",
        "np.linalg.eigh(M)[1] + np.linalg.eigh(np.exp(M), 'U')[1] + np.linalg.eigh(np.eye(2))[1]",
        "(lambda w, U: U * w**2 @ U.T)(*np.linalg.eigh(np.ones((3, 3)) + x * np.eye(3)))",
        "linalg.sqrtm(M @ M.T) + linalg.expm(M) + linalg.cholesky(M @ M.T) + linalg.lstsq(M, v)[0]",
        "linalg.solve(M + np.eye(2), v, assume_a='pos') + linalg.solve_triangular(M, v, lower=True)",
        "linalg.block_diag(M, v, x) + np.linalg.lstsq(np.outer(v, v), v)[2]",
        "stats.norm.cdf(v, x, 2) + stats.norm.sf(M) + stats.norm.pdf(v, scale=x)",
        "stats.binom.pmf([-1, 0, 1.5, 4], 4, x) + stats.binom.cdf([-1, 2.5, 4, 9], 4, v[0])",
        "stats.binom.sf([-3, 0, 2.5, 9], 4, x) + stats.binom.pmf([0, 1, 2, 3], 3, 1)",
        "np.cov(M) + np.cov(M, rowvar=False, bias=True) + np.cov(v) + np.cov(v, M[0], ddof=0)",
        "np.interp([-1, x, 0.75, 2], v, M[0]) + np.trapezoid(M[0], v) + np.logspace(0, 1, 4)",
        "np.logaddexp.reduce(M) + np.divide.outer([1, 2], [3, 4]) + np.heaviside(M - 1, x)",
        "np.nanmax(np.log(M), axis=1) + np.nanmin(np.sqrt(M)) + np.fmax(np.sqrt(M), x)",
        "np.prod([]) * x + np.sum([]) + np.sum(M, where=M > 0) + np.float64(v) + np.arcsin(v)",
        "np.exp(-np.inf) + special.expit(np.inf) + np.tanh(-np.inf) + special.softmax([x, -np.inf])",
        "np.isclose(v, [0.25, 0.7]) + x * np.allclose(np.sqrt(v) ** 2, v) + math.isclose(x, 0.31)",
        "np.bincount([0, 0], v, 2) + np.vectorize(math.exp)(v) + np.power(2, [1, 2]) + np.diff(M)",
    ],
)
def test_an_expression_has_its_numpy_value(load, expression):
    claim = load(
        lemma(f"return equal({expression}, 0)", "from scipy import linalg, special, stats")
    )
    case = claim.space.read(CASE)
    with precision():
        (exact,) = exact_version(claim).compare(claim.space.map(lift, case))
    with np.errstate(all="ignore"):
        (floats,) = claim.compare(claim.space.map(to_float, case))
    assert to_float(lift(np.asarray(exact.lhs))) == pytest.approx(np.asarray(floats.lhs), rel=1e-12)


@pytest.mark.parametrize(
    ("body", "setup"),
    [
        ("return equal(1 / (1 - 0.99), 100)", ""),
        ("return equal(math.ceil(1 / (1 - 0.9)), 10)", ""),
        ("return equal(pow(10, -1) + operator.truediv(2, 10), 0.3)", "import operator"),
        (
            "return equal(0.1 + 0.2, 0.3), equal(1_0.0e-1, 1), equal(len('é') + 0.12345678901234567890123, 1.12345678901234567890123)",
            "",
        ),
        (
            "return equal(V[0], 1000)",
            "V = np.linalg.solve(np.eye(2) - 0.999 * np.full((2, 2), 0.5), np.ones(2))",
        ),
        (
            "grid = steps(0, 1, 8); return equal(grid[-1] - grid[-2], 1 / 7)",
            "from numpy import linspace as steps",
        ),
        (
            "return equal((2 ** np.arange(70))[-1], 2**69), equal(np.arange(1, 30).prod(), math.factorial(29))",
            "",
        ),
        ("return equal(np.array([10**10]) @ np.array([10**10]), 10**20)", ""),
        ("return equal(np.dot([10**10], [10**10]), 10**20), equal(np.square(10**10), 10**20)", ""),
        ("y = np.ones(2); z = y; y /= 3; y[1:] *= 3; return equal(z, [1 / 3, 1])", ""),
        (
            "b = Bag(); b.total /= 3; return equal(3 * b.half(), 0.5)",
            "class Bag:\n    total = 1\n    def half(self):\n        return self.total / 2",
        ),
        (
            "return equal(3 * third(), 1)",
            "import functools\n@functools.cache\ndef third():\n    return 1 / 3",
        ),
        (
            "m = Model(x / 3); return equal(3 * m.r + m._replace(r=0.1).r + m.gamma, x + 1)",
            "from typing import NamedTuple\nclass Model(NamedTuple):\n    r: float\n    gamma: float = 0.9",
        ),
        (
            "return equal(Pair(1 / 3, 2).a * 3, 1)",
            "from collections import namedtuple\nPair = namedtuple('Pair', 'a b')",
        ),
        ("return equal(np.linalg.eigvalsh(np.outer(v, v)), [0, 0.625])", ""),
        ("return at_most(x, 1 / (x - 0.3)), equal(np.minimum(1, v / [0, 1]), [1, 0.75])", ""),
        (
            "return equal(H + 1 / (1 - GAMMA), 20)",
            "import logging\nlog = logging.getLogger()\nGAMMA = 1 - 0.1\nH = math.ceil(1 / (1 - 0.9))",
        ),
    ],
)
def test_what_floats_get_wrong_holds_exactly(load, body, setup):
    claim = load(lemma(body, setup))
    outcome = certify(claim, claim.space.read(CASE))
    assert (outcome.status, outcome.reason) == (Status.HOLDS, "")


@pytest.mark.parametrize(
    ("body", "setup", "reason"),
    [
        ("return at_most(np.random.randint(5, 9), 1)", "", "at random"),
        (
            "return at_most(draws.integers(5, 9), 1)",
            "draws = np.random.default_rng(0)",
            "at random",
        ),
        ("return at_most(random.choice([5, 6]), 1)", "import random", "at random"),
        ("return equal(np.isclose(x, 0.300001), 0)", "", "close but unequal"),
        ("return at_most(np.linalg.eigvals(M).max(), -9)", "", "a complex eigenvalue is not"),
        ("return at_most(np.linalg.eigvals(np.exp(M)), -9)", "", "write eigvalsh"),
        ("return at_most(np.linalg.eig(np.tri(2))[1], -9)", "", "repeated or complex eigenvalue"),
        ("return at_most(np.linalg.svd(M)[0] @ v, -9)", "", "singular vectors are not unique"),
        ("return equal(eval('math.ceil(1 / (1 - 0.9))'), 10)", "", "code in a string"),
        ("return equal(x / (x + 10**-6), 1)", "", "tiny constants"),
        ("return equal(x / (x + 1 / 2**20), 1)", "", "tiny constants"),
        ("return equal((np.exp(x + H) - np.exp(x)) / H, np.exp(x))", "H = 1e-5", "tiny constants"),
        (
            "return equal(series(x), 1 / (1 - x))",
            "def series(g, t=1):\n    s = 0\n    while t > 1e-3:\n        s, t = s + t, t * g\n    return s",
            "tiny constants",
        ),
        (
            "return equal(series(x), 1 / (1 - x))",
            "def series(g, t=1, tol=1e-4):\n    return t + series(g, t * g) if t > tol else 0",
            "tiny constants",
        ),
        ("return at_most(np.gradient(v), -9)", "", "gradient computes in floats; write it"),
        ("return at_most(x, np.finfo(float).eps)", "", "write the constant as a decimal"),
        ("return at_most(np.linalg.pinv(M, 0.5), -9)", "", "leave out the tolerance"),
        ("return at_most(np.nan_to_num(v / 0), 1)", "", "give it posinf"),
        (
            "return at_most(int(zeta(2)), 0)",
            "from scipy.special import zeta",
            "zeta has no exact",
        ),
        ("return equal(np.sqrt(x) ** 2 == x, 0)", "", "too close to order"),
        ("return at_most(sum(map(math.asinh, [2, 3])), 1)", "", "floats"),
        (
            "return at_most(safe(x), 1)",
            "def safe(x):\n    try:\n        return np.arcsinh(x)\n    except Exception:\n        return 9",
            "sin",
        ),
        (
            "return at_most(x / (x + 1e-6), 1 - 1e-7), equal(x / (x + 1e-6), 1)",
            "",
            "shrinks with the tiny constants",
        ),
    ],
)
def test_what_cannot_run_exactly_is_undecided(load, body, setup, reason):
    claim = load(lemma(body, setup))
    outcome = certify(claim, claim.space.read(CASE))
    assert outcome.status in (Status.UNDECIDED, Status.ARTEFACT)
    assert reason in outcome.reason


def test_a_margin_of_a_ten_thousandth_is_no_tolerance(load):
    claim = load(lemma("return at_most(x, (1 - 1e-4) * x)"))
    assert certify(claim, claim.space.read(CASE)).status is Status.VIOLATED


def test_the_reason_names_the_line(load):
    assert (
        "(lemmas.py, line 7)"
        in check(load(lemma("return at_most(np.arcsinh(x), 1)")), "quick").evidence
    )


@pytest.mark.parametrize(
    "helper",
    ["horizons.py", "tools/horizons.py", "algorithms/horizons.py", "instances/horizons.py"],
)
def test_helper_modules_are_rewritten_too(load, tmp_path, helper):
    (tmp_path / helper).parent.mkdir(exist_ok=True)
    (tmp_path / helper).write_text(
        "import math\ndef steps(gamma):\n    return math.ceil(1 / (1 - gamma))\n"
    )
    package = helper.removesuffix("horizons.py").rstrip("/")
    claim = load(
        lemma(
            "return equal(horizons.steps(0.9), 10)",
            f"from {package} import horizons" if package else "import horizons",
        )
    )
    assert certify(claim, claim.space.read(CASE)).status is Status.HOLDS
    assert "horizons" not in sys.modules


def test_the_library_runs_exactly_inside_a_users_claim(load):
    claim = load("""
        from instances import MDPs, Policies
        @claim(mdp=MDPs(), pi=Policies())
        def too_strong(mdp, pi):
            return at_most(mdp.value(pi), 0.9 * mdp.horizon)
    """)
    found = check(claim, "quick").counterexample
    assert (found.inputs["H"], Fraction(found.rhs)) == (1, Fraction(9, 10))


@pytest.mark.parametrize(
    "body",
    [
        "return at_most(1 / (x - 0.3), 5)",
        "return at_most(1, 1 / (1 + 1 / (x - 0.3)))",
        "return at_most(np.where(v > 0, 0 * v / (x - 0.3), 0), -1)",
        "return at_most(2 if np.sqrt(-x) > 0 else 3, 1)",
    ],
)
def test_no_refutation_rests_on_an_undefined_number(load, body):
    claim = load(lemma(body))
    outcome = certify(claim, claim.space.read(CASE))
    assert outcome.status is Status.UNDEFINED
    assert outcome.reason.endswith("(lemmas.py, line 7)")


POWERS = ["({}) ** {}", "np.power({}, {})", "(np.array([{}, x]) ** np.array([{}, 1]))[0]"]


@pytest.fixture
def infinite_powers(load):
    """The outcomes of `base ** exponent == 7` at x = 3/10, in each spelling of a power."""

    def outcomes(base, exponent):
        for power in POWERS:
            claim = load(lemma(f"return equal({power.format(base, exponent)}, 7)"))
            yield certify(claim, claim.space.read(CASE))

    return outcomes


@pytest.mark.parametrize("exponent", ["np.inf", "-np.inf"])
@pytest.mark.parametrize("base", ["x", "x / x", "1 + x", "np.sqrt(x)", "np.exp(x)", "1", "2"])
def test_an_infinite_power_has_its_numpy_value(infinite_powers, base, exponent):
    expected = eval(f"np.power({base}, {exponent})", {"np": np, "x": 0.3})
    for outcome in infinite_powers(base, exponent):
        assert [to_float(violation.lhs) for violation in outcome.violations] == [expected]


def test_zero_to_an_infinite_power_is_zero_or_a_pole(infinite_powers):
    assert [x.violations[0].lhs for x in infinite_powers("0 * x", "np.inf")] == [0, 0, 0]
    assert {x.status for x in infinite_powers("0 * x", "-np.inf")} == {Status.UNDEFINED}


@pytest.mark.parametrize("exponent", ["np.inf", "-np.inf"])
@pytest.mark.parametrize(
    ("base", "reason"),
    [
        *((negative, "inf is not an exact real number") for negative in ("-x", "-1", "-1 - x")),
        ("np.sqrt(x) ** 2 / x", "too close to order"),  # a ball around 1
        ("np.sqrt(x) ** 2 - x", "too close to order"),  # a ball around 0
    ],
)
def test_an_infinite_power_of_a_negative_or_unsettled_base_is_undecided(
    infinite_powers, base, exponent, reason
):
    for outcome in infinite_powers(base, exponent):
        assert (outcome.status, reason in outcome.reason) == (Status.UNDECIDED, True)


def test_a_quotient_that_is_thrown_away_does_not_hide_a_violation(load):
    claim = load(lemma("return at_most(np.where(np.eye(2) > 0, M / np.eye(2), 0).sum(), 1)"))
    (violation,) = certify(claim, claim.space.read(CASE)).violations
    assert violation.lhs == Fraction(3, 2)
