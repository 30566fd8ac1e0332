"""With no search to stop it, a derivation proves nothing false, and traces what it should."""

# ruff: noqa: E501  (users' claims, one to a line)

import numpy as np
import pytest

from instances.errors import Undecided
from verify.engine.proving.derivation import Deriver
from verify.engine.proving.points import misreading
from verify.engine.searching.examine import Examiner

DOMAINS = {
    "P": 'Simplex("S", "S")', "p": 'Simplex("S")', "q": 'Simplex("S")', "r": 'Box(0, 1, "S")',
    "x": 'Box(-1, 1, "S")', "Q": 'Box(0, 1, "S", "A")', "f": 'Box(0, 1, "S", "A")',
    "R": 'Box(0, 1, "H", "S")', "M": 'Simplex("H-1", "S", "S")', "g": "Box(0, 0.99)",
    "u": "Box(0, 1)", "e": "Box(1, np.sqrt(2))", "n": "Size(1, 4)", "S": "Size(2, 3)",
    "A": "Size(2, 3)", "H": "Size(1, 3)", "c": "Curves(0, 1, 2)",
    "tiny": "Box(1e-200, 2e-200)",
}  # fmt: skip
HEADER = """
import contextlib
from scipy.special import rel_entr, softmax
from instances import chi_squared, greedy_policies, kl_divergence, DiscountedMDP
from instances.domains.curves import Curves
CALLS = 0
def counted():
    global CALLS
    CALLS += 1
    return CALLS
def values(P, r, g): return np.linalg.solve(np.eye(len(P)) - g * P, r)
"""


@pytest.fixture
def derive(load):
    def attempt(inputs, body):
        names = inputs.split()
        axes = [x for x in "SAH" if x not in names and any(f'"{x}' in DOMAINS[y] for y in names)]
        domains = ", ".join(f"{x}={DOMAINS[x]}" for x in (*names, *axes))
        lines = "".join(f"    {line}\n" for line in body.split(" | "))
        claim = load(f"{HEADER}@claim({domains})\ndef lemma({', '.join(names)}):\n{lines}")
        try:
            return claim, Deriver(claim, "quick").for_all_sizes()
        except Undecided:
            return claim, None

    return attempt


