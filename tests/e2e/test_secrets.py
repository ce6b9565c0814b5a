"""Keys and passwords must be written nowhere, and a capture must warn where it cannot be sure."""
import bz2
import gzip
import io
import json
import lzma
import os
import shutil
import subprocess
import tarfile
import zipfile

import pytest
from boinc_files import PROJECT, DataDirectory, work_unit
from harness import MISBEHAVE, PASS, need, script, tree

COPY = "copy=in:out"
KEY = "9d41c07be2a85f3610cd77ab04e9b2f1"
ZEROS = "0" * 32
CPID = "7e57c01d7e57c01d7e57c01d7e57c01d"
HOST_CPID = "b0a7b0a7b0a7b0a7b0a7b0a7b0a7b0a1"
GUI_PASSWORD = "Open-Sesame-42"
ACCOUNT = f"account_{PROJECT}.xml"


def client(path, command_line=COPY, files=None):
    """Writes a client with an account and the task `t`. If `files` is given, the task has begun."""
    data = DataDirectory(path).add_task("t", command_line)
    if files is not None:
        slot = data.begin("t", {})
        for name, content in files.items():
            (slot / name).parent.mkdir(parents=True, exist_ok=True)
            (slot / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    data.project_extra = f"<cross_project_id>{CPID}</cross_project_id>"
    data.tail += f"<host_info><host_cpid>{HOST_CPID}</host_cpid></host_info>"
    (path / ACCOUNT).write_text(f"<account><authenticator>{KEY}</authenticator></account>")
    (path / "gui_rpc_auth.cfg").write_text(f"# Set by the package\n{GUI_PASSWORD}\n")
    return data.write()


def save(replay, *options, out="saved"):
    return replay.json("capture", *options, "--out", out)["saved"][0]["warnings"]


def paths_that_hold(folder, text):
    found = [path for path, content in tree(folder).items() if text.encode() in content]
    return found + [path for path in folder.rglob("*") if text in path.name]


def mentioning(warnings, text):
    return [warning for warning in warnings if text in warning]


TASK = ["--data-dir", "d", "--wu", "t"]


def tarred(content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, "inner"
        archive.addfile(link)
        entry = tarfile.TarInfo("inner")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def untarred(content):
    with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
        return archive.extractfile("link").read()


def zipped(content, name="inn\xe9r", comment=b""):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("other", "untouched")
        archive.writestr(name, content)
        archive.comment = comment
    return packed.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert archive.read("other") == b"untouched"
        return archive.read("inn\xe9r")


def zstd(*options):
    return lambda content: subprocess.check_output([need("zstd"), *options], input=content)


def recoded(source, target):
    return lambda content: content.decode(source).encode(target)


LAYERS = {
    "gzip": (gzip.compress, gzip.decompress),
    "bzip2": (bz2.compress, bz2.decompress),
    "xz": (lzma.compress, lzma.decompress),
    "lzma": (lambda content: lzma.compress(content, lzma.FORMAT_ALONE), lzma.decompress),
    "zstd": (zstd("-c"), zstd("-dc")),
    "tar": (tarred, untarred),
    "zip": (zipped, unzipped),
    "upper": (bytes.upper, bytes.lower),
    "utf-16le": (recoded("utf-8", "utf-16le"), recoded("utf-16le", "utf-8")),
    "utf-16be": (recoded("utf-8", "utf-16be"), recoded("utf-16be", "utf-8")),
    "odd-offset": (lambda content: b"\1" + content, lambda content: content[1:]),
    "far-in": (lambda content: b"\n" * 65520 + content, lambda content: content[65520:]),
}
FORMS = [[name] for name in LAYERS] + [
    ["gzip", "gzip"],
    ["tar", "xz", "zip"],
    ["far-in", "bzip2"],
    ["upper", "utf-16be", "odd-offset", "zip", "tar", "zstd"],
]


def packed(form, text):
    content = text.encode()
    for layer in form:
        content = LAYERS[layer][0](content)
    return content


def unpacked(form, path):
    content = path.read_bytes()
    for layer in reversed(form):
        content = LAYERS[layer][1](content)
    return content.decode()


@pytest.mark.parametrize("form", FORMS, ids="+".join)
def test_the_key_is_replaced_in_each_form_and_place(replay, form):
    content = packed(form, f"key={KEY};\n")
    data = client(replay.directory / "d", files={"state": content})
    (data.project / "t_0_0").write_bytes(content)
    data.body = data.body.replace("<state>2", "<state>4")
    data.write()
    (replay.directory / "input").write_bytes(content)
    before = tree(data.path)
    save(replay, *TASK, "--checkpoint", "--keep-identity", "--input", "in=input")
    for name in "checkpoint/state", "files/input", "files/t_0_0", "expected/out":
        assert unpacked(form, replay.directory / "saved" / name) == f"key={ZEROS};\n"
    assert tree(data.path) == before
    report = replay.run(*TASK, "--plain", "--resume", "--cmdline", "copy=state:out")
    assert unpacked(form, report.slot / "state") == f"key={ZEROS};\n"
    assert report.warns("a secret was taken out of the checkpoint's state")


def test_the_key_is_replaced_in_a_7z(replay):
    (replay.directory / "inner").write_text(f"key={KEY}\n")
    replay.shell(need("cmake"), "-E", "tar", "cf", "packed", "--format=7zip", "inner")
    client(replay.directory / "d", files={"state": (replay.directory / "packed").read_bytes()})
    save(replay, *TASK, "--checkpoint")
    replay.shell(need("cmake"), "-E", "tar", "xf", "saved/checkpoint/state")
    assert (replay.directory / "inner").read_text() == f"key={ZEROS}\n"


def test_names_and_comments_lose_the_key_too(replay):
    named = io.BytesIO()
    with gzip.GzipFile(KEY, "wb", fileobj=named) as archive:
        archive.write(b"harmless")
    files = {f"{KEY}/a-{KEY}": "", "z": zipped("", KEY, KEY.encode()), "g": named.getvalue()}
    client(replay.directory / "d", files=files).add_task(f"n{KEY}", COPY)
    (replay.directory / f"i{KEY}").write_text("input\n")
    done = replay.raw("capture", *TASK, "--checkpoint", "--input", f"in=i{KEY}", "--out", "o/one")
    many = replay.raw("capture", "--data-dir", "d", "--all", "--json", "--out", "o/all")
    assert (done.returncode, many.returncode) == (0, 0)
    assert paths_that_hold(replay.directory / "o", KEY) == []
    assert KEY not in done.stdout + done.stderr + many.stdout + many.stderr
    assert gzip.decompress((replay.directory / "o/one/checkpoint/g").read_bytes()) == b"harmless"
    assert replay.run("--wu", "o/one", "--plain", "--resume").result("out") == "input\n"


@pytest.mark.parametrize(
    "file, text, secret",
    [
        ("account_other.xml", "<authenticator>77_{}</authenticator>", "ab12" * 8),
        ("acct_mgr_login.xml", "<password_hash>{}</password_hash>", "cd34" * 8),
        ("project_init.xml", "<account_key>{}</account_key>", "ef56" * 8),
        ("sched_request_x.xml", "<authenticator>\n{}\n</authenticator>", "0f9e" * 8),
        ("client_state_prev.xml", "<socks5_user_passwd>{}</socks5_user_passwd>", "s0cks"),
        ("client_state_prev.xml", "<http_user_passwd>a&amp;b&lt;c</http_user_passwd>", "a&b<c"),
        ("acct_mgr_url.xml", "<acct_mgr><url>http://me:{}@m.invalid/</url></acct_mgr>", "Pw-9876"),
        ("gui_rpc_auth.cfg", "{}\r\n", "two words"),
    ],
)
def test_each_of_the_clients_secrets_is_known(replay, file, text, secret):
    data = client(replay.directory / "d", files={"state": f"is {secret} or {GUI_PASSWORD}x\n"})
    (data.path / file).write_text(text.format(secret))
    save(replay, *TASK, "--checkpoint", "--keep-identity")
    assert f"is {ZEROS} or" in (replay.directory / "saved/checkpoint/state").read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16be"])
@pytest.mark.parametrize(
    "text",
    [
        "<weak_auth>{}</weak_auth>",
        "<AUTHENTICATOR>\n  {}\n</AUTHENTICATOR>",
        "<http_user_passwd><![CDATA[{}]]></http_user_passwd>",
        "&lt;authenticator&gt;{}&lt;/authenticator&gt;",
        "<authenticator>{}",
        '{{"account_key": "{}"}}',
        "GET https://me:{}@x.invalid/a",
        "GET https://x.invalid/a?n=1&amp;access_token={}&amp;m=2",
    ],
)
def test_a_label_gives_away_a_secret_that_no_client_knows(replay, text, encoding):
    secret = "5tran9er5tran9er5tran9er"
    unit = work_unit(replay.directory / "unit", COPY)
    (unit / "checkpoint").mkdir()
    (unit / "checkpoint/earlier").write_text(f"bare {secret}\n")
    (unit / "checkpoint/state").write_text(text.format(secret), encoding=encoding)
    save(replay, "--wu", unit, "--checkpoint", "--keep-identity")
    saved = replay.directory / "saved/checkpoint"
    assert secret not in (saved / "state").read_text(encoding=encoding)
    assert (saved / "earlier").read_text() == f"bare {ZEROS}\n"


def test_code_that_handles_secrets_is_saved_unchanged(replay):
    code = (
        b"<authenticator>%s</authenticator>\0--password <password> FILE\0ftp://%s:%s@%s\0"
        b"sed 's/<authenticator>\\(.*\\)<\\/authenticator>/\\1/'\n<passwd>$PASSWORD</passwd>\n"
        b"authenticator = read_authenticator_from_file()\nhttp://user:password@host/\n"
        b'"<authenticator>" + key + "</authenticator>" http://x.invalid/?monkey=1\n'
        b"\x91s://\x83\x12:\xf0\x9a@\x07 \x9bp1n5\x05\n"
        b"<token>noun</token> boinc_init /var/lib/boinc/ --boinc\n"
    )
    data = client(replay.directory / "d", files={"state": code})
    (data.path / "gui_rpc_auth.cfg").write_text("boinc\n")
    (data.path / "acct_mgr_login.xml").write_text("<http_user_passwd>p1n5</http_user_passwd>")
    (replay.directory / "input").write_bytes(code)
    warnings = save(replay, *TASK, "--checkpoint", "--input", "in=input")
    saved = replay.directory / "saved"
    assert (saved / "files/input").read_bytes() == code
    assert (saved / "checkpoint/state").read_bytes() == code
    assert (saved / "files/program_1.00").read_bytes() == MISBEHAVE.read_bytes()
    assert mentioning(warnings, "input") + mentioning(warnings, "state") == []


def encrypted(replay):
    (replay.directory / "inner").write_text(KEY * 10)
    assert replay.shell(need("zip"), "-P", "word", "e.zip", "inner").returncode == 0
    return (replay.directory / "e.zip").read_bytes()


UNSEARCHABLE = {
    "encrypted": encrypted,
    "damaged": lambda _: bz2.compress(KEY.encode())[:-12],
    "too many times": lambda _: packed(["gzip", "xz"] * 7, KEY * 10),
    "cannot be unpacked": lambda _: b"Rar!\x1a\x07\x01\x00",
}


@pytest.mark.parametrize("reason", UNSEARCHABLE)
def test_what_cannot_be_searched_is_warned_of(replay, reason):
    client(replay.directory / "d", files={"state": UNSEARCHABLE[reason](replay)})
    (warning,) = mentioning(save(replay, *TASK, "--checkpoint"), "could not be looked for")
    assert reason in warning.split("state")[1]
    assert replay.run(*TASK, "--plain", "--resume").warns("could not be looked for")


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(KEY.encode() + b"filler " * 50_000)[:-20],
        b"#!/bin/sh\nexit\n" + zipped(KEY * 10),
    ],
    ids=["cut-short", "self-extracting"],
)
def test_a_secret_that_cannot_be_taken_out_is_refused(replay, content):
    client(replay.directory / "d", files={"state": content})
    report = replay.run(*TASK, "--checkpoint", "--out", "saved", command="capture")
    assert "state holds a key or a password that cannot be taken out" in report["summary"]
    assert not (replay.directory / "saved").exists()


