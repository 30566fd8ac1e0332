"""Identities about values: Lemmas 4.3 and B.3, and Eq 37, which joins them."""

from instances import MDP, MDPs, Policies, Policy, expect
from instances.arithmetic import Array
from instances.domains import Domain
from verify import Box, Size, claim, equal, settings
from verify.claims import Comparison, Conclusion, about

TWO_POLICIES: dict[str, Domain] = {
    "H": Size(1, 4),
    "mdp": MDPs(),
    "pi": Policies(),
    "other": Policies(),
}
FUNCTIONS = Box(-2, 2, "H", "S", "A")


def induced(mdp: MDP, f: Array, pi: Policy) -> MDP:
    """Eq 20."""
    return mdp.with_rewards(f - mdp.continuation(pi, f))


@about(
    "ibe/lemma-4.3",
    r"Q_h^{M^{f,\pi},\pi}(x,a) = f_h(x,a),\qquad V_h^{M^{f,\pi},\pi}(x) = f_h(x,\pi_h(x))",
)
@settings(batched=True, prove_up_to={"H": 3, "S": 2, "A": 2})
@claim(**TWO_POLICIES, f=FUNCTIONS)
def lemma_4_3(mdp: MDP, f: Array, pi: Policy) -> Conclusion:
    """In the MDP that f and a policy induce, f is that policy's Q-function."""
    Q = induced(mdp, f, pi).q_values(pi)
    return equal(Q, f), equal(pi.mean(Q), pi.mean(f))


@lemma_4_3.twin
def any_policy(mdp: MDP, f: Array, pi: Policy, other: Policy) -> Comparison:
    """It is the Q-function of every policy there."""
    return equal(induced(mdp, f, pi).q_values(other), f)


@about(
    "ibe/lemma-b.3",
    r"V_1^{\pi} - V_1^{\pi'} = \sum_{h=1}^H\mathbb E^{\pi'}\left[V_h^\pi(x_h) - Q_h^\pi(x_h,a_h)"
    r"\right]",
)
@settings(batched=True, prove_up_to={"H": 3, "S": 2, "A": 2})
@claim(**TWO_POLICIES)
def lemma_b_3(mdp: MDP, pi: Policy, other: Policy) -> Comparison:
    """Performance difference."""
    return equal(mdp.value(pi) - mdp.value(other), expect(mdp.occupancy(other), -mdp.advantage(pi)))


@lemma_b_3.twin
def states_of_the_first_policy(mdp: MDP, pi: Policy, other: Policy) -> Comparison:
    """The states are drawn from pi, and only the actions from pi'."""
    visited = mdp.occupancy(pi).sum(axis=-1, keepdims=True) * other.probabilities
    return equal(mdp.value(pi) - mdp.value(other), expect(visited, -mdp.advantage(pi)))


def regret_of_f(mdp: MDP, f: Array, pi: Policy, other: Policy) -> Array:
    return expect(mdp.occupancy(other), f - pi.mean(f)[..., None])


@about(
    "ibe/eq-37",
    r"V_1^{M^{(t)},\pi^\star} - V_1^{M^{(t)},\pi^{(t)}} = \sum_{h=1}^H\mathbb E^{M,\pi^\star}\left["
    r"f_h^{(t)}(x_h,\pi_h^\star(x_h)) - f_h^{(t)}(x_h,\pi_h^{(t)}(x_h))\right]",
    reading="One round, with any f and any two policies; Eq 37 sums it over the rounds.",
    uses=["ibe/lemma-4.3", "ibe/lemma-b.3"],
)
@settings(batched=True, prove_up_to={"H": 3, "S": 2, "A": 2})
@claim(**TWO_POLICIES, f=FUNCTIONS)
def eq_37(mdp: MDP, f: Array, pi: Policy, other: Policy) -> Comparison:
    """The gap in the induced MDP is the regret of f, summed along the comparator's path."""
    imagined = induced(mdp, f, pi)
    return equal(imagined.value(other) - imagined.value(pi), regret_of_f(mdp, f, pi, other))


@eq_37.twin
def induced_by_the_comparator(mdp: MDP, f: Array, pi: Policy, other: Policy) -> Comparison:
    """The MDP is induced by the comparator."""
    imagined = induced(mdp, f, other)
    return equal(imagined.value(other) - imagined.value(pi), regret_of_f(mdp, f, pi, other))
