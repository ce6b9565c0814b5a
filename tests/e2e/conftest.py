"""These fixtures give each test a harness in a directory of its own."""
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "helpers"))
pytest.register_assert_rewrite("harness")
from cuda_rig import CudaRig  # noqa: E402
from harness import MISBEHAVE, TRAP, Harness  # noqa: E402


class NsysFault(Exception):
    """On a busy host, nsys 2025.6 now and then crashes, or hangs while it writes its report."""


def was_passed(run_directory):
    report = run_directory / "report.json"
    return report.is_file() and json.loads(report.read_text())["verdict"] == "pass"


def shows_fault_of_nsys(log, error):
    """A pass after nsys's crash would be our own fault, which no repeat may hide."""
    text = log.read_bytes() if log.is_file() else b""
    hangs = isinstance(error, subprocess.TimeoutExpired) and text.endswith(b".nsys-rep")
    return hangs or (b"Connection to Agent lost" in text and not was_passed(log.parents[1]))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item):
    outcome = yield
    if outcome.excinfo and "tmp_path" in item.funcargs:
        for log in item.funcargs["tmp_path"].rglob("tool.log"):
            if shows_fault_of_nsys(log, outcome.excinfo[1]):
                raise NsysFault(log) from outcome.excinfo[1]


def with_cleanup(harness):
    yield harness
    for pid in harness.processes():
        os.kill(pid, signal.SIGKILL)


@pytest.fixture
def replay(tmp_path):
    yield from with_cleanup(Harness(tmp_path))


@pytest.fixture
def cuda(replay):
    return CudaRig(replay)


@pytest.fixture
def unprivileged():
    """Gives a harness that runs without root, with its own copies of misbehave and libtrap.so."""
    with tempfile.TemporaryDirectory() as name:
        harness = Harness(Path(name))
        harness.program = shutil.copy(harness.program, name)
        shutil.copy(MISBEHAVE, name)
        shutil.copy(TRAP, name)
        if os.geteuid() == 0:
            for path in [Path(name), *Path(name).rglob("*")]:
                os.chown(path, 65534, 65534)
            harness.popen_options = {"user": 65534, "group": 65534, "extra_groups": []}
        yield from with_cleanup(harness)
