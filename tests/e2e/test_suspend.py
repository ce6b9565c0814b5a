"""These tests press Ctrl-Z in a real shell, on a real terminal."""
import json
import os
import shlex
import signal
import time
from pathlib import Path

import pytest
from boinc_files import work_unit
from harness import BIN, MISBEHAVE, PASS, Report, need, wait_until
from test_terminal import Terminal

WAITING_ONES = {"bash", "replay-guardian", "replay-reaper", "replay-cleaner", "replay-pauser"}


def thread_states(pid):
    try:
        return {
            (thread / "stat").read_text().rsplit(")", 1)[1].split()[0]
            for thread in Path(f"/proc/{pid}/task").iterdir()
        }
    except OSError:
        return set()


class Shell(Terminal):
    def __init__(self, replay, *arguments):
        self.replay = replay
        replay.program = need("bash")
        super().__init__(replay, "--norc", "--noediting", "-i")
        command = shlex.join(
            map(str, [BIN / "boinc-replay", arguments[0], "--json", *arguments[1:]])
        )
        self.type(f"{command} > printed.json\n")
        wait_until(lambda: "sleep" in replay.processes().values())

    def still_running(self):
        """A shell whose child was stopped before its exec waits for it in state D."""
        return [
            name
            for pid, name in self.replay.processes().items()
            if name not in WAITING_ONES and thread_states(pid) - {"T", "t", "Z", "D"}
        ]

    def suspend(self):
        self.type("\x1a")
        self.read_until("Stopped")
        wait_until(lambda: not self.still_running())

    def finish(self, how="fg"):
        self.type(f"{how}; echo ended $((6 * 7)); exit\n")
        self.read_until("ended 42")
        self.replay.finish(self.process)
        return Report(json.loads((self.replay.directory / "printed.json").read_text()))


def waiting_for(file):
    """The app then cannot end before the test lets it, however slow the host is."""
    return f"init log=up 'sh=until [ -e {file} ]; do sleep 0.1; done' write=out:result finish=0"


@pytest.mark.parametrize(
    "tool", [[], ["--", "strace"], ["--tool", "strace"], ["--tool", "gdb"]], ids=" ".join
)
def test_ctrl_z_stops_the_app_its_children_and_the_tool(replay, tool):
    if tool:
        need(tool[1])
    go = replay.directory / "go"
    shell = Shell(replay, "run", "--app", MISBEHAVE, "--cmdline", waiting_for(go), *tool)
    shell.suspend()
    shell.type("bg\n")
    wait_until(lambda: "misbehave" in shell.still_running())
    shell.type("fg\n")
    wait_until(lambda: os.tcgetpgrp(shell.keyboard) != shell.process.pid)
    shell.suspend()
    go.touch()
    report = shell.finish()
    assert report.outcome == PASS
    assert report["app"]["restarts"] == 0


def test_time_that_a_batch_is_stopped_counts_towards_no_limit(replay):
    go = replay.directory / "go"
    for name in "ab":
        work_unit(replay.directory / "units" / name, waiting_for(go))
    shell = Shell(replay, "batch", "units", "-j", "2", "--timeout", "6")
    shell.suspend()
    time.sleep(6.5)
    go.touch()
    assert shell.finish("bg; wait")["passed"] == 2


@pytest.mark.parametrize("killed", [["boinc-replay"], ["replay-pauser", "boinc-replay"]])
def test_nothing_is_left_if_we_are_killed_while_stopped(replay, killed):
    actions = waiting_for(replay.directory / "never")
    shell = Shell(replay, "run", "--app", MISBEHAVE, "--cmdline", actions, "--", need("strace"))
    shell.suspend()
    for name in killed:
        os.kill(replay.pid_of(name), signal.SIGKILL)
    wait_until(lambda: list(replay.processes().values()) == ["bash"])
