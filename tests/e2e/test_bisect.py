"""bisect must find the cause of a failure, and name none when it cannot be sure."""
import json
import shutil
import signal

import pytest
from harness import FAKE_TOOL, MISBEHAVE, ROOT, TRAP, need, private_network, script, wait_until

# This task would run for ten minutes, so a bisect of it ends only if it stops good trials early.
LONG_TASK = ["--app", MISBEHAVE, "--cmdline", "init work=600 finish=0", "--startup-timeout", "1.5"]
QUICK = ["--plain", "--app", "/bin/true"]
OPTIONS = [f"--opt{n}" for n in range(8)]


def hang_with(replay, trigger):
    replay.env["TRAP"] = "trap_block"
    replay.env["FAKE_TOOL"] = f"{trigger} preload={TRAP}".strip()


@pytest.fixture
def ncu(replay):
    """Gives a tool that must write a report, and that shows the app's exit status on any kernel."""
    return replay.fake("ncu")


def test_option_behind_a_start_up_hang(replay):
    hang_with(replay, "--opt3")
    found = replay.json("bisect", *LONG_TASK, "--", FAKE_TOOL, *OPTIONS)
    assert found["culprit"] == ["--opt3"]
    assert found["failing_command"][-2:] == [str(FAKE_TOOL), "--opt3"]
    assert found["working_command"][-7:] == [o for o in OPTIONS if o != "--opt3"]
    assert found["working_ran_to_end"] is False
    assert found["injected"] == [f"LD_PRELOAD={TRAP}"]
    assert replay.run(*found["failing_command"]).outcome == ("hang", "hang")


@pytest.mark.parametrize(
    "tool_script, words, culprit",
    [
        ("--opt1+--opt6 no-report", OPTIONS, ["--opt1", "--opt6"]),
        ("slow no-report", ["-a", "--mode", "slow", "-b", "1"], ["--mode slow"]),
        ("osrt no-report", ["-a", "--trace=cuda,osrt,nvtx"], ["--trace=osrt"]),
        ("cuda+nvtx no-report", ["-t", "cuda,osrt,nvtx"], ["-t cuda,nvtx"]),
        ("no-report", OPTIONS, ["tool"]),
        # The tool rejects a command without --opt5, which is not the same as working.
        ("!--opt5 reject;--opt2 no-report", OPTIONS, ["--opt2"]),
        # A trial that fails in another way must not be taken for the failure that is sought.
        ("--opt6 no-report;--opt1+!--opt6 exit=9", OPTIONS, ["--opt6"]),
        ("--opt4 reject", OPTIONS, ["--opt4"]),
    ],
)
def test_reduces_tool_options(replay, ncu, tool_script, words, culprit):
    replay.env["FAKE_TOOL"] = tool_script
    assert replay.json("bisect", *QUICK, "--", ncu, *words)["culprit"] == culprit


def test_report_at_the_user_s_path_does_not_spoil_later_trials(replay, ncu):
    replay.env["FAKE_TOOL"] = "--opt3 no-report"
    found = replay.json("bisect", *QUICK, "--", ncu, "-o", "mine", *OPTIONS)
    assert found["culprit"] == ["--opt3"]
    assert found["working_ran_to_end"]
    assert not list(replay.directory.glob("mine*"))


def test_default_of_the_real_nsys_is_written_out(replay):
    need("nsys")
    replay.prefix = private_network()
    app = script(replay.directory / "app", "case $QUADD_INJECTION_PROXY in *OSRT*) exit 9;; esac")
    found = replay.json("bisect", "--plain", "--app", app, "--", "nsys", "profile")
    assert found["culprit"] == ["--trace=osrt"]
    assert "--trace=cuda,nvtx,opengl" in found["working_command"]


def test_variable_among_ten_with_a_tool_that_is_not_to_blame(replay):
    variables = [word for n in range(10) for word in ("--env", f"V{n}=1")]
    found = replay.json(
        "bisect",
        "--plain",
        "--app",
        MISBEHAVE,
        "--cmdline",
        "if-env=V7:exit=3",
        *variables,
        "--",
        need("strace"),
        "-f",
    )
    assert found["culprit"] == ["V7=1"]
    assert "--" not in found["failing_command"]
    assert found["working_command"][-1] == "-f"


