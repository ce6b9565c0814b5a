"""These tests cover each way of comparing a result with the expected one."""
import gzip
import json
import random
import zipfile

import pytest
from boinc_files import work_unit
from harness import GOOD, MISBEHAVE, PASS, SAMPLE, script

MATCH, DIFFERENT, UNKNOWN = 0, 1, 125
TEXT = {"method": "text", "relative": 0.01, "ignore_lines": "#*"}
ROWS = {"method": "rows", "key": "1", "relative": 0.01}
TAGS = {"method": "tags", "tags": "score*", "absolute": 1e-9}


def compare(replay, rule, expected, actual):
    for name, content in (("a", expected), ("b", actual), ("rule.json", json.dumps(rule))):
        (replay.directory / name).write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
    done = replay.raw("compare", "--json", "a", "b", *(["--rule", "rule.json"] if rule else []))
    print(done.stdout)
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize(
    "rule, expected, actual, status",
    [
        (None, "1.0\n", "1.0\n", MATCH),
        (None, "1.0\n", "1.0\r\n", DIFFERENT),
        (None, "abc", "abcd", DIFFERENT),
        (None, "", "\n", DIFFERENT),
        (TEXT, "# a\nx=100, y\n", "# b\r\n\r\nx = 100.9,y", MATCH),
        (TEXT, "x=100\n", "x=101.1\n", DIFFERENT),
        (TEXT, "1 2\n", "1 2 3\n", DIFFERENT),
        (TEXT, "1\n2\n", "1\n", DIFFERENT),
        (TEXT, "1,,2\n", "1,2\n", DIFFERENT),
        (TEXT, "0\n", "1e-300\n", DIFFERENT),
        (TEXT, "1e308\n", "-1e308\n", DIFFERENT),
        (TEXT, "1e999\n", "2e999\n", DIFFERENT),
        (TEXT, "res 1000A\n", "res 1001A\n", DIFFERENT),
        (TEXT, "0x1000\n", "0x1001\n", DIFFERENT),
        (TEXT, b"1\0a", b"1\0b", DIFFERENT),
        *[(TEXT, "1.0\n", f"{word}\n", DIFFERENT) for word in ("nan", "-NaN", "inf", "1.#QNAN")],
        (TEXT, "nan\n", "1.0\n", DIFFERENT),
        ({"method": "text"}, "9007199254740992\n", "9007199254740993\n", DIFFERENT),
        ({"method": "text", "absolute": 0.5}, "0\n", "0.4\n", MATCH),
        ({"method": "text", "columns": "1 3:0.1"}, "1 2 3\nend\n", "1 9 3.2\nend\n", MATCH),
        ({"method": "text", "columns": "1 3:0.1"}, "1 2 3\nend\n", "1 2 3\nfailed\n", DIFFERENT),
        ({"method": "text", "ignore_from": ", time"}, "r=7, time 1\n", "r=7, time 9\n", MATCH),
        (ROWS, "a 1\nb 2\nb 9\n", "b 9.01\na 1\nb 2\n", MATCH),
        (ROWS, "a 1\nb 2\n", "a 1\na 1\nb 2\n", DIFFERENT),
        (ROWS, "a 1\nb 2\n", "a 2\nb 1\n", DIFFERENT),
        (ROWS, "a 1\n", "a nan\n", DIFFERENT),
        ({**ROWS, "may_drop": 5}, "a 3\nb 2\nc 1\n", "a 3\nb 2\n", DIFFERENT),
        ({**ROWS, "key_tolerance": 0.01, "columns": "2"}, "5.000 1\n", "5.004 1\n", MATCH),
        (ROWS, "5.000 1\n", "5.004 1\n", DIFFERENT),
        (
            TAGS,
            "x <score> 1 2 </score>\n<t>1</t>",
            "<t>2</t>\0<score>1 2.0000000001</score>",
            MATCH,
        ),
        (TAGS, "<score>1</score>", "<score>1</score><score>2</score>", DIFFERENT),
        (TAGS, "<score>1</score><score1>1</score1>", "<score>1</score>", DIFFERENT),
        (TAGS, "<score>1</score>", "<score>1", DIFFERENT),
        (TAGS, "<score>1</score>", "<score>nan</score>", DIFFERENT),
        (None, gzip.compress(b"same", mtime=0), b"same", MATCH),
        (TEXT, gzip.compress(b"100", mtime=0), gzip.compress(b"200", mtime=0), DIFFERENT),
        (None, gzip.compress(b"same", mtime=0)[:-6], gzip.compress(b"same", mtime=0)[:-6], UNKNOWN),
    ],
)
def test_rules(replay, rule, expected, actual, status):
    found, report = compare(replay, rule, expected, actual)
    assert found == status
    assert report["match"] == {MATCH: True, DIFFERENT: False}.get(status)
    assert not report["proves_nothing"]


