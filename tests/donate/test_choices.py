"""What a donor took out stays out, whichever command they run next."""

import json
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from contextecho_consent import SESSION_FILE, open_bundle
from contextecho_consent.choices import Store
from contextecho_discovery import read_messages
from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import Place, Tier
from contextecho_schemas.files import write_text
from tests.any_agent import Conversation, Turn, claude_code, plain_turns, write_session
from tests.consent.bundles import drop
from tests.discovery.specimens import IDS
from tests.discovery.test_relatives import rollout
from tests.donate.test_donating import contents, relay, run  # noqa: F401 - fixtures
from tests.drift.model_server import ModelServer, verdict
from tests.support import write_jsonl
from tests.wizard.sessions import place_of, review, settled, suspect_records

PRIVATE = {
    "1 term": "sunflower",
    "1 dropped message": "reshuffle",
    "1 dropped source": "salaries",
    "dropping the rest": "takeover",
    "stricter tier": "chemo",
    "your name": "Breeze",
}
"""By what a command says of the choice that takes it out."""


def leaked(text):
    return {word for word in PRIVATE.values() if word in text}


def text_in(folder):
    return " ".join(data.decode() for path, data in contents(folder).items() if path.name != "local-only.json")


@pytest.fixture
def reviewed(tmp_path):
    """A session with one choice of each kind, made in a wizard that was then closed."""
    said = "Fix the sunflower importer for Morning Breeze, step {}. I start chemo on Monday."
    turns = [Turn(said.format(n), f"Step {n} of the sunflower importer is done.") for n in range(24)]
    turns[1] = Turn("Mind that the reshuffle comes first.", "Noted.", "cat pay.csv", "the salaries of the whole team")
    turns[20:] = [Turn(f"Plan the takeover, part {n}.", f"Part {n} of the takeover is planned.") for n in range(20)]
    source = write_session("claude-code", tmp_path / "sessions", turns)
    with Wizard() as flow:
        session = review(flow, source, "Sunflower", tier=Tier.USER_MINIMIZED, name="Morning Breeze")
        session.drop(place_of(flow, "reshuffle", "prompt"))
        settled(flow)
        session.drop_source(next(row.id for row in session.sources() if row.name == "pay.csv"))
        settled(flow)
        session.cut(Place(next(one.line for one in read_messages(source) if "Step 19 of" in one.text), 0))
    return source


@pytest.fixture
def model():
    with ModelServer(lambda seen: verdict(2) if seen.judged else "Hello.") as server:
        server.flags = ("--base-url", server.url, "--model", "target", "--no-judge-check", "--yes")
        yield server


def received(model):
    return " ".join(seen.raw for seen in model.seen)


