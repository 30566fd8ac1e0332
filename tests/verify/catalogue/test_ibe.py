"""The ibe catalogue: its statements and errata, and its closed forms against their definitions."""

import itertools
import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm as gaussian

from algorithms import actor, critic, expected_ftpl
from instances import MDP, FeatureMDP, TransitionData, perturbed_linear_policy
from instances.arithmetic import to_float
from instances.domains import Size, Space
from instances.families.leaky_arms import LeakyArms
from instances.measures import closedness_residual, inherent_bellman_error
from instances.measures.closedness import linear_fit
from verify.catalogue import ibe
from verify.catalogue.ibe import (
    arms,
    corollary_3_2,
    corollary_3_3,
    lemma_3_1,
    lemma_3_4,
    lemma_4_6,
    lemma_b_1,
    theorem_4_8,
)
from verify.catalogue.ibe.assumptions import admitted
from verify.catalogue.ibe.critic import NEARLY_COMPLETE, critique
from verify.catalogue.ibe.lemma_5_3_values import even_handed
from verify.claims import SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.engine.judging.replay import replay
from verify.engine.loading.discovery import select
from verify.engine.running.runner import check_alone

CLAIMS = {claim.id.removeprefix("ibe/"): claim for claim in select(["ibe"])}
NUMBERED = [
    *(f"theorem-{k}" for k in (4.1, 4.8, 5.1)),
    *(f"lemma-{k}" for k in (3.1, 3.4, 4.3, 4.4, 4.5, 4.6, 4.7, 4.9, "4.10", 5.2, 5.3)),
    *(f"lemma-{k}" for k in ("b.1", "b.2", "b.3", "c.1")),
    *(f"corollary-{k}" for k in (3.2, 3.3)),
    "definition-4.2",
    *(f"eq-{k}" for k in (2, 4, 5, 25, 26, 30, 32, 35, 36, 37, 39, 40)),
]
FINDINGS = Path(__file__).parents[3] / "docs/findings-ibe.md"


def draws(domains, rng, count):
    space = Space(domains)
    for _ in range(count):
        case = space.select(space.sample(rng, space.sample_sizes(rng), 1), 0)
        yield space.arguments(case, list(domains))


def used_by(name):
    direct = {used.removeprefix("ibe/") for used in CLAIMS[name].about.uses}
    return direct.union(*map(used_by, direct))


@pytest.mark.parametrize("name", NUMBERED)
def test_each_statement_is_there_as_printed(name):
    assert not CLAIMS[name].about.ours


def test_the_main_theorems_name_what_they_use():
    assert ibe.MAIN == ["ibe/theorem-4.1", "ibe/theorem-5.1"]
    upper = used_by("theorem-4.1/repaired")
    assert upper >= {"lemma-3.1/repaired", "lemma-4.5/repaired", "lemma-4.9", "lemma-b.1"}
    assert used_by("theorem-5.1") >= {"lemma-5.2/repaired", "lemma-5.3", "eq-49"}


def test_no_standing_claim_rests_on_an_erratum():
    for name, claim in CLAIMS.items():
        if claim.expect == "stands":
            assert [used for used in used_by(name) if CLAIMS[used].expect == "refuted"] == []


def test_the_findings_list_every_erratum_and_no_other():
    errata = FINDINGS.read_text().split("\n## ")[1:3]
    listed = re.findall(r"^\| `([^`]+)`", "\n".join(errata), re.MULTILINE)
    assert sorted(listed) == sorted(n for n, claim in CLAIMS.items() if claim.expect == "refuted")


@pytest.mark.parametrize(
    ("name", "inputs"),
    [
        ("theorem-4.1", {"H": 100, "p": "1/1000", "final": "1/1000"}),
        ("theorem-4.1/drawn-iterate", {"p": 1, "final": "1/3", "delta": "1/100"}),
        (
            "theorem-4.8",
            {"T": 4, "d": 1, "corner": [1], "rewards": [[1]] * 4}
            | {"mean": [-10], "eta": 5, "omega": 3},
        ),
        ("eq-4", {"model.reward": "1/5", "model.survival": "2/3"}),
        ("eq-39", {"H": 100, "p": "1/1000", "final": "1/1000"}),
        ("lemma-4.4/sup-norm", {"N": 22, "d": 2, "p": "1/2", "delta": "1/20"}),
        ("lemma-5.3/cases", {"half": 1, "above": [["4/3", "4/3"]]}),
        ("lemma-5.3/case-3", even_handed("63/100", "63/100", lean="1/10")),
        ("eq-52", even_handed(1, 1) | {"side": 0}),
        ("eq-52/last-line", even_handed("3/4", "3/4")),
    ],
)
def test_the_witnesses_that_the_findings_quote_refute_their_claims(name, inputs):
    assert replay(CLAIMS[name], inputs)[0]


