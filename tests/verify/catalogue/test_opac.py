"""The opac catalogue: its statements, its errata with their repairs, and Eq 11's certificate."""

from itertools import product

import numpy as np
import pytest

from algorithms import FiniteClass, preference_opac
from instances import sample_preferences
from verify.catalogue import opac
from verify.catalogue.opac.theorem_3 import eq_11
from verify.claims.comparisons import Inadmissible
from verify.engine.judging.replay import replay
from verify.engine.loading.discovery import select
from verify.engine.running.runner import check

CLAIMS = {claim.id.removeprefix("opac/"): claim for claim in select(["opac"])}
NUMBERED = [
    *(f"theorem-{k}" for k in (1, 2, 3, 5, 6, 22, 31, 32)),
    *(f"lemma-{k}" for k in (*range(7, 21), *range(24, 31))),
    "proposition-21",
    "corollary-23",
    "remark-5",
]
EXAMPLES = ["cumulative", "all-success", "game-over", "exponential-utility", "max-reward"]


@pytest.mark.parametrize("name", [*NUMBERED, *(f"appendix-h/{name}" for name in EXAMPLES)])
def test_each_statement_is_there_as_printed(name):
    assert not CLAIMS[name].about.ours


def test_the_main_theorems_name_what_they_use():
    assert all(CLAIMS[name.removeprefix("opac/")].about.uses for name in opac.MAIN)


@pytest.mark.parametrize("number", [13, 24, 25, 27])
def test_the_telescoping_identities_are_proved_at_every_horizon(number):
    assert check(CLAIMS[f"lemma-{number}/every-horizon"], "quick").verdict == "proved"


ERRATA = [name for name, claim in CLAIMS.items() if claim.expect == "refuted"]
SEARCHED = [name for name in ERRATA if name not in ("lemma-12", "theorem-3/eq-11")]
"""The other two are refuted along a family, which their repairs declare too."""


@pytest.mark.parametrize("name", ERRATA)
def test_an_erratum_is_weighed_defined_and_answered(name):
    about = CLAIMS[name].about
    assert about.severity
    assert about.definitions
    assert about.answer


@pytest.mark.parametrize("name", SEARCHED)
def test_a_repair_holds_on_the_witness_of_its_erratum(name):
    repair = CLAIMS[f"{name}/repaired"]
    assert CLAIMS[name].examples
    for witness in CLAIMS[name].examples:
        assert witness in repair.examples
        assert replay(CLAIMS[name], witness)[0]
        assert replay(repair, witness) == (False, "not certified: the claim holds at these inputs.")


def losses_of_real_runs(case, rng):
    """The loss of the learner itself on Eq 11's witness, over a grid of K, beta and eta."""
    data = sample_preferences(case.mdp, case.mu, case.n, rng, gamma=case.gamma)
    classes = FiniteClass(case.critics.swapaxes(0, 1), np.stack([case.mdp.rewards, case.rival]))
    runs = (
        preference_opac(data, case.gamma, classes=classes, iterations=K, beta=beta, eta=eta)
        for K, beta, eta in product([2, 40], 10.0 ** np.arange(-3, 7), [0.01, 1, 30])
    )
    return [case.mdp.optimal_value() - case.mdp.value(run.policy) for run in runs]


@pytest.mark.parametrize("horizon", [2, 3, 5])
def test_the_learner_loses_what_the_certificate_of_eq_11_says(horizon, rng):
    case = eq_11.lopsided_comparisons(horizon)["case"]
    assert eq_11.least_loss(case) == pytest.approx(1 / 4)
    assert 1 / 4 - 1e-9 < min(losses_of_real_runs(case, rng)) < 0.3
    assert eq_11.parameters(case)[-2:] == (4.0 ** (1 - horizon), 0)


def test_the_certificate_refuses_a_critic_close_enough_to_learn_from(rng):
    case = eq_11.lopsided_comparisons(3)["case"]
    case.critics[eq_11.CLOSE, 0] = case.mdp.q_values(case.mu)[0] + 1e-3
    assert min(losses_of_real_runs(case, rng)) < 0.05
    with pytest.raises(Inadmissible):
        eq_11.least_loss(case)


@pytest.mark.parametrize("name", ["theorem-1", "theorem-3", "theorem-6", "lemma-10", "lemma-11"])
def test_the_twins_of_a_main_bound_share_its_domain_and_examples(name):
    claim = CLAIMS[name]
    assert claim.twins
    for twin in claim.twins:
        assert twin.space.sizes == claim.space.sizes
        assert twin.examples
        assert all(example in claim.examples for example in twin.examples)
