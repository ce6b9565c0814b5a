"""Runs the real client in the current directory. Use it only in a private network namespace."""
import shutil
import subprocess
import sys
import time
from pathlib import Path

PROGRAM = Path(shutil.which("boinc")).resolve()
LOG = Path("client.log")


class Client:
    """Leaving the `with` block kills a client that has not quit."""

    def __enter__(self):
        with LOG.open("w") as output:
            command = ["stdbuf", "-oL", PROGRAM]
            self.process = subprocess.Popen(command, stdout=output, stderr=output)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def wait_until(self, condition, wanted, seconds=100):
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline or self.process.poll() is not None:
                sys.exit(f"There never were {wanted}:\n{LOG.read_text()}")
            time.sleep(0.1)

    def wait_for_text(self, text, count=1, file=LOG, seconds=100):
        self.wait_until(
            lambda: file.exists() and file.read_text().count(text) >= count,
            f"{count} of {text!r} in {file}",
            seconds,
        )

    def manage(self, *words):
        """boinccmd reads the password that the client has left in the current directory."""
        command = [PROGRAM.with_name("boinccmd"), "--host", "127.0.0.1", *words]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=100)

    def quit(self):
        """SIGTERM would not do. The client's handler logs the signal with the time of day, and so
        deadlocks if the client was itself in localtime()."""
        self.manage("--quit")
        self.process.wait(100)
