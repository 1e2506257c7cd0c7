"""The files that a tool call reads or writes, as it names them: in a field, in a patch or in a shell command."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

_FILE_KEY = re.compile(r"(?i)(?:(?:file|notebook|absolute|target|image)_?)?(?:path|file|filename)s?")
_COMMAND_KEY = re.compile(r"(?i)command|cmd|script|input|patch_?(?:text)?")
_PATCHED = re.compile(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): ((?:(?!\\n)[^\n])+)")
_ARGUMENTS = re.compile(
    r"(?:(?<![\w./-])(?:cat|bat|head|tail|nl|less|more|sed|awk|cut|sort|jq|rg|grep|diff|show|blame|tee|cp|mv|xxd|strings"
    r"|source|Get-Content|Set-Content) |(?<![=>-])>>?|(?<!<)<(?!<))((?:(?!\\n)(?:'[^'\n]*'|[^\n|;&<>]))+)"
)
_WORD = re.compile(r"""'([^']*)'|\\?"([^"]*?)\\?"|((?:\\ |[^\s"'`,(){}])+)""")
_A_FILE = re.compile(r"(?!-)(?:[A-Z]:)?[\w~@+$ \[\]./\\-]*(?:\.[A-Za-z]\w{0,9}|(?:Make|Docker|Gem)file)")
_PATTERN_OR_RANGE = re.compile(r"\\\.|\w\.\.")
_QUOTED = re.compile(r"^(?:diff --git a/.* b/(.+)|([\w~@./-]+\.[A-Za-z]\w{0,9}):\d+:.*)$", re.MULTILINE)
_LINE_NUMBER = re.compile(r":\d+:")
_HERE_DOCUMENT = re.compile(r"(<<-?\s*['\"]?(\w+)['\"]?[^\n]*)\n.*?\n\s*\2\b", re.DOTALL)


def files_named(tool_input: str) -> tuple[str, ...]:
    """A file that a program opens by itself, or finds in a folder, is not among them."""
    names = (
        name.strip()
        for value, is_command in _given(_parsed(tool_input), "input")
        for name in ((_PATCHED.findall(value) or _in_command(value)) if is_command else [value])
    )
    return tuple(dict.fromkeys(name for name in names if 0 < len(name) < 1000))


def paths_and_commands(tool_input: str) -> list[str]:
    """What a call does, without its description and its options."""
    return [value for value, _ in _given(_parsed(tool_input), "input")]


def commands_in(tool_input: str) -> list[str]:
    return [value for value, is_command in _given(_parsed(tool_input), "input") if is_command]


def files_quoted(output: str) -> tuple[str, ...]:
    """Those of which a diff or a search shows lines."""
    may = "diff --git " in output or _LINE_NUMBER.search(output)
    return tuple(dict.fromkeys(map("".join, _QUOTED.findall(output)))) if may else ()


def _parsed(tool_input: str) -> Any:
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(tool_input)
    return tool_input


def _given(value: Any, key: str) -> Iterator[tuple[str, bool]]:
    """Each path or command, and whether it is a command."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _given(item, name)
    elif isinstance(value, list):
        is_command = _COMMAND_KEY.fullmatch(key) and all(isinstance(item, str) for item in value)
        for item in [" ".join(value)] if is_command else value:
            yield from _given(item, key)
    elif isinstance(value, str) and _FILE_KEY.fullmatch(key):
        yield value, False
    elif isinstance(value, str) and _COMMAND_KEY.fullmatch(key):
        yield value, True


def _in_command(command: str) -> Iterator[str]:
    for arguments in _ARGUMENTS.findall(_HERE_DOCUMENT.sub(r"\1", command)):
        for spellings in _WORD.findall(arguments):
            word = "".join(spellings).replace("\\ ", " ").removesuffix("\\")
            if _A_FILE.fullmatch(word) and not _PATTERN_OR_RANGE.search(word):
                yield word
