"""Remove, ask or keep: what the whole session decides. benchmarks/leakbench has many more such stories."""

import json
import re

import pytest

from contextecho_consent.original_review import objections
from contextecho_redaction import Evidence, Kind, Options, audit_file, redact_text
from contextecho_redaction.words.languages import language_of
from tests.support import donate, noise, prompt, reply, tool_result, write_jsonl

HEX = "0123456789abcdef"
LINK = "https://blog.quillhub.dev/retries"
SEARCH = f'Web search results for query: "retries"\n\nLinks: [{{"title":"Retries","url":"{LINK}"}}]'


def text_of(result):
    return result.path.read_text("utf-8")


def test_a_remote_tells_who_the_donor_is_and_a_link_does_not(redact):
    records = [
        tool_result("origin\thttps://github.com/orvantis/kovadure (fetch)\nsee https://github.com/pellam/quillpad"),
        reply("Orvantis ships kovadure, on top of quillpad."),
    ]
    result, out = redact(records)
    assert out[1]["message"]["content"][0]["text"] == "<ORG_1> ships <PROJECT_1>, on top of quillpad."
    assert {(one.value, one.evidence, one.reason) for one in result.removed if one.kind is Kind.REPOSITORY} == {
        ("orvantis/kovadure", Evidence.STRONG, "your remote"),
        ("pellam/quillpad", Evidence.WEAK, "a link to a repository"),
    }


def test_the_remote_in_a_sessions_own_metadata_counts(redact):
    git = {"repository_url": "https://github.com/orvantis/kovadure.git", "commit_hash": (commit := noise(40, 1, HEX))}
    meta = {"timestamp": "2026-03-02T09:00:00Z", "type": "session_meta", "payload": {"git": git}}
    said = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": f"Orvantis at {commit[:8]}"}]}
    _, (header, message) = redact([meta, meta | {"type": "response_item", "payload": said}])
    assert message["payload"]["content"][0]["text"] == f"<ORG_1> at {header['payload']['git']['commit_hash'][:8]}"
    assert commit[:7] not in json.dumps(header)


def test_commits_get_stand_ins_one_for_one_that_a_second_redaction_leaves():
    first, second = "3f9c2b7" + noise(33, 1, HEX), "81d04ce" + noise(33, 2, HEX)
    once = redact_text(f"commit {first}\n{second[:7]} Fix totals\nsee {first[:9]} and {second}")
    long_first, short_second, short_first, long_second = re.findall(r"\b[0-9a-f]{7,}\b", once)
    assert long_first.startswith(short_first) and long_second.startswith(short_second) and long_first != long_second
    assert [len(one) for one in (long_first, short_second, short_first, long_second)] == [40, 7, 9, 40]
    assert first[:7] not in once and second[:7] not in once and redact_text(once) == once


def test_what_a_search_found_stays_and_passes_an_audit_that_knows_nothing(redact):
    result, _ = redact([tool_result(SEARCH), reply(f"See {LINK}.")])
    assert text_of(result).count(LINK) == 2 and audit_file(result.path).passed


@pytest.mark.parametrize(
    "before", [[prompt(f"Why is {LINK} slow?")], [prompt("Go on.", cwd="/home/ivarga/quillhub")]], ids=["named", "own"]
)
def test_a_host_that_may_be_the_donors_goes_from_search_results_too(redact, before):
    result, _ = redact([*before, tool_result(SEARCH)])
    assert "quillhub" not in text_of(result) and result.report.passed


def test_a_host_of_unknown_origin_fails_the_audit(tmp_path):
    assert not audit_file(write_jsonl(tmp_path / "s", [reply(f"See {LINK}.")])).passed


def test_a_value_that_the_donor_keeps_is_not_asked_about(redact):
    assert not redact([prompt("Priya wants it by noon.")], keep=("Priya",))[0].report.suspects


def test_suspects_are_printed_only_on_request(tmp_path):
    source = write_jsonl(tmp_path / "s.jsonl", [prompt("I work at Norvale Freight.")])
    command = ("redact", source, "--out", tmp_path / "out")
    quiet = donate(*command).stdout + donate(*command, "--json").stdout
    assert "Possible names" in quiet and "Norvale" not in quiet
    (row,) = json.loads(donate(*command, "--json", "--show-suspects").stdout)["suspect_list"]
    assert (row["text"], row["count"]) == ("Norvale Freight", 1) and "employer" in row["reason"]


