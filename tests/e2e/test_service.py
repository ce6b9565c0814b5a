"""--service must run a task as a systemd unit would, and bisect must find the line at fault."""
import json
import os
import shlex
import signal
import tempfile
from pathlib import Path

import pytest
from harness import (
    BUILD,
    MISBEHAVE,
    PASS,
    ROOT,
    need,
    need_sandbox,
    script,
    skip_unless_in_ci,
    wait_until,
)

NEEDS_TMP = 'f=$(mktemp /tmp/app.XXXXXX) && rm "$f"'
HARDENED = ["ProtectSystem=strict", "ProtectHome=true", "PrivateTmp=true", "User=no-such-user"]


def prepared(harness):
    need_sandbox(**harness.popen_options)
    harness.env["SYSTEMD_UNIT_PATH"] = str(harness.directory / "units")
    (harness.directory / "units").mkdir()
    return harness


@pytest.fixture
def replay(replay):
    return prepared(replay)


def service(replay, *lines):
    """The environment is bare there, so the mark that finds stray processes must be added."""
    text = "".join(f"{line}\n" for line in ["[Service]", "ExecStart=/bin/boinc", *lines])
    (replay.directory / "units/client.service").write_text(text)
    return ["--service", "client", "--env", replay.mark]


def app(replay, body):
    return ["--plain", "--app", script(replay.directory / "app", body)]


def output_of(replay, body, *options):
    report = replay.run(*app(replay, body), *options)
    assert report.outcome == PASS
    return report.result("stdout.txt")


def treatments(report):
    return {line["text"]: line["treatment"] for line in report["service"]["lines"]}


def test_the_probes_build_on_the_units_variables_and_not_on_ours(replay):
    replay.env |= {"OPENCL_LAYERS": "/of-shell.so", "CUDA_INJECTION64_PATH": "/of-shell.so"}
    options = [*service(replay, "Environment=OPENCL_LAYERS=/of-unit.so"), "--gpu-trace"]
    layers = output_of(replay, "echo $OPENCL_LAYERS", *options).strip().split(":")
    assert [Path(layer).name for layer in layers] == ["of-unit.so", "libreplay-opencl.so"]
    options = [*service(replay, "Environment=CUDA_INJECTION64_PATH=/of-unit.so"), "--gpu-trace"]
    assert "already names /of-unit.so" in replay.run(*app(replay, ":"), *options)["summary"]


def test_debians_unit_denies_tmp_and_the_drop_in_cures_that(replay):
    need("strace")
    units = sorted((ROOT / ".deps/client").glob("**/system/boinc-client.service"))
    if not units:
        skip_unless_in_ci("scripts/deps has not unpacked the BOINC client")
    lines = units[0].read_text().splitlines()
    if any(line.startswith("ReadWritePaths") and "/tmp" in line for line in lines):
        pytest.skip("this release of the client lets apps write in /tmp")
    replay.env["SYSTEMD_UNIT_PATH"] += f":{units[0].parent}"
    task = [*app(replay, NEEDS_TMP), "--service", "boinc-client"]
    failed = replay.raw(*task)
    assert failed.returncode == 1
    assert "Read-only file system" in failed.stdout
    assert "not imitated: User=boinc" in failed.stdout
    suggested = shlex.split(failed.stdout.splitlines()[1])
    assert suggested[:3] == ["Next:", "boinc-replay", "bisect"]

    found = replay.json(*suggested[2:])
    assert found["culprit"] == ["ProtectSystem=strict"]
    answer = found["service"]
    number = lines.index("ProtectSystem=strict") + 1
    assert [(line["file"], line["line"]) for line in answer["lines"]] == [(str(units[0]), number)]
    assert answer["refused"][0]["path"].startswith("/tmp/app.")
    assert answer["drop_in"]["text"] == "[Service]\nReadWritePaths=-/tmp\n"

    writing = " && ".join(answer["drop_in"]["commands"][:2]).replace("sudo ", "")
    replay.shell("sh", "-c", writing.replace("/etc/systemd/system", "units")).check_returncode()
    assert replay.run(*task).outcome == PASS


def test_an_ordinary_user_gets_the_same_sandbox(unprivileged):
    replay = prepared(unprivileged)
    body = """echo "$HOME $USER $(umask) $(ulimit -n) $(nice) $(id -u)"
        echo private >/tmp/private && echo data >"$HOME/cache" || exit 3
        for path in /home ../../../../boinc; do ! ls $path || exit 4; done
        ! touch /var/file"""
    lines = [*HARDENED, "UMask=027", "LimitNOFILE=99", "Nice=19"]
    seen = output_of(replay, body, *service(replay, *lines), "--out", "run")
    user = replay.popen_options.get("user", os.getuid())
    assert seen == f"{replay.directory}/run/data no-such-user 0027 99 19 {user}\n"
    assert (replay.directory / "run/data/cache").exists()


