"""These tests run the OpenCL probe on PoCL, an OpenCL driver for the CPU."""
import ctypes
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BIN, BUILD, PASS, SAMPLE_INPUT, need, skip_unless_in_ci

LINKED, DLOPEN = BIN / "misbehave-opencl", BIN / "misbehave-opencl-dlopen"
SLOW_LAYER = f"--env=OPENCL_LAYERS={BUILD}/lib/libslow_layer.so"
PARTS = "startup context compile allocation copies launches waiting host finish_sleep exit"


@pytest.fixture
def traced(replay):
    """PoCL's cache is shared, or every test would spend seconds compiling."""
    replay.env["POCL_CACHE_DIR"] = str(BUILD / "pocl-cache")

    def run(actions, *options, app=LINKED):
        return replay.run(
            "--app", app, "--cmdline", actions, "--cpu-as-gpu", "--gpu-trace", *options
        )

    return run


def need_driver(name):
    """Oclgrind's package installs no .icd file."""
    if name == "oclgrind":
        need(name)
    elif not Path(f"/etc/OpenCL/vendors/{name}.icd").exists():
        skip_unless_in_ci(f"the OpenCL driver {name} is not installed")


def counts(report):
    return {kernel["name"]: kernel["count"] for kernel in report["gpu"]["kernels"]}


def budget(report):
    parts = report["time"]["budget"]
    assert list(parts) == [*PARTS.split(), "unattributed"]
    assert min(parts.values()) >= 0
    assert sum(parts.values()) == pytest.approx(report["time"]["wall"], rel=1e-4)
    return parts


def loader_without_layers(replay):
    """Copies the system's OpenCL loader, and renames OPENCL_LAYERS in the copy."""
    listing = subprocess.check_output(["ldd", LINKED], text=True)
    path = next(line.split()[2] for line in listing.splitlines() if "libOpenCL" in line)
    folder = replay.directory / "old loader"
    folder.mkdir()
    with open(path, "rb") as loader:
        (folder / "libOpenCL.so.1").write_bytes(loader.read().replace(b"_LAYERS", b"_NOTHER"))
    (folder / "libOpenCL.so").symlink_to("libOpenCL.so.1")
    return [f"--env=LD_LIBRARY_PATH={folder}"]


@pytest.mark.parametrize("layers", [True, False])
@pytest.mark.parametrize("app", [LINKED, DLOPEN])
@pytest.mark.parametrize(
    "end, cause", [("finish=0", "ok"), ("raise=9", "killed"), ("_exit=3", "exit-status")]
)
def test_every_launch_is_counted_and_timed(replay, traced, app, layers, end, cause):
    actions = (
        f"init gpu-open gpu-short=1234 gpu-long=1000 gpu-write=400 gpu-short=1 gpu-read=96 {end}"
    )
    report = traced(actions, *([] if layers else loader_without_layers(replay)), app=app)
    gpu = report["gpu"]
    assert report["cause"] == cause
    assert (gpu["used"], gpu["api"], gpu["launches"]) == (True, "opencl", 1236)
    assert counts(report) == {"short_kernel": 1235, "long_kernel": 1}
    assert all(kernel["timed"] == kernel["count"] for kernel in gpu["kernels"])
    assert gpu["bytes_copied"] == {"to_device": 408, "to_host": 96, "on_device": 0}
    assert 0 < gpu["kernel_seconds"] * 0.99 <= gpu["busy_seconds"] < report["time"]["wall"]
    assert gpu["errors"] == []
    assert "version information" not in report.result("stderr.txt")
    budget(report)


@pytest.mark.parametrize(
    "part, call, before, between",
    [
        ("startup", "", "sleep=0.6", ""),
        ("context", "clCreateContext", "", ""),
        ("compile", "clCreateProgramWithSource", "", ""),
        ("allocation", "clCreateBuffer", "", ""),
        ("copies", "clEnqueueWriteBuffer", "", ""),
        ("launches", "clEnqueueNDRangeKernel", "", ""),
        ("waiting", "clFinish", "", ""),
        ("host", "", "", "sleep=0.6"),
        ("exit", "", "at-exit=sleep=0.6", ""),
    ],
)
def test_a_planted_delay_lands_in_its_part(traced, part, call, before, between):
    actions = f"init {before} gpu-open gpu-short=1 {between} gpu-wait finish=0"
    parts = budget(traced(actions, SLOW_LAYER, f"--env=SLOW_CALL={call}"))
    assert parts[part] >= 0.59
    assert parts["finish_sleep"] >= 1.9
    # These others take microseconds, however busy the host is.
    assert all(parts[other] < 0.59 for other in {"allocation", "launches", "host"} - {part})


