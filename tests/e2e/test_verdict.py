"""Nothing may pass without evidence, and each failure has its own cause."""
import gzip
import shutil

import pytest
from boinc_files import DataDirectory
from harness import FAKE_TOOL, GOOD, MISBEHAVE, PASS, need, script

AT_EXIT = "init write=out:result at-exit=raise={} finish=0"
GDB = ["gdb", "--batch", "-ex", "run"]

FAILURES = {
    "tool is true": (GOOD, ["true"], "app-not-started"),
    "no finish file": ("init log=hello write=out:x", [], "no-finish-file"),
    "no finish file under a tool": ("init log=hello write=out:x", ["strace"], "no-finish-file"),
    "low byte of the code is 0": ("init write=out:x finish=256", [], "finish-code"),
    "negative code": ("init write=out:x finish=-108", GDB, "finish-code"),
    "temporary exit": ("init write=out:x temporary-exit=busy", [], "temporary-exit"),
    "temporary exit with no reason": ("init write=out:x temporary-exit", [], "temporary-exit"),
    "exit status": ("init write=out:x exit=3", [], "exit-status"),
    "crash": ("init write=out:x raise=11", [], "crash"),
    "crash before init": ("raise=11", [], "crash"),
    "crash under gdb": ("init write=out:x raise=11", GDB, "crash"),
    "crash under ltrace": ("init write=out:x raise=11", ["ltrace", "-f"], "crash"),
    "killed": ("init write=out:x raise=9", [], "killed"),
    "crash at exit": (AT_EXIT.format(11), [], "crash-at-exit"),
    "crash at exit under gdb": (AT_EXIT.format(11), GDB, "crash-at-exit"),
    "uncaught crash at exit under ltrace": (AT_EXIT.format(8), ["ltrace"], "crash-at-exit"),
    "other status at exit": ("init write=out:x at-exit=exit=5 finish=0", [], "exit-status"),
    "missing output": ("init finish=0", [], "missing-output"),
}


@pytest.mark.parametrize("old_kernel", [False, True])
@pytest.mark.parametrize("case", FAILURES)
def test_failure_has_its_cause(replay, case, old_kernel):
    actions, tool, cause = FAILURES[case]
    if old_kernel:
        replay.forbid("pidfd")
    if tool:
        need(tool[0])
    report = replay.misbehave(actions, "--output", "out", *(["--", *tool] if tool else []))
    assert report.outcome == ("fail", cause)


def test_pass_names_its_evidence_and_counts_error_lines(replay):
    report = replay.misbehave("init log=Error:one log=ERROR:two " + GOOD[5:], "--output", "out")
    assert report.outcome == PASS
    names = "app-started stderr-written attached finished exit-status no-crash output:out"
    assert [(c["name"], c["ok"]) for c in report["checks"]] == [(n, True) for n in names.split()]
    assert report.warns('2 lines with "error"')
    assert report.result("out") == "result\n"
    assert report["gpu"]["used"] is False


def test_exit_codes_are_decoded(replay):
    assert "205 (out of memory)" in replay.misbehave("init exit=205")["summary"]


def test_task_without_result_passes_with_a_warning(replay):
    report = replay.misbehave("init finish=0")
    assert report.outcome == PASS
    assert report.warns("no result was checked")


def test_tool_that_forges_the_files_does_not_pass(replay):
    forger = script(
        replay.directory / "forger", "echo 0 >boinc_finish_called; echo hi >stderr.txt; echo x >out"
    )
    report = replay.misbehave(GOOD, "--standalone", "--output", "out", "--", forger)
    assert report.outcome == ("fail", "app-not-started")


@pytest.mark.parametrize(
    "body, options, cause",
    [
        ("echo 0 >boinc_finish_called", ["--standalone"], "no-stderr"),
        ("echo 0 >boinc_finish_called; echo hi >&2", [], "not-attached"),
        ("echo 0 >boinc_finish_called; echo hi >&2; : >boinc_mmap_file", [], "not-attached"),
        ("echo 0 >boinc_finish_called; echo hi >&2", ["--standalone"], "ok"),
        (": >boinc_finish_called; echo hi >&2", ["--standalone"], "ok"),
        (
            ": >boinc_finish_called; echo 'called boinc_finish(256)' >&2",
            ["--standalone"],
            "finish-code",
        ),
        ("echo what >boinc_finish_called; echo hi >&2", ["--standalone"], "no-evidence"),
    ],
)
def test_each_piece_of_evidence_is_needed(replay, body, options, cause):
    app = script(replay.directory / "app", body)
    assert replay.run("--app", app, "--cmdline", "", *options)["cause"] == cause


def test_standalone_has_no_shared_memory(replay):
    report = replay.misbehave(GOOD, "--standalone")
    assert report.outcome == PASS
    assert "standalone mode" in report.result("stderr.txt")


def test_restart_is_a_warning(replay):
    report = replay.misbehave("init once=mark:exit=0 finish=0")
    assert report.outcome == PASS
    assert report.warns("restarted 1 time")


