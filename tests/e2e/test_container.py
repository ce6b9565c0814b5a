"""Docker tasks run on real podman, apart from the live client's, and leave nothing behind."""
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from boinc_files import PROJECT, DataDirectory, ref
from container_rig import BASE, DOCKERFILE, WRAPPER, container_task, write_base_image
from harness import PASS, need, private_network, script, tree, wait_until

REFUSED = ("error", "cannot-start")
WAIT = "touch started; sleep 600"
SAMPLE_PASSWORD = {"etc/sample": b"http://user:secret-word@host.invalid/?password=secret-word"}
LIVE_NAME = f"boinc__{PROJECT}__buda_0"


def leftovers(run):
    """Gives whatever on the host still bears the run's private name."""
    name = re.search("replay-[0-9a-f]{16}", (run / "data/slots/0/init_data.xml").read_text())[0]
    cgroups = Path("/sys/fs/cgroup")
    paths = [Path("/tmp", name), run / "container/store", cgroups / name]
    paths += cgroups.glob(f"*/{name}")
    mounts = Path("/proc/self/mountinfo").read_text().splitlines()
    found = [line for line in mounts if name in line or str(run) in line]
    found += [path for path in paths if path.exists()]
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if name.encode() in b"".join(
                (process / f).read_bytes() for f in ("cmdline", "mountinfo")
            ):
                found.append(process)
        except OSError:
            pass
    return found


def buda_client(path, files):
    """Only the wrapper belongs to the app. All else is an input, under a name of the server's."""
    client = DataDirectory(path, version_extra="<plan_class>docker</plan_class>", program=WRAPPER)
    inputs = ""
    for number, (name, text) in enumerate(files.items()):
        (client.project / f"buda_{number}").write_text(text)
        client.body += client.described(f"buda_{number}")
        inputs += ref(f"buda_{number}", name, "<copy_file/>")
    client.body += client.element("buda_0_0", "<max_nbytes>1000</max_nbytes>") + (
        "<workunit><name>buda</name><app_name>science</app_name>"
        f"<command_line>--verbose one two</command_line>{inputs}</workunit>"
        "<result><name>buda_0</name><wu_name>buda</wu_name><state>2</state>"
        "<platform>x86_64-pc-linux-gnu</platform><version_num>100</version_num>"
        f"<plan_class>docker</plan_class>{ref('buda_0_0', 'out', '<copy_file/>')}</result>"
    )
    return client.write()


@pytest.fixture
def own_podman(replay):
    """Gives the user a store of their own, and a way to run podman on it."""
    if os.geteuid() != 0:
        pytest.skip("two rootless stores would share the user's pause process")
    folder = replay.directory / "own"
    folder.mkdir()
    (folder / "storage.conf").write_text(
        f'[storage]\ndriver = "vfs"\ngraphroot = "{folder}/store"\nrunroot = "{folder}/run"\n'
    )
    (folder / "containers.conf").write_text(
        '[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]\n'
        '[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "file"\n'
        f'lock_type = "file"\ntmp_dir = "{folder}/tmp"\n'
        f'[network]\nnetwork_config_dir = "{folder}/net"\n'
    )
    settings = {
        "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
        "CONTAINERS_CONF": str(folder / "containers.conf"),
    }
    replay.env.update(settings)
    replay.prefix = private_network()

    def podman(*arguments):
        command = [*replay.prefix, need("podman"), *arguments]
        environment = {**settings, "PATH": replay.env["PATH"], "HOME": str(folder)}
        return subprocess.check_output(command, env=environment, text=True)

    podman("load", "-q", "-i", write_base_image(folder / "base.tar", SAMPLE_PASSWORD))
    yield podman
    podman("rm", "--all", "--force", "--time=0")


def test_a_buda_task_passes_beside_its_live_container_and_a_capture_replays_alone(
    replay, own_podman
):
    settings = (
        f'image_name = "{BASE}"\nproject_dir_mount = "/project"\nportmap = ["8080:80"]\n'
        f'mount = ["shared:/shared"]\ncreate_args = "--name {LIVE_NAME} --network host -e A=b"\n'
    )
    main = "echo $(cat /built) $ARGS $A $(ls /sys/class/net) >out; touch /project/new /shared/new"
    dockerfile = DOCKERFILE + "RUN echo built, though unreachable >/built; cat /built\n"
    files = {"Dockerfile": dockerfile, "main.sh": main, "job.toml": settings}
    client = buda_client(replay.directory / "client", files)
    before = tree(client.path)
    own_podman("run", "-d", "--network=none", "--name", LIVE_NAME, BASE, "sleep", "600")
    state = ("inspect", "--format={{.State.Status}} {{.State.Pid}} {{.Image}}", LIVE_NAME)
    live = own_podman(*state)

    report = replay.run("--data-dir", client.path, "--wu", "buda_0")
    assert report.outcome == PASS
    assert report.result("out") == "built, though unreachable one two b lo\n"
    assert report.init_data("result_name").startswith("replay-")
    assert leftovers(report.directory) == []
    assert live.startswith("running")
    assert own_podman(*state) == live
    assert own_podman("images", "--all", "--format={{.Repository}}:{{.Tag}}").split() == [BASE]
    assert tree(client.path) == before

    replay.json("capture", "--wu", report.directory, "--image", "--out", "saved.tar.gz")
    del replay.env["CONTAINERS_STORAGE_CONF"]
    again = replay.run("--wu", "saved.tar.gz")
    assert again.outcome == PASS
    assert again.result("out") == report.result("out")


