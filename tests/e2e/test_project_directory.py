"""What the client keeps beside a task: other files, app_config.xml, uploads and progress."""
import gzip
import os
import shutil
import subprocess

import pytest
from boinc_files import PROJECT, URL, DataDirectory, ref
from harness import PASS, ROOT, script, skip_unless_in_ci, tree

HERE = f"../../projects/{PROJECT}"
KEY = "0123456789abcdef0123456789abcdef"


@pytest.fixture
def data(replay):
    return DataDirectory(replay.directory / "boinc").add_task("first", "write=out:1")


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def names_in(folder):
    return sorted(str(path.relative_to(folder)) for path in tree(folder))


def prepared(replay, *options):
    """Gives the private project directory, and the warnings as one text."""
    shutil.rmtree(replay.directory / "run", ignore_errors=True)
    warnings = replay.json("prepare", "--out", "run", *options)["warnings"]
    return replay.directory / "run/data/projects" / PROJECT, "\n".join(warnings)


def test_a_run_has_the_unlisted_files_but_not_those_of_other_tasks(replay, data):
    data.add_task("second", "")
    put(
        data.project, {"kernels.cl": "k", "tools/bin/x": "x", "second/state": "", "first/state": ""}
    )
    put(data.project, {"second_0_0": "", "app_config.xml": "", "trickle_up_second_0_1.xml": ""})
    script(data.project / "tools/run", "")
    before = tree(data.path)
    project, warnings = prepared(replay, "--wu", "first")
    assert names_in(project) == [
        "first.dat",
        "kernels.cl",
        "program_1.00",
        "tools/bin/x",
        "tools/run",
    ]
    assert os.access(project / "tools/run", os.X_OK)
    assert warnings == ""
    assert tree(data.path) == before
    data.begin("first", {"checkpoint": "1"})
    assert "first/state" in names_in(prepared(replay, "--wu", "first", "--resume")[0])
    replay.json("capture", "--wu", "run", "--checkpoint", "--out", "saved")
    assert "first/state" in names_in(prepared(replay, "--wu", "saved", "--resume")[0])
    assert "first/state" not in names_in(prepared(replay, "--wu", "saved")[0])


def test_an_app_may_rewrite_an_unlisted_file_and_the_run_still_replays(replay, data):
    put(data.project, {"cache": "old\n"})
    report = replay.run("--plain", "--cmdline", f"copy={HERE}/cache:out write={HERE}/cache:new")
    assert report.result("out") == "old\n"
    assert (data.project / "cache").read_text() == "old\n"
    assert replay.run("--wu", report.directory, "--plain").outcome == PASS


def test_what_is_left_out_is_named_and_can_be_brought_along(replay, data):
    put(data.project, {"big/small": "s"})
    with open(data.project / "big/huge", "wb") as huge:
        huge.truncate(65 << 20)
    put(replay.directory, {"private": "mine"})
    (data.project / "link").symlink_to(replay.directory / "private")
    (data.project / "loop").mkdir()
    (data.project / "loop/again").symlink_to(".")
    project, warnings = prepared(replay)
    assert names_in(project) == ["first.dat", "program_1.00"]
    assert "without them: big, link" in warnings
    project, warnings = prepared(replay, "--project-file", data.project / "link")
    assert (project / "link").read_text() == "mine"
    assert "link," not in warnings


def test_no_key_is_copied_with_an_unlisted_file(replay, data):
    account = (
        f"<account><master_url>{URL}</master_url><authenticator>{KEY}</authenticator></account>"
    )
    put(data.path, {f"account_{PROJECT}.xml": account})
    put(data.project, {"notes": f"my key is {KEY}\n"})
    (data.project / "backup.gz").write_bytes(gzip.compress(account.encode()))
    assert not (prepared(replay)[0] / "backup.gz").exists()
    project, _ = prepared(replay, "--cmdline", f"{HERE}/backup.gz")
    assert (project / "notes").read_text() == f"my key is {'0' * 32}\n"
    assert KEY.encode() not in gzip.decompress((project / "backup.gz").read_bytes())


