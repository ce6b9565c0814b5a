"""These tests cover every way of naming a task, and the errors that bad input gets."""
import gzip
import json
import os
import shutil
import tarfile
import zipfile
from xml.dom import minidom

import pytest
from boinc_files import PROJECT, URL, DataDirectory
from harness import BIN, MISBEHAVE, PASS, PULSAR, ROOT, SAMPLE, SAMPLE_INPUT, Report, need, tree

COPY = "init copy=in:out finish=0"
SECRET = "5ec2e75ec2e75ec2e75ec2e75ec2e7ab"


@pytest.fixture
def data(replay):
    return DataDirectory(replay.directory / "boinc").add_task("first", COPY)


def strongest(report):
    return report.result("results.cand0").splitlines()[2].split()[0]


def prepared(replay, *arguments):
    return Report(replay.json("prepare", *arguments))


def refusal(replay, *arguments):
    """Checks that bad input gives one line of error and leaves no file, and gives that line."""
    before = set(replay.directory.rglob("*"))
    done = replay.raw(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (125, "", 1), done
    assert set(replay.directory.rglob("*")) == before
    return done.stderr


def test_sample_finds_its_planted_signal(replay):
    report = replay.run("--wu", SAMPLE)
    assert report.outcome == PASS
    assert report.warns("stand-in")
    assert strongest(report) == "123.4375"


def test_opencl_standin_finds_it_too(replay):
    report = replay.run("--app", need(BIN / "pulsar-standin-opencl"), "--wu", SAMPLE_INPUT)
    assert report.outcome == PASS
    assert strongest(report) == "123.4375"


def test_cuda_standin_finds_it_too(replay):
    if not os.path.exists("/dev/nvidiactl") or not (BIN / "pulsar-standin-cuda").exists():
        pytest.skip("needs an NVIDIA GPU; scripts/gpu-check covers it")
    report = replay.run("--app", BIN / "pulsar-standin-cuda", "--wu", SAMPLE_INPUT)
    assert report.outcome == PASS
    assert strongest(report) == "123.4375"


@pytest.mark.parametrize("form", ["tar.gz", "zip"])
def test_saved_work_unit_as_an_archive(replay, form):
    inside = {"tar.gz": ("gztar", SAMPLE.parent, SAMPLE.name), "zip": ("zip", SAMPLE)}[form]
    archive = shutil.make_archive(replay.directory / "saved", *inside)
    assert strongest(replay.run("--wu", archive)) == "123.4375"
    assert not list((replay.directory / "tmp").iterdir())


def test_archive_cannot_write_outside(replay):
    with zipfile.ZipFile(replay.directory / "up.zip", "w") as archive:
        archive.writestr("task.xml", "")
        archive.writestr("../escaped", "x")
    assert "../escaped" in refusal(replay, "--wu", "up.zip")
    with tarfile.open(replay.directory / "link.tar", "w") as archive:
        archive.add(SAMPLE / "task.xml", "task.xml")
        link = tarfile.TarInfo("files")
        link.type, link.linkname = tarfile.SYMTYPE, str(replay.directory)
        archive.addfile(link)
    assert "refused" in refusal(replay, "--wu", "link.tar")


def test_task_by_name_prefix_or_input(replay, data):
    data.add_task("second", COPY).add_task("secondary", COPY)
    before = tree(data.path)
    assert replay.run("--wu", "fir", "--app", "ALPHA").result("out") == "input of first\n"
    assert (
        "<wu_name>second<"
        in (prepared(replay, "--wu", "second").slot / "init_data.xml").read_text()
    )
    assert (
        prepared(replay, "--wu", data.project / "secondary.dat").init_data("wu_name") == "secondary"
    )
    assert "ambiguous" in refusal(replay, "--wu", "sec")
    assert "neither a file nor a task" in refusal(replay, "--wu", "third")
    assert 'not "einstein"' in refusal(replay, "--wu", "first", "--app", "einstein")
    assert tree(data.path) == before


def test_list(replay, data):
    data.add_task("second", "a&b <c 'd e'")
    (data.project / "second.dat").unlink()
    first, second = replay.json("list")["tasks"]
    assert (first["name"], first["app"], first["project"]) == (
        "first_0",
        "science",
        "Alpha & Omega",
    )
    assert second["argv"] == [f"../../projects/{PROJECT}/program_1.00", "a&b", "<c", "d e"]
    assert (first["missing"], second["missing"]) == ([], ["second.dat"])


def test_scheduler_reply_with_its_files_beside_it(replay):
    data = DataDirectory(replay.directory / "elsewhere", file_tag="file_info").add_task("t", COPY)
    reply = data.project / "sched_reply.xml"
    reply.write_text(
        f"<scheduler_reply>\n<master_url>{URL}</master_url>\n{data.body}</scheduler_reply>\n"
    )
    assert replay.run("--data-dir", reply, "--wu", "t").result("out") == "input of t\n"


def test_old_state_file_whose_result_names_no_version(replay):
    data = DataDirectory(replay.directory / "boinc", api="", file_tag="file_info").add_task(
        "t", COPY
    )
    text = data.text().replace(
        "<platform>x86_64-pc-linux-gnu</platform><version_num>100</version_num>", ""
    )
    (data.path / "client_state.xml").write_text(text)
    report = replay.run("--wu", "t")
    assert report.outcome == PASS
    assert report.init_data("shm_key") != "-1"


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", " ").encode(),
        lambda text: text.replace(
            "<state>", "<stderr_out><![CDATA[\033[31m]]> <b>]]></stderr_out><state>"
        ).encode(),
    ],
)
def test_state_file_as_people_have_it(replay, data, encode):
    clean = replay.json("list")
    (data.path / "client_state.xml").write_bytes(encode(data.text()))
    assert replay.json("list") == clean


