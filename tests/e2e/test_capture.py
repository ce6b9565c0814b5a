"""capture must save a task so that it replays without the client's data directory."""
import gzip
import io
import os
import shutil
import signal
import subprocess
import tarfile
import time
import zipfile

import pytest
from boinc_files import PROJECT, DataDirectory, work_unit
from harness import GOOD, PASS, ROOT, SAMPLE, need, tree, wait_until

COPY = "init copy=in:out finish=0"
KEY = "f00dfeedf00dfeedf00dfeedf00dfeed"
CPID = "c0ffee00c0ffee00c0ffee00c0ffee00"
SECRETS = [KEY, "proxy-pass", "t0ken"]
IDENTITY = [
    "Ada Example",
    "Team Example",
    "4711",
    "90210",
    CPID,
    "adas-box",
    "192.0.2.7",
    "/home/ada",
]


@pytest.fixture
def data(replay):
    shutil.rmtree(replay.directory / "boinc")
    return DataDirectory(replay.directory / "boinc").add_task("first", COPY)


def finish(data, name, output):
    if output is not None:
        (data.project / f"{name}_0_0").write_bytes(output)
    data.body = data.body.replace(f"{name}</wu_name><state>2", f"{name}</wu_name><state>4")
    data.write()


def give_identity(data):
    data.project_extra = (
        "<user_name>Ada Example</user_name><team_name>Team Example</team_name><userid>4711</userid>"
        "<hostid>90210</hostid><symstore>http://s.invalid/x?key=t0ken</symstore>"
    )
    data.tail += (
        f"<host_info><domain_name>adas-box</domain_name><ip_addr>192.0.2.7</ip_addr>"
        f"<host_cpid>{CPID}</host_cpid></host_info>"
        "<proxy_info><http_user_passwd>proxy-pass</http_user_passwd></proxy_info>"
    )
    (data.path / f"account_{PROJECT}.xml").write_text(
        f"<account><authenticator>{KEY}</authenticator><project_preferences><project_specific>"
        f"<k>{KEY}</k><pic>/home/ada/a.png</pic></project_specific></project_preferences></account>"
    )
    data.write()


def unpacked(content):
    if content.startswith(b"\x1f\x8b"):
        return unpacked(gzip.decompress(content))
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(unpacked(archive.read(name)) for name in archive.namelist())
    return content


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner", content)
    return packed.getvalue()


@pytest.mark.parametrize("out", ["a saved one", "saved/", "deep/saved.tar.gz", "saved.zip"])
def test_a_saved_task_replays_without_its_data_directory(replay, data, out):
    finish(data, "first", b"input of first\n")
    assert replay.json("capture", "--wu", "first", "--out", out)["saved"][0]["expected"]
    assert replay.run("--wu", "first", "--out", out, command="capture")["cause"] == "usage"
    shutil.rmtree(data.path)
    report = replay.run("--wu", out)
    assert report.outcome == PASS
    assert report.check("expected:out")["ok"]
    assert not list(replay.directory.rglob(".boinc-replay-*"))


@pytest.mark.parametrize("keeps_identity", [False, True])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, zipped])
def test_what_is_left_out(replay, data, keeps_identity, pack):
    everything = f"{KEY} proxy-pass Ada Example, Team Example on adas-box 192.0.2.7 /home/ada/x\n"
    header = f"% User: 4711 (Ada Example)\n% Host: 90210 ({CPID})\n\n1.5 2\n%DONE%\n"
    state = {
        "state.bin": f"\0{everything}",
        "stderr.txt": everything,
        "copy.xml": "<hostid>90210</hostid>",
    }
    data.begin(
        "first",
        {
            **state,
            "init_data.xml": f"<app_init_data><authenticator>{KEY}</authenticator></app_init_data>",
        },
    )
    give_identity(data)
    finish(data, "first", pack((header + everything).encode()))
    options = ["--keep-identity"] if keeps_identity else []
    replay.json("capture", "--wu", "first", "--checkpoint", "--out", "saved", *options)
    saved = replay.directory / "saved"
    content = b"".join(
        unpacked(part)
        for path, part in tree(saved).items()
        if "program" not in path.name and path.name != ".md5sums"
    )
    assert [text for text in SECRETS + IDENTITY if text.encode() in content] == (
        IDENTITY if keeps_identity else []
    )
    assert b"\n\n1.5 2\n%DONE%\n" in unpacked((saved / "expected/out").read_bytes())
    assert (saved / "checkpoint/state.bin").stat().st_size == len(state["state.bin"])


