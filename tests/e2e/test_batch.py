"""These tests cover how batch schedules, retries, resumes, shards and benchmarks its runs."""
import hashlib
import json
import os
import random
import shutil
import signal
import subprocess
import time

import pytest
from boinc_files import work_unit
from harness import BIN, GOOD, MISBEHAVE, ROOT, need, script, tree, wait_until

PLAIN = "write=out:result"
TIMED = "init clock sleep=1 clock write=out:x finish=0"


def units(replay, count, actions=GOOD, folder="set", **parts):
    return [
        work_unit(replay.directory / folder / f"wu{n:03}", actions, **parts) for n in range(count)
    ]


def causes(batch):
    return {run["work_unit"]: run["cause"] for run in batch["runs"]}


def gpu(count):
    return f"<coproc><type>NVIDIA</type><count>{count}</count></coproc>"


def working_times(batch):
    """Gives the times of each app's two `clock` actions, its device and its work unit."""
    for run in batch["runs"]:
        slot = ROOT / run["run_directory"] / "data/slots/0"
        start, end = (
            float(line[6:]) for line in (slot / "stderr.txt").read_text().splitlines()[:2]
        )
        device = (slot / "init_data.xml").read_text().split("<gpu_device_num>")[1].split("<")[0]
        yield start, end, int(device), run["work_unit"]


def overlapping(times):
    """Gives, for each app, all the apps that were working when it started."""
    times = list(times)
    return [[other for other in times if other[0] <= one[0] < other[1]] for one in times]


def test_no_bad_work_unit_stops_the_rest(replay):
    folder = replay.directory / "set"
    work_unit(folder / "a-crash", "init raise=11")
    work_unit(folder / "b-hang", "init spin")
    work_unit(folder / "c-differs", GOOD, "another\n")
    (work_unit(folder / "d-broken", GOOD) / "task.xml").write_text("<replay_task><form")
    (work_unit(folder / "e-undescribed", GOOD) / "task.xml").unlink()
    (folder / "f-cut.tar.gz").write_bytes(b"\x1f\x8b\x08")
    (folder / "g-gone").symlink_to("nowhere")
    work_unit(folder / "h-late-crash", "init at-exit=raise=11 write=out:x finish=0")
    work_unit(folder / "sub/z good", GOOD, "result\n")
    (folder / "sub/loop").symlink_to("..")
    (folder / "README").write_text("not a work unit")
    before = tree(folder / "sub/z good")
    batch = replay.json(
        "batch", "set", "set/c-differs", "--stall-timeout", "2", "--out", "out", status=1
    )
    assert causes(batch) == {
        "a-crash": "crash",
        "b-hang": "hang",
        "c-differs": "result-differs",
        "d-broken": "bad-input",
        "e-undescribed": "bad-input",
        "f-cut.tar.gz": "bad-input",
        "g-gone": "bad-input",
        "h-late-crash": "crash-at-exit",
        "sub/z good": "ok",
    }
    assert (batch["passed"], batch["failed"]) == (1, 8)
    assert tree(folder / "sub/z good") == before
    assert batch == json.loads((replay.directory / "out/report.json").read_text())
    assert os.listdir(batch["runs"][-1]["run_directory"]) == ["report.json"]
    assert replay.shell(f"{batch['runs'][2]['run_directory']}/rerun.sh").returncode == 1


def test_a_worker_that_is_killed_fails_only_its_own_task(replay):
    work_unit(replay.directory / "set/a", "init work")
    work_unit(replay.directory / "set/b", GOOD)
    process = replay.start("batch", "set", "--json")
    guardian = replay.pid_of("replay-guardian")
    os.kill(int((ROOT / f"/proc/{guardian}/stat").read_text().split()[3]), signal.SIGKILL)
    assert causes(json.loads(replay.finish(process).stdout)) == {"a": "system-error", "b": "ok"}


def test_nothing_to_run_is_no_pass(replay):
    (replay.directory / "set").mkdir()
    assert replay.run("set", command="batch")["cause"] == "missing-input"


