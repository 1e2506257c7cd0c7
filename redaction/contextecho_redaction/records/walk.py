"""Visits every string and key of a record, and JSON inside strings. Every pass and the editor use it."""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cache, lru_cache, partial
from typing import Any

import orjson

from contextecho_discovery import Layout
from contextecho_discovery.agents import every_layout
from contextecho_redaction.records.markers import joined_again, split_at_markers
from contextecho_redaction.rules.fields.labels import (
    depends_on_its_object,
    label_of,
    label_of_a_number,
    labels_of_cells,
)
from contextecho_redaction.text.spans import PLACEHOLDER
from contextecho_redaction.values.ids import UUID


class Visitor(ABC):
    """Walks records. Each method returns what should stand in the record."""

    strips = True
    """Whether opaque values and the donor's profile are taken out. If not, they are visited as text."""

    def __init__(self, layout: Layout, names_a_value: Callable[[str], bool]) -> None:
        self.layout = layout | every_layout().removing()
        self.roles = _roles(self.layout)
        self.names_a_value = names_a_value
        """Whether any rule cares what stands under a key. Only such keys are passed on as labels."""
        self.clean: set[str] = set()
        """Texts that need no second visit. Most text is stored several times."""
        self.keys: dict[str, _Key] = {}
        self.in_json = False
        """Whether the text at hand is a value of JSON inside a string."""
        self.saw_huge_number = False
        """One that a fast parser may have rounded."""

    @abstractmethod
    def text(self, text: str, label: str) -> str:
        """`label` is the key that the text stands under, or what else names it; empty if that tells nothing."""

    @abstractmethod
    def identifier(self, value: str, key: str) -> str: ...

    @abstractmethod
    def opaque(self, note: str) -> None:
        """Something unreadable is being replaced by `note`."""

    def json_text(self, text: str) -> None:  # noqa: B027 - most visitors need only its values
        """A string that is JSON, before its keys and values are visited."""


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


@cache
def _roles(layout: Layout) -> dict[str, Role]:
    keys = {
        Role.TEXT: layout.texts,
        Role.DATA: layout.tool_data,
        Role.SHAPE: layout.structure | layout.labels,
        Role.TIME: layout.times,
        Role.LINK: layout.ids,
        Role.OPAQUE: {opaque.key for opaque in layout.opaque},
        Role.PROFILE: layout.profile,
    }
    return {key: role for role, several in keys.items() for key in several}


_ID_KEY = re.compile(r"(?:^|_)(?:id|uuid|hash|digest)s?$|[a-z](?:Id|ID|Uuid|UUID|Hash|Digest)s?$")
_is_an_id = lru_cache(maxsize=64)(re.compile(r"(?=[^0-9]*[0-9])[a-zA-Z0-9_@:|-]{7,200}").fullmatch)  # most recur soon
_ID_ANYWHERE = re.compile(rf"(?:[a-z]{{2,10}}_)?{UUID}|[0-9a-f]{{32,64}}")
_TIME = re.compile(r"[0-9-]{10}T[0-9:.]{8,18}Z")
_MODEL = re.compile(r"(?:claude|gpt|o\d|codex)(?:-(?:[a-z]{1,7}|[\d.]{1,8}o?)){0,5}")
_JSON_TOKEN = re.compile(
    r'"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|[{}]|(?<=[:\s])(?:\d{4,19}|-?\d{1,3}\.\d{5,})(?=\s*[,}])', re.DOTALL
)
_ROWS = re.compile(r"\[\s*\[")
_HUGE = 9e18
_MAY_BE_RANDOM = re.compile(r"(?=.*[A-Za-z0-9]{14})[\w.+/=~-]+")  # any key may show whether it is a secret
_NO_OBJECT: dict[str, Any] = {}
_TOKEN_COUNTS, _MOST_TOKENS = ("_tokens", "Tokens"), 10**10  # every reply has several, and no rule takes one
_NAME, _VALUE = ("name", "Name", "key", "Key"), ("value", "Value")
"""Endings of the keys in a pair such as {"ParameterKey": "DBPassword", "ParameterValue": …}."""


_TEXT, _DATA, _SHAPE, _TIMESTAMP, _ID_ROLE, _LINK = Role.TEXT, Role.DATA, Role.SHAPE, Role.TIME, Role.ID, Role.LINK

