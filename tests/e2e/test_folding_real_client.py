"""These tests hold what a core gets from us to what it gets from Folding@home's real v8 client.

They are collected only if FAH_CLIENT names that program. It runs in a private network namespace,
on a mock PCI bus, and the unit is replayed from its directory while it runs.
"""
import base64
import contextlib
import hashlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from folding_client import UNIT_ID, FoldingClient
from harness import BIN, BUILD, Harness, need, private_network, wait_until

__test__ = bool(os.environ.get("FAH_CLIENT"))

NOWHERE = "https://127.0.0.1:9"
MOCK_BUS = """mount -t tmpfs none /sys/bus/pci/devices
for card in /sys/bus/pci/devices/0000:4{1,2}:00.0; do
    mkdir $card; echo 0x10de >$card/vendor; echo 0x2330 >$card/device
done
exec env -u PWD -u SHLVL -u _ "$@"
"""
MOCK_CARD = {"vendor": 0x10DE, "device": 0x2330, "type": 2, "species": 9, "description": "Mock"}


def make_key():
    """Gives a key and the client's id, without which it takes a unit for another client's."""
    key = subprocess.check_output([need("openssl"), "genrsa", "2048"], text=True)
    line = subprocess.check_output(["openssl", "rsa", "-noout", "-modulus"], input=key, text=True)
    return (
        key,
        base64.b64encode(hashlib.sha256(bytes.fromhex(line.split("=")[1])).digest()).decode(),
    )


def make_client(directory, gpus, cuda):
    client = FoldingClient(directory)
    core = client.add_core(BIN / "folding-core")
    row = client.rows["cores"].pop(core["url"])
    core["url"] = row["url"] = f"{NOWHERE}/core.tar.bz2"
    client.rows["cores"][core["url"]] = row
    client.add_unit(core, "hang-at=0", gpus=gpus)
    key, name = make_key()
    client.rows["config"] = {"version": 2, "key": key}
    data = client.rows["units"][UNIT_ID]["data"]
    data["request"]["data"].update(id=name, time="2099-01-01T00:00:00Z")
    data["assignment"]["data"]["ws"] = "127.0.0.1"
    # With `finish` it asks for no more work, and with a fresh gpus.json for no list of cards.
    group = {"paused": False, "finish": True, "keep_awake": False, "cpus": 1, "cuda": cuda}
    client.put("groups", "", {**group, "gpus": {gpu: {"enabled": True} for gpu in gpus}})
    (directory / "gpus.json").write_text(json.dumps([MOCK_CARD]))
    return client


@contextlib.contextmanager
def running(harness, *arguments):
    """Gives the core's pid. A core that has lost its lifeline leaves by itself."""
    with harness.start(*arguments, stdout=subprocess.DEVNULL, stderr=None) as process:
        try:
            core = harness.pid_of("FahCore_27")
            wait_until(Path(f"/proc/{core}/cwd/{UNIT_ID}/wuinfo_01.dat").exists)
            yield core
        finally:
            process.kill()
    wait_until(lambda: not harness.processes(), seconds=90)


def launch_of(pid, harness):
    """Gives what the core was started with, less what must differ between two directories. Its
    output is left out too, since the client discards it and we keep it."""
    proc = Path(f"/proc/{pid}")
    data = str((proc / "cwd").resolve().parent)

    def words(name):
        return (proc / name).read_text().replace(data, "DATA").rstrip("\0").split("\0")

    arguments = words("cmdline")
    lifeline = int(arguments.pop(arguments.index("-lifeline") + 1))
    status = dict(re.findall(r"(\w+):\s*(.*)", (proc / "status").read_text()))
    given = {f"{name}={value}" for name, value in harness.env.items()}
    return {
        "arguments": arguments,
        "lifeline is the parent": lifeline == int(status["PPid"]),
        "added variables": sorted(set(words("environ")) - given),
        "lost variables": sorted(text.split("=")[0] for text in given - set(words("environ"))),
        "directory": (proc / "cwd").resolve().name,
        "leads its group": os.getpgid(pid) == pid,
        "nice": os.getpriority(os.PRIO_PROCESS, pid),
        "scheduler": os.sched_getscheduler(pid),
        "standard input": os.readlink(proc / "fd/0"),
        **{name: status[name] for name in ("SigIgn", "SigBlk", "Umask")},
    }


@pytest.mark.parametrize(
    "gpus, cuda",
    [([], True), (["gpu:65:00:00"], True), (["gpu:66:00:00"], True), (["gpu:66:00:00"], False)],
    ids=["cpu", "first card", "second card", "without CUDA"],
)
def test_a_core_is_started_as_its_client_starts_it(replay, gpus, cuda):
    drivers = replay.directory / "drivers"
    drivers.mkdir()
    for name in "libOpenCL.so.1", "libcuda.so.1":
        shutil.copy(BUILD / "lib/libfolding_gpus.so", drivers / name)
    data = make_client(replay.directory / "client", gpus, cuda).directory
    client = Harness(data)
    client.program = os.environ["FAH_CLIENT"]
    client.prefix = [*private_network(), "unshare", "--mount", "bash", "-ec", MOCK_BUS, "-"]
    client.env["LD_LIBRARY_PATH"] = replay.env["LD_LIBRARY_PATH"] = str(drivers)
    client.env["HOME"], client.env["TMPDIR"] = replay.env["HOME"], replay.env["TMPDIR"]
    del client.env["BOINC_DATA_DIR"]
    with running(client, "--assignment-servers=127.0.0.1", f"--api-server={NOWHERE}") as theirs:
        with running(replay, "--data-dir", data, "--wu", UNIT_ID, "--client-priority") as ours:
            assert launch_of(ours, replay) == launch_of(theirs, client)
