"""Each row is a failure, with the words that the first three lines must hold and must not hold."""
import re
import shlex
import shutil
from dataclasses import dataclass

import pytest
from boinc_files import work_unit
from harness import BUILD, MISBEHAVE, ROOT, need, script

FAULTS = BUILD / "lib/libfaults.so"
FALSE_ADVICE = ["never attached", "--standalone", "--plain", "was not written", "Exiting"]


def line_of(marker):
    lines = (ROOT / "tests/helpers/faults.c").read_text().splitlines()
    return f"faults.c:{next(n for n, line in enumerate(lines, 1) if f'/* {marker} */' in line)}"


def call(function):
    return f"call={FAULTS}:fault_{function}"


def logs(*lines):
    return shlex.join(f"log={line}" for line in lines)


@dataclass
class Row:
    actions: str
    cause: str
    holds: list
    lacks: list
    options: str = ""


def gives_up(lines, holds, lacks):
    """The app writes these lines and exits, which spares the test the sleep of boinc_finish."""
    return Row(f"init {logs(*lines)} _exit=1", "exit-status", holds, lacks + FALSE_ADVICE)


def stalls(actions, holds, lacks):
    return Row(f"{actions}", "hang", holds, lacks, "--plain --stall-timeout 0.7")


REASONS = {
    "reason without the word error": Row(
        f"init {logs('cannot open libOpenCL.so')} finish=5",
        "finish-code",
        ["code 5", "cannot open libOpenCL.so"],
        ["called boinc_finish", *FALSE_ADVICE],
    ),
    "recovered error before the fatal one": gives_up(
        ["Error reading tuning.cfg", "Using defaults", "Error making the context (-6)"],
        ["Error making the context (-6)"],
        ["tuning.cfg"],
    ),
    "error that says it is retried": gives_up(
        ["Error opening the cache, retrying", "checksum mismatch in block 7"],
        ["checksum mismatch in block 7"],
        ["cache"],
    ),
    "old error and a reason in unknown words": gives_up(
        ["Error reading tuning.cfg", "Using defaults", "this unit is for version 3"],
        ["this unit is for version 3"],
        ["tuning.cfg"],
    ),
    "error long before the end": gives_up(
        ["Error 1 in the self-test", *[f"pass {n} of the sieve" for n in "abcdef"], "disk full"],
        ["disk full"],
        ["self-test"],
    ),
    "farewell after the reason": gives_up(
        ["Failed to map the star file", "Cleaning up...", "Exiting with code 1"],
        ["Failed to map the star file"],
        ["Cleaning up"],
    ),
    "each caller complains in turn": gives_up(
        ["[12:00:01][77][ERROR] Cannot open bank.txt!", "[12:00:01][77][ERROR] Search failed!"],
        ["Cannot open bank.txt", "Search failed"],
        ["12:00:01"],
    ),
    "help text after the reason": gives_up(
        ["unknown option --nthreads", "Usage: app [options]", "-e  stop on an error", "-h  help"],
        ["unknown option --nthreads", "Correct the app's arguments"],
        ["stop on an error", "-h  help"],
    ),
    "help text of a GPU app on a host without one": Row(
        f"init {logs('Usage: app [--device N]')} _exit=1",
        "exit-status",
        ["Usage: app", "Correct the app's arguments"],
        ["no GPU", "--cpu-as-gpu"],
        "--gpu-type ATI",
    ),
    "reason that goes on in a second line": gives_up(
        ["[WARN ] Not enough memory!", "------> It needs 2 GB."],
        ["Not enough memory! It needs 2 GB"],
        ["-->"],
    ),
    "long row of complaints": gives_up(
        ["Found 1 device", "Device 3 is out of range", *[f"Failed in step {s}" for s in "ABCD"]],
        ["Device 3 is out of range", "step D"],
        ["Found 1"],
    ),
    "file that is not there": gives_up(
        ["Opening stars.txt: No such file or directory"], ["stars.txt", "--input NAME=PATH"], []
    ),
    "backtrace below the reason": gives_up(
        ["Fortran runtime error: End of file", *[f"#{n}  0x7f{n} in ???" for n in range(7)]],
        ["End of file"],
        ["???"],
    ),
    "long clean-up after the reason": gives_up(
        ["Cannot allocate 4096 MB", *[f"Releasing buffer {name}" for name in "ABCDEF"]],
        ["Cannot allocate 4096 MB"],
        ["Releasing"],
    ),
    "compiler's message above the app's complaints": gives_up(
        ["a.cl:12:5: error: no type foo", "note one", "note two", "Failed to build the program"],
        ["a.cl:12:5: error: no type foo", "Failed to build"],
        ["note one"],
    ),
    "reason in a log of the app's own": Row(
        "init 'write=app.log:Error: bad parameters' _exit=2",
        "exit-status",
        ["app.log says: Error: bad parameters"],
        FALSE_ADVICE,
    ),
    "code 193 that is no crash": Row(
        f"init {logs('out of range')} finish=193", "finish-code", ["out of range"], ["crash"]
    ),
    "count of no errors": gives_up(
        ["self-test: 0 errors", "the licence has run out"], ["licence has run out"], ["self-test"]
    ),
    "reason on standard output": Row(
        "'print=cannot read the table' exit=2",
        "exit-status",
        ["status 2", "cannot read the table"],
        ["boinc_finish"],
        "--plain",
    ),
    "temporary exit": Row(
        f"init {logs('Failed to list the devices')} 'temporary-exit=no memory'",
        "temporary-exit",
        ["started again in 600 s", "no memory", "Failed to list the devices"],
        FALSE_ADVICE,
    ),
    "finish without a result": Row(
        f"init {logs('Cannot write the result: read-only')} finish=0",
        "missing-output",
        ["out was not written", "Cannot write the result"],
        ["crash"],
    ),
    "code 195 of an app that is no wrapper": Row(
        f"init {logs('validation failed')} _exit=195",
        "exit-status",
        ["195", "validation failed"],
        ["child"],
    ),
    "code that only the client gives": Row(
        "init _exit=200", "exit-status", ["status 200"], ["deadline", *FALSE_ADVICE]
    ),
}

