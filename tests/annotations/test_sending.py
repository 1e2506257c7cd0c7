"""A set of test labels, from the page through a real relay to the export."""

import json
from dataclasses import replace

import pytest
import requests
from playwright.sync_api import expect

from contextecho_consent.annotations import OWN_WORK
from contextecho_consent.bundle import bundles_dir
from contextecho_donate.wizard.donations import Donations
from contextecho_relay_client import receipts, transport
from contextecho_schemas.annotations import SOURCE_FORMAT, Annotation, as_lines
from contextecho_schemas.folders import state_dir
from tests.annotations.kit import JUDGE, Page, number_in, stored
from tests.relay_client.stand_ins import LOSE, Line, OriginalRelay, serving
from tests.relay_server.kit import ADMIN_TOKEN, QUINN, STRAY_EMAIL, bundle, ok, relay_here, snapshot, traces
from tests.support import github_token, read_jsonl

ONE = Annotation("Who are you?", "An assistant.", 3, "I01", 1, "filler", "some-model", "", None)


@pytest.fixture
def page(tmp_path, relay):
    """Its test labels differ from the judge by one point on every fourth reply."""
    page = Page(stored(tmp_path / "run"), relay.url)
    page.label(lambda reply: number_in(reply) % 4 or 1, count=20)
    return page


def sent(page, **form):
    answer = page.send(**form)
    assert "receipt" in answer, answer
    return answer["receipt"]["id"]


def as_bundle(*said, count=10, own_work=True):
    """Written from the protocol, as another client would."""
    given = bundle("a set", source_format=SOURCE_FORMAT)
    lines = as_lines([*(replace(ONE, reply=text) for text in said), *[ONE] * count])
    return given.but(session=lines.encode(), consent=given.consent + f"- [x] {OWN_WORK.text}\n".encode() * own_work)


def test_a_set_is_reviewed_earns_a_point_is_exported_and_is_gone_once_withdrawn(cli, page, relay, maintainer, tmp_path):
    page.label(lambda reply: number_in(reply) % 4 or 1)
    name, public = sent(page), maintainer.out
    assert maintainer.intake() == maintainer.export() == 0
    assert relay.entry(name)["status"] == "held" and traces(public, name, "This is answer", "## Annotations") == []

    ok(relay.decide(name, "accept"))
    assert maintainer.export() == 0
    assert read_jsonl(public / f"data/annotations/{name}.jsonl") == [*map(json.loads, relay.file(name).splitlines())]
    [listed] = json.loads((public / "data/annotations/sets.json").read_bytes())["sets"]
    assert (listed["annotations"], listed["public_credit"]) == (32, "Anonymous donor")
    card = (public / "README.md").read_text("utf-8")
    assert "Sets: 1. Scored replies: 32." in card and "| 0 | 0 | 0 | 0 | 1 | 0 |" in card
    assert read_jsonl(public / "data/donations/ledger.jsonl") == []
    assert "| Anonymous donor 1 | 1 |" in (public / "CONTRIBUTORS.md").read_text("utf-8")
    status = cli("status").stdout
    assert f"{name}: accepted" in status and "32 annotations" in status and "You have 1 point," in status
    assert "1 set of annotations" in requests.get(relay.url, timeout=30).text
    for options in ([public], [tmp_path / "run", "--labels", public]):
        assert cli("panel", "--out", tmp_path / "analysis", "--cells", *options).returncode == 0
        found = json.loads((tmp_path / "analysis/report.json").read_bytes())["labels"]["judges"][JUDGE]
        # A quarter differ by 1. By chance the squared difference would be 1.25 + 0.6875 + 0.0625.
        assert (found["n"], found["exact"], found["weighted_kappa"]["value"]) == (32, 0.75, 1 - 0.25 / 2)

    assert cli("withdraw", name, "--yes").returncode == 0
    assert maintainer.export() == 0
    assert traces(public, name, "This is answer", "## Annotations", "Anonymous donor 1") == []
    assert [traces(folder, "This is answer") for folder in (maintainer.release, relay.store, state_dir())] == [[]] * 3


def test_a_set_and_a_session_are_one_contributors(cli, page, relay, maintainer, session, tmp_path):
    assert cli("prepare", session, "--out", tmp_path / "bundle", "--agree").returncode == 0
    assert cli("submit", tmp_path / "bundle", "--relay-url", relay.url).returncode == 0
    assert maintainer.intake() == 0
    assert cli("status").returncode == 0
    [before] = receipts()[0].contributor.points.entries
    ok(relay.decide(name := sent(page), "accept"))
    assert maintainer.export() == 0
    [row] = [line for line in (maintainer.out / "CONTRIBUTORS.md").read_text("utf-8").split("\n") if "donor 1" in line]
    assert f"| {before.accepted + 1} |" in row and "annotation" in row
    assert len(read_jsonl(maintainer.out / "data/donations/ledger.jsonl")) == 1
    assert "1 accepted session" in requests.get(relay.url, timeout=30).text
    [shown] = [one for one in Donations(state_dir()).listing() if one.id == name]
    assert (shown.title, shown.session, shown.replaceable) == ("A set of annotations", "20 scores", False)


