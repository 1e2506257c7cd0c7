"""The scope `prose`: the talk stays, and nothing of the work does."""

import json
import random

import pytest

from contextecho_discovery import AGENTS, open_session, read_messages
from contextecho_redaction import Kind, Options, audit_file, redact_file
from contextecho_schemas import Scope
from tests.any_agent import WRITERS, Turn, write_session
from tests.discovery.mixed import ADDED, MIXED, OUTPUT, QUESTION, TYPED
from tests.discovery.specimens import SPECIMENS
from tests.support import prompt, reply, write_jsonl
from tests.wizard.sessions import call, result

PROSE = Options(name_model=False, scope=Scope.PROSE)
PLANTED = "window", "garden", "kitchen", "morning"
"""Everyday words, which nothing would take out of a sentence."""

IN_ANY_FORM = ["{0}", "the {0} is in the {1}.", "{0}/{1}.py", '{{"{0}": "{1}"}}', "# {0}\n\n- {1}", "<{0}>{1}</{0}>"]
COMMANDS = ["{0}", "git {0}", "cat {1}/{0}", "./{0} --{1}", "{0}=1 ls", "cd {0} && make {1}", "echo '{0}' | {1}"]
FENCES = [
    "```\n{}\n```",
    "```python\n{}\n```",
    "~~~\n{}\n~~~",
    "````md\n```sh\n{}\n```\n````",
    "```md\n```sh\nls\n```\n{}\n```",
    "1. First:\n   ```\n   {}\n   ```",
    "> ```\n> {}\n> ```",
    "See this ```\n{}\n``` and go on.",
    "```\r\n{}\r\n```\r",
]
UNFENCED = [
    "def {0}(one):\n    # the {1} is open at this time of day\n    return {1}",
    "    {0} {1}\n    {1}({0})",
    "const {0} = {{\n  {1},\n}};",
    "@@ -1,2 +1,2 @@\n-{0}\n+{1}\n {0} and {1}",
    "2026-03-02 09:00:01 the {0} is open\n2026-03-02 09:00:02 the {1} is not",
    'Traceback (most recent call last):\n  File "a.py", line 1, in {0}\n    {1}\nKeyError: {0}',
    "{0},{1},3\n{1},{0},4",
    "{0}\t{1}\n{1}\t{0}",
    "name: {0}\nkind: {1}",
    "SELECT {0}\nFROM {1}\nWHERE {0} > 1;",
    "<div>\n  {0} {1}\n</div>",
]


def talk_with_planted_text(chance):
    def filled(forms):
        return chance.choice(forms).format(*chance.sample(PLANTED, 2))

    def around(said):
        block = chance.choice([filled(UNFENCED), chance.choice(FENCES).format(filled(IN_ANY_FORM))])
        return chance.choice([f"{said}\n\n{block}", f"{block}\n\n{said}", f"{said}\n\n{block}\n\n{said}"])

    def turn():
        output = filled(IN_ANY_FORM + UNFENCED)
        return Turn(around("Why does this fail?"), around("I have found the cause."), filled(COMMANDS), output)

    return [turn() for _ in range(25)]


def test_every_adapter_has_a_writer():
    assert {form.partition("/")[0] for form in WRITERS} == {agent.id for agent in AGENTS}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", WRITERS)
def test_text_planted_in_a_tool_or_a_block_is_never_sent(tmp_path, form, seed):
    source = write_session(form, tmp_path, talk_with_planted_text(random.Random(f"{form}{seed}")))
    done = redact_file(source, tmp_path / "out.jsonl", PROSE)
    before, after = list(read_messages(source)), list(read_messages(done.path))
    assert all(word in str(before) for word in PLANTED)
    assert [one.text for one in after if any(word in one.text for word in PLANTED)] == []
    assert [word for word in PLANTED if word in done.path.read_text("utf-8")] == []
    assert open_session(done.path).agent.id == form.partition("/")[0] and audit_file(done.path).passed
    assert [one.kind for one in after] == [one.kind for one in before]
    assert all("Why does this fail?" in one.text for one in after if one.kind == "prompt")
    assert all("I have found the cause." in one.text for one in after if one.kind == "reply")


