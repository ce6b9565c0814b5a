"""How a Folding@home core is started, watched and judged."""
import os
import shutil
import signal
import subprocess

import pytest
from folding_client import wudata
from harness import BIN, PASS, need, script, side_by_side

CORE = BIN / "folding-core"


def unit(replay, words, core=CORE):
    folder = replay.directory / "core"
    folder.mkdir(exist_ok=True)
    shutil.copy(core, folder / "FahCore_27")
    (replay.directory / "wudata_01.dat").write_bytes(wudata(words))
    return ["--app", folder / "FahCore_27", "--wu", "wudata_01.dat"]


def fold(replay, words, *options):
    return replay.run(*unit(replay, words), *options)


def unit_folder(report):
    (folder,) = (report.directory / "data/work").iterdir()
    return folder


def test_a_finished_unit_passes(replay):
    report = fold(replay, "startup=0.5 seconds=0.7")
    assert report.outcome == PASS
    assert report["mode"] == "folding"
    assert report["warnings"] == []
    assert "FINISHED_UNIT" in report.result("logfile_01.txt")
    assert (report.directory / "results/wuresults_01.dat").stat().st_size > 512


def test_the_core_starts_as_under_its_client(replay):
    facts = """printf '%s\\n' "$0" "$PWD" "$LD_LIBRARY_PATH" "$*" "$(cat /proc/$8/comm)"
cut -d' ' -f19,33,41 /proc/$$/stat
ls -- "$2"
"""
    core = script(replay.directory / "script", facts)
    report = replay.run(*unit(replay, "", core), "--client-priority")
    program, cwd, libraries, words, client, state, *files = report.result("stdout.txt").splitlines()
    assert program.startswith(f"{report.directory}/data/cores/")
    assert cwd == str(report.directory / "data/work")
    assert libraries == os.path.dirname(program)
    assert words.startswith(f"-dir {unit_folder(report).name} -suffix 01 -version 8.")
    assert client == "replay-guardian"
    ignored = 1 << signal.SIGHUP - 1 | 1 << signal.SIGPIPE - 1
    assert state == f"19 {ignored} {os.SCHED_IDLE}"
    assert files == ["wudata_01.dat"]


@pytest.mark.parametrize(
    "words, cause, text",
    [
        ("exit=0", "exit-status", "0 (FAILED_1): it failed, since a core that succeeds exits with"),
        ("no-result", "missing-output", "100 (FINISHED_UNIT), but left no result"),
        ("empty-result", "missing-output", "100 (FINISHED_UNIT), but left no result"),
        ("exit=1", "exit-status", "1 (FAILED_2)"),
        ("exit=99", "exit-status", "it could not start up"),
        ("exit=103", "exit-status", "its client had gone"),
        ("exit=110", "exit-status", "too old for this unit"),
        ("exit=114", "exit-status", "it gave the unit up as bad"),
        ("exit=119", "exit-status", "it ran out of memory"),
        ("exit=125", "exit-status", "it could not set the GPU up"),
        ("exit=127", "exit-status", "the unit had stalled"),
        ("exit=42", "exit-status", "42, which its client does not know"),
        ("exit=98 exit-at=0", "temporary-exit", "it asked to be started again"),
        ("exit=102 exit-at=0", "temporary-exit", "it was interrupted"),
        ("crash-at=50", "crash", "SIGSEGV"),
    ],
)
def test_each_kind_of_exit_fails_in_its_own_words(replay, words, cause, text):
    report = fold(replay, words)
    assert report.outcome == ("fail", cause)
    assert text in report["summary"]


def test_the_reason_is_quoted_from_the_log(replay):
    report = fold(replay, "exit=114 exit-at=30 log=ERROR:114: Particle coordinate is NaN")
    assert report["summary"].endswith("the log says: ERROR:114: Particle coordinate is NaN.")


def test_127_with_no_log_is_no_stall(replay):
    core = script(replay.directory / "script", "echo 'cannot open libx.so' >&2; exit 127")
    summary = replay.run(*unit(replay, "", core))["summary"]
    assert "as when a library is missing; the log says: cannot open libx.so" in summary


def test_100_does_not_pass_against_the_log(replay):
    body = """echo result > "$2/wuresults_01.dat"
echo 'Folding@home Core Shutdown: BAD_WORK_UNIT' > "$2/logfile_01.txt"
exit 100"""
    report = replay.run(*unit(replay, "", script(replay.directory / "script", body)))
    assert report.outcome == ("fail", "exit-status")


def test_a_core_that_asks_for_a_restart_goes_on_with_a_new_log(replay):
    report = fold(replay, "exit=98 exit-at=50 once")
    assert report.outcome == PASS
    assert report.warns("exited with status 98 (CORE_RESTART) and was restarted 1 time")
    assert len(list(unit_folder(report).glob("logfile_01-*.txt"))) == 1


