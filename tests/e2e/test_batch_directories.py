"""batch, merge and bisect may reuse only their own directories, and remove only their own files."""
import json
import os
import shutil

import pytest
from boinc_files import work_unit
from harness import ROOT, script, tree, wait_until

FROZEN = ROOT / "tests/frozen"
SLURM = ["batch", "set", "--plain", "--slurm", "--shards", "2"]
COMMANDS = {
    "batch": ["batch", "set", "--plain"],
    "slurm": SLURM,
    "merge": ["merge", FROZEN / "batch-1/out"],
    "bisect": ["bisect", "--plain", "--app", "/usr/bin/test", "--cmdline", "{n} -lt 7"]
    + ["--range", "0..16"],
}


@pytest.fixture
def here(replay):
    """Makes a set of three work units, and a fake sbatch that runs two shards in turn."""
    shutil.copytree(FROZEN / "batch-1-killed/set", replay.directory / "set")
    tools = replay.directory / "bin"
    tools.mkdir()
    script(tools / "squeue", "")
    script(
        tools / "sbatch",
        'for job; do :; done\nfor n in 1 2; do SLURM_ARRAY_TASK_ID=$n "$job" >/dev/null 2>&1\n'
        "done; echo 7",
    )
    replay.env["PATH"] = f"{tools}:{replay.env['PATH']}"
    return replay.directory


