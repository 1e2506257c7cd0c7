"""A session's own choices follow it however it is stored, and reach no other session."""

import bz2
import gzip
import lzma
import shutil
from functools import partial

import pytest
import zstandard

from contextecho_discovery import read_messages, with_relatives
from tests.any_agent import WRITERS, Turn, write_session
from tests.consent.bundles import drop
from tests.discovery import specimens
from tests.discovery.test_relatives import ORDERS, REPORT, claude_code, codex, gemini_cli, opencode
from tests.donate.test_donating import contents, run  # noqa: F401 - a fixture
from tests.support import read_jsonl, write_jsonl

PRIVATE = {"sunflower", "depression", "reshuffle"}
PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zst": zstandard.compress}
OTHER_FORMS = [
    ("gemini-cli/document", "gemini-cli"),
    ("opencode", "opencode/export"),
    ("opencode/export", "opencode"),
]


def talk(length):
    first = Turn(
        "Fix the sunflower importer. I was diagnosed with depression last year.", "Done with sunflower.", "ls", "a.py"
    )
    turns = [first, Turn("Mind the reshuffle."), *(Turn(f"Go on with step {n}.") for n in range(2, length))]
    return turns[:length]


@pytest.fixture
def choose(run, tmp_path):  # noqa: F811
    def choose(source):
        drop(source, "reshuffle")
        flags = ("--scrub", "sunflower", "--terms-for", "session", "--tier", "user_minimized")
        assert run("prepare", source, "--out", tmp_path / "first", "--agree", *flags).returncode == 0
        return source

    return choose


@pytest.fixture
def copies(run, tmp_path):  # noqa: F811
    def copies(source, *flags):
        """What the three commands write, and whether each told of earlier choices."""
        shutil.rmtree(out := tmp_path / "out", ignore_errors=True)
        commands = (["prepare", "--agree"], ["export"], ["redact"])
        runs = [run(*command, source, "--out", out / command[0], *flags) for command in commands]
        assert [done.returncode for done in runs] == [0, 0, 0], [done.stderr for done in runs]
        texts = [data.decode() for path, data in contents(out).items() if path.suffix in (".jsonl", ".html", "")]
        return texts, {"earlier choices apply" in done.stdout for done in runs}

    return copies


def assert_applied(copies, last_words):
    texts, told = copies
    assert told == {True} and len(texts) == 3
    assert all(last_words in text and not any(word in text for word in PRIVATE) for text in texts)


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("moved", [False, True], ids=["in place", "moved"])
def test_after_it_has_grown(choose, copies, tmp_path, form, moved):
    choose(write_session(form, tmp_path / "here", talk(2)))
    if moved:
        shutil.rmtree(tmp_path / "here")
    assert_applied(copies(write_session(form, tmp_path / ("there" if moved else "here"), talk(6))), "step 5")


@pytest.mark.parametrize("form", [form for form in WRITERS if form not in ("opencode", "cursor")])
@pytest.mark.parametrize("suffix", PACKERS)
def test_after_it_was_packed(choose, copies, tmp_path, form, suffix):
    source = choose(write_session(form, tmp_path / "here", talk(3)))
    (packed := source.with_name(source.name + suffix)).write_bytes(PACKERS[suffix](source.read_bytes()))
    source.unlink()
    assert_applied(copies(packed), "step 2")


@pytest.mark.parametrize(("form", "other_form"), OTHER_FORMS)
def test_after_it_went_on_in_another_form(choose, copies, tmp_path, form, other_form):
    choose(write_session(form, tmp_path, talk(2)))
    assert_applied(copies(write_session(other_form, tmp_path, talk(5))), "step 4")


def test_after_it_was_resumed_into_a_new_file_under_a_new_id(choose, copies, tmp_path):
    choose(write_session("claude-code", tmp_path, talk(3)))
    records = read_jsonl(write_session("claude-code", tmp_path / "later", talk(5)))
    resumed = [{"type": "summary", "summary": "An importer"}, *(one | {"sessionId": "resumed"} for one in records)]
    assert_applied(copies(write_jsonl(tmp_path / "resumed.jsonl", resumed)), "step 4")


@pytest.mark.parametrize("form", WRITERS)
def test_a_cut_also_takes_what_comes_later(copies, tmp_path, form):
    drop(write_session(form, tmp_path / "here", talk(4)), "step 2", as_cut=True)
    texts, _ = copies(write_session(form, tmp_path / "there", talk(6)))
    assert all("step 2" in text and "step 3" not in text and "step 5" not in text for text in texts)


@pytest.mark.parametrize("add_subagents", [claude_code, codex, gemini_cli, opencode])
@pytest.mark.parametrize("chosen_with", [False, True], ids=["chosen without them", "chosen with them"])
def test_with_and_without_its_subagents(copies, add_subagents, chosen_with):
    add_subagents(source := getattr(specimens, add_subagents.__name__)())
    said = next(message.text for message in read_messages(source) if message.kind == "reply")
    assert all(said in text for text in copies(source)[0])
    drop(with_relatives(source) if chosen_with else source, said, *[ORDERS] * chosen_with)
    assert not any(said in text or "notes." in text for text in copies(source)[0])
    for text in copies(source, "--with-subagents", "--scope", "conversation")[0]:
        assert said not in text and REPORT[-6:] in text and ("Search /home" in text) != chosen_with


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("length", [2, 4])
def test_another_session_that_begins_with_the_same_words_shares_nothing(choose, copies, tmp_path, form, length):
    choose(write_session(form, tmp_path / "here", talk(length)))
    texts, told = copies(write_session(form, tmp_path / "here", talk(length), number=2))
    assert told == {False} and all(word in text for word in PRIVATE for text in texts)


def test_a_session_keeps_its_own_at_a_path_where_another_has_lain(run, choose, copies, tmp_path):  # noqa: F811
    saved = partial(shutil.copy, dst=tmp_path / "export.json")
    other = saved(write_session("opencode/export", tmp_path, talk(3), number=2))
    assert run("prepare", other, "--out", tmp_path / "other", "--agree").returncode == 0
    choose(write_session("opencode", tmp_path, talk(3)))
    assert_applied(copies(saved(write_session("opencode/export", tmp_path, talk(3)))), "step 2")
