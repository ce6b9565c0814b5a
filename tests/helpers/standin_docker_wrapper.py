#!/usr/bin/python3 -I
"""Stands in for BOINC's docker_wrapper, which no distribution packages.

It makes the same calls to the engine and believes the same parts of their answers, but it polls
every second and not every ten. The tests that use it run the real one instead if the variable
BOINC_DOCKER_WRAPPER names it.
"""
import mmap
import os
import re
import subprocess
import sys
import time
import tomllib
from pathlib import Path

CONTROL, HEARTBEAT, STATUS = (1024 * channel for channel in (0, 4, 5))
TICK, TICKS_PER_POLL = 0.1, 10


def log(text):
    print(text, file=sys.stderr, flush=True)


def finish(code):
    log(f"{time.strftime('%F %T')} ({os.getpid()}): called boinc_finish({code})")
    Path("boinc_finish_called").write_text(f"{code}\n")
    sys.exit(code & 255)


def from_init_data(tag):
    found = re.search(f"<{tag}>(.*)<", Path("init_data.xml").read_text(errors="replace"))
    return found[1] if found else ""


class Client:
    def __init__(self):
        with open("boinc_mmap_file", "r+b") as file:
            self.channels = mmap.mmap(file.fileno(), 0)

    def receive(self, channel):
        if not self.channels[channel]:
            return b""
        self.channels.seek(channel + 1)
        message = self.channels.read(1023).split(b"\0")[0]
        self.channels[channel] = 0
        return message

    def report(self, cpu_time, fraction):
        if self.channels[STATUS]:
            return
        numbers = dict(current_cpu_time=cpu_time, checkpoint_cpu_time=cpu_time)
        if fraction:
            numbers["fraction_done"] = fraction
        text = "".join(f"<{tag}>{number:e}</{tag}>\n" for tag, number in numbers.items())
        self.channels.seek(STATUS + 1)
        self.channels.write(text.encode() + b"\0")
        self.channels[STATUS] = 1


class Container:
    def __init__(self, settings):
        self.settings = settings
        self.has_failed = False
        self.engine = {"1": "docker", "2": "podman"}[from_init_data("docker_type")]
        self.project = Path(from_init_data("project_dir")).name
        self.name = f"boinc__{self.project}__{from_init_data('result_name')}".lower()
        own_image = f"boinc__{self.project}__{from_init_data('wu_name')}".lower()
        self.image = settings.get("image_name", own_image)

    def call(self, command, is_logged=True):
        line = f"{self.engine} {command} 2>&1"
        if is_logged:
            log(f"running docker command: {command}\nprogram: {self.engine}")
        done = subprocess.run(line, shell=True, stdout=subprocess.PIPE, errors="replace")
        self.has_failed = done.returncode != 0 or "Error" in done.stdout
        if done.returncode:
            log("command failed: Error -1")
        elif is_logged:
            log(f"command output:\n{done.stdout}".rstrip("\n"))
        return done.stdout

    def if_podman(self, option):
        return option if self.engine == "podman" else ""

    def build(self, dockerfile):
        output = self.call(
            f'build "." {self.if_podman("--retry 0")} -t {self.image} -f {dockerfile} '
            + self.settings.get("build_args", "")
        )
        if "unable to copy" in output or "unreachable" in output:
            log("build cmd output indicates disconnection")
            sys.exit(1)
        if self.has_failed:
            log("build_image() failed: -1")
            sys.exit(1)

    def create(self, arguments):
        settings = self.settings
        words = [f'create --name {self.name} -v "./":"{settings.get("workdir", "/app")}"']
        if mount := settings.get("project_dir_mount"):
            words.append(f'-v "./../../projects/{self.project}/":"{mount}"')
        if arguments:
            words.append(f'-e ARGS=" {" ".join(arguments)}"')
        words += [f"-v {mount}" for mount in settings.get("mount", [])]
        words += [f"-p {ports}" for ports in settings.get("portmap", [])]
        if float(from_init_data("ncpus")) > 1:
            words.append(f"--cpus {from_init_data('ncpus')}")
        if settings.get("use_gpu"):
            words.append("--gpus all")
        words += [settings.get("create_args", ""), self.if_podman("--log-driver=k8s-file")]
        self.call(" ".join([*words, self.image]))
        return not self.has_failed

    def listed(self, options):
        lines = self.call(f"ps --all {options}", is_logged=False).splitlines()
        return next((line for line in lines if self.name in line), None)

    def finish(self, code):
        log(f"stderr from container:\n{self.call(f'logs {self.name}')}stderr end")
        self.call(f"container rm {self.name}")
        if "image_name" not in self.settings:
            self.call(f"image rm {self.image}")
        finish(code)


def fraction_done():
    try:
        return float(Path("fraction_done").read_text().split()[0])
    except (OSError, IndexError, ValueError):
        return 0


def supervise(client, container):
    for poll in range(sys.maxsize):
        for _ in range(TICKS_PER_POLL if poll else 2):
            time.sleep(TICK)
            client.receive(HEARTBEAT)
            if b"<quit/>" in client.receive(CONTROL):
                log("got quit request from client - pausing container")
                container.call(f"pause {container.name}")
                sys.exit(0)
        line = container.listed(f'-f "name={container.name}"')
        if line is None:
            container.call(f"kill {container.name}")
            container.finish(1)
        if exited := re.search(r"Exited \((-?\d+)\)", line):
            container.finish(int(exited[1]))
        # The real one asks for the share of the processor each time, and makes one up if that
        # fails. Asking costs more than all the rest.
        if poll == 3:
            shown = "{{.CPUPerc}} {{.MemUsage}}"
            container.call(f'stats --no-stream  --format "{shown}" {container.name}', False)
        client.report(poll + 1, fraction_done())


def main():
    files = {"--config": "job.toml", "--dockerfile": "Dockerfile"}
    arguments = []
    words = iter(sys.argv[1:])
    for word in words:
        if word in files:
            files[word] = next(words)
        elif word not in ("--verbose", "--sporadic"):
            arguments.append(word)
    client = Client()
    log("docker_wrapper 22 starting\ndocker_wrapper config:")
    path = Path(files["--config"])
    container = Container(tomllib.loads(path.read_text()) if path.exists() else {})
    if container.listed(
        f'--filter "name=^{container.name}$" --format "{{{{.Names}}}}|{{{{.Status}}}}"'
    ):
        container.call(f"kill {container.name}")
    else:
        if f"{container.image} " not in container.call("images"):
            while not client.receive(HEARTBEAT):
                time.sleep(TICK / 5)
            container.build(files["--dockerfile"])
            client.report(0, 0)
        if not container.create(arguments):
            container.finish(1)
    container.call(f"start {container.name}")
    if container.has_failed:
        container.call(f"kill {container.name}")
        container.finish(1)
    supervise(client, container)


if __name__ == "__main__":
    main()
