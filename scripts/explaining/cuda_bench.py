"""Runs the commands of the CUDA checks, each within a time limit, on a card or on the emulator."""
import argparse
import contextlib
import ctypes
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Callable, Iterable

from .cuda_tasks import CudaTask, cuda_bugs, real_tasks
from .on_gpu import Rows
from .tasks import BUILD, REPLAY, STARTED_IN

Row = tuple[str, bool, str]
LIBRARY = "libcuda.so.1"
FAKE_TOOLS = Path(__file__).resolve().parents[2] / "tests/helpers/faulty_cuda/tools"
LARGEST_KEPT_FILE = 1_000_000


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("for the checks whose names begin with cuda-").add_argument
    add("-j", type=int, default=min(os.cpu_count() or 1, 8), help="cases at a time")
    add("--count", type=int, default=20, help="launches of each app, faults, and clean runs")
    add("--turns", type=int, default=3, help="runs of each kind, for a recording's cost")
    add("--seed", type=int, default=1)
    add("--only", default="", metavar="REGEX", help="only the apps and cases of such names")
    add("--limit", type=float, default=150, metavar="SECONDS", help="for each command")
    add("--stall", type=int, default=6, metavar="SECONDS", help="for the cases that hang")
    add("--gigabytes", type=float, default=60, help="of the card's memory, for all cases together")
    add("--keep", default="failed-checks", metavar="FOLDER", help="for the failed cases' output")
    add("--keep-all", action="store_true", help="keep that of the other cases too")
    add("--emulator", action="store_true", help="use the tests' emulator, and no card")


@dataclass
class Done:
    status: int | None  # It is None after the time limit.
    seconds: float
    output: str
    errors: str

    @cached_property
    def answer(self) -> Any:
        with contextlib.suppress(ValueError):
            return json.loads(self.output)
        return {}

    @property
    def summary(self) -> str:
        if self.status is None:
            return f"it was stopped after {self.seconds:.0f} s"
        text = self.answer.get("summary") or (self.output + self.errors).strip()[-300:]
        return " ".join(str(text).split())


def stop(process: subprocess.Popen[bytes]) -> None:
    """boinc-replay ends its own processes when it is interrupted."""
    for number in (signal.SIGINT, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(5)
            return


def installed_driver() -> Path:
    ctypes.CDLL(LIBRARY)
    maps = Path("/proc/self/maps").read_text()
    return Path(re.findall(r"/.*/libcuda\.so[.\d]*$", maps, re.MULTILINE)[0])


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.recordings: dict[str, Any] = {}
        self.variables = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
        self.library = BUILD / "cuda-emulator" / LIBRARY if options.emulator else installed_driver()
        # A host with the driver alone may lack the name that the linker looks for.
        self.good_driver = folder / "good"
        self.good_driver.mkdir(parents=True)
        for name in (LIBRARY, "libcuda.so"):
            (self.good_driver / name).symlink_to(self.library)
        self.variables["LIBRARY_PATH"] = str(self.good_driver)
        if options.emulator:
            self.variables.setdefault("CUDA_EMULATOR", "schedule=lazy order=shuffled")
            self.variables["LD_LIBRARY_PATH"] = str(self.library.parent)
            self.variables["PATH"] = f"{FAKE_TOOLS}:{os.environ['PATH']}"

    def is_chosen(self, name: str) -> bool:
        return bool(re.search(self.options.only, name))

    @cached_property
    def real_tasks(self) -> list[CudaTask]:
        tasks = [] if self.options.emulator else real_tasks()
        return [task for task in tasks if self.is_chosen(task.name)]

    def case(self, name: str, number: int = 0) -> CudaTask:
        return cuda_bugs(name, 100 * self.options.seed + number, self.options.emulator)

    def cases(self, title: str) -> list[str]:
        usage = subprocess.run([self.case("").program], capture_output=True, text=True).stderr
        lines = [line.split(": ") for line in usage.splitlines()]
        names = [name for heading, words in lines if heading == title for name in words.split()]
        return [name for name in names if self.options.emulator or name != "old-runtime"]

    def search_path(self, driver: Path) -> str:
        return ":".join(filter(None, [str(driver), self.variables.get("LD_LIBRARY_PATH")]))

    def run(
        self, folder: Path, command: list[str], driver: Path | None = None, limit: float = 0
    ) -> Done:
        """Runs the command in the folder, and adds it and its output to the folder's log."""
        folder.mkdir(parents=True, exist_ok=True)
        variables = self.variables | (
            {"LD_LIBRARY_PATH": self.search_path(driver)} if driver else {}
        )
        with open(folder / ".out", "w+") as output, open(folder / ".err", "w+") as errors:
            start = time.monotonic()
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
            status = wait_for(process, limit or self.options.limit)
            seconds = time.monotonic() - start
        texts = [(folder / name).read_text(errors="replace") for name in (".out", ".err")]
        with open(folder / "commands.log", "a") as log:
            print(
                f"$ {shlex.join(command)}",
                *texts,
                f"[{status}, {seconds:.2f} s]",
                sep="\n",
                file=log,
            )
        return Done(status, seconds, texts[0], texts[1])

    def replay(self, folder: Path, command: str, *words: str, limit: float = 0) -> Done:
        return self.run(folder, [REPLAY, command, "--json", *words], limit=limit)

    def record(self, task: CudaTask, folder: Path, limit: float = 0) -> Done:
        done = self.replay(folder, "run", *task.options(), "--record", "--out", "run", limit=limit)
        if done.answer.get("verdict") == "pass" and done.answer["recording"]["complete"]:
            self.recordings[task.name] = done.answer["recording"]
        return done

    def row(self, folder: Path, name: str, holds: bool, detail: str) -> Row:
        if holds and not self.options.keep_all:
            return name, holds, detail
        kept = STARTED_IN / self.options.keep / folder.relative_to(self.folder)
        for path in folder.rglob("*"):
            if path.is_file() and not path.is_symlink() and is_worth_keeping(path):
                (kept / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, kept / path.relative_to(folder))
        return name, holds, detail if holds else f"{detail} (see {kept})"

    def side_by_side(self, cases: Iterable[Callable[[], Row]], gigabytes: float = 1) -> Rows:
        jobs = max(1, min(self.options.j, int(self.options.gigabytes / gigabytes)))
        pool = ThreadPoolExecutor(jobs)
        try:
            for future in as_completed([pool.submit(case) for case in cases]):
                error = future.exception()
                yield ("a case of this script", False, repr(error)) if error else future.result()
        finally:
            pool.shutdown(cancel_futures=True)


def is_worth_keeping(path: Path) -> bool:
    return path.stat().st_size < LARGEST_KEPT_FILE and not os.access(path, os.X_OK)


def wait_for(process: subprocess.Popen[bytes], limit: float) -> int | None:
    """Popen's own wait with a limit polls, which would blur the times."""
    with ThreadPoolExecutor(1) as waiter:
        ended = waiter.submit(process.wait)
        try:
            return ended.result() if wait([ended], limit).done else None
        finally:
            if not ended.done():
                stop(process)


def build_reproducer(bench: Bench, folder: Path) -> Done:
    return bench.run(folder, ["cc", "reproduce.c", "-lcuda"])