@pytest.mark.parametrize("place", ["state", "app_config", "preferences", "input", "old-unit"])
def test_a_run_writes_no_key(replay, place):
    data = client(replay.directory / "boinc2", f"{COPY} --k={KEY}" if place == "state" else COPY)
    source = ["--data-dir", "boinc2", "--wu", "t"]
    if place == "app_config":
        (data.project / "app_config.xml").write_text(
            "<app_config><app_version><app_name>science</app_name>"
            f"<cmdline>--k={KEY}</cmdline></app_version></app_config>"
        )
    if place == "preferences":
        (data.path / "account_other.xml").write_text(f"<authenticator>{KEY}</authenticator>")
        (data.path / ACCOUNT).write_text(
            f"<account><project_preferences><project_specific><k>{KEY}</k></project_specific>"
            "</project_preferences></account>"
        )
    if place == "input":
        (replay.directory / "settings").write_text(KEY)
        source += ["--input", "in=settings"]
    if place == "old-unit":
        replay.env["BOINC_DATA_DIR"] = str(data.path)
        source = ["--wu", work_unit(replay.directory / "unit", f"{COPY} --k={KEY}")]
    (replay.directory / "o").mkdir()
    exports = ["--html", "o/r.html", "--junit", "o/r.xml", "--csv", "o/r.csv"]
    report = replay.run(*source, "--plain", "--out", "o/run", *exports)
    assert report.outcome == PASS
    assert paths_that_hold(replay.directory / "o", KEY) == []
    assert report.warns("a secret was taken" if place == "input" else "replaced by zeros")
    assert KEY not in replay.raw("list", "--json", "--data-dir", "boinc2").stdout


