"""What is only suspected goes, from as few places as will do, and can be put back."""

import json

import pytest

from contextecho_redaction import Options, audit_file, redact_text
from contextecho_schemas import Identity, Scope
from tests.support import noise, prompt, reply, tool_result, write_jsonl

UNSURE = [prompt(f"Ship Zorvane to Priya, build {noise(30)}."), prompt("Is Zorvane on the Django branch?")]


@pytest.mark.parametrize("scope", Scope)
def test_it_goes_in_every_scope_and_nothing_is_left_to_suspect(redact, scope):
    done, records = redact(UNSURE, scope=scope)
    assert [text for text in ("Zorvane", "Priya", noise(30)) if text in json.dumps(records)] == []
    assert "Django" in json.dumps(records) and not audit_file(done.path, suspects=True).suspects


def test_it_goes_from_a_plain_text_too():
    assert redact_text("Priya wants it by noon.", Options(name_model=False)) == "<NAME_1> wants it by noon."


def test_each_comes_with_its_place_and_the_likeliest_to_be_harmless_first(redact):
    suspects = redact(UNSURE)[0].report.suspects
    assert [(one.text, one.count, one.lines) for one in suspects] == [
        ("Zorvane", 2, (1, 2)),
        (noise(30), 1, (1,)),
        ("Priya", 1, (1,)),
    ]
    assert all(one.text in one.context and one.context.startswith("Ship") for one in suspects)


def test_what_is_put_back_stays_and_changes_no_other_placeholder(redact):
    before = {one.text: one.placeholder for one in redact(UNSURE)[0].report.suspects}
    done, records = redact(UNSURE, harmless=("zorvane",))
    assert done.put_back == ("Zorvane",) and json.dumps(records).count("Zorvane") == 2
    assert {one.text: one.placeholder for one in done.report.suspects}.items() < before.items()


def test_calling_a_value_harmless_overrules_no_rule(redact):
    assert "ines@" not in json.dumps(redact([prompt("Mail ines@tavolino.io")], harmless=("ines@tavolino.io",))[1])


def test_an_audit_lists_it_and_changes_nothing(tmp_path):
    before = (path := write_jsonl(tmp_path / "s.jsonl", UNSURE)).read_bytes()
    assert len(audit_file(path, suspects=True).suspects) == 3 and path.read_bytes() == before


def test_an_everyday_word_goes_only_as_a_name_and_never_from_an_identifier(redact):
    said = "Does Candy build? Add some candy, as the candy is gone."
    code = "candy_size = getCandy(); candy.close()"
    _, records = redact([prompt(said, cwd="/home/ivarga/code/candy"), reply("I like Candy."), tool_result(code)])
    sent = json.dumps(records)
    assert "Does <NAME_1> build? Add some candy, as the candy is gone." in sent
    assert "I like <NAME_1>." in sent and code in sent


def test_a_rare_word_that_is_the_projects_name_goes_in_small_letters_too(redact):
    _, records = redact([prompt("Audit the lantern docs, and light a lantern.", cwd="/home/ivarga/code/lantern")])
    assert records[0]["message"]["content"] == "Audit the <NAME_1> docs, and light a lantern."


def test_a_project_of_two_letters_goes_as_a_word(redact):
    _, records = redact([prompt("Why does qz skip the quiz?", cwd="/home/ivarga/code/qz")])
    assert records[0]["message"]["content"] == "Why does <NAME_1> skip the quiz?"


def test_a_plain_name_goes_where_it_is_set_off(redact):
    remote = tool_result("origin\tgit@github.com:ivargo77/log-parser.git (push)")
    said = prompt('Build a "log parser" command, like any log parser.', cwd="/home/ivarga/code/log-parser")
    assert redact([said, remote])[1][0]["message"]["content"] == 'Build a "<NAME_1>" command, like any log parser.'


@pytest.mark.parametrize(
    ("called", "rest"), [("霖哥", "，我来帮你看看这个问题。"), ("ミナちゃん", "、これを確認しますね。")]
)
def test_what_the_assistant_calls_the_donor_goes(redact, called, rest):
    records = redact([reply(called + rest), reply(f"好的，这是给{called}的结果。")], name_model=False)[1]
    assert called not in json.dumps(records, ensure_ascii=False) and rest in json.dumps(records, ensure_ascii=False)


def test_a_placeholder_in_a_path_does_not_make_the_rest_look_like_a_home(redact):
    _, records = redact([prompt("Does Candy build?", cwd="/srv/candy"), tool_result("candy/scratch/overlaps/a.py")])
    assert "/scratch/overlaps/a.py" in json.dumps(records)


@pytest.mark.parametrize(
    ("folder", "shown", "wanted"),
    [
        ("/srv/lantern", "lantern_core and a lantern", "<NAME_1>_core and a lantern"),
        ("/srv/quick-zone-mapper", "QZM_HOME=/opt/qzm", "<NAME_1>_HOME=/opt/<NAME_1>"),
        ("/home/ingridkovarik/app", "as Kovarik wrote", "as <NAME_1> wrote"),
        ("/srv/kovadure", "restart kovadurd now", "restart <PROJECT_1> now"),
    ],
)
def test_a_telling_piece_of_the_donors_name_goes_too(redact, folder, shown, wanted):
    records = redact([prompt("Go on.", cwd=folder), tool_result(shown)])[1]
    assert records[1]["message"]["content"][0]["content"] == wanted


def test_a_handle_in_a_sentence_goes(redact):
    records = redact([prompt("Feel free to reach me at @xivorada. Use @property there.")])[1]
    assert records[0]["message"]["content"] == "Feel free to reach me at @<NAME_1>. Use @property there."


def test_a_chosen_password_can_be_put_back_and_a_random_one_cannot(redact):
    lines = f"DB_PASSWORD=fallback-to-1\nADMIN_PASSWORD={noise(24)}"
    done, records = redact([tool_result(lines)], keep=("fallback-to-1", noise(24)))
    assert "fallback-to-1" in json.dumps(records) and noise(24) not in json.dumps(records)
    assert [item.restorable for item in done.removed if item.kind.is_credential] == [False]


@pytest.mark.parametrize(
    ("shown", "gone"),
    [
        ("target/debug/libkovad_core.rlib", "kovad"),
        ("npm i @kovadjs/core", "kovad"),
        ("Use Brelvane for it", "Brelvane"),
    ],
)
def test_so_do_a_librarys_spellings_and_the_coined_part_of_the_owner(redact, shown, gone):
    remote = tool_result("origin\tgit@github.com:BrelvaneHub/kovad.git (push)")
    assert gone not in json.dumps(redact([prompt("Go on.", cwd="/srv/kovad"), remote, tool_result(shown)])[1])


def test_a_given_name_goes_from_a_coined_word_and_stays_in_another_name():
    options = Options(name_model=False, identity=Identity("Bogdan Lindqvist"))
    said = redact_text("Bogdan Lindqvist runs bogdanbot, and bogdanescu is a test name.", options)
    assert "bogdanbot" not in said and "bogdanescu" in said
