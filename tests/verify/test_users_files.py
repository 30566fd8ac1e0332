"""MDPs and logs as other programs save them, through the commands."""

import json
from pathlib import Path

import numpy as np
import pytest

from algorithms import plug_in_planning
from instances.formats import read_log
from instances.formats.outlines import outline
from verify.applied.plug_in import over_the_horizon

SAVED = {
    "plain": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";"),
    "capitals and tabs": lambda text: text.upper().replace(",", "\t"),
    "title": lambda text: "Each state and action\n\n" + text,
}


@pytest.fixture
def run(cli):
    """The command's JSON, the policy that it wrote in lower case, and its notes."""

    def found(*arguments):
        status, output, notes = cli(*arguments, "--json")
        assert status == 0, notes
        policy = None
        if arguments[0] == "learn":
            policy = json.loads(Path("policy.json").read_text().lower())["policies"]["learned"]
        return json.loads(output), policy, notes

    return found


@pytest.fixture(params=SAVED)
def saved(request):
    def write(rows):
        Path("file.csv").write_text(SAVED[request.param](rows.replace(" ", "\n")))
        return "file.csv"

    return write


def test_the_least_cost(run, saved):
    file = saved("s,a,sp,p,cost x,cheap,x,1,1 x,dear,x,1,5")
    assert run("measure", file, "--discount", 0.5)[0]["least_cost"]["exact"] == "2"


def test_values_and_exact_ties(run, saved):
    """In floats 0.1 + 0.2 exceeds 0.3, and the third action is as good as the first."""
    file = saved(
        "state,action,next_state,probability,reward,done "
        "a,1,,1,0.3,1 a,2,b,1,0.1,0 a,3,,1,0.29999999999999999999,1 b,1,,1,0.4,1"
    )
    values = run("measure", file, "--discount", 0.5, "--values")[0]["values"]
    assert [(x["exact"], x["actions"]) for x in values] == [("3/10", ["1", "2"]), ("2/5", ["1"])]
    values = run("measure", file, "--horizon", 2, "--values")[0]["values"]
    assert [(x["step"], x["exact"], x["actions"]) for x in values[::2]] == [
        (0, "1/2", ["2"]),
        (1, "3/10", ["1"]),
    ]


def test_a_time_out_is_no_end(run, saved):
    file = saved(
        "episode_id,state,action,reward,terminations,truncations 0,a,wait,0,False,False "
        "0,b,wait,1,True,False 1,a,quit,0.6,True,False 2,a,wait,0,False,True"
    )
    assert run("learn", "plug-in", file)[1][0]["a"] == {"wait": 1}
    file = saved("state,action,reward,next_state,terminated,truncated s,stay,1,s,false,true")
    assert run("learn", "plug-in", file, "--discount", "1/2")[0]["estimated_value"]["exact"] == "2"


def test_steps_that_were_cut_off_count_against_termination(run):
    """Of four steps one terminates, so the value is 1 / (1 - 3/8); the two known ones give 4/3."""
    rows = "s,a,r,terminated,truncated x,go,1,0,0 x,go,1,1,0 x,go,1,0,1 x,go,1,0,1"
    Path("log.csv").write_text(rows.replace(" ", "\n"))
    found = run("learn", "plug-in", "log.csv", "--discount", 0.5)[0]
    assert found["estimated_value"]["exact"] == "8/5"
    # Going on is worth 2 in three cases of four, and in one of two if the cut-off are dropped.
    rows = "s,a,r,terminated,truncated x,go,0,0,0 y,go,2,1,0 x,go,0,1,0 x,go,0,0,1 x,go,0,0,1"
    Path("log.csv").write_text(f"{rows} x,quit,1.25,1,0".replace(" ", "\n"))
    assert run("learn", "plug-in", "log.csv")[1][0]["x"] == {"go": 1}


def test_bare_transitions_in_any_order(run, saved):
    file = saved("s,a,r,sp 1,1,0,1 2,1,1,2 1,2,0,2 2,2,0,1 1,2,0,1")
    found, policy, _ = run("learn", "plug-in", file, "--discount", 0.9)
    # V(2) = 10, and V(1) = 0.9 (V(1) + V(2)) / 2.
    assert (found["estimated_value"]["exact"], policy) == (
        "90/11",
        [{"1": {"2": 1}, "2": {"1": 1}}],
    )
    Path("m.csv").write_text("s,a,sp,p,r\n1,1,1,1,0\n1,2,2,.5,0\n1,2,1,.5,0\n2,1,2,1,1\n2,2,1,1,0")
    # The optimal policy spends 9/11 of its discounted time on a pair that is 1/5 of the log.
    found = run("measure", "m.csv", "--discount", 0.9, "--log", file)[0]
    assert found["concentrability"]["exact"] == "45/11"


def test_rewards_that_may_be_late_get_a_note(run, saved):
    late = "1,a,x,0 1,b,x,0 1,c,x,1 2,a,y,0 2,b,y,2 2,c,x,0 3,a,y,0 3,b,x,2 3,c,x,1"
    assert "one row late" in run("learn", "plug-in", saved(f"episode,s,a,r {late}"))[2]
    timely = "1,a,x,0 1,b,x,1 2,a,y,0 2,b,y,0 3,a,y,0 3,b,x,1"
    assert not run("learn", "plug-in", saved(f"episode,s,a,r {timely}"))[2]


