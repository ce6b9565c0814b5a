"""These tests run Windows apps under Debian's Wine."""
import shutil
import signal
import subprocess
import zipfile
from pathlib import Path

import pytest
from boinc_files import PROJECT, DataDirectory, work_unit
from harness import (
    BIN,
    BUILD,
    MISBEHAVE,
    PASS,
    need,
    need_sandbox,
    private_network,
    tree,
    wait_until,
)

APP = BIN / "standin.exe"
CACHE = BUILD / "wine-cache"
ADDR_NO_RANDOMIZE = 0x40000


@pytest.fixture
def wine(replay):
    """The prefix takes 700 MB and many seconds, so the tests share it as a user's runs do."""
    need("wine")
    replay.prefix = private_network()
    replay.env["XDG_CACHE_HOME"] = str(CACHE)

    def run(actions, *options, app=APP):
        return replay.run("--app", app, "--cmdline", actions, *options)

    return run


@pytest.fixture
def windows_data(replay):
    data = DataDirectory(replay.directory / "BOINC")
    shutil.copy(APP, data.project / "program_1.00")
    data.body = data.described("program_1.00", "<executable/>") + data.body.split("\n", 1)[1]
    data.add_task("first", "init copy=in:out finish=0")
    data.begin("first", {"in": f"<soft_link>../../projects/{PROJECT}/first.dat</soft_link>\r\n"})
    (data.path / "slots/3/init_data.xml").write_bytes(
        b"<app_init_data>\r\n<result_name>first_0</result_name>\r\n"
        + f"<project_dir>C:\\ProgramData\\BOINC/projects/{PROJECT}</project_dir>\r\n".encode()
        + b"</app_init_data>\r\n"
    )
    text = data.text().replace("x86_64-pc-linux-gnu", "windows_x86_64")
    (data.path / "client_state.xml").write_bytes(text.replace("\n", "\r\n").encode())
    (data.project / "first.dat").rename(data.project / "First.DAT")
    data.project.rename(data.project.with_name(PROJECT.upper()))
    return data.path


def test_an_app_passes_in_client_mode(replay, wine):
    (replay.directory / "input").write_bytes(b"a\r\nb\0")
    actions = r'init log=a\b "log=c d" log=\"e\\" "f log=' + "'g' copy=in:out work=1.5 finish=0"
    report = wine(actions, "--wu", "input", "--output", "out", "--out", "é a run")
    assert report.outcome == PASS
    assert report["mode"] == "client"
    assert report.check("attached")["ok"]
    assert report["app"]["fraction_done"] > 0
    assert report["app"]["windows_exit_code"] == 0
    assert (report.directory / "results/out").read_bytes() == b"a\r\nb\0"
    log = report.result("stderr.txt").splitlines()
    assert log[0] == r"client mode; R:\data/projects/project is there"
    assert log[1:5] == [r"[a\b]", "[c d]", r'["e\ f]', "['g']"]
    assert report["warnings"] == []
    assert not any(path.is_symlink() for path in report.directory.rglob("*"))
    assert not list((replay.directory / "tmp").iterdir())


@pytest.mark.parametrize("action, kind", [("spin", "spin"), ("deadlock", "blocked")])
def test_a_hang_is_located_in_the_apps_own_module(wine, action, kind):
    hang = wine(f"init work=0.5 {action}", "--stall-timeout", "3")["hang"]
    assert (hang["phase"], hang["kind"], hang["module"]) == ("running", kind, "standin.exe")


@pytest.mark.parametrize("actions", ["init crash", "init finish=0 crash"])
def test_a_crash_fails_every_time(replay, wine, actions):
    for number in range(20 if actions == "init crash" else 2):
        work_unit(replay.directory / f"set/{number}", actions, program=APP)
    batch = replay.json("batch", "set", "-j", "3", status=1)
    assert batch["passed"] == 0
    assert len(batch["runs"]) in (2, 20)
    assert {run["cause"] for run in batch["runs"]} == {
        "crash-at-exit" if "finish" in actions else "crash"
    }


def test_a_crash_names_its_module(wine):
    summary = wine("init crash", app=BIN / "standin-driver.exe")["summary"]
    assert "(an access violation) in standin-driver.exe (offset 0x" in summary


def test_parallel_runs_keep_apart_while_one_is_killed(replay, wine):
    for name in "abc":
        actions = "init spin" if name == "b" else "init work=4 copy=in:out finish=0"
        work_unit(replay.directory / "set" / name, actions, "input\n", program=APP)
    batch = replay.json("batch", "set", "-j", "3", "--stall-timeout", "3", status=1)
    assert [run["cause"] for run in batch["runs"]] == ["ok", "hang", "ok"]


