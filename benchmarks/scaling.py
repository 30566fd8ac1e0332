"""How the time and memory of `rlverify measure` grow with an MDP's states and a log's rows.

Each size runs in a fresh process, after a tiny case has loaded every module. The CPU time and the
growth of the peak resident memory are those of the command itself: reading, solving and printing.
"""

import contextlib
import io
import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from verify.cli import rlverify

STATES = (2_500, 5_000, 10_000, 20_000)
ROWS = (125_000, 250_000, 500_000, 1_000_000)
ACTIONS, CHANCES = 4, (0.1, 0.2, 0.3, 0.4)
LOGGED_STATES, LOGGED_STEPS = 100, 10
PEAK_UNIT = 1 if sys.platform == "darwin" else 1024


def write_mdp(file, S, rng):
    """Write an MDP in which each pair leads to four random states; return targets and rewards."""
    targets = rng.integers(S, size=(S, ACTIONS, len(CHANCES)))
    rewards = rng.integers(1000, size=(S, ACTIONS)) / 1000
    with file.open("w") as stream:
        stream.write("state,action,next_state,probability,reward\n")
        for (s, a, k), target in np.ndenumerate(targets):
            stream.write(f"{s},{a},{target},{CHANCES[k]},{rewards[s, a]}\n")
    return targets, rewards


def write_log(file, rows, targets, rewards, rng):
    """Write a log of the uniform policy."""
    episodes = np.arange(rows // LOGGED_STEPS)
    states = np.zeros_like(episodes)
    with file.open("w") as stream:
        stream.write("episode,step,state,action,reward\n")
        for h in range(LOGGED_STEPS):
            actions = rng.integers(ACTIONS, size=len(episodes))
            columns = (x.tolist() for x in (episodes, states, actions, rewards[states, actions]))
            stream.writelines(f"{n},{h},{s},{a},{r}\n" for n, s, a, r in zip(*columns, strict=True))
            states = targets[states, actions, rng.choice(len(CHANCES), len(episodes), p=CHANCES)]


def usage_after(arguments):
    with contextlib.redirect_stdout(io.StringIO()):
        rlverify.main(["measure", *map(str, arguments)], standalone_mode=False)
    return np.array([time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss])


def cost(tiny, arguments):
    before = usage_after(tiny)
    return (usage_after(arguments) - before) * [1, PEAK_UNIT]


def report(title, unit, commands):
    """Print the cost of each command. They are keyed by size, and the first is the tiny one."""
    print(title)
    (_, tiny), *others = commands.items()
    for size, arguments in others:
        with multiprocessing.get_context("forkserver").Pool(1) as pool:
            seconds, grown = pool.apply(cost, (tiny, arguments))
        each = f"{1e6 * seconds / size:6.1f} us and {grown / size:6,.0f} bytes a {unit}"
        print(f"  {size:9,} {unit}s: {seconds:5.2f} s, {grown / 2**20:4.0f} MiB; {each}")


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        mdps = {S: Path(scratch, f"mdp-{S}.csv") for S in (10, *STATES)}
        for S, file in mdps.items():
            write_mdp(file, S, rng)
        for flags in (("--horizon", "100"), ("--discount", "0.99")):
            report(" ".join(flags), "state", {S: (file, *flags) for S, file in mdps.items()})
        logged = Path(scratch, "logged.csv")
        model = write_mdp(logged, LOGGED_STATES, rng)
        logs = {rows: Path(scratch, f"log-{rows}.csv") for rows in (100, *ROWS)}
        for rows, file in logs.items():
            write_log(file, rows, *model, rng)
        command = (logged, "--horizon", LOGGED_STEPS, "--log")
        report("--log", "row", {rows: (*command, file) for rows, file in logs.items()})
