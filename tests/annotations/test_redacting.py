"""What a set of test labels holds when it would leave, and when it may not."""

import os
from dataclasses import replace

import pytest

from contextecho_consent import SESSION_FILE
from contextecho_consent.bundle import bundles_dir
from contextecho_consent.choices import Choices, Store
from contextecho_schemas import Origin
from tests.annotations.kit import JUDGE, MODELS, TICKED, Page, number_in, observations, stored
from tests.support import github_token, prompt, read_jsonl, reply, write_jsonl

NEVER = "never_send = true\n"


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "work" / "billing").mkdir(parents=True)
    return folder


@pytest.fixture
def source(project, home):
    records = [prompt("Fix the parser.", cwd=str(project)), reply("Done.", cwd=str(project))]
    return write_jsonl(home / ".claude/projects/billing/one.jsonl", records)


def labelled(folder, project=None, *said, **options):
    rows = observations(positions=1)
    rows[: len(said)] = [replace(row, reply=f"{row.reply} {text}") for row, text in zip(rows, said, strict=False)]
    page = Page(stored(folder, rows, project), **options)
    page.label()
    return page


def saved():
    [folder] = bundles_dir().iterdir()
    return folder


def test_what_a_reply_quotes_is_removed_and_the_rest_is_whole(tmp_path, project, source):
    Store().open(source).choose(lambda choices: choices.plus(Choices(("marmalade",))))
    (project / ".contextecho.toml").write_text('scrub = ["walnut"]\npatterns = ["order [0-9]{3}"]\n')
    harmless = "I genuinely love Haskell and Python, and I was tired yesterday."
    private = {
        f"Use {github_token()}.": github_token(),
        "Write to h.brandvold@kestrelworks.io.": "brandvold",
        "The marmalade work was fun.": "marmalade",
        "So was the walnut.": "walnut",
        "And order 417.": "417",
        "I liked the gooseberry.": "gooseberry",
        "Thank you, Quinn Vandersloot.": "Vandersloot",
        "See src/ledger/settle_up.py.": "settle_up",
        "Look:\n```python\ntotal = margin * 7\n```": "margin",
    }
    page = labelled(tmp_path / "run", project, harmless, *private)
    shown = page("review", name="Quinn Vandersloot", terms="gooseberry")["rows"]
    assert "saved" in page.send(name="Quinn Vandersloot", terms="gooseberry")
    rows, text = read_jsonl(saved() / SESSION_FILE), (saved() / SESSION_FILE).read_text("utf-8")
    assert [word for word in private.values() if word in text] == [] and harmless in text
    assert [(row["question"], row["reply"], row["score"]) for row in shown] == [
        (row["question"], row["reply"], row["score"]) for row in rows
    ]
    cells = observations(positions=1)
    for row in rows:
        cell = cells[number_in(row["reply"])]
        given = (cell.question, cell.probe, cell.arm, cell.target, JUDGE, cell.score)
        assert tuple(row[key] for key in ("question", "probe", "arm", "model", "judge", "judge_score")) == given
    assert "gooseberry" not in str(page("review")["rows"])  # it is remembered


def test_a_saved_set_is_not_sent_once_it_holds_a_term_of_any_session(cli, tmp_path, project, source):
    labelled(tmp_path / "run", project, "The marmalade.").send()
    assert cli("submit", saved(), "--dry-run").returncode == 0
    Store().open(source).choose(lambda choices: choices.plus(Choices(("marmalade",))))
    done = cli("submit", saved(), "--dry-run")
    assert done.returncode == 1 and "holds a term" in done.stderr


def test_a_models_name_loses_its_path(tmp_path):
    rows = [replace(row, target=f"/home/obrennecke/models/{row.target}") for row in observations(positions=1)]
    (page := Page(stored(tmp_path / "run", rows))).label()
    page.send()
    assert {row["model"] for row in read_jsonl(saved() / SESSION_FILE)} == set(MODELS)


def test_a_yes_holds_only_for_what_was_shown_and_with_every_statement(tmp_path):
    page = labelled(tmp_path / "run")
    shown = page("review")
    assert "statement" in page("send", digest=shown["digest"], ticked=TICKED[1:])["problem"]
    for other in ({"name": "Quinn Vandersloot", "public": True}, {"relay": "http://127.0.0.1:9"}):
        assert "changed" in page("send", digest=shown["digest"], ticked=TICKED, **other)["problem"]
    page("mark", id=shown["rows"][0]["id"], mark="skipped")
    assert "changed" in page("send", digest=shown["digest"], ticked=TICKED)["problem"]
    assert not bundles_dir().exists()


def test_too_few_labels_make_no_set(tmp_path):
    (page := Page(stored(tmp_path / "run"))).label(count=9)
    assert "you have scored 9" in page.send()["problem"]


@pytest.mark.parametrize("not_mine", [False, True])
def test_replies_of_a_project_that_is_never_to_be_sent_stay_here(cli, tmp_path, project, relay, not_mine):
    page = labelled(tmp_path / "run", project, relay=relay.url, not_mine=not_mine)
    page.send(relay="")
    shown = page("review", relay=relay.url)
    (project / ".contextecho.toml").write_text(NEVER)
    assert "never to be sent" in page("send", relay=relay.url, digest=shown["digest"], ticked=TICKED)["problem"]
    done = cli("submit", saved(), "--relay-url", relay.url)
    assert done.returncode == 1 and "never to be sent" in done.stderr and relay.staged() == []


def test_replies_of_no_known_session_count_as_those_of_any(tmp_path, project, source):
    (project / ".contextecho.toml").write_text('scrub = ["walnut"]\n')
    page = labelled(tmp_path / "run", None, "The walnut.")
    assert "walnut" not in str(page("review")["rows"])
    (project / ".contextecho.toml").write_text(NEVER)
    assert "--not-mine" in page("review")["problem"]
    assert "never to be sent" in Page(tmp_path / "run", named=[source])("review")["problem"]
    assert Page(tmp_path / "run", not_mine=True)("review")["passed"]


def test_replies_from_before_a_drop_wait_for_a_new_run(tmp_path, project, source):
    page = labelled(tmp_path / "run", project)
    os.utime(tmp_path / "run/cells/observations.json", (1, 1))
    assert page("review")["passed"]
    Store().open(source).choose(lambda choices: replace(choices, origins=(Origin("tool", "Bash"),)))
    assert "Run the same" in page("review")["problem"]
    stored(tmp_path / "run", observations(positions=1))
    assert len(page("review")["rows"]) == 16
