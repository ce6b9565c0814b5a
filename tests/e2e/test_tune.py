"""`tune` finds the best setting, and recommends nothing that it has not proved."""
import fcntl
import json
import os
import pty
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from boinc_files import work_unit
from harness import ROOT, Harness, script, side_by_side, wait_until
from test_gpu_use import two_cards, with_own_devices  # noqa: F401
from tune_rig import FASTER, QUICK, TUNABLE, bare, of_client, row_of, setting, variants, warns
from tune_rig import GPU, journal_of, task_of_script

WRONG = "--speed 6 --fault wrong"


def test_the_best_setting_is_found_and_a_faster_wrong_one_exposed(replay):
    shared = f"--api no --steps 2 --host 0.3 --card 0.3 --thrash 2 --queue {replay.directory}/card"
    options = [*bare(shared, "1,2,4"), *variants("--speed 2", WRONG), "--html", "page.html"]
    report = replay.json("tune", *options)
    assert setting(report["best"]) == ("--speed 2", 2)
    assert report["best"]["speedup"] > 2
    assert row_of(report, "--speed 2", 2)["results_match"] is True
    wrong = row_of(report, WRONG)
    assert (wrong["results_match"], wrong["status"]) == (False, "wrong")
    assert (Path(wrong["run_directory"]) / "results/out").read_text() == "43\n"
    assert row_of(report, "")["as_it_stands"]
    assert "<gpu_usage>0.5</gpu_usage>" in Path(report["app_config"]).read_text()
    page = (replay.directory / "page.html").read_text()
    assert page.count("<rect") == 2 * len(report["rows"])
    assert "2 tasks at once with --speed 2 (best)" in page


def test_twenty_searches_where_nothing_matters_claim_no_gain(tmp_path):
    def search(number):
        time.sleep(number / 10)  # In step, their starts would hold up the tests beside this one.
        (tmp_path / str(number)).mkdir()
        options = [*bare("--api no --steps 1 --card 2"), *variants("--host 0", "--speed 1")]
        report = Harness(tmp_path / str(number)).json("tune", *options)
        return setting(report["best"]), report["best"]["speedup"], len(report["rows"])

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(search, range(20))) == [(("", 1), 1, 3)] * 20


def test_a_setting_that_hangs_or_crashes_is_a_row(replay):
    options = variants("--fault hang", "--fault crash", FASTER)
    report = replay.json("tune", *bare(), *options, "--stall-timeout", "4")
    assert row_of(report, "--fault hang")["status"] == "hang"
    assert row_of(report, "--fault crash")["cause"] == "crash"
    assert setting(report["best"]) == (FASTER, 1)


def test_arguments_that_crashed_once_do_not_win_with_more_tasks(replay):
    once = f"[ -z $1 ] || ! mkdir {replay.directory}/crashed 2>&- || kill -SEGV $$"
    app = script(replay.directory / "app", f"{once}; sleep ${{1:-0.9}}; echo 1 >out")
    task = ["--app", app, "--plain", "--cmdline", "", "--output", "out", "--tasks-per-gpu", "1,2"]
    report = replay.json("tune", *task, *variants("0.3"))
    assert report["best"]["variant"] == ""
    assert "since 1 task with 0.3 failed" in report["left_out"][0]["remark"]


def test_results_that_go_wrong_only_beside_other_copies_rule_those_loads_out(replay):
    shared = f"{QUICK} --host 0.3 --fault wrong-in-company --queue {replay.directory}/card"
    report = replay.json("tune", *bare(shared, "1,2,3"), *variants(FASTER))
    assert row_of(report, "", 2)["results_match"] is False
    assert setting(report["best"]) == (FASTER, 1)
    assert "not trusted" in report["left_out"][0]["remark"]


def test_results_that_vary_by_themselves_blame_no_setting(replay):
    report = replay.json("tune", *bare(f"{QUICK} --fault varying"), *variants(FASTER), status=125)
    assert (report["best"], report["app_config"]) == (None, None)
    assert [row["results_match"] for row in report["rows"]] == [None]
    assert "--rule" in report["summary"]


@pytest.mark.parametrize("body", ["", ": >out"])
def test_nothing_is_recommended_without_a_result_to_compare(replay, body):
    app = script(replay.directory / "app", f"sleep ${{1:-0.6}}\n{body}")
    task = ["--app", app, "--plain", "--cmdline", "", "--tasks-per-gpu", "1"]
    output = ["--output", "out"] if body else []
    report = replay.json("tune", *task, *output, *variants("0.2"), status=125)
    assert (report["best"], report["cause"]) == (None, "no-evidence")