def test_bless_records_results_of_folders_and_archives(replay):
    units(replay, 1, "init write=out:first finish=0", expected="old\n")
    work_unit(replay.directory / "set/bad", "init write=out:x finish=1")
    replay.json("capture", "--wu", "set/wu000", "--out", "set/packed.tar.gz")
    assert replay.json("batch", "set", "--bless", status=1)["passed"] == 2
    assert not (replay.directory / "set/bad/expected").exists()
    shutil.rmtree(replay.directory / "set/bad")
    assert all(run["comparisons"][0]["match"] for run in replay.json("batch", "set")["runs"])
    changed = replay.json("batch", "set", "--cmdline", GOOD, status=1)
    assert set(causes(changed).values()) == {"result-differs"}


def test_a_pass_on_retry_is_flaky(replay):
    mark = replay.directory / "mark"
    work_unit(replay.directory / "set/flaky", f"init once={mark}:raise=11 write=out:x finish=0")
    work_unit(replay.directory / "set/never", "init raise=11")
    batch = replay.json("batch", "set", "--retries", "2", "--out", "out", status=1)
    assert [(run["flaky"], run["attempts"]) for run in batch["runs"]] == [(True, 2), (False, 3)]
    assert (batch["flaky"], len(os.listdir(replay.directory / "out/runs"))) == (1, 5)


def test_a_batch_under_a_tool_keeps_its_reports(replay):
    units(replay, 2)
    batch = replay.json("batch", "set", "--", need("strace"), "-f")
    assert all("exit_group" in open(run["tool"]["reports"][0]).read() for run in batch["runs"])


def test_tasks_get_the_processors_and_gpus_that_they_need(replay):
    units(replay, 5, TIMED, "set/half", version=gpu(0.5))
    units(replay, 2, TIMED, "set/whole", version=gpu(1))
    units(replay, 1, TIMED, "set/pair", version=gpu(2))
    units(replay, 1, TIMED, "set/wide", version="<avg_ncpus>9</avg_ncpus>")
    units(replay, 1, TIMED, "set/x-too-many", version=gpu(3))
    batch = replay.json("batch", "set", "-j4", "--devices", "3,5", "--keep", status=1)
    assert batch["runs"].pop()["cause"] == "cannot-start"
    assert batch["passed"] == 9
    groups = overlapping(working_times(batch))
    shares = {"half": 0.5, "whole": 1, "pair": 1, "wide": 0}
    for group in groups:
        kinds = [name.split("/")[0] for *_, name in group]
        assert len(group) == 1 or not {"wide", "pair"} & set(kinds)
        for device in (3, 5):
            assert sum(shares[kind] for kind, one in zip(kinds, group) if one[2] == device) <= 1
    assert max(map(len, groups)) in (3, 4)
    assert {one[2] for group in groups for one in group} == {-1, 3, 5}


@pytest.mark.parametrize(
    "options, parts, overlaps",
    [
        ([], {}, True),
        (["--no-overlap"], {}, False),
        (["--repeat", "1", "--warmup", "0"], {}, False),
        ([], {"workunit": "<rsc_memory_bound>1e15</rsc_memory_bound>"}, False),
    ],
)
def test_the_next_task_starts_while_one_sleeps(replay, options, parts, overlaps):
    units(replay, 3, "init clock clock at-exit=clock write=out:x finish=0", **parts)
    logs = [
        (ROOT / run["run_directory"] / "results/stderr.txt").read_text().splitlines()
        for run in replay.json("batch", "set", "--keep", *options)["runs"]
    ]
    started_early = [
        float(later[0][6:]) < float(earlier[-1][6:]) for earlier, later in zip(logs, logs[1:])
    ]
    assert any(started_early) == overlaps


