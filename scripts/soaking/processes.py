"""Finds the processes of one run, and tells them apart."""
import contextlib
import os
import signal
import time
from pathlib import Path

from soaking.files import PROGRAM, content

OWN_PROCESSES = {
    "replay-guardian": "guardian",
    "boinc-replay": "guardian",  # It has not yet changed its name.
    "replay-cleaner": "cleaner",
    "replay-reaper": "reaper",
}


def processes_of(home: Path) -> list[int]:
    """Finds them by an environment variable, which a process keeps even if it leaves its parent."""
    mark = f"SOAK_RUN={home}\0".encode()
    pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]
    return [pid for pid in pids if mark in content(Path(f"/proc/{pid}/environ"))]


def name_of(pid: int) -> str:
    return content(Path(f"/proc/{pid}/comm")).decode(errors="replace").strip()


def role_of(pid: int, harness: int) -> str:
    if pid == harness:
        return "harness"
    if name_of(pid) in OWN_PROCESSES:
        return OWN_PROCESSES[name_of(pid)]
    # Tools read the program too, but only the app can execute it. valgrind hides its name.
    maps = content(Path(f"/proc/{pid}/maps")).decode(errors="replace").splitlines()
    if not any(line.endswith(PROGRAM) and " r-xp " in line for line in maps):
        return "tool"
    # A daemon that the app has forked has its memory, but not the API's timer thread.
    alone = b"\nThreads:\t1\n" in content(Path(f"/proc/{pid}/status"))
    return "daemon" if alone and any("boinc_mmap_file" in line for line in maps) else "app"


def kill_strays(home: Path, seconds: float) -> list[str]:
    deadline = time.monotonic() + seconds
    while (strays := processes_of(home)) and time.monotonic() < deadline:
        time.sleep(0.3)
    names = [name_of(pid) for pid in strays]
    for pid in strays:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return names
