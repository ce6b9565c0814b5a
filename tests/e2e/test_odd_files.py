"""An odd or damaged file must act as the clean one does, or get an error that names the cause."""
import grp
import json
import os
import shutil

import pytest
from boinc_files import PROJECT, DataDirectory, work_unit
from harness import MISBEHAVE, PASS, need, skip_unless_in_ci, tree

COPY = "init copy=in:out finish=0"
FAST_COPY = "copy=in:out"
SAVED_AS = {
    "mark": lambda text: b"\xef\xbb\xbf" + text.encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "latin-1": lambda text: text.encode("latin-1"),
    "one line": lambda text: text.replace("\n", " ").encode(),
}
every_way = pytest.mark.parametrize("encode", SAVED_AS.values(), ids=SAVED_AS)
XML_COMMENT = "<!-- Zo\xeb & I -- <result> <cmdline>no</cmdline> -->\n"


@pytest.fixture
def data(replay):
    made = DataDirectory(replay.directory / "boinc")
    log = "<stderr_out><![CDATA[\0\033 <result> </result> & \x7f]]></stderr_out><state>"
    made.add_task("first", COPY).add_task("second", COPY).add_task("third", COPY)
    made.body = made.body.replace("<state>", log)
    return made.write()


def refused(replay, *arguments):
    done = replay.raw(*arguments)
    assert (done.returncode, done.stdout) == (125, ""), done
    return done.stderr


@every_way
def test_state_file_and_app_config(replay, data, encode):
    config = (
        f"{XML_COMMENT}<app_config>\n<app_version><app_name>science</app_name>\n{XML_COMMENT}"
        "<cmdline>-x a&b</cmdline></app_version>\n</app_config>\n"
    )
    (data.project / "app_config.xml").write_text(config)
    clean = replay.json("list")
    assert [task["argv"][-2:] for task in clean["tasks"]] == [["-x", "a&b"]] * 3
    (data.project / "app_config.xml").write_bytes(encode(config))
    state = data.text().replace("<workunit>", XML_COMMENT + "<workunit>")
    (data.path / "client_state.xml").write_bytes(encode(state))
    assert replay.json("list") == clean


@every_way
def test_task_file_profile_and_rule(replay, encode):
    saved = work_unit(replay.directory / "wu", FAST_COPY, "INPUT\n", top=XML_COMMENT)
    (saved / "task.xml").write_bytes(encode((saved / "task.xml").read_text()))
    rule = '/* Zo\xeb\'s "rule" */ {\n"method": "text",\n"ignore_lines": "//*|[iI][nN]*"}\n'
    (saved / "expected/out").write_text("INPUT\nrest\n")
    (saved / "files/input").write_text("input\nrest\n")
    (replay.directory / "rule.json").write_bytes(encode(rule))
    profiles = replay.directory / "home/.config/boinc-replay/profiles"
    profiles.mkdir(parents=True)
    profile = '{"format": 1,\n"name": "mine", "title": "\xe9 \\" //", "apps": "science",\n'
    outputs = '"outputs": [{"open_name": "out", "last_line": "%s"}]} // the end'
    (profiles / "._mine.json").write_bytes(b"\0\5\x16\7")
    for last_line, cause in [("rest", "ok"), ("END", "incomplete-output")]:
        (profiles / "mine.json").write_bytes(encode(profile + outputs % last_line))
        assert replay.run("--wu", saved, "--plain", "--rule", "rule.json")["cause"] == cause


@pytest.mark.parametrize("way", ["crlf", "utf-16"])
def test_only_a_file_that_is_cut_short_falls_back(replay, data, way):
    whole, state = SAVED_AS[way](data.text()), data.path / "client_state.xml"
    (data.path / "client_state_prev.xml").write_bytes(whole)
    for cut in [b"", whole[:1001], whole[:1000].ljust(8192, b"\0"), bytes(4096), whole[:-9]]:
        state.write_bytes(cut)
        listing = replay.json("list")
        assert len(listing["tasks"]) == 3
        assert "cut short" in listing["warnings"][0]
    state.write_bytes(SAVED_AS[way](data.text().replace("</project>", "")))
    assert "<project> from line 2 is still open" in refused(replay, "list")


@pytest.mark.parametrize(
    "after, old, new, cause",
    [
        ("<name>second.dat", "</nbytes>", "</nbyte>", "<nbytes>"),
        ("<name>second<", "</command_line>", "", "<command_line>"),
        ("<name>second<", "</workunit>", "", "<workunit>"),
        ("<name>second_0<", "</stderr_out>", "", "<stderr_out>"),
        ("<name>second_0<", "</result>\n", "\n", "<result>"),
        ("<name>second_0<", "<platform>", "", "</platform>"),
        ("<active_task>", "12.5", "12,5", "<checkpoint_cpu_time>"),
    ],
)
def test_a_damaged_task_is_refused_and_the_others_stay(replay, data, after, old, new, cause):
    data.begin("second", {})
    clean = replay.json("list")["tasks"]
    head, tail = data.text().split(after, 1)
    (data.path / "client_state.xml").write_text(head + after + tail.replace(old, new, 1))
    first, second, third = replay.json("list")["tasks"]
    assert (first, third) == (clean[0], clean[2])
    assert cause in second["problem"]
    assert second["problem"] in refused(replay, "--wu", "second_0")
    line = int(second["problem"].split("client_state.xml:")[1].split(":")[0])
    assert 0 <= line - (head + tail[: tail.index(old)]).count("\n") - 1 <= 3


