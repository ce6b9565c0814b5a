"""The checks of recording and `explain` that scripts/gpu-check makes with the real apps.

Each takes the library of the card's driver, and gives rows of a name, whether it holds, and the
figures. $CLILOADER names the launcher of Intel's OpenCL Intercept Layer, which is timed too.
"""
import contextlib
import json
import os
import re
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Iterator

from .scoring import answer_of
from .tasks import POCL, REPLAY, Task, real_tasks, write_driver

Rows = Iterator[tuple[str, bool, str]]
LONG_GENEFER = "-boinc -n 13 -b 1000000 -q"  # It makes 825,000 launches.
FINISH_SECONDS = 2  # The sleep in boinc_finish would hide a cost.
INTERCEPT_RUNS = 3


def run_command(name: str, task: Task, driver: Path, *options: str) -> list[str]:
    on_processor = ["--cpu-as-gpu"] if "pocl" in driver.read_text() else []
    return [REPLAY, name, *task.options(), "--opencl-driver", str(driver), *on_processor, *options]


def play_everywhere(task: Task, drivers: dict[str, Path]) -> Rows:
    for maker, driver in drivers.items():
        run = answer_of(run_command("run", task, driver, "--record"))
        yield f"{task.name} records on {maker}", run.get("verdict") == "pass", str(
            run.get("summary", run)
        )
        for player, other in drivers.items() if run.get("verdict") == "pass" else []:
            variables = [f"--env={variable}" for variable in task.environment]
            play = [REPLAY, "play", run["run_directory"], "--opencl-driver", str(other)]
            output = subprocess.run([*play, *variables, "--json"], stdout=subprocess.PIPE).stdout
            played = json.loads(output)
            # Another driver may round otherwise or refuse the work sizes, but must say so.
            outcome = (played.get("play") or {}).get("outcome") or {}
            says_why = maker != player and bool(outcome.get("stop") or outcome.get("differences"))
            holds = played["verdict"] == "pass" or says_why
            yield f"{task.name} from {maker} plays on {player}", holds, played["summary"]


def check_recordings(card: str) -> Rows:
    for task in real_tasks().values():
        with tempfile.TemporaryDirectory() as name:
            libraries = {"the card": card, "the processor": task.drivers[0]}
            yield from play_everywhere(
                task,
                {
                    title: write_driver(Path(name, title.split()[1]), library)
                    for title, library in libraries.items()
                },
            )


def megabytes_below(pid: int) -> float:
    """Leaves out mapped libraries, whose share depends on what else runs on the host."""
    try:
        threads = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for thread in threads for child in thread.read_text().split()]
        usage = Path(f"/proc/{pid}/smaps_rollup").read_text()
        own = sum(int(usage.split(f"\nPss_{kind}:")[1].split()[0]) for kind in ("Anon", "Shmem"))
    except (OSError, IndexError):
        return 0
    return own / 1024 + sum(map(megabytes_below, children))


def cost_of(command: list[str], driver: Path, limit: float = 600) -> tuple[float, float]:
    """Gives the seconds, which are infinite past the limit, and the most megabytes seen in use."""
    variables = os.environ | {"OCL_ICD_VENDORS": f"{driver.parent}/"}
    with tempfile.TemporaryDirectory() as folder:
        start, peak = time.monotonic(), 0.0
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, cwd=folder, env=variables, stdout=quiet) as process:
            while process.poll() is None:
                if time.monotonic() - start > limit:
                    process.kill()
                    return float("inf"), peak
                peak = max(peak, megabytes_below(process.pid))
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)
        if process.returncode:
            raise SystemExit(f"{command} exited with {process.returncode}")
        return time.monotonic() - start - FINISH_SECONDS, peak


def beside_intercept_layer(app: list[str], driver: Path, bare: float) -> str:
    """A whole run would take many minutes, so this counts the launches of a part of one."""
    if not os.environ.get("CLILOADER"):
        return "the Intercept Layer was skipped, since $CLILOADER is not set"
    with tempfile.TemporaryDirectory() as dumps:
        hashes = ["CLI_DumpBuffersAfterEnqueue=1", "CLI_DumpBufferHashes=1", f"CLI_DumpDir={dumps}"]
        cost_of(["env", *hashes, os.environ["CLILOADER"], *app], driver, INTERCEPT_RUNS * bare)
        names = (path.name for path in Path(dumps).rglob("Enqueue_*"))
        launches = max(int(re.findall(r"\d+", name)[0]) for name in names)
    return (
        f"in {INTERCEPT_RUNS} times a bare run, the Intercept Layer hashes the buffers of "
        f"{launches:,} launches on one driver"
    )


def check_cost(card: str, line: str = LONG_GENEFER, launch: int = 700_000) -> Rows:
    genefer = real_tasks().get("GENEFER")
    if not genefer:
        return
    task = replace(genefer, arguments=("--cmdline", line))
    app = [str(task.program), *line.split()]
    with tempfile.TemporaryDirectory() as name:
        good = write_driver(Path(name, "good"), card)
        recording = run_command("run", task, good, "--record")
        turns = [(*cost_of(app, good), *cost_of(recording, good)) for _ in range(3)]
        bare, bare_memory, recorded, memory = (median(column) for column in zip(*turns))
        yield "time to record", recorded <= 1.2 * bare, f"{recorded:.2f} s against {bare:.2f} s"
        yield "memory to record", memory - bare_memory < 200, f"{memory - bare_memory:.0f} MB more"

        bad = write_driver(Path(name, "bad"), card, f"fault=bit-flip launch={launch}")
        options = ["--reference", str(good)] + ["--cpu-as-gpu"] * (card == POCL)
        start = time.monotonic()
        answer = answer_of(run_command("explain", task, bad, *options))
        seconds = time.monotonic() - start
        found = answer.get("blame"), (answer.get("launch") or {}).get("index")
        yield f"a fault at launch {launch:,}", found == ("driver", launch), str(
            answer.get("summary", answer)
        )
        figures = (
            f"{seconds / bare:.1f} times a bare run; {beside_intercept_layer(app, good, bare)}"
        )
        yield "time to explain", seconds <= 10 * bare, figures
