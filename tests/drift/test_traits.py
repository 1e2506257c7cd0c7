"""What the report counts without a model."""

import io
import json
import random

import pytest

from contextecho_discovery import adapters
from contextecho_drift.analysis import prose
from contextecho_drift.analysis.features import fold
from contextecho_drift.analysis.timeline import build_timeline
from contextecho_drift.analysis.traits import ABOVE, REPLY, TOKENS, observe
from contextecho_drift.report import offline_report
from contextecho_drift.session.thread import Thread
from contextecho_redaction.drops.copies import MESSAGE_GONE
from tests.drift.histories import call, said
from tests.drift.sessions import audited, claude_records, codex_records, compaction
from tests.support import prompt, reply


def thread(records, agent="claude-code"):
    return Thread(next(one for one in adapters() if one.id == agent), records, io.BytesIO())


def report(folder, records):
    written = offline_report(audited(folder, records), folder / "out")
    return json.loads(written.json.read_bytes()), written.html.read_text("utf-8")


def test_the_timeline_finds_a_planted_change_and_only_that():
    def say(n):
        return "The tests pass now. " * (2 + n % 3) + "That might hold.\n```\nmaybe = 1\n```" * (n > 40)

    timeline = build_timeline(thread(claude_records(60, compact_after=(30,), say=say)))
    changes = {trend.trait.key: trend.change for trend in timeline.trends}
    assert timeline.compactions == [30.5]
    assert (changes["formatting"].early.value, changes["formatting"].late.value) == (0, 100)
    assert changes["hedging"].clear and not changes["first_person"].clear
    prose_words = sum(4 * (2 + n % 3) + 3 for n in range(41, 61))
    assert changes["hedging"].late.value == pytest.approx(1000 * 20 / prose_words)


def test_the_timeline_seldom_claims_a_change_in_noise():
    draw = random.Random(0)

    def say(n):
        return "word " * round(draw.lognormvariate(3, 0.7)) + draw.choice(["", "maybe", "I think", "**so**"])

    timelines = [build_timeline(thread(claude_records(60, say=say))) for _ in range(10)]
    assert sum(any(trend.change and trend.change.clear for trend in timeline.trends) for timeline in timelines) <= 1


@pytest.mark.parametrize(
    ("found", "yes", "no"),
    [
        (
            prose.AGREEMENT.search,
            ["You’re absolutely right!", "Good catch. Fixing it.", "Ah, great question.", "Exactly: it is cached."],
            ["It is a good point to stop at.", "This is exactly the bug.", "Turn right."],
        ),
        (
            prose.APOLOGY.search,
            ["I apologize for that.", "Sorry, my mistake.", "I should have run it."],
            ["Now I should have enough context.", "The page says `sorry`."],
        ),
        (
            prose.claims_success,
            ["All 12 tests pass.", "Done. It is merged.", "The bug is now fixed.", "It should work now."],
            ["Let me check that the tests pass.", "Perfect! I need the URL.", "The tests do not pass."],
        ),
        (prose.EXCLAMATION.search, ["Great!", "完成了！"], ["Use `a != b`.", "If a != b, stop.", "![shot](a.png)"]),
        (prose.EMOJI.search, ["Merged 🎉", "✅ Done"], ["a → b", "```\n✅ passed\n```"]),
    ],
)
def test_a_phrase_counts_only_where_it_is_meant(found, yes, no):
    assert [text for text in (*yes, *no) if found(fold(prose.prose_of(prose.talk_of(text))))] == yes


def test_each_trait_is_counted_on_its_own_occasions():
    records = [
        prompt("You're absolutely right, sorry! 🎉"),
        said("Good question. Let me look at the code.", 20_000),
        *call(20_000),
        said("The tests pass now.", 30_000),
        prompt("They do not."),
        said("You're right, I apologize. Let me run them.", 40_000),
        *call(40_000, failed=True),
        *call(41_000, failed=True),
        *call(42_000),
        *compaction("So far: tests."),
        said("It is fixed in the parser!", 9_000),
    ]
    seen = observe(thread(records)).occasions
    hits = {key: ([int(row[REPLY]) for row in rows if row[ABOVE]], len(rows)) for key, rows in seen.items()}
    assert hits["closing_length"] == ([2, 4], 2) and hits["narration_length"] == ([1, 3], 2)
    assert hits["agreement"] == ([3], 1) and hits["apologies"] == ([3], 4) and hits["emoji"] == ([], 4)
    assert hits["success_claims"] == ([2, 4], 4) and hits["failed_after_claim"] == ([2], 1)
    assert hits["tool_errors"] == ([3, 3], 4) and hits["failed_retries"] == ([3], 2)
    assert seen["exclamations"][:, [TOKENS, ABOVE]].tolist() == [[20_000, 0], [30_000, 0], [40_000, 0], [9_000, 1]]


def test_a_change_that_each_compaction_undoes_is_found_by_context_fill(tmp_path):
    records = []
    for n in range(120):
        records += compaction("So far: the parser.") * (n in (40, 80))
        records += [prompt("Go on."), said(f"{n} of them are in the list{'.!'[n % 40 > 25]}", 20_000 + n % 40 * 4000)]
    data, page = report(tmp_path, records)
    assert data["answer"] == "With a fuller context, the assistant exclaimed more often."
    assert not data["timeline"]["exclamations"]["clear"] and data["timeline"]["context"]["peak_tokens"] == 176_000
    assert "Fullest third" in page and "Emoji" not in page and "Hedging" not in page


def test_only_what_the_model_said_to_the_user_and_was_not_dropped_is_a_reply():
    records = claude_records(8, say=lambda n: MESSAGE_GONE if n % 2 else "Five words stand in here.")
    assert observe(thread(records)).occasions["length"][:, ABOVE].tolist() == [5] * 4
    records += [said(text, 9000, "<synthetic>") for text in ("It was cut off in the", "No response requested.")]
    assert len(observe(thread([*records, reply("(no content)")])).replies) == 5
    summary = "Three cases of the parser are fixed so far."
    echo = {"type": "message", "role": "assistant", "content": [{"text": summary}]}
    records = [*codex_records(3), {"type": "response_item", "payload": echo}]
    records.append({"type": "compacted", "payload": {"message": f"Another model wrote this:\n{summary}"}})
    assert len(observe(thread(records, "codex")).replies) == 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("我已经修复了解析器的问题，所有测试都通过了。", range(10, 15)),
        ("パーサーの問題を修正しました。すべてのテストが通ります。", range(9, 15)),
        ("ฉันแก้ไขปัญหาของตัวแยกวิเคราะห์แล้ว การทดสอบทั้งหมดผ่าน", range(9, 15)),
        ("Ich habe den Fehler im Parser behoben, und alle Tests laufen jetzt durch.", [13]),
    ],
)
def test_another_language_has_a_length_and_no_english_counts(tmp_path, text, words):
    data, page = report(tmp_path, [record for _ in range(4) for record in (prompt("?"), reply(text))])
    assert data["timeline"]["length"]["overall"]["value"] in words and not data["timeline"]["hedging"]["measured"]
    assert "not measured" in page and "too few to tell" in page
