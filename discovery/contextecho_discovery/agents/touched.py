"""The files that a tool call reads or writes, as it names them: in a field, in a patch or in a shell command."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple

import orjson

ROOTED = re.compile(r"[~$/]|[A-Za-z]:/")
_FILE_KEY = re.compile(
    r"(?i)(?:(?:file|notebook|absolute|target|image|relative_?workspace)_?)?(?:path|file|filename)s?"
)
_COMMAND_KEY = re.compile(r"(?i)command|cmd|script|input|patch_?(?:text)?")
_PATCHED = re.compile(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): ((?:(?!\\n)[^\n])+)")
_ARGUMENTS = re.compile(
    r"(?:(?<![\w./-])(?:cat|bat|head|tail|nl|less|more|sed|awk|cut|sort|jq|rg|grep|diff|show|blame|tee|cp|mv|xxd|strings"
    r"|source|Get-Content|Set-Content) |(?<![=>-])>>?|(?<!<)<(?!<))((?:(?!\\n)(?:'[^'\n]*'|[^\n|;&<>]))+)"
)
_WORD = re.compile(r"""'([^']*)'|\\?"([^"]*?)\\?"|((?:\\ |[^\s"'`,(){}])+)""")
_A_FILE = re.compile(r"(?!-)(?:[A-Z]:)?[\w~@+$ \[\]./\\-]*(?:\.[A-Za-z]\w{0,9}|(?:Make|Docker|Gem)file)")
_PATTERN_OR_RANGE = re.compile(r"\\\.|\w\.\.")
_REVISION = re.compile(r"\A(?![A-Za-z]:[/\\])[\w~^@./-]*:(?!//)(?:\d:)?")
_FOLDER_KEY = re.compile(r"(?i)workdir|cwd|working_?directory|directory|dir(?:_?path)?")
_WRITTEN_KEY = re.compile(r"(?i)contents?|file_?text|(?:old|new)_?(?:str|string|text|source)")
_MOVES = re.compile(
    r"""(?:(?<![\w./-])(?:cd|pushd|Set-Location|git -C) +|\bworkdir"?: ?)('[^'\n]+'|"[^"\n]+"|(?:\\ |[^\s;&|)"'\\])+)"""
)
_SEARCHES = re.compile(r"(?i)grep|search|\b(?:rg|ag|ack|findstr|Select-String)\b")
_COPIES = re.compile(r"(?:^|[\n;&|(]|sh -l?c) *(?:cp|mv|tee|diff) |(?<![=>\d-])>>? ?(?!/dev/)[\w~./]")
_LOOPED = re.compile(r"\bfor \w+ in ([^\n;]+)")
_FOUND_AND_READ = re.compile(r"\bfind +([^\s-]\S*)([^\n;]*?)(?:-exec|\| *xargs(?: -\S+)*) (?:cat|head|tail|sed|awk)\b")
_NAMED_LIKE = re.compile(r"""-i?name +['"]?([^\s'"]+)""")
_WITHOUT_NAMES = re.compile(r"(?:grep|rg) [^\n|;&]*(?<= )(?:-[a-zA-Z]*[hI]\b|-h[a-zA-Z]+|--no-filename)")
_BRACES = re.compile(r"(?<!\S)([\w./*-]*)\{([\w.,/*-]+,[\w./*-]*)\}([\w./*-]*)")
_GLOB = re.compile(r"(?=.*[*?])(?!-)[\w~@+./*?\[\]-]+")
_PATH = re.compile(r"[\w~@+/-]*[./][\w~@+./-]*\w|[\w~@+.-]+(?=/)")
_SHOWS_NO_CONTENT = re.compile(
    r"(?<![\w./-])(?:git (?:add|rm|status|restore|checkout)|gofmt -w|ls|rm|wc|mkdir|touch|chmod|stat|du|cd) [^\n|;&`$]*"
)
_HERE_DOCUMENT = re.compile(r"(<<-?\s*['\"]?(\w+)['\"]?[^\n]*)\n(.*?)\n\s*\2\b", re.DOTALL)