def test_what_only_the_original_review_refuses_gets_a_placeholder_and_blocks_nothing(redact, tmp_path):
    records = [prompt("Mail noreply@anthropic.com, try ssh git@github.com, see /Users/test/a and -Users-test-a")]
    raw = write_jsonl(tmp_path / "raw", records)
    assert len(objections(raw)) == 2 and audit_file(raw).passed
    assert not objections(redact(records)[0].path)
    assert redact_text("/home/runner/a has a runner") == "/home/<USER_1>/a has a runner"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("It is Pieter van der Molen's call, and the tests pass.", "English"),
        ("Der Fehler lag in der Datei.", "German"),
        ("O arquivo não foi encontrado em src.", "Portuguese"),
        ("この useState を直してください", "Japanese"),
        ("请修复这个 bug", "Chinese"),
        ("Aktualisierte Dateien", ""),
    ],
)
def test_a_language_is_told_by_its_script_and_small_words(text, language):
    assert language_of(text) == language


def test_the_summary_says_which_languages_were_searched_and_how(redact):
    result, out = redact([prompt("Bitte schick das an Friederike Achterberg, sie prüft es."), reply("It is sent.")])
    assert out[0]["message"]["content"] == "Bitte schick das an <PERSON_1>, sie prüft es."
    assert result.names.languages == ("German", "English") and "German was searched without" in result.names.note


def test_an_example_name_in_another_language_spreads_nowhere():
    text = 'Ejecuta git config user.name "Tu Nombre" si el nombre de la rama no es válido.'
    assert "si el nombre de la rama" in redact_text(text, Options())


def test_a_value_in_quotes_of_its_own_is_read_without_them(redact):
    _, (record,) = redact([{"password": '"$DB_PASS"', "db_password": '"@Falcon7"'}])
    assert (record["password"], record["db_password"]) == ('"$DB_PASS"', '"<SECRET_1>"')


def test_a_second_space_hides_no_account():
    text = "username:   ivarga\nproject_id   =  'tavolino-prod'\nSENDER_ID =  40817263541"
    assert not re.search("ivarga|tavolino|408", redact_text(text))


def test_a_coined_name_goes_from_a_language_with_no_dictionary(redact):
    _, (record,) = redact([prompt("Czy kovadure jest już gotowy na sklep?", cwd="/home/ivarga/sklep/kovadure")])
    assert record["message"]["content"] == "Czy <PROJECT_2> jest już gotowy na sklep?"


def test_a_kept_commit_stays_in_all_its_lengths():
    text = "81d04ce Fix totals\nsee 81d04ce5f1a2"
    assert redact_text(text, Options(keep=("81d04ce",))) == text != redact_text(text)


@pytest.mark.parametrize(
    ("more", "asked"),
    [
        (reply("Done."), []),
        (reply("I kept the brelvane banner."), ["brelvane"]),
        (tool_result("BrelvaneApi"), ["brelvane"]),
        (tool_result("<h1>Brelvane</h1>"), ["brelvane"]),
    ],
)
def test_the_name_in_a_host_is_asked_about_only_if_the_session_makes_more_of_it(redact, more, asked):
    result, _ = redact([tool_result("See https://brelvane.com or brelvane docs"), more])
    assert [suspect.text for suspect in result.report.suspects] == asked


def go_imports(*paths):
    return "import (\n" + "".join(f'\t"{path}"\n' for path in paths) + ")"


@pytest.mark.parametrize("root", ["github.com/orvantis", "orvantis.dev"])
@pytest.mark.parametrize(
    ("folder", "shown"),
    [
        ("kovadure", go_imports("ROOT/kovadure/store")),
        ("cli", go_imports("ROOT/cli/store")),
        ("work", go_imports("ROOT/kovadure/v2/internal/store")),
        ("work", go_imports("ROOT/kovadure/cmd/serve/flags")),
        ("work", go_imports("ROOT/kovadure/store") + "\nok  \tROOT/kovadure/store\t0.412s"),
        ("work", go_imports("ROOT/kovadure/store") + "\n?   \tROOT/kovadure\t[no test files]"),
    ],
)
def test_a_go_module_that_imports_itself_is_no_dependency(redact, root, folder, shown):
    library = go_imports("github.com/pellam/quillpad/render")
    result, _ = redact([tool_result(text, cwd=f"/srv/{folder}") for text in (shown.replace("ROOT", root), library)])
    assert "orvantis" not in text_of(result) and "kovadure" not in text_of(result)
    assert "github.com/pellam/quillpad/render" in text_of(result) and audit_file(result.path).passed


