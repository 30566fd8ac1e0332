"""No false or undefined claim is proved, even with no search to stop it, and scopes are true."""

# ruff: noqa: E501  (users' claims, one to a line)

import math
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from instances.arithmetic import Polynomial
from instances.arithmetic.algebraic import Algebraic, AlgebraicMatrix
from verify import Box, Size, claim, equal
from verify.engine.judging import searched as judge
from verify.engine.proving.algebra import prove_by_algebra
from verify.engine.proving.points import misreading
from verify.engine.proving.shapes import prove
from verify.engine.proving.signs import has_sign
from verify.engine.running.runner import check_alone
from verify.engine.searching.examine import Examiner

MATRICES = (
    "S=Size(1, 2), N=Size(1, 2), P=Box(-1, 1, 'S', 'S'), Q=Box(-1, 1, 'S', 'S'), "
    "v=Box(-1, 1, 'S', 1), R=Box(-1, 1, 'S', 'N'), x=Box(0, 1)"
)
NUMBERS = "n=Size(1, 5), x=Box(0, 1), y=Box(-1, 1), g=Box(0, 0.99)"
VECTORS = "n=Size(1, 3), x=Box(0, 1), v=Box(0, 1, 'n')"
STATES = "h=Size(1, 9), k=Box(0, 9), j=Box(0, 9), c=Box(0, 1)"
NEEDLE = "0 if {} and 0.123 < x < 0.1230001 else x"


@pytest.fixture
def lemma(load):
    """A claim from its domains and its body, whose lines are separated by " | "."""

    def declared(domains, body, options="budget=0.05"):
        names = ", ".join(eval(f"dict({domains})", dict.fromkeys(["Box", "Size"], lambda *_: 0)))
        lines = "".join(f"    {line}\n" for line in body.split(" | "))
        header = "import contextlib, functools, numbers\n"
        return load(f"{header}@settings({options})\n@claim({domains})\ndef f({names}):\n{lines}")

    return declared


@pytest.fixture
def trap(lemma, runs_somewhere):
    """A claim that no prover may accept, though its code runs."""

    def declared(domains, body):
        claim = lemma(domains, body)
        assert runs_somewhere(claim)
        return claim

    return declared


@pytest.fixture
def verdict_on(lemma):
    return lambda *claim: check_alone(lemma(*claim), "quick", 0)


@pytest.mark.parametrize(
    "body",
    [
        "return equal((np.max(P) + np.min(P)) / 2, np.mean(P))",
        "return equal(np.sum(P), P)",
        "return equal(P.sum(), P.max())",
        "return equal(np.trace(P @ Q), np.trace(P) * np.trace(Q))",
        "return equal(np.size(P) * x, x)",
        "return equal(len(P) * x, x)",
        "return equal(len(np.shape(P)) + x, x)",
        "return equal(np.ndim(P) + x, x)",
        "return equal(P[0], P)",
        "return equal(sum(P), P)",
        "return equal(np.transpose(P), P)",
        "return equal(np.sort(P), P)",
        "return equal(np.cumsum(P), P)",
        "return equal(np.dot(P, Q), np.dot(Q, P))",
        "return equal(np.array([P]).mean(), P)",
        "return equal(P @ Q, Q @ P)",
        "return equal((P @ Q).T, P.T @ Q.T)",
        "return equal(P * Q, P @ Q)",
        "return equal(P**2, P @ P)",
        "return equal((P + 1) @ Q, P @ Q + Q)",
        "return equal((P + x) - P, 0)",
        "return equal((P + v).T @ Q, P.T @ Q + v.T @ Q)",
        "return equal(P @ (0 * v + R), P @ R), equal(R.T - R.T, P - P)",
        "return equal(R @ R, R @ R)",
        "return at_most(0 * P, P @ P.T)",
        "return at_most(P, P + Q)",
        "return less_than(P, P)",
        "return equal(x * P / x, P)",
        "return equal(P / (S - 2) * (S - 2), P)",
        "return equal(sum(x for _ in range(S)), x)",
        "return equal(np.eye(S) @ P, P.T)",
        "return equal(S % 3 * x, S * x)",
        "return equal(P if isinstance(P, np.ndarray) and S > 2 else Q, Q)",
        "return equal(0 if isinstance(S, int) and S == 3 else x, x)",
        "A = 1 * P | B = A | B += Q | return equal(A, P)",
        "try: k = len(P) | except Exception: k = 1 | return equal(k * x, x)",
        "k = 1 | with contextlib.suppress(BaseException): k = P.shape[0] | return equal(k * x, x)",
    ],
)
def test_algebra_proves_no_false_claim_on_matrices(trap, body):
    claim = trap(MATRICES, body)
    proof = prove_by_algebra(claim)
    # An update in place reaches the matrix as a plain sum, so that only the points can see it.
    assert proof.scope is None or ("+=" in body and misreading(Examiner(claim), proof.points))


