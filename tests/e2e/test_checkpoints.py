"""The checkpoint period, stopping at a checkpoint, and what is reported of each one."""
import pytest
from harness import BIN, MISBEHAVE, PASS, script

RESTART_BUGS = BIN / "restart-bugs"


def stepping(replay, case, *options):
    return replay.run("--app", RESTART_BUGS, "--cmdline", case, "--output", "out", *options)


def measured(report):
    listed = report["checkpoints"]["list"]
    if any("inotify" in (checkpoint["unknown_because"] or "") for checkpoint in listed):
        pytest.skip("other programs have taken every inotify instance")
    return [checkpoint for checkpoint in listed if checkpoint["files"]]


def test_the_period_reaches_both_places_of_init_data(replay):
    replay.json("prepare", "--app", MISBEHAVE, "--cmdline=", "--checkpoint-period=7", "--out=run")
    text = (replay.directory / "run/data/slots/0/init_data.xml").read_text()
    assert "<checkpoint_period>7.000000</checkpoint_period>" in text
    assert "<disk_interval>7.000000</disk_interval>" in text


@pytest.mark.parametrize(
    "options",
    [
        ["--checkpoint-period", "0.9"],
        ["--checkpoint-period", "1e10"],
        ["--stop-after", "checkpoint", "--standalone"],
    ],
)
def test_what_cannot_work_is_refused(replay, options):
    assert replay.misbehave("init finish=0", *options)["cause"] == "usage"


def test_a_bug_report_keeps_the_period(replay):
    replay.misbehave("init _exit=3", "--checkpoint-period", "7", "--out", "run")
    replay.json("capture", "--wu", "run", "--out", "saved")
    assert replay.run("--wu", "saved").init_data("checkpoint_period") == "7.000000"


def test_a_run_resumes_from_the_checkpoint_that_it_was_stopped_at(replay):
    stopped = stepping(replay, "rename 600", "--stop-after", "checkpoint")
    assert stopped.outcome == ("pass", "stopped-early")
    assert stopped.init_data("checkpoint_period") == "1.000000"
    resumed = replay.run("--wu", stopped.directory, "--resume", "--stop-after", "checkpoint")
    assert not resumed.warns("from the beginning")
    assert resumed["app"]["fraction_done"] > stopped["app"]["fraction_done"]


def test_an_app_that_ends_without_a_checkpoint_is_said_to(replay):
    report = replay.misbehave("init finish=0", "--stop-after", "checkpoint")
    assert report.outcome == PASS
    assert report.warns("ended without reporting a checkpoint")
    assert report["checkpoints"]["longest_seconds"] is None


def test_a_checkpoint_of_a_stuck_app_is_no_progress(replay):
    report = replay.misbehave(
        "init checkpoints=1 deadlock", "--stop-after=checkpoint", "--timeout=20"
    )
    assert report["verdict"] != "pass"


def test_the_state_is_named_but_not_the_output_that_grows_at_each_step(replay):
    report = stepping(replay, "output-cut-back 5", "--checkpoint-period=1", "--html=page.html")
    state = {"name": "state", "bytes": (report.slot / "state").stat().st_size}
    assert [state] in [checkpoint["files"] for checkpoint in measured(report)]
    assert "<h3>Checkpoints</h3>" in (replay.directory / "page.html").read_text()


def test_a_folder_that_is_renamed_into_place_counts(replay):
    script(replay.directory / "save", "mkdir new; echo 1 >new/a; echo 22 >new/b; mv new saved-$$")
    once = f"sh={replay.directory / 'save'} checkpoints=0.01 sleep=1.5"
    report = replay.misbehave(f"init {once} {once} {once} finish=0", "--checkpoint-period=1")
    names = [file["name"] for checkpoint in measured(report) for file in checkpoint["files"]]
    assert any(name.startswith("saved-") for name in names)


def test_without_inotify_the_files_are_unknown(replay):
    replay.forbid("inotify")
    report = stepping(replay, "rename 600", "--stop-after", "checkpoint")
    assert report["verdict"] == "pass"
    first = report["checkpoints"]["list"][0]
    assert (first["files"], first["seconds"], first["bytes"]) == (None, None, None)
    assert "inotify" in first["unknown_because"]
