"""However a run ends, the app must stop first, the tool's report stay, and no process be left."""
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from boinc_files import DataDirectory
from harness import BUILD, FAKE_TOOL, MISBEHAVE, PASS, need, script, skip_unless_in_ci, wait_until

PARANOID = "/proc/sys/kernel/perf_event_paranoid"
RESISTS_STOPPING = "daemon=deadlock ignore-term init critical log=up sleep"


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
    assert report.outcome == ("error", "interrupted")
    assert report.check("tool-report")["ok"]


@pytest.mark.parametrize("tool", [[], ["strace", "-f"], ["gdb", "-batch"], ["perf", "stat"]])
def test_nothing_outlives_a_killed_harness(replay, tool):
    if tool:
        need(tool[0])
    process = started(
        replay, RESISTS_STOPPING, *(["--", *tool] if tool else []), start_new_session=True
    )
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    wait_until(lambda: not replay.processes())
    assert replay.run("run", command="check")["verdict"] == "error"


def test_killed_harness_still_lets_the_tool_write(replay):
    replay.env["FAKE_TOOL"] = "slow-report=2"
    process = started(replay, RESISTS_STOPPING, "--", replay.fake("rcprof"), "-t")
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
    process = started(replay, RESISTS_STOPPING, "--", FAKE_TOOL)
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


@pytest.mark.parametrize("tool, mode", [("gdb", ["--standalone"]), ("cuda-gdb", [])])
def test_stop_after_passes_where_a_debugger_turns_sigterm_into_a_kill(replay, tool, mode):
    need(tool)
    options = ["--output", "out", "--stop-after", "3", "--tool", tool, *mode]
    assert replay.misbehave("init grow-output", *options).outcome == ("pass", "stopped-early")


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
    assert report["verdict"] == "fail"
    assert report.check("tool-report")["ok"] is False


def plain_script(replay, body, *options):
    app = script(replay.directory / "app", body)
    return replay.run("--plain", "--app", app, "--output", "out", *options)


@pytest.mark.parametrize(
    "actions, stop",
    [("init work=0.3 deadlock", "1.5"), ("init fraction=0.02 checkpoints", "1%")],
)
def test_app_that_was_no_longer_advancing_does_not_pass(replay, actions, stop):
    report = replay.misbehave(actions, "--stop-after", stop)
    assert report.outcome == ("error", "no-evidence")
    assert "had not advanced" in report["summary"]


def test_stop_point_waits_longer_for_an_app_whose_progress_is_sparse(replay):
    report = plain_script(replay, "while sleep 3.5; do echo row >>out; done", "--stop-after", "4.2")
    assert report.outcome == ("pass", "stopped-early")


def test_app_that_hangs_as_it_quits_is_a_hang(replay):
    limits = ["--stop-after", "15%", "--stall-timeout", "2"]
    report = replay.misbehave("init at-exit=deadlock work", *limits)
    assert report.outcome == ("hang", "hang")
    assert "did not quit" in report["summary"]


@pytest.mark.parametrize(
    "trap, outcome",
    [
        ("-", ("pass", "stopped-early")),
        ("'exit 7'", ("error", "no-evidence")),
        ("''", ("error", "no-evidence")),
    ],
)
def test_plain_program_must_end_cleanly_at_the_stop_point(replay, trap, outcome):
    body = f"trap {trap} TERM; while sleep 0.05; do echo row >>out; done"
    assert plain_script(replay, body, "--stop-after", "0.2").outcome == outcome


def test_stop_without_a_checkpoint_and_its_resume_both_say_so(replay):
    stopped = replay.misbehave("init log=banner work", "--stop-after", "15%")
    assert stopped.warns("reported no checkpoint")
    resumed = replay.run("--wu", stopped.directory, "--resume", "--plain", "--cmdline", "")
    assert resumed.warns("--resume found no checkpoint")


def test_resumed_app_that_starts_again_and_sticks_does_not_pass(replay):
    saved = "<active_task><checkpoint_cpu_time>99</checkpoint_cpu_time>"
    saved += "<fraction_done>0.8</fraction_done></active_task>"
    data = DataDirectory(replay.directory / "boinc")
    data.add_task("t", "init fraction=0 sleep=1.3 fraction=0.1 deadlock")
    data.begin("t", {"state": "80\n", "boinc_task_state.xml": saved})
    report = replay.run("--wu", "t", "--resume", "--stop-after", "0.5")
    assert report.outcome == ("fail", "no-progress")
    assert report.warns("the checkpoint was made at 80.0 %")


@pytest.mark.parametrize(
    "child, tool, cause",
    [
        ("sleep 0.5; echo end >>out", [], "ok"),
        ("exec >>out; exec {} deadlock", [], "incomplete-output"),
        ("sleep 30; echo end >>out", [], "no-evidence"),
        ("sleep 30; echo end >>out", ["--", FAKE_TOOL], "no-evidence"),
        ("exec sleep 30 >>out", [], "ok"),
        ("exec {} deadlock", [], "ok"),
    ],
)
def test_result_is_whole_only_if_no_writer_was_killed(replay, child, tool, cause):
    report = plain_script(replay, f"echo start >out; ({child.format(MISBEHAVE)}) &", *tool)
    assert report["cause"] == cause


def test_write_after_a_boinc_app_s_end_is_waited_for_and_told(replay):
    body = "echo hi >&2; echo 0 >boinc_finish_called; (sleep 1; echo late >file) &"
    app = script(replay.directory / "app", body)
    report = replay.run("--standalone", "--app", app, "--cmdline", "", "--output", "file")
    assert report.result("file") == "late\n"
    assert report.warns("written after the app had exited")


