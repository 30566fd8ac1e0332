"""The optimal value of Gymnasium's Taxi, beside QuantEcon. Needs the extra `benchmarks`.

Each side starts from its own model in memory, and is warmed up first. QuantEcon gives a float, and
we give a fraction, or a ball that is certain to hold the value. Times are the least of five, in CPU
seconds of this process.
"""

import time
import timeit
import warnings
from functools import partial

import gymnasium
import numpy as np
from quantecon.markov import DiscreteDP, backward_induction
from scipy import sparse

from instances.formats import optimal_value, read_mdp

NAME = "Taxi-v4"
OBJECTIVES = [{"horizon": 100}, {"discount": 0.99}]


def tables(environment):
    """Return QuantEcon's (R, Q), with one more state, in which an episode that has ended stays."""
    S, A = environment.observation_space.n, environment.action_space.n
    R, Q = np.zeros((S + 1, A)), np.zeros((S + 1, A, S + 1))
    Q[S, :, S] = 1
    for s, a in np.ndindex(S, A):
        for chance, target, reward, terminated in environment.P[s][a]:
            R[s, a] += chance * reward
            Q[s, a, S if terminated else target] += chance
    return R, Q


def their_models(R, Q, discount):
    pairs = np.indices(R.shape).reshape(2, -1)
    rows = sparse.csr_matrix(Q.reshape(R.size, -1))
    with warnings.catch_warnings(action="ignore"):  # that a discount of 1 needs a horizon
        return DiscreteDP(R, Q, discount), DiscreteDP(R.ravel(), rows, discount, *pairs)


def their_value(model, start, horizon):
    values = backward_induction(model, horizon)[0][0] if horizon else model.solve().v
    return start @ values[:-1]


def our_value(mdp, exactly):
    return optimal_value(mdp, exactly=exactly).approximate()


def seconds(function):
    return min(timeit.repeat(function, timer=time.process_time, number=1, repeat=5))


if __name__ == "__main__":
    taxi = gymnasium.make(NAME).unwrapped
    for objective in OBJECTIVES:
        read = partial(read_mdp, f"gym:{NAME}", **objective)
        mdp, given = read(), (taxi.initial_state_distrib, objective.get("horizon"))
        dense, pairs = their_models(*tables(taxi), objective.get("discount", 1))
        solvers = {
            "QuantEcon, sparse": partial(their_value, pairs, *given),
            "QuantEcon, dense": partial(their_value, dense, *given),
            "rlverify, a ball": partial(our_value, mdp, False),
            "rlverify, a fraction": partial(our_value, mdp, True),
        }
        values = {name: solve() for name, solve in solvers.items()}
        times = {name: seconds(solve) for name, solve in solvers.items()}
        print(f"{NAME} with {objective}; reading it takes {1e3 * seconds(read):.0f} ms")
        for name, value in values.items():
            assert abs(value - values["QuantEcon, sparse"]) < 1e-9
            ratio = times[name] / times["QuantEcon, sparse"]
            print(f"  {name:21} {value:.12f} {1e3 * times[name]:7.1f} ms {ratio:6.1f} x")
