"""Visits every string and key of a record, and JSON inside strings. Learning, rewriting and the audit all use it."""

from __future__ import annotations

import json
import re
from enum import Enum, auto
from functools import lru_cache
from typing import Any, Protocol

import orjson

from contextecho_redaction.ids import UUID
from contextecho_redaction.lexicon import word_list
from contextecho_redaction.spans import PLACEHOLDER


class Visitor(Protocol):
    """Each method returns what should stand in the record."""

    def text(self, text: str, label: str) -> str:
        """`label` is the key that the text stands under, or what else names it."""

    def identifier(self, value: str, key: str) -> str: ...

    def opaque(self, note: str) -> None:
        """Something unreadable is being replaced by `note`."""

    def names_a_value(self, label: str) -> bool:
        """Whether a number under this label is worth reading as text."""


class Role(Enum):
    PLAIN = auto()
    TEXT = auto()  # words from a person, a model or a tool
    DATA = auto()  # a tool's own structure: its `id` is the user's, not the vendor's
    SHAPE = auto()
    TIME = auto()
    ID = auto()
    LINK = auto()  # an id of the client's, also inside a tool's structure
    OPAQUE = auto()
    PROFILE = auto()  # says something of the donor's account or machine, and nothing of the conversation


_ROLES = {
    Role.TEXT: "text content message output stdout stderr thinking summary command cmd prompt lastPrompt lines",
    Role.DATA: "input toolUseResult arguments",
    Role.SHAPE: "type subtype role model name kind record_type status stop_reason userType version cli_version",
    Role.TIME: "timestamp",
    Role.LINK: "sessionId session_id agentId tool_use_id call_id thread_id creator_user_id creator_account_id "
    "ownerAccountUuid organizationUuid accountUuid commit_hash backupFileName",
    Role.OPAQUE: "signature encrypted_content base64 data",
    Role.PROFILE: "rate_limits timezone osVersion credential_org organizationName",
}
_ROLE_OF = {key: role for role, keys in _ROLES.items() for key in keys.split()}
_ID_KEY = re.compile(r"(?:^|_)(?:id|uuid|hash|digest)s?$|[a-z](?:Id|ID|Uuid|UUID|Hash|Digest)s?$")
_ID = re.compile(r"(?=.*\d)[\w@-]{7,200}", re.ASCII)
_ID_ANYWHERE = re.compile(rf"(?:[a-z]{{2,10}}_)?{UUID}|[0-9a-f]{{32,64}}")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]{8,18}Z")
_MODEL = re.compile(r"(?:claude|gpt|o\d|codex)(?:-(?:[a-z]{1,7}|[\d.]{1,8}o?)){0,5}")
_JSON_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|[{}\[\]]|(?<=[:\s])\d{4,19}(?=\s*[,}])', re.DOTALL)
_WEAK_LABELS = ("name", "login", "id", "number")


@lru_cache(maxsize=4096)
def _role(key: str) -> tuple[Role, bool]:
    """A key's role, and whether it is the client's own vocabulary, which no term may change."""
    role = _ROLE_OF.get(key) or (Role.ID if _ID_KEY.search(key) else Role.PLAIN)
    return role, key in word_list("structure")


def walk(node: dict[str, Any], visitor: Visitor, parent: str = "", in_data: bool = False) -> dict[str, Any]:
    """Changes `node` in place; returns a new object only if a key had to change."""
    renamed: dict[str, str] = {}
    for key, value in node.items():
        role, is_structure = _role(key) if len(key) < 60 else (Role.PLAIN, False)
        if not is_structure and (new_key := visit_text(key, "", visitor)) != key:
            renamed[key] = new_key
        kind = type(value)
        if kind is str:
            if value and (new := _string(value, key, role, node, parent, in_data, visitor)) is not value:
                node[key] = new
        elif kind is dict:
            if role is Role.PROFILE and not in_data:
                node[key] = {}
            else:
                node[key] = walk(value, visitor, key, in_data or role is Role.DATA)
        elif kind is list:
            _items(value, key, role, in_data or role is Role.DATA, visitor)
        elif kind is int and value > 999 and not is_structure and visitor.names_a_value(key):
            if (new := visitor.text(digits := str(value), key)) != digits:
                node[key] = new
    return _rekeyed(node, renamed) if renamed else node


