"""These tests cover programs that are given by path, so that no server says what they need."""
import shutil

import pytest
from boinc_files import DataDirectory, ref, work_unit
from harness import BIN, BUILD, GOOD, MISBEHAVE, PASS, Report, script, tree

OPENCL_PULSAR = BIN / "pulsar-standin-opencl"


def program_with(path, text):
    """Writes a program that holds `text`, as one holds the name of a library that it uses."""
    path.write_bytes(MISBEHAVE.read_bytes() + text.encode())
    path.chmod(0o755)
    return path


@pytest.fixture
def nvidia_host(replay):
    """Installs fake drivers that only list their devices, since CI has no GPU."""
    drivers = replay.directory / "drivers"
    drivers.mkdir()
    shutil.copy(BUILD / "lib/libfake_opencl.so", drivers / "libOpenCL.so.1")
    shutil.copy(BUILD / "lib/libfake_nvidia.so", drivers / "libcuda.so.1")
    replay.env["LD_LIBRARY_PATH"] = str(drivers)
    return replay


def gpu_given(replay, *options):
    slot = Report(replay.json("prepare", *options))
    return slot.init_data("gpu_type"), slot.init_data("gpu_device_num")


@pytest.mark.parametrize("text", ["libOpenCL.so.1", "clCreateContext", "libcuda.so.1"])
def test_a_program_gets_the_gpu_that_its_api_finds(nvidia_host, text):
    app = program_with(nvidia_host.directory / "search", text)
    assert gpu_given(nvidia_host, "--app", app, "--cmdline", "") == ("NVIDIA", "0")


@pytest.mark.parametrize("text", ["", "libamdhip64.so"])
def test_a_program_that_cannot_use_this_gpu_gets_none(nvidia_host, text):
    app = program_with(nvidia_host.directory / "search", text)
    assert gpu_given(nvidia_host, "--app", app, "--cmdline", "") == ("", "-1")


def test_a_program_given_as_input_counts_as_a_wrappers_child(nvidia_host):
    child = program_with(nvidia_host.directory / "child", "libOpenCL.so.1")
    options = ["--app", MISBEHAVE, "--cmdline", "", "--input", f"child={child},copy"]
    assert gpu_given(nvidia_host, *options) == ("NVIDIA", "0")


def test_a_capture_from_a_host_without_a_gpu_finds_one_later(nvidia_host):
    app = program_with(nvidia_host.directory / "search", "libOpenCL.so.1")
    drivers = nvidia_host.env.pop("LD_LIBRARY_PATH")
    nvidia_host.json("capture", "--app", app, "--cmdline", "", "--out", "saved")
    nvidia_host.env["LD_LIBRARY_PATH"] = drivers
    assert gpu_given(nvidia_host, "--wu", "saved") == ("NVIDIA", "0")


def test_a_servers_cpu_task_stays_one_unless_its_new_program_needs_a_gpu(nvidia_host):
    data = DataDirectory(nvidia_host.directory / "data").add_task("first", GOOD)
    task = ["--data-dir", data.path, "--wu", "first"]
    either = program_with(nvidia_host.directory / "either", "libOpenCL.so.1")
    needy = shutil.copy(OPENCL_PULSAR, nvidia_host.directory / "needy")
    assert gpu_given(nvidia_host, *task, "--app", either) == ("", "-1")
    assert gpu_given(nvidia_host, *task, "--app", needy) == ("NVIDIA", "0")


def test_a_program_that_makes_do_without_a_gpu_still_passes(replay):
    app = program_with(replay.directory / "search", "libOpenCL.so.1")
    report = replay.run("--app", app, "--cmdline", GOOD, "--output", "out")
    assert report.outcome == PASS
    assert "--cpu-as-gpu" not in str(report)


def test_a_failure_on_a_host_without_a_gpu_says_so(replay):
    if replay.json("doctor")["gpus"]:
        pytest.skip("this host has a GPU")
    app = program_with(replay.directory / "search", "libOpenCL.so.1")
    task = ["--app", app, "--cmdline", "init exit=1"]
    assert "this host has no GPU; --cpu-as-gpu runs it" in replay.run(*task)["summary"]
    assert "no GPU" not in replay.run(*task, "--cpu-as-gpu")["summary"]