def test_state_file_cut_short_falls_back(replay, data):
    (data.path / "client_state_next.xml").write_text(data.text()[:300])
    listing = replay.json("list")
    assert len(listing["tasks"]) == 1
    assert "cut short" in listing["warnings"][0]


def test_one_damaged_task_does_not_hide_the_others(replay, data):
    data.add_task("second", COPY, "<max_nbytes>1,5</max_nbytes>")
    line = data.text()[: data.text().index("1,5")].count("\n") + 1
    assert [bool(task["problem"]) for task in replay.json("list")["tasks"]] == [False, True]
    assert f"client_state.xml:{line}: <max_nbytes>" in refusal(replay, "--wu", "second")


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("</app_version>", "", "client_state.xml:"),
        ("<open_name>in<", "<open_name>../../in<", "refused"),
        ("<open_name>out<", "<open_name>/tmp/out<", "refused"),
        ("<open_name>in<", "<open_name>boinc_finish_called<", "BOINC itself uses it"),
        (URL, "http://../", "refused"),
        ("<wu_name>first", "<wu_name>other", "is not described"),
    ],
)
def test_bad_state_file(replay, data, old, new, message):
    (data.path / "client_state.xml").write_text(data.text().replace(old, new))
    assert message in refusal(replay, "--wu", "first_0")


def test_inputs_are_verified(replay, data):
    source = data.project / "first.dat"
    source.write_text("input of frist\n")
    assert "first.dat has the wrong MD5" in refusal(replay, "--wu", "first", "--out", "a/b/c")
    source.write_text("short")
    assert "first.dat has the wrong size" in refusal(replay, "--wu", "first")
    source.unlink()
    assert "first.dat (supply it with --input in=PATH)" in refusal(replay, "--wu", "first")
    assert replay.run("--wu", "first").outcome == ("error", "missing-input")


def test_input_that_is_still_gzipped(replay, data):
    data.add_task("packed", COPY, input="<download_gzipped/>")
    (data.project / "packed.dat.gz").write_bytes(gzip.compress(b"input of packed\n"))
    (data.project / "packed.dat").unlink()
    assert (
        prepared(replay, "--wu", "packed").slot / f"../../projects/{PROJECT}/packed.dat"
    ).read_text() == "input of packed\n"


@pytest.mark.parametrize(
    "content, message",
    [
        (b"MZ\x90", "not a program"),
        (b"text", "not a program"),
        (b"#!/no/such\n", "/no/such is not installed"),
    ],
)
def test_program_that_cannot_start(replay, data, content, message):
    (replay.directory / "app").write_bytes(content)
    assert message in refusal(replay, "--wu", "first", "--app", "./app")


def test_app_config_and_preferences(replay, data):
    (data.project / "app_config.xml").write_text(
        "<app_config><app_version><app_name>science</app_name><cmdline>-t 3</cmdline>"
        "<avg_ncpus>3</avg_ncpus></app_version></app_config>"
    )
    (data.path / "global_prefs.xml").write_text(
        '<global_preferences><disk_interval>10</disk_interval><venue name="work">'
        "<disk_interval>20</disk_interval></venue></global_preferences>"
    )
    (data.path / f"account_{PROJECT}.xml").write_text(
        "<account><project_preferences><project_specific><app_file><open_name>logo</open_name>"
        "<timestamp>7</timestamp><url>http://x/</url></app_file></project_specific>"
        "</project_preferences></account>"
    )
    (data.project / "logo_7").write_text("picture")
    data.tail = "<host_venue>work</host_venue>"
    data.write()
    slot = prepared(replay, "--wu", "first", "--extra-args", "'a b'")
    assert slot["argv"][-3:] == ["-t", "3", "a b"]
    assert (slot.init_data("ncpus"), slot.init_data("checkpoint_period")) == (
        "3.000000",
        "20.000000",
    )
    assert "logo_7" in (slot.slot / "logo").read_text()


