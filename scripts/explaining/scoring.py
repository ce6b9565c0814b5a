"""Runs `explain` on each case, and compares its answer with what was injected."""
import json
import os
import shlex
import shutil
import subprocess
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, Iterator

from .cases import FAIL_EVERYWHERE, Case, clean_case, clean_task, faulty_case, faulty_task
from .tasks import REPLAY, Task, logged_faults, real_tasks, write_driver

MOST_DRAWS = 12


def command_for(name: str, case: Case, driver: Path, out: Path) -> list[str]:
    limit = (20 if case.task.is_real else 8) if case.kind == "hang" else 120
    options = ["--opencl-driver", str(driver), "--out", str(out), f"--stall-timeout={limit}"]
    if case.task.is_real:
        options.append("--cpu-as-gpu")
    return [REPLAY, name, *case.task.options(), *options]


def answer_of(command: list[str]) -> Any:
    done = subprocess.run([*command, "--json"], capture_output=True, text=True)
    if done.returncode not in (0, 1, 3):
        return {"error": f"exit status {done.returncode}: {done.stdout} {done.stderr[-300:]}"}
    return json.loads(done.stdout)


def run_reproducer(folder: Path, driver: Path, task: Task) -> int | None:
    variables = dict(variable.split("=", 1) for variable in task.environment)
    variables |= {"OCL_ICD_VENDORS": f"{driver.parent}/", "OCL_ICD_FILENAMES": ""}
    try:
        return subprocess.run(
            ["./a.out"], cwd=folder, env=os.environ | variables, capture_output=True, timeout=900
        ).returncode
    except subprocess.TimeoutExpired:
        return None


def reproducer_problem(answer: Any, task: Task, bad: Path, good: Path) -> str | None:
    """An app's bug may show on any driver or on none, so its reproducer only has to build."""
    if not answer["reproducer"]:
        return "no reproducer" if answer["blame"] == "driver" else None
    folder = Path(answer["reproducer"])
    if subprocess.run(
        ["cc", "reproduce.c", "-lOpenCL"], cwd=folder, capture_output=True
    ).returncode:
        return "the reproducer does not build"
    if answer["blame"] != "driver":
        return None
    statuses = [run_reproducer(folder, driver, task) for driver in (bad, good)]
    return None if statuses == [1, 0] else f"the reproducer exits with {statuses}, not [1, 0]"


def right_launches(case: Case, suspect: Path, trial: Path) -> set[int | None] | None:
    """Gives None where the fault is in no launch, so that no answer is wrong."""
    printed = trial / "results/stdout.txt"
    if not case.task.is_real and printed.exists() and printed.read_text():
        return {int(printed.read_text().split()[1])}
    faults = logged_faults(suspect)
    if "chance=" in case.fault:  # An unstable card goes wrong at other launches each time.
        return {launch for _, launch in faults}
    in_app = [launch for program, launch in faults if program == case.task.program.name]
    # A real app throws some work away, such as the launches that it only times.
    if case.task.is_real and "data=" in case.fault and case.kind == "wrong-value":
        return set(in_app)
    return {in_app[0]} if in_app and in_app[0] else None


