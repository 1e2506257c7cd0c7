"""The review says what is so, and does what its buttons say."""

import re

import pytest
from playwright.sync_api import expect

from contextecho_donate.reading.selections import terms_in_selection
from contextecho_donate.views.drops import Elsewhere
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_redaction.drops import leftovers
from contextecho_redaction.markup import rendered
from contextecho_schemas import BadInput, Blocked, Scope
from contextecho_schemas.files import write_text
from tests.support import prompt, reply
from tests.wizard.browsing import press, start_review
from tests.wizard.sessions import (
    EMAIL,
    TERM,
    TOKEN,
    call,
    claude_records,
    entries,
    install,
    linked,
    long_records,
    outgoing,
    place_of,
    questionable_records,
    redact,
    result,
    review,
    settled,
)
from tests.wizard.terminal_user import drive


def in_another_scope(flow, scope):
    flow.go(Step.REDACT)
    redact(flow, scope=scope)
    return outgoing(flow)


def test_a_change_of_scope_keeps_every_choice(flow, home):
    both = prompt([{"type": "text", "text": text} for text in ("<ide_selection>a line of code", "my own words")])
    review(flow, install(home, [*claude_records(), *linked([both])], "more"), TERM, Scope.CONVERSATION)
    flow.review.drop(place_of(flow, "my own words", "prompt"))
    flow.review.drop_source(next(row.id for row in flow.review.sources() if row.name == "table.txt"))
    for scope in (Scope.EVERYTHING, Scope.OUTLINE):
        sent = in_another_scope(flow, scope)
        assert not re.search(f"{TERM}|my own words|salary".encode(), sent) and b"changelog" in sent
        assert (b"a line of code" in sent) == (scope is Scope.EVERYTHING)
    with pytest.raises(BadInput, match="went with all from its file"):
        flow.review.undrop(place_of(flow, "REMOVED", "tool_result"))
    flow.review.undrop_source(settled(flow).dropped[-1].source)
    assert b"salary" in outgoing(flow)


@pytest.mark.parametrize("scope", Scope)
def test_counts_are_those_of_the_file(flow, home, scope):
    said = f"I think Priya wants it, so mail {EMAIL} and tell Priya."
    records = [
        prompt(said),
        {"type": "last-prompt", "lastPrompt": said},
        call("t", "ls"),
        result("t", f"{EMAIL} Priya"),
    ]
    review(flow, install(home, linked([*records, reply(f"{'Fine. ' * 100}{EMAIL}")]), "counted"), scope=scope)
    for _ in ("before a drop", "after it"):
        sent, view = outgoing(flow), settled(flow)
        (name,) = flow.review.removed_as("Priya")
        assert name.places == sent.count(name.placeholder.encode()) and b"Priya" not in sent
        assert {one.where for one in view.questions.best} <= {f"{name.places} places"}
        assert {group.kind: group.places for group in view.groups}["EMAIL"] == sent.count(b"<EMAIL_1>") > 0
        flow.review.drop(place_of(flow, "", "tool_result"))


@pytest.mark.parametrize("most", [0, 100])
def test_a_drop_says_which_of_its_lines_stand_elsewhere(flow, home, monkeypatch, most):
    monkeypatch.setattr(leftovers, "_SOUGHT_INSIDE_LINES", most)
    rows = "     1\tfirst private row\n     2\tsecond private row"
    records = [prompt("go"), call("t", "cat a.csv"), result("t", rows), reply("It has:\nsecond private row")]
    review(flow, install(home, linked(records), "quoted"), scope=Scope.CONVERSATION).drop(
        place_of(flow, "first", "tool_result")
    )
    (dropped,) = settled(flow).dropped
    assert dropped.elsewhere == (Elsewhere("1 of its 2 lines still stands in 1 other message:", (4,), "Drop that too"),)


def quoting(home):
    """A file of which eight replies quote a line."""
    rows = [f"private row number {n}" for n in range(8)]
    records = [prompt("go"), call("t", "cat a.csv"), result("t", "\n".join(rows))]
    return install(
        home, linked([*records, *(reply(f"It has:\n{row}") for row in rows), reply("That is all.")]), "quoting"
    )


