"""What the checker believes is true: in floats, each term is its node's value and each fact holds.

The model below gives every atom a value by its meaning, with no use of the checker's normal form.
"""

import math
import string
from pathlib import Path

import numpy as np
import pytest
from scipy import special

from instances import (
    AverageRewardMDP,
    DiscountedMDPs,
    MDPs,
    Policies,
    ShortestPathMDPs,
    StationaryPolicies,
    UnichainMDPs,
    chi_squared,
    greedy_policies,
    kl_divergence,
)
from instances.arithmetic import precision, ratio, to_float
from instances.domains import Box, Simplex, Size, Space
from instances.domains.curves import Curves, interpolated
from instances.experience.losses import reward_loss
from instances.measures.change_of_measure import second_moment_of_sum, worst_test_function
from instances.probability.divergences import entropy
from instances.processes.shortest_paths import expected_visits
from verify.engine.checking.checker import check
from verify.engine.checking.tensors import cells_of
from verify.engine.checking.terms import sort_of
from verify.engine.graph.binding import free_in
from verify.engine.graph.lengths import opened
from verify.engine.graph.operations import TABLE
from verify.engine.graph.unrolling import Unrolling
from verify.engine.loading.discovery import find, select
from verify.engine.proving.covering import covers, sizes_of, subject_of
from verify.engine.proving.finding.attempt import find_certificate
from verify.engine.proving.finding.facts import equation_of
from verify.engine.proving.points import inner_point, special_points
from verify.engine.proving.writing.contracts import CONTRACTS

LEMMAS = select([str(Path(__file__).parents[3] / "benchmarks" / "lemmas" / "first.py")])
CATALOGUE = [
    *(
        "textbook/" + x
        for x in ["greedy-loss", "lp-duality/strong", "imitation", "concentrability"]
    ),
    *("textbook/" + x for x in ["natural-gradient", "soft-maximum", "leverage", "total-variance"]),
    *("textbook/" + x for x in ["poisson-equation", "gain-by-residual", "stationary-perturbation"]),
    *("textbook/shortest-path/" + x for x in ["performance-difference", "residual-bound"]),
    "opac/appendix-h/exponential-utility/risk-averse",
    *("opac/" + x for x in ["lemma-24", "lemma-25", "lemma-27", "eq-55", "eq-99/unrolled"]),
]
TOO_HARD = ("logsumexp_is_a_nonexpansion", "bonus_is_at_most_one_over_lambda", "effective_horizon")
CLAIMS = [*(x for x in LEMMAS if not x.id.endswith(TOO_HARD)), *map(find, CATALOGUE)]
OF_ENTRIES = {
    "abs": abs,
    "plus": lambda x: np.maximum(x, 0),
    "minus": lambda x: np.maximum(-x, 0),
    "sign": np.sign,
    "shared": np.minimum,
    "name": lambda x: x,
    "reciprocal": lambda x: 1 / x,
    "exp": np.exp,
    "log": lambda x: np.log(np.where(x > 0, x, 1)),
    "sqrt": lambda x: np.sqrt(np.maximum(x, 0)),
    "power": np.power,
    "indicator": lambda x: 1.0 * (x > 1e-12),
    "not": lambda x: 1.0 * (x <= 1e-12),
    "quotient": lambda x, y: np.where(y > 1e-14, x / np.where(y > 1e-14, y, 1), 0),
    "curve": lambda u, *knots: interpolated(*knots, u),
}
LONG_RUN = {
    "stationary": "limiting_matrix", "limit": "limiting_matrix", "deviation": "deviation_matrix",
    "moves": "moves", "arrivals": "expected_visits", "total": "total_costs",
}  # fmt: skip
FROM_THE_GRAPH = ("optimal", "choice", "unknown", "determinant", "eigenvalue")