@pytest.mark.parametrize("tool", ["strace", "ltrace"])
def test_limit_ends_a_detached_child_so_that_its_tracer_can_finish(replay, tool):
    need(tool)
    options = ["--plain", "--timeout", "1", "--tool", tool]
    report = replay.misbehave("ignore-term daemon=sleep _exit=0", *options)
    assert report.outcome == ("hang", "timeout")
    assert report.check("tool-report")["ok"]


def test_process_that_keeps_forking_is_ended(replay):
    report = replay.misbehave("daemon=hop sleep", "--plain", "--timeout", "0.3")
    assert report.outcome == ("hang", "timeout")
    assert not report.warns("could not be killed")


def validator_that_leaves_a_child(replay, rest):
    script(replay.directory / "check", f"(setsid sleep 200 &); {rest}")
    rule = replay.directory / "rule.json"
    rule.write_text('{"method": "validator", "command": "./check {expected} {actual}"}')
    return "compare", rule, rule, "--rule", rule


@pytest.mark.parametrize("old_kernel", [False, True])
def test_helper_command_leaves_no_child_and_is_not_held_up_by_one(replay, old_kernel):
    if old_kernel:
        replay.forbid("pidfd")
    assert replay.raw(*validator_that_leaves_a_child(replay, "exit 0")).returncode == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_helper_command_s_children_go_when_we_do(replay, number):
    process = replay.start(*validator_that_leaves_a_child(replay, "sleep 200"))
    wait_until(lambda: list(replay.processes().values()).count("sleep") == 2)
    process.send_signal(number)
    process.communicate()
    wait_until(lambda: not replay.processes())


@pytest.mark.parametrize(
    "actions, sign",
    [
        (f"init call={BUILD}/lib/libfaults.so:fault_none_computing", "its data kept changing"),
        (f"init child=call={BUILD}/lib/libfaults.so:fault_none_computing", "data kept changing"),
        ("init child=count-lines", "kept writing"),
        (f"init write=out:head call={BUILD}/lib/libfaults.so:fault_none_computing", "computing"),
        (f"init call={BUILD}/lib/libfaults.so:fault_none_searching", "it was computing"),
    ],
    ids=[
        "computing",
        "computing child",
        "logging child",
        "after a header",
        "computing in registers",
    ],
)
def test_app_that_works_in_silence_passes_at_the_stop_point(replay, actions, sign):
    if "searching" in actions and os.geteuid() and int(Path(PARANOID).read_text()) > 2:
        skip_unless_in_ci("Linux forbids sampling here")
    report = replay.misbehave(actions, "--stop-after", "1", "--output", "out")
    assert report.outcome == ("pass", "stopped-early")
    assert sign in report["summary"]
    assert report["app"]["estimated_seconds"] is None


@pytest.mark.parametrize(
    "actions, cause",
    [
        (f"init call={BUILD}/lib/libfaults.so:fault_counting_wait", "no-evidence"),
        (f"init call={BUILD}/lib/libfaults.so:fault_clock_wait", "no-evidence"),
        ("init count-lines", "no-progress"),
        (f"init work=1.2 call={BUILD}/lib/libfaults.so:fault_none_computing", "no-evidence"),
    ],
    ids=[
        "spinning",
        "reading the clock",
        "counting while idle",
        "computing after its reports have stopped",
    ],
)
def test_being_busy_is_no_sign_of_work(replay, actions, cause):
    assert replay.misbehave(actions, "--stop-after", "3", "--timeout", "8")["cause"] == cause


def test_stop_says_how_far_the_task_got_and_estimates_the_whole(replay):
    report = replay.misbehave("init work", "--stop-after", "25%")
    assert f"It got to {100 * report['app']['fraction_done']:.1f} %" in report["summary"]
    assert "the whole task would take about" in report["summary"]
    assert report["app"]["estimated_seconds"] > report["time"]["wall"]


def test_resumed_app_that_says_it_starts_over_gets_a_warning(replay):
    data = DataDirectory(replay.directory / "boinc")
    data.add_task("t", "'log=Checkpoint is damaged. Starting from scratch' write=out:x")
    data.begin("t", {"state": "80\n"})
    report = replay.run("--wu", "t", "--resume", "--plain")
    assert report.warns("the app started over, in spite of --resume; the log says: Checkpoint is")


@pytest.mark.parametrize(
    "actions",
    [
        "init 'sh=i=0; while sleep 0.2; do echo waiting for the GPU, $((i+=1)) s >&2; done'",
        "init 'sh=i=0; while sleep 0.2; do echo error in launch $((i+=1)) >&2; done'",
        "init checkpoints",
    ],
    ids=["waiting", "retrying", "checkpoints without files"],
)
def test_app_that_only_says_that_it_is_alive_does_not_pass(replay, actions):
    assert replay.misbehave(actions, "--stop-after", "1", "--timeout", "6")["verdict"] != "pass"


def test_resumed_app_that_first_repeats_its_checkpoint_and_then_starts_over(replay):
    saved = "<active_task><checkpoint_cpu_time>99</checkpoint_cpu_time>"
    saved += "<fraction_done>0.8</fraction_done></active_task>"
    data = DataDirectory(replay.directory / "boinc")
    data.add_task("t", "init fraction=0.8 sleep=2.2 fraction=0.1 sleep=2.2 _exit=1")
    data.begin("t", {"state": "80\n", "boinc_task_state.xml": saved})
    assert replay.run("--wu", "t", "--resume").warns("the app went on from 10.0 %")