def test_a_large_input_is_copied_once_and_a_damaged_copy_is_still_found(replay):
    content = os.urandom(2_000_000)
    described = (
        f"<file><name>input</name><md5_cksum>{hashlib.md5(content).hexdigest()}</md5_cksum></file>"
    )
    for unit in units(replay, 4, "copy=in:out", top=described):
        (unit / "files/input").write_bytes(
            content[:-1] + b"!?"[content[-1] == 33 :][:1] if unit.name == "wu002" else content
        )
    task = ["set", "--keep", "--standalone", "--cmdline", "init copy=in:out finish=0"]
    batch = replay.json("batch", *task, "--out", "out", status=1)
    assert list(causes(batch).values()) == ["ok", "ok", "input-mismatch", "ok"]
    copies = list(replay.directory.glob("out/runs/*/data/projects/*/input"))
    assert len(copies) == 3
    assert len({copy.stat().st_ino for copy in copies}) == 1
    assert copies[0].stat().st_ino != (replay.directory / "set/wu000/files/input").stat().st_ino
    assert sorted(os.listdir(replay.directory / "out")) == [
        ".boinc-replay",
        "journal.jsonl",
        "report.json",
        "runs",
    ]


def test_an_app_that_writes_to_a_shared_input_spoils_no_other_run(replay):
    source = replay.directory / "large"
    source.write_text("x" * 2_000_000)
    work_unit(
        replay.directory / "set/reader", "init sleep=1 copy=in:out finish=0", source.read_text()
    )
    work_unit(replay.directory / "set/writer", "init write=in:more write=out:x finish=0")
    batch = replay.json("batch", "set", "-j", "2", "--input", f"in={source}")
    assert batch["passed"] == 2
    assert source.stat().st_size == 2_000_000


