"""These tests take single launches out of CUDA recordings, with `extract` and `play --launch`."""
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from cuda_rig import EMULATOR, OLD_EMULATOR
from harness import BIN, need, script, tree

# This is linked into a reproducer, and flips a bit at the address in FLIP after each launch.
FLIPPER = """
#include <stdlib.h>
int __real_cuCtxSynchronize(void), __wrap_cuCtxSynchronize(void);
int cuMemsetD8_v2(unsigned long long, unsigned char, size_t);
int __wrap_cuCtxSynchronize(void)
{
    if (getenv("FLIP"))
        cuMemsetD8_v2(strtoull(getenv("FLIP"), NULL, 0), 1, 1);
    return __real_cuCtxSynchronize();
}
"""


def entries_of(recording):
    return json.loads(subprocess.check_output([BIN / "list-entries", recording]))


def record(cuda, case, **options):
    """Gives a function that lists the numbers of a kernel's launches."""
    entries = entries_of(cuda.record(case, **options).directory / "recording")
    names = {entry["object"]: entry["text"] for entry in entries if entry["type"] == "KERNEL"}
    kernels = [names[entry["object"]] for entry in entries if entry["type"] == "LAUNCH"]
    return lambda kernel: [number for number, each in enumerate(kernels, 1) if each == kernel]


def extract(cuda, launch, driver=EMULATOR):
    options = ["--launch", launch, "--out", f"launch-{launch}", *cuda.env(driver)]
    return cuda.replay.json("extract", "recorded", *options)


def build(cuda, answer, *more, driver=OLD_EMULATOR):
    """Gives a function that runs the reproducer."""
    folder = Path(answer["reproducer"])
    command = [need("cc"), "-Wall", "-Wextra", "-Werror", "reproduce.c", *more]
    subprocess.run([*command, f"-L{driver}", "-lcuda"], cwd=folder, check=True)

    def run(*options, driver=EMULATOR):
        done = cuda.run(["./a.out", *options], driver, folder)
        print(done.stdout, done.stderr)
        return done

    return run


def play(cuda, launches, *more, driver=EMULATOR):
    return cuda.replay.run(
        "recorded", *cuda.env(driver), "--launch", launches, *more, command="play"
    )


def tool_with(cuda, driver):
    """Gives a tool, so that the window runs on that driver and the first play does not."""
    return ["--", script(cuda.replay.directory / "tool", f'LD_LIBRARY_PATH={driver} exec "$@"')]


def test_a_launch_with_no_parameters_reaches_another_module(cuda):
    (launch,) = record(cuda, "second-module")("follow_pointers")
    answer = extract(cuda, launch)
    assert answer["launch"] == {"index": launch, "kernel": "follow_pointers"}
    assert answer["has_expected"]
    assert answer["warnings"] == []
    folder = Path(answer["reproducer"])
    assert sorted(path.name for path in folder.glob("module-*")) == [
        f"module-{number}.{kind}" for number in "01" for kind in ("fatbin", "ptx")
    ]
    run = build(cuda, answer)
    for options in [], ["--apart"], ["--repeat", "3", "--exact", "--time-limit", "0"]:
        assert run(*options).returncode == 0
    assert run(driver=cuda.driver("hint=needs-context")).returncode == 0

    miscompiling = cuda.driver("miscompiled=follow_pointers")
    wrong = run(driver=miscompiling)
    assert wrong.returncode == 1
    assert "1 of 1024 elements differ\n  element 0 is" in wrong.stdout
    assert "more tries" not in wrong.stdout
    assert run("--ptx", driver=miscompiling).returncode == 0
    once = run(driver=cuda.faulty("fault=bit-flip launch=1"))
    assert once.returncode == 1
    assert "It was right in 5 of 5 more tries" in once.stdout

    refusing = cuda.driver("hint=refuse")
    taken = run(driver=refusing)
    assert taken.returncode == 2
    assert "does not give out that address" in taken.stdout
    assert run("--apart", driver=refusing).returncode == 0
    assert run(driver=cuda.driver("capability=61")).returncode == 2
    assert run("--device", "1").returncode == 2
    assert "--device 1 " in run("--list", driver=cuda.driver("devices=2")).stdout
    data = next(folder.glob("data/*.expected"))
    data.write_bytes(data.read_bytes()[:-1])
    assert run().returncode == 2