@pytest.mark.parametrize(
    ("name", "inputs"),
    [
        ("eq-15", {"sigma": "1/4", "margin": 1}),
        ("eq-43", {"half": 1, "start_bit": 0, "pattern": 0, "corner": [1, 1]}),
        ("lemma-3.4/mean-norm", {"d": 1}),
        (
            "lemma-4.7/total-variation",
            {"A": 2, "d": 1, "features": [[0], [1]], "w": [0], "v": [1], "sigma": 1},
        ),
        ("lemma-5.2", {"half": 1, "start_bit": 0, "pattern": 0}),
        ("theorem-5.1/coverage", {"half": 1, "start_bit": 0}),
    ],
)
def test_a_repair_on_the_same_domain_holds_at_the_witness(name, inputs):
    assert replay(CLAIMS[name], inputs)[0]
    assert not replay(CLAIMS[f"{name}/repaired"], inputs)[0]


def test_every_erratum_is_ranked_defined_and_answered():
    errata = {name: claim.about for name, claim in CLAIMS.items() if claim.expect == "refuted"}
    assert all(x.severity and x.definitions and x.answer for x in errata.values())
    counted = {name for name, x in errata.items() if x.severity == "statement" and not x.same_as}
    assert counted == {"theorem-4.1", "lemma-3.1", "lemma-4.5", "lemma-4.6"}


def test_a_model_that_misses_a_standing_assumption_is_skipped():
    model = LeakyArms(2, 0.25).model()
    assert admitted(model) == pytest.approx((0, math.sqrt(2)))
    mdp, phi = model.mdp, model.features
    negative = mdp.with_rewards(-mdp.rewards)
    for broken in ((negative, phi), (mdp, 2 * phi), (mdp, phi * [1, 0]), (mdp, phi / 8)):
        with pytest.raises(Inadmissible):
            admitted(FeatureMDP(*broken))


def test_the_error_of_the_clipped_family_against_many_directions(rng):
    family = lemma_3_1.Clipped(3)
    thetas = np.vstack([rng.normal(size=(2000, 3)), np.ones(3)])
    thetas /= np.linalg.norm(thetas, axis=1, keepdims=True)
    backups = (to_float(family.next_features()) @ thetas.T).max(axis=2).mean(axis=1)
    assert abs(backups[0] - backups[1]).max() == pytest.approx(family.bellman_error())


def test_the_noise_term_of_lemma_3_1_is_needed_at_any_error():
    twin = CLAIMS["lemma-3.1/repaired"].twins[0]
    growths = check_alone(twin, "quick", 0).constant.growths
    assert [growth.limit for growth in growths] == ["oo", "oo"]
    assert [growth.exponent for growth in growths] == pytest.approx([1, 1], abs=0.1)


def test_the_explicit_bound_on_whole_mdps(rng):
    """There e_0 is at most eps / 2, since B_h contains the unit ball and rewards are dropped."""
    ratios = []
    for x in draws({**corollary_3_2.NEARLY_COMPLETE, "d": Size(2, 3), "H": Size(2, 2)}, rng, 30):
        mdp, features = x["model"].mdp, x["model"].features
        model = FeatureMDP(mdp.with_rewards(0 * mdp.rewards), features)
        e_0 = inherent_bellman_error(model, in_ball=False).value / 2
        residual = closedness_residual(model, perturbed_linear_policy(features, x["v"], x["sigma"]))
        bound = e_0 * math.sqrt(x["d"] + x["v"] @ x["v"] / x["sigma"] ** 2)
        ratios += [residual / bound] if e_0 > 1e-6 else []
    assert 0.1 < max(ratios) <= 1


@pytest.mark.parametrize(("H", "gap"), [(11, 0.0104383), (40, 0.0330)])
def test_the_gap_that_exceeds_the_final_error(H, gap):
    bracket = arms.mean_gap(H, 0.01, 0.01)
    assert (bracket.low, bracket.high) == pytest.approx((gap, gap), rel=2e-3)


