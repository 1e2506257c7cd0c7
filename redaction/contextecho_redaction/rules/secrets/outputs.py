"""A secret that a tool prints by itself. Only the call, in an earlier record, says what it is: `cat master.key`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from contextecho_discovery import Message
from contextecho_discovery.agents.touched import paths_and_commands
from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import has
from contextecho_redaction.rules.rows import either
from contextecho_redaction.rules.secrets.names import SlotKind, mentions_a_secret, slot_kind_of
from contextecho_redaction.rules.secrets.stand_ins import is_stand_in
from contextecho_redaction.rules.secrets.values import is_coined, is_passphrase, weigh_by_shape
from contextecho_redaction.text.decoding import as_seen
from contextecho_redaction.text.spans import PLACEHOLDER, STRONG, Span, clue
from contextecho_redaction.values.ids import STAND_IN_PATTERN, is_commit_stand_in
from contextecho_redaction.values.spellings import forms_of
from contextecho_redaction.words.lexicon import looks_random

_LONGEST = 2000
"""Of a call or an output. A longer one is a script or a report."""

_LINE_START = either(r"^(?: *\d{1,4}(?:\t|→|\| ))?", r'"output": ?"|\\n|<stdout>')
"""After a line number, or in a client's wrapper. `GUTTER` would also take the `-` or `12-` that begins a secret."""

_LINE_END = r""" *(?:\r?$|\\[rn]|", ?"|"\}|</)"""
_ALONE = re.compile(rf"""(?m){_LINE_START} *["']?(?P<value>[^\s"'\\<]{{6,512}})(?=["']?{_LINE_END})""")
_NO_VALUE = either(
    r"^[\d.:TZ+-]+$|^v?\d+\.\d+\.\d+",  # a number, a time or a version
    r":$|^[\w.-]+=[^=]|://|^\d+(?:→|\|)",  # a heading, or what other rules read
)
_NAMED = either(
    r"\b(?:echo|printf|Write-\w+)\b[^|;&\n$%]{0,40}(?:%s[^|;&\n$]{0,9})?(?:\$(?:env:|\{)?|%)(?P<name>\w+)",
    r"(?:\{|\b(?:grep|sed|awk)\b[^|;&\n]{0,20}?[ '\"^/])(?P<name>\.?\w[\w.-]*)(?:[=}]|/ ?\{)",
    r"^\$env:(?P<name>\w+)",
    r"(?<![\w$.{%-]|\$env:)(?P<name>\.?\w[\w.-]*+)(?![=:]\S|: |['\"]: |/)",  # not a flag, a folder or one that is set
)
_A_STORE = either(
    r"\b(?:go)?pass (?:show |\w+/)|\bop read |\bkeyring get |\bsecret-tool lookup |\bvault (?:kv get|read) ",
    r"\bsecrets (?:get|versions access) |--with-decryption|/secrets/|\bsops (?:-d|decrypt)\b",
)
_A_KEY = either(
    r"\bopenssl rand\b|/dev/u?random|\brandomBytes\b|\bSecureRandom\b|\burandom\(|\bsecrets\.token_|\bpwgen\b",
    r"\bgen(?:erate)?[_-]?key\b|\bwg genpsk\b|\bkey:generate\b|[\w*]\.key(?![\w.(])",
)
_A_FILES_ENDING = r"\.[a-z]{1,5}$"
_PRINTS_A_HASH = r"\b(?:docker|podman) (?:run|create|build|ps)\b|\b(?:sha\d*|md5)(?:sum)?\b|\bdgst\b|(?i:hash)"


