"""No file name may lead outside the run, and no input or app may use up the harness's memory."""
import gzip
import io
import json
import os
import tarfile

import pytest
from boinc_files import DataDirectory, ref, work_unit
from harness import MISBEHAVE, PASS, script, tree

COPY = "init copy=in:out finish=0"
SHELL_SYNTAX = "a 'b' \"c\" $(touch x) `touch x` ;touch x; \\ * %a\n#"


def refused(replay, *arguments):
    before = set(replay.directory.rglob("*"))
    done = replay.raw(*arguments)
    assert (done.returncode, done.stdout) == (125, ""), done
    assert set(replay.directory.rglob("*")) == before
    return done.stderr


@pytest.fixture
def outside(replay):
    folder = replay.directory / "outside"
    folder.mkdir()
    (folder / "precious").write_text("precious")
    yield folder
    assert tree(folder) == {folder / "precious": b"precious"}


@pytest.mark.parametrize("name", ["../../../../outside/x", "a/../../x", "{outside}/x"])
def test_no_source_of_names_leads_outside(replay, outside, name):
    name = name.format(outside=outside)
    for number, parts in enumerate(
        [
            {"workunit": ref("input", name)},
            {"workunit": ref(name, "other", "<optional/>")},
            {"version": f"<file_prefix>{name}</file_prefix>"},
            {"top": f"<project><directory_name>{name}</directory_name></project>"},
        ]
    ):
        saved = work_unit(replay.directory / f"wu{number}", COPY, **parts)
        assert "is refused" in refused(replay, "--wu", saved)
    bare = ["--app", MISBEHAVE, "--wu", outside / "precious"]
    for option in (["--output", name], ["--input", f"{name}={outside}/precious"]):
        done = replay.raw(*bare, *option)
        assert done.returncode in (2, 125)
        assert "inside the" in done.stderr
    profile = {"format": 1, "name": "mine", "apps": "misbehave", "command_line": ""}
    profile["inputs"] = [{"key": "input", "pattern": "*"}]
    profile["outputs"] = [{"open_name": name}]
    (replay.directory / "mine.json").write_text(json.dumps(profile))
    replay.env["BOINC_REPLAY_PROFILES"] = str(replay.directory)
    assert "is refused" in refused(replay, *bare)


def test_links_in_a_slot_bring_nothing_in(replay, outside):
    data = DataDirectory(replay.directory / "boinc").add_task("first", COPY)
    slot = data.begin(
        "first",
        {
            "init_data.xml": "<app_init_data><result_name>lone</result_name></app_init_data>",
            "soft": "<soft_link>../../projects/../../outside/precious</soft_link>\n",
        },
    )
    (slot / "folder").symlink_to(outside)
    (slot / "file").symlink_to(outside / "precious")
    source = ["--wu", slot, "--app", MISBEHAVE, "--cmdline", "", "--resume"]
    replay.json("prepare", *source, "--output", "folder/x", "--out", "run")
    assert b"precious" not in tree(replay.directory / "run").values()
    assert not (replay.directory / "run/data/slots/0/folder").is_symlink()


def test_a_name_below_a_link_is_refused(replay):
    data = DataDirectory(replay.directory / "boinc").add_task("first", COPY)
    data.project_extra = "<use_symlinks/>"
    data.body = data.body.replace("<open_name>out<", "<open_name>in/precious<")
    data.write()
    before = tree(data.path)
    assert "slots/0/in" in refused(replay, "--wu", "first")
    assert tree(data.path) == before


def test_cleaning_up_follows_no_link(replay, outside):
    mark = replay.directory / "linked"
    app = script(replay.directory / "app", f"ln -s {outside} link && touch {mark}; echo x > out")
    work_unit(replay.directory / "wu", "", program=app)
    assert replay.raw("batch", "wu", "--plain", "--out", "batch").returncode == 0
    assert mark.exists()
    assert not list((replay.directory / "batch").rglob("link"))


def test_xml_limits(replay):
    state = replay.directory / "boinc/client_state.xml"
    state.write_text(f"<client_state>{'<a>' * 63}{'</a>' * 63}</client_state>")
    assert replay.json("list")["tasks"] == []
    state.write_text(f"<client_state>{'<a>' * 10**6}{'</a>' * 10**6}</client_state>")
    assert "more than 64 deep" in refused(replay, "list")
    (state.parent / "client_state_prev.xml").write_text("<client_state></client_state>")
    os.truncate(state, (512 << 20) + 1)
    assert "limit of 512 MB" in refused(replay, "list")


