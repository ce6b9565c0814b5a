"""These tests record CUDA apps on the emulator, and check the entries of each recording."""
import glob
import json
import struct
import subprocess

import pytest
from cuda_rig import EMULATOR, MODULES, OLD_EMULATOR
from harness import BIN, BUILD, PASS, ROOT

CUDA_CALLS = ROOT / "tests/helpers/cuda_calls/cuda_calls.py"
ODD_DRIVER = BUILD / "cuda-calls"
STAND_IN = BUILD / "lib/boinc-replay/cuda/libcuda.so.1"
BLOCKING, UNINITIALISED, CACHE_CONFIG = 1, 32, 0x10000
VARIABLES = ["_ZZ8count_upE5calls", "hidden", "parts", "total", "total_pointer", "weights"]


class Recorded:
    def __init__(self, replay, report):
        assert report["recording"]["path"], report["recording"]["reason"]
        self.replay, self.report, self.facts = replay, report, report["recording"]
        self.entries = json.loads(
            subprocess.check_output([BIN / "list-entries", self.facts["path"]])
        )

    def of_type(self, *names):
        return [entry for entry in self.entries if entry["type"] in names]

    def fields(self, name, *keys):
        rows = [tuple(entry[key] for key in keys) for entry in self.of_type(name)]
        return rows if len(keys) > 1 else [row[0] for row in rows]

    def order(self, *names):
        return " ".join(entry["type"] for entry in self.of_type(*names))

    def check_play(self):
        assert self.report.outcome == PASS
        assert self.facts["unsupported"] == []
        self.replay.env.update(LD_LIBRARY_PATH=str(EMULATOR), CUDA_EMULATOR="schedule=lazy")
        done = self.replay.raw("play", self.facts["path"], "--exact")
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def record(replay, cuda):
    """The lazy schedule works only when it is waited for, so data that is taken early is wrong."""

    def run(cases, *options, settings="schedule=lazy", driver=EMULATOR):
        app = ["--plain", "--app", CUDA_CALLS, "--cmdline", f"{MODULES} {cases}"]
        variables = [*cuda.env(driver), "--env", f"CUDA_EMULATOR={settings}"]
        return Recorded(replay, replay.run(*app, *variables, "--record", *options))

    return run


def run_odd_app(replay, cuda, *options, app="odd-cuda-app"):
    return replay.run("--plain", "--app", BIN / app, *cuda.env(ODD_DRIVER), "--record", *options)


@pytest.mark.parametrize("driver", [EMULATOR, OLD_EMULATOR], ids=["cuda-13", "cuda-11"])
def test_used_modules_are_sent_with_their_variables_and_changed_values(record, driver):
    recorded = record("modules", driver=driver)
    sizes = [(MODULES / f"kernels.{kind}").stat().st_size for kind in ("cubin", "ptx", "fatbin")]
    assert recorded.fields("BINARY", "data_size") == [sizes[0], sizes[1] + 1, sizes[2]]
    first = recorded.fields("BINARY", "object")[0]
    buffers = recorded.fields("BUFFER", "other", "text")
    assert sorted(name for module, name in buffers if module == first) == VARIABLES
    assert recorded.fields("KERNEL", "text") == ["scramble"] * 3
    assert recorded.fields("SETTING", "index", "size") == [(0, 4096)] + [(CACHE_CONFIG, 2)] * 3
    assert recorded.fields("ARGUMENT", "index", "offset") == [(0, 0), (1, 8), (1, 8)] * 3
    assert (
        recorded.fields("LAUNCH", "global", "local", "list") == [([64, 1, 1], [32, 1, 1], [])] * 9
    )
    assert recorded.fields("CONTEXT", "index") == [90]
    recorded.check_play()


def test_an_old_launch_takes_what_was_set_in_its_function(record):
    recorded = record("old-launch")
    assert recorded.fields("ARGUMENT", "data")[1] == struct.pack("f", 2.5).hex()
    assert recorded.fields("LAUNCH", "global", "local", "size") == [([32, 2, 1], [16, 1, 1], 128)]


def test_the_order_of_the_default_stream_is_spelled_out(record):
    recorded = record("default-streams")
    numbers, queues = recorded.fields("LAUNCH", "number"), recorded.fields("LAUNCH", "parent")
    assert [queues.index(queue) for queue in queues] == [0, 1, 1, 3, 0, 0, 6]
    lists = [[numbers.index(item) for item in items] for items in recorded.fields("LAUNCH", "list")]
    assert lists == [[], [0], [], [], [2], [], [5]]
    free = recorded.of_type("WAIT")[-1]
    assert (free["parent"], free["list"]) == (queues[0], [numbers[2], numbers[3], numbers[6]])
    assert recorded.order("WAIT", "RELEASE") == "WAIT WAIT RELEASE RELEASE"
    assert recorded.fields("READ", "list") == [[]]
    recorded.check_play()