@pytest.mark.parametrize(
    "body",
    [
        "return equal(x / x, 1)",
        "return equal(1 / x - 1 / x + y, y)",
        "return equal(0 / y + x, x)",
        "return equal((x * x - 0.37**2) / (x - 0.37), x + 0.37)",
        "return equal((1 - x**2) / (1 - x), 1 + x)",
        "return equal(x * x**-1, 1)",
        "return equal((n - 3) / (n - 3), 1)",
        "return equal(np.sqrt(y) ** 2, y)",
        "return equal((y**0.5) ** 2, y)",
        "return equal((y**x) ** 0, 1)",
        "return equal(x ** (n - 2) * x**2, x**n)",
        "return equal(x ** (g - 0.5) * x, x ** (g + 0.5))",
        "return equal(np.exp(np.log(x)), x)",
        "return equal(np.log(y) - np.log(y) + x, x)",
        "return equal(np.log(x * g), np.log(x) + np.log(g))",
        "return equal(np.log2(x) * 0 + x, x)",
        "return equal(np.divide(x, x), 1)",
        "return equal(np.array([x, 1]) / np.array([x, 1]), 1)",
        "return at_most(0, 1 / (x - 0.37) ** 2)",
        "return at_most(0, np.sqrt(x - 1e-12))",
        "return equal(1 / (1 / (x - g)), x - g)",
        "unused = 1 / float(x - 0.37) | return equal(x, x)",
        "return equal(np.sqrt(y * y), y)",
        "return equal(0**x, 0)",
        "return equal(x ** (n - 1) * 0 ** (n - 1), 0)",
        "return less_than(0, x)",
        "return less_than(x, x)",
        "return at_most(g * g, g + 1 / (1 - g) - 1.000000000001)",
        "assume(x > 0.5) | return equal(x / x, 1)",
        "return []",
    ],
)
@pytest.mark.parametrize("prover", [prove, prove_by_algebra])
def test_nothing_undefined_or_false_is_proved_of_numbers(trap, prover, body):
    assert prover(trap(NUMBERS, body)).scope is None


@pytest.mark.parametrize(
    "body",
    [
        *(
            f"return equal({NEEDLE.format(test)}, x)"
            for test in (
                "np.isscalar(x)",
                "isinstance(x, float)",
                "isinstance(x, numbers.Real)",
                "type(x) is np.float64",
                "issubclass(x.__class__, float)",
                "hasattr(x, 'dtype')",
                "getattr(x, 'ndim', None) == 0",
                "np.ndim(x) == 0",
                "np.asarray(x).dtype.kind == 'f'",
                "np.array([x]).dtype != object",
                "'.' in str(x)",
            )
        ),
        "match x: |     case float() if 0.123 < x < 0.1230001: return equal(0, x) | "
        "return equal(x, x)",
        "pick = [lambda: x, lambda: 0 if 0.123 < x < 0.1230001 else x] | "
        "return equal(pick[hasattr(x, 'dtype')](), x)",
        "def g(z): return 0 if hasattr(z, 'hex') and z == 0.123 else z | "
        "return equal(g(np.float64(1)) * g(x), x)",
        "try: z = 0 if x == 0.123 else x | except: z = x | return equal(z, x)",
        "try: z = x * (x.as_integer_ratio() != (1, 1024)) | except: z = x | return equal(z, x)",
        "z = x | with contextlib.suppress(Exception): z = x * (x != 0.123) | return equal(z, x)",
        "z = x | try: z = x * (x != 0.123) | finally: return equal(z, x)",
    ],
)
@pytest.mark.parametrize("prover", [prove, prove_by_algebra])
def test_symbols_take_the_branch_of_floats_or_stop(trap, prover, body):
    assert prover(trap("x=Box(0, 1)", body)).scope is None


