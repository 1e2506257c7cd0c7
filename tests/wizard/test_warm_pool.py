"""A large session's workers stay between edits, and no longer than they are of use."""

import pytest

from contextecho_donate.flow import builder, warm_pool
from contextecho_donate.flow.choices import Setup
from contextecho_donate.flow.draft import Saved
from contextecho_donate.flow.review import Review
from contextecho_redaction import Options
from contextecho_schemas import Identity
from tests.support import write_jsonl
from tests.wizard.sessions import TERM, claude_records


def processes(pool):
    return [worker.process for worker in pool._workers]


def ended(workers):
    return [process.poll() is not None for process in workers]


def test_an_edit_uses_the_workers_of_the_first_redaction_and_closing_ends_them(tmp_path, monkeypatch):
    monkeypatch.setattr(builder, "worker_count", lambda *_: 2)
    source = write_jsonl(tmp_path / "s.jsonl", claude_records())
    review = Review(source, Saved(), Options(), Identity(), tmp_path / "state")
    review.start(Setup(name_model=False), ())
    review.wait()
    workers = processes(warm_pool._idle.pool)
    review.scrub_typed(TERM)
    review.wait()
    assert TERM.encode() not in review.audited().path.read_bytes()
    assert processes(warm_pool._idle.pool) == workers and ended(workers) == [False, False]
    review.close()
    assert ended(workers) == [True, True]


def test_workers_end_for_another_session_after_a_failure_and_when_idle(monkeypatch):
    with warm_pool.warm_pool("first", 2) as first:
        pass
    with warm_pool.warm_pool("second", 2) as second:
        pass
    assert ended(processes(first) + processes(second)) == [True, True, False, False]
    with pytest.raises(MemoryError), warm_pool.warm_pool("second", 2):
        raise MemoryError
    assert ended(processes(second)) == [True, True]
    monkeypatch.setattr(warm_pool, "IDLE_SECONDS", 0)
    with warm_pool.warm_pool("third", 2) as third:
        pass
    assert all(process.wait(60) for process in processes(third))
