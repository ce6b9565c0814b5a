"""Each way of installing must give a product that works away from the checkout, without root."""
import re
import subprocess
from pathlib import Path

import pytest
from boinc_files import DataDirectory
from harness import BIN, BUILD, GOOD, PASS, ROOT, SAMPLE_INPUT, need


def output(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def package(generator, directory):
    output("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", directory)
    return next(directory.glob("boinc-replay*"))


def from_cmake(_, target):
    output("cmake", "--install", BUILD, "--prefix", target)
    return target


def from_tarball(scratch, target):
    output("tar", "-xf", package("TGZ", scratch), "-C", target)
    return next(target.iterdir())


def from_deb(scratch, target):
    deb = package("DEB", scratch)
    assert "libxml2" in output("dpkg-deb", "--field", deb, "Depends")
    output("dpkg-deb", "-x", deb, target)
    return target / "usr"


@pytest.mark.parametrize("install", [from_cmake, from_tarball, from_deb])
def test_installation(unprivileged, tmp_path, install):
    target = unprivileged.directory / "my tools é"
    target.mkdir()
    prefix = install(tmp_path, target)
    unprivileged.program = prefix / "bin/boinc-replay"
    report = unprivileged.run("--sample")
    assert report.outcome == PASS
    assert str(ROOT) not in str(report)
    for name in (
        "lib/boinc-replay/libreplay-cuda.so",
        "lib/boinc-replay/cuda/libcuda.so.1",
        "lib/boinc-replay/loader/libOpenCL.so.1",
        "lib/boinc-replay/bridge-x86_64.exe",
        "lib/boinc-replay/samples/kernel-bugs",
        "share/man/man1/boinc-replay.1",
        "share/bash-completion/completions/boinc-replay",
        "share/doc/boinc-replay/LICENSE",
        "share/doc/boinc-replay/docs/verdicts.md",
    ):
        assert (prefix / name).is_file(), name

    # The OpenCL stand-in is not part of the product, but the probe that counts its launches is.
    app = unprivileged.directory / "app"
    app.write_bytes((BIN / "misbehave-opencl").read_bytes())
    app.chmod(0o755)
    actions = "init gpu-open gpu-short=3 gpu-wait finish=0"
    report = unprivileged.run("--app", app, "--cmdline", actions, "--cpu-as-gpu", "--gpu-trace")
    assert (report.outcome, report["gpu"]["used"]) == (PASS, True)


def test_a_binary_without_its_sample_says_so(unprivileged):
    done = unprivileged.raw("--sample")
    assert done.returncode == 125
    assert "cannot find the sample" in done.stderr


def commands():
    section = output(BIN / "boinc-replay", "--help").split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in section.splitlines()]


def test_man_page_and_help():
    page = BUILD / "packaging/boinc-replay.1"
    done = subprocess.run(
        [need("groff"), "-man", "-ww", "-Tascii", "-P-cbou", page], capture_output=True, text=True
    )
    assert done.stderr == ""
    assert len(commands()) == 15
    for command in commands():
        text = output(BIN / "boinc-replay", command, "--help")
        assert text.startswith("Examples:\n  boinc-replay ")
        for option in re.findall(r"^  (-[a-z-]+)", text, re.M):
            assert re.search(rf"^ +{option}\b", done.stdout, re.M), option


def complete(replay, *words):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _boinc_replay "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    completion = ROOT / "packaging/completion.bash"
    return replay.shell("bash", "-c", script, completion, replay.program, *words).stdout.split()


@pytest.fixture
def data(replay):
    directory = DataDirectory(replay.directory / "data")
    directory.add_task("p2030_beam3", GOOD)
    directory.add_task("odd$(name)", GOOD)
    return directory.path


def test_completion(replay, data):
    assert complete(replay, "b") == ["bisect", "batch"]
    assert complete(replay, "--sta") == ["--standalone", "--startup-timeout", "--stall-timeout"]
    assert complete(replay, "batch", "--ble") == ["--bless"]
    assert complete(replay, "run", "--ble") == []
    assert complete(replay, "stress", "--scenario", "qu") == ["quit"]
    assert complete(replay, "--data-dir", data, "--wu", "p2") == ["p2030_beam3_0"]
    assert complete(replay, "--data-dir", data, "--wu", "odd") == []
    assert "strace" in complete(replay, "--sample", "--", "strac")


@pytest.mark.parametrize(
    "words, meant",
    [
        (["lsit"], "list"),
        (["bisec", "--range", "1..2"], "bisect"),
        (["--sample", "--timout", "3"], "--timeout"),
        (["--wu", "p2030_baem3"], "p2030_beam3"),
        (["--wu", "p2030_beam3", "--app", "sceince"], "science"),
        (["--wu", SAMPLE_INPUT, "--app", "einstien"], "einstein"),
        (["--wu", "nothing-like-it"], None),
        (["--wu", SAMPLE_INPUT, "--app", "einstein"], None),
        (["xyzzy"], None),
    ],
)
def test_did_you_mean(replay, data, words, meant):
    done = replay.raw(*words, "--data-dir", data)
    assert done.returncode in (2, 125)
    assert re.findall(r"did you mean (.*)\?", done.stderr) == ([meant] if meant else [])
    assert not Path(replay.directory / "replays").exists()
