#!/usr/bin/python3 -I
"""Stands in for BOINC's wrapper, which no distribution packages. It has no BOINC API.

The tests that use it run the real one instead if the variable BOINC_WRAPPER names it.
"""
import os
import re
import shlex
import subprocess
import sys
import time
import xml.etree.ElementTree as ElementTree
from pathlib import Path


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


def expanded(text):
    project = re.search("<project_dir>(.*)<", Path("init_data.xml").read_text())[1]
    return text.replace("$PROJECT_DIR", project)


def stream(task, tag, mode):
    name = task.findtext(tag)
    return open(resolved(name), mode) if name else None


def status_of(task, program, arguments):
    """Like the real one, this leaves a child that has ended unreaped for a while."""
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
    if os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT).si_status:
        time.sleep(1)
    return abs(child.wait())


def main():
    log("wrapper (7.20.26016): starting")
    try:
        tasks = ElementTree.parse(resolved("job.xml")).findall("task")
    except ElementTree.ParseError:
        log("can't parse job file: -112")
        finish(-112)
    for done, task in enumerate(tasks, 1):
        name, arguments = task.findtext("application"), expanded(task.findtext("command_line", ""))
        program = resolved(expanded(name))
        if not Path(program).exists():
            sys.exit(f"application {program} missing")
        log("wrapper: running %s (%s)" % (program, arguments))
        status = status_of(task, program, arguments)
        log(f"{name} exited; CPU time 0.000000")
        if status:
            log(f"app exit status: {status:#x}")
            finish(195)
        Path("wrapper_checkpoint.txt").write_text(f"{done} 0.0 0.0\n")
    finish(0)


main()
