"""Sleeping waits reach a client's apps, and a client that has them is tuned as it stands."""
import re
import shutil
from pathlib import Path

import pytest
from boinc_files import DataDirectory
from harness import BIN, BUILD, need, need_sandbox, private_network, script
from test_gpu_trace import loader_without_layers
from tune_rig import GPU, with_plan_class

LIBRARIES = BUILD / "lib/boinc-replay"
SPINNING = (
    "gpu-open gpu-long=2e7 gpu-wait gpu-long=2e7 gpu-read=8 gpu-long=1e8 gpu-short=1500 gpu-wait"
)
TELLS = [f"--env=OPENCL_LAYERS={BUILD}/lib/libslow_layer.so", "--env=TELLS_OF_SPINNING=1"]


def places_of_spinning(replay, *options):
    replay.env["POCL_CACHE_DIR"] = str(BUILD / "pocl-cache")
    task = ["--app", BIN / "misbehave-opencl", "--cmdline", f"init {SPINNING} finish=0"]
    report = replay.run(*task, "--cpu-as-gpu", *TELLS, *options)
    assert report["verdict"] == "pass"
    return set(re.findall("would spin in (.*)", report.result("stderr.txt")))


def test_with_sleeping_waits_an_opencl_driver_is_left_nothing_to_spin_for(replay):
    assert places_of_spinning(replay)
    assert not places_of_spinning(replay, "--gpu-wait", "block")


SPIN = "timeout 0.5 sh -c 'while :; do :; done'; sleep 0.3"


def task_of_client(replay, asleep, awake, plan_class="opencl"):
    """The app does one thing if it is given the variable, as a driver would with the probe."""
    body = f'if [ "$BOINC_REPLAY_GPU_WAIT" = block ]; then {asleep}; else {awake}; fi'
    app = script(replay.directory / "app", f"{body}; echo 1 >out")
    version = GPU.replace("fast", plan_class)
    data = DataDirectory(replay.directory / "data", version_extra=version, program=app)
    with_plan_class(data.add_task("one", ""), version)
    units = replay.directory / "units"
    (units / "boinc-client.service.d").mkdir(parents=True)
    (units / "boinc-client.service").write_text(
        f"[Service]\nExecStart=/bin/boinc\nWorkingDirectory={data.path}\n"
    )
    replay.env["SYSTEMD_UNIT_PATH"] = str(units)
    task = ["--data-dir", data.path, "--wu", "one", "--plain", "--tasks-per-gpu", "1"]
    return [*task, "--gpu-wait", "block", "--repeat", "20"]


def give_service(replay, *variables):
    lines = [f"Environment={variable}" for variable in ["BOINC_REPLAY_GPU_WAIT=block", *variables]]
    drop_in = replay.directory / "units/boinc-client.service.d/waits.conf"
    drop_in.write_text("\n".join(["[Service]", *lines]))


def test_the_drop_in_gives_a_client_the_waits_that_were_measured(replay):
    task = [*task_of_client(replay, "sleep 0.5", SPIN), "--aim", "cpu"]
    report = replay.json("tune", *task)
    assert report["best"]["gpu_wait"] == "block"
    install = next(step for step in report["steps"] if "gpu-wait.conf" in step)
    replay.shell("sh", "-c", install.replace("sudo", "").replace("/etc/systemd/system", "units"))
    installed = replay.directory / "units/boinc-client.service.d/gpu-wait-opencl.conf"
    variables = re.findall('^Environment="(.*)"', installed.read_text(), re.M)
    assert "systemctl restart boinc-client" in report["steps"][-1]

    again = replay.json("tune", *task)
    assert (again["has_gain"], again["best"]["gpu_wait"]) == (False, "block")

    replay.env |= dict(variable.split("=", 1) for variable in variables)
    layers = f"{BUILD}/lib/libslow_layer.so:{replay.env['OPENCL_LAYERS']}"
    replay.env |= {"OPENCL_LAYERS": layers, "TELLS_OF_SPINNING": "1"}
    replay.env["POCL_CACHE_DIR"] = str(BUILD / "pocl-cache")
    alone = replay.shell(BIN / "misbehave-opencl", *SPINNING.split())
    assert (alone.returncode, alone.stderr.count("would spin")) == (0, 0)
    del replay.env["BOINC_REPLAY_GPU_WAIT"]
    assert "would spin" in replay.shell(BIN / "misbehave-opencl", *SPINNING.split()).stderr


def test_a_cuda_apps_drop_in_does_not_replace_an_opencl_apps(replay):
    task = task_of_client(replay, "sleep 0.5", SPIN, "cuda")
    give_service(replay, "OPENCL_LAYERS=/opt/libreplay-opencl.so")
    report = replay.json("tune", *task, "--aim", "cpu")
    assert any(step.endswith("/gpu-wait-cuda.conf") for step in report["steps"])
    assert "OPENCL" not in Path(report["drop_in"]).read_text()