FINISH = """echo result > wuresults_01.dat
echo 'Folding@home Core Shutdown: FINISHED_UNIT' >> logfile_01.txt
exit 100
"""


def scripted(replay, body):
    """The script runs in the unit's folder. $n counts its earlier starts, and `at P` reports."""
    head = f"""cd "./$2"
n=$(cat {replay.directory}/starts 2>/dev/null || echo 0)
echo $((n + 1)) > {replay.directory}/starts
log() {{ printf '%s\\n' "$@" >> logfile_01.txt; }}
at() {{ printf "'\\0\\0\\0%80sd\\0\\0\\0\\\\$(printf %o $1)\\0\\0\\0" > wuinfo_01.dat; }}
log '*** Log Started 2026-01-02T03:04:05Z ***'
"""
    return unit(replay, "", script(replay.directory / "script", head + body))


def test_the_reason_is_picked_from_a_report_of_gromacs(replay):
    lines = ["Program GROMACS, VERSION 5", "Source code file: a.c, line: 1", "", "Fatal error:"]
    lines += ["There is no domain decomposition for 20 ranks", "Change the number", "Look in it"]
    report = "".join(f"log 'ERROR:{line}'\n" for line in lines)
    body = report + "log 'WARNING:Unexpected exit from science code'; exit 114"
    summary = replay.run(*scripted(replay, body))["summary"]
    assert summary.endswith("says: " + " / ".join(f"ERROR:{line}" for line in lines[4:]) + ".")


def test_trouble_that_a_core_got_over_is_told(replay):
    body = """[ $n = 0 ] && log 'ERROR:98: Particle coordinate is NaN' && exit 98
log 'Failed to create CUDA context:' 'No PTX' 'Bad State detected...' 'Too fast'
"""
    report = replay.run(*scripted(replay, body + FINISH))
    assert report.outcome == PASS
    assert report.warns("restarted 1 time; the log says: ERROR:98: Particle coordinate is NaN")
    assert report.warns("(1 time); the log says: Failed to create CUDA context: / No PTX")
    assert report.warns("back to a checkpoint (1 time)")


def test_the_tenth_quick_restart_fails_as_under_the_client(replay):
    report = replay.run(*scripted(replay, "at $((n + 1)); [ $n -lt 10 ] && exit 98\n" + FINISH))
    assert report.outcome == ("fail", "temporary-exit")
    assert report.warns("restarted 9 times")


def test_a_checkpoint_at_the_same_step_is_no_reason_to_restart(replay):
    body = "log 'Checkpoint completed at step 0'; at 0; exit 102"
    assert replay.run(*scripted(replay, body)).warns("restarted 3 times")


def test_the_end_of_an_earlier_start_does_not_pass_a_prepared_unit(replay):
    replay.json("prepare", *scripted(replay, "[ $n = 0 ] || exit 1\n" + FINISH), "--out", "made")
    for _ in range(2):
        subprocess.run(replay.directory / "made/rerun.sh", env=replay.env)
    assert replay.run("made", command="check").outcome == ("error", "no-evidence")


@pytest.mark.parametrize("failing, status", [(0, 0), (1, 114)])
def test_no_pass_of_a_tool_hides_the_failure_of_another(replay, failing, status):
    task = scripted(replay, f"sleep 0.3; [ $n = {failing} ] && exit {status}\n" + FINISH)
    tool = script(replay.directory / "twice", '"$@"; "$@"; exit 0')
    assert f"status {status} (" in replay.run(*task, "--", tool)["summary"]


def test_findings_fail_though_the_tool_passes_100_on(replay):
    body = """while [ "${1#-}" != "$1" ]; do [ "$1" = --log-file ] && log=$2; shift 2; done
echo '========= ERROR SUMMARY: 2 errors' > "$log"
"$@"
exit"""
    tool = script(replay.directory / "compute-sanitizer", body)
    report = fold(replay, "", "--", tool, "--error-exitcode", "99")
    assert report.outcome == ("fail", "tool-failed")


def test_a_core_without_a_unit_is_pointed_out(replay):
    report = replay.run(*unit(replay, "")[:2], "--cmdline", "-dir 00 -suffix 01")
    assert "--wu PATH/wudata_01.dat" in report["next_step"]


def a_core_is_not_blamed_between_two_reports(replay):
    stopped = fold(replay, "startup=60", "--stop-after", "1")
    assert stopped.outcome == ("error", "no-evidence")
    assert "only slow" in fold(replay, "startup=60", "--timeout", "4")["next_step"]


