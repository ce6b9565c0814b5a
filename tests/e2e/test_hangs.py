"""A hang must be found and located, and a healthy run that looks like one must be left alone."""
import shutil

import pytest
from harness import BUILD, FAKE_TOOL, MISBEHAVE, PASS, TRAP, need, private_network

FAKE = ["--", FAKE_TOOL]
APP, LIB, TOOL = "misbehave", "libtrap.so", "fake-tool"


def call(function):
    return f"call={TRAP}:{function}"


def preloaded(function):
    return ["--env", f"LD_PRELOAD={TRAP}", "--env", f"TRAP={function}"]


# Each row has the app's actions, the options and the fake tool's script, and then the phase, kind
# and module that the report must give.
HANGS = {
    "spin before init": ("spin", [], "", "startup", "spin", APP),
    "deadlock before init": ("deadlock", [], "", "startup", "blocked", APP),
    "preloaded constructor spins": ("init", preloaded("trap_spin"), "", "startup", "spin", LIB),
    "preloaded constructor blocks": (
        "init",
        preloaded("trap_block"),
        "",
        "startup",
        "blocked",
        LIB,
    ),
    "tool's constructor spins": (
        "init",
        FAKE,
        f"preload={TRAP};env=TRAP=trap_spin",
        "startup",
        "spin",
        LIB,
    ),
    "spin": ("init work=0.3 spin", [], "", "running", "spin", APP),
    "deadlock, timer thread alive": ("init deadlock", [], "", "running", "blocked", APP),
    "spin with signals blocked": ("init block-signals spin", [], "", "running", "spin", APP),
    "spin in a critical section": ("init critical spin", [], "", "running", "spin", APP),
    "ignores SIGTERM": ("ignore-term init critical deadlock", [], "", "running", "blocked", APP),
    "yield loop in a library": (f"init {call('trap_yield')}", [], "", "running", "spin", LIB),
    "second thread spins": (f"init thread={call('trap_spin')}", [], "", "running", "spin", LIB),
    "second thread blocks": (
        f"init thread={call('trap_block')}",
        [],
        "",
        "running",
        "blocked",
        LIB,
    ),
    "child spins": (f"init child={call('trap_spin')}", [], "", "running", "spin", LIB),
    "child blocks": (f"init child={call('trap_block')}", [], "", "running", "blocked", LIB),
    "log repeats one line": ("init repeat-line", [], "", "running", "blocked", APP),
    "log only counts": ("init work=0.3 count-lines", [], "", "running", "blocked", APP),
    "stopped by a signal": ("init sleep=0.3 raise=19", [], "", "running", "blocked", APP),
    "standalone": ("init deadlock", ["--standalone"], "", "running", "blocked", APP),
    "plain": ("spin", ["--plain"], "", "running", "spin", APP),
    "exit handler blocks": (
        f"init at-exit={call('trap_block')} finish=0",
        [],
        "",
        "exit",
        "blocked",
        LIB,
    ),
    "exit handler spins": ("init at-exit=spin finish=0", FAKE, "", "exit", "spin", APP),
    "exit handler blocks under strace": (
        "init at-exit=deadlock finish=0",
        ["--tool", "strace"],
        "",
        "exit",
        "blocked",
        APP,
    ),
    "spin under strace": (
        f"init {call('trap_spin')}",
        ["--tool", "strace"],
        "",
        "running",
        "spin",
        LIB,
    ),
    "deadlock under strace": (
        f"init {call('trap_block')}",
        ["--tool", "strace"],
        "",
        "running",
        "blocked",
        LIB,
    ),
    "spin under gdb": (f"init {call('trap_spin')}", ["--tool", "gdb"], "", "running", "spin", LIB),
    "spin under perf": (
        f"init {call('trap_spin')}",
        ["--tool", "perf-record"],
        "",
        "running",
        "spin",
        LIB,
    ),
    "spin under valgrind": (
        f"init {call('trap_spin')}",
        ["--tool", "valgrind"],
        "",
        "running",
        "spin",
        LIB,
    ),
    "deadlock under nsys": (
        f"init {call('trap_block')}",
        ["--tool", "nsys"],
        "",
        "running",
        "blocked",
        LIB,
    ),
    "tool never starts the app": ("init", FAKE, "hang-before", "launch", "blocked", TOOL),
    "tool spins before the app": ("init", FAKE, "hang-before=spin", "launch", "spin", TOOL),
    "tool never exits": ("init finish=0", FAKE, "hang-after", "tool", "blocked", TOOL),
    "tool hangs on SIGTERM": (
        "init finish=0",
        FAKE,
        "hang-after=spin;ignore-signals",
        "tool",
        "spin",
        TOOL,
    ),
}