def test_a_read_behind_a_long_kernel_is_waiting_not_copying(traced):
    report = traced("init gpu-open gpu-long=5e8 gpu-read=8 finish=0")
    kernel, parts = report["gpu"]["kernel_seconds"], budget(report)
    assert parts["waiting"] > 0.8 * kernel > 2 * parts["copies"]
    assert report["gpu"]["waiting"]["cpu_seconds"] < kernel / 2
    assert report["gpu"]["explanation"].startswith("The GPU was busy for")


def test_the_working_thread_is_the_one_that_launches(traced):
    report = traced("init thread=gpu-open times=300:thread=gpu-short=1 thread=gpu-wait finish=0")
    assert counts(report) == {"short_kernel": 300}
    assert not report.warns("threads")
    assert budget(report)["launches"] > 0


def test_errors_and_callback_messages_are_counted_and_still_reach_the_app(traced):
    report = traced(
        "init gpu-open gpu-err gpu-err gpu-err gpu-short=1 gpu-wait finish=0", SLOW_LAYER
    )
    assert report.outcome == PASS
    assert counts(report) == {"short_kernel": 1}
    assert report["gpu"]["errors"] == [
        {"text": "clEnqueueNDRangeKernel: CL_INVALID_WORK_DIMENSION (-53)", "count": 3},
        {"text": "context callback: Out of device memory.", "count": 2},
    ]
    assert report.result("stderr.txt").count("OpenCL says: Out of device memory.") == 2


def test_the_app_sees_no_difference(replay, traced):
    actions = "init gpu-open gpu-short=7 gpu-special=queue gpu-read=8 finish=0"
    logs = [
        report.result("stderr.txt").splitlines()[:-1]
        for report in (traced(actions), replay.run("--app", LINKED, "--cmdline", actions))
    ]
    assert logs[0] == logs[1]
    assert logs[0][-1] == "counted 8"


def test_a_hang_names_the_call_and_the_kernel(traced):
    actions = "init gpu-open gpu-short=5 gpu-long=1 gpu-wait gpu-long=1e15 gpu-short=2 gpu-wait"
    report = traced(actions, "--stall-timeout", "6")
    hang = report["hang"]
    assert (hang["kind"], hang["call"], hang["kernel"]) == ("gpu", "clFinish", "long_kernel")
    assert sum(kernel["timed"] for kernel in report["gpu"]["kernels"]) == 6
    assert report.warns("3 of 9 kernels were not seen to end")
    assert budget(report)["waiting"] > 5


def test_many_launches_are_counted_exactly_and_a_sample_is_timed(replay, traced):
    actions = "gpu-open gpu-short=9 gpu-wait times=20:gpu-short=1000,gpu-long=3e5 gpu-read=8"
    report = traced(actions, "--plain", "--html", "page.html")
    kernels = {kernel["name"]: kernel for kernel in report["gpu"]["kernels"]}
    short, long = kernels["short_kernel"], kernels["long_kernel"]
    assert "counted 20009" in report.result("stderr.txt")
    assert (short["count"], short["estimated"], report["gpu"]["estimated"]) == (20009, True, True)
    assert short["timed"] < 10000
    assert (long["count"], long["timed"], long["estimated"]) == (20, 20, False)
    assert 0 < report["gpu"]["probe_cost"]["seconds"] < report["time"]["wall"]
    assert not report.warns("not seen to end")
    assert ">about " in (replay.directory / "page.html").read_text()
    text = replay.raw("--plain", "--app", LINKED, "--cmdline", actions, "--gpu-trace").stdout
    assert re.search(r"about .* 20009 x  short_kernel", text)
    assert "Tracing itself took" in text


def test_the_app_gets_its_events_for_untimed_launches_too(traced):
    actions = "gpu-open gpu-short=9 gpu-wait gpu-special=events gpu-short=20000 gpu-special=queue"
    report = traced(actions, "--plain")
    assert report.outcome == PASS
    assert (report["gpu"]["launches"], report["gpu"]["estimated"]) == (20010, True)


