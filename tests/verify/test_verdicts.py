"""Each verdict, on claims in a user's own file."""

from fractions import Fraction

import numpy as np
import pytest

from verify.engine.evaluating.certify import certify
from verify.engine.loading.discovery import select
from verify.engine.proving.shapes import Proof, prove
from verify.engine.running.properties import Violated, hypothesis_test, require_no_violation
from verify.engine.running.runner import check
from verify.engine.running.schedule import run

# These are about the search. What a derivation makes of such claims is in tests/verify/proving.
pytestmark = pytest.mark.usefixtures("no_derivations")

VALUE = """
@claim(S=Size(2, 5), P=Simplex("S", "S"), r=Box(0, 1, "S"), gamma=Box(0, 0.99))
def value_is_bounded(P, r, gamma):
    return at_most(np.linalg.solve(np.eye(len(P)) - gamma * P, r).max(), {} / (1 - gamma))
"""


@pytest.fixture
def judge(load):
    def result(body, domains="x=Box(0, 1)", options=""):
        source = (
            f"@settings({options})\n@claim({domains})\ndef lemma(x=None, n=None):\n    {body}\n"
        )
        return check(load(source), "quick")

    return result


def test_a_true_bound_is_supported_and_tight(load):
    result = check(load(VALUE.format(1)), "quick")
    assert (result.verdict, result.as_expected, result.tightness) == ("supported", True, 1)


def test_a_bound_off_by_a_hundredth_of_a_percent_gets_a_small_exact_witness(load):
    result = check(load(VALUE.format(0.9999)), "quick")
    found = result.counterexample
    assert (result.verdict, result.as_expected) == ("refuted", False)
    assert (found.inputs["S"], found.inputs["gamma"], found.lhs, found.rhs) == (
        2,
        "0",
        "1",
        "9999/10000",
    )


@pytest.mark.parametrize(
    ("body", "verdict", "evidence"),
    [
        ("return equal((x + 0.1) ** 2, x * x + x / 5 + 0.01)", "proved", "one polynomial"),
        ("return equal(np.sqrt(x) ** 2, x)", "supported", "No violation"),
        ("return equal(x if x != 0.123456789 else 0, x)", "supported", "No violation"),
        ("assume(x <= 0.5); return at_most(x, 0.5)", "supported", "No violation"),
        ("return at_most(x * 1e-14, 1e-14)", "supported", "in 160 cases"),
        ("return at_most(np.array([x, 2 * x]), 1.5)", "refuted", "witness"),
        ("return at_most(x, 1), equal(x, x * x)", "refuted", "witness"),
        ("return at_most(np.log(1 + x), 0.6931)", "refuted", "witness"),
        ("return at_most(math.inf if x == 1 else x, 1)", "refuted", "witness"),
        ("assume(x > 2); return at_most(x, 1)", "inconclusive", "Only 0 of"),
        ("return equal(x - x, 0 * x)", "inconclusive", "zero in every case"),
        ("return equal(x + 1e-13 * x * x, x)", "inconclusive", "less than 1e-9"),
        ("return at_most(x * 2e-14, 1e-14)", "inconclusive", "less than 1e-9"),
        ("return at_most(np.arcsinh(x), x)", "inconclusive", "arcsinh has no exact counterpart"),
        ("return at_most(x, 1 / x) if x else at_most(x / x, 1)", "error", "division by zero"),
        ("return at_most(np.where(x > 0, x / x, 2), 1)", "refuted", "witness"),
        ("return at_most(np.where(x > 0, x / x, 1), 1)", "supported", "No violation"),
        ("return at_most(1 / x if x == 0 else x, 1)", "inconclusive", "division by zero"),
        ("return at_most(np.sqrt(x - 0.5), 1)", "error", "root of a negative number"),
        ("return at_most(np.linalg.inv(np.eye(2) * x) * x, 1)", "error", "Singular matrix"),
        ("return at_most(np.nan, x)", "error", "a value is NaN"),
        ("return at_most(x + math.nan, 1)", "error", "a value is NaN"),
        ("return at_most(np.nanmax(np.where([1, 0], x, np.nan)), 0.9)", "refuted", "witness"),
        ("return at_most(x / (x + x), 1)", "error", "division by zero"),
        ("at_most(x, 1)", "error", "returned nothing"),
        ("return less_than(x, 1)", "refuted", "witness"),
        ("return less_than(x / (1 + x), 0.51)", "supported", "No violation"),
        ("return greater_than(abs(x - 1 / 3), 0)", "refuted", "witness"),
        ("return [at_most(y, 1) for y in [x] if y > 0.5]", "supported", "No violation"),
        ("return []", "inconclusive", "Only 0 of"),
        ("return {'low': at_least(x, 0), 'high': at_most(x, 0.9)}", "refuted", "witness"),
        ("yield at_most(x, 1); yield at_most(x, 0.9)", "refuted", "witness"),
        ("return x <= 1", "error", "returns at_most"),
        ("return at_most(x, 1) and at_most(0, x)", "error", "no truth value"),
        ("return at_most(np.ones(2), np.ones(3))", "error", "broadcast"),
        ("raise SystemExit(3)", "error", "SystemExit"),
    ],
)
def test_verdicts(judge, body, verdict, evidence):
    result = judge(body)
    assert result.verdict == verdict
    assert evidence in result.evidence


