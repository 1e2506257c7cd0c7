"""Gemini CLI, in its older single document and its present log."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from contextecho_discovery.agents.allow_list import NAME, NEEDED_WORD, NUMBER, WORD, Fixed, Needed, built_up, each
from contextecho_discovery.agents.base import (
    Adapter,
    Facts,
    Message,
    count,
    mapping,
    string,
)
from contextecho_discovery.agents.documents import Unfolded, first_record
from contextecho_discovery.agents.gemini_cli_messages import (
    CLIENT_TAGS,
    READ_AS,
    SECTIONS,
    UNDONE,
    WORDING,
    is_header,
    is_message,
    messages_in,
    typed_by_the_user,
)
from contextecho_discovery.agents.gemini_cli_storage import with_notes, without_twins
from contextecho_discovery.agents.home import Home
from contextecho_discovery.agents.layout import COMMON, Layout, Opaque, Title, words
from contextecho_discovery.agents.sections import markers_of
from contextecho_schemas import Record

_CLUE = b'"projectHash"'
_CHANGES = ("$set", "$patch", "$rewindTo")
_WRAPPING = re.compile(r"\A(?:<untrusted_context>\n)?(?:Output: )?|\n</untrusted_context>\Z")

_TOOLS = words(
    """activate_skill ask_user browser_agent cli_help codebase_investigator complete_task delegate_to_agent
    enter_plan_mode exit_plan_mode generalist get_internal_docs glob google_web_search grep_search invoke_agent
    list_background_processes list_directory list_mcp_resources read_background_output read_file read_many_files
    read_mcp_resource replace run_shell_command save_memory search_file_content take_snapshot tracker_add_dependency
    tracker_create_task tracker_get_task tracker_list_tasks tracker_update_task tracker_visualize update_topic web_fetch
    write_file write_todos"""
)
_KEYS = Layout(
    vocabulary=_TOOLS
    | words(
        """$patch $rewindTo $set answers args cached cancelled context copy directories displayContent displayName
        error executing functionCall functionResponse gemini header info inlineData lastUpdated main messages mimeType
        orderIds projectHash promptsUndone readAs removeIds renderOutputAsMarkdown response result resultDisplay
        scheduled sessionId startTime subagent subject success thought thoughtSignature thoughts tokens tool toolCalls
        total updates warning"""
    ),
    structure=words("readAs"),
    tool_data=words("args response resultDisplay"),
    times=words("startTime lastUpdated"),
    ids=words("sessionId projectHash $rewindTo"),
    quoted_ids=words("sessionId projectHash"),
    copies=words("resultDisplay displayContent description"),
    opaque=frozenset({Opaque("thoughtSignature", "SIGNATURE")}),
    titles=frozenset({Title("summary")}),
    client_tags=frozenset(CLIENT_TAGS),
    markers=markers_of(SECTIONS),
)
LAYOUT = COMMON | WORDING.layout | _KEYS

_PARTS = [{"thought": NUMBER, "inlineData": {"mimeType": Fixed("image")}}]
_CALL = each("id status timestamp") | {
    "name": Needed(NAME, ""),
    "result": Needed([{"functionResponse": {"id": WORD, "name": NAME}}], ""),
}
_MESSAGE = each("type readAs") | {
    **each("id timestamp", NEEDED_WORD),
    "model": NAME,
    "content": _PARTS,
    "tokens": each("input output cached thoughts tool total", NUMBER),
    "toolCalls": [_CALL],
}
_HEADER = each("sessionId projectHash", NEEDED_WORD) | each("startTime kind readAs")


class GeminiCli(Adapter):
    id = "gemini-cli"
    name = manifest_name = "Gemini CLI"
    source_format = "gemini-cli-jsonl"
    layout = LAYOUT
    home = Home(
        other_files=tuple(
            f"tmp/*/{name}"
            for name in ("logs.json", "shell_history", "checkpoint*", "tool-outputs", "plans", "*/plans", "chats")
        ),
        sign_ins=("google_accounts.json*", ".env", "settings.json*"),
        names=(".gemini",),
        marks=("tmp/*/chats/session-*",),
        sign_ins_anywhere=("oauth_creds.json*", "gemini-credentials.json*", "*-oauth-tokens*.json*"),
    )

    def homes(self) -> list[Path]:
        own = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).expanduser() / ".gemini"
        sandbox = Path.home() / ".cache" / ".gemini"
        return [own, *filter(os.path.isdir, [sandbox])]

    def roots(self) -> list[Path]:
        return [home / "tmp" for home in self.homes()]

    def files(self, root: Path) -> Iterator[Path]:
        for pattern in ("*/chats/session-*.json*", "*/chats/*/*.json*"):
            yield from without_twins(root.glob(pattern))

    def is_superseded(self, file: Path) -> bool:
        return file.match("session*.json") and not any(without_twins([file]))

    def load(self, path: Path) -> Iterable[Record] | None:
        file = Unfolded(path, _CLUE)
        is_ours = is_header(file.header) or (file.is_document and is_message(file.sample))
        return with_notes(path, file) if is_ours and READ_AS not in file.header else None

    def subagents(self, path: Path) -> list[Path]:
        session = string(first_record(path, _CLUE).get("sessionId"))
        chats = path.parent.parent if path.absolute().parent.parent.name == "chats" else path.parent
        return sorted(without_twins((chats / session).glob("*.json*"))) if re.fullmatch(r"[\w-]+", session) else []

    def wrote(self, record: Record) -> bool:
        return is_message(record) or is_header(record) or any(key in record for key in _CHANGES)

    def facts(self, record: Record) -> Facts:
        about = record if is_header(record) else mapping(record.get("$set"))
        said = is_message(record) and record.get(READ_AS) != "copy"
        return Facts(
            cwd=string(about.get("cwd")),
            model=string(record.get("model")) if said else "",
            title=string(about.get("summary")),
            subagent=record.get("kind") == "subagent" if is_header(record) else None,
            id=string(record.get("id")),
            rolled_back=count(record.get(UNDONE)),
            context_tokens=count(mapping(record.get("tokens")).get("input")) if said else 0,
        )

    def identity(self, record: Record) -> str:
        """One run of the client can begin several chats under one id."""
        return f"{record['sessionId']} {record.get('startTime')}" if is_header(record) else super().identity(record)

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        return messages_in(record, line)

    def typed(self, record: Record) -> Iterator[str]:
        """Also what survives only in a replaced history."""
        yield from typed_by_the_user(record)
        if record.get("type") == "gemini":
            yield from super().typed(record)

    def output(self, result: str) -> str:
        return _WRAPPING.sub("", result)

    def narrowed(self, record: Record, messages: Sequence[Message]) -> Record | None:
        if is_header(record):
            return built_up(record, _HEADER, ())
        if UNDONE in record:
            return built_up(record, {"$rewindTo": WORD, UNDONE: NUMBER}, ())
        if not messages:
            return None
        if "$set" in record:
            return built_up(record, {"$set": {"messages": [_MESSAGE]}}, messages)
        return {"content": ""} | built_up(record, _MESSAGE, messages)

    def label(self, record: Record) -> str:
        return next((key for key in _CHANGES if key in record), string(record.get(READ_AS) or record.get("type")))