def induction(claimed, base, step, at):
    return f"return by_induction(lambda {claimed}, base=({base}), step=lambda {step}, at=[{at}])"


FALSE_INDUCTIONS = [
    induction("s: c * (2**s - 1)", "0, 0", "s, t: (s + 1, t + c * (s + 1))", "1"),
    induction("s: c * s * s", "0, 0", "s, t: (s + 1, t + 3 * c)", "1"),
    induction("s: c * s * s", "0, 0", "s, t: (s + 1, t + c)", "0 * k"),
    induction("s: s * s", "0, 0", "s, t: (s + 1, t + 2 * k + 1)", "k"),
    induction("s: s * s", "0, 0", "s, t: (s + 1, t + 2 * h + 1)", "h"),
    induction("s: s * k", "0, 0", "s, t: (s + 1, t + s)", "k"),
    induction("a, b: a - b", "1, 0, 1", "a, b, t: (a + a, b + b, t)", "k, k"),
    induction("s: c * (np.sqrt((s - 0.5) ** 2) - 0.5)", "0, 0", "s, t: (s + 1, t + c)", "h"),
    induction("s: np.sqrt(s * s)", "1, 1", "s, t: (s - 1, np.sqrt((t - 1) ** 2))", "0 + k"),
    induction("s: np.sqrt((s + 1) ** 2)", "0, 1", "s, t: (s - 1, t - 1)", "k"),
    induction("s: 1 / (10 - s)", "0, 0.1", "s, t: (s + 1 / 2, 1 / (1 / t - 1 / 2))", "k"),
    induction("s: (-1) ** (2 * s)", "1, 1", "s, t: (s + 1 / 2, -t)", "h"),
    induction("s: s", "0, 1", "s, t: (s + 1, t + 1)", "k") + "[1]",
]


@pytest.mark.parametrize("body", FALSE_INDUCTIONS)
@pytest.mark.parametrize("prover", [prove, prove_by_algebra])
def test_an_induction_needs_a_free_state_that_stays_in_range(trap, prover, body):
    assert prover(trap(STATES, body)).scope is None


def test_an_induction_is_not_proved_by_listing_its_steps(verdict_on):
    body = induction("s: abs(s - 0.5) - 0.5", "0, 0", "s, t: (s + 1, t + 1)", "h")
    result = verdict_on("h=Size(1, 9)", body)
    assert (result.verdict, result.scope) == ("supported", None)


def test_a_state_that_grows_is_no_induction_by_shape(lemma):
    body = induction("s: s[:2].sum()", "v, v[0]", "s, t: (np.append(s, 1), t + 1)", "v")
    assert "changes its shape" in prove(lemma("v=Box(0, 1, 1)", body)).obstacle


SQUARES = induction("s: s * s", "0, 0", "s, t: (s + 1, t + 2 * s + 1)", "h")