def test_a_claim_may_ask_for_tiny_violations(judge):
    assert (
        judge("return equal(x + 1e-13 * x * x, x)", options="tiny_violations=True").verdict
        == "refuted"
    )


def test_an_irrational_end_of_a_box_is_not_overstepped(judge):
    assert (
        judge("return at_most(1e12 * (x * x - 2), 0)", "x=Box(1, np.sqrt(2))").verdict
        == "supported"
    )


def test_sizes_alone_are_checked_exhaustively(judge):
    assert judge("return at_most(n * n, 2**n)", "n=Size(4, 70)").verdict == "proved"
    assert judge("return at_most(n * n, 2**n)", "n=Size(0, 70)").counterexample.inputs == {"n": 3}
    assert judge("return equal(np.sqrt(n) ** 2, n)", "n=Size(1, 5)").verdict == "supported"


def test_a_proof_finds_the_one_shape_that_a_search_misses(judge):
    result = judge("return equal(x * (1 + (n == 777)), x)", "n=Size(1, 1500), x=Box(0, 1)")
    assert result.counterexample.inputs == {"n": 777, "x": "1"}


@pytest.mark.parametrize(
    ("body", "scope", "obstacle"),
    [
        ("return equal(x, x), equal(n, n)", "1 ≤ n ≤ 3", None),
        ("return equal(x, 2 * x), equal(x, x)", None, "differ at {'n': 1}"),
        ("return equal(x, x), equal(n, 1)", None, "differ at {'n': 2}"),
        ("assume(n != 2); return equal(x, x + (n == 3))", None, "differ at {'n': 3}"),
        ("assume(n > 3); return equal(x, x)", None, "no shape is admissible"),
        ("return equal(x, x) if n < 3 else at_most(x, x)", None, "not an identity"),
    ],
)
def test_a_proof_covers_every_comparison_at_every_shape(load, body, scope, obstacle):
    proof = prove(load(f"@claim(n=Size(1, 3), x=Box(0, 1))\ndef lemma(n, x): {body}"))
    assert proof.scope == scope
    assert proof.obstacle is None if scope else obstacle in proof.obstacle


def test_polynomials_that_differ_unseen_leave_a_claim_inconclusive(judge, monkeypatch):
    failed = Proof(counter_shape={}, obstacle="the polynomials differ")
    monkeypatch.setattr("verify.engine.proving.provers.prove", lambda claim: failed)
    result = judge("return equal(x + x, 2 * x)")
    assert result.verdict == "inconclusive"
    assert "polynomials differ" in result.evidence


def test_a_case_outside_the_domain_is_no_witness(load):
    claim = load("@claim(x=Box(0, 1))\ndef lemma(x): return at_most(x, 1)")
    assert not certify(claim, {"x": np.array(Fraction(2))}).decided


@pytest.mark.parametrize(
    ("lhs", "verdict"),
    [
        ("x + 1e-6", "inconclusive"),
        ("x + 1e-6 + 1 / 2000000", "inconclusive"),
        ("2 * x + 1e-6", "refuted"),
    ],
)
def test_a_violation_that_shrinks_with_the_tiny_literals(judge, lhs, verdict):
    result = judge(f"return at_most({lhs}, x)")
    assert result.verdict == verdict
    assert verdict == "refuted" or "shrinks with the tiny constants" in result.evidence


def test_a_proof_states_its_scope(judge):
    result = judge(
        "return equal(x.sum(), 1)", "n=Size(1, 9), x=Simplex('n')", "prove_up_to={'n': 3}"
    )
    assert result.verdict == "proved"
    assert "1 ≤ n ≤ 3" in result.evidence


