"""`measure`, `learn` and `run --on`, on models whose values follow from the definitions."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from instances.formats import read_mdp
from verify.engine.evaluating.fixed_mdp import NotApplicable, inputs_on
from verify.engine.running.runner import check_part

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
EXAM, CLINIC, LOG = (EXAMPLES / name for name in ("exam.json", "clinic.csv", "clinic-log.csv"))
HEADER = "state,action,next_state,probability,reward\n"


@pytest.fixture
def found(cli):
    def run(*arguments):
        status, output, errors = cli(*arguments, "--json")
        assert status == 0, errors
        return json.loads(output, parse_constant=pytest.fail)

    return run


def exact(content, *names):
    return [content[name]["exact"] for name in names]


def failing(theorem):
    return [x["statement"] for x in theorem["assumptions"] if x["holds"] is False]


def test_the_optimal_value_alone(found):
    # Treat, and rest once stable: 0.1 + 0.2 * 0.1 + 0.7 * 0.8.
    content = found("measure", CLINIC, "--horizon", 2)
    assert content == {"optimal_value": {"value": 0.68, "exact": "17/25"}}


def test_coefficients_and_theorem_1(found):
    content = found("measure", EXAM, "--samples", 400)
    names = ("optimal_value", "behaviour_value", "concentrability", "kappa", "chi", "coverage")
    # The rewards differ by +-1/2, so kappa = (2 / 4) / ((1 + 4) / 9). The Gram matrix is 1/4.
    assert exact(content, *names) == ["2", "4/3", "3", "9/10", "1", "4"]
    theorem = content["theorems"]["opac/theorem-1"]
    assert theorem["bound"]["value"] == pytest.approx(4 * (math.sqrt(3) + 1) / 20)
    assert (theorem["trivial"], theorem["samples_needed"]["value"]) == (False, 120)
    for samples, trivial in ((119, True), (120, False)):
        theorems = found("measure", EXAM, "--samples", samples)["theorems"]
        assert theorems["opac/theorem-1"]["trivial"] is trivial


def test_an_aggregation_changes_the_values_and_the_theorems(found):
    content = found("measure", EXAM, "--aggregation", "all-success", "--policy", "tiring")
    assert exact(content, "optimal_value", "policy_value", "behaviour_value", "kappa") == [
        "1",
        "1/2",
        "4/9",
        "8/5",
    ]
    assert failing(content["theorems"]["opac/theorem-1"]) == ["The outcome is the sum of rewards"]
    assert content["theorems"]["opac/theorem-6"]["applies"]
    risky = found("measure", EXAM, "--aggregation", "exponential:1")
    assert risky["optimal_value"]["value"] == pytest.approx(math.e**2)
    assert failing(risky["theorems"]["opac/theorem-6"]) == ["Assumption 4: slopes lie in [0, 1]"]
    greatest = found("measure", EXAM, "--aggregation", "maximum", "--policy", "behaviour")
    assert exact(greatest, "policy_value") == ["7/9"]


def test_theorem_4_1_where_features_are_complete_and_where_they_are_not(found):
    Path("m.csv").write_text(HEADER + "s,a,s,1,1\ns,b,s,1,0\n")
    Path("good.csv").write_text("state,action,x,y\ns,a,1,0\ns,b,0,1\n")
    Path("poor.csv").write_text("state,action,x\ns,a,1\ns,b,1\n")
    given = ("measure", "m.csv", "--horizon", 1, "--behaviour", "uniform", "--samples", 10_000)
    good, poor = (found(*given, "--features", name) for name in ("good.csv", "poor.csv"))
    assert exact(good, "inherent_bellman_error") + exact(poor, "inherent_bellman_error") == [
        "0",
        "1",
    ]
    bound = math.sqrt(2) * 2 * (1 + math.sqrt(2)) / 100
    assert good["theorems"]["ibe/theorem-4.1"]["bound"]["value"] == pytest.approx(bound)
    (misfit,) = failing(poor["theorems"]["ibe/theorem-4.1"])
    assert "rewards are linear" in misfit


def test_a_log_that_misses_the_optimal_action(found):
    Path("log.csv").write_text("episode,state,action\n" + "1,question,hasty\n" * 2)
    content = found("measure", EXAM, "--log", "log.csv")
    assert content["log_concentrability"] == {"value": None, "exact": "oo"}
    assert exact(content, "unvisited_pairs", "coverage") == ["2", None]
    Path("policy.csv").write_text("state,action\nquestion,hasty\n")
    content = found("measure", EXAM, "--behaviour", "policy.csv")
    assert failing(content["theorems"]["opac/theorem-1"]) == ["The concentrability is finite"]


def test_a_tie_is_broken_towards_the_data(found):
    Path("m.csv").write_text(HEADER + "s,a,s,1,1\ns,b,s,1,1\ns,c,s,1,0\n")
    Path("mu.csv").write_text("state,action,probability\ns,b,1/4\ns,c,3/4\n")
    content = found("measure", "m.csv", "--discount", "1/2", "--behaviour", "mu.csv")
    assert exact(content, "optimal_value", "behaviour_value", "concentrability") == [
        "2",
        "1/2",
        "4",
    ]


@pytest.mark.parametrize(
    ("algorithm", "file", "options", "most"),
    [
        ("opac", LOG, ["--set", "eta=0.2", "--set", "beta=100"], 0.15),
        ("opac", LOG, ["--signal", "reward", "--set", "eta=0.2"], 0.15),
        ("plug-in", LOG, ["--signal", "reward"], 1e-9),
        ("value-iteration", LOG, [], 1e-9),
        ("actor", LOG, ["--set", "alpha=0.1", "--set", "eta=1"], 0.15),
    ],
)  # fmt: skip
def test_a_learner_beats_the_behaviour_and_its_file_has_the_value_reported(
    found, algorithm, file, options, most
):
    gap = found("learn", algorithm, file, "--mdp", CLINIC, "--horizon", 3, *options)["gap"]["value"]
    assert -1e-9 < gap < most  # the behaviour's is 0.74
    again = found("measure", CLINIC, "--horizon", 3, "--policy", "policy.json")
    assert again["gap"]["value"] == pytest.approx(gap, abs=1e-7)


def test_preferences_improve_on_the_first_iterate_unless_they_are_reversed(found):
    file = EXAMPLES / "clinic-preferences.csv"
    swapped = file.read_text().replace(",true\n", ",no\n").replace(",false\n", ",yes\n")
    Path("reversed.csv").write_text(swapped)
    options = ("--mdp", CLINIC, "--horizon", 3, "--preference-gamma", 2, "--set", "beta=100")
    right, wrong = (
        found("learn", "preference-opac", log, *options)["policy_value"]["value"]
        for log in (file, "reversed.csv")
    )
    uniform = found("measure", CLINIC, "--horizon", 3, "--policy", "uniform")["policy_value"]
    assert wrong < uniform["value"] < right


def test_learning_without_the_mdp(cli, found):
    Path("log.csv").write_text("episode,state,action,reward\n1,s,a,-5\n1,t,b,0\n2,s,b,7\n2,t,b,0\n")
    content = found("learn", "plug-in", "log.csv")
    assert content["unvisited"] == [{"step": 1, "state": "t", "action": "a"}]
    assert json.loads(Path("policy.json").read_text())["policies"]["learned"][0]["s"] == {"b": 1}
    Path("phi.csv").write_text("state,action,x\nnew,a,1\nnew,b,-1\ns,a,-1\ns,b,1\nt,b,0\n")
    found("learn", "value-iteration", "log.csv", "--features", "phi.csv")
    assert json.loads(Path("policy.json").read_text())["policies"]["learned"][0]["new"] == {"a": 1}
    Path("policy.json").write_text("mine")
    assert "is not a learned policy" in cli("learn", "uniform", "log.csv")[2]
    assert Path("policy.json").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["measure", CLINIC], "needs --horizon H, or --discount G"),
        (["measure", CLINIC, "--discount", "1.5"], "between 0 and 1"),
        (["measure", CLINIC, "--horizon", 0], "whole number from 1"),
        (["measure", LOG, "--horizon", 3], "it looks like a log"),
        (["measure", "missing.csv", "--horizon", 3], "Cannot read missing.csv"),
        (["measure", "model.pkl", "--horizon", 3], "is a pickle"),
        (["learn", "opac", LOG, "--discount", 0.5], "With a discount, use plug-in"),
        (["learn", "plug-in", LOG, "--discount", 1], "--discount G with G below 1"),
        (["measure", "model.doc", "--horizon", 3], "not a .csv, .json or .npz"),
        (["measure", CLINIC, "--horizon", 3, "--rename", "reward=gain"], "takes THEIRS=OURS"),
        (["measure", EXAM, "--policy", "best"], "one of behaviour, tiring, uniform, optimal"),
        (["measure", EXAM, "--aggregation", "maximum"], "give --policy"),
        (["learn", "uniform", LOG, "--set", "eta=1"], "does not take eta"),
        (["learn", "opac", LOG, "--set", "iterations=1e9"], "the limit of"),
        (["learn", "preference-opac", LOG, "--preference-gamma", 1], "pair and preferred"),
        (["run", "opac/lemma-24", "--horizon", 2], "--horizon goes with --on"),
        (["run", "opac/lemma-24", "--on", CLINIC, "--discount", 0.5], "it needs --horizon"),
        (["run", "opac/lemma-24", "--on", "rich.csv", "--horizon", 2], "is 5, which is outside [0, 1]"),
    ],
)  # fmt: skip
def test_bad_usage_gets_one_sentence(cli, arguments, message):
    Path("rich.csv").write_text(HEADER + "s,a,s,1,5\n")
    status, output, errors = cli(*arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors


CLAIMS = """
from instances import MDPs, Policies