@pytest.mark.parametrize(
    "rule, text",
    [(None, ""), (TEXT, "# only this\n"), (TAGS, ""), ({**ROWS, "rank": 2}, "%DONE%\n")],
)
def test_an_empty_result_proves_nothing(replay, rule, text):
    status, report = compare(replay, rule, text, text)
    assert status == MATCH
    assert report["proves_nothing"]


def candidates(rows, end="%DONE%\n"):
    lines = "".join(
        f"{f:.9f} 1000.5 0.1 3.3 {power:.4f} {rank:.5f} 16\n" for f, power, rank in rows
    )
    return f"% User: 0 (x)\n% Exec: einsteinbinary_BRP4\n\n{lines}{end}"


def test_einstein_results_are_known_by_their_header(replay):
    noise = random.Random(7).uniform
    rows = [(noise(1, 400), 20 - n / 10, 8 - n / 50) for n in range(102)]
    other = [(f, power * noise(0.99, 1.01), rank * noise(0.999, 1.001)) for f, power, rank in rows]

    def against(changed, **options):
        return compare(replay, None, candidates(rows[:100]), candidates(changed, **options))

    assert against(other[:98] + other[100:])[0] == MATCH
    assert against(other[99::-1])[0] == MATCH
    assert against(other[:100], end="")[0] == DIFFERENT
    assert against(other[:90])[0] == DIFFERENT
    assert against(other[:50] + other[51:101])[0] == DIFFERENT
    assert against([])[0] == DIFFERENT
    status, report = against(other[1:101])
    assert status == DIFFERENT
    assert "row 1 is missing" in report["comparisons"][0]["summary"]
    stronger = [
        (f, power * {0: 1.05, 3: 1.1}.get(n, 1), rank)
        for n, (f, power, rank) in enumerate(rows[:100])
    ]
    worst = against(stronger)[1]["comparisons"][0]["worst"]
    assert [(item["where"].split(" (")[0], round(item["relative"], 2)) for item in worst] == [
        ("row 4", 0.1),
        ("row 1", 0.05),
    ]


def test_zip_files_are_compared_entry_by_entry(replay):
    def pack(name, **entries):
        with zipfile.ZipFile(replay.directory / name, "w") as archive:
            for entry, text in entries.items():
                archive.writestr(entry, text)
        return name

    whole = pack("a", x="1", y="2")
    for status, entries in ((0, {"y": "2", "x": "1"}), (1, {"x": "1", "y": "3"}), (1, {"x": "1"})):
        replay.json("compare", whole, pack("b", **entries), status=status)


@pytest.mark.parametrize(
    "body, more, status",
    [
        ('cmp "$1" "$2"', {}, DIFFERENT),
        ('test -f "$1" -a -f "$2"', {}, MATCH),
        ("echo Strongly similar", {"match_output": "Strongly*"}, MATCH),
        ("echo Weakly similar", {"match_output": "Strongly*"}, DIFFERENT),
        ("echo Strongly similar; exit 1", {"match_output": "Strongly*"}, DIFFERENT),
        ("kill -9 $$", {}, UNKNOWN),
        (None, {}, UNKNOWN),
    ],
)
def test_an_external_validator(replay, body, more, status):
    if body:
        script(replay.directory / "judge", body)
    rule = {"method": "validator", "command": "./judge {expected} {actual}", **more}
    assert compare(replay, rule, "1", "2")[0] == status