def test_the_environment_is_the_services_and_its_secrets_stay_out_of_reports(replay):
    secrets = replay.directory / "secrets"
    secrets.write_text("# A comment\nFROM_FILE='hunter two'\nLATER=file\n")
    replay.env.update(OURS="1", LD_LIBRARY_PATH="/ours")
    lines = ['Environment="A=b c" LATER=unit GONE=1', f"EnvironmentFile={secrets}"]
    options = service(replay, *lines, "UnsetEnvironment=GONE")
    body = """test "$FROM_FILE" = "hunter t"wo || exit 3
        echo "$A,$LATER,$GONE,$OURS,$MINE,$LD_LIBRARY_PATH" """
    seen = output_of(replay, body, *options, "--env", "MINE=1", "--out", "run")
    assert seen == "b c,file,,,1,../../projects/project:.:../..\n"
    assert replay.shell("grep", "-rl", "hunter two", "run").stdout == ""


def test_the_real_clients_directory_is_never_writable(replay):
    client, other = replay.directory / "boinc", replay.directory / "other"
    (client / "slots").mkdir()
    other.mkdir()
    lines = [f"ReadWritePaths={client} {client}/slots", f"BindPaths={replay.directory}:{other}"]
    body = (
        f"for folder in {client} {client}/slots {other}/boinc; do ! touch $folder/x || exit; done"
    )
    output_of(replay, body, *service(replay, *lines))
    assert list(client.rglob("x")) == []


def test_a_private_tmp_lasts_over_a_restart_and_the_app_reaches_its_client(replay):
    mark = f"/tmp/{replay.mark}"
    actions = f"init once={mark}:exit=0 write=out:result finish=0"
    report = replay.misbehave(actions, *service(replay, *HARDENED), "--output", "out")
    assert report.outcome == PASS
    assert report["app"]["restarts"] == 1
    assert not Path(mark).exists()


def test_a_signal_a_hang_and_a_tool_are_seen_as_without_it(replay):
    options = service(replay, *HARDENED)
    assert replay.misbehave("raise=11", *options)["cause"] == "crash"
    assert replay.misbehave("exit=139", *options)["cause"] == "exit-status"
    hang = replay.misbehave("init deadlock", *options, "--stall-timeout", "1")
    assert "pthread_mutex_lock" in json.dumps(hang["hang"]).replace("___", "")
    need("strace")
    traced = replay.run(*app(replay, "exit 0"), *options, "--tool", "strace")
    assert traced.outcome == PASS
    assert "execve" in (traced.directory / "tool/strace.log").read_text()


def test_a_tools_report_never_opens_all_of_tmp(replay):
    need("strace")
    task = [*app(replay, "exit 0"), *service(replay, *HARDENED), "--", "strace", "-o"]
    assert replay.run(*task, f"/tmp/{replay.mark}")["cause"] == "usage"
    (replay.directory / "reports").mkdir()
    assert replay.run(*task, "reports/calls").outcome == PASS
    assert (replay.directory / "reports/calls").stat().st_size > 0


def test_the_app_can_open_the_probes_and_their_memory(replay):
    body = 'exec 3<>"$BOINC_REPLAY_LEDGER" 4<"$CUDA_INJECTION64_PATH"; readlink /proc/$$/fd/3'
    options = service(replay, *HARDENED, f"InaccessiblePaths=-{BUILD}")
    assert "boinc-replay-ledger" in output_of(replay, body, *options, "--gpu-trace")


def test_nothing_outlives_a_killed_run(replay):
    options = ["--app", MISBEHAVE, "--cmdline", "daemon=sleep sleep", "--gpu-trace"]
    process = replay.start(*options, *service(replay, *HARDENED))
    replay.pid_of("replay-keeper")
    replay.pid_of("misbehave")
    process.send_signal(signal.SIGKILL)
    process.communicate()
    wait_until(lambda: not replay.processes())


PYTHON = "/usr/bin/python3 -ISc"


@pytest.mark.parametrize(
    "line, body",
    [
        ("MemoryDenyWriteExecute=yes", f"{PYTHON} 'import mmap; mmap.mmap(-1, 1, prot=7)'"),
        ("RestrictAddressFamilies=AF_UNIX", f"{PYTHON} 'import _socket; _socket.socket()'"),
        ("SystemCallFilter=~uname:EPERM", "uname"),
        ("RestrictNamespaces=yes", "unshare --user true"),
        ("NoNewPrivileges=yes", "grep 'NoNewPrivs:.0' /proc/self/status"),
        ("DevicePolicy=strict", "head -c1 /dev/zero"),
        ("PrivateDevices=yes", f"test $(ls /dev | wc -l) = {len(os.listdir('/dev'))}"),
        ("InaccessiblePaths=/etc/group", "cat /etc/group"),
        ("ReadOnlyPaths=/tmp", NEEDS_TMP),
    ],
)
def test_a_line_takes_away_what_it_names(replay, line, body):
    task = [*app(replay, body), *service(replay, line)]
    if replay.shell(replay.directory / "app").returncode:
        skip_unless_in_ci("this host denies it even without a service")
    assert replay.run(*task)["cause"] == "exit-status"
    assert replay.run(*task, "--service-omit", line.split("=")[0]).outcome == PASS


