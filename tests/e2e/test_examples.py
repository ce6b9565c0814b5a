"""These tests run the commands that the manual shows, after making the files that they name."""
import re
import shlex
import shutil
import signal

import pytest
from boinc_files import DataDirectory, work_unit
from harness import BIN, BUILD, MISBEHAVE, ROOT, need, private_network, script, wait_until

COPY = "init copy=in:out finish=0"
# This mock of `rcprof -t -O` writes both its reports, and runs the app where -w says.
RCPROF = """while [ "${1#-}" != "$1" ]; do
        case $1 in -o) out=$2; shift;; -w) cd "$2"; shift;; -e) export "$2"; shift;; esac; shift
    done
    "$@"; printf 'titles\\nrow\\n' | tee "$out" >"${out%.*}.occupancy" """
# An example that holds one of these texts may end with these statuses. Any other must end with 0.
STATUSES = {
    "-- rcprof": {1},  # Nothing is wrong with this task, so bisect finds nothing.
    "-- ncu": {1},
    "POCL_EXTRA_BUILD_FLAGS": {1},
    "--wu brp4-rusticl.tar.gz": {1},  # The reported failure comes back.
    "--max-slowdown": {0, 1},  # The outcome depends on the host's load.
    "--watch": {0, 130},  # Ctrl-C may come while the first task is being saved.
}
# On these pages TASK_NAME is an OpenCL task.
OPENCL_PAGES = {"explain", "recording", "host-faults"}
OPENCL_TASK = shlex.join(
    [
        "--plain",
        "--app",
        str(BIN / "kernel-bugs"),
        "--cmdline",
        "integers",
        "--output",
        "result.txt",
    ]
)


def examples(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S)
    return [line for line in "".join(blocks).splitlines() if line.startswith("boinc-replay ")]


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if examples(page)]


def make_example_files(replay, page):
    here = replay.directory
    shutil.rmtree(here / "boinc")
    data = DataDirectory(here / "boinc", app="einstein_like").add_task("TASK_NAME", COPY)
    for name in ("old", "new", "newer", "new-build", "linux-build", "v1", "v2"):
        shutil.copy(MISBEHAVE, here / name)
    script(here / "v3", "exit 1")
    for name in ("cpu.cand", "opencl.cand", "before.cand", "after.cand"):
        (here / name).write_text("1 2 3\n")
    script(here / "my-tracer", 'echo traced >"$2"; shift 2; exec "$@"')
    script(here / "rcprof", RCPROF)
    replay.fake("ncu")
    replay.env["PATH"] = f"{here}:{replay.env['PATH']}"
    if page.stem == "batch":
        work_unit(here / "test-set/one", COPY)
    if page.stem == "comparing":
        replay.run("--wu", "TASK_NAME", "--out", "earlier-run")
    if page.stem == "bug-reports":
        replay.misbehave("init _exit=3", "--out", "run")
    if page.stem == "explain":
        (here / "old.icd").write_text("libpocl.so.2\n")
        (here / "new.icd").write_text(f"{BUILD}/lib/libfaulty_driver.so\n")
        replay.env["FAULTY_DRIVER"] = "fault=bit-flip launch=7"
    if page.stem == "recording":
        (here / "new.icd").write_text("libpocl.so.2\n")
    if page.stem == "wine":
        zip_windows_client(replay, data)
    return data


def zip_windows_client(replay, data):
    need("wine")
    replay.prefix = private_network()
    replay.env["XDG_CACHE_HOME"] = str(BUILD / "wine-cache")
    shutil.copy(BIN / "standin.exe", data.project / "program_1.00")
    data.body = data.described("program_1.00", "<executable/>") + data.body.split("\n", 1)[1]
    shutil.make_archive(replay.directory / "BOINC", "zip", data.write().path)


def run_example(replay, words):
    if words[0] == "check":  # The app must have run, as it would under a profiler's GUI.
        slot = replay.directory / words[1] / "data/slots/0"
        replay.shell("env", "-C", slot, MISBEHAVE, *COPY.split())
    process = replay.start(*words)
    if "--watch" in words:
        wait_until(lambda: "SigBlk:\t" + 16 * "0" not in open(f"/proc/{process.pid}/status").read())
        process.send_signal(signal.SIGINT)
    return replay.finish(process)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples(replay, page):
    data = make_example_files(replay, page)
    for line in examples(page):
        for tool in {"nsys", "oclgrind", "valgrind"} & set(line.split()):
            need(tool)
        if page.stem in OPENCL_PAGES:
            line = line.replace("--wu TASK_NAME", OPENCL_TASK)
        words = shlex.split(line, comments=True)[1:]
        words = [data.project / "TASK_NAME.dat" if word == "FILE" else word for word in words]
        done = run_example(replay, words)
        allowed = next((value for text, value in STATUSES.items() if text in line), {0})
        assert done.returncode in allowed, f"{line}\n{done.stdout}{done.stderr}"


def test_the_examples_are_found():
    assert sum(len(examples(page)) for page in PAGES) > 20