def test_the_timeline_times_every_launch(traced):
    actions = "gpu-open gpu-short=9 gpu-wait gpu-short=5000 gpu-wait"
    gpu = traced(actions, "--plain", "--gpu-timeline")["gpu"]
    assert (gpu["kernels"][0]["timed"], gpu["estimated"]) == (5009, False)


def test_a_hang_amid_untimed_launches_names_its_kernel(traced):
    warm_up = "gpu-open times=3000:gpu-short=1,gpu-long=1 gpu-wait"
    actions = f"{warm_up} times=500:gpu-short=1,gpu-long=1 gpu-long=1e15 gpu-short=300 gpu-wait"
    assert traced(actions, "--plain", "--stall-timeout", "4")["hang"]["kernel"] == "long_kernel"


def test_an_untimed_launch_that_hangs_is_among_the_kernels_named(traced):
    both = "gpu-short=1,gpu-special=gate"
    warm_up = f"gpu-open gpu-special=open-gate times=9:{both} gpu-wait times=20000:{both}"
    actions = f"{warm_up} gpu-special=close-gate times=1:{both} gpu-wait"
    report = traced(actions, "--plain", "--stall-timeout", "4")
    names = report["hang"]["kernel"].split(" or ")
    assert "gate_kernel" in names
    assert report.warns("run again with --gpu-timeline") == (len(names) > 1)


def test_untimed_launches_that_have_ended_are_not_blamed_for_a_hang(traced):
    actions = "gpu-open gpu-short=9 gpu-wait gpu-short=9000 sleep"
    assert traced(actions, "--plain", "--stall-timeout", "3")["hang"]["kernel"] is None


def test_times_that_the_driver_gives_as_zero_are_unknown(traced):
    need_driver("rusticl")
    options = ["--plain", "--opencl-driver", "rusticl", "--env=RUSTICL_ENABLE=llvmpipe"]
    # Its clFinish may return before the events are marked as complete.
    report = traced("gpu-open gpu-short=7 gpu-read=8 gpu-wait sleep=0.5 gpu-wait", *options)
    gpu = report["gpu"]
    if gpu["kernels"][0]["timed"]:
        pytest.skip("this version of rusticl times its kernels")
    assert (gpu["launches"], gpu["kernels"][0]["seconds"]) == (7, None)
    assert (gpu["kernel_seconds"], gpu["busy_seconds"]) == (None, None)
    assert not report.warns("not seen to end")


def test_oclgrind_passes_for_a_gpu(replay):
    need_driver("oclgrind")
    task = ["--app", LINKED, "--cmdline", "gpu-open gpu-short=7 gpu-read=8", "--plain"]
    report = replay.run(*task, "--cpu-as-gpu", "--opencl-driver", "oclgrind")
    assert (report["gpu"]["cpu_as_gpu"], report["gpu"]["launches"]) == (True, 7)
    assert "counted 7" in report.result("stderr.txt")


def test_the_layer_starts_and_stops_as_khronos_loader_asks_since_2026():
    """No package holds that loader yet, so this test makes its two calls."""
    layer = ctypes.CDLL(str(BUILD / "lib/boinc-replay/libreplay-opencl.so"))
    target, count, table = (ctypes.c_void_p * 3)(1, 2, 3), ctypes.c_uint(), ctypes.c_void_p()
    started = layer.clInitLayerWithProperties(
        3, target, ctypes.byref(count), ctypes.byref(table), None
    )
    assert (started, count.value) == (0, 3)
    assert list((ctypes.c_void_p * 3).from_address(table.value)) == [1, 2, 3]
    assert layer.clDeinitLayer() == 0


def test_kernels_that_end_are_progress(traced):
    actions = "gpu-open gpu-short=1 gpu-wait init times=25:gpu-short=1,gpu-wait,sleep=0.2 finish=0"
    assert traced(actions, "--stall-timeout", "3").outcome == PASS


