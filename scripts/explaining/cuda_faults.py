"""Runs `explain` on planted faults and on clean runs, and scores its answers."""
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from .cuda_bench import LIBRARY, Bench, Row, build_reproducer
from .cuda_tasks import CudaTask
from .on_gpu import Rows
from .tasks import BUILD


@dataclass(frozen=True)
class Fault:
    """Without `planted`, the bug is the case's own. With it, the good driver is the reference."""

    case: str
    planted: str = ""

    @property
    def is_hang(self) -> bool:
        return "hang" in self.case + self.planted


# Any few of these from the start are of different kinds. The first 20 are of the six that count.
FAULTS = [
    Fault("bad-address"),
    Fault("write-past-end"),
    Fault("uninitialised"),
    Fault("missing-wait"),
    Fault("integers", "bit-flip launch={launch}"),
    Fault("hang"),
    Fault("read-past-end"),
    Fault("unawaited-read"),
    Fault("library", "bit-flip arguments={arguments}"),
    Fault("variables", "bad-address launch={launch}"),
    Fault("reused-source"),
    Fault("uninitialised"),
    Fault("integers", "hang launch={launch}"),
    Fault("streams", "ignored-wait"),
    Fault("pointers", "bit-flip chance=12"),
    Fault("write-past-end"),
    Fault("bad-address"),
    Fault("read-past-end"),
    Fault("assumes-zeros"),
    Fault("hang"),
    Fault("shared-race"),
    Fault("global-race"),
    Fault("wait-among-hazards"),
    Fault("source-of-other-stream"),
]
CLEAN_FIRST = ["harmless-race", "atomic-list", "harmless-read", "streams", "pointers", "floats"]


def faulty_driver(bench: Bench, folder: Path, settings: str) -> Path:
    folder.mkdir(parents=True)
    shutil.copy(BUILD / "faulty-cuda" / LIBRARY, folder)
    (folder / "libcuda-wrapped.so").symlink_to(bench.library)
    (folder / f"{LIBRARY}.settings").write_text(f"fault={settings} log={folder / 'log'}\n")
    return folder


def logged(driver: Path) -> list[list[str]]:
    log = driver / "log"
    return [line.split() for line in log.read_text().splitlines()] if log.exists() else []


def plant(bench: Bench, fault: Fault, task: CudaTask, folder: Path) -> Path:
    launch, arguments = Random(task.line).randint(3, 16), ""
    if "{arguments}" in fault.planted:
        finder = faulty_driver(bench, folder / "finder", f"bit-flip launch={launch}")
        bench.run(folder / "bare", task.bare_command(folder / "bare"), finder)
        arguments = logged(finder)[0][7]
    settings = fault.planted.format(launch=launch, arguments=arguments)
    return faulty_driver(bench, folder / "suspect", settings)


def right_launches(fault: Fault, task: CudaTask, folder: Path) -> set[int]:
    if not fault.planted:
        printed = "".join(path.read_text() for path in folder.rglob("stdout.txt"))
        return set(map(int, re.findall(r"bug in launch (\d+)", printed)[:1]))
    faults = logged(folder / "suspect")
    if "chance=" in fault.planted:  # An unstable card goes wrong at other launches each time.
        return {int(words[3]) for words in faults}
    return set([int(words[3]) for words in faults if words[1] == task.program.name][:1])


def reproducer_problem(bench: Bench, fault: Fault, answer: Any, folder: Path) -> str:
    """An app's bug may show on any driver or on none, and an ignored wait cannot show in one
    launch. So those programs need only be able to try."""
    if not answer["reproducer"]:
        return ""
    program = folder / answer["reproducer"]
    if build_reproducer(bench, program).status != 0:
        return "the reproducer does not build"
    if fault.is_hang:
        return ""
    good = bench.run(program, ["./a.out"]).status
    if answer["blame"] != "driver" or fault.planted == "ignored-wait":
        return "" if good in (0, 1) else f"the reproducer exits with {good}"
    statuses = [bench.run(program, ["./a.out"], folder / "suspect").status, good]
    return "" if statuses == [1, 0] else f"the reproducer exits with {statuses}, not [1, 0]"