@pytest.mark.parametrize("code, text", [("0xC00000FD", "a stack overflow"), ("256", "status 256")])
def test_the_whole_exit_code_counts(wine, code, text):
    report = wine(f"work=1 exit={code}", "--plain")
    assert report["verdict"] == "fail"
    assert text in report["summary"]


@pytest.mark.parametrize("entry, from_option", [("MSHTML.dll=n", True), ("*mshtml=n", False)])
def test_the_users_overrides_win(replay, wine, entry, from_option):
    """The app imports a DLL that has the name of one which is otherwise disabled."""
    app = replay.directory / "app.exe"
    app.write_bytes((BIN / "standin-driver.exe").read_bytes().replace(b"driver.dll", b"mshtml.dll"))
    shutil.copy(BIN / "driver.dll", replay.directory / "mshtml.dll")
    if from_option:
        assert wine("init finish=0", app=app)["verdict"] == "fail"
    else:
        replay.env["WINEDLLOVERRIDES"] = entry
    options = ["--env", f"WINEDLLOVERRIDES={entry}"] if from_option else []
    assert wine("init finish=0", *options, app=app).outcome == PASS


def test_a_missing_dll_is_named(replay, wine):
    alone = shutil.copy(BIN / "standin-driver.exe", replay.directory)
    assert "it needs driver.dll" in wine("init finish=0", app=alone)["summary"]
    (found,) = replay.json("doctor", "--app", alone)["apps"]
    assert (found["format"], found["compiler"], found["missing"]) == ("PE", "MinGW", ["driver.dll"])
    shutil.copy(BIN / "driver.dll", replay.directory / "DRIVER.DLL")
    assert wine("init finish=0", app=alone).outcome == PASS


@pytest.mark.parametrize("mode", [[], ["--plain"]])
def test_cpu_time_is_split_among_windows_and_linux_modules(wine, mode):
    report = wine(
        "init driver=2 compute=1 finish=0", "--cpu-profile", *mode, app=BIN / "standin-driver.exe"
    )
    shares = {module["name"]: module["share"] for module in report["cpu"]["modules"]}
    assert min(shares["driver.dll"], shares["standin-driver.exe"], shares["ntdll.so"]) > 0.02


@pytest.mark.parametrize("tool", ["strace", "gdb", "nsys"])
def test_a_linux_tool_wraps_wine_and_the_app_obeys_quit(wine, tool):
    need(tool)
    report = wine("init work=100", "--stop-after", "10%", "--tool", tool)
    assert report["cause"] == "stopped-early"
    assert not report.warns("did not obey")


def test_bisect(replay, wine):
    task = ["--app", APP, "--cmdline", "init finish=0", "--extra-args", "log=a log=b crash log=c"]
    assert replay.json("bisect", *task)["culprit"] == ["crash"]


def test_nothing_of_wine_outlives_a_killed_harness(replay, wine):
    process = replay.start("--app", APP, "--cmdline", "init spin")
    replay.pid_of("standin.exe")
    assert any(name.startswith("wineserver") for name in replay.processes().values())
    process.send_signal(signal.SIGKILL)
    process.communicate()
    wait_until(lambda: not replay.processes())


@pytest.mark.parametrize("tool", [[], ["--tool", "strace"]])
def test_the_heap_cannot_land_on_an_address_that_wine_needs(replay, wine, tool):
    process = replay.start("--app", APP, "--cmdline", "init spin", *tool)
    for name in ("standin.exe", "bridge-x86_64.e"):
        personality = Path(f"/proc/{replay.pid_of(name)}/personality").read_text()
        assert int(personality, 16) & ADDR_NO_RANDOMIZE
    process.send_signal(signal.SIGKILL)
    process.communicate()
    wait_until(lambda: not replay.processes())


def test_a_users_prefix_is_used_and_its_server_is_left_alone(replay, wine):
    alone = shutil.copy(BIN / "standin-driver.exe", replay.directory)
    assert wine("init finish=0").outcome == PASS
    cached, own = (
        max(path for path in CACHE.glob("boinc-replay/wine-*") if path.is_dir()),
        replay.directory / "own",
    )
    subprocess.run(["cp", "-a", "--link", cached, own], check=True)
    for registry in own.glob("*.reg"):
        registry.unlink()
        shutil.copy(cached / registry.name, own)
    (own / "wineserver").unlink(missing_ok=True)
    shutil.copy(BIN / "driver.dll", own / "drive_c/windows/system32")
    env = {"PATH": replay.env["PATH"], "WINEPREFIX": own}
    with subprocess.Popen([*replay.prefix, need("wineserver"), "-f", "-p"], env=env) as server:
        try:
            assert (
                wine("init driver=0.1 finish=0", "--wine-prefix", "own", app=alone).outcome == PASS
            )
            assert server.poll() is None
        finally:
            server.kill()
    assert wine("", "--wine-prefix", "home")["cause"] == "bad-input"