ENDS = {
    "program with no BOINC API": Row(
        "print=hello", "no-finish-file", ["without calling boinc_finish", "--plain"], ["attached"]
    ),
    "app with the API that just returns": Row(
        "init log=done", "no-finish-file", ["without calling boinc_finish"], FALSE_ADVICE
    ),
    "the same under gdb": Row(
        "init", "no-finish-file", ["without calling"], ["Inferior", "Thread"], "--tool gdb"
    ),
    "killed": Row(
        "init log=working raise=9",
        "killed",
        ["SIGKILL", "memory runs out"],
        ["working", *FALSE_ADVICE],
    ),
    "error code and then a hang": Row(
        f"init at-exit=deadlock {logs('bad input')} finish=7",
        "finish-code",
        ["code 7", "bad input"],
        ["HANG"],
        "--stall-timeout 0.7",
    ),
}

CRASHES = {
    "crash in a library": Row(
        f"init log=starting {call('null')}",
        "crash",
        [f"in libfaults.so (fault_null, {line_of('NULL_WRITE')})", "SIGSEGV"],
        ["libboinc", "libc.so", "starting", *FALSE_ADVICE],
    ),
    "crash in the C library": Row(
        f"init {call('in_libc')}", "crash", ["libfaults.so (fault_in_libc"], ["libc.so"]
    ),
    "crash in another thread": Row(
        f"init thread={call('null')}", "crash", ["libfaults.so"], ["misbehave (", *FALSE_ADVICE]
    ),
    "uncaught exception": Row(
        f"init {logs('Error in the cache', 'ignoring it')} {call('abort')}",
        "crash",
        ["SIGABRT", "std::length_error", "vector::reserve", "libfaults.so"],
        ["cache", "Stack trace", *FALSE_ADVICE],
    ),
    "damaged heap": Row(
        f"init {call('heap')}",
        "crash",
        ["memory had been damaged", "--tool valgrind"],
        ["crashed in", *FALSE_ADVICE],
    ),
    "abort under gdb, beside the API's thread": Row(
        f"init {call('abort')}",
        "crash",
        ["fault_abort", "vector::reserve"],
        ["boinc_sleep", "#"],
        "--tool gdb",
    ),
    "abort of a plain program under gdb": Row(
        call("abort"), "crash", ["vector::reserve"], ["#", "Thread"], "--plain --tool gdb"
    ),
    "crash long after a complaint": Row(
        f"init {logs('Error in the tuning file', 'Stage one', 'Stage two')} {call('null')}",
        "crash",
        ["libfaults.so"],
        ["tuning"],
    ),
    "crash after the app has got on": Row(
        f"init {logs('Error in the tuning file')} work=4.5 {call('null')}",
        "crash",
        ["libfaults.so"],
        ["tuning"],
    ),
    "handler of the app's own that exits": Row(
        f"init {logs('Caught signal 11, exiting')} _exit=1", "crash", ["SIGSEGV"], FALSE_ADVICE
    ),
    "crash of a child that the app survives": Row(
        "init 'sh=echo SIGSEGV: segmentation violation >&2' sleep=5 write=out:x finish=0",
        "crash",
        ["The app finished, but a process of it had crashed"],
        ["had to be ended"],
    ),
    "illegal instruction": Row(
        "init raise=4", "crash", ["SIGILL", "older processor"], ["libc.so", *FALSE_ADVICE]
    ),
    "crash that leaves no backtrace": Row(
        "init raise=8", "crash", ["SIGFPE", "rerun.sh --tool gdb"], [" in misbehave", *FALSE_ADVICE]
    ),
    "crash under gdb": Row(
        call("null"),
        "crash",
        ["SIGSEGV", "fault_null", line_of("NULL_WRITE")],
        ["--tool gdb"],
        "--plain --tool gdb",
    ),
    "crash under a tool that passes the status on": Row(
        f"init {call('null')}", "crash", ["libfaults.so"], ["strace exited"], "--tool strace"
    ),
    "crash in an exit handler": Row(
        f"init write=out:x at-exit={call('null')} finish=0",
        "crash-at-exit",
        ["libfaults.so", "after boinc_finish"],
        FALSE_ADVICE,
    ),
    "silent handler that deadlocks": Row(
        f"init {call('in_silent_handler')}",
        "crash",
        ["SIGSEGV", line_of("WRITE_UNDER_LOCK")],
        ["HANG", "take_held_lock ("],
    ),
    "handler that deadlocks after its banner": Row(
        f"init {call('in_loud_handler')}",
        "crash",
        ["SIGSEGV", "in libfaults.so"],
        ["HANG", "no progress"],
    ),
}

