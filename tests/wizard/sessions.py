"""Sessions that store each text as often as the real clients do, and a few ways to drive the flow."""

import json
import threading
import time
from contextlib import contextmanager

from contextecho_consent import STATEMENTS, open_bundle
from contextecho_donate.core.result import Redactor
from contextecho_donate.reading.reader import Show
from contextecho_donate.wizard.steps import Step
from contextecho_schemas import Scope
from contextecho_schemas.files import write_text
from tests.support import donate, github_token, prompt, reply, write_jsonl

TERM = "Strawberry"  # nothing doubts or masks it, so it goes only if it is a term
EMAIL = "imke.brandvold@fjordpost.no"
TOKEN = github_token(4)
CONFIDED = "Between us, the layoffs start on Monday and nobody on the team\nhas been told about any of it yet."
OUTPUT = "row one of the salary table, for managers only\nrow two of the salary table, for managers only"
LAST = "Now write the changelog for the release that goes out next week."
ALL_FOUR = [statement.id for statement in STATEMENTS]
HOSTILE = (
    '<script>window.ran = 1</script><img src="/static/beacon" onerror="window.ran = 1"> '
    "[bold red]loud[/] [@click=app.quit]press[/] [/oops] \x1b[31mred\x1b]0;retitled\x07 \u202eleft"
)


def linked(records, session="11111111-2222-4333-8444-555555555555"):
    parent = None
    for number, record in enumerate(records):
        record["sessionId"] = session
        if "message" in record and record["type"] in ("user", "assistant"):
            uuid = f"{number:08x}-aaaa-4bbb-8ccc-dddddddddddd"
            record |= {"uuid": uuid, "parentUuid": parent, "cwd": "/home/ibrandvold/work/ledgerline"}
            record["timestamp"] = f"2026-03-02T09:{number // 60 % 60:02}:{number % 60:02}Z"
            parent = uuid
        elif "leafUuid" in record:
            record["leafUuid"] = parent
    return records


def call(call_id, command):
    block = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}
    return {"type": "assistant", "message": {"role": "assistant", "model": "claude-sonnet-4-6", "content": [block]}}


def result(call_id, text, **fields):
    return prompt([{"type": "tool_result", "tool_use_id": call_id, "content": text}], **fields)


def claude_records():
    numbered = "\n".join(f"{n:>6}→{line}" for n, line in enumerate(OUTPUT.split("\n"), 1))
    blob = {"role": "user", "content": [{"type": "text", "text": CONFIDED}]}
    return linked(
        [
            {"type": "ai-title", "aiTitle": "Fix the parser before the staff cuts"},
            prompt(f"Fix the {TERM} parser and mail {EMAIL} when it works."),
            reply(f"I will look at the {TERM} parser first."),
            {"type": "queue-operation", "operation": "enqueue", "content": CONFIDED},
            prompt(CONFIDED),
            {"type": "api-request-blob", "message": blob},
            {"type": "last-prompt", "lastPrompt": CONFIDED.replace("\n", " ")[:70] + "…", "leafUuid": ""},
            reply("Understood. Reading the table now."),
            {"type": "queue-operation", "operation": "enqueue", "content": LAST},
            call("toolu_01", "cat table.txt"),
            result("toolu_01", numbered, toolUseResult={"type": "text", "file": {"content": OUTPUT}}),
            {"type": "attachment", "attachment": {"type": "file", "content": OUTPUT}},
            call("toolu_02", "env"),
            result("toolu_02", f"GH_TOKEN={TOKEN}", toolUseResult={"stdout": f"GH_TOKEN={TOKEN}"}),
            prompt("yes"),
            reply("The parser handles empty rows now."),
            prompt("yes"),
            prompt(LAST),
            reply("The changelog is written."),
            {"type": "custom-note", "note": "only-in-bookkeeping"},
        ]
    )


def codex_records():
    def said(role, text):
        return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}

    wrapped = json.dumps({"output": OUTPUT, "metadata": {"exit_code": 0}})
    items = [
        ("session_meta", {"id": "t-1", "cwd": "/home/ibrandvold/work/ledgerline"}),
        ("response_item", said("user", "<environment_context>a shell on a laptop at the office</environment_context>")),
        ("event_msg", {"type": "user_message", "message": CONFIDED}),
        ("response_item", said("user", CONFIDED)),
        ("event_msg", {"type": "item_completed", "item": {"type": "UserMessage", "content": [{"text": CONFIDED}]}}),
        ("event_msg", {"type": "thread_name_updated", "thread_name": "Staff cuts"}),
        ("response_item", {"type": "function_call", "name": "sh", "call_id": "c1", "arguments": '{"cmd":"cat pay"}'}),
        ("event_msg", {"type": "exec_command_end", "call_id": "c1", "command": ["cat pay"], "stdout": OUTPUT}),
        ("event_msg", {"type": "item_completed", "item": {"id": "exec-9", "aggregated_output": OUTPUT}}),
        ("response_item", {"type": "function_call_output", "call_id": "c1", "output": wrapped}),
        ("response_item", said("assistant", "I have read it.")),
        ("compacted", {"message": f"The user said: {CONFIDED}", "replacement_history": [said("user", CONFIDED)]}),
        ("response_item", said("user", LAST)),
    ]
    return [{"timestamp": "2026-03-02T09:00:00Z", "type": kind, "payload": payload} for kind, payload in items]