def test_hypotheses_hold_on_the_shrunk_witness(judge):
    result = judge("assume(x > 0.7); return at_most(x, 0.5)", options="batched=True")
    assert result.counterexample.inputs == {"x": "1"}
    result = judge("assume(0.7 < x < 0.8); return at_most(x, 0.5)")
    assert result.counterexample.inputs == {"x": "3/4"}


def test_shrinking_goes_back_if_floats_lead_it_to_no_witness(judge):
    """In floats 0.1 + 0.2 exceeds 0.3, so that x = 0 seems to fail too."""
    result = judge("return at_most(1 * (x + (0.1 + 0.2) > 0.3), 0)")
    assert result.counterexample.inputs == {"x": "1"}


def test_writing_to_an_input_does_not_change_the_witness(judge):
    result = judge("x += 1; return at_most(x.sum(), 3.5)", "x=Box(0, 1, 2)")
    assert (result.counterexample.inputs, result.counterexample.lhs) == ({"x": ["1", "1"]}, "4")


def test_a_bound_against_zero_is_climbed_too(judge):
    body = "return at_least(((x - 0.37) ** 2).sum() - 0.0001, 0)"
    assert judge(body, "x=Box(0, 1, 4)").verdict == "refuted"


def test_a_claim_that_keeps_state_is_not_refuted(load):
    claim = load("""
        calls = []
        @settings(budget=0.05)
        @claim(x=Box(0, 1))
        def lemma(x):
            calls.append(x)
            return at_most(x * len(calls), 3)
    """)
    result = check(claim, "quick")
    assert result.verdict == "inconclusive"
    assert "change between calls" in result.evidence


def test_a_case_with_too_many_tie_breaks_is_skipped(load):
    claim = load("""
        from instances import MDPs, QFunctions, greedy_policies
        @settings(budget=0.02)
        @claim(H=Size(5, 5), S=Size(3, 3), A=Size(3, 3), mdp=MDPs(), q=QFunctions(by_step=True))
        def lemma(mdp, q):
            return [at_most(mdp.value(pi), mdp.optimal_value()) for pi in greedy_policies(q)]
    """)
    result = check(claim, "quick")
    assert (result.verdict, result.skipped > 0) == ("supported", True)


def test_a_surviving_twin_makes_its_claim_inconclusive(load):
    claim = load("""
        @claim(x=Box(0, 1))
        def lemma(x):
            return at_most(x, 2)
        @lemma.twin
        def still_true(x):
            return at_most(x, 1)
    """)
    result = check(claim, "quick")
    assert (result.verdict, result.as_expected) == ("inconclusive", False)
    assert "lemmas/lemma/twin/still_true was not refuted" in result.evidence
    assert "If it is false, the search needs more effort" in result.evidence


def test_a_returned_truth_value_is_told_what_to_write(load):
    claim = load("""
        @claim(x=Box(0, 1, 2))
        def lemma(x):
            return all(y <= 1 for y in x)
    """)
    assert "For `all(...)`, return a list of comparisons" in check(claim, "quick").evidence


@pytest.mark.parametrize(
    ("depth", "verdict"), [("np.inf", "refuted"), ("1 / (0 * gamma)", "inconclusive")]
)
def test_a_discount_at_an_infinite_depth_is_zero_unless_that_is_a_pole(load, depth, verdict):
    claim = load(f"""
        @claim(gamma=Box(0.1, 0.9))
        def lemma(gamma):
            return at_most(gamma, gamma ** ({depth}))
    """)
    assert check(claim, "quick").verdict == verdict


