"""Makes tasks of the stand-in whose best setting is known."""
import json
import re

from boinc_files import DataDirectory
from harness import BIN, script

TUNABLE = BIN / "tunable"
GPU = "<coproc><type>NVIDIA</type><count>1</count></coproc><plan_class>fast</plan_class>"
QUICK = "--api no --steps 1 --card 0.4"
FASTER = "--speed 3"


def bare(arguments=QUICK, counts="1"):
    task = ["--app", TUNABLE, "--plain", "--output", "out", "--cmdline", arguments]
    return [*task, "--gpu-type", "NVIDIA", "--tasks-per-gpu", counts]


def task_of_script(replay, body, counts="1"):
    app = script(replay.directory / "app", body)
    return ["--app", app, "--plain", "--cmdline", "", "--output", "out", "--tasks-per-gpu", counts]


def variants(*texts):
    return [word for text in texts for word in ("--variant", text)]


def with_plan_class(data, version):
    """A task names the plan class of its version."""
    if found := re.search("<plan_class>.*</plan_class>", version):
        data.body = data.body.replace("<state>", f"{found[0]}<state>")
    return data.write()


def of_client(replay, config=None, version=GPU, arguments=QUICK):
    data = DataDirectory(replay.directory / "data", version_extra=version, program=TUNABLE)
    with_plan_class(data.add_task("one", arguments), version)
    if config is not None:
        (data.project / "app_config.xml").write_bytes(config)
    return data, ["--data-dir", data.path, "--wu", "one", "--plain"]


def setting(row):
    return row["variant"], row["tasks_per_gpu"]


def row_of(report, variant, tasks=1):
    return next(row for row in report["rows"] if setting(row) == (variant, tasks))


def warns(report, text):
    return any(text in warning for warning in report["warnings"])


def journal_of(directory):
    return [json.loads(line) for line in (directory / "journal.jsonl").read_text().splitlines()]
