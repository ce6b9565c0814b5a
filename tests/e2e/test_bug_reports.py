"""A capture of a failed run must replay as that run, or say what it could not reproduce."""
import json
import shutil
import tarfile

import pytest
from boinc_files import DataDirectory
from harness import PASS, ROOT, script, tree
from test_gpu_failures import opencl_task

FAILS_IF_TOLD = (
    'echo "${VALUE:-right}" > out\n'
    '[ -z "$BREAK$POCL_BREAK" ] || { echo "error: cannot $BREAK$POCL_BREAK" >&2; exit 3; }'
)


def run_app(replay, *options, body=FAILS_IF_TOLD, out="run"):
    app = script(replay.directory / "app", body)
    return replay.run("--plain", "--app", app, "--output", "out", "--out", out, *options)


def capture(replay, *options, wu="run", out="report"):
    return replay.json("capture", "--wu", wu, "--out", out, *options)["saved"][0]


def replayed(replay, *options, wu="report"):
    report = replay.run("--wu", wu, *options)
    return report, report["bug_report"]


def lacks(recurrence, text):
    return any(text in line for line in recurrence["not_reproduced"])


def edit(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def everything_in(folder):
    return b"".join(bytes(path.relative_to(folder)) + data for path, data in tree(folder).items())


@pytest.fixture(autouse=True)
def no_opencl_drivers(replay):
    """Each capture and each replay asks the drivers, which takes real ones up to a second."""
    replay.env["OCL_ICD_VENDORS"] = replay.env["BOINC_DATA_DIR"]


@pytest.fixture
def report(replay):
    """Gives the folder of a bug report of a failure that --env causes."""
    run_app(replay, "--env", "BREAK=fold", "--env", "VALUE=wrong", "--timeout", "50")
    capture(replay)
    return replay.directory / "report"


@pytest.mark.parametrize("out", ["report", "report.tar.gz", "report.zip"])
def test_the_failure_comes_back_with_the_reported_options(replay, out):
    run_app(replay, "--env", "BREAK=fold", "--timeout", "50")
    saved = capture(replay, out=out)
    assert not saved["expected"]
    shutil.rmtree(replay.directory / "run")
    report, recurrence = replayed(replay, wu=out)
    assert report.outcome == ("fail", "exit-status")
    assert recurrence["failure"] == "same"
    assert recurrence["applied"] == ["--env", "BREAK=fold", "--plain", "--timeout", "50"]
    assert recurrence["not_reproduced"] == []
    assert recurrence["host_differences"] == []
    assert json.loads((report.directory / "report.json").read_text())["bug_report"] == recurrence


def test_the_report_holds_the_run_and_a_text_to_paste(replay, report):
    assert (report / "failed-run/results/out").read_text() == "wrong\n"
    assert not (report / "expected").exists()
    assert json.loads((report / "failed-run/report.json").read_text())["cause"] == "exit-status"
    text = (report / "bug-report.txt").read_text()
    for part in ["cannot fold", "--env BREAK=fold", "Kernel:    Linux", "Driver:", "--wu report"]:
        assert part in text
    printed = replay.raw("capture", "--wu", "run", "--out", "again/report").stdout
    assert printed.endswith(text)
    assert replay.run("run", "report", command="compare")["cause"] == "missing-input"


def test_the_text_names_the_outcome_and_what_differs_between_the_hosts(replay, report):
    edit(report / "bug-report.json", lambda it: it["host"].update(kernel=["Linux 4.4\x1b[2J"]))
    replay.env["RUSTICL_DEBUG"] = "1"
    done = replay.raw("--wu", "report")
    assert "with its options: --env BREAK=fold" in done.stderr
    assert "The same failure came back." in done.stdout
    assert "Linux 4.4\\x1b[2J" in done.stdout
    differences = {it["name"]: it for it in replayed(replay)[1]["host_differences"]}
    assert list(differences) == ["kernel", "environment"]
    assert differences["environment"]["here"] == ["RUSTICL_DEBUG=1"]


@pytest.mark.parametrize(
    "options, failure, note",
    [
        (["--env", "BREAK="], "none", "BREAK=fold was not applied: you set it otherwise"),
        (
            ["--own-options", "--plain"],
            "none",
            "BREAK=fold was not applied: you gave --own-options",
        ),
        (["--timeout", "60"], "same", "--timeout 50 was not applied: you gave another"),
        (["--app", "./fixed"], "none", "you gave --app ./fixed"),
        (["--app", "./crashing"], "different", "you gave --app ./crashing"),
        (["--app", "./other-status"], "different", "you gave --app ./other-status"),
        (["--app", "./silent"], "different", "you gave --app ./silent"),
        (["--app", "./other-reason"], "different", "you gave --app ./other-reason"),
    ],
)
def test_the_users_options_win_and_are_named(replay, report, options, failure, note):
    script(replay.directory / "fixed", "echo right > out")
    script(replay.directory / "crashing", "kill -SEGV $$")
    script(replay.directory / "other-status", "echo error: cannot fold >&2; exit 4")
    script(replay.directory / "silent", "exit 3")
    script(replay.directory / "other-reason", "echo error: no memory >&2; exit 3")
    recurrence = replayed(replay, *options)[1]
    assert recurrence["failure"] == failure
    assert lacks(recurrence, note)


@pytest.mark.parametrize("action, cause", [("raise=11", "crash"), ("deadlock", "hang")])
def test_a_crash_and_a_hang_come_back(replay, action, cause):
    options = ["--env", "BREAK=1", "--stall-timeout", "1", "--out", "run"]
    assert replay.misbehave(f"init if-env=BREAK:{action} _exit=0", *options)["cause"] == cause
    capture(replay)
    assert replayed(replay)[1]["failure"] == "same"
    assert replayed(replay, "--cmdline", "init _exit=3")[1]["failure"] == "different"


def test_inherited_variables_of_drivers_are_kept_and_no_others(replay):
    private = {"POCL_TOKEN": "t0ken-of-pocl", "EDITOR": "my-editor", "CUDA_HOME": "/opt/my-cuda"}
    inherited = {"POCL_BREAK": "build", "CUDA_VISIBLE_DEVICES": "3", **private}
    replay.env.update(inherited)
    run_app(replay)
    for name in inherited:
        del replay.env[name]
    capture(replay)
    for value in private.values():
        assert value.encode() not in everything_in(replay.directory / "report")
        assert value not in (replay.directory / "run/conditions.json").read_text()
    recurrence = replayed(replay)[1]
    assert recurrence["failure"] == "same"
    assert recurrence["applied"] == ["--env", "POCL_BREAK=build", "--plain"]
    assert lacks(recurrence, "CUDA_VISIBLE_DEVICES=3 was not applied")


def test_a_variable_is_set_only_if_its_paths_are_as_they_were(replay):
    library = replay.directory / "my libraries"
    library.mkdir()
    run_app(replay, "--env", f"BREAK={library}", "--env", "VALUE=/no/such/file")
    capture(replay)
    assert replayed(replay)[1]["failure"] == "same"
    library.rmdir()
    report, recurrence = replayed(replay)
    assert report.result("out") == "/no/such/file\n"
    assert recurrence["failure"] == "none"
    assert "not made as the reported one" in recurrence["summary"]
    assert lacks(recurrence, "this host has no")


def test_a_value_that_is_not_utf8_keeps_its_bytes(replay):
    run_app(replay, "--env", "BREAK=1", "--env", "VALUE=caf\udce9")
    capture(replay)
    assert (replayed(replay)[0].directory / "results/out").read_bytes() == b"caf\xe9\n"


def test_the_reported_tool_is_shown_and_not_started(replay):
    mark = replay.directory / "started"
    tool = script(replay.directory / "tool", f'touch {mark}; echo spying; BREAK=it exec "$@"')
    assert run_app(replay, "--", tool)["verdict"] == "fail"
    capture(replay)
    assert "spying" in (replay.directory / "report/failed-run/tool/tool.log").read_text()
    mark.unlink()
    recurrence = replayed(replay)[1]
    assert not mark.exists()
    assert recurrence["failure"] == "none"
    assert lacks(recurrence, "the reporter's tool was not started")
    assert recurrence["tool_command"] == f"boinc-replay --wu report -- {tool}"
    recurrence = replayed(replay, "--", tool)[1]
    assert (recurrence["failure"], recurrence["not_reproduced"]) == ("same", [])


def test_a_report_cannot_choose_programs_or_where_to_write(replay, report):
    options = ["--out=chosen", "--html=page.html", "--tool=gdb", "--trust-validator", "--", "sh"]
    options += ["--wine-prefix=prefix", "--app=/bin/true", "--env=PATH=.", "--timeout=soon"]
    options += ["--opencl-driver=./driver.so"]
    variables = ["PATH=/bin", "WINELOADER=sh", "HOME=/"]
    edit(report / "bug-report.json", lambda it: it["options"].extend(options))
    edit(report / "bug-report.json", lambda it: it["environment"].extend(variables))
    recurrence = replayed(replay, "--out", "mine")[1]
    assert recurrence["applied"][-3:] == ["--plain", "--timeout", "50"]
    assert len(recurrence["not_reproduced"]) == len(options) + len(variables)
    made = {path.name for path in replay.directory.iterdir()}
    assert made == {"app", "boinc", "home", "mine", "report", "run", "tmp"}


def test_nothing_private_is_in_the_report(replay):
    replay.env.update(HOME="/home/ada", USER="lovelace", CLOUD_SECRET="s3cret-in-the-shell")
    body = (
        'echo "$CLOUD_SECRET $MY_TOKEN /media/$USER/disk $PWD" | tee out wrapper.log\n'
        'echo "error: $MY_TOKEN is refused on $(uname -n) in $HOME" >&2; exit 3'
    )
    tool = script(replay.directory / "tool", 'echo "$2"; shift 2; exec "$@"')
    options = ["--env", "MY_TOKEN=t0ken-in-an-option", "--env", "CACHE=/home/ada/cache"]
    run_app(replay, *options, "--", tool, "--password", "pa55-of-the-tool", body=body)
    text = capture(replay)["bug_report"]
    saved = everything_in(replay.directory / "report") + text.encode()
    assert b"is refused" in saved
    private = ["s3cret-", "t0ken-", "pa55-", "/home/ada", "lovelace", f"{replay.directory}/run"]
    assert [word for word in private if word.encode() in saved] == []
    assert lacks(replayed(replay)[1], "the variable MY_TOKEN")
    capture(replay, "--keep-identity", out="named")
    saved = everything_in(replay.directory / "named")
    assert [word for word in private if word.encode() in saved] == private[3:]


def test_a_reason_that_names_the_user_is_the_same_for_another_user(replay):
    replay.env["USER"] = "lovelace"
    run_app(replay, body='echo "error: $USER may not use the card" >&2; exit 3')
    capture(replay)
    replay.env["USER"] = "babbage"
    assert replayed(replay)[1]["failure"] == "same"


def test_a_link_in_the_run_brings_in_no_file(replay):
    run_app(replay, "--env", "BREAK=fold")
    (replay.directory / "diary").write_text("my diary")
    (replay.directory / "run/data/slots/0/app.log").symlink_to(replay.directory / "diary")
    assert "app.log" in " ".join(capture(replay)["warnings"])
    assert b"my diary" not in everything_in(replay.directory / "report")


def test_a_long_log_keeps_its_ends(replay):
    run_app(replay, body="seq 900000 >&2; exit 3")
    assert "the last megabyte" in " ".join(capture(replay)["warnings"])
    lines = (replay.directory / "report/failed-run/results/stderr.txt").read_text().splitlines()
    assert (lines[0], lines[-1]) == ("1", "900000")
    assert len(lines) < 400000


def test_a_resumed_run_is_replayed_from_the_checkpoint_that_it_began_with(replay):
    body = (
        'step=$(cat state || echo 0); echo $((step + 1)) > state; echo "$step" >> out\n'
        '[ "$step" != 1 ] || exit 3'
    )
    assert run_app(replay, body=body, out="first").outcome == PASS
    options = ["--wu", "first", "--resume", "--plain", "--out", "run"]
    assert replay.run(*options)["verdict"] == "fail"
    shutil.rmtree(replay.directory / "first")
    assert capture(replay)["checkpoint"]
    capture(replay, wu="report", out="copy.zip")
    report, recurrence = replayed(replay, wu="copy.zip")
    assert recurrence["failure"] == "same"
    assert report.result("out") == "0\n1\n"
    capture(replay, "--checkpoint", out="later")
    assert lacks(replayed(replay, wu="later")[1], "the checkpoint that the run began with")


def test_wrong_results_never_become_the_expected_ones(replay):
    (replay.directory / "out").write_text("right\n")
    assert run_app(replay, "--env", "VALUE=wrong", "--expect", "out")["cause"] == "result-differs"
    capture(replay, out="set/report")
    assert replayed(replay, wu="set/report")[1]["same_results"] is True
    assert replayed(replay, "--env", "VALUE=odd", wu="set/report")[1]["same_results"] is False
    replay.json("batch", "set", "--bless", status=1)
    assert (replay.directory / "set/report/expected/out").read_text() == "right\n"


@pytest.fixture
def data(replay):
    shutil.rmtree(replay.directory / "boinc")
    return DataDirectory(replay.directory / "boinc")


def set_state(data, state, log=""):
    data.body = data.body.replace("<state>2</state>", f"<state>{state}</state>{log}")
    data.write()


def test_the_clients_success_does_not_make_a_failed_runs_output_expected(replay, data):
    set_state(data.add_task("task", "init write=out:wrong _exit=3"), 4)
    assert replay.run("--wu", "task", "--out", "run")["verdict"] == "fail"
    assert not capture(replay)["expected"]


@pytest.mark.parametrize(
    "message, failure",
    [
        ("process exited with code 3 (0x3, -253)", "same"),
        ("process got signal 11", "different"),
        ("exceeded elapsed time limit 10.00", "unknown"),
    ],
)
def test_a_task_that_failed_under_the_client(replay, data, message, failure):
    log = (
        f"<stderr_out><![CDATA[<message>\n{message}</message>\n"
        "<stderr_txt>\n12:00:01 (77): error:no-memory\nerror:gave-up\n</stderr_txt>]]></stderr_out>"
    )
    set_state(data.add_task("task", "init log=error:no-memory log=error:gave-up _exit=3"), 3, log)
    text = replay.json("capture", "--all", "--out", "set")["saved"][0]["bug_report"]
    assert message in text
    assert "error:no-memory" in text
    recurrence = replayed(replay, wu="set/task_0")[1]
    assert recurrence["failure"] == failure
    assert lacks(recurrence, "the client's account")
    other = replayed(replay, "--cmdline", "init log=error:no-input _exit=3", wu="set/task_0")[1]
    assert other["failure"] != "same"


@pytest.mark.parametrize("ending", ["", ".tar.gz"])
def test_a_saved_task_that_then_fails_gets_one_report_beside_it(replay, data, ending):
    def save_all(out):
        options = ["--archives"] if ending else []
        saved = replay.json("capture", "--all", "--out", out, *options)["saved"]
        return [(it["path"], it["bug_report"] is not None) for it in saved]

    data.add_task("task", "init _exit=3")
    assert save_all("set") == [(f"set/task_0{ending}", False)]
    set_state(data, 3)
    assert save_all("set") == [(f"set/task_0@failed{ending}", True)]
    assert save_all("set") == []
    assert save_all("late") == [(f"late/task_0{ending}", True)]
    assert save_all("late") == []


@pytest.mark.parametrize("name", ["plain", "fail", "BREAK"])
def test_a_user_whose_name_is_one_of_our_words_does_not_damage_the_report(replay, name):
    replay.env["USER"] = name
    run_app(replay, "--env", "BREAK=fold")
    capture(replay)
    assert replayed(replay)[1]["failure"] == "same"


def test_a_batch_gives_each_report_its_own_options(replay):
    run_app(replay, "--env", "BREAK=fold")
    capture(replay, out="set/a.tar.gz")
    run_app(replay, "--", "env", "BREAK=it", out="tool-run")
    capture(replay, wu="tool-run", out="set/b")
    runs = replay.json("batch", "set", "--out", "batch", status=1)["runs"]
    assert [run["bug_report"]["failure"] for run in runs] == ["same", "none"]
    resumed = replay.raw("batch", "set", "--out", "batch").stdout
    assert "a.tar.gz: The same failure came back." in resumed
    assert "the reporter's tool was not started: env BREAK=it" in resumed


def test_a_report_and_its_replay_can_be_captured_again(replay, report):
    capture(replay, wu="report", out="copy")
    for name in ["bug-report.json", "failed-run/report.json", "failed-run/results/out"]:
        assert (replay.directory / "copy" / name).read_text() == (report / name).read_text()
    replayed(replay, "--out", "second")
    capture(replay, wu="second", out="second-report")
    recurrence = replayed(replay, wu="second-report")[1]
    assert (recurrence["failure"], recurrence["not_reproduced"]) == ("same", [])
    capture(replay, "--extra-args", "-v", out="changed")
    assert lacks(replayed(replay, wu="changed")[1], "saved with --extra-args -v")


def test_a_run_of_an_earlier_release_gives_its_options_from_its_script(replay):
    value = 'it\'s "$@" -- and\nmore'
    tool = ["env", "A=b c"]
    run_app(replay, "--env", f"BREAK={value}", "--stall-timeout", "40", "--", *tool)
    (replay.directory / "run/conditions.json").unlink()
    assert "not at the run" in capture(replay)["bug_report"]
    stored = json.loads((replay.directory / "report/bug-report.json").read_text())
    assert stored["options"] == ["--plain", "--stall-timeout=40"]
    assert stored["environment"] == [f"BREAK={value}"]
    assert stored["tool"] == tool
    assert lacks(replayed(replay)[1], "the variables that the run inherited")
    (replay.directory / "run/rerun.sh").unlink()
    capture(replay, out="bare")
    assert lacks(replayed(replay, wu="bare")[1], "the options and the tool")


def test_a_run_that_was_cut_off_is_a_report_with_no_verdict(replay):
    run_app(replay, "--env", "BREAK=fold")
    (replay.directory / "run/report.json").unlink()
    shutil.rmtree(replay.directory / "run/results")
    assert "cannot fold" in capture(replay)["bug_report"]
    report, recurrence = replayed(replay)
    assert (report["verdict"], recurrence["failure"]) == ("fail", "unknown")


@pytest.mark.parametrize(
    "name, change, message",
    [
        ("bug-report.json", lambda it: it.update(format=2), "needs a newer boinc-replay"),
        ("bug-report.json", lambda it: it.pop("environment"), '"environment" must be a list'),
        ("bug-report.json", lambda it: it.update(inherited=["A"]), "must be NAME=VALUE"),
        ("bug-report.json", lambda it: it.update(tool=["a"] * 2000), "the limit is 1000"),
        ("bug-report.json", None, "bug-report.json"),
        ("failed-run/report.json", None, "failed-run/report.json"),
        ("failed-run/report.json", lambda it: it.update(verdict="pass"), "not the report of a"),
    ],
)
def test_a_damaged_report_is_refused(replay, report, name, change, message):
    edit(report / name, change) if change else (report / name).unlink()
    with tarfile.open(replay.directory / "damaged.tar", "w") as archive:
        archive.add(report, "report")
    refusal = replay.run("--wu", "damaged.tar")
    assert refusal["verdict"] == "error"
    assert refusal["summary"].startswith("in damaged.tar: ")
    assert message in refusal["summary"]


def test_the_frozen_report_still_replays(replay):
    recurrence = replayed(replay, wu=ROOT / "tests/frozen/bug-report-1/report")[1]
    assert recurrence["failure"] == "same"
    assert "POCL_BREAK=build" in recurrence["applied"]
    assert lacks(recurrence, "the reporter's tool was not started: env")


def test_the_frozen_failed_run_is_still_captured_with_its_conditions(replay):
    text = capture(replay, wu=ROOT / "tests/frozen/bug-report-1/run")["bug_report"]
    assert "Variables: POCL_BREAK=build" in text
    assert replayed(replay)[1]["failure"] == "same"


def test_a_driver_that_was_chosen_by_its_path_is_found_by_its_name(replay):
    del replay.env["OCL_ICD_VENDORS"]
    icd = replay.directory / "mine.icd"
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", icd)
    run_app(replay, "--env", "BREAK=fold", "--opencl-driver", "mine.icd")
    assert "OpenCL: Portable Computing Language" in capture(replay)["bug_report"]
    assert replayed(replay)[1]["applied"][-1] == str(icd)
    icd.unlink()
    report, recurrence = replayed(replay)
    assert report["opencl_driver"]["given"] == "Portable Computing Language"
    assert lacks(recurrence, "this host's driver of that name was used")


def test_a_failed_build_is_saved_and_told_from_a_failed_call(replay):
    del replay.env["OCL_ICD_VENDORS"]
    replay.run(*opencl_task(replay, "@bad-build exit=1"), "--out", "run")
    assert "Note:" not in capture(replay)["bug_report"]
    log = (replay.directory / "report/failed-run/opencl/002.log").read_text()
    assert "undeclared identifier" in log
    assert replayed(replay)[1]["failure"] == "same"
    other = replayed(replay, "--cmdline", "gpu-open gpu-err exit=1")[1]
    assert other["failure"] == "different"


def test_a_variable_that_names_a_file_to_write_is_not_applied(replay):
    log = replay.directory / "log.txt"
    replay.env["OCLGRIND_LOG"] = str(log)
    run_app(replay, body='echo lost >"${OCLGRIND_LOG:-/dev/null}"; exit 3')
    capture(replay)
    del replay.env["OCLGRIND_LOG"]
    log.write_text("mine")
    assert lacks(replayed(replay)[1], "OCLGRIND_LOG")
    assert log.read_text() == "mine"


def test_bisect_can_blame_one_of_the_report_s_variables(replay, report):
    assert replay.json("bisect", "--wu", "report")["culprit"] == ["BREAK=fold"]


def test_a_password_in_an_inherited_variable_is_not_kept(replay):
    replay.env["OMP_SERVER"] = "http://bob:hunter33pw@host.invalid/"
    run = run_app(replay, "--env", "BREAK=fold").directory
    assert "OMP_SERVER" in (run / "conditions.json").read_text()
    assert b"hunter33pw" not in everything_in(run)
