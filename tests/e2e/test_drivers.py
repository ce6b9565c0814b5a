"""These tests choose among real OpenCL drivers, and install broken ones beside them."""
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from boinc_files import work_unit
from harness import MISBEHAVE, PASS, Report, need, skip_unless_in_ci
from test_first_lines import check_first_lines

POCL = "Portable Computing Language"
VENDORS = Path("/etc/OpenCL/vendors")
# It prints the platforms. Its first argument says what else it does.
APP = """
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int count, char **words) {
    const char *action = count > 1 ? words[1] : "", *other = getenv("OTHER_LOADER");
    if (!strcmp(action, "crash-first")) abort();
    void *loader = dlopen(other ? other : "libOpenCL.so.1", RTLD_NOW), *platforms[9];
    int (*list)(unsigned, void **, unsigned *) = dlsym(loader, "clGetPlatformIDs");
    int (*info)(void *, unsigned, size_t, void *, void *) = dlsym(loader, "clGetPlatformInfo");
    unsigned found = 0;
    list(9, platforms, &found);
    char name[99];
    for (unsigned i = 0; i < found && !info(platforms[i], 0x902, 99, name, 0); i++) puts(name);
    if (!strcmp(action, "crash-later")) abort();
    fclose(fopen("out", "w"));
    if (count > 2) fprintf(stderr, "%s\\n", words[2]);
    return !strcmp(action, "fail") || (!*action && !found);
}
"""
DRIVER = """
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int clIcdGetPlatformIDsKHR(unsigned room, void *platforms, unsigned *count) { %s; return -1001; }
int clGetPlatformInfo(void) { return -30; }
void *clGetExtensionFunctionAddress(const char *name) {
    return strcmp(name, "clIcdGetPlatformIDsKHR") ? 0 : (void *)clIcdGetPlatformIDsKHR;
}
"""
CUDA_DRIVER = """
int cuInit(unsigned flags) { return %d; }
void cuDeviceGet(void) {} void cuDeviceGetName(void) {} void cuDeviceGetPCIBusId(void) {}
"""
NEEDS_OCLGRIND = pytest.mark.skipif(
    not shutil.which("oclgrind"), reason="Oclgrind is not installed; Debian 13 has none"
)
CRASH = "*(volatile int *)0 = 1"
NO_DEVICE = "fail 'Error: no OpenCL device found'"


def compile_c(path, source, *options):
    path.parent.mkdir(exist_ok=True)
    command = [need("cc"), "-w", "-xc", "-", "-xnone", "-o", path, *options]
    subprocess.run(command, input=source, text=True, check=True)
    return path


def library(path, source, *options):
    return compile_c(path, source, "-shared", "-fPIC", f"-Wl,-soname,{path.name}", *options)


def system_icd(name):
    path = VENDORS / f"{name}.icd"
    return path if path.exists() else skip_unless_in_ci(f"the driver {name} is not installed")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return compile_c(tmp_path_factory.mktemp("app") / "search", APP, "-ldl")


@pytest.fixture
def vendors(replay):
    """Gives the host a folder of drivers that starts empty."""
    folder = replay.directory / "vendors"
    folder.mkdir()
    replay.env["OCL_ICD_VENDORS"] = str(folder)
    return folder


@pytest.fixture
def without_gpu():
    if list(Path("/dev").glob("nvidia*")) or list(Path("/sys/class/drm").glob("renderD*")):
        pytest.skip("this host has a GPU")


def install(vendors, name, body, *options):
    path = library(vendors.parent / f"lib{name}.so", DRIVER % body, *options)
    (vendors / f"{name}.icd").write_text(f"{path}\n")
    return path


def old_loader(folder):
    """Gives the real loader with its variables renamed, as one from before they existed."""
    real = next(Path("/usr/lib").glob("*/libOpenCL.so.1")).read_bytes()
    folder.mkdir()
    path = folder / "libOpenCL.so.1"
    path.write_bytes(real.replace(b"ICD_VENDORS", b"ICD_NOTHING").replace(b"R_PATH", b"R_NONE"))
    return path


def run(replay, app, *options, cmdline=""):
    return replay.run("--app", app, "--plain", "--cmdline", cmdline, *options)