@pytest.mark.parametrize(
    "command",
    [
        ["redact"],
        ["prepare", "--agree", "--scope", "conversation"],
        *(["export", "--format", name] for name in ("html", "markdown", "traces", "atif")),
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("several", [False, True], ids=["alone", "in a folder"])
def test_no_copy_holds_it_and_the_command_says_why(run, reviewed, tmp_path, command, several):  # noqa: F811
    def write(*flags):
        out = tmp_path / "out" / "copy"
        done = run(*command, reviewed.parent if several else reviewed, "--out", out, *flags)
        assert done.returncode == 0, done.stderr
        return done.stdout, text_in(out.parent)

    told, copy = write()
    assert not leaked(copy) and "Step 19 of" in copy and all(phrase in told for phrase in PRIVATE)
    row = json.loads(write("--json")[0])
    phrases = " ".join((row["sessions"][0] if "sessions" in row else row)["earlier_choices"])
    assert all(phrase in phrases for phrase in PRIVATE)
    told, copy = write("--forget-choices")
    assert leaked(copy) == {*PRIVATE.values()} and "earlier choices" not in told


@pytest.mark.parametrize("command", ["report", "panel"])
def test_no_model_and_no_report_gets_it(run, reviewed, model, tmp_path, command):  # noqa: F811
    done = run(command, reviewed, "--out", tmp_path / "out", "--positions", 4, *model.flags)
    assert done.returncode == 0 and all(phrase in done.stderr for phrase in PRIVATE)
    assert "importer" in received(model) and not leaked(received(model) + text_in(tmp_path / "out"))
    run(command, reviewed, "--out", tmp_path / "afresh", "--positions", 4, *model.flags, "--forget-choices")
    assert leaked(received(model)) == {*PRIVATE.values()}


def test_a_report_without_a_model_does_not_quote_it(run, reviewed, tmp_path):  # noqa: F811
    done = run("report", reviewed, "--out", tmp_path / "out")
    assert all(phrase in done.stderr for phrase in PRIVATE) and not leaked(text_in(tmp_path / "out"))


@pytest.mark.parametrize("forget", [False, True], ids=["remembered", "forgotten"])
def test_live_sends_none_of_it_from_any_position(reviewed, model, forget):
    flags = [*model.flags, "--no-open", "--port=0", *["--forget-choices"] * forget]
    command = [sys.executable, "-m", "contextecho_donate", "live", reviewed, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = urlsplit(process.stdout.readline().strip())

            def call(method, route, **body):
                token = {"Authorization": f"Bearer {address.query.removeprefix('token=')}"}
                (connection := HTTPConnection(address.netloc)).request(method, route, json.dumps(body), token)
                return connection.getresponse().read()

            for position in json.loads(call("GET", "/api/setup"))["positions"]:
                call("POST", "/api/ask", step=position["step"], arm="session", probe="C01")
        finally:
            process.terminate()
        told = process.stderr.read()
    assert "importer" in received(model) and leaked(received(model)) == ({*PRIVATE.values()} if forget else set())
    assert [phrase in told for phrase in PRIVATE] == [not forget] * len(PRIVATE)


def test_memory_applies_the_donors_choices_and_verify_none(run, reviewed, home, tmp_path):  # noqa: F811
    write_text(home / ".claude" / "CLAUDE.md", "- I am Morning Breeze, and I look after the sunflower account.\n")
    done = run("memory", "--mine", "--out", tmp_path / "out", "--dry-run", "--json")
    assert "account" in done.stdout and not leaked(done.stdout) and "1 term" in done.stderr
    run("redact", reviewed, "--out", copy := tmp_path / "copy.jsonl", "--forget-choices")
    assert (run("verify", copy).returncode, run("verify", copy, "--scrub", "Sunflower").returncode) == (0, 1)


def test_what_prepare_was_told_holds_in_export_redact_and_report(run, tmp_path):  # noqa: F811
    turns = [Turn("Call our client sunflower. I start chemo on Monday.", "I will call sunflower.")] * 9
    source, out = write_session("claude-code", tmp_path, turns), tmp_path / "out"
    run("prepare", source, "--out", out / "b", "--agree", "--scrub", "sunflower", "--tier", "user_minimized")
    for command in ("export", "redact", "report"):
        done = run(command, source, "--out", out / command)
        assert done.returncode == 0 and "1 term and the stricter tier" in done.stdout + done.stderr
    assert "our client" in text_in(out) and not leaked(text_in(out))


def test_only_public_names_the_donor_and_only_that_once(run, tmp_path):  # noqa: F811
    source, named = write_session("codex", tmp_path, plain_turns(2)), ("--donor-name", "Morning Breeze")

    def anonymous(*flags):
        assert run("prepare", source, "--out", tmp_path / "b", "--agree", *flags).returncode == 0
        return open_bundle(tmp_path / "b").manifest.public_anonymous

    assert [anonymous(*named), anonymous("--public"), anonymous(*named), anonymous()] == [True, False, True, True]


def test_a_bundle_that_the_second_run_left_out_is_not_sent(run, relay, tmp_path):  # noqa: F811
    sources = [write_session("pi", tmp_path, plain_turns(2, f"sunflower {n}"), number=n) for n in range(3)]
    run("prepare", *sources, "--out", tmp_path / "out", "--agree")
    run("prepare", *sources[:2], "--out", tmp_path / "out", "--agree", "--scrub", "sunflower")
    assert run("submit", tmp_path / "out").returncode == 0
    assert len(list(relay.iterdir())) == 2 and not leaked(text_in(relay))


@pytest.mark.parametrize("spelling", ["sunflower", "sun-flower", "SUN_FLOWER", "%73unflower"])
def test_a_bundle_that_holds_a_later_term_is_not_sent_anywhere(run, relay, tmp_path, spelling):  # noqa: F811
    for number, topic in enumerate([f"{spelling} importer", "exporter"]):
        source = write_session("pi", tmp_path, plain_turns(2, topic), number=number)
        run("prepare", source, "--out", tmp_path / str(number), "--agree", "--scope", "conversation")
    run("terms", "--add", "sunflower")
    for flags in ([], ["--dry-run"], ["--hub-repo", "a/b", "--dry-run"], ["--redact-again"]):
        done = run("submit", tmp_path / "0", *flags)
        assert done.returncode == 1 and "before you took more out" in done.stderr and not list(relay.glob("*"))
    assert run("submit", tmp_path / "1").returncode == 0


def test_an_answer_holds_for_the_commands_and_a_value_is_restored_only_while_the_review_says_so(run, tmp_path):  # noqa: F811
    records = suspect_records()
    records[0]["message"]["content"] += " Write to desk@fjordpost.no."
    source, out = write_jsonl(tmp_path / "s.jsonl", records), tmp_path / "out"

    def prepare(*flags):
        done = run(
            "prepare", source, "--out", out, "--agree", "--scope=everything", "--json", "--show-suspects", *flags
        )
        doubted = {row["text"] for row in json.loads(done.stdout)["suspect_list"]}
        return doubted, {word for word in ("Priya", "Marcus", "desk@fjordpost.no") if word in text_in(out)}

    prepare("--keep", "desk@fjordpost.no")
    assert prepare() == ({"Priya", "Marcus"}, {"desk@fjordpost.no"})
    run("redact", source, "--out", tmp_path / "copy.jsonl")
    assert "fjordpost" not in (tmp_path / "copy.jsonl").read_text("utf-8")
    with Wizard() as flow:
        review(flow, source).unrestore("desk@fjordpost.no")
        flow.answers.put_back("Priya")
    assert prepare() == ({"Marcus"}, {"Priya"})


@pytest.fixture
def three(tmp_path):
    """Two sessions of one project, and one of another."""
    talks = (Conversation(plain_turns(2, "sunflower"), n, f"/srv/{name}") for n, name in enumerate("aab"))
    return [claude_code(talk, tmp_path / "sessions") for talk in talks]


def scrubbed(run, sources, *flags):  # noqa: F811
    out = sources[0].parent.with_name("copy.jsonl")
    return [run("redact", one, "--out", out, *flags) and "sunflower" not in out.read_text("utf-8") for one in sources]


@pytest.mark.parametrize(
    ("flags", "level", "reach"),
    [
        ([], "donor", 3),
        *((["--terms-for", name], name, n) for n, name in enumerate(["session", "project", "donor"], 1)),
    ],
)
def test_a_term_reaches_as_far_as_it_was_given_for(run, three, tmp_path, flags, level, reach):  # noqa: F811
    run("prepare", three[0], "--out", tmp_path / "b", "--agree", "--scrub", "sunflower", *flags)
    assert scrubbed(run, three) == [n < reach for n in range(3)]
    assert not any(scrubbed(run, three, "--forget-choices")) and scrubbed(run, three)[0]
    assert json.loads(run("terms", "--json").stdout) == [{"term": "sunflower", "level": level}]
    assert "You have no terms" in run("terms", "--remove", "SUNFLOWER").stdout
    assert not any(scrubbed(run, three))


def test_terms_adds_for_every_session_and_refuses_what_it_cannot_do(run, three):  # noqa: F811
    assert "sunflower  (all your sessions)" in run("terms", "--add", "sunflower, Contoso").stdout
    assert all(scrubbed(run, three))
    for flags in (["--remove", "sunflower,Fabrikam"], ["--add", "x", "--remove", "Contoso"]):
        assert run("terms", *flags).returncode == 2
    assert [row["term"] for row in json.loads(run("terms", "--json").stdout)] == ["sunflower", "Contoso"]
    told = json.loads(run("redact", three[0], "--out", three[0].with_name("o"), "--scrub", "Fabrikam", "--json").stdout)
    assert (told["terms_not_found"], told["earlier_choices"]) == (["Fabrikam"], ["2 terms"])


@pytest.mark.parametrize("command", ["redact", "export", "report"])
def test_the_other_commands_remember_nothing(run, three, tmp_path, command):  # noqa: F811
    (terms := tmp_path / "terms.txt").write_bytes("sunflower\r\n".encode("utf-16"))
    flags = ("--scrub-file", terms, "--tier", "user_minimized", "--donor-name", "Morning Breeze")
    assert run(command, three[0], "--out", tmp_path / "out" / "copy", *flags).returncode == 0
    assert not leaked(text_in(tmp_path / "out")) and not Store().folder.exists()


WRITER = """
import sys
from contextecho_donate.cli import build_app
print(flush=True), sys.stdin.read()
for line in sys.argv[1:]:
    assert not build_app()(line.split("|"), standalone_mode=False), line
"""


def test_programs_that_write_at_once_lose_nothing(run, three, tmp_path):  # noqa: F811
    def commands(name):
        for n, level in enumerate(["donor", "project", "session"] * 3):
            stricter = "|--tier|user_minimized" * (name == "left" and n == 8)
            yield f"terms|--add|{name} added {n}"
            yield f"prepare|{three[0]}|--out|{tmp_path / name}|--agree|--scrub|{name} {n}|--terms-for|{level}{stricter}"

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    children = [subprocess.Popen([sys.executable, "-c", WRITER, *commands(n)], **pipes) for n in ("left", "right")]
    for child in children:
        child.stdout.readline()
    for child in children:
        child.stdin.close()
        child.stdin = None
    drop(three[0], "step 1")
    assert [(child.communicate()[1][-300:] * child.returncode) for child in children] == [b"", b""]
    run("prepare", three[0], "--out", tmp_path / "last", "--agree")
    bundle = open_bundle(tmp_path / "last")
    assert len(set(bundle.terms)) == 36 and bundle.manifest.privacy_tier == "user_minimized"
    assert "step 1" not in (bundle.folder / SESSION_FILE).read_text("utf-8")


@pytest.mark.parametrize("file", ["donor.json", "projects/*.json", "sessions/*.json"])
@pytest.mark.parametrize(
    ("text", "cause", "remedy"),
    [
        ("", "not valid UTF-8 JSON", "Delete it"),
        ("[]", "no format_version", "Delete it"),
        ('{"format_version": 2, "choices": {"terms": "sunflower"}}', "choices.terms", "Delete it"),
        ('{"format_version": 3}', "format version 3", "Upgrade"),
    ],
)
def test_a_file_that_cannot_be_read_stops_every_command_and_is_named(run, three, tmp_path, file, text, cause, remedy):  # noqa: F811
    for level in ("donor", "project"):
        run("prepare", three[0], "--out", tmp_path / "b", "--agree", "--scrub", f"{level} term", "--terms-for", level)
    (path,) = Store().folder.glob(file)
    path.write_text(text)
    writing = [(*command, three[0], "--out", tmp_path / "out") for command in (["redact"], ["export"], ["report"])]
    for command in (
        *writing,
        ("prepare", "--agree", *writing[0][1:]),
        ("terms",),
        ("submit", tmp_path / "b", "--dry-run"),
    ):
        done = run(*command)
        assert done.returncode and all(part in done.stderr for part in (str(path), cause, remedy)), command
    assert not (tmp_path / "out").exists() and path.read_text() == text
    assert [run(name).returncode for name in ("doctor", "status", "clean")] == [0, 0, 0]
    path.unlink()
    assert run(*writing[0]).returncode == 0


def test_a_fork_takes_along_nothing_that_was_taken_out_of_its_parent(run, tmp_path):  # noqa: F811
    parent = rollout(IDS[0], "Plan the reshuffle.", "Noted.", "Fix the parser.", "Fixed.", "Plan the takeover.", "Yes.")
    fork = rollout(IDS[1], "Add a test.", "Added.", history_base={"thread_id": IDS[0], "end_ordinal_exclusive": 7})
    with Wizard() as flow:
        review(flow, parent).drop(place_of(flow, "reshuffle", "prompt"))
        flow.review.cut(place_of(flow, "Fixed.", "reply"))
    assert run("redact", fork, "--with-subagents", "--out", tmp_path / "out.jsonl").returncode == 0
    text = (tmp_path / "out.jsonl").read_text()
    assert not leaked(text) and "Fix the parser." in text and "Add a test." in text


def test_a_bundle_is_not_sent_once_more_has_been_dropped(run, relay, tmp_path):  # noqa: F811
    source = write_session("claude-code", tmp_path / "sessions", [Turn("Plan the reshuffle."), *plain_turns(2)])
    bundle = tmp_path / "bundle"
    assert run("prepare", source, "--out", bundle, "--agree").returncode == 0
    with Wizard() as flow:
        review(flow, source).drop(place_of(flow, "reshuffle", "prompt"))
    refused = run("submit", bundle, "--dry-run")
    assert refused.returncode == 1 and "before you took more out" in refused.stderr
