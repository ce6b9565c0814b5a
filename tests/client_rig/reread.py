"""Runs the real client in the current directory, and has it read a new app_config.xml meanwhile.

    reread.py APP_CONFIG PROJECT_DIRECTORY TASKS

It prints the arguments of the running tasks before that, and again once the first task has ended
and at least so many run. The tasks must run until they are stopped.
Start it only in a private network namespace.
"""
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

config, project, wanted = sys.argv[1:]
client = Path(shutil.which("boinc")).resolve()
log = Path("client.log")
PASSWORD = "rig"


def wait_until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        if time.monotonic() > deadline or running.poll() is not None:
            sys.exit(log.read_text())
        time.sleep(0.1)


def words_of(pid):
    """The client's child that looks for GPUs may end at any moment."""
    try:
        return Path(f"/proc/{pid}/cmdline").read_text().split("\0")
    except OSError:
        return [""]


def tasks():
    """A task is a script, so its arguments come after those that name the shell and the script."""
    children = Path(f"/proc/{running.pid}/task/{running.pid}/children").read_text().split()
    lines = {int(pid): words_of(pid) for pid in children}
    return {pid: words[2:-1] for pid, words in lines.items() if words[0] == "/bin/sh"}


def show_tasks(least):
    """The client schedules once a second, so any task too many would come within the pause."""
    wait_until(lambda: len(tasks()) >= least)
    time.sleep(3)
    for words in tasks().values():
        print("task:", words)


def manage(*words):
    manager = [client.with_name("boinccmd"), "--host", "127.0.0.1", "--passwd", PASSWORD]
    subprocess.run([*manager, *words], check=True, stdout=subprocess.DEVNULL)


def end_tasks():
    for pid in tasks():
        os.kill(pid, signal.SIGTERM)


Path("gui_rpc_auth.cfg").write_text(PASSWORD)
with log.open("w") as output:
    running = subprocess.Popen(["stdbuf", "-oL", client], stdout=output, stderr=output)
try:
    show_tasks(1)
    shutil.copy(config, project)
    manage("--read_cc_config")
    wait_until(lambda: "Found app_config.xml" in log.read_text())
    print("read again")
    end_tasks()
    show_tasks(int(wanted))
finally:
    running.send_signal(signal.SIGSTOP)
    end_tasks()
    running.kill()
    running.wait()
