"""`explain` meets each kind of fault in CUDA, planted in the driver or in a case of cuda-bugs."""
import pytest
from cuda_rig import EMULATOR
from harness import script


def explain(cuda, case, driver=EMULATOR, *options, status=0):
    return cuda.replay.json("explain", *cuda.task(case, driver), *options, status=status)


def explain_recording(cuda, driver, *options, status=0):
    return cuda.replay.json("explain", "recorded", *cuda.env(driver), *options, status=status)


def outcomes(answer, name):
    return [each["outcome"] for each in answer["experiments"] if each["name"] == name]


@pytest.fixture
def refusing_sanitizer(cuda):
    """This takes the place of any that the host has, and refuses as NVIDIA's does."""
    tools = cuda.replay.directory / "tools"
    tools.mkdir()
    script(tools / "compute-sanitizer", "echo '========= Error: Device not supported.'")
    cuda.replay.env["PATH"] = f"{tools}:{cuda.replay.env['PATH']}"


@pytest.mark.parametrize(
    "case, settings, kind",
    [
        ("bad-address", "", "out-of-bounds"),
        ("read-past-end", "", "out-of-bounds"),
        ("overrun-then-fault", "", "out-of-bounds"),
        ("shared-race", "order=shuffled", "race"),
        ("global-race", "order=shuffled devices=2", "race"),
        ("huge-block", "", "api-error"),
    ],
)
def test_a_bug_of_the_app_gets_its_launch(cuda, case, settings, kind):
    cuda.install_sanitizer()
    driver = cuda.driver(settings)
    cuda.record(case, driver=driver)
    answer = explain_recording(cuda, driver)
    assert (answer["blame"], answer["kind"]) == ("app", kind)
    assert answer["launch"] == cuda.bug(case)
    assert "does not go wrong by itself" not in answer["summary"]
    assert answer["reproducer"]
    assert ("(kernel gather)" in answer["summary"]) == (case == "overrun-then-fault")
    lands_in_neighbour = case in ("read-past-end", "overrun-then-fault")
    assert ("neighbouring buffer" in answer["summary"]) == lands_in_neighbour


def test_a_race_is_found_although_the_first_plays_agree(cuda):
    cuda.install_sanitizer()
    cuda.record("global-race")
    counter = cuda.replay.directory / "counter"
    driver = cuda.driver(f"order=shuffled devices=2 steady=2 counter={counter}")
    answer = explain_recording(cuda, driver)
    assert outcomes(answer, "plays")[0].startswith("0 of 2 read-backs differ")
    assert (answer["blame"], answer["kind"]) == ("app", "race")
    assert answer["launch"] == cuda.bug("global-race")


def test_later_plays_that_agree_only_with_each_other_are_no_pass(cuda):
    cuda.record("global-race")
    driver = cuda.driver(f"order=reverse steady=2 counter={cuda.replay.directory}/counter")
    answer = explain_recording(cuda, driver, status=1)
    assert outcomes(answer, "plays")[0].startswith("0 of 2 read-backs differ")
    assert answer["summary"].startswith("UNDECIDED")
    assert "other values than the recording has" in answer["summary"]


def test_a_read_of_unwritten_memory_is_found_although_the_run_passes(cuda):
    cuda.record("assumes-zeros")
    answer = explain_recording(cuda, EMULATOR)
    assert (answer["blame"], answer["kind"]) == ("app", "uninitialised-read")
    assert answer["launch"] == cuda.bug("assumes-zeros")


def test_a_drivers_wrong_value_is_named_and_not_the_fault_that_follows(cuda):
    cuda.install_sanitizer()
    driver = cuda.faulty("fault=bit-flip kernel=claim")
    page = ["--html", "page.html"]
    answer = explain(cuda, "indexed", driver, "--reference", EMULATOR / "libcuda.so.1", *page)
    assert (answer["blame"], answer["kind"]) == ("driver", "wrong-value")
    assert [answer["launch"]] == cuda.faults(driver)
    assert "-lcuda" in (cuda.replay.directory / "page.html").read_text()
    assert cuda.reproducer_statuses(answer["reproducer"], driver, EMULATOR) == [1, 0]


@pytest.mark.parametrize("fault, kind", [("bit-flip", "wrong-value"), ("bad-address", "fault")])
def test_a_launch_that_is_right_alone_needs_no_sanitizer(cuda, refusing_sanitizer, fault, kind):
    """The race before it differs in each play, and has no effect."""
    driver = cuda.faulty(f"fault={fault} launch=30 device=1", "devices=2 order=shuffled")
    cuda.record("harmless-race")
    answer = explain_recording(cuda, driver, "--device", "1")
    assert (answer["blame"], answer["kind"]) == ("driver", kind)
    assert answer["launch"] == {"index": 30, "kernel": "scramble"}
    assert answer["reference"].startswith("device 0")


def test_a_hang_that_the_reference_gets_through_is_the_drivers(cuda, refusing_sanitizer):
    driver = cuda.faulty("fault=hang launch=7")
    answer = explain(cuda, "integers", driver, "--reference", EMULATOR, "--stall-timeout", "2")
    assert (answer["blame"], answer["kind"]) == ("driver", "hang")
    assert [answer["launch"]] == cuda.faults(driver)


