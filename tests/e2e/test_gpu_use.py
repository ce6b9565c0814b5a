"""These tests cover GPU use as seen from outside the app, empty profiler reports, and doctor.

NVIDIA's device files and libraries, and the kernel's files for ROCm, are fakes here.
"""
import os
import shutil
import struct
import subprocess

import pytest
from boinc_files import DataDirectory
from harness import (
    BIN,
    BUILD,
    FAKE_TOOL,
    GOOD,
    MISBEHAVE,
    PASS,
    need,
    need_sandbox,
    private_network,
    script,
)

OWN_DEVICES = """
mount -t tmpfs none "$1" && for name in null zero urandom; do
  touch "$1/$name" && mount --bind /dev/$name "$1/$name"; done &&
touch "$1/nvidiactl" "$1/nvidia0" && mount --rbind "$1" /dev && shift && exec "$@"
"""


def with_own_devices(replay, script=OWN_DEVICES):
    (replay.directory / "dev").mkdir()
    flags = ["--mount"] if os.geteuid() == 0 else ["--mount", "--map-root-user"]
    replay.prefix = ["unshare", *flags, "sh", "-c", script, "-", replay.directory / "dev"]


@pytest.fixture
def two_cards(replay):
    with_own_devices(replay)
    for name in ("libnvidia-ml.so.1", "libcuda.so.1"):
        shutil.copy(BUILD / "lib/libfake_nvidia.so", replay.directory / name)
    replay.env["LD_LIBRARY_PATH"] = str(replay.directory)
    replay.env["FAKE_NVIDIA"] = str(replay.directory / "state")
    return replay


def working_on(replay, card, percent):
    return (
        f"init open=/dev/nvidiactl 'pid={replay.directory}/state:{card} $ {percent}' "
        "sleep=2 finish=0"
    )


def test_a_cpu_app_uses_no_gpu(replay):
    report = replay.misbehave(GOOD)
    assert report["gpu"]["used"] is False
    assert not report.warns("GPU")
    assert "budget" not in report["time"]


def test_a_gpu_task_that_opens_no_device_gets_a_warning(two_cards):
    report = two_cards.misbehave("init finish=0", "--device", "0")
    assert report.outcome == PASS
    assert report["gpu"]["used"] is False
    assert report.warns("this is a GPU task, but the app did no GPU work: it opened no GPU device")


def test_a_device_that_was_open_only_between_two_samples_is_unknown(two_cards):
    assert two_cards.misbehave("init child=open=/dev/nvidia0 finish=0")["gpu"]["used"] is None
    assert two_cards.run("--plain", "--app", "/bin/true")["gpu"]["used"] is False


@pytest.mark.parametrize("percent", [0, 1])
def test_an_open_device_without_work_is_unknown(two_cards, percent):
    report = two_cards.misbehave(working_on(two_cards, 1, percent), "--device", "0")
    assert report["gpu"]["used"] is None
    assert report["gpu"]["device_files"] == ["/dev/nvidiactl"]
    assert not report.warns("no GPU work")


def test_another_processs_work_is_not_the_apps(two_cards):
    (two_cards.directory / "state").write_text("1 1 100\n")
    assert two_cards.misbehave("init open=/dev/nvidiactl finish=0")["gpu"]["used"] is None


def test_the_apps_card_and_its_figures(two_cards):
    report = two_cards.misbehave(working_on(two_cards, 1, 80), "--device", "0")
    (card,) = report["gpu"]["cards"]
    assert report["gpu"]["used"] is True
    assert not report.warns("ran on")
    assert (card["name"], card["pci"], card["memory_bytes"]) == (
        "Fast Card",
        "0000:1b:00.0",
        2**30,
    )
    assert card["utilisation"] == pytest.approx(0.8)
    assert card["watts"] == pytest.approx(300)
    assert 0 < card["joules"] <= 300 * (report["time"]["wall"] + 1)


def test_running_on_another_card_gets_a_warning(two_cards):
    report = two_cards.misbehave(working_on(two_cards, 0, 80), "--device", "0")
    assert report.warns("asks for NVIDIA device 0, but the app ran on NVIDIA device 1 (Slow Card")