HANGS = {
    "two locks taken in opposite order": stalls(
        call("lock_order"), ["Deadlock", line_of("FIRST_SIDE"), line_of("SECOND_SIDE")], ["libc.so"]
    ),
    "the same away from the main thread": stalls(
        f"thread={call('lock_order')}", [line_of("FIRST_SIDE"), line_of("SECOND_SIDE")], ["join"]
    ),
    "lock taken twice": stalls("deadlock", ["a lock that it holds itself"], ["futex"]),
    "lock whose owner has ended": stalls(
        call("lock_owner_gone"), ["that thread is gone"], ["Deadlock"]
    ),
    "two semaphores": stalls(
        call("semaphores"), [line_of("CONSUMER"), line_of("PRODUCER")], ["holds"]
    ),
    "busy loop": stalls("log=starting spin", ["spins", "(spin, misbehave.c:"], ["starting"]),
    "long sleep after a fatal error": stalls(
        f"{logs('Error: base is too large.')} sleep", ["base is too large"], ["spins"]
    ),
    "blocked signal that is no crash": Row(
        f"init {call('none_with_blocked_signal')} sleep",
        "hang",
        ["no progress"],
        ["crash"],
        "--stall-timeout 6",
    ),
    "crash that our request to quit brings about": Row(
        f"init at-exit={call('abort')} sleep",
        "hang",
        ["no progress"],
        ["crash", "length_error"],
        "--stall-timeout 1.5 --tool strace",
    ),
    "slow but healthy": Row(
        f"init {logs('Error in the cache')} work",
        "timeout",
        ["still running", "--timeout none"],
        ["cache"],
        "--timeout 2",
    ),
    "stuck at the stop point": Row(
        f"init {logs('Error: no such device')} sleep",
        "no-progress",
        ["no progress", "no such device"],
        ["PASS"],
        "--stop-after 0.5",
    ),
}

ROWS = {**REASONS, **ENDS, **CRASHES, **HANGS}


def check_first_lines(done, cause, holds, lacks):
    print(done.stdout, done.stderr)
    first = "\n".join(done.stdout.splitlines()[:3])
    opening = {"hang": "HANG", "timeout": "TIME-OUT"}.get(cause, f"FAIL ({cause})")
    assert first.startswith(opening)
    assert re.search("^Next: ", first, re.M)
    assert [words for words in holds if words not in first] == []
    assert [words for words in lacks if words in first] == []


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS.keys())
def test_first_lines(replay, row):
    options = shlex.split(row.options)
    if "--tool" in options:
        need(options[-1])
    task = ["--app", MISBEHAVE, "--cmdline", row.actions, "--output", "out"]
    check_first_lines(replay.raw(*task, *options), row.cause, row.holds, row.lacks)


def test_the_table_has_at_least_40_failures():
    assert len(ROWS) >= 40


@pytest.mark.parametrize(
    "then, cause, holds, lacks",
    [
        ("", "hang", ["the app ended well", "the tool is at fault"], ["no progress"]),
        ("raise=11", "crash", ["SIGSEGV"], ["tool is at fault"]),
    ],
    ids=["after a good run", "after a crash"],
)
def test_tool_that_never_exits(replay, then, cause, holds, lacks):
    tool = replay.directory / "tool"
    tool.write_text('#!/bin/sh\n"$@"\nexec sleep 100\n')
    tool.chmod(0o755)
    task = ["--app", MISBEHAVE, "--cmdline", f"init write=out:x {then} finish=0", "--output", "out"]
    check_first_lines(replay.raw(*task, "--stall-timeout", "1.5", "--", tool), cause, holds, lacks)