def test_three_futile_restarts_fail(replay):
    report = replay.misbehave("init log=started")
    assert report.outcome == ("fail", "no-finish-file")
    assert report.result("stderr.txt").count("started") == 4


def test_restarts_that_checkpoint_are_not_futile(replay):
    exits = " ".join(f"once=mark{n}:exit=0" for n in range(4))
    report = replay.misbehave(f"init checkpoints=0.2 sleep=1.1 {exits} finish=0")
    assert report.outcome == PASS
    assert report["app"]["restarts"] == 4
    assert float(report.init_data("wu_cpu_time")) > 0


@pytest.mark.parametrize(
    "app, output, actions, cause",
    [
        ("science", "<max_nbytes>3</max_nbytes>", "write=out:four", "output-too-large"),
        ("science", "", "write=out:x", "output-too-large"),
        (
            "einsteinbinary_BRP4G",
            "<max_nbytes>99</max_nbytes>",
            "write=out:rows",
            "incomplete-output",
        ),
        ("einsteinbinary_BRP7", "<max_nbytes>99</max_nbytes>", "write=out:%DONE%", "ok"),
        ("period_search", "<max_nbytes>99</max_nbytes>", "write=out", "incomplete-output"),
        ("milkyway_separation", None, "", "missing-output"),
        ("milkyway", None, "log=<search_likelihood>nan</search_likelihood>", "missing-output"),
        (
            "milkyway",
            None,
            "log=<number_WUs>2</number_WUs> log=<search_likelihood>-3</search_likelihood>",
            "incomplete-output",
        ),
        (
            "milkyway",
            None,
            "log=<number_WUs>2</number_WUs> log=<search_likelihood>-3</search_likelihood> "
            "log=<search_likelihood1>-2</search_likelihood1>",
            "ok",
        ),
    ],
)
def test_outputs(replay, app, output, actions, cause):
    DataDirectory(replay.directory / "boinc", app).add_task("t", f"init {actions} finish=0", output)
    assert replay.run("--wu", "t")["cause"] == cause


def test_output_of_an_earlier_run_does_not_count(replay):
    data = DataDirectory(replay.directory / "boinc").add_task("t", "init finish=0")
    (data.project / "t_0_0").write_text("old\n")
    data.begin("t", {"boinc_finish_called": "0\n"})
    assert replay.run("--wu", "t").outcome == ("fail", "missing-output")
    assert replay.run("--wu", "t", "--resume").outcome == ("fail", "stale-output")


def test_known_harmless_line_is_a_counted_warning(replay):
    line = "'log=[ERROR] Error in OpenCL context: Out of device memory.'"
    DataDirectory(replay.directory / "boinc", "einsteinbinary_BRP4").add_task(
        "t", f"init {line} write=out:%DONE% finish=0"
    )
    report = replay.run("--wu", "t")
    assert report.outcome == PASS
    assert report.warns("1 error line known to be harmless")


def test_cut_gzip_output_is_incomplete(replay):
    (replay.directory / "cut").write_bytes(gzip.compress(b"rows\n" * 1000)[:-6])
    report = replay.run(
        "--plain",
        "--app",
        shutil.which("cp"),
        "--wu",
        "cut",
        "--cmdline",
        "in out",
        "--output",
        "out",
    )
    assert report.outcome == ("fail", "incomplete-output")


def test_input_is_not_taken_for_an_output_of_the_same_name(replay):
    (replay.directory / "data").write_text("x")
    report = replay.run("--plain", "--app", "/bin/true", "--wu", "data", "--output", "in")
    assert report.outcome == ("fail", "stale-output")


@pytest.mark.parametrize(
    "tool", [[], ["strace"], ["ltrace"], GDB, ["valgrind"], ["perf", "stat"], [FAKE_TOOL]]
)
def test_plain_program_is_judged_by_its_own_status(replay, tool):
    if tool:
        need(tool[0])
    suffix = ["--", *tool] if tool else []
    replay.env["FAKE_TOOL"] = "exit=0"
    assert replay.run("--plain", "--app", "/bin/false", *suffix)["verdict"] != "pass"
    report = replay.run("--plain", "--app", "/bin/true", *suffix)
    # Some tools hide the exit status, and then only a recent kernel can report it.
    assert report.outcome == (
        PASS if report.check("exit-status")["ok"] else ("error", "no-evidence")
    )


def test_plain_program_under_a_tool_that_hides_its_status_on_an_old_kernel(replay):
    replay.forbid("pidfd")
    assert replay.run("--plain", "--app", "/bin/true", "--", FAKE_TOOL).outcome == (
        "error",
        "no-evidence",
    )
    assert replay.run("--plain", "--app", "/bin/true", "--", need("strace")).outcome == PASS


def test_plain_program_that_never_ran(replay):
    assert replay.run("--plain", "--app", "/bin/true", "--", "true").outcome == (
        "fail",
        "app-not-started",
    )
    assert replay.run("--plain", "--app", "/bin/true", "--", "cat")["verdict"] != "pass"


