"""These tests use the real tools that can be installed, and a fake for each of the others."""
import json
import os
from pathlib import Path

import pytest
from harness import (
    BIN,
    FAKE_TOOL,
    GOOD,
    MISBEHAVE,
    PASS,
    SAMPLE,
    SAMPLE_INPUT,
    need,
    private_network,
    script,
    tree,
)

REAL = {
    "nsys": ["report.nsys-rep"],
    "gdb": [],
    "cuda-gdb": [],
    "perf-record": ["perf.data"],
    "perf-stat": ["perf-stat.txt"],
    "strace": ["strace.log"],
    "ltrace": ["ltrace.log"],
    "valgrind": ["valgrind.log"],
    "heaptrack": ["heaptrack"],
}
FAKE = [
    "rcprof",
    "CodeXLGpuProfiler",
    "sprofile",
    "rocprof",
    "rocprofv3",
    "operf",
    "ncu",
    "compute-sanitizer",
]
APP_FILES = {
    "boinc_finish_called",
    "boinc_mmap_file",
    "init_data.xml",
    "misbehave",
    "out",
    "stderr.txt",
}


def use_real(replay, name):
    need(name.removesuffix("-record").removesuffix("-stat"))
    if name in ("nsys", "ncu", "compute-sanitizer"):
        replay.prefix = private_network()


def assert_tidy(replay, report):
    assert {path.name for path in report.slot.iterdir()} == APP_FILES
    assert not list((replay.directory / "home").iterdir())


@pytest.mark.parametrize("name", REAL)
def test_real_tool(replay, name):
    use_real(replay, name)
    report = replay.misbehave(
        "init 'write=out:a $b*' finish=0", "--output", "out", "--tool", name, "--out", "a b%p"
    )
    assert report.outcome == PASS
    assert report.result("out") == "a $b*\n"
    reports = [
        Path(path).name.removesuffix(".zst").removesuffix(".gz")
        for path in report["tool"]["reports"]
    ]
    assert reports == REAL[name]
    assert_tidy(replay, report)


@pytest.mark.parametrize("name", ["nsys", "gdb", "perf-record", "strace", "valgrind", "heaptrack"])
def test_stop_after_keeps_the_report(replay, name):
    use_real(replay, name)
    report = replay.misbehave("init work", "--stop-after", "5%", "--tool", name)
    # Under heaptrack 1.5 an app on the BOINC 8 API really does crash as it quits.
    crashed = (
        name == "heaptrack"
        and "Segmentation fault" in (report.directory / "tool/tool.log").read_text()
    )
    assert report.outcome == (("fail", "crash") if crashed else ("pass", "stopped-early"))
    assert len(report["tool"]["reports"]) == len(REAL[name])


def test_oclgrind(replay):
    need("oclgrind")
    app = need(BIN / "pulsar-standin-opencl")
    report = replay.run(
        "--app",
        app,
        "--wu",
        SAMPLE_INPUT,
        "--gpu-type",
        "Oclgrind",
        "--extra-args=--pace 200",
        "--stop-after",
        "1%",
        "--",
        "oclgrind",
        "--quick",
        "--max-wgsize",
        "1",
    )
    assert report.outcome == ("pass", "stopped-early")
    assert "Oclgrind Simulator, as init_data.xml asks" in report.result("stderr.txt")


@pytest.mark.parametrize("name", ["ncu", "compute-sanitizer"])
def test_real_nvidia_tool_takes_our_options_but_passes_no_app_without_cuda(replay, name):
    use_real(replay, name)
    report = replay.misbehave(GOOD, "--tool", name)
    assert report["verdict"] == "fail"
    assert report.check("app-started")["ok"]


def test_valgrind_tools_write_outside_the_slot(replay):
    report = replay.misbehave(GOOD, "--output", "out", "--", need("valgrind"), "--tool=callgrind")
    assert report.outcome == PASS
    assert "--fair-sched=yes" in report["tool"]["argv"]
    assert (report.directory / "tool/callgrind.out").stat().st_size
    assert_tidy(replay, report)


