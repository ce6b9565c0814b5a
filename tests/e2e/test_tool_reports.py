"""However a tool's options are spelled, its report is found, judged and can be opened."""
import shlex
from pathlib import Path

import pytest
from harness import GOOD, PASS, need, private_network, script

TRUE = ["--plain", "--app", "/bin/true"]


def report_names(report):
    return sorted(Path(path).name for path in report["tool"]["reports"])


def mock(replay, name, body):
    """The mock runs `body` in place of the app "$@", with its output's path in $out."""
    options = 'until [ -x "$1" ] && [ -f "$1" ]; do case $1 in -[od]|-r|-result-dir|--dump-dir) '
    options += "out=$2;; --log-file) log=$2;; esac; shift; done"
    return script(replay.directory / name, f"{options}; {body}")


def test_real_nsys_takes_an_abbreviation_and_swaps_the_ending(replay):
    replay.prefix = private_network()
    report = replay.run(*TRUE, "--", need("nsys"), "-tnvtx", "-snone", "--out=x.sqlite")
    assert report.outcome == PASS
    assert report["tool"]["reports"] == [str(replay.directory / "x.nsys-rep")]


@pytest.mark.parametrize("start, cause", [("", "app-not-started"), ('"$@";', "missing-report")])
def test_a_crash_of_nsys_is_quoted_and_not_the_lines_after_it(replay, start, cause):
    lines = "Connection to Agent lost.\\nhttps://example.org/help\\nCollecting data...\\n"
    tool = mock(replay, "nsys", f"{start} printf '{lines}'; exit 1")
    report = replay.run(*TRUE, "--", tool, "profile")
    assert report.outcome == ("fail", cause)
    assert "Connection to Agent lost" in report["summary"]


@pytest.mark.parametrize("words", [["-fo", "x"], ["--exp=x"]])
def test_real_ncu_is_not_given_a_second_output(replay, words):
    replay.prefix = private_network()
    report = replay.run(*TRUE, "--", need("ncu"), *words)
    assert "report" not in [Path(word).name for word in report["tool"]["argv"]]
    assert "more than once" not in (report.directory / "tool/tool.log").read_text()


@pytest.mark.parametrize(
    "words",
    [["-ex", "ru"], ["--eval-command=run"], ["-ev", "r"], ["--eval-command", "info files"]],
)
def test_gdb_runs_the_app_once(replay, words):
    report = replay.run(*TRUE, "--", need("gdb"), "-nx", *words)
    assert report.outcome == PASS
    assert report["app"]["launches"] == 1


def test_rocgdb_is_driven_like_gdb(replay):
    (replay.directory / "rocgdb").symlink_to(need("gdb"))
    replay.env["PATH"] = f"{replay.directory}:{replay.env['PATH']}"
    assert replay.run(*TRUE, "--tool", "rocgdb").outcome == PASS


def test_options_after_a_launcher_are_the_launcher_s(replay):
    script(replay.directory / "wrap.sh", 'exec "$@"')
    report = replay.run(*TRUE, "--", need("strace"), "-f", "nice", "-n", "5", "./wrap.sh")
    assert report.outcome == PASS
    assert report_names(report) == ["strace.log"]


@pytest.mark.parametrize(
    "command",
    [
        "perf record --switch-output -go x",
        "perf record --threads",
        "perf stat record",
        "strace",
        "valgrind --xml=yes --xml-file=x.xml",
        "heaptrack",
        "valgrind --tool=callgrind",
        "valgrind --tool=cachegrind",
        "valgrind --tool=massif",
    ],
)
def test_the_offered_command_opens_the_report(replay, command):
    need(command.split()[0])
    done = replay.raw(*TRUE, "--out", "it's a {file}", "--", *command.split())
    assert done.returncode == 0
    viewer = done.stdout.rpartition("To read it: ")[2].splitlines()[0]
    need(shlex.split(viewer)[0])
    opened = replay.shell("sh", "-c", viewer)
    assert opened.returncode == 0
    assert opened.stdout + opened.stderr


def writes(*endings):
    return '"$@"; ' + "".join(rf'printf "A,B\n1,2\n" >"${{out%.*}}.{end}"; ' for end in endings)


@pytest.mark.parametrize(
    "options, endings",
    [
        ("-p -o x.atp", ["csv"]),
        ("-t -o x.csv", ["atp"]),
        ("-O -o x.csv", ["occupancy"]),
        ("-pOo x.occupancy", ["csv", "occupancy"]),
        ("--apit -p -O -o x.csv", ["atp", "occupancy"]),
    ],
)
def test_rcprof_gives_each_mode_s_report_its_own_ending(replay, options, endings):
    report = replay.run(*TRUE, "--", mock(replay, "rcprof", writes(*endings)), *options.split())
    assert report.outcome == PASS
    assert report_names(report) == [f"x.{ending}" for ending in endings]


