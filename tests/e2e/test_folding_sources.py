"""Where a Folding@home unit comes from, and where it is saved."""
import contextlib
import json
import re
import shutil
import signal
import sqlite3
import struct
import tarfile
import threading
from pathlib import Path

import pytest
from folding_client import GPU_ID, SECRETS, UNIT_ID, FoldingClient, wudata
from harness import BIN, BUILD, PASS, ROOT, TRAP, script, tree, wait_until

CORE = BIN / "folding-core"
QUICK = "seconds=0.05 frames=4"
OTHER_SECRETS = {
    "old-passkey": "abcdefabcdefabcdefab0123456789ab",
    "xml-passkey": "fedcbafedcbafedcbafe9876543210fe",
    "xml-token": "InventedXmlToken-abcdefghijklmnopqrstuvwxyz",
}
CANARIES = [*SECRETS.values(), *OTHER_SECRETS.values()]


@pytest.fixture
def client(replay):
    made = FoldingClient(replay.directory / "fah")
    made.assigned = made.add_core(CORE, TRAP)
    return made


def add_unit(client, words=QUICK, **facts):
    return client.add_unit(client.assigned, words, **facts)


def listed(replay, directory="fah"):
    return {task["name"]: task for task in replay.json("list", "--data-dir", directory)["tasks"]}


def refusal(replay, *arguments):
    report = replay.run(*arguments)
    assert report["verdict"] == "error"
    return report["summary"]


def leaks(*folders):
    files = [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]
    assert files
    return [(path, key) for path in files for key in CANARIES if key.encode() in path.read_bytes()]


def begin(folder, log=""):
    """Leaves what a core has written at 30 %, with its last checkpoint at 25 %."""
    (folder / "01").mkdir()
    (folder / "01/science.log").write_text(log)
    (folder / "wudata_01.lock").write_text("1\n")
    (folder / "wuinfo_01.dat").write_bytes(struct.pack("=I80xII", 0x27, 100, 30))
    steps = "Completed 25 out of 100 steps (25%)\nCheckpoint completed at step 25\n"
    (folder / "logfile_01.txt").write_text(f"Project: 9 (Run 8, Clone 7, Gen 6)\n{steps}{log}")


def test_a_locked_client_is_read_and_left_as_it_was(replay, client):
    begin(add_unit(client, cpus=2))
    client.log_start("-np 1")
    with client.locked():
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            sqlite3.connect(client.database, timeout=0).execute("SELECT * FROM units")
        before = tree(client.directory)
        text = replay.raw("list", "--data-dir", "fah").stdout
        task = listed(replay)[UNIT_ID]
        report = replay.run("--data-dir", "fah")
        assert tree(client.directory) == before
    assert "Folding@home P12345R1C2G3  FahCore_27  runnable, begun, 30% done" in text
    assert task["work_unit"] == "P12345R1C2G3"
    assert task["argv"][1:7] == ["-dir", UNIT_ID, "-suffix", "01", "-version", "8.5.7"]
    assert task["argv"][-2:] == ["-np", "1"]
    assert report.outcome == PASS
    assert (report.directory / "data" / client.core.relative_to(client.directory)).exists()
    assert list((report.directory / "data/cores").rglob(TRAP.name))


def test_each_way_to_name_a_unit(replay, client):
    folder = add_unit(client)
    add_unit(client, name="other", gen=4)
    for name in UNIT_ID, "-test", "P12345R1C2G3", folder, folder / "wudata_01.dat":
        source = [] if isinstance(name, Path) else ["--data-dir", "fah"]
        assert replay.json("prepare", *source, "--wu", name)["argv"][2] == UNIT_ID
    assert "ambiguous" in refusal(replay, "--data-dir", "fah", "--wu", "P12345")
    assert "2 tasks" in refusal(replay, "--data-dir", "fah")
    assert "exits 0 has failed" in refusal(replay, "--wu", folder, "--plain")
    assert "Folding@home client's directory" in refusal(replay, "--wu", folder, "--out", "fah/x")