_Key = tuple[Role, bool, bool]
"""A key's role; whether it is surely not private itself; and whether its strings mean the same under any key."""


@lru_cache(maxsize=1024)
def is_id_key(key: str) -> bool:
    return _ID_KEY.search(key[-12:]) is not None


def _examine(key: str, visitor: Visitor) -> _Key:
    role = visitor.roles.get(key) or (Role.ID if is_id_key(key) else Role.PLAIN)
    neutral = role in (_TEXT, _DATA) or (
        role in (Role.PLAIN, _SHAPE)
        and not depends_on_its_object(key[:80])
        and not key.endswith(_VALUE)
        and not visitor.names_a_value(key[:80])
    )
    facts = visitor.keys[key] = (role, key in visitor.layout.vocabulary, neutral)
    return facts


def walk(
    node: dict[str, Any], visitor: Visitor, parent: str = "", in_data: bool = False, holder: dict[str, Any] = _NO_OBJECT
) -> dict[str, Any]:
    """Changes `node` in place; returns a new object only if a key had to change. This is the hottest loop there is."""
    renamed: dict[str, str] = {}
    keys, clean, vocabulary = visitor.keys, visitor.clean, visitor.layout.vocabulary
    for key, value in node.items():
        role, is_structure, neutral = keys.get(key) or _examine(key, visitor)
        if not is_structure and key not in clean and (new_key := visit_text(key, "", visitor)) != key:
            renamed[key] = new_key
        kind = type(value)
        if kind is str:
            if not value or (role is _SHAPE and value in vocabulary) or (neutral and value in clean):
                continue
            if (new := _string(value, key, role, node, parent, holder, in_data, visitor)) is not value:
                node[key] = new
        elif kind is dict:
            hidden = key in visitor.layout.emptied and not in_data and visitor.strips
            node[key] = {} if hidden else walk(value, visitor, key, in_data or role is _DATA, node)
        elif kind is list:
            _items(value, key, role, parent, in_data or role is _DATA, visitor)
        elif kind is float and abs(value) > _HUGE:
            visitor.saw_huge_number = True
        elif not neutral and (
            kind is float
            or (kind is int and value > 999 and not (value < _MOST_TOKENS and key.endswith(_TOKEN_COUNTS)))
        ):
            label = label_of_a_number(key[:80], digits := str(value), parent, node)
            if label and (visitor.names_a_value(label) or (in_data and role is _ID_ROLE)):
                new = visitor.text(digits, label)
                node[key] = value if new == digits else new
    return _rekeyed(node, renamed) if renamed else node


def _items(items: list[Any], key: str, role: Role, parent: str, in_data: bool, visitor: Visitor) -> None:
    previous = ""
    for index, item in enumerate(items):
        kind = type(item)
        if kind is str:
            flag = previous if previous.startswith("--") and len(previous) < 40 else ""
            items[index] = (
                visit_text(item, flag, visitor)
                if flag
                else _string(item, key, role, _NO_OBJECT, parent, _NO_OBJECT, in_data, visitor)
            )
            previous = item
        elif kind is dict:
            items[index] = walk(item, visitor, key, in_data)
        elif kind is list:
            _items(item, key, role, parent, in_data, visitor)
        elif kind is float and abs(item) > _HUGE:
            visitor.saw_huge_number = True


def _string(
    value: str,
    key: str,
    role: Role,
    node: dict[str, Any],
    parent: str,
    holder: dict[str, Any],
    in_data: bool,
    visitor: Visitor,
) -> str:
    if role is _TEXT or role is _DATA:
        return visit_text(value, "", visitor)
    if role is _LINK or (role is _ID_ROLE and not in_data):
        if _is_an_id(value) or (role is _LINK and len(value) >= 7 and value.isalnum()):
            return visitor.identifier(value, key)
    elif role is _TIMESTAMP:
        if _TIME.fullmatch(value):
            return value
    elif role is _SHAPE and (value in visitor.layout.vocabulary or (key == "model" and _MODEL.fullmatch(value))):
        return value
    elif (role is Role.OPAQUE or role is Role.PROFILE) and (note := _note_for(key, node, in_data, visitor)):
        if role is Role.OPAQUE and not PLACEHOLDER.fullmatch(value):
            visitor.opaque(note)
        return note
    elif not in_data and len(value) >= 32 and _ID_ANYWHERE.fullmatch(value):
        return visitor.identifier(value, key)
    if key.endswith(_VALUE):
        name = next((node[other] for other in node if other.endswith(_NAME)), None)
        key = name if type(name) is str and visitor.names_a_value(name[:80]) else key
    return visit_text(value, label_of(key[:80], value, parent, node, holder), visitor)