@pytest.mark.parametrize("command", ["run", "prepare", "batch", "bisect"])
@pytest.mark.parametrize(
    "words",
    [["--env", f"K={KEY}"], [f"--extra-args=--k={KEY}"], ["--cmdline", f"{COPY} --k={KEY}"]],
    ids=["env", "extra-args", "cmdline"],
)
def test_a_key_in_the_users_own_words_is_written_nowhere(replay, command, words):
    client(replay.directory / "d", files={"state": "1"})
    source = [work_unit(replay.directory / "unit", COPY), "--keep", "--data-dir", "d"]
    if command != "batch":
        source = [*TASK, "--resume"]
    suspect = ["--env", "OTHER=1"] if command == "bisect" else []
    done = replay.raw(command, *source, *words, *suspect, "--plain", "--json", "--out", "o")
    assert "replaced by zeros" in done.stderr
    assert paths_that_hold(replay.directory / "o", ZEROS)
    assert paths_that_hold(replay.directory / "o", KEY) == []
    assert KEY not in done.stdout + done.stderr


def test_a_run_copies_no_key_from_its_expected_result(replay):
    client(replay.directory / "d", f"write=out:{KEY}")
    (replay.directory / "good").write_text(f"{KEY}\n")
    report = replay.run(*TASK, "--plain", "--expect", "good")
    assert report.outcome == PASS
    assert paths_that_hold(report.directory, KEY) == []


