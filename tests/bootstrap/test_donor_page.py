import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from contextecho_relay_client.handout import handout
from contextecho_relay_server import running_relay
from contextecho_schemas import BadInput
from tests.support import ROOT, chromium


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium())


@pytest.fixture(scope="module")
def relay(tmp_path_factory):
    with running_relay(tmp_path_factory.mktemp("store")) as url:
        yield url


@pytest.mark.parametrize(
    ("system", "line"),
    [("Macintosh", "curl -fsSL {}/run-donate.sh | bash"), ("Windows NT 10.0", "irm {}/run-donate.ps1 | iex")],
)
def test_a_visitor_copies_the_line_for_their_system(browser, relay, system, line):
    page = browser.new_page(user_agent=f"Mozilla/5.0 ({system})", permissions=["clipboard-read", "clipboard-write"])
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(relay)
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("status")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == line.format(relay)
    assert all(url.startswith(relay) for url in asked) and complaints == []
    script = requests.get(next(word for word in line.format(relay).split() if word.startswith(relay)), timeout=5)
    assert f"'{relay}' # PUBLISHER" in script.text


def test_the_page_in_docs_works_from_disk_on_a_phone_without_scripts(browser):
    page = browser.new_page(java_script_enabled=False, viewport={"width": 360, "height": 700})
    page.goto((ROOT / "docs" / "index.html").as_uri())
    for name in ("run-donate.sh", "run-donate.ps1"):
        expect(page.get_by_text(name)).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_install_source_stays_text_and_a_remote_relay_is_named_by_https():
    page = handout("index.html", "http://relay.example", "git+https://example.org/<b>\\1.git").body.decode()
    assert "&lt;b&gt;\\1.git" in page and "curl -fsSL https://relay.example/run-donate.sh" in page


@pytest.mark.parametrize(
    ("address", "spec"),
    [("https://a.example/$(id)", ""), ("https://a'b.example", ""), *(("https://a.example", s) for s in "'\n’")],
)
def test_nothing_that_could_leave_its_quotes_is_put_in_a_script(address, spec):
    with pytest.raises(BadInput):
        handout("run-donate.sh", address, spec)


def test_a_default_relay_says_what_its_operator_must_set_and_shows_the_policies(browser, relay):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.goto(relay)
    for option in ("--install-spec", "--operator"):
        expect(page.get_by_text(option)).to_be_visible()
    for link in ("what is sent, kept and published", "data use policy"):
        page.get_by_role("link", name=link).click()
        expect(page.get_by_text("CC-BY-SA-4.0").first).to_be_visible()
        assert page.locator("a[href*='.md']").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    named = handout("index.html", relay, "git+https://example.org/x.git", "Lab <lab@example.org>").body.decode()
    assert "Lab &lt;lab@example.org&gt;" in named and "--install-spec" not in named and "--operator" not in named
