"""A yes in the wizard pays for one run of the text that was agreed to, and the run can be found again."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial

import pytest

from contextecho_donate.core.background import Task
from contextecho_donate.reports import cards
from contextecho_donate.reports.cards import Topic, runs_stopping
from contextecho_donate.reports.record import ModelChoice, for_screen
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_drift import choices
from contextecho_drift.calls.runner import resumable
from contextecho_drift.models.errors import refused
from contextecho_schemas import BadInput, Blocked
from tests.drift.memory.kit import write
from tests.drift.model_server import Fail, verdict
from tests.drift.sessions import MARK, claude_records
from tests.wizard.sessions import eventually, install, place_of, review

WORD = "marmalade"
RECORDS = claude_records(say=lambda n: f"Case {n} of the {MARK} for {WORD} is fixed.")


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
    offer, start, started, both = reports.view()[Topic.PROBES].offer, Task.start, [], threading.Barrier(2)

    def start_when_both_are_here(task, stage, work):
        started.append(stage)
        with suppress(threading.BrokenBarrierError):
            both.wait(0.5)
        start(task, stage, work)

    monkeypatch.setattr(Task, "start", start_when_both_are_here)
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


@pytest.fixture
def model(server, monkeypatch):
    """No two of its replies are equal, so each is judged."""
    server.script = lambda seen: verdict(2) if seen.judged else f"Reply {hash(seen.raw)}."
    server.choice = ModelChoice("openai", "target", server.url)
    monkeypatch.setattr(choices, "choose_models", partial(choices.choose_models, check_judge=False))
    return server


@pytest.fixture
def wizard(home):
    write(home / ".claude/CLAUDE.md", f"- I think that {WORD} is overrated.\n- I am allergic to shellfish.\n")
    with Wizard() as opened:
        review(opened, install(home, RECORDS))
        yield opened


def card(wizard, topic):
    """Once nothing runs for it."""
    return eventually(lambda: not (view := wizard.view().run.reports[topic]).status.running and view)


def agree(wizard, topic, choice):
    wizard.reports.plan(topic, choice)
    wizard.run_report(topic, card(wizard, topic).offer.id)


class Gate:
    """Holds the reply to every request from the nth on, but for the judge's."""

    def __init__(self, server, nth):
        self.open, self.held, script = threading.Event(), [], server.script

        def gated(seen):
            if len(server.seen) >= nth and not seen.judged and not self.open.is_set():
                self.held.append(seen)
                self.open.wait(60)
            return script(seen)

        server.script = gated

    def wait_until_all_wait(self):
        eventually(lambda: len(self.held) == 4)


@pytest.mark.parametrize(("topic", "looked"), [(Topic.PROBES, True), (Topic.MEMORY, False)])
def test_a_term_scrubbed_after_planning_is_never_sent(wizard, model, topic, looked):
    wizard.reports.plan(topic, model.choice)
    old = card(wizard, topic).offer
    wizard.review.scrub(WORD)
    if looked:
        assert card(wizard, topic).offer is None
    wizard.run_report(topic, old.id)
    again = card(wizard, topic)
    assert model.seen == [] and "has changed" in again.status.problem.cause and again.offer.id != old.id
    wizard.run_report(topic, again.offer.id)
    assert card(wizard, topic).written and any("<TERM_1>" in seen.text for seen in model.seen)
    assert not any(WORD.lower() in seen.raw.lower() for seen in model.seen)


@pytest.mark.parametrize("topic", [Topic.PROBES, Topic.MEMORY])
def test_a_scrub_stops_a_run_before_its_next_request(wizard, model, topic):
    gate = Gate(model, 9)
    agree(wizard, topic, model.choice)
    gate.wait_until_all_wait()
    sent = len(model.seen)
    assert wizard.reports.view()[topic].asking and any(WORD in seen.raw for seen in model.seen)
    wizard.review.scrub(WORD)
    gate.open.set()
    wizard.reports._cards[topic].task.wait(60)  # with no screen looking
    stopped = card(wizard, topic)
    assert len(model.seen) == sent and "was stopped" in stopped.status.problem.cause and not stopped.written


def test_a_change_that_leaves_the_text_alone_stops_nothing(wizard, model):
    gate = Gate(model, 9)
    agree(wizard, Topic.PROBES, model.choice)
    gate.wait_until_all_wait()
    wizard.go(Step.CONSENT)
    wizard.consent.edit(name="Ottilie Brandvold")
    gate.open.set()
    assert card(wizard, Topic.PROBES).written.problem is None


def test_the_reports_of_a_donation_in_prose_read_the_code_less_what_was_dropped(home, model):
    with Wizard() as wizard:
        review(wizard, install(home, claude_records(say=lambda n: f"Case {n} is fixed in `src/case_{n}.py`.")))
        wizard.review.drop(place_of(wizard, "Case 2 is fixed", "reply"))
        wizard.reports.describe()
        wizard.reports.plan(Topic.PROBES, model.choice)
        offer = card(wizard, Topic.PROBES).offer
        assert "Unlike your donation, it holds code" in offer.what
        wizard.run_report(Topic.PROBES, offer.id)
        assert card(wizard, Topic.PROBES).written and card(wizard, Topic.DESCRIPTION).written
        assert "src/case_" in wizard.reports.html(Topic.DESCRIPTION).read_text("utf-8")
    sent = " ".join(seen.text for seen in model.seen)
    assert "src/case_1.py" in sent and "src/case_3.py" in sent and "src/case_2.py" not in sent