def test_a_file_record_that_lost_its_name_is_not_ignored(replay, data):
    state = data.text().replace("<name>second.dat", "second.dat")
    (data.path / "client_state.xml").write_text(state)
    assert "client_state.xml:" in refused(replay, "--wu", "second")


def test_a_secret_in_a_utf_16_file_is_still_taken_out(replay, data):
    secret = "5ec2e75ec2e75ec2e75ec2e75ec2e7ab"
    account = f"<account><authenticator>{secret}</authenticator></account>"
    (data.path / f"account_{PROJECT}.xml").write_text(account, encoding="utf-16")
    data.add_task("keyed", f"--key {secret}")
    assert replay.raw("capture", "--wu", "keyed", "--out", "saved").returncode == 0
    assert "--key" in (replay.directory / "saved/task.xml").read_text()
    assert not any(secret.encode() in part for part in tree(replay.directory / "saved").values())


def test_odd_paths_and_a_program_without_its_execute_bit(replay):
    odd = "a b %s%n \xe9\u4e16 [*]&"
    data = DataDirectory(replay.directory / odd).add_task("50% \xe9&", COPY)
    (data.project / "program_1.00").chmod(0o644)
    source = ["--data-dir", odd, "--wu", "50%"]
    report = replay.run(*source, "--out", f"{odd} run")
    assert report.outcome == PASS
    assert report.result("out") == "input of 50% \xe9&\n"
    assert (data.project / "program_1.00").stat().st_mode & 0o111 == 0
    slot = replay.json("prepare", *source)["run_directory"] + "/data/slots/0"
    program = shutil.copyfile(MISBEHAVE, replay.directory / f"{odd} app")
    again = replay.run("--wu", slot, "--app", program, "--plain", "--cmdline", FAST_COPY)
    assert again.outcome == PASS
    assert again.result("out") == report.result("out")


def test_a_decimal_comma_locale_changes_no_number(replay):
    locale = replay.directory / "de_DE"
    if replay.shell(need("localedef"), "-i", "de_DE", "-f", "ISO-8859-1", locale).returncode:
        skip_unless_in_ci("the sources of the locales are not installed")
    replay.env.update(LOCPATH=str(replay.directory), LC_ALL="de_DE")
    assert replay.shell("/usr/bin/printf", "%.1f", "1").stdout == "1,0"
    version = "<avg_ncpus>0.25</avg_ncpus>"
    work_unit(replay.directory / "wu", "init write=out:1.04 finish=0", "1.0\n", version)
    (replay.directory / "rule.json").write_text('{"method": "text", "relative": 0.05}')
    report = replay.run("--wu", "wu", "--rule", "rule.json", "--timeout", "99.5")
    assert report.outcome == PASS
    assert report.init_data("ncpus") == "0.250000"


def test_a_decimal_comma_in_a_rule_is_refused(replay):
    work_unit(replay.directory / "wu", COPY, "input\n")
    (replay.directory / "rule.json").write_text(json.dumps({"method": "text", "columns": "5:0,02"}))
    assert "5:0.02" in refused(replay, "--wu", "wu", "--rule", "rule.json")


@pytest.mark.parametrize(
    "closed, mode, arguments",
    [
        (".", 0o750, ["list"]),
        (".", 0o750, ["list", "--data-dir", "boinc/client_state.xml"]),
        ("client_state.xml", 0o640, ["--wu", "first"]),
        (f"account_{PROJECT}.xml", 0o660, ["--wu", "first"]),
        ("projects", 0o770, ["--wu", "first"]),
        (f"projects/{PROJECT}/first.dat", 0o640, ["--wu", "first"]),
        ("slots", 0o770, ["--wu", "first", "--resume"]),
        ("slots", 0o770, ["--wu", "boinc/slots/3"]),
        ("slots/3", 0o771, ["--wu", "first", "--resume"]),
    ],
)
def test_a_user_outside_the_group_is_told_to_join_it(unprivileged, closed, mode, arguments):
    if os.geteuid():
        pytest.skip("only root can give a file to another user")
    data = DataDirectory(unprivileged.directory / "boinc").add_task("first", COPY)
    data.begin("first", {"state": "half way"})
    (data.path / f"account_{PROJECT}.xml").write_text("<account></account>")
    os.chown(data.path / closed, 1, grp.getgrnam("daemon").gr_gid)
    (data.path / closed).chmod(mode)
    message = refused(unprivileged, *arguments)
    assert "permission denied. Join the group" in message
    assert "usermod -aG" in message
