"""None of the user's own files may be lost, changed or read into a result."""
import gzip
import json
import resource
import shutil
import signal

import pytest
from boinc_files import DataDirectory, work_unit
from harness import MISBEHAVE, PASS, script, tree, wait_until

PLAIN = ["--plain", "--app", MISBEHAVE, "--cmdline", "write=out:1", "--output", "out"]


def names(directory):
    return sorted(str(path.relative_to(directory)) for path in directory.rglob("*"))


@pytest.fixture
def home(replay):
    (replay.directory / "home/precious").write_text("mine\n")
    return replay.directory / "home"


@pytest.fixture
def client(replay):
    """Gives a client's directory, and checks after the test that it has not changed."""
    data = DataDirectory(replay.directory / "client").add_task("first", "write=out:1")
    data.begin("first", {"state": "1"})
    before = names(data.path), tree(data.path)
    yield data.path
    assert (names(data.path), tree(data.path)) == before


def test_of_runs_that_race_for_one_directory_only_one_gets_it(replay):
    for attempt in range(5):
        runs = [replay.start(*PLAIN, "--out", f"out{attempt}/run") for _ in range(4)]
        assert sorted(run.wait() for run in runs) == [0, 2, 2, 2]
        assert (replay.directory / f"out{attempt}/run/results/out").read_text() == "1\n"
        for run in runs:
            replay.finish(run)


def test_a_file_that_is_only_named_like_the_mark_proves_nothing(replay):
    folder = replay.directory / "folder"
    folder.mkdir()
    (folder / ".boinc-replay").write_text("notes\n")
    unit = work_unit(replay.directory / "wu", "exit=1")
    for words in (["run", "--wu", unit], ["bisect", "--wu", unit], ["batch", unit]):
        assert replay.raw(*words, "--plain", "--out", folder).returncode == 2
        assert tree(folder) == {folder / ".boinc-replay": b"notes\n"}


def test_a_folder_that_a_file_manager_has_seen_is_still_empty(replay):
    (replay.directory / "out").mkdir()
    (replay.directory / "out/.DS_Store").write_text("view\n")
    assert replay.run(*PLAIN, "--out", "out").outcome == PASS
    assert (replay.directory / "out/.DS_Store").read_text() == "view\n"


def test_the_users_own_links_on_the_way_are_followed(replay):
    (replay.directory / "disk").mkdir()
    (replay.directory / "link").symlink_to("disk")
    replay.env["TMPDIR"] = str(replay.directory / "link")
    shutil.make_archive(
        replay.directory / "wu", "zip", work_unit(replay.directory / "wu", "exit=0")
    )
    report = replay.run(*PLAIN, "--out", "link/new/../run", "--csv", "link/new/runs.csv")
    assert report.directory == replay.directory / "disk/run"
    assert (replay.directory / "disk/new/runs.csv").is_file()
    assert replay.json("capture", "--wu", "wu.zip", "--out", "link/saved.zip")["saved"]


@pytest.mark.parametrize(
    "words",
    [
        "run --wu first --plain --out slots/1",
        "run --wu first --plain --out ../shortcut/run",
        "run --wu first --plain --out ../new/../client/run",
        "run --wu first --plain --out ../run --csv client_state.xml",
        "run --wu first --plain --out ../run --html page.html",
        "run --wu first --plain --out ../run --junit reports/junit.xml",
        "prepare --wu first --out gui",
        "bisect --wu first --plain --out search",
        "capture --wu first --out saved",
        "capture --wu first --out projects/saved.zip",
        "capture --all --out .",
        "batch ../wu --plain --out batch",
    ],
)
def test_nothing_is_made_in_a_clients_directory(replay, client, words):
    work_unit(replay.directory / "wu", "write=out:1")
    (replay.directory / "shortcut").symlink_to(client / "slots")
    replay.directory = client
    done = replay.raw(*words.split(), "--data-dir", ".")
    assert done.returncode == 2
    assert "client's directory" in done.stderr
    assert not (client.parent / "run").exists()


