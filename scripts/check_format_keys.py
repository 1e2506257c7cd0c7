"""Fails if a session format's own keys appear in the source outside the adapters, the fingerprint and the sample.

The keys are read from the adapters: whatever a layout lists, and every key-like string in an adapter's code. A key
counts as the format's own if it could not be plain English: camelCase, or with an underscore, a dash or a tag.
"""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from contextecho_discovery.agents import every_layout
from contextecho_discovery.agents.layout import COMMON

ROOT = Path(__file__).parent.parent
ADAPTERS = "discovery/contextecho_discovery/agents/"
MAY_KNOW = (ADAPTERS, "consent/contextecho_consent/original_fingerprint.py", "donate/contextecho_donate/sample/")
MAY_KNOW += ("donate/contextecho_donate/sharing/traces.py",)  # it writes the Hub's format, which shares keys with pi's

OURS_TOO = {"session_id", "call_id", "claude-code"}
"""A field of our manifest, a field of `Message`, and an adapter's id."""

ANYONES = {"project_id", "displayName", "isError", "PowerShell"}
"""Names that any program might choose, and that rules look for in other programs' files."""

MODEL_APIS = "drift/contextecho_drift/models/"
API_FIELDS = re.compile(
    r"\w+_tokens|stop_reason|is_error|tool_use|function_call|agent_message|view_image|web_search|tool_suggest"
    r"|unified_exec"
)
"""The model clients read these from a provider's answer, not from a session."""

_KEY = re.compile(r"<?[A-Za-z][\w-]*>?")
_DISTINCT = re.compile(r"[a-z][A-Z]|\w[_-]\w")


def strings(path: Path) -> Iterator[tuple[int, str]]:
    """A Python file's string constants but for its docstrings; any other file's lines."""
    text = path.read_text("utf-8")
    if path.suffix != ".py":
        yield from enumerate(text.splitlines(), 1)
        return
    nodes = list(ast.walk(ast.parse(text)))
    docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in docstrings:
            yield node.lineno, node.value


def format_keys(root: Path) -> set[str]:
    layout = every_layout()
    keys = {key for part in vars(layout).values() for key in part if isinstance(key, str)}
    for path in (root / ADAPTERS).glob("*.py"):
        if path.name not in ("base.py", "layout.py"):
            keys |= {text for _, text in strings(path) if _KEY.fullmatch(text) and not text.isupper()}
    shared = {text for _, text in strings(root / ADAPTERS / "base.py")} - {"input_image"}  # the kinds of message
    return {
        key for key in keys if _DISTINCT.search(key)
    } - shared - COMMON.vocabulary - OURS_TOO - ANYONES | layout.client_tags


def misplaced(root: Path, keys: set[str]) -> Iterator[str]:
    choices = "|".join(re.escape(key) + r"(?![\w-])" * key[-1].isalnum() for key in keys)
    found = re.compile(rf"(?<![\w-])(?:{choices})")
    for path in sorted(root.glob("*/contextecho_*/**/*")):
        name = path.relative_to(root).as_posix()
        if path.suffix in (".py", ".js", ".txt", ".toml", ".html") and not name.startswith(MAY_KNOW):
            for line, text in strings(path):
                for key in found.findall(text):
                    if not (name.startswith(MODEL_APIS) and API_FIELDS.fullmatch(key)):
                        yield f"{name}:{line}: {key} belongs in an adapter"


if __name__ == "__main__":
    faults = list(misplaced(ROOT, format_keys(ROOT)))
    print("\n".join(faults) or "No format's keys stand outside the adapters.")
    sys.exit(bool(faults))