@pytest.mark.parametrize("name", MIXED)
def test_of_a_shared_block_only_what_the_donor_typed_is_sent(tmp_path, name):
    form = MIXED[name].agent
    talk = list(open_session(write_session(form, tmp_path, [Turn("Go on.")])).records())
    source = write_jsonl(tmp_path / "mixed.jsonl", [*talk, MIXED[name].record])
    done = redact_file(source, tmp_path / "out.jsonl", PROSE)
    sent = done.path.read_text("utf-8")
    assert [text for text in (ADDED, OUTPUT[2:], QUESTION[:5]) if text in sent] == []
    assert (TYPED in sent) == (TYPED in source.read_text("utf-8"))

    def outcomes(path):
        return [(one.failed, one.refused) for one in read_messages(path) if one.kind == "tool_result"]

    assert outcomes(done.path) == outcomes(source)


@pytest.fixture
def sent(tmp_path):
    def run(*records, **options):
        source = write_jsonl(tmp_path / "in.jsonl", records)
        done = redact_file(source, tmp_path / "out.jsonl", Options(name_model=False, scope=Scope.PROSE, **options))
        return [message.text for message in read_messages(done.path)]

    return run


@pytest.mark.parametrize(
    ("said", "wanted"),
    [
        ("I changed `settle_ledger()` in src/billing/ledger.py:42.", "I changed `<CODE_1>()` in <FILE_1>.py:42."),
        (
            "Now src/a/tally.ts, then `tally.ts` and `b/tally.ts`.",
            "Now <FILE_1>.ts, then `<FILE_1>.ts` and `<FILE_2>.ts`.",
        ),
        ("It calls parseRow and MAX_ROWS, then parseRow.", "It calls <CODE_1> and <CODE_2>, then <CODE_1>."),
        ("Order 88410273 is in PR #412, after 250 ms.", "Order <NUMBER_1> is in PR <NUMBER_2>, after 250 ms."),
        ("We bill through Zorbix for now.", "We bill through <NAME_1> for now."),
        ("Shops in New Zealand and San Diego use it.", "Shops in <NAME_1> and <NAME_2> use it."),
        ("New Zorbix rows go under New Features.", "New <NAME_1> rows go under New Features."),
        ("It is the Lucid Box plan, and suits Lucid Box.", "It is the <NAME_1> Box plan, and suits <NAME_1> Box."),
        ("It runs at **http://localhost:3000/garden**.", "It runs at **<LINK_1>**."),
        ("Is it https://github.com/tavolino/brindle/pull/4? Or http://localhost/a.", "Is it <LINK_1>? Or <LINK_2>."),
        ("Then Adam can try it.", "Then <NAME_1> can try it."),
        ("Ask Bill, or Mark Stone. Mark it done.", "Ask <NAME_1>, or <NAME_2>. Mark it done."),
        ("The **quick-ledger** project has a git-log-parser.", "The **<CODE_1>** project has a <CODE_2>."),
        ("See [the guide](https://docs.python.org/3/howto/).", "See [the guide](<LINK_1>)."),
        ("Here:\n```python\nx = 1\ny = 2\n```\nDone.", "Here:\n```python\n<CODE: 2 lines>\n```\nDone."),
        ("| 氏名 | 住所 |\n|---|---|\n| 甲野 | 東区 |\n| 乙川 | 西区 |", "<DATA: 4 lines>"),
        ("把`settle_ledger`改好了，请再试一次。", "把`<CODE_1>`改好了，请再试一次。"),
    ],
)
def test_code_in_a_sentence_gets_a_stand_in(sent, said, wanted):
    assert sent(prompt("Go on."), reply(said))[1] == wanted


@pytest.mark.parametrize(
    "said",
    [
        "## Summary\n\n1. **Tests pass** with `pytest`, on Python 3.12 and Redis.\n2. It's a well-known trade-off.",
        "Run `git status`, then check package.json and the README (e.g. on GitHub); it took 1.5s, or 40% less.",
        "| Option | What it does |\n|---|---|\n| First | It keeps the old rows |\n| Second | It drops them all |",
        "It rejects:\n  - a wrong audience;\n  - an old token;\n  - a missing claim.",
        "Ich habe die Fehlermeldung geprüft, und die Tests laufen jetzt ohne weitere Änderungen durch.",
        "Já corrigi o problema, e agora os testes passam sem nenhuma alteração.",
        "I'm Claude, and you can ask Claude Code or `claude` again. Press Esc or `Ctrl+K` to stop the TTS.",
        "| ファイル | 内容 |\n|---|---|\n| 設定 | 型を定義 |\n| 検査 | 対応済み |\n| 画面 | フィールド追加 |",
        "テストはすべて成功しました。次は Docker の設定を確認します。",
    ],
)
def test_talk_stays_as_it_is(sent, said):
    assert sent(prompt("Go on."), reply(said))[1] == said