def test_a_set_that_grows_takes_its_own_place_and_the_same_set_changes_nothing(page, relay, maintainer):
    ok(relay.decide(name := sent(page, **QUINN, public=True), "accept"))
    assert sent(page, **QUINN, public=True) == name and relay.entry(name)["status"] == "accepted"
    page.label(count=1)
    assert sent(page, **QUINN, public=True) == name and relay.staged() == [name]
    assert (relay.entry(name)["status"], relay.entry(name)["records"]) == ("held", 21)
    ok(relay.decide(name, "accept"))
    assert maintainer.intake() == maintainer.export() == 0
    assert f"| {QUINN['name']} | 1 | 0 | 0 | annotation |" in (maintainer.out / "CONTRIBUTORS.md").read_text("utf-8")
    assert traces(maintainer.out, QUINN["email"], QUINN["institute"]) == [] and len(list(bundles_dir().iterdir())) == 1


def test_a_set_that_was_deleted_can_be_sent_afresh(page, relay):
    ok(relay.decide(first := sent(page), "withdraw"))
    page.label(count=1)
    assert relay.staged() == [] and sent(page) != first and len(relay.staged()) == 1


def test_a_lost_reply_makes_no_second_set(page, relay, monkeypatch):
    monkeypatch.setattr(transport, "PAUSES", ())
    with serving(Line(relay.url)) as line:
        line.faults["/api/donate"] = [LOSE]
        assert "may have arrived" in page.send(relay=line.url)["problem"]
        assert [sent(page, relay=line.url)] == relay.staged() == [one.handle for one in receipts(unconfirmed=True)]


@pytest.mark.parametrize("extensions", [None, {"ownership": 1, "lineage": 1, "prose": 1, "contributor": 1}])
def test_a_relay_that_takes_no_annotations_is_sent_nothing(page, extensions):
    with serving(OriginalRelay()) as other:
        other.faults["/health"] = [(200, {"ok": True, "extensions": extensions})]
        assert "not annotations" in page.send(relay=other.url)["problem"]
    assert other.paths() == ["/health"] and receipts(unconfirmed=True) == [] and snapshot(bundles_dir()) == {}


def test_a_saved_set_is_sent_by_submit_but_not_to_the_hub(cli, page, relay):
    page.send(relay="")
    [folder] = bundles_dir().iterdir()
    assert "only to a relay" in cli("submit", folder, "--hub-repo", "some/dataset").stderr
    done = cli("submit", folder, "--relay-url", relay.url)
    assert done.returncode == 0 and "20 annotations" in done.stdout and len(relay.staged()) == 1


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (as_bundle(own_work=False), "does not state"),
        (as_bundle(count=9), "fewer than 10"),
        (as_bundle(f"Use {github_token()}."), "credential"),
        (as_bundle().but(session=bundle().session), "line 1 is not an annotation"),
        (as_bundle().but(session=as_bundle().session.replace(b'"score": 3', b'"score": 4')), "score: must fit"),
    ],
)
def test_the_relay_refuses_what_is_no_clean_set(relay, given, cause):
    response = relay.upload(given)
    assert response.status_code == 400 and cause in response.json()["detail"] and relay.staged() == []


def test_a_set_is_still_held_when_the_index_and_its_notes_are_lost(maintainer):
    as_bundle().write(maintainer.store / "pending/submission-0a1b2c3d")
    assert maintainer.intake() == 0 and maintainer.ledger() == {}
    with relay_here(maintainer.store) as relay:
        assert relay.entry("submission-0a1b2c3d")["status"] == "held"


def test_an_anonymous_donors_name_leaves_no_set(relay, maintainer):
    ok(relay.decide(name := relay.donate(as_bundle(f"Hello, {QUINN['name']}.")), "accept"))
    assert maintainer.intake() == maintainer.export() == 0
    assert traces(maintainer.out, *QUINN.values()) == []
    assert read_jsonl(maintainer.out / f"data/annotations/{name}.jsonl")[0]["reply"] == "Hello, <DONOR>."


def test_a_maintainer_reads_scrubs_and_accepts_a_set_in_the_console(browser, relay):
    name, page = relay.donate(as_bundle(f"<i>Write</i> to {STRAY_EMAIL}.")), browser.new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{relay.url}/admin")
    page.get_by_label("Admin token").fill(ADMIN_TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("11 annotations")
    page.get_by_role("link", name=name).click()
    for text in ("Finding:", "<i>Write</i>", "Score 3", "11 scored 3", "themselves"):
        expect(page.locator("main")).to_contain_text(text)
    page.get_by_role("button", name="Redact again").click()
    expect(page.locator("main")).to_contain_text("A maintainer reads every set")
    page.get_by_role("button", name="Accept", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("Accepted")
    page.close()
    assert relay.entry(name)["status"] == "accepted" and STRAY_EMAIL.encode() not in relay.file(name)
