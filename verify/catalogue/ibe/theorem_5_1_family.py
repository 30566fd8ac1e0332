"""The family of Section 5.1. Each derived formula is set against the family's own tables."""

from typing import Any

import numpy as np

from instances import perturbed_linear_policy
from instances.families.bellman_error import BellmanErrorFamily, R
from instances.measures.coverage import coverage_parameter
from verify import Size, at_most, claim, equal
from verify.claims import Comparison, Conclusion, about
from verify.constants import bellman_error
from verify.constants.evaluation import evaluate, typeset

HALF_LEVELS = Size(1, 5)
"""L / 2, since the paper takes L to be even."""
BITS = Size(0, 1)


def derived(name: str, L: int) -> Any:
    return evaluate(bellman_error.formulas()[name], L=L)


@about(
    "ibe/theorem-5.1/gap",
    r"\min_{\mathcal{D}_0}\max_{\mathbf{b}}\ V_1^{\pi^\star}(\mathfrak{t}_1) - \mathbb{E}_{\pi\sim"
    r"\mathcal{D}_0}V_1^{\pi}(\mathfrak{t}_1) = \frac{\alpha(L+1)}{64L^2}"
    r" \ge \frac{\alpha\sqrt{\varepsilon_{\mathsf{BE}}}}{256}",
    reading="The value of the game is ours. A policy attains it against every member, and no "
    "policy does better against one prior; both are evaluated in rationals.",
    formulas=typeset(bellman_error.formulas, "minimax_gap", "gap_printed", "comparator_value"),
    ours=True,
)
@claim(half=Size(1, 32))
def minimax_gap(half: int) -> Conclusion:
    """The minimax gap of the family, beside the least bound in the proof of Lemma 5.3."""
    family, gap = BellmanErrorFamily(2 * half), derived("minimax_gap", 2 * half)
    upper = family.worst_regret(family.cautious_policy())
    lower = family.least_regret(family.hardest_prior())
    return (
        equal(upper, lower),
        equal(np.sqrt(2) * gap, lower),  # the tables leave out alpha
        at_most(derived("gap_printed", 2 * half), gap),
    )


@minimax_gap.twin
def without_shifts(half: int) -> Comparison:
    """The gap is as large with every b_(l, e) at 0, that is, with no Bellman error."""
    family = BellmanErrorFamily(2 * half)
    lower = family.least_regret(np.zeros(2 * half, dtype=int))
    return equal(np.sqrt(2) * derived("minimax_gap", 2 * half), lower)


def logged(L: int, reward_bit: int, start_bit: int, shift: int, action: int = 0) -> Any:
    """The transitions and rewards at the logged pairs."""
    family = BellmanErrorFamily(L)
    mdp = family.member(reward_bit, start_bit, np.full((L, 2), shift)).mdp
    h, s, a = np.nonzero(family.data_shares())
    a[h == 1] = action
    return np.append(mdp.transitions[0, s[h == 0], a[h == 0]], mdp.rewards[h, s, a])


@about(
    "ibe/theorem-5.1/kl",
    r"\mathrm{KL}(P_{\mathbf{b}} \| P_{\mathbf{b}'}) = 0",
    formulas=typeset(bellman_error.formulas, "kl"),
)
@claim(half=Size(1, 3), reward_bit=BITS, start_bit=BITS, shift=BITS)
def same_data(half: int, reward_bit: int, start_bit: int, shift: int) -> Comparison:
    """The logged pairs have the same rewards and transitions in every member."""
    return equal(logged(2 * half, reward_bit, start_bit, shift), logged(2 * half, 0, 0, 0))


@same_data.twin
def another_action_logged(half: int, reward_bit: int, start_bit: int, shift: int) -> Comparison:
    """The same if the second step logged action 1."""
    return equal(logged(2 * half, reward_bit, start_bit, shift, 1), logged(2 * half, 0, 0, 0, 1))


def coverage(L: int, start_bit: int) -> Any:
    family = BellmanErrorFamily(L)
    member = family.member(0, start_bit, np.zeros((L, 2), dtype=int))
    return coverage_parameter(member, family.comparator(start_bit), family.data_shares())