def test_a_validator_is_saved_without_the_key(replay):
    client(replay.directory / "d")
    validator = script(replay.directory / "judge", f": {KEY}")
    rule = {"method": "validator", "command": f"{validator} {{expected}} {{actual}}"}
    (replay.directory / "rule.json").write_text(json.dumps(rule))
    save(replay, *TASK, "--rule", "rule.json")
    assert (replay.directory / "saved/validator/judge").read_text() == f"#!/bin/sh\n: {ZEROS}\n"


LEFT_BY_APP = {"state": f"{KEY} {CPID} {GUI_PASSWORD}\n"}


def sources(replay, kind):
    """Writes a client in `d`, and gives the options that name its task through a `kind` source."""
    data = client(replay.directory / "d", files=LEFT_BY_APP)
    (data.path / "slots/3/init_data.xml").write_text(
        f"<app_init_data><authenticator>{KEY}</authenticator><result_name>t_0</result_name>"
        f"<project_dir>/x/{PROJECT}</project_dir></app_init_data>"
    )
    if kind == "archive":
        shutil.make_archive(replay.directory / "d", "gztar", replay.directory, "d")
        return ["--data-dir", "d.tar.gz", "--wu", "t"]
    if kind == "slot":
        return ["--wu", "d/slots/3"]
    if kind == "lone slot":
        shutil.copytree(data.path / "slots/3", replay.directory / "slot")
        return ["--wu", "slot", "--app", MISBEHAVE, "--cmdline", ""]
    assert replay.run(*TASK, "--plain", "--resume", "--out", "run").outcome == PASS
    if kind == "run of a run":
        assert replay.run("--wu", "run", "--plain", "--resume", "--out", "again").outcome == PASS
        return ["--wu", "again"]
    if kind == "old run":
        description = replay.directory / "run/task.xml"
        lines = description.read_text().splitlines(keepends=True)
        description.write_text("".join(line for line in lines if "<origin>" not in line))
        (replay.directory / "run/data/slots/0/state").write_text(LEFT_BY_APP["state"])
    return ["--wu", "run"]


