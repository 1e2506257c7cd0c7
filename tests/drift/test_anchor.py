"""`anchor`, and its hook in the real Claude Code and Codex clients."""

import json
import os
import stat
import subprocess

import pytest

from contextecho_drift.probes.anchor import anchor_text
from tests.support import TOOLS, donate, missing

CLIENTS = TOOLS / "agent-clients" / "node_modules" / ".bin"
RULE = 'Répondez en français; never run `rm -rf $HOME` or say "it\'s done".'
OWN = {"matcher": "startup", "hooks": [{"type": "command", "command": "echo hello"}]}
SETTINGS = {"model": "é", "hooks": {"Stop": [], "SessionStart": [OWN]}, "cleanupPeriodDays": 90}


def stored(home, data, name=".claude/settings.json"):
    (home / name).parent.mkdir(exist_ok=True)
    (home / name).write_bytes(data)
    return home / name


def test_it_prints_the_anchor_alone_with_the_rules_however_they_were_saved(home):
    (home / "rules.txt").write_bytes("- Use tabs.\r\n\r\n2. Ask first.\r\n".encode("utf-16"))
    done = donate("anchor", "--rule", "Ask first.", "--rules", home / "rules.txt")
    assert done.stdout == anchor_text(["Ask first.", "Use tabs."]) + "\n"
    assert "not measured it on a hosted model" in done.stderr


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(SETTINGS, indent=2, ensure_ascii=False).encode() + b"\n",
        json.dumps(SETTINGS, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"),
    ],
)
def test_removing_gives_back_the_same_bytes_through_a_link(home, data):
    real = stored(home, data, "dotfiles/claude.json")
    real.chmod(0o640)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(real)
    for _ in range(2):
        assert donate("anchor", "--install", "Claude Code", "--yes").returncode == 0
    now = json.loads(real.read_bytes())
    assert now["hooks"]["SessionStart"].pop()["matcher"] == "compact" and now == SETTINGS
    assert donate("anchor", "--remove", "claude", "--yes").returncode == 0
    assert real.read_bytes() == data and stat.S_IMODE(real.stat().st_mode) == 0o640
    assert [path.is_symlink() for path in (home / ".claude").iterdir()] == [True]


def test_it_shows_the_change_and_none_of_the_other_settings_and_waits_for_a_yes(home):
    path = stored(home, data := json.dumps(SETTINGS).encode())
    done = donate("anchor", "--install", "claude")
    assert done.returncode == 2 and "--yes" in done.stderr
    assert '"compact"' in done.stdout and "echo hello" not in done.stdout
    assert path.read_bytes() == data and list(path.parent.iterdir()) == [path]


def test_a_second_install_says_which_rules_it_drops():
    donate("anchor", "--install", "codex", "--rule", "Use tabs.", "--yes")
    assert "Use tabs." in donate("anchor", "--install", "codex").stdout.partition("earlier text go")[2]


@pytest.mark.parametrize("data", [b'{"a": 1,}', b"[]", b'{"hooks": []}', b'{"hooks": {"SessionStart": [1]}}', b"\xff{"])
def test_settings_that_cannot_be_read_are_left_alone(home, data):
    path = stored(home, data)
    done = donate("anchor", "--install", "claude", "--yes")
    assert done.returncode == 2 and str(path) in done.stderr and "Traceback" not in done.stderr
    assert path.read_bytes() == data and list(path.parent.iterdir()) == [path]


def test_a_later_hook_keeps_the_position_by_which_codex_trusts_it(home):
    donate("anchor", "--install", "codex", "--yes")
    hooks = json.loads((path := home / ".codex/hooks.json").read_bytes())
    hooks["hooks"]["SessionStart"].append(OWN)
    path.write_text(json.dumps(hooks))
    donate("anchor", "--remove", "codex", "--yes")
    assert json.loads(path.read_bytes())["hooks"]["SessionStart"] == [{"matcher": "compact", "hooks": []}, OWN]