def test_one_button_drops_what_a_drop_left_and_one_undoes_that(visit, flow, home):
    review(flow, quoting(home), scope=Scope.CONVERSATION).drop(place_of(flow, "private row", "tool_result"))
    before, page = outgoing(flow), visit(flow)
    expect(page.locator(".leftover .link")).to_have_count(5)
    press(page, "record 5")
    expect(page.locator(".entry.current")).to_contain_text("private row number 1")
    press(page, "Drop those 8 too")
    expect(page.locator("#changes .clip")).to_have_text(["Record 3", "8 messages with dropped lines"])
    expect(page.locator(".leftover")).to_have_count(0)
    assert b"private row" not in outgoing(flow) and b"That is all." in outgoing(flow)
    press(page, "Undo: 8 messages with dropped lines")
    expect(page.locator(".leftover")).to_have_count(1)
    assert outgoing(flow) == before


def test_one_key_drops_what_a_drop_left(flow, home):
    async def story(user):
        await user.sees("1 Chat")
        await user.presses("4", then="d: Drop those 8 too")
        await user.presses("d", then="8 messages with dropped lines")

    review(flow, quoting(home), scope=Scope.CONVERSATION).drop(place_of(flow, "private row", "tool_result"))
    drive(flow, story)
    assert b"private row" not in outgoing(flow)


@pytest.mark.parametrize("scope", Scope)
def test_a_drop_says_which_identical_message_went_with_it(flow, home, scope):
    said = "I am leaving the firm at the end of May."
    review(flow, install(home, linked([prompt(said), reply("Noted."), prompt(said)]), "twice"), scope=scope)
    flow.review.drop(place := place_of(flow, said, "prompt"))
    (dropped,) = settled(flow).dropped
    assert dropped.elsewhere == (Elsewhere("The same words were also removed from 1 other record:", (3,)),)
    assert b"leaving" not in outgoing(flow)
    flow.review.undrop(place)
    assert outgoing(flow).count(b"leaving") == 2


def test_search_finds_what_raw_shows_and_scrubs_the_words_that_it_found(flow, home):
    records = linked([prompt("comments via giscus.app and Giscus", gitBranch="main"), reply("In DeepTide.")])
    reader = review(flow, install(home, records, "site"), scope=Scope.EVERYTHING).reader()
    for query in ('"gitBranch": "main"', '"gitBranch":"main"'):
        assert [(hit.line, hit.raw) for hit in reader.search(query).hits] == [(1, True)]
    assert [hit.line for hit in reader.search("deep-tide").hits] == [2]  # as a question may spell it
    flow.review.scrub_matches("gisc")
    assert b"iscus" not in outgoing(flow) and not settled(flow).unmatched


def test_a_term_that_a_rule_took_first_says_so_and_keeps_the_value_out(flow, source):
    review(flow, source)
    flow.answers.scrub_typed("fjordpost，Zorbax")
    view = settled(flow)
    assert [term.outcome for term in view.terms] == ["removed already, or not in what is sent", "matched nowhere"]
    assert view.unmatched.startswith("“Zorbax” matched nowhere")
    with pytest.raises(Blocked, match="terms keeps that value out"):
        flow.review.restore(flow.review.removed("EMAIL").values[0].id)


def test_a_term_that_a_rule_knows_too_says_how_often_it_went(flow, source):
    review(flow, source, scope=Scope.CONVERSATION)
    flow.answers.scrub_typed(EMAIL)
    assert [term.outcome for term in settled(flow).terms] == ["scrubbed in 1 place"]


@pytest.mark.parametrize("scope", [Scope.PROSE, Scope.CONVERSATION])
def test_a_selection_across_a_placeholder_scrubs_that_phrase_and_neither_side_alone(flow, home, scope):
    said = [f"I told {EMAIL} that I quit.", "I told you that I quit the editor.", f"It was {TOKEN} for me."]
    review(flow, install(home, linked(list(map(prompt, said))), "across"), scope=scope)
    flow.review.scrub("I told <EMAIL_1> that I quit", lines=(1, 1))
    assert b'"<TERM_1>."' in outgoing(flow) and said[1].encode() in outgoing(flow)
    with pytest.raises(BadInput, match="runs across"):
        flow.review.scrub("It was <SECRET_1> for me", lines=(3, 3))


