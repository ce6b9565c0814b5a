"""bisect must blame checkpoints, links, modes, build flags and drivers, and only with cause."""
import json
import shutil
from pathlib import Path

import pytest
from boinc_files import ref, work_unit
from harness import ROOT, TRAP, script, skip_unless_in_ci

POCL = Path("/etc/OpenCL/vendors/pocl.icd")
MAD, FAST = "-cl-mad-enable", "-cl-fast-relaxed-math"
FAILS_IF_FAST = f'case "$* $FLAGS" in *{FAST}*) exit 3;; esac'
# A script that ends so passes for a BOINC app, without the sleep of boinc_finish.
FINISH = "echo 1 >$(echo ../../projects/*)/wu_0_0; echo >stderr.txt; echo 0 >boinc_finish_called"


def plain_app(replay, body):
    return ["--plain", "--app", script(replay.directory / "app", body)]


def compiled(replay, source, *libraries):
    (replay.directory / "app.c").write_text(source)
    replay.shell("cc", "app.c", "-o", "app", *libraries).check_returncode()
    return ["--plain", "--app", replay.directory / "app"]


def unit_of_script(replay, body, command_line="", **options):
    program = script(replay.directory / "app", body)
    return work_unit(replay.directory / "wu", command_line, program=program, **options)


def test_a_hang_in_a_library_is_the_same_in_each_version(replay):
    source = """#include <dlfcn.h>
        #include <stdlib.h>
        int main(void) {
            void *driver = dlopen(getenv("DRIVER"), RTLD_NOW);
            if (driver) ((void (*)(void))dlsym(driver, "trap_block"))();
        }"""
    for version in (2, 3):
        shutil.copy(TRAP, replay.directory / f"libdriver.so.{version}")
    driver = f"DRIVER={replay.directory}/libdriver.so.{{n}}"
    task = [*compiled(replay, source, "-ldl"), "--stall-timeout", "0.5", "--env", driver]
    found = replay.json("bisect", *task, "--range", "1..3")
    assert found["culprit"] == ["2"]
    assert found["failure"]["module"] == "libdriver.so.3"


def test_another_exit_status_is_another_failure(replay):
    task = plain_app(replay, "exit $(($1 >= 6 ? 4 : $1 >= 3 ? 9 : 0))")
    found = replay.json("bisect", *task, "--cmdline", "{n}", "--range", "1..8")
    assert found["summary"] == "6 is the first that fails in this way; 2 is good."


def test_an_argument_that_the_app_needs_is_not_blamed(replay):
    task = plain_app(replay, '[ "$1" = -i ] || exit 2; echo "Error: bad header" >&2; exit 3')
    found = replay.json("bisect", *task, "--extra-args", "-i data -v", status=1)
    assert "bad header" in found["summary"]
    assert found["notes"][0].startswith("Without -i data: ")


def test_a_tool_that_only_changes_the_failure_is_not_blamed(replay):
    task = plain_app(replay, "exit ${STATUS:-3}")
    tool = script(replay.directory / "tool", 'STATUS=4 exec "$@"')
    found = replay.json("bisect", *task, "--", tool, status=1)
    assert found["next_step"] == f"boinc-replay bisect --app {task[2]} --plain"


def test_the_text_begins_with_the_answer_and_the_next_command(replay):
    task = [*plain_app(replay, FAILS_IF_FAST), "--env", f"FLAGS={MAD} {FAST}"]
    answer, reason, next_step = replay.raw("bisect", *task).stdout.splitlines()[:3]
    assert answer.endswith(f"to verify: FLAGS={FAST}")
    assert reason == "It fails with this and not without it."
    assert next_step == f"Next: boinc-replay --app {task[2]} --plain --env FLAGS={MAD}"


