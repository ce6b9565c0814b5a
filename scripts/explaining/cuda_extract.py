"""Extracts launches of CUDA recordings, and builds and runs the programs."""
import json
import shutil
import subprocess
from dataclasses import dataclass
from functools import partial
from random import Random

from .cuda_bench import Bench, Row, build_reproducer
from .cuda_record import recorded
from .cuda_tasks import CudaTask
from .on_gpu import Rows
from .tasks import BUILD

# Each of these has launches of a kind that the real apps may lack.
CASES = """pointers variables texture-reference texture-object new-launches old-launches
shared-memory atomic-list huge""".split()


@dataclass(frozen=True)
class Launch:
    number: int
    kernel: str
    has_parameters: bool


def launches_of(recording: str) -> list[Launch]:
    names, with_parameters = {}, set()
    launches: list[Launch] = []
    for entry in json.loads(subprocess.check_output([BUILD / "bin/list-entries", recording])):
        kernel = entry["object"]
        if entry["type"] == "KERNEL":
            names[kernel] = entry["text"]
        elif entry["type"] == "ARGUMENT":
            with_parameters.add(kernel)
        elif entry["type"] == "LAUNCH":
            launches.append(Launch(len(launches) + 1, names[kernel], kernel in with_parameters))
    return launches


def at_random(launches: list[Launch], count: int, seed: int) -> list[Launch]:
    """Where some launches have no parameters, a tenth of the choice at least is of those."""
    shuffled = Random(seed).sample(launches, len(launches))
    bare = [launch for launch in shuffled if not launch.has_parameters][: (count + 9) // 10]
    return list(dict.fromkeys(bare + shuffled))[:count]


def last_of_each_kernel(launches: list[Launch]) -> list[Launch]:
    last = {launch.kernel: launch for launch in launches}
    return [launch for launch in last.values() if launch.kernel != "scramble"]


def extracted(bench: Bench, task: CudaTask, launch: Launch) -> Row:
    folder = bench.folder / f"extract-{task.name}-{launch.number}"
    program = folder / "reproducer"
    name = f"{task.name}, launch {launch.number} ({launch.kernel[:40]}"
    name += ")" if launch.has_parameters else ", no parameters)"
    words = [bench.recordings[task.name]["path"], f"--launch={launch.number}", f"--out={program}"]
    done = taken = bench.replay(folder, "extract", *words)
    if done.status == 0:
        done = build_reproducer(bench, program)
    if done.status == 0:
        done = bench.run(program, ["./a.out"])
    holds = done.status == 0 and bool(taken.answer.get("has_expected"))
    size = sum(path.stat().st_size for path in program.rglob("*"))
    detail = f"{taken.seconds:.1f} s to take {size / 1e6:.1f} MB, {done.seconds:.1f} s to run"
    detail = f"{detail if holds else done.summary} {' '.join(taken.answer.get('warnings', []))}"
    row = bench.row(folder, name, holds, detail)
    shutil.rmtree(folder)
    return row


def check_extract(bench: Bench) -> Rows:
    tasks = [bench.case(name) for name in CASES if bench.is_chosen(name)]
    rows = list(bench.side_by_side(partial(recorded, bench, task) for task in tasks))
    yield from (row for row in rows if not row[1])
    yield from bench.side_by_side(
        partial(extracted, bench, task, launch)
        for task in tasks
        if task.name in bench.recordings
        for launch in last_of_each_kernel(launches_of(bench.recordings[task.name]["path"]))
    )
    stand_ins = [bench.case("library")] * (bench.options.emulator and bench.is_chosen("library"))
    for task in bench.real_tasks + stand_ins:
        yield recorded(bench, task)
        if task.name in bench.recordings:
            launches = launches_of(bench.recordings[task.name]["path"])
            chosen = at_random(launches, bench.options.count, bench.options.seed)
            cases = (partial(extracted, bench, task, launch) for launch in chosen)
            yield from bench.side_by_side(cases, task.gigabytes)
