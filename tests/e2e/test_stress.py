"""What scripts/stress-table does not cover: repeating a failure, the kept slot, wrapper and Wine.

Each of these waits for most of a minute, so one fixture runs them side by side.
"""
import json
import os
import shlex
import shutil
import signal
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BIN, BUILD, ROOT, Harness, need, private_network

APP = BIN / "restart-bugs"
WRAPPER = os.environ.get("BOINC_WRAPPER", ROOT / "tests/helpers/standin_wrapper.py")
JOB = """<job_desc><task>
<application>worker</application>
<command_line>--wrapped {case} 12</command_line>
<checkpoint_filename>state</checkpoint_filename>
<fraction_done_filename>fraction</fraction_done_filename>
</task></job_desc>
"""


def only_scenario(replay, *words):
    done = replay.raw(*words, "--json")
    print(done.stderr, done.stdout)
    (scenario,) = json.loads(done.stdout)["scenarios"]
    return {**scenario, "status": done.returncode, "base": replay.directory}


def stress(replay, app, scenario, *options):
    words = ["stress", "--app", app, "--output", "out", "--scenario", scenario, *options]
    return only_scenario(replay, *words)


def failure_and_repetition(replay):
    first = stress(replay, APP, "kill", "--cmdline", "leftover-temporary 5")
    return first, only_scenario(replay, *shlex.split(first["command"])[1:])


def wrapped(replay, case, *disturbances):
    shutil.copy(APP, replay.directory / "worker")
    (replay.directory / "job.xml").write_text(JOB.format(case=case))
    return stress(replay, WRAPPER, "quit", *(f"--disturb={what}" for what in disturbances))


def sound_wrapped(replay):
    return wrapped(replay, "rename", "suspend=4@10%", "quit=0@50%")


def faulty_wrapped(replay):
    return wrapped(replay, "checkpoint-never-read", "kill@50%:rename:state.tmp")


def under_wine(replay):
    need("wine")
    replay.prefix = private_network()
    replay.env["XDG_CACHE_HOME"] = str(BUILD / "wine-cache")
    task = ["--cmdline", "init steps=8:overwritten-in-place finish=0"]
    return stress(replay, BIN / "standin.exe", "kill", *task, "--disturb=kill@50%:truncate:state")


@pytest.fixture(scope="module")
def outcome_of(tmp_path_factory):
    runs = (failure_and_repetition, sound_wrapped, faulty_wrapped, under_wine)
    harnesses = {run: Harness(tmp_path_factory.mktemp(run.__name__)) for run in runs}
    with ThreadPoolExecutor(len(runs)) as pool:
        started = {run: pool.submit(run, harness) for run, harness in harnesses.items()}
        yield lambda run: started[run].result()
    for harness in harnesses.values():
        for pid in harness.processes():
            os.kill(pid, signal.SIGKILL)


def test_the_printed_command_repeats_a_failure(outcome_of):
    first, again = outcome_of(failure_and_repetition)
    assert (first["status"], first["cause"]) == (1, "crash")
    assert first["command"].count("--disturb") == 1
    assert (again["status"], again["cause"], again["restarts"]) == (1, "crash", 1)
    assert again["command"] == first["command"]


def test_a_wrapped_app_is_suspended_and_goes_on_after_a_quit(outcome_of):
    scenario = outcome_of(sound_wrapped)
    assert (scenario["status"], scenario["cause"], scenario["restarts"]) == (0, "ok", 1)
    assert "suspended for 4.0 s" in scenario["details"][0]
    assert "It went on" in scenario["details"][1]


def test_the_child_of_a_wrapper_is_killed_inside_its_checkpoint(outcome_of):
    scenario = outcome_of(faulty_wrapped)
    assert (scenario["status"], scenario["cause"]) == (1, "started-over")
    assert "renamed state.tmp to state" in scenario["summary"]


def test_the_slot_is_kept_as_the_kill_left_it(outcome_of):
    scenario = outcome_of(faulty_wrapped)
    (saved_step,) = struct.unpack_from(
        "Q", (scenario["base"] / scenario["slot"] / "state").read_bytes()
    )
    assert 60 <= saved_step < 120


def test_a_windows_app_is_killed_inside_its_checkpoint(outcome_of):
    scenario = outcome_of(under_wine)
    assert (scenario["status"], scenario["cause"]) == (1, "started-over")
    assert (scenario["base"] / scenario["slot"] / "state").read_bytes() == b""
