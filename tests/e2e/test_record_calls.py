"""These tests record the cases of opencl-calls, and check each recording by playing it."""
import json
import os
import subprocess

import pytest
from harness import BIN, BUILD, PASS
from test_gpu_trace import loader_without_layers, need_driver

FAULTY_DRIVER = BUILD / "lib/libfaulty_driver.so"
FLAG_BUFFER, FLAG_LOCAL, FLAG_UNINITIALISED = 8, 16, 32
MEMORY = "one-array maps written-host-pointer uninitialised rectangles open-maps"
ORDER = "learning blocking-write out-of-order threads reentering"
OBJECTS = "arguments churn forked from-binary refused failed-build"


class Recorded:
    def __init__(self, replay, cases, options, driver):
        self.replay, self.driver = replay, driver
        app = ["--plain", "--app", BIN / "opencl-calls", "--cmdline", cases]
        self.report = replay.run(*app, "--opencl-driver", driver, "--record", *options)
        self.facts = self.report["recording"]
        self.entries = json.loads(
            subprocess.check_output([BIN / "list-entries", self.facts["path"]])
        )

    def of_type(self, name):
        return [entry for entry in self.entries if entry["type"] == name]

    def check_play(self, driver=None):
        assert self.report.outcome == PASS
        assert self.facts["unsupported"] == []
        done = self.replay.raw(
            "play", self.facts["path"], "--exact", "--opencl-driver", driver or self.driver
        )
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def record(replay):
    need_driver("pocl")
    replay.env.update(POCL_CACHE_DIR=str(BUILD / "pocl-cache"), RUSTICL_ENABLE="llvmpipe")
    return lambda cases, *options, driver="pocl": Recorded(replay, cases, options, driver)


@pytest.mark.parametrize("driver, layers", [("pocl", True), ("pocl", False), ("rusticl", True)])
def test_correct_calls_play_exactly_and_raise_no_alarm(replay, record, driver, layers):
    need_driver(driver)
    options = [] if layers else [*loader_without_layers(replay), "--gpu-trace"]
    recorded = record(f"{MEMORY} {ORDER} {OBJECTS}", *options, driver=driver)
    recorded.check_play()
    assert recorded.of_type("HOST_CHANGE") == []


def test_every_way_to_learn_of_a_read_gives_its_data_unless_the_memory_is_gone(record):
    recorded = record("learning blocking-write out-of-order unmapped-target")
    reads = [entry["number"] for entry in recorded.of_type("READ")]
    assert recorded.report.outcome == PASS
    assert sorted(entry["refers_to"] for entry in recorded.of_type("READ_BACK")) == reads[:-1]


def test_a_callback_can_enqueue_on_the_only_thread_of_a_driver(record):
    record("reentering", "--env=POCL_MAX_PTHREAD_COUNT=1").check_play()


def test_only_a_buffer_that_is_not_overwritten_at_once_has_its_leftovers(record):
    recorded = record("uninitialised")
    left = [e["object"] for e in recorded.of_type("CONTENTS") if e["flags"] == FLAG_UNINITIALISED]
    assert left == [entry["object"] for entry in recorded.of_type("BUFFER")[-3:-1]]


def test_a_new_buffers_map_is_not_compared_and_an_input_is_no_evidence(replay, record):
    recorded = record("no-results")
    compared = [entry["refers_to"] for entry in recorded.of_type("READ_BACK")]
    assert compared == [recorded.of_type("READ")[0]["number"]]
    played = replay.run(recorded.facts["path"], "--opencl-driver=pocl", command="play")
    assert played.outcome == ("error", "no-evidence")
    assert "Nothing that a kernel made" in played["summary"]


def test_a_change_to_the_source_of_a_write_is_noted(record):
    recorded = record("reused-source")
    changes = [(e["refers_to"], e["offset"]) for e in recorded.of_type("HOST_CHANGE")]
    assert changes == [(recorded.of_type("WRITE")[0]["number"], 20)]


def test_changes_to_unmapped_host_memory_are_noted_and_played(record):
    recorded = record("changed-host-pointer")
    assert [entry["offset"] for entry in recorded.of_type("HOST_CHANGE")] == [8, 12]
    recorded.check_play()


@pytest.mark.parametrize(
    "fault, case", [("late-transfers", "reused-write-source"), ("early-return", "chained-writes")]
)
def test_recording_does_not_cure_a_fault_of_the_live_app(replay, record, fault, case):
    def run(habit):
        replay.env["FAULTY_DRIVER"] = f"fault={habit}"
        app = ["--plain", "--app", BIN / "kernel-bugs", "--cmdline", f"{case} 1"]
        return replay.run(*app, "--output=result.txt", "--opencl-driver", FAULTY_DRIVER, "--record")

    right, wrong = run("early-transfers"), run(fault)
    assert wrong.result("result.txt") != right.result("result.txt")
    entries = subprocess.check_output([BIN / "list-entries", wrong["recording"]["path"]], text=True)
    assert "HOST_CHANGE" in entries


