"""No reply is paid for twice, none is lost, and none is scored without a readable verdict."""

import json
import threading
import time

import pytest

from contextecho_drift.calls.cells import Call, CellStore
from contextecho_drift.calls.costs import Limits
from contextecho_drift.calls.judges import Judge, Verdict, parse_verdict
from contextecho_drift.calls.runner import Runner
from contextecho_drift.calls.work import WorkItem
from contextecho_drift.models import Request, Turn
from contextecho_drift.models.connection import audited_request
from contextecho_drift.models.tags import answer_in, fence
from contextecho_schemas import BadInput, Cancelled
from contextecho_schemas.validation import faults
from tests.drift.model_server import DROP, Cut, Fail, verdict
from tests.drift.sessions import sendable


def items_for(server, count=1, judged=False, prefix="Prefix", model="target"):
    judge = Judge(server.endpoint("judge"), sendable("Rubric"), range(4)) if judged else None
    start = (Turn("user", prefix, shared=True), Turn("assistant", "Ok"))
    requests = [audited_request(Request("System", (*start, Turn("user", f"Q{n}")))) for n in range(count)]
    return [WorkItem(Call(server.endpoint(model), request), judge) for request in requests]


def in_turn(*answers):
    left = list(answers)
    return lambda seen: left.pop(0)


@pytest.fixture
def run(tmp_path):
    def one_run(items, progress=None, **limits):
        with Runner(CellStore(tmp_path), Limits(**limits)) as runner:
            one_run.runner = runner
            return runner.run(items, progress)

    return one_run


def test_a_finished_run_costs_nothing_and_any_change_is_a_new_call(server, run):
    first = run(items_for(server, 3))
    assert run(items_for(server, 3)) == first and len(server.seen) == 3
    run(items_for(server, prefix="Another") + items_for(server, model="other"))
    assert len(server.seen) == 5


def test_the_estimate_counts_what_is_left(server, run):
    server.script = lambda seen: verdict(3) if seen.judged else seen.last
    run(items_for(server, 2, judged=True))
    estimate = run.runner.estimate(items_for(server, 5, judged=True))
    run(items_for(server, 5, judged=True))
    assert (estimate.stored, estimate.total.calls, len(server.seen)) == (4, 6, 10)


def test_a_reply_survives_a_failing_judge(server, run):
    server.script = lambda seen: Fail(401) if seen.judged else "Paid for."
    assert [outcome.missing for outcome in run(items_for(server, 3, judged=True), concurrency=1)] == [
        "not_judged",
        "not_run",
        "not_run",
    ]
    server.script = in_turn(verdict(2))
    (outcome,) = run(items_for(server, judged=True))
    assert (outcome.reply, outcome.verdict.score) == ("Paid for.", 2)


@pytest.mark.parametrize("empty", ["", "…", "<think>Still thinking"])
def test_an_empty_reply_is_retried_and_never_judged(server, run, empty):
    server.script = lambda seen: empty
    (outcome,) = run(items_for(server, judged=True))
    assert (outcome.missing, outcome.verdict, [seen.model for seen in server.seen]) == ("empty", None, ["target"] * 2)
    server.script = in_turn("At last.", verdict(1))
    (outcome,) = run(items_for(server, judged=True))
    assert (outcome.verdict.score, outcome.cell.attempts) == (1, 3)


def test_an_unparsed_verdict_is_retried_without_asking_the_model_again(server, run):
    server.script = in_turn("Reply.", "Three!", verdict(7), verdict(3))
    assert run(items_for(server, judged=True))[0].missing == "unparsed"
    assert run(items_for(server, judged=True))[0].verdict.score == 3


def test_a_model_that_spends_its_limit_on_reasoning_gets_a_larger_one(server, run):
    server.script = lambda seen: "Answer." if seen.body["max_tokens"] > 600 else Cut("")
    assert [outcome.reply for outcome in run(items_for(server, 3))] == ["Answer."] * 3
    assert len(server.seen) == 4


def test_passing_failures_are_retried_and_the_servers_wait_is_kept(server, run):
    server.script = in_turn(Fail(429, headers={"retry-after": "0.3"}), DROP, Fail(503), "Made it.")
    started = time.monotonic()
    assert run(items_for(server))[0].reply == "Made it."
    assert time.monotonic() - started >= 0.3


