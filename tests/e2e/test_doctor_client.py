"""doctor tells whether the client's account may open the GPU, on a made-up host."""
import os
import struct
import subprocess

import pytest
from harness import script

PRIVATE = ["unshare", "--mount", "--pid", "--fork", "--mount-proc"]
RENDER, KFD = "/dev/dri/renderD128", "/dev/kfd"
# The made-up devices have the numbers of /dev/null and /dev/zero, so that none reaches a driver.
HOST = """set -e
mount --bind passwd /etc/passwd; mount --bind group /etc/group
mount -t tmpfs -o mode=755 none /dev; mknod -m 666 /dev/null c 1 3; mkdir /dev/dri
mknod -m 660 /dev/dri/renderD128 c 1 3; chgrp 4002 /dev/dri/renderD128; mknod -m 666 /dev/kfd c 1 5
test ! -e /sys/class/drm || mount -t tmpfs none /sys/class/drm
test ! -e /sys/fs/selinux/enforce || mount -t tmpfs none /sys/fs/selinux
"""
RUNNING = """cp /bin/sleep /dev/boinc
setpriv --reuid 4001 --regid 4001 {} /dev/boinc 600 >/dev/null 2>&1 &
until test "$(cat /proc/$!/comm)" = boinc; do sleep 0.05; done
"""


def access_list(tag, number, mask=6):
    """Gives a command that adds one user (tag 2) or group (tag 8) who may read and write."""
    entries = sorted([(1, 6, -1), (tag, 6, number), (4, 6, -1), (16, mask, -1), (32, 0, -1)])
    data = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    call = f'os.setxattr("{RENDER}", "system.posix_acl_access", bytes.fromhex("{data.hex()}"))'
    return f"/usr/bin/python3 -ISc 'import os; {call}'\n"


@pytest.fixture
def doctor(replay):
    folder = replay.directory
    (folder / "passwd").write_text("root:x:0:0::/:/bin/sh\nboinc:x:4001:4001::/:/bin/false\n")
    (folder / "units").mkdir()
    (folder / "tools").mkdir()
    replay.env["SYSTEMD_UNIT_PATH"] = str(folder / "units")
    replay.env["OCL_ICD_VENDORS"] = str(folder / "tools")

    def run(lines, members="", setup=""):
        (folder / "group").write_text(f"root:x:0:\nboinc:x:4001:\nrender:x:4002:{members}\n")
        if lines is not None:
            (folder / "units/boinc-client.service").write_text(f"[Service]\nUser=boinc\n{lines}\n")
        # With an empty PATH, doctor has no tools to ask for their versions.
        script(folder / "host", f'{HOST}{setup}\nPATH=$PWD/tools exec "$@"')
        replay.prefix = [*PRIVATE, "./host"]
        if os.geteuid() or subprocess.run([*replay.prefix, "/bin/true"], cwd=folder).returncode:
            pytest.skip("only root can make up devices, on a kernel whose tmpfs has access lists")
        return replay.json("doctor")["client"]

    return run


def about(checks, name):
    return [check for check in checks if check["name"] == name]


JOIN = "sudo usermod -aG render boinc, then sudo systemctl restart boinc-client.service"
CASES = {
    "no member": ("", "", "", "forbidden", JOIN),
    "member": ("", "boinc", "", "allowed", None),
    "group of the unit": ("SupplementaryGroups=render", "", "", "allowed", None),
    "root": ("User=", "", "", "allowed", None),
    "listed user": ("", "", access_list(2, 4001), "allowed", None),
    "listed group": ("", "", access_list(8, 4001), "allowed", None),
    "another listed user": ("", "", access_list(2, 1000), "forbidden", JOIN),
    "masked user": ("", "", access_list(2, 4001, mask=4), "forbidden", "setfacl"),
    "closed folder": ("", "boinc", "chmod 700 /dev/dri", "forbidden", "chmod a+x /dev/dri"),
    "private devices": ("PrivateDevices=yes", "boinc", "", "forbidden", "PrivateDevices=no"),
    "hidden": ("InaccessiblePaths=-/dev/dri", "boinc", "", "forbidden", "take it out"),
    "other device": (f"DeviceAllow={KFD} rw", "boinc", "", "forbidden", f"={RENDER} rw"),
    "allowed device": (f"DevicePolicy=strict\nDeviceAllow={RENDER}", "boinc", "", "allowed", None),
    "dynamic": ("User=made-up\nDynamicUser=yes", "", "", "forbidden", "Groups=render"),
    "no such account": ("User=made-up", "", "", "unknown", None),
    "own root": ("RootDirectory=/srv", "boinc", "", "unknown", None),
    "old groups": (
        "",
        "boinc",
        RUNNING.format("--clear-groups"),
        "forbidden until the client restarts",
        "sudo systemctl restart boinc-client.service",
    ),
    "new groups": ("", "boinc", RUNNING.format("--groups 4002"), "allowed", None),
    "started by hand": (None, "", RUNNING.format("--clear-groups"), "forbidden", "log in again"),
}


@pytest.mark.parametrize("lines, members, setup, value, remedy", CASES.values(), ids=list(CASES))
def test_access_to_a_device(doctor, lines, members, setup, value, remedy):
    (check,) = about(doctor(lines, members, setup), RENDER)
    assert check["value"].split(":")[0] == value
    assert (remedy in check["remedy"]) if remedy else (check["remedy"] is None)


def test_both_reasons_are_given_at_once(doctor):
    checks = doctor("PrivateDevices=yes")
    assert len(about(checks, RENDER)) == 2
    assert len(about(checks, KFD)) == 1


def test_a_unit_that_was_named_must_exist(replay):
    assert replay.json("doctor", "--service", "./none.service", status=125)["verdict"] == "error"
