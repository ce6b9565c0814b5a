"""The harness drives the real binary, and checks after every run that no process is left."""
import contextlib
import json
import os
import shutil
import signal
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD_DIR", ROOT / "build")).resolve()
BIN = BUILD / "bin"
MISBEHAVE = BIN / "misbehave"
FAKE_TOOL = BIN / "fake-tool"
PULSAR = BIN / "pulsar-standin-cpu"
SAMPLE = BUILD / "workunits/pulsar"
SAMPLE_INPUT = SAMPLE / "files/planted-123Hz.samples.gz"
TRAP = BUILD / "lib/libtrap.so"
SEARCH_PATH = os.pathsep.join([str(ROOT / ".deps/bin"), os.environ["PATH"], "/usr/sbin", "/sbin"])
STATUS = {"pass": 0, "fail": 1, "hang": 3}
ERROR_STATUS = {"usage": 2, "interrupted": 130}
GOOD = "init write=out:result finish=0"
COMMAND_SECONDS = 150


def skip_unless_in_ci(reason):
    """CI installs every tool, so a test that lacks one there fails instead of being skipped."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need(program):
    return shutil.which(program, path=SEARCH_PATH) or skip_unless_in_ci(
        f"{program} is not installed"
    )


def need_sandbox(**popen_options):
    probe = [need("bwrap"), "--unshare-user-try", "--dev-bind", "/", "/", "true"]
    if subprocess.run(probe, cwd="/", **popen_options).returncode:
        skip_unless_in_ci("this host lets bubblewrap make no namespaces for this account")


def private_network():
    flags = ["--net"] if os.geteuid() == 0 else ["--net", "--map-root-user"]
    if subprocess.run(["unshare", *flags, "true"]).returncode:
        skip_unless_in_ci("this host allows no private network namespace")
    return ["unshare", *flags, "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"the condition was still false after {seconds} s"
        time.sleep(0.02)


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def tree(directory):
    return {p: p.read_bytes() for p in Path(directory).rglob("*") if p.is_file()}


class Report(dict):
    @property
    def outcome(self):
        return self["verdict"], self["cause"]

    @property
    def directory(self):
        return Path(self["run_directory"])

    @property
    def slot(self):
        return self.directory / "data/slots/0"

    def result(self, name):
        return (self.directory / "results" / name).read_text()

    def check(self, name):
        return next(check for check in self["checks"] if check["name"] == name)

    def warns(self, text):
        return any(text in warning for warning in self["warnings"])

    def init_data(self, tag):
        text = (self.slot / "init_data.xml").read_text(errors="replace")
        return text.split(f"<{tag}>")[1].split(f"</{tag}>")[0]


PASS = ("pass", "ok")


class Harness:
    def __init__(self, directory):
        self.directory = directory
        self.mark = f"REPLAY_TEST={uuid.uuid4()}"
        self.program = BIN / "boinc-replay"
        self.prefix = []
        self.popen_options = {}
        (directory / "home").mkdir()
        (directory / "tmp").mkdir()
        self.env = {
            "PATH": SEARCH_PATH,
            "HOME": str(directory / "home"),
            "TMPDIR": str(directory / "tmp"),
            "BOINC_DATA_DIR": str(directory / "boinc"),
            "REPLAY_TEST": self.mark.split("=")[1],
            "ASAN_OPTIONS": "exitcode=86",
            "UBSAN_OPTIONS": "exitcode=86",
        }
        (directory / "boinc").mkdir()
        (directory / "boinc/client_state.xml").write_text("<client_state>\n</client_state>\n")

    def start(self, *arguments, **options):
        options = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            **self.popen_options,
            **options,
        }
        command = [*self.prefix, self.program, *map(str, arguments)]
        return subprocess.Popen(
            command, cwd=self.directory, env=self.env, text=True, umask=0o022, **options
        )

    def finish(self, process):
        try:
            stdout, stderr = process.communicate(timeout=COMMAND_SECONDS)
        finally:
            process.kill()
        assert process.returncode != 86, stderr
        assert self.processes() == {}
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def raw(self, *arguments):
        return self.finish(self.start(*arguments))

    def shell(self, *command):
        return subprocess.run(
            command,
            cwd=self.directory,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=COMMAND_SECONDS,
        )

    def report_of(self, done):
        report = Report(json.loads(done.stdout))
        print(done.stderr, json.dumps({**report, "hang": None}, indent=1), report.get("hang"))
        expected = STATUS.get(report["verdict"], ERROR_STATUS.get(report["cause"], 125))
        assert done.returncode == expected
        if report["verdict"] == "pass":
            assert all(check["ok"] is not False for check in report["checks"])
        return report

    def run(self, *arguments, command="run"):
        return self.report_of(self.raw(command, "--json", *arguments))

    def misbehave(self, actions, *arguments):
        return self.run("--app", MISBEHAVE, "--cmdline", actions, *arguments)

    def json(self, command, *arguments, status=0):
        done = self.raw(command, "--json", *arguments)
        print(done.stderr, done.stdout)
        assert done.returncode == status
        return json.loads(done.stdout)

    def fake(self, name):
        """Gives the path of a fake tool that has the quirks of the real one of that name."""
        link = self.directory / name
        link.symlink_to(FAKE_TOOL)
        return link

    def forbid(self, calls):
        self.prefix = [BIN / "forbid", calls]
        if "ptrace" in calls:  # LeakSanitizer cannot run without ptrace.
            self.env["ASAN_OPTIONS"] += ":detect_leaks=0"

    def processes(self):
        found = {}
        # This runs after every command and in waiting loops, so it avoids the slower pathlib.
        for pid in filter(str.isdigit, os.listdir("/proc")):
            try:
                with open(f"/proc/{pid}/environ", "rb", buffering=0) as environment:
                    if self.mark.encode() in environment.read():
                        found[int(pid)] = Path(f"/proc/{pid}/comm").read_text().strip()
            except OSError:
                pass
        return found

    def pid_of(self, name):
        wait_until(lambda: name in self.processes().values())
        return next(pid for pid, comm in self.processes().items() if comm == name)

    def variable(self, pid, name):
        variables = Path(f"/proc/{pid}/environ").read_text().split("\0")
        return next((s for s in variables if s.startswith(name + "=")), "")

    def wait_for_log(self, run, text):
        log = self.directory / run / "data/slots/0/stderr.txt"
        wait_until(lambda: log.exists() and text in log.read_text())

    @contextlib.contextmanager
    def unrelated_process(self, program):
        """Keeps a process running that has nothing to do with the replay."""
        # Where it is allowed, a higher priority gives it a good share of a core on a busy host too.
        with subprocess.Popen(["nice", "-n", "-5", program], stdout=subprocess.DEVNULL) as process:
            try:
                yield
            finally:
                process.kill()


def side_by_side(directory, checks):
    """Runs checks that mostly wait, each with a harness of its own."""

    def make(check):
        (directory / check.__name__).mkdir()
        replay = Harness(directory / check.__name__)
        try:
            check(replay)
        finally:
            for pid in replay.processes():
                os.kill(pid, signal.SIGKILL)

    with ThreadPoolExecutor(len(checks)) as pool:
        list(pool.map(make, checks))
