"""However a run ends, the app goes first, the tool's report is kept, and nothing is left."""
import os
import signal
import subprocess
import time

import pytest
from boinc_files import DataDirectory
from harness import FAKE_TOOL, MISBEHAVE, PASS, need, wait_until

STUBBORN = "daemon=deadlock ignore-term init critical log=up sleep"


def started(replay, actions, *arguments, **options):
    process = replay.start(
        "--json", "--app", MISBEHAVE, "--cmdline", actions, "--out", "run", *arguments, **options
    )
    replay.wait_for_log("run", "up")
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupt_keeps_the_report(replay, number):
    process = started(replay, "init log=up work", "--", replay.fake("rcprof"), "-t")
    process.send_signal(number)
    report = replay.report_of(replay.finish(process))
    assert report.outcome == ("error", "interrupted") and report.check("tool-report")["ok"]


@pytest.mark.parametrize("tool", [[], ["strace", "-f"], ["gdb", "-batch"], ["perf", "stat"]])
def test_nothing_outlives_a_killed_harness(replay, tool):
    if tool:
        need(tool[0])
    process = started(replay, STUBBORN, *(["--", *tool] if tool else []), start_new_session=True)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    wait_until(lambda: not replay.processes())
    assert replay.run("run", command="check")["verdict"] == "error"


def test_killed_harness_still_lets_the_tool_write(replay):
    replay.env["FAKE_TOOL"] = "slow-report=2"
    process = started(replay, STUBBORN, "--", replay.fake("rcprof"), "-t")
    process.kill()
    process.communicate()
    wait_until(lambda: not replay.processes())
    assert (replay.directory / "run/tool/report.atp").read_text().endswith("a fake report\n")


def test_killed_harness_leaves_no_system_v_segment(replay):
    DataDirectory(replay.directory / "boinc", api="5.10").add_task("t", "init log=up sleep")
    process = replay.start("--wu", "t", "--out", "run")
    replay.wait_for_log("run", "up")
    text = (replay.directory / "run/data/slots/0/init_data.xml").read_text()
    key = f"{int(text.split('<shm_key>')[1].split('<')[0]):#010x}"
    assert key in subprocess.check_output(["ipcs", "-m"], text=True)
    process.kill()
    process.communicate()
    wait_until(lambda: not replay.processes())
    assert key not in subprocess.check_output(["ipcs", "-m"], text=True)


def test_killed_guardian_is_an_error(replay):
    process = started(replay, STUBBORN, "--", FAKE_TOOL)
    os.kill(replay.pid_of("replay-guardian"), signal.SIGKILL)
    assert replay.report_of(replay.finish(process)).outcome == ("error", "system-error")


def test_timeout_ends_a_healthy_run_and_keeps_the_report(replay):
    report = replay.misbehave(
        "init work", "--timeout", "2", "--", need("strace"), "-e", "trace=exit_group"
    )
    assert report.outcome == ("hang", "timeout")
    assert "exit_group(0)" in (report.directory / "tool/strace.log").read_text()


@pytest.mark.parametrize(
    "actions, cause",
    [
        ("init work", "stopped-early"),
        ("init log=banner sleep", "no-progress"),
        ("init copy=/bin/true:kernel.cache sleep", "no-progress"),
        ("sleep", "not-attached"),
        ("init work=1.5 finish=3", "finish-code"),
        ("init finish=0", "ok"),
    ],
)
def test_stop_after_needs_progress(replay, actions, cause):
    assert replay.misbehave(actions, "--stop-after", "2.5")["cause"] == cause


def test_stop_after_needs_the_report(replay):
    replay.env["FAKE_TOOL"] = "no-report"
    report = replay.misbehave("init work", "--stop-after", "5%", "--", replay.fake("rcprof"))
    assert report.outcome == ("fail", "missing-report")


def test_time_while_the_harness_is_stopped_does_not_count(replay):
    process = started(replay, "init log=up sleep=7 finish=0", "--stall-timeout", "4")
    process.send_signal(signal.SIGSTOP)
    time.sleep(6)
    process.send_signal(signal.SIGCONT)
    assert replay.report_of(replay.finish(process)).outcome == PASS


def test_child_s_finish_line_does_not_end_the_running_phase(replay):
    report = replay.misbehave("init 'log=called boinc_finish(0)' work", "--stop-after", "2")
    assert report.outcome == ("pass", "stopped-early")


def test_report_whose_writer_died_unnoticed_does_not_pass(replay):
    process = started(replay, "init log=up sleep=1 finish=0", "--", need("heaptrack"))
    os.kill(replay.pid_of("heaptrack_inter"), signal.SIGKILL)
    report = replay.report_of(replay.finish(process))
    assert report["verdict"] == "fail" and report.check("tool-report")["ok"] is False