@pytest.mark.parametrize(
    "parts, message",
    [
        ({"actions": "a " * 10001}, "10001 arguments; the limit is 10000"),
        ({"actions": "a" * (128 << 10)}, "128 KB for one argument"),
        ({"actions": ("a" * 1000 + " ") * 1100}, "1 MB for all"),
        ({"actions": "", "workunit": ref("input") * 10000}, "limit of 10000 files"),
        ({"actions": "", "workunit": ref("input", "a/" * 10**5 + "b")}, "too long"),
    ],
    ids=["count", "one", "all", "files", "name"],
)
def test_task_limits(replay, parts, message):
    assert message in refused(replay, "--wu", work_unit(replay.directory / "wu", **parts))


def test_a_task_at_the_argument_limit_runs(replay):
    saved = work_unit(replay.directory / "wu", "a " * 9999 + "write=out:x")
    assert replay.run("--wu", saved, "--plain").outcome == PASS


def test_an_archive_is_refused_for_the_size_that_it_states(replay):
    entry = tarfile.TarInfo("files/huge")
    entry.size = 65 << 30
    (replay.directory / "wu.tar.gz").write_bytes(gzip.compress(entry.tobuf() + bytes(1 << 20)))
    assert "limit of 64 GB" in refused(replay, "--wu", "wu.tar.gz")


def test_an_archive_with_too_many_entries_is_refused(replay):
    folder, task = tarfile.TarInfo("files"), tarfile.TarInfo("task.xml")
    folder.type = tarfile.DIRTYPE
    packed = io.BytesIO()
    with gzip.open(packed, "wb", compresslevel=1) as stream:
        stream.write(task.tobuf() + folder.tobuf() * 100000 + bytes(1024))
    (replay.directory / "wu.tar.gz").write_bytes(packed.getvalue())
    assert "limit of 100000 entries" in refused(replay, "--wu", "wu.tar.gz")


def peak_megabytes(replay, actions):
    """Measures a run, which must fail because of the crash that its log shows."""
    command = ["--json", "--app", MISBEHAVE, "--cmdline", actions, "--out", "run"]
    with replay.start(*command) as process:
        assert json.load(process.stdout)["cause"] == "crash"
        usage = os.wait4(process.pid, 0)[2]
    replay.shell("rm", "-r", "run")
    return usage.ru_maxrss / 1024


def test_a_flood_on_stderr_is_read_to_its_end_in_fixed_memory(replay):
    crash = "'log=SIGBUS: bus error'"
    quiet = peak_megabytes(replay, f"init {crash} exit=193")
    assert peak_megabytes(replay, f"init flood=60:80 flood=120:0 {crash} exit=193") < quiet + 30


@pytest.mark.parametrize("harm", ["scribble=2.3", "truncate=boinc_mmap_file sleep=1.2"])
def test_garbage_in_shared_memory_leaves_a_verdict(replay, harm):
    report = replay.misbehave(harm)
    assert report.outcome == ("fail", "no-finish-file")
    assert json.loads((report.directory / "report.json").read_text()) == report


def test_rerun_quotes_everything(replay):
    saved = work_unit(replay.directory / SHELL_SYNTAX / "wu", "write=out:x")
    tool = script(saved.parent / "tool", 'printf %s "$1$A" > "$HOME/seen"; shift; exec "$@"')
    replay.prefix = ["env", "-C", saved.parent]
    options = ["--plain", "--env", f"A={SHELL_SYNTAX}", "--out", SHELL_SYNTAX]
    first = replay.run("--wu", saved, *options, "--", tool, SHELL_SYNTAX)
    seen = replay.directory / "home/seen"
    assert seen.read_text() == 2 * SHELL_SYNTAX
    seen.unlink()
    again = replay.report_of(replay.shell(first.directory / "rerun.sh", "--json"))
    assert again.outcome == first.outcome
    assert seen.read_text() == 2 * SHELL_SYNTAX
    assert not list(replay.directory.rglob("x"))


def test_the_slurm_script_quotes_everything(replay):
    saved = work_unit(replay.directory / SHELL_SYNTAX / "wu", "write=out:x")
    (replay.directory / "bin").mkdir()
    run_it = 'for last; do :; done; SLURM_ARRAY_TASK_ID=1 "$last" >/dev/null 2>&1; echo 7'
    script(replay.directory / "bin/sbatch", run_it)
    script(replay.directory / "bin/squeue", "echo state:COMPLETED")
    replay.env["PATH"] = f"{replay.directory}/bin:/usr/bin:/bin"
    replay.prefix = ["env", "-C", saved.parent]
    options = ["--plain", "--env", f"A={SHELL_SYNTAX}", "--out", SHELL_SYNTAX]
    replay.json("batch", saved, "--slurm", "--shards", "1", *options)
    assert (saved.parent / SHELL_SYNTAX / "shard-1/report.json").exists()
    assert not list(replay.directory.rglob("x"))