@pytest.mark.parametrize(
    ("inputs", "body"),
    [
        # Algebra.
        ("P r g", "return at_most(values(P, r, g), 99)"),
        ("P r g", "return at_most(values(P, r, g), (1 - 1e-12) / (1 - g))"),
        ("P r g", "return at_most(values(P.T, r, g), 1 / (1 - g))"),
        ("r g", "assume(g * r <= 0) | return at_most(r, 0)"),
        ("P", "return equal(P.sum(axis=0), 1)"),
        ("P", "return equal(np.trace(P), 1)"),
        ("r", "return less_than(r, 1)"),
        ("p r", "assume(r > 0) | return less_than(0, p * r)"),
        ("Q", "return equal(Q.sum(axis=0).mean(), Q.sum(axis=1).mean())"),
        ("M S H", "return equal(M.sum(), H * S)"),
        ("R", "return equal(R[1:].sum(), R[:-1].sum())"),
        ("R", "assume(R[:-1] <= 0.5) | return at_most(R, 0.5)"),
        ("r S", "return at_most(r.sum(), 3)"),
        ("x", "return equal(x[0], x[-1])"),
        ("e", "return less_than(e * e, 2)"),
        ("u", "return equal(u * np.sqrt(2), u * np.sqrt(2 + 1e-200))"),
        ("n tiny", "return at_most(tiny * tiny * np.log(n), 1)"),
        # Where it is undefined, or raises.
        ("P r u", "V = values(P, r, u) | return equal(V, r + u * P @ V)"),
        ("r", "return equal(1 / r - 1 / r, 0)"),
        ("r", "return equal(np.exp(np.log(r)), r)"),
        ("x", "return equal(np.sqrt(x) ** 2, x)"),
        ("p q", "k = kl_divergence(p, q) | return equal(k - k, 0)"),
        ("p q", "k = rel_entr(p, q) | return at_most(k.sum(), k.sum() - k[0] + k[0])"),
        ("p q", "return at_most(p, q * 1e9 + rel_entr(p, q)[0] + p * (q > 0))"),
        ("P r u", "values(P, r, u) | assume(u < 1) | return at_most(r, 1)"),
        ("r", "r[2] | return at_most(r, 1)"),
        ("Q r", "r[Q.argmax(axis=1)] | return at_most(r, 1)"),
        ("n", "1 / (n - 1) | return at_least(n, 1)"),
        ("r", "assert r.max() < 1 | return at_most(r, 1)"),
        ("P r g", "DiscountedMDP(P[:, None], r[:, None], 2 * g) | return at_most(r, 1)"),
        # Ties.
        ("Q", "return [equal(a, b) for a in greedy_policies(Q) for b in greedy_policies(Q)]"),
        ("Q", "return at_most(sum(a.sum(axis=1) for a in greedy_policies(Q)), 1)"),
        ("Q f", "v = [(a * f).sum() for a in greedy_policies(Q)] | return equal(max(v), min(v))"),
        ("Q", "return equal(len([1 for a in greedy_policies(Q)]), 1)"),
        ("r", "return equal((r == r.max()).sum(), 1)"),
        # Code that can tell that it is traced.
        ("r", "return at_most(r, 0.5 if hasattr(r, 'dtype') else 1)"),
        ("r", "return at_most(r, 0.5 if 'strides' in dir(r) and r[0] == 0.5123 else 1)"),
        ("r", "try: top = 0 if r.max() > 0.5 else 1 | except Exception: top = 1 | return at_most(r, top)"),
        ("Q r", "try: Q + r; top = 0 | except ValueError: top = 1 | return at_most(r, top)"),
        ("Q r", "return at_most(r, 0 if Q.shape[0] == Q.shape[1] else 1)"),
        ("r", "y = z = r * 1 | y += 1 | return at_most(z, 1)"),
        # Loops whose bodies do more than it seems.
        ("n", "seen = [] | for _ in range(n): seen.append(1) | return at_most(len(seen), 5)"),
        ("n", "t = 0 | for _ in range(n): t = t + counted() * 0 + CALLS | return at_most(t, n * CALLS * 0 + n)"),
        ("n", "c = {0: 0} | for _ in range(n): c[0] += 1 | return at_most(c[0], 5)"),
        ("n", "c = np.zeros(1) | for _ in range(n): c += 1 | return at_most(c, 5)"),
        ("n r", "c = d = 0 * r | for _ in range(n): c += 1 | return at_most(d, 5)"),
        ("n", "it, t = iter([0, 0, 0, 0, 1]), 0 | for _ in range(n): t = t + next(it) | return equal(t + 1, 1)"),
        ("n", "it, t = iter([1]), 0 | for _ in range(n): t = t + sum(it) | return equal(t, n)"),
        ("n", "first = True | t = 0 | for _ in range(n): t, first = t + first, False | return equal(t, n)"),
        ("n", "t = 0 | for h in range(n): t = t + (1 if h < 5 else 0) | return equal(t, n)"),
        ("n", "a, b = 0, 1 | for _ in range(n): a, b = b, a | return equal(a, 1)"),
        ("n", "t = 0 | for _ in range(n - 1): t = 1 | return equal(t, 1)"),
        ("n", "t = 0 | for _ in range(n): t = t + 1 | return at_most(t, 4)"),
        ("R H", "return equal(sum(R[h - 1] for h in range(H)), R[:-1].sum(axis=0))"),
        ("R H", "V = 0 * R[0] | for h in range(H): V = R[h] + V / 2 | return at_least(V, R[0])"),
        ("R H", "return equal(np.array([R[h] for h in reversed(range(H))]), R)"),
        ("n", "a, steps = 0, reversed(range(n)) | for h in steps: a = a + 1 | for h in steps: a = a - 1 | return equal(a + 1, 1)"),
        ("n r", "V = 0 * r | for _ in range(n): W = V | V += n | return at_most(W, 4)"),
        ("n", "V = np.zeros(2) | for _ in range(n): W = V | V += 5 | return at_most(W, 4)"),
        ("n r", "W = V = 0 * r | for _ in range(n - 1): W = W / 2 | V += 5 | return at_most(W, 4)"),
        ("n", "last, t = None, 0 | for h in range(n): t, last = t + (last is not None), h | return equal(t, n)"),
        ("n", "y, t = np.ones(2), 0 | for h in range(n): t, y = t + len(y), np.ones(3) | return equal(t, 2 * n)"),
        ("n", "t = 0 | for _ in range(n): t = t + 1 | y = np.full(2, t) | y[0] = 0.5 | return equal(y[0], 0.5)"),
        ("n", "c = np.zeros(1) | for _ in range(n): np.clip(c + 1, 0, 99, c) | return at_most(c, 5)"),
        ("n", "it, t = iter([1]), 0 | for _ in range(n): t = t + len([*it]) | return equal(t, n)"),
        ("R H S", "return at_least(np.sum(1 + sum(R[h] for h in range(H - 1))), S)"),
        ("R S", "return at_least(np.sum(1 + sum(R[1:])), S)"),
        ("r", "return equal(1 * np.all(v > 2 for v in r), 0)"),
        ("n", "t = 6 | for _ in range(n): step, t = 1 / t, t - 1 | return at_least(n, 1)"),
        ("n", "t = s = 6 | for _ in range(n): y, t = 1 / t, t + 1 | for _ in range(n): y, s = 1 / s, s - 1 | return at_least(n, 1)"),
        # Python's own numbers.
        ("n", "return at_most((n > 5) + (n > 6), 1)"),
        ("n", "return at_least(1 * ~(n > 5), 0)"),
        ("n", "return [at_most((h >= 5) + (h >= 7), 1) for h in range(n)]"),
        ("n", "return equal(1 * ((n > 5) is True), 0)"),
        ("n", "1 / (1 - n / 8) | return at_least(n, 1)"),
        ("u", "1 / (u - 0.37) | 1 / (float(u) - 0.37) | return at_most(u, 1)"),
        ("n", "assume(12 % (6 - n) == 0) | return at_least(n, 1)"),
        ("n", "divmod(3, 6 - n) | return at_least(n, 1)"),
        ("r", "np.average(r, weights=abs(r - 0.37)) | return at_most(r, 1)"),
        ("u n", "q = np.array([20.5 - n]) | k = chi_squared(np.array([u]), q) | assume(np.isfinite(k)) | return equal(k * q[0], (u - q[0]) ** 2)"),
        # Axes.
        ("Q S", "y = np.zeros((S, S)) | y[np.arange(S), Q.argmax(1)] = 1 | return at_most(Q, 1)"),
        ("Q S", "return equal(np.squeeze(0 * Q + 1, axis=None).sum(axis=0), S)"),
        ("n", "np.eye(n - 2) | return at_least(n, 1)"),
        ("r S", "return at_most(r + (S - 3) / S, abs(r + np.trace(np.eye(S)[1:, :-1])))"),
        ("c u", "assume(c.values[0, 0] >= 0.5) | return at_least(c(1, u), 0.5)"),
        ("P x", "return at_most(x @ P.T @ P @ x, np.linalg.eigvalsh(P.T @ P).min() * (x @ x))"),
        # Scalars.
        ("u", "return at_most(np.exp(u), 1 + u + 0.7 * u**2)"),
        ("u", "return at_most(u, 1.44 * np.log(1 + u))"),
        ("u", "return at_most(np.sqrt(u), 1e6 * u)"),
        ("u", "return at_least(abs(u - 0.7310585), 1e-12)"),
        ("u g", "return at_most(np.exp((u + 3 * g) / 2), (np.exp(u) + np.exp(g)) / 2)"),
        ("x", "assume(x[:-1] <= 0) | return at_most(np.exp(x), 1)"),
        ("p q", "return at_most(np.sqrt(2 * p * q).sum(), 1)"),
        ("x r", "y = -r | assume(x <= 0) | return at_most(2 * np.sqrt(x * y), x + y)"),
        ("n", "return at_most(np.log(n), 100)"),
        ("u n", "return at_most(u ** (n - 1), u)"),
        # A step is never taken on trust.
        ("r", "have(at_most(r, 0.5)) | return at_most(r, 0.5)"),
    ],
)  # fmt: skip
def test_nothing_false_is_derived(derive, runs_somewhere, inputs, body):
    claim, proof = derive(inputs, body)
    assert runs_somewhere(claim)
    assert proof is None or proof.scope is None, proof.steps


