"""Logs as users write them."""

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
        ("episode,state,action,truncated 1,a,go,0 1,b,go,1 2,a,go,1", "row 4: .* a time-out is no end"),
        ("episode,state,action,terminated 1,a,go,0 1,b,go,0 2,a,go,0", "row 4: .* without terminating"),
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
    with pytest.raises(InvalidInput, match=message):
        raise InvalidInput(episodes.mismatch)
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
