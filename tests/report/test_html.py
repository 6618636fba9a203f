"""Drives the page in headless Chromium. Any request or script error fails the test."""

import math
import re
import shlex
from contextlib import ExitStack

import pytest
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from stylo_audit.records import Excerpt, Pinned, Push, Severity, Verdict
from stylo_audit.report import render
from stylo_audit.report.escape import visible
from stylo_audit.report.merge import merge
from stylo_audit.report.queue import accept_command, queue
from stylo_audit.report.summary import what_ran
from tests.report.incidents import DAY, REWRITE, habit, incident, planted, upgrade
from tests.report.samples import (
    HOSTILE,
    author,
    every_verdict,
    finding,
    hostile,
    hostile_sweep,
    judgement,
    large,
    report,
    sha,
    sweep,
    tool,
)

PHONE = {"width": 360, "height": 700}


@pytest.fixture(scope="module")
def browser():
    chromium = tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def tab(browser):
    """Tests that need no options share it, since a new one costs more than most of them do."""
    return browser.new_page(offline=True)


@pytest.fixture
def show(browser, tab, tmp_path):
    file = tmp_path / "report.html"
    requests, errors = [], []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "pageerror": lambda error: errors.append(error),
        "console": lambda message: errors.append(message.text),
    }

    def show(made, **options):
        file.write_text(render(made, "html"), "utf-8")
        page = browser.new_page(offline=True, **options) if options else tab
        cleanup.callback(page.close if options else lambda: tab.emulate_media(media="null"))
        for event, listener in listeners.items():
            page.on(event, listener)
            cleanup.callback(page.remove_listener, event, listener)
        page.goto(file.as_uri())
        return page

    with ExitStack() as cleanup:
        yield show
    assert {url.partition("#")[0] for url in requests} == {file.as_uri()}
    assert errors == []


def shown(page, selector):
    return page.locator(f"{selector}:visible").all_inner_texts()


def test_the_page_opens_with_the_outcome_and_filters_everything(show):
    page = show(every_verdict())
    summary = page.inner_text("#summary")
    for expected in ("2 commits to review", "style of 2 commits was not", "too little history"):
        assert expected in summary
    assert shown(page, ".what > b") == ["Tidy the ledger, part 2", "Tidy the ledger, part 1"]
    assert page.locator("#timeline .mismatch").count() == page.locator("#map circle").count() == 2

    page.select_option("#by-author", label="Bo Demo (2)")
    assert shown(page, ".finding") == []
    assert shown(page, ".person h3") == ["Bo Demo"]
    assert page.locator("#timeline .hit").count() == 0
    assert "1 new author" in shown(page, "#summary .legend li")
    page.select_option("#by-verdict", "insufficient")
    assert shown(page, "tbody code") == [sha(4)[:10]]
    page.click("#clear")
    page.fill("#by-text", sha(1)[:7].upper())
    assert shown(page, ".what > b") == ["Tidy the ledger, part 1"]


def test_a_finding_is_read_with_the_keyboard_alone(show):
    page = show(every_verdict(), permissions=["clipboard-read", "clipboard-write"])
    page.focus(f"#c-{sha(2)} .copy")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    body = page.locator(f"#c-{sha(1)} .body")
    for expected in ("single quotes", "fetchRemote"):
        assert expected in body.inner_text()
    assert body.locator(".foreign .k").first.inner_text() == "def"
    page.keyboard.press("Tab")
    link = page.get_attribute(":focus", "href")
    assert link == f"https://example.com/demo/ledger/commit/{sha(1)}"
    body.locator(".rest summary").press("Enter")
    assert "hour and time zone" in body.inner_text()
    body.locator(".copy").press("Enter")
    body.get_by_text("Copied").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f'stylo-audit accept {sha(1)[:12]} --reason "..."'


def test_repository_text_stays_text_and_fits_a_phone(show):
    made = hostile()
    pin = Pinned(HOSTILE, "https://example.com/other", HOSTILE, ())
    first = replace(made.commits[0], pin=pin, pushes=(Push(HOSTILE, 0, HOSTILE),))
    page = show(replace(made, commits=(first, *made.commits[1:])), viewport=PHONE)
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 2
    assert page.text_content(".what > b") == page.text_content(".person h3") == visible(HOSTILE)
    assert "</script><img" in page.inner_text("#commits tbody")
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