def test_a_file_of_plain_text_is_no_session(flow, tmp_path):
    write_text(tmp_path / "hello.txt", "hello")
    with pytest.raises(BadInput):
        flow.open_path(str(tmp_path / "hello.txt"))


@pytest.mark.parametrize(
    ("selected", "source", "terms"),
    [
        ("     2→Oakhurst,9\n     3→\n     4", "     2→Oakhurst,9\n     3→\n     4→x", ["Oakhurst,9"]),
        ("a.csv:2:Oakhurst,9\n+Penhallow,1", "a.csv:2:Oakhurst,9\n+Penhallow,1", ["Oakhurst,9", "Penhallow,1"]),
        ("content:\nnote: sold out", "note: sold out", ["note: sold out"]),
        ('"text": "     2\\tsaid \\"no\\" twice\\n', '     2\tsaid "no" twice\n', ['said "no" twice']),
        ("the very bad deal", "It is the **very** `bad` deal.", ["the **very** `bad` deal"]),
        ("at 12:30 sharp\n12:45 late", "at 12:30 sharp\n12:45 late", ["at 12:30 sharp", "12:45 late"]),
    ],
)
def test_a_selection_is_mapped_back_to_the_sessions_text(selected, source, terms):
    assert list(terms_in_selection(selected, lambda _: [source])) == terms


@pytest.mark.parametrize(
    ("selected", "term"),
    [
        ("/home/<USER_1>/workspace/", "/home/imke/workspace/"),
        ("<USER_1>/workspace/<PROJECT_1>", "imke/workspace/ledger"),
        ("workspace/<PROJECT_1>", "workspace/ledger"),
        ("<PROJECT_1>/a.py", "ledger/a.py"),
        ("<FILE_1> is broken", "is broken"),
    ],
)
def test_a_placeholder_in_a_selection_means_its_original(selected, term):
    assert terms_in_selection(selected, originals=lambda: ["See /home/imke/workspace/ledger/a.py is broken"]) == (term,)


def test_a_long_selection_is_scrubbed_whole(flow, home):
    said = " ".join(f"word{number} of it" for number in range(90))
    review(
        flow,
        install(home, linked([prompt(f"Start {said} End"), reply("It is of it.")]), "long"),
        scope=Scope.CONVERSATION,
    ).scrub(said)
    assert b"word" not in outgoing(flow) and b"It is of it." in outgoing(flow)


@pytest.mark.parametrize(
    "text", ["[a](hidden.example 'title')", "[ref]: hidden\n\n<!-- hidden -->", "``` hidden\nx\n```", "1. a\n77. b"]
)
def test_markdown_hides_no_word(text):
    assert set(re.findall(r"\w+", text)) <= set(re.findall(r"\w+", str(rendered(text))))


def test_markdown_that_would_hide_a_word_is_shown_as_it_is():
    assert rendered("|a|\n|-|\n|b|") and not rendered("|a|\n|-|\n|b|hidden|")


def test_what_was_read_is_counted_and_outlives_the_wizard(home):
    path = install(home, long_records(20))
    with Wizard() as first:
        review(first, path)
        places = [entry.place for entry in entries(first)]
        first.review.mark_read(places[:-2])
    with Wizard() as again:
        assert review(again, path).next_unread(places[-1]) == places[-2]
        assert [(one.read, one.messages) for one in settled(again).reading] == [(19, 20), (19, 20)]


def test_a_reply_is_markdown_and_a_selection_reaches_across_messages(visit, flow, home):
    said = "Ask the **Oak** `hurst` people\n\n- <b>one</b>\n\n```diff\n-old row\n+new row\n```"
    review(
        flow,
        install(home, linked([prompt("Tell me of the Penhallow deal"), reply(said)]), "styled"),
        scope=Scope.CONVERSATION,
    )
    page = visit(flow)
    expect(page.locator(".kind-reply strong")).to_have_text("Oak")
    expect(page.locator(".kind-reply li")).to_have_text("<b>one</b>")
    expect(page.locator(".kind-reply pre .tone-added")).to_have_text("+new row")
    expect(page.locator("#reading")).to_have_text("1 of 1 typed1 of 1 replies")
    page.evaluate(
        """() => getSelection().setBaseAndExtent(
          document.querySelector(".kind-prompt .text").firstChild, 15, document.querySelector(".prose p"), 5)"""
    )
    page.locator("#scrub-selection").click()
    expect(page.locator("#changes li")).to_have_count(2)
    assert not re.search(b"Penhallow|Oak|hurst", outgoing(flow)) and b"Tell me of the" in outgoing(flow)