def test_a_number_that_equals_a_handle_is_no_buffer(record):
    flags = [entry["flags"] for entry in record("arguments").of_type("ARGUMENT")]
    assert flags[6:10] == [FLAG_BUFFER, 0, FLAG_BUFFER, FLAG_LOCAL]


def test_a_killed_app_leaves_all_its_calls_and_nothing_needless(record):
    recorded = record("failed-build found-extension same-arguments killed")
    assert "planted" in recorded.of_type("FAILED")[0]["text"]
    assert recorded.facts["launches"] == 10
    assert recorded.facts["unsupported"] == []
    assert len(recorded.of_type("ARGUMENT")) == 4


def test_the_objects_of_a_process_are_released_once_it_has_gone_and_not_before(record):
    recorded = record("refused second-process maps replaced")
    last = recorded.of_type("PROCESS")[2]["number"]
    earlier = [entry for entry in recorded.entries[:last] if not entry["status"]]
    makers = ("CONTEXT", "QUEUE", "SOURCE", "KERNEL", "BUFFER")
    made = [entry["object"] for entry in earlier if entry["type"] in makers]
    assert sorted(entry["object"] for entry in earlier if entry["type"] == "RELEASE") == made
    recorded.check_play()


def test_a_rectangular_transfer_that_crashes_is_recorded(record):
    recorded = record("crashing-rectangle")
    assert recorded.report.outcome == ("fail", "crash")
    assert [entry["offset"] for entry in recorded.of_type("READ")] == [0, 16, 32]


def test_a_refused_call_is_recorded_even_if_it_cannot_be_played(replay, record):
    recorded = record("refused-rectangles refused")
    named = [entry["text"] for entry in recorded.of_type("FAILED") if not entry["refers_to"]]
    assert named[0] == "clEnqueueWriteBufferRect"
    assert "clSetKernelArg" in named
    assert [entry["status"] for entry in recorded.of_type("WRITE")[:2]] == [-59, -59]
    played = replay.run(recorded.facts["path"], "--exact", "--opencl-driver=pocl", command="play")
    assert played.outcome == PASS
    assert "clSetKernelArg gave the app the error -48" in " ".join(played["warnings"])


def test_what_is_left_out_is_named_once_and_the_app_goes_on(record):
    recorded = record("left-out called-extension")
    assert recorded.report.outcome == PASS
    assert not recorded.facts["complete"]
    assert [entry["text"].split("(")[1] for entry in recorded.of_type("UNSUPPORTED")] == [
        "clCreateSubBuffer)",
        "clSVMAlloc)",
        "clCreateUserEvent)",
        "clSetContentSizeBufferPoCL)",
    ]


def test_a_window_holds_nothing_of_the_work_before_it(record):
    short = record("churn open-maps", "--record-from=101")
    long = record("churn churn churn open-maps", "--record-from=301")
    assert (long.facts["first_launch"], long.facts["launches"]) == (301, 1)
    assert len(long.entries) == len(short.entries) + 4  # Each churn leaves one buffer, with data.
    long.check_play()


def test_a_window_can_begin_among_several_threads(record):
    recorded = record("threads", "--record-from=300")
    assert recorded.facts["launches"] == 301
    recorded.check_play()


def test_a_window_keeps_the_source_behind_a_binary(record):
    need_driver("rusticl")
    record("from-binary maps", "--record-from=2").check_play("rusticl")


def record_source(replay, record, source, files):
    for name, text in files.items():
        path = replay.directory / "headers" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    options = f'-I {replay.directory}/headers -DGIVEN="given.h"'
    return record("given-source maps", f"--env=SOURCE={source}", f"--env=OPTIONS={options}")


def test_included_files_are_found_as_the_compiler_finds_them(replay, record):
    source = '#define NAME <named.h>\n#include NAME\n/* */ # include "sub/\\\na.h"\n'
    source += '// #include "comment.h"\n#if 0\n#include "absent.h"\n#include GIVEN\n#endif\n'
    files = {
        "sub/a.h": '#include "b.h"\n#include "../c.h"\n',
        "c.h": '#ifndef C\n#define C\n#include "c.h"\n#endif\n',
        **dict.fromkeys(["sub/b.h", "named.h", "given.h"], "\n"),
    }
    recorded = record_source(replay, record, source, {**files, "comment.h": "\n"})
    assert {entry["text"] for entry in recorded.of_type("INCLUDE")} == set(files)
    (replay.directory / "headers").rename(replay.directory / "gone")
    recorded.check_play()


def test_an_include_that_cannot_be_followed_is_named(replay, record):
    (replay.directory / "headers").mkdir()
    os.mkfifo(replay.directory / "headers/pipe")
    recorded = record_source(replay, record, '#if 0\n#include "pipe"\n#endif\n', {})
    assert recorded.of_type("INCLUDE") == []
    assert recorded.facts["unsupported"][0].startswith("#include pipe, which is not")
