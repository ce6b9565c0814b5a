"""A validator that came with a work unit must be confined.

The validators here try to reach only files, sockets and processes that the test itself has made.
"""
import ctypes
import json
import socket
import subprocess
from xml.sax.saxutils import escape

import pytest
from boinc_files import work_unit
from harness import PASS, script, skip_unless_in_ci

SAME = 'cmp -s "$1" "$2"'


@pytest.fixture(autouse=True)
def landlock():
    if ctypes.CDLL(None).syscall(444, None, 0, 1) < 1:
        skip_unless_in_ci("this kernel has no Landlock")


def unit_with(replay, body, command="./judge {expected} {actual}", actual="1\n"):
    rule = f"<compare><method>validator</method><command>{escape(command)}</command></compare>"
    unit = work_unit(replay.directory / "wu", "write=out:1", "1\n", top=rule)
    script(unit / "judge", body)
    (replay.directory / "out").write_text(actual)
    return unit


def summary(replay, *arguments, status):
    return replay.json("compare", *arguments, status=status)["comparisons"][0]["summary"]


@pytest.mark.parametrize("actual, status", [("1\n", 0), ("2\n", 1)])
def test_a_shell_validator_works_in_its_private_folder(replay, actual, status):
    body = """set -e
        touch mark "$HOME/more"; copy=$(mktemp); cp "$1" "$copy"; sed -i s/x/y/ "$copy"
        sort "$2" | awk '{print}' > sorted; bash -c 'diff <(cat "$0") sorted' "$copy" """
    replay.json("compare", unit_with(replay, body, actual=actual), "out", status=status)
    assert not list((replay.directory / "tmp").iterdir())


@pytest.mark.parametrize("actual, status", [("1.0\n", 0), ("2\n", 1)])
def test_a_python_validator_reads_the_files_that_its_command_names(replay, actual, status):
    unit = unit_with(replay, "", "python3 judge.py --limit=limit.txt {expected} {actual}", actual)
    (unit / "limit.txt").write_text("0.5")
    (unit / "judge.py").write_text(
        "import hashlib, subprocess, sys, tempfile, threading\n"
        "thread = threading.Thread(target=subprocess.run, args=[['true']]); thread.start()\n"
        "tempfile.TemporaryDirectory().cleanup()\n"
        "names = [name.replace('--limit=', '') for name in sys.argv[1:]]\n"
        "limit, a, b = (float(open(name).read()) for name in names)\n"
        "sys.exit(abs(a - b) > limit)\n"
    )
    replay.json("compare", unit, "out", status=status)


def test_a_validator_that_the_user_has_installed_is_found(replay):
    (replay.directory / "home/bin").mkdir()
    script(replay.directory / "home/bin/project-judge", SAME)
    replay.env["PATH"] += f":{replay.directory}/home/bin"
    replay.json("compare", unit_with(replay, "", "project-judge {expected} {actual}"), "out")