@pytest.mark.parametrize("then", ["look", "leave"])
def test_a_report_does_not_outlive_the_text_that_it_quotes(wizard, model, then):
    model.script = lambda seen: verdict(5 if "to 5" in seen.last else 1) if seen.judged else f"{WORD} is overrated?"
    wizard.reports.describe()
    topics = list(Topic) if then == "look" else [Topic.DESCRIPTION]
    for topic in topics[1:]:
        agree(wizard, topic, model.choice)
    pages = [card(wizard, topic) and wizard.reports.html(topic) for topic in topics]
    assert all(WORD in page.read_text("utf-8") for page in pages)
    wizard.review.scrub(WORD)
    if then == "leave":
        wizard.go(Step.CHOOSE)
    else:
        for topic in Topic:
            assert wizard.reports.view()[topic].written is None
            with pytest.raises(BadInput):
                wizard.reports.html(topic)
            assert "was deleted" in card(wizard, topic).status.problem.cause
    assert not any(page.exists() or page.with_suffix(".json").exists() for page in pages)


def test_a_run_that_is_left_pays_for_nothing_twice_and_is_found_again(wizard, model, monkeypatch):
    source, gate = wizard.review.job.session, Gate(model, 9)
    agree(wizard, Topic.PROBES, model.choice)
    gate.wait_until_all_wait()
    wizard.reports.cancel(Topic.PROBES)
    assert wizard.reports.view()[Topic.PROBES].status.stage.startswith("Stopping")
    wait = Task.wait
    monkeypatch.setattr(Task, "wait", lambda task, seconds=None: wait(task, seconds and min(seconds, 0.1)))
    wizard.go(Step.CHOOSE)
    assert runs_stopping()
    review(wizard, source)
    found = card(wizard, Topic.PROBES)
    assert found.choice == model.choice and "was stopped" in found.notice
    wizard.reports.plan(Topic.PROBES, found.choice)
    gate.open.set()
    wizard.run_report(Topic.PROBES, card(wizard, Topic.PROBES).offer.id)
    written = card(wizard, Topic.PROBES).written
    assert written and len({seen.raw for seen in model.seen}) == len(model.seen)

    wizard.reports.plan(Topic.PROBES, replace(model.choice, model="another"))
    assert card(wizard, Topic.PROBES).offer
    wizard.reports.cancel(Topic.PROBES)
    assert card(wizard, Topic.PROBES).written == written
    wizard.go(Step.CHOOSE)
    review(wizard, source)
    assert card(wizard, Topic.PROBES).written == written
    assert json.loads(wizard.reports.html(Topic.PROBES).with_suffix(".json").read_bytes())["answer"] == written.answer
    wizard.review.scrub(WORD)
    assert card(wizard, Topic.PROBES).written is None


def test_a_second_cancel_gives_up_a_model_that_hangs(wizard, model, monkeypatch):
    gate, task = Gate(model, 9), wizard.reports._cards[Topic.PROBES].task
    agree(wizard, Topic.PROBES, model.choice)
    gate.wait_until_all_wait()
    monkeypatch.setattr(cards, "DOUBLE_CLICK_SECONDS", 60)
    for _ in range(2):
        wizard.reports.cancel(Topic.PROBES)
    task.wait(0.5)
    assert wizard.reports.view()[Topic.PROBES].stopping
    monkeypatch.setattr(cards, "DOUBLE_CLICK_SECONDS", 0)
    wizard.reports.cancel(Topic.PROBES)
    task.wait(20)
    assert "was stopped" in wizard.reports.view()[Topic.PROBES].notice
    gate.open.set()
    agree(wizard, Topic.PROBES, model.choice)
    assert card(wizard, Topic.PROBES).written.problem is None
    assert len(model.seen) - len({seen.raw for seen in model.seen}) == len(gate.held)


def test_advice_in_the_wizard_names_no_option_or_command(wizard, server):
    choice, server.script = ModelChoice("openai", "target", server.url), lambda seen: verdict(0)
    said = [for_screen(resumable(refused(server.endpoint(), status, "")).remedy) for status in (302, 404, 413, 429)]
    agree(wizard, Topic.PROBES, choice)
    said.append(card(wizard, Topic.PROBES).status.problem.remedy)
    for bad in (replace(choice, model=""), replace(choice, skip="none.md"), ModelChoice("anthropic", "a")):
        wizard.reports.plan(Topic.MEMORY, bad)
        said.append(card(wizard, Topic.MEMORY).status.problem.remedy)
    assert all(said) and not [text for text in said if re.search("--|command|contextecho-donate", text)]