def put(path, text="mine\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("journal", ["", '{"format": 1, "batch": [], "bisect": []}\n{"cut'])
def test_a_folder_with_our_file_names_is_refused_untouched(replay, here, command, journal):
    for name in (".lock", "slurm-job.sh", "report.json", "runs/00001-a/x", "trial-001/x"):
        put(here / "out" / name)
    put(here / "out/journal.jsonl", journal)
    before = tree(here / "out")
    assert replay.json(*COMMANDS[command], "--out", "out", status=2)["cause"] == "usage"
    assert tree(here / "out") == before


@pytest.mark.parametrize("command", COMMANDS)
def test_only_a_directory_of_the_same_kind_is_resumed(replay, here, command):
    shutil.copytree(FROZEN / "marks-1", here / "old")
    for kind in sorted(os.listdir(here / "old")):
        before = tree(here / "old" / kind)
        resumes = kind == command != "merge"
        replay.json(*COMMANDS[command], "--out", f"old/{kind}", status=0 if resumes else 2)
        assert (tree(here / "old" / kind) != before) == resumes


def test_a_second_bisect_is_refused(replay, here):
    waits_once = f"mkdir {here}/begun || exit 0; until [ -e {here}/go ]; do sleep 0.05; done"
    app = script(here / "app", waits_once)
    command = ["bisect", "--plain", "--app", app, "--out", "out"]
    first = replay.start(*command)
    wait_until((here / "begun").exists)
    second = replay.shell(replay.program, *command)
    (here / "go").touch()
    replay.finish(first)
    assert "another bisect is running" in second.stderr


def resume_first_release(replay, here, *command):
    for path in (here / "set").rglob("*"):
        os.utime(path, (0, 0))
    for report in (here / "out").rglob("report.json"):
        os.utime(report, (2**32, 2**32))
    return replay.json(*command, "--out", "out")


def test_a_killed_batch_of_the_first_release_keeps_only_passes_that_still_hold(replay, here):
    shutil.copytree(FROZEN / "batch-1-killed/out", here / "out")
    put(here / "out/scratch-1/inputs/large")
    batch = resume_first_release(replay, here, *COMMANDS["batch"])
    # Two are run again: b was compared with a tolerance, and c had not ended.
    assert [run["run_directory"].split("/")[-1] for run in batch["runs"]] == [
        "00001-a",
        "00002-b@2",
        "00003-c@2",
    ]
    assert "cannot vouch" in batch["warnings"][0]
    assert "1 of the passes are kept from an earlier release" in batch["warnings"][1]
    assert not (here / "out/scratch-1").exists()


def test_a_pass_of_the_first_release_is_not_kept_for_a_file_that_was_touched_since(replay, here):
    shutil.copytree(FROZEN / "batch-1-killed/out", here / "out")
    put(here / "set/a/expected/out", "RESULT\n")
    for path in (here / "set").rglob("*"):
        os.utime(path, (0, 0))
    assert replay.json(*COMMANDS["batch"], "--out", "out", status=1)["failed"] == 1


def test_a_slurm_batch_of_the_first_release_resumes(replay, here):
    shutil.copytree(FROZEN / "batch-1-killed/slurm", here / "out")
    batch = resume_first_release(replay, here, *SLURM)
    assert batch["passed"] == 3
    assert "2 of the passes are kept" in batch["warnings"][0]


def test_a_batch_removes_only_its_own_files(replay, here):
    command = [*COMMANDS["batch"], "--keep", "--out", "out"]
    replay.json(*command)
    shutil.copytree(here / "out/runs/00001-a", here / "out/runs/00001-a.saved", symlinks=True)
    names = "notes benchmark.json scratch-ideas/x scratch-1/x runs/mine/x runs/00001-a/notes"
    mine = [put(here / "out" / name) for name in [*names.split(), "runs/00001-a@2/report.json"]]
    put(here / "set/a/files/more")
    assert replay.json(*command)["passed"] == 3
    assert {path.read_text() for path in mine} == {"mine\n"}
    assert (here / "out/runs/00001-a.saved/report.json").exists()
    assert os.listdir(here / "out/runs/00001-a") == ["notes"]


def test_a_bisect_removes_only_its_own_files(replay, here):
    shutil.copytree(FROZEN / "bisect-1", here / "out")
    mine = [put(here / "out" / name) for name in ("trial-004/data/x", "trial-007", "notes")]
    assert replay.json(*COMMANDS["bisect"], "--out", "out")["culprit"] == ["7"]
    assert {path.read_text() for path in mine} == {"mine\n"}


@pytest.mark.parametrize(
    "command, name, status",
    [
        ("batch", "runs", 125),
        ("batch", "journal.jsonl", 125),
        ("batch", "runs/00001-a", 0),
        ("batch", "runs/00001-a/report.json", 0),
        ("batch", "report.json", 0),
        ("slurm", "shard-1", 125),
    ],
)
def test_a_link_in_our_directory_is_not_followed(replay, here, command, name, status):
    replay.json(*COMMANDS[command], "--out", "out")
    (here / "outside").mkdir()
    (here / "out" / name).rename(here / "outside/moved")
    (here / "out" / name).symlink_to(here / "outside/moved")
    for path in tree(here / "outside"):
        path.write_text(path.read_text().replace("ran to its end", "PRIVATE"))
    before = tree(here / "outside")
    assert "PRIVATE" not in replay.raw("merge", "out", "--json").stdout
    done = replay.json(*COMMANDS[command], "--out", "out", status=status)
    assert "PRIVATE" not in json.dumps(done)
    assert tree(here / "outside") == before


@pytest.mark.parametrize("run", ["notes", "runs/mine", "runs/00001-a/../../notes"])
def test_a_journal_cannot_name_another_folder_as_a_run(replay, here, run):
    replay.json(*COMMANDS["batch"], "--out", "out")
    mine = put(here / "out" / run / "results/x")
    journal = here / "out/journal.jsonl"
    journal.write_text(journal.read_text().replace("runs/00001-a", run))
    assert replay.json(*COMMANDS["batch"], "--out", "out", status=125)["cause"] == "bad-input"
    assert mine.exists()


@pytest.mark.parametrize("action", ["ln -s", "ln", "mv"])
def test_a_bisect_moves_no_report_that_a_trial_did_not_make(replay, here, action):
    put(here / "mine")
    work_unit(here / "unit", "")
    script(here / "ncu", f"{action} {here}/mine {here}/report.ncu-rep")
    replay.raw("bisect", "--wu", "unit", "--plain", "--", "./ncu", "-o", "report")
    assert (here / "report.ncu-rep").read_text() == "mine\n"