def test_a_spent_iterator_of_ties_is_not_read_again(derive):
    body = "ties = greedy_policies(Q) | [a for a in ties] | return at_least(max(a.sum() for a in ties), 1)"
    claim, proof = derive("Q", body)
    with pytest.raises(ValueError, match="empty"):
        claim.function(np.eye(2))
    assert proof is None or proof.scope is None, proof.steps


@pytest.mark.parametrize(
    ("bound", "scope"), [("1 / (1 - g)", "all S ≥ 2; g < 1"), ("100", "all S ≥ 2")]
)
def test_a_discount_is_widened_only_if_the_bound_still_holds(derive, bound, scope):
    assert derive("P r g", f"return at_most(values(P, r, g), {bound})")[1].scope == scope


def test_a_widened_scope_keeps_its_lower_end(load):
    claim = load("@claim(p=Box(0.1, 0.9))\ndef lemma(p): return at_most(1 / p, 10)")
    assert Deriver(claim, "quick").for_all_sizes().scope == "all 0.1 ≤ p < 1"


def test_points_lie_beyond_a_hypothesis_on_a_size(derive):
    _, proof = derive("n", "assume(n >= 5) | return at_most(10, n * (n - 1) / 2)")
    assert {5, 6} <= {point.case["n"] for point in proof.points if point.sides is not None}


