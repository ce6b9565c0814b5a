"""The tests of CUDA mean something only if the fakes show each bug, and no others."""
import pytest
from cuda_rig import OLD_EMULATOR
from harness import BIN


def cases(cuda, title):
    lines = cuda.bare("").stderr.splitlines()
    return [case for line in lines if line.startswith(title) for case in line.split(":")[1].split()]


def test_correct_cases_pass_in_the_least_kind_order(cuda):
    driver = cuda.driver("schedule=lazy order=shuffled")
    statuses = {case: cuda.bare(case, driver).returncode for case in cases(cuda, "Correct")}
    assert set(statuses.values()) == {0}, statuses


def test_each_bug_shows(cuda):
    driver = cuda.driver("schedule=lazy leftover=90")
    bugs = set(cases(cuda, "Cases with a bug")) - {"hang"}
    statuses = {case: cuda.bare(case, driver).returncode for case in bugs}
    assert set(statuses.values()) == {1}, statuses


def test_an_eager_schedule_hides_missing_waits(cuda):
    hidden = ["missing-wait", "unawaited-read", "reused-source"]
    assert [cuda.bare(case).returncode for case in hidden] == [0, 0, 0]


def test_the_old_driver_lacks_libraries(cuda):
    assert cuda.bare("old-runtime", OLD_EMULATOR).returncode == 0
    assert "cuLibraryLoadData failed" in cuda.bare("library", OLD_EMULATOR).stderr


@pytest.mark.parametrize(
    "case, settings, launch, complaint",
    [
        ("integers", "fault=bit-flip launch=9", 9, "the result is wrong"),
        ("per-thread", "fault=bit-flip launch=9", 9, "the result is wrong"),
        ("library", "fault=bad-address launch=9", 9, "CUDA_ERROR_ILLEGAL_ADDRESS"),
        ("streams 3", "fault=ignored-wait", 29, "the result is wrong"),
    ],
)
def test_a_planted_fault_strikes_once(cuda, case, settings, launch, complaint):
    driver = cuda.faulty(settings, "schedule=lazy")
    assert complaint in cuda.bare(case, driver).stderr
    assert [fault["index"] for fault in cuda.faults(driver)] == [launch]


@pytest.mark.parametrize(
    "options, case, words",
    [
        ("--tool memcheck", "write-past-end", "ERROR SUMMARY: 0 errors"),
        ("--padding 512", "write-past-end", "is 1 bytes after the nearest allocation"),
        ("--tool initcheck", "uninitialised", "Uninitialized __global__ memory read of size 4"),
        ("--tool racecheck", "shared-race", "Race reported between Write access"),
        ("--tool racecheck", "shared-memory", "0 hazards displayed"),
    ],
)
def test_the_sanitizer_finds_what_the_real_one_does(cuda, options, case, words):
    cuda.install_sanitizer()
    command = ["compute-sanitizer", *options.split(), BIN / "cuda-bugs", case]
    assert words in cuda.run(command).stdout
