"""What is known of a policy in the long run, by the contracts of the library's functions.

The facts of a limiting matrix and of a deviation matrix hold for every chain. More is known where
a hypothesis says that the MDP is unichain, or that all its policies reach the goal.
"""

from instances.errors import Undecided
from verify.engine.checking.systems import are_distributions, once
from verify.engine.checking.tensors import Tensor, einsum, identity
from verify.engine.checking.theory import Theory
from verify.engine.graph.nodes import Node

CLASSES = ("is_unichain", "is_always_proper")
"""The hypotheses on a kernel that these facts can use."""


def assume_class(theory: Theory, hypothesis: Node) -> None:
    """Note that a kernel is of one of the `CLASSES`."""
    theory.made[hypothesis.op, hypothesis.args[0]] = True


def _chain(moves: Tensor, policy: Tensor) -> Tensor:
    if len(moves.shape) != 3 or len(policy.shape) != 2 or moves.mask() - 1:
        raise Undecided("it follows a stack of policies")
    if not are_distributions(policy):
        raise Undecided("it follows a policy whose rows may not be distributions")
    return einsum("sa,sat->st", policy, moves)


def limiting_matrix(x: Node, transitions: Tensor, policy: Tensor) -> Tensor:
    """Return L, whose rows are distributions with L P = L = P L; all one law, if it is unichain."""
    theory, chain = policy.theory, _chain(transitions, policy)
    if not are_distributions(transitions):
        raise Undecided("it follows transitions that may not be distributions")
    has_one_law = ("is_unichain", x.args[0]) in theory.made

    def make() -> Tensor:
        if has_one_law:
            law = Tensor.fresh(theory, "stationary", chain.shape[:1], chain.outer)
            law.make_distributions()
            (law - einsum("s,st->t", law, chain)).know("=", "stationary", law)
            return law.spread(chain.shape)
        limit = Tensor.fresh(theory, "limit", chain.shape, chain.outer)
        limit.make_distributions()
        (limit - limit @ chain).know("=", "stationary", limit)
        (limit - chain @ limit).know("=", "invariant", limit)
        return limit

    return once(theory, ("limit", chain.key, has_one_law), make)


def deviation_matrix(x: Node, transitions: Tensor, policy: Tensor) -> Tensor:
    """Return D, with (I - P) D = I - L = D (I - P), L D = 0, and rows that sum to 0."""
    theory, chain = policy.theory, _chain(transitions, policy)
    limit = limiting_matrix(x, transitions, policy)

    def make() -> Tensor:
        deviation = Tensor.fresh(theory, "deviation", chain.shape, chain.outer)
        centring = identity(theory, chain.shape[0]) - limit
        (deviation - chain @ deviation - centring).know("=", "Poisson", deviation)
        (deviation - deviation @ chain - centring).know("=", "Poisson", deviation)
        (limit @ deviation).know("=", "centred", deviation)
        deviation.summed(-1).know("=", "centred", deviation)
        return deviation

    return once(theory, ("deviation", chain.key, limit.key), make)


def declare_goal(theory: Theory, name: str, shape: tuple[int, ...]) -> None:
    """Take an input (S, A, S + 1) for distributions, of which only the first S entries are read."""
    moves = Tensor.fresh(theory, "moves", (*shape[:2], shape[0]))
    for term in moves.terms:
        term.atom.nonnegative = True
    (Tensor.full(theory.one) - moves.summed(-1)).know(">=", "distribution", moves)
    theory.made["moves", name] = moves


def moves_of(theory: Theory, transitions: Node) -> Tensor:
    """Return the moves among the states of an input with a goal."""
    name = transitions.params[0] if transitions.op == "input" else None
    if not isinstance(moves := theory.made.get(("moves", name)), Tensor):
        raise Undecided("its shortest-path problem is not from ShortestPathMDPs")
    return moves


def _proper_chain(x: Node, policy: Tensor) -> Tensor:
    if ("is_always_proper", x.args[0]) not in policy.theory.made:
        raise Undecided("a policy may miss the goal")
    return _chain(moves_of(policy.theory, x.args[0]), policy)


def expected_visits(x: Node, policy: Tensor) -> Tensor:
    """Return N >= 0 with N = I + P N = I + N P, where every policy is proper."""
    theory, chain = policy.theory, _proper_chain(x, policy)

    def make() -> Tensor:
        visits = Tensor.fresh(theory, "arrivals", chain.shape, chain.outer)
        for term in visits.terms:
            term.atom.nonnegative = True
        first = identity(theory, chain.shape[0])
        (visits - first - visits @ chain).know("=", "flow", visits)
        (visits - first - chain @ visits).know("=", "visits backward", visits)
        return visits

    return once(theory, ("arrivals", chain.key), make)


def total_costs(x: Node, policy: Tensor, costs: Tensor) -> Tensor:
    """Return V = c + P V = N c, where every policy is proper."""
    theory, chain = policy.theory, _proper_chain(x, policy)
    if costs.shape != policy.shape:
        raise Undecided("it totals a stack of costs")
    paid = einsum("sa,sa->s", policy, costs)

    def make() -> Tensor:
        values = Tensor.fresh(theory, "total", paid.shape, paid.outer | chain.outer)
        is_nonnegative = all(term.is_nonnegative() for term in paid.terms)
        for term in values.terms:
            term.atom.nonnegative = is_nonnegative
        (values - paid - einsum("st,t->s", chain, values)).know("=", "Bellman", values)
        by_visits = einsum("st,t->s", expected_visits(x, policy), paid)
        (values - by_visits).know("=", "by visits", values)
        return values

    return once(theory, ("total", chain.key, paid.key), make)
