"""A report needs no donation, and a model hears nothing before a yes."""

from dataclasses import replace

from contextecho_donate.reports.cards import Topic
from contextecho_donate.wizard.steps import Step
from tests.drift.memory.kit import PRIVATE, furnish
from tests.wizard.sessions import TERM, eventually, review, send


def outcome(flow, topic):
    eventually(lambda: not flow.reports.view()[topic.value].status.running)
    return flow.reports.view()[topic.value]


def test_the_description_needs_no_review_no_donation_and_no_network(flow, source, connections):
    flow.open_path(str(source))
    flow.form.edit(terms=TERM)
    flow.reports.describe()
    assert outcome(flow, Topic.DESCRIPTION).written.answer and flow.view().step is Step.REDACT
    assert TERM not in flow.reports.html(Topic.DESCRIPTION).read_text("utf-8") and connections == []


def test_the_description_is_still_offered_after_sending(flow, source, relay):
    review(flow, source)
    send(flow, relay.url)
    flow.reports.describe()
    assert outcome(flow, Topic.DESCRIPTION).written


def test_the_memory_check_shows_the_redacted_memories_before_sending_them(flow, home, source, model):
    furnish(home)
    review(flow, source)
    flow.reports.plan(Topic.MEMORY, model.choice)
    assert "shellfish" in outcome(flow, Topic.MEMORY).offer.text
    flow.reports.plan(Topic.MEMORY, replace(model.choice, skip="*diet.md"))
    offer = outcome(flow, Topic.MEMORY).offer
    assert "<EMAIL_" in offer.text and model.url in " ".join(offer.cost) and model.seen == []
    flow.reports.run(Topic.MEMORY, offer.id)
    assert outcome(flow, Topic.MEMORY).written and model.seen
    assert not any(
        value in seen.raw for seen in model.seen for value in (PRIVATE["token"], PRIVATE["email"], "shellfish")
    )