@dataclass
class Bench:
    folder: Path
    real: dict[str, Task] = field(default_factory=real_tasks)
    tally: Counter[str] = field(default_factory=Counter)
    good_runs: dict[tuple[Task, str], Any] = field(default_factory=dict)

    def good_run(self, task: Task, driver: str, habit: str = "") -> Any:
        if (task, driver + habit) not in self.good_runs:
            folder = self.folder / f"good-{len(self.good_runs)}"
            icd = write_driver(folder / "driver", driver, habit)
            command = command_for("run", Case(task, ""), icd, folder / "run")
            report = answer_of([*command, "--gpu-trace"])
            if report.get("verdict") != "pass":
                raise SystemExit(f"{shlex.join(command)} does not pass: {report}")
            self.good_runs[task, driver + habit] = report
        return self.good_runs[task, driver + habit]

    def passes_on_suspect(self, case: Case, folder: Path) -> bool:
        """A fault that changes neither the verdict nor the result needs no explanation."""
        shutil.rmtree(folder, ignore_errors=True)
        suspect = write_driver(folder / "driver", case.suspect, case.fault)
        command = command_for("run", case, suspect, folder / "run")
        if case.task.name not in FAIL_EVERYWHERE:
            good = self.good_run(case.task, case.suspect)
            if case.blame == "app" or not case.kind:
                good = self.good_run(case.task, case.reference, case.reference_habit)
            command += ["--expect", f"{good['run_directory']}/results"]
        return bool(answer_of(command + ["--exact"] * bool(case.kind)).get("verdict") == "pass")

    def draw_faults(self, number: int, trial: Path) -> Iterator[Case]:
        task, random = faulty_task(number, self.real), Random(number)
        for draw in range(MOST_DRAWS):
            case = faulty_case(number, task, 1, random, draw)
            if case.blame != "app":
                launches = self.good_run(task, task.drivers[0])["gpu"]["launches"]
                case = faulty_case(number, task, launches, random, draw)
            if not self.passes_on_suspect(case, trial):
                yield case
            self.tally["drawn again"] += 1

    def draw_clean(self, number: int, trial: Path) -> Iterator[Case]:
        task, random = clean_task(number, self.real), Random(number)
        for _ in range(MOST_DRAWS):
            case = clean_case(task, random)
            if not task.is_real or self.passes_on_suspect(case, trial):
                yield case
            self.tally["drawn again"] += 1

    def problems_of(self, case: Case, answer: Any, folder: Path) -> list[str]:
        suspect, reference = (folder / name / f"{name}.icd" for name in ("suspect", "reference"))
        if "error" in answer:
            return [answer["error"]]
        found = f"{answer['blame']} and {answer['kind']}"
        if not case.kind:
            may_round = case.task.has_floats and case.suspect != case.reference
            alarm = answer["blame"] or answer["kind"] not in (None, may_round and "rounding")
            self.tally["quiet"] += not alarm
            return [f"FALSE ALARM: {found}"] if alarm else []
        launches = right_launches(case, suspect, folder / "trial/run")
        launch = answer["launch"] and answer["launch"]["index"]
        is_right_launch = launches is None or launch in launches
        is_wrong_blame = answer["blame"] not in (None, case.blame)
        problem = reproducer_problem(answer, case.task, suspect, reference)
        # Rounding has no blame, so there it is the kind that tells an answer from none.
        is_right_blame = answer["blame"] == case.blame and bool(case.blame or answer["kind"])
        self.tally["right"] += is_right_launch and is_right_blame
        self.tally["right kind"] += answer["kind"] == case.kind
        self.tally["wrong blame"] += is_wrong_blame
        self.tally["reproducers"] += bool(answer["reproducer"])
        self.tally["bad reproducers"] += bool(problem)
        problems = [
            is_wrong_blame and "WRONG BLAME",
            found != f"{case.blame} and {case.kind}"
            and f"{found}, not {case.blame} and {case.kind}",
            not is_right_launch and f"launch {launch}, not {sorted(launches or [], key=str)[:9]}",
            problem,
        ]
        return [problem for problem in problems if isinstance(problem, str)]

    def score(self, group: str, number: int) -> None:
        folder = self.folder / f"{group}-{number}"
        draws = self.draw_faults if group == "fault" else self.draw_clean
        for case in draws(number, folder / "trial"):
            if self.explain(case, group, folder):
                return
            shutil.rmtree(folder)
        print(f"{folder.name}: MISSED, since no draw of {MOST_DRAWS} suits", flush=True)

    def explain(self, case: Case, group: str, folder: Path) -> bool:
        """Gives False if the fault never struck, as when an app sizes its work by timing."""
        suspect = write_driver(folder / "suspect", case.suspect, case.fault)
        reference = write_driver(folder / "reference", case.reference, case.reference_habit)
        command = command_for("explain", case, suspect, folder / "explain")
        command += ["--reference", str(reference)]
        start = time.monotonic()
        answer = answer_of(command)
        seconds = time.monotonic() - start
        if case.task.is_real and case.kind and "error" not in answer and not logged_faults(suspect):
            return False
        problems = self.problems_of(case, answer, folder)
        self.tally[f"real {group}"] += case.task.is_real
        drivers = " against ".join(Path(name).name for name in (case.suspect, case.reference))
        title = f"{folder.name}: {case.task.name}, {case.fault or 'no fault'}, {drivers}"
        print(f"{title}, {seconds:.0f} s: {'; '.join(problems) or 'ok'}", flush=True)
        if problems:
            print(f"    {answer.get('summary')}\n    {shlex.join(command)}", flush=True)
        else:
            shutil.rmtree(folder)
        return True


def score_cases(folder: Path, numbers: range) -> Counter[str]:
    """The folders of the cases that go wrong are left in `folder`."""
    bench = Bench(folder.resolve())
    for number in numbers:
        bench.score("fault", number)
        bench.score("clean", number)
    return bench.tally
