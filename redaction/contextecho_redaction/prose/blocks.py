"""Parts a message into talk and blocks of code, diffs, logs or data, whether or not they are fenced."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from contextecho_redaction.kinds import PLACEHOLDER_PATTERN
from contextecho_redaction.rule_cache import compiled

CODE, DIFF, LOG, DATA = "CODE", "DIFF", "LOG", "DATA"


class Block(NamedTuple):
    kind: str  # empty for talk
    lines: list[str]
    fence: str | None = None  # what its opening fence says, if it has one


_FENCE = re.compile(r"`{3,}|^[\s>]*(~{3,})")
_INFO = re.compile(r"\s*[\w+#.:/=\"{},-]*(?: \S+=\S+)*\s*")
_INLINE = re.compile(
    rf"(`+).+?\1|{PLACEHOLDER_PATTERN}|(?:\[[^\[\]]{{1,200}})?\]\([^()\s]*\)|https?://\S+|</?(?:su[bp]|kbd|br)>"
)
_MARKED = re.compile(r"\s*(?:> ?)*\s*(?:[-*•] |\d{1,3}[.)] |#{1,6} |\*\*|[a-z]\) |\[[ x]\] )")
_RULE = re.compile(r"(?:[-*_] ?){3,}|\[(?:image|file|attachment)\]|(?:\[Image #\d+\] ?)+")
_HTML = "div|span|form|table|html|head|body|nav|script|style|template|section|button|select|label|main|header|footer"
_FRAME = re.compile(rf"</?(?!(?:{_HTML})>)[a-z_]{{3,30}}>|[━─═]{{3,}}")
"""With which an assistant sets off its plan or a heading."""
_TABLE_ROW = re.compile(r"[\s>]*\|.*\|\s*")
_PHRASE = compiled(
    r"\b\p{L}\p{Ll}+ \p{Ll}{2,}|\p{Han}{5}|\p{Hangul}{2} \p{Hangul}{2}"
    r"|\p{Hiragana}{2}|[\p{Han}\p{Katakana}ーx] ?[をにがはでへ、]|\p{Han}{3}\p{Hiragana}|[\p{Katakana}ー]{3}\p{Han}{2}"
)
_SENTENCE = compiled(r"(?:(?<![^\s(])\p{L}[\p{Ll}\p{M}'’]*[,;:]? ){4}\p{L}|[\p{Lo}\p{M}、，ー ]{8}")
_ENDS_A_SENTENCE = compiled(r"[\p{L}\p{M}\d)\"”*][.?!:。？！：]\**\s*$")
_ASKS = re.compile(r"(?i)[?？]|\b(?:i|i'm|we|you|please|pls|why|what|how|let's|fix)\b")
_KEYWORDS = (
    r"(?:import|from|package|use|using|require|include) \S+(?:;|$| import | as | from )|import [{*(\"']"
    r"|(?:export |pub |public |private |protected |static |async |default )*"
    r"(?:def|class|func|fn|function|interface|struct|enum|impl|trait|type|module|namespace) "
    r"[\w.<>&*]+ ?(?:[({<=\[]|:?$)"
    r"|(?:export )?(?:const|let|var|val) (?:mut )?[\w{\[][^=]{0,60}=|(?:if|for|while|switch|catch) ?\(|func \("
    r"|(?:if|elif|for|while|with|except) (?=.*(?:[_.(\[=<>]|\bin\b)).*:$|(?:else|try|finally|except):$"
    r"|(?:return|raise|throw|yield|await|assert)(?: \S+){1,2}$|(?:end|fi|done|esac|pass|break|else)$"
    r"|(?:SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|DROP|FROM|WHERE|VALUES|RUN|COPY|WORKDIR|ENV|CMD|EXPOSE"
    r"|(?:LEFT |INNER )?JOIN|(?:GROUP|ORDER) BY) (?:[A-Z]{3,} )?[^A-Z]|(?i:select) \S+(?:, ?\S+)* from \S"
)
_SURE = {
    DIFF: r"^(?:diff --git |index [0-9a-f]{7}|@@ |--- \S+/|\+\+\+ |\*\*\* \w+ (?:File|Patch)|\+(?!\d)|-(?![\d\s>-]))",
    LOG: r"^\W{0,2}(?:\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|\d\d:\d\d:\d\d|[A-Z][a-z]{2} +\d+ \d\d:\d\d)"
    r"|^\W{0,3}(?:ERROR|ERR|WARN|INFO|DEBUG|TRACE|FATAL|FAIL|FAILED|PASS|PASSED)\b|^\[[\w .:/-]+\][ :]"
    r"|^npm (?:ERR|WARN|err|warn)|^Traceback \(|^\S+\.\w+[:(]\d+[:,)]"
    r"|^at \S+(?: \S+)? ?\(|^at \S+:\d+|^File \".*\", line|^(?:Uncaught )?[\w.$]*\w(?:Error|Exception)\b.{0,30}:"
    r"|^(?:error|warning|fatal|panic|hint|remote|thread '|Error|Caused by)(?:\[\w+\]| [A-Z]+\d+)?:"
    r"|^(?:[$%❯➜λ]|>>>|PS \S+>|\S+@\S+[ :]\S* ?[$%#]) |^(?:GET|POST|PUT|PATCH|DELETE) (?:/|x)|\x1b\[|^[-d][rwx-]{9}"
    r"|[─━═]{3}|^[│┃├└┌╭╰⎿║]|^[=~^]{4}|^(?:commit [0-9a-f]{7}|[0-9a-f]{7,40} \S)|^\d+ +\|",
    DATA: r"\S\t+\S|\S {3,}\S+ {3,}\S|^[^,]{0,60}(?:,(?! )[^,]{0,80}){2,}$|^[^;]{0,60}(?:;(?! )[^;]{0,80}){2,}$"
    r"|^\"[^\"]+\" ?:|^[-+]{5,}\+|^[^|]{0,40}(?:\|[^|]{0,60}){2,}$",
    CODE: rf"^(?:{_KEYWORDS})|^(?:[{{}}\])]|//|/\*|\*/|#!|#(?:include|define|if|pragma|\[)|<!--|<\?|\"\"\")"
    r"|^\\\w+[{\[]|^@\w+(?:$|\()|^</?[A-Za-z][\w:.-]*(?:\s|/?>)"
    r"|(?:[{(\[]|\);?|[\w\]\"'];|=>|\\)$(?<!\w\))|\);$|^[\w.$\[\]\"']+(?:: \S+)? ?(?:[-+*|:]?=|<-) ?\S"
    r"|^(?:await )?[\w.$:!]+\(.*\)[;,]?$|^\d+(?:→|\t)|^\[[\w.-]+\]$",
}
_SIGNS = {kind: re.compile(pattern) for kind, pattern in _SURE.items()}
_RUN_BY_NPM = re.compile(r"> (?:\S+@\d\S* \S+$|[a-z][\w-]*(?: \S+)* (?:--?[a-z]|[A-Z_]+=|&&))")
_SETTING = re.compile(r"\s*(?:- )?[a-z_][\w.-]*:(?: \S+(?: \S+)?)?,?")
_SYMBOLS = re.compile(r"[{}\[\]=<>;|&$\\_]|\w\(|\w\.\w")


def blocks_of(text: str, *, typed: bool) -> Iterator[Block]:
    """A person pastes without fences, and an assistant seldom does. So `typed` text is judged more strictly."""
    for block in _fenced(text.split("\n")):
        if block.kind:
            yield block
            continue
        kinds = _kinds(block.lines, typed)
        for is_talk, run in groupby(zip(kinds, block.lines, strict=True), lambda pair: not pair[0]):
            found, lines = zip(*run, strict=True)
            yield Block("" if is_talk else DIFF if DIFF in found[:3] else max(_SIGNS, key=found.count), list(lines))


def _fenced(lines: list[str]) -> Iterator[Block]:
    """A fence may open or close in the middle of a line. One that is never closed runs to the end."""
    held: list[str] = []
    opening, info, depth = "", "", 0
    for line in lines:
        marks = list(_FENCE.finditer(line)) if "```" in line or "~~~" in line else []
        mark = marks[-1] if len(marks) % 2 else None
        fence = mark and (mark[1] or mark[0])
        if not mark or not fence or (depth and not fence.startswith(opening)):
            held.append(line)
            continue
        before, after = line[: mark.start()], line[mark.end() :]
        lead = [before] if before.strip(" \t>") else []
        if not depth:
            yield from [Block("", held + lead)] if held or lead else []
            named = _INFO.fullmatch(after)
            held, opening, info, depth = [] if named else [after], fence, after.strip() if named else "", 1
        elif not lead and fence == opening and after.strip() and re.fullmatch(r"[\w+#-]+\s*", after):
            held, depth = [*held, line], depth + 1  # a block that quotes another
        elif depth := depth - 1:
            held.append(line)
        else:
            yield _in_a_fence(held + lead, info)
            held = [after] if after.strip() else []
    yield from [_in_a_fence(held, info)] if depth else [Block("", held)] if held else []


def _in_a_fence(lines: list[str], info: str) -> Block:
    kind = {"diff": DIFF, "patch": DIFF, "log": LOG, "csv": DATA, "tsv": DATA}.get(info.lower(), CODE)
    return Block(kind, lines, info)


def _kinds(lines: list[str], typed: bool) -> list[str]:
    """For each line, its kind of block or "". A line that is not clearly either goes with its neighbours."""
    bare = [_INLINE.sub("x", line[:2000]).rstrip() for line in lines]
    kinds = [""] * len(lines)
    after_block = in_list = quoting = False
    for is_blank, run in groupby(range(len(lines)), lambda number: not bare[number]):
        numbers = list(run)
        if is_blank:
            continue
        paragraph = [bare[number] for number in numbers]
        in_list = bool(_MARKED.match(paragraph[0])) or (in_list and paragraph[0][0] in " \t")
        found = _in_a_paragraph(paragraph, typed, in_list, after_block)
        if quoting:
            found = [CODE] * len(found)
        quoting ^= any(found) and sum(line.count('"""') for line in paragraph) % 2 == 1
        kinds[numbers[0] : numbers[-1] + 1] = found
        if after_block and found[0]:  # the blank lines between them
            start = next(number for number in range(numbers[0] - 1, -1, -1) if bare[number])
            kinds[start : numbers[0]] = [kinds[start]] * (numbers[0] - start)
        after_block = bool(found[-1])
    return kinds


