"""What is kept of a review while the wizard is closed, or the source changes."""

import os
import tempfile

import pytest

from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import BadInput
from contextecho_schemas.folders import state_dir
from tests.support import prompt
from tests.wizard.sessions import (
    TERM,
    TOKEN,
    append,
    at_rest,
    eventually,
    listing,
    outgoing,
    place_of,
    review,
    send,
    settled,
)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.usefixtures("own_code")
def test_choices_outlive_the_wizard_for_the_owner_alone_and_nothing_else_does(source, scratch):
    with Wizard() as first:
        review(first, source).scrub(TERM)
        first.review.drop(place_of(first, "layoffs", "prompt"))
        made = outgoing(first)
        written = [*scratch.rglob("*.json*"), *state_dir().rglob("*.json*")]
        assert not any(TOKEN.encode() in path.read_bytes() for path in written)
    assert not list(scratch.rglob("*.json*")) and not list(state_dir().rglob("*.jsonl"))
    assert os.name == "nt" or not any(path.stat().st_mode & 0o077 for path in state_dir().rglob("*"))
    with Wizard() as again:
        assert listing(again).rows[0].status == "Draft"
        review(again, source)
        assert outgoing(again) == made and settled(again).undo == "dropping a message"
        again.go(Step.REDACT)
        again.discard()
        assert listing(again).rows[0].status == ""
        review(again, source)
        assert b"layoffs" in outgoing(again) and TERM.encode() not in outgoing(again)


@pytest.mark.usefixtures("own_code")
def test_two_wizards_on_one_session_share_its_choices(flow, source):
    with Wizard() as second:
        review(second, source)
        review(flow, source).scrub(TERM)
        second.review.drop(place_of(second, "layoffs", "prompt"))
        made = outgoing(flow)
        assert made == outgoing(second) and TERM.encode() not in made and b"layoffs" not in made


def test_a_draft_from_a_newer_release_is_refused_and_kept(flow, source):
    review(flow, source).scrub(TERM)
    flow.go(Step.CHOOSE)
    (choices,) = state_dir().glob("choices/sessions/*")
    choices.write_text('{"format_version": 99}')
    with pytest.raises(BadInput, match="version 99"):
        flow.open_path(str(source))
    assert choices.exists()


def test_what_the_agent_appends_during_a_review_is_never_sent(flow, source):
    review(flow, source)
    append(source, [prompt("typed after the review began")])
    flow.review.scrub(TERM)
    assert b"after the review began" not in outgoing(flow)


def test_a_drop_follows_its_message_in_a_rewritten_source(flow, source):
    review(flow, source).drop(place_of(flow, "layoffs", "prompt"))
    flow.go(Step.CHOOSE)
    source.write_bytes(source.read_bytes().partition(b"\n")[2])
    review(flow, source)
    assert b"layoffs" not in outgoing(flow) and b"Reading the table now" in outgoing(flow)


def test_a_cancelled_redaction_stays_on_its_step_and_leaves_no_file(flow, source, scratch, monkeypatch):
    def endless(source, options, progress, pool):
        eventually(lambda: progress("Reading", 0, 1))

    monkeypatch.setattr("contextecho_donate.core.result.analyse", endless)
    flow.open_path(str(source))
    flow.go(Step.REVIEW)
    eventually(lambda: flow.view().run.form.status.stage == "Reading")
    flow.cancel()
    assert at_rest(flow).form and flow.view().step is Step.REDACT
    assert not list(scratch.rglob("*.jsonl"))


def test_a_wizard_keeps_everything_in_the_state_folder_that_it_is_given(source, relay, tmp_path):
    with Wizard(state_folder=tmp_path / "state") as flow:
        review(flow, source).scrub(TERM)
        assert list((tmp_path / "state").glob("choices/sessions/*"))
        sent = send(flow, relay.url).receipt.id
        flow.go(Step.CHOOSE)
        assert listing(flow).rows[0].status == "Donated"
        flow.donations.withdraw(sent)
    assert list((tmp_path / "state").glob("receipts/*")) and not state_dir().exists()