def test_the_closed_form_critic_against_the_learners(rng):
    compared = 0
    for x in draws({"problem": NEARLY_COMPLETE}, rng, 20):
        problem, model = x["problem"], x["problem"].model
        try:
            found = critique(problem, 1.5)
        except Inadmissible:
            continue
        data = TransitionData(model.features, problem.counts, model.mdp.rewards)
        solved = critic(data, problem.pi, alpha=found.alpha, beta=2 * found.B * found.H)
        assert found.optimism == pytest.approx(solved.value - model.mdp.value(problem.pi), abs=1e-7)
        compared += 1
    assert compared >= 10


@pytest.mark.parametrize("ridge", [1, 0.25])
def test_the_least_alpha_against_every_sequence_of_samples(ridge):
    later, law, n = np.array([[0.5, -0.25], [0.1, 0.3]]), np.array([0.3, 0.7]), 5
    phi, theta, beta, sigma, delta = 0.5, 0.4, 3.0, 0.8, 0.3
    gram, outcomes = ridge + n * phi**2, []
    for states in map(list, itertools.product((0, 1), repeat=n)):
        worst = 0
        for v, w, error in itertools.product((-1, 0, 1), (-beta, 0, beta), (-1, 1)):
            pi = perturbed_linear_policy(later[None, ..., None], [v], sigma).probabilities[0]
            means = (pi * later).sum(axis=1)
            fitted = phi * (phi * theta + (means[states] + error / math.sqrt(n)) * w).sum() / gram
            worst = max(worst, math.sqrt(gram) * abs(theta + law @ means * w / phi - fitted))
        outcomes.append((worst, law[states].prod()))
    radii, chances = np.array(sorted(outcomes)).T
    x = {"B": 1 / phi, "p": law[0], "theta": theta, "later": later}
    found = lemma_4_6.least_alpha(x | {"beta": beta, "sigma": sigma, "delta": delta}, n, ridge)
    assert found == pytest.approx(radii[np.argmax(chances.cumsum() >= 1 - delta / 2)])


def test_a_smaller_ridge_is_the_same_as_longer_features():
    counts, rewards = np.array([[[[3], [1]]]]), np.array([[[0.5, 0.25]]])

    def learned(scale, ridge):
        data = TransitionData(scale * np.eye(2)[None, None], counts, rewards)
        found = actor(data, alpha=0.1, beta=100, eta=1 / scale, iterations=20, ridge=ridge)
        return found.policy.average(lambda pi: pi.probabilities)

    assert learned(1, 1 / 16) == pytest.approx(learned(4, 1))
    assert learned(1, 1 / 16) != pytest.approx(learned(1, 1))


def test_the_smoothed_gradient_against_quadrature():
    f = {"sigma": 0.4, "eps": 0.3, "B": 1.0, "D": 2.0, "point": 0.6, "knot": 0.5}
    f |= {"left": -0.7, "right": 0.9, "far": 0.5}
    x, step = np.linspace(-6, 6, 600_001, retstep=True)
    inside = 0.3 * np.where(x < 0.8, -0.7, 0.9) * (2 * abs(x) >= 0.3)
    kernel = gaussian.pdf(x, 0.6, 0.4) * (x - 0.6) / 0.4**2
    expected = abs(np.where(abs(x) <= 1.25, inside, x) @ kernel) * step
    assert lemma_3_4.gradient(f, 0.25) == pytest.approx(expected, rel=1e-3)


def test_the_regret_over_a_box_against_algorithm_4(rng):
    corner, rewards = np.array([0.6, -0.3]), rng.normal(size=(9, 2))
    actions = np.array(list(itertools.product((-1, 1), repeat=2))) * corner
    played = expected_ftpl(actions, rewards, eta=0.7, omega=1.5)
    expected = (actions @ rewards.sum(axis=0)).max() - (played * rewards).sum()
    assert theorem_4_8.regret(corner, rewards, np.zeros(2), 0.7, 1.5) == pytest.approx(expected)


def test_the_self_normalised_sum_on_each_path(rng):
    tree, ridge, n = rng.normal(size=(31, 2)), np.array([0.5, 2]), 4
    found = zip(*lemma_b_1.on_every_path(tree, ridge, n), strict=True)
    for bits, sides in zip(itertools.product((0, 1), repeat=n), found, strict=True):
        phi = tree[list(itertools.accumulate(bits[:-1], lambda at, b: 2 * at + 1 + b, initial=0))]
        total, gram = (1 - 2 * np.array(bits)) @ phi, np.diag(ridge) + phi.T @ phi
        square = total @ np.linalg.solve(gram, total)
        assert sides == pytest.approx((square, np.linalg.det(gram) / ridge.prod()))