@pytest.mark.parametrize("where", [".", "slots", "slots/3", "projects"])
def test_standing_in_a_clients_directory_moves_the_run_to_the_home(replay, client, home, where):
    replay.directory = client / where
    report = replay.run("--data-dir", client, "--wu", "first", "--plain")
    assert report.directory.parent == home / "replays"


def test_a_clients_directory_that_is_also_the_home_and_tmpdir_is_left_alone(replay, client):
    unit = work_unit(replay.directory / "wu", "write=out:1")
    archive = shutil.make_archive(unit, "gztar", unit.parent, "wu/task.xml")
    replay.env["HOME"] = replay.env["TMPDIR"] = str(client)
    replay.directory = client
    assert "--out" in replay.run("--data-dir", ".", "--wu", "first", "--plain")["summary"]
    before = client.stat().st_mtime_ns
    assert replay.run("--wu", archive, "--out", "../run")["cause"] == "missing-input"
    assert client.stat().st_mtime_ns == before


def test_a_stray_copy_of_a_state_file_makes_no_clients_directory(replay):
    (replay.directory / "client_state.xml").write_text("<client_state></client_state>")
    assert replay.run(*PLAIN).directory.parent == replay.directory / "replays"


def test_standing_in_a_saved_work_unit_adds_nothing_to_it(replay, home):
    replay.directory = work_unit(replay.directory / "wu", "write=out:1")
    assert replay.run("--wu", ".", "--plain").directory.parent == home / "replays"


@pytest.mark.parametrize(
    "option, name", [("--csv", "a.csv"), ("--junit", "a.xml"), ("--html", "a.html")]
)
def test_an_export_replaces_only_an_export(replay, option, name):
    (replay.directory / name).write_text("mine\n")
    for _ in range(2):
        assert replay.run(*PLAIN, option, name).outcome == PASS
    backups = list(replay.directory.glob(f"{name}.*"))
    assert [path.read_text() for path in backups] == ["mine\n"]
    assert "misbehave" in (replay.directory / name).read_text()


@pytest.mark.parametrize("option, name", [("--csv", "home/precious"), ("--junit", "wu/task.xml")])
def test_an_export_is_refused_over_a_file_of_another_kind(replay, home, option, name):
    work_unit(replay.directory / "wu", "write=out:1")
    before = tree(replay.directory)
    assert replay.run("--wu", "wu", "--plain", option, name)["cause"] == "usage"
    assert tree(replay.directory) == before


def test_an_export_is_not_written_through_a_link(replay, home):
    (replay.directory / "runs.csv").symlink_to(home / "precious")
    assert replay.run(*PLAIN, "--csv", "runs.csv").outcome == PASS
    assert (home / "precious").read_text() == "mine\n"


@pytest.mark.parametrize("link", ["results", "report.json", "results/precious"])
def test_an_app_cannot_lead_our_writes_elsewhere(replay, home, link):
    target = home if link == "results" else home / "precious"
    app = script(
        replay.directory / "app",
        f"echo result >precious; cd ../../..; rm -rf {link}; ln -s {target} {link}",
    )
    replay.raw("--plain", "--app", app, "--output", "precious")
    assert tree(home) == {home / "precious": b"mine\n"}


@pytest.fixture
def finished(replay):
    """Gives a prepared run directory in which the app has run, as someone might send it."""
    work_unit(replay.directory / "wu", "init write=out:1 finish=0", expected="1\n")
    replay.json("prepare", "--wu", "wu", "--out", "sent")
    replay.shell("sent/rerun.sh")
    return replay.directory / "sent"


def test_links_in_a_received_run_directory_neither_read_nor_write(replay, home, finished):
    (home / "out").write_text("private words\n")
    before = tree(home)
    assert (
        replay.run(shutil.copytree(finished, finished.parent / "a"), command="check").outcome
        == PASS
    )
    links = ["results", "expected", "expected/out", "data/projects/project/wu_0_0"]
    for number, link in enumerate([*links, "data/slots/0/stderr.txt"]):
        run = shutil.copytree(replay.directory / "a", replay.directory / f"run{number}")
        is_folder = (run / link).is_dir()
        shutil.rmtree(run / link) if is_folder else (run / link).unlink()
        (run / link).symlink_to(home if is_folder else home / "out")
        report = replay.run(run, command="check")
        assert report.outcome == ("error", "bad-input"), link
        assert "private words" not in json.dumps(report)
        assert tree(home) == before


