"""The report in Chromium."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from support import answer

import dnml
from dnml.report.exhibits import ReportTable
from dnml.report.page import page_of

NAMES = ["<img src=x onerror=alert(1)>", "</script>", "=1+1", "a" * 90]


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium or Chrome is installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def report(nested, tmp_path_factory):
    out = shutil.copytree(nested[1], tmp_path_factory.mktemp("named") / "out")
    answer("report", out, "--names", ",".join(NAMES))
    return out / "report.html"


@pytest.fixture
def visit(browser):
    """Whatever a test does, the page must log nothing and ask for nothing."""
    faults = []

    def opened(path, **settings):
        page = browser.new_page(offline=True, **settings)
        page.set_default_timeout(20_000)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.on("request", lambda own: own.url.startswith(("data:", path.as_uri())) or faults.append(own.url))
        page.goto(path.as_uri())
        return page

    yield opened
    for context in browser.contexts:
        context.close()
    assert faults == []


def groups_drawn(page):
    return page.eval_on_selector_all("#points use", "all => new Set(all.map(own => own.getAttribute('fill'))).size")


def test_the_answer_comes_first_and_the_tables_are_folded(visit, report):
    page = visit(report)
    assert "4 clusters" in page.inner_text("h1")
    tops = [page.locator(part).bounding_box()["y"] for part in ("h1", "#plot", "#next", "#evidence", "#tables")]
    assert tops == sorted(tops)
    assert tops[1] < 500
    assert page.eval_on_selector_all("img", "all => all.every(own => own.naturalWidth > 0)")
    assert not page.is_visible("#table-fit table")
    page.click("#table-fit summary")
    assert page.is_visible("#table-fit table")


def test_the_switch_changes_the_points_the_legend_and_the_tables(visit, report):
    page = visit(report)
    first = page.inner_text("#answer")
    assert groups_drawn(page) == 4
    assert all(name in first for name in NAMES)
    page.click("#switch [data-level='2']")
    assert groups_drawn(page) == 2
    assert page.inner_text(".legend:visible").split() == ["group", "0", "group", "1"]
    assert "Sizes of the 2 groups" in page.inner_text("#answer")
    assert "Sizes of the clusters" not in page.inner_text("#answer")
    page.press("#switch [data-level='4']", "Enter")
    assert (groups_drawn(page), page.inner_text("#answer")) == (4, first)


def test_a_point_tells_its_row(visit, report, nested):
    page, frame = visit(report), pd.read_csv(nested[0])
    boxes = page.eval_on_selector_all("#points use", "all => all.map(own => own.getBoundingClientRect().toJSON())")
    box, row = max(boxes, key=lambda own: own["x"]), frame["height_cm"].idxmax()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    title, height, _ = page.inner_text("#tip").splitlines()
    assert title == f"<i>s{row}</i> \u00b7 {NAMES[dnml.load(nested[1]).labels_[row]]}"
    assert height == f"height_cm: {frame['height_cm'][row]}"
    page.mouse.move(0, 0)
    assert not page.is_visible("#tip")


def test_a_table_is_copied_for_word_and_for_latex(visit, report):
    page = visit(report)
    forms = "['text/html', 'text/plain'].map(type => event.clipboardData.getData(type))"
    page.evaluate(f"addEventListener('copy', event => window.copied = {forms})")
    page.locator("#answer button:visible", has_text="Word").nth(1).click()
    html, text = page.evaluate("copied")
    assert html.startswith("<table")
    assert "&lt;img" in html
    assert text.splitlines()[0].split("\t") == ["column", *NAMES[:2], "'=1+1", NAMES[3]]
    page.locator("#answer button:visible", has_text="LaTeX").nth(1).click()
    assert page.evaluate("copied")[1] == report.with_name("tables").joinpath("means.tex").read_text("utf-8")


def test_nothing_overflows_a_phone(visit, report):
    page = visit(report, viewport={"width": 360, "height": 700}, has_touch=True)
    page.eval_on_selector_all("details", "all => all.forEach(own => own.open = true)")
    page.locator("#points use").last.tap(force=True)
    assert page.is_visible("#tip")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_print_unfolds_the_tables_and_leaves_out_the_controls(visit, report):
    page = visit(report, viewport={"width": 700, "height": 900})
    page.emulate_media(media="print")
    assert page.locator("button:visible").count() == 0
    assert page.locator("#table-fit table").first.evaluate("own => own.checkVisibility()")
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
    assert page.pdf().startswith(b"%PDF")


def test_the_page_is_complete_without_scripts(visit, report):
    page = visit(report, java_script_enabled=False)
    assert page.locator("button:visible").count() == 0
    assert page.locator("#points use > title").count() == 220
    assert page.is_visible("#plot")
    page.click("details.level summary:has-text('level of 2')")
    assert "Sizes of the 2 groups" in page.inner_text("#answer")


@pytest.mark.usefixtures("undrawn")
def test_long_tables_are_cut_to_keep_the_page_small(nested):
    rows = [[f"{'word ' * 200}{row}", *np.arange(5.0)] for row in range(1000)]
    tables = [ReportTable(f"t{number}", "Long", list("abcdef"), rows) for number in range(10)]
    page = page_of(replace(dnml.load(nested[1]).selection_, exhibits=tables), {})
    assert len(page.encode()) < 5_000_000
    assert "This is part of the table" in page
