"""The check of NVIDIA's tools inside a container, on a real card, for scripts/gpu-check.

It needs podman and a static busybox. The image is made of this host's own C library and shell, and
job.toml gives it the card's device files and the driver's libraries.
"""
import json
import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path
from typing import Any

from .on_gpu import Rows
from .tasks import REPLAY

ROOT = Path(__file__).resolve().parents[2]
WRAPPER = os.environ.get("BOINC_DOCKER_WRAPPER", ROOT / "tests/helpers/standin_docker_wrapper.py")
BASE = "localhost/gpu-check-base:1"
LIBRARIES = "libc.so.6 libm.so.6 libdl.so.2 libpthread.so.0 librt.so.1 libutil.so.1 libgcc_s.so.1"
LIBRARIES += " libstdc++.so.6 ld-linux-x86-64.so.2"
NCU = ["--", "ncu", "--clock-control", "none", "-c", "3"]
SANITIZER = ["--tool", "compute-sanitizer"]
# Each row has the tool's options, the case of cuda-bugs, and what the tool's log must hold.
CASES = [
    (SANITIZER, "integers", "ERROR SUMMARY: 0 errors"),
    (SANITIZER, "bad-address", "Invalid __global__"),
    (NCU, "integers", "==PROF== Profiling"),
]


def host_library(name: str) -> Path:
    listed = subprocess.run(["ldconfig", "-p"], capture_output=True, text=True).stdout
    found = re.findall(rf"\t{re.escape(name)} \(.*x86-64.*=> (.*)", listed)
    found += [f"{folder}/{name}" for folder in os.environ.get("LD_LIBRARY_PATH", "").split(":")]
    return next(Path(path) for path in found if Path(path).exists())


def import_base_image() -> None:
    with tarfile.open("base.tar", "w", dereference=True) as layer:
        for name in LIBRARIES.split():
            layer.add(host_library(name), f"lib/x86_64-linux-gnu/{name}")
        layer.add(host_library("ld-linux-x86-64.so.2"), "lib64/ld-linux-x86-64.so.2")
        layer.add(Path(REPLAY).with_name("cuda-bugs-gpu"), "bin/cuda-bugs")
        # The tools' own scripts use the last three.
        for name in ("busybox", "dirname", "readlink", "uname"):
            layer.add(str(shutil.which(name)), f"bin/{name}")
        layer.add("/bin/sh", "bin/sh")
        layer.add("/tmp", "tmp", recursive=False)
    podman = ["podman", "--root", f"{Path.cwd()}/store", "--storage-driver", "vfs"]
    subprocess.run([*podman, "import", "-q", "base.tar", BASE], check=True, capture_output=True)
    subprocess.run([*podman, "save", "-q", "-o", "base.image.tar", BASE], check=True)


def task(shell: list[str], case: str) -> list[str]:
    driver = host_library("libcuda.so.1").resolve().parent
    devices = [f"--device {path}" for path in Path("/dev").glob("nvidia*") if not path.is_dir()]
    files = {
        "Dockerfile": f"FROM {BASE}\nWORKDIR /app\nENV LD_LIBRARY_PATH=/driver\n"
        f"CMD {json.dumps([*shell, 'main.sh'])}\n",
        "main.sh": f"/bin/cuda-bugs {case}\nexit $?\n",
        "job.toml": f'create_args = "{" ".join(devices)} -v {driver}:/driver:ro"\n',
    }
    options = ["--app", str(shutil.copy(WRAPPER, "./docker_wrapper")), "--cmdline", ""]
    for name, text in files.items():
        Path(name).write_text(text)
        options += ["--input", f"{name}={name}"]
    return [*options, "--project-file", "base.image.tar", "--timeout", "20"]


def replay(shell: list[str], case: str, options: list[str]) -> Any:
    command = [REPLAY, "run", "--json", *task(shell, case), *options]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)


def check_container() -> Rows:
    import_base_image()
    for options, case, wanted in CASES:
        report = replay(["/bin/sh"], case, options)
        logs = Path(report["run_directory"] or "nowhere").glob("tool/*.log")
        said = "".join(log.read_text(errors="replace") for log in logs)
        holds = wanted in said and (report["verdict"] == "pass") == (case == "integers")
        yield f"{options[1]} on {case}", holds, f"{report['summary']}\n{said[-600:]}"
    for options in (SANITIZER, NCU):
        summary = replay(["/bin/busybox", "sh"], "integers", options)["summary"]
        yield f"{options[1]} is refused below a static shell", "static program" in summary, summary