def test_a_secret_is_taken_out_of_an_input_and_a_command_line(replay, data):
    give_identity(data)
    (replay.directory / "config").write_text(f"key={KEY} name=Ada Example\n")
    task = ["--wu", "first", "--input", "in=config", "--extra-args", f"--key={KEY}"]
    warnings = " ".join(replay.json("capture", *task, "--out", "saved")["saved"][0]["warnings"])
    assert all(
        text in warnings for text in ("a secret was taken", "seems to name you", "command line")
    )
    assert not any(KEY.encode() in content for content in tree(replay.directory / "saved").values())
    assert replay.run("--wu", "saved").result("out") == f"key={'0' * 32} name=Ada Example\n"


def test_an_archive_names_no_owner(replay, data):
    replay.json("capture", "--wu", "first", "--out", "saved.tar.gz")
    with tarfile.open(replay.directory / "saved.tar.gz") as archive:
        assert {(entry.uid, entry.uname, entry.gname) for entry in archive} == {(0, "", "")}
        assert archive.getnames()[0] == "saved/task.xml"


def test_a_checkpoint_is_saved_only_when_asked_for_and_resumes(replay, data):
    data.add_task("begun", "init copy=state:out finish=0").begin("begun", {"state": "half way\n"})
    replay.json("capture", "--wu", "begun", "--out", "clean")
    replay.json("capture", "--wu", "begun", "--checkpoint", "--out", "begun.tgz")
    shutil.rmtree(data.path)
    assert not (replay.directory / "clean/checkpoint").exists()
    report = replay.run("--wu", "begun.tgz", "--resume")
    assert report.result("out") == "half way\n"
    assert report.init_data("wu_cpu_time") == "12.500000"
    assert not (report.slot / ".md5sums").exists()


def write_in_steps(slot, process):
    """Writes a and b in turn while the process runs, and gives the longest gap between writes."""
    count, longest, last = 0, 0, time.monotonic()
    while process.poll() is None and count < 150:
        count += 1
        for name in "ab":
            began = time.monotonic()
            (slot / name).write_text(str(count))
            longest, last = max(longest, time.monotonic() - last), began
            time.sleep(0.02)
    return longest


def test_a_checkpoint_is_copied_between_two_writes(replay, data):
    slot = data.begin("first", {})
    for attempt in range(5):
        out = replay.directory / f"saved{attempt}"
        process = replay.start("capture", "--wu", "first", "--checkpoint", "--out", out)
        longest_gap = write_in_steps(slot, process)
        assert replay.finish(process).returncode == 0
        a, b = ((out / "checkpoint" / name).read_text() for name in "ab")
        # A busy host can hold this writer up for 0.1 s, which capture rightly takes for a pause.
        if a == b or longest_gap < 0.1:
            break
    assert a == b != ""


@pytest.mark.parametrize("name", ["files/first.dat", "expected/out", "checkpoint/state"])
@pytest.mark.parametrize("damage", ["change", "remove"])
def test_damage_is_found_on_load(replay, data, name, damage):
    data.begin("first", {"state": "state"})
    finish(data, "first", b"input of first\n")
    replay.json("capture", "--wu", "first", "--checkpoint", "--out", "saved")
    path = replay.directory / "saved" / name
    path.unlink() if damage == "remove" else path.write_bytes(path.read_bytes().upper())
    report = replay.run("--wu", "saved")
    assert report["cause"] == {"change": "input-mismatch", "remove": "missing-input"}[damage]


def test_a_failed_capture_leaves_nothing(replay, data):
    (data.project / "first.dat").write_text("INPUT of first\n")
    report = replay.run("--wu", "first", "--out", "set/saved", command="capture")
    assert report["cause"] == "input-mismatch"
    assert not list(replay.directory.glob("set/*"))
    assert not list(replay.directory.glob("set/.*"))