def test_units_that_cannot_run_say_why(replay, client):
    add_unit(client, name="early", state="DOWNLOAD")
    shutil.rmtree(add_unit(client, name="late", state="DONE"))
    (add_unit(client, name="lost") / "wudata_01.dat").unlink()
    client.add_unit({"type": 0x28, "url": "absent"}, name="coreless")
    client.put("units", "damaged", '{"passkey": "' + SECRETS["passkey"])
    client.put("units", "../escape", client.rows["units"]["lost"])
    client.put("cores", "outside", {"path": "cores/../../../bin/true"})
    client.add_unit({"type": 0x27, "url": "outside"}, name="foreign")
    tasks = listed(replay)
    assert {
        name: task["problem"].split(": ")[-1] for name, task in tasks.items() if name != "lost"
    } == {
        "early": "the client has not downloaded it yet",
        "late": "the client is done with it, and has deleted it",
        "coreless": "no program is known for it; --app PATH names one",
        "damaged": "the client's record of it is damaged",
        "../escape": "its id is not the name of a folder",
        "foreign": "its core cores/../../../bin/true is in no folder below cores/",
    }
    assert tasks["lost"]["missing"] == ["wudata_01.dat"]
    assert "not downloaded" in refusal(replay, "--data-dir", "fah", "--wu", "early")


def test_a_damaged_database_is_refused(replay, client):
    add_unit(client)
    with tarfile.open(replay.directory / "fah.tar", "w") as archive:
        archive.add(client.database, "fah/client.db")
    assert "unpack it yourself" in refusal(replay, "--data-dir", "fah.tar")
    Path(f"{client.database}-wal").unlink()
    assert "copy client.db-wal too" in refusal(replay, "--data-dir", "fah")
    client.database.write_text("no database " * 100)
    assert "is not a database" in refusal(replay, "--data-dir", "fah")


def test_a_database_that_is_being_written_is_never_read_torn(replay, client):
    """Each transaction gives both units the same generation, and many are checkpointed."""
    for name in "ab":
        add_unit(client, name=name)
    row, done = client.rows["units"]["a"], threading.Event()

    def write():
        with contextlib.closing(sqlite3.connect(client.database)) as database:
            database.executescript(
                "PRAGMA locking_mode=EXCLUSIVE; PRAGMA synchronous=0; PRAGMA wal_autocheckpoint=60"
            )
            while not done.wait(0.002):
                row["data"]["wu"]["data"]["gen"] += 1
                row["padding"] = str(row["data"]["wu"]["data"]["gen"]) * 20000
                database.execute("UPDATE units SET value = ?", [json.dumps(row)])
                database.commit()

    writer = threading.Thread(target=write)
    writer.start()
    try:
        lists = [replay.raw("list", "--data-dir", "fah") for _ in range(10)]
    finally:
        done.set()
        writer.join()
    for each in lists:
        titles = {line.split()[2] for line in each.stdout.splitlines() if "runnable" in line}
        assert len(titles) == (0 if "changed each time" in each.stderr else 1)


def test_a_user_who_may_not_read_the_database_gets_the_units_of_the_log(unprivileged):
    client = FoldingClient(unprivileged.directory / "fah")
    begin(client.add_unit(client.add_core(CORE), QUICK))
    client.log_start("-np 1")
    (client.directory / "logs").mkdir()
    (client.directory / "log.txt").rename(client.directory / "logs/log-20260101-000000.txt")
    client.database.chmod(0)
    report = unprivileged.run("--data-dir", "fah", "--wu", "P9R8C7G6")
    assert report.outcome == PASS
    assert report.warns("you may not read fah/client.db")
    (saved,) = unprivileged.json("capture", "--data-dir", "fah", "--out", "saved")["saved"]
    assert any("was not looked for" in warning for warning in saved["warnings"])


def test_no_secret_is_written_and_a_capture_replays_alone(replay, client):
    everything = " ".join(CANARIES)
    begin(add_unit(client, f"{QUICK}\nlog={everything}\n"), everything)
    credit = client.directory / "credits/2026/01/old.json"
    credit.parent.mkdir(parents=True)
    credit.write_text(json.dumps({"request": {"data": {"passkey": OTHER_SECRETS["old-passkey"]}}}))
    (client.directory / "config.xml").write_text(
        f"<config><passkey v='{OTHER_SECRETS['xml-passkey']}'/>\n"
        f'<account-token value="{OTHER_SECRETS["xml-token"]}"/></config>'
    )
    client.log(f"Args: {everything}")
    client.log_start()
    source = ["--data-dir", "fah"]
    with client.locked():
        said = [
            replay.raw("list", "--json", *source),
            replay.raw("run", *source, "--env", f"A={SECRETS['passkey']}", "--out", "out/run"),
            replay.raw("prepare", *source, "--resume", "--out", "out/resumed"),
            replay.raw("capture", *source, "--out", "out/plain"),
            replay.raw("capture", *source, "--checkpoint", "--out", "out/begun"),
            replay.raw("capture", *source, "--all", "--out", "out/all"),
            replay.raw("capture", "--wu", "out/run", "--out", "out/passed"),
            replay.raw("batch", *source, "--out", "out/batch"),
        ]
    assert [done.returncode for done in said] == [0] * len(said)
    out = replay.directory / "out"
    (out / "said").write_text("".join(done.stdout + done.stderr for done in said))
    assert leaks(out, replay.directory / "tmp", replay.directory / "home") == []
    assert (out / "begun/checkpoint/01/science.log").exists()
    assert not list(out.rglob("wudata_01.lock"))
    assert "<checkpoint_fraction_done>0.25" in (out / "begun/task.xml").read_text()
    shutil.rmtree(client.directory)
    assert replay.run("--wu", "out/plain").outcome == PASS
    assert "exits 0 has failed" in refusal(replay, "--wu", "out/plain", "--plain")


