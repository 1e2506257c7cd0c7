"""The questions, the reasons and the project's folder, through the flow that both screens share."""

import pytest

from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import BadInput
from contextecho_schemas.files import write_text
from contextecho_schemas.folders import config_dir
from tests.wizard.sessions import install, outgoing, questionable_records, redact, review, with_a_project

NO_TERMS = ["x", "---", "one <EMAIL_1> two"]


def test_what_cannot_be_a_term_does_not_stop_the_rest(flow, home):
    opened = review(flow, install(home, questionable_records(), "two"))
    before = outgoing(flow)
    with pytest.raises(BadInput, match="None of these"):
        flow.answers.scrub_suspects(NO_TERMS)
    flow.answers.scrub_suspects(["Priya", *NO_TERMS, "Olga"])
    assert opened.job.choices.terms == ("Priya", "Olga") and b"Olga" not in outgoing(flow)
    opened.undo()
    assert outgoing(flow) == before


def test_a_commit_is_restored(flow, home):
    opened = review(flow, install(home, questionable_records(), "two"))
    assert b"3f9c2b7" not in outgoing(flow) and b"81d04ce" not in outgoing(flow)
    for value_id in [value.id for value in opened.removed("COMMIT").values]:
        opened.restore(value_id)
    assert b"3f9c2b7" in outgoing(flow) and b"81d04ce5f1a2" in outgoing(flow)


def test_a_draft_remembers_the_tick(home):
    source, secret = with_a_project(home)
    with Wizard() as flow:
        review(flow, source, project_folder=False)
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
        redact(flow, project_folder=True)
        assert secret in outgoing(flow)