@pytest.mark.parametrize("account", ["replay", "unprivileged"])
def test_nothing_is_left_after_sigkill(request, account):
    replay = request.getfixturevalue(account)
    options = container_task(replay, f"mkdir -p a/b; chmod 500 a; {WAIT}")
    if subprocess.run([*replay.prefix, "unshare", "--user", "true"], cwd="/").returncode:
        pytest.skip("this host gives this account no user namespace")
    run = replay.directory / "run"
    process = replay.start(*options, "--out", run)
    wait_until(lambda: (run / "data/slots/0/started").exists() or process.poll() is not None, 120)
    assert process.poll() is None, process.communicate()
    assert leftovers(run) != []
    # With the guardian gone too, only the cleaner is there to end the container.
    guardian = replay.pid_of("replay-guardian")
    process.send_signal(signal.SIGSTOP)
    for pid in (guardian, process.pid):
        os.kill(pid, signal.SIGKILL)
    process.communicate()
    wait_until(lambda: not replay.processes(), 120)
    assert leftovers(run) == []
    assert {path.lstat().st_uid for path in run.rglob("*")} == {run.stat().st_uid}


def fake_engine(replay, name="podman", has_images=True):
    """Gives the file in which an engine that does nothing else notes its calls."""
    calls = replay.directory / "calls"
    (replay.directory / "bin").mkdir()
    status = int(not has_images)
    script(
        replay.directory / "bin" / name, f'echo "$*" >>{calls}; [ $1 != image ] || exit {status}'
    )
    replay.env["PATH"] = f"{replay.directory / 'bin'}:{replay.env['PATH']}"
    return calls


def test_a_missing_base_image_is_named_and_pulled_only_on_request(replay):
    calls = fake_engine(replay, has_images=False)
    dockerfile = (
        "ARG TAG=1\nARG BASE\nFROM --platform=linux/amd64 \\\n  ${BASE}:$TAG as First\n"
        "RUN <<END\nfrom os import path\nEND\nFROM first\nCOPY --from=example.invalid/tools / /\n"
    )
    settings = 'build_args = "--build-arg BASE=example.invalid/base"\n'
    options = container_task(replay, "", dockerfile, settings, has_image=False)
    report = replay.run(*options)
    assert report.outcome == ("error", "missing-input")
    assert "example.invalid/base:1 is not among your podman images; --pull" in report["summary"]
    assert not re.search("^(pull|build)", calls.read_text(), re.M)

    replay.run(*options, "--pull")
    pulled = re.findall("^pull --quiet (.*)", calls.read_text(), re.M)
    assert pulled == ["example.invalid/base:1", "example.invalid/tools"]
    assert "--pull=never" in re.search("^build .*", calls.read_text(), re.M)[0]


REACHING_OUT = {
    "a writable mount": ('mount = ["../../../..:/host"]', DOCKERFILE, "would mount"),
    "another container": ('create_args = "--volumes-from live"', DOCKERFILE, "--volumes-from"),
    "a build's output": ('build_args = "-o /"', DOCKERFILE, "the argument -o"),
    "a download": (None, DOCKERFILE + "ADD http://example.invalid/a a\n", "--container-network"),
}


@pytest.mark.parametrize("settings, dockerfile, words", REACHING_OUT.values(), ids=REACHING_OUT)
def test_what_reaches_beyond_the_run_is_refused(replay, settings, dockerfile, words):
    calls = fake_engine(replay)
    report = replay.run(*container_task(replay, "", dockerfile, settings))
    assert report.outcome == REFUSED
    assert words in report["summary"]
    assert not calls.exists() or not re.search("^(create|start)", calls.read_text(), re.M)


def test_docker_never_hears_a_name_of_the_live_client(replay):
    calls = fake_engine(replay, "docker")
    options = container_task(replay, "", settings='image_name = "shared"')
    replay.run(*options, "--container-engine", "docker")
    heard = calls.read_text()
    assert re.search("^create --name replay-[0-9a-f]{16} ", heard, re.M)
    assert not re.search("boinc__|shared|^load", heard, re.M)


UNSAFE = {
    "standalone": ("run", "--standalone"),
    "plain": ("run", "--plain"),
    "service": ("run", "--service", "boinc-client"),
    "disturb": ("run", "--disturb", "quit@1"),
    "prepare": ("prepare",),
    "stress": ("stress",),
}


@pytest.mark.parametrize("words", UNSAFE.values(), ids=UNSAFE)
def test_a_use_that_is_unsafe_or_proves_nothing_is_refused(replay, words):
    calls = fake_engine(replay)
    done = replay.raw(*words, *container_task(replay, "", has_image=False), "--out", "out")
    assert done.returncode == 125
    assert "it is a Docker task, and" in done.stdout + done.stderr
    assert not calls.exists()
    assert not (replay.directory / "out").exists()


def test_a_host_without_an_engine_is_told_what_to_install(replay):
    options = container_task(replay, "", has_image=False)
    replay.prefix, replay.env["PATH"] = [], str(replay.directory)
    report = replay.run(*options)
    assert report.outcome == REFUSED
    assert "install the package podman" in report["summary"]


def test_a_stopped_task_resumes_from_its_run_directory(replay):
    fake_engine(replay)
    first = replay.run(*container_task(replay, ""))
    (first.slot / "state").write_text("half done")
    again = replay.run("--wu", first.directory, "--resume")
    assert (again.slot / "state").read_text() == "half done"
