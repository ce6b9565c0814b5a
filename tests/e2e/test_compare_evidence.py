"""Wrong results must not match, and harmless differences in a file's form must not matter."""
import gzip
import hashlib
import io
import os
import random
import resource
import tarfile
import unicodedata
import zipfile

import pytest
from boinc_files import work_unit
from harness import PASS
from test_compare import DIFFERENT, MATCH, ROWS, TAGS, TEXT, UNKNOWN, compare

STRICT = {"method": "text"}
FIRST_COLUMN = {"method": "text", "columns": "1"}
TOLERANT = "<compare><method>text</method><relative>0.05</relative></compare>"


def zipped(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


ZIP = zipped({"x": "1\n", "y": "2\n"})
WITHOUT_LIST = ZIP[: ZIP.index(b"PK\1\2")]
CUT_INSIDE = zipped({"x.gz": gzip.compress(b"1\n", mtime=0)[:-3], "y": "2\n"})

CASES = {
    "comma after minus zero": (TEXT, "t -0,31\n", "t 0,31\n", DIFFERENT),
    "comma before zero": (TEXT, "7,02\n", "7,2\n", DIFFERENT),
    "comma before more digits": (TEXT, "7,999\n", "7,1000\n", DIFFERENT),
    "comma with exponent": (TEXT, "3,0e+05\n", "3,0e+09\n", DIFFERENT),
    "commas for both uses": (TEXT, "7,02,3,5\n", "7,2,3,5\n", DIFFERENT),
    "comma shifts columns": ({**STRICT, "columns": "1 2"}, "1,5 2,5\n", "1,5 8,5\n", DIFFERENT),
    "comma in a tag": (TAGS, "<score>2,07</score>", "<score>2,7</score>", DIFFERENT),
    "comma within tolerance": (TEXT, "t 4,2000\n", "t 4,2001\n", MATCH),
    "comma by the rule": ({**TEXT, "decimal": ","}, "1,000\n", "0.999\n", MATCH),
    "comma by semicolons": (TEXT, "1,000;5,5\n", "0,999;5,5\n", MATCH),
    "csv": (TEXT, "1,1000,2.5\n", "1,999,2.51\n", MATCH),
    "csv with a heading": (TEXT, "id,n\n1,1000\n", "id,n\n1,999\n", MATCH),
    "csv by its columns": ({**STRICT, "columns": "1 2:0.01"}, "1,1000\n", "1,999\n", MATCH),
    "csv by the rule": ({**TEXT, "decimal": "."}, "1,1000\n", "1,999\n", MATCH),
    "long integer": ({**STRICT, "absolute": 1}, f"{2**90}\n", f"{2**90 + 2}\n", DIFFERENT),
    "long integer within": ({**STRICT, "absolute": 1}, f"{2**90}\n", f"{2**90 + 1}\n", MATCH),
    "long key": ({**ROWS, "key_tolerance": 0.5}, f"{2**60} 1\n", f"{2**60 + 1} 1\n", DIFFERENT),
    "long decimal": ({**STRICT, "absolute": 1e-30}, f"1.{'0' * 24}1", f"1.{'0' * 24}2", DIFFERENT),
    "underflow": (TEXT, "1e-400\n", "7e-500\n", DIFFERENT),
    "checksum like zero": (TEXT, "00000000000E1234\n", "00000000000E1235\n", DIFFERENT),
    "checksum of digits": (TEXT, "0000001234567890\n", "0000001234567891\n", DIFFERENT),
    "sieve": (STRICT, "1000003 | 101!+1\n", "1000003 | 101!-1\n", DIFFERENT),
    "empty first field": (STRICT, ";b;6\n", "b;6\n", DIFFERENT),
    "empty last field": (STRICT, "b,6,\n", "b,6\n", DIFFERENT),
    "empty field between tabs": (STRICT, "b\t\t6\t7\n", "b\t6\t\t7\n", DIFFERENT),
    "tabs for spaces": (STRICT, "b\t\t6\n", "b  6\n", MATCH),
    "line behind a return": (TEXT, "# a\r1\n", "# a\r2\n", DIFFERENT),
    **{
        f"{word} in both": (TEXT, f"1 {word}\n", f"1 {word}\n", UNKNOWN)
        for word in ("NaN", "-nan(ind)", "1.#QNAN0", "-1.#IND00", "-Infinity", "2.5-nan")
    },
    "nan in the same bytes": (None, "e = nan\n", "e = nan\n", UNKNOWN),
    "nan allowed": ({**TEXT, "allow_nan": True}, "1 nan\n", "1 nan\n", MATCH),
    "nan allowed against a number": ({**TEXT, "allow_nan": True}, "1 2\n", "1 nan\n", DIFFERENT),
    "nan left out": (FIRST_COLUMN, "1 2\n", "1 nan\n", DIFFERENT),
    "words like nan": (TEXT, "[INF] Nan info nano\n", "[INF] Nan info nano\n", MATCH),
    "no such tag": (TAGS, "<other>1</other>", "<other>1</other>", UNKNOWN),
    "one tag of two": ({**TAGS, "tags": "a|b"}, "<a>1</a>", "<a>1</a>", UNKNOWN),
    "empty tags": (TAGS, "<score></score>", "<score> </score>", UNKNOWN),
    "tags cut alike": (TAGS, "<score>1.2", "<score>1.2", UNKNOWN),
    "earlier tag": ({**TAGS, "tags": "a"}, "<a>1</a><a>2</a>", "<a>9</a><a>2</a>", DIFFERENT),
    "further tag": ({**TAGS, "tags": "a"}, "<a>2</a>", "<a>9</a><a>2</a>", UNKNOWN),
    "tag said again": ({**TAGS, "tags": "a"}, "<a>2</a>", "<a>2</a><a>2</a>", MATCH),
    "tag in a tag": ({**TAGS, "tags": "a"}, "<a><b>1</b></a>", "<a><b>2</b></a>", DIFFERENT),
    "all ignored": ({**STRICT, "ignore_lines": "*"}, "1\n", "2\n", UNKNOWN),
    "all cut off": ({**ROWS, "ignore_from": "x"}, "x 1\n", "x 2\n", UNKNOWN),
    "zip without its list": (None, ZIP, WITHOUT_LIST, UNKNOWN),
    "zips cut alike": (TEXT, WITHOUT_LIST, WITHOUT_LIST, UNKNOWN),
    "gzip cut inside a zip": (None, CUT_INSIDE, CUT_INSIDE, UNKNOWN),
    "clutter in a zip": (None, "1\n", zipped({"x": "1\n", "__MACOSX/._x": "?"}), MATCH),
    "byte-order mark": (TEXT, "\ufeff# a\n1\n", "1\n", MATCH),
    "utf-16": (ROWS, "a 100\r\n".encode("utf-16"), "a 100.5\n", MATCH),
    "fortran d": (TEXT, "0.250D+03\n", "250.1\n", MATCH),
    "fortran d differs": (TEXT, "0.250D+03\n", "0.250D+04\n", DIFFERENT),
    "fortran without letter": (TEXT, "1.000-120\n", "1.001-120\n", MATCH),
    "fortran without letter differs": (TEXT, "1.000-120\n", "1.000-121\n", DIFFERENT),
    "key spelled otherwise": ({"method": "rows", "key": "1"}, "2.50 7\n", "25e-1 7\n", MATCH),
    "rows of one value": ({"method": "rows", "key": "1"}, "3\n5\n", "5\n3\n", MATCH),
    "angle": ({**STRICT, "columns": "1~2/360"}, "359\n", "0\n", MATCH),
}


@pytest.mark.parametrize("name", CASES)
def test_results(replay, name):
    rule, expected, actual, status = CASES[name]
    found, report = compare(replay, rule, expected, actual)
    assert found == status
    assert not report["proves_nothing"]


def test_a_row_much_stronger_than_the_weakest_may_not_drop_off(replay):
    rule = {**ROWS, "rank": 2, "may_drop": 2}
    rows = [f"r{n} {900 - n}\n" for n in range(45)] + [f"r{n} 5\n" for n in range(45, 50)]
    assert compare(replay, rule, "".join(rows), "".join(rows[:44] + rows[45:]))[0] == DIFFERENT
    assert compare(replay, rule, "".join(rows), "".join(rows[:46] + rows[47:]))[0] == MATCH


def candidates():
    pick = random.Random(3).uniform
    return [
        [pick(1, 400), pick(600, 1500), pick(0, 0.2), pick(0, 6), 20 - n / 10, 8 - n / 50, 16]
        for n in range(100)
    ]


def einstein(rows):
    lines = "".join(" ".join(f"{value:.7g}" for value in row) + "\n" for row in rows)
    return f"% Exec: einsteinbinary_BRP4\n\n{lines}%DONE%\n"


@pytest.mark.parametrize(
    "changed, orbit, strength, status",
    [
        ([50], [900, 0.1, 3], 1.001, MATCH),
        ([20, 50, 90], [900, 0.1, 3], 1.001, MATCH),
        ([20, 50, 70, 90], [900, 0.1, 3], 1.001, DIFFERENT),
        ([2], [900, 0.1, 3], 1.001, DIFFERENT),
        ([50], [900, 0.1, 3], 1, DIFFERENT),
        ([50], [900, 0.1, 3], 1.1, DIFFERENT),
        ([50], [9000, 0.1, 3], 1.001, DIFFERENT),
        ([50], [900], 1.001, DIFFERENT),
    ],
)
def test_only_a_near_tie_may_give_a_candidate_another_orbit(
    replay, changed, orbit, strength, status
):
    rows = candidates()
    for n in changed:
        rows[n][1 : 1 + len(orbit)] = orbit
        rows[n][4:6] = [value * strength for value in rows[n][4:6]]
    found, report = compare(replay, None, einstein(candidates()), einstein(rows))
    assert found == status
    if status == MATCH:
        assert report["comparisons"][0]["swapped"] == len(changed)


@pytest.mark.parametrize(
    "app, rule, good, wrong",
    [
        (
            "einsteinbinary_BRP4",
            "<method>rows</method><ignore_lines>% *</ignore_lines><columns>5:0.02 6:0.03</columns>"
            "<key>1</key><rank>6</rank><may_drop>5</may_drop>",
            "1 2 3 4 5 6 16\n",
            "1 9 3 4 5 6 16\n",
        ),
        (
            "period_search",
            "<method>text</method><columns>1:0.001 2:0.1 3:0.1</columns>",
            "7.1 0.1 5.5 0.3 120 15\n",
            "7.1 0.1 5.5 0.3 300 15\n",
        ),
    ],
)
def test_an_old_capture_gets_the_corrected_rule(replay, app, rule, good, wrong):
    unit = work_unit(replay.directory / "wu", "", good, top=f"<compare>{rule}</compare>")
    (unit / "task.xml").write_text((unit / "task.xml").read_text().replace("science", app))
    (replay.directory / "out").write_text(wrong)
    replay.json("compare", unit, "out", status=DIFFERENT)


def test_what_was_tolerated_and_left_out_is_said(replay):
    rule = {"method": "text", "columns": "1:0.02 2~0.5", "ignore_lines": "#*"}
    report = compare(replay, rule, "#\n200 0 7\n", "#\n203 0.25 8\n")[1]["comparisons"][0]
    assert [item["actual"] for item in report["tolerated"]] == ["203", "0.25"]
    assert report["not_compared"] == ["column 3", "1 ignored line"]
    last_line = replay.raw("compare", "--rule", "rule.json", "a", "b").stdout.splitlines()[-1]
    assert last_line.endswith("differences of up to 1.5 %, absolute differences of up to 0.25.")


def test_a_run_says_what_it_tolerated_and_exact_tolerates_nothing(replay):
    unit = work_unit(replay.directory / "wu", "write=out:103", "100\n", top=TOLERANT)
    report = replay.run("--wu", unit, "--plain", "--html", "page.html")
    assert "differences of up to 3 %" in report["summary"]
    assert "within 3 %" in (replay.directory / "page.html").read_text()
    assert "within 3 %" in replay.raw("check", report.directory).stdout
    assert replay.run("--wu", unit, "--plain", "--exact")["cause"] == "result-differs"
    assert replay.raw("batch", unit, "--plain", "--exact").returncode == 1
    replay.json("compare", unit, report.directory, "--exact", status=DIFFERENT)
    replay.json("capture", "--wu", unit, "--exact", "--out", "strict")
    assert replay.run("--wu", "strict", "--plain")["cause"] == "result-differs"


def test_exact_holds_from_prepare_to_check(replay):
    unit = work_unit(replay.directory / "wu", "init write=out:103 finish=0", "100\n", top=TOLERANT)
    assert replay.raw("prepare", "--wu", unit, "--exact", "--out", "run").returncode == 0
    replay.shell("run/rerun.sh")
    assert replay.run("run", command="check")["cause"] == "result-differs"


@pytest.mark.parametrize(
    "rule, actual, status",
    [
        ({**FIRST_COLUMN, "ignore_lines": "date*"}, "date 2\n1 2\n", MATCH),
        ({**FIRST_COLUMN, "ignore_lines": "date*"}, "date 1\n1 3\n", DIFFERENT),
        ({"method": "validator", "command": "true {expected} {actual}"}, "1 3\n", DIFFERENT),
    ],
)
def test_exact_takes_every_column_but_no_ignored_line(replay, rule, actual, status):
    assert compare(replay, rule, "date 1\n1 2\n", actual)[0] == MATCH
    replay.json("compare", "--exact", "--rule", "rule.json", "a", "b", status=status)


def test_clutter_is_no_result_unless_the_task_has_one_of_that_name(replay):
    unit = work_unit(replay.directory / "wu", "write=out:1", "1\n")
    for name in ("Thumbs.db", ".out.swp"):
        (unit / "expected" / name).write_text("?")
    report = replay.run("--wu", unit, "--plain")
    assert report.outcome == PASS
    replay.json("compare", unit / "expected", report.directory / "results")
    task = (unit / "task.xml").read_text()
    (unit / "task.xml").write_text(task.replace(">out<", ">out~<").replace("=out:", "=out~:"))
    (unit / "expected/out").unlink()
    (unit / "expected/out~").write_text("2\n")
    assert replay.run("--wu", unit, "--plain")["cause"] == "result-differs"


@pytest.mark.parametrize(
    "other", ["größe".encode("latin-1"), unicodedata.normalize("NFD", "größe").encode()]
)
def test_a_name_is_the_same_in_another_encoding_unless_a_folder_has_both(replay, other):
    def put(folder, name, text):
        (replay.directory / folder).mkdir(exist_ok=True)
        (replay.directory / folder / os.fsdecode(name)).write_text(text)

    put("a", "größe".encode(), "1")
    put("b", other, "1")
    assert len(replay.json("compare", "a", "b")["comparisons"]) == 1
    put("a", other, "1")
    replay.json("compare", "a", "b", status=DIFFERENT)


@pytest.mark.parametrize(
    "form, encoding",
    [
        ("\ufeff{}  out\r\n \r\n", "utf-8"),
        ("# mine\r\n{} *./out \r\n", "utf-16"),
        ("{}\tout", "ascii"),
    ],
)
def test_checksums_as_editors_save_them(replay, form, encoding):
    unit = work_unit(replay.directory / "wu", "", "1\n")
    (unit / "expected/.md5sums").write_bytes(
        form.format(hashlib.md5(b"1\n").hexdigest()).encode(encoding)
    )
    replay.json("compare", unit, unit)
    (unit / "expected/out").write_text("2\n")
    assert replay.run(unit, unit, command="compare")["cause"] == "input-mismatch"


@pytest.mark.parametrize("compression", ["bz2", "xz"])
def test_an_archive_is_known_by_its_content(replay, compression):
    unit = work_unit(replay.directory / "wu", "", "1\n")
    with tarfile.open(replay.directory / "sent", f"w:{compression}") as archive:
        for name in ("task.xml", "expected/out"):
            archive.add(unit / name, f"wu/{name}")
    replay.json("compare", "sent", unit)


def test_a_large_gzip_file_is_not_written_out(replay):
    huge = gzip.compress(b"1" * 2**20, mtime=0) * 257
    replay.popen_options["preexec_fn"] = lambda: resource.setrlimit(
        resource.RLIMIT_FSIZE, (2**20, 2**20)
    )
    assert "limit of 256 MB" in compare(replay, TEXT, "1\n", huge)[1]["comparisons"][0]["summary"]
    assert compare(replay, None, huge, huge)[0] == MATCH


@pytest.mark.parametrize(
    "rule, piece", [(ROWS, "1\n"), (TEXT, "1\n"), (TEXT, "1 "), ({**TAGS, "tags": "a"}, "<a>1</a>")]
)
def test_memory_stays_within_five_times_the_results(replay, rule, piece):
    if b"libasan" in replay.program.read_bytes():
        pytest.skip("AddressSanitizer cannot start under a limit on memory")
    text = piece * (2**21 // len(piece))
    limit = 5 * 2 * len(text) + 2**22
    replay.popen_options["preexec_fn"] = lambda: resource.setrlimit(
        resource.RLIMIT_DATA, (limit, limit)
    )
    assert compare(replay, rule, text, text)[0] == MATCH
