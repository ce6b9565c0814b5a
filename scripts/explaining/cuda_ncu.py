"""Times ncu's full report on one late launch, through `play` and on the whole app."""
import csv
from pathlib import Path

from .cuda_bench import Bench, Done, Row
from .cuda_extract import launches_of
from .cuda_record import recorded
from .cuda_tasks import long_task
from .on_gpu import Rows

NCU = ["ncu", "--clock-control", "none", "--set", "full"]
REPORT = "profile.ncu-rep"
LATE = 0.95


def profiled(bench: Bench, folder: Path, done: Done, kernel: str | None) -> Row:
    command = ["ncu", "--import", REPORT, "--csv", "--print-kernel-base", "mangled"]
    lines = [line for line in bench.run(folder, command).output.splitlines() if line[:1] == '"']
    names = list({row["ID"]: row["Kernel Name"] for row in csv.DictReader(lines)}.values())
    holds = done.status == 0 and len(names) == 1 and kernel in (None, names[0])
    detail = f"{done.seconds:.1f} s; {names[:3]}; {'' if holds else done.summary}"
    return bench.row(folder, f"{folder.name} has the one kernel", holds, detail)


def check_ncu(bench: Bench) -> Rows:
    task = bench.case("pointers") if bench.options.emulator else long_task()
    if not task:
        print("skipped, since neither $CUDA_PERIOD_SEARCH_LONG_INPUT nor $MFAKTC_LONG_INPUT is set")
        return
    limit = 2 * bench.options.limit
    yield recorded(bench, task, limit)
    if task.name not in bench.recordings:
        return
    recording = bench.recordings[task.name]["path"]
    launches = launches_of(recording)
    late = launches[int(LATE * len(launches)) :]
    launch = next(launch for launch in late if launch.kernel != task.racing_kernel)
    seconds = []
    for name in ("first-play", "second-play"):
        folder = bench.folder / f"ncu-{name}"
        words = [recording, f"--launch={launch.number}", "--out=play"]
        done = bench.replay(
            folder, "play", *words, "--", *NCU, "-o", str(folder / REPORT), limit=limit
        )
        seconds.append(done.seconds)
        row = profiled(bench, folder, done, launch.kernel)
        yield row
        if not row[1]:
            return
    folder = bench.folder / "ncu-whole-app"
    skip = ["--launch-skip", str(launch.number - 1), "-c", "1", "-o", REPORT]
    done = bench.run(folder, [*NCU, *skip, *task.bare_command(folder)], limit=limit)
    # mfaktc's self-test makes another number of launches each time.
    yield profiled(bench, folder, done, None if "mfaktc" in task.name else launch.kernel)
    for name, ours, factor in (("first", seconds[0], 1), ("second", seconds[1], 10)):
        figures = f"{ours:.1f} s against {done.seconds:.1f} s, for launch {launch.number:,}"
        yield f"time to the {name} report", ours * factor <= done.seconds, figures
