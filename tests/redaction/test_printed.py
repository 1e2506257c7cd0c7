"""A secret that stands alone in a tool's output, where only the call says what it is."""

import hashlib
import json

import pytest

from contextecho_redaction import Kind, Options, audit_file, redact_file
from contextecho_redaction.records import chunks
from contextecho_redaction.scanning.scan import scan_secrets
from contextecho_schemas import Scope
from tests.support import donate, github_token, noise, prompt, reply, write_jsonl
from tests.wizard.sessions import call, linked, result

HEX, KEY, CHOSEN = hashlib.sha256(b"1").hexdigest(), noise(28, 5), f"Mar{noise(3, 6).lower()}-kettle!47"
ASKING = {
    "cat config/master.key": HEX[:32],
    "head config/*.key": HEX[:32],
    "cat /run/secrets/db": CHOSEN,
    "cat ~/.vault-token": KEY,
    "cat .admin_password.txt": CHOSEN,
    "printenv SESSION_SECRET": KEY,
    'echo "$DB_PASSWORD"': CHOSEN,
    "echo ${STRIPE_API_KEY}": KEY,
    "echo %API_TOKEN%": KEY,
    "$env:API_TOKEN": KEY,
    "Get-Content .\\secret.txt": CHOSEN,
    "grep JWT_SECRET .env | cut -d= -f2": KEY,
    "grep '^DB_PASSWORD=' .env | cut -d= -f2-": CHOSEN,
    "curl -s localhost:8080/login -d @body.json | jq -r .access_token": KEY,
    "curl -s localhost:8080/login | jq '.data.token'": KEY,
    """python -c "import os; print(os.environ['SIGNING_KEY'])\"""": KEY,
    "node -p process.env.AUTH_SECRET": KEY,
    "openssl rand -hex 32": HEX,
    "openssl rand -base64 21": KEY,
    "python - <<EOF\nimport secrets\nprint(secrets.token_urlsafe())\nEOF": KEY,
    "bin/rails secret": HEX,
    "op read op://dev/db/login": CHOSEN,
    "pass show work/db": CHOSEN,
    "security find-generic-password -s relay -w": CHOSEN,
    "kubectl get secret db -o jsonpath='{.data.password}' | base64 -d": CHOSEN,
    "aws ssm get-parameter --name /db --with-decryption --query Parameter.Value --output text": CHOSEN,
    "gcloud auth print-access-token": KEY,
    "terraform output -raw db_password": CHOSEN,
    "heroku config:get SECRET_KEY_BASE": HEX,
    "awk -F= '/API_KEY/{print $2}' .env": KEY,
    "sed -n 's/^API_KEY=//p' .env": KEY,
    "git pull -q && cat config/master.key": HEX[:32],
    "redis-cli config get requirepass": CHOSEN,
}
NOT_ASKING = {
    "docker run -d -e POSTGRES_PASSWORD=$P postgres": HEX,
    'curl -s -H "Authorization: Bearer $TOKEN" localhost/jobs | jq -r .id': KEY,
    "sha256sum config/master.key | cut -c1-64": HEX,
    "ls src/password": "ResetForm2.tsx\nindex.ts",
    "ls /run/secrets/": "db_password\napi_token2",
    "grep -rl password src": "src/auth/Login2Form.tsx",
    "ls migrations | grep password": "20240101_add_password",
    "grep -c password app.log": "1204331",
    "kubectl get secret -o name": "secret/db-login-v2",
    "kubectl create secret generic db --from-file=password": "secret/db created",
    "echo $DB_PASSWORD": "undefined",
    "npm test -- password": "Done!",
    "npx jest password --version": "29.7.0-beta.2",
    "cat build-id.txt": KEY,
    "grep -rl password lib": "XgboostOptimizerSlack",
}


def exchange(command, output):
    return linked([prompt("Check it."), call("t1", command), result("t1", output, toolUseResult={"stdout": output})])


def lines_found(path, **options):
    """Of secrets, by an audit that has none of the values that redaction learned."""
    check = Kind.CREDENTIAL.check
    return [finding.line for finding in audit_file(path, **options).findings if finding.check is check]


@pytest.mark.parametrize("command", ASKING)
def test_what_a_command_prints_when_asked_for_a_secret_goes_everywhere(redact, tmp_path, command):
    secret = ASKING[command]
    done, records = redact([*exchange(command, secret + "\n"), reply(f"I see {secret} there.")])
    assert done.report.passed and secret not in json.dumps(records)
    assert records[-1]["message"]["content"][0]["text"].startswith("I see <")
    assert audit_file(done.path).passed
    assert lines_found(write_jsonl(tmp_path / "bare.jsonl", exchange(command, secret))) == [3]


@pytest.mark.parametrize("command", NOT_ASKING)
def test_other_output_stays(redact, command):
    done, records = redact(exchange(command, NOT_ASKING[command]), on_doubt=False)
    assert done.report.passed and records[-1]["toolUseResult"]["stdout"] == NOT_ASKING[command]


