"""These tests run the stand-in Folding@home core, built for Windows, under Debian's Wine."""
import shutil

import pytest
from folding_client import wudata
from harness import BIN, BUILD, PASS, need, private_network


@pytest.fixture
def fold(replay):
    need("wine")
    replay.prefix = private_network()
    replay.env["XDG_CACHE_HOME"] = str(BUILD / "wine-cache")
    core = shutil.copy(BIN / "folding-core-driver.exe", replay.directory / "FahCore_27.exe")
    shutil.copy(BIN / "driver.dll", replay.directory)

    def run(words, *options):
        (replay.directory / "wudata_01.dat").write_bytes(wudata(words))
        return replay.run("--app", core, "--wu", "wudata_01.dat", *options)

    return run


def test_a_core_passes_and_its_time_is_found_in_its_dll(fold):
    """The core gives up at once unless its lifeline is a living Windows process."""
    report = fold("frames=2 seconds=0.6 spin", "--cpu-profile")
    assert report.outcome == PASS
    assert report["app"]["windows_exit_code"] == 100
    assert "driver.dll" in [module["name"] for module in report["cpu"]["modules"]]


def test_an_exit_code_that_only_ends_like_100_fails(fold):
    report = fold("frames=1 seconds=1 exit=0xC0000064")
    assert report["verdict"] == "fail"
    assert "0xC0000064" in report["summary"]


def test_a_hung_core_is_found_and_stopped_with_ctrl_break(fold):
    report = fold("frames=5 hang-at=40", "--stall-timeout", "3")
    assert report["verdict"] == "hang"
    assert report["app"]["fraction_done"] == 0.4
    assert "Caught signal CTRL_BREAK_EVENT" in report.result("logfile_01.txt")


def test_a_build_without_the_bridge_refuses_a_core(replay, fold):
    replay.program = shutil.copy(replay.program, replay.directory)
    report = fold("")
    assert report["verdict"] == "error"
    assert "lifeline" in report["summary"]
