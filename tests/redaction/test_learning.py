"""A value found once goes everywhere, in every form; words that only look like it stay."""

import base64
import json
import unicodedata

import pytest

from contextecho_redaction import Account, Kind, Options, Rule, TermMatcher, redact_records, redact_text
from contextecho_redaction.rules.samples import PASSWORD
from contextecho_redaction.settings import settings_path
from contextecho_schemas import BadInput, Identity
from contextecho_schemas.files import write_text
from tests.support import github_token, noise, prompt


def said(*texts, cwd=None, **options):
    records = [prompt(text, **({"cwd": cwd} if cwd else {})) for text in texts]
    return [record["message"]["content"] for record in redact_records(records, Options(**options))]


def test_a_secret_goes_from_before_the_place_that_gave_it_away():
    assert said(f"I typed {PASSWORD} twice", f"DB_PASSWORD={PASSWORD}") == [
        "I typed <SECRET_1> twice",
        "DB_PASSWORD=<SECRET_1>",
    ]


def test_a_piece_or_an_encoding_of_a_secret_goes_too():
    token = github_token()
    encoded = base64.b64encode(f"x:{PASSWORD}{PASSWORD}".encode()).decode()
    assert said(token, f"ends …{token[-18:]}!", f"password={PASSWORD}", f"got {encoded}")[1::2] == [
        "ends …<SECRET_1>!",
        "got <SECRET_2>",
    ]


def test_pseudonyms_are_numbered_and_stable():
    assert redact_text("ines@tavolino.io, olu@tavolino.io, INES@tavolino.io") == "<EMAIL_1>, <EMAIL_2>, <EMAIL_1>"


def test_new_numbers_never_collide_with_placeholders_already_there():
    assert redact_text("<EMAIL_4> and olu@tavolino.io") == "<EMAIL_4> and <EMAIL_5>"


@pytest.mark.parametrize(
    "form",
    [
        "Amber Lark",
        "amber_lark",
        "AMBER-LARK",
        "amberLark",
        "amber.lark",
        "amber%20lark",
        "Amber\u00a0Lark",
        "Ａｍｂｅｒ Lark",
        "Am\x1b[31mber\x1b[0m Lark",
        "Amber\u200bLark",
        "\\u0041mber Lark",
        "Amber&#32;Lark",
        "Amber\nLark",
    ],
)
def test_a_term_goes_in_every_form(form):
    assert redact_text(f"see {form}Client now", Options(terms=("Amber Lark",))) == "see <TERM_1>Client now"
    assert TermMatcher(["Amber Lark"]).spans(f"see {form}!") == [(4, 4 + len(form))]


def test_accents_match_composed_decomposed_and_dropped():
    text = f"Aubépine {unicodedata.normalize('NFD', 'Aubépine')} aubepine résumé"
    assert redact_text(text, Options(terms=("Aubépine",))) == "<TERM_1> <TERM_1> <TERM_1> résumé"


def test_a_short_term_is_not_cut_out_of_other_words():
    assert (
        redact_text("Ion: a union of ions, ion_id", Options(terms=("ion",))) == "<TERM_1>: a union of ions, <TERM_1>_id"
    )


def test_a_one_letter_term_is_refused():
    with pytest.raises(BadInput):
        Options(terms=("Q",))


def test_a_common_word_goes_from_paths_and_stays_in_code():
    texts = ("/home/max/code/app/a.py", "-home-max-code-app", "app.run(max(sizes), max_tokens=1)")
    assert said(*texts, cwd="/home/max/code/app") == [
        "/home/<USER_1>/code/<PROJECT_1>/a.py",
        "-home-<USER_1>-code-<PROJECT_1>",
        texts[2],
    ]


def test_a_coined_username_and_project_go_everywhere():
    assert said("git switch ivarga/fix; import brindle_wick", cwd="/Users/ivarga/brindle-wick") == [
        "git switch <USER_1>/fix; import <PROJECT_1>"
    ]


def test_the_given_identity_goes_and_a_name_that_is_a_word_stays_a_word():
    identity = Identity("Mark Kovarik", "mk@tavolino.io", "Lindell Institute")
    text = "Mark the test. Thanks, Mark! KOVARIK, mkovarik, lindell-institute, tavolino"
    assert redact_text(text, Options(identity=identity)) == (
        "Mark the test. Thanks, <DONOR_1>! <DONOR_1>, <DONOR_1>, <DONOR_2>, <ORG_1>"
    )


