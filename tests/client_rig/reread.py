"""Runs the real client in the current directory, and has it read a new app_config.xml meanwhile.

    reread.py APP_CONFIG PROJECT_DIRECTORY TASKS

It prints the arguments of the running tasks before that, and again once the first task has ended
and at least so many run. The tasks must run until they are stopped.
Start it only in a private network namespace.
"""
import os
import shutil
import signal
import sys
import time
from pathlib import Path

from client import Client

config, project, wanted = sys.argv[1:]


def words_of(pid):
    """The client's child that looks for GPUs may end at any moment."""
    try:
        return Path(f"/proc/{pid}/cmdline").read_text().split("\0")
    except OSError:
        return [""]


def tasks():
    """A task is a script, so its arguments come after those that name the shell and the script."""
    parent = client.process.pid
    children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
    lines = {int(pid): words_of(pid) for pid in children}
    return {pid: words[2:-1] for pid, words in lines.items() if words[0] == "/bin/sh"}


def show_tasks(least):
    """The client schedules once a second, so any task too many would come within the pause."""
    client.wait_until(lambda: len(tasks()) >= least, f"{least} tasks")
    time.sleep(3)
    for words in tasks().values():
        print("task:", words)


def end_tasks():
    for pid in tasks():
        os.kill(pid, signal.SIGTERM)


with Client() as client:
    try:
        show_tasks(1)
        shutil.copy(config, project)
        client.manage("--read_cc_config")
        client.wait_for_text("Found app_config.xml")
        print("read again")
        end_tasks()
        show_tasks(int(wanted))
    finally:
        client.process.send_signal(signal.SIGSTOP)
        end_tasks()
