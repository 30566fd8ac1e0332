"""Logs as users write them."""

import re

import numpy as np
import pytest

from instances import InvalidInput
from instances.formats import read_log, read_mdp

MDP = """state,action,next_state,probability,reward,terminated
a,go,b,1,1,0
a,quit,,1,0,1
b,go,b,1,2,0
"""


@pytest.fixture
def log(tmp_path):
    def read(text, with_mdp=False, **options):
        (tmp_path / "log.csv").write_text(text.replace(" ", "\n"))
        (tmp_path / "mdp.csv").write_text(MDP)
        mdp = read_mdp(tmp_path / "mdp.csv", horizon=2) if with_mdp else None
        return read_log(tmp_path / "log.csv", mdp, **options)

    return read


SPELLINGS = {
    "plain": "episode,state,action,reward,terminated 1,a,go,1,0 1,b,go,2,0 2,a,quit,0,1",
    "interleaved, from 1": "episode,step,state,action,reward,done x,1,a,go,1, y,1,a,quit,0,TRUE x,2,b,go,2,",
    "steps alone": "step,state,action,reward,truncated 0,a,go,1,0 1,b,go,2,1 0,a,quit,0,0",
    "flags alone": "state,action,next_state,reward,terminated,truncated a,go,b,1,0,0 b,go,b,2,0,1 a,quit,z,0,1,0",
    "closing rows": "episode,state,action,reward,terminated 1,a,go,1, 1,b,go,2, 1,b,,, 2,a,quit,0, 2,z,,,yes",
    "short names": "ep,s,a,r,sp,is_done 1,a,go,1,b,0 1,b,go,2,b,0 2,a,quit,0,z,1",
    "D4RL": "observations,actions,rewards,terminals,timeouts a,go,1,0,0 b,go,2,0,1 a,quit,0,1,0",
    "RLDS": "is_first,observation,action,reward,is_last,is_terminal,discount 1,a,go,1,0,0,1 0,b,go,2,0,0,1 0,b,void,0,1,0,1 1,a,quit,0,0,0,0 0,z,void,0,1,1,0",
    "costs": "episode,state,action,cost,not_done 1,a,go,-1,1 1,b,go,-2,1 2,a,quit,0,0",
    "a running step": "step,state,action,reward,done,truncated 0,a,go,1,0,0 1,b,go,2,1,1 2,a,quit,0,1,0",
    "from R": "episode,state,action,reward,terminated 1,a,go,1,NA 1,b,go,2,NA 1,b,NA,NA,NA 2,a,quit,0,TRUE 2,z,NA,NA,NA",
    "rewards on arrival": "episode,state,action,reward,terminated 1,a,go,, 1,b,go,1, 1,b,,2, 2,a,quit,, 2,z,,0,1",
}  # fmt: skip


@pytest.mark.parametrize("with_mdp", [False, True])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_one_log_in_many_spellings(log, spelling, with_mdp):
    episodes = log(SPELLINGS[spelling], with_mdp)
    assert np.array(episodes.state_names)[episodes.states].tolist() == [
        ["a", "b"],
        ["a", "(ended)"],
    ]
    assert episodes.actions.tolist() == [[0, 0], [1, 0]]
    assert episodes.rewards.tolist() == [[1, 2], [0, 0]]
    assert episodes.mismatch is None