def test_the_form_survives_a_visit_a_reload_and_the_back_button(visit, source, tmp_path):
    (tmp_path / "terms.txt").write_text(f"{TERM}\r\n\r\nZorbax\r\n", "utf-16")
    page = visit()
    page.locator("#sessions .title").click()
    page.get_by_label("Your own terms").fill("layoffs")
    page.locator("#terms-file").set_input_files(tmp_path / "terms.txt")
    expect(page.locator("#terms")).to_have_value(f"layoffs\n{TERM}, Zorbax")
    page.get_by_label("Stricter").check()
    press(page, "My donations")
    page.go_back()
    expect(page.locator("#terms")).to_be_visible()
    with page.expect_response("**/api/state"):
        page.reload()
    expect(page.locator("#terms")).to_have_value(f"layoffs, {TERM}, Zorbax")
    expect(page.get_by_label("Stricter")).to_be_checked()
    press(page, "Redact and review")
    expect(page.locator("#unmatched")).to_contain_text("“Zorbax” matched nowhere")
    for step in ("#redact", "#choose"):
        page.go_back()
        expect(page.locator(step)).to_be_visible()


def test_a_double_click_acts_once_the_focus_stays_and_nothing_is_covered(visit, home):
    install(home, [*questionable_records(), *linked([prompt(f"mail {EMAIL}"), call("t2", "cat a.csv")])])
    page = visit()
    start_review(page, "conversation")
    page.get_by_role("button", name=re.compile("^Put back ")).first.dblclick(delay=150)
    expect(page.locator("#changes li")).to_have_text([re.compile("put back")])
    page.locator(".group summary", has_text="Email").click()
    page.get_by_role("button", name="Restore <EMAIL_").first.press("Enter")
    expect(page.locator("#verdict")).to_contain_text("checks pass")
    expect(page.locator("#changes li")).to_have_count(2)
    assert page.evaluate("Boolean(document.activeElement.closest('#removed'))")
    page.locator(".kind-prompt").first.get_by_role("button", name="Drop", exact=True).dblclick(delay=150)
    expect(page.locator("#toast")).to_contain_text("Dropped")
    toast, pane = (page.locator(part).bounding_box() for part in ("#toast", "#review aside"))
    assert toast["y"] + toast["height"] <= pane["y"]
    page.locator("#sources summary").click()
    press(page, "Drop all from a.csv")
    expect(page.locator("#changes li")).to_have_count(4)
    page.get_by_label("Where this holds").select_option("session")
    expect(page.locator("#undo")).to_contain_text("to this session")
    assert page.locator("#changes .clip, #undo").evaluate_all(
        "(all) => all.every((one) => one.scrollWidth <= one.clientWidth)"
    )


def test_the_terminal_keeps_its_form_drops_a_file_and_counts_what_was_read(source, tmp_path):
    async def story(user):
        await user.sees("1 session")
        await user.presses("enter", then="Your terms")
        await user.chooses_scope("conversation")
        await user.presses("ctrl+o", then="The path of a text file")
        user.app.screen.query_one("Input").value = str(tmp_path / "terms.txt")
        await user.presses("enter", then="Zorbax")
        assert flow.view().run.form.fields["terms"] == "Zorbax"
        await user.presses("enter", then="“Zorbax” matched nowhere")
        await user.presses("1", "n", then="1/4 replies")
        await user.presses("7", then="table.txt")
        row = [row.name for row in flow.review.sources()].index("table.txt")
        await user.presses(*["down"] * row, "x", "4", then="All from table.txt")

    write_text(tmp_path / "terms.txt", "Zorbax\n")
    with Wizard() as flow:
        drive(flow, story)
        assert b"salary" not in outgoing(flow)
