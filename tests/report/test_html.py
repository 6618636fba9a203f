"""Drives the page in headless Chromium. Any request or script error fails the test."""

import pytest
from playwright.sync_api import sync_playwright

from stylo_audit.records import Excerpt, Verdict
from stylo_audit.report import render
from stylo_audit.report.escape import visible
from tests.report.samples import (
    HOSTILE,
    every_verdict,
    finding,
    hostile,
    judgement,
    large,
    report,
    sha,
    tool,
)


@pytest.fixture(scope="module")
def browser():
    chromium = tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def show(browser, tmp_path):
    file = tmp_path / "report.html"
    requests, errors, pages = [], [], []

    def show(made, **options):
        file.write_text(render(made, "html"), "utf-8")
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(file.as_uri())
        return page

    yield show
    for page in pages:
        page.close()
    assert set(requests) == {file.as_uri()}
    assert errors == []


def shown(page, selector):
    return page.locator(f"{selector}:visible").all_inner_texts()


def test_the_page_opens_with_the_outcome_and_filters_everything(show):
    page = show(every_verdict())
    summary = page.inner_text("#summary")
    for expected in ("2 commits to review", "3 of 6 commits judged", "too little history"):
        assert expected in summary
    assert shown(page, ".what > b") == ["Tidy the ledger, part 2", "Tidy the ledger, part 1"]
    assert page.locator("#timeline .mismatch").count() == page.locator("#map circle").count() == 2

    page.select_option("#by-author", label="Bo Demo (2)")
    assert shown(page, ".finding") == []
    assert shown(page, ".person h3") == ["Bo Demo"]
    assert page.locator("#timeline circle").count() == 0
    page.select_option("#by-verdict", "insufficient")
    assert shown(page, "tbody code") == [sha(4)[:10]]
    page.click("#clear")
    page.fill("#by-text", sha(1)[:7].upper())
    assert shown(page, ".what > b") == ["Tidy the ledger, part 1"]


def test_a_finding_is_read_with_the_keyboard_alone(show):
    page = show(every_verdict(), permissions=["clipboard-read", "clipboard-write"])
    page.focus(f"#c-{sha(2)} .copy")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    body = page.locator(f"#c-{sha(1)} .body")
    for expected in ("single quotes", "hour and time zone", "fetchRemote", "fetch_rates"):
        assert expected in body.inner_text()
    assert body.locator(".foreign .k").first.inner_text() == "def"
    page.keyboard.press("Tab")
    link = page.get_attribute(":focus", "href")
    assert link == f"https://example.com/demo/ledger/commit/{sha(1)}"
    body.locator(".copy").press("Enter")
    body.get_by_text("Copied").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f'stylo-audit accept {sha(1)[:12]} --reason "..."'


def test_repository_text_stays_text_and_fits_a_phone(show):
    page = show(hostile(), viewport={"width": 360, "height": 700})
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 2
    assert page.text_content(".what > b") == page.text_content(".person h3") == visible(HOSTILE)
    assert "</script><img" in page.inner_text("tbody")
    assert "</script><img" in page.inner_text(".foreign .code")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_dark_follows_the_system_and_the_button_but_not_onto_paper(show):
    page = show(every_verdict(), color_scheme="dark")

    def ink():
        return page.evaluate("+getComputedStyle(document.body).color.match(/\\d+/)[0]")

    assert ink() > 200
    page.click("#theme")
    assert ink() < 50
    page.click("#theme")
    assert ink() > 200
    page.emulate_media(media="print")
    assert ink() < 50


def test_printing_unfolds_every_finding(show):
    page = show(report(*map(finding, range(12))))
    assert (len(shown(page, ".finding")), len(shown(page, ".body"))) == (10, 0)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(shown(page, ".body")) == 12
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert shown(page, ".body") == []


def test_a_long_history_is_paged_yet_searchable(show, tmp_path):
    made = large(20_000)
    page = show(made)
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
    assert page.locator("tbody tr").count() == 20
    assert page.locator("#timeline *").count() < len(made.findings) * 2 + 100
    page.click("#commits .more")
    assert page.locator("tbody tr").count() == 60
    last = made.findings[-1].sha
    page.fill("#by-text", last)
    page.click("tbody .verdict a")
    assert page.locator(f"#c-{last} .body").is_visible()


def test_findings_need_no_script(show):
    page = show(every_verdict(), java_script_enabled=False)
    assert "single quotes" in page.inner_text("#queue")
    assert not page.is_visible("#filters")


def test_an_empty_report_says_so(show):
    assert show(report()).inner_text("h1") == "No commits to check"


def test_forged_dates_and_extreme_scores_stay_on_the_chart(show):
    odd = finding(8, time=0, zone=-600, p_value=0.0), finding(9, time=253_370_764_799)
    page = show(report(*map(judgement, range(5)), *odd, web_url=None))
    chart = page.locator("#timeline").bounding_box()
    first, last = sorted(dot.bounding_box()["x"] for dot in page.locator(".hit").all())
    assert chart["x"] < first < last < chart["x"] + chart["width"]
    assert page.locator("a[href^=http]").count() == 0


def test_explain_shows_a_match_and_says_what_it_cut(show):
    hunk = Excerpt(sha(1), "a.py", 1, "x = 1" + " " * 500 + "hidden()\n" + "y = 2\n" * 45)
    page = show(report(finding(verdict=Verdict.MATCH, p_value=0.3, hunk=hunk), command="explain"))
    evidence = page.inner_text("#queue")
    assert "113 more characters" in evidence and "6 more lines" in evidence
    assert "accept" not in evidence