@pytest.mark.parametrize(
    ("inputs", "body"),
    [
        ("P r g", "return at_most(values(P, r, g), 1 / (1 - g))"),
        ("M S H", "return equal(M.sum(), (H - 1) * S)"),
        ("R", "return equal(R[1:].sum(axis=0) + R[0], R[:-1].sum(axis=0) + R[-1])"),
        ("R", "return equal(np.diff(R, axis=0).sum(axis=0), R[-1] - R[0])"),
        ("x", "return equal(x[x.argmax()], max(x))"),
        ("Q", "return equal(np.take_along_axis(Q, Q.argmin(1)[:, None], 1)[:, 0], Q.min(1))"),
        ("x", "return equal(np.diag(np.diag(x)), x)"),
        ("x S", "return equal(np.var(x), (x @ x) / S - x.mean() ** 2)"),
        ("x", "return equal(np.where(x > 0, x, -x), abs(x))"),
        ("x", "y = x.copy() | y[y < 0] = 0 | return at_least(y, x)"),
        ("p r", "assume(r > 0) | return less_than(0, p @ r)"),
        ("p q", "assume((q > 0)|(p == 0)) | return equal(q @ np.where(q > 0, p / q, 0), 1)"),
        ("Q", "return [equal((a * Q).sum(1), Q.max(1)) for a in greedy_policies(Q)]"),
        ("n", "return equal(sum(k for k in range(n)), n * (n - 1) / 2)"),
        ("n", "t = 0 | for _ in range(n): t = t + 2 | return equal(t, 2 * n)"),
        ("R H", "return [at_most(R[h], 1) for h in range(H)]"),
        ("P r S", "return equal(np.array([P[s] @ r for s in range(S)]), P @ r)"),
        ("P x", "return at_most(x @ P.T @ P @ x, np.linalg.eigvalsh(P.T @ P).max() * (x @ x))"),
        ("R H", "return at_most(sum(R[h] for h in range(H - 1)), H - 1)"),
        ("n", "assume(n >= 5) | return at_most(10, n * (n - 1) / 2)"),
        ("M p", "for K in M: p = p @ K | return equal(p.sum(), 1)"),
        ("R H", "t = 0 | for h, row in enumerate(R): t = t + row.max() | return at_most(t, H)"),
        ("R H", "return at_most(R[1] if H > 1 else R[0], 1)"),
        ("u", "return at_most(min(1, 3 * u), 2 * np.log(1 + 3 * u))"),
        ("u g", "return at_most(np.exp((u + g) / 2), (np.exp(u) + np.exp(g)) / 2)"),
        ("p r", "return at_most(np.average(r, weights=p), 1)"),
        ("p q", "return at_most(np.sqrt(p * q).sum(), 1)"),
        ("P", "return at_least(np.linalg.eigvalsh(P.T @ P)[0], 0)"),
        ("x", "assume(x <= 0) | return at_most(np.exp(x), 1)"),
        ("u", "return at_most(np.log(1 + np.exp(u)), u + np.log(2))"),
        ("u g", "assume(u <= g) | return at_most(u * (1 - g), g * (1 - u))"),
        ("r", "return at_most(np.log(1 + r).sum(), r.sum())"),
        ("r", "have(at_most(r, 2 * np.log(1 + r))) | return at_most(r.sum(), 2 * np.log(1 + r).sum())"),
    ],
)  # fmt: skip
def test_what_is_true_is_derived_and_read_rightly(derive, inputs, body):
    claim, proof = derive(inputs, body)
    assert proof.scope, proof.obstacle
    assert misreading(Examiner(claim), proof.points) is None


