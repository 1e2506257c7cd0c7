import pytest

from contextecho_consent.original_review import objections
from tests.consent.bundles import write_session
from tests.donate.test_donating import run  # noqa: F401
from tests.relay_client.stand_ins import OriginalRelay, serving
from tests.relay_server.kit import relay_here
from tests.support import prompt, read_jsonl, write_jsonl

NOTE = "may have to look at the donation by hand"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("user@example.com", "email"),
        ("logo@2x.png", "email"),
        ("import pytest\n@pytest.fixture", "email"),
        ("/home/[USER]/a", "home"),
        ("projects/-Users-test-app", "home"),
        ("task-management-service-worker", "key"),
        ("postgres://<USER>:<SECRET>@db", "link"),
    ],
)
def test_what_that_review_refuses_is_named_with_its_line(tmp_path, text, kind):
    [(named, line)] = objections(write_jsonl(tmp_path / "f", [prompt("Hello."), prompt(text), prompt(text)])).items()
    assert (kind in named, line) == (True, 2)


def test_placeholders_and_what_it_exempts_are_not(tmp_path):
    text = "<EMAIL_1> /Users/<USER>/a -Users-<USER>-a /home/ a@b.py x\n@click.option react@18.2.0 https://<SECRET>@a/"
    assert objections(write_jsonl(tmp_path / "f", [prompt(text)])) == {}


@pytest.mark.parametrize("text", ["Thanks.", "Rename task-management-service-worker."])
def test_submit_warns_only_of_a_relay_that_tells_no_outcome(tmp_path, run, text):  # noqa: F811
    source = write_jsonl(tmp_path / "s.jsonl", [*read_jsonl(write_session(tmp_path)), prompt(text)])
    assert run("prepare", source, "--out", tmp_path / "b", "--agree", "--no-name-model").returncode == 0
    with serving(OriginalRelay()) as original, relay_here(tmp_path / "store") as ours:
        sent = [run("submit", tmp_path / "b", "--relay-url", relay.url) for relay in (original, ours)]
    assert [(done.returncode, NOTE in done.stdout) for done in sent] == [(0, "task" in text), (0, False)]
