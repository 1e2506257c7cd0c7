"""A few ways to drive the browser wizard."""

from playwright.sync_api import expect

expect.set_options(timeout=30_000)
SELECT = """(node, text) => {
  const holder = [...node.childNodes].find((child) => child.data?.includes(text));
  const start = holder.data.indexOf(text);
  getSelection().setBaseAndExtent(holder, start, holder, start + text.length);
}"""


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def choose_scope(page, scope):
    """On the form, for a project that has not been asked about."""
    if scope != "prose":
        page.get_by_label("Yes, send the code too").check()
        page.locator(f".finer [value={scope}]").check()


def start_review(page, scope="prose"):
    page.locator("#sessions .title").first.click()
    choose_scope(page, scope)
    press(page, "Redact and review")
    expect(page.locator(".entry").first).to_be_visible()


def scrub(page, term):
    page.locator("#add-term input").fill(term)
    page.locator("#add-term input").press("Enter")
    expect(page.locator("#entries")).not_to_contain_text(term)


def agree(page):
    press(page, "Continue")
    expect(page.locator("#consent")).to_be_visible()  # until then it holds the ticks of an earlier visit
    expect(page.locator("#files .file")).to_have_count(3)
    tick_all_four(page)


def tick_all_four(page):
    for box in page.locator("#statements input").all():
        box.check()
