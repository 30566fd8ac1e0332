"""Oversized, truncated and deeply nested files, given to the command under a cap of 2 GB.

Each file is written in small pieces, or as a hole, and is deleted after its test.
"""

import itertools
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

resource = pytest.importorskip("resource")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap"),
]

CLINIC = Path(__file__).parents[2] / "docs/examples/clinic.csv"
HEADER = "state,action,next_state,probability,reward\n"
EPISODES = "episode,state,action,reward\n"
ROW = json.dumps({"state": "s", "action": "a", "next_state": "s", "probability": 1, "reward": 1})
MDP = ("measure", "--horizon", 3)
ARRAYS = (*MDP, "--layout", "SAS")
LOG, FEATURES, POLICY = ((*MDP, CLINIC, flag) for flag in ("--log", "--features", "--policy"))
CAP_BYTES = 2 * 10**9
CPU_SECONDS = 30
"""Far above what a refusal takes: it stops a reader that sets to work."""


def repeated(head, piece, count, tail=""):
    """Each # in the piece is replaced by its number."""

    def write(file):
        with file.open("w") as stream:
            stream.write(head)
            stream.writelines(piece.replace("#", str(k)) for k in range(count))
            stream.write(tail)

    return write


def hole(size):
    def write(file):
        with file.open("wb") as stream:
            stream.truncate(size)

    return write


def zeros(shape, dtype):
    def write(file):
        P = np.broadcast_to(np.zeros((), dtype), shape)
        np.savez_compressed(file, P=P, R=np.zeros(shape[:2]))

    return write


def crowded(file):
    with zipfile.ZipFile(file, "w") as archive:
        for k in range(70_000):
            archive.writestr(f"{k}.npy", b"")


def cut_archive(file):
    np.savez(file, P=np.full((200, 4, 200), 1 / 200), R=np.zeros(200))
    file.write_bytes(file.read_bytes()[:-100])


def wide(columns, count):
    header = ",".join(itertools.chain(["state,action"], (f"x{k}" for k in range(columns))))
    return repeated(header, "\nsick,rest" + ",#" * columns, count)


def listing(key, entry, count):
    return repeated(f'{{"format": 1, "{key}": [', f"{entry}," * 1000, count // 1000, f"{entry}]}}")


CASES = {
    "huge.csv": (MDP, hole(3 * 2**30), "limit of 256 MiB"),
    "huge.json": (MDP, hole(3 * 2**30), "limit of 32 MiB"),
    "huge.npz": (ARRAYS, hole(3 * 2**30), "limit of 256 MiB"),
    "huge-log.csv": (("learn", "uniform"), hole(3 * 2**30), "limit of 256 MiB"),
    "huge-witness.json": (("replay",), hole(3 * 2**30), "limit of 64 MiB"),
    "line.csv": (MDP, hole(255 * 2**20), "row 1 is longer than the limit of 1 MiB"),
    "cells.csv": (MDP, repeated(HEADER, "0.5," * 1000, 1000), "row 2 is longer than the limit"),
    "quote.csv": (MDP, repeated(HEADER + '"', "s,a,s,1,1\n", 200_000), "field limit"),
    "rows.csv": (MDP, repeated(HEADER, "s,a,s,1,1\n" * 1000, 2001), "rows; the limit"),
    "states.csv": (MDP, repeated(HEADER, "#,a,#,1,.#\n", 300_000), "states; the limit"),
    "digits.csv": (MDP, repeated(HEADER + "s,a,s,1,", "9", 100_000), "limit of 4,000 digits"),
    "exponent.csv": (MDP, repeated(HEADER + "s,a,s,1,1e", "9", 9), "not a number"),
    "denominators.csv": (MDP, repeated(HEADER, "s,a,s,1/1000#1,0\n", 300_000), "probabilities .* 30,000 digits"),
    "rewards.csv": (MDP, repeated(HEADER, "s,a,s,1/300000,1/1000#1\n", 300_000), "rewards .* 30,000 digits"),
    "cut.csv": (MDP, repeated(HEADER, "s,#,s,1,.#\n", 1_900_000, "s,a"), "it has 2 cells"),
    "cut-log.csv": (LOG, repeated(EPISODES, "#,s,a,0\n", 4_900_000, "x,s"), "it has 2 cells"),
    "long-log.csv": (LOG, repeated(EPISODES, "1,s,a,0\n" * 1000, 5001), "rows; the limit"),
    "features.csv": (FEATURES, wide(1000, 7000), "distinct cells; the limit"),
    "bomb.npz": (ARRAYS, zeros((4200, 4, 4200), float), "unpacked; the limit"),
    "bytes.npz": (ARRAYS, zeros((11_000, 4, 11_000), np.uint8), "sum to 0, not 1"),
    "floats.npz": (ARRAYS, zeros((4000, 4, 4000), float), "sum to 0, not 1"),
    "crowded.npz": (ARRAYS, crowded, "needs arrays named P and R"),
    "cut.npz": (ARRAYS, cut_archive, "not a whole .npz"),
    "nested.json": (MDP, repeated("", "[", 1_000_000), "limit of 16 levels"),
    "nested-policy.json": (POLICY, repeated("", '{"a":', 1_000_000), "limit of 16 levels"),
    "nested-witness.json": (("replay",), repeated("", "[", 1_000_000), "recursion limit"),
    "cut.json": (MDP, repeated('{"format": 1, "transitions": [', ROW + ",", 350_000), "not valid JSON"),
    "lists.json": (MDP, listing("transitions", "[[]]", 6_000_000), "brackets; the limit"),
    "objects.json": (MDP, listing("transitions", "{}", 1_490_000), "Field required"),
    "numbers.json": (MDP, listing("features", "10", 2_990_000), "should be"),
    "keys.json": (MDP, repeated("{", '"#":0,', 2_500_000, '"format": 1}'), "2,500,000 faults"),
    "many-witness.json": (("replay",), listing("hypotheses", "{}", 1_490_000), "not a counterexample"),
}  # fmt: skip


def capped(*arguments):
    """Python under the caps, which any process that it starts inherits."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    command = [sys.executable, *map(str, arguments)]
    # Compiled code that runs out of memory can wait for ever without using the processor.
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, timeout=120)


def test_the_cap_is_enforced():
    assert "MemoryError" in capped("-c", f"bytes({CAP_BYTES})").stderr


@pytest.mark.parametrize("name", CASES)
def test_a_refusal_is_one_sentence(tmp_path, monkeypatch, name):
    (arguments, write, cause), file = CASES[name], tmp_path / name
    monkeypatch.chdir(tmp_path)
    write(file)
    try:
        done = capped("-m", "verify", *arguments, file)
    finally:
        file.unlink()
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr[-500:]
    assert re.search(cause, done.stderr)
