"""The files that `tune` writes keep the user's entries, and do under a client what was measured."""
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from boinc_files import PROJECT, URL, DataDirectory
from harness import BUILD, ROOT, need, private_network, script, tree
from test_real_client_uploads import ALWAYS, OPTIONS
from tune_rig import FASTER, TUNABLE, bare, of_client, row_of, setting, variants, warns
from tune_rig import task_of_script, with_plan_class

USERS = """<app_config>
  <!-- I set this in winter. <app_version><app_name>science</app_name></app_version> -->
  <project_max_concurrent>1</project_max_concurrent>
  <app><name>other</name><max_concurrent>1</max_concurrent></app>
  <app>
    <name>science</name>
    <max_concurrent>1</max_concurrent>
    <gpu_versions><gpu_usage>0.5</gpu_usage><cpu_usage>1</cpu_usage></gpu_versions>
  </app>
  <app_version>
    <app_name>science</app_name>
    <plan_class>fast</plan_class>
    <cmdline>--fault a&amp;b</cmdline>
  </app_version>
  <app_version><app_name>science</app_name><plan_class>slow</plan_class><ngpus>1</ngpus></app_version>
</app_config>
"""
WANTED = USERS.replace("    <max_concurrent>1", "    <max_concurrent>3").replace(
    "a&amp;b</cmdline>\n",
    "a&amp;b --speed 3</cmdline>\n    <ngpus>0.3333</ngpus>\n    <avg_ncpus>N</avg_ncpus>\n",
)


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_only_the_setting_changes_and_the_clients_directory_does_not(replay, encoding, newline):
    config = USERS.replace("\n", newline).encode(encoding)
    data, task = of_client(replay, config, arguments="--api no --steps 1 --card 1.2")
    before = tree(data.path)
    report = replay.json("tune", *task, "--tasks-per-gpu", "3", *variants(FASTER))
    assert row_of(report, "", 1)["as_it_stands"]
    written = Path(report["app_config"]).read_bytes().decode()
    assert re.sub("(?<=<avg_ncpus>)[0-9.]+", "N", written) == WANTED.replace("\n", newline)
    assert warns(report, "<project_max_concurrent> of 1 is kept")
    assert warns(report, "raised to 3")
    assert report["steps"][1].endswith(f"{report['app_config']} {data.project}/app_config.xml")
    assert tree(data.path) == before


def test_the_advice_for_a_cpu_app_is_the_task_as_it_stands_once_installed(replay):
    replay.prefix = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    data, task = of_client(replay, version="", arguments="--api no --steps 1 --card 1")
    report = replay.json("tune", *task, "--tasks-per-gpu", "3")
    assert "<avg_ncpus>0.3334<" in Path(report["app_config"]).read_text()
    shutil.copy(report["app_config"], data.project)
    assert [setting(row) for row in replay.json("tune", *task, "--tasks-per-gpu", "3")["rows"]] == [
        ("", 3)
    ]


def test_a_bare_programs_entry_in_the_users_file_is_the_one_that_changes(replay):
    entry = "<app_version><app_name>tunable</app_name><ngpus>1</ngpus></app_version>"
    (replay.directory / "mine.xml").write_text(f"<app_config>{entry}</app_config>")
    report = replay.json("tune", *bare("--api no --card 0.25", "3"), "--app-config", "mine.xml")
    assert "<ngpus>0.3333</ngpus>" in Path(report["app_config"]).read_text()


def test_a_file_that_has_not_changed_is_not_to_be_installed(replay):
    processors = sorted(os.sched_getaffinity(0))[:2]
    if len(processors) < 2:
        pytest.skip("it needs two processors")
    replay.prefix = ["taskset", "-c", ",".join(map(str, processors))]
    task = task_of_script(replay, "sleep 0.4; echo 1 >out", counts="2")
    report = replay.json("tune", *task)
    assert setting(report["best"]) == ("", 2)
    assert Path(report["app_config"]).read_text() == "<app_config>\n</app_config>\n"
    assert report["steps"] == []
    assert any("no need to install it" in note for note in report["notes"])


def test_the_clients_directory_is_refused_as_the_place_to_work(replay):
    data, task = of_client(replay)
    before = tree(data.path)
    assert replay.raw("tune", *task, "--out", data.project / "tune").returncode
    assert tree(data.path) == before


