"""These tests run the CUDA probe against the fake driver and CUPTI in tests/helpers/fake_cuda.

The fake GPU's times are exact: a short kernel takes 2 microseconds, a long one takes a nanosecond
for each round, and a copy takes a nanosecond for each byte. Only scripts/gpu-check can show that
NVIDIA's own libraries behave as the fakes do.
"""
import json
import shutil

import pytest
from harness import BIN, BUILD, PASS
from test_gpu_trace import budget, counts

APP, FAKES = BIN / "misbehave-fake-cuda", BUILD / "fake-cuda"
SHORT, LONG = "short_kernel(float*)", "long_kernel(float*, unsigned long long)"
ENDLESS = "gpu-long=1e15"
BLOCKING_SYNC, MAP_HOST = 4, 8


@pytest.fixture
def traced(replay):
    """An app that does not call `init` runs as a plain program, which saves BOINC's 2 s sleep."""

    def run(actions, *options, libraries=FAKES):
        mode = [] if actions.startswith("init") else ["--plain"]
        task = ["--app", APP, "--cmdline", actions, f"--env=LD_LIBRARY_PATH={libraries}"]
        return replay.run(*task, *mode, "--gpu-trace", *options)

    return run


def kernels(report):
    return {k["name"]: (k["count"], k["timed"], k["seconds"]) for k in report["gpu"]["kernels"]}


def test_the_trace_sees_through_the_stand_in_that_records(traced):
    """The app needs names of the fake driver's own, so that is loaded too, behind the stand-in."""
    both = f"{BUILD}/lib/boinc-replay/cuda/libcuda.so.1:{FAKES}/libcuda.so.1"
    report = traced("gpu-open gpu-short=3 gpu-read=96", "--record", f"--env=LD_PRELOAD={both}")
    assert report.outcome == PASS
    assert kernels(report)[SHORT][0] == 3


def test_a_boinc_apps_kernels_and_copies_are_counted_and_timed(traced):
    work = "gpu-write=400 gpu-short=20000 gpu-long=3e7 gpu-special=fill gpu-special=copy-within"
    report = traced(f"init gpu-open {work} gpu-short=1 gpu-read=96 finish=0")
    gpu = report["gpu"]
    assert report.outcome == PASS
    assert (gpu["used"], gpu["api"], gpu["probes"]) == (True, "cuda", ["cuda"])
    assert kernels(report) == {
        SHORT: (20001, 20001, pytest.approx(0.040002)),
        LONG: (1, 1, pytest.approx(0.03)),
    }
    assert gpu["bytes_copied"] == {"to_device": 400, "to_host": 96, "on_device": 3000}
    assert gpu["errors"] == []
    assert budget(report)["finish_sleep"] >= 1.9


def test_copies_and_fills_keep_the_gpu_busy_too(traced):
    report = traced("gpu-open gpu-short=1 gpu-special=fill gpu-special=copy-within gpu-read=96")
    assert report["gpu"]["busy_seconds"] == pytest.approx((2000 + 50000 + 3000 + 96) / 1e9)


def test_nothing_is_injected_unless_it_is_asked_for(replay):
    actions = "gpu-open gpu-short=1 gpu-wait if-env=CUDA_INJECTION64_PATH:exit=3"
    report = replay.run("--plain", "--app", APP, "--cmdline", actions)
    assert report.outcome == PASS
    assert report["gpu"]["kernels"] is None


def test_a_context_alone_is_no_gpu_use(traced):
    gpu = traced("gpu-open")["gpu"]
    assert (gpu["used"], gpu["launches"]) == (False, 0)


def test_the_launches_of_threads_and_child_processes_add_up(traced):
    child = "child=times=1:gpu-open,gpu-short=5,gpu-wait"
    report = traced(f"gpu-open thread=gpu-short=2 {child} gpu-short=1 gpu-wait")
    assert kernels(report) == {SHORT: (8, 8, pytest.approx(16e-6))}


