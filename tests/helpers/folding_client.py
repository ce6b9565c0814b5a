"""This makes the data directory of a Folding@home v8 client, with invented secrets."""
import contextlib
import io
import json
import shutil
import sqlite3
import struct
import subprocess
import sys
import tarfile
from pathlib import Path

UNIT_ID = "-testUnit_0123456789abcdefghijklmnopqrstuvw"
GPU_ID = "gpu:65:00:00"
CORE_FOLDER = "openmm-core-27/centos-7.9.2009-64bit/release/fahcore-27-8.2.1"
SECRETS = {
    "passkey": "5ec2e7a55ec2e7a55ec2e7a55ec2e7a5",
    "key": "InventedPrivateKeyMIIEvQIBADANBgkqhkiG9w0BAQEFAASC",
    "account-token": "InventedAccountToken-0123456789abcdefghijkl",
    "requested-token": "InventedRequestedToken-0123456789abcdefghij",
    "command-line-token": "InventedCommandToken-0123456789abcdefghijkl",
    "account": "InventedAccountKeyMIICIjANBgkqhkiG9w0BAQEFAAOC",
    "group-key": "7355608173556081",
}
HOLD_LOCK = """import sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.execute("PRAGMA locking_mode=EXCLUSIVE")
database.execute("BEGIN EXCLUSIVE")
print(flush=True)
sys.stdin.read()
"""


def wudata(words="", core_type=0x27, project=12345, run=1, clone=2, gen=3):
    """Gives a unit for the stand-in core: the real header, and then the words."""
    header = bytearray(512)
    fields = {0: 1100, 4: core_type, 52: clone, 56: gen, 60: run, 100: len(words), 152: project}
    for offset, number in fields.items():
        struct.pack_into(">I", header, offset, number)
    return bytes(header) + words.encode()


def result_members(path):
    with tarfile.open(fileobj=io.BytesIO(Path(path).read_bytes()[512:])) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


class FoldingClient:
    """Every row is in client.db-wal, as in a client that has not yet exited."""

    def __init__(self, directory):
        self.directory = Path(directory)
        self.database = self.directory / "client.db"
        self.rows = {}
        self.units = 0
        (self.directory / "work").mkdir(parents=True)
        key = f"-----BEGIN PRIVATE KEY-----\n{SECRETS['key']}\n-----END PRIVATE KEY-----\n"
        self.rows["config"] = {
            "version": 2,
            "key": key,
            "machine-id": "3d1219c7c4c5404aaa1f6d2a48adfda4",
            "config": {"user": "tester", "team": 0, "passkey": SECRETS["passkey"]},
            "account": {"pubkey": SECRETS["account"]},
            **{name: secret for name, secret in SECRETS.items() if name.endswith("-token")},
        }
        group = {"paused": False, "cuda": True, "hip": True, "cpus": 1, "gpus": {}}
        self.put("groups", "", {**group, "key": int(SECRETS["group-key"])})
        self.log("*********************** Folding@home Client ***********************", level=1)
        self.log("    Version: 8.5.7", level=1)

    def log(self, text, level=3):
        with open(self.directory / "log.txt", "a") as log:
            log.writelines(f"09:25:02:I{level}:{line}\n" for line in text.splitlines())

    def put(self, table, name, value):
        """Sets one row. SQLite empties the WAL on closing, so the files are copied before that."""
        self.rows.setdefault(table, {})[name] = value
        draft = self.directory / "draft.db"
        with contextlib.closing(sqlite3.connect(draft)) as database:
            database.execute("PRAGMA synchronous=OFF")
            database.execute("PRAGMA journal_mode=WAL")
            for each, rows in self.rows.items():
                database.execute(f'CREATE TABLE "{each}" (name TEXT PRIMARY KEY,value)')
                for key, row in rows.items():
                    text = json.dumps(row, indent=2) if isinstance(row, dict) else row
                    database.execute(f'INSERT INTO "{each}" VALUES (?,?)', (key, text))
            database.commit()
            for suffix in "", "-wal":
                Path(shutil.copy(f"{draft}{suffix}", f"{self.database}{suffix}")).chmod(0o600)
        draft.unlink()

    def add_core(self, program, *beside, folder=CORE_FOLDER, core_type=0x27):
        """Gives the core as an assignment names it, and sets self.core to its path."""
        name = f"FahCore_{core_type:02x}{'.exe' if str(program).endswith('.exe') else ''}"
        self.core = self.directory / "cores" / folder / name
        self.core.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(program, self.core)
        for path in beside:
            shutil.copy(path, self.core.parent)
        url = f"https://cores.invalid/{folder}.tar.bz2"
        core = {"type": core_type, "url": url, "sha256": "00" * 32}
        self.put("cores", url, {**core, "path": f"cores/{folder}/{name}"})
        return core

    def add_unit(self, core, words="", name=UNIT_ID, state="RUN", cpus=1, gpus=(), gen=3):
        """Gives the unit's folder."""
        folder = self.directory / "work" / name
        folder.mkdir()
        (folder / "wudata_01.dat").write_bytes(wudata(words, core["type"], gen=gen))
        self.units += 1
        resources = {"cpus": cpus, "gpus": list(gpus)}
        request = {"id": "CLIENT", "time": "2026-01-02T03:04:05Z", "user": "tester", "team": 0}
        assignment = {"project": 12345, "ws": "ws.invalid", "timeout": 86400, "deadline": 172800}
        data = {
            "request": {"data": {**request, "passkey": SECRETS["passkey"]}},
            "assignment": {"data": {**assignment, **resources, "credit": 1, "core": core}},
            "wu": {"data": {"run": 1, "clone": 2, "gen": gen, "sha256": "AAAA"}},
        }
        status = {"id": name, "number": self.units, "group": "", "state": state, **resources}
        self.put("units", name, {"state": status, "data": data})
        return folder

    def log_start(self, hardware="-np 1", name=UNIT_ID):
        always = f"-dir {name} -suffix 01 -version 8.5.7 -lifeline 21890"
        self.log(f"Running FahCore: {self.core} {always} {hardware}")

    @contextlib.contextmanager
    def locked(self):
        """Another process holds the lock, since ours would go when a test reads the file. It is
        killed, so that the rows stay in the WAL."""
        command = [sys.executable, "-S", "-c", HOLD_LOCK, self.database]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
            try:
                assert holder.stdout.readline(), "the database could not be locked"
                yield self
            finally:
                holder.kill()