@pytest.mark.parametrize("name", FAKE)
def test_fake_tool(replay, name):
    tool = replay.fake(name)
    report = replay.misbehave(GOOD, "--output", "out", "--", tool)
    assert report.outcome == PASS
    assert report.check("tool-report")["ok"]
    assert_tidy(replay, report)


@pytest.mark.parametrize("name", ["rcprof", "rocprofv3", "operf", "ncu"])
def test_missing_report(replay, name):
    replay.env["FAKE_TOOL"] = "no-report"
    assert replay.misbehave(GOOD, "--", replay.fake(name)).outcome == ("fail", "missing-report")


def test_old_report_is_not_fresh(replay):
    use_real(replay, "nsys")
    (replay.directory / "mine.nsys-rep").write_text("from last week")
    report = replay.misbehave(
        GOOD, "--", "nsys", "profile", "-t", "cuda", "-o", "mine", "-e", "A=1"
    )
    assert report.outcome == ("fail", "missing-report")
    assert (replay.directory / "mine.nsys-rep").read_text() == "from last week"


@pytest.mark.parametrize("words", [["-o", "mine"], ["-omine"], ["-fo", "mine"], ["--output=mine"]])
def test_relative_report_path_means_where_it_was_typed(replay, words):
    report = replay.run("--plain", "--app", "/bin/true", "--", "nice", need("strace"), *words)
    assert report["tool"]["reports"] == [str(replay.directory / "mine")]


def test_codexl_without_our_help_runs_in_the_wrong_directory(replay):
    report = replay.misbehave(
        GOOD, "--", replay.fake("rcprof"), "-t", "-w", replay.directory / "tmp"
    )
    assert report.outcome == ("fail", "wrong-directory")


@pytest.mark.parametrize("name, argument", [("rcprof", "'log=a b'"), ("rocprof", "log=$(id)")])
def test_argument_that_the_tool_would_change_is_refused(replay, name, argument):
    assert replay.misbehave(argument, "--", replay.fake(name)).outcome == ("error", "cannot-start")
    assert not (replay.directory / "replays").exists()


SKIPS_IF_DONE = "[ -e out ] || [ -e state ] || { sleep 0.1; echo worked | tee state >>out; }"


@pytest.mark.parametrize("name", ["ncu", "perf"])
def test_each_pass_gets_a_fresh_slot(replay, name):
    fake = [replay.fake("ncu"), "--replay-mode", "application"]
    tool = fake if name == "ncu" else [need("perf"), "stat", "-r", "2"]
    app = script(replay.directory / "app", SKIPS_IF_DONE)
    report = replay.run("--plain", "--app", app, "--output", "out", "--", *tool)
    assert report.outcome == PASS
    assert report.result("out") == "worked\n"
    assert (report.directory / "tool/pass-1/slot/state").read_text() == "worked\n"


def test_passes_that_shared_a_slot_are_not_claimed(replay):
    twice = script(replay.directory / "twice", '"$@"; sleep 0.3; "$@"')
    app = script(replay.directory / "app", SKIPS_IF_DONE)
    assert replay.run("--plain", "--app", app, "--", twice).outcome == ("error", "no-evidence")


@pytest.mark.parametrize("orphan", ["daemon=sleep", "'sh=sleep 200 &'"])
def test_orphan_that_nsys_adopts_is_ended_and_is_no_second_pass(replay, orphan):
    use_real(replay, "nsys")
    options = ["--plain", "--timeout", "3", "--tool", "nsys"]
    report = replay.misbehave(f"{orphan} sleep=0.5", *options)
    assert report.check("tool-report")["ok"]
    assert report["app"]["launches"] == 1