def test_a_failed_run_becomes_a_bug_report_that_resumes(replay, client):
    add_unit(client, "seconds=0.2 frames=20 exit=114 exit-at=50")
    failed = replay.run("--data-dir", "fah")
    (saved,) = replay.json("capture", "--wu", failed.directory, "--out", "bug.tar.gz")["saved"]
    assert "Folding@home P12345R1C2G3" in saved["bug_report"]
    assert "BAD_WORK_UNIT" in saved["bug_report"].split("Log ends:")[1]
    replay.json("capture", "--wu", failed.directory, "--checkpoint", "--out", "begun")
    shutil.rmtree(client.directory)
    assert replay.run("--wu", "bug.tar.gz")["bug_report"]["failure"] == "same"
    log = replay.run("--wu", "begun", "--resume").result("logfile_01.txt")
    assert int(re.search(r"Completed .* \((\d+)%\)", log)[1]) >= 45


def test_a_batch_takes_the_units_that_the_client_would_run(replay, client):
    add_unit(client)
    add_unit(client, f"{QUICK} exit=0", name="bad")
    add_unit(client, name="sent", state="UPLOAD")
    batch = replay.json("batch", "--data-dir", "fah", status=1)
    assert [run["verdict"] for run in batch["runs"]] == ["pass", "fail"]
    assert "passed over unit sent" in batch["warnings"][0]
    assert "--bless needs saved" in replay.raw("batch", "--data-dir", "fah", "--bless").stderr


def test_watching_saves_a_unit_that_arrives(replay, client):
    add_unit(client, name="first")
    watcher = replay.start("capture", "--data-dir", "fah", "--watch", "--out", "set")
    wait_until((replay.directory / "set/first").exists)
    add_unit(client, name="second")
    wait_until((replay.directory / "set/second").exists)
    watcher.send_signal(signal.SIGINT)
    assert "Saved set/second" in replay.finish(watcher).stdout


def test_a_core_by_path_brings_only_its_libraries(replay, client):
    folder = replay.directory / "downloads"
    (folder / "01").mkdir(parents=True)
    for name in "libOwn.so.1", "letter.txt", "01/photo.jpg":
        (folder / name).write_text(name)
    (folder / "wudata_01.dat").write_bytes(wudata(QUICK))
    core = shutil.copy(CORE, folder / "FahCore_28")
    assert f"--app {core}" in refusal(replay, "--wu", folder)
    replay.json("capture", "--app", core, "--wu", folder, "--checkpoint", "--out", "bare")
    replay.json("capture", "--app", core, "--wu", add_unit(client), "--out", "swapped")
    for saved in "bare", "swapped":
        names = {path.name for path in (replay.directory / saved).rglob("*") if path.is_file()}
        assert names == {"task.xml", "FahCore_28", "libOwn.so.1", "wudata_01.dat"}


def test_a_v7_directory_and_a_command_line_from_its_log(replay):
    folder = replay.directory / "v7/work/00"
    folder.mkdir(parents=True)
    (folder / "wudata_01.dat").write_bytes(wudata(QUICK))
    (folder.parent / "client.db").write_text("")
    cores = replay.directory / "v7/cores/host/lin/Core_a8.fah"
    cores.mkdir(parents=True)
    core = script(cores / "FahCore_a8", "")
    assert f"--app {core}" in refusal(replay, "--wu", folder)
    line = "-dir 02 -suffix 01 -version 706 -lifeline 5 -checkpoint 15 -np 3"
    argv = replay.json("prepare", "--app", core, "--wu", folder, "--cmdline", line)["argv"]
    assert " ".join(argv[1:]) == "-dir 00 -suffix 01 -version 8.5.7 -checkpoint 15 -np 3"
    assert "only read" in refusal(replay, "--app", core, "--wu", folder, "--out", "v7/x")
    assert "--wu v7/work/00/wudata_01.dat" in refusal(replay, "--data-dir", "v7")


