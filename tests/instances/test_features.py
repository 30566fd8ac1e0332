"""Perturbed linear policies against known chances and sampling, and Bellman-complete MDPs."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from instances import BellmanCompleteMDPs, perturbed_linear_policy, softmax_policy
from instances.arithmetic import lift, precision, to_exact, to_float
from instances.domains import Box, Space
from instances.errors import Undecided
from instances.families.softmax_example import softmax_example
from instances.measures.closedness import greedy_backup, linear_fit

COMPLETE = Space({"model": BellmanCompleteMDPs(), "theta": Box(-1, 1, "d")})


def chances(points, w, sigma, convert=to_float):
    tables = (convert(np.array(x, dtype=float)) for x in ([[points]], w, sigma))
    with precision():
        return to_float(perturbed_linear_policy(*tables).probabilities[0, 0])


@pytest.mark.parametrize("convert", [to_float, to_exact])
@pytest.mark.parametrize(
    ("points", "w", "sigma", "expected"),
    [
        ([(1, 0), (0, 1)], (1, 0.5), 0.5, [0.760249938907, 0.239750061093]),
        (
            [(1, 0), (0, 1), (-0.5, -0.5)],
            (0.5, 0.25),
            0.5,
            [0.591901110400, 0.330167059616, 0.077931829984],
        ),
        ([(1, 0), (1, 0), (0, 0), (-1, 0)], (0, 3), 1, [0.25, 0.25, 0, 0.5]),
        ([(1, 0), (0, 1), (-0.5, -0.5)], (1, 1), 0, [0.5, 0.5, 0]),
        ([(1, 1), (1, -1), (-1, 1), (-1, -1)], (0, 0), 0, [0.25] * 4),
        ([(1, 2), (1, 2)], (1, 1), 1, [0.5, 0.5]),
    ],
)
def test_known_probabilities(points, w, sigma, expected, convert):
    assert chances(points, w, sigma, convert) == pytest.approx(expected, abs=1e-12)


@settings(max_examples=40)
@given(
    arrays(int, (5, 2), elements=st.integers(-2, 2)), arrays(int, 3, elements=st.integers(-2, 2))
)
def test_a_plane_in_space_against_sampling(flat, w):
    points = flat @ np.array([[1, 0, 1], [1, 2, 0]])
    scores = (w + 1.5 * np.random.default_rng(0).standard_normal((40_000, 3))) @ points.T
    winners = scores == scores.max(axis=1, keepdims=True)
    sampled = (winners / winners.sum(axis=1, keepdims=True)).mean(axis=0)
    assert chances(points, w, 1.5) == pytest.approx(sampled, abs=0.012)
    assert chances(points, w, 1.5, to_exact) == pytest.approx(chances(points, w, 1.5), abs=1e-12)


@pytest.mark.parametrize("sigma", [0, 0.05, 1])
def test_the_loss_on_the_toy_of_eq_2(sigma):
    eps = 0.1
    features = np.array([(1, 1 + eps / 2), (-1, 1 - eps / 2)])
    loss = 1 - chances(features, (0, 1), sigma) @ features @ (-1, 1)
    bias = math.erf(eps / (sigma * math.sqrt(2 * (4 + eps**2)))) if sigma else 1
    assert loss == pytest.approx(bias * (1 - eps / 2))


def test_beyond_the_plane_floats_estimate_and_balls_refuse():
    corners = np.array(list(np.ndindex(2, 2, 2)))
    up = np.array([(1 + math.erf(x / math.sqrt(2))) / 2 for x in (0.5, 0, -1)])
    assert chances(corners, (0.5, 0, -1), 1) == pytest.approx(
        np.where(corners, up, 1 - up).prod(axis=1), abs=1e-3
    )
    with pytest.raises(Undecided, match="not planar"):
        chances(corners, (0.5, 0, -1), 1, to_exact)


@settings(max_examples=30)
@given(COMPLETE.strategy())
def test_generated_mdps_are_exactly_complete_and_stay_in_the_ball(case):
    model, theta = COMPLETE.arguments(
        COMPLETE.map(lift, COMPLETE.rationalise(case)), ["model", "theta"]
    ).values()
    backup = greedy_backup(model, theta)
    assert (linear_fit(model, backup) == backup).all()
    assert abs(backup).max() <= 1


def test_generated_mdps_are_not_linear(rng):
    def residual():
        case = COMPLETE.select(COMPLETE.sample(rng, COMPLETE.sample_sizes(rng), 1), 0)
        model = COMPLETE.arguments(case, ["model"])["model"]
        return abs(linear_fit(model, model.mdp.transitions) - model.mdp.transitions).max()

    assert np.mean([residual() > 1e-6 for _ in range(200)]) > 0.7


def test_the_softmax_residual_of_lemma_c_1(balls):
    model = softmax_example()
    targets = model.next_features(softmax_policy(model.features, [1]))
    assert abs(to_float(linear_fit(model, targets) - targets)).max() == pytest.approx(
        0.149015870365, abs=1e-12
    )