def _note_for(key: str, node: dict[str, Any], in_data: bool, visitor: Visitor) -> str:
    if not visitor.strips:
        return ""
    if key in visitor.layout.profile:
        return "" if in_data else "<SETTING_REMOVED>"
    kind = node.get("type")
    what = next((one.what for one in visitor.layout.opaque if one.key == key and one.within in ("", kind)), "")
    if what == "FILE" and "image" in f"{kind} {node.get('media_type')}":
        what = "IMAGE"
    return what and f"<{what}_REMOVED>"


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
    if text[:1] in ("{", "[") and text.rstrip()[-1] in "}]" and '"' in text and (tree := _parsed(text)):
        visitor.json_text(text)
        outer, visitor.in_json = visitor.in_json, True
        text, visitor.in_json = _inside_json(text, tree, visitor), outer
        return text
    if parts := split_at_markers(text, visitor.layout):
        return joined_again(parts, partial(visit_text, label=label, visitor=visitor))
    tells = label and (
        visitor.names_a_value(label)
        or (20 <= len(text) < 256 and _MAY_BE_RANDOM.fullmatch(text))
        or (label.endswith(("version", "Version")) and text.count(".") == 3)  # which looks like an address
    )
    return visitor.text(text, label if tells else "")


def _parsed(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return None


def _objects(tree: Any) -> Iterator[dict[str, Any]]:
    """In the order in which they open."""
    waiting = [tree]
    while waiting:
        if type(item := waiting.pop()) is dict:
            yield item
            waiting += reversed(item.values())
        elif type(item) is list:
            waiting += reversed(item)


def _inside_json(text: str, tree: Any, visitor: Visitor) -> str:
    """Only the literals that change are written again, so the JSON stays valid and keeps its layout."""
    pieces: list[str] = []
    opened = [("", _NO_OBJECT)] * 2  # each object, with the key that it stands under
    objects = _objects(tree)
    tables = _objects({"": tree}) if _ROWS.search(text) else ()
    cells = {cell: label for table in tables for cell, label in labels_of_cells(table).items()}
    key = named = flag = ""
    position = 0
    for token in _JSON_TOKEN.finditer(text):
        literal, end = token[0], token.end()
        if literal == "{":
            opened.append((key, next(objects, _NO_OBJECT)))
            continue
        if literal == "}":
            key, named = opened.pop()[0], ""
            continue
        if token[1]:
            end = token.start(1)
            literal = text[token.start() : end]
        if literal[0] != '"':
            value, label = literal, label_of_a_number(key, literal, *opened[-1])
            if not visitor.names_a_value(label) and not is_id_key(label):
                continue
        else:
            value = orjson.loads(literal) if "\\" in literal else literal[1:-1]
            told = flag or (named if key.endswith(_VALUE) else "") or cells.get(value)
            label = "" if token[1] else told or label_of(key, value, *opened[-1], opened[-2][1])
        is_structure = token[1] and value in visitor.layout.vocabulary
        new = visit_text(value, label, visitor) if value and not is_structure else value
        if token[1]:
            key, flag = value[:80], ""
        else:
            named = value[:80] if key.endswith(_NAME) and visitor.names_a_value(value[:80]) else named
            flag = value if value.startswith("--") and len(value) < 40 else ""
        if new != value:
            pieces += [text[position : token.start()], json.dumps(new, ensure_ascii=False)]
            position = end
    return "".join([*pieces, text[position:]]) if pieces else text


def all_text(value: Any) -> str:
    """Every key, string and whole number, with something between them that no term matches across."""
    texts, waiting = [], [value]
    while waiting:
        kind = type(item := waiting.pop())
        if kind is dict:
            texts += item
            waiting += item.values()
        elif kind is list:
            waiting += item
        elif kind is str or kind is int:
            texts.append(str(item))
    return "\n\x1e\n".join(texts)
