"""Runs that are split, interrupted, resumed, or share a folder, and claims that misbehave."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from verify.engine.loading.discovery import select
from verify.engine.loading.fingerprints import Sources, companions
from verify.engine.running import supervision
from verify.engine.running.runner import check
from verify.engine.running.schedule import run
from verify.report.folder import locked

QUICK = ("--effort", "quick", "--jobs", 1)


def bound(name, limit, body="pass"):
    return f"""
@claim(S=Size(2, 4), p=Simplex("S"), x=Box(0, 1, "S"))
def {name}(p, x):
    {body}
    return at_most(p @ x, {limit})
"""


def results(folder="reports/latest"):
    return json.loads((Path(folder) / "results.json").read_text())


def without_times(content):
    if isinstance(content, dict):
        return {key: without_times(value) for key, value in content.items() if key != "seconds"}
    return list(map(without_times, content)) if isinstance(content, list) else content


def test_a_claim_that_hangs_hoards_or_dies_is_an_error_and_the_rest_go_on(cli, claims_file):
    file = claims_file(
        "import os, signal, time\n"
        + bound("hangs", 1, "time.sleep(1000)")
        + bound("hoards", 1, "kept = [np.ones(2**24) for _ in range(8)]; time.sleep(1000)")
        + bound("dies", 1, "os.kill(os.getpid(), signal.SIGKILL)")
        + bound("prints", 0.9, "print('{')")
    )
    assert cli("run", file, *QUICK, "--timeout", 8, "--memory", 0.5)[0] == 1
    hangs, hoards, dies, prints = results()["claims"]
    assert [x["verdict"] for x in (hangs, hoards, dies, prints)] == ["error"] * 3 + ["refuted"]
    assert "limit of 8 seconds" in hangs["evidence"]
    assert "in hangs" in hangs["failure"]["traceback"]
    assert "limit of 0.5 GiB" in hoards["evidence"]
    assert "died (Killed" in dies["evidence"]


@pytest.mark.parametrize(
    ("top_level", "message"),
    [
        ("sum(range(10**18))", "line 4: the file did not finish loading. It ran past the limit"),
        ("import os; os._exit(3)", "did not finish loading. Its process died (exit status 3)"),
    ],
)
def test_a_file_that_never_loads_is_refused(cli, claims_file, monkeypatch, top_level, message):
    monkeypatch.setattr(supervision, "_IMPORTING_SECONDS", 0)
    status, _, errors = cli("run", claims_file(top_level), "--timeout", 2)
    assert (status, message in errors, Path("reports").exists()) == (2, True, False)


def test_a_deep_claim_is_split_with_the_same_result_for_any_workers(claims_file):
    unproved = bound("holds", "1 + 0 * np.arcsin(x)")  # the prover has no rule for it
    claims = select([str(claims_file("@settings(budget=0.01)" + unproved + bound("fails", 0.99)))])
    here = [without_times(check(claim, "deep").model_dump()) for claim in claims]
    assert [without_times(x.model_dump()) for x in run(claims, "deep", 0, jobs=2).claims] == here
    assert here[0]["cases"] > 8 * check(claims[0], "standard").cases
    assert f"in {here[0]['cases']:,} cases" in here[0]["evidence"]


def test_a_fingerprint_follows_what_a_claim_rests_on(claims_file, tmp_path):
    (tmp_path / "package").mkdir()
    (tmp_path / "package/inner.py").write_text("from .deeper import X")
    (tmp_path / "package/deeper.py").write_text("X = 1")
    (tmp_path / "table.csv").write_text("1")
    (tmp_path / "unrelated.py").write_text("")
    source = (
        "from package import inner\nFILE = 'table.csv'\n"
        + bound("one", 1)
        + bound("two", 2)
        + bound("three", 3, "two")
    )
    file = claims_file(source)
    claims = select([str(file)])
    assert {path.name for path in companions(file)} == {
        "lemmas.py",
        "inner.py",
        "deeper.py",
        "table.csv",
    }

    def changed_by(path, old, new):
        before = list(map(Sources(file).of, claims))
        path.write_text(path.read_text().replace(old, new))
        return [a != b for a, b in zip(before, map(Sources(file).of, claims), strict=True)]

    assert changed_by(file, "x, 1)", "x, 1.00000000000000000001)") == [True, False, False]
    assert changed_by(file, "x, 2)", "x, 4)") == [False, True, True]
    assert changed_by(file, "FILE", "\n# a comment\nFILE") == [False] * 3
    assert changed_by(tmp_path / "package/deeper.py", "1", "2") == [True] * 3
    assert changed_by(tmp_path / "table.csv", "1", "2") == [True] * 3


def test_resume_remembers_its_command_and_redoes_only_what_changed(cli, claims_file):
    file = claims_file(bound("kept", 1) + bound("edited", 1.5))
    assert cli("run", file, *QUICK, "--seed", 3)[0] == 0
    before = results()["claims"]
    file.write_text(file.read_text().replace("1.5", "1 / 2"))
    status, _, errors = cli("run", "--resume")
    after = results()
    assert (status, after["seed"], after["effort"]) == (1, 3, "quick")
    assert "1 of 2" in errors
    assert (after["claims"][0], after["claims"][1]["verdict"]) == (before[0], "refuted")


def test_a_mistyped_folder_does_not_start_the_whole_catalogue(cli):
    status, _, errors = cli("run", "--resume", "--out", "nowhere")
    assert (status, os.listdir()) == (2, [])
    assert "nowhere has no run to resume" in errors


def test_reuse_tries_an_earlier_witness_for_claims_and_never_for_twins(cli, claims_file):
    file = claims_file(
        bound("wrong", 0.9) + "@wrong.twin\ndef worse(p, x):\n    return at_most(p @ x, 0.8)"
    )
    cli("run", file, *QUICK)
    cli("run", file, *QUICK, "--reuse", "--seed", 1)
    (claim,) = results()["claims"]
    assert claim["counterexample"]["found_by"] == "earlier run"
    assert claim["twins"][0]["counterexample"]["found_by"] == "search"


def test_reuse_keeps_a_witness_that_the_search_misses_and_judges_it_afresh(cli, claims_file):
    needle = """
        @claim(x=Box(0, 1))
        def {}(x):
            return at_most(x, {} * (abs(x - 0.7310585) > 1e-9))
    """
    names = ("kept", "repaired", "narrowed")
    example = "\n        @example(x='0.7310585')"
    file = claims_file("".join(example + needle.format(name, 1) for name in names))
    assert cli("run", file, *QUICK)[0] == 1
    claims_file(
        needle.format("kept", 1)
        + needle.format("repaired", "1 + 0")
        + needle.format("narrowed", 1).replace("Box(0, 1)", "Box(0, 0.5)")
    )
    cli("run", file, *QUICK, "--reuse")
    assert [x["verdict"] for x in results()["claims"]] == ["refuted", "proved", "proved"]
    assert cli("run", file, *QUICK)[0] == 0


def test_two_runs_cannot_share_a_folder(cli, claims_file):
    with locked(Path("out")):
        status, _, errors = cli("run", claims_file(bound("holds", 1)), "--out", "out")
    assert (status, os.listdir("out")) == (2, [".rlverify"])
    assert "Another run is writing to out" in errors


def start(*arguments):
    command = [sys.executable, "-m", "verify", "run", *map(str, arguments)]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # Tests that a script runs in the background would pass on their deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def finished(folder):
    return len(results(folder)["claims"]) if (Path(folder) / "results.json").exists() else 0


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
@pytest.mark.parametrize("jobs", [1, 2])
def test_an_interruption_leaves_a_report_and_no_workers(cli, claims_file, stop, status, jobs):
    file = claims_file(
        "import time\n" + bound("fails", 0.9) + bound("hangs", 1, "time.sleep(1000)")
    )
    process = start(file, "--effort", "quick", "--jobs", jobs, "--out", "out")
    wait_until(lambda: finished("out"))
    workers = psutil.Process(process.pid).children()
    process.send_signal(stop)
    _, errors = process.communicate(timeout=60)  # the workers share its stderr, so they are gone
    assert (process.returncode, errors, len(workers)) == (status, "", jobs)
    assert results("out")["pending"] == ["lemmas/hangs"]
    assert (cli("report", "out")[0], cli("show", "lemmas/fails", "--from", "out")[0]) == (0, 0)


def test_a_worker_in_compiled_code_dies_with_its_run(cli, claims_file):
    body = "subprocess.Popen(['sleep', '999']); open('busy', 'w').close(); sum(range(10**18))"
    process = start(claims_file("import subprocess\n" + bound("spins", 1, body)), *QUICK)
    wait_until(Path("busy").exists)
    process.kill()
    assert process.communicate(timeout=60) == ("", "")  # all that share its stderr are gone


@pytest.fixture
def many(cli, claims_file, tmp_path):
    """A file with a helper and a data file, and the results of an uninterrupted deep run."""
    (tmp_path / "helper.py").write_text("LIMIT = 1")
    (tmp_path / "limit.txt").write_text("1")
    claims = (
        "@settings(budget=0.05)" + bound(f"claim_{k}", f"LIMIT - {k % 2} / {k + 2}")
        for k in range(16)
    )
    file = claims_file(
        "from helper import LIMIT\nassert open('limit.txt').read()\n" + "".join(claims)
    )
    started = time.monotonic()
    assert cli("run", file, "--effort", "deep", "--jobs", 1, "--out", "whole")[0] == 1
    return file, without_times(results("whole")), time.monotonic() - started


def kill_ten_times(kill, seconds, *arguments):
    """Each time a random while after the run has saved some more."""
    moments = random.Random(0)
    for _ in range(10):
        saved = len(list(Path("out").glob(".rlverify/*.json")))
        process = start(*arguments, "--effort", "deep", "--out", "out", "--resume")
        wait_until(lambda: len(list(Path("out").glob(".rlverify/*.json"))) > saved)  # noqa: B023
        time.sleep(moments.uniform(0, seconds / 60))
        kill(process)
        assert process.wait() == -signal.SIGKILL
        if Path("out/results.json").exists():
            assert results("out")["pending"]


@pytest.mark.slow
def test_a_run_killed_ten_times_resumes_to_the_same_results(cli, many):
    file, whole, seconds = many
    kill_ten_times(subprocess.Popen.kill, seconds, file, "--jobs", 2)
    assert cli("run", "--resume", "--out", "out", "--jobs", 2)[0] == 1
    assert without_times(results("out")) == whole
    assert sorted(os.listdir("out/counterexamples")) == sorted(os.listdir("whole/counterexamples"))


@pytest.fixture
def cluster(tmp_path_factory):
    """On loopback, started in another folder than the claims'."""
    dask, distributed = map(pytest.importorskip, ("dask", "distributed"))
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("cluster"))
        started = distributed.LocalCluster(n_workers=2, **options)
    # Otherwise a worker that is killed twice in a short while is not restarted.
    with started, dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}):
        yield started


