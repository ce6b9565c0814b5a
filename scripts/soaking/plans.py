"""Chooses from a seed what each run of a soak does, and which signal it is sent."""
import random
import signal
from dataclasses import dataclass, field

RESULT = "first\nlast\n"
CULPRIT = "BAD=1"

# Every stand-in writes to its input. The first line of output alone satisfies the checks on
# files, so only watching the app can tell that the second is missing.
WRITE_FIRST = "write=in:scribble write=out:first"
BOINC_ENDINGS = {
    "healthy": ["write=out:last finish=0"],
    "crash": ["raise=11", "thread=raise=6", "raise=8", "write=out:last at-exit=raise=11 finish=0"],
    "fail": ["write=out:last finish=3", "write=out:last finish=256", "exit=1", "temporary-exit"],
    "vanish": ["write=out:last _exit=0", "write=out:last raise=9"],
    "hang": ["deadlock", "repeat-line", "daemon=deadlock ignore-term critical sleep"],
}
ALL_TOOLS = {
    "bare": 12,
    "strace": 5,
    "gdb": 3,
    "perf-stat": 3,
    "heaptrack": 3,
    "perf-record": 1,
    "ltrace": 1,
    "valgrind": 1,
}
# Races are likeliest at start-up and at the end of the 2 s sleep in boinc_finish.
BOINC_WINDOWS = [(0, 0.1), (0, 0.5), (0, 3), (2.2, 2.8)]


@dataclass
class Scenario:
    weight: int
    begin: str  # These are the app's first actions.
    endings: dict[str, list[str]]  # These are its possible last actions, for each kind of run.
    windows: list[tuple[float, float]]  # A signal is sent within one of these spans of seconds.
    command: str = "run"
    options: str = ""
    program: str = "misbehave"
    app_signals: list[int] = field(
        default_factory=lambda: [signal.SIGKILL, signal.SIGTERM, signal.SIGSEGV]
    )
    tools: dict[str, int] = field(default_factory=lambda: {"bare": 1})


SCENARIOS = {
    "client": Scenario(
        8, f"init {WRITE_FIRST} work=0.3", BOINC_ENDINGS, BOINC_WINDOWS, tools=ALL_TOOLS
    ),
    "plain": Scenario(
        3,
        f"{WRITE_FIRST} sleep=0.3",
        {
            "healthy": ["write=out:last exit=0"],
            "crash": ["write=out:last raise=11", "raise=6"],
            "fail": ["write=out:last exit=3"],
            "vanish": ["write=out:last raise=9"],
            "hang": ["deadlock", "daemon=deadlock ignore-term sleep"],
        },
        [(0, 0.1), (0, 0.5)],
        options="--plain",
        tools={"bare": 4, "strace": 2, "gdb": 1, "perf-stat": 1},
    ),
    "stop-after": Scenario(
        2,
        "init",
        {
            "healthy": ["work=60"],
            "crash": ["work=0.3 raise=11", "at-exit=raise=11 work=60"],
            "fail": ["work=0.3 exit=1", "work=0.3 finish=3"],
            "hang": ["deadlock", "fraction=0.01 deadlock"],
        },
        [(0, 0.5), (0, 3), (5.5, 7)],
        options="--stop-after 6",
        tools={"bare": 3, "strace": 1, "perf-stat": 1},
    ),
    "probes": Scenario(
        2,
        f"init {WRITE_FIRST} gpu-open gpu-short=200 gpu-wait work=0.3",
        # PoCL's compiler library swallows the first fatal signal that does not come from a real
        # fault, and the app then goes on. So the signal is raised twice.
        {
            **BOINC_ENDINGS,
            "crash": ["raise=11 raise=11", "write=out:last at-exit=raise=9 finish=0"],
        },
        BOINC_WINDOWS,
        app_signals=[signal.SIGKILL, signal.SIGTERM],
        options="--cpu-as-gpu --gpu-timeline",
        program="misbehave-opencl",
    ),
    "wine": Scenario(
        1,
        "init copy=in:out work=0.5",
        {"healthy": ["finish=0"], "crash": ["crash"], "fail": ["finish=3"], "hang": ["deadlock"]},
        [(0, 1), (0, 4)],
        program="standin.exe",
    ),
    # Here the kind describes the search: only a "healthy" one has a culprit to find.
    "bisect": Scenario(
        2,
        "write=out:first",
        {"healthy": ["if-env=BAD:exit=3 exit=0"], "fail": ["exit=0"]},
        [(0, 0.1), (0, 0.8)],
        command="bisect",
        options=f"--plain --env A=1 --env {CULPRIT} --env C=1 --env D=1 --json",
    ),
    "capture": Scenario(
        2,
        "write=out:first",
        {"healthy": ["write=out:last exit=0"]},
        [(0, 0.03), (0, 0.2)],
        command="capture",
        options="--checkpoint",
    ),
}
KINDS = {"healthy": 12, "crash": 3, "fail": 3, "vanish": 1, "hang": 2}
SIGNALS: dict[str, list[int]] = {
    "tool": [signal.SIGKILL, signal.SIGKILL, signal.SIGTERM],
    "guardian": [signal.SIGKILL],
    "cleaner": [signal.SIGKILL],
    "harness": [signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT],
}


@dataclass
class Plan:
    seed: int
    scenario: str
    kind: str
    actions: str
    tool: str
    source: str  # It is "client", or "folder" or "archive" for a saved work unit.
    occupied: bool  # The folder that --out names already holds the user's files.
    victim: str
    signal_number: int
    delay: float
    pick: float  # This chooses one process, if the victim has several.


def weighted(rng: random.Random, weights: dict[str, int]) -> str:
    return rng.choices(list(weights), list(weights.values()))[0]


def plan_of(seed: int, scenarios: list[str], tools: set[str]) -> Plan:
    rng = random.Random(seed)
    name = weighted(rng, {name: SCENARIOS[name].weight for name in scenarios})
    scenario = SCENARIOS[name]
    kind = weighted(rng, {kind: KINDS[kind] for kind in scenario.endings})
    tool = weighted(rng, {tool: n for tool, n in scenario.tools.items() if tool in tools})
    source = "client" if name == "capture" else rng.choice(["client", "folder", "archive"])
    runs_app = scenario.command != "capture"
    victims = {
        "nobody": 3,
        "app": 3 * runs_app,
        "tool": 4 * (tool != "bare" or name == "wine"),  # Wine's server and bridge count as one.
        "guardian": runs_app,
        "cleaner": source == "archive" or not runs_app,
        "harness": 3,
    }
    victim = weighted(rng, victims)
    endings = scenario.endings[kind]
    # A tool that follows children waits for a daemon, and that is rightly a hang.
    if name == "client" and kind == "healthy" and tool == "bare":
        endings = [*endings, f"daemon=deadlock {endings[0]}"]
    return Plan(
        seed=seed,
        scenario=name,
        kind=kind,
        actions=f"{scenario.begin} {rng.choice(endings)}",
        tool=tool,
        source=source,
        occupied=rng.random() < 0.05,
        victim=victim,
        signal_number=rng.choice({**SIGNALS, "app": scenario.app_signals}.get(victim, [0])),
        delay=rng.uniform(*rng.choice(scenario.windows)),
        pick=rng.random(),
    )