@pytest.mark.parametrize("result, is_short", [("echo no factors", True), ("seq 100", False)])
def test_a_variant_that_wins_on_a_result_of_a_few_words_gets_a_warning(replay, result, is_short):
    task = task_of_script(replay, f"sleep ${{1:-0.9}}; {result} >out")
    report = replay.json("tune", *task, *variants("0.3"))
    assert report["has_gain"]
    assert warns(report, "skips work") == is_short
    assert warns(report, '"no factors"') == is_short


def test_a_task_must_give_its_expected_results_as_it_stands(replay):
    unit = work_unit(replay.directory / "unit", QUICK, expected="41\n", program=TUNABLE)
    report = replay.json("tune", "--wu", unit, "--plain", status=1)
    assert (report["best"], report["cause"]) == (None, "result-differs")


def test_another_build_can_win_and_a_cold_first_run_is_not_held_against_it(replay):
    slow = script(replay.directory / "slow", "sleep 0.9; echo 1 >out")
    cache = replay.directory / "cache"
    fast = script(
        replay.directory / "fast", f"mkdir {cache} 2>&- && sleep 2; sleep 0.3; echo 1 >out"
    )
    task = ["--plain", "--cmdline", "", "--output", "out", "--tasks-per-gpu", "1"]
    report = replay.json("tune", "--app", slow, "--app", fast, *task)
    assert (report["best"]["variant"], report["best"]["app"]) == (str(fast), str(fast))
    assert warns(report, "app_info.xml")
    assert not report["steps"]


def test_a_disturbed_second_trial_does_not_undo_a_fast_first_one(replay):
    """A trial is one run of an app that takes over a second."""
    runs = replay.directory / "runs"
    count = f"[ -z $1 ] || echo >>{runs}; [ -z $1 ] || [ $(wc -l <{runs}) != 2 ] || sleep 3"
    task = task_of_script(replay, f"{count}; sleep ${{1:-3}}; echo 1 >out")
    report = replay.json("tune", *task, *variants("1.05"))
    assert report["best"]["variant"] == "1.05"


def test_a_profile_lists_the_options_to_try(replay):
    profile = {"format": 1, "name": "science", "apps": "science"}
    profile["tunable"] = [{"option": "--speed", "values": ["1", "6"]}]
    (replay.directory / "own.json").write_text(json.dumps(profile))
    replay.env["BOINC_REPLAY_PROFILES"] = str(replay.directory)
    version = "<cmdline>--speed 1 --host 0</cmdline>"
    _, task = of_client(replay, version=version, arguments="--api no --steps 1 --card 1.8")
    report = replay.json("tune", *task, "--tasks-per-gpu", "1")
    assert {row["cmdline"] for row in report["rows"]} == {
        "--speed 1 --host 0",
        "--host 0 --speed 6",
    }
    assert "<cmdline>--host 0 --speed 6</cmdline>" in Path(report["app_config"]).read_text()


def test_a_cpu_app_is_tried_with_tasks_against_threads(replay):
    processors = sorted(os.sched_getaffinity(0))[:2]
    if len(processors) < 2:
        pytest.skip("it needs two processors")
    replay.prefix = ["taskset", "-c", ",".join(map(str, processors))]
    version = "<cmdline>--nthreads 1</cmdline><plan_class>mt</plan_class>"
    _, task = of_client(replay, version=version, arguments="--api no --steps 1 --card 0 --host 1.6")
    report = replay.json("tune", *task)
    assert row_of(report, "", 2)["as_it_stands"]
    assert (report["best"]["tasks_per_gpu"], report["best"]["threads"]) == (1, 2)
    written = Path(report["app_config"]).read_text()
    assert "<avg_ncpus>2</avg_ncpus>" in written
    assert "<cmdline>--nthreads 2</cmdline>" in written


def test_the_cards_memory_bounds_the_search_and_its_energy_is_an_aim(two_cards):  # noqa: F811
    body = 'exec 3</dev/nvidiactl; echo "1 $$ 90" >$FAKE_NVIDIA; sleep ${1:-4}; : >$FAKE_NVIDIA'
    app = script(two_cards.directory / "app", f"{body}; echo 1 >out")
    two_cards.env["FAKE_NVIDIA_MEMORY"] = "60"
    task = ["--app", app, "--plain", "--cmdline", "", "--output", "out", "--gpu-type", "NVIDIA"]
    options = ["--tasks-per-gpu", "2", *variants("2"), "--aim", "energy"]
    report = two_cards.json("tune", *task, *options)
    assert setting(report["best"]) == ("2", 1)
    row = row_of(report, "2")
    assert row["joules_per_task"] * row["tasks_per_hour"] / 3600 == pytest.approx(300, rel=0.01)
    assert "120 % of the card's memory" in report["left_out"][0]["remark"]