def uuid(byte):
    return "-".join(byte * count for count in (4, 2, 2, 2, 6))


def gpu_words(byte, opencl, cuda=None):
    platform = "opencl" if cuda is None else "cuda"
    pair = "" if cuda is None else f" -cuda-platform 0 -cuda-device {cuda}"
    return (
        f"-gpu-uuid {uuid(byte)} -gpu-platform {platform} -gpu-vendor nvidia "
        f"-opencl-platform 1 -opencl-device {opencl}{pair} -gpu {opencl}"
    )


def hardware(replay, *options):
    prepared = replay.json("prepare", *options)
    return " ".join(prepared["argv"][7:]), " ".join(prepared["warnings"])


@pytest.fixture
def two_cards(replay):
    for name in "libOpenCL.so.1", "libcuda.so.1":
        (replay.directory / name).symlink_to(BUILD / "lib/libtwo_cards.so")
    replay.env["LD_LIBRARY_PATH"] = str(replay.directory)
    replay.env["OCL_ICD_VENDORS"] = str(replay.directory / "home")


def test_gpu_numbers_come_from_the_drivers(replay, client, two_cards):
    source = ["--wu", add_unit(client, gpus=[GPU_ID])]
    assert hardware(replay, *source) == (gpu_words("41", 1, 1), "")
    assert hardware(replay, *source, "--device", "0") == (gpu_words("02", 2, 0), "")
    assert "offer 2 NVIDIA GPUs" in refusal(replay, *source, "--device", "2")
    assert "no driver offers one" in refusal(replay, *source, "--gpu-type", "amd")
    assert hardware(replay, *source, "--cmdline", "-gpu 5")[0] == "-gpu 5"
    client.put("groups", "", {"cuda": False, "key": 2**64 - 1})
    assert hardware(replay, *source)[0] == gpu_words("41", 1)


def test_a_stale_log_sends_no_core_to_another_card(replay, client, two_cards):
    source = ["--wu", add_unit(client, gpus=[GPU_ID])]
    client.log_start(gpu_words("41", 2, 0))
    words, warning = hardware(replay, *source)
    assert words == gpu_words("41", 1, 1)
    assert "log has other numbers" in warning
    replay.json("capture", *source, "--out", "saved")
    assert hardware(replay, "--wu", "saved") == (gpu_words("41", 1, 1), "")
    words, warning = hardware(replay, "--wu", add_unit(client, name="moved", gpus=["gpu:09:00:00"]))
    assert words == gpu_words("02", 2, 0)
    assert "own GPU (0000:09:00.0)" in warning


def test_a_batch_moves_a_unit_to_its_device(replay, client, two_cards):
    script(client.core, 'echo "$*"')
    add_unit(client, gpus=[GPU_ID])
    replay.json("batch", "--data-dir", "fah", "--devices", "0", "--out", "out", status=1)
    (said,) = (replay.directory / "out").rglob("results/stdout.txt")
    assert said.read_text().strip().endswith(gpu_words("02", 2, 0))


def test_without_a_driver_the_log_gives_the_numbers(replay, client):
    if list(Path("/dev").glob("nvidia*")):
        pytest.skip("this host has a GPU")
    replay.env["OCL_ICD_VENDORS"] = str(replay.directory / "home")
    source = ["--wu", add_unit(client, gpus=[GPU_ID])]
    gpu = {"type": "amd", "opencl": {"platform": 2, "device": 1}, "hip": {"device": 3}}
    client.log(f"gpus = {json.dumps({GPU_ID: gpu}, indent=2)}")
    assert hardware(replay, *source)[0] == (
        "-gpu-platform opencl -gpu-vendor amd -opencl-platform 2 -opencl-device 1 "
        "-hip-platform 0 -hip-device 3 -gpu 1"
    )
    client.log_start(gpu_words("41", 2, 0))
    words, warning = hardware(replay, *source)
    assert words == gpu_words("41", 2, 0)
    assert "unchecked" in warning


def test_the_frozen_unit_still_replays(replay):
    frozen = ROOT / "tests/frozen/folding-1"
    report = replay.run("--wu", frozen, "--resume")
    assert report.outcome == PASS
    assert report["mode"] == "folding"
    assert "resumed" in report.result("logfile_01.txt")
    newer = shutil.copytree(frozen, replay.directory / "newer") / "task.xml"
    newer.write_text(newer.read_text().replace(">folding<", ">future<"))
    assert "needs a newer" in refusal(replay, "--wu", newer)