def test_all_saves_what_it_can_and_later_adds_results(replay, data):
    data.add_task("lost", GOOD).add_task("../odd name", GOOD, output=None)
    (data.project / "lost.dat").unlink()
    saved = replay.json("capture", "--all", "--archives", "--out", "set", status=1)["saved"]
    assert [bool(task["problem"]) for task in saved] == [False, True, True]
    finish(data, "first", b"input of first\n")
    again = replay.json("capture", "--all", "--archives", "--out", "set", status=1)["saved"]
    assert again[0]["expected"]
    assert [p.name for p in (replay.directory / "set").iterdir()] == ["first_0.tar.gz"]
    assert replay.run("--wu", "set/first_0.tar.gz").check("expected:out")["ok"]
    assert (
        len(replay.json("capture", "--all", "--archives", "--out", "set", status=1)["saved"]) == 2
    )


def test_a_watch_saves_a_result_that_the_client_deletes_at_once(replay, data):
    data.begin("first", {})
    watch = replay.start("capture", "--watch", "--out", "set")
    wait_until((replay.directory / "set/first_0").exists)
    output = data.project / "first_0_0"
    output.write_text("the result\n")
    wait_until(
        lambda: any(link.resolve() == output for link in (ROOT / f"/proc/{watch.pid}/fd").iterdir())
    )
    output.unlink()
    finish(data, "first", None)
    data.add_task("second", GOOD)
    wait_until((replay.directory / "set/second_0").exists)
    watch.send_signal(signal.SIGINT)
    assert replay.finish(watch).returncode == 0
    assert (replay.directory / "set/first_0/expected/out").read_text() == "the result\n"


def test_a_result_in_the_clients_copy_of_stderr_is_saved(replay):
    data = DataDirectory(replay.directory / "data", app="milkyway")
    line = "<search_likelihood> -2.5 </search_likelihood>"
    data.add_task("stars", f"init 'log={line.replace('<', '&lt;')}' finish=0", output=None)
    log = f"<stderr_out><![CDATA[<stderr_txt>\n{line}\n</stderr_txt>]]></stderr_out>"
    data.body = data.body.replace("<state>2</state>", f"<state>5</state>{log}")
    replay.json("capture", "--data-dir", data.write().path, "--wu", "stars", "--out", "saved")
    assert replay.run("--wu", "saved").check("expected:stderr.txt")["ok"]


def test_a_run_that_passed_gives_its_results_and_one_that_failed_does_not(replay):
    assert replay.run("--wu", SAMPLE, "--out", "good").outcome == PASS
    replay.run(
        "--wu", work_unit(replay.directory / "wu", "init write=out:x finish=1"), "--out", "bad"
    )
    assert replay.json("capture", "--wu", "good", "--out", "a")["saved"][0]["expected"]
    assert not replay.json("capture", "--wu", "bad", "--out", "b")["saved"][0]["expected"]
    assert "<method>rows</method>" in (replay.directory / "a/task.xml").read_text()


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("command, option", [("capture", "--checkpoint"), ("run", "--resume")])
@pytest.mark.parametrize(
    "closed, mode",
    [("3/inner/state", 0), ("3/inner", 0), ("3/inner", 0o111), ("3/inner", 0o444), ("", 0)],
)
def test_a_slot_that_cannot_be_read_whole_is_refused(unprivileged, command, option, closed, mode):
    data = DataDirectory(unprivileged.directory / "d").add_task("t", COPY)
    slot = data.begin("t", {"open": "1"})
    (slot / "inner").mkdir()
    (slot / "inner/state").write_text("2")
    (slot.parent / closed).chmod(mode)
    task = ["--data-dir", "d", "--wu", "t", option, "--out", "out"]
    report = unprivileged.run(*task, command=command)
    (slot.parent / closed).chmod(0o755)
    assert "cannot read d/slots" in report["summary"]
    assert not (unprivileged.directory / "out").exists()


def test_links_and_special_files_in_a_slot_are_named_when_left_out(replay, data):
    link = f"<soft_link>../../projects/{PROJECT}/first.dat</soft_link>\n"
    slot = data.begin("first", {"state": "1", "in": link})
    (slot / "latest").symlink_to("state")
    os.mkfifo(slot / "pipe")
    (slot / "empty").mkdir()
    saved = replay.json("capture", "--wu", "first", "--checkpoint", "--out", "saved")["saved"][0]
    (warning,) = saved["warnings"]
    assert warning.endswith("may miss: latest, pipe")
    assert names_in(replay.directory / "saved/checkpoint") == [".md5sums", "empty", "state"]
    assert replay.run("--wu", "first", "--resume", "--plain", "--cmdline", "").warns("latest, pipe")