class Model:
    """The values in floats of a reading's atoms, terms and tensors, at one case."""

    def __init__(self, read, case, rng):
        self.read, self.theory, self.case, self.rng = read, read.theory, case, rng
        self.point = [float(to_float(case[name])) for name in self.theory.region.names] or [0]
        self.values = {}

    def shape(self, indices):
        return tuple(int(self.point[sort_of(i)]) for i in indices)

    def term(self, term, over):
        """Return a term's values, with an axis for each of these indices."""
        total = np.zeros(self.shape(over))
        for monomial, c in term.parts.items():
            indices = dict.fromkeys([*over, *(i for f in monomial for i in f[1:])])
            letters = dict(zip(indices, string.ascii_letters, strict=False))
            words = ["".join(letters[i] for i in at) for at in (over, *(f[1:] for f in monomial))]
            arrays = [np.ones(self.shape(over)), *(self.atom(f[0]) for f in monomial)]
            top, bottom = (
                sum(float(k) * math.prod(map(pow, self.point, map(int, n))) for n, k in x.terms())
                for x in (c.top, c.bottom)
            )
            total = total + top / bottom * np.einsum(f"{','.join(words)}->{words[0]}", *arrays)
        return total

    def atom(self, number):
        if number not in self.values:
            self.values[number] = self.meaning(self.theory.atoms[number])
        return self.values[number]

    def meaning(self, atom):
        kind, shape = atom.kind, self.shape(atom.variables)
        if kind in OF_ENTRIES:
            return OF_ENTRIES[kind](*(self.term(x, atom.variables) for x in atom.args))
        if kind in ("delta", "next"):
            return np.eye(shape[0], k=int(kind == "next"))
        if kind in ("first", "last", "position", "remaining"):
            counts = np.arange(shape[0])[:: 1 if kind in ("first", "position") else -1]
            return 1.0 * (counts == 0 if kind in ("first", "last") else counts)
        if kind == "input":
            return self.padded(self.cell(to_float(self.case[atom.name]), atom), shape, atom)
        if kind in ("extreme", "pick"):
            whole = atom if kind == "extreme" else atom.args[0].atom
            scores = np.array([self.term(x, whole.variables) for x in whole.args]) * whole.detail
            best = scores.max(0) * whole.detail
            return best if kind == "extreme" else 1.0 * (scores.argmax(0) == atom.detail)
        if kind in ("supremum", "selector"):
            return self.supremum(atom)
        if kind == "any":
            return self.rng.normal(size=shape)
        if kind == "half":
            fact = next(x for x in self.theory.facts if atom.number in atoms_in(x.term))
            self.values[atom.number] = np.zeros(shape)
            roots, vectors = np.linalg.eigh(self.term(fact.term, atom.variables))
            return (vectors * np.sqrt(np.maximum(roots, 0))).T
        if kind in LONG_RUN:
            return self.long_run(atom)
        if kind in FROM_THE_GRAPH:
            return self.from_the_graph(atom)
        return self.recursion(atom) if kind in ("state", "adjoint") else self.solution(atom)

    @staticmethod
    def cell(array, atom):
        return np.asarray(array)[tuple(slice(None) if k is None else k for k in atom.detail)]

    @staticmethod
    def padded(array, shape, atom):
        """An axis that is one short of its size gets an entry from the domain."""
        whole = np.full(shape, 1 / shape[-1] if atom.simplex else float(max(atom.low, 0)))
        whole[tuple(map(slice, np.shape(array)))] = array
        return whole

    def supremum(self, atom):
        whole = atom if atom.kind == "supremum" else atom.args[0].atom
        (sense, *inner), outer = whole.detail, self.shape(whole.variables)
        value, mask = (self.term(x, (*whole.variables, *inner)) for x in whole.args)
        scores = np.where(mask > 0.5, np.round(value * sense, 12), -np.inf).reshape(*outer, -1)
        if atom is whole:
            return scores.max(-1) * sense
        at = np.unravel_index(scores.argmax(-1), self.shape(inner))[atom.detail]
        return np.eye(self.shape(inner)[atom.detail])[at]

    def from_the_graph(self, atom):
        node = next(x for x, t in self.read.read.items() if atom.number in atoms_in(*t.terms))
        roots = node.args if node.op == "choice" else [node]
        value = to_float(next(Unrolling(self.case).values(roots))[0])
        if node.op == "choice":  # the last of the ties, since the trace must serve any of them
            value = to_float(list(greedy_policies(value))[-1])
        return self.cell(value, atom)

    def long_run(self, atom):
        """The library's own value, from the first node that the atom's facts are about."""
        nodes = [x for x in self.read.read if x.op in LONG_RUN.values()]
        own = [x for x in nodes if atom.number in atoms_in(*self.read.read[x].terms)]
        facts = (x.term for x in self.theory.facts if atom.number in atoms_in(x.term))
        near = atoms_in(*facts)
        node = (
            own or [x for x in nodes if x.args[1:] and near & atoms_in(*self.read.read[x].terms)]
        )[-1]
        parts = next(Unrolling(self.case).values(node.args))
        operation = TABLE[LONG_RUN[atom.kind]]
        value = to_float(operation.exact(node, *parts[: None if own else 2]))
        return value[0] if atom.kind == "stationary" else value

    def recursion(self, atom):
        """Each round settles one more step."""
        equation = equation_of(self.theory, atom, "backward", "forward", "adjoint")
        settled = dict(self.values)
        value = np.zeros(self.shape(atom.variables))
        for _ in range(max(value.shape) + 1):
            self.values = settled | {atom.number: value}
            value = value - self.term(equation, atom.variables)
        self.values = settled
        return value

    def solution(self, atom):
        (unknown,), (equation,) = next(x for x in self.theory.systems if x[0][0].atom is atom)
        shape = self.shape(unknown.atom.variables)

        def residual(guess):
            self.values[atom.number] = guess.reshape(shape)
            return self.term(equation, atom.variables).ravel()

        rest = residual(np.zeros(shape))
        matrix = np.array([residual(unit) - rest for unit in np.eye(math.prod(shape))]).T
        return np.linalg.solve(matrix, -rest).reshape(shape)

    def tensor(self, tensor):
        """Return an array of terms as NumPy would have it."""
        over = list(tensor.variables.values())
        lengths = [self.case[n.size] + n.offset if (n := opened(k)) else k for k in tensor.shape]
        result = np.zeros(lengths)
        for at in np.ndindex(cells_of(tensor.shape)):
            place = tuple(slice(None) if k in tensor.variables else x for k, x in enumerate(at))
            whole = self.term(tensor.cells[at], over)
            result[place] = whole[tuple(slice(lengths[k]) for k in tensor.variables)]
        return result