@pytest.mark.parametrize("written, lacking", [("occupancy", "csv"), ("csv", "occupancy")])
def test_one_of_rcprof_s_reports_does_not_stand_for_another(replay, written, lacking):
    report = replay.run(*TRUE, "--", mock(replay, "rcprof", writes(written)), "-p", "-O")
    assert report.outcome == ("fail", "missing-report")
    assert f"report.{lacking}" in report["summary"]


def test_report_of_no_bytes_is_called_empty(replay):
    report = replay.run(*TRUE, "--", mock(replay, "rcprof", '"$@"; : >"$out"'), "-t")
    assert report.outcome == ("fail", "missing-report")
    assert "report.atp is empty" in report["summary"]
    assert report["tool"]["empty_report"]["reason"] != "elsewhere"


@pytest.mark.parametrize(
    "command, file",
    [
        ("rocprofv2 --kernel-trace", "$out/pmc_1/results_1.csv"),
        ("rocprofv3 -d %hostname%/{pid}", "${out%/*/*}/host/7/7_results.db"),
        ("vtune -collect hotspots", "$out/vtune.vtune"),
        ("vtune -r r@@@{at}", "${out%/*}/r000hs/r000hs.vtune"),
        ("rr", "$out/version"),
        ("cliloader --appendpid", "$out.77/clintercept_report.txt"),
        ("nvprof", "${out%/*}/report.77.nvvp"),
    ],
)
@pytest.mark.parametrize("is_written", [True, False])
def test_report_is_looked_for_where_the_tool_puts_it(replay, command, file, is_written):
    name, *options = command.split()
    write = rf'mkdir -p "$(dirname "{file}")"; printf "A,B\n1,2\n" >"{file}"'
    tool = mock(replay, name, f'"$@"; {write if is_written else ":"}')
    report = replay.run(*TRUE, "--", tool, *options)
    assert report.outcome == (PASS if is_written else ("fail", "missing-report"))


@pytest.mark.parametrize("name", ["rocprofv2", "rocprofv3"])
def test_other_files_in_the_output_folder_are_no_report(replay, name):
    tool = mock(replay, name, '"$@"; echo hello; echo hello >"$out/notes"')
    report = replay.run(*TRUE, "--out", "run", "--", tool, "-d", ".")
    assert report.outcome == ("fail", "missing-report")


def test_spill_files_in_the_slot_do_not_hide_a_hang(replay):
    spill = "mkdir .rocprofv3; while head -c 99 /dev/urandom; do sleep 0.1; done >.rocprofv3/1.dat"
    tool = mock(replay, "rocprofv3", f'({spill}) & exec "$@"')
    limits = ["--stall-timeout", "1", "--timeout", "20"]
    assert replay.misbehave("init sleep", *limits, "--", tool)["cause"] == "hang"


@pytest.mark.parametrize(
    "words, reason",
    [
        (["valgrind", "--bogus"], "valgrind refused one of its options"),
        (["perf", "record", "-e", "bogus"], "event syntax error: 'bogus'"),
        (["compute-sanitizer", "--too=x"], "the argument for option '--tool' is invalid"),
        (["nsys", "--bogus"], "unrecognised option '--bogus'"),
    ],
)
def test_real_tool_s_own_reason_is_given(replay, words, reason):
    need(words[0])
    replay.prefix = private_network()
    text = replay.raw(*TRUE, "--", *words).stdout
    assert reason in text.splitlines()[0]
    assert "report is missing" not in text
    assert "--help" not in text


def test_reason_is_neither_the_first_error_nor_the_last_line(replay):
    lines = "echo error: no icons; seq -f 'step %g' 9; echo Cannot write: disk full; echo Thank you"
    report = replay.run(*TRUE, "--", mock(replay, "rcprof", f'"$@"; {lines}'), "-t")
    assert report["summary"].endswith("its log says: Cannot write: disk full.")


def test_refusal_in_the_tool_s_log_file_leads_and_has_a_remedy(replay):
    tool = mock(replay, "ncu", '"$@"; echo "==ERROR== ERR_NVGPUCTRPERM - no" >"$log"')
    report = replay.run(*TRUE, "--", tool, "--log", "messages")
    assert report["summary"].startswith("ncu may not read the GPU's counters.")
    assert "NVreg_RestrictProfilingToAdminUsers" in report["next_step"]


def test_refusal_does_not_take_the_blame_for_the_app_s_crash(replay):
    tool = mock(replay, "ncu", 'echo "==ERROR== ERR_NVGPUCTRPERM - no"; "$@"')
    report = replay.misbehave("init raise=11", "--", tool)
    assert report["summary"].startswith("The app crashed")


def test_status_that_valgrind_gives_to_findings_is_explained(replay):
    options = ["--leak-check=full", "--errors-for-leak-kinds=all", "--error-exitcode=9"]
    report = replay.misbehave(GOOD, "--", need("valgrind"), *options)
    assert report["summary"].startswith("valgrind found errors in the app")
