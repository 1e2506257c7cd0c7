"""A yes in the wizard pays for one run, and looking pays for none."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from contextecho_donate.flow.jobs import Job
from contextecho_donate.flow.reports import ModelChoice, Topic
from contextecho_donate.flow.wizard import Wizard
from contextecho_schemas import Blocked
from tests.drift.model_server import Fail
from tests.drift.sessions import claude_records
from tests.wizard.sessions import eventually, install, review


@pytest.fixture
def reports(home, server):
    """With a plan on offer. Its run ends at the first refusal and stores nothing, so another would ask again."""
    server.script = lambda seen: Fail(401)
    with Wizard() as wizard:
        review(wizard, install(home, claude_records()))
        wizard.reports.plan(Topic.PROBES, ModelChoice("openai", "target", server.url))
        eventually(lambda: wizard.reports.view()[Topic.PROBES].offer)
        yield wizard.reports


def test_looking_at_an_offer_changes_nothing(reports, server):
    first = reports.view()
    assert [reports.view() for _ in range(3)] == [first] * 3 and server.seen == []


def test_two_yeses_at_once_start_one_run(reports, monkeypatch):
    offer, start, started, both = reports.view()[Topic.PROBES].offer, Job.start, [], threading.Barrier(2)

    def start_when_both_are_here(job, stage, work):
        started.append(stage)
        with suppress(threading.BrokenBarrierError):
            both.wait(0.5)
        start(job, stage, work)

    monkeypatch.setattr(Job, "start", start_when_both_are_here)
    with ThreadPoolExecutor(2) as pool:
        answers = [pool.submit(reports.run, Topic.PROBES, offer.id) for _ in range(2)]
    assert started == ["Asking the model"]
    assert [type(error) for answer in answers if (error := answer.exception())] == [Blocked]


def test_a_yes_does_not_count_again_after_its_run_has_ended(reports, server):
    offer = reports.view()[Topic.PROBES].offer
    reports.run(Topic.PROBES, offer.id)
    eventually(lambda: reports.view()[Topic.PROBES].status.problem)
    paid = len(server.seen)
    with pytest.raises(Blocked, match="out of date"):
        reports.run(Topic.PROBES, offer.id)
    assert len(server.seen) == paid > 0