def test_rename_reaches_a_run_and_its_resumption(cli, claims_file):
    Path("m.csv").write_text("von,action,next_state,probability,gain\ns,a,s,1,0.25\n")
    file = claims_file("""
        @claim(S=Size(1, 2), A=Size(1, 2), P=Simplex("S", "A", "S"), r=Box(0, 1, "S", "A"))
        def small(P, r):
            return at_most(r.max(), 0.25)
    """)
    renamed = ("--rename", "von=state", "--rename", "gain=reward")
    options = ("--horizon", 1, "--effort", "quick", "--jobs", 1)
    assert cli("run", file, "--on", "m.csv", *renamed, *options)[0] == 0
    assert cli("run", "--resume", "--jobs", 1)[0] == 0


def test_the_sparse_plug_in_agrees_with_least_squares(tmp_path, rng):
    shape = (12, 3)
    states = rng.integers(3, size=shape) * [0, 1, 1]
    np.savez(tmp_path / "log.npz", s=states, a=rng.integers(2, size=shape), r=rng.random(shape))
    mdp, log = outline(read_log(tmp_path / "log.npz"), None)
    dense = plug_in_planning(log.process_data()).probabilities
    assert np.reshape(over_the_horizon(log, mdp), dense.shape) == pytest.approx(dense)


LAKE = {"id": "FrozenLake-v1", "max_episode_steps": 9, "desc": ["SFF", "FFH", "FFG"]}
COLUMNS = ("state", "action", "reward", "next_state", "terminated", "truncated")
OBJECTIVES = [(), ("--discount", 0.9)]


def write(name, header, rows):
    np.savetxt(name, rows, "%g", ",", header=",".join(header), comments="")
    return name


def played(env, seed, actions):
    """Rows of our own CSV, from one environment that is reset by hand."""
    episode, (state, _) = 0, env.reset(seed=seed)
    for action in actions:
        target, reward, terminated, truncated, _ = env.step(int(action))
        yield 1000 * seed + episode, state, action, reward, target, terminated, truncated
        state = target
        if terminated or truncated:
            episode, (state, _) = episode + 1, env.reset()


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_vector_log_gives_the_policy_of_its_episodes(run, rng, mode, objective):
    gym = pytest.importorskip("gymnasium")
    envs = gym.make_vec(**LAKE, num_envs=3, vector_kwargs={"autoreset_mode": mode})
    (states, _), steps = envs.reset(seed=0), []
    for actions in rng.integers(4, size=(300, 3)):
        targets, rewards, terminated, truncated, _ = envs.step(actions)
        steps.append((states, actions, rewards, targets, terminated, truncated))
        states = targets
    table, ours = np.array(steps), []
    for k in range(3):
        resets = np.append(False, table[:-1, 4:, k].any(axis=1)) & (mode == "NextStep")
        ours += played(gym.make(**LAKE), k, table[~resets, 1, k])
    ours = np.array(ours)
    if mode == "SameStep":  # which loses the state at a time-out
        ours[ours[:, 6] == 1, 4] = np.nan
    assert ours[:, [3, 5, 6]].any(axis=0).all()
    expected = run("learn", "plug-in", write("ours.csv", ("episode", *COLUMNS), ours), *objective)
    names = ("obs", "actions", "rewards", "next_obs", "terminations", "truncations")
    np.savez("buffer.npz", **dict(zip(names, table.swapaxes(0, 1), strict=True)))
    rows = [(t, k, *table[t, :, k]) for t in range(300) for k in range(3)]
    for file in ("buffer.npz", write("vector.csv", ("step", "env", *names), rows)):
        assert run("learn", "plug-in", file, *objective)[:2] == expected[:2]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_minari_dataset_gives_the_policy_of_its_episodes(run, cli, rng, monkeypatch, tmp_path):
    gym, minari = pytest.importorskip("gymnasium"), pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    rows = np.array(list(played(env := gym.make(**LAKE), 0, rng.integers(4, size=300))))
    episodes = [
        minari.data_collector.EpisodeBuffer(
            observations=np.append(steps[:, 1], steps[-1, 4]).astype(int),
            actions=steps[:, 2].astype(int),
            rewards=steps[:, 3],
            terminations=steps[:, 5] == 1,
            truncations=steps[:, 6] == 1,
        )
        for steps in np.split(rows, np.flatnonzero(np.diff(rows[:, 0])) + 1)
    ]
    minari.create_dataset_from_buffers("lake/random-v0", episodes, env)
    assert rows[:, [3, 5, 6]].any(axis=0).all()
    file = write("ours.csv", ("episode", *COLUMNS), rows)
    for source, objective in zip(
        ("minari:lake/random-v0", "lake/random-v0"), OBJECTIVES, strict=True
    ):
        expected = run("learn", "plug-in", file, *objective)
        assert run("learn", "plug-in", source, *objective)[:2] == expected[:2]
    metadata = tmp_path / "lake/random-v0/data/metadata.json"
    metadata.write_text(metadata.read_text().replace('"action_space"', '"other"'))
    assert "would run code" in cli("learn", "uniform", "lake/random-v0")[2]