def test_every_line_is_accounted_for(replay):
    lines = ["Nice=18", "Nice=19", "ProcSubset=pid", "PrivateTmp=true #Block X11", "Restart=no"]
    report = replay.run(*app(replay, "exit 0"), *service(replay, *lines, "Environment=KEY=secret"))
    assert treatments(report) == {
        "ExecStart=...": "irrelevant",
        "Nice=18": "replaced",
        "Nice=19": "imitated",
        "ProcSubset=pid": "not-imitated",
        "PrivateTmp=true #Block X11": "invalid",
        "Restart=no": "irrelevant",
        "Environment=KEY=...": "imitated",
    }


def test_without_a_sandbox_there_is_no_run(replay):
    task = app(replay, f"touch {replay.directory}/ran")
    lacking = replay.run(*task, *service(replay, "ReadWritePaths=/no/such/folder"))
    assert "systemd would not start client.service" in lacking["summary"]
    assert replay.run(*task, "--service", "other")["cause"] == "missing-input"
    script(replay.directory / "bwrap", "echo 'bwrap: no namespaces here' >&2; exit 1")
    replay.env["PATH"] = str(replay.directory)
    refused = replay.run(*task, *service(replay))
    assert refused["verdict"] == "error"
    assert "no namespaces here" in refused["summary"]
    assert not (replay.directory / "ran").exists()


def test_a_bug_report_does_not_bring_its_service(replay):
    failed = replay.run(*app(replay, NEEDS_TMP), *service(replay, "ProtectSystem=strict"))
    replay.json("capture", "--wu", failed.directory, "--out", "report")
    again = replay.run("--wu", "report")
    assert "service" not in again
    assert "--service client was not applied" in json.dumps(again["bug_report"])


def test_bisect_opens_only_the_folders_that_are_needed(replay):
    need("strace")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as base:
        for name in ("first", "second", "unneeded"):
            Path(base, name).mkdir()
        body = f"cd {base}; touch unneeded/x; mkdir -p first/$$ && touch second/$$"
        task = app(replay, f"({body}) 2>/dev/null")
        found = replay.json("bisect", *task, *service(replay, f"ReadOnlyPaths={base}"))
    opened = [f"ReadWritePaths=-{base}/{name}" for name in ("first", "second")]
    assert found["service"]["drop_in"]["text"].splitlines() == ["[Service]", *opened]


def test_bisect_opens_no_file_that_its_own_trials_left(replay):
    need("strace")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as base:
        task = app(replay, f"echo >>{base}/lock")
        found = replay.json("bisect", *task, *service(replay, "ProtectSystem=strict"))
    assert found["service"]["drop_in"]["text"] == "[Service]\nReadWritePaths=-/var/tmp\n"


def test_a_mistyped_line_keeps_its_secret(replay):
    lines = ["Enviroment=A=hunter", "Environment B=hunter", "boinccmd hunter --key=hunter"]
    report = replay.run(*app(replay, "exit 0"), *service(replay, *lines))
    assert "Enviroment=..." in treatments(report)
    assert "hunter" not in (report.directory / "report.json").read_text()


def test_a_moved_data_directory_that_the_unit_closes_is_named(replay):
    moved = replay.directory / "boinc"
    task = [*app(replay, "exit 0"), *service(replay, *HARDENED[:1], f"WorkingDirectory={moved}")]
    task += ["--service-add", f"ReadOnlyPaths={replay.directory}"]
    assert f"its working directory {moved}" in replay.raw(*task).stdout
    opened = replay.raw(*task, "--service-add", f"ReadWritePaths={moved}")
    assert opened.returncode == 0
    assert "working directory" not in opened.stdout


def test_a_batch_lists_what_it_does_not_imitate(replay):
    replay.json("capture", "--app", MISBEHAVE, "--cmdline", "init finish=0", "--out", "set/a")
    batch = replay.raw("batch", "set", *service(replay, "PrivateUsers=true"))
    assert batch.returncode == 0
    assert "not imitated: PrivateUsers=true" in batch.stderr


def test_bisect_names_a_variable_that_the_service_lacks(replay):
    replay.env.update(RUSTICL_ENABLE="llvmpipe", POCL_DEBUG="0")
    task = app(replay, 'test "$RUSTICL_ENABLE"')
    found = replay.json("bisect", *task, *service(replay, "ProtectSystem=strict"))
    assert found["culprit"] == ["--service client"]
    assert found["service"]["drop_in"]["text"] == "[Service]\nEnvironment=RUSTICL_ENABLE=llvmpipe\n"


def test_bisect_claims_no_cure_that_it_has_not_seen(replay):
    task = app(replay, 'test "$(umask)" = 0022 -a "$(ulimit -n)" -gt 50')
    found = replay.json("bisect", *task, *service(replay, "UMask=077", "LimitNOFILE=50"))
    assert found["culprit"] in (["UMask=077"], ["LimitNOFILE=50"])
    assert found["service"]["drop_in"] is None


def test_bisect_does_not_blame_a_service_for_a_broken_app(replay):
    found = replay.json("bisect", *app(replay, "exit 3"), *service(replay, *HARDENED))
    assert found["culprit"] == ["app"]
    assert "service" not in found