def test_paper_has_every_row_and_the_evidence_of_the_first_and_the_opened(show):
    page = show(report(*map(finding, range(12))))
    page.click(f"#c-{sha(6)} > summary")
    assert (len(shown(page, ".finding")), len(shown(page, ".body"))) == (10, 1)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert (len(shown(page, ".finding")), len(shown(page, ".body"))) == (12, 4)
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert len(shown(page, ".body")) == 1


def test_a_sweep_prints_on_a_few_pages(show):
    def repository(n):
        spread = (planted(n * 100 + at, refs=(f"refs/heads/b{at}",)) for at in range(6))
        alone = finding(n * 100 + 10), finding(n * 100 + 11)
        habits = (habit(n * 100 + 20 + at) for at in range(4))
        return report(*spread, *alone, *habits, repository=f"demo/r{n}", authors=(author(),))

    page = show(merge(map(repository, range(10))))
    assert 2 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 8


def test_a_long_history_is_paged_yet_searchable(show, tmp_path):
    made = large(12_000)
    page = show(made)
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
    assert page.locator("tbody tr").count() == 20
    assert page.locator("#timeline *").count() < len(made.findings) * 2 + 100
    page.click("#commits .more")
    assert page.locator("tbody tr").count() == 60
    assert page.evaluate("document.activeElement.sectionRowIndex") == 20
    last = made.findings[-1].sha
    page.fill("#by-text", last)
    page.click("tbody .verdict a")
    assert "fetchRemote" in page.inner_text(f"#c-{last} .body")


def test_findings_need_no_script(show):
    page = show(report(*map(finding, range(101))), java_script_enabled=False)
    page.click(f"#c-{sha(100)} > summary")
    assert "fetchRemote" in page.inner_text("#queue")
    assert not page.is_visible("#filters")


def test_an_empty_report_says_so(show):
    assert show(report()).inner_text("h1") == "No commits to check"


def test_a_clean_result_says_what_ran(show):
    stranger = judgement(2, verdict=Verdict.UNKNOWN_AUTHOR, p_value=None, why="no earlier commits")
    made = report(judgement(1), stranger, command="check")
    text = show(made).inner_text("#summary")
    assert "No findings in 2 commits" in text and what_ran(made) in text
    assert "The style of 1 commit was not compared" in text and "not checked" not in text.lower()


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


def rows(page):
    """The queue, as the number of each row's first commit."""
    ids = page.eval_on_selector_all(".row.shown", "r => r.map(n => n.querySelector('.finding').id)")
    return [next(n for n in range(100) if id == f"c-{sha(n)}") for id in ids]


def test_a_sweep_is_filtered_and_sorted_by_everything(show):
    page = show(sweep())
    assert "made 2023-11-20 17:06 UTC" in page.inner_text("#summary")
    assert "Episode of 3 commits on 4 refs in 2 repositories" in page.inner_text(".episode")
    assert rows(page) == [10, 40, 1]
    for name, value, expected in (
        ("severity", "low", [1]),
        ("kind", "bad-signature", [40]),
        ("repository", "demo/site", [10, 40]),
        ("ref", "refs/tags/v1", [10]),
        ("author", "Bo Demo", [40]),
        ("sort", "oldest", [1, 10, 40]),
        ("sort", "newest", [40, 10, 1]),
        ("sort", "foreign", [1, 10, 40]),
        ("sort", "author", [10, 1, 40]),
    ):
        page.select_option(f"#by-{name}", value)
        assert rows(page) == expected, (name, value)
        page.select_option(f"#by-{name}", "")
    for name, value, expected in (
        ("from", "2023-11-16", [10, 40]),
        ("to", "2023-11-15", [1]),
        ("text", "SETUP.py", [10]),
        ("text", "bo demo", [40]),
        ("text", "mallory@", [10]),
    ):
        page.fill(f"#by-{name}", value)
        assert rows(page) == expected, (name, value)
        page.fill(f"#by-{name}", "")


