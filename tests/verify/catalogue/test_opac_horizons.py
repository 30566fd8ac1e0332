"""The long horizons of opac: what they refute, and the short cuts that make them affordable."""

import numpy as np
import pytest

from algorithms import FiniteClass, opac
from instances import MDP, Policy, trajectory_law
from instances.arithmetic import to_float
from instances.experience.losses import Samples, bellman_loss, incompleteness, members
from instances.tails import every_dataset
from verify.catalogue.opac.concentration import lemma_11
from verify.catalogue.opac.runs.run import Run
from verify.engine.judging.sharpening.mutants import candidates
from verify.engine.loading.discovery import select

CLAIMS = {claim.id.removeprefix("opac/"): claim for claim in select(["opac"])}


def examples_of(claim, horizon):
    known = (claim.space.read(x) for x in claim.examples if x["H"] == horizon)
    return [claim.space.map(to_float, case) for case in known]


def fails(claim, cases):
    return any(np.any(x.lhs > x.rhs) for case in cases for x in claim.compare(case))


@pytest.mark.parametrize(
    ("name", "change", "horizon", "count"),
    [
        ("theorem-1", "H ** 2 -> H ** 1.5", 6, 1),
        ("theorem-1", "H -> H ** 0.5", 32, 2),
        ("theorem-3", "H ** 2 -> H ** 1.5", 6, 1),
        ("theorem-3", "H -> H ** 0.5", 32, 1),
        ("theorem-6", "H -> H ** 0.5", 6, 1),
        ("theorem-6", "C -> C ** 0.5", 2, 1),
        ("eq-54", "H -> H ** 0.5", 2, 2),
        ("eq-57", "H -> H ** 0.5", 5, 1),
        ("eq-60", "H -> H ** 0.5", 3, 1),
        ("eq-64", "H -> H ** 0.5", 3, 1),
        ("eq-67", "H -> H ** 0.5", 3, 3),
        ("eq-68", "H -> H ** 0.5", 3, 1),
        ("lemma-9", "H ** 2 -> H ** 1.5", 12, 1),
        ("lemma-10", "H ** 2 -> H ** 1.5", 256, 1),
        ("lemma-11", "H ** 3 -> H ** 2", 512, 1),
    ],
)
def test_a_lower_power_fails_on_the_examples(name, change, horizon, count, rng, monkeypatch):
    """`count` is the number of places in the bound at which the change makes it fail."""
    # Only the hypotheses of helpers need sampled cases.
    monkeypatch.setattr("verify.engine.judging.sharpening.mutants.some_cases", lambda *_: ())
    claim = CLAIMS[name]
    cases = examples_of(claim, horizon)
    mutants = [claim.mutated(x.mutation) for x in candidates(claim, rng) if x.change == change]
    assert not fails(claim, cases)
    assert sum(fails(mutant, cases) for mutant in mutants) == count


def test_a_run_that_never_moves_loses_as_much_at_any_step_size():
    claim = CLAIMS["theorem-1"]
    cases = examples_of(claim, 32)
    assert cases
    for case in cases:
        run = Run(**claim.space.arguments(case, ["e", "K"]))
        classes = FiniteClass(run.critics.swapaxes(0, 1), run.rewards)
        longer = opac(run.data, classes=classes, beta=float(run.beta), eta=0.01, iterations=10)
        assert run.K == 2**40
        assert run.mdp.value(run.pi) - run.mdp.value(longer.policy) == pytest.approx(
            run.mixture_gap
        )


@pytest.mark.parametrize("horizon", range(1, 8))
def test_the_losses_of_lemma_11_are_those_of_the_whole_mdp(horizon, rng):
    moves, rewards = np.array([[0.3, 0.7]]), rng.random((1, 2, 2, 1))
    given = lemma_11.Branches(moves, rewards, np.ones((1, 2, 2, 1)), rng.random((2, 2, 2, 1)))
    datasets, loss, on_data, eps_FF, size = lemma_11.losses(every_dataset, given, horizon, 4)

    h = np.arange(horizon)
    kernel = np.tile(np.eye(2)[:, None], (horizon - 1, 1, 1, 1))
    kernel[:1] = moves
    mdp, mu = MDP(kernel, rewards[0, np.minimum(h, 1)]), Policy.uniform(horizon, 2, 1)
    critics = horizon * given.critics[:, np.minimum(h, 1)]
    f = members(critics[:, :4])[:, np.minimum(h, 2 + h % 2)]
    samples = Samples(trajectory_law(mdp, mu), datasets.shares)
    assert loss[0] == pytest.approx(bellman_loss(mdp, mu, mu, f))
    assert pytest.approx(samples.bellman_loss(mdp.rewards, mu, f, critics)) == on_data[:, 0].T
    assert eps_FF == pytest.approx(incompleteness([mdp], mu, [mu], critics))
    assert size == 2**horizon