@pytest.mark.parametrize(
    ("chooser", "device", "is_wrong"),
    [("service", "0", False), ("shell", "0", True), ("shell", "1", False)],
)
def test_under_a_service_only_its_choice_of_cards_counts(two_cards, chooser, device, is_wrong):
    need_sandbox()
    unit = two_cards.directory / "a.service"
    variables = f"FAKE_NVIDIA={two_cards.env['FAKE_NVIDIA']}"
    if chooser == "service":
        variables += " CUDA_VISIBLE_DEVICES=1"
    else:
        two_cards.env["CUDA_VISIBLE_DEVICES"] = "1"
    unit.write_text(f"[Service]\nEnvironment={variables}\n")
    options = ["--device", device, "--service", unit, "--env", two_cards.mark]
    options += ["--env", f"LD_LIBRARY_PATH={two_cards.directory}"]
    report = two_cards.misbehave(working_on(two_cards, 0, 80), *options)
    assert [card["name"] for card in report["gpu"]["cards"]] == ["Slow Card"]
    assert bool(report.warns("ran on")) == is_wrong


def test_a_busy_gpu_is_not_progress(two_cards):
    actions = working_on(two_cards, 1, 100).replace("sleep=2", "sleep")
    assert two_cards.misbehave(actions, "--stall-timeout", "2")["cause"] == "hang"


def test_doctor_gives_each_card_its_numbers(two_cards):
    gpus = two_cards.json("doctor")["gpus"]
    numbers = [(gpu["name"], gpu["boinc"], gpu["cuda"], gpu["nvml"]) for gpu in gpus]
    assert numbers == [("Fast Card", 0, 0, 1), ("Slow Card", 1, 1, 0)]


def test_a_card_that_refuses_does_not_hide_the_next(two_cards):
    two_cards.env["FAKE_NVIDIA_REFUSES"] = "0"
    gpus = two_cards.json("doctor")["gpus"]
    assert [(gpu["name"], gpu["nvml"]) for gpu in gpus] == [("Fast Card", 1), ("Slow Card", None)]


def rocm_run(replay, occupancy):
    """The app writes KFD's files about itself. It has queues on both cards, and uses the second."""
    system = replay.directory / "class"
    for node, gpu_id in enumerate([0, 111, 222]):
        folder = system / f"kfd/kfd/topology/nodes/{node}"
        folder.mkdir(parents=True)
        (folder / "gpu_id").write_text(f"{gpu_id}\n")
        (folder / "properties").write_text(f"domain 0\ndrm_render_minor {gpu_id and 127 + node}\n")
    for minor, pci in [(128, "0000:03:00.0"), (129, "0000:0c:00.0")]:
        (system / pci).mkdir()
        (system / pci / "gpu_busy_percent").write_text("97\n")
        (system / f"drm/renderD{minor}").mkdir(parents=True)
        (system / f"drm/renderD{minor}/device").symlink_to(f"../../{pci}")
    devices = OWN_DEVICES.replace('"$1/nvidiactl" "$1/nvidia0"', '"$1/kfd"')
    with_own_devices(replay, f"mount --bind class /sys/class && {devices}")
    app = script(
        replay.directory / "app",
        f"""mkdir -p {system}/kfd/kfd/proc/$$ && cd {system}/kfd/kfd/proc/$$
        mkdir -p queues/0 queues/1 stats_222; echo {occupancy} > stats_222/cu_occupancy
        printf 111 > queues/0/gpuid; echo 4096 > vram_111
        printf 222 > queues/1/gpuid; echo 1073741824 > vram_222
        exec sleep 2.5 3< /dev/kfd""",
    )
    return replay.run("--plain", "--app", app)["gpu"]


@pytest.mark.parametrize("occupancy, used, utilisation", [(40, True, 1), (0, None, None)])
def test_rocm_is_read_from_kfd_and_its_zero_is_not_idle(replay, occupancy, used, utilisation):
    gpu = rocm_run(replay, occupancy)
    (card,) = gpu["cards"]
    assert (gpu["used"], card["utilisation"]) == (used, utilisation)
    assert (card["pci"], card["memory_bytes"]) == ("0000:0c:00.0", 2**30)


LISTS_DEVICES = """
#include <dlfcn.h>
#include <unistd.h>
int clGetPlatformIDs(unsigned, void *, unsigned *);
const char *calls = CALLS;
int main(void) {
    unsigned count;
    return clGetPlatformIDs(0, 0, &count) || !dlopen("libcuda.so.1", RTLD_NOW) || sleep(1);
}
"""


