"""What is kept of a review while the wizard is closed, or the source changes."""

import os

import pytest

from contextecho_donate.flow import builder
from contextecho_donate.flow.choices import Setup
from contextecho_donate.wizard.wizard import Step, Wizard
from contextecho_schemas import BadInput, Blocked
from contextecho_schemas.folders import drafts_dir, state_dir
from tests.support import prompt
from tests.wizard.sessions import (
    TERM,
    TOKEN,
    append,
    eventually,
    listing,
    outgoing,
    place_of,
    review,
    send,
    settled,
)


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


def test_a_wizard_keeps_everything_in_the_state_folder_that_it_is_given(source, relay, tmp_path):
    with Wizard(state_folder=tmp_path / "state") as flow:
        review(flow, source).scrub(TERM)
        assert list((tmp_path / "state").glob("drafts/*/choices.json"))
        sent = send(flow, relay.url).receipt.id
        flow.go(Step.CHOOSE)
        assert listing(flow).rows[0].status == "Donated"
        flow.donations.withdraw(sent)
    assert list((tmp_path / "state").glob("receipts/*")) and not state_dir().exists()
