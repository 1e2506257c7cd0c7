"""Terms, drops and undo in the review, and the checks that follow them."""

import json

import pytest

from contextecho_donate.core.result import Redactor
from contextecho_donate.reading.reader import HITS, PAGE, Show
from contextecho_donate.reading.selections import terms_in_selection, whole_words
from contextecho_donate.wizard.steps import Step
from contextecho_redaction import AuditFailed, format_terms, parse_terms
from contextecho_schemas import BadInput, Blocked, Scope
from tests.support import prompt, reply
from tests.wizard.sessions import (
    EMAIL,
    TERM,
    TOKEN,
    call,
    checks_held,
    entries,
    install,
    linked,
    long_records,
    outgoing,
    place_of,
    result,
    review,
    settled,
)


def test_a_term_and_a_drop_show_at_once_but_consent_waits_for_the_checks(flow, source, monkeypatch):
    review(flow, source, scope=Scope.CONVERSATION)
    with checks_held(monkeypatch):
        flow.review.scrub("parser")
        flow.review.drop(place_of(flow, "layoffs", "prompt"))
        shown = " ".join(entry.body.text for entry in entries(flow) if entry.kind != "record")
        assert "<TERM> first" in shown and "parser" not in shown and "layoffs" not in shown
        assert not flow.review.reader().search("parser").hits
        with pytest.raises(Blocked, match="not caught up"):
            flow.go(Step.CONSENT)
    assert b"parser" not in outgoing(flow) and b"layoffs" not in outgoing(flow)


def test_undo_brings_back_the_very_same_bytes(flow, source):
    review(flow, source, scope=Scope.CONVERSATION)
    before = outgoing(flow)
    flow.review.scrub(TERM)
    flow.review.drop(place_of(flow, "salary", "tool_result"))
    flow.review.cut(place_of(flow, "empty rows", "reply"))
    assert outgoing(flow) != before
    for _ in range(3):
        flow.review.undo()
    assert outgoing(flow) == before


def test_a_check_that_ends_just_after_its_undo_does_not_block_consent(flow, source, monkeypatch):
    redact = Redactor.redact

    def undone_at_the_end(*args):
        made = redact(*args)
        flow.review.undo()
        return made

    review(flow, source)
    before = outgoing(flow)
    monkeypatch.setattr(Redactor, "redact", undone_at_the_end)
    flow.review.scrub(TERM)
    assert settled(flow).ready and outgoing(flow) == before
    flow.go(Step.CONSENT)


def test_a_false_hit_can_be_restored_and_a_credential_cannot(flow, source):
    (email,) = review(flow, source, scope=Scope.CONVERSATION).removed("EMAIL").values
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
    review(
        flow,
        install(home, linked([prompt("Look."), call("t1", "search"), found, reply(f"See {link}")]), "web"),
        scope=Scope.CONVERSATION,
    )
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
