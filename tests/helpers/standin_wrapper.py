#!/usr/bin/python3 -I
"""Stands in for BOINC's wrapper, which no distribution packages.

It has no BOINC API, and speaks the app's side of the protocol by itself if it finds a client.
The tests that use it run the real one instead if the variable BOINC_WRAPPER names it.
"""
import fcntl
import mmap
import os
import re
import shlex
import signal
import subprocess
import sys
import time
import xml.etree.ElementTree as ElementTree
from itertools import islice
from pathlib import Path

CONTROL, HEARTBEAT, STATUS = (1024 * channel for channel in (0, 4, 5))
CHECKPOINT = Path("wrapper_checkpoint.txt")
TICKS_PER_SECOND = 10


def log(text):
    print(f"{time.strftime('%T')} ({os.getpid()}): {text}", file=sys.stderr, flush=True)


def finish(code):
    log(f"called boinc_finish({code})")
    Path("boinc_finish_called").write_text(f"{code}\n")
    sys.exit(code & 255)


def resolved(name):
    head = Path(name).read_bytes()[:511] if Path(name).is_file() else b""
    link = re.match(b"<soft_link>(.*)</soft_link>", head)
    return link[1].decode() if link else name


def from_init_data(tag):
    return re.search(f"<{tag}>(.*)<", Path("init_data.xml").read_text())[1]


def expanded(text):
    return text.replace("$PROJECT_DIR", from_init_data("project_dir"))


def stream(task, tag, mode):
    name = task.findtext(tag)
    return open(resolved(name), mode) if name else None


class Client:
    """This is what the API does for the real wrapper: it notes requests and acts on none."""

    def __init__(self):
        self.wants_exit = self.wants_suspension = False
        self.ticks = self.last_heartbeat = 0
        self.channels = None
        if Path("boinc_mmap_file").exists():
            self.lock = open("boinc_lockfile", "w")
            fcntl.lockf(self.lock, fcntl.LOCK_EX)
            self.pid = int(from_init_data("client_pid"))
            with open("boinc_mmap_file", "r+b") as file:
                self.channels = mmap.mmap(file.fileno(), 0)

    def receive(self, channel):
        if not self.channels[channel]:
            return b""
        self.channels.seek(channel + 1)
        message = self.channels.read(1023).split(b"\0")[0]
        self.channels[channel] = 0
        return message

    def is_gone(self):
        if self.pid:
            is_time = self.ticks % (10 * TICKS_PER_SECOND) == 0
            return is_time and not Path(f"/proc/{self.pid}").exists()
        return self.ticks - self.last_heartbeat > 30 * TICKS_PER_SECOND

    def tick(self):
        time.sleep(1 / TICKS_PER_SECOND)
        self.ticks += 1
        if not self.channels:
            return
        if self.receive(HEARTBEAT):
            self.last_heartbeat = self.ticks
        request = self.receive(CONTROL)
        self.wants_exit |= b"<quit/>" in request or b"<abort/>" in request or self.is_gone()
        if b"<suspend/>" in request or b"<resume/>" in request:
            self.wants_suspension = b"<suspend/>" in request

    def report(self, **numbers):
        if self.channels and not self.channels[STATUS]:
            text = "".join(f"<{tag}>{number:e}</{tag}>\n" for tag, number in numbers.items())
            self.channels.seek(STATUS + 1)
            self.channels.write(text.encode() + b"\0")
            self.channels[STATUS] = 1


class Progress:
    """It holds what wrapper_checkpoint.txt does, and overwrites that file as the real one does."""

    def __init__(self, tasks):
        self.tasks = tasks
        saved = CHECKPOINT.read_text().split() if CHECKPOINT.exists() else []
        self.done, self.cpu_time = (int(saved[0]), float(saved[1])) if saved[2:] else (0, 0.0)
        if not saved[2:]:
            self.save()

    def save(self):
        CHECKPOINT.write_text(f"{self.done} {self.cpu_time:f} 0.0\n")

    def fraction(self, task):
        path = Path(task.findtext("fraction_done_filename", ""))
        words = path.read_text().split() if path.is_file() else []
        return (self.done + float(words[-1] if words else 0)) / self.tasks


def cpu_time_of(child):
    fields = Path(f"/proc/{child.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def second_of_checkpoint(task):
    path = Path(task.findtext("checkpoint_filename", ""))
    return int(path.stat().st_mtime) if path.is_file() else None


def supervise(task, child, client, progress):
    """Looks at the child once a second, as the real one does. Gives its status, without reaping."""
    starting_cpu_time, last_second, is_suspended = progress.cpu_time, None, False
    first_tick = client.ticks
    while not (ended := os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT | os.WNOHANG)):
        if (client.ticks - first_tick) % TICKS_PER_SECOND == 0:
            if client.wants_exit:
                child.kill()
                child.wait()
                sys.exit(0)
            if is_suspended != client.wants_suspension:
                is_suspended = not is_suspended
                os.kill(child.pid, signal.SIGSTOP if is_suspended else signal.SIGCONT)
            cpu_time = starting_cpu_time + cpu_time_of(child)
            client.report(
                current_cpu_time=cpu_time,
                checkpoint_cpu_time=progress.cpu_time,
                fraction_done=progress.fraction(task),
            )
            second = second_of_checkpoint(task)
            if last_second and second and second != last_second:
                progress.cpu_time = cpu_time
                progress.save()
            last_second = second or last_second
        client.tick()
    return ended.si_status


def status_of(task, program, arguments, client, progress):
    """Like the real one, this leaves a child that has ended unreaped for a while."""
    if task.findtext("fraction_done_filename"):
        Path(task.findtext("fraction_done_filename")).unlink(missing_ok=True)
    variables = [expanded(element.text).split("=", 1) for element in task.findall("setenv")]
    errors = stream(task, "stderr_filename", "a")
    try:
        child = subprocess.Popen(
            [program, *shlex.split(arguments)],
            env=dict(variables) or None,
            stdin=stream(task, "stdin_filename", "r"),
            stdout=stream(task, "stdout_filename", "a"),
            stderr=errors,
        )
    except OSError as error:
        print(f"execv() failed: : {error.strerror}", file=errors or sys.stderr, flush=True)
        return 0x6C
    if task.findtext("time_limit"):
        time.sleep(float(task.findtext("time_limit")))
        log(f"task {task.findtext('application')} reached time limit {task.findtext('time_limit')}")
        child.kill()
        child.wait()
        return 0
    if supervise(task, child, client, progress):
        time.sleep(1)
    return abs(child.wait())


def main():
    log("wrapper (7.20.26016): starting")
    try:
        tasks = ElementTree.parse(resolved("job.xml")).findall("task")
    except ElementTree.ParseError:
        log("can't parse job file: -112")
        finish(-112)
    progress, client = Progress(len(tasks)), Client()
    for task in islice(tasks, progress.done, None):
        name, arguments = task.findtext("application"), expanded(task.findtext("command_line", ""))
        program = resolved(expanded(name))
        if not Path(program).exists():
            sys.exit(f"application {program} missing")
        log("wrapper: running %s (%s)" % (program, arguments))
        status = status_of(task, program, arguments, client, progress)
        log(f"{name} exited; CPU time 0.000000")
        if status:
            log(f"app exit status: {status:#x}")
            finish(195)
        progress.done += 1
        progress.save()
    finish(0)


main()