@pytest.mark.parametrize(
    ("domains", "body", "scope"),
    [
        ("g=Box(0, 0.99)", "return equal((1 - g**2) / (1 - g), 1 + g)", "inputs in their declared ranges"),
        ("g=Box(0, 0.99)", "return at_most(1, 1 / (1 - g))", "inputs in their declared ranges"),
        ("g=Box(0, 1)", "return equal(np.sqrt(g - g * g) ** 2, g - g * g)", "inputs in their declared ranges"),
        ("g=Box(0, 1)", "return equal((1 - g**2) / (1 + g), 1 - g)", "inputs above their lower ends"),
        ("g=Box(0, 1)", "return less_than(g, 1 + g * g + g)", "inputs above their lower ends"),
        ("g=Box(0, 1)", "return equal(np.array([g, 1]) * g, [g * g, g])", "inputs above their lower ends"),
        ("g=Box(0.5, 1)", "return at_most(np.log(g), np.log(g + 1))", "inputs above their lower ends"),
        ("x=Box(2, 1e6), d=Box(1e-6, 0.99)", "t = 128 * np.log(x / d) / 3 | return equal(t / t, 1)", "inputs in their declared ranges"),
        ("n=Size(1, 9)", "return equal(2**n * 2**n, 4**n)", "all sizes with n ≥ 1"),
        ("n=Size(1, 9)", "return at_most(n, n * n)", "all sizes with n ≥ 1"),
        ("n=Size(1, 9)", "return equal((n - 10) / (10 - n), -1)", "1 ≤ n ≤ 9"),
        ("n=Size(1, 9), g=Box(0, 0.9)", "return equal((1 - g**n) / (1 - g) + g**n, (1 - g ** (n + 1)) / (1 - g))", "all sizes with n ≥ 1; inputs in their declared ranges"),
        ("S=Size(1, 2), P=Box(0, 1, 'S', 'S')", "return equal(sum([P, P.T]).T / S - (P + P.T) / S + P, P)", "all sizes with S ≥ 1"),
        ("S=Size(1, 2), P=Box(0, 1, 'S', 'S')", "return equal((P @ P).T - P.T @ P.T, 0)", "all sizes with S ≥ 1"),
        ("h=Size(1, 9)", SQUARES, "all sizes with h ≥ 1; every horizon"),
        ("h=Size(0, 9)", induction("s: s / (s + 1)", "0, 0", "s, t: (s + 1, t + 1 / ((s + 1) * (s + 2)))", "h"), "all sizes with h ≥ 0; every horizon"),
    ],
)  # fmt: skip
def test_algebra_states_the_scope_on_which_the_claim_is_defined(verdict_on, domains, body, scope):
    result = verdict_on(domains, body, "algebraic=True, budget=0.05")
    assert (result.verdict, result.scope) == ("proved", scope), result.evidence


@pytest.mark.parametrize(
    ("domains", "body", "scope"),
    [
        ("x=Box(0, 1)", "return equal(x + x, 2 * x)", "every input"),
        (VECTORS, "return equal(v.mean() * n, sum(z for z in v if n))", "1 ≤ n ≤ 3"),
        (VECTORS, "w = v | w *= 2 | return equal(v, w)", "1 ≤ n ≤ 3"),
        (VECTORS, "assume(n < 3) | return equal(n * n * x, (3 * n - 2) * x)", "1 ≤ n ≤ 3, where its hypotheses hold"),
        (VECTORS, induction("s: v - s", "v, 0 * v", "s, t: (x * s, t + s - x * s)", "v"), "1 ≤ n ≤ 3; every horizon"),
        ("h=Size(1, 9)", SQUARES, "all sizes with h ≥ 1; every horizon"),
        ("n=Size(2, 2)", "return equal(n + n, n * n)", "n = 2"),
        ("n=Size(1, 9)", "assume(n > 3) | return at_most(n * n, 2**n)", "1 ≤ n ≤ 9, where its hypotheses hold"),
        ("n=Size(0, 9)", "return at_most(n, math.inf)", "0 ≤ n ≤ 9"),
        ("", "return equal(0.1 + 0.2, 0.3)", "its one case"),
    ],
)  # fmt: skip
@pytest.mark.usefixtures("no_derivations")
def test_the_scope_of_a_proof_by_shape_or_by_cases(verdict_on, domains, body, scope):
    result = verdict_on(domains, body)
    assert (result.verdict, result.scope) == ("proved", scope), result.evidence


