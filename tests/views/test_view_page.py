"""The HTML page, in a real browser that has no network."""

import json
import os
import shutil
from base64 import b64decode
from io import BytesIO
from pathlib import Path

import pytest
from matplotlib.image import imread
from selenium.webdriver import ActionChains, Chrome, ChromeOptions, ChromeService, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import aicore_sim
from aicore_sim.report.advice import Advice
from aicore_sim.report.finding import Finding, Mark
from aicore_sim.views.page import comparison_page

ADD = (Path(__file__).parents[2] / "kernels" / "add.py").read_text().splitlines()
ADD_LINE = next(number for number, line in enumerate(ADD, 1) if "asc.add(" in line)
MARKUP = "</script></template><img src=x><b>加 {{7*7}} &amp;"
FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1400,1600"),
)


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, name="page.html", run=0):
        self.browser.get(Path(name).resolve().as_uri())
        self.wait_for_run(run)

    def wait_for_run(self, run):
        self.wait(lambda: self.all(f"main[data-run='{run}']"))

    def wait(self, condition):
        WebDriverWait(self.browser, 120, 0.05).until(lambda _: condition())

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def text(self, selector):
        return " ".join(self.one(selector).get_property("textContent").split())

    def value(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def point(self, across, down):
        """The mouse at a share of the timeline's width, and so many pixels below its top."""
        canvas = self.one("canvas")
        self.browser.execute_script("arguments[0].scrollIntoView()", canvas)
        width, height = canvas.size["width"], canvas.size["height"]
        offsets = round((across - 0.5) * width), round(down - height / 2)
        return ActionChains(self.browser, duration=0).move_to_element_with_offset(canvas, *offsets)

    def pixel(self, across, down):
        self.browser.execute_async_script("requestAnimationFrame(arguments[0])")
        picture = b64decode(self.value("timeline.canvas.toDataURL()").partition(",")[2])
        image = imread(BytesIO(picture))
        return (image[down, int(across * image.shape[1]), :3] * 255).round().tolist()


@pytest.fixture(scope="module")
def browser():
    options = ChromeOptions()
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.fail("these tests need chromium and chromedriver on the PATH")
    options.binary_location = chromium
    for flag in FLAGS + (("--no-sandbox",) if os.geteuid() == 0 else ()):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with Chrome(options, ChromeService(driver)) as browser:
        browser.get("about:blank")
        browser.get_log("performance")  # its own start page
        yield browser


@pytest.fixture
def page(browser, tmp_path, monkeypatch):
    """Every test also shows that the page logs nothing, and asks for no file but itself."""
    monkeypatch.chdir(tmp_path)
    yield Page(browser)
    messages = (json.loads(each["message"])["message"] for each in browser.get_log("performance"))
    requests = (each["params"] for each in messages if each["method"].endswith("requestWillBeSent"))
    urls = {each["request"]["url"] for each in requests}
    assert browser.get_log("browser") == []
    assert {url for url in urls if not url.startswith("data:")} == {browser.current_url}


def test_a_line_and_its_instructions_lead_to_each_other(cli, page):
    cli("run add -p length=65536 -p tile=8192 --html page.html")
    page.open()
    assert "bit-exact" in page.text("header")
    assert "256 KiB" in page.text("#traffic")
    assert len(page.all("#roofline .point")) == 2
    assert [each.text for each in page.all("#buffers button")] == ["in_x", "in_y", "out_z"]

    page.all("#lines .line")[ADD_LINE - 1].click()
    assert "V: Add8" in page.text("#parts")
    for button, tile in (("#next", 0), ("#next", 1), ("#previous", 0), ("#previous", 7)):
        page.one(button).click()
        assert f"tile {tile}" in page.text("#instruction")

    page.one("body").send_keys(Keys.ESCAPE)
    assert not page.all(".line.chosen")
    start, end, (left, right) = page.value(
        "[timeline.lanes[2].all[0].starts[7], timeline.lanes[2].all[0].ends[7], timeline.range]"
    )
    page.point(((start + end) / 2 - left) / (right - left), 62).click().perform()
    assert page.text(".line.chosen code") == ADD[ADD_LINE - 1].strip()

    page.one("#buffers button").click()
    assert "init_buffer(self.in_x" in page.text(".line.chosen")


def test_the_timeline_shows_a_known_schedule_at_every_scale(page, make_run):
    """Each tile has 100 cycles, of which MTE2 works from 10 to 60, and V from 60 to 75."""
    make_run(20_000).save_html("page.html")
    page.open()
    blue, empty = [0x00, 0x72, 0xB2], [0xF6, 0xF7, 0xF8]
    assert (page.pixel(0.5, 26 + 6), page.pixel(0.5, 26 + 10)) == (empty, blue)  # half full

    wheel = ScrollOrigin.from_element(page.one("canvas"))
    ActionChains(page.browser).scroll_from_origin(wheel, 0, -100).perform()
    page.wait(lambda: 0 < page.value("timeline.axes.layout.xaxis.range[0]") < 1_000_000)

    page.value("timeline.zoom(1234000, 1234100)")
    assert [page.pixel(across, 26 + 2) for across in (0.08, 0.12, 0.58, 0.62)] == [
        *(empty, blue, blue, empty)
    ]
    page.point(0.3, 36).perform()
    assert "tile 1234050 cycles (0.050 µs) from cycle 1,234,0104,096 bytes" in page.text("#tip")
    page.point(0.3, 62).perform()
    assert page.text("#tip").startswith("waits for data")

    page.point(0.6, 36).click_and_hold().move_by_offset(-200, 0).release().perform()
    page.wait(lambda: page.value("timeline.range[0]") > 1_234_010)
    page.one("#whole").click()
    page.wait(lambda: page.value("timeline.range") == [0, 2_000_000])


def test_blocks_that_take_turns_share_their_cores_lanes(cli, page):
    cli("run softmax --cores 96 -p rows=96 --timing-only --html page.html")
    page.open()
    assert len(page.all("#cores option")) == 48
    page.point(0.5, 11).click().perform()
    assert Select(page.one("#cores")).first_selected_option.text in (
        "core 10",
        "core 11",
        "core 12",
    )
    page.one("#parts .place").click()
    assert page.all(".line.chosen")


def test_a_saved_run_of_a_mixed_kernel_gives_the_same_page(cli, page):
    sizes = "-p heads=1 -p seq=256 -p dim=64 --cores 2"
    cli(f"run flash_attention {sizes} --timing-only --save kernel.run --html first.html")
    assert cli("plot kernel.run --html page.html").status == 0
    assert Path("page.html").read_bytes() == Path("first.html").read_bytes()
    page.open()
    assert page.all("#cores option")[1].text == "AIC 1, AIV 2, AIV 3"
    memories = {each.text for each in page.all(".memory b")}
    assert memories == {"HBM", "L2", "L1", "L0A", "L0B", "L0C", "UB"}
    assert len(page.all("#roofline .point")) == 4


def test_a_comparison_opens_at_the_best_and_shows_why_a_row_failed(cli, page):
    cli("compare add -p length=131072 -p tile=2048,16384,65536 -j 1 --html page.html")
    page.open(run=1)
    assert "tile=16384" in page.text("header")
    assert len(page.all("#shares .ytick")) == 2
    page.all("#comparison tbody tr")[2].click()
    page.wait_for_run(2)
    page.one("article.error .place").click()
    assert "init_buffer" in page.text(".line.chosen")
    assert "ub-overflow" in page.text(".note.error")
    Select(page.one("#runs")).select_by_index(0)
    page.wait_for_run(0)


def test_users_text_stays_text(page, make_run):
    marks = (Mark("/kernels/scale.py", 18, MARKUP, MARKUP),)
    texts = {
        "kernel": MARKUP,
        "findings": [Finding("leak", "warning", MARKUP, marks, MARKUP)],
        "advice": [Advice("double-buffer", MARKUP, MARKUP, marks, 0.1, 1.0, "bound")],
        "sources": {"/kernels/scale.py": "\n" * 17 + MARKUP},
    }
    runs = [make_run(name=MARKUP, params={"p": MARKUP + end}, **texts) for end in "12"]
    Path("page.html").write_text(comparison_page(runs, 0), "utf-8")
    page.open()
    page.point(0.2, 36).click().perform()
    places = "header", "#comparison td:nth-child(2)", "#runs", "article", ".line.chosen", ".note"
    for selector in (*places, "#tip", "#instruction", "#buffers button", "#shares .ytick", "pre"):
        assert MARKUP in page.text(selector)
    assert not page.all("img")


def test_a_run_without_its_source_opens_no_file(page, make_run, tmp_path):
    (tmp_path / "notes.txt").write_text("private words")
    mark = Mark(str(tmp_path / "notes.txt"), 2, "", "kept code")
    make_run(findings=[Finding("leak", "warning", "a leak", (mark,))]).save_html("page.html")
    assert "private words" not in Path("page.html").read_text("utf-8")
    page.open()
    page.one("article .place").click()
    assert page.text(".line.chosen code") == "kept code"


def test_a_kernel_that_crashes_or_is_estimated_says_so(cli, page):
    source = "\n".join(ADD).replace("asc.add(", "asc.add(1 / 0, ")
    Path("broken.py").write_text(source)
    cli("run broken.py --html page.html")
    page.open()
    assert any("1 / 0" in each.text for each in page.all(".line:has(+ .note.error)"))
    cli("run add -p length=84000000 --estimate --html page.html")
    page.open()
    assert "about the sample alone" in page.text("header")


def test_a_wrong_value_leads_to_the_call_that_made_it(cli, page):
    Path("wrong.py").write_text("\n".join(ADD).replace("asc.add(", "asc.mul("))
    cli("run wrong.py --html page.html")
    page.open()
    next(
        each for each in page.all("#debugger .place") if each.text == f"wrong.py:{ADD_LINE}"
    ).click()
    assert "asc.mul(" in page.text(".line.chosen")


def test_python_writes_a_comparison(page):
    aicore_sim.compare("add", {"length": 16384, "buffers": [1, 2]}, jobs=1).save_html("page.html")
    page.open(run=1)
    assert "buffers=2" in page.text("header")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("plot add", "-o for a figure, or --html"),
        ("plot add --html page.html --window 1:2", "need a figure"),
        ("run add --html missing/page.html", "there is no folder"),
    ],
)
def test_a_bad_request_is_refused(cli, line, words):
    reply = cli(line)
    assert reply.status == 2
    assert words in reply.err
