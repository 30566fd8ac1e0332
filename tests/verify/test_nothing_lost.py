"""Each way in which a run or a rendering could destroy a user's file, or an earlier run."""

import errno
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from verify.claims.results import Result
from verify.cli import running
from verify.engine.running.supervision import Pool
from verify.report import saving, store
from verify.report.folder import Folder, locked
from verify.report.shelf import KEPT_RUNS
from verify.report.store import read_run

OUT = Path("reports/latest")
SHELF = OUT / ".rlverify/earlier"
WITNESS = {"inputs": {"x": "1"}, "lhs": "1", "relation": "<=", "rhs": "0"}


@pytest.fixture
def run(cli, claims_file, monkeypatch):
    """Runs NAME.py with stand-ins for the workers, and with Ctrl-C after `until` results."""
    monkeypatch.setattr(Pool, "try_loading", lambda *_: None)

    def run(name, *flags, claims=3, until=None, seconds=1, verdict="refuted"):
        def answer(tasks, *_):
            for count, task in enumerate(tasks):
                if count == until:
                    raise KeyboardInterrupt
                found = {"counterexample": WITNESS} if verdict == "refuted" else {}
                yield (
                    task,
                    Result(id=task.id, verdict=verdict, evidence="", seconds=seconds, **found),
                )

        monkeypatch.setattr(running, "on_this_machine", answer)
        if name and not Path(f"{name}.py").exists():
            source = "@claim(x=Box(0, 1))\ndef c{}(x): return at_most(x, 0)\n"
            claims_file("".join(map(source.format, range(claims))), f"{name}.py")
        return cli("run", *([f"{name}.py"] if name else []), *flags)

    return run


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def moved_to(errors):
    return Path(re.search(r"moved to (.*)\.\n", errors)[1])


def ids(folder):
    return [result.id for result in read_run(folder).claims]


def append(file, text="\nMy notes.\n"):
    file.write_text(file.read_text() + text)
    return file.read_text()


@pytest.mark.parametrize("name", ["README.md", "index.html", "errata.tex", "evidence/one.md"])
@pytest.mark.parametrize("how", ["before", "over ours", "edited", "linked"])
def test_a_page_of_the_users_is_never_replaced(run, cli, name, how):
    file = Path(name)
    if how != "before":
        run("one", "--out", ".")
    file.parent.mkdir(exist_ok=True)
    if how == "linked":
        file.symlink_to(file.rename("elsewhere").resolve())
    elif how == "edited":
        append(file)
    else:
        file.write_text("Mine.")
    before = file.read_text()
    refusals = [run("one", "--out", "."), run("one", "--out", ".", "--resume")]
    for status, _, errors in refusals + ([] if how == "before" else [cli("report", ".")]):
        assert (status, name in errors) == (2, True)
    assert (file.read_text(), file.is_symlink()) == (before, how == "linked")


def test_pages_beside_a_bare_results_file_are_not_taken_for_ours(run, cli):
    run("one")
    Path("site").mkdir()
    shutil.copy(OUT / "results.json", "site")
    for name in ("README.md", "index.html"):
        Path("site", name).write_text("Mine.")
    before = contents("site")
    assert (cli("report", "site")[0], contents("site")) == (2, before)


def test_edited_and_added_files_outlast_every_run(run):
    run("one")
    edited = OUT / "counterexamples/one__c0.json"
    edited.write_text(edited.read_text().replace('"x": "1"', '"x": "1/2"'))
    assert f"{edited} is yours, or edited" in run("one")[2]
    shutil.copy(OUT / "evidence/one.md", copy := OUT / "evidence/copy.md")
    notes = append(OUT / "evidence/one.md")
    run("two")
    assert ('"1/2"' in edited.read_text(), copy.exists()) == (True, True)
    assert (OUT / "evidence/one.md").read_text() == notes
    assert not (OUT / "counterexamples/one__c1.json").exists()


def test_a_report_is_still_ours_after_a_trip_through_git(run):
    run("one")
    shutil.rmtree(OUT / ".rlverify")
    for file, content in contents(OUT).items():
        file.write_bytes(content.replace(b"\n", b"\r\n"))
    status, _, errors = run("two")
    assert (status, ids(moved_to(errors))) == (1, ["one/c0", "one/c1", "one/c2"])
    assert os.listdir(OUT / "evidence") == ["two.md"]


@pytest.mark.parametrize("flags", [(), ("--resume",)])
def test_a_different_run_is_moved_aside_whole(run, cli, flags):
    run("long")
    before = {file.relative_to(OUT): content for file, content in contents(OUT).items()}
    place = moved_to(run("short", *flags, claims=1)[2])
    assert {file.relative_to(place): x for file, x in contents(place).items()} == before
    assert ids(OUT) == ["short/c0"]
    assert cli("replay", place / "counterexamples/long__c0.json")[0] == 0


def test_ctrl_c_before_the_first_result_changes_nothing(run):
    run("one", until=2)
    before = contents(OUT)
    status, output, _ = run("one", until=0)
    assert (status, "still has its earlier run" in output, contents(OUT)) == (130, True, before)
    errors = run(None, "--resume")[2]
    assert ("2 of 3" in errors, "Running one.py" in errors, SHELF.exists()) == (True, True, False)


def test_an_unfinished_run_can_be_resumed_from_where_it_was_moved(run):
    run("one", until=2)
    place = moved_to(run("one", until=1)[2])
    assert "2 of 3" in run(None, "--resume", "--out", place)[2]
    assert len(ids(place)) == 3