def test_the_drop_in_keeps_the_services_layers_and_takes_none_from_the_shell(replay):
    task = task_of_client(replay, "sleep 0.5", SPIN)
    give_service(replay, "OPENCL_LAYERS=/opt/of-unit.so:/opt/libreplay-opencl.so.off")
    replay.env["OPENCL_LAYERS"] = "/opt/of-shell.so"
    report = replay.json("tune", *task, "--aim", "cpu")
    layers = re.search('OPENCL_LAYERS=(.*)"', Path(report["drop_in"]).read_text())[1]
    names = [Path(layer).name for layer in layers.split(":")]
    assert names == ["of-unit.so", "libreplay-opencl.so.off", "libreplay-opencl.so"]


@pytest.mark.parametrize("is_in_service", [False, True])
def test_another_tools_cuda_library_matters_only_in_the_service(replay, is_in_service):
    task = task_of_client(replay, "sleep 0.5", SPIN, "cuda")
    if is_in_service:
        give_service(replay, "CUDA_INJECTION64_PATH=/opt/other.so")
    else:
        give_service(replay, "OPENCL_LAYERS=/opt/libreplay-opencl.so")
        replay.env["CUDA_INJECTION64_PATH"] = "/opt/other.so"
    report = replay.json("tune", *task, "--aim", "cpu")
    assert ("libreplay-cuda.so" in Path(report["drop_in"]).read_text()) != is_in_service
    assert any("will not sleep" in each for each in report["warnings"]) == is_in_service


@pytest.mark.parametrize("options", [[], ["--service", "boinc-client"]])
def test_a_client_whose_waits_sleep_is_told_if_spinning_is_faster(replay, options):
    need_sandbox()
    task = task_of_client(replay, "sleep 0.6", "sleep 0.2")
    give_service(replay, "OPENCL_LAYERS=/opt/libreplay-opencl.so")
    report = replay.json("tune", *task, *options)
    assert report["summary"].startswith("Best is 1 task with spinning waits")
    assert "systemctl cat boinc-client" in "".join(report["steps"])
    assert report["drop_in"] is None


@pytest.mark.parametrize("in_service", [False, True])
@pytest.mark.parametrize("route", ["layer", "loader", "old loader", "cuda"])
def test_an_app_can_be_traced_where_waits_sleep_already(replay, route, in_service):
    """The client may have another copy of the probes than the one that traces."""
    need_sandbox()
    ours = shutil.copytree(LIBRARIES, replay.directory / "boinc-replay", symlinks=True)
    old = loader_without_layers(replay)[0].split("=")[-1]
    loader = f"BOINC_REPLAY_OPENCL_LOADER={old}/libOpenCL.so.1"
    variables = {
        "layer": [f"OPENCL_LAYERS={ours}/libreplay-opencl.so"],
        "loader": [f"LD_LIBRARY_PATH={ours}/loader", loader],
        "old loader": [f"LD_LIBRARY_PATH={ours}/loader:{old}", loader],
        "cuda": [f"CUDA_INJECTION64_PATH={ours}/libreplay-cuda.so"],
    }[route]
    task_of_client(replay, ":", ":")
    give_service(replay, *(f'"{variable}"' for variable in variables))
    if not in_service:
        replay.env |= dict(variable.split("=", 1) for variable in variables)
    options = ["--service", "boinc-client"] if in_service else []
    options += ["--cpu-as-gpu", "--gpu-trace", f"--env=POCL_CACHE_DIR={BUILD}/pocl-cache"]
    actions = "init gpu-open gpu-short=100 gpu-wait finish=0"
    report = replay.run("--app", BIN / "misbehave-opencl", "--cmdline", actions, *options)
    assert (report["cause"], report["gpu"]["launches"]) == ("ok", 100)


def test_the_real_client_still_finds_its_gpus_behind_our_loader(replay):
    """That loader takes the place of one that has no layers, also for the client itself."""
    variables = [f"LD_LIBRARY_PATH={LIBRARIES}/loader", "BOINC_REPLAY_GPU_WAIT=block"]
    variables.append(f"BOINC_REPLAY_OPENCL_LOADER={BUILD}/lib/libfake_opencl.so")
    detect = [need("boinc"), "--detect_gpus", "--dir", replay.directory]
    replay.shell(*private_network(), "env", *variables, *detect).check_returncode()
    assert (replay.directory / "coproc_info.xml").read_text().count("<name>Mock GPU</name>") == 2