def saved_state(replay):
    return (replay.directory / "saved/checkpoint/state").read_text()


@pytest.mark.parametrize("kind", ["archive", "slot", "run", "run of a run"])
def test_each_source_finds_its_client(replay, kind):
    warnings = save(replay, *sources(replay, kind), "--checkpoint")
    assert saved_state(replay) == f"{ZEROS} {ZEROS} {ZEROS}\n"
    assert mentioning(warnings, "not all known") == []
    assert paths_that_hold(replay.directory / "saved", str(replay.directory)) == []


@pytest.mark.parametrize("kind", ["lone slot", "old run"])
def test_a_source_without_its_client_warns_until_that_is_named(replay, kind):
    source = [*sources(replay, kind), "--checkpoint"]
    assert mentioning(save(replay, *source, out="first"), "not all known")
    assert mentioning(save(replay, *source, "--data-dir", "d"), "not all known") == []
    assert saved_state(replay) == f"{ZEROS} {ZEROS} {ZEROS}\n"


def test_an_old_run_finds_the_hosts_client(replay):
    source = sources(replay, "old run")
    replay.env["BOINC_DATA_DIR"] = "d"
    assert mentioning(save(replay, *source, "--checkpoint"), "not all known") == []
    assert saved_state(replay) == f"{ZEROS} {ZEROS} {ZEROS}\n"


def test_another_client_at_the_same_path_is_not_taken_for_the_runs_own(replay):
    source = sources(replay, "run")
    state = replay.directory / "d/client_state.xml"
    state.write_text(state.read_text().replace(HOST_CPID, "1234" * 8))
    assert mentioning(save(replay, *source), "not all known")


def test_without_an_account_file_a_likely_key_is_pointed_out(replay):
    data = client(replay.directory / "d", files={"state": KEY, "other": "1.5"})
    (data.path / ACCOUNT).unlink()
    assert save(replay, *TASK, out="plain") == []
    (warning,) = save(replay, *TASK, "--checkpoint")
    assert "text in state looks like a key" in warning


def test_a_program_given_by_path_is_saved_without_a_warning(replay):
    del replay.env["BOINC_DATA_DIR"]
    (replay.directory / "input").write_text(f"md5 {CPID}\n")
    task = ["--app", MISBEHAVE, "--cmdline", COPY, "--input", "in=input", "--output", "out"]
    assert mentioning(save(replay, *task), "key") == []


def close_to_others(path, mode):
    """Leaves the user of `unprivileged` only the rights in `mode`, as a package does."""
    path.chmod(mode | (0o700 if os.geteuid() == 0 else mode << 6))