def _items(items: list[Any], key: str, role: Role, in_data: bool, visitor: Visitor) -> None:
    previous = ""
    for index, item in enumerate(items):
        kind = type(item)
        if kind is str:
            flag = previous if previous.startswith("--") and len(previous) < 40 else ""
            items[index] = visit_text(item, flag, visitor) if flag else _string(item, key, role, {}, "", in_data, visitor)
            previous = item
        elif kind is dict:
            items[index] = walk(item, visitor, key, in_data)
        elif kind is list:
            _items(item, key, role, in_data, visitor)


def _string(value: str, key: str, role: Role, node: dict[str, Any], parent: str, in_data: bool, visitor: Visitor) -> str:
    if role is Role.TEXT or role is Role.DATA:
        return visit_text(value, "", visitor)
    if role is Role.SHAPE and (value in word_list("structure") or (key == "model" and _MODEL.fullmatch(value))):
        return value
    if role is Role.TIME and _TIME.fullmatch(value):
        return value
    if role is Role.LINK and (_ID.fullmatch(value) or (len(value) >= 7 and value.isalnum())):
        return visitor.identifier(value, key)
    if note := (role is Role.OPAQUE or role is Role.PROFILE) and _note_for(key, node, in_data):
        if PLACEHOLDER.fullmatch(value):
            return value
        if role is Role.OPAQUE:
            visitor.opaque(note)
        return note
    if not in_data and (_ID if role is Role.ID else _ID_ANYWHERE).fullmatch(value):
        return visitor.identifier(value, key)
    if key == "value":
        name = node.get("name") or node.get("key")
        key = name if type(name) is str and len(name) < 80 else key
    return visit_text(value, f"{parent}.{key}" if key in _WEAK_LABELS and len(parent) < 60 else key[:80], visitor)


def _note_for(key: str, node: dict[str, Any], in_data: bool) -> str:
    kind = node.get("type")
    if key == "base64" or (key == "data" and kind in ("base64", "image", "audio")):
        return "<IMAGE_REMOVED>" if "image" in f"{kind} {node.get('media_type')}" else "<FILE_REMOVED>"
    if key == "data":
        return "<ENCRYPTED_REMOVED>" if kind == "redacted_thinking" else ""
    if key == "signature":
        return "<SIGNATURE_REMOVED>" if kind == "thinking" else ""
    if key == "encrypted_content":
        return "<ENCRYPTED_REMOVED>"
    return "" if in_data else "<SETTING_REMOVED>"


def _rekeyed(node: dict[str, Any], renamed: dict[str, str]) -> dict[str, Any]:
    """Two keys that become the same must not become one."""
    result: dict[str, Any] = {}
    repeats: dict[str, int] = {}
    for key, value in node.items():
        name = base = renamed.get(key, key)
        while name in result or (name != key and name in node):
            repeats[base] = repeats.get(base, 1) + 1
            name = f"{base} ({repeats[base]})"
        result[name] = value
    return result


def visit_text(text: str, label: str, visitor: Visitor) -> str:
    if text[:1] in ("{", "[") and text.rstrip()[-1] in "}]" and '"' in text and _is_json(text):
        return _inside_json(text, visitor)
    return visitor.text(text, label)


def _is_json(text: str) -> bool:
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError:
        return False
    return True


def _inside_json(text: str, visitor: Visitor) -> str:
    """Only the literals that change are written again, so the JSON stays valid and keeps its layout."""
    pieces: list[str] = []
    parents: list[str] = []
    key = named = flag = ""
    position = 0
    for token in _JSON_TOKEN.finditer(text):
        literal, end = token[0], token.end()
        if literal in "{[":
            parents.append(key)
            continue
        if literal in "}]":
            key, named = parents.pop(), ""
            continue
        if token[1]:
            end = token.start(1)
            literal = text[token.start() : end]
        if literal[0] != '"':
            value, label = literal, key
            if not visitor.names_a_value(key):
                continue
        else:
            value = orjson.loads(literal) if "\\" in literal else literal[1:-1]
            label = flag or (named if key == "value" and named else f"{parents[-1]}.{key}" if key in _WEAK_LABELS else key)
        new = visit_text(value, "" if token[1] else label, visitor) if value else value
        if token[1]:
            key, flag = value[:80], ""
        else:
            named = value[:80] if key.lower() in ("name", "key") else named
            flag = value if value.startswith("--") and len(value) < 40 else ""
        if new != value:
            pieces += [text[position : token.start()], json.dumps(new, ensure_ascii=False)]
            position = end
    return "".join([*pieces, text[position:]]) if pieces else text