@pytest.mark.parametrize("seed", range(3))
def test_a_batch_that_is_killed_again_and_again_loses_and_doubles_nothing(replay, seed):
    rng = random.Random(seed)
    units(replay, 60, PLAIN, expected="result\n")
    (replay.directory / "set/wu017/expected/out").write_text("other\n")
    command = ["batch", "set", "--plain", "-j", "3", "--out", "out"]
    for _ in range(6):
        process = replay.start(*command)
        time.sleep(rng.uniform(0, 0.25))
        process.send_signal(rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
        process.communicate()
    wait_until(lambda: not replay.processes())
    batch = replay.json(*command, status=1)
    assert [run["work_unit"] for run in batch["runs"]] == [f"wu{n:03}" for n in range(60)]
    assert (batch["passed"], batch["failed"]) == (59, 1)
    assert len((replay.directory / "out/journal.jsonl").read_text().splitlines()) == 61
    assert len(os.listdir(replay.directory / "out/runs")) == 60


def test_ctrl_c_keeps_what_is_done_and_a_second_batch_is_refused(replay):
    work_unit(replay.directory / "set/a", PLAIN)
    work_unit(replay.directory / "set/b", f"once={replay.directory}/mark:sleep {PLAIN}")
    command = ["set", "--plain", "--out", "out"]
    process = replay.start("batch", *command, "--junit", "junit.xml")
    wait_until((replay.directory / "mark").exists)
    assert (
        "another batch is running" in replay.shell(BIN / "boinc-replay", "batch", *command).stderr
    )
    process.send_signal(signal.SIGINT)
    done = replay.finish(process)
    assert done.returncode == 130
    assert "1 passed, 0 failed, 1 not run" in done.stdout
    assert 'errors="1"' in (replay.directory / "junit.xml").read_text()
    assert "Resuming with 1 of 2" in replay.raw("batch", *command).stderr


def test_an_earlier_pass_counts_only_while_it_still_holds(replay):
    app = shutil.copy(MISBEHAVE, replay.directory / "app")
    first, second, third = units(replay, 3, PLAIN, expected="result\n")
    (third / "expected/out").write_text("other\n")
    command = ["set", "--plain", "--app", app, "--out", "out"]

    def rerun(*options, status=1):
        done = replay.raw("batch", *command, *options)
        assert done.returncode == status
        return [
            line.split()[1][:-1] for line in done.stderr.splitlines() if line.startswith("[")
        ], done

    assert len(rerun()[0]) == 3
    assert "nothing was left to run" in rerun()[1].stdout
    assert rerun("--only-failed")[0] == ["wu002"]
    (second / "files/input").write_text("changed")
    assert rerun()[0] == ["wu001"]
    assert "other options" in rerun("--env", "A=1", status=2)[1].stderr
    with open(app, "ab") as file:
        file.write(b"rebuilt")
    assert "the program has changed" in rerun(status=2)[1].stderr
    shutil.rmtree(third)
    assert "from an earlier build" in rerun("--only-failed", status=0)[1].stdout


def test_a_full_disk_gives_a_clear_error_and_blames_no_task(replay):
    units(replay, 80, PLAIN)
    (replay.directory / "disk").mkdir()
    flags = ["--mount"] if os.geteuid() == 0 else ["--mount", "--map-root-user"]
    batch = f'"{replay.program}" batch set --plain --keep --out disk/out'
    done = replay.shell(
        *("unshare", *flags, "sh", "-c"),
        f"mount -t tmpfs -o size=1m none disk; {batch}; echo $?; mount -o "
        f"remount,size=50m disk; {batch}",
    )
    assert "is full" in done.stderr or "No space left on device" in done.stderr
    assert done.stdout.startswith("125\n")
    assert "PASS: 80 passed, 0 failed" in done.stdout


def test_shards_are_stable_and_merge_names_what_is_missing(replay):
    units(replay, 12, PLAIN)

    def shard(number, folder="set", out=None):
        command = [folder, "--plain", "--shard", f"{number}/3", "--out", out or f"shards/{number}"]
        return list(causes(replay.json("batch", *command)))

    parts = [shard(number) for number in (1, 2, 3)]
    assert parts[0] == ["wu002", "wu003", "wu007", "wu008"]  # No release may change this split.
    merged = replay.json("merge", "shards")
    assert list(causes(merged)) == sorted(sum(parts, []))
    assert merged["passed"] == 12
    assert replay.json("merge", "shards/1", "shards/3", status=125)["missing"] == [
        "shard 2/3 is missing"
    ]
    assert "both shard 1" in replay.run("shards", "shards/1", command="merge")["summary"]
    shutil.copytree(replay.directory / "set", replay.directory / "moved", symlinks=True)
    work_unit(replay.directory / "moved/added", PLAIN)
    assert set(shard(2, "moved", "other")) - {"added"} == set(parts[1])
    assert "not shards of one batch" in replay.run("shards/1", "other", command="merge")["summary"]
    journal = replay.directory / "shards/3/journal.jsonl"
    journal.write_text(journal.read_text()[:-20])
    assert "3/3 is unfinished" in replay.json("merge", "shards", status=125)["missing"][0]


def test_a_benchmark_interleaves_variants_and_says_whether_results_match(replay):
    units(replay, 1, PLAIN)
    variants = ["--variant", "sleep=0.6", "--variant", "sleep=0.1", "--variant", "write=out:more"]
    done = replay.raw("batch", "set", "--plain", *variants, "--repeat", "3", "--out", "out")
    order = [line.split("[")[2].split("]")[0][-3:] for line in done.stderr.splitlines()]
    assert order == "0.6 0.1 ore 0.1 ore 0.6 ore 0.6 0.1 0.6 0.1 ore".split()
    assert done.returncode == 1
    assert "DIFFER" in done.stdout
    slow, fast, wrong = json.loads((replay.directory / "out/benchmark.json").read_text())["rows"]
    assert [row["results_match"] for row in (slow, fast, wrong)] == [True, True, False]
    assert (slow["runs"], slow["speedup"]) == (3, 1)
    assert slow["work"]["min"] >= 0.6
    assert fast["speedup"] == pytest.approx(slow["work"]["mean"] / fast["work"]["mean"], rel=1e-4)
    assert fast["speedup_deviation"] > 0
    assert fast["peak_memory_bytes"] > 1e6
    assert fast["joules"]["median"] is None


def test_a_variant_is_never_timed_against_another_work_unit(replay):
    units(replay, 2, PLAIN)
    variants = ["--variant", "sleep=0.1", "--variant", "sleep=0.2", "--repeat", "1"]
    replay.json("batch", "set", "--plain", *variants, "--out", "out")
    journal = replay.directory / "out/journal.jsonl"
    header, *runs = journal.read_text().splitlines(keepends=True)
    kept = [run for run in runs if "wu001" not in run or "sleep=0.2" in run]
    journal.write_text(header + "".join(kept))
    rows = replay.json("merge", "out", status=125)["benchmark"]["rows"]
    assert [(row["work_unit"], row["speedup"] is None) for row in rows] == [
        ("wu000", False),
        ("wu000", False),
        ("wu001", True),
    ]


def test_a_slowdown_against_the_baseline_fails(replay):
    units(replay, 1, "")
    builds = {
        name: script(replay.directory / name, f"sleep {pause}; echo x > out")
        for name, pause in (("old", 0.05), ("new", 2))
    }
    task = ["set", "--plain", "--repeat", "1", "--warmup", "0"]
    replay.json("batch", *task, "--app", builds["old"], "--out", "old-run")
    batch = replay.json(
        "batch",
        *task,
        "--app",
        builds["new"],
        "--baseline",
        "old-run",
        "--max-slowdown",
        "5%",
        "--out",
        "new-run",
        status=1,
    )
    assert batch["failed"] == 0
    assert "slower than the baseline" in batch["benchmark"]["regressions"][0]
    against_new = [
        "--app",
        builds["old"],
        "--baseline",
        "new-run/report.json",
        "--max-slowdown",
        "0",
    ]
    assert replay.json("batch", *task, *against_new)["benchmark"]["rows"][0]["slowdown"] < 0
    work_unit(replay.directory / "set/unknown", "")
    assert (
        "cannot be checked"
        in replay.json("batch", *task, *against_new, status=1)["benchmark"]["regressions"][0]
    )


def test_a_benchmark_leaves_out_the_sleep_and_warns_of_a_live_client(replay):
    units(replay, 1, version=gpu(1))
    live = replay.json("prepare", "--app", MISBEHAVE, "--cmdline", "", "--device", "0")
    (replay.directory / "boinc/slots").symlink_to(ROOT / live["directory"] / "..")
    task = ["set", "--repeat", "1", "--warmup", "0"]
    assert replay.json("batch", *task)["warnings"] == []
    with subprocess.Popen([MISBEHAVE, "init", "log=up", "sleep"], cwd=live["directory"]) as app:
        try:
            wait_until((ROOT / live["directory"] / "boinc_lockfile").exists)
            batch = replay.json("batch", *task)
            assert replay.json("batch", *task, "--devices", "1")["warnings"] == []
        finally:
            app.kill()
    (row,) = batch["benchmark"]["rows"]
    assert "live BOINC client" in batch["warnings"][0]
    assert row["wall"]["median"] - row["work"]["median"] > 1.9


@pytest.mark.parametrize(
    "options",
    [
        "--bless --stop-after 1",
        "--repeat 2 -j 2",
        "--shard 0/2",
        "--shard 3/2",
        "--max-slowdown 5",
        "--gpus 1",
        "--only-failed",
        "--devices 1,1",
        "--wu x",
    ],
)
def test_options_that_cannot_be_met_are_refused(replay, options):
    units(replay, 1)
    assert replay.run("set", *options.split(), command="batch")["cause"] == "usage"
    assert not (replay.directory / "replays").exists()


def test_frozen_formats_of_version_1_still_open(replay):
    shutil.copytree(ROOT / "tests/frozen/batch-1", replay.directory / "old")
    replay.env["BOINC_REPLAY_PROFILES"] = str(replay.directory / "old/profiles")
    report = replay.run("--wu", "old/set/saved.tar.gz", "--plain", "--resume")
    assert report["comparisons"][0]["largest_tolerated"] > 0
    assert report["task"]["profile"] == "frozen"
    merged = replay.json("merge", "old/out")
    assert merged["passed"] == 2
    assert merged["runs"][0]["time"]["wall"] > 0
    assert merged["benchmark"]["rows"][0]["work"] == pytest.approx(
        json.loads((replay.directory / "old/out/benchmark.json").read_text())["rows"][0]["work"],
        rel=1e-3,
    )
    again = replay.json("batch", "old/set", "--plain", "--baseline", "old/out", "--repeat", "1")
    assert again["benchmark"]["rows"][0]["slowdown"] is not None