@claim(mdp=MDPs(), pi=Policies())
def below_the_optimum(mdp, pi):
    return at_most(mdp.value(pi), 1.258)

@below_the_optimum.twin
def on_every_mdp(mdp, pi):
    return at_most(mdp.value(pi), 1.258)

@claim(mdp=MDPs(), pi=Policies())
def nearly(mdp, pi):
    return at_most(mdp.value(pi), 1.25)

@claim(S=Size(1, 2), A=Size(1, 2), P=Simplex("A", "S", "S"), v=Box(0, 1, "S"))
def rest_keeps_a_third(P, v):
    return equal(3 * P[0, 0] @ v, 2 * v[0] + v[1])

@claim(x=Box(0, 1))
def without_an_mdp(x):
    return at_most(x, 1)
"""


def test_run_on_fixes_the_mdp_and_searches_over_the_rest(cli, claims_file):
    options = ("--on", CLINIC, "--horizon", 3, "--effort", "quick", "--jobs", 1)
    status, _, errors = cli("run", claims_file(CLAIMS), "opac/lemma-13", *options)
    results = json.loads(Path("reports/latest/results.json").read_text())
    true, false, identity, lemma = results["claims"]
    assert [x["verdict"] for x in results["claims"]] == ["supported", "refuted", "proved", "proved"]
    assert (status, true["twins"][0]["verdict"]) == (1, "refuted")
    assert true["tightness"] == pytest.approx(1)
    assert "fixed H, S, A, mdp.transitions, mdp.rewards" in lemma["evidence"]
    assert "fixed A, S, P" in identity["evidence"]
    assert "left out because they take no MDP" in errors
    witness = false["counterexample"]
    assert witness["inputs"]["mdp.transitions"][0][0][0] == ["2/3", "1/3", "0"]
    assert cli("replay", Path("reports/latest") / witness["file"])[0] == 0


def test_a_witness_on_an_mdp_beyond_the_declared_sizes_says_so_and_replays(cli, claims_file):
    file = claims_file("""
        @claim(S=Size(1, 2), A=Size(1, 2), P=Simplex("S", "A", "S"), v=Box(0, 1, "S"))
        def halves(P, v):
            return at_most(P[0, 0] @ v, v.max() / 2)
    """)
    cli("run", file, "--on", CLINIC, "--horizon", 1, "--effort", "quick", "--jobs", 1)
    (claim,) = json.loads(Path("reports/latest/results.json").read_text())["claims"]
    assert "S is 3, beyond the declared Size(1, 2)" in claim["evidence"]
    assert cli("replay", Path("reports/latest") / claim["counterexample"]["file"])[0] == 0


def test_a_large_mdp_leaves_a_small_budget_enough_cases(load):
    claim = load("""
        @settings(budget=0.04)
        @claim(S=Size(1, 2), A=Size(1, 2), P=Simplex("S", "A", "S"), v=Box(0, 1, "S"))
        def averages(P, v):
            return at_most(P[0, 0] @ v, v.max())
    """)
    np.savez(file := claim.file.with_name("large.npz"), P=np.eye(64)[:, None], R=np.zeros(64))
    fixed = inputs_on(claim, read_mdp(file, horizon=1, layout="SAS"))
    assert check_part(claim, "quick", 0, fixed=fixed).verdict == "supported"


def kernel_on_the_clinic(load, axes):
    """At a horizon of 3, which is also its number of states."""
    names = {axis[0] for axis in axes if isinstance(axis, str)}
    claim = load(f"""
        @claim({"".join(f"{name}=Size(1, 3), " for name in names)}P=Simplex{tuple(axes)})
        def bounded(P):
            return at_most(P.max(), 1)
    """)
    return inputs_on(claim, read_mdp(CLINIC, horizon=3))["P"]


@pytest.mark.parametrize("axes", ["SABS", "ABSS", "KSAS", "HSAB", "HSA", "SSS", "HHAH"])
def test_a_kernel_whose_axes_are_not_an_mdps_is_not_filled(load, axes):
    with pytest.raises(NotApplicable, match="are not plainly"):
        kernel_on_the_clinic(load, axes)


@pytest.mark.parametrize(
    ("axes", "shape"),
    [("TXUX", (3, 3, 2, 3)), (("N-1", *"ASS"), (2, 2, 3, 3)), ((3, 2, 3), (3, 2, 3))],
)
def test_a_kernel_is_filled_by_its_declared_axes(load, axes, shape):
    assert np.shape(kernel_on_the_clinic(load, axes)) == shape


def test_a_claim_about_unichain_mdps_leaves_out_any_other(load, tmp_path):
    claim = load(
        "from instances import UnichainMDPs\n"
        "@claim(mdp=UnichainMDPs())\ndef lemma(mdp): return at_most(mdp.optimal_gain(), 1)"
    )
    (file := tmp_path / "m.csv").write_text(HEADER + "a,go,b,1,1\nb,stay,b,1,0\n")
    assert inputs_on(claim, read_mdp(file, horizon=1))["S"] == 2
    file.write_text(HEADER + "a,stay,a,1,1\nb,stay,b,1,0\n")
    with pytest.raises(NotApplicable, match="not unichain"):
        inputs_on(claim, read_mdp(file, horizon=1))