def test_a_cache_does_not_pass_for_another_branch(load):
    claim = load("""
        import functools
        @functools.cache
        def count(n):
            return 1 + count(n - 1) if n else 0
        @claim(n=Size(1, 40), x=Box(0, 1))
        def f(n, x):
            return equal(count(n) * x, n * x)
    """)
    claim(40, 1.0)
    assert prove(claim).scope == "1 ≤ n ≤ 40"


def test_a_claim_of_a_running_program_is_held_to_its_branches():
    def total(v):
        return sum(z for z in v) if len(v) > 1 else v[0]

    def sound(v):
        return equal(total(v), v.sum())

    def needle(v):
        return equal(0 if hasattr(v[0], "hex") and v[0] == 0.123 else v[0], v[0])

    declared = claim(n=Size(1, 3), v=Box(0, 1, "n"))
    assert [prove(declared(f)).scope for f in (sound, needle)] == ["1 ≤ n ≤ 3", None]


def test_algebra_on_sizes_alone_says_what_it_did_not_prove(verdict_on):
    body = "return at_most(sum(1 / k for k in range(1, n + 1)), 4)"
    result = verdict_on("n=Size(1, 30)", body, "algebraic=True")
    assert (result.verdict, result.scope) == ("proved", "1 ≤ n ≤ 30")
    assert "Nothing is proved beyond that: algebra stopped because" in result.evidence


@pytest.mark.parametrize(
    "body",
    [
        "return at_most(1 / 5, 1 / n)",
        "return at_most(1 / (1 / n), n)",
        "return at_most(np.log(n), n)",
        "return equal(n / n, 1)",
    ],
)
def test_an_enumeration_with_an_undefined_case_is_neither_proved_nor_refuted(verdict_on, body):
    assert verdict_on("n=Size(0, 5)", body).verdict not in ("proved", "refuted")


@pytest.mark.parametrize(
    ("domains", "body", "verdict"),
    [
        ("x=Box(0, 1)", "return equal((x + 1) ** 2 - x * x - 2 * x - 1, 0)", "proved"),
        (VECTORS, "return equal((v - v.mean()).sum(), 0)", "proved"),
        (VECTORS, "return equal(v * (x + 1) - v * x - v, np.zeros(n))", "proved"),
        (MATRICES, "return equal(np.trace(P - P.T), 0)", "proved"),
        ("n=Size(1, 9)", "return equal(2 * sum(range(n)) - n * (n - 1), 0)", "proved"),
        ("n=Size(1, 9)", "return equal((n + 1) * n - n * n - n, 0)", "proved"),
        ("", "return equal(math.comb(4, 2) - 6, 0)", "proved"),
        ("x=Box(0, 1)", "return equal(abs(x) - x, 0)", "proved"),
        ("x=Box(0, 1)", "return equal(np.sqrt(x) ** 2 - x, 0)", "proved"),
        ("x=Box(0, 1)", "assume(x > 0.8) | return at_most(max(0.5 - x, 0), 0)", "proved"),
        ("x=Box(0, 1)", "return equal(max(x - 0.9, 0), 0)", "refuted"),
        ("x=Box(0, 1)", "return equal(1e-20 * max(x - 0.5, 0), 0)", "inconclusive"),
    ],
)
def test_a_side_may_be_zero(verdict_on, domains, body, verdict):
    result = verdict_on(domains, body)
    assert result.verdict == verdict, result.evidence


@pytest.mark.parametrize(
    ("domains", "body"),
    [
        ("x=Box(0, 1)", "return equal(0 * x, 0)"),
        ("x=Box(0, 1)", "return equal(0, 0)"),
        ("x=Box(0, 1)", "z = x + 1 | return at_most(z - z, 0)"),
        (VECTORS, "return equal(np.zeros(n) @ v, 0)"),
        ("n=Size(1, 9)", "return equal(0 * n, 0)"),
        ("", "return equal(0, 0)"),
    ],
)
def test_sides_that_are_zero_by_construction_test_nothing(verdict_on, domains, body):
    result = verdict_on(domains, body)
    assert (result.verdict, "nothing was tested" in result.evidence) == ("inconclusive", True)