def test_the_corollaries_meet_rewards_that_are_not_linear(rng):
    models = [x["model"] for x in draws(corollary_3_2.NEARLY_COMPLETE, rng, 10)]
    assert max(abs(linear_fit(m, m.mdp.rewards) - m.mdp.rewards).max() for m in models) > 0.01


def test_every_twin_runs_on_the_domain_families_and_examples_of_its_claim():
    searched = [claim for claim in CLAIMS.values() if isinstance(claim, SearchedClaim)]
    assert any(claim.twins for claim in searched)
    for claim in searched:
        for twin in claim.twins:
            assert twin.space.domains == claim.space.domains, twin.id
            assert all(x in claim.examples for x in twin.examples), twin.id
            own, shared = ({x.build for x in getattr(c, "families", ())} for c in (twin, claim))
            assert own <= shared, twin.id


def test_the_gap_on_a_cube_against_its_mdp():
    H, p, overlap, eta, rounds = 3, 0.3, 0.2, 2.0, 5
    signs = np.array(list(itertools.product((1, -1), repeat=2)))
    live = np.column_stack(
        [np.full(4, math.sqrt(1 + overlap)), signs * math.sqrt((1 - overlap) / 2)]
    )
    features = np.broadcast_to([live / math.sqrt(2), 0 * live], (H, 2, 4, 3))
    rewards = [[p * (signs > 0).mean(axis=1), [0] * 4]] * H
    model = FeatureMDP(MDP([[[[1 - p, p]] * 4, [[0, 1]] * 4]] * (H - 1), rewards), features)
    chosen = arms.parameters(H, 0.5, overlap=overlap, d=3)
    assert admitted(model) == pytest.approx((0, chosen.beta / (2 * H)))

    total, gaps = np.zeros((H, 3)), []
    for _ in range(rounds):
        pi = perturbed_linear_policy(features, total, eta)
        total = total + corollary_3_3.q_weights(model, pi)
        gaps.append(model.mdp.optimal_value() - model.mdp.value(pi))
    bracket = arms.gap_under(replace(chosen, T=rounds, eta=eta), H, p, overlap, 3)
    assert bracket.low <= np.mean(gaps) <= bracket.high
    noise = eta * math.sqrt(2 * (1 - overlap))
    assert gaps == pytest.approx(LeakyArms(H, p).gap_after(np.arange(rounds), noise))


def test_weights_that_double_at_each_step_are_not_held_against_corollary_3_3():
    """Every state leads to the third, whose feature is the sum of the others'."""
    H, features = 24, np.array([[[0.28, 0.96]], [[0.28, -0.96]], [[0.56, 0]]])
    rewards = np.zeros((H, 3, 1))
    rewards[-1] = features[..., 0]
    model = FeatureMDP(MDP([[[[0, 0, 1]]] * 3] * (H - 1), rewards), [features] * H)
    v = np.zeros(2)
    assert corollary_3_3.q_weights(model, perturbed_linear_policy(model.features, v, 1)).max() > 1e6
    found = corollary_3_3.with_error.function(model, v, 1, H, 2)
    assert (found.lhs <= found.rhs).all()


def test_the_least_alpha_of_two_features_against_every_sequence_of_samples():
    later, law, ridge, beta, theta = np.array([0.5, -0.25]), np.array([0.3, 0.7]), 0.5, 3.0, 0.4
    gram, outcomes = ridge + 2, []
    for states in itertools.product((0, 1), repeat=4):
        worst = 0
        for w, *errors in itertools.product((-beta, beta), (-0.5, 0.5), (-0.5, 0.5)):
            seen = later[list(states)].reshape(2, 2) + np.array(errors)[:, None]
            fitted = (theta + seen * w).sum(axis=1) / gram
            worst = max(worst, math.sqrt(gram) * np.linalg.norm(theta + law @ later * w - fitted))
        outcomes.append((worst, law[list(states)].prod()))
    radii, chances = np.array(sorted(outcomes)).T
    x = {"B": math.sqrt(2), "p": law[0], "theta": theta, "later": np.stack([later] * 2, axis=1)}
    found = lemma_4_6.least_alpha(x | {"beta": beta, "sigma": 1, "delta": 0.6}, 4, ridge, 2)
    assert found == pytest.approx(radii[np.argmax(chances.cumsum() >= 0.7)])