def test_the_libraries_beside_a_program_are_saved(replay):
    build = replay.directory / "build"
    build.mkdir()
    (build / "inner.c").write_text("int inner(void) { return 0; }")
    (build / "outer.c").write_text("int inner(void); int outer(void) { return inner(); }")
    (build / "app.c").write_text("int outer(void); int main(void) { return outer(); }")
    for words in (
        "-shared -fPIC inner.c -o libinner.so",
        "-shared -fPIC outer.c -o libouter.so -L. -linner",
        "app.c -o app -L. -louter -Wl,-rpath-link,.",
    ):
        subprocess.run([need("cc"), *words.split()], cwd=build, check=True)
    replay.json("capture", "--app", "build/app", "--cmdline", "", "--out", "saved.zip")
    shutil.rmtree(build)
    assert replay.run("--wu", "saved.zip", "--plain").outcome == PASS


@pytest.mark.parametrize("by_way_of_run", [False, True])
def test_a_link_out_of_a_work_unit_is_named(replay, by_way_of_run):
    source = work_unit(replay.directory / "unit", "copy=in:out")
    diary = replay.directory / "diary"
    diary.write_text("dear diary\n")
    (source / "files/input").unlink()
    (source / "files/input").symlink_to(diary)
    if by_way_of_run:
        source = replay.run("--wu", source, "--plain").directory
    warnings = replay.json("capture", "--wu", source, "--out", "saved")["saved"][0]["warnings"]
    assert any(warning.endswith(f"what was saved is {diary}") for warning in warnings)
    assert str(diary) not in (replay.directory / "saved/task.xml").read_text()


def test_one_file_is_saved_as_the_expected_result(replay, data):
    (replay.directory / "good").write_text("the result\n")
    replay.json("capture", "--wu", "first", "--expect", "good", "--out", "saved")
    assert (replay.directory / "saved/expected/out").read_text() == "the result\n"


@pytest.mark.parametrize("options", [["--wu", "first"], ["--all"]])
def test_nothing_is_saved_inside_a_work_unit(replay, data, options):
    unit = work_unit(replay.directory / "unit", GOOD)
    assert replay.run(*options, "--out", "unit/more", command="capture")["cause"] == "usage"
    assert names_in(unit) == ["files", "task.xml"]


@pytest.mark.parametrize("ending", ["", ".tar.gz"])
@pytest.mark.parametrize("occupant", ["notes", "another task", "link"])
def test_all_leaves_alone_what_has_a_tasks_name(replay, data, ending, occupant):
    data.add_task("second", GOOD)
    finish(data, "first", b"result\n")
    place = replay.directory / f"set/first_0{ending}"
    place.parent.mkdir()
    if occupant == "another task":
        replay.json("capture", "--wu", "second", "--out", place)
    elif occupant == "link":
        place.symlink_to(work_unit(replay.directory / "elsewhere", GOOD))
    else:
        (place.parent / "first_0").mkdir()
        (place.parent / "first_0/notes").write_text("mine\n")
        shutil.make_archive(place.parent / "first_0", "gztar", place.parent, "first_0")
    before = tree(replay.directory)
    options = ["--archives"] if ending else []
    first, second = replay.json("capture", "--all", *options, "--out", "set", status=1)["saved"]
    assert "was left alone" in first["problem"]
    assert second["problem"] is None
    after = tree(replay.directory)
    assert {path: after[path] for path in after if "second_0" not in str(path)} == before


@pytest.mark.parametrize("out", ["saved", "saved.tar.gz"])
def test_of_two_captures_for_one_place_one_is_refused(replay, data, out):
    data.begin("first", {"state": "1"})  # Both captures wait for this to settle, so they overlap.
    command = ["capture", "--wu", "first", "--checkpoint", "--out", out]
    processes = [replay.start(*command) for _ in range(2)]
    for process in processes:
        process.communicate()
    assert sorted(process.returncode for process in processes) == [0, 2]


