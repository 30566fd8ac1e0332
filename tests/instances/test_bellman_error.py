"""The measures of a model with features, against plain linear programs and enumeration."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.optimize import linprog

from instances import (
    MDP,
    BellmanCompleteMDPs,
    FeatureMDP,
    InvalidInput,
    Policy,
    perturbed_linear_policy,
    softmax_policy,
)
from instances.arithmetic import lift, to_exact, to_float
from instances.domains import Size, Space
from instances.families.bellman_error import BellmanErrorFamily
from instances.families.softmax_example import softmax_example
from instances.measures import (
    backup_maps,
    boundedness,
    closedness_residual,
    coverage_parameter,
    inherent_bellman_error,
)
from instances.measures.closedness import greedy_backup, linear_fit
from instances.measures.spanner import barycentric_spanner


def space_of(H=(2, 3), d=(2, 3), **dials):
    return Space({"H": Size(*H), "d": Size(*d), "model": BellmanCompleteMDPs(**dials)})


def draws(space, rng, count):
    for _ in range(count):
        case = space.select(space.sample(rng, space.sample_sizes(rng), 1), 0)
        yield space.arguments(case, ["model"])["model"]


def random_model(rng, S, A, d, H=2):
    features = rng.normal(size=(H, S, A, d))
    mdp = MDP(rng.dirichlet(np.full(S, 0.3), (H - 1, S, A)), rng.random((H, S, A)) / 4)
    return FeatureMDP(mdp, features / np.linalg.norm(features, axis=-1).max())


def one_hot(rng, S, A, H=3):
    mdp = MDP(rng.dirichlet(np.ones(S), (H - 1, S, A)), rng.random((H, S, A)))
    return FeatureMDP(mdp, np.broadcast_to(np.eye(S * A).reshape(S, A, -1), (H, S, A, S * A)))


def error_at(model, h, theta, in_ball=True):
    """Eq 3 at one theta, as a plain linear program."""
    phi, y = model.features[h].reshape(-1, len(theta)), greedy_backup(model, theta)[h].ravel()
    signed, ones = np.vstack([phi, -phi]), np.ones((2 * len(phi), 1))
    rows, right = np.hstack([signed, -ones]), np.concatenate([y, -y])
    if in_ball:
        rows, right = np.vstack([rows, np.hstack([signed, 0 * ones])]), np.append(right, ones)
    return 2 * linprog(np.eye(len(theta) + 1)[-1], rows, right, bounds=(None, None)).fun


def sampled_error(model, rng, count):
    errors = []
    for h in rng.integers(model.mdp.horizon - 1, size=count):
        theta = rng.normal(size=model.features.shape[-1])
        errors.append(error_at(model, h, theta / abs(model.features[h + 1] @ theta).max()))
    return max(errors)


@pytest.mark.parametrize(
    ("count", "samples"), [(40, 6), pytest.param(1000, 20, marks=pytest.mark.slow)]
)
def test_the_exact_error_is_never_below_a_sampled_one(count, samples, rng):
    above = 0
    for model in draws(space_of(d=(2, 4), jitter=0.2), rng, count):
        error, sampled = inherent_bellman_error(model), sampled_error(model, rng, samples)
        assert error.exact
        assert error.value >= sampled - 1e-7
        above += error.value > sampled + 1e-7
    assert above > count / 3


def test_duplicate_and_degenerate_features_stall_no_solver(rng):
    """Among these are a warm start that HiGHS cannot finish, and a spanner whose swaps cycle."""
    for model in draws(space_of(d=(2, 4), jitter=0.2), rng, 220):
        error = inherent_bellman_error(model)
        assert error_at(model, error.step, error.theta) == pytest.approx(error.value, abs=1e-6)


def test_nearly_equal_features_that_stall_a_cold_start_too():
    rng = np.random.default_rng(7)
    for dials in ({}, {"mixing": 0.3}, {"jitter": 1, "mixing": 1}):
        list(draws(space_of(d=(2, 5), **dials), rng, 250))  # the draws that come before it
    *_, model = draws(space_of(d=(2, 5), jitter=1e-6), rng, 102)
    error = inherent_bellman_error(model)
    assert error_at(model, error.step, error.theta) == pytest.approx(error.value, abs=1e-6)


@pytest.mark.parametrize("in_ball", [True, False])
@pytest.mark.parametrize("d", [1, 2, 3, 4])
def test_theta_and_the_pair_attain_the_error(d, in_ball, rng):
    model = random_model(rng, 4, 3, d, H=3)
    error = inherent_bellman_error(model, in_ball=in_ball)
    assert abs(model.features[min(error.step + 1, 2)] @ error.theta).max() <= 1 + 1e-12
    assert error_at(model, error.step, error.theta, in_ball) == pytest.approx(error.value)
    # Moving that pair's reward one way or the other must make the fit worse.
    moved = []
    for sign in (1, -1):
        rewards = model.mdp.rewards.copy()
        rewards[error.step, *error.pair] += sign * 1e-3
        nudged = FeatureMDP(model.mdp.with_rewards(rewards), model.features)
        moved.append(error_at(nudged, error.step, error.theta, in_ball))
    assert max(moved) > error.value + 1e-7


@pytest.mark.parametrize("in_ball", [True, False])
@pytest.mark.parametrize("d", [1, 2, 3])
def test_rationals_and_floats_agree(d, in_ball, rng):
    """They share neither the enumeration nor the solver."""
    weights = rng.integers(1, 4, (1, 3, 2, 3))
    transitions = lift(weights) / weights.sum(axis=-1, keepdims=True)
    mdp = MDP(transitions, lift(rng.integers(3, size=(2, 3, 2))) / 4)
    model = FeatureMDP(mdp, lift(rng.integers(-3, 4, (2, 3, 2, d))) / 6)
    exact = inherent_bellman_error(model, in_ball=in_ball).value
    assert exact.is_rational
    assert exact.approximate() == pytest.approx(
        inherent_bellman_error(model.floats(), in_ball=in_ball).value
    )


@pytest.mark.parametrize(("L", "bits"), [(2, 0), (2, 1), (4, 3), (4, 8)])
def test_the_error_of_the_lower_bound_family(L, bits):
    member = BellmanErrorFamily(L).member(0, 1, (np.arange(2 * L) < bits).reshape(L, 2).astype(int))
    error = inherent_bellman_error(member, in_ball=False)
    assert error.value.fraction() == Fraction(bits, 3 * L**3)


@pytest.mark.parametrize(("S", "A"), [(2, 2), (40, 4)])
def test_a_tabular_mdp_errs_only_by_leaving_the_ball(S, A, rng):
    model = one_hot(rng, S, A)
    assert inherent_bellman_error(model, in_ball=False).value == pytest.approx(0, abs=1e-12)
    assert inherent_bellman_error(model).value == pytest.approx(2 * model.mdp.rewards[:-1].max())
    assert boundedness(model).value == pytest.approx(math.sqrt(S * A))


@pytest.mark.parametrize("in_ball", [True, False])
def test_a_bracket_holds_the_exact_error_and_is_not_called_exact(in_ball, rng):
    models = [random_model(rng, 6, 3, d) for d in (2, 3, 3)]
    for model in [*models, *draws(space_of(jitter=0.5, mixing=0.5), rng, 8)]:
        exact = inherent_bellman_error(model, in_ball=in_ball).value
        bracket = inherent_bellman_error(model, in_ball=in_ball, limit=0)
        assert exact / 2 - 1e-9 <= bracket.low <= exact + 1e-9 <= bracket.high + 2e-9
        assert bracket.exact == (bracket.value is not None) == (bracket.low == bracket.high)
        assert not bracket.exact or model not in models


@pytest.mark.parametrize(("S", "A", "d"), [(30, 4, 5), (300, 5, 30), (400, 4, 3)])
def test_a_large_model_is_bracketed_without_enumeration(S, A, d, rng, monkeypatch):
    monkeypatch.delattr("instances.measures.bellman_error.corners")
    model = random_model(rng, S, A, d)
    error = inherent_bellman_error(model)
    assert error.value is None
    assert 0 < error.low < error.high


def test_the_error_ignores_a_change_of_basis_and_spare_dimensions(rng):
    model = random_model(rng, 4, 3, 3)
    embedded = model.features @ (rng.normal(size=(3, 7)) * np.array([[1], [1e-3], [1e3]]))
    assert inherent_bellman_error(FeatureMDP(model.mdp, embedded)).value == pytest.approx(
        inherent_bellman_error(model).value
    )


@pytest.mark.parametrize(
    ("convert", "skew", "bits"),
    [(to_float, 1, 37), (to_float, 1, 43), (to_float, 0, 70), (lift, 1, 120)],
)
def test_nearly_dependent_features_keep_their_short_direction(convert, skew, bits, rng, balls):
    squash = lift([[1, skew], [0, Fraction(1, 2**bits)]])
    for _ in range(4):
        mdp = MDP(lift(np.eye(2, dtype=int))[rng.integers(2, size=(1, 2, 2))], [[[0, 1]] * 2] * 2)
        plain = lift(rng.integers(-3, 4, (2, 2, 2, 2))) / 4
        model = FeatureMDP(mdp.floats(), convert(plain @ squash))
        error = to_float(inherent_bellman_error(FeatureMDP(mdp, plain)).value)
        assert inherent_bellman_error(model).value == pytest.approx(error)
        bracket = inherent_bellman_error(model, limit=0)
        assert bracket.low - 1e-9 <= error <= bracket.high + 1e-9
        B = to_float(boundedness(FeatureMDP(mdp, plain @ squash), on_span=True).value)
        assert to_float(boundedness(model, on_span=True).value) == pytest.approx(B)
        bracket = boundedness(model, on_span=True, limit=0)
        assert bracket.low * (1 - 1e-9) <= B <= bracket.high * (1 + 1e-9)


@pytest.mark.parametrize("convert", [to_float, to_exact])
def test_features_that_are_all_zero_fit_nothing(convert, balls):
    mdp = MDP(convert(np.ones((1, 1, 2, 1))), convert(np.array([[[0.25, 0.5]], [[0, 0]]])))
    model = FeatureMDP(mdp, convert(np.zeros((2, 1, 2, 2))))
    for limit in (0, 1e6):
        error = inherent_bellman_error(model, limit=limit)
        assert (to_float(error.value), error.step, error.pair) == (1, 0, (0, 1))
        assert boundedness(model, on_span=True, limit=limit).value == 0
    assert not backup_maps(model, Policy.uniform(2, 1, 2)).any()


@settings(max_examples=15)
@given(space_of(H=(2, 4), d=(2, 5)).strategy())
def test_generated_mdps_have_no_error(case):
    model = space_of(H=(2, 4), d=(2, 5)).arguments(case, ["model"])["model"]
    assert inherent_bellman_error(model).high < 1e-6


@pytest.mark.parametrize("dial", ["mixing", "jitter"])
def test_each_dial_adds_error_in_proportion(dial, rng):
    space = space_of(H=(2, 2), d=(3, 3), **{dial: 1})
    case = space.sample_sizes(rng)
    for name, table in space.tables.items():
        shape = table.shape(case)
        flat = table.cell_rank
        case[name] = rng.dirichlet(np.ones(shape[-1]), shape[:-1]) if flat else rng.random(shape)
    errors = []
    for setting in (1e-4, 1e-6):
        model = space.arguments(case | {f"model.{dial}": np.array(setting)}, ["model"])["model"]
        errors.append(inherent_bellman_error(model).value)
        assert np.linalg.norm(model.features, axis=-1).max() <= 1
        assert abs(linear_fit(model, model.mdp.rewards) - model.mdp.rewards).max() < 1e-12
    assert errors[0] / errors[1] == pytest.approx(100, rel=0.01)
    # Without noise and on a tie, only jitter makes the residual of another order than the error.
    edge = model.features[1, 0, 0] - model.features[1, 0, 1]
    pi = perturbed_linear_policy(model.features, np.cross(edge, [1, 2, 3]), 1e-5)
    assert (closedness_residual(model, pi) > 100 * errors[1]) == (dial == "jitter")


def test_a_dial_out_of_range():
    with pytest.raises(InvalidInput, match="jitter lies between 0 and 1"):
        BellmanCompleteMDPs(jitter=2)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_boundedness_against_every_vertex(d, rng):
    model, norms = random_model(rng, 3, 2, d), []
    for layer in model.features.reshape(2, -1, d):
        for rows in itertools.combinations(np.vstack([layer, -layer]), d):
            if abs(np.linalg.det(rows)) > 1e-9:
                w = np.linalg.solve(rows, np.ones(d))
                norms += [np.linalg.norm(w)] * (abs(layer @ w).max() <= 1 + 1e-9).item()
    assert boundedness(model).value == pytest.approx(max(norms))
    bracket = boundedness(model, limit=0)
    assert bracket.low - 1e-9 <= max(norms) <= bracket.high + 1e-9


def test_boundedness_is_infinite_off_the_span(balls):
    model = FeatureMDP(MDP([], [[[0, 0]]]), [[[["3/10", "2/5"], [0, 0]]]])
    assert boundedness(model).value == boundedness(model.floats()).value == math.inf
    assert boundedness(model, on_span=True).value == 2


def test_a_spanner_has_coefficients_within_one(rng):
    vectors = rng.normal(size=(60, 4)) @ rng.normal(size=(4, 6))
    span = barycentric_spanner(vectors)
    assert len(span.rows) == 4
    assert abs(span.coefficients).max() <= 1 + 1e-9
    assert span.coefficients @ vectors[span.rows] == pytest.approx(vectors)


def test_the_least_closedness_residual_and_that_of_the_papers_map(rng, balls):
    example = softmax_example()
    soft = softmax_policy(example.features, [1])
    assert closedness_residual(example, soft) == pytest.approx(0.149015870365)
    by_spanner = closedness_residual(example, soft, backup_maps(example, soft))
    assert by_spanner.approximate() == pytest.approx(2 * 0.149015870365)
    model, pi = random_model(rng, 5, 3, 3, H=3), Policy(rng.dirichlet(np.ones(3), (3, 5)))
    least, targets = closedness_residual(model, pi), model.next_features(pi)
    assert least < np.linalg.norm(linear_fit(model, targets) - targets, axis=-1).max()
    assert least < closedness_residual(model, pi, backup_maps(model, pi)) <= 4 * least


def test_coverage_against_its_definition(rng):
    model, pi = random_model(rng, 3, 2, 3), Policy(rng.dirichlet(np.ones(2), (2, 3)))
    visits = rng.integers(1, 9, (2, 3, 2))
    means = np.einsum("hsa,hsad->hd", model.mdp.occupancy(pi), model.features)
    grams = np.einsum("hsa,hsad,hsae->hde", visits, model.features, model.features)
    squares = [visits.sum() * m @ np.linalg.solve(g, m) for m, g in zip(means, grams, strict=True)]
    assert coverage_parameter(model, pi, visits) == pytest.approx(np.sqrt(squares).sum())


@pytest.mark.parametrize("convert", [to_float, to_exact])
@pytest.mark.parametrize(
    ("scale", "chance", "visits", "expected"),
    [
        (1, 0, [4, 0], 1),
        (1, 1e-6, [4, 0], math.inf),
        (1e-12, 0.5, [4, 0], math.inf),
        (1, 1, [10**16 - 1, 1], 1e8),
    ],
)
def test_coverage_is_infinite_just_outside_the_span(
    scale, chance, visits, expected, convert, balls
):
    model = FeatureMDP(MDP([], [[[0, 0]]]), convert(scale * np.eye(2)[None, None]))
    pi = Policy(convert(np.array([[[1 - chance, chance]]], dtype=float)))
    assert to_float(coverage_parameter(model, pi, [[visits]])) == pytest.approx(expected)


def test_bad_input_is_named():
    model = softmax_example()
    pi = Policy.uniform(2, 2, 3)
    for call, message in [
        (lambda: coverage_parameter(model, pi, [1, 2]), "visits have shape"),
        (lambda: coverage_parameter(model, pi, np.zeros((2, 2, 3))), "not all zero"),
        (lambda: closedness_residual(model, pi, np.eye(2)), "maps have shape"),
        (lambda: closedness_residual(model, Policy.uniform(2, 2, 2)), "policy has shape"),
        (lambda: FeatureMDP(model.mdp, np.full((2, 2, 3, 1), np.nan)), r"features\[0, 0, 0, 0\]"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            call()
