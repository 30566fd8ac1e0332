"""The domains of one step of backward induction, which covers every horizon and finite MDP.

A step is written in matrices. With S states and N pairs, a policy is (S, N), the transitions P are
(N, S), the slopes a_h(r) are a diagonal D, and the intercepts b_h(r) a column. The proof takes each
to be an arbitrary matrix of its shape.
"""

from instances.domains import Domain
from verify import Box, Size

POLICY, SLOPES = Box(0, 1, "S", "N"), Box(-1, 1, "N", "N")
OF_PAIRS, OF_STATES = Box(-1, 1, "N", 1), Box(-1, 1, "S", 1)
STEP: dict[str, Domain] = {
    "S": Size(1, 3),
    "N": Size(1, 4),
    "pi": POLICY,
    "P": Box(0, 1, "N", "S"),
    "b": OF_PAIRS,
    "V": OF_STATES,
    "W": OF_STATES,
    "g": OF_STATES,
}
ASSUMED = (
    "Assumed: values obey the Bellman recursion of Proposition 21, and the lemma's sum over the "
    "steps from h on is its term at h plus the expectation, under the first policy, of {later}."
)