@pytest.mark.parametrize(
    "option, given, culprit, working",
    [
        ("--extra-args", f"-v --cl '{MAD} {FAST}' x", f"--cl {FAST}", f"-v --cl {MAD} x"),
        ("--extra-args", f"--cl=-DN=4,{FAST}", f"--cl={FAST}", "--cl=-DN=4"),
        ("--cmdline", f"a --cl '-D N=4 {FAST}' -b", f"--cl {FAST}", 'a --cl "-D N=4" -b'),
    ],
)
def test_one_flag_among_build_flags(replay, option, given, culprit, working):
    found = replay.json("bisect", *plain_app(replay, FAILS_IF_FAST), option, given)
    assert found["culprit"] == [culprit]
    assert found["working_command"][-2:] == [option, working]


@pytest.mark.parametrize("needed", ["--cl", "-DN=4"])
def test_build_flag_of_a_work_unit_that_needs_the_option_or_another_flag(replay, needed):
    body = f'case "$*" in *{needed}*) ;; *) exit 2;; esac; {FAILS_IF_FAST}; echo 1 >out'
    unit = unit_of_script(replay, body, f"--cl '{FAST} -DN=4 {MAD}'")
    found = replay.json("bisect", "--plain", "--wu", unit)
    assert found["culprit"] == [f"--cl {FAST}"]
    assert found["working_command"][-1] == f'--cl "-DN=4 {MAD}"'


def resumed(replay, body):
    unit = unit_of_script(replay, f"{body}; echo 1 >out")
    (unit / "checkpoint").mkdir()
    (unit / "checkpoint/state").write_text("damaged")
    return ["--plain", "--wu", unit, "--resume"]


@pytest.mark.parametrize(
    "condition, culprit",
    [("-e state", ["--resume"]), ('-e state -a "$B"', ["B=1", "--resume"]), ('"$B"', ["B=1"])],
)
def test_checkpoint_against_a_clean_start(replay, condition, culprit):
    task = resumed(replay, f"[ {condition} ] && exit 3")
    found = replay.json("bisect", *task, "--env", "A=1", "--env", "B=1")
    assert found["culprit"] == culprit
    assert ("--resume" in found["failing_command"]) == ("--resume" in culprit)
    assert ("--resume" in found["working_command"]) == ("B=1" in culprit)


def test_a_clean_start_that_was_stopped_early_does_not_blame_the_checkpoint(replay):
    task = resumed(
        replay, "[ -e state ] || for n in $(seq 99); do echo >>out; sleep 0.1; done; exit 3"
    )
    found = replay.json("bisect", *task, "--stop-after", "1", status=1)
    assert "without --stop-after" in found["next_step"]


def reads_as_data(replay, names):
    body = f"grep -q soft_link {names} && exit 3; {FINISH}"
    unit = unit_of_script(replay, body, workunit=ref("b", "more"), version=ref("c", "kernel"))
    for name in "bc":
        (unit / "files" / name).write_text("data")
    return unit


@pytest.mark.parametrize(
    "names, culprit, cure",
    [
        ("in", "link in", "files/input,copy"),
        ("kernel", "link kernel", "files/c,copy"),
        ("in more", "links", "--copy-inputs"),
    ],
)
def test_links_against_copies(replay, names, culprit, cure):
    found = replay.json("bisect", "--standalone", "--wu", reads_as_data(replay, names))
    assert found["culprit"] == [culprit]
    assert found["working_command"][-1].endswith(cure)


def test_the_cure_for_a_link_in_an_archive_still_works_afterwards(replay):
    replay.json("capture", "--wu", reads_as_data(replay, "in"), "--out", "wu.tar.gz")
    found = replay.json("bisect", "--standalone", "--wu", "wu.tar.gz")
    assert found["culprit"] == ["link in"]
    assert replay.run(*found["working_command"])["verdict"] == "pass"


