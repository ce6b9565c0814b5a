"""`play` runs recordings of cuda-bugs on the CUDA emulator and on the faulty driver."""
import pytest
from cuda_rig import EMULATOR
from harness import PASS

DIFFERS = ("fail", "result-differs")
NO_EVIDENCE = ("error", "no-evidence")
USAGE = ("error", "usage")


def play(cuda, *options, driver=EMULATOR):
    return cuda.replay.run("recorded", *cuda.env(driver), *options, command="play")


@pytest.mark.parametrize(
    "case",
    "pointers variables memsets copies huge texture-reference texture-object reset streams "
    "default-stream old-launches new-launches graph".split(),
)
def test_a_recording_plays_on_a_driver_that_does_work_as_late_as_it_may(cuda, case):
    cuda.record(case)
    report = play(cuda, driver=cuda.driver("schedule=lazy leftover=85"))
    assert report.outcome == PASS
    assert report["play"]["outcome"]["differences"] == []


def test_a_wrong_value_is_named_by_its_buffer(cuda):
    cuda.record("integers")
    report = play(cuda, driver=cuda.faulty("fault=bit-flip launch=5"))
    assert report.outcome == DIFFERS
    assert "In the buffer at 0x" in report["summary"]


def test_a_fault_is_laid_to_its_launch(cuda):
    cuda.record("bad-address")
    report = play(cuda, driver=cuda.driver("schedule=lazy"))
    assert report.outcome == ("fail", "gpu-calls-failed")
    assert "CUDA_ERROR_ILLEGAL_ADDRESS (700), as it did for the app" in report["summary"]
    assert report["play"]["launch"] == cuda.bug("bad-address")


def test_another_order_passes_with_a_warning_but_gets_no_checksum(cuda):
    cuda.record("atomic-list")
    report = play(cuda, "--checksums", driver=cuda.driver("order=shuffled"))
    assert report.outcome == PASS
    assert "but for the order of lists" in report["summary"]
    with open(report["play"]["checksums"]) as file:
        assert {line.endswith(" -\n") for line in file.readlines()[2:]} == {True, False}


def test_another_order_proves_nothing_without_ptx(cuda):
    cuda.record("atomic-list-no-ptx")
    report = play(cuda, driver=cuda.driver("order=reverse"))
    assert report.outcome == NO_EVIDENCE
    assert "A kernel has no PTX" in report["summary"]


def test_no_checksums_come_from_a_card_that_gives_other_values(cuda):
    cuda.record("integers")
    driver = cuda.faulty("fault=bit-flip launch=5")
    assert play(cuda, "--checksums", "--out", "played", driver=driver).outcome == DIFFERS
    assert not (cuda.replay.directory / "played/checksums").exists()


def test_a_card_that_cannot_run_the_code_is_not_blamed(cuda):
    cuda.record("no-ptx")
    report = play(cuda, driver=cuda.driver("capability=86 name=Other"))
    assert report.outcome == NO_EVIDENCE
    assert "has no code for this card" in report["summary"]


def test_options_that_do_not_fit_are_refused(cuda):
    cuda.record("integers")
    assert play(cuda, "--checksums", "--launch", "2").outcome == USAGE
    report = play(cuda, "--opencl-driver", EMULATOR / "libcuda.so.1")
    assert report.outcome == USAGE
    assert "CUDA_VISIBLE_DEVICES" in report["summary"]


def test_a_recording_that_is_cut_short_is_no_mistake_in_the_options(cuda):
    entries = cuda.record("integers").directory / "recording/entries"
    entries.write_bytes(entries.read_bytes()[:100])
    for options in ["--checksums"], ["--launch", "2"]:
        report = play(cuda, *options)
        assert report.outcome == NO_EVIDENCE
        assert "cut short or damaged" in report["summary"]