@pytest.mark.parametrize("end, cause", [("raise=9", "killed"), ("_exit=3", "exit-status")])
def test_kernels_that_were_waited_for_keep_their_times_after_a_sudden_end(traced, end, cause):
    report = traced(f"gpu-open gpu-short=100 gpu-wait {end}")
    assert report["cause"] == cause
    assert kernels(report) == {SHORT: (100, 100, pytest.approx(200e-6))}


def test_an_exit_collects_the_records_that_an_unfinished_kernel_holds_back(traced):
    report = traced(f"gpu-open gpu-short=3 {ENDLESS} sleep=0.01")
    assert kernels(report) == {SHORT: (3, 3, pytest.approx(6e-6)), LONG: (1, 0, None)}


@pytest.mark.parametrize("fault", ["drops", "untimed"])
def test_a_kernel_whose_record_is_lost_is_counted_and_warned_of(traced, fault):
    report = traced("gpu-open gpu-short=100 gpu-wait", f"--env=FAKE_CUPTI={fault}")
    assert kernels(report) == {SHORT: (100, 75, pytest.approx(150e-6))}
    assert report.warns("25 of 100 kernels were not seen to end")


@pytest.mark.parametrize("runs, expected", [(0, {LONG: 1}), (3, {SHORT: 6, LONG: 1})])
def test_a_graphs_kernels_count_when_it_runs_and_not_when_it_is_captured(traced, runs, expected):
    capture = "gpu-special=begin-capture gpu-short=2 gpu-special=end-capture"
    actions = f"gpu-open {capture} times={runs}:gpu-special=launch-graph gpu-wait"
    # The last kernel is never timed, so it shows only if counting resumes after the capture.
    assert counts(traced(f"{actions} {ENDLESS}")) == expected


@pytest.mark.parametrize(
    "actions, errors",
    [
        ("gpu-err", {"cudaGetLastError: error 9": 1}),
        ("times=2:gpu-long=0", {"cuLaunchKernel: CUDA_ERROR_INVALID_VALUE (1)": 2}),
        (
            "gpu-special=allocate-too-much gpu-special=last-error",
            {"cudaMalloc: CUDA_ERROR_OUT_OF_MEMORY (2)": 1},
        ),
        ("times=3:gpu-err", {"cudaGetLastError: error 9": 3}),
        ("gpu-special=poll", {}),
        ("gpu-special=old-poll", {}),
        ("gpu-special=old-error", {"cudaMemcpy: error 1": 1}),
    ],
)
def test_each_error_is_listed_once_under_the_call_that_the_app_sees(traced, actions, errors):
    report = traced(f"gpu-open gpu-long=1e8 {actions} gpu-wait")
    assert {error["text"]: error["count"] for error in report["gpu"]["errors"]} == errors
    assert counts(report) == {LONG: 1}


@pytest.mark.parametrize(
    "part, call",
    [
        ("context", "cuInit"),
        ("context", "cuDevicePrimaryCtxRetain"),
        ("compile", "cuModuleLoadData"),
        ("allocation", "cuMemAlloc_v2"),
        ("copies", "cuMemcpyHtoD_v2"),
        ("launches", "cuLaunchKernel"),
        ("waiting", "cuCtxSynchronize"),
        ("waiting", "cuStreamQuery"),
    ],
)
def test_a_planted_delay_lands_in_its_part(traced, part, call):
    actions = "gpu-open gpu-write=8 gpu-short=1 gpu-wait gpu-special=poll"
    parts = budget(traced(actions, f"--env=SLOW_CALL={call}"))
    assert parts[part] >= 0.59


def test_a_read_behind_a_long_kernel_is_waiting_not_copying(traced):
    parts = budget(traced("gpu-open gpu-long=6e8 gpu-read=10000000"))
    assert parts["waiting"] > 0.3
    assert parts["copies"] < 0.3


def test_a_hang_names_the_call_and_the_kernel_that_never_ends(traced):
    report = traced(f"gpu-open gpu-short=9 {ENDLESS} gpu-short=3 gpu-wait", "--stall-timeout", "1")
    hang = report["hang"]
    assert (hang["kind"], hang["call"], hang["kernel"]) == ("gpu", "cudaDeviceSynchronize", LONG)
    assert kernels(report) == {SHORT: (12, 9, pytest.approx(18e-6)), LONG: (1, 0, None)}