def test_a_read_is_taken_when_the_app_can_first_know_of_its_end(record):
    recorded = record("chained-read passed-on small-write host-function")
    assert [data[:4] for data in recorded.fields("READ_BACK", "data")][:6] == [
        byte * 2 for byte in ("07", "07", "08", "08", "09", "04")
    ]
    assert recorded.fields("READ", "flags")[:2] == [0, BLOCKING]
    assert recorded.fields("BARRIER", "list")[0][-1] == recorded.fields("MARKER", "number")[0]
    assert recorded.fields("WRITE", "data")[0] == "08" * 256
    assert recorded.of_type("FAILED", "HOST_CHANGE") == []
    recorded.check_play()


def test_only_a_source_that_is_changed_too_early_is_noted(record):
    recorded = record("changed-source")
    second = recorded.fields("WRITE", "number")[1]
    assert recorded.fields("HOST_CHANGE", "refers_to", "offset") == [(second, 21)]


def test_pitched_memory_goes_row_by_row(record):
    recorded = record("rows")
    pitch = recorded.fields("BUFFER", "size")[0] // 3
    fills = [(row * pitch, 16, "3412") for row in range(3)]
    assert recorded.fields("FILL", "offset", "size", "data") == fills
    writes = [(pitch + 2, "0b0c0d0e", 0), (2 * pitch + 2, "15161718", BLOCKING)]
    assert recorded.fields("WRITE", "offset", "data", "flags") == writes
    recorded.check_play()


def test_leftovers_are_read_before_the_first_write_and_without_their_zeros(record):
    recorded = record("leftovers")
    parts = [(4096, 8192, UNINITIALISED), (5 * 4096, 100, UNINITIALISED)]
    assert recorded.fields("PART", "offset", "data_size", "flags") == parts
    assert recorded.order("PART", "WRITE", "LAUNCH") == "PART PART WRITE LAUNCH"
    recorded.check_play()


def test_threads_and_a_fork_keep_the_drivers_order(record):
    recorded = record("threads forked", settings="schedule=eager")
    assert recorded.facts["launches"] == 180
    assert recorded.order("PROCESS", "RELEASE", "FAILED") == "PROCESS"
    recorded.check_play()


def test_refused_calls_leave_the_recording_complete(record):
    recorded = record("refused")
    launch = recorded.fields("LAUNCH", "number")[0]
    failures = [(0, "cuMemFree_v2"), (0, "cuMemcpyHtoD_v2"), (launch, "")]
    assert recorded.fields("FAILED", "refers_to", "text") == failures
    assert recorded.facts["complete"]


def test_a_sticky_error_is_the_last_that_is_recorded(record):
    recorded = record("sticky")
    assert [entry["type"] for entry in recorded.entries[-4:]] == ["LAUNCH", "WAIT", "FAILED", "END"]
    assert recorded.entries[-3]["status"] == 700
    assert recorded.facts["launches"] == 1


def test_what_cannot_be_recorded_is_named(record):
    recorded = record("stale-pointer host-function-fills second-device", settings="devices=2")
    assert recorded.fields("UNSUPPORTED", "text") == [
        "host memory that kernels can reach",
        "a copy whose source a host function may have changed",
        "more than one device",
    ]
    assert recorded.order("LAUNCH", "UNSUPPORTED", "HOST_CHANGE").startswith("LAUNCH UNSUPPORTED")
    assert recorded.of_type("HOST_CHANGE") == []


def record_unseen(record, *names):
    wrappers = " ".join(f"{ODD_DRIVER}/{name}.so" for name in names)
    return record("unseen-module", "--env", f"WRAPPERS={wrappers}", driver=OLD_EMULATOR)


def test_a_kernel_that_is_asked_later_decides_between_images(record):
    recorded = record_unseen(record, "rival", "linked")
    assert recorded.fields("BINARY", "data_size") == [(MODULES / "kernels.fatbin").stat().st_size]
    assert struct.pack("8I", *range(1, 9)).hex() in recorded.fields("PART", "data")
    recorded.check_play()


