"""These tests run Debian's slurmctld, slurmd and munged in a network namespace of their own."""
import contextlib
import os
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from boinc_files import work_unit
from harness import GOOD, SEARCH_PATH, need, skip_unless_in_ci, wait_until

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 Gres=gpu:2
PartitionName=usual Nodes=ALL Default=YES State=UP
PartitionName=cards Nodes=ALL State=UP
"""


@pytest.fixture
def cluster(replay):
    """Slurm is given two ordinary device files to hand out as GPUs."""
    if os.geteuid() != 0:
        skip_unless_in_ci("slurmd needs root")
    with tempfile.TemporaryDirectory() as name:
        home, host = Path(name), socket.gethostname().split(".")[0]
        (home / "slurm.conf").write_text(CONFIGURATION.format(home=home, host=host))
        (home / "gres.conf").write_text("Name=gpu File=/dev/full\nName=gpu File=/dev/random\n")
        (home / "key").write_bytes(os.urandom(64))
        (home / "key").chmod(0o600)
        env = {"PATH": SEARCH_PATH, "SLURM_CONF": str(home / "slurm.conf")}
        network = "ip link set lo up && ip address add 127.0.0.2/8 dev lo && echo && exec sleep 600"
        daemons = [
            subprocess.Popen(
                ["unshare", "--net", "sh", "-c", network], env=env, stdout=subprocess.PIPE
            )
        ]
        try:
            assert daemons[0].stdout.readline()
            inside = ["nsenter", f"--net=/proc/{daemons[0].pid}/ns/net"]
            files = {
                "key-file": "key",
                "socket": "munge.socket",
                "pid-file": "pid",
                "seed-file": "seed",
            }
            munge = [
                need("munged"),
                "-Ff",
                *(f"--{key}={home / file}" for key, file in files.items()),
            ]
            for command in (munge, [need("slurmctld"), "-D"], [need("slurmd"), "-D"]):
                daemons.append(subprocess.Popen([*inside, *command], env=env, cwd=home))
                wait_until((home / "munge.socket").exists)
            replay.prefix, replay.env["SLURM_CONF"] = inside, env["SLURM_CONF"]
            wait_until(lambda: "idle" in replay.shell(*inside, "sinfo").stdout, 60)
            yield lambda *command: replay.shell(*inside, *command).stdout
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    daemon.communicate(timeout=30)
                daemon.kill()


def test_an_array_is_submitted_awaited_merged_and_cancelled(replay, cluster):
    folder = replay.directory / "a $et's"
    for number in range(6):
        work_unit(folder / f"wu{number}", GOOD, "other\n" if number == 4 else "result\n")
    options = [
        "--slurm",
        "--shards",
        "3",
        "--gpus",
        "1",
        "--partition",
        "cards",
        "--sbatch=--time=7",
    ]
    command = [
        "batch",
        folder,
        *options,
        "--env",
        "ODD=a 'b' $c",
        "--out",
        "out %a",
        "--junit",
        "j.xml",
    ]
    batch = replay.json(*command, status=1)
    assert (batch["passed"], batch["failed"], batch["missing"]) == (5, 1, [])
    assert 'tests="6"' in (replay.directory / "j.xml").read_text()
    assert (
        "'ODD=a '\\''b'\\'' $c'" in Path(batch["runs"][4]["run_directory"], "rerun.sh").read_text()
    )
    jobs = cluster(
        "squeue", "--noheader", "--states=all", "--array", "--format=%P %b %l"
    ).splitlines()
    assert len(jobs) == 3
    assert all(job.startswith("cards ") for job in jobs)
    assert all(job.endswith("gpu:1 7:00") for job in jobs)

    # The shards refuse to resume with other options, and their old reports must not hide that.
    assert replay.run(*command[1:], "--timeout", "50", command="batch")["cause"] == "no-evidence"
    refused = replay.run(
        folder, "--slurm", "--partition", "absent", "--out", "refused", command="batch"
    )
    assert "invalid partition" in refused["summary"].lower()
    assert not (replay.directory / "refused").exists()

    # A user's own filters must not hide the job from us.
    filters = ["SQUEUE_PARTITION=cards", "SQUEUE_NAMES=other", "SCANCEL_STATE=SUSPENDED"]
    replay.prefix = [*replay.prefix, "env", *filters, "SBATCH_WAIT=1"]
    endless = ["batch", folder, "--slurm", "--cmdline", "init work", "--out", "endless"]
    process = replay.start(*endless)
    replay.pid_of("program")
    process.send_signal(signal.SIGINT)
    assert "was cancelled" in process.communicate()[1]
    assert process.returncode == 130
    wait_until(lambda: not replay.processes() and not cluster("squeue", "--noheader"))


def test_slurms_reasons_are_shown_and_no_jobs_directory_is_removed(replay, cluster):
    work_unit(replay.directory / "wu", GOOD, "result\n")

    def failure(*options):
        return replay.run("wu", "--slurm", *options, command="batch")["summary"]

    assert "Invalid job array specification" in failure("--shards", "1001", "--out", "many")
    assert not (replay.directory / "many").exists()
    assert "gave no job number" in failure("--sbatch=--test-only", "--out", "unsure")
    assert (replay.directory / "unsure/slurm-job.sh").exists()

    out = replay.directory / "a\\b %j"
    held = ["wu", "--slurm", "--sbatch=-QH", "--out", out]
    process = replay.start("batch", "--json", *held)
    job = process.stderr.readline().split()[4].rstrip(".")
    assert "JobHeldUser" in process.stderr.readline()
    process.kill()
    process.communicate()
    assert f"job {job} is still using" in failure(*held[2:])
    cluster("scancel", job)
    assert replay.json("batch", "wu", "--slurm", "--sbatch=--quiet", "--out", out)["passed"] == 1
    assert "passed" in (out / "slurm-1.log").read_text()
