"""A narrowed record in the scope `prose`. Each message's text is replaced where it lies, so the format stays."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from contextecho_discovery import Adapter, Message
from contextecho_discovery.agents.base import value_at
from contextecho_discovery.agents.layout import tag_length
from contextecho_discovery.agents.results import result_note
from contextecho_discovery.agents.touched import commands_in, files_named
from contextecho_redaction.drops.copies import MESSAGE_GONE, RESULT_GONE
from contextecho_redaction.kinds import Kind
from contextecho_redaction.prose.sentences import Sentences
from contextecho_redaction.prose.stand_ins import StandIns
from contextecho_redaction.records.walk import is_id_key
from contextecho_redaction.values.ids import is_replaced
from contextecho_redaction.words.lexicon import is_common, word_list
from contextecho_schemas import Record
from contextecho_schemas.text import counted

_FILES_NAMED = 5
_BEFORE_THE_PROGRAM = re.compile(
    r"""(?:\s*(?:\w+=\S*|sudo|time|env|timeout \S+|\S*\b(?:ba|z)?sh -l?c|cd \S+ *(?:&&|;|\n)|#.*\n|[("'!]))*\s*"""
)
_TAG = re.compile(r"(</?[a-z_-]{3,30}>)")


def to_learn_from(records: Iterable[Record], agent: Adapter) -> tuple[set[str], set[str]]:
    """The files that the calls name, and the talk."""
    files, talk = set[str](), set[str]()
    for record in records:
        for message in agent.messages(record, 0):
            if message.kind == "tool_call":
                files.update(files_named(message.text))
            elif message.kind in ("prompt", "reply", "summary"):
                talk.add(message.text)
    return files, talk


class ProseRecords:
    """Is shown all of a session with `learn`, and then given each record in order."""

    def __init__(self, agent: Adapter, stand_ins: StandIns) -> None:
        self._agent, self._stand_ins, self._sentences = agent, stand_ins, Sentences(stand_ins)

    def learn(self, files: Iterable[str], talk: Iterable[str]) -> None:
        self._sentences.learn(files)
        for text in talk:
            self._sentences.learn_from_talk(text)

    def change(self, record: Record) -> None:
        messages = list(self._agent.messages(record, 0))
        typed = {message.call_id: message for message in messages if message.typed and message.call_id}
        results = {message.call_id for message in messages if message.kind == "tool_result"}
        for message in messages:
            _put(record, message, None)
        self._without_names(record, self._agent.facts(record).model)
        for message in messages:
            if message.kind == "tool_result":
                said = (
                    self._sentences.masked(typed[message.call_id].text, typed=True) if message.call_id in typed else ""
                )
                gone = message.text.strip() == RESULT_GONE
                _put(record, message, RESULT_GONE if gone else result_note(message, said))
            elif message.kind == "tool_call":
                _put(record, message, self._call(message))
            elif not (message.typed and message.call_id in results):
                _put(record, message, self._said(message))

    def _call(self, call: Message) -> Record:
        if len(call.text) < 50 and MESSAGE_GONE in call.text:
            return {"removed": MESSAGE_GONE}
        files = [self._stand_ins.of_path(name) for name in files_named(call.text)[:_FILES_NAMED]]
        program = next(filter(None, map(_program, commands_in(call.text))), "")
        given = {"command": program, "file_path": ", ".join(dict.fromkeys(files))}
        return {key: value for key, value in given.items() if value} | {"input": _size(call.text)}

    def _said(self, message: Message) -> str:
        """The client's tags stay, as turns are counted by them."""
        text = message.text
        if message.kind != "context" or not message.typed:
            return self._sentences.masked(text, typed=message.kind == "prompt")
        tag = text.lstrip()[: tag_length(text.lstrip(), self._agent.layout.client_tags)]
        rest = text.lstrip()[len(tag) :]
        if message.name == "shell":
            command = next(iter(commands_in(_TAG.sub("", rest).replace("```sh", "").strip())), "")
            closing = tag.replace("<", "</") if _TAG.fullmatch(tag) else ""
            return f"{tag}{' ' * (bool(tag) and not closing)}{_program(command)} {_size(text)}{closing}"
        parts = _TAG.split(rest) if tag.startswith("<") else [rest]
        return tag + "".join(
            part
            if number % 2 and all(map(is_common, re.findall("[a-z]+", part)))
            else self._sentences.masked(part, typed=True)
            for number, part in enumerate(parts)
        )

    def _without_names(self, node: Any, model: str) -> None:
        """Of tools that are not the agent's own, and ids that redaction did not know for such, which may hold one."""
        layout = self._agent.layout
        for item in node if isinstance(node, list) else node.values():
            if isinstance(item, dict | list):
                self._without_names(item, model)
        for key, value in node.items() if isinstance(node, dict) else ():
            if not isinstance(value, str) or value in (model, model.rpartition("/")[2]) or value in layout.vocabulary:
                continue
            if key in layout.labels:
                node[key] = self._stand_ins.of(Kind.TOOL, value).strip("<>")
            elif (is_id_key(key) or key in layout.ids) and key not in layout.structure and not is_replaced(value):
                node[key] = self._stand_ins.of_id(value)


def _size(given: str) -> str:
    return f"<INPUT: {counted(len(given), 'character')}>"


def _program(command: str) -> str:
    lead = _BEFORE_THE_PROGRAM.match(command, 0, 2000)
    name = re.split(r"""[\s;|&"')]""", command[lead.end() if lead else 0 :][:300])[0].rpartition("/")[2]
    return name if name.lower().removesuffix(".exe") in word_list("programs") else ""


def _put(record: Record, message: Message, new: str | Record | None) -> None:
    """The first of its places gets all of it. With None, only what is structured is emptied."""
    for at in message.at:
        holder, old = value_at(record, at[:-1]), value_at(record, at)
        if old is None or not isinstance(holder, dict | list):
            continue
        place: Any = at[-1]
        if new is None:
            holder[place] = old if isinstance(old, str) else type(old)()
            continue
        if isinstance(new, dict):
            holder[place] = json.dumps(new) if isinstance(old, str) else new
        else:
            holder[place] = [{"type": "text", "text": new}] if isinstance(old, list) else new
        new = "" if isinstance(new, str) else {}