def test_a_failure_with_another_vendors_gpu_names_the_one_that_is_here(nvidia_host):
    app = program_with(nvidia_host.directory / "search", "libOpenCL.so.1")
    task = ["--app", app, "--plain", "--cmdline", "exit=1"]
    assert "--gpu-type NVIDIA" in nvidia_host.run(*task, "--gpu-type", "amd")["summary"]
    assert "GPU" not in nvidia_host.run(*task, "--gpu-type", "nvidia")["summary"]


@pytest.mark.parametrize(
    "last_line, cause",
    [
        ("000000E0634E5956", "ok"),
        ("000000E0", "incomplete-output"),
        ("7|5!+1", "incomplete-output"),
    ],
)
def test_a_sieves_result_ends_in_its_checksum(replay, last_line, cause):
    app = shutil.copy(MISBEHAVE, replay.directory / "PFCSieve-linux64")
    report = replay.run("--app", app, "--plain", "--cmdline", f"write=factors.txt:{last_line}")
    assert report["task"]["profile"] == "pfcsieve"
    assert report["cause"] == cause


CONTAINED = {
    "docker plan class": ("<plan_class>docker_nvidia</plan_class>", "program", "", "Docker"),
    "vbox plan class": ("<plan_class>vbox64_mt_mcore</plan_class>", "program", "", "VirtualBox"),
    "docker name": ("", "docker_wrapper_22_x86_64", "", "Docker"),
    "vbox name": ("", "VBoxWrapper_26208", "", "VirtualBox"),
    "renamed docker wrapper": ("", "program", "docker_wrapper config:", "Docker"),
    "renamed vbox wrapper": ("", "program", "vbox_job.xml", "VirtualBox"),
}


@pytest.mark.parametrize("version, name, text, kind", CONTAINED.values(), ids=CONTAINED)
def test_container_and_vm_tasks_are_refused(replay, version, name, text, kind):
    ran = replay.directory / "ran"
    app = program_with(replay.directory / name, text)
    unit = work_unit(replay.directory / "wu", f"write={ran}:ran {GOOD}", version=version)
    description = (unit / "task.xml").read_text()
    (unit / "task.xml").write_text(description.replace("</result>", f"{version}</result>"))
    for command in ("run", "prepare", "bisect"):
        report = replay.run("--wu", "wu", "--app", app, "--out", "out", command=command)
        assert report.outcome == ("error", "cannot-start")
        assert f"it is a {kind} task" in report["summary"]
        assert not (replay.directory / "out").exists()
    assert replay.json("batch", "wu", "--app", app, status=1)["failed"] == 1
    assert not ran.exists()
    assert replay.json("capture", "--wu", "wu", "--app", app, "--out", "saved")["saved"]


def test_a_container_wrapper_behind_another_program_is_refused(replay):
    unit = work_unit(replay.directory / "wu", GOOD, version=ref("docker_wrapper_22"))
    script(unit / "files/docker_wrapper_22", "exit 0")
    assert replay.run("--wu", unit).outcome == ("error", "cannot-start")


@pytest.mark.parametrize(
    "text",
    [b"", b" \r\n", b"\xef\xbb\xbf", b"\xff\xfe\n\0", b"<?xml version='1.0'?>\n<!-- off -->\n"],
)
def test_an_app_config_with_no_element_changes_nothing(replay, text):
    data = DataDirectory(replay.directory / "data").add_task("first", "write=out:1")
    (data.project / "app_config.xml").write_bytes(text)
    assert replay.run("--data-dir", data.path, "--wu", "first", "--plain").outcome == PASS


def test_an_app_config_that_is_cut_short_is_still_an_error(replay):
    data = DataDirectory(replay.directory / "data").add_task("first", "write=out:1")
    (data.project / "app_config.xml").write_text("<!-- on --><app_config><app_version>")
    assert replay.run("--data-dir", data.path, "--wu", "first")["cause"] == "bad-input"


def test_desktop_clutter_is_no_companion_and_no_program(replay):
    folder = replay.directory / "task"
    folder.mkdir()
    for name in ("a.bin4", "b.bank", "._b.bank", "c.zap", "._c.zap", "._x.wisdom"):
        (folder / name).write_text(name)
    for name in ("einsteinbinary_BRP4", "einsteinbinary_BRP4~"):
        shutil.copy(MISBEHAVE, folder / name)
    slot = Report(replay.json("prepare", "--wu", folder / "a.bin4")).slot
    names = {path.name for path in tree(slot)} - {"init_data.xml", "results.cand0"}
    assert names == {"a.bin4", "b.bank", "c.zap", "einsteinbinary_BRP4"}
