"""Two Folding@home results can be shown to agree, but a difference alone proves no fault."""
import bz2
import gzip
import io
import shutil
import tarfile

import pytest
from folding_client import wudata
from harness import BIN, PASS

NAME = "wuresults_01.dat"
STATE = b"<State>" + b"".join(b"%d " % (n * n) for n in range(400)) + b"</State>"
MEMBERS = {
    "logfile_01.txt": b"Completed 100 out of 100 steps",
    "checkpointIntegrator.xml": b"<Integrator/>",
    "checkpointState.xml.bz2": bz2.compress(STATE),
    "positions.xtc": b"\0frames" * 200,
    "science.log": b"104 ns/day",
    "xtcAtoms.csv.bz2": bz2.compress(b"1,CA"),
}
STATUS = {True: 0, False: 1, None: 125}


def result(changes={}, header=b"\0\0\4\x4c", time=0):
    """A member that is changed to None is left out."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name, content in {**MEMBERS, **changes}.items():
            if content is not None:
                entry = tarfile.TarInfo(name)
                entry.size, entry.mtime = len(content), time
                tar.addfile(entry, io.BytesIO(content))
    return header.ljust(512 if header else 0, b"\0") + packed.getvalue()


def compare(replay, expected, actual, match, *options):
    for side, content in ("old", expected), ("new", actual):
        (replay.directory / side).mkdir(exist_ok=True)
        (replay.directory / side / NAME).write_bytes(content)
    answer = replay.json("compare", "old", "new", *options, status=STATUS[match])
    assert answer["match"] is match
    return answer["comparisons"][0]


@pytest.mark.parametrize(
    "other",
    [
        result({"science.log": b"98 ns/day"}, header=b"\0\0\4\x4csigned", time=99),
        result({"logfile_01.txt": None}),
        result({"checkpointState.xml.bz2": bz2.compress(STATE, 1)}),
        result({"checkpointState.xml.bz2": None, "checkpointState.xml.gz": gzip.compress(STATE)}),
        result(header=b""),
    ],
    ids=["logs", "no log", "packed less", "packed otherwise", "unsigned"],
)
def test_logs_signatures_and_packing_do_not_count(replay, other):
    comparison = compare(replay, result(), other, True, "--exact")
    assert "science.log" in comparison["not_compared"][0]


def test_a_result_is_complete_without_the_bad_state_of_another_run(replay):
    compare(replay, result({"badstate-0.xml": STATE}), result(), True)


def test_the_dates_in_the_files_of_gromacs_do_not_count(replay):
    def written(date, value):
        return result({"state.cpt": date, "dhdl.xvg": b"# created %b\n0.0 %b\n" % (date, value)})

    compare(replay, written(b"Monday", b"1.5"), written(b"Friday", b"1.5"), True)
    compare(replay, written(b"Monday", b"1.5"), written(b"Monday", b"1.6"), None)


@pytest.mark.parametrize("change", [{"positions.xtc": b"other"}, {"records.trr": b"more"}])
def test_other_values_are_a_failure_only_with_exact(replay, change):
    comparison = compare(replay, result(), result(change), None)
    assert comparison["may_differ_by_chance"]
    assert next(iter(change)) in comparison["summary"]
    compare(replay, result(), result(change), False, "--exact")


@pytest.mark.parametrize(
    "damaged",
    [
        b"",
        result()[:512],
        result()[: result().index(b"\0frames") + 100],
        result()[: result().index(b"science.log")],
        result()[: result().index(b"xtcAtoms") + 1024],
        result({"positions.xtc": None}),
        result({"positions.xtc": b""}),
        result({"checkpointState.xml.bz2": bz2.compress(STATE)[:-20]}),
        result({"checkpointState.xml.bz2": bz2.compress(STATE)[:-20] + bytes(20)}),
        result({"checkpointState.xml.bz2": b""}),
        b"no result at all" * 200,
    ],
    ids=lambda content: str(len(content)),
)
def test_a_damaged_result_is_a_failure_only_beside_a_sound_one(replay, damaged):
    compare(replay, result(), damaged, False)
    assert replay.raw("compare", "new", "old").returncode != 1


@pytest.mark.parametrize(
    "both",
    [result({"positions.xtc": None, "checkpointState.xml.bz2": None}), result()[:2000], b""],
    ids=["logs and settings", "cut short", "empty"],
)
def test_equal_results_with_no_simulation_are_no_match(replay, both):
    compare(replay, both, both, None, "--exact")


def test_a_renamed_result_is_known_by_its_content(replay):
    (replay.directory / "good.dat").write_bytes(result())
    (replay.directory / "odd.dat").write_bytes(result({"positions.xtc": b"other"}))
    done = replay.raw("compare", "good.dat", "odd.dat")
    assert done.returncode == 125
    assert "UNKNOWN: They differ, as two sound runs may" in done.stdout


def test_a_unit_is_compared_by_its_members_without_being_asked(replay):
    core = replay.directory / "core/FahCore_27"
    core.parent.mkdir()
    shutil.copy(BIN / "folding-core", core)
    unit = replay.directory / "wudata_01.dat"
    unit.write_bytes(wudata("frames=2 seconds=0"))
    words = "--app", core, "--wu", unit
    assert replay.run(*words, "--out", "first").outcome == PASS
    assert "results match" in replay.run(*words, "--expect", "first")["summary"]

    unit.write_bytes(wudata("frames=2 seconds=0 seed=7"))
    report = replay.run(*words, "--expect", "first", "--out", "other")
    assert report.outcome == ("error", "no-evidence")
    assert "proves no fault" in report["summary"]
    assert "--expect none" in report["next_step"]
    assert replay.run("other", command="check").outcome == report.outcome
    assert replay.raw("capture", "--wu", "first", "--out", "saved").returncode == 0
    batch = replay.json("batch", "saved", "--expect", "other", status=125)
    assert (batch["passed"], batch["failed"], batch["undecided"]) == (0, 0, 1)
    strict = replay.run(*words, "--expect", "first", "--exact", "--out", "strict")
    assert strict.outcome == ("fail", "result-differs")
    assert "<repeatable/>" in (strict.directory / "task.xml").read_text()