def test_a_hang_in_a_synchronous_launch_names_its_kernel(traced):
    options = ["--env=CUDA_LAUNCH_BLOCKING=1", "--stall-timeout", "1"]
    hang = traced(f"gpu-open {ENDLESS}", *options)["hang"]
    assert (hang["call"], hang["kernel"]) == ("cuLaunchKernel", LONG)


def test_kernels_that_end_are_progress_even_if_the_app_never_waits(traced):
    assert traced("gpu-open times=20:gpu-short=1,sleep=0.2", "--stall-timeout", "2").outcome == PASS


def test_the_timeline_has_the_kernels_on_the_same_clock_as_the_calls(traced):
    report = traced("gpu-open gpu-short=50 gpu-wait", "--gpu-timeline")
    events = json.loads((report.directory / "timeline.json").read_text())["traceEvents"]
    on_gpu = [event for event in events if event.get("cat") == "kernel"]
    launches = [event for event in events if event["name"] == "cuLaunchKernel"]
    (wait,) = [event for event in events if event["name"] == "cuCtxSynchronize"]
    assert [(event["name"], event["tid"], event["dur"]) for event in on_gpu] == 50 * [(SHORT, 7, 2)]
    assert len(launches) == 50
    assert on_gpu[0]["ts"] > launches[0]["ts"] - 10000
    assert on_gpu[-1]["ts"] < wait["ts"] + wait["dur"] + 10000


def test_overlapping_kernels_get_tracks_of_their_own(traced):
    actions = "gpu-open times=8:gpu-long=1e7 gpu-wait"
    report = traced(actions, "--gpu-timeline", "--env=FAKE_CUPTI=overlaps")
    events = json.loads((report.directory / "timeline.json").read_text())["traceEvents"]
    tracks = [event["tid"] for event in events if event.get("cat") == "kernel"]
    assert [track == 7 for track in tracks] == 2 * [True, True, True, False]


def test_a_graph_that_never_ends_is_gpu_work(traced):
    capture = f"gpu-special=begin-capture {ENDLESS} gpu-special=end-capture"
    actions = f"gpu-open {capture} gpu-special=launch-graph gpu-wait"
    report = traced(actions, "--stall-timeout", "1")
    assert (report["gpu"]["used"], report["gpu"]["graph_launches"]) == (True, 1)
    assert report["hang"]["kernel"] == LONG


def test_an_app_that_only_lists_opencls_devices_is_a_cuda_app(traced):
    actions = "gpu-special=list-opencl gpu-open"
    gpu = traced(actions, "--opencl-driver", "pocl")["gpu"]
    assert (gpu["api"], gpu["probes"]) == ("cuda", ["cuda", "opencl"])
    gpu = traced(actions, "--opencl-driver", "pocl", "--env=FAKE_CUPTI=subscribed")["gpu"]
    assert gpu["api"] != "opencl"
    assert gpu["launches"] is None


# A sleeping wait uses far less CPU time than this, and a spinning one uses more on any busy host.
SPINNING_SECONDS = 0.005


@pytest.mark.parametrize("wait", ["gpu-wait", "gpu-read=10000000", "gpu-special=event"])
@pytest.mark.parametrize("blocks", [False, True])
def test_a_wait_spins_unless_gpu_wait_block_is_given(traced, wait, blocks):
    report = traced(f"gpu-open gpu-long=3e8 {wait}", *(["--gpu-wait", "block"] if blocks else []))
    waiting = report["gpu"]["waiting"]
    assert waiting["blocking"] == blocks
    assert (waiting["cpu_seconds"] < SPINNING_SECONDS) == blocks


@pytest.mark.parametrize(
    "actions",
    [
        "gpu-special=primary-flags gpu-open",
        "gpu-open gpu-special=primary-flags",
        "gpu-open gpu-special=context-flags",
        *(f"gpu-special=context-v{version}" for version in (2, 3, 4)),
    ],
)
def test_gpu_wait_block_overrides_a_wish_to_spin_and_keeps_the_other_flags(traced, actions):
    report = traced(f"{actions} gpu-special=print-flags", "--gpu-wait", "block")
    assert int(report.result("stdout.txt")) == BLOCKING_SYNC | MAP_HOST