def run_under_mock(replay, name, body):
    """The mock runs the app, and then `body`, with its report's path in $out."""
    options = 'until [ -x "$1" ] && [ -f "$1" ]; do case $1 in -[od]|--log-file) out=${out:-$2};; '
    options += "--log-file=*) out=${1#*=};; esac; shift; done"
    tool = script(replay.directory / name.split()[0], f'{options}; "$@"; {body}')
    return replay.run("--plain", "--app", "/bin/true", "--", tool, *name.split()[1:])


ROCPROFV3 = (
    'mkdir -p "$out/.rocprofv3"; cd "$out"; printf "Node,Name\\n0,gfx\\n" >1_agent_info.csv; '
)


@pytest.mark.parametrize(
    "name, body",
    [
        ("rcprof", r'printf "#Version=3\nMethod, Time\n" >"$out"'),
        ("rcprof -t", r'printf "TraceFileVersion=3\n=====API Trace Output=====\n" >"$out"'),
        ("rocprof", 'echo Index,KernelName >"$out"'),
        ("rocprofv3", ROCPROFV3 + "echo Kind,Name >1_kernel_trace.csv"),
        ("compute-sanitizer", 'echo "========= COMPUTE-SANITIZER" >"$out"'),
        ("valgrind", r'printf "==1== Memcheck, a memory error detector\n==1== \n" >"$out"'),
        ("perf stat", 'echo "# started on Monday" >"$out"'),
    ],
)
def test_report_with_a_heading_alone_is_told(replay, name, body):
    report = run_under_mock(replay, name, body)
    assert report.outcome == PASS
    assert report["tool"]["empty_report"]


@pytest.mark.parametrize(
    "name, body",
    [
        ("rocprofv3", ROCPROFV3 + r'printf "A,B\n1,2\n" >1_kernel_trace.csv; : >.rocprofv3/1.dat'),
        ("rocprofv3", ROCPROFV3 + r'printf "A,B,C\n1,2,3\n4,5" >1_kernel_trace.csv'),
        ("rocprofv3", ROCPROFV3 + "echo '{\"kernels\": [1,' >1_results.json"),
        ("perf record", '{ printf PERFILE2; head -c 200 /dev/zero; } >"$out"'),
    ],
)
def test_report_that_is_cut_short_fails(replay, name, body):
    report = run_under_mock(replay, name, body)
    assert report.outcome == ("fail", "missing-report")
    assert "cut short" in report["summary"]


@pytest.mark.parametrize("end, doubted", [(r"\n", False), ("", True)])
def test_last_line_with_no_end_is_told(replay, end, doubted):
    report = run_under_mock(replay, "rocprof", rf'printf "Name,Time\nadd,12{end}" >"$out"')
    assert report.outcome == PASS
    assert report.warns("may be cut short") == doubted


@pytest.mark.parametrize(
    "words",
    [
        ["strace", "-o", "boinc/trace"],
        ["strace", "-o", "dangling"],
        ["sh", "-c", 'echo >"$0"; "$@"', "boinc/client_state.xml"],
    ],
)
def test_tool_is_not_led_to_write_in_the_client_s_directory(replay, words):
    need(words[0])
    (replay.directory / "boinc/projects").mkdir()
    (replay.directory / "dangling").symlink_to("boinc/trace")
    before = tree(replay.directory / "boinc")
    assert replay.run("--plain", "--app", "/bin/true", "--", *words)["cause"] == "usage"
    assert tree(replay.directory / "boinc") == before


def test_first_pass_is_no_evidence_for_the_second(replay):
    tool = script(replay.directory / "twice", '"$@"; sleep 1; "$@"')
    report = replay.misbehave("init once=mark:finish=0", "--", tool)
    assert report.outcome == ("fail", "no-finish-file")


