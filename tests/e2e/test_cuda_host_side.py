"""--cuda-force, and what explain concludes from it."""
import pytest

from harness import PASS

FAILED = ("fail", "exit-status")
IGNORED_EVENT = "fault=ignored-wait"


def forced(replay, cuda, case, *values, driver=None):
    task = cuda.task(case, driver) if driver else cuda.task(case)
    return replay.run(*task, *[f"--cuda-force={value}" for value in values])


@pytest.mark.parametrize(
    "case, cure, other",
    [
        ("missing-wait", "serial", "blocking-reads"),
        ("unawaited-read", "blocking-reads", "blocking-writes"),
        ("reused-source", "blocking-writes", "blocking-reads"),
    ],
)
def test_lateness_shows_each_missing_wait_and_the_right_wait_cures_it(
    replay, cuda, case, cure, other
):
    lazy = cuda.driver("schedule=lazy")
    assert forced(replay, cuda, case, "late", other, driver=lazy).outcome == FAILED
    assert forced(replay, cuda, case, "late", cure, driver=lazy).outcome == PASS


@pytest.mark.parametrize("case", ["streams", "default-stream", "graph"])
def test_a_correct_app_gets_through_and_the_driver_keeps_its_waits(replay, cuda, case):
    values = ["late", "full-waits", "fill=0xab", "blocking-reads"]
    report = forced(replay, cuda, case, *values, driver=cuda.driver("schedule=lazy"))
    assert report.outcome == PASS
    assert report["gpu"]["forced"]["late"]["changed"] > 0
    assert not report.warns("before the work was complete")
    assert not report.warns("had to leave")
    assert not report.warns("no probe was loaded")


@pytest.mark.parametrize(
    "case, fault", [("streams", IGNORED_EVENT), ("awaited-read", "fault=early-return")]
)
def test_full_waits_notice_and_mend_a_wait_that_is_not_kept(replay, cuda, case, fault):
    driver = cuda.faulty(fault, "schedule=lazy")
    report = forced(replay, cuda, case, "full-waits", "late", driver=driver)
    assert report.outcome == PASS
    assert report.warns("the CUDA driver returned from 1 wait before the work was complete")


def test_one_stream_without_pinned_copies_is_never_held_back(replay, cuda):
    late = forced(replay, cuda, "atomic-list", "late")["gpu"]["forced"]["late"]
    assert late["calls"] > 30
    assert late["changed"] == 0


def test_a_wait_that_would_deadlock_is_given_up_with_a_warning(replay, cuda):
    report = forced(replay, cuda, "stream-waits-for-host", "serial")
    assert report.outcome == PASS
    assert report.warns("--cuda-force serial had to leave 3 calls unchanged")


@pytest.mark.parametrize("other", ["--cuda-force=private-buffers", "--opencl-force=serial"])
def test_a_value_for_opencl_is_refused(replay, cuda, other):
    report = replay.run(*cuda.task("streams"), "--cuda-force=late", other)
    assert report.outcome == ("error", "usage")


def explain(replay, cuda, case, driver, *options, status=0):
    return replay.json("explain", *cuda.task(case, driver), *options, status=status)


def run_count(replay, found):
    return len(list((replay.directory / found["directory"]).glob("suspect_*")))


@pytest.mark.parametrize(
    "case, schedule, kind, words",
    [
        (
            "unawaited-read 2 unchecked",
            "lazy",
            "missing-sync",
            "does not wait for copy 2 from the card",
        ),
        ("source-of-other-stream", "eager", "host-memory", "is still being copied to the card"),
        ("wait-among-hazards 3", "lazy", "missing-sync", "and 2 later commands"),
    ],
)
def test_a_missing_wait_is_the_apps_fault(replay, cuda, case, schedule, kind, words):
    found = explain(replay, cuda, case, cuda.driver(f"schedule={schedule}"))
    assert (found["blame"], found["kind"]) == ("app", kind)
    assert found["launch"] == cuda.bug(case)
    assert words in found["summary"]
    assert "--cuda-force" not in found["summary"]
    assert found["reproducer"] is None


@pytest.mark.parametrize("case, runs", [("event-beside-hazard", 2), ("atomic-list", 1)])
def test_a_correct_app_is_cleared_in_few_runs(replay, cuda, case, runs):
    found = explain(replay, cuda, case, cuda.driver("schedule=lazy"), status=1)
    assert (found["blame"], found["kind"]) == (None, None)
    assert run_count(replay, found) == runs


def test_the_order_of_atomics_in_two_streams_is_no_fault(replay, cuda):
    found = explain(replay, cuda, "list-of-two-streams", cuda.driver(""), status=1)
    assert (found["blame"], found["kind"]) == (None, None)
    assert "order of atomics" in [each["name"] for each in found["experiments"]]


def test_a_harmless_hazard_beside_an_ignored_event_does_not_blame_the_app(replay, cuda):
    driver = cuda.faulty(IGNORED_EVENT, "schedule=lazy")
    found = explain(replay, cuda, "event-beside-hazard", driver, status=1)
    assert (found["blame"], found["kind"]) == (None, "missing-sync")
    assert found["launch"]["kernel"] == "produce"
    assert "speaks against the driver" in found["summary"]


def test_an_ignored_event_is_the_drivers_fault_if_another_driver_keeps_it(replay, cuda):
    driver, reference = cuda.faulty(IGNORED_EVENT, "schedule=lazy"), cuda.driver("schedule=lazy")
    found = explain(replay, cuda, "streams", driver, "--reference", reference)
    assert (found["blame"], found["kind"]) == ("driver", "missing-sync")
    assert found["launch"] == cuda.faults(driver)[0]


def test_a_read_behind_a_wait_that_returns_early_does_not_blame_the_app(replay, cuda):
    driver = cuda.faulty("fault=early-return kernel=produce", "schedule=lazy")
    found = explain(replay, cuda, "awaited-read", driver, status=1)
    assert (found["blame"], found["kind"]) == (None, "missing-sync")
    assert "speaks against the driver" in found["summary"]