def test_under_a_client_a_variable_makes_the_runtimes_context_block(replay):
    replay.env["LD_LIBRARY_PATH"] = str(FAKES)
    replay.env["CUDA_INJECTION64_PATH"] = str(BUILD / "lib/boinc-replay/libreplay-cuda.so")
    actions = ["gpu-open", "sleep=2", "gpu-special=print-flags"]
    assert not int(replay.shell(APP, *actions).stdout) & BLOCKING_SYNC
    replay.env["BOINC_REPLAY_GPU_WAIT"] = "block"
    assert int(replay.shell(APP, *actions).stdout) & BLOCKING_SYNC


def assert_untraced(report, reason):
    assert report.outcome == PASS
    assert report.warns(f"the cuda probe traced nothing: {reason}")
    assert (report["gpu"]["launches"], report["gpu"]["kernels"]) == (None, None)


@pytest.mark.parametrize(
    "fault, result",
    [("subscribed", "MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED"), ("incompatible", "NOT_COMPATIBLE")],
)
def test_a_refusal_by_cupti_is_told_and_the_app_runs_on(traced, fault, result):
    report = traced("gpu-open gpu-short=1 gpu-wait", f"--env=FAKE_CUPTI={fault}")
    assert_untraced(report, f"CUPTI refused with CUPTI_ERROR_{result}")


@pytest.mark.parametrize("installed", [["libcuda.so.1"], ["libcuda.so.1", "libcupti.so.12"]])
def test_a_cupti_that_is_missing_or_too_new_is_told(replay, traced, installed):
    """The driver claims to be so old that a CUDA Toolkit on this host is too new for it as well."""
    for name in installed:
        shutil.copy(FAKES / name, replay.directory)
    old_driver = "--env=FAKE_CUDA_VERSION=9020"
    report = traced("gpu-open gpu-short=1 gpu-wait", old_driver, libraries=replay.directory)
    assert_untraced(report, "it found no CUPTI library of version 9 or lower")


def test_a_newer_cupti_that_does_not_load_is_passed_over(replay, traced):
    libraries = shutil.copytree(FAKES, replay.directory / "libraries")
    (libraries / "libcupti.so.13").write_text("damaged")
    report = traced("gpu-open gpu-short=1", "--env=FAKE_CUDA_VERSION=13000", libraries=libraries)
    assert counts(report) == {SHORT: 1}


@pytest.mark.parametrize(
    "driver, installed, chosen",
    [
        (11080, "a/11.0 a/11.8 a/11.7 a/12.0", "a/11.8"),
        (11040, "a/10.2 a/11.0 a/11.3 a/11.8", "a/11.3"),
        (12020, "a/12.9 a/12.2 a/11.8", "a/12.2"),
        (12020, "toolkit-12.9/12 toolkit-12.2/12", "toolkit-12.2/12"),
        (12020, "a/12.9 a/12.4 a/11.8", "a/12.4"),
        (11080, "incompatible/11.8 a/11.7", "a/11.7"),
    ],
)
def test_cupti_is_chosen_by_its_full_version_with_a_second_try(
    replay, traced, driver, installed, chosen
):
    def path_of(short):
        return replay.directory / short.replace("/", "/libcupti.so.")

    paths = [path_of(short) for short in installed.split()]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        shutil.copy(FAKES / "libcupti.so.12", path)
    shutil.copy(FAKES / "libcuda.so.1", paths[0].parent)
    libraries = ":".join(str(path.parent) for path in paths)
    version = f"--env=FAKE_CUDA_VERSION={driver}"
    report = traced("gpu-open gpu-short=1 gpu-wait", version, libraries=libraries)
    assert report["gpu"]["cupti"] == str(path_of(chosen))
    assert kernels(report) == {SHORT: (1, 1, pytest.approx(2e-6))}
