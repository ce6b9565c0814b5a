"""`play` runs recordings of kernel-bugs on PoCL, on Oclgrind and on the faulty driver."""
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BIN, BUILD, PASS, Harness, need, script, skip_unless_in_ci, tree, wait_until

POCL = Path("/etc/OpenCL/vendors/pocl.icd")
FAULTY = BUILD / "lib/libfaulty_driver.so"
DIFFERS = ("fail", "result-differs")
NO_EVIDENCE = ("error", "no-evidence")


def driver(fault):
    if not fault:
        return ["--opencl-driver", POCL]
    return ["--opencl-driver", FAULTY, "--env", f"FAULTY_DRIVER={fault}"]


class Bench:
    """The tests share their recordings and PoCL's cache, since compiling is what takes the time."""

    def __init__(self, directory):
        self.replay = Harness(directory)
        self.directory = directory

    def record(self, case, *options, fault=None):
        out = self.directory / "-".join([case, *options, fault or ""])
        if not out.exists():
            arguments = ["--plain", "--app", BIN / "kernel-bugs", "--cmdline", case, "--record"]
            self.replay.run(*arguments, *options, *driver(fault), "--out", out)
        return out

    def play(self, recording, *arguments, fault=None):
        if isinstance(recording, str):
            recording = self.record(recording)
        return self.replay.run(recording, *driver(fault), *arguments, command="play")

    def play_under_oclgrind(self, case, options=(), oclgrind_options=()):
        """Oclgrind takes the place of all drivers, so none is chosen."""
        words = [*options, "--", need("oclgrind"), *oclgrind_options]
        return self.replay.run(self.record(case), *words, command="play")


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    if not POCL.exists():
        skip_unless_in_ci("PoCL is not installed")
    return Bench(tmp_path_factory.mktemp("play"))


def test_a_recording_plays_with_the_same_read_backs_and_stays_as_it_is(bench):
    recording = bench.record("integers")
    before = tree(recording)
    page = bench.directory / "play.html"
    report = bench.play(recording, "--html", page)
    assert report.outcome == PASS
    assert report["play"]["outcome"]["compared"] > 0
    assert report["play"]["outcome"]["differences"] == []
    assert "match the recording" in page.read_text()
    assert tree(recording) == before


def test_includes_links_binaries_maps_and_queues_play_on_another_driver(bench):
    report = bench.play_under_oclgrind("features")
    assert report.outcome == PASS
    assert report["play"]["outcome"]["platform"] == "Oclgrind"
    assert report.warns("was built from its source")


def test_a_wrong_value_fails_with_its_read_back_and_values_and_fails_again_by_rerun(bench):
    report = bench.play("integers", fault="fault=bit-flip launch=5")
    assert report.outcome == DIFFERS
    difference = report["play"]["outcome"]["differences"][0]
    assert difference["after_launch"] >= 5
    assert difference["values"][0] in report["summary"]
    assert "boinc-replay explain" in report["next_step"]
    assert "result-differs" in bench.replay.shell(report.directory / "rerun.sh").stdout


def test_a_small_error_in_an_integer_is_no_rounding(bench):
    assert bench.play("integers", fault="fault=off-by-one").outcome == DIFFERS


def test_atomics_excuse_no_wrong_value(bench):
    assert bench.play("atomic-list").outcome == PASS
    assert bench.play("atomic-list", fault="fault=off-by-one").outcome == DIFFERS


def test_rounding_passes_only_on_another_driver_and_without_exact(bench):
    report = bench.play("floats", fault="fault=rounding")
    assert report.outcome == PASS
    assert report.warns("by rounding, by at most")
    assert bench.play("floats", "--exact", fault="fault=rounding").outcome == DIFFERS
    on_same_driver = bench.record("floats", fault="fault=none")
    assert bench.play(on_same_driver, fault="fault=rounding").outcome == DIFFERS


