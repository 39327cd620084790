"""The report, in a browser that can resolve no name."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from support.samples import ACCURACY, command, failure, record, save

HOSTILE = "<img src=x onerror=document.title='run'></script>"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    records = [
        record("alpha/a", 16 * 900, description=HOSTILE),
        record("alpha/b", 16 * 10000),
        record("beta/c", 16 * 80, 2000, provenance={"command": f"cipherbench run {HOSTILE}"}),
        failure("alpha/aa", "build_failed", f"cipher.c:3: error\n{HOSTILE}"),
    ]
    outcome = command("report", save(folder / "run.jsonl", records), "--out", folder / "r.html")
    assert (outcome.status, outcome.out) == (0, f"{folder / 'r.html'}\n")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("chromium-browser")
    for argument in (
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = shutil.which("chromedriver")
    assert driver, "install chromium-driver"  # or Selenium would download one
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.set_page_load_timeout(120)
        browser.get((folder / "r.html").as_uri())
        yield browser


def variants(page):
    cells = page.find_elements(By.CSS_SELECTOR, "#results tbody td:first-child")
    return [cell.text for cell in cells if cell.is_displayed()]


def test_it_loads_nothing_and_shows_its_plots(page):
    assert page.get_log("browser") == []
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
    widths = page.execute_script("return [...document.images].map(image => image.naturalWidth)")
    assert len(widths) == 2 and min(widths) > 300


def test_columns_sort_by_value_with_failures_last(page):
    heading = page.find_element(By.XPATH, "//*[@id='results']//th[.='cycles/B']")
    heading.click()
    assert variants(page) == ["beta (c)", "alpha (a)", "alpha (b)", "alpha (aa)"]
    heading.click()
    assert variants(page) == ["alpha (b)", "alpha (a)", "beta (c)", "alpha (aa)"]


def test_rows_filter(page):
    box = page.find_element(By.ID, "filter")
    box.send_keys("BETA/c")
    assert variants(page) == ["beta (c)"]
    box.send_keys(webdriver.Keys.BACKSPACE * 6)
    assert len(variants(page)) == 4


def test_failures_and_provenance_are_there_as_text(page):
    assert HOSTILE in page.find_element(By.ID, "failures").text
    assert ACCURACY in page.find_element(By.ID, "provenance").text
    assert page.title == "cipherbench results"


def test_it_opens_with_the_answer_and_has_the_method_once(page):
    sections = [each.get_attribute("id") for each in page.find_elements(By.TAG_NAME, "section")]
    assert sections[:4] == ["fastest-and-smallest", "figure-of-merit", "plots", "results"]
    cells = page.find_elements(By.CSS_SELECTOR, "#fastest-and-smallest tbody td")
    assert [c.text for c in cells] == ["ctr", "beta (c) -O3", "1,280", "alpha (a) -O3", "1,000"]
    assert page.find_element(By.TAG_NAME, "main").text.count(ACCURACY) == 1


@pytest.mark.parametrize("section", ["fastest-and-smallest", "figure-of-merit", "all-cells"])
def test_a_figure_leads_to_its_record_and_command(page, section):
    page.find_element(By.XPATH, f"//*[@id='{section}']//a[.='1,280']").click()
    dialog = page.find_element(By.TAG_NAME, "dialog")
    WebDriverWait(page, 30).until(lambda _: dialog.is_displayed())
    assert f"cipherbench run {HOSTILE}" in dialog.text and "beta/c on cortex-m3" in dialog.text
    dialog.find_element(By.TAG_NAME, "button").click()
    WebDriverWait(page, 30).until(lambda _: "#" not in page.current_url)


@pytest.mark.parametrize("width", [360, 1280])
def test_only_tables_scroll_sideways(page, width):
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    assert page.execute_script("return document.documentElement.scrollWidth") <= width
