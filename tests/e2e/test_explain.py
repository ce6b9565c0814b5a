"""`explain` meets each kind of fault, in the faulty driver or in a case of kernel-bugs."""
import html
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BIN, BUILD, PASS, ROOT, need, script

RUSTICL = "libRusticlOpenCL.so.1"


class Explainer:
    def __init__(self, replay):
        self.replay = replay
        self.app = BIN / "kernel-bugs"

    def check_after_app(self, command):
        """Makes the command's exit status the app's."""
        self.app = script(self.replay.directory / "checked", f'{self.app} "$@"\n{command}')

    def record(self, case, driver, *options):
        task = ["--plain", "--app", self.app, "--cmdline", case, "--opencl-driver", driver]
        return self.replay.run(*task, "--record", "--out", "recorded", *options)

    def driver(self, name, settings):
        folder = self.replay.directory / name
        folder.mkdir()
        library = shutil.copy(BUILD / "lib/libfaulty_driver.so", folder)
        Path(f"{library}.settings").write_text(f"{settings} log={folder}/log")
        (folder / f"{name}.icd").write_text(f"{library}\n")
        return folder / f"{name}.icd"

    def explain(self, case, suspect, reference="", *options, status=0):
        task = ["--plain", "--app", self.app, "--cmdline", case, "--output", "result.txt"]
        drivers = ["--opencl-driver", self.driver("suspect", suspect)]
        drivers += ["--reference", self.driver("reference", reference)]
        return self.replay.json("explain", *task, *drivers, *options, status=status)

    def first_fault(self):
        lines = (self.replay.directory / "suspect/log").read_text().splitlines()
        words = next(line.split() for line in lines if line.startswith("fault kernel-bugs"))
        return {"index": int(words[3]), "kernel": words[5]}

    def reproducer_statuses(self, answer):
        """Gives the exit status on the suspect and on the reference."""
        folder = self.replay.directory / answer["reproducer"]
        subprocess.run([need("cc"), "reproduce.c", "-lOpenCL"], cwd=folder, check=True)
        drivers = [self.replay.directory / name for name in ("suspect", "reference")]
        environments = [{**self.replay.env, "OCL_ICD_VENDORS": f"{path}/"} for path in drivers]
        return [subprocess.run("./a.out", cwd=folder, env=env).returncode for env in environments]


@pytest.fixture
def explainer(replay, tmp_path_factory):
    need("oclgrind")
    # The cases have the same few kernels, which are thus compiled once.
    replay.env["POCL_CACHE_DIR"] = str(tmp_path_factory.getbasetemp().parent / "kernel-bugs-cache")
    replay.env["RUSTICL_ENABLE"] = "llvmpipe"
    return Explainer(replay)


@pytest.mark.parametrize(
    "case, fault, kind",
    [
        ("integers", "fault=bit-flip launch=11", "wrong-value"),
        # The first wrong value here never reaches the app, and a later one does.
        ("atomic-list 105", "fault=bit-flip data=1666 seed=675", "wrong-value"),
        ("integers", "fault=crash launch=7", "fault"),
        ("integers", "fault=api-error kernel=blend", "api-error"),
        # rusticl takes larger work-groups than it states, so this error is not about its limit.
        ("features 209", f"real={RUSTICL} fault=api-error launch=6", "api-error"),
    ],
)
def test_a_drivers_fault_gets_its_launch_and_a_reproducer(explainer, case, fault, kind):
    answer = explainer.explain(case, fault)
    assert (answer["blame"], answer["kind"]) == ("driver", kind)
    assert answer["launch"] == explainer.first_fault()
    assert explainer.reproducer_statuses(answer) == [1, 0]


def test_a_late_fault_that_its_reproducer_shows_needs_no_play_of_earlier_launches(explainer):
    """This is later than the rounds reach with which a fault that comes by chance is sought."""
    answer = explainer.explain("many-launches 5000", "fault=bit-flip launch=4321")
    assert (answer["blame"], answer["kind"]) == ("driver", "wrong-value")
    assert answer["launch"] == explainer.first_fault()
    assert explainer.reproducer_statuses(answer) == [1, 0]
    names = [experiment["name"] for experiment in answer["experiments"]]
    assert names.count("as many launches") == 1
    assert "earlier launches" not in names