def test_the_state_survives_back_and_reload_and_is_printed(show):
    page = show(sweep())
    page.select_option("#by-repository", "demo/site")
    page.locator("#by-text").press_sequentially("part 4")
    page.click("nav a[href='#commits']")
    page.check(".row.shown > .tick")
    page.reload()
    assert rows(page) == [40] and page.input_value("#by-text") == "part 4"
    assert page.is_checked(".row.shown > .tick")
    page.emulate_media(media="print")
    assert page.inner_text("#filters").strip() == (
        "Filtered to 2 of 7 commits: search part 4, repository demo/site. "
        "This hides 4 findings, 3 of them high."
    )
    page.go_back()
    page.go_back()
    assert rows(page) == [10, 40] and page.input_value("#by-text") == ""
    page.goto(page.url.partition("#")[0] + "#author=Nobody&sort=constructor&show-queue=x")
    assert rows(page) == [] and page.input_value("#by-author") == "Nobody"


def test_ticked_findings_give_one_command_for_each_repository(show):
    page = show(sweep())
    for box in page.locator(".row > .tick").all():
        box.check()
    page.locator(".member > .tick").nth(1).uncheck()
    page.fill("#reason", "Ada's $HOME `laptop`")
    ids = [sha(number)[:12] for number in (10, 1, 12, 40)]
    assert [shlex.split(command) for command in shown(page, "#commands code")] == [
        ["stylo-audit", "accept", *group, "--reason", "Ada's $HOME `laptop`"]
        for group in (ids[:2], ids[2:])
    ]
    page.select_option("#by-severity", "low")
    assert page.inner_text("#ticked b") == "4 commits ticked, 3 hidden by the filters"
    page.click("#untick")
    assert not page.is_visible("#ticked")


def test_a_sweeps_names_stay_text(show):
    page = show(hostile_sweep(), viewport=PHONE)
    page.check(".row > .tick")
    page.click("#filters .opener")
    page.select_option("#by-repository", index=2)
    page.reload()
    assert page.locator("#commits tbody tr").count() == 3
    assert page.locator(".finding").nth(1).get_attribute("id") == f"c-{sha(1)}-2"
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_every_dot_leads_to_its_commit_by_touch_mouse_and_keyboard(show):
    moment = {"time": 1_700_000_000, "p_value": 0.001}
    stacked = finding(1, **moment), finding(2, **moment), judgement(3, **moment)
    page = show(report(*stacked, judgement(20), finding(30)), has_touch=True)
    page.locator(".hit").nth(1).tap(force=True)
    assert shown(page, "#picked code") == [sha(number)[:10] for number in (1, 2, 3)]
    page.click(f"#picked a[href='#c-{sha(2)}']")
    assert page.is_visible(f"#c-{sha(2)} .body")
    page.locator(".hit").first.click(force=True)
    assert page.is_visible(f"#c-{sha(30)} .body")

    page.press("#timeline", "Home")
    visited = []
    for _ in range(4):
        visited.append(page.inner_text("#pointed")[:10])
        page.keyboard.press("ArrowRight")
    assert visited == [sha(number)[:10] for number in (1, 2, 3, 20)]
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    assert page.get_attribute("#picked a", "href").endswith(f"/commit/{sha(20)}")


def test_show_more_moves_the_focus_to_the_first_new_finding(show):
    page = show(report(*map(finding, range(12))))
    page.press("#queue .more", "Enter")
    assert page.evaluate("document.activeElement.parentNode.id") == f"c-{sha(10)}"


def test_a_finding_shows_its_own_zone_and_marks_its_lines(show):
    hunk = Excerpt(sha(1), "a.py", 3, "odd()\n", before="one()\ntwo()", after="four()\n")
    usual = author(zones={0: 50, 120: 40, 180: 30, 240: 20, 330: 1})
    made = finding(1, hunk=hunk, zone=330, severity=Severity.HIGH), finding(2, zone=480)
    page = show(report(*made, authors=(usual,)))
    assert page.locator(".own-zone").all_text_contents() == ["+0530 ×1", "+0800 ×0"]  # noqa: RUF001
    assert shown(page, ".foreign .code > *") == ["one()", "two()", "odd()", "four()"]
    assert shown(page, ".foreign ins[data-line='3']") == shown(page, ".foreign ins") == ["odd()"]


