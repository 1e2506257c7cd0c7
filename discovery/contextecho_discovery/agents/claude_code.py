"""Claude Code, 1.0 to 2.1."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from contextecho_discovery.agents.allow_list import FLAG, NAME, NUMBER, built_up, each
from contextecho_discovery.agents.base import (
    Adapter,
    Facts,
    KeyPath,
    Message,
    Piece,
    as_text,
    blocks,
    count,
    joined,
    mapping,
    pieces,
    places_of,
    said,
    string,
    text_in,
)
from contextecho_discovery.agents.documents import first_record
from contextecho_discovery.agents.home import Home
from contextecho_discovery.agents.layout import COMMON, Layout, Memory, Opaque, Title, words
from contextecho_discovery.agents.results import Wording, tool_result
from contextecho_discovery.agents.sections import FROM_A_HOST_APP, Section, cut, markers_of, split_pieces, tagged
from contextecho_schemas import Record

_SHELL, _COMMAND = "<bash-input>", "<command-name>"
_TYPED_TAGS = (_COMMAND, "<command-message>", _SHELL, "[Request interrupted")
_ADDED_TAGS = (
    "<local-command-",
    "<bash-stdout>",
    "<bash-stderr>",
    "<task-notification>",
    "<teammate-message",
    "<system-reminder>",
    "<ide_opened_file>",
    "<ide_selection>",
)
CLIENT_TAGS = (*_TYPED_TAGS, *_ADDED_TAGS)
_HOOKS_AND_REMINDERS = tuple(map(tagged, ("system-reminder", "user-prompt-submit-hook", "session-start-hook")))
_SECTIONS = (
    *_HOOKS_AND_REMINDERS,
    FROM_A_HOST_APP,
    *map(tagged, ("ide_opened_file", "ide_selection", "ide_diagnostics", "local-command-caveat")),
    *(Section(f"<bash-std{stream}>", within=_SHELL) for stream in ("out", "err")),
    *(Section(f"<local-command-std{stream}>", within=_COMMAND) for stream in ("out", "err")),
)
WORDING = Wording(
    sections=_HOOKS_AND_REMINDERS,
    refusals=("The user doesn't want to", "Permission to use ", "Permission for this ", "PreToolUse:"),
    reasons=("To tell you how to proceed, the user said:", "The user provided the following reason for the rejection:"),
    hooks=(" hook error:",),
    lists=("The user wants to clarify these questions.",),
    answers=(
        *("User has answered your questions:", "Your questions have been answered:"),
        *("The user answered:", "The user responded:"),
    ),
    endings=(". You can now continue with", ". Read the answers carefully", "\n\nNote: The user's next message may"),
)
_NOTICES = ("No response requested", "API Error", "Prompt is too long", "Claude AI usage limit", "Invalid API key")
_NEVER_RAN = ("<tool_use_error>Sibling tool call errored", "<tool_use_error>Cancelled")
# Early in 2.0, the reason for a rejection was sometimes stored as the call's error, with no word around it.
_BARE_REASONS = re.compile(r"2\.0\.[0-3]?\d")
_FROM_A_PROGRAM = re.compile(
    r"\A(?:[<{\[/](?![A-Z_]+\d*>)|<TOOL_RESULT|\S+:\s|Exit code)|[\n\t]|…\Z|:\d+:|Error|ERR|Exception|: .*: "
    r"|(?i:no such|not found|cannot be|status code|timed out|exceeds max|does not exist|failed to|unable to|invalid)"
)
_TITLES = {"summary": ("summary", 1), "ai-title": ("aiTitle", 2), "custom-title": ("customTitle", 3)}
_WITHOUT_SESSION_ID = ("system", "attachment", "queue-operation", "file-history-snapshot", "progress", *_TITLES)
_INPUT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_IN_TAGS = re.compile(r"<([a-z-]+)>(.*?)</\1>", re.DOTALL)
_CONTENT = ("message", "content")

_TOOLS = words(
    """Agent Artifact AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree
    ExitPlanMode ExitWorktree Glob Grep KillBash KillShell LS LSP ListMcpResourcesTool Monitor MultiEdit NotebookEdit
    NotebookRead OfferChromeSetup PowerShell Projects ProposeGoal ProposeSkills PushNotification Read
    ReadMcpResourceDirTool ReadMcpResourceTool ReadNotifications RefreshMcpTools RemoteTrigger ReportFindings
    ScheduleWakeup SendMessage ShowOnboardingRolePicker Skill SlashCommand StructuredOutput Task TaskCreate TaskGet
    TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite ToolSearch WebFetch WebSearch
    Workflow Write advisor exit_plan_mode web_fetch web_search"""
)
_KEYS = Layout(
    vocabulary=_TOOLS
    | words(
        """<synthetic> agentId ai-title api-request api-request-blob api-request-shape
        api_error attachment away_summary cache_creation_input_tokens cache_read_input_tokens commandMode
        compactMetadata compact_boundary custom-title end_turn external file-history-snapshot filePath gitBranch human
        interrupted isCompactSummary isImage isMeta isSidechain is_error last-prompt leafUuid logicalParentUuid origin
        parentUuid permission-mode progress prompt promptId queue-operation queued_command redacted_thinking requestId
        server_tool_use service_tier sessionId signature snapshot stop_hook_summary stop_reason stop_sequence subtype
        thinking toolUseResult tool_result tool_use tool_use_id turn_duration userType uuid"""
    ),
    structure=words("subtype stop_reason userType operation commandMode source"),
    texts=words("lastPrompt"),
    tool_data=words("toolUseResult"),
    places=words("gitBranch"),
    ids=words("sessionId session_id agentId tool_use_id ownerAccountUuid organizationUuid accountUuid backupFileName"),
    quoted_ids=words("sessionId session_id agentId organizationUuid ownerAccountUuid"),
    parent_links=words("parentUuid logicalParentUuid leafUuid"),
    call_links=words("tool_use_id toolUseId toolUseID parentToolUseID sourceToolUseID"),
    copies=words("toolUseResult rendered"),
    profile=words("osVersion credential_org organizationName"),
    opaque=frozenset({Opaque("signature", "SIGNATURE", "thinking"), Opaque("data", "ENCRYPTED", "redacted_thinking")}),
    titles=frozenset({Title("content", "away_summary"), *(Title(key, kind) for kind, (key, _) in _TITLES.items())}),
    client_tags=frozenset(CLIENT_TAGS),
    markers=markers_of([*_SECTIONS, tagged("command-args"), tagged("bash-input")]),
)
LAYOUT = COMMON | WORDING.layout | _KEYS

_BLOCKS = [each("type id tool_use_id is_error") | {"name": NAME, "content": [each("type")]}]
_FRAME = each("type subtype uuid parentUuid logicalParentUuid sessionId agentId timestamp version") | {
    **each("isSidechain isCompactSummary", FLAG),
    "compactMetadata": each("trigger") | each("preTokens", NUMBER),
    "attachment": each("type commandMode") | {"prompt": _BLOCKS},
    "message": each("id type role stop_reason")
    | {"model": NAME, "content": _BLOCKS, "usage": each(" ".join((*_INPUT_TOKENS, "output_tokens")), NUMBER)},
}


class ClaudeCode(Adapter):
    id = "claude-code"
    name = manifest_name = "Claude Code"
    source_format = "claude-code-jsonl"
    layout = LAYOUT
    fingerprinted_by_shape = True
    memory = Memory(
        home=("CLAUDE.md", "rules/**/*.md", "projects/*/memory/**/*.md", "agent-memory/**/*.md"),
        project_personal=("CLAUDE.local.md", ".claude/agent-memory*/**/*.md"),
        project_shared=("CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md"),
        folder_settings=(("settings.json", "autoMemoryDirectory"),),
        imports=True,
    )
    home = Home(
        other_files=(
            *("history.jsonl", "paste-cache", "file-history", "shell-snapshots", "session-env"),
            *("projects", "plans", "todos", "tasks", "debug"),
        ),
        sign_ins=("settings.json*", "config.json*", ".config.json*", "ide"),
        names=(".claude", ".config/claude"),
        marks=("projects/*/????????-????-????-????-????????????.jsonl",),
        sign_ins_anywhere=(".claude.json*", ".credentials.json*"),
    )

    def homes(self) -> list[Path]:
        if chosen := os.environ.get("CLAUDE_CONFIG_DIR"):
            return [Path(chosen).expanduser()]
        return [Path.home() / ".claude", Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "claude"]

    def roots(self) -> list[Path]:
        return [home / "projects" for home in self.homes()]

    def files(self, root: Path) -> Iterator[Path]:
        for pattern in ("*/*.jsonl", "*/*/subagents/**/agent-*.jsonl"):
            yield from root.glob(pattern)

    def subagents(self, path: Path) -> list[Path]:
        session = path.name.partition(".")[0]
        beside = (file for file in path.parent.glob("agent-*.jsonl") if not session.startswith("agent-"))  # in 2.0
        older = [file for file in beside if first_record(file, b"sessionId").get("sessionId") == session]
        return sorted([*(path.parent / session).glob("subagents/**/agent-*.jsonl"), *older])

    def wrote(self, record: Record) -> bool:
        kind = string(record.get("type"))
        if kind in ("user", "assistant"):
            return isinstance(mapping(record.get("message")).get("content"), str | list)
        return bool(kind) and ("sessionId" in record or kind in _WITHOUT_SESSION_ID)

    def facts(self, record: Record) -> Facts:
        kind = string(record.get("type"))
        field, rank = _TITLES.get(kind, ("", 0))
        message, attachment = mapping(record.get("message")), mapping(record.get("attachment"))
        model, usage = string(message.get("model")) if kind == "assistant" else "", mapping(message.get("usage"))
        return Facts(
            cwd=string(record.get("cwd")),
            model="" if model == "<synthetic>" else model,
            title=string(record.get(field)),
            title_rank=rank,
            id=string(record.get("uuid")),
            parent=string(record.get("parentUuid")),
            sidechain=bool(record.get("isSidechain")),
            attached=string(attachment.get("filename") or attachment.get("path")),
            branch=string(record.get("gitBranch")),
            remote=string(record.get("prUrl")) if kind == "pr-link" else "",
            context_tokens=sum(map(count, map(usage.get, _INPUT_TOKENS))) if usage else 0,
        )

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        if (kind := record.get("type")) not in ("user", "assistant", "system") and not _queued(record):
            return
        make = partial(
            Message,
            line,
            timestamp=string(record.get("timestamp")),
            sidechain=bool(record.get("isSidechain")),
            id=string(record.get("uuid")),
            parent=string(record.get("parentUuid")),
        )
        content = mapping(record.get("message")).get("content")
        if kind == "system" and record.get("subtype") == "compact_boundary":
            yield make("compaction", "")
        elif kind == "assistant":
            synthetic = mapping(record.get("message")).get("model") == "<synthetic>"  # also a reply that was cut off
            for at, block in _blocks(content):
                if block.get("type") in ("tool_use", "server_tool_use"):
                    name, call = string(block.get("name")), string(block.get("id"))
                    yield make("tool_call", as_text(block.get("input")), name, call, at=((*at[:-1], "input"),))
                elif text := string(block.get("thinking")):
                    yield make("thinking", text, at=((*at[:-1], "thinking"),))
                elif (text := string(block.get("text"))).strip():
                    by_client = text == "(no content)" or (
                        synthetic and bool(record.get("isApiErrorMessage") or text.startswith(_NOTICES))
                    )
                    yield make("context" if by_client else "reply", text, at=(at,))
        elif kind == "user":
            results = [(at, block) for at, block in _blocks(content) if block.get("type") == "tool_result"]
            for at, block in results:
                yield from _result(make, block, (*at[:-1], "content"), string(record.get("version")))
            parts = pieces(content, _CONTENT)
            if record.get("isCompactSummary"):
                yield make("summary", joined(parts), at=places_of(parts))
            elif record.get("isMeta"):  # such as a skill's body, which is no part of a subagent's orders either
                yield from said(make, "context", parts, sidechain=False)
            elif joined(parts):
                yield from _from_user(make, parts, by_user=_is_the_users(record), is_turn=not results)
        elif queued := _queued(record):
            by_user = (
                queued.get("commandMode", "prompt") == "prompt" and _is_the_users(record) and _is_the_users(queued)
            )
            yield from _from_user(make, pieces(queued.get("prompt"), ("attachment", "prompt")), by_user=by_user)

    def typed(self, record: Record) -> Iterator[str]:
        yield from (message.text for message in self.messages(record, 0)) if _queued(record) else super().typed(record)
        if record.get("type") == "queue-operation":
            yield text_in(record.get("content"))

    def request(self, prompt: str) -> str:
        if not prompt.startswith(_TYPED_TAGS):
            return prompt
        given = dict(_IN_TAGS.findall(prompt))
        command = f"{given.get('command-name', '')} {given.get('command-args', '')}".strip()
        return f"!{given['bash-input']}" if "bash-input" in given else command or prompt

    def narrowed(self, record: Record, messages: Sequence[Message]) -> Record | None:
        return built_up(record, _FRAME, messages) if messages else None

    def label(self, record: Record) -> str:
        return string(mapping(record.get("attachment")).get("type") or record.get("subtype") or record.get("type"))


def _blocks(content: Any) -> list[tuple[KeyPath, Record]]:
    if isinstance(content, list):
        return [((*_CONTENT, index, "text"), block) for index, block in enumerate(content) if isinstance(block, dict)]
    return [(_CONTENT, block) for block in blocks(content)]


def _queued(record: Record) -> Record:
    """A message typed while the agent works is often stored as this attachment alone, with no `user` record."""
    attachment = mapping(record.get("attachment"))
    return attachment if attachment.get("type") == "queued_command" else {}


def _is_the_users(item: Record) -> bool:
    return mapping(item.get("origin")).get("kind", "human") == "human" and not (
        item.get("isMeta") or item.get("isSidechain")
    )


def _result(make: partial[Message], block: Record, at: KeyPath, version: str) -> Iterator[Message]:
    parts, call = pieces(block.get("content"), at), string(block.get("tool_use_id"))
    is_error = block.get("is_error") is True
    text = joined(cut(parts, WORDING.sections)[1]) if is_error else ""
    failed, refused = is_error and not text.startswith(_NEVER_RAN), is_error and text.startswith(WORDING.refusals)
    bare = (
        failed
        and not refused
        and bool(text and _BARE_REASONS.fullmatch(version))
        and not _FROM_A_PROGRAM.search(text[:2000])
    )
    return tool_result(make, parts, call, (at,), WORDING, failed=failed, refused=refused or bare, all_typed=bare)


def _from_user(make: partial[Message], parts: list[Piece], *, by_user: bool, is_turn: bool = True) -> Iterator[Message]:
    """What the user types in answer to a tool's question, or as a command, is theirs but is no turn."""
    if not by_user:
        added, orders = cut(parts, _HOOKS_AND_REMINDERS) if make.keywords["sidechain"] else (parts, [])
        yield from said(make, "context", orders)
        yield from said(make, "context", added, sidechain=False)
        return
    added, typed = split_pieces(parts, _ADDED_TAGS, _SECTIONS)
    commands = {part.at: part.text.lstrip() for part in reversed(typed)}  # how each value begins
    shell = [part for part in typed if commands[part.at].startswith(_SHELL)]
    prompt = [part for part in typed if is_turn and not commands[part.at].startswith(_TYPED_TAGS)]
    yield from said(make, "context", added)
    yield from said(make, "context", [part for part in typed if part not in (*shell, *prompt)], typed=True)
    yield from said(make, "context", shell, name="shell", typed=True)
    yield from said(make, "prompt", prompt)