def test_plain_program_gets_real_files_and_keeps_its_output(replay):
    (replay.directory / "data").write_text("hello\n")
    report = replay.run("--plain", "--app", "/bin/cat", "--wu", "data", "--cmdline", "in")
    assert report.outcome == PASS
    assert report.result("stdout.txt") == "hello\n"


def test_app_is_found_where_there_are_no_leases(replay):
    replay.forbid("lease")
    assert replay.misbehave(GOOD, "--", FAKE_TOOL).outcome == PASS


def test_trickles_and_early_uploads_stay_local(replay):
    report = replay.misbehave(
        "init trickle=news write=out:x upload=out finish=0", "--output", "out"
    )
    assert report.outcome == PASS
    (trickle,) = (report.directory / "results").glob("trickle_up_*")
    assert "news" in trickle.read_text()


def test_daemon_is_ended_with_a_warning(replay):
    report = replay.misbehave("daemon=deadlock init finish=0")
    assert report.outcome == PASS
    assert report.warns("outlived the app")


def test_prepare_then_check(replay):
    prepared = replay.json(
        "prepare", "--app", MISBEHAVE, "--cmdline", GOOD, "--output", "out", "--out", "run"
    )
    assert prepared["directory"] == str(replay.directory / "run/data/slots/0")
    assert prepared["environment"]["LD_LIBRARY_PATH"].startswith("../../projects/")
    assert replay.run("run", command="check").outcome == ("fail", "app-not-started")
    assert replay.shell(replay.directory / "run/rerun.sh").returncode == 0
    for _ in range(2):
        report = replay.run("run", command="check")
        assert report.outcome == PASS
        assert report.result("out") == "result\n"

    # A later run that is killed must not pass on the strength of the first one's finish file.
    replay.shell("env", "-C", prepared["directory"], prepared["program"], "init", "raise=9")
    assert replay.run("run", command="check").outcome == ("fail", "no-finish-file")


def test_check_cannot_overturn_a_watched_failure(replay):
    assert replay.misbehave(AT_EXIT.format(9), "--out", "run")["cause"] == "killed"
    assert replay.run("run", command="check").outcome == ("fail", "killed")


def test_check_cannot_tell_for_a_plain_program(replay):
    replay.json("prepare", "--plain", "--app", "/bin/true", "--out", "run")
    assert replay.run("run", command="check").outcome == ("error", "no-evidence")


def wrap(replay, child, given="in=data"):
    """Runs a wrapper script, which knows BOINC's files, around a child that does not."""
    (replay.directory / "data").write_text("1 2 3\n")
    app = script(replay.directory / "app", f"{child}; echo hi >&2; echo 0 >boinc_finish_called")
    options = ["--cmdline", "", "--input", given, "--output", "out"]
    return replay.run("--standalone", "--app", app, *options)


RESOLVED = "\"$(sed 's/<[^>]*>//g' {})\""


@pytest.mark.parametrize("child, cause", [("sort in", "link-read"), ("wc -w <in", "no-evidence")])
def test_child_that_reads_a_link_file_as_data_does_not_pass(replay, child, cause):
    child += " >" + RESOLVED.format("out")
    report = wrap(replay, child)
    assert report["cause"] == cause
    assert "--input in=PATH,copy" in report["summary"]
    assert wrap(replay, child, "in=data,copy").outcome == PASS


@pytest.mark.parametrize("child", ["wc -w <" + RESOLVED.format("in"), "echo no need of it"])
def test_wrapper_that_resolves_its_input_or_leaves_it_alone_passes(replay, child):
    report = wrap(replay, f"{child} >{RESOLVED.format('out')}")
    assert report.outcome == PASS
    assert not report.warns("link")


@pytest.mark.parametrize("action, cause", [("'sh=wc -c <in'", "no-evidence"), ("resolve=in", "ok")])
def test_unopened_input_bars_a_pass_only_if_the_app_has_children(replay, action, cause):
    (replay.directory / "data").write_text("1 2 3\n")
    report = replay.misbehave(f"init {action} finish=0", "--input", "in=data")
    assert report["cause"] == cause
    assert "never the file that it points to" in " ".join([report["summary"], *report["warnings"]])


def test_output_written_over_its_link_is_told(replay):
    report = wrap(replay, "echo 6 >out")
    assert report.outcome == PASS
    assert report.warns("over its link file")


@pytest.mark.parametrize(
    "body, cause",
    [
        ("ln -s in out", "missing-output"),
        ("ln -s init_data.xml out", "missing-output"),
        ('ln -s "$HOME/../data" out', "missing-output"),
        ("echo 6 >sum; ln -s sum out", "ok"),
    ],
)
def test_symbolic_link_is_a_result_only_if_this_run_wrote_its_target(replay, body, cause):
    (replay.directory / "data").write_text("1 2 3\n")
    app = script(replay.directory / "app", body)
    assert replay.run("--plain", "--app", app, "--wu", "data", "--output", "out")["cause"] == cause
