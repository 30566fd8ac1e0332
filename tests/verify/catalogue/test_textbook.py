"""The textbook's claims can fail on their domains."""

import numpy as np

from verify.catalogue.textbook import bandits


def test_exp3_runs_long_enough_that_a_learner_must_learn():
    losses, eta = np.tile([0.0, 1.0], (bandits.exp3.space.sizes["T"].high, 1)), 0.45
    bound = np.log(2) / eta + eta * (losses**2).sum() / 2
    learning, uniform = (bandits.run_exp3(losses, rate) for rate in (eta, 0.0))
    assert learning[0].expect(learning[1]) < bound < uniform[0].expect(uniform[1])