def atoms_in(*terms):
    return {factor[0] for term in terms for monomial in term.parts for factor in monomial}


def admissible_cases(subject, rng):
    sizes = {x: 3 - k % 2 for k, x in enumerate(subject.sizes)}
    cases = [inner_point(subject.space, sizes, rng) for _ in range(2)]
    for case in [*cases, *special_points(subject.space, sizes, rng)]:
        values = Unrolling(case).values(subject.graph.hypotheses)
        if all(np.all(x) for x in next(values)):
            yield case


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_terms_are_their_nodes_and_facts_hold(claim, rng):
    subject = subject_of(claim, next(sizes_of(claim.space, next(covers(claim.space)))), None)
    read = check(subject, find_certificate(subject, 400_000).certificate).reading
    theory = read.theory
    nodes = [x for x in read.read if not free_in(x) and x.op != "extreme" and x.kind == "real"]
    has_ties = "ties" in subject.graph.asked_for
    with precision(), np.errstate(all="ignore"):
        cases = list(admissible_cases(subject, rng))[:6]
        checked, compared = 0, 0
        for case in cases:
            model = Model(read, case, rng)
            exact = next(Unrolling(case).values(nodes))
            if any(x == math.inf for value in exact for x in np.ravel(value)):
                continue  # such a bound holds, and the proof is of the other cases
            checked += 1
            for node, value in zip(nodes, exact, strict=True) if not has_ties else ():
                if all(isinstance(x, int | float) or hasattr(x, "value") for x in value.flat):
                    assert model.tensor(read.read[node]) == pytest.approx(to_float(value), abs=1e-7)
                    compared += 1
            for fact in theory.facts:
                values = model.term(fact.term, fact.term.free)
                assert values.min() > -1e-7, fact.rule
                assert fact.relation != "=" or values.max() < 1e-7, fact.rule
                assert fact.relation != ">" or values.min() > 0, fact.rule
            for atom in (theory.atoms[k] for k in list(model.values)):
                value = np.asarray(model.atom(atom.number))
                assert not atom.nonnegative or value.min() > -1e-7, atom.kind
                assert not atom.positive or value.min() > 0, atom.kind
                assert not atom.simplex or value.sum(-1) == pytest.approx(1), atom.kind
    assert checked
    assert compared or has_ties


