"""What scripts/stress-table does not cover: repetition, wrapper, Wine, moves and windows.

Each of these waits for most of a minute, so one test runs them side by side.
"""
import os
import shlex
import shutil

from harness import BIN, BUILD, PASS, ROOT, need, private_network, script, side_by_side

APP = BIN / "restart-bugs"
WRAPPER = os.environ.get("BOINC_WRAPPER", ROOT / "tests/helpers/standin_wrapper.py")
JOB = """<job_desc><task>
<application>worker</application>
<command_line>--wrapped {case} 12</command_line>
<checkpoint_filename>state</checkpoint_filename>
<fraction_done_filename>fraction</fraction_done_filename>
</task></job_desc>
"""
DRIVER = BUILD / "lib/libfaulty_driver.so"
# This stands for a loader, which loads the driver that it is offered.
WITH_DRIVER = f"""[ -z "$OCL_ICD_VENDORS" ] || export LD_PRELOAD="$(cat "$OCL_ICD_VENDORS"/*.icd)"
exec {APP} "$@"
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


# Each slot gets another result. The app also starts over, but only at its second restart.
NOT_REPEATABLE = f"""[ -e seed ] || echo $$ > seed
echo >> starts
[ "$(wc -l < starts)" != 3 ] || rm state
exec {APP} rename 9 "$(cat seed)"
"""


def a_result_that_differs_anyway_is_not_laid_to_a_quit(replay):
    app = script(replay.directory / "app", NOT_REPEATABLE)
    words = ["stress", "--app", app, "--cmdline", "go", "--output", "out", "--scenario", "quit"]
    assert only_scenario(replay, 1, *words)["cause"] == "started-over"


def a_wrapped_app_is_suspended_and_goes_on_after_a_quit(replay):
    scenario = wrapped(replay, 0, "rename", "suspend=4@10%", "quit=0@50%")
    assert (scenario["cause"], scenario["restarts"]) == ("ok", 1)
    assert "It stopped" in scenario["details"][0]
    assert "It went on" in scenario["details"][1]


def the_child_of_a_wrapper_is_killed_and_its_slot_is_kept(replay):
    scenario = wrapped(replay, 1, "checkpoint-never-read", "kill@50%:rename:state.tmp")
    assert scenario["cause"] == "started-over"
    assert "renamed state.tmp to state" in scenario["summary"]
    saved_step = int.from_bytes(kept_state(replay, scenario)[:8], "little")
    assert saved_step in range(60, 120, 10)


def disturbed(replay, app, *options):
    return replay.run("--app", app, "--output", "out", "--checkpoint-period", "1", *options)


def moved(replay, app):
    return disturbed(replay, app, "--cmdline", "rename 12", f"--disturb=move={DRIVER}@40%")


def a_move_passes_if_the_app_loads_the_other_driver(replay):
    app = script(replay.directory / "app", WITH_DRIVER)
    assert moved(replay, app).outcome == PASS


def a_move_that_the_app_ignores_does_not_pass(replay):
    report = moved(replay, APP)
    assert report["verdict"] == "error"
    assert "not seen to load that driver" in report["summary"]


def window(replay, status, case):
    task = ["--cmdline", f"{case} 10000", "--window", "9"]
    return stress(replay, status, APP, *task, "--disturb=kill=0.5@5")


def a_window_compares_an_output_that_grows(replay):
    assert "bytes of out match" in window(replay, 0, "output-cut-back")["summary"]


def a_window_with_nothing_to_compare_says_so(replay):
    scenario = window(replay, 0, "state-not-restored")
    assert scenario["cause"] == "stopped-early"
    assert any("would go unseen" in warning for warning in scenario["warnings"])


def a_crash_on_the_way_out_with_status_0_is_a_warning(replay):
    climb = ",".join(f"fraction=0.{tenth},checkpoints=1.5" for tenth in range(1, 6))
    first_start = f"once=mark:times=1:at-exit=raise=11,{climb},checkpoints"
    actions = f"init {first_start} fraction=0.6 checkpoints=3 write=out:done finish=0"
    report = disturbed(replay, BIN / "misbehave", "--cmdline", actions, "--disturb=quit=0@45%")
    assert report.outcome == PASS
    assert report.warns("crashed as it was leaving")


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
    a_result_that_differs_anyway_is_not_laid_to_a_quit,
    a_wrapped_app_is_suspended_and_goes_on_after_a_quit,
    the_child_of_a_wrapper_is_killed_and_its_slot_is_kept,
    a_move_passes_if_the_app_loads_the_other_driver,
    a_move_that_the_app_ignores_does_not_pass,
    a_window_compares_an_output_that_grows,
    a_window_with_nothing_to_compare_says_so,
    a_crash_on_the_way_out_with_status_0_is_a_warning,
    a_windows_app_is_killed_inside_its_checkpoint,
)


def test_cases_side_by_side(tmp_path):
    side_by_side(tmp_path, CHECKS)
