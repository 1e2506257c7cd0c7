"""The questions, the reasons and the project's folder, through the flow that both screens share."""

import pytest

from contextecho_donate.views.questions import MOST_QUESTIONS
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import Blocked, Scope
from contextecho_schemas.files import write_text
from contextecho_schemas.folders import config_dir
from tests.support import noise, prompt, reply
from tests.wizard.sessions import (
    checks_held,
    install,
    linked,
    outgoing,
    questionable_records,
    redact,
    review,
    settled,
    suspect_records,
    with_a_project,
)


def asked(flow):
    return [question.text for question in settled(flow).questions.best]


def in_harbor(home):
    """A project that is named with an everyday word."""
    records = linked([prompt("They said that a harbor is safe."), reply("The ledger of Harbor is fine.")])
    return install(home, [record | {"cwd": "/home/ibrandvold/work/harbor"} for record in records], "harbor")


def test_a_question_is_about_what_was_taken_out_and_leads_to_its_places(flow, home):
    reader = review(flow, install(home, suspect_records(), "two"), scope=Scope.CONVERSATION).reader()
    assert sorted(asked(flow)) == ["Marcus", "Priya"] and "question" not in settled(flow).verdict
    for question in settled(flow).questions.best:
        assert question.text.encode() not in outgoing(flow) and question.reason == "may be a name"
        assert [span.text for span in question.context.spans if span.match] == [question.text]
        assert "by Friday" in question.context.text
        assert [hit.line for hit in reader.search(question.placeholder).hits] == [question.line]
        assert [value.placeholder for value in flow.review.removed_as(question.text)] == [question.placeholder]


def test_answers_outlive_the_wizard_and_reach_other_sessions(home):
    with Wizard() as flow:
        review(flow, install(home, suspect_records()), scope=Scope.CONVERSATION)
        flow.answers.put_back("Priya")
        flow.answers.keep_out("Marcus")
    records = linked([prompt("I think Priya wants the marcus_notes by Monday."), reply("Yes.")], noise(8))
    with Wizard() as flow:
        review(flow, install(home, records, "later"), scope=Scope.CONVERSATION)
        assert not asked(flow) and b"Priya wants the <TERM_1>_notes" in outgoing(flow)
        assert [(answer.text, answer.outcome) for answer in settled(flow).answers] == [("Priya", "put back")]


@pytest.mark.parametrize("scope", [Scope.PROSE, Scope.CONVERSATION])
def test_an_everyday_word_that_is_kept_out_goes_from_no_more_places(home, scope):
    with Wizard() as flow:
        review(flow, source := in_harbor(home), scope=scope)
        (word,), before = asked(flow), outgoing(flow)
        flow.answers.keep_out(word)
        assert outgoing(flow) == before and b"a harbor is safe" in before and b"Harbor" not in before
    with Wizard() as flow:
        review(flow, source, scope=scope)
        assert not asked(flow) and [answer.text for answer in settled(flow).answers] == [word]
        flow.review.undo()
        assert asked(flow) == [word]
        flow.answers.keep_out(word)
        flow.answers.ask_again(word)
        assert asked(flow) == [word]
        flow.answers.put_back(word)
        assert b"ledger of Harbor" in outgoing(flow)


def test_nothing_passes_while_what_was_put_back_and_undone_is_still_in_it(flow, home, monkeypatch):
    review(flow, install(home, suspect_records(), "two"), scope=Scope.CONVERSATION)
    before = outgoing(flow)
    flow.answers.put_back("Priya")
    assert outgoing(flow) == before.replace(b"<NAME_1>", b"Priya") != before
    with checks_held(monkeypatch):
        flow.answers.ask_again("Priya")
        assert flow.view().run.review.verdict == "Checking again"
        with pytest.raises(Blocked, match="not caught up"):
            flow.go(Step.CONSENT)
    assert outgoing(flow) == before


def test_a_long_list_moves_up_as_it_is_answered(flow, home):
    values = [f"Zq{noise(26, n)}9Xk" for n in range(MOST_QUESTIONS + 20)]
    records = linked([prompt(f"It printed {value} at the end.") for value in values])
    review(flow, install(home, records, "many"), scope=Scope.CONVERSATION)
    first, total = asked(flow), settled(flow).questions.total
    assert len(first) == MOST_QUESTIONS < total
    flow.answers.put_back(first[0])
    assert asked(flow)[:-1] == first[1:] and settled(flow).questions.total == total - 1
    assert [value for value in values if value.encode() in outgoing(flow)] == first[:1]


def test_a_commit_is_restored(flow, home):
    opened = review(flow, install(home, questionable_records(), "two"), scope=Scope.CONVERSATION)
    assert b"3f9c2b7" not in outgoing(flow) and b"81d04ce" not in outgoing(flow)
    for value_id in [value.id for value in opened.removed("COMMIT").values]:
        opened.restore(value_id)
    assert b"3f9c2b7" in outgoing(flow) and b"81d04ce5f1a2" in outgoing(flow)


def test_a_draft_remembers_the_tick(home):
    source, secret = with_a_project(home)
    with Wizard() as flow:
        review(flow, source, scope=Scope.CONVERSATION, project_folder=False)
        assert secret in outgoing(flow)
    with Wizard() as flow:
        flow.open_path(str(source))
        assert flow.view().run.form.fields["project_folder"] is False


def test_the_settings_file_overrules_the_tick(home):
    source, secret = with_a_project(home)
    write_text(config_dir() / "settings.toml", "project_folder = false")
    with Wizard() as flow:
        flow.open_path(str(source))
        assert not flow.view().run.form.folder_allowed
        redact(flow, scope=Scope.CONVERSATION, project_folder=True)
        assert secret in outgoing(flow)
