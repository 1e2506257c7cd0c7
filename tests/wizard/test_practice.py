"""The sample session, which must stay apart from real ones."""

import os

import pytest

from contextecho_donate.reports.cards import Topic
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import BadInput
from contextecho_schemas.files import write_text
from contextecho_schemas.folders import config_dir, state_dir
from tests.wizard.sessions import (
    TERM,
    consent,
    eventually,
    redact,
    review,
    send,
)


def test_the_sample_never_goes_to_a_real_relay(source, relay):
    with Wizard(relay.url) as flow:
        flow.try_sample()
        redact(flow)
        assert send(flow, relay.url).receipt.destination != relay.url
        flow.go(Step.CHOOSE)
        assert relay.submissions() == [] and flow.donations.listing() == ()
        review(flow, source)
        assert consent(flow).fields["relay"] == relay.url


def test_a_sample_that_fails_to_open_leaves_no_practice_behind(flow, source, relay):
    write_text(settings := config_dir() / "settings.toml", "scrub = [")
    with pytest.raises(BadInput):
        flow.try_sample()
    settings.unlink()
    review(flow, source).scrub(TERM)
    assert not flow.view().practice and list(state_dir().glob("choices/sessions/*"))
    assert [send(flow, relay.url).receipt.id] == relay.submissions()


def test_practice_keeps_to_its_own_folder_and_hides_the_real_one_from_nobody(flow):
    own = state_dir()
    flow.try_sample()
    assert state_dir() == own
    redact(flow, TERM)
    assert send(flow, None).receipt and len(flow.donations.listing()) == 1
    flow.reports.describe()
    report = eventually(lambda: flow.reports.view()[Topic.DESCRIPTION].written)
    assert os.path.exists(report.html) and not own.exists()
    flow.go(Step.CHOOSE)
    assert not os.path.exists(report.html)