def _in_a_paragraph(lines: list[str], typed: bool, in_list: bool, after_block: bool) -> list[str]:
    rows = [line for line in lines if _TABLE_ROW.fullmatch(line)]
    table = DATA if typed or 3 * sum(bool(_PHRASE.search(row)) for row in rows[2:]) < len(rows) - 2 else ""
    kinds = [table if line in rows else _of_a_line(line, typed) for line in lines]
    indented = [line.startswith(("    ", "\t")) and not _MARKED.match(line) for line in lines]
    if all(indented) and not in_list and not (typed and not after_block and all(map(_is_talk, lines))):
        return [kind or CODE for kind in kinds]
    if sum(bool(_SETTING.fullmatch(line)) for line in lines) >= max(2, len(lines) / 2):
        kinds = [kind or (DATA if _SETTING.fullmatch(line) else "") for kind, line in zip(kinds, lines, strict=True)]
    if not typed and (rows or sum(map(bool, kinds)) < 2):
        return kinds
    if not (sure := [number for number, kind in enumerate(kinds) if kind]):
        goes_on = after_block and not in_list and not any(map(_is_talk, lines)) and (lines[1:] or lines[0][0] == " ")
        return [LOG if goes_on else ""] * len(lines)
    first, last = sure[0], sure[-1]
    while first and not _is_talk(lines[first - 1], beside=True) and (first > 1 or after_block or lines[0][0] in "# "):
        first -= 1
    if not rows:  # a paste runs on, and only what ends the paragraph can be its sender's own words
        last = next(n for n in range(len(lines) - 1, -1, -1) if n == last or not _is_own_remark(lines[n]))
    return [kinds[n] or kinds[sure[0]] if first <= n <= last else "" for n in range(len(lines))]