def test_library_among_those_that_the_tool_preloads(replay):
    replay.env["TRAP"] = "trap_block"
    replay.env["FAKE_TOOL"] = f"preload=libm.so.6:{TRAP}:libz.so.1;env=OTHER=1"
    assert replay.json("bisect", *LONG_TASK, "--", FAKE_TOOL)["culprit"] == [f"LD_PRELOAD={TRAP}"]


def test_extra_argument(replay):
    task = ["--plain", "--app", MISBEHAVE, "--cmdline", "if-arg=--fast:exit=3"]
    found = replay.json("bisect", *task, "--extra-args", "-a 1 --fast -b 'x y'")
    assert found["culprit"] == ["--fast"]
    assert found["working_command"][-1] == '-a 1 -b "x y"'


def test_app_alone(replay):
    found = replay.json(
        "bisect", "--plain", "--app", "/bin/false", "--env", "A=1", "--", need("strace"), "-f"
    )
    assert found["culprit"] == ["app"]
    assert found["working_command"] is None


def test_hang_at_a_known_progress_ends_good_trials_early(replay):
    actions = "init work=0.3 if-env=B:deadlock work=600"
    found = replay.json(
        "bisect",
        "--app",
        MISBEHAVE,
        "--cmdline",
        actions,
        "--stall-timeout",
        "2.5",
        "--env",
        "A=1",
        "--env",
        "B=1",
    )
    assert found["culprit"] == ["B=1"]
    assert found["working_ran_to_end"] is False


def test_range_in_tool_or_app_arguments(replay, ncu):
    replay.env["FAKE_TOOL"] = ">=37 no-report;50 reject"
    assert replay.json("bisect", *QUICK, "--range", "1..100", "--", ncu, "-c", "{n}")[
        "culprit"
    ] == ["37"]
    task = ["--plain", "--app", MISBEHAVE, "--cmdline", "if-at-least={n}:12:exit=1"]
    assert replay.json("bisect", *task, "--range", "0..1000")["culprit"] == ["12"]
    assert "must be good" in replay.json("bisect", *task, "--range", "20..30", status=1)["summary"]
    assert "does not fail" in replay.json("bisect", *task, "--range", "1..5", status=1)["summary"]


def test_launch_that_ncu_fails_on_is_offered_through_a_play(replay, ncu):
    replay.env["FAKE_TOOL"] = ">=7 no-report"
    search = [*QUICK, "--env", "A=b c", "--range", "6..7", "--", ncu, "--set", "full", "-c", "{n}"]
    assert replay.json("bisect", *search)["notes"] == [
        "That is launch 7. To profile it without the app:",
        "  boinc-replay --app /bin/true --plain --env 'A=b c' --record --out recorded",
        f"  boinc-replay play recorded --launch 7 --env 'A=b c' -- {ncu} --set full",
    ]


def test_builds(replay):
    for n, status in enumerate([0, 0, 0, 0, 4, 4, 4]):
        script(replay.directory / f"v{n}", f"exit {status}")
    builds = [word for n in range(7) for word in ("--app", f"./v{n}")]
    assert replay.json("bisect", "--plain", *builds)["culprit"] == ["./v4"]


def test_failure_that_comes_and_goes(replay, ncu):
    replay.env["FAKE_TOOL"] = f"flaky={replay.directory}/count;--opt5 no-report"
    assert replay.json("bisect", *QUICK, "--", ncu, *OPTIONS, status=1)["culprit"] == []
    assert replay.json("bisect", *QUICK, "--trials", "2", "--", ncu, *OPTIONS)["culprit"] == [
        "--opt5"
    ]


def test_answer_that_does_not_hold_is_withdrawn(replay):
    task = ["--plain", "--app", MISBEHAVE, "--cmdline", f"once={replay.directory}/mark:exit=1"]
    assert "did not fail again" in replay.json("bisect", *task, status=1)["summary"]