def test_words_typed_in_a_hurry_stay(sent):
    said = ["it doesnt open and i dont see why, ive delted it", "no, it doesnt. thats wrong, youre guessing"] * 3
    assert sent(*map(prompt, said)) == said


@pytest.mark.parametrize(
    ("typed", "options"),
    [("react-guraded", {}), ("kitchn", {"terms": ("kitchen",)}), ("windov", {})],
    ids=["a package", "a term", "a coined name"],
)
def test_a_misspelt_name_goes_like_the_name(sent, typed, options):
    known = reply("The kitchen takes `react-guarded` and `windoz` now.")
    assert typed not in sent(prompt("Go on."), known, prompt(f"please check {typed} again"), **options)[2]


def test_a_call_keeps_its_program_size_and_outcome(sent):
    failed = result("t1", "a\nb")
    failed["message"]["content"][0]["is_error"] = True
    texts = sent(prompt("Go on."), call("t1", "cd ledger && FAST=1 pytest -k tally"), failed, call("t2", "zorbix up"))
    assert (json.loads(texts[1])["command"], texts[2]) == ("pytest", "<OUTPUT: 2 lines, 3 characters, failed>")
    assert "command" not in json.loads(texts[3])


def test_a_tool_that_is_not_the_agents_own_gets_a_stand_in(tmp_path):
    own, added = call("t1", "ls"), call("t2", "ls")
    added["message"]["content"][0]["name"] = "mcp__payroll__list"
    done = redact_file(write_jsonl(tmp_path / "in.jsonl", [prompt("Go on."), own, added]), tmp_path / "out", PROSE)
    assert [one.name for one in read_messages(done.path)][1:] == ["Bash", "TOOL_1"]
    assert [one.value for one in done.removed if one.kind is Kind.TOOL] == ["mcp__payroll__list"]


def test_putting_one_back_changes_no_other_stand_in(sent):
    said = prompt("Is parseRow slower than readRow?")
    assert sent(said, keep=("parseRow",)) == ["Is parseRow slower than <CODE_2>?"]


def test_the_model_stays_where_it_is_stored_as_an_id(tmp_path):
    source = SPECIMENS["opencode/2"]()
    done = redact_file(source, tmp_path / "out.jsonl", PROSE)
    before, after = (
        [done.agent.facts(one).model for one in open_session(path).records()] for path in (source, done.path)
    )
    assert any(before) and set(after) == set(before)


def test_a_call_and_its_result_still_pair(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [prompt("Go on."), call("a", "ls"), result("a", "done")])
    asked, answered = list(read_messages(redact_file(source, tmp_path / "out", PROSE).path))[1:]
    assert asked.call_id == answered.call_id != ""


def test_the_tags_that_frame_a_summary_stay(sent):
    said = "<state_snapshot>\n  <overall_goal>\nMend the parser.\n  </overall_goal>\n</state_snapshot>"
    assert sent(prompt("Go on."), reply(said))[1] == said


@pytest.mark.parametrize(
    ("folder", "said", "gone"),
    [
        ("tender_board_full", "The tender-board-worker is healthy again.", "tender"),
        ("vendor-coupon-shop", "I renamed every VCS in the docs.", "VCS"),
        ("zorbix-wecker", "Das ist eine harte Regel im Wecker, und der Wecker hält sie ein.", "Wecker"),
    ],
)
def test_a_part_of_the_projects_name_goes_wherever_it_stands(sent, folder, said, gone):
    assert gone not in sent(prompt("Go on.", cwd=f"/home/ivarga/code/{folder}"), reply(said))[1]
    assert gone in sent(prompt("Go on.", cwd="/home/ivarga/code/tavolino"), reply(said))[1]