def test_a_file_that_the_client_refuses_is_named_before_any_run(replay):
    (replay.directory / "mine.xml").write_text("<app_config>three tasks</app_config>")
    report = replay.json("tune", *bare(), "--app-config", "mine.xml", status=125)
    assert 'the text "three tasks"' in report["summary"]


@pytest.mark.parametrize(
    "edit, warning", [("<!-- new -->", "has changed during"), ("a typo", "as it was at the start")]
)
def test_what_the_user_changes_during_the_search_is_kept(replay, edit, warning):
    mine = replay.directory / "mine.xml"
    mine.write_text("<app_config><!-- old --></app_config>")
    body = f"echo '<app_config>{edit}</app_config>' >'{mine}'; sleep 0.2; echo 1 >out"
    report = replay.json("tune", *task_of_script(replay, body), "--app-config", mine)
    assert warns(report, warning)
    assert ("new" if "new" in edit else "old") in Path(report["app_config"]).read_text()


def test_text_stays_text_in_the_page_and_the_file(replay):
    variant = f"{FASTER} --fault '</cmdline><script>&'"
    report = replay.json("tune", *bare(), *variants(variant), "--html", "page.html")
    assert "</cmdline><script>" not in (replay.directory / "page.html").read_text()
    again = replay.json("tune", *bare(), "--app-config", report["app_config"])
    assert again["rows"][0]["cmdline"] == variant


def client_with_tasks(replay, program, count):
    gpu = "<coproc><type>Mock GPU</type><count>1</count></coproc><avg_ncpus>0.1</avg_ncpus>"
    version = f"<flops>1e9</flops>{gpu}<plan_class>opencl_acme</plan_class><cmdline>-own</cmdline>"
    data = DataDirectory(
        replay.directory / "data", "science", "7.20.5", version, "file_info", program
    )
    (data.project / "app_info.xml").write_text(
        f"<app_info><app><name>science</name></app>{data.body}</app_info>"
    )
    data.body, data.tail, data.project_extra = "", ALWAYS, "<dont_request_more_work/>"
    for number in range(count):
        data.add_task(f"task{number}", "-unit", input="<status>1</status>")
    data.body = data.body.replace("<state>", "<report_deadline>4102444800</report_deadline><state>")
    (data.path / "cc_config.xml").write_text(f"<cc_config><options>{OPTIONS}</options></cc_config>")
    (data.path / f"account_{PROJECT}.xml").write_text(
        f"<account>\n<master_url>{URL}</master_url>\n<authenticator>{'ab' * 16}</authenticator>\n"
        "</account>\n"
    )
    return with_plan_class(data, version)


def test_the_real_client_runs_that_many_tasks_with_those_arguments(replay):
    """It runs one task until it is told to read the file, as a user's client would."""
    need("boinc")
    body = 'case "$*" in *-fast*) speed=3;; esac\n'
    body += f'"{TUNABLE}" --api no --card 0.3 --speed ${{speed:-1}}'
    wait = 'if [ -n "$UNDER_CLIENT" ]; then read -r _ <"$UNDER_CLIENT"; fi'
    data = client_with_tasks(replay, script(replay.directory / "app", f"{wait}\n{body}"), 5)
    task = ["--data-dir", data.path, "--wu", "task0", "--plain", "--tasks-per-gpu", "3"]
    report = replay.json("tune", *task, *variants("-fast 'a b'"))
    assert setting(report["best"]) == ("-fast 'a b'", 3)

    libraries = replay.directory / "libraries"
    libraries.mkdir()
    shutil.copy(BUILD / "lib/libfake_opencl.so", libraries / "libOpenCL.so")
    variables = [f"LD_LIBRARY_PATH={libraries}", "FAKE_GPU_VENDOR=Acme"]
    os.mkfifo(replay.directory / "never")
    variables.append(f"UNDER_CLIENT={replay.directory}/never")
    watch = [sys.executable, ROOT / "tests/client_rig/reread.py", report["app_config"]]
    watch += [data.project, "3"]
    client = replay.shell(*private_network(), "env", "-C", data.path, *variables, *watch)
    assert client.returncode == 0, client.stdout + client.stderr
    before, after = client.stdout.split("read again\n")
    assert re.findall("^task: (.*)", before, re.M) == ["['-unit', '-own']"]
    assert re.findall("^task: (.*)", after, re.M) == ["['-unit', '-own', '-fast', 'a b']"] * 3