def test_the_learners_views(log):
    episodes = log(
        "pair,episode,state,action,reward,outcome,preferred "
        "1,a,s,x,1,,1 1,a,t,x,3,1,1 1,b,s,y,0,0,0 1,b,s,x,0,0, "
        "2,a,s,y,1,,no 2,a,s,x,0,false,no 2,b,s,x,0,,yes 2,b,t,x,1,0,"
    )
    outcomes, steps, preferences = (
        episodes.outcome_data(),
        episodes.process_data(),
        episodes.preference_data(),
    )
    assert (outcomes.log.counts.tolist(), outcomes.outcomes.tolist()) == ([2, 2], [0.5, 0])
    assert steps.rewards.tolist() == [[0.5, 2], [0.5, 0]]
    assert (preferences.first.actions.tolist(), preferences.wins.tolist()) == ([[0, 0]], [2])
    transitions = episodes.transition_data(np.ones((2, 2, 2, 1)))
    assert transitions.counts[0, 0].tolist() == [[0, 2], [2, 0]]
    assert (transitions.rewards[1, 1, 0], episodes.samples) == (2, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("episode,state,action,truncated,outcome 1,a,go,0,1 1,b,go,1,1 2,a,go,1,0", "row 4: .* a time-out is no end"),
        ("episode,state,action,terminated,outcome 1,a,go,0,1 1,b,go,0,1 2,a,go,0,0", "row 4: .* without terminating"),
        ("episode,state,action 1,a,go 1,b,go 2,a,go", "row 4: .* say in a column terminated"),
        ("episode,state,action,terminated 1,a,go,1 1,b,go,0", "row 2: the episode ends here"),
        ("episode,state,action,next_state 1,a,go,b 1,a,go,b", "row 2: next_state is not the state"),
        ("episode,step,state,action 1,0,a,go 1,2,b,go", "row 3: a step .* missing or repeated"),
        ("episode,state,action 1,a,go 2,a,go 1,b,go", "row 4: .* not together"),
        ("state,action a,go", "no column episode"),
        ("episode,state,action,reward 1,a,go, 1,b,go,1", "row 2: reward is empty"),
        ("episode,state,action,reward 1,a,go,1 1,b,,1", "row 3: this row has a reward but no action"),
        ("episode,state,action,outcome 1,a,go,0 1,b,go,1", "row 2: outcome differs"),
        ("episode,state,action,outcome 1,a,go,1 2,b,go,", "row 3: this episode has no outcome"),
        ("pair,episode,state,action,preferred 1,1,a,go,1 1,2,a,go,1", "one is preferred"),
        ("episode,state,action 1,a, 1,b,go", "row 2: action is empty"),
    ],
)  # fmt: skip
def test_an_ambiguous_log_is_refused(log, text, message):
    with pytest.raises(InvalidInput, match=message):
        log(text)


def test_a_horizon_cuts_step_rewards_but_not_labels(log):
    assert log("episode,state,action,reward 1,a,go,1 1,b,go,2", horizon=1).rewards.tolist() == [[1]]
    with pytest.raises(InvalidInput, match="longer than the horizon 1"):
        log("episode,state,action,outcome 1,a,go,3 1,b,go,3", horizon=1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a,go,0 1,b,go,1", "row 2: .* the rewards fit if each is moved up a row"),
        ("1,a,go,1 1,b,go,7", "row 3: .* never pays this reward here.$"),
        ("1,a,go,1 1,a,go,1", "row 2: .* never leads to the next row's state"),
        ("1,b,go,2 1,b,go,2", "row 2: .* never starts in this state"),
    ],
)
def test_what_the_mdp_cannot_produce_is_pointed_out(log, rows, message):
    episodes = log(f"episode,state,action,reward {rows}", with_mdp=True)
    assert re.search(message, episodes.mismatch)
    assert episodes.notices == [episodes.mismatch]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a,go 1,c,go", "row 3: .* has no state 'c'"),
        ("1,a,go 1,b,quit", "row 3: .* does not have this action"),
        ("1,a,go", "row 2: .* cannot terminate"),
    ],
)
def test_what_the_mdp_does_not_have_is_refused(log, rows, message):
    with pytest.raises(InvalidInput, match=message):
        log(f"episode,state,action {rows}", with_mdp=True)


CUT = "episode,state,action,reward,{} 1,a,go,1,0,0 1,b,go,2,1,0 2,a,go,3,{},1"


@pytest.mark.parametrize(("flags", "ends"), [("terminated,truncated", 0), ("done,timeout", 1)])
def test_a_cut_off_episode_gives_its_steps_and_no_more(log, flags, ends):
    episodes = log(CUT.format(flags, ends))
    assert episodes.visits()[..., 0].tolist() == [[2, 0], [0, 1]]
    assert episodes.targets[:, 0].tolist() == [1, -1]
    assert episodes.transition_data(np.ones((2, 2, 1, 1))).counts[0, 0, 0].tolist() == [0, 1]
    assert episodes.process_data().rewards.tolist() == [[1, 2]]
    assert "cut off" in episodes.notices[0]