def test_a_flipped_bit_in_an_unused_page_fails(cuda, tmp_path):
    answer = extract(cuda, record(cuda, "sparse")("produce")[-1])
    folder = Path(answer["reproducer"])
    assert sum(path.stat().st_size for path in folder.glob("data/*")) < 100_000
    (tmp_path / "flipper.c").write_text(FLIPPER)
    run = build(cuda, answer, tmp_path / "flipper.c", "-Wl,--wrap=cuCtxSynchronize")
    assert run().returncode == 0
    program = (folder / "reproduce.c").read_text()
    address = re.search(rf"\.address = (\w+), \.size = {96 << 20}", program)[1]
    cuda.replay.env["FLIP"] = str(int(address, 16) + 9_000_001)
    flipped = run()
    assert flipped.returncode == 1
    assert "byte 9000001 is 0x01, expected 0x00" in flipped.stdout


@pytest.mark.parametrize(
    "case, kernel, driver",
    [
        ("texture-reference", "add_from_texture", OLD_EMULATOR),
        ("texture-object", "look_up", OLD_EMULATOR),
        ("shared-memory", "reverse", OLD_EMULATOR),
        ("new-launches", "take_step", EMULATOR),
    ],
)
def test_what_a_launch_needs_comes_with_it(cuda, case, kernel, driver):
    launch = record(cuda, case)(kernel)[-1]
    answer = extract(cuda, launch)
    assert answer["warnings"] == []
    assert not list(Path(answer["reproducer"]).glob("module-1.*"))
    assert build(cuda, answer, driver=driver)().returncode == 0
    assert play(cuda, launch).outcome == ("pass", "ok")


def test_a_buffer_with_a_race_is_not_compared(cuda):
    racing = cuda.driver("order=shuffled")
    answer = extract(cuda, *record(cuda, "harmless-race")("claim"), racing)
    varies, lack = answer["warnings"]
    assert "the buffer of argument 0 comes out differently from one time to the next" in varies
    assert lack.startswith("Nothing that the launch changes is compared")
    readme = (Path(answer["reproducer"]) / "README").read_text()
    assert "the buffer of argument 0: not compared" in readme
    done = build(cuda, answer)(driver=racing)
    assert done.returncode == 0
    assert "the buffer of argument 0 is not compared" in done.stdout


def test_a_launch_that_goes_wrong_has_no_expected_values(cuda):
    launch = record(cuda, "bad-address")("combine")[-1]
    answer = extract(cuda, launch)
    assert not answer["has_expected"]
    assert "CUDA_ERROR_ILLEGAL_ADDRESS" in answer["warnings"][0]
    done = build(cuda, answer)()
    assert done.returncode == 1
    assert "failed with 700" in done.stdout
    window = play(cuda, launch)
    assert window["verdict"] == "fail"
    assert window["play"]["cache"] is None


def test_a_launch_that_changes_nothing_is_still_checked(cuda):
    launch = record(cuda, "second-module")("produce")[-1]
    answer = extract(cuda, launch)
    assert answer["warnings"][0].startswith("The launch changes nothing")
    assert "The launch changes nothing" in (Path(answer["reproducer"]) / "README").read_text()
    assert play(cuda, launch).outcome == ("pass", "ok")
    wrong = play(cuda, launch, *tool_with(cuda, cuda.driver("miscompiled=produce")))
    assert wrong.outcome == ("fail", "result-differs")


def test_ncu_leaves_its_report_of_a_window(cuda):
    record(cuda, "integers")
    report = play(cuda, 9, "--", cuda.replay.fake("ncu"), "--set", "full")
    assert report.outcome == ("pass", "ok")
    assert (report.directory / "tool/report.ncu-rep").stat().st_size > 0


def test_a_tool_sees_only_the_window_and_the_modules_that_it_needs(cuda, tmp_path):
    launches = record(cuda, "second-module")
    (launch,) = launches("follow_pointers")
    trace = tmp_path / "trace"
    tool = tool_with(cuda, cuda.driver(f"trace={trace} schedule=lazy"))
    for window, count, modules in (f"{launch - 1}..{launch + 2}", 4, 2), (2, 1, 1):
        assert play(cuda, window, *tool).outcome == ("pass", "ok")
        assert trace.read_text().count(" cuLaunchKernel ") == count
        assert trace.read_text().count(" cuModuleLoad") == modules
        trace.unlink()
    wrong = play(cuda, launch, *tool_with(cuda, cuda.driver("miscompiled=follow_pointers")))
    assert wrong.outcome == ("fail", "result-differs")