def _of_a_line(line: str, typed: bool) -> str:
    text = line.strip().removeprefix("> ")
    if _RULE.fullmatch(text) or (not typed and _FRAME.fullmatch(text)):
        return ""
    symbols = len(_SYMBOLS.findall(text))
    if _MARKED.match(line) and not (text.endswith((";", "{")) and symbols > 1):
        return ""
    if _RUN_BY_NPM.match(line):
        return LOG
    kind = next((kind for kind, signs in _SIGNS.items() if signs.search(text)), "")
    if kind in (CODE, DATA, DIFF) and symbols < 3 and not text.startswith(("//", "/*")) and "\t" not in text:
        ends = _ENDS_A_SENTENCE.search(text) and not (kind == CODE and text[0].islower() and text[-1] == ":")
        kind = "" if ends or (kind == CODE and _SENTENCE.search(text)) else kind
    if kind == LOG and not typed and _is_talk(text):
        return ""
    return kind or (CODE if symbols >= 4 and 10 * symbols > len(text) and not _SENTENCE.search(text) else "")


def _is_talk(line: str, *, beside: bool = False) -> bool:
    """`beside` a block, a comment is not taken for a heading, and nor is an indented line for a sentence."""
    if beside and line.startswith(("# ", "  ", "\t")):
        return False
    return bool(_SENTENCE.search(line) or _MARKED.match(line) or _ENDS_A_SENTENCE.search(line))


def _is_own_remark(line: str) -> bool:
    return not line.startswith((" ", "\t", "# ", "- ")) and (bool(_ASKS.search(line)) or not line.isascii())
