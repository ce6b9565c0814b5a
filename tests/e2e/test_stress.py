"""What scripts/stress-table does not cover: repeating a failure, the kept slot, wrapper and Wine.

Each of these waits for most of a minute, so one test runs them side by side.
"""
import os
import shlex
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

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


def only_scenario(replay, status, *words):
    (scenario,) = replay.json(*words, status=status)["scenarios"]
    return scenario


def stress(replay, status, app, *options):
    words = ["stress", "--app", app, "--output", "out", "--scenario", "kill", *options]
    return only_scenario(replay, status, *words)


def wrapped(replay, status, case, *disturbances):
    shutil.copy(APP, replay.directory / "worker")
    (replay.directory / "job.xml").write_text(JOB.format(case=case))
    return stress(replay, status, WRAPPER, *(f"--disturb={what}" for what in disturbances))


def kept_state(replay, scenario):
    return (replay.directory / scenario["slot"] / "checkpoint/state").read_bytes()


def the_printed_command_repeats_a_failure(replay):
    first = stress(replay, 1, APP, "--cmdline", "leftover-temporary 5")
    assert first["cause"] == "crash"
    assert first["command"].count("--disturb") == 1
    again = only_scenario(replay, 1, *shlex.split(first["command"])[1:])
    assert (again["cause"], again["restarts"]) == ("crash", 1)
    assert again["command"] == first["command"]


def a_wrapped_app_is_suspended_and_goes_on_after_a_quit(replay):
    scenario = wrapped(replay, 0, "rename", "suspend=4@10%", "quit=0@50%")
    assert (scenario["cause"], scenario["restarts"]) == ("ok", 1)
    assert "suspended for 4.0 s" in scenario["details"][0]
    assert "It went on" in scenario["details"][1]


def the_child_of_a_wrapper_is_killed_and_its_slot_is_kept(replay):
    scenario = wrapped(replay, 1, "checkpoint-never-read", "kill@50%:rename:state.tmp")
    assert scenario["cause"] == "started-over"
    assert "renamed state.tmp to state" in scenario["summary"]
    saved_step = int.from_bytes(kept_state(replay, scenario)[:8], "little")
    assert saved_step in range(60, 120, 10)


def a_windows_app_is_killed_inside_its_checkpoint(replay):
    need("wine")
    replay.prefix = private_network()
    replay.env["XDG_CACHE_HOME"] = str(BUILD / "wine-cache")
    task = ["--cmdline", "init steps=8:overwritten-in-place finish=0"]
    scenario = stress(replay, 1, BIN / "standin.exe", *task, "--disturb=kill@50%:truncate:state")
    assert scenario["cause"] == "started-over"
    assert kept_state(replay, scenario) == b""


# The one that may be skipped is last, so that its skip hides no failure.
CHECKS = (
    the_printed_command_repeats_a_failure,
    a_wrapped_app_is_suspended_and_goes_on_after_a_quit,
    the_child_of_a_wrapper_is_killed_and_its_slot_is_kept,
    a_windows_app_is_killed_inside_its_checkpoint,
)


def test_repetition_wrapper_and_wine(tmp_path):
    def make(check):
        (tmp_path / check.__name__).mkdir()
        replay = Harness(tmp_path / check.__name__)
        try:
            check(replay)
        finally:
            for pid in replay.processes():
                os.kill(pid, signal.SIGKILL)

    with ThreadPoolExecutor(len(CHECKS)) as pool:
        list(pool.map(make, CHECKS))
