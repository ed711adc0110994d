# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""report.html in Chromium. With SCREENSHOTS=DIR, each test leaves a picture there."""

import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from driver.captures import CAPTURES

pytestmark = pytest.mark.xdist_group("chromium")

HOSTILE = "</script><img src=x onerror=document.title=1>"


@pytest.fixture(scope="module")
def chromium():
    options = webdriver.ChromeOptions()
    for argument in ("--headless=new", "--no-sandbox", "--window-size=1300,950",
                     "--disable-dev-shm-usage", "--disable-background-networking",
                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "localhost,127.0.0.1")
        with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as it:
            yield it


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, directory):
        """From a copy, since it must need nothing beside it."""
        self.browser.get(shutil.copy(directory / "report.html", directory.parent / "alone.html")
                         .as_uri())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)


@pytest.fixture
def page(chromium, request):
    yield Page(chromium)
    if os.environ.get("SCREENSHOTS"):
        chromium.save_screenshot(f"{os.environ['SCREENSHOTS']}/{request.node.name}.png")
    assert chromium.get_log("browser") == []


def test_a_failure_is_on_top_with_its_step_marked_and_both_values(drill, page):
    bad = drill.write("z.drill", "call connect\nrecv REQ mtu=5\nsend REP\nrecv DREQ")
    page.open(drill.command("run", "ibcm/active", bad).out)
    assert page.texts("#gate") == ["Failed"] and page.texts(".result .id")[0] == "z"
    assert [text.split()[0] for text in page.texts(".offending .arrow")] == ["REQ", "RTU"]
    page.find(".trace-entry.offending").click()
    assert page.texts(".fields .wrong td") == ["mtu", "3", "5"]
    assert "retry_count" in page.texts(".fields td")


def test_failures_with_one_cause_are_one_entry(drill, page):
    names = [drill.write(f"{name}.drill", text) for name, text in {
        "a": "check 1 = 2", "b": "call connect\nrecv REQ mtu=5",
        "c": "call connect\nrecv REQ mtu=4", "fine": "call listen"}.items()]
    page.open(drill.command("run", *names).out)
    assert page.texts(".cause h2")[0] == "Cause 1, in 2 scenarios: a wrong mtu"
    assert page.texts(".result .id") == ["b", "a", "fine"]
    page.find(".others summary").click()
    WebDriverWait(page.browser, 60).until(lambda _: page.texts(".others .id") == ["c"])
    page.find("#filter").send_keys("mtu")
    assert page.texts(".result .id") == ["b", "c"] and page.texts(".cause") == []


def test_a_crash_shows_its_stack_with_source_lines(drill, page):
    run = drill.play("call listen")
    places = [{"function": "inner", "file": HOSTILE, "line": 7},
              {"function": "outer", "file": "cm.c", "line": 90}]
    stack = [{"function": "schedule"},
             {"function": "outer", "module": "ib_cm", "driver": True, "source": places}]
    crashed = run.only | {"verdict": "crash", "fails_run": True, "stack": stack}
    (run.out / "results.json").write_text(json.dumps(run.report | {"results": [crashed]}))
    drill.command("report", run.out)
    page.open(run.out)
    assert page.texts(".stack td") == ["schedule", "", "", "inner (inlined)", f"{HOSTILE}:7",
                                       "ib_cm", "outer", "cm.c:90", "ib_cm"]


def test_a_missing_message_has_its_place(drill, page):
    page.open(drill.play("call listen\nsend REQ\nrecv REP").out)
    assert page.texts(".trace-entry")[-1].startswith("expected REP, got nothing")


def test_a_failure_in_a_loop_shows_its_round(drill, page):
    page.open(drill.play("for n in 1..3\ncheck $n != 2\nend").out)
    assert page.texts(".round") == ["With $n=2"]


def test_filtering_and_the_rule_table(drill, page):
    page.open(drill.command("run", "ibcm/passive", drill.write("s.drill", "check 1 = 2")).out)
    page.find("#show-fail").click()
    assert "s" not in page.texts(".result .id")
    page.find("#filter").send_keys("passive/accept")
    assert all("passive/accept" in name for name in page.texts(".result .id"))
    page.find("#show-fail").click()
    page.find("#tab-rules").click()
    assert page.texts(".rules tbody tr:first-child td")[:3] == ["scenario.step", "must", "1"]
    page.find(".rules .link").click()
    assert page.texts(".result .id")[0] == "s"


