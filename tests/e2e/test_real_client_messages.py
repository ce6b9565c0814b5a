"""The real client and `stress` send an app the same control messages, in the same order."""
import shutil
import subprocess
import sys

from boinc_files import PROJECT, URL, DataDirectory, ref
from harness import BIN, ROOT, need, private_network, wait_until

EVENTS = ("suspend", "throttle", "quit")
SUSPEND, RESUME, QUIT = b"<suspend/>", b"<resume/>", b"<quit/>"
# 1 means always, and 3 never.
MODES = "<user_run_request>1</user_run_request><user_network_request>3</user_network_request>"


def seed(path):
    data = DataDirectory(path, version_extra="<flops>1e9</flops>", program=BIN / "control-probe")
    data.body = data.body.replace("<executable/>", "<executable/><status>1</status>")
    data.body = f"<app><name>{data.app}</name></app>{data.body}"
    data.add_task("probe", "100000", input="<status>1</status>")
    data.body = data.body.replace(ref("probe_0_0", "out"), ref("probe_0_0", "out", "<copy_file/>"))
    data.body = data.body.replace("<state>", "<report_deadline>4102444800</report_deadline><state>")
    data.project_extra, data.tail = "<dont_request_more_work/>", MODES
    (path / f"account_{PROJECT}.xml").write_text(
        f"<account>\n<master_url>{URL}</master_url>\n<authenticator>{'ab' * 16}</authenticator>\n"
        "</account>\n"
    )
    return data.write().path


def start_client(replay, data, event):
    folder = shutil.copytree(data, replay.directory / f"data-{event}")
    control = [sys.executable, ROOT / "tests/client_rig/control.py", event, URL, "probe_0"]
    env = {**replay.env, "PROBE_LOG": str(replay.directory / f"client-{event}.log")}
    return subprocess.Popen([*private_network(), *control], cwd=folder, env=env)


def start_stress(replay, data, event):
    log = f"--env=PROBE_LOG={replay.directory}/stress-{event}.log"
    task = ["--data-dir", data, "--wu", "probe_0", "--cmdline", "80", log]
    return replay.start("stress", *task, "--scenario", event, "--out", event)


def messages_of_each_start(log):
    starts = []
    for line in log.read_bytes().split(b"\n")[:-1]:
        message = line.partition(b" ")[2]
        if message == b"start":
            starts.append([])
        else:
            starts[-1].append(message)
    return starts


def test_an_app_gets_the_same_messages_from_both(replay):
    need("boinc")
    data = seed(replay.directory / "seed")
    clients = [start_client(replay, data, event) for event in EVENTS]
    for process in [start_stress(replay, data, event) for event in EVENTS]:
        print(*process.communicate(timeout=300))
    assert [client.wait() for client in clients] == [0, 0, 0]
    wait_until(lambda: not replay.processes())
    theirs, ours = (
        {name: messages_of_each_start(replay.directory / f"{who}-{name}.log") for name in EVENTS}
        for who in ("client", "stress")
    )
    # The first run of stress is the undisturbed one.
    assert [ours[event].pop(0) for event in EVENTS] == [[], [], []]

    # The last <quit/>, here and below, comes from the client's own exit.
    assert theirs["suspend"] == [[SUSPEND, RESUME] * 3 + [QUIT]]
    # A scenario that misses its moment on a busy host is tried again, so the fullest try counts.
    suspended = max(ours["suspend"], key=len)
    assert suspended[-1] == RESUME
    assert suspended == theirs["suspend"][0][: len(suspended)]

    # How many rounds fit into the task depends on the machine's load.
    throttled, (throttled_by_client,) = max(ours["throttle"], key=len), theirs["throttle"]
    shared = min(len(throttled), 8)
    assert shared >= 4
    assert throttled[:shared] == throttled_by_client[:shared]
    assert set(throttled) == {SUSPEND, RESUME}

    assert theirs["quit"] == [[QUIT], [QUIT]]
    assert {tuple(messages) for messages in ours["quit"] if messages} == {(QUIT,)}
    assert ours["quit"][-1] == []
