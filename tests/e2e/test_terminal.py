"""These tests cover what a person sees: usage errors, the live line, colour and interactive gdb."""
import fcntl
import json
import os
import pty
import re
import select
import termios
import time

import pytest
from harness import BUILD, GOOD, MISBEHAVE, PASS, ROOT, SAMPLE, need


class Terminal:
    def __init__(self, replay, *arguments):
        self.keyboard, screen = pty.openpty()
        replay.env["TERM"] = "xterm"
        self.process = replay.start(
            *arguments,
            stdin=screen,
            stdout=screen,
            stderr=screen,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(screen)
        self.text = ""

    def read_until(self, wanted):
        start = len(self.text)
        while wanted not in self.text[start:]:
            assert select.select([self.keyboard], [], [], 60)[0], self.text
            self.text += os.read(self.keyboard, 4096).decode()

    def type(self, keys):
        os.write(self.keyboard, keys.encode())


@pytest.mark.parametrize("no_color", ["", "1"])
def test_live_line_and_colour(replay, no_color):
    replay.env["NO_COLOR"] = no_color
    terminal = Terminal(replay, "--app", MISBEHAVE, "--cmdline", "init work=4 finish=0")
    terminal.read_until("ran to its end")
    assert replay.finish(terminal.process).returncode == 0
    assert re.search(r"\rrunning: [\d.]+ s, [\d.]+ %, about .* left", terminal.text)
    assert ("\033" in terminal.text) == (not no_color)


def test_ctrl_c(replay):
    terminal = Terminal(replay, "--app", MISBEHAVE, "--cmdline", "init work")
    terminal.read_until("running")
    terminal.type("\x03")
    assert replay.finish(terminal.process).returncode == 130


def test_interactive_gdb_has_the_terminal_and_no_limits(replay):
    limits = ["--startup-timeout", "1", "--stall-timeout", "1", "--timeout", "1"]
    terminal = Terminal(
        replay, "--app", MISBEHAVE, "--cmdline", GOOD, *limits, "--", need("gdb"), "-q"
    )
    terminal.read_until("(gdb) ")
    for keys, answer in [
        ("\x03", "Quit"),
        ("break main\n", "Breakpoint 1 at"),
        ("run\n", "Breakpoint 1, "),
    ]:
        terminal.type(keys)
        terminal.read_until(answer)
    time.sleep(2)
    terminal.type("continue\n")
    terminal.read_until("exited normally")
    terminal.type("quit\n")
    terminal.read_until("ran to its end under gdb")
    assert replay.finish(terminal.process).returncode == 0


def test_piped_output_is_plain_even_if_the_app_is_not(replay):
    done = replay.raw("--app", MISBEHAVE, "--cmdline", "init log=error\033[2J exit=1")
    assert "FAIL (exit-status)" in done.stdout
    assert "error\\x1b[2J" in done.stdout
    assert "\033" not in done.stdout + done.stderr
    assert "\r" not in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--wu"],
        ["--wu", "x", "--tim", "1"],
        ["--wu", "x", "--timeout", "1,5"],
        ["--wu", "x", "--env", "A"],
        ["--wu", "x", "--device", "a"],
        ["--wu", "x", "--output", "../x"],
        ["--wu", "x", "--tool", "nope"],
        ["--wu", "x", "--tool", "gdb", "--", "strace"],
        ["--wu", "x", "--plain", "--stop-after", "5%"],
        ["--wu", "x", "strace"],
        ["--wu", SAMPLE, "--out", "boinc"],
        ["check"],
        ["list", "--wu", "x"],
        ["bisect", "--wu", "x", "--range", "1..5"],
    ],
)
def test_wrong_usage(replay, arguments):
    done = replay.raw(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_report_on_disk_is_the_one_printed(replay):
    report = replay.run("--plain", "--app", "/bin/true")
    assert json.loads((report.directory / "report.json").read_text()) == report


def test_installed_binary_works_alone(replay):
    prefix = replay.directory / "prefix"
    assert replay.shell("cmake", "--install", BUILD, "--prefix", prefix).returncode == 0
    replay.program = prefix / "bin/boinc-replay"
    report = replay.run("--wu", SAMPLE)
    assert report.outcome == PASS
    assert report["task"]["profile"] == "pulsar-standin"


def test_docs_list_every_cause_and_option(replay):
    docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    causes = re.findall(r'\] = "([a-z-]+)"', (ROOT / "runner/base/cause.c").read_text())
    options = re.findall(r'{"(-[a-z-]+)"', (ROOT / "runner/cli/option_table.c").read_text())
    assert len(causes) > 25
    assert len(options) > 20
    assert [word for word in causes + options if f"`{word}" not in docs] == []
