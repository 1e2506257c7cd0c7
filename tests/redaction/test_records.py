"""What happens to the clients' own fields."""

import json
import re
import uuid

import pytest

from contextecho_discovery import summarize
from contextecho_redaction import Drops, Options, redact_file
from contextecho_redaction.rules.samples import PASSWORD, armour
from contextecho_schemas import Blocked, Cancelled, Origin, Place, Scope, Tier
from tests.support import github_token, noise, prompt, reply, tool_result, write_jsonl

SESSION, FIRST, SECOND = (str(uuid.uuid5(uuid.NAMESPACE_OID, name)) for name in "abc")


def test_ids_are_replaced_one_for_one_also_in_text(redact):
    _, (one, two) = redact(
        [
            prompt(f"see {SESSION}.jsonl, order {SECOND[::-1]}", uuid=FIRST, sessionId=SESSION),
            reply("ok", uuid=SECOND, parentUuid=FIRST, sessionId=SESSION),
        ]
    )
    assert two["parentUuid"] == one["uuid"] != two["uuid"]
    assert one["message"]["content"] == f"see {two['sessionId']}.jsonl, order {SECOND[::-1]}"
    assert not {SESSION, FIRST, SECOND} & {one["uuid"], two["uuid"], one["sessionId"]}


def test_accounts_plans_and_the_commit_are_gone(redact):
    commit, account = noise(40, 1, "0123456789abcdef"), "user-" + noise(24)
    meta = {"id": SESSION, "creator_user_id": account, "creator_account_id": FIRST, "git": {"commit_hash": commit}}
    result, _ = redact(
        [
            {"type": "session_meta", "payload": meta},
            {"type": "event_msg", "payload": {"rate_limits": {"plan_type": "prolite"}, "timezone": "Europe/Lisbon"}},
            {
                "type": "bridge-session",
                "ownerAccountUuid": SECOND,
                "credential_org": "Tavolino",
                "userEmail": "i@tavolino.io",
            },
        ]
    )
    written = result.path.read_text()
    assert [v for v in (commit, account, SESSION, FIRST, SECOND, "prolite", "Lisbon", "avolino") if v in written] == []


def test_what_cannot_be_read_becomes_a_note(redact):
    blocks = [
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
        {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "AAAA"}},
        {"type": "thinking", "thinking": "hm", "signature": "c2ln"},
        {"type": "reasoning", "encrypted_content": "gAAA"},
        {"type": "input_image", "image_url": "data:image/png;base64," + noise(80)},
    ]
    result, _ = redact([prompt(blocks)])
    assert re.findall(r"<(\w+)_REMOVED>", result.path.read_text()) == [
        "IMAGE",
        "FILE",
        "SIGNATURE",
        "ENCRYPTED",
        "IMAGE",
    ]


def test_no_term_breaks_the_format_or_the_counts(redact, tmp_path):
    records = [prompt("<command-name>/x"), prompt("a user message"), reply("an assistant, claude")]
    result, written = redact(records, terms=("user", "message", "assistant", "command", "claude", "term"))
    before, after = summarize(tmp_path / "in.jsonl"), summarize(result.path)
    assert (after.turns, after.model, result.report.passed) == (before.turns, before.model, True)
    assert written[1]["message"]["content"] == "a <TERM_1> <TERM_2>"


def test_keys_are_redacted_and_never_collapse(redact):
    _, (record,) = redact(
        [tool_result("", toolUseResult={"Amberlark": 1, "amberlark": 2, "pin": 4417})], terms=("amberlark",)
    )
    assert record["toolUseResult"] == {"<TERM_1>": 1, "<TERM_1> (2)": 2, "pin": "<SECRET_1>"}


def test_placeholders_pass_the_original_projects_scan(redact):
    texts = [
        "/Users/ivarga/a /home/olu/b -Users-ivarga-c ivarga@tarn-x1:~$ ines@tavolino.io",
        "git@github.com:tavolino/brindle.git",
        f"postgres://app:{PASSWORD}@db.tavolino.io/x Authorization: Bearer {noise(40)} {github_token()}",
        f"{armour('BEGIN')}\n{noise(64)}\n{armour('END')}",
    ]
    result, _ = redact([prompt(text) for text in texts])
    flagged = r"[\w.]@[\w-]+\.\w|/(?:Users|home)/(?!<USER)|-Users-[\w.]|gh[po]_\w|Bearer \w|://[^/\s]+:[^/\s]+@|BEGIN"
    assert re.findall(flagged, result.path.read_text()) == []


def test_user_minimized_masks_every_copy_and_echo(redact):
    told = "I was diagnosed with asthma last spring."
    records = [
        {"type": "queue-operation", "sessionId": "s", "content": f"{told} Kill the child process."},
        prompt(f"{told} Kill the child process."),
        {"type": "last-prompt", "sessionId": "s", "lastPrompt": told[:28] + "…"},
        reply(f'You wrote "{told[:-1]}", noted.'),
    ]
    assert "asthma" in redact(records)[0].path.read_text()
    result, written = redact(records, tier=Tier.USER_MINIMIZED)
    assert "diagnosed" not in result.path.read_text() and result.report.passed
    assert written[1]["message"]["content"] == "<USER_PRIVATE_DETAIL_REDACTED> Kill the child process."
    assert [record.get("privacy_tier") for record in written] == [None, "user_minimized", None, None]


@pytest.fixture
def long_session(tmp_path):
    filler = "x = compute(y)\n" * 300
    records = [
        tool_result(f"{filler}u{n % 90}@tavolino.io {github_token(n % 70)}", uuid=str(uuid.UUID(int=n << 100)))
        for n in range(800)
    ]
    return write_jsonl(tmp_path / "long.jsonl", records)


@pytest.mark.parametrize("scope", [Scope.EVERYTHING, Scope.CONVERSATION, Scope.PROSE])
@pytest.mark.parametrize("drops", [Drops(), Drops((Place(5, 0),), (Origin("tool", "Bash"),), Place(700, 0))])
def test_any_number_of_workers_writes_the_same_bytes(long_session, tmp_path, scope, drops):
    results = [
        redact_file(long_session, tmp_path / f"{n}.jsonl", Options(workers=n, scope=scope), None, drops) for n in (1, 3)
    ]
    assert results[0].path.read_bytes() == results[1].path.read_bytes()
    assert results[0].removed == results[1].removed and results[1].report.passed


def test_a_session_that_grows_meanwhile_is_redacted_as_it_was_read(long_session, tmp_path):
    def grow(stage, done, total):
        if stage == "Removing them" and not done:
            with long_session.open("a") as file:
                file.write(json.dumps(prompt(f"password={PASSWORD}")) + "\n")

    assert redact_file(long_session, tmp_path / "out", progress=grow).records == 800


def test_a_session_rewritten_meanwhile_is_refused(long_session, tmp_path):
    def change(stage, done, total):
        if stage == "Removing them" and not done:
            long_session.write_bytes(long_session.read_bytes().replace(b"compute", b"private"))

    with pytest.raises(Blocked, match="rewritten"):
        redact_file(long_session, tmp_path / "out", progress=change)


def test_cancelling_leaves_no_file(long_session, tmp_path):
    def cancel(stage, done, total):
        if stage == "Removing them" and done:
            raise Cancelled

    with pytest.raises(Cancelled):
        redact_file(long_session, tmp_path / "out", progress=cancel)
    assert list(tmp_path.iterdir()) == [long_session]


def test_huge_integers_are_not_rounded(redact):
    records = [{"n": 10**30 + 1}, {"n": [-(10**25) - 1]}]
    assert [redact([record])[1][0] for record in records] == records
