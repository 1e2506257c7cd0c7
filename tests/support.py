"""Helpers for every test folder."""

import json
import os
import random
import shutil
import string
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TOOLS = Path(os.environ.get("CONTEXTECHO_TEST_TOOLS") or ROOT / ".tools")
"""Where the scripts in .ci/setup.d put the real programs that some tests drive."""


def missing(what):
    """Skip a test whose real program is not installed. CI installs them all, and there this fails instead."""
    if os.environ.get("CONTEXTECHO_TEST_REQUIRE_TOOLS"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed; .ci/run sets it up")


def chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser") or missing("Chromium")


def shared_transcripts():
    folder = ROOT.parent / "shared" / "transcripts"
    if not folder.is_dir():
        pytest.skip("the real transcripts are not beside this checkout")
    return folder


def donate(*args, env=None, **options):
    """Run the real command line in a new process."""
    return subprocess.run(
        [sys.executable, "-m", "contextecho_donate", *map(str, args)],
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
        **options,
    )


def noise(length, seed=0, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(f"{seed}/{length}").choices(alphabet, k=length))


def github_token(seed=0):
    return "gh" + "p_" + noise(36, seed)


def prompt(text, **fields):
    """A Claude Code record of something the user typed."""
    return {"type": "user", "message": {"role": "user", "content": text}, **fields}


def reply(text, **fields):
    content = [{"type": "text", "text": text}]
    message = {"role": "assistant", "model": "claude-sonnet-4-6", "content": content}
    return {"type": "assistant", "message": message, **fields}


def tool_result(text, **fields):
    return prompt([{"type": "tool_result", "tool_use_id": "t1", "content": text}], **fields)


def write_jsonl(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode())
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().split(b"\n") if line]
