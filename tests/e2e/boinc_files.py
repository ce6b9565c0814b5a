"""These helpers write data directories and work units as BOINC clients and servers do."""
import hashlib
import shutil
from xml.sax.saxutils import escape

from harness import MISBEHAVE

URL = "http://alpha.invalid/sci/"
PROJECT = "alpha.invalid_sci"


def ref(name, open_name="", flags=""):
    opened = f"<open_name>{open_name}</open_name>" if open_name else ""
    return f"<file_ref><file_name>{name}</file_name>{opened}{flags}</file_ref>\n"


class DataDirectory:
    def __init__(
        self,
        path,
        app="science",
        api="7.20.5",
        version_extra="",
        file_tag="file",
        program=MISBEHAVE,
    ):
        self.path = path
        self.app = app
        self.file_tag = file_tag
        self.project = path / "projects" / PROJECT
        self.project.mkdir(parents=True)
        shutil.copy(program, self.project / "program_1.00")
        self.project_extra = ""
        self.tail = ""
        self.body = self.described("program_1.00", "<executable/>") + (
            f"<app_version><app_name>{app}</app_name><version_num>100</version_num>\n"
            f"<platform>x86_64-pc-linux-gnu</platform><api_version>{api}</api_version>\n"
            f"{version_extra}"
            f"{ref('program_1.00', flags='<main_program/>')}</app_version>\n"
        )

    def element(self, name, inside):
        return f"<{self.file_tag}><name>{name}</name>{inside}</{self.file_tag}>\n"

    def described(self, name, extra=""):
        content = (self.project / name).read_bytes()
        checksum = hashlib.md5(content).hexdigest()
        return self.element(
            name, f"<nbytes>{len(content)}.000000</nbytes><md5_cksum>{checksum}</md5_cksum>{extra}"
        )

    def add_task(self, name, command_line, output="<max_nbytes>1000</max_nbytes>", **extra):
        """The task reads `in` and writes `out`. If `output` is None, it has no output file."""
        (self.project / f"{name}.dat").write_text(f"input of {name}\n")
        self.body += self.described(f"{name}.dat", extra.get("input", ""))
        outputs = ""
        if output is not None:
            self.body += self.element(f"{name}_0_0", output)
            outputs = ref(f"{name}_0_0", "out")
        self.body += (
            f"<workunit><name>{name}</name><app_name>{self.app}</app_name>\n"
            f"<command_line>\n{command_line}\n</command_line>\n"
            f"{ref(name + '.dat', 'in')}</workunit>\n"
            f"<result><name>{name}_0</name><wu_name>{name}</wu_name><state>2</state>\n"
            f"<platform>x86_64-pc-linux-gnu</platform><version_num>100</version_num>\n"
            f"{outputs}</result>\n"
        )
        return self.write()

    def begin(self, name, files):
        """Gives the task a slot with these files in it."""
        slot = self.path / "slots/3"
        slot.mkdir(parents=True)
        for file, text in files.items():
            (slot / file).write_text(text)
        self.tail = (
            f"<active_task_set><active_task><project_master_url>{URL}</project_master_url>"
            f"<result_name>{name}_0</result_name><slot>3</slot>"
            "<checkpoint_cpu_time>12.5</checkpoint_cpu_time></active_task></active_task_set>\n"
        )
        self.write()
        return slot

    def text(self):
        return (
            f"<client_state>\n<project><master_url>{URL}</master_url>\n"
            f"<project_name>Alpha & Omega</project_name>{self.project_extra}</project>\n"
            f"{self.body}{self.tail}</client_state>\n"
        )

    def write(self):
        (self.path / "client_state.xml").write_text(self.text())
        return self


def work_unit(folder, actions, expected=None, version="", workunit="", top="", program=MISBEHAVE):
    """Writes a saved work unit whose input is `in` and whose output is `out`."""
    (folder / "files").mkdir(parents=True)
    (folder / "files/program").symlink_to(program)
    (folder / "files/input").write_text("input\n")
    (folder / "task.xml").write_text(
        f"<replay_task><format>1</format>{top}<app_version><app_name>science</app_name>"
        f"<api_version>7.20.5</api_version>{version}{ref('program', flags='<main_program/>')}"
        f"</app_version><workunit><name>wu</name><app_name>science</app_name>{workunit}"
        f"<command_line>{escape(actions)}</command_line>{ref('input', 'in')}</workunit>"
        f"<result><name>wu_0</name><wu_name>wu</wu_name>{ref('wu_0_0', 'out')}</result>"
        "</replay_task>\n"
    )
    if expected is not None:
        (folder / "expected").mkdir()
        (folder / "expected/out").write_text(expected)
    return folder