@about(
    "ibe/theorem-5.1/coverage",
    r"\mathscr{C}_{\mathcal{D},\pi^\star} = \sqrt6 + \sqrt3",
    reading=r"The proof prints the two terms, and $\sqrt3$ is the one that fails. $\Sigma_2$ is "
    "singular and is read with a pseudo-inverse.",
    definitions=r"The family, the data and $\pi^\star$ are those of Section 5.2, with $L$ twice "
    r"the input called half and $b_{\mathsf{init}}$ the start bit. $\mathscr C$ is the coverage "
    "of Definition 2.2.",
    expect="refuted",
    severity="slip",
    in_proof=True,
    consequence="The proof gives the comparator's mean feature at the second step as "
    r"$\alpha(0,L\varepsilon)$, but it is the mean over the $L$ levels, "
    r"$\alpha(0,(L+1)\varepsilon/2)$. Theorem 5.1 survives: it needs only a bounded coverage.",
    answer="The authors may reply that the printed value is an upper bound, which is all that "
    "they need. It is; only the equality is lost.",
)
@claim(half=HALF_LEVELS, start_bit=BITS)
def printed_coverage(half: int, start_bit: int) -> Comparison:
    """The comparator's coverage, as the proof of Theorem 5.1 prints it."""
    return equal(coverage(2 * half, start_bit), np.sqrt(6) + np.sqrt(3))


@about(
    "ibe/theorem-5.1/coverage/repaired",
    r"\mathscr{C}_{\mathcal{D},\pi^\star} = \sqrt6 + \sqrt3\,\frac{L+1}{2L}",
    formulas=typeset(bellman_error.formulas, "coverage"),
    ours=True,
)
@claim(half=HALF_LEVELS, start_bit=BITS)
def repaired_coverage(half: int, start_bit: int) -> Conclusion:
    """The comparator's coverage, with its second feature averaged over the levels."""
    L = 2 * half
    return (
        equal(coverage(L, start_bit), np.sqrt(6) + np.sqrt(3) * (L + 1) / (2 * L)),
        equal(coverage(L, start_bit), derived("coverage", L)),
    )


@repaired_coverage.twin
def middle_level(half: int, start_bit: int) -> Comparison:
    """The mean level is L / 2."""
    return equal(coverage(2 * half, start_bit), np.sqrt(6) + np.sqrt(3) / 2)


def comparator_facts(L: int, reward_bit: int, start_bit: int) -> tuple[Any, Any, Any]:
    """Sigma_h / n, the mean first feature, and the value of the proof's linear policy."""
    family, alpha = BellmanErrorFamily(L), 1 / np.sqrt(2)
    member = family.member(reward_bit, start_bit, np.ones((L, 2), dtype=int))
    phi, weights = member.features, [[1, 1 - 2 * start_bit], [0, 1]]
    pi = perturbed_linear_policy(phi, weights, 0)
    grams = np.einsum("hsad,hsae->hde", family.data_shares()[..., None] * phi, phi) / 2
    return grams, alpha * member.expected_features(pi)[0, 0], alpha * member.mdp.value(pi)


@about(
    "ibe/theorem-5.1/printed-values",
    r"\Sigma_1 = \frac{\alpha^2n}{3}I_2,\quad \Sigma_2 = \frac{n(\alpha L\varepsilon)^2}{3}"
    r"e_2e_2^\top,\quad \mathbb E^{\pi^\star}\phi_1 = \alpha(1, 1-2b_{\mathsf{init}}),\quad"
    r" V_1^{\pi^\star} = \frac{\alpha(L+1)\varepsilon}{2R}",
    reading="The comparator is built as the proof defines it: the linear policy of its two weight "
    "vectors, at sigma = 0.",
    note="Sigma_2 and V are written with the state s_2, where the logged and the reached states "
    "are meant.",
    formulas=typeset(bellman_error.formulas, "comparator_value"),
)
@claim(half=Size(1, 3), reward_bit=BITS, start_bit=BITS)
def printed_values(half: int, reward_bit: int, start_bit: int) -> Conclusion:
    """The other values that the proof of Theorem 5.1 prints."""
    L, alpha, eps = 2 * half, 1 / np.sqrt(2), 1 / (2 * half) ** 2
    grams, first, value = comparator_facts(L, reward_bit, start_bit)
    return (
        equal(grams[0], np.eye(2, dtype=int) * alpha**2 / 3),
        equal(grams[1], np.diag([0, 1]) * (alpha * L * eps) ** 2 / 3),
        equal(first, np.array([1, 1 - 2 * start_bit]) * alpha),
        equal(value, alpha * (L + 1) * eps / (2 * R)),
    )


@printed_values.twin
def value_of_the_top_level(half: int, reward_bit: int, start_bit: int) -> Comparison:
    """The value is alpha L eps / R, as the printed mean feature would have it."""
    value = comparator_facts(2 * half, reward_bit, start_bit)[2]
    return equal(value, 1 / (np.sqrt(2) * 2 * half * R))