@pytest.mark.parametrize(
    "names, words",
    [
        (["linked", "twin"], "that more than one image in the app could be"),
        (["rival"], "which its module's image lacks"),
        ([], "whose image was not found in the app"),
    ],
)
def test_the_image_of_an_unseen_module_is_never_guessed(record, names, words):
    [text] = record_unseen(record, *names).facts["unsupported"]
    assert text.endswith(words)


@pytest.mark.parametrize("case", ["pointers", "texture-reference", "texture-object", "old-runtime"])
def test_a_window_begins_with_all_that_its_launches_need(replay, cuda, case):
    last = cuda.launch_count(case)
    recorded = Recorded(replay, cuda.record(case, "--record-from", "24"))
    assert (recorded.facts["first_launch"], recorded.facts["last_launch"]) == (24, last)
    assert recorded.order("WINDOW", "PART", "LAUNCH").startswith("WINDOW PART")
    recorded.check_play()


def test_a_captured_graph_is_recorded_when_it_is_launched(replay, cuda):
    recorded = Recorded(replay, cuda.record("graph"))
    assert recorded.facts["launches"] == cuda.launch_count("graph")
    recorded.check_play()


def test_a_reset_releases_the_objects_of_its_context(replay, cuda):
    recorded = Recorded(replay, cuda.record("reset"))
    second = recorded.of_type("CONTEXT")[1]
    earlier = [entry for entry in recorded.entries if entry["number"] < second["number"]]
    released = [entry["object"] for entry in earlier if entry["type"] == "RELEASE"]
    assert sorted(released) == list(range(1, second["object"]))
    assert recorded.of_type("FAILED") == []


def test_a_graph_follows_its_edges_children_and_changes(replay, cuda):
    recorded = Recorded(replay, run_odd_app(replay, cuda))
    values = [int(data, 16) for data in recorded.fields("FILL", "data")]
    assert values == [13, 33, 32, 31, 11] + [33, 32, 31, 99] + [23, 22, 21]
    assert recorded.facts["unsupported"] == [
        "a graph that was changed in a way that cannot be followed (cuGraphLaunch)"
    ]


@pytest.mark.parametrize(
    "case, is_complete",
    [("unused-flag", True), ("flag-in-table", False), ("flag-in-rows", False), ("mapped", False)],
)
def test_mapped_memory_is_harmless_only_as_a_flag_that_no_kernel_gets(cuda, case, is_complete):
    assert cuda.record(case)["recording"]["complete"] == is_complete


def test_a_flag_that_a_kernel_gets_before_the_window_makes_the_recording_incomplete(cuda):
    last = cuda.record("flag-as-argument")["recording"]["launches"]
    report = cuda.record("flag-as-argument", "--record-from", str(last - 1), out="window")
    assert not report["recording"]["complete"]


def test_any_call_is_passed_on_and_named_once_if_it_succeeds(replay, cuda):
    report = run_odd_app(replay, cuda, "--cmdline=rare")
    assert report.outcome == PASS
    assert Recorded(replay, report).fields("UNSUPPORTED", "text") == [
        "arrays, surfaces and tensor maps (cuTensorMapEncodeIm2colWide)",
        "memory or events shared between processes (cuIpcOpenMemHandle_v2)",
        "a function that is newer than boinc-replay (cuFutureCommand)",
    ]


def test_an_app_with_an_rpath_runs_and_is_told_why_nothing_was_recorded(replay, cuda):
    report = run_odd_app(replay, cuda, app="odd-cuda-app-rpath")
    assert report.outcome == PASS
    assert report["recording"]["path"] is None
    assert "RPATH" in report["recording"]["reason"]


def test_the_recording_goes_on_through_a_wrapper_and_a_second_process(replay, cuda):
    script = replay.directory / "twice"
    script.write_text(f"#!/bin/sh\n{cuda.app} integers && exec {cuda.app} pointers\n")
    script.chmod(0o755)
    cuda.install()
    recorded = Recorded(replay, replay.run("--plain", "--app", script, "--record"))
    assert recorded.fields("PROCESS", "text") == ["CUDA", "CUDA"]
    recorded.check_play()


def exported_names(library):
    lines = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return {line.split()[-1] for line in lines.splitlines()}


def test_the_stand_in_exports_the_drivers_names_and_nothing_of_its_libraries():
    stubs = [EMULATOR / "libcuda.so.1", *glob.glob("/usr/local/cuda/lib64/stubs/libcuda.so")]
    wanted = {name for stub in stubs for name in exported_names(stub) if name.startswith("cu")}
    names = exported_names(STAND_IN)
    assert wanted - names == set()
    assert {name for name in names if not name.startswith("cu")} == {"boinc_replay_is_calling"}
