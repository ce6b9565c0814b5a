"""The checks of `tune` and of sleeping waits on a real card, for scripts/gpu-check.

They need $GENEFER and $PFCSIEVE. The tasks are small ones, so that a full sweep takes minutes.
"""
import json
import os
import re
import signal
import subprocess
import time
from functools import cache
from pathlib import Path
from typing import Any

from .on_gpu import Rows
from .tasks import REPLAY

SWEEP_SETTINGS = 24
SHORT_KERNELS = "-n 13 -b 1000000 -q"
LONG_KERNELS = "-n 22 -b 400000 -q"
FIRST_PRIME = 10**9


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
    short, long = 1e7, 2e8
    walls = [answer("run", *sieve_of_range(n))["time"]["wall"] for n in (short, short, long)]
    return float((long - short) / (walls[2] - walls[1]))


def sieve(seconds: float) -> list[str]:
    return sieve_of_range(round(seconds * sieve_speed(), -6))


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


def tune_and_sweep(options: list[str]) -> tuple[float, float, str]:
    """Gives the choice's share of the best speed, its share of the sweep's time, and details."""
    began = time.monotonic()
    tuned = answer("tune", *options)
    seconds = time.monotonic() - began
    print(tuned["summary"], f"It took {seconds:.0f} s.", flush=True)
    rows = {key_of(row): row for row in sweep(options)["rows"]}
    fastest = max(rows.values(), key=lambda row: row["tasks_per_hour"] or 0)
    all_seconds = sum(row["trial_seconds"][0] for row in rows.values())
    details = f"{key_of(tuned['best'])} in {seconds:.0f} s; "
    details += f"{key_of(fastest)} of {len(rows)} settings in {all_seconds:.0f} s"
    share = rows[key_of(tuned["best"])]["tasks_per_hour"] / fastest["tasks_per_hour"]
    return share, seconds / all_seconds, details


def compare_with_sweep(name: str, options: list[str]) -> Rows:
    speed, time_share, details = tune_and_sweep(options)
    yield f"{name}: the choice", speed >= 0.97, f"{speed:.1%} of the best; {details}"
    yield f"{name}: the time", time_share <= 0.25, f"{time_share:.1%} of the sweep's"


def counts(most: int) -> list[str]:
    return ["--tasks-per-gpu", ",".join(str(count + 1) for count in range(most))]


def check_genefer_sweep() -> Rows:
    task = genefer("-n 13 -b 10000 -q")
    answer("run", *task)
    yield from compare_with_sweep("genefer", [*task, *counts(12), "--gpu-wait", "block"])


def check_sieve_sweep() -> Rows:
    yield from compare_with_sweep("PFCSieve", [*sieve(1), *counts(8), "--gpu-wait", "spin"])


def check_windows() -> Rows:
    """An empty profile takes the place of PFCSieve's, so that only one setting is timed."""
    Path("profiles").mkdir()
    Path("profiles/own.json").write_text('{"format": 1, "name": "pfcsieve", "apps": "PFCSieve*"}')
    tasks = {"PFCSieve": (sieve(24), "6"), "genefer": (genefer("-n 16 -b 2000000000 -q"), "10")}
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


def pace_of_long_kernels(variables: dict[str, str]) -> tuple[float, float]:
    """Gives the time for a bit, which genefer prints every 10 s without BOINC, and its cores."""
    command = [os.environ["GENEFER"], *LONG_KERNELS.split()]
    marks = []
    with subprocess.Popen(
        command, env=os.environ | variables, stdout=subprocess.PIPE, text=True
    ) as run:
        assert run.stdout
        for line in run.stdout:
            if found := re.search(r"([\d.]+) ms/bit", line):
                marks.append((time.monotonic(), cpu_seconds(run.pid), float(found[1])))
            if len(marks) == 2:
                run.kill()
    (began, cpu_before, _), (ended, cpu_after, pace) = marks
    return pace, (cpu_after - cpu_before) / (ended - began)


def check_sleeping() -> Rows:
    """A task with long kernels takes hours, so there the app is asked for its pace."""
    options = [*genefer(SHORT_KERNELS), *counts(1), "--gpu-wait", "block", "--aim", "cpu"]
    spin, block = answer("tune", *options, "--repeat", "3")["rows"]
    yield "genefer, short kernels", block["results_match"], (
        f"{block['cpu_cores']:.2f} cores against {spin['cpu_cores']:.2f}, at "
        f"{block['tasks_per_hour'] / spin['tasks_per_hour']:.1%} of the speed"
    )
    libraries = Path(REPLAY).parents[1] / "lib/boinc-replay"
    listed = subprocess.run(["ldd", os.environ["GENEFER"]], capture_output=True, text=True).stdout
    sleeping = {
        "BOINC_REPLAY_GPU_WAIT": "block",
        "BOINC_REPLAY_OPENCL_LOADER": re.findall(r"libOpenCL.so.1 => (\S+)", listed)[0],
        "LD_LIBRARY_PATH": f"{libraries}/loader:{os.environ.get('LD_LIBRARY_PATH', '')}",
    }
    spin_pace, spin_cores = pace_of_long_kernels({})
    pace, cores = pace_of_long_kernels(sleeping)
    yield "genefer, long kernels", cores < 0.15 and spin_pace / pace >= 0.97, (
        f"{cores:.2f} cores against {spin_cores:.2f}; {pace} ms a bit against {spin_pace}"
    )
