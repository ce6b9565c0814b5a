"""A case's number decides its task, its fault and its drivers. Even numbers take a real app."""
from dataclasses import dataclass
from random import Random

from .tasks import POCL, RUSTICL, Task, kernel_bugs


@dataclass(frozen=True)
class Case:
    task: Task
    fault: str  # The faulty driver's settings for the suspect, or "" for a real driver as it is.
    blame: str | None = None
    kind: str | None = None
    suspect: str = POCL
    reference: str = POCL
    reference_habit: str = ""


# Each row has a fault, its conditions, its kind, and the case of kernel-bugs that meets it.
DRIVER_FAULTS = [
    ("bit-flip", "launch={launch}", "wrong-value", "integers"),
    ("crash", "launch={launch}", "fault", "integers"),
    ("bit-flip", "data={data} cured-by=-cl-opt-disable", "wrong-value", "integers"),
    ("skipped-group", "launch={launch}", "wrong-value", "floats"),
    ("api-error", "launch={launch}", "api-error", "features"),
    ("off-by-one", "launch={launch}", "wrong-value", "features"),
    ("bit-flip", "chance={chance}", "wrong-value", "integers"),
    ("build-failure", "", "build-failure", "integers"),
    ("stale", "data={data}", "wrong-value", "integers"),
    ("hang", "launch={launch}", "hang", "integers"),
    ("bit-flip", "data={data}", "wrong-value", "atomic-list"),
    ("crash", "data={data}", "fault", "floats"),
    ("rounding", "", "rounding", "floats"),
]
# These need calls that the real apps do not make.
STAND_IN_FAULTS = [
    ("wrong-copy", "", "wrong-value", "fill-copy"),
    ("wrong-fill", "", "wrong-value", "fill-copy"),
    ("early-return", "", "host-memory", "chained-writes"),
]
# Each row has a case of kernel-bugs, its kind, and the suspect's habit and driver that show it.
APP_BUGS = [
    ("uninitialised-global", "uninitialised-read", "garbage", POCL),
    ("read-past-end", "out-of-bounds", "garbage", POCL),
    ("missing-barrier", "race", "", RUSTICL),
    ("reused-write-source", "host-memory", "late-transfers", POCL),
    ("unawaited-read", "missing-sync", "late-transfers", POCL),
    ("invalid-source", "build-failure", "", RUSTICL),
    ("invalid-call", "api-error", "", RUSTICL),
    ("wild-pointer", "out-of-bounds", "", RUSTICL),
    ("endless-loop", "hang", "none", POCL),
    ("uninitialised-private", "uninitialised-read", "", RUSTICL),
    ("write-past-end", "out-of-bounds", "strict-bounds", POCL),
    ("non-atomic-update", "race", "", RUSTICL),
    ("unmapped-host-pointer", "host-memory", "cached-host-memory", POCL),
    ("unordered-queues", "missing-sync", "late-transfers", POCL),
]
FAIL_EVERYWHERE = ["invalid-source", "invalid-call", "wild-pointer", "endless-loop"]
CORRECT = ["integers", "floats", "atomic-list", "features", "chained-writes"]
HABITS = ["none", "garbage", "late-transfers", "strict-bounds", "cached-host-memory"]
# The last two take many times as long as the others, so they come less often.
REAL_TURNS = 4 * ["PFCSIEVE", "BRP4"] + ["GENEFER", "PERIOD_SEARCH"]


def real_task_of(number: int, real: dict[str, Task]) -> Task | None:
    turns = [real[name] for name in REAL_TURNS if name in real]
    return turns[(number // 2 - 1) % len(turns)] if turns and number % 2 == 0 else None


def suits(row: tuple[str, str, str, str], task: Task) -> bool:
    if row[0] in ("rounding", "off-by-one"):  # A float that is off by one has only been rounded.
        return task.has_floats == (row[0] == "rounding") and bool(task.words or "launch" in row[1])
    return bool(task.words) or "data" not in row[1]


def fault_row(number: int, task: Task | None, draw: int = 0) -> tuple[str, str, str, str] | None:
    """Gives None where it is the turn of a bug in the app."""
    if task:
        rows = [row for row in DRIVER_FAULTS if suits(row, task)]
        # The apps take turns too, so each round starts a row further on. An app's result
        # may withstand a fault, so after three draws the next row is tried.
        turn = number // 2 - 1
        return rows[(turn + turn // len(REAL_TURNS) + draw // 3) % len(rows)]
    rows = DRIVER_FAULTS + STAND_IN_FAULTS
    return rows[number // 4 % len(rows)] if number % 4 < 2 else None


def faulty_task(number: int, real: dict[str, Task]) -> Task:
    task = real_task_of(number, real)
    row = fault_row(number, task)
    return task or kernel_bugs(
        (row[3] if row else APP_BUGS[number // 4 % len(APP_BUGS)][0]), number
    )


def faulty_case(number: int, task: Task, launches: int, random: Random, draw: int) -> Case:
    row = fault_row(number, task if task.is_real else None, draw)
    if not row:
        _, kind, habit, suspect = APP_BUGS[number // 4 % len(APP_BUGS)]
        hiding = "fault=early-transfers" if habit == "late-transfers" else ""
        fault = habit and f"fault={habit} seed={random.randrange(1000)}"
        return Case(task, fault, "app", kind, suspect, POCL, hiding)
    name, conditions, kind, _ = row
    conditions = conditions.format(
        launch=random.randint(1, launches),
        data=task.words // random.randint(1, 8),
        chance=max(2, launches // random.randint(3, 6)),
    )
    # The faulty driver's late transfers have been tried only on PoCL.
    suspect = POCL if row in STAND_IN_FAULTS else random.choice(task.drivers)
    reference = suspect if kind == "rounding" else random.choice(task.drivers)
    fault = f"fault={name} {conditions} seed={random.randrange(1000)}"
    return Case(task, fault, None if kind == "rounding" else "driver", kind, suspect, reference)


def clean_task(number: int, real: dict[str, Task]) -> Task:
    return real_task_of(number, real) or kernel_bugs(CORRECT[number // 2 % len(CORRECT)], number)


def clean_case(task: Task, random: Random) -> Case:
    suspect, reference = random.choice(task.drivers), random.choice(task.drivers)
    if suspect != reference:
        return Case(task, "", suspect=suspect, reference=reference)
    habit = random.choice(HABITS) if suspect != RUSTICL else "garbage"
    fault = f"fault={habit} seed={random.randrange(1000)}"
    return Case(task, fault, suspect=suspect, reference=reference)
