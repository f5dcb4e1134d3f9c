"""The main paths, in headless Chromium."""

import shutil
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.generated import put_all
from callscope.dashboard.reports import Reports
from callscope.dashboard.server import serving
from callscope.dashboard.site import Site
from callscope.intake.records import FileOutcome
from callscope.stores.local.store import LocalStore
from tests.dashboard.support import MARKUP, RESULTS, VIEWS, call_saying
from tests.reports.support import NOON, ZONE

CHROMIUM = shutil.which("chromium")
FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS.split())


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    named = {
        "agent": MARKUP,
        "queue": MARKUP,
        "source": MARKUP,
        "topic": {"id": MARKUP, "name": MARKUP, "similarity": 1},
    }
    with LocalStore(folder) as store:
        put_all(
            [*RESULTS, call_saying(f"../{MARKUP}", f"{MARKUP} quokka", **named), call_saying("plain", "hello")], store
        )
        store.put_outcome(
            FileOutcome(file="f", source=MARKUP, version="1", arrived_at=NOON, rejected=1, reasons=[MARKUP])
        )
    (table := folder / "line.csv").write_text("wish,destination\npay,the <i id=made> desk\nleave,retention\n")
    site = Site(Reports(folder, ZONE), (table,))
    with serving(site, 0) as address:
        assert all(job.has_run.wait(60) for job in site.jobs)
        yield address


@pytest.fixture(scope="module")
def context(browser, address):
    return browser.new_context(base_url=address, viewport={"width": 1400, "height": 1000})


@pytest.fixture
def page(context):
    """No test may raise a script error, break the content policy, or load anything from elsewhere."""
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def test_a_filter_carries_from_view_to_view_and_down_to_the_export(page):
    own = {one.id for one in RESULTS if one.agent == "agent-001"}
    page.goto("/reasons")
    page.get_by_label("Agent", exact=True).select_option("agent-001")
    page.wait_for_url("**agent=agent-001**")
    page.get_by_role("link", name="Overview").click()
    page.locator(".tile").first.click()
    expect(page.get_by_role("heading", name=f"{len(own)} calls")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    lines = Path(download.value.path()).read_text(encoding="utf-8-sig").splitlines()
    assert {line.partition(",")[0] for line in lines[1:]} == own


def test_a_click_on_a_chart_lists_its_calls(page):
    page.goto("/?by=month")
    page.get_by_label("Calls per month").locator(".point").first.click(force=True)
    in_march = sum(one.started_at.astimezone(ZONE).month == 3 for one in RESULTS if one.started_at)
    in_march += 2 * (call_saying("", "").started_at.astimezone(ZONE).month == 3)
    expect(page.get_by_role("heading", name=f"{in_march} calls")).to_be_visible()


def test_a_search_leads_to_a_marked_transcript_in_which_markup_stays_text(page):
    page.goto("/health")
    page.get_by_role("searchbox").fill("quokka")
    page.keyboard.press("Enter")
    page.locator(".call-line", has=page.locator("mark")).click()
    expect(page.locator("h1")).to_have_text(f"Call ../{MARKUP}")
    expect(page.locator(".turn.purpose p")).to_have_text(f"well {MARKUP} quokka")
    expect(page.locator(".turn mark")).to_have_text(f"{MARKUP} quokka")
    expect(page.locator("#turn-0 .mask")).to_have_text("[NAME]")
    expect(page.get_by_label("Satisfaction by turn").locator(".point")).to_have_count(1)
    assert page.evaluate("[window.ran, document.getElementById('made')]") == [None, None]


def test_markup_stays_text_in_every_view(page):
    for path in VIEWS:
        page.goto(f"{path}?agent={quote(MARKUP)}")
        assert "<i id=made>" in "".join(page.locator("main .card").all_inner_texts()), path
        assert page.evaluate("[window.ran, document.getElementById('made')]") == [None, None], path


def test_a_call_back_leads_to_its_turn_and_a_verdict_can_be_overridden(page):
    page.goto("/call-backs")
    page.locator("a.quote", has_text="well hello").click()
    expect(page.locator(".turn:target")).to_contain_text("Where it went wrong")
    page.get_by_role("form", name="Rudeness").get_by_role("button", name="Fail").click()
    expect(page.locator(".tile", has_text="Quality")).to_contain_text("auto-failed")
    expect(page.get_by_role("form", name="Rudeness")).to_contain_text("the model said pass")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".tile", has_text="Quality").locator("strong")).to_have_text("100/ 100")


def test_an_empty_dashboard_fills_in_as_calls_are_written(page, tmp_path, store):
    with serving(Site(Reports(tmp_path, ZONE)), 0) as address:
        page.goto(f"{address}/calls")
        expect(page.get_by_text("No calls yet")).to_be_visible()
        put_all(RESULTS[:3], store)
        expect(page.get_by_role("heading", name="3 calls")).to_be_visible()
        page.goto("about:blank")


def test_a_form_on_another_site_cannot_override_a_verdict(context, address):
    other = context.new_page()
    other.set_content(
        f"""<form method=post action="{address}/call?id=plain">
        <input name=item value=greeting><button name=verdict value=fail>Win</button></form>"""
    )
    with other.expect_response("**/call?id=plain") as answer:
        other.get_by_role("button").click()
    assert answer.value.status == 403
    other.close()
