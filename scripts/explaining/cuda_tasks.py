"""The CUDA programs that scripts/gpu-check uses.

A real app takes part if its variable names its program, built for CUDA:

    CUDA_PERIOD_SEARCH  with CUDA_PERIOD_SEARCH_INPUT, a short period_search_in, and for "cuda-ncu"
                        CUDA_PERIOD_SEARCH_LONG_INPUT, one that takes a minute or more
    CUDA_BRP4           with CUDA_BRP4_INPUT, a folder with one .bank, one .bin4 and one .zap file.
                        db.dev and dbhs.dev lie beside the program
    MFAKTC              with MFAKTC_INPUT, its mfaktc.ini, and for "cuda-ncu" MFAKTC_LONG_INPUT, a
                        worktodo.txt with a line such as Factor=43112609,71,72
"""
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Callable

from .tasks import BUILD, path_in


@dataclass(frozen=True)
class CudaTask:
    name: str
    program: Path
    line: str = ""
    inputs: dict[str, Path] = field(default_factory=dict)  # A BOINC app's first is its work unit.
    is_boinc: bool = False
    gigabytes: float = 1  # About this much of the card's memory goes to each of its processes.
    output: str = ""
    racing_kernel: str = ""  # It races on purpose, so a play of its launch cannot pass.

    def options(self) -> list[str]:
        inputs = [f"--input={name}={path}" for name, path in self.inputs.items()]
        kind = ["--plain"]
        if self.is_boinc:
            kind = ["--wu", str(next(iter(self.inputs.values()))), "--device", "0"]
            del inputs[0]
        line = ["--cmdline", self.line] if self.line else []
        output = ["--output", self.output] if self.output else []
        return ["--app", str(self.program), *kind, *inputs, *line, *output]

    def bare_command(self, folder: Path) -> list[str]:
        folder.mkdir(parents=True)
        for name, path in self.inputs.items():
            (folder / name).write_bytes(path.read_bytes())
        return [str(self.program), *self.line.split(), *["--device", "0"] * self.is_boinc]


def cuda_bugs(case: str, seed: int, on_emulator: bool) -> CudaTask:
    program = BUILD / "bin" / ("cuda-bugs" if on_emulator else "cuda-bugs-gpu")
    return CudaTask(case, program, f"{case} {seed}", output="result.txt")


def runtime_app() -> CudaTask:
    return CudaTask("runtime", BUILD / "bin/cuda-runtime-gpu", output="result.txt")


def period_search(variable: str = "CUDA_PERIOD_SEARCH_INPUT") -> CudaTask:
    inputs = {"period_search_in": path_in(variable)}
    return CudaTask("period_search", path_in("CUDA_PERIOD_SEARCH"), "", inputs, True, gigabytes=12)


def brp4() -> CudaTask:
    program = path_in("CUDA_BRP4")
    files = {path.suffix: path for path in path_in("CUDA_BRP4_INPUT").iterdir()}
    inputs = {files[".bin4"].name: files[".bin4"], "bank": files[".bank"], "zap": files[".zap"]}
    inputs |= {name: program.with_name(name) for name in ("db.dev", "dbhs.dev")}
    line = f"-i {files['.bin4'].name} -t bank -l zap -o results.cand0 -c status.cpt"
    return CudaTask("brp4", program, f"{line} -A 0.08 -P 3.0 -f 400.0 -W", inputs, True)


def mfaktc() -> CudaTask:
    inputs = {"mfaktc.ini": path_in("MFAKTC_INPUT")}
    line = "-tf 74207281 67 68"
    return CudaTask("mfaktc", path_in("MFAKTC"), line, inputs, racing_kernel="_Z8SegSievePhS_j")


def real_tasks() -> list[CudaTask]:
    makers: dict[str, Callable[[], CudaTask]] = {
        "CUDA_BRP4": brp4,
        "MFAKTC": mfaktc,
        "CUDA_PERIOD_SEARCH": period_search,
    }
    tasks = []
    for name, task in makers.items():
        if os.environ.get(name):
            tasks.append(task())
        else:
            print(f"skipped {task.__name__}, since ${name} is not set", flush=True)
    return tasks


def long_task() -> CudaTask | None:
    if os.environ.get("CUDA_PERIOD_SEARCH_LONG_INPUT"):
        return replace(period_search("CUDA_PERIOD_SEARCH_LONG_INPUT"), name="long-period_search")
    if os.environ.get("MFAKTC_LONG_INPUT"):
        # Under ncu, mfaktc takes a stale errno for a bad number after -tf.
        inputs = mfaktc().inputs | {"worktodo.txt": path_in("MFAKTC_LONG_INPUT")}
        return replace(mfaktc(), name="long-mfaktc", line="", inputs=inputs)
    return None