@pytest.mark.parametrize(
    ("owner", "method", "broken", "domains", "body", "options"),
    [
        (Polynomial, "__pow__", lambda x, _: x * x * x, "x=Box(0, 1)", "equal(x**2, x**2)", ""),
        (Algebraic, "exp", lambda x: x, "x=Box(0, 1)", "at_most(x, np.exp(x))", "algebraic=True"),
        # Right at the one size that is declared, and wrong at the others that the proof covers.
        (AlgebraicMatrix, "T", property(lambda x: x), "S=Size(1, 1), P=Box(0, 1, 'S', 'S')", "equal(P.T, P)", "algebraic=True"),
    ],
)  # fmt: skip
@pytest.mark.usefixtures("no_derivations")
def test_a_prover_that_misreads_the_claim_is_blamed(
    verdict_on, monkeypatch, owner, method, broken, domains, body, options
):
    monkeypatch.setattr(owner, method, broken)
    result = verdict_on(domains, f"return {body}", f"budget=0.05, {options}")
    assert (result.verdict, result.scope) == ("inconclusive", None)
    assert "The fault is ours" in result.evidence


def test_the_points_behind_a_proof_include_the_corners(lemma):
    claim = lemma("x=Box(-1, 2), y=Box(-1, 2)", "return equal(x + y, y + x)")
    cases = {(point.case["x"].item(), point.case["y"].item()) for point in prove(claim).points}
    assert cases >= {(-1, -1), (2, 2), (0, 0), (1, 1)}


@pytest.mark.usefixtures("no_derivations")
def test_a_prover_that_crashes_says_so(verdict_on, monkeypatch):
    monkeypatch.setattr(Polynomial, "is_zero", lambda _: {}["key"])
    result = verdict_on("x=Box(0, 1)", "return equal(x + x, 2 * x)")
    assert (result.verdict, result.scope) == ("supported", None)
    assert "the prover failed with KeyError" in result.evidence


def test_a_doubt_at_a_point_overturns_a_proof(lemma):
    claim = lemma("x=Box(0, 1)", "return equal(x + x, 2 * x)")
    examiner = Examiner(claim)
    examiner.findings.doubt = "the exact copy parts from NumPy"
    assert judge._overturned(examiner, prove(claim)).verdict == "inconclusive"


X, Y = sympy.symbols("x y", real=True)
TERMS = st.recursive(
    st.sampled_from([X, Y, sympy.Integer(1), sympy.Integer(-2), sympy.Rational(1, 3)]),
    lambda parts: st.builds(
        lambda form, a, b: form(a, b),
        st.sampled_from(
            [
                lambda a, b: a + b,
                lambda a, b: a - b,
                lambda a, b: a * b,
                lambda a, b: a**3 - b**2,
                lambda a, b: a / (1 + b**2),
                lambda a, b: sympy.sqrt(a**2) - sympy.log(1 + b**2),
                lambda a, b: sympy.exp(a / (1 + a**2)) * b,
            ]
        ),
        parts,
        parts,
    ),
    max_leaves=3,
)


@settings(max_examples=40)
@given(TERMS, st.integers(-2, 1), st.sampled_from([2, math.inf]))
def test_a_sign_that_is_shown_holds_on_a_grid(term, low, high):
    ends = Fraction(low), high if high == math.inf else Fraction(high)
    grid = [k / 2 for k in range(2 * low, 5)] + [30.0] * (high == math.inf)
    function = sympy.lambdify((X, Y), term, "math")
    least = min(function(x, y) for x in grid for y in grid)
    if least <= 0:
        assert not has_sign(term, ">= 0" if least < -1e-9 else "> 0", {X: ends, Y: ends})