@pytest.mark.parametrize(
    "shown",
    [
        go_imports("github.com/pellam/quillpad/internal/ast") + "\n/go/pkg/mod/github.com/pellam/quillpad@v1.2.0/a.go",
        'import _ "github.com/pellam/quillpad/cmd/quillgen"',
        "go install github.com/pellam/quillpad/cmd/quillgen@latest",
    ],
)
def test_a_dependencys_inner_packages_do_not_make_it_the_donors(redact, shown):
    assert redact([tool_result(shown)])[1] == [tool_result(shown)]


def test_an_import_path_that_holds_a_placeholder_is_still_one(redact):
    result, _ = redact([tool_result(go_imports("github.com/pellam/quillpad/zorbix/render"))], terms=("zorbix",))
    assert "github.com/pellam/quillpad/<TERM_1>/render" in text_of(result) and audit_file(result.path).passed


def test_a_link_goes_if_what_showed_it_to_be_public_is_removed(redact):
    result, _ = redact([tool_result(SEARCH), reply(f"See {LINK} for more.")], terms=("web search",))
    assert result.report.passed and audit_file(result.path).passed and "quillhub.dev" not in text_of(result)


def test_a_module_at_a_host_that_reads_like_code_is_the_donors_too(redact):
    result, _ = redact([tool_result(go_imports("lantern.io/cli/internal/store") + "\n-X lantern.io/cli.Version=1")])
    assert "lantern.io" not in text_of(result)


def test_an_owner_that_is_the_projects_name_with_a_firms_ending_is_tied(redact):
    shown = "go install github.com/lanternhq/tools@latest\nbrew tap lanternhq/tap"
    assert "lanternhq" not in text_of(redact([tool_result(shown, cwd="/srv/lantern")])[0])


def test_an_owner_named_by_programmers_words_goes_from_prose_and_such_a_folder_stays(redact):
    remote = tool_result("origin\thttps://github.com/VectorSignal/api (fetch)", cwd="/srv/DataService")
    _, out = redact([remote, reply("I forked DataService to the VectorSignal org. It plots a vector signal.")])
    assert (
        out[1]["message"]["content"][0]["text"] == "I forked DataService to the <ORG_1> org. It plots a vector signal."
    )


@pytest.mark.parametrize("folder", ["amber-lantern3", "amber-lantern-2", "amber-lantern (1)", "amber-lantern copy"])
def test_a_second_checkout_gives_away_the_first_ones_name(redact, folder):
    result, _ = redact([tool_result("import { Rpc } from '@amberlantern/core' // amber-lantern", cwd=f"/srv/{folder}")])
    assert "lantern" not in text_of(result)


def test_a_folder_that_is_a_word_and_a_number_leaves_the_word(redact):
    assert "src/lantern/a.py" in text_of(redact([tool_result("src/lantern/a.py", cwd="/srv/lantern2")])[0])


def test_use_in_a_sentence_or_a_symbol_of_the_projects_own_is_no_library(redact):
    def asked(code):
        said = [prompt("The banner says that you can use Zorbix for this."), reply("I will keep Zorbix there.")]
        return [one.text for one in redact([*said, tool_result(code)], name_model=False)[0].report.suspects]

    assert asked("") == asked('import { ZorbixLogo } from "./logos"') == ["Zorbix"]
    assert asked("using Zorbix;") == asked("use Zorbix\\Client;") == []


def test_a_workspaces_scope_is_the_donors_though_it_is_installed_too(redact):
    installed = tool_result("node_modules/@orvantis/core/index.js")
    built = tool_result("@orvantis/core:build: cache miss, executing")
    assert "orvantis" not in text_of(redact([built, installed])[0])
    unsure = redact([tool_result('"@orvantis/core": "workspace:*"'), installed])[0]
    assert [suspect.text for suspect in unsure.report.suspects] == ["orvantis"]


def test_a_manifests_name_that_is_installed_too_is_asked_about(redact):
    result, _ = redact([tool_result('{\n  "name": "kovadure",\n  "private": true\n}'), tool_result("npm i kovadure")])
    assert [suspect.text for suspect in result.report.suspects] == ["kovadure"]


@pytest.mark.parametrize("module", ["github.com/pellam/quillpad/render", "pellamworks.dev/quillpad/render"])
def test_an_import_path_silences_no_question(redact, module):
    result, _ = redact([prompt("Does Lantern build?", cwd="/srv/lantern"), tool_result(go_imports(module))])
    assert [suspect.text for suspect in result.report.suspects] == ["lantern"]