def test_without_the_bridge_the_app_runs_standalone(replay, wine):
    replay.program = shutil.copy(replay.program, replay.directory / "home")
    report = wine("init finish=0")
    assert report.outcome == PASS
    assert report["mode"] == "standalone"
    assert report.warns("no bridge")
    assert wine("init finish=0 crash")["cause"] == "crash-at-exit"


def test_what_to_install_is_said(replay, wine):
    report = wine("init finish=0", app=BIN / "standin-32.exe")
    parts = {part["name"]: part["problem"] for part in replay.json("doctor")["parts"]}
    assert "wine32:i386" in report["summary"] if parts["Wine, 32-bit"] else report.outcome == PASS
    replay.prefix, replay.env["PATH"] = [], "/nowhere"
    assert "install wine" in wine("")["summary"]


def test_a_prepared_slot_starts_under_wine(replay, wine):
    replay.json("prepare", "--app", APP, "--cmdline", "init finish=0", "--out", "run")
    replay.shell(*replay.prefix, "run/rerun.sh")
    wait_until(lambda: not replay.processes())
    assert replay.run("run", command="check").outcome == PASS


@pytest.mark.parametrize("separator", [None, "/", "\\"])
def test_a_windows_data_directory(replay, wine, windows_data, separator):
    source = windows_data
    if separator:
        source = replay.directory / "copy.zip"
        with zipfile.ZipFile(source, "w") as archive:
            for path, content in tree(windows_data).items():
                archive.writestr(
                    str(path.relative_to(replay.directory)).replace("/", separator), content
                )
    (task,) = replay.json("list", "--data-dir", source)["tasks"]
    assert task["missing"] == []
    assert task["argv"][1:] == ["init", "copy=in:out", "finish=0"]
    native = replay.run("--data-dir", source, "--wu", "first", "--app", MISBEHAVE)
    assert native.outcome == PASS
    assert native.result("out") == "input of first\n"
    replay.json("capture", "--data-dir", source, "--all", "--out", "set")
    report = replay.run(
        "--wu",
        "set/first_0",
        "--cmdline",
        "init copy=in:out finish=0",
        "--expect",
        native.directory,
    )
    assert report.outcome == PASS
    assert report.check("expected:out")["ok"]
    assert not list((replay.directory / "tmp").iterdir())


def test_a_windows_slot_names_its_task(replay, windows_data):
    assert replay.run("--wu", windows_data / "slots/3", "--app", MISBEHAVE).outcome == PASS


def test_the_server_and_the_app_share_a_services_sandbox(replay, wine):
    need_sandbox()
    (replay.directory / "a.service").write_text("[Service]\nProtectHome=yes\nPrivateTmp=yes\n")
    report = wine("init finish=0", "--service", "a.service", "--env", replay.mark)
    assert report.outcome == PASS
    assert report.check("attached")["ok"]


@pytest.mark.parametrize("is_in_unit", [False, True])
def test_wines_overrides_are_the_units_and_not_ours(replay, wine, is_in_unit):
    need_sandbox()
    unit, ours = ("msvcrt=n", "") if is_in_unit else ("", "msvcrt=n")
    (replay.directory / "a.service").write_text(f"[Service]\nEnvironment=WINEDLLOVERRIDES={unit}\n")
    replay.env["WINEDLLOVERRIDES"] = ours
    report = wine("init finish=0", "--service", "a.service", "--env", replay.mark)
    assert report["verdict"] == ("fail" if is_in_unit else "pass")


def test_a_service_is_not_blamed_if_wine_is_broken_anyway(replay, wine):
    need_sandbox()
    (replay.directory / "a.service").write_text("[Service]\nPrivateTmp=yes\n")
    broken = ["--env", "WINEDLLOVERRIDES=msvcrt=n", "--env", replay.mark]
    report = wine("init finish=0", "--service", "a.service", *broken)
    assert report.outcome == ("error", "cannot-start")
    assert report["summary"].startswith("Wine could not start")


def test_a_service_in_which_wine_cannot_start_is_a_failure(replay, wine):
    need_sandbox()
    (replay.directory / "a.service").write_text("[Service]\nProtectSystem=strict\n")
    report = wine("init finish=0", "--service", "a.service", "--env", replay.mark)
    assert report.outcome == ("fail", "app-not-started")
