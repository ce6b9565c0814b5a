"""Makes container tasks, and a base image for them that comes from no registry."""
import hashlib
import io
import json
import os
import shutil
import tarfile
from pathlib import Path

from harness import ROOT, need, private_network, skip_unless_in_ci

WRAPPER = Path(
    os.environ.get("BOINC_DOCKER_WRAPPER", ROOT / "tests/helpers/standin_docker_wrapper.py")
)
BASE = "localhost/replay-test-base:1"
DOCKERFILE = f'FROM {BASE}\nWORKDIR /app\nCMD ["sh", "main.sh"]\n'
APPLETS = "sh sleep echo cat ls mkdir touch chown chmod stat id env true ip wget".split()


def tar_of(files, links=()):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o755
            archive.addfile(member, io.BytesIO(content))
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return stream.getvalue()


def write_base_image(path, files=None):
    """Writes busybox and `files`, which maps names to bytes, as `podman save` would."""
    busybox = Path(need("busybox")).read_bytes()
    if b"/ld-linux" in busybox[:4096]:
        skip_unless_in_ci("busybox-static is not installed")
    links = [(f"bin/{applet}", "busybox") for applet in APPLETS]
    layer = tar_of({"bin/busybox": busybox, **(files or {})}, links)
    settings = {
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[os.uname().machine],
        "os": "linux",
        "config": {"Env": ["PATH=/bin"]},
        "history": [{"created_by": "the tests"}],
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [BASE], "Layers": ["layer.tar"]}]
    texts = {"config.json": json.dumps(settings), "manifest.json": json.dumps(manifest)}
    path.write_bytes(tar_of({"layer.tar": layer, **{n: t.encode() for n, t in texts.items()}}))
    return path


def container_task(replay, main, dockerfile=DOCKERFILE, settings=None, has_image=True, files=None):
    """Gives the options for a task that runs the script `main`, and must write `out`."""
    need("podman")
    if not replay.prefix:
        replay.prefix = private_network()
    # The network namespace is made first, while there is still the right to.
    if user := replay.popen_options.get("user"):
        replay.prefix += ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        replay.popen_options = {}
    folder = replay.directory
    options = ["--app", shutil.copy(WRAPPER, folder / "docker_wrapper"), "--output", "out"]
    options += ["--cmdline", ""]
    for name, text in {"Dockerfile": dockerfile, "main.sh": main, "job.toml": settings}.items():
        if text is not None:
            (folder / name).write_text(text)
            options += ["--input", f"{name}={folder / name}"]
    if has_image:
        options += ["--project-file", write_base_image(folder / "base.image.tar", files)]
    return options
