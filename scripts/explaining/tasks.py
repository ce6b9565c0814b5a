"""The programs that are explained, and the drivers that they run on.

A real app takes part if its variable names its program, built for OpenCL and BOINC:

    PFCSIEVE, GENEFER
    BRP4            with BRP4_INPUT, a folder with one short .bank, one .bin4 and one .zap file
    PERIOD_SEARCH   with PERIOD_SEARCH_INPUT, a short period_search_in

NAME_ENV holds any NAME=VALUE words that the app needs. NAME_DRIVERS lists the libraries of the
drivers on which it works, if that is not only PoCL.
"""
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(os.environ.get("BUILD_DIR", Path(__file__).resolve().parents[2] / "build")).resolve()
REPLAY = str(BUILD / "bin/boinc-replay")
POCL, RUSTICL = "libpocl.so.2", "libRusticlOpenCL.so.1"
STARTED_IN = Path.cwd()


@dataclass(frozen=True)
class Task:
    name: str
    program: Path
    arguments: tuple[str, ...]
    environment: tuple[str, ...] = ("RUSTICL_ENABLE=llvmpipe",)
    drivers: tuple[str, ...] = (POCL, RUSTICL)
    has_floats: bool = False
    # About how many different words its kernels write, or 0 if they are too many to look at.
    words: int = 10_000
    is_real: bool = False

    def options(self) -> list[str]:
        variables = [f"--env={variable}" for variable in self.environment]
        return ["--app", str(self.program), *self.arguments, *variables]


def kernel_bugs(case: str, seed: int) -> Task:
    arguments = ("--plain", "--cmdline", f"{case} {seed}", "--output", "result.txt")
    return Task(case, BUILD / "bin/kernel-bugs", arguments, has_floats=case == "floats")


def path_in(variable: str) -> Path:
    if not os.environ.get(variable) or not (STARTED_IN / os.environ[variable]).exists():
        raise SystemExit(f"${variable} names no file")
    return STARTED_IN / os.environ[variable]


def brp4_arguments() -> list[str]:
    files = {path.suffix: path for path in path_in("BRP4_INPUT").iterdir()}
    line = f"-i {files['.bin4'].name} -t bank -l zap -o results.cand0 -c status.cpt"
    # With the usual threshold, a short bank finds no candidate and every result is the same.
    line += " -A 0.999999 -P 3.0 -f 400.0 -W"
    inputs = [f"--input=bank={files['.bank']}", f"--input=zap={files['.zap']}"]
    return ["--wu", str(files[".bin4"]), *inputs, "--cmdline", line]


def arguments_of(name: str) -> list[str]:
    if name == "BRP4":
        return brp4_arguments()
    if name == "PERIOD_SEARCH":
        return ["--wu", str(path_in("PERIOD_SEARCH_INPUT"))]
    if name == "GENEFER":
        return ["--cmdline", "-boinc -n 12 -b 1026 -q"]
    return ["--cmdline", "-! -n 101 -N 2000 -p 1000000000 -P 1000020000"]


# Each row says whether the app computes with floats, and gives `Task.words`.
REAL_APPS = {
    "PFCSIEVE": (False, 5_000),
    "BRP4": (True, 10_000_000),
    "GENEFER": (False, 0),
    "PERIOD_SEARCH": (True, 0),
}


def real_tasks() -> dict[str, Task]:
    tasks = {}
    for name, (has_floats, words) in REAL_APPS.items():
        if not os.environ.get(name):
            print(f"skipped {name.lower()}, since ${name} is not set", flush=True)
            continue
        tasks[name] = Task(
            name.lower(),
            path_in(name),
            tuple(arguments_of(name)),
            tuple(os.environ.get(f"{name}_ENV", "").split()),
            tuple(os.environ.get(f"{name}_DRIVERS", POCL).split()),
            has_floats,
            words,
            is_real=True,
        )
    return tasks


def write_driver(folder: Path, real: str, fault: str = "") -> Path:
    """Gives the .icd file of a real driver, or of a faulty one around it that logs to `log`."""
    folder.mkdir(parents=True)
    library = real
    if fault:
        library = str(shutil.copy(BUILD / "lib/libfaulty_driver.so", folder))
        Path(f"{library}.settings").write_text(f"real={real} {fault} log={folder / 'log'}\n")
    icd = folder / f"{folder.name}.icd"
    icd.write_text(f"{library}\n")
    return icd


def logged_faults(icd: Path) -> list[tuple[str, int]]:
    """Gives the program and the launch of each fault that the driver has made, in order."""
    log = icd.with_name("log")
    lines = [line.split() for line in log.read_text().splitlines()] if log.exists() else []
    return [(words[1], int(words[3])) for words in lines if words[0] == "fault"]
