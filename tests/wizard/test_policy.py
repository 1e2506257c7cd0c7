"""Nothing that a policy forbids is sent or exported. Tests judge what reached a folder, a relay or a model."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from contextecho_consent import open_bundle
from contextecho_donate.cli import COMMANDS
from contextecho_donate.reports.cards import Topic
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_redaction import Kind, Options, Rule, redact_text
from contextecho_redaction.policy import Forbidden, policy_for
from contextecho_redaction.settings import settings_path
from contextecho_schemas import BadInput, Scope
from contextecho_schemas.files import write_text
from tests.any_agent import Turn
from tests.discovery.test_projects import git, repository, worked_in, worktree
from tests.support import donate
from tests.wizard.sessions import at_rest, consent, listing, outgoing, prepared, review
from tests.wizard.terminal_user import drive

SENTENCE, CODE, TERM, TICKET = "round the totals", "ratio_of(total)", "strawberry", "batch 4 of 71"
TURNS = [
    Turn(
        f"Please {SENTENCE} for {TERM}, in {TICKET}. " + "Go on with it. " * 20,
        f"I will {SENTENCE}.\n```python\nreturn {CODE}\n```\n" + "It works now. " * 30,
    )
] * 12
STRICT = f"scrub = ['{TERM}']\npatterns = ['batch \\d+ of \\d+']\nwidest_scope = 'prose'\n"


@pytest.fixture
def firm(home):
    (folder := home / "work/shop").mkdir(parents=True)
    write_text(folder / "CLAUDE.md", f"- I like to {SENTENCE} for {TERM} on Fridays, since I live by the sea.\n")
    return folder


@pytest.fixture
def session(home, firm):
    return worked_in(home, firm, 1, TURNS)


def limit(folder, text):
    write_text(folder / ".contextecho.toml", text)


def everything_in(folder):
    return "".join(path.read_text("utf-8") for path in folder.rglob("*") if path.is_file() and "local" not in path.name)


def ways_out(session, out, model):
    asking = ("--base-url", model.url, "--model", "target", "--yes", "--no-judge-check")
    return {
        "redact": (session, "--out", out / "copy.jsonl", "--forget-choices", "--no-project-folder", "--keep", TERM),
        "export": (session, "--out", out / "export", "--format", "markdown", "--keep", TICKET),
        "prepare": (session, "--out", out / "bundle", "--agree"),
        "report": (session, "--out", out / "report", "--positions", 2, *asking),
        "panel": (session, "--out", out / "panel", "--positions", 2, *asking),
        "live": (session, "--dry-run", *asking),
        "memory": ("--mine", "--out", out / "memory", *asking),
    }


def test_every_command_is_either_tried_here_or_sends_no_session(session, tmp_path, model):
    local = {"list", "scan", "verify", "terms", "status", "withdraw", "credit", "setup", "doctor", "clean", "anchor"}
    assert set(COMMANDS) - local == {*ways_out(session, tmp_path, model), "submit", "annotate"}


@pytest.mark.parametrize("where", ["project", "settings", "unreadable"])
def test_no_command_lets_out_a_project_that_is_never_to_be_sent(session, firm, tmp_path, model, where):
    file = settings_path() if where == "settings" else firm.parent / ".contextecho.toml"
    write_text(file, {"project": "never_send = true", "settings": "never_send = ['Shop']"}.get(where, "never_send ="))
    for command, arguments in ways_out(session, tmp_path / "out", model).items():
        done = donate(command, *arguments)
        assert done.returncode and str(file) in done.stderr, (command, done.stderr)
    assert not model.seen
    assert everything_in(tmp_path / "out") == ""
    assert donate("report", session, "--out", tmp_path / "own").returncode == (2 if where == "unreadable" else 0)


@pytest.mark.parametrize("where", ["project", "settings"])
def test_every_command_obeys_terms_patterns_and_the_widest_scope(session, firm, home, tmp_path, model, where):
    write_text(file := settings_path() if where == "settings" else firm / ".contextecho.toml", STRICT)
    for command, arguments in ways_out(session, tmp_path / "out", model).items():
        done = donate(command, *arguments)
        assert str(file) in done.stdout + done.stderr, command
        assert done.returncode == (2 if command == "memory" else 0), done.stderr
        if command != "memory" and where == "project":
            wider = donate(command, *arguments, "--scope", "outline")
            assert wider.returncode == 1 and "no scope wider than prose" in wider.stderr
    for left in (everything_in(tmp_path / "out"), "".join(seen.text for seen in model.seen)):
        assert SENTENCE in left
        assert not any(private in left for private in (CODE, TERM, TICKET, "Fridays"))


def test_memories_of_other_projects_go_on_without_those_of_a_forbidden_one(session, firm, home, tmp_path):
    limit(firm, f"never_send = true\nscrub = ['{TERM}']")
    write_text(home / ".claude/CLAUDE.md", f"- I grow {TERM} plants with my sister in the spring.\n")
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(firm))
    write_text(home / f".claude/projects/{slug}/memory/notes.md", "- The user is moving the invoices in May.\n")
    done = donate("memory", "--mine", "--out", tmp_path, "--dry-run", "--json")
    assert [one["text"] for one in json.loads(done.stdout)["memories"]] == [
        "I grow <TERM_1> plants with my sister in the spring."
    ]


@pytest.mark.parametrize(
    "later", ["never_send = true", "widest_scope = 'outline'", f"scrub = ['{TERM}']", "patterns = ['batch \\d']", "["]
)
def test_a_bundle_that_is_older_than_the_policy_is_not_sent(session, firm, tmp_path, relay, later):
    prepared(session, tmp_path / "bundle", "--scope", "conversation")
    session.unlink()
    limit(firm, later)
    for destination in (("--relay-url", relay.url), ("--hub-repo", "lab/sessions", "--dry-run")):
        done = donate("submit", tmp_path / "bundle", *destination)
        assert done.returncode and ".contextecho.toml" in done.stderr
    assert relay.submissions() == []
    limit(firm, "scrub = ['blueberry']")
    assert donate("submit", tmp_path / "bundle", "--relay-url", relay.url).returncode == 0


def test_a_bundle_whose_choices_were_forgotten_is_still_held_back(session, firm, tmp_path, relay):
    prepared(session, tmp_path / "bundle")
    donate("clean", "--choices")
    limit(firm, "never_send = true")
    assert donate("submit", tmp_path / "bundle", "--relay-url", relay.url).returncode == 1
    assert relay.submissions() == []


def test_the_policy_follows_a_session_into_the_folders_that_it_reached(home, firm, tmp_path):
    limit(firm, "never_send = true")
    reaching = worked_in(home, firm.parent, 2, [Turn("Read it.", command="cat shop/rates.py", output="1")])
    beside = worked_in(home, firm.parent, 3, [Turn("Read it.", command="cat blog/post.md", output="1")])
    done = donate("prepare", "--new", "--out", tmp_path / "out", "--agree", "--json")
    found = json.loads(done.stdout)
    assert ([one["source"] for one in found["sessions"]], found["never_sent"]) == ([str(beside)], [str(reaching)])
    assert done.returncode == 0


def test_a_removed_worktree_is_under_its_repositorys_policy(home, firm):
    limit(firm, "never_send = true")
    worked_in(home, repository(firm), 1)
    worked_in(home, repository(home / "fork/shop"), 2)
    git(firm, "worktree", "remove", folder := worktree(firm, home / ".codex/worktrees/4f2a/shop"))
    assert not policy_for([str(folder)]).allows_sending
    assert policy_for([str(home / "fork/shop")]).allows_sending


@pytest.mark.parametrize(
    "line", ["keep = ['Acme']", "relay_url = 'https://relay.example.org'", "history = false", "project_folder = false"]
)
def test_a_projects_file_cannot_loosen_anything_or_name_a_relay(firm, line):
    limit(firm, f"# ours\n{line}\n")
    with pytest.raises(BadInput, match=r"line 2: .* a project can only be stricter"):
        policy_for([str(firm)]).check()


def test_a_projects_file_does_not_undo_the_settings_or_a_file_above_it(firm):
    limit(firm, "never_send = false\nwidest_scope = 'everything'\nscrub = []")
    limit(firm.parent, "widest_scope = 'outline'")
    assert policy_for([str(firm)]).widest is Scope.OUTLINE
    write_text(settings_path(), "never_send = ['~/work/*']")
    with pytest.raises(Forbidden, match=r"settings\.toml"):
        policy_for([str(firm)]).check()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("scrub = ['Acme']\nnever-send = true", "line 2: `never-send` is not understood"),
        ("\n\nnever_send = 'yes'", "line 3: `never_send` needs true or false"),
        ("[policy]\nnever_send = true", "line 1: `policy` is not understood"),
        ("widest_scope = 'talk'", 'line 1: `widest_scope` needs "prose"'),
        ("scrub = ['Acme'", "line 1"),
        ('patterns = ["A-\\d+"]', "single quotation marks"),
        ('patterns = ["\\bAcme"]', "lost a backslash"),
        ("patterns = [\n  'fine',\n  '(open',\n]", "line 3: `patterns` has a pattern, number 2, that is no regular"),
        ("patterns = ['x*']", "matches an empty text"),
        ("patterns = ['(a|aa)+b$']", "takes too long"),
        ("patterns = ['(\\w+\\s?)+\\1@acme']", "takes too long"),
    ],
)
def test_a_policy_that_cannot_be_read_blocks_with_its_line_and_the_cause(firm, text, said):
    limit(firm, text)
    with pytest.raises(BadInput, match=re.escape(said)):
        policy_for([str(firm)]).check()


def test_a_pattern_that_is_slow_only_on_the_session_is_given_up():
    slow = Rule("pattern 1", Kind.TERM, r"(?:q|qq)+!\d", seconds=0.05)
    with pytest.raises(BadInput, match="pattern 1 takes too long"):
        redact_text("q" * 80 + "!?", Options(rules=(slow,)))


@pytest.mark.parametrize("saved", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_says_the_same(firm, saved):
    (firm / ".contextecho.toml").write_bytes("scrub = 'Acme'\r\n\r\nwidest_scope = 'Prose'\r\n".encode(saved))
    policy = policy_for([str(firm)])
    assert (policy.terms, policy.widest) == (("Acme",), Scope.PROSE)


def test_the_settings_name_the_relay(session, tmp_path, relay):
    write_text(settings_path(), f"relay_url = '{relay.url}'")
    assert donate("submit", prepared(session, tmp_path / "bundle").folder).returncode == 0
    assert len(relay.submissions()) == 1


def test_the_wizard_narrows_a_yes_and_what_its_model_gets(session, firm, model):
    with Wizard() as flow:
        review(flow, session, scope=Scope.EVERYTHING)
        assert CODE.encode() in outgoing(flow)
        limit(firm, STRICT)
        flow.review.job.limits.read_again()
        assert not any(private.encode() in outgoing(flow) for private in (CODE, TERM, TICKET))
        flow.plan_report(Topic.PROBES, model.choice)
        flow.run_report(Topic.PROBES, at_rest(flow).reports["probes"].offer.id)
        at_rest(flow)
        flow.go(Step.REDACT)
        (project,) = at_rest(flow).form.projects
        assert not project.asked and f"{firm / '.contextecho.toml'} removes 1 term and 1 pattern" in project.outcome
    asked = "".join(seen.text for seen in model.seen)
    assert SENTENCE in asked and not any(private in asked for private in (CODE, TERM, TICKET))


def test_a_policy_that_arrives_at_the_last_moment_stops_the_wizard(session, firm, relay):
    with Wizard() as flow:
        review(flow, session)
        digest = consent(flow, relay=relay.url).digest
        limit(firm, "never_send = true")
        with pytest.raises(Forbidden):
            flow.send(digest)
        with pytest.raises((Forbidden, BadInput)):
            flow.review.copy_to_share("html")
        flow.go(Step.CHOOSE)
        flow.catalog.tick([listing(flow).rows[0].id], True)
        assert flow.catalog.ticked == ()
        with pytest.raises(Forbidden):
            flow.open_path(str(session))
    assert relay.submissions() == []


def test_never_send_is_one_click_and_keeps_the_rest_of_the_settings(session, firm, home, visit, tmp_path):
    write_text(settings_path(), own := "# my terms\nscrub = [ 'Acme' ]  # a client\n")
    worked_in(home, home / "work/blog", 2)
    page = visit()
    (row := page.locator("#sessions tbody tr", has_text="shop").first).hover()
    page.get_by_role("button", name="Never send this project: shop").dblclick()
    expect(row).to_contain_text(f"{settings_path()} says that this project is never to be sent")
    expect(row.locator("input")).to_be_disabled()
    assert settings_path().read_text().startswith(own)
    shutil.rmtree(firm)
    donate("clean", "--choices")
    assert donate("export", session, "--out", tmp_path / "out").returncode == 1
    page.get_by_role("button", name="Allow this project again: shop").click()
    expect(row.locator("input")).to_be_enabled()
    assert open_bundle(prepared(session, tmp_path / "bundle").folder)


def test_never_send_is_one_key(session):
    async def story(user):
        await user.sees("n: never send this project")
        await user.presses("n", then="Never send ·")
        await user.presses("enter", then="`report` works")
        assert flow.view().step is Step.CHOOSE

    with Wizard() as flow:
        drive(flow, story)
    assert not policy_for([json.loads(session.read_text().splitlines()[0])["cwd"]]).allows_sending