@pytest.mark.parametrize(
    "tool, tool_script, culprit, words",
    [
        ("rcprof", "!-C+!-A reject;-C no-report", "-C", "works in the tool's mode -A"),
        ("rcprof", "!-C+!-A reject;no-report", "tool", "tried, and did not work: -t, -p, -A"),
        ("ncu", "!application no-report", "--replay-mode kernel", "--replay-mode application"),
        ("other", "!-C reject;exit=9", "tool", "No other mode of the tool was tried"),
    ],
)
def test_other_modes_of_a_tool(replay, tool, tool_script, culprit, words):
    replay.env["FAKE_TOOL"] = tool_script
    task = ["--plain", "--app", "/bin/true", "--", replay.fake(tool), "-C", "-G"]
    found = replay.json("bisect", *task)
    assert found["culprit"] == [culprit]
    assert words in found["summary"]


def test_without_a_cure_it_gives_the_reason_and_a_command_that_runs(replay):
    task = [*plain_app(replay, "sleep 0.2; kill -FPE $$"), "--env", "A=1"]
    found = replay.json("bisect", *task)
    assert found["culprit"] == ["app"]
    assert "SIGFPE" in found["summary"]
    assert found["next_step"].endswith(f": boinc-replay --app {task[2]} --plain --tool gdb")


def test_another_reason_in_the_log_is_another_failure(replay):
    body = """[ $1 -lt 3 ] && exit
        [ $1 -lt 6 ] && why="cannot open stars.txt" || why="libdrv.so.$1 is too old"
        echo "$(date +%T) ($$) error: $why" >&2; exit 1"""
    task = [*plain_app(replay, body), "--cmdline", "{n}", "--range", "1..9"]
    assert replay.json("bisect", *task)["culprit"] == ["6"]


@pytest.fixture
def needs_a_platform(replay):
    """1.icd is the real PoCL, and 2.icd and 3.icd name a library that is no driver."""
    if not POCL.exists():
        skip_unless_in_ci("PoCL is not installed")
    shutil.copy(POCL, replay.directory / "1.icd")
    for name in ("2.icd", "3.icd"):
        (replay.directory / name).write_text(f"{TRAP}\n")
    source = """int clGetPlatformIDs(unsigned, void *, unsigned *);
        int main(void) { unsigned count = 0; clGetPlatformIDs(0, 0, &count); return !count; }"""
    return compiled(replay, source, "-lOpenCL")


def test_first_driver_that_fails(replay, needs_a_platform):
    drivers = [word for name in "123" for word in ("--opencl-driver", f"{name}.icd")]
    found = replay.json("bisect", *needs_a_platform, *drivers)
    assert found["culprit"] == ["2.icd"]
    assert found["working_command"][:2] == ["--opencl-driver", "1.icd"]
    both = replay.json("bisect", *needs_a_platform, *drivers, "--app", "/bin/true", status=2)
    assert "only one of" in both["summary"]


def test_one_driver_against_the_default(replay, needs_a_platform):
    replay.env["OCL_ICD_VENDORS"] = str(POCL)
    found = replay.json("bisect", *needs_a_platform, "--opencl-driver", "2.icd")
    assert found["culprit"] == ["--opencl-driver 2.icd"]


def test_journal_from_before_the_checkpoint_was_a_part_resumes(replay):
    resumed(replay, "[ -e state ] && exit 3")
    words = ["--resume", "--plain", "--wu", "wu", "--cmdline", "--cl '-a -b'"]
    shutil.copytree(ROOT / "tests/frozen/marks-1/bisect", replay.directory / "out")
    header = {"format": 1, "bisect": [*words, "range 0..0"]}
    (replay.directory / "out/journal.jsonl").write_text(json.dumps(header) + "\n")
    assert replay.json("bisect", *words, "--out", "out")["culprit"] == ["--resume"]


def test_frozen_journal_with_reasons_resumes(replay):
    shutil.copytree(ROOT / "tests/frozen/bisect-1-reasons", replay.directory / "out")
    task = ["--plain", "--app", "/usr/bin/expr", "--cmdline", "100 / ( 7 > {n} )"]
    done = replay.raw("bisect", *task, "--range", "0..16", "--out", "out")
    assert "Resuming after 3 trials" in done.stderr
    assert done.stdout.splitlines()[0].endswith(": 7")
