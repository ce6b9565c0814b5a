"""These tests are about what --record leaves in a run, and what capture makes of it."""
import json
import os
import shutil
import signal
import struct
import subprocess

import pytest
from harness import BIN, BUILD, MISBEHAVE, ROOT, need, wait_until

OPENCL = BIN / "misbehave-opencl"
WORK = "gpu-open gpu-short=5 gpu-read=400"
KEY = "9d41c07be2a85f3610cd77ab04e9b2f1"


@pytest.fixture(autouse=True)
def share_pocl_cache(replay):
    replay.env["POCL_CACHE_DIR"] = str(BUILD / "pocl-cache")


def record(replay, actions, *options):
    return replay.run("--app", OPENCL, "--cmdline", actions, "--record", "--out=run", *options)


def manifest(folder):
    return json.loads((folder / "recording/recording.json").read_text())


def blocks(folder):
    """Follows docs/formats.md. Gives each block's frame, and whether it closes the recording."""
    rest = (folder / "recording/entries").read_bytes()
    while rest:
        size, _, _, is_last = struct.unpack_from("<4I", rest, 12)
        yield rest[52 : 52 + size], is_last
        rest = rest[52 + size :]


def unpacked(folder):
    frames = b"".join(frame for frame, _ in blocks(folder))
    frames += (folder / "recording/data").read_bytes()
    done = subprocess.run([need("zstd"), "-d"], input=frames, capture_output=True, check=True)
    return done.stdout


def test_a_crash_is_recorded_to_its_end_with_its_verdict(replay):
    report = record(replay, f"{WORK} raise=9", "--plain", "--html=page.html")
    assert report["recording"]["path"] == str(report.directory / "recording")
    assert report["recording"]["launches"] == 5
    assert report["recording"]["read_backs"] == 1
    assert report["recording"]["complete"]
    assert manifest(report.directory)["cause"] == report["cause"] == "killed"
    assert "boinc-replay play" in (replay.directory / "page.html").read_text()


def test_launches_are_counted_on_across_a_restart(replay):
    report = record(replay, f"init {WORK} once=first:_exit=0 _exit=1", "--record-from=4")
    assert report["app"]["restarts"] == 1
    assert report["recording"]["first_launch"] == 4
    assert report["recording"]["last_launch"] == 10
    assert report["recording"]["complete"]


def test_a_window_begins_after_the_checkpoint(replay):
    actions = f"init {WORK} checkpoints=1.5 sleep=2.5 gpu-short=2 gpu-read=4 _exit=1"
    recording = record(replay, actions, "--record-from=checkpoint")["recording"]
    assert (recording["first_launch"], recording["last_launch"]) == (6, 7)


def test_the_app_goes_on_past_the_limit(replay):
    actions = f"{WORK} times=3000:gpu-short=1,gpu-read=200 write=out:done"
    report = record(replay, actions, "--plain", "--output=out", "--record-limit=10k")
    assert report["verdict"] == "pass"
    assert report["recording"]["reached_limit"]
    assert 5 < report["recording"]["launches"] < 3005
    assert sum(f.stat().st_size for f in (report.directory / "recording").iterdir()) <= 10000


@pytest.mark.parametrize(
    "app, actions, option, reason",
    [
        (MISBEHAVE, "log=hello", "--record", "made no OpenCL or CUDA call"),
        (OPENCL, WORK, "--record-from=6", "ended before launch 6; its last was 5"),
    ],
)
def test_the_report_says_why_nothing_was_recorded(replay, app, actions, option, reason):
    done = replay.raw("--app", app, "--cmdline", actions, "--plain", option, "--out=run")
    assert f"Nothing was recorded: the app {reason}" in done.stdout
    assert not (replay.directory / "run/recording").exists()


@pytest.mark.parametrize(
    "option",
    ["--record-from=0", "--record-from=checkpoint", "--record-limit=5x", "--record-limit=9"],
)
def test_a_bad_window_is_refused(replay, option):
    assert replay.misbehave("log=hello", "--plain", option)["cause"] == "usage"


def test_the_recording_outlives_a_killed_runner(replay):
    actions = f"init {WORK} sleep=60"
    process = replay.start("--app", OPENCL, "--cmdline", actions, "--record", "--out=run")
    replay.wait_for_log("run", "counted")
    os.kill(process.pid, signal.SIGKILL)
    wait_until(lambda: not replay.processes())
    replay.finish(process)
    run = replay.directory / "run"
    assert b"short_kernel" in unpacked(run)
    assert not any(is_last for _, is_last in blocks(run))
    assert manifest(run)["verdict"] is None
    assert replay.json("capture", "--wu=run", "--out=saved")["saved"][0]["recording"]
    assert unpacked(replay.directory / "saved") == unpacked(run)


@pytest.fixture
def private_run(replay):
    app = ROOT / "tests/helpers/private_opencl_app.py"
    run = replay.run("--app", app, "--plain", "--record", "--out=run").directory
    assert unpacked(run).count(KEY.encode()) == 3
    assert unpacked(run).count(b"/home/alice") == 2
    return run


def test_capture_takes_keys_and_home_paths_out_of_a_recording(replay, private_run):
    replay.json("capture", "--wu=run", "--out=saved.zip")
    shutil.unpack_archive(replay.directory / "saved.zip", replay.directory)
    saved = replay.directory / "saved"
    content = unpacked(saved)
    assert KEY.encode() not in content
    assert b"alice" not in content
    assert b"kernel void k() {}" in content
    assert b"which was taken out" in content
    assert manifest(saved) == manifest(private_run)

    replay.json("capture", "--wu=run", "--keep-identity", "--out=named")
    content = unpacked(replay.directory / "named")
    assert KEY.encode() not in content
    assert content.count(b"/home/alice") == 2


def test_capture_leaves_out_a_damaged_recording(replay):
    run = record(replay, WORK, "--plain").directory
    with open(run / "recording/data", "r+b") as data:
        data.write(b"damage")
    saved = replay.json("capture", "--wu=run", "--out=saved")["saved"][0]
    assert not saved["recording"]
    assert "is damaged at byte 0" in saved["warnings"][0]
    assert not (replay.directory / "saved/recording").exists()
