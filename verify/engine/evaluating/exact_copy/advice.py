"""What to tell a user whose claim calls a function that cannot be run exactly."""

_ADVICE = {
    "pinv matrix_rank": "leave out the tolerance",
    "minimize minimize_scalar fminbound": (
        "make its argument an input of the claim, and state the inequality that holds at every "
        "value of it, with at_most or at_least; or write a convex problem in cvxpy"
    ),
    "brentq bisect fsolve root root_scalar newton fixed_point": (
        "write fixed_point(T, start, modulus=...) from verify, or make the root an input"
    ),
    "linear_sum_assignment": "write the assignment as a linear program, with linprog",
    "milp": "take the best of itertools.product",
    "cdf sf pdf pmf": "of SciPy's laws, norm and binom are exact, as in norm.cdf(x, loc, scale)",
    "ppf isf": "make the quantile an input of the claim, and compute its level with cdf",
    "quad": "write the integral in closed form",
}


def advice_on(name: str) -> str:
    """Say what to write in place of a function that has no exact counterpart."""
    known = (advice for names, advice in _ADVICE.items() if name in names.split())
    return next(known, "write it out with NumPy's arithmetic, in this file or one beside it")