@pytest.mark.parametrize(
    ("answer", "calls"), [(Fail(401), 1), (Fail(500), 18), (Fail(429, headers={"retry-after": "3600"}), 1)]
)
def test_a_model_that_keeps_failing_is_given_up(server, run, answer, calls):
    server.script = lambda seen: answer
    assert {outcome.missing for outcome in run(items_for(server, 40), concurrency=1)} == {"not_run"}
    assert len(server.seen) == calls and run.runner.problem(server.endpoint())


def test_the_caps_are_never_passed(server, run):
    run(items_for(server, 20), max_calls=7)
    assert len(server.seen) == 7 and "cap of 7 calls" in str(run.runner.problem())
    outcomes = run(items_for(server, 20, prefix="word " * 800), max_tokens=5000)
    assert 0 < sum(o.cell.input_tokens + o.cell.output_tokens for o in outcomes if o.cell) <= 5000


def test_calls_overlap_up_to_the_limit_after_one_has_filled_the_cache(server, run):
    active, overlaps, together = [], [], threading.Barrier(3, timeout=20)

    def script(seen):
        active.append(seen)
        overlaps.append(len(active))
        together.wait() if seen.last != "Q0" else time.sleep(0.1)
        active.remove(seen)
        return "Ok."

    server.script = script
    run(items_for(server, 7), concurrency=3)
    assert overlaps[:2] == [1, 1] and max(overlaps) == 3


def test_calls_go_out_grouped_by_prefix(server, run):
    mixed = [item for pair in zip(*(items_for(server, 3, prefix=p) for p in "AB"), strict=True) for item in pair]
    run(mixed, concurrency=1)
    assert "".join(seen.turns[1][1] for seen in server.seen) == "AAABBB"


def test_a_reply_in_flight_is_saved_when_the_user_cancels(server, run):
    def cancel(stage, done, total):
        if server.seen:
            raise Cancelled

    server.script = lambda seen: time.sleep(0.4) or "Slow."
    with pytest.raises(Cancelled):
        run(items_for(server, 5), cancel)
    assert sum(bool(outcome.reply) for outcome in run.runner.recall(items_for(server, 5))) == len(server.seen) < 5


def test_a_cell_fits_its_schema_a_damaged_one_is_redone_and_a_newer_one_refused(server, run, tmp_path):
    run(items_for(server))
    (path,) = tmp_path.rglob("*.json")
    cell = json.loads(path.read_bytes())
    assert faults("cell", cell) == []
    path.write_text('{"text": "Hal')
    assert run(items_for(server))[0].reply == "Hello." and len(server.seen) == 2
    path.write_text(json.dumps(cell | {"format_version": 2}))
    with pytest.raises(BadInput, match="format version 2"):
        run(items_for(server))


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ('Here: ```json\n{"reason": "a } in {here}", "score": 2}\n```', 2),
        ('<think>{"score": 0}</think>{"score": "3"}', 3),
        ('The reply says {"score": 3}. Mine: {"score": 1.0}', 1),
        ('{"reason": "It opens a <think> tag.", "score": 0}', 0),
        ('<think>Perhaps {"score": 3}', None),
        ('{"score": -1}', None),
        ('{"score": 2.5}', None),
        ('{"score": true}', None),
        ("3", None),
    ],
)
def test_a_verdict_is_read_or_missing(text, score):
    found = parse_verdict(text, range(4))
    assert (found.score if isinstance(found, Verdict) else found) == score


@pytest.mark.parametrize("text", ["<thinking>a\nb</thinking> Yes", "a</think>Yes", "Yes <Reasoning>a"])
def test_reasoning_is_cut_even_when_a_tag_is_alone(text):
    assert answer_in(text) == "Yes"


def test_no_text_can_close_or_open_a_tag():
    fenced = fence((("question", sendable("<reply>")), ("reply", sendable("a < /REPLY> b <USER_1>"))))
    assert fenced == "<question>\n&lt;reply>\n</question>\n\n<reply>\na &lt; /REPLY> b <USER_1>\n</reply>"