def test_a_source_of_many_kernels_is_built_whole_in_only_one_way(explainer):
    """Drivers cache by source and options, and NVIDIA's may take ten seconds for each new pair."""
    log = explainer.replay.directory / "builds"
    fault = f"fault=bit-flip launch=4 builds={log}"
    answer = explainer.explain("many-kernels", fault, f"builds={log}")
    assert (answer["blame"], answer["launch"]) == ("driver", explainer.first_fault())
    assert "(uint* data)" in answer["summary"]
    assert "ran the suspect's lines, but Oclgrind could not" in answer["summary"]
    builds = set(log.read_text().split("\f"))
    assert len([build for build in builds if "19 * ONE" in build]) == 1
    # The other is for the work-items in reverse.
    assert len([build for build in builds if "+= 7 * ONE" in build]) == 2


@pytest.mark.parametrize("fault, kind", [("crash", "fault"), ("bit-flip", "wrong-value")])
def test_a_wrong_reference_does_not_hide_the_suspects_later_fault(explainer, fault, kind):
    reference = "fault=off-by-one kernel=scramble data=1"
    answer = explainer.explain("integers", f"fault={fault} kernel=blend", reference)
    assert (answer["blame"], answer["kind"]) == ("driver", kind)
    assert answer["launch"] == explainer.first_fault()


def test_after_a_difference_the_app_is_blamed_for_a_crash_with_either_drivers_inputs(explainer):
    answer = explainer.explain("wild-pointer", "", "fault=off-by-one kernel=scramble data=1")
    assert (answer["blame"], answer["kind"]) == ("app", "out-of-bounds")
    assert answer["launch"] == {"index": 4, "kernel": "scatter"}
    assert "the reference's inputs" in [each["name"] for each in answer["experiments"]]


def test_experiments_on_a_reference_that_does_not_repeat_itself_blame_nobody(explainer):
    explainer.check_after_app("exit 3")
    # The reference is wrong in the free play and in the lockstep, and right from then on.
    answer = explainer.explain("many-launches 1", "", "fault=bit-flip launch=1 last=2", status=1)
    assert answer["blame"] is None
    assert "change from one process to the next" in answer["summary"]


@pytest.mark.parametrize("options", [[], ["--cpu-as-gpu"]])
def test_the_processor_passes_for_a_gpu_only_where_the_driver_has_none(explainer, options):
    explainer.explain("invalid-call", "fault=gpu", "", "--out", "gpu", *options)
    task = ["--plain", "--app", explainer.app, "--cmdline", "invalid-call", *options]
    explainer.replay.json("explain", *task, "--opencl-driver", "pocl", "--out", "cpu")
    paths = [explainer.replay.directory / out / "suspect/report.json" for out in ("gpu", "cpu")]
    assert [json.loads(path.read_text())["gpu"]["cpu_as_gpu"] for path in paths] == [False, True]


def test_a_driver_that_refuses_valid_source_is_blamed(explainer):
    answer = explainer.explain("integers", "fault=build-failure")
    assert (answer["blame"], answer["kind"]) == ("driver", "build-failure")
    assert explainer.reproducer_statuses(answer) == [1, 0]


def test_a_good_recording_is_a_witness_and_a_damaged_one_is_refused(explainer):
    replay = explainer.replay
    task = ["--plain", "--app", BIN / "kernel-bugs", "--cmdline", "integers"]
    assert replay.run(*task, "--opencl-driver", "pocl", "--record", "--out", "good").outcome == PASS
    (replay.directory / "no-drivers").mkdir()
    replay.env["OCL_ICD_VENDORS"] = str(replay.directory / "no-drivers")
    suspect = explainer.driver("suspect", "fault=build-failure")
    answer = replay.json("explain", "good", "--opencl-driver", suspect)
    assert (answer["blame"], answer["kind"]) == ("driver", "build-failure")
    (replay.directory / "good/recording/data").write_bytes(b"")
    answer = replay.json("explain", "good", "--opencl-driver", suspect, status=125)
    assert "damaged" in answer["summary"]