@pytest.mark.parametrize("fault, cause", [("crash", "crash"), ("api-error", "gpu-calls-failed")])
def test_a_failure_names_its_launch(bench, fault, cause):
    report = bench.play("integers", fault=f"fault={fault} launch=17")
    assert report.outcome == ("fail", cause)
    assert report["play"]["launch"]["index"] == 17
    assert "in launch 17 (kernel" in report["summary"]


def test_a_hang_names_its_launch(bench):
    report = bench.play("integers", "--stall-timeout", "2", fault="fault=hang launch=1")
    assert report.outcome == ("hang", "hang")
    assert report["play"]["launch"]["index"] == 1


def test_a_launch_that_failed_for_the_app_fails_the_play_where_it_fails_again(bench):
    fault = "fault=api-error launch=3"
    report = bench.play(bench.record("integers", fault=fault), fault=fault)
    assert report.outcome == ("fail", "gpu-calls-failed")
    assert "in launch 3" in report["summary"]


def test_only_the_chosen_launches_run_under_the_tool(bench):
    report = bench.play_under_oclgrind("integers", ["--launch", "4..6"], ["--inst-counts"])
    assert report.outcome == PASS
    log = (report.directory / "tool/tool.log").read_text()
    assert log.count("Instructions executed for kernel") == 3


def test_a_window_fails_where_its_first_play_differs_from_the_recording(bench):
    report = bench.play("integers", "--launch", "5", fault="fault=bit-flip launch=5")
    assert report.outcome == DIFFERS
    assert "first play" in report["summary"]


def test_a_window_in_which_the_first_play_crashes_is_played_but_does_not_pass(bench):
    report = bench.play("integers", "--launch", "5", fault="fault=crash launch=5")
    assert report.outcome == NO_EVIDENCE
    assert "crashed with SIGSEGV" in report["summary"]


def test_a_recorded_window_plays_by_itself(bench):
    report = bench.play(bench.record("integers", "--record-from", "7"))
    assert report.outcome == PASS
    assert report["play"]["first_launch"] == 7


def test_a_recording_that_is_cut_short_does_not_pass(bench):
    copy = shutil.copytree(bench.record("integers") / "recording", bench.directory / "cut")
    entries = copy / "entries"
    entries.write_bytes(entries.read_bytes()[:-5])
    assert bench.play(copy)["verdict"] == "error"


def test_a_play_that_compares_nothing_does_not_pass(bench):
    assert bench.play(bench.record("integers", fault="fault=crash launch=2")).outcome == NO_EVIDENCE


def test_a_tool_that_hides_the_exit_status_hides_no_difference(bench):
    tool = script(bench.directory / "hiding", '"$@"; exit 0')
    assert bench.play("integers", "--", tool, fault="fault=bit-flip launch=5").outcome == DIFFERS


@pytest.mark.parametrize(
    "launch, cause", [("0", "usage"), ("9..3", "usage"), ("5..", "usage"), ("99999", "usage")]
)
def test_a_launch_that_is_not_there_is_refused(bench, launch, cause):
    assert bench.play("integers", "--launch", launch).outcome == ("error", cause)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_steered_player_outlives_us(bench, number):
    replay = bench.replay
    hang = driver("fault=hang launch=1")
    process = replay.start("play", bench.record("integers"), "--launch", "5", *hang)
    replay.pid_of("replay-player")
    process.send_signal(number)
    assert process.wait(30) == (130 if number == signal.SIGINT else -number)
    wait_until(lambda: not replay.processes())
    replay.finish(process)
    assert list((bench.directory / "tmp").glob(".boinc-replay-*")) == []


def test_the_player_loads_no_library_that_a_driver_may_bring():
    player = BUILD / "lib/boinc-replay/replay-player"
    libraries = subprocess.run(["ldd", player], capture_output=True, text=True, check=True).stdout
    assert "libc.so" in libraries
    assert [name for name in ("stdc++", "icu", "xml", "OpenCL") if f"lib{name}" in libraries] == []