def test_a_card_that_varies_beside_a_steady_one_is_blamed(cuda):
    cuda.install_sanitizer()
    cuda.record("integers")
    driver = cuda.faulty("fault=bit-flip chance=2 device=0", "devices=2")
    answer = explain_recording(cuda, driver, "--reference", "device:1")
    assert (answer["blame"], answer["kind"]) == ("driver", "wrong-value")


def test_without_the_sanitizer_or_a_witness_a_fault_blames_nobody(cuda, refusing_sanitizer):
    answer = explain(cuda, "bad-address", status=1)
    assert answer["blame"] is None
    assert answer["launch"] == cuda.bug("bad-address")
    assert "Device not supported" in answer["summary"]
    assert answer["summary"].endswith("would decide.")


def test_a_good_recording_keeps_one_card_from_blaming_the_app(cuda):
    cuda.install_sanitizer()
    cuda.record("indexed")
    driver = cuda.faulty("fault=bit-flip kernel=claim")
    assert explain_recording(cuda, driver, status=1)["blame"] is None
    played = cuda.replay.json("play", "recorded", "--checksums", *cuda.env())
    answer = explain_recording(cuda, driver, "--reference", played["play"]["checksums"])
    assert (answer["blame"], answer["launch"]["kernel"]) == ("driver", "claim")
    assert f"extract --launch {answer['launch']['index']}" in answer["summary"]


def test_two_cards_with_one_bad_driver_do_not_outweigh_a_good_recording(cuda):
    cuda.install_sanitizer()
    cuda.record("indexed")
    driver = cuda.driver("devices=2 miscompiled=claim cured-by=nothing")
    assert explain_recording(cuda, driver, status=1)["blame"] is None


def test_blame_without_a_witness_says_what_it_assumes(cuda):
    cuda.install_sanitizer()
    answer = explain(cuda, "integers", cuda.faulty("fault=bad-address kernel=combine"))
    assert "This assumes that the only card and driver" in answer["summary"]


def test_checksums_raise_no_alarm_for_a_harmless_race(cuda):
    cuda.install_sanitizer()
    cuda.record("harmless-race")
    checksums = cuda.replay.json("play", "recorded", "--checksums", *cuda.env())["play"][
        "checksums"
    ]
    driver = cuda.driver("order=reverse")
    answer = explain_recording(cuda, driver, "--reference", checksums, status=1)
    assert answer["summary"].startswith("NOTHING WRONG")
    assert "never reaches what the app reads back" in answer["summary"]


def test_unwritten_memory_is_not_blamed_for_a_failure_that_zeros_do_not_cure(cuda):
    failing = cuda.replay.directory / "failing"
    script(failing, f'{cuda.app} "$@"; exit 3')
    cuda.app = failing
    answer = explain(cuda, "assumes-zeros", status=1)
    assert (answer["blame"], answer["kind"]) == (None, "uninitialised-read")


def test_a_reference_that_faults_is_named_in_the_answer(cuda):
    cuda.record("integers")
    reference = cuda.faulty("fault=bad-address kernel=combine")
    answer = explain_recording(cuda, EMULATOR, "--reference", reference, status=1)
    assert "Nothing was compared with the reference" in answer["summary"]


def test_a_miscompile_blames_the_driver_with_a_good_recording(cuda):
    cuda.install_sanitizer()
    cuda.record("integers")
    driver = cuda.driver("capability=86 miscompiled=combine cured-by=ptx-O0")
    answer = explain_recording(cuda, driver)
    assert (answer["blame"], answer["launch"]["kernel"]) == ("driver", "combine")
    assert answer["reference"].endswith("-O0")


def test_a_race_that_each_driver_settles_in_its_own_way_is_not_the_drivers(cuda):
    cuda.install_sanitizer()
    answer = explain(
        cuda, "global-race", cuda.driver("order=reverse"), "--reference", EMULATOR, status=1
    )
    assert answer["blame"] is None
    assert answer["launch"] == cuda.bug("global-race")


def test_a_fault_that_no_play_repeats_gets_its_range(cuda):
    cuda.record("integers", driver=cuda.faulty("fault=bad-address launch=3"))
    answer = explain_recording(cuda, EMULATOR, status=1)
    assert (answer["blame"], answer["kind"]) == (None, "fault")
    assert "in one of launches 1 to " in answer["summary"]


@pytest.mark.parametrize("case", ["harmless-race", "harmless-read", "hidden-pointer"])
def test_a_correct_app_raises_no_alarm(cuda, case):
    driver = cuda.driver("order=shuffled")
    cuda.record(case, driver=driver)
    answer = explain_recording(cuda, driver, status=1)
    assert answer["summary"].startswith("NOTHING WRONG")
    assert not outcomes(answer, "launch by launch")
    assert ("inconclusive" in answer["summary"]) == (case == "hidden-pointer")


def test_a_task_needs_no_opencl_driver(cuda):
    cuda.replay.env["OCL_ICD_VENDORS"] = f"{cuda.replay.directory}/"
    assert explain(cuda, "integers", status=1)["summary"].startswith("NOTHING WRONG")


@pytest.mark.parametrize(
    "reference, status, problem",
    [("device:1", 125, "no CUDA device 1"), ("pocl", 2, "must be ptx")],
)
def test_a_reference_that_cannot_serve_is_refused(cuda, reference, status, problem):
    cuda.record("integers")
    answer = explain_recording(cuda, EMULATOR, "--reference", reference, status=status)
    assert problem in answer["summary"]