@pytest.mark.parametrize(
    "calls, api",
    [
        ("cuLaunchKernel", "cuda"),
        ("clEnqueueNDRangeKernel", "opencl"),
        ("cuLaunchKernel clEnqueueNDRangeKernel", None),
    ],
)
def test_listing_the_devices_of_an_api_is_not_using_it(two_cards, calls, api):
    (two_cards.directory / "app.c").write_text(LISTS_DEVICES)
    built = two_cards.shell("cc", f'-DCALLS="{calls}"', "app.c", "-o", "app", "-lOpenCL")
    assert built.returncode == 0, built.stderr
    report = two_cards.run("--plain", "--app", "./app", "--", need("env"))
    assert report["gpu"]["api"] == api


def empty_report(report):
    empty = report["tool"]["empty_report"]
    assert report.warns(empty["explanation"])
    return empty


def test_nsys_does_not_trace_opencl_and_the_offered_command_does(replay):
    replay.prefix = private_network()
    replay.env["POCL_CACHE_DIR"] = str(BUILD / "pocl-cache")
    app = shutil.copy(BIN / "misbehave-opencl", replay.directory / "an app")
    task = ["--app", app, "--cmdline", "init gpu-open gpu-short=4 gpu-wait finish=0"]
    report = replay.run(*task, "--out", "a run", "--", need("nsys"), "profile", "-t", "cuda")
    empty = empty_report(report)
    assert report.outcome == PASS
    assert empty["reason"] == "other-api"
    assert "uses OpenCL, which nsys does not trace" in empty["explanation"]
    replay.env["PATH"] += f":{BIN}"
    assert "4 x  short_kernel" in replay.shell("sh", "-c", empty["next"]).stdout


@pytest.mark.parametrize(
    "reason, actions, tool",
    [
        ("no-kernels", GOOD, '"$@"'),
        ("died-early", "init raise=11", '"$@"'),
        ("not-started", GOOD, "exit 0"),
        ("no-permission", GOOD, '"$@"; echo "==ERROR== ERR_NVGPUCTRPERM - no permission"'),
        ("elsewhere", GOOD, '"$@"; echo data > profile.ncu-rep'),
        (
            "elsewhere",
            GOOD,
            '"$@"; echo x > "$TMPDIR/a b.ncu-rep"; echo "Report: $TMPDIR/a b.ncu-rep"',
        ),
    ],
)
def test_a_missing_report_has_one_reason(replay, reason, actions, tool):
    ncu = script(replay.directory / "ncu", f"shift 2; {tool}")
    report = replay.misbehave(actions, "--out", "a run", "--", ncu)
    assert report["verdict"] == "fail"
    assert empty_report(report)["reason"] == reason


def test_gpu_work_and_a_kill_mean_an_unflushed_report(two_cards):
    ncu = script(two_cards.directory / "ncu", 'shift 2; "$@"')
    actions = working_on(two_cards, 1, 90).replace("finish=0", "raise=9")
    assert empty_report(two_cards.misbehave(actions, "--", ncu))["reason"] == "not-flushed"


def test_nsys_is_asked_whether_its_report_holds_kernels(two_cards):
    two_cards.prefix = private_network() + two_cards.prefix
    del two_cards.env["LD_LIBRARY_PATH"]
    need("nsys")
    empty = empty_report(two_cards.misbehave("init open=/dev/nvidiactl finish=0", "--tool", "nsys"))
    assert empty["reason"] == "unknown"
    assert empty["next"].endswith("--gpu-trace")


def test_a_whole_report_needs_no_reason(replay):
    assert replay.misbehave(GOOD, "--tool", "strace")["tool"]["empty_report"] is None


def test_doctor_lists_tools_directories_and_parts(replay):
    DataDirectory(replay.directory / "data").add_task("one", GOOD)
    replay.env["BOINC_DATA_DIR"] = str(replay.directory / "data")
    found = replay.json("doctor")
    tools = {tool["name"]: tool for tool in found["tools"]}
    assert (
        tools["strace"]["version"]
        in subprocess.check_output([need("strace"), "-V"], text=True).split()
    )
    assert tools["operf"]["path"] == shutil.which("operf")
    assert found["data_directories"][0]["value"] == "1 task"
    assert found["opencl_processors"]
    assert not any(part["problem"] for part in found["parts"] if "probe" in part["name"])
    assert replay.json("doctor", "--app", "science")["apps"][0]["path"].endswith("program_1.00")
    assert replay.run("--app", "nothing", command="doctor")["cause"] == "missing-input"


