"""A sporadic app gets the client's side of its exchange, and its idling is no hang."""
import json
import re

import pytest
from boinc_files import PROJECT, DataDirectory
from harness import PASS, ROOT

APP = ROOT / "tests/helpers/sporadic_app.py"
NO_EVIDENCE = ("error", "no-evidence")
ORDINARY_HEARTBEAT = r"<heartbeat/><wss>[^<]+</wss><max_wss>[^<]+</max_wss>"
# It waits to be told that it may ask before it says anything, so only its task can give it away.
SILENT_AT_FIRST = "ask finish"


def run(replay, actions, *options):
    return replay.run("--app", APP, "--cmdline", actions, *options)


def answers(report):
    """Gives what followed the ordinary part of the heartbeats, without repetitions."""
    found = []
    for line in (report.slot / "boinc_heartbeats").read_text().splitlines():
        rest = re.fullmatch(f"{ORDINARY_HEARTBEAT}(.*)", line)[1]
        found += [] if found[-1:] == [rest] else [rest]
    return found


def test_an_ordinary_app_hears_nothing_new(replay):
    report = run(replay, "advance=0.5 finish", "--stall-timeout", "none")
    assert report.outcome == PASS
    assert set(answers(report)) <= {""}
    assert "sporadic" not in report


def test_an_app_that_idles_past_the_stall_limit_is_let_compute(replay):
    options = "--stall-timeout", 3, "--stop-after", "0.2%", "--out", "r"
    done = replay.raw("run", "--app", APP, "--cmdline", "idle=3.5 ask advance=1 idle", *options)
    assert done.stdout.startswith("PASS (stopped-early)")
    assert "computed 1 time when it was let" in done.stdout
    assert re.search(r"Turn 1: asked at .*, let at .*, computed", done.stdout)
    report = json.loads((replay.directory / "r/report.json").read_text())
    turn = report["sporadic"]["turns"][0]
    assert 3 < turn["asked_at"] <= turn["let_at"]


def test_idling_alone_is_no_pass(replay):
    report = run(replay, "idle=0 chatter", "--stop-after", "0.5")
    assert report.outcome == NO_EVIDENCE
    assert "never asked to compute" in report["summary"]
    assert "--stop-after" in report["next_step"]


@pytest.mark.parametrize(
    "actions, words",
    [
        ("idle=0 ask sleep", "was let compute, and had not said that it was done"),
        ("idle=0 hear fall-silent", "stopped answering"),
    ],
)
def test_a_stuck_app_is_found(replay, actions, words):
    report = run(replay, actions, "--stall-timeout", 2)
    assert report.outcome == ("hang", "hang")
    assert words in report["sporadic"]["summary"]


def client_with_task(replay, command_line=SILENT_AT_FIRST, **options):
    client = DataDirectory(replay.directory / "client", program=APP, **options)
    client.add_task("job", command_line, output=None)
    client.write()
    return client


def is_saved_as_sporadic(replay, client):
    done = replay.raw("capture", "--data-dir", client.path, "--wu", "job_0", "--out", "saved")
    assert done.returncode == 0, done.stderr
    return "<sporadic/>" in (replay.directory / "saved/task.xml").read_text()


@pytest.mark.parametrize(
    "apps, expected",
    [
        ("<app><name>other</name></app><app><name>science</name><sporadic/></app>", True),
        ("<app><name>science</name><sporadic>1</sporadic></app>", True),
        ("<app><name>science</name><sporadic>0</sporadic></app>", False),
        ("<app><name>other</name><sporadic/></app><app><name>science</name></app>", False),
    ],
)
def test_the_scheduler_reply_tells(replay, apps, expected):
    client = client_with_task(replay)
    reply = client.path / f"sched_reply_{PROJECT}.xml"
    reply.write_text(f"<scheduler_reply>{apps}</scheduler_reply>")
    assert is_saved_as_sporadic(replay, client) == expected


@pytest.mark.parametrize("flags, expected", [("<is_wrapper/>", True), ("", False)])
def test_only_a_wrapper_tells_by_its_option(replay, flags, expected):
    client = client_with_task(replay, "--sporadic", version_extra=flags)
    assert is_saved_as_sporadic(replay, client) == expected


def test_a_profile_tells_and_a_saved_task_remembers(replay):
    profile = replay.directory / "home/.config/boinc-replay/profiles/science.json"
    profile.parent.mkdir(parents=True)
    profile.write_text('{"format": 1, "name": "science", "apps": "science", "sporadic": true}')
    assert is_saved_as_sporadic(replay, client_with_task(replay))
    profile.unlink()
    done = replay.raw("run", "--json", "--wu", "saved")
    assert "--stop-after 60" in done.stderr
    report = replay.report_of(done)
    assert report.outcome == PASS
    assert answers(report) == ["<sporadic_ca>2</sporadic_ca>", "<sporadic_ca>3</sporadic_ca>"]