@pytest.mark.parametrize(
    "rule, message",
    [
        ({"method": "fuzzy"}, "method must be"),
        ({"relative": 0.1}, "exact does not take relative"),
        ({"method": "text", "relative": 2}, "2 % is 0.02"),
        ({"method": "text", "tolerance": 0.1}, 'there is no "tolerance"'),
        ({"method": "rows"}, "needs key"),
        ({"method": "rows", "key": "0"}, "counted from 1"),
        ({"method": "validator", "command": "true"}, "{expected} and {actual}"),
    ],
)
def test_a_bad_rule_is_refused(replay, rule, message):
    status, report = compare(replay, rule, "1", "1")
    assert status == UNKNOWN
    assert message in report["summary"]


def test_a_work_unit_is_held_to_its_expected_results_by_its_own_rule(replay):
    rule = "<compare><method>text</method><relative>0.01</relative></compare>"
    unit = work_unit(replay.directory / "wu", "init write=out:100.5 finish=0", "100\n", top=rule)
    assert replay.run("--wu", unit).check("expected:out")["ok"]
    report = replay.run("--wu", unit, "--cmdline", "init write=out:110 finish=0")
    assert report.outcome == ("fail", "result-differs")
    assert "110, not 100 (10 % off)" in report["summary"]
    assert replay.run(report.directory, command="check")["cause"] == "result-differs"
    assert replay.shell(report.directory / "rerun.sh").returncode == 1
    assert replay.run("--wu", report.directory, "--expect", "none").outcome == PASS


def test_expect_takes_a_file_or_an_earlier_run(replay):
    first = replay.run("--wu", SAMPLE)
    assert replay.run("--wu", SAMPLE, "--expect", first.directory).check("expected:results.cand0")[
        "ok"
    ]
    (replay.directory / "other").write_text(
        first.result("results.cand0").replace("123.4375", "123.5")
    )
    second = replay.run("--wu", SAMPLE, "--expect", "other")
    assert second["cause"] == "result-differs"
    replay.json("compare", first.directory, second.directory)
    replay.json("compare", "other", second.directory, status=1)


def test_an_expectation_that_cannot_be_met_is_no_pass(replay):
    (replay.directory / "empty").mkdir()
    (replay.directory / "results").mkdir()
    (replay.directory / "results/other").write_text("result\n")
    task = ["--app", MISBEHAVE, "--cmdline", GOOD]
    assert replay.run(*task, "--output", "out", "--expect", "empty")["cause"] == "missing-input"
    assert replay.run(*task, "--output", "out", "--expect", "absent")["cause"] == "missing-input"
    assert replay.run(*task, "--output", "out", "--expect", "results")["cause"] == "result-differs"
    assert replay.run(*task, "--expect", "results/other")["cause"] == "usage"
    assert replay.run("empty", "empty", command="compare")["cause"] == "no-evidence"


def test_a_run_that_is_stopped_early_is_not_compared(replay):
    unit = work_unit(replay.directory / "wu", "init work", "something\n")
    report = replay.run("--wu", unit, "--stop-after", "5%")
    assert report["cause"] == "stopped-early"
    assert report["comparisons"] == []


@pytest.mark.parametrize("expected, actual", [("<x>1.5", "<x>99"), ("<x>1.5</x>", "<x>1.5")])
def test_a_tag_that_is_cut_short_hides_no_difference(replay, expected, actual):
    rule = '{"method": "tags", "tags": "x"}'
    for name, text in {"expected": expected, "actual": actual, "rule.json": rule}.items():
        (replay.directory / name).write_text(text)
    done = replay.raw("compare", "--rule", "rule.json", "expected", "actual")
    assert done.returncode == 1
    assert "differs" in done.stdout