@pytest.mark.slow
def test_a_cluster_whose_workers_are_killed_gives_the_same_results(cli, many, cluster):
    file, whole, seconds = many

    def kill_a_worker(*others):
        """Returns once Dask has replaced it."""
        before = set(cluster.scheduler.workers)
        for pid in (cluster.workers[0].pid, *(process.pid for process in others)):
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: set(cluster.scheduler.workers) - before)

    address = ("--scheduler", cluster.scheduler_address)
    kill_ten_times(kill_a_worker, seconds, file, *address)
    process = start("--resume", "--out", "out", *address)
    before = finished("out")
    wait_until(lambda: finished("out") > before)
    kill_a_worker()
    assert process.wait(timeout=300) == 1
    assert without_times(results("out")) == whole


@pytest.mark.slow
def test_a_crash_on_a_cluster_is_that_claims_error(cli, claims_file, cluster):
    file = claims_file(
        "import os\n"
        + bound("dies", 1, "os._exit(3)")
        + bound("raises", 1, "{}[0]")
        + bound("holds", 1)
    )
    assert cli("run", file, "--effort", "quick", "--scheduler", cluster.scheduler_address)[0] == 1
    dies, raises, holds = results()["claims"]
    assert (dies["evidence"], holds["verdict"]) == (
        "Its process died (exit status 3).",
        "proved",
    )
    assert str(file) in raises["failure"]["traceback"]