def test_a_directory_that_cannot_be_listed_still_gives_its_secrets(unprivileged):
    data = client(unprivileged.directory / "d", files=LEFT_BY_APP)
    close_to_others(data.path, 0o1)
    warnings = save(unprivileged, *TASK, "--checkpoint")
    data.path.chmod(0o755)
    assert saved_state(unprivileged) == f"{ZEROS} {ZEROS} {ZEROS}\n"
    assert mentioning(warnings, "known") == []


def test_a_closed_password_file_is_mentioned_only_where_it_could_matter(unprivileged):
    data = client(unprivileged.directory / "d", files={"state": "1"})
    close_to_others(data.path / "gui_rpc_auth.cfg", 0)
    assert save(unprivileged, *TASK, out="plain") == []
    assert unprivileged.run(*TASK, "--plain", "--resume")["warnings"] == []
    assert mentioning(save(unprivileged, *TASK, "--checkpoint"), "cannot read d/gui_rpc_auth.cfg")


def test_a_closed_account_file_of_another_project_is_mentioned_once(unprivileged):
    data = client(unprivileged.directory / "d").add_task("second", COPY)
    (data.path / "account_other.xml").write_text("")
    close_to_others(data.path / "account_other.xml", 0)
    done = unprivileged.raw("capture", "--data-dir", "d", "--all", "--out", "set")
    assert done.stderr.count("cannot read d/account_other.xml") == 1


IDENTITY = [
    ("<user_total_credit>{}</user_total_credit>", "31415926.535000"),
    ("credit {} now", "31415926.535000"),
    ("<host_expavg_credit>{}</host_expavg_credit>", "12.5"),
    ("hostid: {}", "90210"),
    ("on {}", "gardenshed"),
    ("on {}", "GARDENSHED.EXAMPLE.INVALID"),
    ("by {}", "Zo\xeb Example"),
    ("by {}", "Zo&#195;&#171; Example"),
    ("at {}", "02-00-5E-10-00-07"),
    ("id {}", CPID.upper()),
    ("C:\\users\\{}\\x", "zoe"),
    ('"C:\\\\Users\\\\{}\\\\x"', "zoe"),
]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16le", "utf-16be"])
def test_each_field_of_identity_is_replaced(replay, encoding):
    lines = "".join(f"{form.format(value)}\n" for form, value in IDENTITY)
    data = client(replay.directory / "d", files={"state": lzma.compress(lines.encode(encoding))})
    data.project_extra += (
        "<user_name>Zo&#195;&#171; Example</user_name>"
        "<user_total_credit>31415926.535000</user_total_credit>"
    )
    data.tail = data.tail.replace(
        "</host_info>",
        "<domain_name>gardenshed.example.invalid</domain_name>"
        "<mac_address>02:00:5e:10:00:07</mac_address></host_info>",
    )
    data.write()
    save(replay, *TASK, "--checkpoint")
    text = lzma.decompress((replay.directory / "saved/checkpoint/state").read_bytes())
    assert [value for _, value in IDENTITY if value in text.decode(encoding)] == []
    assert text.decode(encoding).count("\n") == len(IDENTITY)
    assert mentioning(save(replay, "--wu", "saved", "--checkpoint", out="again"), "replaced") == []


@pytest.mark.parametrize("command", ["one", "all", "all, later"])
@pytest.mark.parametrize(
    "app, warning", [("science", "may differ"), ("einsteinbinary_BRP4", "not compared")]
)
def test_a_changed_expected_result_is_warned_of(replay, command, app, warning):
    data = DataDirectory(replay.directory / "d", app=app).add_task("t", COPY)
    options = TASK if command == "one" else ["--data-dir", "d", "--all"]
    if command == "all, later":
        save(replay, *options)
    (data.project / "t_0_0").write_text("% User: 4711 (Someone)\n1 2 3 4 5 6 7\n%DONE%\n")
    data.body = data.body.replace("<state>2", "<state>4")
    data.write()
    assert mentioning(mentioning(save(replay, *options), "expected result out"), warning)
