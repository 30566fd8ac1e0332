"""The constants that the papers leave implicit, held to their definitions and to known values."""

import json
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from scipy import stats

from instances.arithmetic import precision
from verify.catalogue.opac.theorem_2.statement import chain_risk
from verify.constants import all_success, btl, chain
from verify.constants.evaluation import evaluate


@pytest.fixture
def numbers(cli):
    def of(family, **parameters):
        flags = [part for name, value in parameters.items() for part in (f"--{name}", value)]
        status, output, _ = cli("constants", family, *flags, "--json")
        assert status == 0
        quantities = json.loads(output)
        for quantity in quantities.values():
            if quantity["exact"] is not None:
                expected = math.inf if quantity["value"] is None else quantity["value"]
                assert float(sympy.sympify(quantity["exact"]).evalf(30)) == pytest.approx(
                    expected, rel=1e-12, abs=0
                )
        return {name: quantity["value"] for name, quantity in quantities.items()}

    return of


@pytest.mark.parametrize(
    ("H", "b", "c"), [(1, 2.21435355603, 7.09537377872), (2, 2.78154997197, 10.8964332773)]
)
def test_btl_reference_values(numbers, H, b, c):
    found = numbers("btl", gamma=1, horizon=H)
    assert (found["b_C"], found["c_C"]) == pytest.approx((b, c), rel=1e-11)


@pytest.mark.parametrize("width", ["1e-6", "0.001", "0.5", "7", "40", "200"])
def test_btl_across_its_range_against_a_search_of_the_definition(numbers, width):
    found = numbers("btl", gamma=Fraction(width) / 4, horizon=4)
    with mpmath.workdps(160):
        B = mpmath.mpf(width)

        def ratio(x, y):
            p, q = mpmath.sigmoid(B * x), mpmath.sigmoid(B * y)
            up, down = mpmath.log(p / q), mpmath.log((1 - p) / (1 - q))
            return (p * up**2 + (1 - p) * down**2) / (p * up + (1 - p) * down)

        centre, reach = (0, 0), mpmath.mpf(1)
        for _ in range(30):
            steps = [reach * k / 4 for k in range(-4, 5)]
            grid = [(centre[0] + u, centre[1] + v) for u in steps for v in steps]
            centre = max(
                ((x, y) for x, y in grid if -1 <= y < x <= 1), key=lambda point: ratio(*point)
            )
            reach /= 2
        alpha = (B / 4) ** 2 / 2 * mpmath.exp(B) / (1 + mpmath.exp(B)) ** 2
        expected = {"alpha_C": alpha, "a_C": mpmath.sigmoid(-B), "B_C": B, "b_C": ratio(*centre)}
    for name, value in expected.items():
        assert found[name] == pytest.approx(float(value), rel=1e-14, abs=0)


def test_the_best_gamma():
    with precision():
        width = btl.best_width()
        least = 1 / evaluate(btl.formulas()["alpha_C"], gamma=width, H=1)
    assert (width.approximate(), least.approximate()) == pytest.approx(
        (2.39935728052, 4.55343506246), rel=1e-11
    )


def test_the_chain_at_h_2(numbers):
    found, bayes = numbers("chain", horizon=2, samples=256), chain_risk(2, 256, 1 / 128)
    assert found["kl"] == pytest.approx(3.05181990e-5, rel=1e-8, abs=0)
    assert bayes == pytest.approx(0.00742353571568, rel=1e-11, abs=0)
    assert found["risk_lower"] < bayes < found["risk_upper"]


def test_the_chain_at_h_23(numbers):
    found = numbers("chain", horizon=23, samples=33856)
    assert [round(found[f"risk_{name}"], 5) for name in ("lower", "upper", "printed")] == [
        0.08423,
        0.08537,
        0.00281,
    ]


@pytest.mark.parametrize("n", [1, 2, 127, 128, 129, 1001, 10**6, 10**12])
def test_the_majority_vote_against_the_binomial_law(n):
    votes = stats.binom(n, 1 / 2 + 1 / (32 * math.sqrt(n)))
    misled = votes.cdf((n - 1) // 2) + (n % 2 == 0) * votes.pmf(n // 2) / 2
    assert chain.values(3, n)["risk_upper"].value.approximate() == pytest.approx(
        9 / 16 / math.sqrt(n) * misled, rel=1e-7, abs=0
    )


def test_all_success_reference_values(numbers):
    found = numbers("all-success", horizon=3, samples=2)
    assert found == {
        "minimax_risk": 41 / 64,
        "risk_printed": 1 / 8,
        "kappa": 12,
        "total_variation": 7 / 16,
        "kl": None,
    }


@pytest.mark.parametrize(
    ("H", "n"),
    [(1, 0), (1, 5), (4, 15), (4, 16), (4, 300), (9, 512), (9, 1500), (10, 1024), (10, 9000)],
)
def test_all_success_risk_against_the_law_of_unseen_strings(H, n):
    N = 2**H
    unseen, law = np.arange(N + 1), np.eye(N + 1)[N]
    for _ in range(n):
        law = law * (1 - unseen / N) + np.roll(law * unseen / N, -1)
    expected = law @ np.maximum(unseen - 1, 0) / N
    assert all_success.values(H, n)["minimax_risk"].value.approximate() == pytest.approx(
        expected, rel=1e-10, abs=0
    )


def test_all_success_at_a_long_horizon(numbers):
    assert numbers("all-success", horizon=40, samples=2**40)["minimax_risk"] == pytest.approx(
        1 / math.e
    )


@pytest.mark.parametrize("L", [2, 1024])
def test_bellman_error_reference_values(numbers, L):
    found = numbers("bellman-error", levels=L)
    assert found["minimax_gap"] == pytest.approx((L + 1) / (64 * L**2) / math.sqrt(2))
    assert found["coverage"] == pytest.approx(math.sqrt(6) + math.sqrt(3) * (L + 1) / (2 * L))


def test_formulas_as_text_and_latex(cli):
    assert "alpha_C = gamma**2/(8*cosh(H*gamma/2)**2)" in cli("constants")[1]
    assert r"\alpha_{C} = \frac{\gamma^{2}}{8" in cli("constants", "btl", "--latex")[1]
    assert (
        r"= \frac{41}{64}"
        in cli("constants", "all-success", "--horizon", 3, "--samples", 2, "--latex")[1]
    )
    assert "0.640625" in cli("constants", "all-success", "--horizon", 3, "--samples", 2)[1]


def test_a_formula_is_exact_at_pi_and_a_float_at_a_float(balls):
    twice = 2 * sympy.Symbol("x")
    assert evaluate(twice, x=math.pi).ball.rel_accuracy_bits() > 200
    assert type(at_a_float := evaluate(twice, x=0.25)) is np.float64
    assert at_a_float == 0.5
