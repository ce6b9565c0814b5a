"""--opencl-force, and what explain concludes from it."""
import pytest

from harness import BIN, BUILD, PASS

FAULTY_DRIVER = BUILD / "lib/libfaulty_driver.so"
EVERY_VALUE = "serial blocking-writes blocking-reads full-waits late private-buffers".split()


def task(program, cmdline=""):
    return ["--plain", "--app", BIN / program, "--cmdline", cmdline, "--output", "result.txt"]


def forced(replay, app, *values, driver="pocl"):
    options = [f"--opencl-force={value}" for value in values]
    report = replay.run(*app, "--opencl-driver", driver, "--timeout", 60, *options)
    assert report.outcome == PASS
    return report


def result(replay, app, *values):
    return forced(replay, app, *values).result("result.txt")


@pytest.mark.parametrize("values", [*EVERY_VALUE, " ".join(EVERY_VALUE)])
def test_a_correct_app_that_waits_in_odd_ways_gets_through(replay, values):
    report = forced(replay, task("awkward-host"), "fill=0xab", *values.split())
    assert report.result("result.txt") == "abababab\n"
    for value in values.split():
        assert report["gpu"]["forced"][value]["changed"] > 0
    assert not report.warns("before the work was complete")


def test_a_wait_that_could_deadlock_is_left_out_with_a_warning(replay):
    report = forced(replay, task("awkward-host"), "blocking-writes@1")
    assert report["gpu"]["forced"]["blocking-writes"]["skipped"] == 1
    assert report.warns("had to leave 1 call unchanged")


def test_lateness_shows_each_missing_wait_and_only_the_right_wait_cures_it(replay):
    for case, cure, other in [
        ("reused-write-source", "blocking-writes@1", "blocking-writes@2.."),
        ("unawaited-read", "blocking-reads", "blocking-writes"),
        ("unordered-queues", "blocking-writes", "blocking-reads"),
    ]:
        app = task("kernel-bugs", case)
        meant = result(replay, app, "serial")
        assert result(replay, app, "late", other) != meant, case
        assert result(replay, app, "late", cure) == meant, case


@pytest.mark.parametrize("value", ["soon", "fill", "fill=256", "late@0", "late@3..2", "late=1"])
def test_a_bad_value_is_refused(replay, value):
    report = replay.run(*task("awkward-host"), "--opencl-force", value)
    assert report.outcome == ("error", "usage")
    assert "blocking-writes, blocking-reads" in report["summary"]


def explain(replay, case, fault):
    replay.env["FAULTY_DRIVER"] = fault
    drivers = ["--opencl-driver", FAULTY_DRIVER, "--reference", "pocl"]
    return replay.json("explain", *task("kernel-bugs", case), *drivers)


def test_a_blocking_write_that_returns_early_is_the_drivers_fault(replay):
    found = explain(replay, "chained-writes", "fault=early-return")
    assert (found["blame"], found["kind"]) == ("driver", "host-memory")
    assert found["launch"]["kernel"] == "blend"
    assert "chained_writes" in found["summary"]
    source = replay.directory / found["reproducer"] / "reproduce.c"
    assert replay.shell("cc", source, "-lOpenCL").returncode == 0
    replay.env["OCL_ICD_VENDORS"] = str(FAULTY_DRIVER)
    assert replay.shell("./a.out").returncode == 1
    replay.env["FAULTY_DRIVER"] = "fault=late-transfers"
    assert replay.shell("./a.out").returncode == 0


def test_a_read_that_is_used_too_soon_is_named(replay):
    found = explain(replay, "unawaited-read", "fault=late-transfers")
    assert (found["blame"], found["kind"]) == ("app", "missing-sync")
    assert "read 1 (4,096 bytes, non-blocking)" in found["summary"]
    assert "in unawaited_read" in found["summary"]
