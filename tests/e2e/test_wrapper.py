"""BOINC's wrapper: its job, its children's files and environment, and what became of a child."""
import os
from pathlib import Path

import pytest
from boinc_files import ref, work_unit
from harness import PASS, ROOT, script

WRAPPER = Path(os.environ.get("BOINC_WRAPPER", ROOT / "tests/helpers/standin_wrapper.py"))
TO_OUT = "<stdout_filename>out</stdout_filename>"
OWN_LOGS = "<stdout_filename>o.txt</stdout_filename><stderr_filename>e.txt</stderr_filename>"


def task(inside="", application="worker"):
    return f"<task><application>{application}</application>{inside}</task>\n"


def wrapped(replay, tasks, *options):
    (replay.directory / "job.xml").write_text(f"<job_desc>\n{tasks}</job_desc>\n")
    return replay.run("--app", WRAPPER, "--standalone", *options)


def test_a_bare_wrapper_finds_its_children_and_their_files(replay):
    script(replay.directory / "worker", 'cat - "${1#--table=}" "$2" && ! test -e state')
    for name in ("typed", "table", "shared", "state", "unrelated"):
        (replay.directory / name).write_text(f"{name}\n")
    job = task(
        "<command_line>--table=table $PROJECT_DIR/shared state</command_line>"
        "<stdin_filename>input</stdin_filename><checkpoint_filename>state</checkpoint_filename>"
        f"{TO_OUT}"
    )
    report = wrapped(replay, job, "--wu", "typed", "--output", "out")
    assert report.outcome == PASS
    assert report.result("out") == "typed\ntable\nshared\n"
    assert not list(report.directory.rglob("unrelated"))


FAILURES = {
    "status": (
        task(),
        "echo cannot open a.bin >&2; echo Exiting... >&2; exit 3",
        "child worker exited with status 3; stderr.txt says: cannot open a.bin.",
    ),
    "signal": (task(), "kill -SEGV $$", "child worker crashed with SIGSEGV."),
    "status that looks like a signal": (task(), "exit 11", "child worker exited with status 11."),
    "own log": (task(OWN_LOGS), "echo bad header >&2; exit 1", "e.txt says: bad header."),
    "printed": (task(OWN_LOGS), "echo ERROR: no licence; exit 1", "o.txt says: ERROR: no licence."),
    "second step": (
        task("<command_line>0</command_line>") + task("<command_line>2</command_line>"),
        '[ "$1" = 0 ] && echo error: survived >&2; exit "$1"',
        "child worker (step 2 of 2) exited with status 2.",
    ),
    "time limit": (
        task("<time_limit>1</time_limit>"),
        "exec sleep 30",
        "killed its child worker at its time limit of 1 s",
    ),
    "absent": (task(application="other"), "", "did not find its child other."),
    "unclosed": ("<task>", "", "cannot read job.xml: a <task> has no </task>."),
}


@pytest.mark.parametrize("tasks, body, words", FAILURES.values(), ids=FAILURES)
def test_the_summary_begins_with_the_child(replay, tasks, body, words):
    script(replay.directory / "worker", body)
    report = wrapped(replay, tasks, "--output", "result")
    assert report["verdict"] == "fail"
    assert report["summary"].startswith("The wrapper")
    assert words in report["summary"]


@pytest.mark.parametrize(
    "text, why",
    [(b"#!/bin/sh\r\n", "Windows line ends"), (b"#!/no/such/shell\n", "/no/such/shell")],
)
def test_a_child_that_cannot_be_executed(replay, text, why):
    (replay.directory / "worker").write_bytes(text)
    summary = wrapped(replay, task(OWN_LOGS))["summary"]
    assert "worker could not be executed" in summary
    assert why in summary


def test_a_log_outside_the_run_is_not_quoted(replay):
    private = replay.directory / "private.txt"
    private.write_text("error: private words\n")
    script(replay.directory / "worker", "exit 1")
    report = wrapped(replay, task(f"<stderr_filename>{private}</stderr_filename>"))
    assert "exited with status 1" in report["summary"]
    assert "private words" not in report["summary"]


def test_our_variables_reach_a_child_with_setenv_and_the_job_is_saved_unchanged(replay):
    script(replay.directory / "worker", "exec /usr/bin/env")
    own = "<setenv>A=1</setenv><!-- <setenv>C=3</setenv> --><setenv>B=2</setenv>"
    job = task(f"{own}{TO_OUT}<setenv>LD_LIBRARY_PATH=/job</setenv>")
    ours = ["--env", "B=a&<b>", "--env", "LD_LIBRARY_PATH=/mine"]
    report = wrapped(replay, job, "--output", "out", *ours)
    assert report.outcome == PASS
    seen = [line for line in report.result("out").splitlines() if not line.startswith("PWD=")]
    assert sorted(seen) == ["A=1", "B=a&<b>", "LD_LIBRARY_PATH=/job:/mine"]
    replay.json("capture", "--wu", report.directory, "--checkpoint", "--out", "saved")
    (saved,) = (replay.directory / "saved").rglob("job*")
    assert saved.read_text() == (replay.directory / "job.xml").read_text()


def test_a_child_with_setenv_loses_what_it_would_under_the_client(replay):
    script(replay.directory / "worker", 'echo "[$LD_LIBRARY_PATH] [$HOME] [$B]"')
    report = wrapped(replay, task(f"<setenv>A=1</setenv>{TO_OUT}"), "--output=out", "--env=B=2")
    assert report.result("out") == "[] [] [2]\n"


def test_a_tool_whose_injection_is_lost_is_named(replay):
    script(replay.directory / "worker", "sleep 0.3")
    tool = ["--", "/usr/bin/env", "LD_PRELOAD=libm.so.6"]
    assert wrapped(replay, task("<setenv>A=1</setenv>"), *tool).warns("hides LD_PRELOAD")
    assert not wrapped(replay, task(), *tool).warns("LD_PRELOAD")


def test_an_input_called_job_xml_makes_no_wrapper(replay):
    unit = work_unit(replay.directory / "wu", "exit=195", workunit=ref("settings", "job.xml"))
    (unit / "files/settings").write_text("<job><size>3</size></job>\n")
    assert "child" not in replay.run("--wu", unit)["summary"]