def test_git_settings_and_the_settings_file_are_read(home):
    write_text(home / ".gitconfig", "[user]\n name = Ingrid Kovarik\n")
    write_text(settings_path(), 'scrub = ["Amberlark"]\nkeep = ["olu@tavolino.io"]')
    text = "Kovarik told olu@tavolino.io of amberlark"
    assert redact_text(text, Options().on_this_machine()) == "<DONOR_1> told olu@tavolino.io of <TERM_1>"


@pytest.mark.parametrize("content", ["scrub = [", "scrub = 1", 'scrubs = ["typo"]', "format_version = 2"])
def test_settings_that_cannot_be_understood_stop_the_run(content):
    write_text(settings_path(), content)
    with pytest.raises(BadInput):
        Options().on_this_machine()


def test_the_local_account_goes_but_a_stock_one_stays():
    account = Account(usernames=("ivarga", "root"), machines=("tarn-x1",))
    assert redact_text("ivarga on tarn-x1 as root", Options(account=account)) == "<USER_1> on <HOST_1> as root"


def test_a_false_hit_can_be_kept_but_never_a_credential(redact):
    token = github_token()
    result, records = redact([prompt(f"10.20.3.17 {token}")], keep=("10.20.3.17", token))
    assert records[0]["message"]["content"] == "10.20.3.17 <SECRET_1>"
    assert result.report.passed and [(r.value, r.restorable, r.lines) for r in result.removed] == [(token, False, (1,))]


def test_a_rule_of_ones_own():
    rule = Rule("ticket", Kind.TERM, r"badge (?P<value>B\d{5})")
    assert redact_text("badge B40417, then B40417", Options(rules=(rule,))) == "badge <TERM_1>, then <TERM_1>"


def test_kingfisher_finds_a_provider_that_our_rules_do_not_name():
    assert redact_text(f"see CLOJARS_{noise(60, 1, 'abcdefghijklmnopqrstuvwxyz0123456789')} ok") == "see <SECRET_1> ok"


def test_json_inside_a_string_keeps_its_layout_and_stays_valid():
    inner = {"cmd": f'export PASSWORD="{PASSWORD}"', "env": [{"name": "API_TOKEN", "value": noise(20)}], "n": 1.50}
    text = redact_text(json.dumps(inner, indent=1))
    assert text == json.dumps(inner, indent=1).replace(PASSWORD, "<SECRET_1>").replace(noise(20), "<SECRET_2>")


@pytest.mark.parametrize(("name", "value"), [("name", "value"), ("Name", "Value"), ("ParameterKey", "ParameterValue")])
def test_a_value_is_read_by_the_name_that_it_is_paired_with(name, value):
    pairs = [{name: "DBPassword", value: PASSWORD}, {name: "Stage", value: "blue-2"}]
    expected = [{name: "DBPassword", value: "<SECRET_1>"}, pairs[1]]
    assert json.loads(redact_text(json.dumps(pairs))) == expected
    assert list(redact_records([{"input": pairs}])) == [{"input": expected}]


def test_a_surname_joined_to_a_username_goes_with_it():
    assert said("issues on ines-kovarik/site, ines-laptop", cwd="/Users/ines") == [
        "issues on <USER_1>/site, <USER_1>-laptop"
    ]


@pytest.mark.parametrize("naming", ["az storage --account-name 4173", "see https://github.com/4173", "ls /home/4173/a"])
def test_a_small_number_goes_only_where_it_is_a_name(naming):
    named, other = said(naming, "listening on port 4173 since 09:14:02.4173")
    assert "4173" not in named and other == "listening on port 4173 since 09:14:02.4173"


def test_a_short_name_stays_inside_a_uuid():
    request = "request 5ef90541-0dfc-426b-a12a-3ca3cb0b9b81"
    assert said(f"dfc2 made {request}", terms=("dfc",)) == [f"<TERM_1>2 made {request}"]


def test_an_object_that_java_printed_is_no_token():
    lines = ["Bad activity token: android.os.BinderProxy@4ce81d7", "Skipping token=Token{91bc4e7 ActivityRecord"]
    assert said(*lines) == lines