@dataclass
class Printed:
    """Is given messages in their order: those of a session, or of a chunk, whose result is then merged."""

    secrets: dict[Span, None] = field(default_factory=dict)
    _calls: dict[str, tuple[str, str]] = field(default_factory=dict)  # that await their output: the tool and its input
    _outputs: dict[str, tuple[int, list[str]]] = field(default_factory=dict)  # whose call came before the chunk

    def read(self, message: Message) -> list[Span]:
        """Gives the secrets in this message."""
        if message.kind == "tool_call":
            self._calls[message.call_id] = _call(message)
        elif message.kind == "tool_result" and message.call_id in self._calls:
            return self._answer(message.call_id, _alone_on_a_line(message.text))
        elif message.kind == "tool_result":
            self._outputs.setdefault(message.call_id, (message.line, _alone_on_a_line(message.text)))
        return []

    def merge(self, later: Printed) -> list[int]:
        """Gives the line in `later` of each secret that was asked for before it."""
        lines = [line for call_id, (line, values) in later._outputs.items() for _ in self._answer(call_id, values)]
        self.secrets |= later.secrets
        self._calls |= later._calls
        return lines

    def _answer(self, call_id: str, values: list[str]) -> list[Span]:
        call = self._calls.pop(call_id, None)
        found = list(_secrets(_asked(*call), values)) if call and values else []
        self.secrets |= dict.fromkeys(found)
        return found


def _call(message: Message) -> tuple[str, str]:
    return message.name, message.text if len(message.text) <= _LONGEST else ""


def _asked(tool: str, tool_input: str) -> str:
    """A placeholder such as `<SECRET_1>` asks for nothing."""
    return PLACEHOLDER.sub("x", "\n".join([tool.rpartition("__")[2], *paths_and_commands(tool_input)]))


def _alone_on_a_line(output: str) -> list[str]:
    """With the placeholders among them: a listing is still one when all but one of its values are removed."""
    if len(output) > _LONGEST:
        return []
    values = [value for value in _ALONE.findall(as_seen(output)) if not has(_NO_VALUE, value)]
    return values and values + PLACEHOLDER.findall(output)


def _secrets(asked: str, values: list[str]) -> Iterator[Span]:
    if (promise := _promise_of(asked)) is None:
        return
    for value in values:
        if _is_harmless(value) or _is_a_hash(value, asked):
            continue
        if _is_generated(value) or (promise is SlotKind.PASSWORD and _is_chosen(value, among_others=len(values) > 1)):
            yield clue(Kind.CREDENTIAL, value, why="printed by a command that asks for a secret")


def _is_harmless(value: str) -> bool:
    """A dummy, what redaction wrote, or what it would not search for, such as a row of programmers' words."""
    ours = has(STAND_IN_PATTERN, value) or is_commit_stand_in(value)
    return ours or is_stand_in(value) or not any(forms_of(Kind.CREDENTIAL, value))


def _is_a_hash(value: str, command: str) -> bool:
    a_commit = len(value) in (12, 40) and has(r"\bgit (?!config)", command)
    return has(r"^(?:sha256:)?[0-9a-f]+$", value) and (a_commit or has(_PRINTS_A_HASH, command))


def _is_generated(value: str) -> bool:
    return looks_random(value, 12) and not has(_A_FILES_ENDING, value) and has(r"\d|[a-z][A-Z]", value)


def _is_chosen(value: str, *, among_others: bool) -> bool:
    """In a listing, or if it holds the word that was searched for, a word with a number proves nothing."""
    if "/" in value or has(_A_FILES_ENDING, value):
        return False
    if among_others or mentions_a_secret(value):
        return is_coined(value)
    return is_passphrase(value) or weigh_by_shape(value, SlotKind.PASSWORD) is STRONG


def _promise_of(command: str) -> SlotKind | None:
    names = (match["name"].removesuffix(".txt") for match in compiled(_NAMED).finditer(command))
    promises = {slot_kind_of(name) for name in names if name != "auth"}
    if SlotKind.PASSWORD in promises or has(_A_STORE, command):
        return SlotKind.PASSWORD
    return SlotKind.TOKEN if SlotKind.TOKEN in promises or has(_A_KEY, command) else None
