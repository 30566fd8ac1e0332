"""What a proof takes on trust about the functions of `instances` that it cannot look inside."""

from verify.engine.graph.nodes import Graph

CONTRACTS = {
    "optimal_policy": "optimal_policy() is deterministic, and no action improves on its values.",
    "limiting_matrix": "A limiting matrix L is stochastic, with L P = L = P L; in a unichain MDP "
    "its rows are equal.",
    "deviation_matrix": "A deviation matrix D has (I - P) D = I - L = D (I - P), L D = 0, D 1 = 0.",
    "expected_visits": "A proper policy's expected visits N ≥ 0 have N = I + P N = I + N P.",
    "total_costs": "A proper policy's values have V = c + P V = N c, for its expected visits N.",
    "ties": "greedy_policies(q) gives deterministic policies that attain the maximum of each row.",
    "curve": "A function from Curves(low, high) has its values between low and high on [0, 1].",
    "against_visits": "The worst test function is a table of finite numbers.",
    "reward_loss": "Under the sum, reward_loss is the mean of g (2Q - g), for the error g.",
    "ratio": "ratio(x, y) is x / y, or 0 where both are 0, or infinite where only y is.",
    "kl_divergence": "kl_divergence(p, q) is the sum of rel_entr(p, q).",
    "chi_squared": "chi_squared(p, q) is the sum of ratio((p - q)², q).",
    "entropy": "entropy(p) is minus the sum of rel_entr(p, 1).",
}


def contracts_of(graph: Graph) -> list[str]:
    """List the contracts that a proof of this graph rests on."""
    return [words for name, words in CONTRACTS.items() if name in graph.asked_for]