def test_secrets_are_written_nowhere(replay, data):
    (data.path / f"account_{PROJECT}.xml").write_text(
        f"<account><authenticator>{SECRET}</authenticator><project_preferences>"
        f"<project_specific><key>{SECRET}</key><u>http://x/?auth=TOKEN</u></project_specific>"
        "</project_preferences></account>"
    )
    data.project_extra = "<symstore>http://me:TOKEN@x/</symstore>"
    slot = data.begin(
        "first",
        {"init_data.xml": f"<authenticator>{SECRET}</authenticator>"},
    )
    (slot / "shared").mkdir()
    shutil.copy(slot / "init_data.xml", slot / "shared")
    replay.env["API_KEY"] = SECRET
    report = replay.run("--wu", "first", "--resume", "--", BIN / "fake-tool")
    assert report.outcome == PASS
    for content in tree(report.directory).values():
        assert SECRET.encode() not in content
        assert b"TOKEN" not in content


@pytest.mark.parametrize("api, added", [("7.2.0", ["--device", "2"]), ("7.5.0", [])])
def test_device_sets_type_and_both_numbers(replay, api, added):
    coproc = "<coproc><type>CUDA</type><count>0.5</count></coproc>"
    DataDirectory(replay.directory / "boinc", api=api, version_extra=coproc).add_task("t", "x")
    slot = prepared(replay, "--wu", "t", "--device", "2")
    tags = ["gpu_type", "gpu_device_num", "gpu_opencl_dev_index", "gpu_usage"]
    assert [slot.init_data(tag) for tag in tags] == ["NVIDIA", "2", "2", "0.500000"]
    assert slot["argv"][2:] == added


def test_device_on_a_cpu_task_gets_a_type(replay, data):
    assert prepared(replay, "--wu", "first", "--device", "1").init_data("gpu_type") != ""
    assert prepared(replay, "--wu", "first", "--gpu-type", "amd").init_data("gpu_type") == "ATI"


def test_resume_is_asked_for_and_works_on_a_copy(replay, data):
    slot = data.begin(
        "first", {"state": "half way\n", "stderr.txt": "SIGSEGV: segmentation violation\n"}
    )
    before = tree(data.path)
    assert not (prepared(replay, "--wu", "first").slot / "state").exists()
    report = replay.run(
        "--wu", "first", "--resume", "--cmdline", "init copy=state:out write=state:more finish=0"
    )
    assert report.outcome == PASS
    assert report.result("out") == "half way\n"
    assert report.init_data("wu_cpu_time") == "12.500000"
    assert tree(data.path) == before
    assert slot.exists()


def test_resume_needs_a_checkpoint(replay, data):
    assert "no checkpoint" in refusal(replay, "--wu", "first", "--resume")


def test_stopped_run_resumes_from_its_directory(replay):
    stopped = replay.run("--wu", SAMPLE, "--extra-args", "--pace 150", "--stop-after", "20%")
    assert stopped.outcome == ("pass", "stopped-early")
    resumed = replay.run("--wu", stopped.directory, "--resume")
    assert "Continuing at bin" in resumed.result("stderr.txt")
    assert strongest(resumed) == "123.4375"


def test_slot_with_and_without_its_state_file(replay, data):
    made = prepared(replay, "--wu", "first", "--out", "made").directory / "data"
    slot = shutil.copytree(made / "slots/0", data.path / "slots/5")
    assert replay.run("--wu", slot).result("out") == "input of first\n"
    (data.path / "client_state.xml").write_text("<client_state></client_state>")
    assert "--cmdline" in refusal(replay, "--wu", slot)
    assert replay.run("--wu", slot, "--cmdline", COPY).result("out") == "input of first\n"
    assert replay.run("--wu", slot, "--cmdline", "init finish=0")["cause"] == "missing-output"


def test_rerun_outlives_the_client_s_copy(replay, data):
    report = replay.run(
        "--wu", "first", "--extra-args", "'$(touch x)' \xe9\033", "--env", "A=it's", "--out", "a b"
    )
    minidom.parse(str(report.directory / "task.xml"))
    shutil.rmtree(data.path)
    again = replay.report_of(replay.shell(report.directory / "rerun.sh", "--json"))
    assert again.outcome == PASS
    assert again["task"]["argv"] == report["task"]["argv"]
    assert (again.directory / "task.xml").read_text() == (report.directory / "task.xml").read_text()


@pytest.fixture
def einstein(replay):
    for name in ("beam1_7.bin4", "beam1.zap", "beam2.zap", "full.bank"):
        (replay.directory / name).write_text(name)
    return shutil.copy(MISBEHAVE, replay.directory / "einsteinbinary_BRP4_1.0_cuda55")