@pytest.mark.parametrize("column", ["finished", "mask", "discount"])
def test_an_unknown_end_flag_in_a_log(log, column):
    text = f"episode,state,action,reward,{column} 1,a,go,1,1 2,a,go,1,0"
    meaning = "terminated" if column == "finished" else "not_done"
    with pytest.raises(InvalidInput, match=f"an end flag; give --rename {column}={meaning}"):
        log(text)
    assert len(log(text, rename=f"{column}=ignore")) == 2


@pytest.mark.parametrize("options", [{}, {"delimiter": ","}, {"fmt": "%g", "delimiter": "\t"}])
@pytest.mark.parametrize("header", ["episode,state,action,reward,done", "ep s a r done"])
def test_a_log_from_savetxt(tmp_path, header, options):
    rows = [[0, 10, 1, 0.5, 0], [0, 2, 0, -1, 1]]
    np.savetxt(tmp_path / "log.txt", rows, header=header, **options)
    episodes = read_log(tmp_path / "log.txt")
    assert (episodes.state_names, episodes.rewards.tolist()) == (["2", "10"], [[0.5, -1]])


def test_arrays_with_a_row_for_each_episode(tmp_path):
    np.savez(file := tmp_path / "log.npz", obs=[[0, 1, 2], [0, 2, 2]], act=[[0, 1], [1, 1]], r=np.eye(2), label=[3, 4])  # fmt: skip
    episodes = read_log(file)
    assert (episodes.states.tolist(), episodes.outcomes.tolist()) == ([[0, 1], [0, 2]], [3, 4])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"obs": [[0.5, 1], [1, 2]], "actions": [0, 1], "dones": [0, 1]}, "state is continuous"),
        ({"obs": [0, 1], "actions": [0, 1], "rewards": [0, 1, 2]}, r"reward has shape \(3,\)"),
        ({"obs": np.eye(2), "actions": np.eye(2)}, "either axis could be the step"),
        ({"x": [0], "actions": [0]}, "--rename NAME=state"),
    ],
)
def test_bad_arrays_of_steps_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "log.npz", **arrays)
    with pytest.raises(InvalidInput, match=message):
        read_log(tmp_path / "log.npz")


@pytest.mark.parametrize(
    ("name", "line"), [("a.parquet", "read_parquet"), ("a.PKL", "read_pickle"), ("a.h5", "h5py")]
)
def test_another_format_is_named_with_its_conversion(name, line):
    with pytest.raises(InvalidInput, match=f"convert it in Python with: .*{line}") as refusal:
        read_log(name)
    compile(str(refusal.value).partition("with: ")[2], "advice", "eval")


@pytest.mark.parametrize(
    ("rows", "episodes"),
    [
        ("a,x,0,b,0 b,x,1,z,1 z,x,0,a,0 a,y,0,z,1", [["a", "b"], ["a", "(ended)"]]),
        ("a,x,-1,z,1 z,x,0,b,0 b,x,-1,z,1", [["a"], ["b"]]),
        ("a,x,0,b,0 b,x,1,a,1 a,x,0,b,0 b,x,1,a,1", [["a", "b"], ["a", "b"]]),
        ("a,x,0,b,0 b,x,1,z,1 c,x,0,b,0 b,x,1,z,1", [["a", "b"], ["c", "b"]]),
    ],
    ids=["one start", "every step pays", "same step", "no autoreset"],
)
def test_only_an_autoresets_dummies_are_left_out(log, rows, episodes):
    found = log(f"s,a,r,sp,terminated {rows}")
    assert np.array(found.state_names)[found.states].tolist() == episodes


def test_a_row_that_may_be_a_dummy_or_a_start_needs_the_mode(log):
    text = "s,a,r,sp,terminated a,x,0,b,0 b,x,1,c,1 c,x,0,b,0 b,x,1,d,1"
    with pytest.raises(InvalidInput, match="say which with --autoreset"):
        log(text)
    starts = [log(text, autoreset=mode).states[1, 0] for mode in ("next-step", "same-step")]
    assert starts == [1, 2]


def test_a_few_numbered_episodes_keep_their_first_rows(log):
    episodes = log("episode,s,a,r,terminated 1,b,x,1,1 2,a,x,0,0 2,b,x,1,1")
    assert episodes.rewards.tolist() == [[1, 0], [0, 1]]
