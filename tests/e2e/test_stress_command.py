"""The command around the scenarios: its options, workers, journal and reports."""
import json
import os
import shlex
import shutil
import signal
from xml.etree import ElementTree

import pytest
from boinc_files import work_unit
from harness import MISBEHAVE, ROOT, script, wait_until

HOSTILE = "<script>alert('&\")<\x1b[31m"
# The app counts its runs in a file outside the slot. Then it does as its argument says.
APP = """echo >>"$RUNS.$1"
case $1-$(wc -l <"$RUNS.$1") in
broken-*) exit 7 ;;
unsteady-2) echo other >out; exit ;;
waits-2) exec sleep 100 ;;
esac
echo same >out"""


@pytest.fixture
def stress(replay):
    """Makes a work unit of each given name in the folder `set`, and gives the command."""
    app = script(replay.directory / "app", APP)

    def words(**units):
        for name, behaviour in units.items():
            work_unit(replay.directory / "set" / name, behaviour, program=app)
        runs = f"RUNS={replay.directory}/runs"
        return ["stress", "set", "--plain", "--env", runs, "--scenario", "repeat", "--out", "out"]

    return words


def runs_of(replay, behaviour):
    path = replay.directory / f"runs.{behaviour}"
    return len(path.read_text()) if path.exists() else 0


def verdicts(report):
    return {item["work_unit"]: item["verdict"] for item in report["scenarios"]}


def test_a_pass_has_the_fixed_members_and_leaves_no_inputs(replay, stress):
    report = replay.json(*stress(one="steady"))
    assert (report["format"], report["passed"], report["failed"]) == (1, 1, 0)
    (repeat,) = report["scenarios"]
    fixed = [repeat[member] for member in ("name", "verdict", "cause", "restarts")]
    assert fixed == ["repeat", "pass", "ok", 0]
    assert json.loads((replay.directory / "out/stress.json").read_text()) == report
    assert list(replay.directory.glob("out/runs/*/*/data")) == []

    command = shlex.split(repeat["command"])
    assert command[:4] == ["boinc-replay", "stress", "--wu", "set/one"]
    assert verdicts(replay.json(*command[1:])) == {"wu_0": "pass"}


def test_keep_leaves_the_slots(replay, stress):
    replay.json(*stress(one="steady"), "--keep")
    assert len(list(replay.directory.glob("out/runs/*/*/data/slots/0"))) == 2


def test_a_folder_gives_one_case_for_each_unit_and_names_stay_text(replay, stress):
    words = stress(good="steady", bad="broken", **{HOSTILE: "unsteady"})
    (replay.directory / "set/damaged.tar.gz").write_text("no archive")
    done = replay.raw(*words, "--junit", "junit.xml", "--html", "page.html")
    assert done.returncode == 1
    assert done.stdout.startswith("FAIL: 1 scenario passed, 1 failed, 2 could not be made, on 4 ")
    assert "To repeat it: boinc-replay stress --wu " in done.stdout
    assert "  pass     good: repeat\n" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr

    report = json.loads((replay.directory / "out/stress.json").read_text())
    expected = {HOSTILE: "fail", "bad": "error", "damaged.tar.gz": "error", "good": "pass"}
    assert verdicts(report) == expected

    suite = ElementTree.parse(replay.directory / "junit.xml").getroot()[0]
    cases = {
        case.get("classname"): [child.tag for child in case if child.tag != "system-out"]
        for case in suite.findall("testcase[@name='repeat']")
    }
    shown = HOSTILE.replace("\x1b", "\\x1b")
    assert cases == {shown: ["failure"], "bad": ["error"], "damaged.tar.gz": ["error"], "good": []}
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("4", "1", "2")

    page = (replay.directory / "page.html").read_text()
    assert "&#60;script&#62;alert(" in page
    assert "<script>alert" not in page