@pytest.mark.parametrize(
    "says, holds, lacks",
    [
        ("cat in", ["read the link file in as data", "--copy-inputs"], []),
        ("echo bad header", ["bad header", "may have read the link", "--copy-inputs"], []),
        ("echo cannot read bank: No such file", ["bank"], ["link"]),
        ("echo no OpenCL device", ["no OpenCL device"], ["link"]),
    ],
)
def test_link_that_was_not_followed(replay, says, holds, lacks):
    actions = f"init resolve=in 'sh={says} >&2' _exit=3"
    done = replay.raw("--wu", work_unit(replay.directory / "wu", actions))
    print(done.stdout)
    assert [words for words in holds if words not in done.stdout] == []
    assert [words for words in lacks if words in done.stdout] == []


def test_crash_in_a_driver_says_so(replay):
    driver = shutil.copy(FAULTS, replay.directory / "libamdocl64.so")
    report = replay.misbehave(f"init call={driver}:fault_null")
    assert "in the GPU driver libamdocl64.so" in report["summary"]
    assert report["crash"] == {
        "signal": "SIGSEGV",
        "module": "libamdocl64.so",
        "function": "fault_null",
        "source": line_of("NULL_WRITE"),
    }


def test_suggested_command_runs_and_finds_the_place(replay):
    need("gdb")
    report = replay.misbehave(call("null"), "--plain")
    done = replay.shell("sh", "-c", report["next_step"].split(": ")[1])
    assert line_of("NULL_WRITE") in done.stdout.splitlines()[0]


def test_checks_are_listed_on_request_without_those_that_only_follow(replay):
    task = ["--app", MISBEHAVE, "--cmdline", "init raise=11", "--output", "out"]
    assert "app-started" not in replay.raw(*task).stdout
    listed = replay.raw(*task, "--verbose").stdout
    assert re.findall(r"^  FAILED  (\S+)", listed, re.M) == ["no-crash"]
    assert replay.run(*task).check("output:out")["consequence"] is True


def test_failures_that_do_not_follow_from_each_other_are_all_shown(replay):
    task = ["--app", MISBEHAVE, "--cmdline", "", "--plain", "--output", "a", "--output", "b"]
    assert "Also, the output b was not written" in replay.raw(*task).stdout


@pytest.mark.parametrize("name", ["rsc_memory_bound", "rsc_disk_bound"])
@pytest.mark.parametrize("bound, is_passed", [(5, True), (5e12, False)])
def test_bound_that_was_passed_is_named(replay, name, bound, is_passed):
    saved = work_unit(replay.directory / "wu", "write=out:x", workunit=f"<{name}>{bound}</{name}>")
    assert (name in replay.raw("--wu", saved, "--plain").stdout) == is_passed


@pytest.mark.parametrize("text, words", [("", "is empty"), ("<html>404", "is a web page")])
def test_input_that_is_no_data_is_named_only_beside_a_failure(replay, text, words):
    (replay.directory / "stars").write_text(text)
    task = ["--app", MISBEHAVE, "--plain", "--input", "in=stars", "--cmdline"]
    assert f"the input in {words}" in replay.raw(*task, "exit=1").stdout
    assert words not in replay.raw(*task, "exit=0").stdout


def test_tool_that_crashes_after_a_good_run(replay):
    tool = script(replay.directory / "valgrind", 'for app; do :; done; "$app"; kill -SEGV $$')
    app = script(
        replay.directory / "app", "echo hi >stderr.txt; echo 0 >boinc_finish_called; sleep 0.3"
    )
    done = replay.raw("--standalone", "--app", app, "--cmdline", "", "--", tool)
    check_first_lines(done, "missing-report", ["valgrind itself crashed"], ["Also", "app crashed"])


def test_link_that_a_passing_app_never_followed_is_a_warning(replay):
    saved = work_unit(replay.directory / "wu", "init resolve=in write=out:x finish=0")
    assert "warning the link file in was opened" in replay.raw("--wu", saved).stdout


def test_disk_space_that_was_given_back_counts_towards_the_bound(replay):
    actions = "'sh=head -c 2000000 /dev/zero >big; sleep 1.5; rm big' write=out:x"
    saved = work_unit(
        replay.directory / "wu", actions, workunit="<rsc_disk_bound>1e6</rsc_disk_bound>"
    )
    assert replay.run("--wu", saved, "--plain").warns("the task used 1.9 MB of disk")