def first_lines(replay, app, cmdline, *options):
    return replay.raw("--app", app, "--plain", "--cmdline", cmdline, *options)


def platforms(report):
    return sorted(report.result("stdout.txt").splitlines())


@pytest.mark.parametrize(
    "given, platform",
    [
        ("pocl", POCL),
        ("COMPUTING lang", POCL),
        ("rusti", "rusticl"),
        pytest.param("oclgrind", "Oclgrind", marks=NEEDS_OCLGRIND),
    ],
)
def test_a_name_chooses_the_only_driver(replay, app, given, platform):
    system_icd("rusticl")
    report = run(replay, app, "--opencl-driver", given)
    assert report.outcome == PASS
    assert platforms(report) == [platform]
    assert report["opencl_driver"]["platforms"] == [platform]


def test_a_file_a_folder_and_a_library_choose_too(replay, app):
    folder = replay.directory / "two drivers"
    folder.mkdir()
    for name in ("pocl", "rusticl"):
        shutil.copy(system_icd(name), folder)
    assert platforms(run(replay, app, "--opencl-driver", folder)) == [POCL, "rusticl"]
    report = run(replay, app, "--opencl-driver", "two drivers/rusticl.icd")
    assert platforms(report) == ["rusticl"]
    path = report["opencl_driver"]["libraries"][0]
    assert platforms(run(replay, app, "--opencl-driver", path)) == ["rusticl"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_icd_file_may_be_as_an_editor_saved_it(replay, app, encoding):
    name = system_icd("pocl").read_text().strip()
    (replay.directory / "mine.icd").write_bytes(f"\r\n {name} \r\n".encode(encoding))
    assert platforms(run(replay, app, "--opencl-driver", "mine.icd")) == [POCL]


@pytest.mark.parametrize(
    "given, cause, words",
    [
        ("l", "usage", f'fits several drivers: "{POCL}"'),
        ("acme", "missing-input", '"rusticl"'),
        ("./acme.icd", "missing-input", "no file or folder"),
        ("./home", "bad-input", "holds no .icd file"),
        ("empty.icd", "bad-input", "names no library"),
    ],
)
def test_a_choice_that_is_not_one_driver_is_refused(replay, app, vendors, given, cause, words):
    for name in ("pocl", "rusticl"):
        shutil.copy(system_icd(name), vendors)
    (replay.directory / "empty.icd").write_text("\n")
    report = run(replay, app, "--opencl-driver", given)
    assert report.outcome == ("error", cause)
    assert words in report["summary"]


def test_prepare_and_rerun_keep_the_choice(replay, app):
    replay.env["OCL_ICD_FILENAMES"] = system_icd("pocl").read_text().strip()
    task = ["--app", app, "--plain", "--opencl-driver", system_icd("rusticl")]
    prepared = Report(replay.json("prepare", *task))
    assert prepared["environment"]["OCL_ICD_FILENAMES"] == ""
    assert replay.shell(prepared.directory / "rerun.sh").stdout == "rusticl\n"
    again = replay.shell(replay.run(*task).directory / "rerun.sh", "--json")
    assert platforms(Report(json.loads(again.stdout))) == ["rusticl"]


def test_an_old_loader_is_replaced(replay, app):
    old = old_loader(replay.directory / "old")
    options = ["--env", f"LD_LIBRARY_PATH={old.parent}", "--opencl-driver", system_icd("rusticl")]
    report = run(replay, app, *options)
    assert platforms(report) == ["rusticl"]
    assert report.warns("took its place")


def test_an_old_loader_that_cannot_be_replaced_is_refused(replay):
    old = old_loader(replay.directory / "old")
    rpath = f"-Wl,--disable-new-dtags,-rpath,{old.parent}"
    app = compile_c(replay.directory / "bound", APP, "-ldl", rpath)
    report = run(replay, app, "--opencl-driver", "pocl")
    assert report.outcome == ("error", "cannot-start")
    assert "insists on its own OpenCL loader" in report["summary"]


def test_an_old_loader_that_is_built_in_is_refused(replay, app):
    built_in = replay.directory / "built-in"
    built_in.write_bytes(app.read_bytes() + old_loader(replay.directory / "old").read_bytes())
    built_in.chmod(0o755)
    report = run(replay, built_in, "--opencl-driver", "pocl")
    assert report.outcome == ("error", "cannot-start")
    assert "built-in OpenCL loader" in report["summary"]


def test_a_run_on_another_driver_gives_no_verdict(replay, app):
    old = old_loader(replay.directory / "old")
    report = run(
        replay, app, "--env", f"OTHER_LOADER={old}", "--opencl-driver", system_icd("rusticl")
    )
    assert POCL in platforms(report)
    assert report.outcome == ("error", "cannot-start")
    assert "did not load the chosen driver" in report["summary"]


def test_an_app_that_did_without_the_chosen_driver_does_not_pass(replay, app):
    (replay.directory / "gone.icd").write_text("libgone.so\n")
    report = run(replay, app, "--opencl-driver", "gone.icd", cmdline="pass")
    assert report.outcome == ("error", "no-evidence")
    assert "there is no library libgone.so" in report["summary"]


@NEEDS_OCLGRIND
def test_another_vendors_device_is_known_by_its_vendor(replay, app):
    options = ["--opencl-driver", "oclgrind", "--gpu-type", "Oclgrind Simulator"]
    slot = Report(replay.json("prepare", "--app", app, "--cmdline", "", *options))
    assert slot.init_data("gpu_type") == "Oclgrind"


def test_each_driver_is_a_variant_of_a_batch(replay, app):
    system_icd("rusticl")
    work_unit(replay.directory / "wu", "")
    command = ["wu", "--app", app, "--plain", "--repeat", 1, "--warmup", 0, "--keep", "--out", "b"]
    replay.json("batch", *command, "--opencl-driver", "pocl", "--opencl-driver", "rusticl")
    runs = sorted((replay.directory / "b/runs").iterdir())
    assert [(r / "results/stdout.txt").read_text() for r in runs] == [f"{POCL}\n", "rusticl\n"]
    assert "rusticl" not in (runs[0] / "rerun.sh").read_text()


def test_a_batch_runs_again_when_its_driver_changes(replay, app, vendors):
    work_unit(replay.directory / "wu", "pass")
    command = ["wu", "--app", app, "--plain", "--opencl-driver", "acme", "--out", "b"]
    install(vendors, "acme", "")
    assert replay.json("batch", *command)["passed"] == 1
    install(vendors, "acme", CRASH)
    assert replay.json("batch", *command, status=1)["failed"] == 1


def test_doctor_names_each_broken_driver_and_still_finds_the_good_one(replay, vendors):
    shutil.copy(system_icd("pocl"), vendors)
    install(vendors, "crashing", CRASH)
    install(vendors, "hanging", "for (;;) pause()")
    install(vendors, "leaving", 'write(2, "no licence\\n", 11); exit(3)')
    helper = library(replay.directory / "libhelper.so", "void help(void) {}")
    install(vendors, "needy", "help()", helper)
    foreign = install(vendors, "foreign", "")
    code = foreign.read_bytes()
    foreign.write_bytes(code[:18] + b"\x15\x00" + code[20:])  # The processor is now PowerPC.
    (vendors / "gone.icd").write_text("libgone.so\n")
    (vendors / "empty.icd").write_text("")
    (vendors / "windows.icd").write_bytes(b"libwindows.so\r\n")
    doctor = replay.json("doctor")
    problems = {Path(d["icd"]).stem: d["problem"] for d in doctor["drivers"] if d["icd"]}
    expected = {
        "crashing": "crashes with SIGSEGV",
        "hanging": "hangs",
        "leaving": "exit status 3 when it is asked for its devices, after printing: no licence",
        "needy": "libhelper.so: cannot open shared object file",
        "foreign": "it was built for",
        "gone": "there is no library libgone.so",
        "empty": "names no library",
        "windows": "Windows line end",
    }
    assert [name for name, words in expected.items() if words not in problems[name]] == []
    assert problems["pocl"] is None
    assert len(doctor["opencl_processors"]) == 1


def test_drivers_that_crash_only_together_are_named_so(replay, app, vendors):
    for name, other in (("one", "two"), ("two", "one")):
        is_loaded = f'void *dlopen(); if (dlopen("lib{other}.so", 5)) abort()'
        install(vendors, name, is_loaded, "-Wl,-z,nodelete")
    done = first_lines(replay, app, "")
    check_first_lines(done, "crash", ["OpenCL loader", "SIGABRT", "not together"], ["no GPU"])


def test_a_driver_that_crashes_is_the_cause_and_a_good_one_the_way_out(replay, app, vendors):
    shutil.copy(system_icd("pocl"), vendors)
    install(vendors, "acme", CRASH)
    holds = ["The OpenCL driver libacme.so crashes with SIGSEGV", f"--opencl-driver '{POCL}'"]
    check_first_lines(first_lines(replay, app, ""), "crash", holds, ["no GPU"])
    assert run(replay, app, "--opencl-driver", POCL).outcome == PASS


def test_a_crashing_driver_that_was_never_loaded_is_not_blamed(replay, app, vendors):
    install(vendors, "acme", CRASH)
    check_first_lines(first_lines(replay, app, "crash-first"), "crash", ["SIGABRT"], ["acme"])


@pytest.mark.parametrize(
    "cmdline, cause",
    [
        ("fail 'Error: the checksum is wrong'", "exit-status"),
        ("fail 'cannot open gpu_kernel.cl: No such file'", "exit-status"),
        ("fail 'Error: clBuildProgram failed on this device'", "exit-status"),
        ("crash-later", "crash"),
    ],
)
def test_an_unrelated_failure_blames_no_driver_and_no_gpu(replay, app, vendors, cmdline, cause):
    shutil.copy(system_icd("pocl"), vendors)
    (vendors / "gone.icd").write_text("libgone.so\n")
    done = first_lines(replay, app, cmdline)
    check_first_lines(done, cause, [], ["libgone", "no GPU", "--cpu-as-gpu"])


def test_an_app_that_made_do_with_the_processor_is_not_told_to_get_a_gpu(replay):
    app = replay.directory / "search"
    app.write_bytes(MISBEHAVE.read_bytes() + b"libOpenCL.so.1")
    app.chmod(0o755)
    actions = "init 'log=Error: no GPU found' fraction=0.5 sleep=2.2 exit=1"
    assert "--cpu-as-gpu" not in replay.run("--app", app, "--cmdline", actions)["summary"]


def test_a_driver_that_does_not_load_is_named_when_the_app_finds_no_device(
    replay, app, vendors, without_gpu
):
    shutil.copy(system_icd("pocl"), vendors)
    (vendors / "gone.icd").write_text("libgone.so\n")
    holds = ["The OpenCL driver libgone.so does not load", "Install the driver again"]
    check_first_lines(first_lines(replay, app, NO_DEVICE), "exit-status", holds, [])


def test_a_library_of_the_app_that_hides_the_drivers_is_named(replay, vendors):
    here = replay.directory
    (here / "1.map").write_text("RT_1 { global: old; local: *; };")
    (here / "2.map").write_text("RT_1 { global: old; local: *; }; RT_2 { global: new; } RT_1;")
    source = "void old(void) {} void new(void) {}"
    own = library(here / "own/librt9.so", source, f"-Wl,--version-script={here}/1.map")
    hosts = library(here / "host/librt9.so", source, f"-Wl,--version-script={here}/2.map")
    install(vendors, "acme", "new()", hosts, f"-Wl,-rpath,{hosts.parent}")
    app = compile_c(
        here / "search", APP, "-ldl", "-Wl,--no-as-needed", own, f"-Wl,-rpath,{own.parent}"
    )
    holds = ["libacme.so does not load", "RT_2", f"--env LD_PRELOAD={hosts}"]
    check_first_lines(first_lines(replay, app, ""), "exit-status", holds, [])
    assert "RT_2" in replay.json("doctor", "--app", app)["apps"][0]["driver_problems"][0]
    cure = ["--env", f"LD_PRELOAD={hosts}"]
    assert "does not load" not in run(replay, app, *cure)["summary"]
    assert replay.json("doctor", "--app", app, *cure)["apps"][0]["driver_problems"] == []


def test_rusticl_without_its_variable_says_so(replay, app):
    done = first_lines(replay, app, NO_DEVICE, "--opencl-driver", system_icd("rusticl"))
    check_first_lines(done, "exit-status", ["rusticl offers no device", "RUSTICL_ENABLE"], [])


@pytest.mark.parametrize(
    "code, holds",
    [
        (803, ["cuInit fails with error 803", "not that of the kernel's driver", "Restart"]),
        (100, ["uses CUDA, and this host has no GPU"]),
    ],
)
def test_cudas_driver_says_why_it_does_not_start(replay, without_gpu, code, holds):
    driver = library(replay.directory / "cuda/libcuda.so.1", CUDA_DRIVER % code)
    source = "int cuInit(unsigned); int main(void) { return cuInit(0) != 0; }"
    app = compile_c(replay.directory / "search", source, driver)
    done = first_lines(replay, app, "", "--env", f"LD_LIBRARY_PATH={driver.parent}")
    check_first_lines(done, "exit-status", holds, [])


def test_a_device_file_that_we_may_not_use_is_named(replay, app, vendors, without_gpu):
    if os.geteuid() != 0:
        pytest.skip("only root can give a run a /dev of its own")
    make_device = (
        "mount -t tmpfs none /dev && mknod -m 666 /dev/null c 1 3 && mkdir /dev/dri && "
        "install -m 0 /dev/null /dev/dri/renderD128 && "
        'exec setpriv --bounding-set=-dac_override,-dac_read_search "$@"'
    )
    replay.prefix = ["unshare", "--mount", "sh", "-c", make_device, "-"]
    holds = ["no permission for /dev/dri/renderD128", "usermod"]
    check_first_lines(first_lines(replay, app, NO_DEVICE), "exit-status", holds, [])


def test_an_app_that_asks_the_client_for_its_gpu_is_offered_the_processor(replay, app, without_gpu):
    done = first_lines(replay, app, "fail 'GPU type not found in init_data.xml'")
    holds = ["The program uses OpenCL, and this host has no GPU", "rerun.sh --cpu-as-gpu"]
    check_first_lines(done, "exit-status", holds, [])


def test_a_system_library_of_the_app_can_hide_the_drivers_too(replay, vendors):
    newer = library(replay.directory / "own/libm.so.6", "void new(void) {}")
    install(vendors, "acme", "new()", newer, f"-Wl,-z,now,-rpath,{newer.parent}")
    app = compile_c(replay.directory / "search", APP, "-ldl", "-Wl,--no-as-needed", "-lm")
    holds = ["undefined symbol: new", f"LD_PRELOAD={newer}"]
    check_first_lines(first_lines(replay, app, ""), "exit-status", holds, [])


def test_asking_the_drivers_writes_nothing_into_the_user_s_folder(replay, app, vendors):
    install(vendors, "acme", "")
    source = '#include <stdio.h>\n__attribute__((constructor)) void f(void) { fopen("mine", "w"); }'
    preload = library(replay.directory / "lib/libprofiler.so", source)
    (replay.directory / "mine").write_text("kept")
    assert (
        run(replay, app, "--env", f"LD_PRELOAD={preload}", cmdline=NO_DEVICE)["verdict"] == "fail"
    )
    assert (replay.directory / "mine").read_text() == "kept"


def test_a_driver_that_ends_the_app_with_a_message_is_named(replay, app, vendors):
    install(vendors, "acme", 'write(2, "LLVM ERROR: bad options\\n", 24); _exit(1)')
    done = first_lines(replay, app, "")
    check_first_lines(done, "exit-status", ["libacme.so", "LLVM ERROR: bad options"], [])


def test_a_broken_driver_is_not_blamed_once_the_app_has_done_without(replay, app, vendors):
    (vendors / "acme.icd").write_text("/nowhere/libacme.so\n")
    done = first_lines(replay, app, "fail 'No OpenCL platform found, using the CPU'")
    check_first_lines(done, "exit-status", ["using the CPU"], ["libacme"])