def test_a_task_that_fails_by_itself_blames_no_scenario(replay, stress):
    words = stress(bad="broken")
    report = replay.json(*words, status=125)
    assert (report["passed"], report["failed"], report["errors"]) == (0, 0, 1)
    assert report["undisturbed"][0]["cause"] == "exit-status"
    assert "status 7" in report["scenarios"][0]["summary"]
    assert "No scenario could be made" in replay.raw(*words).stdout
    assert runs_of(replay, "broken") == 2


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_it_resumes_where_it_was_stopped(replay, stress, signal_number):
    words = stress(a="steady", b="waits")
    process = replay.start(*words, "--junit", "junit.xml")
    replay.pid_of("sleep")
    process.send_signal(signal_number)
    if signal_number == signal.SIGKILL:
        wait_until(lambda: not replay.processes())
    done = replay.finish(process)
    if signal_number == signal.SIGINT:
        assert done.returncode == 130
        assert done.stdout.startswith("INCOMPLETE: 1 scenario passed")
        assert f"To resume, run the same command with --out {replay.directory}/out" in done.stderr
        assert 'errors="1"' in (replay.directory / "junit.xml").read_text()
    assert verdicts(replay.json(*words)) == {"a": "pass", "b": "pass"}
    assert (runs_of(replay, "steady"), runs_of(replay, "waits")) == (2, 4)


def test_a_worker_that_dies_is_an_error_and_is_tried_again(replay, stress):
    words = stress(one="waits")
    process = replay.start(*words, "--json")
    pid = replay.pid_of("sleep")
    while (parent := int(replay.shell("ps", "-o", "ppid=", str(pid)).stdout)) != process.pid:
        pid = parent
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not replay.processes())
    done = replay.finish(process)
    assert done.returncode == 125
    assert json.loads(done.stdout)["scenarios"][0]["cause"] == "system-error"
    assert verdicts(replay.json(*words)) == {"one": "pass"}


def test_a_result_is_kept_until_the_task_changes(replay, stress):
    words = stress(one="unsteady")
    first = replay.json(*words, status=1)
    assert replay.json(*words, status=1)["scenarios"] == first["scenarios"]
    assert runs_of(replay, "unsteady") == 2

    notes = replay.directory / "out/runs/001-one/notes.txt"
    notes.write_text("mine")
    script(replay.directory / "app", APP + "\n# This is a new build.")
    assert verdicts(replay.json(*words)) == {"one": "pass"}
    assert list(notes.parent.iterdir()) == [notes]
    assert "another command" in replay.json(*words, "--window", "5", status=2)["summary"]


def test_its_directory_is_no_work_unit_and_no_other_commands(replay, stress):
    words = stress(one="steady")
    replay.json(*words, "--keep", "--out", "set/out")
    assert replay.json(*words)["passed"] == 1
    assert replay.json("batch", "set", "--out", "set/out", status=2)["cause"] == "usage"
    assert replay.json(*words, "--out", "home/..", status=2)["cause"] == "usage"


def test_a_bug_report_may_not_cut_the_runs_short(replay):
    task = ["--app", MISBEHAVE, "--cmdline", "init exit=7", "--stop-after", "50"]
    replay.run(*task, "--out", "failed")
    replay.json("capture", "--wu", "failed", "--out", "report")
    assert "--own-options" in replay.json("stress", "--wu", "report", status=2)["summary"]


def test_a_released_journal_opens(replay, stress):
    out = shutil.copytree(ROOT / "tests/frozen/stress-1", replay.directory / "out")
    released = (out / "journal.jsonl").read_text()
    app = script(replay.directory / "app", "echo same >out")
    work_unit(replay.directory / "set/one", "", program=app)
    report = replay.json("stress", "set", "--plain", "--scenario", "repeat", "--out", "out")
    assert verdicts(report) == {"one": "pass"}
    assert (out / "journal.jsonl").read_text().startswith(released)
    earlier = json.loads((ROOT / "tests/frozen/stress-1/stress.json").read_text())
    assert set(earlier) <= set(report)
    assert set(earlier["scenarios"][0]) <= set(report["scenarios"][0])


@pytest.mark.parametrize(
    "words, message",
    [
        ("--scenario qiut", "did you mean quit?"),
        ("--window soon", "--window takes seconds"),
        ("--stop-after 50%", "--stop-after takes seconds"),
        ("--stop-after checkpoint", "--stop-after takes seconds"),
        ("--record", "each restart would overwrite"),
        ("--tool strace", "each restart would overwrite"),
        ("-- strace", "each restart would overwrite"),
        ("--disturb quit@50%", "exactly one --scenario"),
        ("--wu a b", "either saved work units or one task"),
    ],
)
def test_wrong_usage(replay, words, message):
    done = replay.raw("stress", "--app", MISBEHAVE, *words.split())
    assert done.returncode == 2
    assert message in done.stderr
    assert not (replay.directory / "replays").exists()


def test_a_task_that_is_not_found_leaves_nothing(replay):
    assert replay.json("stress", "--wu", "nothing", status=125)["verdict"] == "error"
    assert not (replay.directory / "replays").exists()
