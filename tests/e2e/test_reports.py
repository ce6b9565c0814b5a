"""These tests cover the JUnit, CSV and HTML reports. They load the page in a real Chromium."""
import csv
import os
import xml.etree.ElementTree as ElementTree

import pytest
from boinc_files import work_unit
from harness import BIN, BUILD, GOOD, need
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

MARKUP = '"><img src=x onerror=document.title=666>&amp;'
UNSAFE_TEXT = f"=1+1;@SUM(1) {MARKUP} \x1b[31m ]]> \udcff"


@pytest.fixture
def browser(tmp_path):
    options = webdriver.ChromeOptions()
    options.binary_location = need("chromium")
    flags = (
        "headless disable-gpu disable-background-networking disable-component-update "
        "disable-sync no-first-run"
    )
    for flag in flags.split() + (["no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.add_argument(f"--user-data-dir={tmp_path}/browser")
    with webdriver.Chrome(service=Service(need("chromedriver")), options=options) as driver:
        yield driver


def run_batch_with_unsafe_text(replay, *exports):
    folder = replay.directory / "set"
    wrong = work_unit(folder / UNSAFE_TEXT, "init copy=in:out finish=0", "input\n")
    (wrong / "files/input").write_text(UNSAFE_TEXT, errors="surrogateescape")
    work_unit(folder / "hang", "init spin")
    work_unit(folder / "slow", "init work=11 write=out:x finish=0")
    work_unit(folder / "quick", GOOD)
    (work_unit(folder / "broken", GOOD) / "task.xml").write_text("")
    done = replay.raw("batch", "set", "-j", "3", "--stall-timeout", "3", *exports)
    assert done.returncode == 1
    assert "\x1b" not in done.stdout + done.stderr


def texts(browser, selector):
    return [element.text for element in browser.find_elements(By.CSS_SELECTOR, selector)]


def test_every_format_of_a_batch_keeps_app_text_as_text(replay, browser):
    run_batch_with_unsafe_text(
        replay, "--junit", "out/junit.xml", "--csv", "runs.csv", "--html", "page.html"
    )

    suite = ElementTree.parse(replay.directory / "out/junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["5", "2", "1"]
    assert MARKUP in suite[0].get("name")
    assert suite[0].find("failure").get("type") == "result-differs"

    with open(replay.directory / "runs.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["verdict"] for row in rows] == ["fail", "error", "hang", "pass", "pass"]
    assert rows[0]["work_unit"].startswith("'=1+1;'@SUM")
    assert float(rows[4]["wall"]) > 11
    cells = [cell for row in rows for cell in row.values()]
    assert not any(cell[:1] in tuple("=+-@") for cell in cells)
    assert not any("\x1b" in cell for cell in cells)

    browser.get((replay.directory / "page.html").as_uri())
    assert "666" not in browser.title
    assert not texts(browser, "img, link, script[src]")
    assert MARKUP in texts(browser, "#runs td")[0]
    assert "onerror" in texts(browser, ".differences")[0]
    assert "misbehave" in texts(browser, ".stack")[0] or "program" in texts(browser, ".stack")[0]
    wall = browser.find_element(By.XPATH, "//th/button[text()='Wall']")
    wall.click()
    ascending = texts(browser, "#runs td:first-child")
    wall.click()
    assert texts(browser, "#runs td:first-child") == ascending[::-1]
    assert (ascending[0], ascending[-1]) == ("broken", "slow")
    browser.find_element(By.LINK_TEXT, "slow").click()
    assert "Progress" in texts(browser, "details:target figcaption")
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def test_the_page_of_one_run_shows_its_budget_and_kernels(replay, browser):
    replay.env["POCL_CACHE_DIR"] = str(BUILD / "pocl-cache")
    task = [
        "--app",
        BIN / "misbehave-opencl",
        "--cmdline",
        "init gpu-open gpu-short=7 work=2 finish=0",
    ]
    replay.run(*task, "--cpu-as-gpu", "--html", "page.html", "--junit", "junit.xml")
    browser.get((replay.directory / "page.html").as_uri())
    assert texts(browser, "h1 span") == ["PASS"]
    assert "short_kernel 7" in texts(browser, ".kernels")[0]
    assert len(texts(browser, ".budget tr")) == 11
    assert texts(browser, "figcaption")[:2] == ["Progress", "CPU, of one core"]
    assert ElementTree.parse(replay.directory / "junit.xml").getroot().get("tests") == "1"


def test_a_run_that_cannot_start_is_an_error_in_junit(replay):
    replay.run("--wu", "absent", "--junit", "junit.xml")
    assert (
        ElementTree.parse(replay.directory / "junit.xml").find(".//error").get("type")
        == "missing-input"
    )


def test_a_report_that_cannot_be_written_is_no_success(replay):
    done = replay.raw("--plain", "--app", "/bin/true", "--csv", "/dev/full")
    assert done.returncode == 125
    assert "No space left" in done.stderr
