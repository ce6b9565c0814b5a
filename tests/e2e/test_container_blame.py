"""A fault of the host, the engine or the replay is not laid to a container's task."""
import json

import pytest
from container_rig import DOCKERFILE, container_task
from harness import script

TIMES = '"2026-03-01T00:59:59.75+01:00" "2026-03-01T00:00:01.25Z"'


def scripted_task(replay, status=0, **answers):
    """Gives a task whose engine only answers, with the shell commands given for each verb."""
    answers = {
        "start": "echo 1 >out",
        "ps": f"[ ! -e out ] || echo \"x Exited ({status}) $(echo $4 | tr -d '^$' | cut -c6-)\"",
        "container": f"echo '<<exited {status} false {TIMES}>>'",
        **answers,
    }
    cases = "".join(f"{verb}) {commands};;\n" for verb, commands in answers.items())
    folder = replay.directory / "bin"
    folder.mkdir()
    script(folder / "podman", f"case $1 in\n{cases}esac")
    script(folder / "slirp4netns", "")
    replay.env["PATH"] = f"{folder}:{replay.env['PATH']}"
    return container_task(replay, "", DOCKERFILE + "RUN make\n")


def failing(*lines):
    return "".join(f"echo '{line}'; " for line in lines) + "exit 1"


RUN, NETWORK = "STEP 4/4: RUN make", ["--container-network"]
BUILDS = {
    "its own step": (failing(RUN, "make: no rule"), NETWORK, "fail"),
    "its own step, offline": (failing(RUN, "make: no rule"), [], "error"),
    "a copy, offline": (failing("STEP 2/4: COPY a /", "no such file"), [], "fail"),
    "a full disk": (failing(RUN, "cc: No space left on device", "make: stop"), NETWORK, "error"),
    "a host that is offline": (failing(RUN, "Could not resolve host"), NETWORK, "error"),
    "a killed engine": (f"echo '{RUN}'; kill -9 $$", NETWORK, "error"),
    "a broken store": (failing("Error: database is locked"), NETWORK, "error"),
}


@pytest.mark.parametrize("build, options, verdict", BUILDS.values(), ids=BUILDS)
def test_a_failed_build_is_the_task_s_fault_only_if_nothing_else_explains_it(
    replay, build, options, verdict
):
    report = replay.run(*scripted_task(replay, build=build), *options)
    assert report["verdict"] == verdict
    assert "The image's build" in report["summary"]


ENDS = {
    "the listing": (137, {"ps": f"[ ! -e out ] || {{ {failing('locked')}; }}"}, "could not list"),
    "the monitor": (-1, {}, "lost track"),
    "the disk": (1, {"logs": "echo dd: No space left on device"}, "A disk was full"),
    "the network": (1, {"logs": "echo Could not resolve host"}, "--container-network"),
}


@pytest.mark.parametrize("status, answers, words", ENDS.values(), ids=ENDS)
def test_a_container_that_the_host_let_down_has_not_failed(replay, status, answers, words):
    report = replay.run(*scripted_task(replay, status, **answers))
    assert report["verdict"] == "error"
    assert words in report["summary"]


def test_a_bug_report_quotes_the_container_and_not_its_wrapper(replay):
    report = replay.run(*scripted_task(replay, 3, logs="echo the mesh is open"))
    replay.json("capture", "--wu", report.directory, "--out", "bug")
    assert "Log ends:  the mesh is open\n" in (replay.directory / "bug/bug-report.txt").read_text()


def test_a_benchmark_times_the_container_and_not_its_wrapper(replay):
    replay.json("capture", *scripted_task(replay), "--out", "saved")
    replay.json("batch", "saved", "--repeat", "1", "--warmup", "0", "--out", "times")
    benchmark = json.loads((replay.directory / "times/benchmark.json").read_text())
    assert benchmark["rows"][0]["work"]["median"] == 1.5
