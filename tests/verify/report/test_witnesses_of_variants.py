"""Witnesses of constrained, robust and regularised MDPs, and games: stored, drawn, replayed."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from verify.report.models import mdp_lines

CLAIM = """
from instances import *
@settings(budget=0.05)
@claim(S=Size(1, 1), A=Size(2, 2), K=Size(1, 1), B=Size(2, 2), m={})
def wrong(m):
    return {}
"""


@pytest.mark.parametrize(
    ("domain", "conclusion", "drawn"),
    [
        (
            "ConstrainedMDPs(costs=(1, 1), slack=(1, 1), gamma=(0.5, 0.5))",
            "equal(m.optimal_value(), 0)",
            ["budget of c = 3", ", c = 1"],
        ),
        (
            "RobustMDPs(radius=(0.25, 0.25), sets='contamination')",
            "equal(m.optimal_value(), 0)",
            ["radius = 1/4 (contamination)"],
        ),
        (
            "RegularisedMDPs(temperature=(2, 2))",
            "equal(m.optimal_value(), m.mdp.optimal_value())",
            ["temperature = 2"],
        ),
        ("MarkovGames()", "equal(m.optimal_value(), 0)", ["a1 b0", "a0 b1"]),
    ],
    ids=["constrained", "robust", "regularised", "game"],
)
def test_a_witness_is_stored_drawn_and_replayed(cli, claims_file, domain, conclusion, drawn):
    source = claims_file(CLAIM.format(domain, conclusion))
    assert cli("run", source, "--effort", "quick", "--jobs", 1, "--out", "out")[0] == 1
    (file,) = Path("out/counterexamples").iterdir()
    picture = ElementTree.fromstring(cli("show", file, "--format", "svg")[1])
    labels = " ".join(x.text for x in picture.iter() if x.tag.endswith("text"))
    for shown in (cli("show", file)[1], labels):
        assert [text for text in drawn if text not in shown] == []
    assert cli("replay", file)[0] == 0
    stored = json.loads(file.read_text())
    stored["inputs"]["m.start"] = ["2"]
    file.write_text(json.dumps(stored))
    assert cli("replay", file)[0] != 0


def test_a_game_is_told_from_a_finite_horizon_by_its_axes():
    kernel = [[[["1", "0"]] * 2] * 2, [[["1", "0"], ["0", "1"]], [["1", "0"]] * 2]]
    rewards = [[["0"] * 2] * 2, [["0", "7"], ["0", "0"]]]
    for axes, move in [
        ("'S', 'A', 'B', 'S'", "s1 -- a0 b1, r = 7 --> s1"),
        ("'H', 'S', 'A', 'S'", "step 1: s0 -- a1, r = 7 --> s1"),
    ]:
        assert f"  {move}" in mdp_lines({"P": kernel, "r": rewards}, {"P": f"Simplex({axes})"}, {})