def test_doctor_gives_the_remedy_for_a_blocking_setting(replay):
    with_own_devices(
        replay,
        'echo 3 > "$1/3" && mount --bind "$1/3" /proc/sys/kernel/perf_event_paranoid '
        '&& shift && exec "$@"',
    )
    assert "Remedy: sudo sysctl kernel.perf_event_paranoid=2" in replay.raw("doctor").stdout


@pytest.mark.parametrize(
    "app, apis, has_api",
    [(BIN / "misbehave-opencl-dlopen", ["OpenCL"], True), (FAKE_TOOL, [], False)],
)
def test_doctor_describes_a_program(replay, app, apis, has_api):
    (found,) = replay.json("doctor", "--app", app)["apps"]
    assert (found["format"], found["gpu_apis"], found["missing"]) == ("ELF", apis, [])
    assert found["compiler"] in ("GCC", "Clang")
    assert bool(found["api_version"]) == has_api


@pytest.mark.parametrize(
    "stub, text, compiler",
    [
        (b"Rich", b"", "MSVC"),
        (b"Rich", b"Intel(R) C++ Compiler", "Intel"),
        (b"", b"Mingw runtime failure", "MinGW"),
    ],
)
def test_doctor_describes_a_windows_program(replay, stub, text, compiler):
    image = bytearray(2048)
    image[0:2], image[0x3C], image[0x50 : 0x50 + len(stub)] = b"MZ", 0x80, stub
    struct.pack_into("<4sHH12xHHH", image, 0x80, b"PE", 0x14C, 1, 224, 0x102, 0x10B)
    struct.pack_into("<I", image, 0x98 + 104, 0x1000)
    struct.pack_into("<III", image, 0x98 + 224 + 12, 0x1000, 1024, 1024)
    struct.pack_into("<I24x11s", image, 1024 + 12, 0x1028, b"nvcuda.dll")
    (replay.directory / "app.exe").write_bytes(image + text + b"\0API_VERSION_7.3.0\0")
    (found,) = replay.json("doctor", "--app", "./app.exe")["apps"]
    assert (found["format"], found["architecture"], found["compiler"]) == ("PE", "x86", compiler)
    assert (found["libraries"], found["gpu_apis"], found["api_version"]) == (
        ["nvcuda.dll"],
        ["CUDA"],
        "7.3.0",
    )


@pytest.mark.parametrize(
    "old, new, missing",
    [
        (b"libboinc_api.so", b"libgone__api.so", "libgone__api.so"),
        (b"GLIBC_2.34\0", b"GLIBC_9.99\0", "libc.so.6 with GLIBC_9.99"),
    ],
)
def test_a_run_that_cannot_start_names_what_doctor_does(replay, old, new, missing):
    app = replay.directory / "app"
    app.write_bytes(MISBEHAVE.read_bytes().replace(old, new))
    absent = replay.json("doctor", "--app", app)["apps"][0]["missing"]
    report = replay.run("--app", app, "--cmdline", GOOD)
    assert len(absent) == 1
    assert absent[0].startswith(missing)
    assert report.outcome == ("fail", "exit-status")
    assert all(name in report["summary"] for name in absent)
    assert "ELF for" in report["summary"]


@pytest.mark.parametrize(
    "state, cause",
    [("1 $ 68", "stopped-early"), ("1 $ 100", "no-evidence"), ("1 1 68 $", "no-progress")],
    ids=["kernels that end", "a kernel that never ends", "another program's work"],
)
def test_gpu_load_as_a_sign_of_work_at_the_stop_point(two_cards, state, cause):
    actions = f"init open=/dev/nvidiactl 'pid={two_cards.directory}/state:{state}' sleep"
    report = two_cards.misbehave(actions, "--stop-after", "2", "--timeout", "7")
    assert report["cause"] == cause


def test_a_card_is_watched_through_a_suspension_and_a_move(two_cards):
    app = script(
        two_cards.directory / "app",
        f"""card=$(sed -n 's/.*<gpu_device_num>\\(.\\).*/\\1/p' init_data.xml)
        echo "$card $$ 90" >"$FAKE_NVIDIA"
        exec {BIN / "restart-bugs"} rename 12 3</dev/nvidiactl""",
    )
    task = ["--app", app, "--cmdline=", "--output=out", "--device=0", "--checkpoint-period=1"]
    report = two_cards.run(*task, "--disturb=suspend=4@20%", "--disturb=move=device:1@40%")
    assert report.outcome == PASS
    assert report.warns("its GPU was up to 90 % busy")
    assert report.check("disturbance:2")["ok"]
