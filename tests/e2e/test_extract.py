"""`extract` writes one launch as a C program, which is built and run here on real drivers."""
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BIN, BUILD, PASS, Harness, need, skip_unless_in_ci, tree

POCL = Path("/etc/OpenCL/vendors/pocl.icd")
FAULTY = BUILD / "lib/libfaulty_driver.so"


class Bench:
    """The tests share their recordings and PoCL's cache, since compiling is what takes the time."""

    def __init__(self, directory):
        self.replay = Harness(directory)
        self.directory = directory
        self.folders = 0

    def record(self, case):
        out = self.directory / case
        if not out.exists():
            arguments = ["--plain", "--app", BIN / "kernel-bugs", "--cmdline", case, "--record"]
            report = self.replay.run(
                *arguments, "--output", "result.txt", "--opencl-driver", POCL, "--out", out
            )
            assert report.outcome == PASS
        return out

    def new_folder(self):
        self.folders += 1
        return self.directory / f"out-{self.folders}"

    def extract(self, case, launch, fault=None, status=0, out=None):
        driver = [FAULTY, "--env", f"FAULTY_DRIVER={fault}"] if fault else [POCL]
        arguments = ["--launch", launch, "--out", out or self.new_folder(), "--opencl-driver"]
        return self.replay.json("extract", self.record(case), *arguments, *driver, status=status)

    def launches(self, case):
        report = json.loads((self.record(case) / "report.json").read_text())
        return report["recording"]["launches"]

    def build(self, answer):
        folder = Path(answer["reproducer"])
        command = [need("cc"), "-Wall", "-Wextra", "-Werror", "reproduce.c", "-lOpenCL"]
        subprocess.run(command, cwd=folder, check=True)
        return folder

    def run(self, folder, *arguments, fault=None, driver=POCL):
        env = {**self.replay.env, "OCL_ICD_VENDORS": str(FAULTY if fault else driver)}
        env["FAULTY_DRIVER"] = fault or ""
        done = subprocess.run(
            ["./a.out", *arguments],
            cwd=folder,
            env=env,
            capture_output=True,
            text=True,
            timeout=150,
        )
        print(done.stdout, done.stderr)
        return done


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    if not POCL.exists():
        skip_unless_in_ci("PoCL is not installed")
    return Bench(tmp_path_factory.mktemp("extract"))


@pytest.fixture(scope="module")
def reproducer(bench):
    return bench.build(bench.extract("integers", 2))


def test_a_reproducer_passes_on_the_driver_that_made_it(bench, reproducer):
    done = bench.run(reproducer)
    assert done.returncode == 0
    assert "Portable Computing Language" in done.stdout
    assert "SET_VALUE(1, cl_uint, " in (reproducer / "reproduce.c").read_text()
    assert "Portable Computing Language" in (reproducer / "README").read_text()


@pytest.mark.parametrize(
    "fault, words",
    [
        ("off-by-one", "elements differ"),
        ("crash", "It crashes with signal 11"),
        ("api-error", "clEnqueueNDRangeKernel failed with -5 (CL_OUT_OF_RESOURCES)"),
        ("build-failure", "clBuildProgram failed"),
    ],
)
def test_it_fails_on_a_faulty_driver(bench, reproducer, fault, words):
    done = bench.run(reproducer, fault=f"fault={fault}")
    assert done.returncode == 1
    assert words in done.stdout


def test_a_hang_fails_at_the_time_limit(bench, reproducer):
    done = bench.run(reproducer, "--time-limit", "1", fault="fault=hang")
    assert done.returncode == 1
    assert "It hangs" in done.stdout


def test_each_repeated_launch_is_checked(bench, reproducer):
    done = bench.run(reproducer, "--repeat", "9", fault="fault=bit-flip launch=7")
    assert done.returncode == 1
    assert "That was call 7 of 9." in done.stdout


def test_what_could_not_be_tried_is_neither_pass_nor_fail(bench, reproducer, tmp_path):
    assert bench.run(reproducer, "--platform", "no such one").returncode == 2
    assert bench.run(reproducer, driver=tmp_path).returncode == 2
    copy = shutil.copytree(reproducer, tmp_path / "copy")
    next(copy.glob("data/*.expected")).write_bytes(b"short")
    assert bench.run(copy).returncode == 2


def test_rounding_passes_and_a_wrong_float_does_not(bench):
    folder = bench.build(bench.extract("floats", bench.launches("floats")))
    assert bench.run(folder, fault="fault=rounding").returncode == 0
    assert bench.run(folder, "--exact", fault="fault=rounding").returncode == 1
    assert bench.run(folder, fault="fault=bit-flip").returncode == 1


def test_a_binary_is_handed_over_as_its_source(bench):
    folder = bench.build(bench.extract("binary", bench.launches("binary")))
    assert "+= 77" in (folder / "kernel.cl").read_text()
    assert bench.run(folder).returncode == 0


def test_a_launch_that_crashes_is_extracted_with_a_warning(bench):
    answer = bench.extract("integers", 2, fault="fault=crash launch=2")
    assert answer["has_expected"] is False
    assert "The launch goes wrong" in answer["warnings"][0]
    assert not list(Path(answer["reproducer"]).glob("data/*.expected"))


def test_wrong_values_before_the_launch_get_a_warning(bench):
    answer = bench.extract("integers", bench.launches("integers"), fault="fault=bit-flip launch=1")
    assert "read-backs differ" in answer["warnings"][0]


def test_a_failure_leaves_no_folder(bench, tmp_path):
    answer = bench.extract("integers", 2, "fault=crash launch=1", 125, out=tmp_path / "out")
    assert "does not get as far as launch 2" in answer["summary"]
    answer = bench.extract("integers", 1000, status=2, out=tmp_path / "out")
    assert "there is no launch 1,000" in answer["summary"]
    assert list(tmp_path.iterdir()) == []


def test_a_folder_with_files_is_left_alone(bench, tmp_path):
    (tmp_path / "reproduce.c").write_text("mine")
    bench.extract("integers", 1, status=2, out=tmp_path)
    assert tree(tmp_path) == {tmp_path / "reproduce.c": b"mine"}


def test_explain_shrinks_a_fault_and_names_the_option_that_cures_it(bench):
    fault = "fault=bit-flip kernel=blend cured-by=-cl-opt-disable"
    drivers = ["--opencl-driver", FAULTY, "--reference", POCL, "--env", f"FAULTY_DRIVER={fault}"]
    answer = bench.replay.json("explain", bench.record("integers"), *drivers)
    outcomes = {experiment["name"]: experiment["outcome"] for experiment in answer["experiments"]}
    assert "With -cl-opt-disable the fault is gone" in outcomes["the optimiser"]
    assert "-cl-opt-disable" in answer["summary"]
    folder = bench.build(answer)
    assert "const size_t global[] = {64};" in (folder / "reproduce.c").read_text()
    assert bench.run(folder, fault=fault).returncode == 1
    assert bench.run(folder, "--options", "-cl-opt-disable", fault=fault).returncode == 0
    assert bench.run(folder).returncode == 0