@pytest.mark.parametrize(
    ("tool", "given", "output"),
    [
        ("Read", {"file_path": "/srv/app/config/master.key"}, "     1→{}\n     2→"),
        ("Read", {"file_path": "/srv/app/.api_token"}, "1\t{}\n\n<system-reminder>" + "Take care. " * 30),
        ("mcp__vault__get_secret", {"name": "db"}, "{}"),
        ("Bash", {"command": "printenv API_KEY"}, "\x1b[32m{}\x1b[0m\r\n"),
        ("Bash", {"command": "printenv API_KEY"}, "{}  \nShell cwd was reset to /srv/app"),
        ("Bash", {"command": "psql -c 'select token from sessions'"}, "  token\n---------\n {}\n(1 row)"),
        ("Bash", {"command": "az keyvault secret show -n db --query value"}, '"{}"'),
    ],
)
def test_whatever_the_tool_and_its_margins(redact, tool, given, output):
    records = exchange("", output.format(KEY))
    records[1]["message"]["content"][0] |= {"name": tool, "input": given}
    assert KEY not in json.dumps(redact(records)[1])


@pytest.mark.parametrize(
    "output",
    [
        json.dumps({"output": f"{KEY}\n", "metadata": {"exit_code": 0}}),
        json.dumps({"output": KEY, "metadata": {"exit_code": 0}}),
        f"Chunk ID: 4f2a\nWall time: 0.05 seconds\nProcess exited with code 0\nOutput:\n{KEY}\n",
    ],
)
def test_in_each_of_codexs_wrappers(redact, output):
    arguments = json.dumps({"command": ["bash", "-lc", "printenv API_KEY"]})
    items = [
        ("session_meta", {"id": "t-1"}),
        ("response_item", {"type": "function_call", "name": "shell", "call_id": "c1", "arguments": arguments}),
        ("response_item", {"type": "function_call_output", "call_id": "c1", "output": output}),
    ]
    assert KEY not in json.dumps(redact([{"type": kind, "payload": payload} for kind, payload in items])[1])


def test_a_password_among_other_lines_goes_and_they_stay(redact):
    _, records = redact(exchange("printenv DB_NAME DB_PASSWORD", f"orders2024\n{CHOSEN}"))
    assert records[-1]["toolUseResult"]["stdout"] == "orders2024\n<SECRET_1>"


def parallel_calls():
    calls = [call("t1", "printenv API_KEY"), call("t2", "cat build-id.txt")]
    return linked([prompt("Check both."), *calls, result("t2", HEX), result("t1", KEY), reply(f"It is {KEY} now.")])


def test_an_output_finds_its_own_call_in_an_earlier_chunk(redact, monkeypatch):
    _, whole = redact(parallel_calls())
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1)
    _, cut = redact(parallel_calls())
    for records in (whole, cut):
        assert KEY not in json.dumps(records) and HEX in json.dumps(records)


def test_scan_reports_it(tmp_path):
    (secret,) = scan_secrets([write_jsonl(tmp_path / "one.jsonl", parallel_calls())]).secrets
    assert (secret.hint, secret.certainty, secret.count) == (KEY[:4], "likely", 2)


def test_a_token_of_a_known_shape_keeps_its_kind_and_its_count(redact, tmp_path):
    asked, unasked = (exchange(command, github_token()) for command in ("gh auth token", "cat notes"))
    assert redact(asked)[1][-1]["toolUseResult"] == redact(unasked)[1][-1]["toolUseResult"]
    (secret,) = scan_secrets([write_jsonl(tmp_path / "one.jsonl", asked)]).secrets
    assert (secret.kind, secret.count) == ("token", 2)
    assert lines_found(tmp_path / "one.jsonl") == []


def test_verify_fails_the_file_and_does_not_show_the_secret(tmp_path):
    done = donate("verify", write_jsonl(tmp_path / "one.jsonl", parallel_calls()), "--json")
    counts = {check["name"]: check["findings"] for check in json.loads(done.stdout)["checks"]}
    assert (done.returncode, counts["credential assignment"]) == (1, 1) and KEY not in done.stdout + done.stderr


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("size", [1, 1000, chunks.CHUNK_BYTES])
def test_the_audit_pairs_alike_wherever_a_chunk_ends(tmp_path, monkeypatch, size, workers):
    answered = [call("t3", "printenv API_KEY"), result("t3", ""), result("t3", KEY)]
    monkeypatch.setattr(chunks, "CHUNK_BYTES", size)
    assert lines_found(write_jsonl(tmp_path / "one.jsonl", parallel_calls() + answered), workers=workers) == [5]


@pytest.mark.parametrize("scope", Scope)
@pytest.mark.parametrize(
    ("command", "output", "harmless"),
    [
        (f"deploy --with {github_token()}", KEY, KEY),
        ("printenv DB_NAME DB_PASSWORD", f"orders2024\n{CHOSEN}", "orders2024"),
        ("git commit -m token && git rev-parse HEAD", f"[main {HEX[:7]}] token\n{HEX[:40]}", "c000001000"),
    ],
)
def test_what_redaction_wrote_is_not_taken_for_a_question_or_a_secret(redact, command, output, harmless, scope):
    done, records = redact(exchange(command, output), scope=scope, on_doubt=False)
    assert audit_file(done.path).passed
    assert harmless in json.dumps(records) or scope is Scope.PROSE


def test_an_output_that_an_outline_makes_short_passes_later_audits(redact):
    done, records = redact(exchange("printenv API_KEY", f"{KEY}\n" + "and so on\n" * 300), scope=Scope.OUTLINE)
    assert done.report.passed and audit_file(done.path).passed and KEY not in json.dumps(records)


def test_so_does_one_that_a_term_makes_short(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", exchange("printenv API_KEY", f"{KEY}\n" + "of Quillfeather\n" * 130))
    done = redact_file(source, tmp_path / "out.jsonl", Options(terms=("Quillfeather",), scope=Scope.CONVERSATION))
    assert done.report.passed and audit_file(done.path).passed and KEY not in done.path.read_text("utf-8")
