"""A batch must skip nothing in silence: each file is run, failed or named in a warning."""
import os
import shutil
import tarfile
import zipfile

import pytest
from boinc_files import work_unit

PASSES, FAILS = "write=out:result", "exit=3"


def pack(path, folders, mode="w:gz"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, mode, dereference=True) as archive:
        for name, folder in folders.items():
            archive.add(folder, name)
    return path


def outcomes(batch):
    return {run["work_unit"]: run["cause"] for run in batch["runs"]}


def test_work_units_are_found_in_any_folder_and_any_archive(replay):
    folder, unit = replay.directory / "set", work_unit(replay.directory / "unit", FAILS)
    folders = [".hidden/a", "outer", "outer/more/inner", "backup~", "with-run", "logged/b"]
    for name in folders:
        work_unit(folder / name, FAILS)
    (folder / "with-run/run.json").write_text("{}")
    (folder / "logged/journal.jsonl").write_text("{}\n")
    archives = {"download": "w:bz2", "C.TXZ": "w:xz", "outer/d (2).gz": "w:gz", ".e": "w"}
    for name, mode in archives.items():
        pack(folder / name, {"deep/down/unit": unit}, mode)
    batch = replay.json("batch", "set", "--plain", status=1)
    assert outcomes(batch) == dict.fromkeys([*folders, *archives], "exit-status")


def test_what_was_meant_as_a_work_unit_fails(replay):
    folder, unit = replay.directory / "set", work_unit(replay.directory / "unit", PASSES)
    whole = pack(replay.directory / "whole", {"unit": unit}).read_bytes()
    for name in ("Task.xml", "task.xml.txt"):
        (folder / f"has {name}").mkdir(parents=True)
        shutil.copy(unit / "task.xml", folder / f"has {name}" / name)
    files = {
        "a.bin": b"Rar!\x1a\x07\x00",
        "b.zip.part": b"",
        "Unconfirmed 1.crdownload": whole[:200],
        "c.TAR.GZ": b"<html>404</html>",
        "d": b"PK\3\4 cut short",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    pack(folder / "of-archives", {"inner.tgz": replay.directory / "whole"})
    names = [*files, "has Task.xml", "has task.xml.txt", "of-archives"]
    batch = replay.json("batch", "set", "--plain", status=1)
    assert outcomes(batch) == dict.fromkeys(names, "bad-input")


def test_a_folder_that_cannot_be_read_fails(unprivileged):
    (unprivileged.directory / "set/closed").mkdir(0, parents=True)
    (run,) = unprivileged.json("batch", "set", "--plain", status=1)["runs"]
    assert "ermission denied" in run["summary"]


@pytest.mark.parametrize("second", ["b", "a/inner", "deep/down/b", "b.tgz", "undescribed"])
def test_an_archive_of_several_work_units_is_refused(replay, second):
    first = work_unit(replay.directory / "first", PASSES)
    other = work_unit(replay.directory / "other", FAILS)
    if second == "b.tgz":
        other = pack(replay.directory / second, {"b": other})
    if second == "undescribed":
        (other / "task.xml").unlink()
    pack(replay.directory / "both.tgz", {"a": first, second: other})
    assert "several work units" in replay.run("--wu", "both.tgz", "--plain")["summary"]
    assert replay.json("batch", "both.tgz", "--plain", status=1)["failed"] == 1


def test_clutter_and_our_output_are_ignored_and_other_files_are_named(replay):
    folder = replay.directory / "set"
    unit = work_unit(folder / "a", PASSES)
    (unit / "notes.txt").touch()
    with zipfile.ZipFile(folder / "mac.zip", "w") as archive:
        for name in ("task.xml", "files/program", "files/input"):
            archive.writestr(f"__MACOSX/wu/{name}".replace("/task", "/._task"), "\0\5\26\7")
            archive.write(unit / name, f"unité/{name}")
    for name in ("README.md", ".DS_Store", "._mac.zip", "__MACOSX/a/files/._x", ".git/files/x"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("x")
    replay.run("--wu", "set/a", "--plain", "--out", "set/run")
    assert replay.json("batch", "set", "--plain", "--keep", "--out", "set/out")["warnings"] == []
    with zipfile.ZipFile(folder / "times.ods", "w") as archive:
        archive.writestr("content.xml", "")
    (replay.directory / "empty").mkdir()
    batch = replay.json("batch", "set", "empty", "--plain")
    assert outcomes(batch) == {"a": "ok", "mac.zip": "ok"}
    assert batch["warnings"] == [
        "found no saved work unit in empty",
        "passed over what is not a work unit: set/times.ods",
    ]


def test_names_that_differ_only_in_encoding_run_resume_and_merge(replay):
    work_unit(replay.directory / "set" / os.fsdecode("é".encode()), PASSES)
    work_unit(replay.directory / "set" / os.fsdecode("é".encode("latin-1")), FAILS)
    wanted = {"é": "ok", "é//2": "exit-status"}
    for _ in range(2):
        batch = replay.json("batch", "set", "--plain", "--out", "out", status=1)
        assert outcomes(batch) == wanted
    assert "nothing was left to run" in batch["warnings"][0]
    assert outcomes(replay.json("merge", "out", status=1)) == wanted