def test_the_hosts_memory_bounds_the_search(replay):
    with_own_devices(replay, 'mount --bind "$1/meminfo" /proc/meminfo && shift && exec "$@"')
    (replay.directory / "dev/meminfo").write_text("MemTotal: 512000 kB\nMemAvailable: 256000 kB\n")
    report = replay.json("tune", *bare("--api no --steps 1 --card 2 --megabytes 100", "3"))
    assert [setting(row) for row in report["rows"]] == [("", 1)]
    assert "of memory, and the host has" in report["left_out"][0]["remark"]


def test_energy_cannot_be_the_aim_where_it_is_unknown(replay):
    assert "NVIDIA" in replay.json("tune", *bare(), "--aim", "energy", status=2)["summary"]


def test_windows_of_progress(tmp_path):
    def long_task(steps):
        task = ["--app", TUNABLE, "--output", "out", "--tasks-per-gpu", "1", "--window", "2"]
        return [*task, "--cmdline", f"--steps {steps} --card 0.02"]

    def the_winner_runs_to_its_end_and_a_wrong_one_gives_way(replay):
        wrong = "--speed 3.5 --fault wrong"
        report = replay.json("tune", *long_task(700), *variants("--speed 2", wrong))
        assert report["window"] == 2
        assert setting(report["best"]) == ("--speed 2", 1)
        assert row_of(report, wrong)["results_match"] is False
        best = row_of(report, "--speed 2")
        assert best["results_match"] is True
        assert row_of(report, "")["results_match"] is True
        assert best["tasks_per_hour"] == pytest.approx(best["whole_tasks_per_hour"], rel=0.25)

    def a_gain_that_does_not_last_is_none(replay):
        early = "--speed 2 --late-speed 0.25"
        report = replay.json("tune", *long_task(1000), *variants(early))
        assert not report["has_gain"]
        assert "did not last" in row_of(report, early)["remark"]

    def a_crash_that_the_task_then_shows_as_it_stands_blames_no_setting(replay):
        """The card breaks for good when the winner's run to the end, the second of all, is over."""
        ends = replay.directory / "ends"
        body = f'{TUNABLE} "$@" && echo >>{ends} && [ $(wc -l <{ends}) = 1 ] || kill -SEGV $$'
        task = [*long_task(600)[2:], "--app", script(replay.directory / "app", body)]
        report = replay.json("tune", *task, *variants("--speed 2"), status=1)
        assert "does not pass as it stands" in report["summary"]

    checks = [
        a_crash_that_the_task_then_shows_as_it_stands_blames_no_setting,
        the_winner_runs_to_its_end_and_a_wrong_one_gives_way,
        a_gain_that_does_not_last_is_none,
    ]
    side_by_side(tmp_path, checks)


def test_an_interrupted_search_recommends_nothing_and_resumes(replay):
    options = [*bare(), *variants(FASTER), "--out", "out"]
    journal = replay.directory / "out/journal.jsonl"
    process = replay.start("tune", "--json", *options)
    wait_until(lambda: journal.exists() and len(journal.read_text().splitlines()) > 2)
    process.send_signal(signal.SIGINT)
    done = replay.finish(process)
    assert (done.returncode, json.loads(done.stdout)["best"]) == (130, None)
    assert not (replay.directory / "out/app_config.xml").exists()
    before = journal_of(journal.parent)
    report = replay.json("tune", *options)
    assert setting(report["best"]) == (FASTER, 1)
    assert journal_of(journal.parent)[: len(before)] == before


def test_times_from_a_busier_host_give_no_gain(replay):
    pace = replay.directory / "pace"
    task = task_of_script(replay, f"sleep $(cat {pace}); echo 1 >out")
    pace.write_text("2.5")
    replay.json("tune", *task, "--out", "out")
    pace.write_text("1.2")
    report = replay.json("tune", *task, "--out", "out", *variants("-idle"))
    assert row_of(report, "")["tasks_per_hour"] > 3600 / 2.5
    assert report["best"]["speedup"] < 1.5
    assert (replay.directory / "out/app_config.xml.earlier").exists()


@pytest.mark.parametrize("is_resumed", [False, True])
def test_results_that_change_with_the_time_blame_no_setting(replay, is_resumed):
    """A trial from before must not take the place of the control."""
    day = replay.directory / "day"
    day.write_text("Monday")
    body = f'sleep ${{1:-1.2}}; [ "$1" != 0.5 ] || echo Tuesday >{day}; cp {day} out'
    task = [*task_of_script(replay, body), "--out", "out"]
    if is_resumed:
        replay.json("tune", *task, *variants("0.3"))
    report = replay.json("tune", *task, *variants("0.5"), status=125)
    assert {row["results_match"] for row in report["rows"]} == {None}