def optimality(mdp, **_):
    pi = mdp.optimal_policy()
    is_best = (mdp.q_values(pi) <= mdp.values(pi)[:, None] + 1e-9).all()
    return is_best and set(pi.flat) <= {0, 1} and (pi.sum(-1) == 1).all()


def greediness(x, **_):
    return all(
        set(pi.flat) <= {0, 1} and np.allclose(pi.sum(-1), 1) and np.allclose(pi @ x, x.max())
        for pi in greedy_policies(x)
    )


def limits(mdp, unichain, policy, **_):
    L, P = AverageRewardMDP(mdp.transitions, mdp.rewards).limiting_matrix(policy), mdp.chain(policy)
    rows = unichain.limiting_matrix(policy)
    is_stochastic = L.min() >= 0 and np.allclose(L.sum(-1), 1)
    return is_stochastic and np.allclose([L @ P, P @ L], L) and np.allclose(rows, rows[0])


def deviations(mdp, policy, **_):
    model, unit = AverageRewardMDP(mdp.transitions, mdp.rewards), np.eye(len(policy))
    L, D, P = model.limiting_matrix(policy), model.deviation_matrix(policy), model.chain(policy)
    zeros = (D - P @ D - unit + L, D - D @ P - unit + L, L @ D, D.sum(-1))
    return all(abs(x).max() <= 1e-12 * (1 + abs(D).max()) for x in zeros)


def totals(paths, policy, **_):
    N, P, V = expected_visits(paths.transitions, policy), paths.chain(policy), paths.values(policy)
    c, unit = (policy * paths.costs).sum(-1), np.eye(len(P))
    are_visits = N.min() >= 0 and np.allclose([unit + P @ N, unit + N @ P], N)
    return are_visits and np.allclose([c + P @ V, N @ c], V)


HOLDS = {
    "limiting_matrix": limits,
    "deviation_matrix": deviations,
    "expected_visits": totals,
    "total_costs": totals,
    "optimal_policy": optimality,
    "ties": greediness,
    "curve": lambda curves, x, **_: (abs(curves(0, x) - 0.5) <= 1.5 + 1e-12).all(),
    "against_visits": lambda finite, pi, mu, **_: np.isfinite(
        worst_test_function(finite, pi, mu)
    ).all(),
    "reward_loss": lambda finite, mu, r, **_: np.isclose(
        reward_loss(finite, mu, r), second_moment_of_sum(finite, mu, finite.rewards - r)
    ),
    "ratio": lambda p, q, **_: np.array_equal(
        ratio(p, q), [x / y if y else math.inf if x else 0 for x, y in zip(p, q, strict=True)]
    ),
    "kl_divergence": lambda p, q, **_: np.isclose(
        kl_divergence(p, q), special.rel_entr(p, q).sum()
    ),
    "chi_squared": lambda p, q, **_: np.isclose(chi_squared(p, q), ratio((p - q) ** 2, q).sum()),
    "entropy": lambda p, **_: np.isclose(entropy(p), -special.rel_entr(p, 1).sum()),
}


@pytest.mark.parametrize("name", CONTRACTS)
def test_the_library_keeps_each_contract(name, rng):
    domains = {
        "H": Size(1, 3), "mdp": DiscountedMDPs(), "finite": MDPs(), "pi": Policies(),
        "mu": Policies(), "r": Box(0, 1, "H", "S", "A"), "p": Simplex("S"), "q": Simplex("S"),
        "x": Box(0, 1, "S"), "curves": Curves(-1, 2, 1), "unichain": UnichainMDPs(),
        "paths": ShortestPathMDPs(), "policy": StationaryPolicies(),
    }  # fmt: skip
    space = Space(domains)
    for _ in range(150):
        case = space.select(space.sample(rng, space.sample_sizes(rng), 1), 0)
        assert HOLDS[name](**space.arguments(case, domains))