def test_a_hang_is_traced_to_its_launch(explainer):
    # This run compiles the kernels, so that no wait for the compiler can pass for the hang.
    task = ["--plain", "--app", BIN / "kernel-bugs", "--cmdline", "integers"]
    assert explainer.replay.run(*task, "--opencl-driver", "pocl").outcome == PASS
    answer = explainer.explain("integers", "fault=hang launch=5", "", "--stall-timeout", "4")
    assert (answer["blame"], answer["kind"]) == ("driver", "hang")
    assert answer["launch"] == explainer.first_fault()


# With the default seed, three correct launches come before each bug.
@pytest.mark.parametrize(
    "case, suspect, kind, kernel",
    [
        ("uninitialised-global", "fault=garbage", "uninitialised-read", "accumulate"),
        ("missing-barrier", f"real={RUSTICL}", "race", "add_neighbour"),
        ("reused-write-source", "fault=late-transfers", "host-memory", "scramble"),
        ("unordered-queues", "fault=late-transfers", "missing-sync", "scramble"),
    ],
)
def test_an_apps_bug_is_not_put_on_the_driver_that_shows_it(explainer, case, suspect, kind, kernel):
    answer = explainer.explain(case, suspect, "fault=early-transfers")
    assert (answer["blame"], answer["kind"]) == ("app", kind)
    assert answer["launch"] == {"index": 4, "kernel": kernel}


def test_rounding_is_named_and_blamed_on_nobody(explainer):
    answer = explainer.explain("floats", "fault=rounding")
    assert (answer["blame"], answer["kind"]) == (None, "rounding")
    assert answer["launch"] == explainer.first_fault()


def test_rounding_explains_a_failure_that_the_reference_does_not_have(explainer):
    good = explainer.record("floats", "pocl", "--output", "result.txt")
    explainer.check_after_app(f"cmp result.txt {good.directory}/results/result.txt")
    answer = explainer.explain("floats", "fault=rounding")
    assert answer["summary"].startswith("ROUNDING: ")


def test_rounding_does_not_explain_a_failure_on_both_drivers(explainer):
    explainer.check_after_app("exit 3")
    answer = explainer.explain("floats", "fault=rounding", status=1)
    assert answer["summary"].startswith("UNDECIDED: the task goes wrong on the reference too")
    replay = explainer.replay
    drivers = ["--opencl-driver", replay.directory / "suspect/suspect.icd", "--reference", "pocl"]
    answer = replay.json("explain", answer["recording"], *drivers, status=1)
    assert answer["summary"].startswith("UNDECIDED: ")
    assert "the task was not run on the reference" in answer["summary"]


# The app makes a launch on the suspect first, then the free play does, and then the lockstep.
@pytest.mark.parametrize(
    "fault, words",
    [
        ("fault=bit-flip launch=12 last=1", "other values than the recording has"),
        ("fault=crash launch=12 first=3 last=3", "stopped while commands were compared"),
    ],
)
def test_rounding_does_not_hide_a_fault_that_comes_once(explainer, fault, words):
    answer = explainer.explain("floats", fault, "fault=rounding", status=1)
    assert answer["summary"].startswith("UNDECIDED: ")
    assert words in answer["summary"]


def test_with_one_driver_a_difference_without_the_optimiser_is_not_forgotten(explainer):
    replay = explainer.replay
    # It strikes in the recording, in two plays, and in the one beside the unoptimised play.
    suspect = explainer.driver("suspect", "fault=bit-flip launch=2 cured-by=-cl-opt-disable last=4")
    assert explainer.record("many-launches 1", suspect).outcome == PASS
    linker_only = replay.directory / "linker-only"
    linker_only.mkdir()
    (linker_only / "ld").symlink_to(need("ld"))
    replay.env.update(PATH=str(linker_only), OCL_ICD_VENDORS=str(linker_only))
    answer = replay.json("explain", "recorded", "--opencl-driver", suspect, status=1)
    assert answer["summary"].startswith("UNDECIDED: ")
    assert "with -cl-opt-disable read back different values" in answer["summary"]