def explained(bench: Bench, number: int, fault: Fault, tally: Counter[str]) -> Row:
    task, folder = bench.case(fault.case, number), bench.folder / f"fault-{number}"
    name = f"{folder.name}, {task.line} {re.sub('=[{].*', '', fault.planted)}".strip()
    words = [
        *task.options(),
        "--out=explain",
        *[f"--stall-timeout={bench.options.stall}"] * fault.is_hang,
    ]
    if fault.planted:
        search_path = bench.search_path(plant(bench, fault, task, folder))
        words += [f"--env=LD_LIBRARY_PATH={search_path}", f"--reference={bench.good_driver}"]
    done = bench.replay(folder, "explain", *words)
    answer = done.answer
    if "blame" not in answer:
        return bench.row(folder, name, False, done.summary)
    blame, launch = "driver" if fault.planted else "app", (answer["launch"] or {}).get("index")
    launches = right_launches(fault, task, folder)
    problems = [
        "WRONG BLAME" * (answer["blame"] not in (None, blame)),
        f"launch {launch}, not {sorted(launches)[:9]}" * (launch not in launches),
        reproducer_problem(bench, fault, answer, folder),
    ]
    tally.update(right=launch in launches, blamed=answer["blame"] == blame, wrong=bool(problems[0]))
    found = f"{done.seconds:.0f} s, {answer['kind']}, blame: {answer['blame']}"
    detail = "; ".join(filter(None, [found, *problems, done.summary * any(problems)]))
    return bench.row(folder, name, not any(problems), detail)


def stays_quiet(bench: Bench, number: int, task: CudaTask, has_reference: bool = False) -> Row:
    folder = bench.folder / f"clean-{number}-{task.name}"
    reference = [f"--reference={bench.good_driver}"] * has_reference
    done = bench.replay(folder, "explain", *task.options(), "--out=explain", *reference)
    answer = done.answer
    holds = done.summary.startswith(("NOTHING WRONG", "ROUNDING")) and not answer["blame"]
    detail = f"{done.seconds:.0f} s; {done.summary[: 100 if holds else None]}"
    return bench.row(folder, f"{folder.name} raises no alarm", holds, detail)


def check_faults(bench: Bench) -> Rows:
    count = bench.options.count
    tally: Counter[str] = Counter()
    faults = {
        number: fault
        for number, fault in enumerate(FAULTS[:count], 1)
        if bench.is_chosen(f"fault-{number} {fault.case} {fault.planted}")
    }
    # A kernel that hangs slows all else on the card, so those cases run together and last.
    cases = {number: partial(explained, bench, number, faults[number], tally) for number in faults}
    yield from bench.side_by_side(cases[number] for number in faults if not faults[number].is_hang)
    # Filling the 5 GB of "huge" would take the emulator half a minute.
    others = [name for name in bench.cases("Correct cases")[::-1] if name != "huge"]
    names = list(dict.fromkeys(CLEAN_FIRST + others))[:count]
    yield from bench.side_by_side(
        partial(stays_quiet, bench, number, bench.case(name, number), has_reference=number % 2 == 0)
        for number, name in enumerate(names, 1)
        if bench.is_chosen(f"clean-{number} {name}")
    )
    yield from bench.side_by_side(cases[number] for number in faults if faults[number].is_hang)
    if faults:
        figures = f"{tally['right']} of {len(faults)}"
        yield "the right launch", tally["right"] >= 0.95 * len(faults), figures
        yield "no wrong blame", not tally["wrong"], f"{tally['blamed']} have the right one"


def check_clean_apps(bench: Bench) -> Rows:
    for task in bench.real_tasks:
        yield stays_quiet(bench, 1, task)