def a_reason_in_the_log_of_a_later_start_is_found(replay):
    body = """[ $n = 1 ] && log 'ERROR:114: Forces are blowing up' && exit 114
log "$(seq -f 'Step %g' 100)"
for p in 1 2 3 4; do at $p; sleep 1.1; done
exit 98"""
    assert "Forces are blowing up" in replay.run(*scripted(replay, body))["summary"]


def test_a_hang_is_found_at_its_percentage_though_the_log_grows(replay):
    report = fold(replay, "hang-at=40 chatter", "--stall-timeout", "2")
    assert report.outcome == ("hang", "hang")
    assert report["summary"].count("at 40.0 %") == 1
    assert "out of" not in report["summary"]


def test_progress_for_another_type_of_core_is_ignored(replay):
    assert fold(replay, "progress-type=34").warns("no progress that its client would accept")


def test_plain_keeps_its_meaning(replay):
    core = script(replay.directory / "script", "exit 0")
    assert replay.run(*unit(replay, "", core), "--plain").outcome == PASS


@pytest.mark.parametrize("tool", ["gdb", "strace"])
@pytest.mark.parametrize("words, verdict", [("", "pass"), ("exit=0", "fail"), ("exit=114", "fail")])
def test_a_tool_changes_no_verdict(replay, tool, words, verdict):
    need(tool)
    report = fold(replay, words, "--tool", tool)
    assert (report["verdict"] == "pass") == (verdict == "pass")


@pytest.mark.parametrize(
    "words, verdict", [("", "pass"), ("exit=114", "fail"), ("exit=0", "error")]
)
def test_a_prepared_unit_is_judged_by_its_log(replay, words, verdict):
    replay.json("prepare", *unit(replay, words), "--out", "prepared")
    subprocess.run(replay.directory / "prepared/rerun.sh", env=replay.env)
    assert replay.run("prepared", command="check")["verdict"] == verdict


def test_bisect_finds_the_variable_that_breaks_a_core(replay):
    core = script(replay.directory / "script", f'[ -z "$BAD" ] || exit 0\nexec {CORE} "$@"')
    answer = replay.json("bisect", *unit(replay, "", core), "--env", "BAD=1", "--env", "GOOD=1")
    assert answer["culprit"] == ["BAD=1"]


def a_stopped_core_is_interrupted_late_enough_and_resumes(replay):
    first = fold(replay, "seconds=15", "--stop-after", "1", "--out", "first")
    assert first.outcome == ("pass", "stopped-early")
    assert "Caught signal SIGINT" in first.result("logfile_01.txt")
    assert first["time"]["wall"] >= 5
    second = replay.run("--wu", "first", "--resume")
    assert second.outcome == PASS
    assert "(0%)" not in second.result("logfile_01.txt")


def disturbed(replay, status, words, *disturbances):
    options = [f"--disturb={what}" for what in disturbances]
    task = unit(replay, f"seconds=12 {words}")
    (scenario,) = replay.json("stress", *task, "--scenario=kill", *options, status=status)[
        "scenarios"
    ]
    return scenario


def a_sound_core_goes_on_after_a_quit_and_without_its_client(replay):
    assert disturbed(replay, 0, "", "quit=0@45%", "client-gone@70%")["restarts"] == 2


def a_core_that_starts_over_is_found(replay):
    assert disturbed(replay, 1, "ignore-checkpoint", "kill=0@55%")["cause"] == "started-over"


def a_core_that_leaves_with_0_has_failed(replay):
    assert "FAILED_1" in disturbed(replay, 1, "signal-exit=0", "quit=0@45%")["summary"]


def a_core_with_varying_results_is_not_blamed_for_them(replay):
    task = unit(replay, "unrepeatable")
    (scenario,) = replay.json("stress", *task, "--scenario=repeat", status=125)["scenarios"]
    assert "its values differ from run to run" in scenario["summary"]


def a_torn_checkpoint_is_found_though_results_vary(replay):
    words = "seconds=3 unrepeatable checkpoint-in-place=0.1 checkpoint-every=25"
    scenario = disturbed(replay, 1, words, "kill@0:create:01/checkpoint")
    assert "BAD_FRAME_CHECKSUM" in scenario["summary"]


CHECKS = (
    a_core_is_not_blamed_between_two_reports,
    a_reason_in_the_log_of_a_later_start_is_found,
    a_core_with_varying_results_is_not_blamed_for_them,
    a_torn_checkpoint_is_found_though_results_vary,
    a_stopped_core_is_interrupted_late_enough_and_resumes,
    a_sound_core_goes_on_after_a_quit_and_without_its_client,
    a_core_that_starts_over_is_found,
    a_core_that_leaves_with_0_has_failed,
)


def test_slow_cases_side_by_side(tmp_path):
    side_by_side(tmp_path, CHECKS)
