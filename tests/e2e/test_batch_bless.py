"""--bless must say what it replaces, and lose nothing."""
import gzip
import tarfile
import zipfile

import pytest
from boinc_files import work_unit
from harness import script, tree

BLESS = ["batch", "set", "--plain", "--bless"]
WRITES = "write=out:2.5"


def test_it_says_what_became_of_each_work_unit(replay):
    for name, expected in (("a", None), ("b", "2.5\n"), ("c", "1.5\n")):
        work_unit(replay.directory / "set" / name, WRITES, expected)
    lines = [line.split() for line in replay.raw(*BLESS, "--out", "out").stdout.splitlines()]
    assert lines[:3] == [["new", "a"], ["unchanged", "b"], ["replaced", "c"]]
    assert '"1.5"' in " ".join(lines[3])
    again = replay.json(*BLESS, "--out", "out")
    assert "nothing was left to run" in again["warnings"][0]
    assert [run["blessed"]["change"] for run in again["runs"]] == ["new", "unchanged", "replaced"]
    assert '"2.5"' in again["runs"][2]["blessed"]["results"][0]["difference"]
    assert replay.json("batch", "set", "--plain")["passed"] == 3


@pytest.mark.parametrize(
    "body", [": > out", "echo > out", "echo '% heading' > out", "gzip < /dev/null > out", ""]
)
def test_an_empty_result_does_not_replace_a_good_one(replay, body):
    rule = "<compare><method>rows</method><key>1</key><ignore_lines>%*</ignore_lines></compare>"
    unit = work_unit(replay.directory / "set/a", "", "% heading\n1 2\n", top=rule)
    task = unit / "task.xml"
    task.write_text(task.read_text().replace("out</open_name>", "out</open_name><optional/>"))
    app, before = script(replay.directory / "app", body), tree(unit)
    (run,) = replay.json(*BLESS, "--app", app, status=1)["runs"]
    assert "delete expected/" in run["summary"]
    assert tree(unit) == before
    (unit / "expected/out").unlink()
    replay.json(*BLESS, "--app", app)


def test_other_files_in_expected_stay(replay):
    unit = work_unit(replay.directory / "set/a", WRITES, "1.5\n")
    (unit / "expected/why.txt").write_text("mine")
    assert "expected/why.txt is no result" in replay.raw(*BLESS).stdout
    assert (unit / "expected/why.txt").read_text() == "mine"
    (unit / "expected/why.txt").unlink()
    replay.json("batch", "set", "--plain")


def tar_entries(path, mode):
    with tarfile.open(path, mode) as archive:
        return {
            entry.name: (entry.mode, int(entry.mtime), entry.size)
            for entry in archive
            if "expected/" not in entry.name
        }


@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
def test_a_tar_file_keeps_its_format_mode_and_other_entries(replay, compression):
    unit = work_unit(replay.directory / "unit", WRITES, "1.5\n")
    (unit / "empty").mkdir()
    (unit / "née.txt").touch(0o600)
    (unit / ".DS_Store").touch()
    path = replay.directory / "set/a.zip"
    path.parent.mkdir()
    with tarfile.open(path, f"w:{compression}", dereference=True) as archive:
        archive.add(unit, "./unit")
    path.chmod(0o640)
    before = tar_entries(path, f"r:{compression}")
    assert replay.json(*BLESS)["runs"][0]["blessed"]["change"] == "replaced"
    assert tar_entries(path, f"r:{compression}") == before
    assert path.stat().st_mode & 0o777 == 0o640
    assert replay.json("batch", "set", "--plain")["runs"][0]["comparisons"][0]["match"]


def test_a_zip_file_keeps_its_other_entries(replay):
    unit = work_unit(replay.directory / "unit", WRITES)
    path = replay.directory / "set/A.ZIP"
    path.parent.mkdir()
    others = {"__MACOSX/._task.xml": b"fork", "née.gz": gzip.compress(b"mine")}
    with zipfile.ZipFile(path, "w") as archive:
        for name in ("task.xml", "files/program", "files/input"):
            archive.write(unit / name, name)
        for name, content in others.items():
            archive.writestr(name, content)
        archive.writestr("old-X", b"")
    path.write_bytes(path.read_bytes().replace(b"old-X", b"old-\x82"))
    others["old-é"] = b""  # Byte 0x82 is "é" in the code page of DOS.
    replay.json(*BLESS)
    with zipfile.ZipFile(path) as archive:
        assert {name: archive.read(name) for name in others} == others
        assert archive.read("expected/out") == b"2.5\n"


@pytest.mark.parametrize("name", ["a", "a/expected", "a/expected/out"])
def test_nothing_is_blessed_through_a_link(replay, name):
    work_unit(replay.directory / "set/a", WRITES, "1.5\n")
    (replay.directory / "outside").mkdir()
    (replay.directory / "set" / name).rename(replay.directory / "outside/moved")
    (replay.directory / "set" / name).symlink_to(replay.directory / "outside/moved")
    before = tree(replay.directory / "outside")
    assert "symbolic link" in replay.json(*BLESS, status=1)["runs"][0]["summary"]
    assert tree(replay.directory / "outside") == before


def test_it_warns_of_a_result_that_names_the_volunteer(replay):
    work_unit(replay.directory / "set/a", f"write=out:{replay.env['HOME']}/input")
    work_unit(replay.directory / "set/b", WRITES)
    assert replay.raw(*BLESS).stdout.count("not scrubbed") == 1