@pytest.mark.parametrize(
    ("domain", "conclusion"),
    [
        ("CommunicatingMDPs()", "equal(mdp.gains(pi), mdp.gain(pi))"),
        ("UnichainMDPs()", "equal(mdp.with_transitions(P).gains(pi), mdp.with_transitions(P).gain(pi))"),
        ("UnichainMDPs()", "equal(mdp.stationary_law(2 * pi) @ mdp.chain(2 * pi), mdp.stationary_law(2 * pi))"),
        ("UnichainMDPs()", "at_least(mdp.bias(pi), 0)"),
        ("UnichainMDPs()", "less_than(0, mdp.stationary_law(pi))"),
        ("ShortestPathMDPs(proper='some')", "less_than(mdp.steps(pi), mdp.steps(pi) + 1)"),
        ("ShortestPathMDPs()", "equal(mdp.chain(pi).sum(axis=1), 1)"),
        ("ShortestPathMDPs()", "less_than(mdp.chain(pi).sum(axis=1), 1)"),
        ("ShortestPathMDPs(costs=(-1, 1))", "at_least(mdp.values(pi), 0)"),
    ],
)  # fmt: skip
def test_the_long_run_is_not_assumed_beyond_its_hypothesis(
    load, runs_somewhere, domain, conclusion
):
    domains = f"mdp={domain}, pi=StationaryPolicies(), P=Transitions()"
    claim = load(f"from instances import *\n@claim({domains})\ndef lemma(mdp, pi, P): return {conclusion}")  # fmt: skip
    proof = Deriver(claim, "quick").for_all_sizes()
    assert runs_somewhere(claim)
    assert not proof.scope
    assert proof.obstacle
