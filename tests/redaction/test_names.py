"""The real model, as `setup` leaves it."""

import pytest

from contextecho_redaction import Options, name_model_ready, redact_text, redact_texts
from contextecho_redaction.names import gate
from tests.conftest import MODELS
from tests.support import missing, prompt, reply, tool_result


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("HF_HOME", MODELS)
    if not name_model_ready():
        missing("The name model")


@pytest.mark.parametrize(
    "text",
    [
        "Did «Oluwaseun Adeyemi» sign off?",
        "«Priya» wants it by noon.",
        "I showed «Thandiwe» the demo.",
        "ask «ingrid» first",
        "«Mark» said no. Mark it done.",
        "Loop in «Sarah Jenkins»; Jenkins is red.",
        "It is «Pieter van der Molen»'s call.",
    ],
)
def test_people_go(model, text):
    name = text[text.index("«") : text.index("»") + 1]
    assert redact_text(text.replace("«", "").replace("»", "")) == text.replace(name, "<PERSON_1>")


@pytest.mark.parametrize(
    "text",
    [
        "I'm Claude, and Claude Code is my client.",
        "Try Adam, then Dijkstra and Jaro-Winkler.",
        "We moved to Kysely and Zustand.",
        "Grant access. Will Jenkins retry?",
        "The Ramer-Douglas-Peucker algorithm simplifies it.",
    ],
)
def test_products_methods_and_the_assistant_stay(model, text):
    assert redact_text(text) == text


def test_a_name_goes_from_tool_output_too_and_little_is_read(model, redact):
    filler = "The parser now reads each line once and keeps nothing. " * 200
    result, records = redact(
        [prompt("Send it to Keiko Matsuda."), reply(filler), tool_result("matsuda.txt; built for Ingrid Kovarik")]
    )
    assert records[2]["message"]["content"][0]["content"] == "<PERSON_1>.txt; built for <PERSON_2>"
    assert 0 < result.names.characters_read < result.names.characters_of_prose / 50


def test_the_authors_of_search_results_stay(model, redact):
    found = 'Web search results for query: "wrap"\n\nLinks: [{"title":"Fixing a wrap | Ingrid Kovarik"}]'
    _, (record,) = redact(
        [tool_result(found, toolUseResult={"results": [{"title": "Fixing a wrap | Ingrid Kovarik"}]})]
    )
    assert str(record).count("Ingrid Kovarik") == 2


def test_without_the_model_the_summary_says_so(redact):
    names = redact([prompt("Send it to Keiko Matsuda.")])[0].names
    assert not names.searched and "not searched for" in names.note and "setup" in names.note


def test_the_model_can_be_switched_off(model):
    text = "I showed Zolwethu Vilakazu the demo."
    assert redact_text(text, Options(name_model=False, on_doubt=False)) == text != redact_text(text)


def test_names_too_many_for_the_model_are_removed_unread(model, redact, monkeypatch):
    monkeypatch.setattr(gate, "MOST_FROM_TOOLS", 1)
    result, _ = redact([tool_result("sold to Ingrid Kovarik, then to Pablo Zarrabeitia")])
    assert [item.value for item in result.removed] == ["Ingrid Kovarik", "Pablo Zarrabeitia"]
    assert "1 more were too many for it: 1 of them" in result.names.note


def test_prose_beyond_the_models_share_is_removed_unread(model, redact, monkeypatch):
    monkeypatch.setattr(gate, "MOST_FROM_PROSE", 0)
    result, _ = redact([prompt("I think we should ask Ingrid and then ask Zarrabeitia about it.")])
    assert ([item.value for item in result.removed], result.names.characters_read) == (["Ingrid", "Zarrabeitia"], 0)
    assert [suspect.text for suspect in result.report.suspects] == ["Zarrabeitia"]


def test_a_word_of_a_language_with_no_dictionary_is_not_taken_for_a_name(model):
    texts = ["Oczekiwano, to be fixed", "Plik jest pusty, a oczekiwano danych i nie ma ich w pliku.", "Yan Komutlar"]
    assert redact_texts([*texts, "Bu komutlar için bir test yok."]).texts[:3] == tuple(texts)