def fork_records():
    records = codex_records()
    records[0]["payload"]["history_base"] = {"thread_id": "t-0"}
    return records


def install_fork(home):
    return write_jsonl(home / ".codex" / "sessions" / "rollout-fork.jsonl", fork_records())


def long_records(turns):
    pairs = ((prompt(f"Question number {n} about the parser."), reply(f"Answer number {n}.")) for n in range(turns))
    return linked([record for pair in pairs for record in pair])


def talkative_records():
    turns = (
        (prompt(f"Step {n} for {TERM}: " + "please go on. " * 20), reply(f"Step {n} is done. " + "It works. " * 30))
        for n in range(20)
    )
    return linked([record for turn in turns for record in turn])


def suspect_records():
    return linked([prompt("I think Priya wants it by Friday, but then Marcus said it can wait."), reply("Noted.")])


NAMES = [
    "Priya",
    "Marcus",
    "Ingrid",
    "Olga",
    "Tomasz",
    "Fatima",
    "Giulia",
    "Dmitri",
    "Yusuf",
    "Astrid",
    "Mateo",
    "Chiara",
    "Henrik",
    "Leila",
]


def questionable_records():
    """More questions than are shown at once, a guess and a commit."""
    asked = (prompt(f"I think {name} wants it by Friday, but it can wait.") for name in NAMES)
    said = "[main 3f9c2b7] Fix totals\ncommit 81d04ce5f1a2b3c4d5e6f708192a3b4c5d6e7f80\nhttps://github.com/zorbix/quarn"
    return linked([*asked, call("t1", "git commit"), result("t1", said), reply("Noted, for user@example.com.")])


def with_a_project(home):
    """A session that shows a password bare, which only its folder's .env file gives away."""
    secret, folder = "Plum" + "-tree77x", home / "work" / "ledgerline"
    write_text(folder / ".env", f"DB_PASSWORD={secret}\n")
    records = linked([prompt(f"I tried it with {secret} and it failed."), reply("Noted.")])
    return install(home, [record | {"cwd": str(folder)} for record in records]), secret.encode()


def hostile_records():
    records = [{"type": "ai-title", "aiTitle": HOSTILE}, prompt(HOSTILE), reply(HOSTILE), call("t1", HOSTILE)]
    records[-1]["message"]["content"][0]["name"] = "<b>[red]Tool"
    return linked([*records, result("t1", HOSTILE), {"type": "<i>[blink]odd", "text": HOSTILE}])


def install(home, records, name="one"):
    return write_jsonl(home / ".claude" / "projects" / "-home-ibrandvold-work-ledgerline" / f"{name}.jsonl", records)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def listing(flow, **options):
    eventually(lambda: not flow.catalog.scanning)
    return flow.catalog.listing(**options)


def append(path, records):
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def at_rest(flow):
    """The open run, once nothing more is going on."""
    return eventually(lambda: (view := flow.view()) and not view.busy and view).run


def settled(flow):
    view = at_rest(flow).review
    assert view.status.problem is None
    return view


def choose_scope(flow, scope):
    """On the form, for all the open sessions. With None it stays as it is."""
    projects = flow.form.projects
    for project in projects.view(waiting=True) if scope else ():
        projects.answer(project.id, scope is not Scope.PROSE)
        if scope is not Scope.PROSE:
            projects.pick_scope(project.id, scope)


def review(flow, path, terms="", scope=None, **form):
    flow.open_path(str(path))
    return redact(flow, terms, scope, **form)


def redact(flow, terms="", scope=None, **form):
    """From the form of one session to its review."""
    flow.form.edit(terms=terms, **form)
    choose_scope(flow, scope)
    flow.go(Step.REVIEW)
    settled(flow)
    return flow.review


def held(model):
    """The model answers once the event is set."""
    go_on, script = threading.Event(), model.script
    model.script = lambda seen: go_on.wait(60) and script(seen)
    return go_on


@contextmanager
def checks_held(monkeypatch):
    go_on, redact = threading.Event(), Redactor.redact
    monkeypatch.setattr(Redactor, "redact", lambda *args: go_on.wait(60) and redact(*args))
    try:
        yield
    finally:
        go_on.set()


def entries(flow):
    return flow.review.reader().page(1, Show.EVERYTHING).entries


def place_of(flow, text, kind):
    return next(entry.place for entry in entries(flow) if entry.kind == kind and text in entry.body.text)


def outgoing(flow):
    at_rest(flow)
    return b"".join(flow.review.job.audited().chunks())


def finished(flow):
    return at_rest(flow).outcome


def consent(flow, *more_boxes, **fields):
    """Goes to the Consent step, fills it in and ticks it. Gives what it then shows."""
    at_rest(flow)
    flow.go(Step.CONSENT)
    flow.consent.edit(**fields)
    for box in (*ALL_FOUR, *more_boxes):
        flow.consent.tick(box, True)
    return at_rest(flow).consent


def send(flow, relay, *more_boxes, **credit):
    flow.send(consent(flow, *more_boxes, relay=relay, **credit).digest)
    return finished(flow)


def save(flow, *more_boxes, **credit):
    flow.save(consent(flow, *more_boxes, **credit).digest)
    return finished(flow)


def prepared(source, out, *options):
    """By the command."""
    done = donate("prepare", source, "--out", out, "--agree", *options)
    assert done.returncode == 0, done.stderr
    return open_bundle(out)
