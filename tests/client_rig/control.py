"""Runs the real client in the current directory, and has it disturb its one task.

    control.py suspend|throttle|quit PROJECT_URL TASK

The task's app is control_probe.c, and $PROBE_LOG names its log. Each step waits for the log, not
for a time. Start it only in a private network namespace.
"""
import os
import sys
from pathlib import Path

from client import Client

event, url, task = sys.argv[1:]


def wait_for_lines(count):
    client.wait_for_text("\n", count, Path(os.environ["PROBE_LOG"]))


def pause_task(times):
    for done in range(times):
        client.manage("--task", url, task, "suspend")
        wait_for_lines(2 + 2 * done)
        client.manage("--task", url, task, "resume")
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
with Client() as client:
    client.wait_for_text("checkpointed")
    if event == "throttle":
        # If a throttling message is still unread when the client exits, it sends no <quit/>, and
        # waits a minute for the app. So it is left to be killed, and the app then ends by itself.
        wait_for_lines(1 + 8)
    else:
        pause_task(times=3 if event == "suspend" else 1)
        client.quit()