@pytest.mark.parametrize("later_pass", ["", 'sleep 1; rm a b; "$@"'], ids=["last", "middle"])
def test_pass_that_comes_and_goes_while_we_get_no_core(replay, later_pass):
    """The tool stops our process from within the first pass until the second, which leaves no
    trace, is over."""
    ours = f'$(cat "{replay.directory}/pid")'
    steps = f'"$@" & sleep 1; kill -STOP {ours}; wait; "$@"; kill -CONT {ours}; {later_pass}'
    tool = script(replay.directory / "twice", steps)
    options = ["--json", "--app", MISBEHAVE, "--cmdline", "once=a:init once=b:finish=0"]
    process = replay.start(*options, "--", tool)
    (replay.directory / "pid").write_text(str(process.pid))
    report = json.loads(replay.finish(process).stdout)
    assert (report["verdict"], report["cause"]) == ("error", "no-evidence")
    assert "more than once in one slot" in report["summary"]
    assert report["app"]["launches"] == 2 + bool(later_pass)


def test_app_that_executes_itself_is_one_pass(replay):
    again = 'test "$1" || { "$0" worker; "$0" worker; sleep 1; echo done >out; }'
    app = script(replay.directory / "app", again)
    tool = script(replay.directory / "once", '"$@"')
    assert replay.run("--app", app, "--plain", "--output", "out", "--", tool).outcome == PASS


def test_tool_that_fails_after_a_good_run(replay):
    replay.env["FAKE_TOOL"] = "exit=3"
    assert replay.misbehave(GOOD, "--", FAKE_TOOL).outcome == ("fail", "tool-failed")


def test_tool_that_is_not_installed(replay):
    assert replay.run("--wu", SAMPLE, "--", "no-such-tool").outcome == ("error", "tool-not-found")
    assert not (replay.directory / "replays").exists()


def test_placeholder_and_relative_script(replay):
    script(replay.directory / "wrap.sh", 'echo "$@" >"$1/words"; shift; exec "$@"')
    report = replay.misbehave("init finish=0", "--", "sh", "wrap.sh", "{tool}", "{}", "last")
    assert report.outcome == PASS
    assert report.warns("not a known tool")
    assert (report.directory / "tool/words").read_text().endswith("/misbehave init finish=0 last\n")


def test_app_that_outlives_its_launcher_is_still_judged(replay):
    launcher = script(replay.directory / "detach", '"$@" &')
    assert replay.misbehave("init sleep=2.5 finish=7", "--", launcher).outcome == (
        "fail",
        "finish-code",
    )


@pytest.mark.parametrize("name", ["strace", "gdb", "nsys"])
def test_library_path_and_priority_reach_only_the_app(replay, name):
    use_real(replay, name)
    process = replay.start(
        "--json",
        "--app",
        MISBEHAVE,
        "--cmdline",
        "init log=up sleep",
        "--client-priority",
        "--tool",
        name,
        "--out",
        "run",
    )
    replay.wait_for_log("run", "up")
    app, tool = replay.pid_of("misbehave"), replay.pid_of(name)
    paths = ["../../projects/" in replay.variable(pid, "LD_LIBRARY_PATH") for pid in (app, tool)]
    niceness = [os.getpriority(os.PRIO_PROCESS, pid) for pid in (app, tool)]
    process.terminate()
    replay.finish(process)
    assert paths == [True, False]
    assert niceness == [19, os.getpriority(os.PRIO_PROCESS, 0)]


def test_gdb_keeps_its_shell_for_an_exec_wrapper(replay):
    wrapper = ["-ex", "set exec-wrapper env WRAPPED=1"]
    report = replay.misbehave("init if-env=WRAPPED:finish=0", "--", need("gdb"), *wrapper)
    assert report.outcome == PASS


def test_tool_told_to_ignore_the_app_s_status_is_no_evidence_of_it(replay):
    replay.forbid("pidfd")
    replay.env["FAKE_TOOL"] = "exit=0"
    report = replay.run(
        "--plain", "--app", "/bin/false", "--", replay.fake("ncu"), "--check-exit-code", "0"
    )
    assert report["cause"] in ("no-evidence", "exit-status")
