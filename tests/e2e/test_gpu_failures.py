"""A failed build or GPU call leads the summary only if the app did not recover from it.

The OpenCL tests run on real drivers for the processor, and the CUDA tests on the fake driver.
"""
import pytest
from harness import BUILD, PASS
from test_cuda_probe import APP, FAKES, SHORT
from test_gpu_trace import LINKED, SLOW_LAYER, need_driver


def opencl_task(replay, actions, driver="pocl"):
    need_driver(driver)
    replay.env["POCL_CACHE_DIR"] = str(BUILD / "pocl-cache")
    replay.env["RUSTICL_ENABLE"] = "llvmpipe"
    actions = "gpu-open " + actions.replace("@", "gpu-special=")
    options = ["--cpu-as-gpu", "--gpu-trace", "--opencl-driver", driver]
    return ["--plain", "--app", LINKED, "--cmdline", actions, *options]


@pytest.fixture
def opencl(replay):
    """In the actions, @ is short for gpu-special=."""

    def run(actions, *options, driver="pocl"):
        return replay.run(*opencl_task(replay, actions, driver), *options)

    return run


@pytest.fixture
def cuda(replay):
    def run(actions, *options):
        actions = "gpu-open " + actions.replace("@", "gpu-special=")
        task = ["--plain", "--app", APP, "--cmdline", actions, f"--env=LD_LIBRARY_PATH={FAKES}"]
        return replay.run(*task, "--gpu-trace", *options)

    return run


def kept(report, program, key):
    return (report.directory / program[key]).read_text()


@pytest.mark.parametrize("driver", ["pocl", "rusticl", "oclgrind"])
def test_a_failed_build_leads_with_the_compilers_line_and_is_kept(opencl, driver):
    report = opencl("@bad-build exit=1", driver=driver)
    good, bad = report["gpu"]["programs"]
    assert report["summary"].startswith("An OpenCL program did not compile: ")
    assert "002.cl:2:44" in report["summary"]
    assert "undeclared identifier" in report["summary"]
    assert "opencl/002.log" in report["summary"]
    assert (good["outcome"], bad["outcome"]) == ("ok", "failed")
    assert "kernel void short_kernel" in kept(report, good, "source")
    assert "a[0] = undeclared;" in kept(report, bad, "source")
    assert kept(report, bad, "options") == "-DFIRST_TRY"
    assert "undeclared identifier" in kept(report, bad, "log")


@pytest.mark.parametrize(
    "actions, opening",
    [
        ("@bad-build-callback", "An OpenCL program did not compile"),
        ("@bad-build @other-build @use-bad-build", "An OpenCL program did not compile"),
        ("@bad-link", "An OpenCL program did not link"),
        ("@bad-binary", "The driver refused a ready-made OpenCL program with CL_INVALID_BINARY"),
        (
            "@bad-question @bad-argument",
            "clSetKernelArg failed for argument 1 (rounds) of kernel long_kernel with "
            "CL_INVALID_ARG_SIZE (-51): the app passed 3 bytes",
        ),
        ("times=5:@bad-argument,gpu-short=3", "clSetKernelArg failed for argument 1"),
        ("gpu-short=3 gpu-err", "clEnqueueNDRangeKernel failed for kernel short_kernel"),
        ("@bad-build @fixed-build", "The app exited"),
        ("@bad-build @other-build", "The app exited"),
        ("@bad-build gpu-short=1 gpu-wait", "The app exited"),
        ("@bad-binary @other-build", "The app exited"),
        ("@bad-argument gpu-long=1 gpu-wait", "The app exited"),
        ("gpu-err gpu-long=1 gpu-wait", "The app exited"),
        ("@bad-question", "The app exited"),
    ],
)
def test_only_what_the_app_did_not_get_over_leads(opencl, actions, opening):
    assert opencl(f"{actions} exit=1")["summary"].startswith(opening)


def test_the_source_survives_a_crash_in_the_compiler(opencl):
    report = opencl("", SLOW_LAYER, "--env=CRASHING_COMPILER=1")
    (program,) = report["gpu"]["programs"]
    assert report["summary"].startswith("The driver's compiler did not finish")
    assert "kernel void short_kernel" in kept(report, program, "source")