def limits(phase):
    """Only the limit under test is short, so that a slow host cannot trip another."""
    early = phase in ("launch", "startup")
    return ["--startup-timeout" if early else "--stall-timeout", "1.5", "--timeout", "60"]


def use_tool(replay, options):
    if "--tool" in options:
        need(options[-1].removesuffix("-record"))
    if "nsys" in options:
        replay.prefix = private_network()


def hang_location(report):
    assert report.outcome == ("hang", "hang")
    hang = report["hang"]
    assert hang["module"] in [frame["module"] for frame in hang["threads"][0]["frames"]]
    return hang["phase"], hang["kind"], hang["module"]


@pytest.mark.parametrize("case", HANGS)
def test_hang(replay, case):
    actions, options, tool_script, *expected = HANGS[case]
    use_tool(replay, options)
    replay.env["FAKE_TOOL"] = tool_script
    assert hang_location(replay.misbehave(actions, *limits(expected[0]), *options)) == tuple(
        expected
    )


# Each of these runs is quiet in some way for longer than the stall limit of 3 s.
HEALTHY = {
    "busy-wait with progress": ("init busy-wait=5 finish=0", [], ""),
    "slow start": ("sleep=5 init finish=0", [], ""),
    "slow tool start": ("init finish=0", FAKE, "slow-start=5"),
    "valgrind": ("init busy-wait=5 finish=0", ["--tool", "valgrind"], ""),
    "tool slow to write": (
        "init finish=0",
        ["--", FAKE_TOOL, "-o", "{tool}/report"],
        "slow-report=5",
    ),
    "wrapper with children": (
        "init child=grow-output=2.5 child=grow-output=2.5 finish=0",
        ["--output", "out"],
        "",
    ),
    "only checkpoints": ("init checkpoints=5 finish=0", [], ""),
    "only output grows": ("init grow-output=5 finish=0", ["--output", "out"], ""),
    "only the log moves": ("init count-lines=5 finish=0", [], ""),
    "standalone": ("init grow-output=5 finish=0", ["--standalone", "--output", "out"], ""),
    "plain": ("count-lines=5", ["--plain"], ""),
    "100 % reported early": ("init fraction=1 count-lines=5 finish=0", [], ""),
    "sleep in boinc_finish": ("init work=1 sleep=1.5 finish=0", [], ""),
    "progress in a critical section": ("init critical work=5 finish=0", [], ""),
}


@pytest.mark.parametrize("case", HEALTHY)
def test_no_false_alarm(replay, case):
    actions, options, tool_script = HEALTHY[case]
    use_tool(replay, options)
    replay.env["FAKE_TOOL"] = tool_script
    report = replay.misbehave(actions, "--stall-timeout", "3", *options)
    assert report.outcome == PASS
    assert not report.warns("suspected")


def test_progress_in_circles_is_a_hang_whatever_else_moves(replay):
    lap = "fraction=0.5,checkpoints=0.3,count-lines=0.7,fraction=0.6,rewrite=state:x,sleep=1"
    report = replay.misbehave(f"init times=99:{lap}", "--stall-timeout", "2.5", "--timeout", "40")
    assert report.outcome == ("hang", "hang")
    assert "goes in circles" in report["summary"]


def test_output_that_is_cut_and_regrows_is_a_hang(replay):
    lap = "rewrite=out:a,sleep=0.2,grow-output=0.3"
    options = ["--plain", "--output", "out", "--stall-timeout", "0.8", "--timeout", "30"]
    report = replay.misbehave(f"times=99:{lap}", *options)
    assert report.outcome == ("hang", "hang")
    assert "cut back and written again" in report["summary"]


def test_stall_is_suspected_long_before_the_default_limit(replay):
    done = replay.raw("--json", "--app", MISBEHAVE, "--cmdline", "sleep=12 init finish=0")
    assert "suspected stall: the app has not initialised BOINC" in done.stderr
    assert "misbehave" in done.stderr
    assert replay.report_of(done).outcome == PASS


def test_explanation_for_a_person(replay):
    replay.env["FAKE_TOOL"] = f"preload={TRAP};env=TRAP=trap_spin"
    done = replay.raw(
        "--app",
        MISBEHAVE,
        "--cmdline",
        "init",
        *limits("startup"),
        "--",
        replay.fake("rcprof"),
        "-t",
        "-O",
    )
    verdict, explanation, suggestion = done.stdout.splitlines()[:3]
    assert verdict.startswith("HANG at start-up, after ")
    assert verdict.endswith("the app never initialised BOINC and stderr.txt was never created.")
    assert "in libtrap.so (trap_spin, trap.c:" in explanation
    assert "), which the tool loaded through LD_PRELOAD" in explanation
    assert suggestion.startswith("Next: boinc-replay bisect --app")
    assert suggestion.endswith("rcprof -t -O")


