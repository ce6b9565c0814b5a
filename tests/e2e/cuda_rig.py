"""The fixture `cuda` runs the cases of cuda-bugs on the CUDA emulator."""
import re
import shutil
import subprocess
from pathlib import Path

from harness import BIN, BUILD, ROOT, need

CUDA_BUGS = BIN / "cuda-bugs"
EMULATOR = BUILD / "cuda-emulator"
OLD_EMULATOR = BUILD / "cuda-emulator-11"
FAULTY = BUILD / "faulty-cuda"
TOOLS = ROOT / "tests/helpers/faulty_cuda/tools"
MODULES = BUILD / "cuda-modules"
LIBRARY = "libcuda.so.1"


class CudaRig:
    """A driver is a folder for LD_LIBRARY_PATH. Each `case` may have a seed after its name."""

    def __init__(self, replay):
        self.replay = replay
        self.app = CUDA_BUGS

    def driver(self, settings, name="driver", emulator=EMULATOR):
        """Gives an emulator with these settings. The same name again changes them."""
        folder = self.replay.directory / name
        folder.mkdir(exist_ok=True)
        if not (folder / LIBRARY).exists():
            shutil.copy(emulator / LIBRARY, folder)
        (folder / f"{LIBRARY}.settings").write_text(settings)
        return folder

    def faulty(self, settings, emulator_settings="", name="faulty"):
        """Gives the faulty driver, around an emulator of its own."""
        folder = self.driver(f"{settings} log={self.replay.directory / name}/log", name, FAULTY)
        wrapped = folder / "libcuda-wrapped.so"
        shutil.copy(EMULATOR / LIBRARY, wrapped)
        Path(f"{wrapped}.settings").write_text(emulator_settings)
        return folder

    def faults(self, driver, program="cuda-bugs"):
        """Gives the launches at which the faulty driver struck in that program."""
        log = driver / "log"
        lines = [line.split() for line in log.read_text().splitlines()] if log.exists() else []
        return [{"index": int(line[3]), "kernel": line[5]} for line in lines if line[1] == program]

    def install_sanitizer(self):
        self.replay.env["PATH"] = f"{TOOLS}:{self.replay.env['PATH']}"

    def env(self, driver=EMULATOR):
        return ["--env", f"LD_LIBRARY_PATH={driver}"]

    def install(self, driver=EMULATOR):
        """Makes it the driver that boinc-replay finds in its own environment."""
        self.replay.env["LD_LIBRARY_PATH"] = str(driver)

    def task(self, case, driver=EMULATOR):
        app = ["--plain", "--app", self.app, "--cmdline", case, "--output", "result.txt"]
        return [*app, *self.env(driver)]

    def record(self, case, *options, driver=EMULATOR, out="recorded"):
        return self.replay.run(*self.task(case, driver), "--record", "--out", out, *options)

    def run(self, command, driver=EMULATOR, folder=None):
        """Runs a command without boinc-replay."""
        env = {**self.replay.env, "LD_LIBRARY_PATH": str(driver)}
        folder = folder or self.replay.directory
        return subprocess.run(
            command, cwd=folder, env=env, capture_output=True, text=True, timeout=100
        )

    def bare(self, case, driver=EMULATOR):
        return self.run([self.app, *case.split()], driver)

    def bug(self, case):
        """Gives the launch that a case with a bug names. Do not ask this of `hang`."""
        index, kernel = re.search(
            r"bug in launch (\d+) kernel (\w+)", self.bare(case).stdout
        ).groups()
        return {"index": int(index), "kernel": kernel}

    def launch_count(self, case):
        return int(re.search(r"launches (\d+)", self.bare(case).stdout)[1])

    def reproducer_statuses(self, folder, *drivers):
        """Builds the reproducer in the folder, and gives its exit status on each driver."""
        folder = self.replay.directory / folder
        build = [need("cc"), "reproduce.c", f"-L{EMULATOR}", "-lcuda"]
        subprocess.run(build, cwd=folder, check=True)
        return [self.run(["./a.out"], each, folder).returncode for each in drivers or [EMULATOR]]