@pytest.mark.parametrize(
    ("domain", "conclusion", "verdict"),
    [
        ("Box(-1, 1)", "at_most(x ** np.array([0, 1, np.inf]), 1)", "supported"),
        ("Box(0, 1)", "at_least(x**-np.inf, 1)", "supported"),
        ("Box(1, 2)", "at_least(x**np.inf, x)", "supported"),
        # Floats miss the base of 1 in these two, and so make the power 0 or infinite.
        ("Box(0, 1)", "equal((x + 0.1 + 0.2 - 0.3 - x + 1) ** np.inf, 1)", "supported"),
        ("Box(1, 2)", "equal((np.sqrt(x) ** 2 / x) ** np.inf, 1)", "inconclusive"),
        # It fails at the end alone: 1, and -1, where the power has no exact value.
        ("Box(0, 1)", "at_most(x**np.inf, 0.5)", "refuted"),
        ("Box(-1, 0)", "at_most(x**np.inf, 0.5)", "inconclusive"),
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning:verify.engine.evaluating.excess")
def test_only_a_false_claim_on_infinite_powers_is_refuted(judge, domain, conclusion, verdict):
    assert judge(f"return {conclusion}", f"x={domain}", "budget=0.05").verdict == verdict


def test_an_infinite_left_side_is_not_said_to_be_off_by_a_constant(judge):
    result = judge("return at_most(x**np.inf, 9)", "x=Box(1, 2)", "budget=0.05")
    assert (result.verdict, result.counterexample.lhs, result.constant) == ("refuted", "oo", None)
    assert "off by" not in result.evidence


def test_an_example_finds_what_the_search_cannot(load):
    claim = load("""
        @example(x="123/1009")
        @claim(x=Box(0, 1))
        def lemma(x):
            return at_most(2 * (abs(x - 123 / 1009) < 1e-14), 1 + 0 * x)
    """)
    found = check(claim, "quick").counterexample
    assert (found.found_by, found.inputs) == ("example", {"x": "123/1009"})


@pytest.mark.parametrize("left", ["Q.min(axis=1)", "Q.sqrt(Q[0, 0])"])
def test_a_slip_in_the_shapes_is_the_claims_error(load, left):
    claim = load(f"""
        @claim(S=Size(4, 4), A=Size(3, 3), Q=Box(0, 1, "S", "A"))
        def misfit(Q):
            return at_most({left}, Q)
    """)
    (result,) = run([claim], "quick", 0).claims
    assert result.verdict == "error"
    assert result.failure.inputs["S"] == 4


def test_an_irrational_violation_on_the_threshold_of_tiny_is_judged(load):
    source = "@claim(n=Size(2, 2))\ndef f(n): return at_most(np.sqrt(n), np.sqrt(n) * (1 - 1e-9))"
    (result,) = run([load(source)], "quick", 0).claims
    assert (result.verdict, result.reason) == ("inconclusive", "tolerance")


def test_an_error_keeps_its_input_and_stops_nothing_else(claims_file):
    file = claims_file("""
        @claim(x=Box(0, 1))
        def raises(x):
            return at_most(x, 1 if x < 1 else {}["key"])
    """)
    other = claims_file(VALUE.format(1), "other.py")
    broken, fine = run(select([str(file), str(other)]), "quick", 0).claims
    assert (broken.verdict, fine.verdict) == ("error", "proved")
    assert broken.failure.inputs == {"x": "1"}
    assert "KeyError" in broken.failure.traceback


def test_results_depend_on_the_seed_and_not_on_the_processes(claims_file):
    claims = select([str(claims_file(VALUE.format(0.9))), "opac/eq-92/pointwise"])

    def outcome(seed, jobs):
        results = run(claims, "quick", seed, jobs).everything()
        return [result.model_dump(exclude={"seconds", "twins"}) for result in results]

    assert outcome(0, 1) == outcome(0, 2) != outcome(1, 1)


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_a_violation_that_needs_a_combination_lock(load, seed):
    claim = load("""
        @claim(S=Size(2, 4), H=Size(1, 10), P=Simplex("S", 2, "S"))
        def uniform_coverage(P, S, H):
            target = uniform = np.eye(S)[0]
            for _ in range(H):
                target, uniform = target @ P[:, 0], uniform @ P.mean(axis=1)
            return at_most(target, 10 * S * H * uniform)
    """)
    inputs = check(claim, "quick", seed).counterexample.inputs
    assert inputs["S"] <= 3
    assert max(Fraction(x).denominator for x in np.ravel(inputs["P"])) <= 2


def check_property(claim):
    found = []
    hypothesis_test(lambda claim, attack, request: found.append(attack()))(claim, None)
    require_no_violation(claim, found[0])
    return found[0]


def test_a_property_prints_the_shrunk_instance(load):
    with pytest.raises(Violated, match=r"(?s)1 <= 9/10 is false at.*S = 2.*gamma = \"0\""):
        check_property(load(VALUE.format(0.9)))


def test_rounding_alone_does_not_fail_a_property(load):
    claim = load("""
        @claim(x=Box(0, 1))
        def cancels(x):
            return equal((x + 1e15) - 1e15, x)
    """)
    assert check_property(claim).dismissed > 0