def test_cpp_names_are_demangled(replay):
    report = replay.misbehave(call("_ZN4trap6WaiterIiE4waitEv"), *limits("startup"))
    assert report["hang"]["function"] == "trap::Waiter<int>::wait()"


def test_stripped_program_gives_offsets_that_addr2line_understands(replay):
    replay.shell("strip", "-o", "stripped", MISBEHAVE)
    report = replay.run("--app", "./stripped", "--cmdline", "spin", *limits("startup"))
    frame = report["hang"]["threads"][0]["frames"][0]
    assert (frame["module"], frame["function"]) == ("stripped", None)
    assert replay.shell("addr2line", "-fe", MISBEHAVE, hex(frame["offset"])).stdout.startswith(
        "spin\n"
    )


@pytest.mark.parametrize("tool", [[], ["--tool", "strace"], ["--tool", "gdb"]])
@pytest.mark.parametrize("function, kind", [("trap_spin", "spin"), ("trap_block", "blocked")])
def test_stacks_without_root(unprivileged, function, kind, tool):
    use_tool(unprivileged, tool)
    actions = f"init call={unprivileged.directory}/libtrap.so:{function}"
    report = unprivileged.run(
        "--app", "./misbehave", "--cmdline", actions, *limits("running"), *tool
    )
    assert hang_location(report) == ("running", kind, LIB)


@pytest.mark.parametrize(
    "calls, method, setting",
    [
        ("ptrace", "sample", "kernel.yama.ptrace_scope"),
        ("ptrace,perf", "stop", "kernel.perf_event_paranoid"),
    ],
)
def test_forbidden_method_falls_back_and_names_the_setting(replay, calls, method, setting):
    replay.forbid(calls)
    report = replay.misbehave(call("trap_spin"), *limits("startup"))
    assert hang_location(report) == ("startup", "spin", LIB)
    assert report.warns(setting)
    assert report["hang"]["threads"][0]["method"] == method


def test_wrong_directory_is_noticed(replay):
    replay.env["FAKE_TOOL"] = f"chdir={replay.directory}/tmp"
    report = replay.misbehave("init sleep", *limits("startup"), *FAKE)
    assert f"it runs in {replay.directory}/tmp, not in its slot" in report["summary"]


def test_held_lock_is_noticed(replay):
    replay.env["FAKE_TOOL"] = "hold-lock"
    assert (
        "waits for the slot's lock"
        in replay.misbehave("init", *limits("startup"), *FAKE)["summary"]
    )


def test_overflowed_timer_stack_is_noticed(replay):
    preload = ["--env", f"LD_PRELOAD={BUILD}/lib/libfat_tls.so"]
    assert replay.misbehave("init finish=0", *preload).outcome == ("fail", "init-failed")
    assert (
        "thread-local"
        in replay.misbehave("init=anyway sleep", *limits("startup"), *preload)["summary"]
    )


def test_cpu_profile_counts_the_app_s_tree_and_not_the_tool(unprivileged):
    actions = f"init child=call={unprivileged.directory}/libtrap.so:trap_poll_briefly finish=0"
    tool = ["sh", "-c", 'timeout 1 sh -c "while :; do :; done"; "$@"', "-"]
    cpu = unprivileged.run(
        "--app", "./misbehave", "--cmdline", actions, "--cpu-profile", "--", *tool
    )["cpu"]
    assert cpu["modules"][0]["name"] == LIB
    assert cpu["modules"][0]["share"] > 0.9
    assert cpu["functions"][0]["name"] == "trap_poll_briefly"
    assert cpu["user"] > 0.9
    assert cpu["busy_wait"] is None


def test_cpu_profile_names_a_driver_s_busy_wait_and_other_busy_processes(replay):
    driver = shutil.copy(TRAP, replay.directory / "libcuda.so.1")
    with replay.unrelated_process("yes"):
        done = replay.raw(
            "--plain",
            "--app",
            MISBEHAVE,
            "--cmdline",
            f"call={driver}:trap_poll_briefly",
            "--cpu-profile",
        )
    assert "libcuda.so.1 busy-waiting for the GPU" in done.stdout
    assert "%  yes\n" in done.stdout.split("Other processes")[1]


def test_cpu_profile_where_it_is_forbidden(replay):
    replay.forbid("perf")
    report = replay.run("--plain", "--app", "/bin/true", "--cpu-profile")
    assert report.outcome == PASS
    assert report.warns("kernel.perf_event_paranoid")
    assert report["cpu"]["modules"] == []
