"""Writes and checks the files of one run: its source, and its canary files and secrets."""
import contextlib
import gzip
import os
import shutil
import zlib
from pathlib import Path

from soaking.plans import RESULT, Plan

PROGRAM = "soak-app"
KEY = "5eca4e7a5eca4e7a0123456789abcdef"
PASSWORD = "canary-rpc-password"
PROXY_PASSWORD = "canary-proxy-password"
SECRETS = [
    secret.encode(encoding)
    for secret in (KEY, PASSWORD, PROXY_PASSWORD)
    for encoding in ("ascii", "utf-16-le")
]
# These are named like our own files, since a name alone must not prove a file to be ours.
AROUND_OUT = ["journal.jsonl", "report.json", "out.partial", "out-1/run.json", "tmp/notes"]
IN_FOREIGN_OUT = ["journal.jsonl", ".lock", "run.json", "results/out", "trial-001/data/x"]
ADDED_TO_OUR_OUT = ["notes.txt", "trial-900/notes.txt", "scratch-1/notes.txt"]
CANARY = b'{"mine": true}\n'


def content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def task_records(command_line: str) -> str:
    return f"""<project><master_url>http://soak.invalid/</master_url></project>
        <file><name>{PROGRAM}</name><executable/></file><file><name>input</name></file>
        <file><name>wu_0_0</name><max_nbytes>1000</max_nbytes></file>
        <app_version><app_name>soak</app_name><version_num>1</version_num>
        <api_version>7.20.5</api_version>
        <file_ref><file_name>{PROGRAM}</file_name><main_program/></file_ref></app_version>
        <workunit><name>wu</name><app_name>soak</app_name>
        <command_line>{command_line}</command_line>
        <file_ref><file_name>input</file_name><open_name>in</open_name></file_ref></workunit>
        <result><name>wu_0</name><wu_name>wu</wu_name><version_num>1</version_num>
        <file_ref><file_name>wu_0_0</file_name><open_name>out</open_name></file_ref></result>"""


def write_client(source: Path, plan: Plan) -> None:
    """The secrets are where a client keeps them, and where a careless app would put them."""
    (source / "client_state.xml").write_text(
        f"""<client_state>{task_records(f"--auth {KEY} {plan.actions}")}
        <proxy_info><http_user_passwd>{PROXY_PASSWORD}</http_user_passwd></proxy_info>
        <active_task_set><active_task><project_master_url>http://soak.invalid/</project_master_url>
        <result_name>wu_0</result_name><slot>0</slot></active_task></active_task_set>
        </client_state>\n"""
    )
    (source / "account_soak.invalid.xml").write_text(
        "<account><master_url>http://soak.invalid/</master_url>"
        f"<authenticator>{KEY}</authenticator></account>\n"
    )
    (source / "gui_rpc_auth.cfg").write_text(PASSWORD)
    slot = source / "slots/0"
    slot.mkdir(parents=True)
    state = f"step 7 key {KEY} rpc {PASSWORD} proxy {PROXY_PASSWORD}\n"
    (slot / "state").write_text(state)
    (slot / "state.wide").write_text(state, encoding="utf-16-le")
    (slot / "state.gz").write_bytes(gzip.compress(state.encode()))


def write_source(source: Path, plan: Plan, program: Path) -> list[str]:
    """Gives the options that name the task."""
    files = source / ("projects/soak.invalid" if plan.source == "client" else "files")
    files.mkdir(parents=True)
    shutil.copy(program, files / PROGRAM)
    (files / "input").write_text(RESULT)
    if plan.source == "client":
        write_client(source, plan)
        return ["--data-dir", str(source), "--wu", "wu_0"]
    task = f"<replay_task><format>1</format>{task_records(plan.actions)}</replay_task>\n"
    (source / "task.xml").write_text(task)
    if plan.source == "folder":
        return ["--wu", str(source)]
    archive = shutil.make_archive(str(source), "tar", source)
    return ["--wu", str(shutil.move(archive, source / "saved.tar"))]


def snapshot(directory: Path) -> dict[Path, tuple[int, int, bytes]]:
    return {
        path: (path.stat().st_mode, path.stat().st_mtime_ns, content(path))
        for path in [directory, *directory.rglob("*")]
    }


def plant(folder: Path, names: list[str]) -> list[Path]:
    """Gives the canaries that could be written, since a failed run may be removing the folder."""
    planted = []
    for path in (folder / name for name in names):
        with contextlib.suppress(FileNotFoundError):
            if path.parent != folder:
                path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(CANARY)
            planted.append(path)
    return planted


def written_files(home: Path) -> list[Path]:
    """Leaves out the source, and also links, since Wine's links lead to the whole file system."""
    found = [Path(folder, name) for folder, _, names in os.walk(home) for name in names]
    regular = [path for path in found if path.is_file() and not path.is_symlink()]
    return [path for path in regular if not path.is_relative_to(home / "source")]


def holds_secret(data: bytes) -> bool:
    if any(secret in data for secret in SECRETS):
        return True
    # A gzip member may lie anywhere in a tar archive.
    start = data.find(b"\x1f\x8b\x08")
    while start >= 0:
        with contextlib.suppress(zlib.error):
            if holds_secret(zlib.decompressobj(31).decompress(data[start:])):
                return True
        start = data.find(b"\x1f\x8b\x08", start + 1)
    return False


def file_violations(home: Path, canaries: list[Path]) -> list[str]:
    folders = [Path(folder) for folder, _, _ in os.walk(home)]
    return [
        *(f"lost or changed: {path}" for path in canaries if content(path) != CANARY),
        *(
            f"leaked a secret: {path}"
            for path in written_files(home)
            if holds_secret(content(path))
        ),
        *(f"left behind: {path}" for path in folders if path.name.startswith(".boinc-replay-")),
    ]
