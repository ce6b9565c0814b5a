"""Debian's real client and boinc-replay run the same 13 tasks."""
import gzip
import re
import shutil
import signal
import subprocess

import pytest
from harness import BIN, BUILD, PASS, ROOT, need, private_network, tree, wait_until

# A replay never has the authenticator. The other fields differ between two runs of the client too.
VARYING = (
    "project_dir|boinc_dir|authenticator|shm_key|slot|client_pid|d_free|p_calculated|"
    "resource_share_fraction"
)


def what_the_app_saw(record):
    view = re.sub(r"init authenticator .*", "", (record / "view.txt").read_text())
    init_data = re.sub(rf"<({VARYING})>[^<]*", r"<\1>", (record / "init_data.xml").read_text())
    return view.splitlines(), init_data.splitlines()


def devices_chosen(record):
    view = (record / "view.txt").read_text()
    first, index = (
        re.search(rf"init {tag} \[(.*)\]", view)[1]
        for tag in ("gpu_device_num", "gpu_opencl_dev_index")
    )
    numbers = re.findall(r"\[--device\]\nargv \d+ \[(\d+)\]", view) or [first]
    return [] if first == "-1" else ["--device", ",".join(numbers), "--opencl-index", index]


def check_slot_that_the_client_made(replay, rig):
    data = shutil.copytree(rig / "pristine", replay.directory / "stopped")
    client = ["boinc", "--dir", data, "--no_gui_rpc", "--exit_before_start"]
    replay.shell(*private_network(), "timeout", "--signal=KILL", "30", *client)
    slot, records = data / "slots/0", ["--env", f"PROBE_OUT={replay.directory}/tmp"]
    described = replay.run("--wu", slot, *records)
    assert f"<result_name>{described['task']['name']}<" in (slot / "init_data.xml").read_text()
    for state in data.glob("client_state*.xml"):
        state.unlink()
    alone = replay.run("--wu", slot, "--cmdline", "@write=out", *records)
    assert described.outcome == alone.outcome == PASS
    assert alone["task"]["argv"][0] == described["task"]["argv"][0]
    assert alone.result("out") == described.result("out")


@pytest.fixture
def rig(replay):
    need("boinc")
    private_network()
    rig = replay.directory / "rig"
    programs = {"PROBE": str(BIN / "probe"), "FAKE_OPENCL": str(BUILD / "lib/libfake_opencl.so")}
    subprocess.run(
        [ROOT / "tests/client_rig/run.sh", rig], env={**replay.env, **programs}, check=True
    )
    return rig


def test_captured_tasks_outlive_the_data_directory_and_name_nobody(replay, rig):
    state = (rig / "data/client_state.xml").read_text()
    private = [b"0123456789abcdef" * 2, "Zoë & co".encode(), b"Zo&#195;", b"team>", b"1000.5"]
    private += [
        value.encode() for value in re.findall(r"<(?:host_cpid|domain_name)>([^<]{4,})", state)
    ]
    private += [b"<userid>11", b"<hostid>33", str(replay.directory).encode()]
    assert len(private) >= 9
    before = tree(rig / "data")
    saved = replay.json("capture", "--all", "--data-dir", rig / "data", "--out", "set")["saved"]
    assert tree(rig / "data") == before
    assert [task["name"] for task in saved if not task["expected"]] == ["missing_0"]
    shutil.rmtree(rig)
    for path, content in tree(replay.directory / "set").items():
        assert [text for text in private if text in content] == [], path
    (replay.directory / "records").mkdir()
    batch = replay.json(
        "batch", "set", "-j", "2", f"--env=PROBE_OUT={replay.directory}/records", status=1
    )
    causes = {run["work_unit"]: run["cause"] for run in batch["runs"] if run["cause"] != "ok"}
    assert (batch["passed"], causes) == (12, {"missing_0": "missing-output"})
    assert sum(bool(run["comparisons"]) for run in batch["runs"]) == 12


def test_a_watch_follows_the_running_client(replay, rig):
    data = shutil.copytree(rig / "pristine", replay.directory / "live")
    watch = replay.start("capture", "--watch", "--data-dir", data, "--out", "set")
    wait_until(lambda: len(list(replay.directory.glob("set/*/task.xml"))) == 13)
    assert not list(replay.directory.glob("set/*/expected"))
    env = {
        "PATH": replay.env["PATH"],
        "PROBE_OUT": replay.env["TMPDIR"],
        "LD_LIBRARY_PATH": rig / "bin",
    }
    command = [*private_network(), "boinc", "--no_gui_rpc"]
    with subprocess.Popen(command, cwd=data, env=env, stdout=subprocess.DEVNULL) as client:
        try:
            wait_until(lambda: len(list(replay.directory.glob("set/*/expected"))) == 12, 90)
        finally:
            client.kill()  # SIGTERM can deadlock it, as client_rig/client.py explains.
            watch.send_signal(signal.SIGINT)
    assert replay.finish(watch).returncode == 0
    uploaded = data / "projects/alpha.invalid_8080__sci/plain_0_0"
    assert (replay.directory / "set/plain_0/expected/out").read_bytes() == uploaded.read_bytes()


def test_apps_see_the_same_and_outcomes_agree(replay, rig):
    outcomes = dict(line.split(" ", 1) for line in (rig / "outcomes.txt").read_text().splitlines())
    assert len(outcomes) == 13
    before = tree(rig / "pristine")

    for source in ("pristine", "seed"):
        records = replay.directory / f"records-{source}"
        records.mkdir()
        for name, outcome in outcomes.items():
            report = replay.run(
                *("--data-dir", rig / source, "--wu", name, "--client-priority"),
                *("--env", f"PROBE_OUT={records}", *devices_chosen(rig / "records" / name / "1")),
            )
            passed = outcome == "state=4 exit_status=0"
            assert report["cause"] == ("ok" if passed else "missing-output")
            assert report.init_data("resource_share_fraction") == "0.333333"
            starts = sorted(path.name for path in (rig / "records" / name).iterdir())
            assert sorted(path.name for path in (records / name).iterdir()) == starts
            for start in starts:
                ours, theirs = what_the_app_saw(records / name / start), what_the_app_saw(
                    rig / "records" / name / start
                )
                assert ours[0] == theirs[0]
                # Only a state file that the client wrote describes the host as it does.
                assert source == "seed" or ours[1] == theirs[1]
            if name == "copy_0":
                uploaded = rig / "data/projects/alpha.invalid_8080__sci/copy_0_2"
                packed = report.directory / "results/packed"
                assert gzip.decompress(packed.read_bytes()) == gzip.decompress(
                    uploaded.read_bytes()
                )
    assert tree(rig / "pristine") == before
    check_slot_that_the_client_made(replay, rig)