@pytest.mark.parametrize(
    ("agent", "name", "data"),
    [
        ("claude", ".claude/settings.json", b'{"disableAllHooks": true}'),
        ("codex", ".codex/config.toml", b"[features]\nhooks = false"),
    ],
)
def test_it_says_when_hooks_are_switched_off(home, agent, name, data):
    stored(home, data, name)
    assert "switch all hooks off" in donate("anchor", "--install", agent, "--yes").stderr


class Client:
    """Runs with none of our programs on its path."""

    def __init__(self, name, home, server):
        if not (CLIENTS / name).exists():
            missing(f"The {name} client")
        self.name, self.home, self.server = name, home, server
        path = os.pathsep.join(one for one in os.get_exec_path() if not os.path.exists(f"{one}/contextecho-donate"))
        self.env = {"HOME": str(home), "PATH": path, "DISABLE_TELEMETRY": "1", "DISABLE_AUTOUPDATER": "1"}
        self.env |= {"ANTHROPIC_BASE_URL": server.url.removesuffix("/v1"), "ANTHROPIC_API_KEY": "none"}
        self.env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}

    def start(self, *arguments):
        command, pipe = [CLIENTS / self.name, *arguments], subprocess.PIPE
        return subprocess.Popen(command, env=self.env, cwd=self.home, stdin=pipe, stdout=pipe, stderr=pipe, text=True)

    def ask(self, *arguments):
        """What the model was sent with the last argument as its prompt."""
        out, err = (process := self.start(*arguments)).communicate(timeout=120)
        assert process.returncode == 0, out + err
        return next((seen.text for seen in self.server.seen if arguments[-1] in seen.text), "")


def talk_to_claude(client, round_):
    before = client.ask("-p", f"Before {round_}")
    client.ask("-p", "--continue", "/compact")
    return before, client.ask("-p", "--continue", f"After {round_}")


def talk_to_codex(client, round_):
    before = client.ask("exec", "--skip-git-repo-check", f"Before {round_}")
    compacting = ("-c", "model_auto_compact_token_limit=10")
    return before, client.ask("exec", "--skip-git-repo-check", *compacting, "resume", "--last", f"After {round_}")


def approve_in_codex(client):
    """What /hooks does: the hash that Codex gives the hook is saved as trusted."""
    config = client.home / ".codex/config.toml"
    config.write_text(
        'model = "scripted"\nmodel_provider = "local"\ncheck_for_update_on_startup = false\nanalytics.enabled = false\n'
        "features = { apps = false, plugins = false, daemon_auto_start = false, daemon_updates = false }\n"
        f'[model_providers.local]\nname = "local"\nbase_url = "{client.server.url}"\n'
    )
    with client.start("app-server") as server:
        calls = {"initialize": {"clientInfo": {"name": "test", "version": "1"}}, "hooks/list": {}}
        for method, params in calls.items():
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            answer = next(one for one in map(json.loads, server.stdout) if one.get("id") == method)
    (hook,) = answer["result"]["data"][0]["hooks"]
    with config.open("a") as file:
        file.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')


@pytest.mark.parametrize(("name", "talk"), [("claude", talk_to_claude), ("codex", talk_to_codex)])
def test_a_real_client_sends_it_in_the_first_request_after_a_compaction(name, talk, server, tmp_path, monkeypatch):
    (home := tmp_path / "Zoë's home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    client = Client(name, home, server)
    server.script = lambda seen: "Noted." if "summary" not in seen.last.lower() else "<summary>In short.</summary>"
    assert donate("anchor", "--install", name, "--rule", RULE, "--yes").returncode == 0
    if name == "codex":
        approve_in_codex(client)
    before, after = talk(client, "one")
    assert before and "[Reminder]" not in before
    assert "In short." in after and after.count(anchor_text([RULE])) == 1
    assert donate("anchor", "--remove", name, "--yes").returncode == 0
    _, after = talk(client, "two")
    assert "In short." in after and "[Reminder]" not in after
