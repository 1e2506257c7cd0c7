"""What both screens get from the flow."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from contextecho_consent import open_bundle
from contextecho_donate.flow import builder, jobs
from contextecho_donate.flow.choices import Setup
from contextecho_donate.flow.preview import Credit
from contextecho_donate.flow.reader import HITS, PAGE, Show
from contextecho_donate.flow.reports import Topic
from contextecho_donate.flow.selections import terms_in_selection, whole_words
from contextecho_donate.flow.wizard import Step, Wizard
from contextecho_redaction import AuditFailed, format_terms, parse_terms
from contextecho_schemas import BadInput, Blocked, Identity, Scope
from contextecho_schemas.files import write_text
from contextecho_schemas.folders import config_dir, drafts_dir, state_dir
from tests.support import prompt, reply
from tests.wizard.sessions import (
    ALL_FOUR,
    EMAIL,
    TERM,
    TOKEN,
    call,
    entries,
    eventually,
    finished,
    install,
    linked,
    long_records,
    outgoing,
    place_of,
    result,
    review,
    send,
    settled,
)


def listing(flow, **options):
    eventually(lambda: not flow.catalog.scanning)
    return flow.catalog.listing(**options)


def append(path, records):
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def test_the_list_is_searched_and_sorted_and_survives_a_bad_file(home, source):
    install(home, long_records(60), "long")
    source.with_name("binary.jsonl").write_bytes(b"\x89PNG" + bytes(range(256)))
    with Wizard() as flow:
        assert [row.turns for row in listing(flow, sort="turns").rows] == [60, 5]
        assert [row.turns for row in listing(flow, query="STAFF ledgerline").rows] == [5]
        assert len(listing(flow).skipped) == 1


@pytest.mark.parametrize("typed", ["", "missing.jsonl", "~nobody-here/x", "a\0b", "."])
def test_a_bad_path_is_explained(flow, typed):
    with pytest.raises(BadInput):
        flow.open_path(typed)
    assert flow.view().step is Step.CHOOSE


def test_a_term_and_a_drop_show_at_once_but_consent_waits_for_the_checks(flow, source, monkeypatch):
    review(flow, source)
    with monkeypatch.context() as paused:
        paused.setattr(builder.Builder, "want", lambda *_: None)
        flow.review.scrub(TERM)
        flow.review.drop(place_of(flow, "layoffs", "prompt"))
        shown = " ".join(entry.body.text for entry in entries(flow) if entry.kind != "record")
        assert "the <TERM> parser" in shown and TERM not in shown and "layoffs" not in shown
        assert not flow.review.reader().search(TERM).hits
        with pytest.raises(Blocked, match="not caught up"):
            flow.go(Step.CONSENT)
    flow.review.retry()
    assert TERM.encode() not in outgoing(flow) and b"layoffs" not in outgoing(flow)


def test_undo_brings_back_the_very_same_bytes(flow, source):
    review(flow, source)
    before = outgoing(flow)
    flow.review.scrub(TERM)
    flow.review.drop(place_of(flow, "salary", "tool_result"))
    flow.review.cut(place_of(flow, "empty rows", "reply"))
    assert outgoing(flow) != before
    for _ in range(3):
        flow.review.undo()
    assert outgoing(flow) == before


def test_a_check_that_ends_just_after_its_undo_does_not_block_consent(flow, source, monkeypatch):
    build, started = builder.Builder._build, []

    def undone_at_the_end(self, recipe):
        started.append(recipe)
        made = build(self, recipe)
        flow.review.undo()
        return made

    review(flow, source)
    before = flow.review.audited()
    monkeypatch.setattr(builder.Builder, "_build", undone_at_the_end)
    flow.review.scrub(TERM)
    assert settled(flow).ready and flow.review.audited() == before and len(started) == 1


def test_a_false_hit_can_be_restored_and_a_credential_cannot(flow, source):
    (email,) = review(flow, source).removed("EMAIL").values
    (token,) = flow.review.removed("TOKEN").values
    flow.review.restore(email.id)
    with pytest.raises(Blocked):
        flow.review.restore(token.id)
    assert EMAIL.encode() in outgoing(flow) and TOKEN.encode() not in outgoing(flow)


def test_a_finding_blocks_consent_until_its_message_is_dropped(flow, source, missed_email):
    review(flow, source)
    finding = settled(flow).findings[0]
    with pytest.raises(AuditFailed):
        flow.go(Step.CONSENT)
    flow.review.drop(next(entry.place for entry in entries(flow) if entry.line == finding.line))
    assert settled(flow).ready and missed_email.encode() not in outgoing(flow)


def test_a_link_goes_once_the_search_that_showed_it_public_is_dropped(flow, home):
    link = "https://blog.quillhub.dev/"
    found = result("t1", f'Web search results for query: "retries"\n\nLinks: {link}')
    review(flow, install(home, linked([prompt("Look."), call("t1", "search"), found, reply(f"See {link}")]), "web"))
    assert link.encode() in outgoing(flow)
    flow.review.drop(place_of(flow, "Web search", "tool_result"))
    assert settled(flow).ready and b"quillhub" not in outgoing(flow)


def test_search_covers_bookkeeping_keys_and_json_inside_strings(flow, home):
    inner = json.dumps({"note": 'Café "Ölçek"\nsecond line'})
    records = [prompt("hello"), {"type": "snapshot", "files": {"plans/merger.md": 1}}, {"type": "event", "args": inner}]
    reader = review(flow, install(home, linked(records), "odd"), scope=Scope.EVERYTHING).reader()
    for query, line in [("MERGER.md", 2), ('café "ölçek" second', 3), ("Ö", 3), ("hello", 1)]:
        assert [hit.line for hit in reader.search(query).hits] == [line], query
    assert [hit.raw for hit in reader.search("2026-03-02").hits] == [True]


def test_pages_and_searches_cover_a_long_session_exactly_once(flow, home):
    reader = review(flow, install(home, long_records(150), "long")).reader()
    onward, back, found = [reader.page(1)], [reader.page(300, backward=True)], [reader.search("answer number")]
    while onward[-1].last < 300:
        onward.append(reader.page(onward[-1].last + 1))
    while back[0].first > 1:
        back.insert(0, reader.page(back[0].first - 1, backward=True))
    while found[-1].more:
        found.append(reader.search("answer number", found[-1].hits[-1].line))
    for pages in (onward, back):
        assert [entry.line for page in pages for entry in page.entries] == list(range(1, 301))
    assert [hit.line for page in found for hit in page.hits] == list(range(2, 301, 2))
    assert (len(onward[0].entries), len(found[0].hits)) == (PAGE, HITS)
    assert {entry.kind for entry in reader.page(1, Show.TYPED).entries} == {"prompt"}


def test_terms_survive_the_trip_through_a_text_field():
    terms = ("Acme, Inc.", 'the "big" one', "plain words")
    assert parse_terms(format_terms(terms)) == terms
    assert terms_in_selection("<EMAIL_1> at Acme\n}\nProject Zed") == ("at Acme", "Project Zed")
    for useless in ("<EMAIL_1>", "mail <EMAIL_1> now", "x", " "):
        with pytest.raises(BadInput):
            terms_in_selection(useless)


@pytest.mark.parametrize(
    ("before", "selected", "after", "meant"),
    [
        ("at Ac", "m", "e, then", "Acme"),
        ("get", "Acme", "Client", "Acme"),
        (r"one\n", "acme", "", "acme"),
        ("山", "田", "さん", "田"),
    ],
)
def test_a_selection_grows_to_whole_words(before, selected, after, meant):
    assert whole_words(before, selected, after) == meant


def test_choices_outlive_the_wizard_for_the_owner_alone_and_nothing_else_does(source):
    with Wizard() as first:
        review(first, source).scrub(TERM)
        first.review.drop(place_of(first, "layoffs", "prompt"))
        made = outgoing(first)
        assert not any(TOKEN.encode() in path.read_bytes() for path in drafts_dir().rglob("*.json*"))
        with Wizard() as second, pytest.raises(Blocked, match="another wizard"):
            second.open_path(str(source))
    (choices,) = drafts_dir().rglob("*.json*")
    assert os.name == "nt" or (choices.stat().st_mode | choices.parent.stat().st_mode) & 0o077 == 0
    with Wizard() as again:
        assert listing(again).rows[0].status == "Draft"
        review(again, source, TERM)
        assert outgoing(again) == made and settled(again).undo == "dropping a message"
        again.go(Step.REDACT)
        again.discard()
    assert not list(drafts_dir().iterdir())


def test_a_draft_from_a_newer_release_is_refused_and_kept(flow, source):
    review(flow, source).scrub(TERM)
    flow.go(Step.CHOOSE)
    (choices,) = drafts_dir().rglob("choices.json")
    choices.write_text('{"format_version": 99}')
    with pytest.raises(BadInput, match="newer release"):
        flow.open_path(str(source))
    assert choices.exists()


def test_what_the_agent_appends_during_a_review_is_never_sent(flow, source):
    review(flow, source)
    append(source, [prompt("typed after the review began")])
    flow.review.scrub(TERM)
    assert b"after the review began" not in outgoing(flow)


def test_drops_are_not_applied_to_a_rewritten_source(flow, source):
    review(flow, source).drop(place_of(flow, "layoffs", "prompt"))
    flow.go(Step.CHOOSE)
    source.write_bytes(source.read_bytes().partition(b"\n")[2])
    flow.open_path(str(source))
    flow.redact(Setup(), "")
    flow.review.wait()
    assert flow.view().step is Step.REDACT and "rewritten" in flow.view().session.review.status.problem.cause


def test_a_cancelled_redaction_stays_on_its_step_and_leaves_no_file(flow, source, monkeypatch):
    def endless(source, out, options, progress, pool, **_):
        eventually(lambda: progress("Reading", 0, 1))

    monkeypatch.setattr(builder.Whole, "write", endless)
    flow.open_path(str(source))
    flow.redact(Setup(), "")
    eventually(lambda: flow.view().session.review.status.stage == "Reading")
    flow.cancel()
    assert not settled(flow).opened and flow.view().step is Step.REDACT
    assert not list(drafts_dir().rglob("*.jsonl"))


def test_nothing_is_sent_without_four_ticks_on_the_file_that_was_shown(flow, source, relay):
    review(flow, source)
    shown = settled(flow).sha256
    flow.go(Step.CONSENT)
    with pytest.raises(BadInput, match="not agreed"):
        flow.send(ALL_FOUR[:3], shown, relay.url)
    flow.review.scrub(TERM)
    settled(flow)
    with pytest.raises(Blocked, match="has changed"):
        flow.send(ALL_FOUR, shown, relay.url)
    assert relay.submissions() == []


def test_a_name_given_for_credit_is_removed_and_the_sizes_shown_are_those_sent(flow, home, relay):
    review(flow, install(home, linked([prompt("Signed, Ottoline Vantongeren"), reply("Thanks.")]), "named"))
    flow.go(Step.CONSENT)
    flow.set_credit(Credit(Identity("Ottoline Vantongeren"), public=True))
    files = eventually(lambda: flow.view().session.checkout.files)
    receipt = send(flow, relay.url).receipt
    assert b"Vantongeren" not in relay.stored(receipt.id) and receipt.credit == "Ottoline Vantongeren"
    assert [len(file.text.encode()) for file in files[1:]] == [len(relay.stored(receipt.id, f.name)) for f in files[1:]]


def test_a_failed_upload_keeps_everything_and_can_go_elsewhere(flow, source, relay, dead_relay):
    review(flow, source).scrub(TERM)
    failed = send(flow, dead_relay)
    assert failed.status.problem and not failed.receipt and list(drafts_dir().rglob("choices.json"))
    assert relay.submissions() == [] and [send(flow, relay.url).receipt.id] == relay.submissions()
    holding = [path.parent.name for path in state_dir().rglob("*.json*") if TERM in path.read_text("utf-8")]
    assert holding == ["choices"]


def test_saving_makes_a_bundle_that_submit_can_open(flow, source, connections):
    review(flow, source)
    flow.go(Step.CONSENT)
    flow.save(ALL_FOUR, settled(flow).sha256)
    folder, made = finished(flow).saved_in, outgoing(flow)
    flow.go(Step.CHOOSE)
    assert open_bundle(state_dir() / folder).files[0].read_bytes() == made
    assert connections == []


def test_the_next_session_needs_no_retyping_and_the_list_remembers(flow, home, source, relay):
    credit = Credit(Identity("Ottoline Vantongeren", institute="Fjord Labs"), public=True)
    review(flow, source, TERM)
    flow.go(Step.CONSENT)
    flow.set_credit(credit)
    send(flow, relay.url)
    flow.go(Step.CHOOSE)
    assert listing(flow).rows[0].status == "Donated"
    flow.open_path(str(install(home, long_records(2), "next")))
    view = flow.view()
    assert (view.relay, view.session.credit, view.session.terms_text) == (relay.url, credit, TERM)
    append(source, [prompt("one more thing")])
    with Wizard() as later:
        assert listing(later, query="staff").rows[0].status == "1 new turn"


def test_a_replacement_starts_from_what_was_sent_and_a_withdrawal_deletes_it(flow, source, relay):
    review(flow, source).drop(place_of(flow, "layoffs", "prompt"))
    sent = send(flow, relay.url).receipt.id
    listing(flow)
    flow.replace_donation(sent)
    flow.redact(Setup(), TERM)
    settled(flow)
    assert flow.view().step is Step.REVIEW and send(flow, relay.url).receipt.id == sent
    assert TERM.encode() not in relay.stored(sent) and b"layoffs" not in relay.stored(sent)
    flow.donations.withdraw(sent)
    flow.go(Step.CHOOSE)
    assert relay.submissions() == [] and [d.state for d in flow.donations.listing()] == ["Withdrawn"]
    assert not list(state_dir().rglob("*.jsonl"))


def test_the_sample_never_goes_to_a_real_relay(relay):
    with Wizard(relay.url) as flow:
        flow.try_sample()
        flow.redact(Setup(), "")
        settled(flow)
        with pytest.raises(BadInput, match="can only go to"):
            send(flow, relay.url)
        assert send(flow, flow.view().relay).receipt
        flow.go(Step.CHOOSE)
        assert flow.view().relay == relay.url and relay.submissions() == [] and flow.donations.listing() == ()


def test_a_replacement_does_not_name_an_anonymous_donor(flow, source, relay):
    review(flow, source)
    sent = send(flow, relay.url).receipt.id
    flow.replace_donation(sent)
    flow.redact(Setup(), TERM)
    settled(flow)
    flow.go(Step.CONSENT)
    flow.set_credit(Credit(Identity("Ottoline Vantongeren"), public=True))
    with pytest.raises(BadInput, match="would name you"):
        send(flow, relay.url)
    assert b"Ottoline" not in relay.stored(sent, "manifest.json")
    flow.donations.change_credit(sent, Identity("Ottoline Vantongeren"), public=True)
    assert send(flow, relay.url).receipt.id == sent


def test_what_was_sent_can_be_replaced_when_its_source_is_gone(source, relay):
    with Wizard() as first:
        review(first, source)
        sent = send(first, relay.url).receipt.id
    source.unlink()
    with Wizard() as flow:
        flow.replace_donation(sent)
        flow.redact(Setup(), TERM)
        assert send(flow, relay.url).receipt.id == sent and TERM.encode() not in relay.stored(sent)


def test_a_sample_that_fails_to_open_leaves_no_practice_behind(flow, source, relay):
    write_text(settings := config_dir() / "settings.toml", "scrub = [")
    with pytest.raises(BadInput):
        flow.try_sample()
    settings.unlink()
    review(flow, source).scrub(TERM)
    assert not flow.view().practice and list(drafts_dir().rglob("choices.json"))
    assert [send(flow, relay.url).receipt.id] == relay.submissions()


def test_practice_keeps_to_its_own_folder_and_hides_the_real_one_from_nobody(flow):
    own = state_dir()
    flow.try_sample()
    assert state_dir() == own
    flow.redact(Setup(), TERM)
    assert send(flow, flow.view().relay).receipt and len(flow.donations.listing()) == 1
    flow.reports.describe()
    report = eventually(lambda: flow.reports.view()[Topic.DESCRIPTION].written)
    assert os.path.exists(report.html) and not own.exists()
    flow.go(Step.CHOOSE)
    assert not os.path.exists(report.html)


def test_a_wizard_keeps_everything_in_the_state_folder_that_it_is_given(source, relay, tmp_path):
    with Wizard(state_folder=tmp_path / "state") as flow:
        review(flow, source).scrub(TERM)
        assert list((tmp_path / "state").glob("drafts/*/choices.json"))
        sent = send(flow, relay.url).receipt.id
        flow.go(Step.CHOOSE)
        assert listing(flow).rows[0].status == "Donated"
        flow.donations.withdraw(sent)
    assert list((tmp_path / "state").glob("receipts/*")) and not state_dir().exists()


def test_the_steps_advance_with_nobody_looking_and_a_look_starts_nothing(flow, source, monkeypatch):
    flow.open_path(str(source))
    flow.redact(Setup(), "")
    flow.review.wait()
    with pytest.raises(BadInput, match="another step"):
        flow.discard()  # which is done at the redaction step
    flow.go(Step.CONSENT)
    flow.review.scrub(TERM)  # as from a second tab
    with monkeypatch.context() as patch:
        patch.setattr(jobs.Job, "start", lambda *_: pytest.fail("looking started a job"))
        files = eventually(lambda: flow.view().session.checkout.files)
    assert flow.review.audited().sha256[:12] in files[1].text


def test_a_second_redaction_opens_the_review_only_when_it_is_done(flow, source, monkeypatch):
    review(flow, source)
    flow.go(Step.REDACT)
    with monkeypatch.context() as paused:
        paused.setattr(builder.Builder, "want", lambda *_: None)
        flow.redact(Setup(), TERM)
        assert flow.view().step is Step.REDACT
    flow.review.retry()
    assert settled(flow).ready and flow.view().step is Step.REVIEW


def test_a_job_that_two_threads_start_runs_once(monkeypatch):
    job, runs, over, both = jobs.Job(), [], threading.Event(), threading.Barrier(2)

    def status(*args, real=jobs.Status, **fields):
        """Holds a thread between its test and its set, until the other is there too or is clearly shut out."""
        with suppress(threading.BrokenBarrierError):
            both.wait(0.5)
        return real(*args, **fields)

    def work(_):
        runs.append(threading.current_thread())
        over.wait()

    monkeypatch.setattr(jobs, "Status", status)
    before = set(threading.enumerate())
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: job.start("Asking", work), range(2)))
    over.set()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert len(runs) == 1


def test_the_offer_names_the_host_that_the_model_would_come_from(flow, monkeypatch):
    monkeypatch.delenv("HF_ENDPOINT", raising=False)
    assert "from huggingface.co," in flow.name_model.view().text
    monkeypatch.setenv("HF_ENDPOINT", "https://models.example.org")
    assert "from models.example.org," in flow.name_model.view().text


def test_the_name_model_is_offered_once(flow, source):
    flow.open_path(str(source))
    assert flow.view().session.name_model.offer
    flow.name_model.decline()
    assert not Wizard().name_model.view().offer