def test_the_timeline_holds_calls_and_kernels(traced):
    report = traced("init gpu-open gpu-short=50 gpu-wait finish=0", "--gpu-timeline")
    events = json.loads((report.directory / "timeline.json").read_text())["traceEvents"]
    kernels = [event for event in events if event.get("cat") == "kernel"]
    launches = [event for event in events if event["name"] == "clEnqueueNDRangeKernel"]
    wait = next(event for event in events if event["name"] == "clFinish")
    assert [event["name"] for event in kernels] == 50 * ["short_kernel"]
    assert len(launches) == 50
    assert launches[0]["ts"] - 1000 < kernels[0]["ts"]
    assert kernels[-1]["ts"] + kernels[-1]["dur"] < wait["ts"] + wait["dur"] + 1000


@pytest.mark.parametrize(
    "options", [[], ["--gpu-type", "amd", "--device", "2"], ["--gpu-type", "intel"]]
)
def test_boincs_own_library_takes_the_processor_for_the_gpu(replay, traced, options):
    task = ["--app", BIN / "pulsar-standin-opencl", "--wu", SAMPLE_INPUT]
    report = replay.run(*task, "--cpu-as-gpu", *options)
    assert report.outcome == PASS
    assert "as init_data.xml asks" in report.result("stderr.txt")
    assert report["gpu"]["cpu_as_gpu"]
    assert report.warns("the processor passed for the GPU")
    assert "123.4375" in report.result("results.cand0")


def test_kernels_on_a_plain_processor_are_no_gpu_use(replay, traced):
    report = replay.run(
        "--app", LINKED, "--cmdline", "init gpu-open gpu-short=2 gpu-wait finish=0", "--gpu-trace"
    )
    assert (report["gpu"]["used"], report["gpu"]["launches"]) == (False, 2)
    assert report.warns("this is a GPU task, but the app did no GPU work")


def test_a_probe_that_did_not_load_counts_nothing(replay):
    report = replay.misbehave("init finish=0", "--gpu-wait", "block", "--cpu-as-gpu")
    assert report.outcome == PASS
    assert report["gpu"]["probes"] == []
    assert report["gpu"]["launches"] is None
    assert not report["gpu"]["cpu_as_gpu"]
    assert all(map(report.warns, ["no probe", "--cpu-as-gpu had no", "--gpu-wait block had no"]))
    assert budget(report)["host"] == 0


def test_the_probes_work_under_a_debugger_from_any_prefix(replay, traced):
    prefix = replay.directory / "a prefix"
    shutil.copytree(BUILD / "lib/boinc-replay", prefix / "lib/boinc-replay", symlinks=True)
    (prefix / "bin").mkdir()
    replay.program = shutil.copy(replay.program, prefix / "bin")
    old_loader = loader_without_layers(replay)
    actions = "init gpu-open gpu-short=3 gpu-wait finish=0"
    assert traced(actions, *old_loader, "--", need("gdb"), "-batch")["gpu"]["launches"] == 3
    shutil.rmtree(prefix / "lib")
    assert traced(actions).outcome == ("error", "cannot-start")


@pytest.mark.parametrize(
    "other_injection",
    [["--tool", "ncu"], ["--tool", "nsys"], ["--env=CUDA_INJECTION64_PATH=/x.so"]],
)
def test_a_second_injection_is_refused_before_starting(replay, other_injection):
    need("ncu")
    report = replay.misbehave("init finish=0", "--gpu-trace", *other_injection)
    assert report["cause"] == "usage"
    assert "only one" in report["summary"]
    assert not (replay.directory / "replays").exists()


@pytest.mark.parametrize(
    "probe",
    ["libreplay-cuda.so", "cuda/libcuda.so.1", "libreplay-opencl.so", "loader/libOpenCL.so.1"],
)
def test_the_probes_have_no_thread_local_data(probe):
    headers = subprocess.check_output(
        ["readelf", "-lW", BUILD / "lib/boinc-replay" / probe], text=True
    )
    assert "LOAD" in headers
    assert "TLS" not in headers


def test_an_app_that_overwrites_the_ledger_harms_nothing(replay):
    scribble = replay.directory / "scribble"
    scribble.write_text(
        "#!/usr/bin/python3\nimport os, random\n"
        "with open(os.environ['BOINC_REPLAY_LEDGER'], 'r+b') as file:\n"
        "    file.write(random.Random(1).randbytes(os.fstat(file.fileno()).st_size))\n"
    )
    report = replay.run("--plain", "--app", scribble, "--gpu-timeline")
    assert report.outcome == PASS
    assert budget(report)
    assert json.loads((report.directory / "timeline.json").read_text())["traceEvents"]