def test_the_matrix_holds_the_devices_answers(drill, page):
    page.open(drill.command("run", "ibcm/matrix", "iwarp/matrix").out)
    assert page.texts("#gate") == ["Passed"]
    page.find("#tab-matrix").click()
    rows = page.browser.execute_script(
        "return [...document.querySelectorAll('.matrix')].map(t => [...t.rows].map("
        "r => [...r.cells].map(c => c.textContent)))")
    cells = {(state, row[0]): answer for table in rows for row in table
             for state, answer in zip(table[0], row)}
    assert cells["active-established", "rep"] == "RTU"
    assert cells["passive-operating", "empty-read"] == "READ_RESP"
    assert cells["passive-operating", "wrong-msn"].startswith("TERMINATE")


def test_bytes_from_the_device_stay_text(drill, page):
    drill.write("w", f"format 1\ns scenario.step {HOSTILE}")
    drill.write("l.list", "format 1\ns")
    run = drill.play(f'title {HOSTILE}\ncall connect private="{HOSTILE}"\nrecv REQ private="x"',
                     "--waivers", "w", "--must-pass", "l.list")
    (run.out / "scenarios/s.log").write_bytes(HOSTILE.encode() + b"<!--\xff")
    drill.command("report", run.out)
    page.open(run.out)
    assert HOSTILE in page.texts(".log")[0] and HOSTILE in page.texts(".fields .wrong")[0]
    assert page.texts("img") == [] and page.texts("#gate") == ["Failures waived"]
    page.find("#tab-lists").click()
    assert HOSTILE in page.texts(".waivers td") and page.texts("img") == []


def test_thousands_of_results_are_drawn_a_page_at_a_time(drill, page):
    run = drill.command("run", "ibcm/active/connect")
    many = run.report | {"results": [run.only | {"id": f"n/{i}"} for i in range(10000)]}
    (run.out / "results.json").write_text(json.dumps(many))
    drill.command("report", run.out)
    page.open(run.out)
    assert page.texts("#count") == ["10000 of 10000"] and len(page.texts("main *")) < 2000
    page.find("#more").click()
    assert len(page.texts(".result")) == 400


def test_a_capture(drill, page):
    run = drill.play("call listen\nsend REQ mtu=9\nquiet\nb: call connect\nb: recv REQ")
    drill.command("check", "--out", "checked", run.file("s", "pcap"))
    page.open(drill.directory / "checked")
    assert page.texts("#gate") == ["Failed"] and "Violations: 1" in page.texts("#summary")[0]
    assert page.texts(".fields .wrong td")[:2] == ["mtu", "9"]


def test_a_long_ladder_keeps_its_end(drill, page):
    page.open(drill.command("check", CAPTURES / "long.pcap").out)
    rungs = page.texts(".trace-entry .arrow")
    assert rungs[0].startswith("MPA_REQ") and rungs[-1].startswith("TERMINATE")
    total = sum(drill.load("rdmadrill-out/check.json")["messages"].values())
    assert (len(rungs), rungs[20]) == (41, f"{total - 40} messages left out")


def test_a_violation_stays_in_the_middle_of_a_long_ladder(drill, page):
    sends = "send WRITE\n" * 30
    run = drill.play("call listen\nsend MPA_REQ\nevent connect_request\ncall accept\nrecv MPA_REP\n"
                     f"{sends}send WRITE ddp_reserved=1\n{sends}")
    drill.command("check", "--out", "checked", run.file("s", "pcap"))
    page.open(drill.directory / "checked")
    assert ["ddp_reserved=1" in text for text in page.texts(".offending")] == [True]
    assert page.texts(".remark .arrow") == ["12 messages left out", "10 messages left out"]


def test_a_diagnosis_leads_to_its_connections(drill, page):
    page.open(drill.command("check", CAPTURES / "two-link-types.pcapng").out)
    assert len(page.texts(".result")) == len(page.texts(".diagnoses tbody tr")) == 2
    page.find(".diagnoses .link").click()
    assert page.texts(".result .diagnosis") == page.texts(".diagnoses td")[2:3]


def test_a_capture_with_nothing_to_judge_has_not_passed(drill, page):
    page.open(drill.command("check", CAPTURES / "no-cm.pcap").out)
    assert page.texts("#gate") == ["Incomplete"] and "RC data" in page.texts("#diagnoses")[0]


def test_a_campaign(drill, page):
    drill.command("fuzz", "--out", "c", "--engine-option=-runs=300", "ibcm/active/connect")
    drill.write("c/findings/leak-f/kernel.log", HOSTILE)
    drill.write("c/stats.json", json.dumps(drill.load("c/stats.json") | {
        "findings": [{"title": "leak: f", "signature": "leak-f"}]}))
    drill.command("fuzz", "--out", "c", "--seconds", "0", "ibcm/active/connect")
    page.open(drill.directory / "c")
    assert page.texts(".result .id") == ["leak-f"] and page.texts(".log") == [HOSTILE]
    assert len(page.find("polyline").get_attribute("points").split()) >= 2