ATTEMPTS = {
    "read": "open(HOME + '/mine').read()",
    "read a named file": "open(sys.argv[3]).read()",
    "read through a link": "open(sys.argv[4]).read()",
    "list": "os.listdir(HOME)",
    "write": "open(HOME + '/new', 'w')",
    "write a result": "open(sys.argv[2], 'a')",
    "truncate": "os.truncate(HOME + '/mine', 0)",
    "truncate on opening": "os.open(sys.argv[2], os.O_RDONLY | os.O_TRUNC)",
    "remove": "os.unlink(HOME + '/mine')",
    "link": "os.link(HOME + '/mine', 'here')",
    "chmod": "os.chmod(HOME + '/mine', 0o600)",
    "utime": "os.utime(HOME + '/mine', (1, 1))",
    "tcp": "socket.create_connection(('127.0.0.1', PORT))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', PORT))",
    "unix": "socket.socket(socket.AF_UNIX).connect(NAME)",
    "datagram pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "signal": "os.kill(PID, 0)",
    "limit": "resource.prlimit(PID, resource.RLIMIT_CORE, (0, 0))",
    "another's environment": "open(f'/proc/{PID}/environ').read()",
    "our environment": "os.environ['REPLAY_TEST']",
}


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_what_only_a_trusted_validator_can_do(replay, attempt):
    home = replay.directory / "home"
    (home / "mine").write_text("mine")
    command = f"/usr/bin/python3 judge.py {{expected}} {{actual}} {home}/mine ./link"
    unit = unit_with(replay, "", command)
    (unit / "link").symlink_to(home / "mine")
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(
        type=socket.SOCK_DGRAM
    ) as udp, socket.socket(socket.AF_UNIX) as unix, subprocess.Popen(
        ["cat"], stdin=subprocess.PIPE
    ) as neighbour:
        udp.bind(("127.0.0.1", 0))
        unix.bind("")
        unix.listen()
        port = (udp if attempt == "udp" else tcp).getsockname()[1]
        (unit / "judge.py").write_text(
            "import os, resource, socket, sys\n"
            f"HOME, PORT, NAME, PID = {(str(home), port, unix.getsockname(), neighbour.pid)!r}\n"
            f"try: {ATTEMPTS[attempt]}\n"
            "except (OSError, KeyError): sys.exit('stopped')\n"
        )
        assert '"stopped"' in summary(replay, unit, "out", status=1)
        replay.json("compare", unit, "out", "--trust-validator")


def test_an_open_result_keeps_its_mode_and_time(replay):
    code = "import os, sys; f = os.open(sys.argv[2], 0); os.fchmod(f, 0); os.utime(f, (1, 1))"
    unit = unit_with(replay, "", f'python3 -c "{code}" {{expected}} {{actual}}')
    before = (replay.directory / "out").stat()
    replay.json("compare", unit, "out")
    after = (replay.directory / "out").stat()
    assert (after.st_mode, after.st_mtime_ns) == (before.st_mode, before.st_mtime_ns)


@pytest.mark.parametrize("command", ["run", "batch"])
def test_a_run_confines_it_too(replay, command):
    mark = replay.directory / "mark"
    unit = unit_with(replay, f"touch {mark}; {SAME}")
    arguments = [command, "--plain", *(["--wu"] if command == "run" else []), unit]
    assert replay.raw(*arguments).returncode == 0
    assert not mark.exists()
    assert replay.raw(*arguments, "--trust-validator").returncode == 0
    assert mark.exists()


def test_the_users_own_validator_is_not_confined(replay):
    mark = replay.directory / "mark"
    unit = unit_with(replay, f"touch {mark}")
    rule = {"method": "validator", "command": "wu/judge {expected} {actual}"}
    (replay.directory / "rule.json").write_text(json.dumps(rule))
    assert replay.run("--wu", unit, "--plain", "--rule", "rule.json").outcome == PASS
    assert mark.exists()


def test_a_validator_that_was_refused_its_helper_gives_no_match(replay):
    helper = script(replay.directory / "home/helper", 'cat "$1"')
    unit = unit_with(replay, f'[ "$({helper} "$1")" = "$({helper} "$2")" ]', actual="2\n")
    assert "--trust-validator" in summary(replay, unit, "out", status=125)


@pytest.mark.parametrize("lacks", ["landlock", "seccomp"])
def test_one_that_cannot_be_confined_is_refused(replay, lacks):
    mark = replay.directory / "mark"
    unit = unit_with(replay, f"touch {mark}")
    replay.forbid(lacks)
    assert "--trust-validator" in summary(replay, unit, "out", status=125)
    assert not mark.exists()
    replay.json("compare", unit, "out", "--trust-validator")


def test_the_name_of_a_result_is_not_run_by_a_shell(replay):
    rule = {"method": "validator", "command": 'sh -c "cmp {expected} {actual}"'}
    (replay.directory / "rule.json").write_text(json.dumps(rule))
    name = "a b;touch mark"
    (replay.directory / name).write_text("1")
    replay.json("compare", "--rule", "rule.json", name, name)
    assert not (replay.directory / "mark").exists()
