"""The programs in a task's container are what is watched and judged, and not its wrapper."""
import sysconfig
from pathlib import Path

import pytest

from container_rig import BASE, DOCKERFILE, WRAPPER, container_task
from cuda_rig import EMULATOR
from harness import BIN, MISBEHAVE, PASS, need

HOST_FOLDERS = ["/usr", "/lib", "/lib64", "/etc/OpenCL"]
# This path is in the image alone, so the program's symbols can only come from there.
WORKER = "/opt/image-only/worker"


def with_worker(replay, main, program=MISBEHAVE):
    """Gives a task whose image holds the program, and which mounts the host's libraries for it."""
    mounts = [f"{folder}:{folder}:ro" for folder in HOST_FOLDERS if Path(folder).exists()]
    files = {WORKER[1:]: program.read_bytes()}
    # PoCL finds its headers from the path of its library, and runs the linker.
    libraries = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}"
    dockerfile = f"{DOCKERFILE}ENV LD_LIBRARY_PATH={libraries} PATH=/bin:/usr/bin\n"
    return container_task(replay, main, dockerfile, f"mount = {mounts}\n", files=files)


def test_a_payload_that_hangs_is_found_with_its_own_stack(replay):
    main = f"echo 0.25 >fraction_done\n{WORKER} spin\necho done >out\n"
    report = replay.run(*with_worker(replay, main), "--stall-timeout", "3", "--cpu-profile")
    assert report.outcome == ("hang", "hang")
    assert "at 25.0 %" in report["summary"]
    assert (report["hang"]["kind"], report["hang"]["module"]) == ("spin", "worker")
    assert report["hang"]["function"] == "spin"
    assert report["cpu"]["modules"][0]["name"] == "worker"
    assert report["cpu"]["functions"][0]["name"] == "spin"
    assert report["checkpoints"]["count"] == 0
    assert "--stall-timeout none" not in str(report["next_step"])


def test_a_payload_that_fails_is_named_with_its_last_words(replay):
    main = "echo half >out\necho 'error: the mesh is not closed' >&2\nexit 7\n"
    report = replay.run(*container_task(replay, main))
    assert report.outcome == ("fail", "finish-code")
    assert report["summary"] == (
        "The program in the container exited with status 7; the container's log says: "
        "error: the mesh is not closed."
    )
    assert report.result("container.log") == "error: the mesh is not closed\n"


def test_a_failed_build_is_named_with_its_step(replay):
    dockerfile = f"FROM {BASE}\nCOPY absent.txt /\nCMD true\n"
    report = replay.run(*container_task(replay, "", dockerfile))
    assert report.outcome == ("fail", "app-not-started")
    assert 'build failed at "STEP 2/3: COPY absent.txt /"' in report["summary"]
    assert "no such file or directory" in report["summary"]


@pytest.mark.skipif(WRAPPER.suffix != ".py", reason="only the stand-in can be made to lie")
@pytest.mark.parametrize(
    "honest, lie, words",
    [
        ("    if container.listed(", "    finish(0)\n    if container.listed(", "without starting"),
        ("container.finish(int(exited[1]))", "container.finish(0)", "exited with status 3"),
    ],
)
def test_a_wrapper_s_success_proves_nothing(replay, honest, lie, words):
    options = container_task(replay, "echo half >out\nexit 3\n")
    wrapper = replay.directory / "docker_wrapper"
    wrapper.write_text(wrapper.read_text().replace(honest, lie))
    report = replay.run(*options)
    assert report.check("finished")["ok"]
    assert report["verdict"] == "fail"
    assert words in report["summary"]


def test_the_probes_reach_an_opencl_program(replay):
    main = f"{WORKER} integers && echo done >out\n"
    report = replay.run(*with_worker(replay, main, BIN / "kernel-bugs"), "--gpu-trace", "--record")
    assert report.outcome == PASS
    assert report["gpu"]["launches"] > 0
    assert report["recording"]["last_launch"] == report["gpu"]["launches"]


def test_the_recorder_reaches_a_cuda_program(replay):
    replay.env["LD_LIBRARY_PATH"] = str(EMULATOR)
    main = f"{WORKER} integers && echo done >out\n"
    report = replay.run(*with_worker(replay, main, BIN / "cuda-bugs"), "--record")
    assert report.outcome == PASS
    assert report["recording"]["last_launch"] > 0


def test_strace_reaches_an_image_that_the_probes_cannot(replay):
    need("strace")
    options = container_task(replay, "mkdir made-inside\necho done >out\n")
    report = replay.run(*options, "--gpu-trace", "--", "strace")
    assert report.outcome == PASS
    trace = (report.directory / "tool/strace.log").read_text()
    assert 'mkdir("made-inside"' in trace
    assert "init_data.xml" not in trace
    assert report.warns("the probes cannot load in the container")
    assert report["gpu"]["used"] is None


def test_gdb_finds_a_crash_below_a_script(replay):
    need("gdb")
    main = f"mkdir first\n{WORKER} raise=11\necho done >out\n"
    report = replay.run(*with_worker(replay, main), "--tool", "gdb")
    assert report.outcome == ("fail", "crash")
    assert "misbehave.c" in report["summary"]


@pytest.mark.parametrize(
    "words, reason",
    [
        (["--", "cat"], "cat cannot reach the program in a container"),
        (["--stop-after", "checkpoint"], "reports no checkpoints"),
    ],
)
def test_what_cannot_work_is_refused_before_the_run(replay, words, reason):
    report = replay.run(*container_task(replay, "echo done >out\n"), *words)
    assert report.outcome == ("error", "usage")
    assert reason in report["summary"]


@pytest.mark.parametrize("shell, is_refused", [("sh", True), ("/usr/bin/dash", False)])
def test_a_tool_that_crashes_below_a_static_shell_is_refused_there(replay, shell, is_refused):
    need("compute-sanitizer")
    options = with_worker(replay, "echo done >out\n")
    dockerfile = replay.directory / "Dockerfile"
    dockerfile.write_text(dockerfile.read_text().replace('"sh"', f'"{shell}"'))
    report = replay.run(*options, "--tool", "compute-sanitizer")
    assert ("shell is a static program" in report["summary"]) == is_refused
    assert (report.outcome == ("error", "cannot-start")) == is_refused