def test_headers_and_binaries_are_kept_too(opencl):
    report = opencl("@bad-link @bad-binary")
    _, header, part, link, binary = report["gpu"]["programs"]
    assert kept(report, header, "source") == "int missing(void);\n"
    assert kept(report, header, "options") == "missing.h"
    assert (part["step"], link["step"], link["outcome"]) == ("compile", "link", "failed")
    assert kept(report, binary, "source") == "This is the binary of no driver."


def test_the_last_build_is_kept_however_many_came_before(opencl):
    report = opencl("times=600:@bad-binary @bad-build exit=1")
    programs = report["gpu"]["programs"]
    assert (len(programs), programs[-1]["number"]) == (513, 602)
    assert "undeclared identifier" in kept(report, programs[-1], "log")
    assert len(list((report.directory / "opencl").glob("*.bin"))) == 1


def test_a_launch_names_the_argument_that_was_never_set(opencl):
    report = opencl("@bad-argument")
    launch = report["gpu"]["failed_calls"][1]
    assert (launch["call"], launch["kernel"]) == ("clEnqueueNDRangeKernel", "long_kernel")
    assert (launch["argument"], launch["argument_name"]) == (1, "rounds")
    assert report.outcome == PASS
    assert report.warns("the app carried on after 1 failed GPU call")


@pytest.mark.parametrize(
    "actions", ["times=2000:@bad-question gpu-short=1", "times=2000:gpu-err,gpu-short=1"]
)
def test_many_harmless_failures_are_no_flood(opencl, actions):
    report = opencl(f"{actions} gpu-wait")
    assert report.outcome == PASS
    assert not report.warns("failed GPU call")


def test_a_flood_fails_a_run_that_would_pass(opencl):
    report = opencl("times=1000:gpu-err")
    assert report.outcome == ("fail", "gpu-calls-failed")
    assert report["summary"].startswith("The app's GPU calls kept failing, 1000 times in all")


@pytest.mark.parametrize(
    "refusal, words",
    [
        ("gpu-long=0", "the app asked for an empty grid, of 0 x 1 x 1 blocks"),
        ("@too-many-threads", f"cudaLaunchKernel failed for kernel {SHORT}"),
        ("@too-many-threads,@last-error", "1 x 1 x 1 blocks of 100000 x 1 x 1 threads"),
        ("gpu-err", "cudaGetLastError failed with error 9"),
    ],
)
def test_each_refused_cuda_launch_counts_once(cuda, refusal, words):
    report = cuda(f"times=3000:{refusal}")
    assert report["cause"] == "gpu-calls-failed"
    assert "3000 times in all" in report["summary"]
    assert words in report["summary"]


def test_empty_launches_among_more_that_work_are_only_a_warning(cuda):
    report = cuda("times=2000:gpu-short=3,gpu-long=0 gpu-wait")
    assert report.outcome == PASS
    assert report.warns("the app carried on after 2000 failed GPU calls")


def test_the_failure_before_a_flood_leads(cuda):
    summary = cuda("@allocate-too-much times=2000:gpu-long=0")["summary"]
    assert "First, cudaMalloc failed with CUDA_ERROR_OUT_OF_MEMORY" in summary


def test_an_error_is_not_blamed_once_the_app_has_worked_on_without_the_gpu(replay):
    actions = "init gpu-open gpu-special=allocate-too-much work=4 _exit=1"
    task = ["--app", APP, "--cmdline", actions, f"--env=LD_LIBRARY_PATH={FAKES}"]
    assert "cudaMalloc" not in replay.run(*task, "--gpu-trace")["summary"]


@pytest.mark.parametrize("limit, cause", [("--stall-timeout", "hang"), ("--timeout", "timeout")])
def test_a_flood_is_the_cause_of_a_hang_though_another_kernel_runs(cuda, limit, cause):
    report = cuda("times=2000:gpu-long=0 times=9999:gpu-long=0,gpu-short=1,sleep=0.01", limit, "1")
    assert report["cause"] == cause
    assert report["summary"].startswith("The app's GPU calls kept failing")


def test_a_failure_has_no_time_budget(replay):
    text = replay.raw(*opencl_task(replay, "gpu-short=1 gpu-wait @bad-argument exit=1")).stdout
    assert "1 x  clEnqueueNDRangeKernel failed for argument 1 (rounds)" in text
    assert "budget" not in text


@pytest.mark.parametrize("count, cause", [(20, "gpu-calls-failed"), (2, "ok")])
def test_a_run_in_which_no_launch_works_does_not_pass(opencl, count, cause):
    assert opencl(f"times={count}:gpu-err")["cause"] == cause