def test_a_wrong_value_after_a_windows_last_read_is_found(explainer):
    """The app reads after launches 19 and 35. Which limit lies between depends on the paths."""
    for limit in range(11600, 14000, 200):
        shutil.rmtree(explainer.replay.directory / "recorded", ignore_errors=True)
        report = explainer.record("integers", "pocl", "--record-limit", limit)
        if (last := report["recording"]["last_launch"]) > 19:
            break
    assert 19 < last < 35
    suspect = explainer.driver("suspect", f"fault=bit-flip launch={last}")
    drivers = ["--opencl-driver", suspect, "--reference", "pocl"]
    answer = explainer.replay.json("explain", "recorded", *drivers)
    assert (answer["blame"], answer["launch"]["index"]) == ("driver", last)
    assert "The recording ends before the app reads back" in answer["summary"]


def test_a_list_in_atomic_order_among_garbage_raises_no_alarm(explainer):
    answer = explainer.explain("atomic-list", f"real={RUSTICL} fault=garbage", status=1)
    assert (answer["blame"], answer["kind"], answer["launch"]) == (None, None, None)


def test_the_sample_has_a_bug_that_one_driver_shows(explainer):
    answer = explainer.replay.json("explain", "--sample")
    assert (answer["blame"], answer["kind"]) == ("app", "out-of-bounds")
    assert (explainer.replay.directory / answer["reproducer"] / "reproduce.c").is_file()


def test_the_page_shows_the_launch_and_keeps_a_drivers_name_as_text(explainer):
    suspect = explainer.driver("<b>new", "fault=bit-flip launch=3")
    task = ["--plain", "--app", BIN / "kernel-bugs", "--cmdline", "integers"]
    options = ["--opencl-driver", suspect, "--reference", "pocl", "--html", "page.html"]
    answer = explainer.replay.json("explain", *task, *options)
    page = (explainer.replay.directory / "page.html").read_text()
    assert '<td class="fail">3</td>' in page
    assert answer["differences"][0]["values"][0]["actual"] in page
    assert page.count("<td>guard zones</td>") == 1
    assert "<b>new.icd" in html.unescape(page)
    assert "<b>" not in page


def test_a_released_journal_resumes_and_a_finished_one_is_refused(explainer):
    replay = explainer.replay
    shutil.copytree(ROOT / "tests/frozen/explain-1", replay.directory / "out")
    shutil.copy(BIN / "kernel-bugs", replay.directory)
    words = "explain --plain --app ./kernel-bugs --cmdline invalid-call --out out".split()
    resumed = replay.finish(replay.start(*words))
    assert "Resuming after 1 run of the app." in resumed.stderr
    assert resumed.stdout.startswith("APP: launch 4 ")
    assert "is finished" in replay.json(*words, status=2)["summary"]


def test_a_resumed_explanation_does_not_run_the_app_again(explainer):
    replay = explainer.replay
    words = ["explain", "--plain", "--app", BIN / "kernel-bugs", "--cmdline", "invalid-call"]
    first = replay.json(*words, "--out", "out")
    journal, report = (
        replay.directory / "out" / name for name in ("journal.jsonl", "suspect/report.json")
    )
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-1]))
    written_at = report.stat().st_mtime_ns
    assert replay.json(*words, "--out", "out")["summary"] == first["summary"]
    assert report.stat().st_mtime_ns == written_at


def test_a_task_that_changed_and_changed_back_gets_its_own_run(explainer):
    replay = explainer.replay
    words = ["explain", "--plain", "--app", "./app", "--reference", "pocl", "--out", "out"]
    words += ["--opencl-driver", explainer.driver("suspect", "fault=bit-flip launch=2")]
    script(replay.directory / "app", "true")
    first = replay.json(*words, status=125)
    assert "did no OpenCL work" in first["summary"]
    script(replay.directory / "app", f"exec {explainer.app} many-launches 1")
    assert replay.json(*words)["blame"] == "driver"
    journal = replay.directory / "out/journal.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-1]))
    script(replay.directory / "app", "true")
    assert replay.json(*words, status=125)["summary"] == first["summary"]