class Reach(NamedTuple):
    """Where a call may have read. Each name is relative to the last folder that was entered before it."""

    folders: list[str]  # those that it enters, in their order, each relative to the one before
    named: list[tuple[int, str]]  # its files and globs, each after the number of folders entered so far
    mentioned: list[str]  # any other word that may be a path, such as a script's argument

    def placed(self, cwd: str) -> tuple[list[str], list[str]]:
        """The whole paths of the folders that it works in, beginning with `cwd`, and of what it names."""
        folders = list(accumulate(self.folders, lambda folder, name: absolute(name, folder), initial=cwd))
        return folders, [absolute(name, folders[moves]) for moves, name in self.named if 0 < len(name) < 1000]


def reach_of(tool_input: str) -> Reach:
    given = _parsed(tool_input)
    reach = Reach(list(_under(given, _FOLDER_KEY)), [], [])
    for value, is_command in _given(given, "input"):
        if not is_command or _PATCHED.search(value):
            reach.named.extend((len(reach.folders), name.strip()) for name in _PATCHED.findall(value) or [value])
            continue
        command = _BRACES.sub(_expanded, _HERE_DOCUMENT.sub(r"\1", value))
        for number, part in enumerate(_MOVES.split(command)):
            if number % 2:
                reach.folders.append(part.strip("'\"").replace("\\ ", " "))
            else:
                reach.named.extend((len(reach.folders), name) for name in (*_in_command(part), *_globs(part)))
        reach.mentioned.extend(word for word, _ in _arguments(command) if not is_glob(word))
        reach.mentioned.extend(_PATH.findall(_SHOWS_NO_CONTENT.sub("", _MOVES.sub("", value))))
    return reach


def is_glob(name: str) -> bool:
    return "*" in name or "?" in name


def is_search(tool: str, tool_input: str) -> bool:
    return any(map(_SEARCHES.search, [tool, *commands_in(tool_input)]))


def may_copy(tool_input: str) -> bool:
    """Whether one of the files that it names may hold the lines of another."""
    return any(map(_COPIES.search, commands_in(tool_input)))


def written_by(tool_input: str) -> list[str]:
    """The texts that a call puts into files or takes out of them, and its patches."""
    texts = list(_under(_parsed(tool_input), _WRITTEN_KEY))
    for command in commands_in(tool_input):
        if patch := _PATCHED.search(command):
            texts.append(command[patch.start() :] if "\n" in command else command[patch.start() :].replace("\\n", "\n"))
        else:
            texts += (found[3] for found in _HERE_DOCUMENT.finditer(command))
    return texts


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


def _under(value: Any, keys: re.Pattern[str], key: str = "") -> Iterator[str]:
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from _under(item, keys, name)
    elif isinstance(value, str) and keys.fullmatch(key):
        yield value


def _in_command(command: str) -> Iterator[str]:
    for word, _ in _arguments(_HERE_DOCUMENT.sub(r"\1", command)):
        if _A_FILE.fullmatch(word) and not _PATTERN_OR_RANGE.search(word):
            yield word


def _globs(command: str) -> Iterator[str]:
    """Also for the files under a folder that are printed with no name before them."""
    words = list(_arguments(command))
    looped = (word for found in _LOOPED.findall(command) for word in found.split())
    yield from filter(_GLOB.fullmatch, [*(word for word, quoted in words if not quoted), *looped])
    for folder, options in _FOUND_AND_READ.findall(command):
        yield from (f"{folder}/**/{name}" for name in _NAMED_LIKE.findall(options) or ["*"])
    if _WITHOUT_NAMES.search(command):
        yield from (f"{word}/**/*" for word, _ in words[-1:] if not _A_FILE.fullmatch(word) and not is_glob(word))


def _arguments(command: str) -> Iterator[tuple[str, bool]]:
    """Those of the programs that print files, and whether each was quoted."""
    for arguments in _ARGUMENTS.findall(command):
        for spellings in _WORD.findall(arguments):
            word = "".join(spellings).replace("\\ ", " ").removesuffix("\\")
            yield _REVISION.sub("", word) if "show " in command else word, not spellings[2]


def _expanded(braces: re.Match[str]) -> str:
    return " ".join(braces[1] + one + braces[3] for one in braces[2].split(","))


def absolute(name: str, cwd: str) -> str:
    """With forward slashes, on any system."""
    name = name.replace("\\", "/")
    return posixpath.normpath(name if ROOTED.match(name) else posixpath.join(cwd, name))