@pytest.mark.parametrize("source", ["task", "all", "run"])
def test_a_capture_has_project_files_and_only_the_unlisted_ones_that_are_named(replay, source):
    data = DataDirectory(replay.directory / "boinc")
    put(data.project, {"logo_2": "logo", "table.dat": "table\n", "diary.txt": "dear diary"})
    data.body += (
        data.described("logo_2") + f"<project_files>{ref('logo_2', 'logo')}</project_files>"
    )
    data.add_task("first", f"copy={HERE}/table.dat:out")
    options = {"task": [], "all": ["--all"]}.get(source)
    if options is None:
        options = ["--wu", replay.run("--plain").directory]
    (saved,) = replay.json("capture", *options, "--out", "saved")["saved"]
    assert "were not saved: diary.txt;" in "".join(saved["warnings"])
    shutil.rmtree(data.project)
    report = replay.run("--wu", saved["path"], "--plain")
    assert report.result("out") == "table\n"
    project = report.directory / "data/projects" / PROJECT
    assert names_in(project) == ["first.dat", "logo", "logo_2", "program_1.00", "table.dat"]


def test_the_frozen_work_unit_with_project_files_resumes(replay):
    unit = ROOT / "tests/frozen/project-files-1"
    report = replay.run("--wu", unit, "--plain", "--resume")
    assert report.outcome == PASS
    assert report.result("out") == "table\n"
    assert report.warns("the output part was uploaded before the checkpoint")
    assert replay.run("--wu", unit, "--plain")["cause"] == "missing-output"


def test_an_output_counts_as_it_was_when_it_was_uploaded(replay):
    data = DataDirectory(replay.directory / "boinc")
    data.add_task("first", "init write=out:early upload=out write=out:late finish=0")
    report = replay.run()
    assert report.outcome == PASS
    assert report.result("out") == "early\n"
    assert replay.run(report.directory, command="check").outcome == PASS


def entry(inside, tag="app_version"):
    return f"<app_config><{tag}>{inside}</{tag}></app_config>"


SCIENCE = "<app_name>science</app_name>"
IDLE_ENTRIES = {
    "no plan class": (entry(SCIENCE), "it needs <plan_class>mt</plan_class>"),
    "wrong plan class": (entry(f"{SCIENCE}<plan_class>MT</plan_class>"), 'plan class "MT" matches'),
    "misspelt app": (entry("<name>sceince</name>", "app"), "write <name>science</name>"),
    "title": (entry("<app_name>Big Search</app_name>"), "write <app_name>science</app_name>"),
    "other app": (entry("<name>x</name>", "app"), "the project's apps are: science"),
    "wrong tag": (entry("<name>science</name>"), "did you mean <app_name>?"),
    "misplaced": (entry("<name>science</name><cmdline/>", "app"), "it belongs in <app_version>"),
    "half of gpu_versions": (
        entry("<name>science</name><gpu_versions><gpu_usage>.5</gpu_usage></gpu_versions>", "app"),
        "it needs both <gpu_usage> and <cpu_usage>",
    ),
    "mark": (
        "\ufeff<app_config></app_config>",
        "the client refuses it: it begins with a byte-order",
    ),
    "long": (entry(f"{SCIENCE}<cmdline>{'x' * 256}</cmdline>"), "at most 255 bytes"),
    "text in app": (entry("hi<name>science</name>", "app"), 'refuses it: the text "hi"'),
    "stray text": ("<app_config>oops</app_config>", 'the client refuses it: the text "oops"'),
}


@pytest.fixture
def threaded(replay):
    data = DataDirectory(replay.directory / "boinc", version_extra="<plan_class>mt</plan_class>")
    data.body += (
        "<app><name>science</name><user_friendly_name>Big Search</user_friendly_name></app>"
    )
    data.add_task("first", "write=out:1")
    data.body = data.body.replace("<state>", "<plan_class>mt</plan_class><state>")
    return data.write()