@pytest.mark.parametrize("options", [[], ["--archives"]])
@pytest.mark.parametrize(
    "names",
    [
        (b"caf\xe9", b"caf\xc3\xa9"),
        (b"caf\xe9", b"caf\xe8"),
        (b"a+b", b"a=b"),
        (b"n" * 200 + b"1", b"n" * 200 + b"2"),
    ],
    ids=["encoding", "accent", "sign", "length"],
)
def test_tasks_with_similar_names_are_saved_apart(replay, names, options):
    data = DataDirectory(replay.directory / "d").add_task("ONE", COPY).add_task("TWO", COPY)
    for word, name in zip(("ONE", "TWO"), names):
        os.rename(data.project / f"{word}.dat", bytes(data.project) + b"/" + name + b".dat")

    def save(text):
        state = text.encode().replace(b"ONE", names[0]).replace(b"TWO", names[1])
        (data.path / "client_state.xml").write_bytes(state)
        return replay.json("capture", "--data-dir", "d", "--all", *options, "--out", "set")["saved"]

    places = [task["path"] for task in save(data.text())]
    runs = [replay.run("--wu", place, "--plain", "--cmdline", "copy=in:out") for place in places]
    assert [run.result("out") for run in runs] == ["input of ONE\n", "input of TWO\n"]
    assert save(data.text()) == []
    with open(bytes(data.project) + b"/" + names[1] + b"_0_0", "w") as output:
        output.write("result\n")
    alone = (
        data.text()
        .replace("<result><name>ONE_0", "<gone><name>")
        .replace("</result>", "</gone>", 1)
    )
    (finished,) = save(alone.replace("TWO</wu_name><state>2", "TWO</wu_name><state>4"))
    assert (finished["path"], finished["expected"]) == (places[1], True)


def test_all_recognises_an_archive_of_the_first_release(replay):
    shutil.copytree(ROOT / "tests/frozen/batch-1/set", replay.directory / "old")
    with tarfile.open(replay.directory / "old/saved.tar.gz") as archive:
        description = archive.extractfile("saved/task.xml").read().decode()
    name = description.split("<result>")[1].split("<name>")[1].split("<")[0]
    (replay.directory / "old/saved.tar.gz").rename(replay.directory / f"old/{name}.tar.gz")
    (replay.directory / "boinc/client_state.xml").write_text(
        description.replace("replay_task", "client_state")
    )
    before = tree(replay.directory / "old")
    assert replay.json("capture", "--all", "--archives", "--out", "old")["saved"] == []
    assert tree(replay.directory / "old") == before


ALIKE = [os.fsdecode(b"caf\xe9"), "caf\xe9"]


@pytest.mark.parametrize("out", ["saved", "saved.tar.gz", "saved.zip"])
def test_files_whose_names_differ_only_in_encoding_are_both_saved(replay, data, out):
    data.begin("first", {name: ascii(name) for name in ALIKE})
    inputs = []
    for name in ALIKE:
        (replay.directory / f"{name}.dat").write_text(ascii(name))
        inputs += ["--input", f"{name}.in={name}.dat"]
    replay.json("capture", "--wu", "first", "--checkpoint", *inputs, "--out", out)
    slot = replay.run("--wu", out, "--plain", "--resume", "--cmdline", "copy=in:out").slot
    for ending in "", ".in":
        assert [(slot / (name + ending)).read_text() for name in ALIKE] == list(map(ascii, ALIKE))


def test_an_old_output_with_a_latin_1_name_is_not_taken_for_a_new_one(replay):
    unit = work_unit(replay.directory / "unit", "")
    description = unit / "task.xml"
    description.write_bytes(description.read_bytes().replace(b">out<", b">caf\xe9<"))
    (unit / "files/wu_0_0").write_text("half a result\n")
    (unit / "checkpoint").mkdir()
    (unit / "checkpoint/state").write_text("1")
    replay.json("prepare", "--wu", unit, "--resume", "--out", "run")
    (replay.directory / "run/data/slots/0/stderr.txt").write_text("called boinc_finish(0)\n")
    (replay.directory / "run/data/slots/0/boinc_finish_called").write_text("0\n")
    assert replay.run("run", command="check")["cause"] == "stale-output"
