"""The checks of `tune` and of sleeping waits on a real card, for scripts/gpu-check.

They need $GENEFER and $PFCSIEVE. The tasks are small ones, so that a full sweep takes minutes.
"""
import json
import os
import re
import signal
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

from .on_gpu import Rows
from .tasks import BUILD, REPLAY

LIBRARIES = BUILD / "lib/boinc-replay"
SWEEP_SETTINGS = 24
SHORT_KERNELS = "-n 12 -b 100000 -q"
A_MINUTE = "-n 17 -b 400000 -q"
# Each task has longer kernels than the one before. An H200 misses the target on the first two,
# since merely launching their kernels takes about as much of a core as it allows.
LONG_KERNELS = ("-n 22 -b 400000 -q", "-n 23 -b 400000 -q", "-n 23 -b 2000000 -q")
# Primes thin out, so only a range that is short beside its start makes even progress, as a real
# task's does.
FIRST_PRIME = 10**12
TRIED_RANGES = (1e7, 1e9)


def answer(command: str, *options: str) -> Any:
    done = subprocess.run([REPLAY, command, "--json", *options], stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def genefer(arguments: str) -> list[str]:
    return ["--app", os.environ["GENEFER"], "--cmdline", f"-boinc {arguments}"]


def sieve_of_range(length: float) -> list[str]:
    arguments = f"-! -n 101 -N 100000 -p {FIRST_PRIME} -P {FIRST_PRIME + int(length)}"
    return ["--app", os.environ["PFCSIEVE"], "--cmdline", arguments]


@cache
def sieve_speed() -> float:
    """Gives the length of range that takes a second. The first run compiles the kernels."""
    short, long = TRIED_RANGES
    walls = [answer("run", *sieve_of_range(n))["time"]["wall"] for n in (short, short, long)]
    return float((long - short) / (walls[2] - walls[1]))


def sieve(seconds: float) -> list[str]:
    return sieve_of_range(seconds * sieve_speed())


def key_of(row: Any) -> tuple[str, int, str]:
    return row["variant"], row["tasks_per_gpu"], row["gpu_wait"]


def sweep(options: list[str]) -> Any:
    """It is interrupted once each setting has had a trial, since the rest is no part of a sweep."""
    command = [REPLAY, "tune", "--json", "--sweep", "--window", "all", *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        assert run.stdout
        assert run.stderr
        seen = set()
        for line in run.stderr:
            print(line, end="", flush=True)
            seen |= set(re.findall(r"^(\d+ task[^:]*):", line))
            if len(seen) == SWEEP_SETTINGS:
                run.send_signal(signal.SIGINT)
                break
        return json.loads(run.stdout.read())


def print_rows(tuned: Any) -> None:
    figures = "tasks_per_hour", "cpu_cores", "joules_per_task", "trial_seconds", "results_match"
    for row in tuned["rows"]:
        print(*key_of(row), *(json.dumps(row[name]) for name in figures), flush=True)


def tune_and_sweep(options: list[str]) -> tuple[float, float, str]:
    """Gives the choice's share of the best speed, its share of the sweep's time, and details."""
    began = time.monotonic()
    tuned = answer("tune", *options)
    seconds = time.monotonic() - began
    print(tuned["summary"], f"It took {seconds:.0f} s.")
    print_rows(tuned)
    swept = sweep(options)
    print_rows(swept)
    speeds = {key_of(row): row["tasks_per_hour"] or 0 for row in swept["rows"]}
    chosen, fastest = key_of(tuned["best"]), max(speeds, key=lambda key: speeds[key])
    all_seconds = sum(row["trial_seconds"][0] for row in swept["rows"])
    details = f"{chosen} in {seconds:.0f} s; {fastest} of {len(speeds)} in {all_seconds:.0f} s"
    return speeds[chosen] / speeds[fastest], seconds / all_seconds, details


def compare_with_sweep(name: str, options: list[str]) -> Rows:
    speed, time_share, details = tune_and_sweep(options)
    yield f"{name}: the choice", speed >= 0.97, f"{speed:.1%} of the best; {details}"
    yield f"{name}: the time", time_share <= 0.25, f"{time_share:.1%} of the sweep's"


def counts(most: int) -> list[str]:
    return ["--tasks-per-gpu", ",".join(str(count + 1) for count in range(most))]


def check_genefer_sweep() -> Rows:
    """The two rows for one task also show what sleeping does to short kernels."""
    task = genefer(SHORT_KERNELS)
    answer("run", *task)
    yield from compare_with_sweep("genefer", [*task, *counts(12), "--gpu-wait", "block"])


def check_sieve_sweep() -> Rows:
    yield from compare_with_sweep("PFCSieve", [*sieve(1.7), *counts(8), "--gpu-wait", "spin"])


def check_windows() -> Rows:
    """An empty profile takes the place of PFCSieve's, so that only one setting is timed."""
    Path("profiles").mkdir()
    Path("profiles/own.json").write_text('{"format": 1, "name": "pfcsieve", "apps": "PFCSieve*"}')
    tasks = {"PFCSieve": (sieve(30), "6"), "genefer": (genefer(A_MINUTE), "10")}
    os.environ["BOINC_REPLAY_PROFILES"] = os.path.abspath("profiles")
    for name, (task, window) in tasks.items():
        tuned = answer("tune", *task, *counts(1), "--gpu-wait", "spin", "--window", window)
        row = tuned["rows"][0]
        estimate, whole = 3600 / row["tasks_per_hour"], answer("run", *task)["time"]["wall"]
        yield f"{name}: a window", abs(estimate / whole - 1) <= 0.05 and not row[
            "finished_tasks"
        ], (
            f"{estimate:.1f} s from a trial of {row['trial_seconds'][0]:.0f} s that finished "
            f"{row['finished_tasks']} tasks, and {whole:.1f} s whole"
        )
    del os.environ["BOINC_REPLAY_PROFILES"]


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def pace_of_long_kernels(arguments: str, variables: dict[str, str]) -> tuple[float, float]:
    """Gives the time for a bit, which genefer prints every 10 s without BOINC, and its cores."""
    command = [os.environ["GENEFER"], *arguments.split()]
    marks: list[tuple[float, float, float]] = []
    with subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE) as run:
        assert run.stdout
        while len(marks) < 2 and (printed := os.read(run.stdout.fileno(), 4096)):
            if found := re.search(rb"([\d.]+) ms/bit", printed):
                marks.append((time.monotonic(), cpu_seconds(run.pid), float(found[1])))
        has_probe = str(LIBRARIES) in Path(f"/proc/{run.pid}/maps").read_text()
        run.kill()
    if has_probe != bool(variables):
        sys.exit(f"with {variables}, genefer has {'' if has_probe else 'not '}loaded the probe")
    (began, cpu_before, _), (ended, cpu_after, pace) = marks
    return pace, (cpu_after - cpu_before) / (ended - began)


def sleeping_variables() -> dict[str, str]:
    """These are the variables of gpu-wait.conf, which depend on the app's OpenCL loader."""
    listed = subprocess.run(["ldd", os.environ["GENEFER"]], capture_output=True, text=True).stdout
    loader = re.findall(r"libOpenCL.so.1 => (\S+)", listed)[0]
    variables = {"BOINC_REPLAY_GPU_WAIT": "block"}
    if b"OPENCL_LAYERS" in Path(loader).read_bytes():
        return variables | {"OPENCL_LAYERS": f"{LIBRARIES}/libreplay-opencl.so"}
    path = f"{LIBRARIES}/loader:{os.environ.get('LD_LIBRARY_PATH', '')}"
    return variables | {"BOINC_REPLAY_OPENCL_LOADER": loader, "LD_LIBRARY_PATH": path}


def check_sleeping() -> Rows:
    """A task with long kernels takes hours, so there the app is asked for its pace."""
    for arguments in LONG_KERNELS:
        pace, cores = pace_of_long_kernels(arguments, sleeping_variables())
        spin_pace, spin_cores = pace_of_long_kernels(arguments, {})
        yield f"genefer {arguments}", cores < 0.15 and spin_pace / pace >= 0.97, (
            f"{cores:.3f} cores against {spin_cores:.2f}; {pace} ms a bit against {spin_pace}"
        )