@pytest.mark.parametrize("link", ["expected", "expected/out", "checkpoint"])
def test_links_in_a_received_work_unit_read_no_local_file(replay, home, link):
    (home / "out").write_text("private words\n")
    unit = work_unit(replay.directory / "wu", "write=out:1")
    (unit / link).parent.mkdir(exist_ok=True)
    (unit / link).symlink_to(home / "out" if "/" in link else home)
    for words in (
        ["run", "--wu", unit, "--plain"],
        ["capture", "--wu", unit, "--checkpoint", "--out", "saved"],
        ["compare", unit, home / "precious"],
    ):
        done = replay.raw(*words)
        assert done.returncode == 125
        assert "symbolic link" in done.stderr


def test_an_input_of_a_received_run_directory_is_not_fetched_through_a_link(replay, home):
    run = replay.run("--wu", work_unit(replay.directory / "wu", "write=out:1"), "--plain").directory
    # With this folder the run looks like a saved work unit, whose links are followed.
    (run / "files").mkdir()
    (run / "data/projects/project/input").unlink()
    (run / "data/projects/project/input").symlink_to(home / "precious")
    assert "symbolic link" in replay.raw("capture", "--wu", run, "--out", "saved").stderr


def test_a_link_that_stays_inside_is_followed(replay):
    unit = work_unit(replay.directory / "wu", "write=out:1", expected="1\n")
    (unit / "expected/out").rename(unit / "answer")
    (unit / "expected/out").symlink_to("../answer")
    assert replay.run("--wu", unit, "--plain")["comparisons"][0]["match"] is True


@pytest.mark.parametrize("command", ["run", "bisect", "batch"])
def test_no_unpacked_copy_outlives_sigkill(replay, command):
    unit = work_unit(replay.directory / "wu", "sleep=60")
    archive = shutil.make_archive(unit, "zip", unit)
    task = [archive] if command == "batch" else ["--wu", archive]
    process = replay.start(command, *task, "--plain", "--out", "out")
    replay.pid_of("program")
    assert list(replay.directory.rglob(".boinc-replay-*/**/task.xml"))
    process.send_signal(signal.SIGKILL)
    wait_until(lambda: not replay.processes())
    replay.finish(process)
    assert not list(replay.directory.rglob(".boinc-replay-*"))


def test_lack_of_memory_gives_a_message_and_125(replay):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (250 << 20, 250 << 20))

    if b"libasan" in replay.program.read_bytes():
        pytest.skip("AddressSanitizer cannot start under a limit on address space")
    with open(replay.directory / "state.xml", "w") as state:
        state.truncate(400 << 20)
    replay.popen_options = {"preexec_fn": limit}
    report = replay.run("--data-dir", "state.xml", command="list")
    assert report.outcome == ("error", "system-error")
    assert "not enough memory" in report["summary"]


def test_a_packed_input_is_unpacked_no_further_than_its_stated_size(replay):
    data = DataDirectory(replay.directory / "client")
    data.add_task("first", "write=out:1", input="<download_gzipped/>")
    (data.project / "first.dat").unlink()
    (data.project / "first.dat.gz").write_bytes(gzip.compress(bytes(1 << 20)))
    report = replay.run("--data-dir", data.path, "--wu", "first", "--plain")
    assert "more than the limit of 15 bytes" in report["summary"]


def test_a_run_directory_keeps_the_validator_of_an_archive(replay):
    rule = "<method>validator</method><command>./same {expected} {actual}</command>"
    unit = work_unit(
        replay.directory / "wu", "write=out:1", "1\n", top=f"<compare>{rule}</compare>"
    )
    script(unit / "same", 'cmp "$1" "$2"')
    archive = shutil.make_archive(unit, "zip", unit)
    first = replay.run("--wu", archive, "--plain")
    assert replay.run("--wu", first.directory, "--plain")["comparisons"][0]["match"] is True