def test_a_repeated_run_replaces_the_last_only_once_it_has_the_same_verdicts(run):
    run("one")
    assert (run("one")[2], os.listdir(SHELF)) == ("", [])
    assert len(ids(moved_to(run("one", until=1)[2]))) == 3
    run(None, "--resume")
    place = moved_to(run("one", verdict="error")[2])
    assert {result.verdict for result in read_run(place).claims} == {"refuted"}


def test_edited_results_are_kept(run):
    run("one")
    edited = append(OUT / "results.json", "\n\n")
    assert (moved_to(run("one")[2]) / "results.json").read_text() == edited


def test_the_shelf_keeps_the_latest_the_longest_and_whatever_was_touched(run):
    run("one", seconds=1000)
    for seed in range(1, KEPT_RUNS + 6):
        errors = run("one", "--seed", seed)[2]
        if seed == 2:
            (SHELF / "2/notes.txt").write_text("Mine.")
        if seed == 3:
            append(SHELF / "3/README.md")
    assert sorted(read_run(x).seed for x in SHELF.iterdir()) == [0, 1, 2, *range(5, KEPT_RUNS + 5)]
    assert f"{SHELF / '5'} was deleted" in errors


def test_an_earlier_run_that_is_being_resumed_is_not_deleted(run):
    for seed in range(KEPT_RUNS + 1):
        run("one", "--seed", seed)
    with locked(SHELF / "1"):
        run("two")
    assert read_run(SHELF / "1").seed == 0


@pytest.fixture
def unsealed(run):
    """An interrupted run as version 0.1.0 left it, with a note in the middle of a page."""
    run("one", until=2)
    (OUT / ".rlverify/digests").unlink()
    for number, file in enumerate(OUT.glob(".rlverify/" + "?" * 64 + ".json")):
        file.rename(file.with_stem(f"{number:064}"))  # a key covers our code
    for file in contents(OUT):
        seal = r'\n.* rlverify digest .*\n|,\n "digest": "\w+"'
        file.write_text(re.sub(seal, "", file.read_text()).replace("## Every", "Mine.\n## Every"))
    return {file.relative_to(OUT): content for file, content in contents(OUT).items()}


@pytest.mark.parametrize("command", ["report", "resume"])
def test_a_folder_without_seals_goes_on_and_is_kept_for_good(run, cli, unsealed, command):
    status, _, errors = cli("report", OUT) if command == "report" else run(None, "--resume")
    assert (status, str(SHELF / "1") in errors) == (int(command == "resume"), True)
    assert "left alone" not in errors
    assert (cli("report", OUT)[::2], "Mine." in (OUT / "README.md").read_text()) == ((0, ""), False)
    assert cli("show", OUT / "counterexamples/one__c0.json")[0] == 0
    for seed in range(KEPT_RUNS + 2):
        assert "left alone" not in run("one", "--seed", seed)[2]
    assert {name: (SHELF / "1" / name).read_bytes() for name in unsealed} == unsealed


def test_a_users_readme_in_a_folder_without_seals_is_told_apart(run, unsealed):
    (OUT / "README.md").write_text("# My project")
    assert (run(None, "--resume")[0], (OUT / "README.md").read_text()) == (2, "# My project")


def test_a_stored_request_cannot_choose_a_cluster(run):
    run("one", until=1)
    request = json.loads((file := OUT / ".rlverify/request.json").read_text())
    request["options"]["scheduler"] = "nonsense://"
    file.write_text(json.dumps(request))
    assert run(None, "--resume")[0] == 1


def test_saving_grows_rarer_as_it_grows_slower(monkeypatch):
    now, spent = [0.0], []
    monkeypatch.setattr(saving.time, "monotonic", lambda: now[0])

    def save(claims):
        spent.append(claims / 3000)
        now[0] += spent[-1]

    paced = saving._Paced(save)
    for claims in range(1, 3001):
        now[0] += 0.1
        paced.catch_up(claims, lambda claims=claims: claims)
    assert 0 < sum(spent) < 0.06 * now[0]


def test_a_result_costs_one_small_write(run, monkeypatch):
    saves, save = [], Folder.save_results
    monkeypatch.setattr(Folder, "save_results", lambda *given: saves.append(save(*given)))
    monkeypatch.setattr(saving, "_REST", 1e9)
    assert run("many", claims=100, verdict="supported")[0] == 0
    assert (len(ids(OUT)), len(saves) <= 3) == (100, True)


def test_a_failed_write_names_its_file_and_keeps_the_earlier_run(run, monkeypatch):
    run("one")
    write = Path.write_text

    def too_large(file, *arguments, **options):
        if "results.json" in file.name:
            raise OSError(errno.EFBIG, "File too large")
        return write(file, *arguments, **options)

    monkeypatch.setattr(Path, "write_text", too_large)
    status, _, errors = run("two")
    assert (status, f"{OUT / 'results.json'}: File too large." in errors) == (2, True)
    assert ids(moved_to(errors)) == ids(OUT) == ["one/c0", "one/c1", "one/c2"]


def test_a_write_waits_for_a_reader_as_windows_needs(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "in use")] * 2, Path.replace

    def held(partial, file):
        if refusals:
            raise refusals.pop()
        return replace(partial, file)

    monkeypatch.setattr(Path, "replace", held)
    store.write_text(tmp_path / "file", "text")
    assert contents(tmp_path) == {tmp_path / "file": b"text"}


def test_claims_on_another_drive_are_found_by_their_whole_path(tmp_path, monkeypatch):
    def across_drives(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    result = Result(
        id="a/b", verdict="refuted", evidence="", counterexample=WITNESS, source="D:/a.py"
    )
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", across_drives)
        assert store.standalone(result, tmp_path).sources == ["D:/a.py"]
