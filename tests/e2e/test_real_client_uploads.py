"""The real client, with a server, on early uploads, a project file and a GPU of a small vendor."""
import hashlib
import re
import shutil
import sys

from boinc_files import PROJECT, URL, DataDirectory, ref
from harness import BUILD, ROOT, need, private_network

SERVER = "http://127.0.0.1:8080"
OUTPUT = f"<max_nbytes>1000</max_nbytes><upload_url>{SERVER}/file_upload_handler</upload_url>"
# This asks for two uploads, and waits only for the one that can be made.
ASK = "write=boinc_ufr_out: write=log:text upload=log"
# The client looks for failed uploads every 10 s, so the app must still be running then.
TASKS = {
    "early": "init write=out:early upload=out write=out:late finish=0",
    "absent": f"init {ASK} sleep=30 write=out:late finish=0",
    "copied": f"init write=out:early {ASK} sleep=30 finish=0",
}
OPTIONS = "<no_info_fetch/><dont_contact_ref_site/><skip_cpu_benchmarks/><ncpus>8</ncpus>"
ALWAYS = "".join(
    f"<user_{what}_request>1</user_{what}_request>" for what in ("run", "gpu", "network")
)


def seed(path):
    """The app is described in app_info.xml, as a client that is online runs no other unsigned."""
    gpu = "<coproc><type>Mock GPU</type><count>0.2</count></coproc><avg_ncpus>0.1</avg_ncpus>"
    data = DataDirectory(path, version_extra=f"<flops>1e9</flops>{gpu}", file_tag="file_info")
    app_info = f"<app_info><app><name>science</name></app>{data.body}</app_info>"
    (data.project / "app_info.xml").write_text(app_info)
    data.project_extra = f"<dont_request_more_work/><scheduler_url>{SERVER}/cgi</scheduler_url>"
    checksum = hashlib.md5(b"logo\n").hexdigest()
    data.body = data.element(
        "logo_2",
        f"<nbytes>5</nbytes><md5_cksum>{checksum}</md5_cksum>"
        f"<download_url>{SERVER}/logo_2</download_url>",
    )
    for name, actions in TASKS.items():
        data.body += data.element(f"{name}_0_1", OUTPUT)
        data.add_task(name, actions, OUTPUT, input="<status>1</status>")
        out = ref(f"{name}_0_0", "out")
        data.body = data.body.replace(out, out + ref(f"{name}_0_1", "log", "<optional/>"))
    data.body = data.body.replace(
        ref("copied_0_0", "out"), ref("copied_0_0", "out", "<copy_file/>")
    )
    data.body = data.body.replace("<state>", "<report_deadline>4102444800</report_deadline><state>")
    data.tail = f"<project_files>{ref('logo_2', 'logo')}</project_files>{ALWAYS}"
    (path / "cc_config.xml").write_text(f"<cc_config><options>{OPTIONS}</options></cc_config>")
    (path / f"account_{PROJECT}.xml").write_text(
        f"<account>\n<master_url>{URL}</master_url>\n<authenticator>{'ab' * 16}</authenticator>\n"
        "</account>\n"
    )
    (data.project / "app_config.xml").write_text("\ufeff<app_config></app_config>")
    return data.write()


def replayed(replay, data, name):
    actions = TASKS[name].replace("sleep=30", "")
    return replay.run("--data-dir", data.path, "--wu", name, "--cmdline", actions)


def test_the_replay_agrees_with_the_client(replay):
    need("boinc")
    data = seed(replay.directory / "data")
    server = replay.directory / "server"
    server.mkdir()
    (server / "logo_2").write_text("logo\n")
    shutil.copy(BUILD / "lib/libfake_opencl.so", server / "libOpenCL.so")
    variables = [f"LD_LIBRARY_PATH={server}", "FAKE_GPU_VENDOR=Acme"]
    serve = [sys.executable, ROOT / "tests/client_rig/serve.py", str(len(TASKS)), server, server]
    client = replay.shell(*private_network(), "env", "-C", data.path, *variables, *serve)
    assert client.returncode == 0, client.stdout + client.stderr
    assert "Received signal" not in client.stdout
    assert "Missing <app_config> in app_config.xml" in client.stdout
    state = (data.path / "client_state.xml").read_text()
    results = re.findall(r"<result>\s*<name>(\w+)_0<(.*?)</result>", state, re.DOTALL)
    aborted = sorted(name for name, record in results if "upload failure" in record)
    assert aborted == ["absent", "copied"]

    reports = {name: replayed(replay, data, name) for name in TASKS}
    failed = [name for name in TASKS if "early upload" in reports[name]["summary"]]
    assert failed == aborted
    early = reports["early"]
    assert early["verdict"] == "pass"
    assert early.result("out") == (server / "early_0_0").read_text()
    link = early.directory / "data/projects" / PROJECT / "logo"
    assert link.read_text() == (data.project / "logo").read_text()
    assert early.warns("the client refuses it")
    assert "<type>Mock GPU</type>" in state
    assert early.init_data("gpu_type") == "Acme"
