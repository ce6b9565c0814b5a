"""Runs the real client in the current directory, and has it disturb its one task.

    control.py suspend|throttle|quit PROJECT_URL TASK

The task's app is control_probe.c, and $PROBE_LOG names its log. Each step waits for the log, not
for a time. Start it only in a private network namespace.
"""
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

event, url, task = sys.argv[1:]
client = Path(shutil.which("boinc")).resolve()
probe_log, client_log = Path(os.environ["PROBE_LOG"]), Path("client.log")
PASSWORD = "rig"


def wait_for_lines(count):
    wait_for(probe_log, "\n", count)


def wait_for(log, text, count=1):
    deadline = time.monotonic() + 100
    while not log.exists() or log.read_text().count(text) < count:
        if time.monotonic() > deadline or running.poll() is not None:
            sys.exit(f"{log} never had {count} of {text!r}:\n{client_log.read_text()}")
        time.sleep(0.1)


def press(button):
    manager = [client.with_name("boinccmd"), "--host", "127.0.0.1", "--passwd", PASSWORD]
    subprocess.run([*manager, "--task", url, task, button], check=True)


def pause_task(times):
    for done in range(times):
        press("suspend")
        wait_for_lines(2 + 2 * done)
        press("resume")
        wait_for_lines(3 + 2 * done)


# The client pauses a task that has made a checkpoint by <quit/>, unless it may stay in memory.
Path("global_prefs_override.xml").write_text(
    "<global_preferences>\n<suspend_cpu_usage>0</suspend_cpu_usage>\n"
    f"<leave_apps_in_memory>{int(event != 'quit')}</leave_apps_in_memory>\n"
    f"<cpu_usage_limit>{50 if event == 'throttle' else 100}</cpu_usage_limit>\n"
    "</global_preferences>\n"
)
Path("cc_config.xml").write_text(
    "<cc_config><log_flags><checkpoint_debug/></log_flags><options><no_info_fetch/><no_gpus/>"
    "<dont_contact_ref_site/><skip_cpu_benchmarks/><unsigned_apps_ok/><no_priority_change/>"
    "</options></cc_config>"
)
Path("gui_rpc_auth.cfg").write_text(PASSWORD)
with client_log.open("w") as output:
    running = subprocess.Popen(["stdbuf", "-oL", client], stdout=output, stderr=output)
try:
    wait_for(client_log, "checkpointed")
    if event == "throttle":
        wait_for_lines(1 + 8)
    else:
        pause_task(times=3 if event == "suspend" else 1)
finally:
    # If a throttling message is still unread when the client exits, it sends no <quit/>, and waits
    # a minute for the app. So it is killed instead, and the app then ends by itself.
    (running.kill if event == "throttle" else running.terminate)()
    running.wait()