def test_profile_finds_program_and_companions(replay, einstein):
    slot = prepared(replay, "--app", "Einstein", "--wu", "beam1_7.bin4")
    assert (
        " ".join(slot["argv"][1:9]) == "-i beam1_7.bin4 -t full.bank -l beam1.zap -o results.cand0"
    )
    assert slot.init_data("gpu_type") == "NVIDIA"


def test_profile_names_what_is_missing_or_ambiguous(replay, einstein):
    arguments = ["--app", "einstein", "--wu", "beam1_7.bin4"]
    (replay.directory / "short one.bank").write_text("x")
    assert "--input bank=PATH" in refusal(replay, *arguments)
    assert (
        "short one.bank" in prepared(replay, *arguments, "--input", "bank=short one.bank")["argv"]
    )
    shutil.copy(einstein, replay.directory / "einsteinbinary_BRP4_2.0")
    assert "several programs" in refusal(replay, *arguments)


def test_standin_never_replaces_a_real_app(replay):
    shutil.copy(PULSAR, replay.directory)
    (replay.directory / "x.bin4").write_text("x")
    assert "--app PATH" in refusal(replay, "--app", "einstein", "--wu", "x.bin4")


def test_profile_that_needs_a_command_line(replay):
    shutil.copy(MISBEHAVE, replay.directory / "genefer22")
    (replay.directory / "n").write_text("")
    assert "--cmdline" in refusal(replay, "--app", "genefer", "--wu", "n")


def test_user_profile(replay):
    folder = replay.directory / "home/.config/boinc-replay/profiles"
    folder.mkdir(parents=True)
    profile = {
        "format": 1,
        "name": "mine",
        "apps": "misbehave",
        "command_line": "init copy={input}:out finish=0",
        "inputs": [{"key": "input", "pattern": "*.mine"}],
        "outputs": [{"open_name": "out", "last_line": "END"}],
    }
    (folder / "mine.json").write_text(json.dumps(profile))
    (replay.directory / "a.mine").write_text("no end\n")
    assert replay.run("--app", MISBEHAVE, "--wu", "a.mine")["cause"] == "incomplete-output"
    (folder / "mine.json").write_text(json.dumps({**profile, "ouputs": []}))
    assert "ouputs" in refusal(replay, "--app", MISBEHAVE, "--wu", "a.mine")
    (folder / "mine.json").write_text('{\n"format": 1,,\n}')
    assert "mine.json:2:" in refusal(replay, "--app", MISBEHAVE, "--wu", "a.mine")


def test_bare_input_without_a_profile_is_called_in(replay):
    (replay.directory / "50% é&<.dat").write_text("hello\n")
    report = replay.misbehave(COPY, "--wu", "50% é&<.dat", "--output", "out")
    assert report.outcome == PASS
    assert report.result("out") == "hello\n"


def test_frozen_run_directory_of_format_1_still_opens(replay):
    run = shutil.copytree(ROOT / "tests/frozen/run-1", replay.directory / "run")
    assert replay.run(run, command="check").outcome == PASS
    report = replay.run("--wu", run, "--standalone")
    assert report.outcome == PASS
    assert report.result("out") == "frozen\n"
    assert report["task"]["argv"][1:] == ["a&b", "extra word"]
    assert (report.init_data("gpu_device_num"), report.init_data("gpu_opencl_dev_index")) == (
        "1",
        "2",
    )
    assert (report.directory / "task.xml").read_text() == (run / "task.xml").read_text()


def test_standing_in_the_data_directory_does_not_write_to_it(replay, data):
    before = tree(data.path)
    replay.prefix = ["env", "-C", data.project]
    report = replay.run("--wu", "first.dat")
    assert report.outcome == PASS
    assert report.directory.parent == replay.directory / "home/replays"
    assert tree(data.path) == before


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("<format>1", "<format>2", "task.xml:4: format 2 needs a newer"),
        ("<project>", "<file/><project>", "task.xml:5: there must be one <project>"),
        ("file_ref>", "fileref>", "should be <file_ref>"),
        ("result>", "results>", "<results> does not belong"),
    ],
)
def test_mistake_in_a_saved_work_unit(replay, old, new, message):
    task = shutil.copytree(SAMPLE, replay.directory / "saved") / "task.xml"
    task.write_text(task.read_text().replace(old, new))
    assert message in refusal(replay, "--wu", "saved")


def test_no_break_space_from_a_web_page_is_pointed_out(replay, data):
    assert prepared(replay, "--wu", "first", "--cmdline", "-A\xa00.08").warns("no-break space")


def test_input_that_the_user_names_wins_over_the_checkpoint_s_copy(replay, data):
    data.begin("first", {"in": "the old copy"})
    (replay.directory / "new").write_text("new")
    slot = prepared(replay, "--wu", "first", "--resume", "--input", "in=new").slot
    assert (slot / "in").read_text().endswith("/new</soft_link>\n")