@pytest.mark.parametrize("case", ["streams", "reset"])
def test_a_window_may_span_streams_and_contexts(cuda, case):
    last = record(cuda, case)("scramble")[-1]
    lazy = cuda.driver("schedule=lazy")
    assert play(cuda, f"3..{last}", driver=lazy).outcome == ("pass", "ok")


def test_a_window_is_cached_until_anything_about_it_changes(cuda, tmp_path):
    record(cuda, "integers")
    cuda.replay.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    trace = tmp_path / "trace"
    driver = cuda.driver(f"trace={trace}")
    first = play(cuda, 9, driver=driver)["play"]
    entry = Path(first["cache"]["path"])
    assert first["cache"]["used"] is False
    assert entry.parent == tmp_path / "cache/boinc-replay/windows"

    trace.unlink()
    shutil.copytree(tmp_path / "recorded/recording", tmp_path / "copy")
    again = cuda.replay.raw("play", "copy", "--launch", 9, *cuda.env(driver))
    assert again.returncode == 0
    assert f"First play: taken from the cache, {entry}\n" in again.stdout
    assert trace.read_text().count(" cuLaunchKernel ") == 1

    data = bytearray((entry / "recording/data").read_bytes())
    data[len(data) // 2] ^= 1
    (entry / "recording/data").write_bytes(data)
    assert play(cuda, 9, driver=driver)["play"]["cache"] == first["cache"]
    cached = play(cuda, 9, driver=driver)["play"]
    assert cached["cache"]["used"] is True
    assert cached["first_play"] == first["first_play"]

    assert not play(cuda, "9..10", driver=driver)["play"]["cache"]["used"]
    assert not play(cuda, 9, "--env", "A=1", driver=driver)["play"]["cache"]["used"]
    assert not play(cuda, 9, driver=cuda.driver("name=Other"))["play"]["cache"]["used"]


def test_a_first_play_that_differs_is_not_cached_and_no_cache_lies_in_the_run(cuda, tmp_path):
    record(cuda, "integers")
    wrong = play(cuda, 9, driver=cuda.driver("miscompiled=scramble"))
    assert wrong.outcome == ("fail", "result-differs")
    assert not (tmp_path / "home/.cache").exists()
    before = tree(tmp_path / "recorded")
    cuda.replay.env["XDG_CACHE_HOME"] = str(tmp_path / "recorded/recording/cache")
    assert play(cuda, 9).outcome == ("pass", "ok")
    assert tree(tmp_path / "recorded") == before


def test_a_reproducer_is_exact_where_the_launch_was_steady(cuda):
    answer = extract(cuda, *record(cuda, "atomic-list-no-ptx")("append"))
    run = build(cuda, answer)
    assert run().returncode == 0
    assert run(driver=cuda.driver("order=reverse")).returncode == 1
    elsewhere = run(driver=cuda.driver("order=reverse name=Other"))
    assert elsewhere.returncode == 0
    assert "matches only but for rounding or another order" in elsewhere.stdout


def test_a_window_with_a_race_fails_and_is_called_unsteady(cuda):
    (launch,) = record(cuda, "harmless-race")("claim")
    report = play(cuda, launch, driver=cuda.driver("order=shuffled"))
    assert report.outcome == ("fail", "result-differs")
    assert any(each.startswith("this work is not steady") for each in report["warnings"])


def test_a_first_play_that_went_wrong_by_chance_leaves_the_cache(cuda):
    launch = record(cuda, "harmless-race")("claim")[0]
    driver = cuda.driver("order=reverse")
    tool = tool_with(cuda, driver)
    assert play(cuda, launch, *tool, driver=driver)["play"]["cache"]["used"] is False
    cuda.driver("order=forward")
    stale = play(cuda, launch, *tool, driver=driver)
    assert stale.outcome == ("fail", "result-differs")
    assert any("taken out of the cache" in each for each in stale["warnings"])
    assert play(cuda, launch, *tool, driver=driver).outcome == ("pass", "ok")


def test_a_pointer_to_the_end_of_a_buffer_is_no_overrun(cuda):
    cuda.install_sanitizer()
    cuda.record("end-pointer")
    answer = cuda.replay.json("explain", "recorded", *cuda.env(), status=1)
    assert answer["summary"].startswith("NOTHING WRONG")
    assert "inconclusive" in answer["summary"]
