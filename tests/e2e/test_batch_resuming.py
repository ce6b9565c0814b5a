"""A resumed batch keeps an earlier pass only while everything that decided it is unchanged."""
import json
import os
import shutil
import subprocess

import pytest
from boinc_files import work_unit
from harness import need, script

WRITES = "write=out:1.0"


def overwrite(path, old, new):
    """Changes the file in place, and keeps its size and its time."""
    status = path.stat()
    path.write_bytes(path.read_bytes().replace(old, new))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def check_pass_is_withdrawn(replay, change, *options):
    command = ["batch", "set", "--plain", "--out", replay.directory / "out"]
    replay.json(*command, *options)
    assert "nothing was left to run" in replay.json(*command, *options)["warnings"][0]
    change()
    batch = replay.json(*command, "--only-failed", *options, status=1)
    assert batch["passed"] == 0
    return batch


def compile_c(output, source, *flags):
    output.parent.mkdir(parents=True, exist_ok=True)
    command = [need("cc"), "-w", "-xc", "-", "-xnone", "-o", output, *flags]
    subprocess.run(command, input=source, text=True, check=True)
    return output


@pytest.mark.parametrize("padding", [0, 5_000_000])
@pytest.mark.parametrize("way", ["own", "linked", "option"])
def test_an_input_with_the_same_size_and_time(replay, way, padding):
    text = "1.0" + " " * padding
    source = work_unit(replay.directory / "set/a", "copy=in:out", text) / "files/input"
    if way == "linked":
        source.parent.rename(replay.directory / "elsewhere")
        source.parent.symlink_to(replay.directory / "elsewhere")
    if way == "option":
        source = replay.directory / "given"
    source.write_text(text)
    options = ["--input", "in=given"] if way == "option" else []
    check_pass_is_withdrawn(replay, lambda: overwrite(source, b"1.0", b"2.0"), *options)


def test_the_rule_file(replay):
    work_unit(replay.directory / "set/a", WRITES, "1.1\n")
    rule = replay.directory / "rule.json"
    rule.write_text('{"method": "text", "relative": 0.500}')
    batch = check_pass_is_withdrawn(
        replay, lambda: overwrite(rule, b"0.500", b"0.001"), "--rule", "rule.json"
    )
    assert "a change in the --rule file" in batch["warnings"][0]


@pytest.mark.parametrize("name", ["validate", "helper.sh"])
def test_the_scripts_of_a_validator(replay, name):
    work_unit(replay.directory / "set/a", WRITES, "1.1\n")
    validator = script(replay.directory / "validate", '. "$(dirname "$0")/helper.sh"')
    (replay.directory / "helper.sh").touch()
    rule = {"method": "validator", "command": f"sh {validator} {{expected}} {{actual}}"}
    (replay.directory / "rule.json").write_text(json.dumps(rule))
    check_pass_is_withdrawn(
        replay, lambda: script(replay.directory / name, "exit 1"), "--rule", "rule.json"
    )


def test_a_profile(replay):
    work_unit(replay.directory / "set/a", WRITES, "1.1\n")
    replay.env["BOINC_REPLAY_PROFILES"] = str(replay.directory)
    profile = replay.directory / "science.json"
    rule = {"method": "text", "relative": 0.5}
    profile.write_text(
        json.dumps({"format": 1, "name": "science", "apps": "science", "compare": rule})
    )
    check_pass_is_withdrawn(replay, lambda: overwrite(profile, b"0.5", b"0.0"))


def test_a_relative_path_from_another_working_directory(replay):
    work_unit(replay.directory / "set/a", WRITES)
    (replay.directory / "wanted").write_text("1.0\n")
    other = replay.directory / "other"
    other.mkdir()
    (other / "set").symlink_to("../set")
    (other / "wanted").write_text("2.0\n")
    check_pass_is_withdrawn(
        replay, lambda: setattr(replay, "directory", other), "--expect", "wanted"
    )


def test_the_tool(replay):
    work_unit(replay.directory / "set/a", WRITES)
    tool = script(replay.directory / "tool", 'exec "$@"')
    check_pass_is_withdrawn(replay, lambda: script(tool, "exit 0"), "--", "env", tool)


@pytest.mark.parametrize("way", ["beside", "runpath", "library path", "dlopen", "preload"])
def test_a_library_of_the_app(replay, way):
    work_unit(replay.directory / "set/a", "")
    folder = replay.directory / ("bin" if way == "beside" else "lib")

    def build_library(body):
        source = f"__attribute__((constructor)) void start(void) {{ {body} }}"
        return compile_c(folder / "libown.so", source, "-shared", "-fPIC")

    library = build_library("")
    linked = ["-Wl,--no-as-needed", f"-L{folder}", "-lown"]
    searched = ["--env", f"LD_LIBRARY_PATH={folder}"]
    flags, options = {
        "beside": (linked, []),
        "runpath": ([*linked, f"-Wl,-rpath,{folder}"], []),
        "library path": (linked, searched),
        "dlopen": (['-DLOAD=dlopen("libown.so", 1)'], searched),
        "preload": ([], ["--env", f"LD_PRELOAD={library}"]),
    }[way]
    source = 'int main() { LOAD; return creat("out", 0644) < 0; }'
    app = compile_c(replay.directory / "bin/app", source, "-DLOAD=0", *flags)
    check_pass_is_withdrawn(replay, lambda: build_library("_exit(3);"), "--app", app, *options)


def test_a_new_build_runs_the_passes_again_too(replay):
    work_unit(replay.directory / "set/a", "")
    app = script(replay.directory / "app", "echo > out")
    check_pass_is_withdrawn(replay, lambda: script(app, "exit 1"), "--app", app)


def test_a_file_that_changes_during_its_run_is_not_taken_for_tested(replay):
    unit = work_unit(replay.directory / "set/a", "", "input\n")
    app = script(replay.directory / "app", f"cp in out; echo other > {unit}/files/input")
    command = ["batch", "set", "--plain", "--app", app, "--out", "out"]
    replay.json(*command)
    assert replay.json(*command, status=1)["failed"] == 1


def test_a_set_that_was_copied_or_gained_clutter_keeps_its_passes(replay):
    work_unit(replay.directory / "set/a", WRITES)
    replay.json("capture", "--wu", "set/a", "--out", "set/b.zip")
    replay.json("batch", "set", "--plain", "--out", "out")
    shutil.copytree(replay.directory / "set", replay.directory / "copy", copy_function=shutil.copy)
    (replay.directory / "copy/a/.DS_Store").touch()
    batch = replay.json("batch", "copy", "--plain", "--out", "out")
    assert "nothing was left to run" in batch["warnings"][0]


def test_shards_that_were_judged_by_different_rules_are_not_merged(replay):
    work_unit(replay.directory / "set/a", WRITES)
    for shard, tolerance in ((1, 0.5), (2, 0.1)):
        (replay.directory / "rule").write_text(f'{{"method": "text", "relative": {tolerance}}}')
        options = ["--rule", "rule", "--shard", f"{shard}/2", "--out", f"shards/{shard}"]
        replay.json("batch", "set", "--plain", *options)
    assert "the --rule file" in replay.json("merge", "shards", status=125)["summary"]
