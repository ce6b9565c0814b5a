"""Records CUDA programs, plays the recordings, and measures what recording costs."""
from functools import partial
from statistics import median

from .cuda_bench import Bench, Row
from .cuda_tasks import CudaTask, runtime_app
from .on_gpu import FINISH_SECONDS, Rows


def recorded(bench: Bench, task: CudaTask, limit: float = 0) -> Row:
    folder = bench.folder / f"record-{task.name}"
    done = None if task.name in bench.recordings else bench.record(task, folder, limit)
    recording = bench.recordings.get(task.name)
    if recording:
        detail = f"{recording['launches']:,} launches in {recording['bytes']:,} bytes"
    else:
        detail = f"{done.summary} {done.answer.get('recording')}" if done else ""
    return bench.row(folder, f"{task.name} records", bool(recording), detail)


def played(bench: Bench, task: CudaTask) -> Row:
    row = recorded(bench, task)
    if not row[1]:
        return row
    folder = bench.folder / f"play-{task.name}"
    done = bench.replay(folder, "play", bench.recordings[task.name]["path"], "--out", "play")
    outcome = (done.answer.get("play") or {}).get("outcome") or {}
    kinds = {difference["kind"] for difference in outcome.get("differences", [])}
    allowed = {"order"} if task.name == "atomic-list" else set()
    holds = done.answer.get("verdict") == "pass" and kinds <= allowed
    detail = f"{row[2]}; {done.seconds:.1f} s; {done.summary} {' '.join(kinds)}"
    return bench.row(folder, f"{task.name} plays with the same read-backs", holds, detail)


def named_as_lacking(bench: Bench, task: CudaTask) -> Row:
    folder = bench.folder / f"record-{task.name}"
    done = bench.record(task, folder)
    lacks = (done.answer.get("recording") or {}).get("unsupported")
    holds = done.answer.get("verdict") == "pass" and bool(lacks)
    return bench.row(folder, f"{task.name} runs, and is named", holds, f"{lacks}; {done.summary}")


def cost(bench: Bench, task: CudaTask) -> Row:
    folder, name = bench.folder / f"cost-{task.name}", f"{task.name}: time to record"
    bare, recording = [], []
    for turn in range(bench.options.turns):
        alone = folder / f"bare-{turn}"
        bare.append(bench.run(alone, task.bare_command(alone)))
        recording.append(bench.record(task, folder / f"recorded-{turn}"))
        for done in bare[-1], recording[-1]:
            if done.status != 0:
                return bench.row(folder, name, False, done.summary)
    pause = FINISH_SECONDS * task.is_boinc
    ours, theirs = ([done.seconds - pause for done in runs] for runs in (recording, bare))
    ratio = median(ours) / median(theirs)
    lists = [", ".join(f"{seconds:.2f}" for seconds in runs) for runs in (ours, theirs)]
    return bench.row(folder, name, ratio <= 1.2, f"{ratio:.3f}: {lists[0]} s against {lists[1]} s")


def check_record(bench: Bench) -> Rows:
    tasks = [bench.case(name) for name in bench.cases("Correct cases")]
    tasks += [] if bench.options.emulator else [runtime_app()]
    cases = [partial(played, bench, task) for task in tasks if bench.is_chosen(task.name)]
    lacking = filter(bench.is_chosen, bench.cases("Correct cases that cannot be recorded"))
    cases += [partial(named_as_lacking, bench, bench.case(name)) for name in lacking]
    yield from bench.side_by_side(cases)
    for task in bench.real_tasks:
        if bench.options.turns:
            yield cost(bench, task)
        yield played(bench, task)