def test_task_that_cannot_run_leaves_nothing(replay):
    assert replay.json("bisect", "--wu", "nothing", status=125)["cause"] == "missing-input"
    assert not (replay.directory / "replays").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_bisect_resumes(replay, ncu, number):
    replay.env["FAKE_TOOL"] = "--opt3 no-report"
    counted = script(replay.directory / "counted", f"echo >>{replay.directory}/runs; sleep 0.1")
    arguments = ["--plain", "--app", counted, "--out", "search", "--", ncu, *OPTIONS]
    process = replay.start("bisect", *arguments)
    wait_until((replay.directory / "search/trial-004").exists)
    process.send_signal(number)
    process.communicate()
    wait_until(lambda: not replay.processes())
    with open(replay.directory / "search/journal.jsonl", "a") as journal:
        journal.write('{"trial": 9, "key": "cut sh')
    assert replay.json("bisect", *arguments[:-1], status=2)["cause"] == "usage"
    found = replay.json("bisect", *arguments)
    assert found["culprit"] == ["--opt3"]
    made = len((replay.directory / "runs").read_text())
    assert made - found["trials"] in (0, 1)
    assert found["search_trials"] + found["verification_trials"] == found["trials"]


def test_frozen_journal_of_format_1_resumes(replay):
    shutil.copytree(ROOT / "tests/frozen/bisect-1", replay.directory / "search")
    done = replay.raw(
        "bisect",
        "--json",
        "--plain",
        "--app",
        "/usr/bin/test",
        "--cmdline",
        "{n} -lt 7",
        "--range",
        "0..16",
        "--out",
        "search",
    )
    assert "Resuming after 3 trials" in done.stderr
    assert json.loads(done.stdout)["culprit"] == ["7"]


def counting_app(replay, condition):
    """The app fails if `condition` holds. In it, `runs` is how often the app has run before."""
    counter = replay.directory / "counter"
    counter.touch()
    body = f"runs=$(wc -l < {counter}); echo >> {counter}; [ $(({condition})) = 0 ]"
    return ["--plain", "--app", script(replay.directory / "app", body)]


def test_it_says_how_sure_it_is(replay):
    task = [*counting_app(replay, "$1 >= 5"), "--cmdline", "{n}", "--range", "1..8"]
    found = replay.json("bisect", *task)
    assert found["verification"] == {
        "failing": {"runs": 8, "failures": 8},
        "working": {"runs": 8, "failures": 0},
    }
    assert 0 < found["chance_wrong"] < 1 / 40000
    assert "is under 1 in 40,000" in replay.raw("bisect", *task).stdout


@pytest.mark.parametrize(
    "options", [["--cmdline", "{n}", "--range", "1..50"], ["--env", "A=1"], ["--", "env"], []]
)
def test_an_app_that_fails_in_every_second_run_has_no_culprit(replay, options):
    found = replay.json("bisect", *counting_app(replay, "runs % 2 == 0"), *options, status=1)
    assert "comes and goes" in " ".join([found["summary"], *found["notes"]])
    assert found["chance_wrong"] is None


def test_a_lucky_pass_does_not_move_the_culprit(replay):
    task = counting_app(replay, "$1 >= 5 && runs != 2")
    assert replay.json("bisect", *task, "--cmdline", "{n}", "--range", "0..32")["culprit"] == ["5"]


def test_trials_of_an_app_that_has_changed_are_made_again(replay):
    task = ["--cmdline", "{n}", "--range", "0..32", "--out", "out"]
    replay.json("bisect", *counting_app(replay, "$1 >= 5"), *task)
    journal = replay.directory / "out/journal.jsonl"
    journal.write_text(journal.read_text().replace('{"finished": true}\n', ""))
    found = replay.json("bisect", *counting_app(replay, "$1 >= 20"), *task)
    assert found["culprit"] == ["20"]
    assert "Files had changed" in found["notes"][0]


def test_trials_of_the_first_release_that_mislead_are_discarded(replay):
    shutil.copytree(ROOT / "tests/frozen/bisect-1", replay.directory / "out")
    journal = replay.directory / "out/journal.jsonl"
    journal.write_text(journal.read_text().replace("-lt 7", "-lt 12"))
    task = ["--plain", "--app", "/usr/bin/test", "--cmdline", "{n} -lt 12", "--range", "0..16"]
    assert replay.json("bisect", *task, "--out", "out")["culprit"] == ["12"]
