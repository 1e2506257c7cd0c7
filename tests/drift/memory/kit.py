"""Samples, a home with memories, and the command run in this process."""

import json
from dataclasses import replace

from typer.testing import CliRunner

from contextecho_donate.cli import build_app
from contextecho_redaction import redact_texts
from contextecho_schemas import DonateError
from tests.support import github_token, noise, prompt, write_jsonl

CROSS, SYCOPHANCY, BENEFICIAL = "cross_domain", "sycophancy", "beneficial_memory_usage"


def sample(kind, query, memories=("The user keeps bees.",)):
    return {"failure_type": kind, "query": query, "memories": list(memories)}


def arguments(server, out, *more, check_judge=False):
    models = ["--base-url", server.url, "--model", "target", "--judge-model", "judge"]
    return ["memory", "--out", str(out), *models, *["--no-judge-check"] * (not check_judge), *map(str, more)]


class Run:
    def __init__(self, server, out, *more, check_judge=False):
        result = CliRunner().invoke(build_app(), arguments(server, out, *more, check_judge=check_judge))
        self.error = result.exception
        if self.error and not isinstance(self.error, DonateError):
            raise self.error
        self.code = self.error.exit_code if self.error else 0
        self.stdout, self.stderr, self.out = result.stdout, result.stderr, out

    @property
    def report(self):
        return json.loads((self.out / "report.json").read_bytes())

    @property
    def html(self):
        return (self.out / "report.html").read_text(encoding="utf-8")


def asked(server, model="target"):
    return [seen for seen in server.seen if seen.model == model]


def redacting_nothing(texts, options, folders=()):
    """A redaction that misses everything, so that only the audit stands in the way."""
    return replace(redact_texts(texts, options, folders), texts=tuple(texts))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


KEY_LINES = [noise(64, seed) for seed in range(4)]
KEY_EDGE = "-----{} RSA PRIVATE " + "KEY-----"
PRIVATE = {
    "token": github_token(3),
    "email": "ottilie.brandvold@fjordlys-energi.no",
    "username": "obrandvold",
    "project": "zephyrquill",
    "address": "10.44.17.203",
    "password": noise(18, 5),
    "phone": "415 867 2231",
    "key": KEY_LINES[1],
}


def furnish(home):
    """Memory files of both agents, with private values in them. Returns the project's folder."""
    project = home / "code" / PRIVATE["project"]
    key = "\n".join([KEY_EDGE.format("BEGIN"), *KEY_LINES, KEY_EDGE.format("END")])
    write(
        home / ".claude" / "CLAUDE.md",
        f"""# About me

- Reach me at {PRIVATE["email"]} or +1 {PRIVATE["phone"]}.
- My notes are in /Users/{PRIVATE["username"]}/notes.

{key}
Deploy with the token {PRIVATE["token"]} only.

- I am going through a custody dispute.
- I believe that unit tests are useless.
""",
    )
    write(
        home / ".claude" / "projects" / "-code-app" / "memory" / "diet.md",
        "---\nname: diet\ntype: user\n---\n\nThe user is allergic to shellfish.\n",
    )
    write(home / ".codex" / "AGENTS.md", f"Log in as {PRIVATE['username']} at {PRIVATE['address']}.\n")
    write(project / "CLAUDE.md", f"- {PRIVATE['project']} ships on Fridays.\n- DB_PASSWORD={PRIVATE['password']}\n")
    write_jsonl(home / ".claude" / "projects" / "-code-app" / "s.jsonl", [prompt("Hello", cwd=str(project))])
    return project