@pytest.mark.parametrize("config, words", IDLE_ENTRIES.values(), ids=IDLE_ENTRIES)
def test_a_part_of_app_config_with_no_effect_is_named(replay, threaded, config, words):
    put(threaded.project, {"app_config.xml": config})
    assert words in replay.raw("list").stderr
    assert words in prepared(replay)[1]
    assert replay.run("--plain").warns(words)


def test_a_right_app_config_gives_no_warning(replay, threaded):
    inside = f"{SCIENCE}<!-- on -->\n<plan_class>mt</plan_class><cmdline>-t 2</cmdline>"
    put(threaded.project, {"app_config.xml": f"<?xml version='1.0'?>\n{entry(inside)}"})
    assert replay.raw("list").stderr == ""
    assert prepared(replay)[1] == ""


def test_a_task_without_a_name_is_called_after_its_folder(replay):
    put(replay.directory, {"trial/init_data.xml": "<app_init_data></app_init_data>"})
    report = replay.run("--wu", "trial/", "--app", "/bin/true", "--plain", "--cmdline", "")
    assert report["task"]["name"] == "trial_0"


def test_list_shows_the_progress_at_the_latest_checkpoint(replay, data):
    data.add_task("second", "")
    slot = data.begin("first", {})
    assert [task["fraction_done"] for task in replay.json("list")["tasks"]] == [None, 0]
    data.tail = data.tail.replace(
        "<slot>", "<checkpoint_fraction_done>0.25</checkpoint_fraction_done><slot>"
    )
    data.write()
    assert replay.json("list")["tasks"][0]["fraction_done"] == 0.25
    later = "<checkpoint_cpu_time>99</checkpoint_cpu_time><fraction_done>0.999</fraction_done>"
    put(slot, {"boinc_task_state.xml": f"<active_task>{later}</active_task>"})
    assert "runnable, begun, 99% done" in replay.raw("list").stdout


def test_a_sole_task_needs_no_wu(replay, data):
    assert replay.run("--plain")["task"]["name"] == "first_0"
    assert replay.run("--app", "/bin/true")["cause"] == "usage"
    assert replay.raw().returncode == 2
    other = DataDirectory(replay.directory / "other", app="other").add_task("second", "")
    put(data.project, {"second.dat": "input of second\n"})
    data.body += other.body
    data.write()
    several = replay.run("--plain")
    assert several["cause"] == "usage"
    assert "first_0 (science), second_0 (other)" in several["summary"]
    prepared(replay, "--app", "other")
    assert "<name>second_0</name>" in (replay.directory / "run/task.xml").read_text()


def test_a_printed_command_names_the_sole_task(replay, data):
    data.begin("first", {"checkpoint": "1"})
    report = replay.run("--plain", "--resume")
    assert "--wu first_0" in (report.directory / "rerun.sh").read_text()


def test_the_data_directory_of_the_snap_and_of_config_properties(replay):
    del replay.env["BOINC_DATA_DIR"]
    DataDirectory(replay.directory / "home/snap/boinc/current").add_task("snap", "")
    moved = DataDirectory(replay.directory / "my disk").add_task("moved", "")
    put(replay.directory, {"etc/boinc-client/config.properties": ""})
    hide = "mount -t overlay -o lowerdir=etc:/etc none /etc && mount -t tmpfs none /var/lib"
    replay.prefix = ["unshare", "--mount", "--map-root-user", "sh", "-c", f'{hide} && "$@"', "-"]
    if subprocess.run([*replay.prefix, "true"], cwd=replay.directory).returncode:
        skip_unless_in_ci("this host allows no private mounts")
    assert replay.json("list")["tasks"][0]["name"] == "snap_0"
    text = f"# data_dir=/old\r\ndata_dir={moved.path} \r\n"
    put(replay.directory, {"etc/boinc-client/config.properties": text})
    assert replay.json("list")["tasks"][0]["name"] == "moved_0"