def test_each_name_on_the_map_is_tied_to_its_dot_and_clear_of_rings(show):
    crowd = [author(f"Demo {n}", place=(n % 3 / 9, n // 3 / 9)) for n in range(9)]
    made = report(finding(author="Demo 4"), authors=(*crowd, author(place=(-1, -1))))
    page = show(made, viewport=PHONE)
    ring = page.locator("#map .ringed circle").bounding_box()
    assert page.text_content("#map .ringed text") == "Demo 4"
    named = page.locator("#map g:has(text)").all()
    assert len(named) > 5
    for group in named:
        x, y, r, x1, y1 = group.evaluate(
            "(g, names) => names.map(n => +g.querySelector(`[${n}]`).getAttribute(n))",
            ["cx", "cy", "r", "x1", "y1"],
        )
        assert math.dist((x, y), (x1, y1)) == pytest.approx(r)
        box = group.locator("text").bounding_box()
        gaps = (
            abs(box[at] + box[size] / 2 - ring[at] - ring[size] / 2) - (box[size] + ring[size]) / 2
            for at, size in (("x", "width"), ("y", "height"))
        )
        assert max(gaps) > 3
    page.press("#map .ringed", "Enter")
    assert page.input_value("#by-author") == "Demo 4"


def test_a_large_episode_is_paged_and_shows_the_commits_asked_for(show):
    page = show(report(*(finding(n, episode="e", refs=(f"refs/heads/b{n}",)) for n in range(40))))
    assert page.locator(".member:visible").count() == 8
    page.select_option("#by-ref", "refs/heads/b33")
    assert page.is_visible(f"#c-{sha(33)}") and page.locator(".member:visible").count() == 1
    page.press(".members > .more", "Enter")
    assert page.locator(".member:visible").count() == 24
    assert page.evaluate("document.activeElement.parentNode.id") == f"c-{sha(0)}"
    page.goto(page.url.partition("#")[0] + f"#c-{sha(39)}")
    assert "fetchRemote" in page.inner_text(f"#c-{sha(39)} .body")


def listed(page):
    """The table of all commits, by number."""
    ids = shown(page, "#commits tbody code")
    return [next(n for n in range(100) if sha(n).startswith(id)) for id in ids]


def test_commits_go_by_date_and_are_found_by_any_of_their_subject(show):
    old = judgement(3, time=1_300_000_000, subject="Tidy " * 100 + "the needle")
    page = show(report(judgement(1), judgement(2), old, judgement(4)))
    assert listed(page) == [4, 2, 1, 3]
    page.fill("#by-text", "needle")
    assert listed(page) == [3]


def test_back_and_reload_keep_the_ticks_the_reason_the_theme_and_the_place(show):
    page = show(report(*map(finding, range(30))), color_scheme="light")
    page.click("#theme")
    page.select_option("#by-severity", "medium")
    page.click("#queue .more")
    page.click(f"#c-{sha(20)} > summary")
    page.click(f"#c-{sha(20)}-rest > summary")
    page.check(f".row:has(#c-{sha(20)}) > .tick")
    top = f"document.getElementById('c-{sha(20)}').getBoundingClientRect().top"
    was = page.evaluate(top)
    page.evaluate("document.querySelector('#commits .verdict a').click()")
    page.check(f".row:has(#c-{sha(29)}) > .tick")
    page.fill("#reason", "Ada confirmed it")
    assert page.evaluate(top) != was

    for move in (page.go_back, page.reload):
        move()
        page.wait_for_function(f"() => Math.abs({top} - {was}) < 2")
        assert page.is_visible(f"#c-{sha(20)} .views")
        assert not page.is_visible(f"#c-{sha(29)} .body")
        assert page.inner_text("#ticked b") == "2 commits ticked"
    assert page.input_value("#reason") == "Ada confirmed it"
    assert page.get_attribute("html", "data-theme") == "dark"
    assert page.get_attribute("#theme", "aria-pressed") == "true"
    page.go_back()
    assert page.input_value("#by-severity") == ""
    assert page.inner_text("#ticked b") == "2 commits ticked"
    page.goto(page.url.partition("#")[0] + f"#ticked={sha(1)[:12]}")
    assert page.inner_text("#ticked b") == "1 commit ticked"


def test_refs_are_searched_counted_truly_and_isolated(show):
    page = show(incident())
    page.fill("#by-text", "origin/STABLE")
    assert listed(page) == [11]
    page.click("#clear")
    page.select_option("#by-ref", label="stable (2)")
    assert "Filtered to 2 of 8 findings: ref refs/heads/stable." in page.inner_text("#filtered")
    assert "other commits are left out" in page.inner_text("#commits h2")
    assert "Bo Demo (1)" in page.inner_text("#by-author")
    page.check("#by-only")
    assert listed(page) == [11] and "stable (1)" in page.inner_text("#by-ref")


def test_an_episode_has_all_its_authors_dates_and_refs_and_can_be_copied(show):
    page = show(incident(), permissions=["clipboard-read", "clipboard-write"])
    heading = page.inner_text(".episode > summary")
    assert "Ada Demo, Bo Demo, Cy Demo · 2023-11-16 to 2023-11-19" in heading
    assert "pushed by mallory · 2 live; 1 removed" in heading
    assert "on main, stable" in page.inner_text(f"#c-{sha(10)} > summary")
    page.click(".plain summary")
    page.click(".plain .copy")
    page.get_by_text("Copied").wait_for()
    lines = page.evaluate("navigator.clipboard.readText()").splitlines()
    assert [line[:40] for line in lines] == [sha(n) for n in (10, 11, 40)]
    assert lines[0][42:] == "demo/ledger  2023-11-16  Ada Demo  (main, stable)  Update the build"


def test_an_incident_shows_what_failed_was_rewritten_accepted_closed_and_is_live(show):
    page = show(incident())
    assert "demo/gone was not checked: it cannot be cloned" in page.inner_text(".failure")
    assert REWRITE in page.inner_text("#summary")
    assert "accepted by Bo Demo · “a borrowed laptop”" in page.inner_text("#accepted")
    assert "has its lines in this form. · “a stolen token”" in page.inner_text("#closed")
    episode = page.inner_text(".episode")
    for expected in ("still on main (at setup.py:3), stable", "DEPLOY_KEY", "--force-with-lease"):
        assert expected in episode
    page.click(f"#c-{sha(13)} > summary")
    assert "no ref holds it now" in page.inner_text(f"#c-{sha(13)} .body")
    for name, value, expected in (
        ("code", "live", [11, 10]),
        ("code", "removed", [40, 13]),
        ("kind", "rewritten-history", [13]),
        ("pusher", "eve", [14]),
    ):
        page.select_option(f"#by-{name}", value)
        assert listed(page) == expected, (name, value)
        page.click("#clear")


def test_a_finding_has_three_reasons_and_a_fold_and_no_snippet_that_is_far(show):
    branches = tuple(f"refs/heads/b{n}" for n in range(60))
    page = show(report(planted(1, refs=branches), finding(2, similarity=0.8)))
    assert "on b0, b1, b2 and 57 more" in shown(page, ".about")[0]
    assert shown(page, ".next")[0].startswith("Next: ") and "b59" not in shown(page, ".body")[0]
    page.get_by_text("On 60 refs").click()
    assert "b59" in shown(page, ".body")[0]
    assert shown(page, ".why")[0].startswith("It runs decoded text at install time")
    assert shown(page, ".reasons li") == ["reason 2", "reason 3"]
    page.get_by_text("Show 2 more reasons").click()
    assert shown(page, ".reasons li")[2:] == ["reason 4", "reason 5"]
    assert shown(page, ".own") == []
    page.click(f"#c-{sha(2)} > summary")
    assert "fetch_rates" in page.inner_text(".own")


def test_changed_habits_are_a_count_that_opens(show):
    page = show(report(planted(50), *map(habit, range(12))))
    assert len(shown(page, ".finding")) == 1
    page.get_by_text("12 more commits").click()
    page.press("#minor > .more", "Enter")
    assert len(shown(page, ".finding")) == 13
    assert page.evaluate("document.activeElement.parentNode.id") == f"c-{sha(10)}"
    page.click("#minor > summary")
    page.click(f"#commits a[href='#c-{sha(11)}']")
    assert page.is_visible(f"#c-{sha(11)} .body")
    page.click("#minor > summary")
    page.fill("#by-text", "part 7")
    assert shown(page, ".what > b") == ["Tidy the ledger, part 7"]
    assert shown(page, "#queue .empty") == []


@pytest.mark.parametrize("made", [incident(), upgrade()], ids=["audit", "deps"])
def test_accept_commands_are_those_of_the_other_formats(show, made):
    page = show(made)
    printed = [line for entry in queue(made) for _, line in entry.accept_lines(made)]
    assert page.locator("#queue .accept code").all_text_contents() == printed
    page.eval_on_selector_all(".row > .tick", "boxes => boxes.forEach(box => box.click())")
    ticked = [commit for entry in queue(made) for commit in entry.commits]
    names = dict.fromkeys(commit.repository for commit in ticked)
    commands = [accept_command([c for c in ticked if c.repository == name]) for name in names]
    assert shown(page, "#commands code") == commands and commands[0].count("--kind") == 2


def test_a_pinned_commit_links_to_its_own_repository(show):
    page = show(upgrade())
    links = page.eval_on_selector_all("#commits td:first-child a", "all => all.map(a => a.href)")
    homes = ("cache", 3), ("cache", 2), ("setup", 1)
    assert links == [f"https://example.com/other/{name}/commit/{sha(n)}" for name, n in homes]
    assert page.get_attribute(f"#c-{sha(1)} .facts a", "href") == links[2]
    assert "other/setup" in page.inner_text(f"#c-{sha(1)} > summary")
    assert "2 pins changed." in page.inner_text("#overview")
    assert page.locator("#queue .hours").count() == 0


def test_the_map_follows_the_commits_is_one_tab_stop_and_picks_the_nearest_dot(show):
    under, over = author("Under", place=(0, 0)), author("Over", place=(0.012, 0), commits=150)
    others = (author(f"Demo {n}", place=(n / 15 - 1, n % 2 * 2 - 1)) for n in range(30))
    page = show(report(*map(judgement, range(3)), command="check", authors=(under, over, *others)))
    sections = page.eval_on_selector_all("section", "all => all.map(section => section.id)")
    assert sections == ["summary", "commits", "scores", "authors", "reading"]
    page.locator("#map [aria-label^=Under] circle").click(force=True)
    assert page.input_value("#by-author") == "Under"
    page.click("#map-others button")
    assert page.input_value("#by-author") == "Over"
    page.keyboard.press("End")
    assert page.inner_text("#map-pointed").startswith("Demo 29")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    assert page.input_value("#by-author") == "Demo 28"
    page.keyboard.press("Tab")
    assert page.locator("#map :focus").count() == 0


def test_a_period_has_presets_and_warns_when_it_is_empty(show):
    commits = (judgement(n, time=1_700_000_000 - n * DAY) for n in (3, 20, 60))
    page = show(report(*commits, made=1_700_000_000))
    page.select_option("#by-period", label="Last 30 days")
    assert listed(page) == [3, 20] and page.input_value("#by-from") == "2023-10-15"
    assert page.inner_text("#no-period") == ""
    page.fill("#by-to", "2023-10-01")
    assert page.inner_text("#no-period") == "This period ends before it starts."
    page.fill("#by-to", "2023-10-16")
    assert "The dates run from 2023-09-15 to 2023-11-11" in page.inner_text("#no-period")
    page.select_option("#by-period", label="Any time")
    assert listed(page) == [3, 20, 60]


def test_a_phone_has_the_section_links_and_a_slim_tick_bar(show):
    page = show(incident(), viewport=PHONE)
    assert shown(page, "nav a") == ["Queue", "Commits", "Scores", "Authors", "Help"]
    page.locator(".row > .tick").first.check()
    assert page.locator("#ticked").bounding_box()["height"] < PHONE["height"] / 10
    page.click("#ticked .opener")
    page.fill("#reason", "checked")
    assert [command[-9:] for command in shown(page, "#commands code")] == ["'checked'"] * 2
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
