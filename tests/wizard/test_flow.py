"""Choosing a session, and how the steps follow each other."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from contextecho_donate.core import background
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import BadInput
from tests.wizard.sessions import (
    TERM,
    at_rest,
    checks_held,
    install,
    listing,
    long_records,
    review,
    settled,
)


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


def test_the_steps_advance_with_nobody_looking_and_consent_follows_a_later_change(flow, source):
    flow.open_path(str(source))
    flow.go(Step.REVIEW)
    flow.review.job.wait(60)
    with pytest.raises(BadInput, match="another step"):
        flow.discard()  # which is done at the redaction step
    flow.go(Step.CONSENT)
    flow.review.scrub(TERM)  # as from a second tab
    files = at_rest(flow).consent.files
    assert flow.review.job.audited().sha256[:12] in files[1].text


def test_a_second_redaction_opens_the_review_only_when_it_is_done(flow, source, monkeypatch):
    review(flow, source)
    flow.go(Step.REDACT)
    with checks_held(monkeypatch):
        flow.form.edit(terms=TERM)
        flow.go(Step.REVIEW)
        assert flow.view().step is Step.REDACT
    assert settled(flow).ready and flow.view().step is Step.REVIEW


def test_a_task_that_two_threads_start_runs_once(monkeypatch):
    task, runs, over, both = background.Task(), [], threading.Event(), threading.Barrier(2)

    def status(*args, real=background.Status, **fields):
        """Holds a thread between its test and its set, until the other is there too or is clearly shut out."""
        with suppress(threading.BrokenBarrierError):
            both.wait(0.5)
        return real(*args, **fields)

    def work(_):
        runs.append(threading.current_thread())
        over.wait()

    monkeypatch.setattr(background, "Status", status)
    before = set(threading.enumerate())
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: task.start("Asking", work), range(2)))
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
    assert flow.view().name_model.offer
    flow.name_model.decline()
    assert not Wizard().name_model.view().offer