def test_one_odd_result_of_several_tasks_does_not_blame_their_number(replay):
    count = replay.directory / "count"
    second = f"[ $(wc -l <{count}) -gt 1 ] && mkdir {count}.odd 2>&-"
    body = f"sleep 0.5; echo >>{count}; {second}; echo $? >out"
    (replay.directory / "mine.xml").write_text(
        "<app_config><app><name>app</name><gpu_versions><gpu_usage>0.5</gpu_usage>"
        "<cpu_usage>1</cpu_usage></gpu_versions></app></app_config>"
    )
    options = ["--gpu-type", "NVIDIA", "--app-config", "mine.xml"]
    report = replay.json("tune", *task_of_script(replay, body), *options, status=125)
    assert "may or may not be the cause" in report["summary"]


def test_a_file_in_the_way_of_the_reference_is_kept(replay):
    task = [*task_of_script(replay, "sleep 0.5; echo 1 >out"), "--out", "out"]
    replay.json("tune", *task)
    (reference,) = replay.directory.glob("out/reference-*")
    (reference / "notes.txt").write_text("mine")
    journal = reference.parent / "journal.jsonl"
    journal.write_text(journal.read_text().splitlines(True)[0])
    replay.json("tune", *task)
    assert Path(f"{reference}.earlier/notes.txt").read_text() == "mine"


def test_trials_with_another_driver_are_made_again(replay):
    options = [*bare(), "--out", "out"]
    replay.json("tune", *options)
    assert warns(replay.json("tune", *options), "from before")
    replay.env["OCL_ICD_VENDORS"] = f"{replay.directory}/"
    assert not warns(replay.json("tune", *options), "from before")


def test_a_user_whose_present_tasks_go_wrong_together_is_told_so(replay):
    shared = f"{QUICK} --fault wrong-in-company --queue {replay.directory}/card"
    _, task = of_client(replay, version=GPU.replace(">1<", ">0.5<"), arguments=shared)
    assert "Go back to one" in replay.json("tune", *task, status=1)["summary"]


def test_a_changed_program_is_measured_again(replay):
    app = script(replay.directory / "app", "sleep 0.5; echo 1 >out")
    options = ["--app", app, "--plain", "--cmdline", "", "--output", "out", "--out", "out"]
    replay.json("tune", *options, "--tasks-per-gpu", "1")
    assert warns(replay.json("tune", *options, "--tasks-per-gpu", "1"), "from before")
    script(app, "exit 7")
    assert replay.json("tune", *options, status=1)["cause"] == "exit-status"
    assert not (replay.directory / "out/app_config.xml").exists()


def test_a_released_journal_opens(replay):
    out = shutil.copytree(ROOT / "tests/frozen/tune-1", replay.directory / "out")
    released = journal_of(out)
    earlier = json.loads((out / "tune.json").read_text())
    script(replay.directory / "app", "sleep 0.5; echo 1 >out")
    identity = released[0]["tune"]
    report = replay.json("tune", *identity, "--tasks-per-gpu", "1", "--out", "out")
    assert journal_of(out)[: len(released)] == released
    assert set(earlier) <= set(report)
    assert set(earlier["rows"][0]) <= set(report["rows"][0])


def test_a_live_client_and_an_mps_daemon_are_reported(replay):
    data, task = of_client(replay)
    init_data = "<app_init_data><gpu_type>NVIDIA</gpu_type><gpu_device_num>0</gpu_device_num>"
    slot = data.begin("other", {"init_data.xml": f"{init_data}</app_init_data>"})
    daemon = script(replay.directory / "nvidia-cuda-mps-control", "while sleep 1; do :; done")
    with open(slot / "boinc_lockfile", "w") as lock, replay.unrelated_process(daemon):
        fcntl.lockf(lock, fcntl.LOCK_EX)
        report = replay.json("tune", *task, "--tasks-per-gpu", "1")
    assert warns(report, "live BOINC client")
    assert report["mps"]


def test_a_terminal_shows_the_time_left(replay):
    ours, theirs = pty.openpty()
    replay.finish(replay.start("tune", *bare(), stderr=theirs))
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert " left: 1 task" in shown


@pytest.mark.parametrize(
    "words, message",
    [
        (["--tasks-per-gpu", "0"], "counts from 1"),
        (["--tasks-per-gpu", "33"], "at most 32"),
        (["--aim", "glory"], "speed, energy or cpu"),
        (["--variant", "&" * 60], "255 bytes"),
        (["--sporadic"], "sporadic"),
        (["--", "strace"], "no tool"),
        (["--sweep", *variants(*map(str, range(200)))], "at most 200"),
    ],
)
def test_what_cannot_be_tuned_is_refused_before_any_run(replay, words, message):
    assert message in replay.json("tune", *bare(), *words, status=2)["summary"]
    assert not list(replay.directory.glob("replays/*"))
