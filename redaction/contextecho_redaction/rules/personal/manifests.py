"""What a project calls itself and its maker, in its own manifest. These rules only give clues."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import GUTTER, Match, Rule, has
from contextecho_redaction.rules.personal.domains import is_private_host, owner_label, registered_name
from contextecho_redaction.rules.personal.repositories import is_public_owner
from contextecho_redaction.rules.rows import Row, rows
from contextecho_redaction.text.spans import DOUBTFUL, Span, clue
from contextecho_redaction.words.lexicon import is_generic, is_ordinary, is_technical, is_wordy, name_words

MANIFEST = "named in a manifest"
"""Such a name is the donor's unless the session also shows it as a dependency."""

_NEXT_LINES = r"(?:[^\n\[]*\n){0,4}?"
_OF_A_PACKAGE = r'"(?:private|scripts|workspaces|devDependencies|dependencies|require|autoload|displayName)": ?[t{\["]'
_IS_IN_THE_WORKSPACE = r"(?: workspace:|:[\w:-]{1,30}: cache (?:hit|miss)|@[\w.-]{1,30} -> \./)"
_RUN = r"@\d[\w.+-]{1,30} (?!(?:pre|post)?install\b)[a-z][\w:-]*(?: \S+)?\r?$"
"""In npm's banner. A dependency's install script has one too."""
_REVERSED = r"(?:com|org|net|io|dev|app|co|ai|me|[a-z]{2})\.(?:(?:co|com|ac|or|ne|org)\.)?(?:github\.)?"


def _package(match: Match) -> Iterator[Span]:
    scope, name = match.groupdict().get("scope"), match["value"]
    if scope and is_public_owner(scope):
        return
    if scope:
        yield clue(Kind.ORGANISATION, scope, why=MANIFEST)
    yield clue(Kind.PROJECT, name, why=MANIFEST)


def _renamed(match: Match) -> Iterator[Span]:
    for name in filter(None, (match["scope"], match["value"])):
        if not is_generic(name):
            yield clue(Kind.PROJECT, name, DOUBTFUL, "a new name for a package")


def _module(match: Match) -> Iterator[Span]:
    """One on a forge is a remote, and is found as that."""
    host, *path = match["value"].split("/")
    if "." not in host:
        yield clue(Kind.PROJECT, host, why=MANIFEST)
    elif is_private_host(host):
        yield clue(Kind.HOST, registered_name(host), why=MANIFEST)
        yield clue(Kind.ORGANISATION, owner_label(host), why=MANIFEST)
        yield from (clue(Kind.PROJECT, name, why=MANIFEST) for name in path[-1:] if not has(r"^v\d+$", name))


def _reversed_domain(match: Match) -> Iterator[Span]:
    maker, product = match["maker"], match["value"]
    if is_public_owner(maker) and maker not in ("example", "mycompany", "yourcompany"):
        return
    if not is_public_owner(maker) and not is_technical(maker):
        yield clue(Kind.ORGANISATION, maker, why=MANIFEST)
    if product and not is_wordy(product):
        yield clue(Kind.PROJECT, product, why=MANIFEST)


def _is_everybodys(name: str) -> bool:
    first = name_words(name)[0]
    return is_public_owner(first) or is_technical(first) or all(map(is_ordinary, name.replace("-", " ").split()))


RULES = (
    Rule(
        "name-in-package-json",
        Kind.PROJECT,
        rf'(?:^{GUTTER}|\A)\{{\s*{GUTTER}(?:"[$\w]+": [^\n]*\n{GUTTER})?"name": ?"(?:@?(?P<scope>[\w.-]+)/)?(?P<value>[\w.-]+)"',
        trigger=r'"name": ?"[@\w./-]+",\s[^{}\[\]]{0,20}"(?:version|private|description|type|displayName)"',
        lines=2,
        where=lambda match: has(_OF_A_PACKAGE, match.string[match.end() : match.end() + 3000]),
        refine=_package,
        must_catch=('{\n  "name": "@tavolino/brindle",\n  "private": true,',),
        must_keep=('{\n  "name": "lint",\n  "type": "shell"\n}',),
    ),
    Rule(
        "dependency-in-the-workspace",
        Kind.ORGANISATION,
        r'"@(?P<value>[\w.-]+)/[\w.-]+": ?"(?:workspace:|\*")',
        trigger=r'": ?"(?:workspace:|\*")',
        unless=(is_public_owner, is_technical),
        as_a_clue=True,
        reason=MANIFEST,
        must_catch=('"@tavolino/shared": "workspace:*"', '"@tavolino/shared": "*"'),
        must_keep=('"@types/node": "*"',),
    ),
    *rows(
        Rule(
            "package-of-the-workspace",
            Kind.ORGANISATION,
            r"@(?P<value>[\w.-]+)/",
            unless=(is_public_owner, is_technical),
            as_a_clue=True,
            reason="a package of your workspace",  # a command or its log is the donor's, even if they also install it
            must_keep=('"@tavolino/shared": "^1.2.0"', "> @tavolino/core@1.0.0 postinstall\n", "grep -w @tavolino/ui"),
        ),
        Row(
            "after-a-flag",
            r"""(?:--(?:workspace|filter|scope)[ =]|\b(?:p?npm|turbo|bun) (?:[^\n]{1,80}? )?-[wF][ =])["'.]{0,4}""",
            r"""(?:--workspace|--filter|--scope| -[wF])[ =]["'.]*@""",
            ("npm test --workspace=@tavolino/web", "npm run build -w @tavolino/web"),
        ),
        Row(
            "in-words",
            r"(?:(?:yarn|npm error|npm ERR! +in) workspace:?|nx (?:run|build|test)|Packages in scope:|npm notice (?:📦|name:)) +",
            r"(?:workspace:?|nx \w+|in scope:|npm notice \S+) +@",
            ("• Packages in scope: @tavolino/web", "yarn workspace @tavolino/web test"),
        ),
        Row(
            "in-a-log",
            rf"(?=@[\w./-]++{_IS_IN_THE_WORKSPACE})",
            rf"\w{_IS_IN_THE_WORKSPACE}",
            ("dependencies.@tavolino/web workspace:* → 0.2.0", "@tavolino/web:build: cache miss, executing"),
        ),
        Row("in-a-banner", rf"> (?=@[\w./-]++{_RUN})", r"> @[\w.-]+/", "> @tavolino/web@0.4.2 check\n> tsc"),
    ),
    *rows(
        Rule(
            "package-that-is-built",
            Kind.PROJECT,
            "",
            lines=1,
            refine=_package,
            must_keep=("   Compiling serde v1.0.2", "   Compiling brindle v0.1.0 (https://localhost/x)"),
        ),
        Row("by-npm", rf"> (?P<value>[a-z][\w.-]++){_RUN}", r"> [a-z][\w.-]+@\d", "> brindle@0.1.0 dev\n> vite"),
        Row(
            "by-cargo",
            r"(?:Compiling|Checking) (?P<value>[\w-]++) v\d\S* \((?:/|[A-Z]:)",
            r"(?:Compiling|Checking) \S+ v\S+ \(",
            "   Compiling brindle v0.1.0 (/app)",
        ),
    ),
    Rule(
        "new-name-in-a-diff",
        Kind.PROJECT,
        r"""^- {0,2}"?name"? ?[:=] ?"[@\w./-]+",?\r?\n\+ {0,2}"?name"? ?[:=] ?"(?:@(?P<scope>[\w.-]+)/)?(?P<value>[a-z][\w.-]+)\"""",
        trigger=r"""\n\+ {0,2}"?name"? ?[:=] ?\"""",
        lines=1,
        refine=_renamed,
        must_catch=('-  "name": "app",\n+  "name": "brindle",',),
        must_keep=('+  "name": "brindle",',),
    ),
    Rule(
        "name-in-a-toml-manifest",
        Kind.PROJECT,
        rf"""^{GUTTER}\[(?:package|project|tool\.poetry)\]\r?\n{_NEXT_LINES}{GUTTER}name *= *["'](?P<value>[\w.-]+)""",
        trigger=r"\[(?:package|project|tool\.poetry)\]\r?\n",
        lines=5,
        refine=_package,
        must_catch=('[package]\nname = "brindle"', "[project]\nversion = '1'\nname = 'brindle'"),
        must_keep=('[[package]]\nname = "serde"',),
    ),
    Rule(
        "name-in-go-mod",
        Kind.PROJECT,
        rf"^{GUTTER}module (?P<value>[a-z][\w.-]*+(?:/[\w.-]++)*)\r?\n(?:{GUTTER}\r?\n)?{GUTTER}go \d",
        trigger=r"module [a-z][\w./-]+\r?\n",
        lines=3,
        refine=_module,
        must_catch=("module brindle\n\ngo 1.22",),
        must_keep=("module exports\nare frozen",),
    ),
    *rows(
        Rule(
            "reversed-domain",
            Kind.ORGANISATION,
            rf"{_REVERSED}(?P<maker>[A-Za-z][\w-]{{2,40}}+)(?:\.(?P<value>[A-Za-z][\w-]{{2,40}}+))?",
            lines=2,
            where=lambda match: match["value"] or not has(r"[a-z][A-Z]", match["maker"]),  # else, an object's field
            refine=_reversed_domain,
            must_keep=("import com.google.gson.Gson;", "let bundleId = app.mainIdentifier"),
        ),
        Row(
            "as-a-bundle-id",
            r"""(?i:bundle_?id(?:entifier)?|application_?id|\bappId|\bnamespace)["']? *[:=]? *["']?""",
            r"""(?i)(?:bundle_?id\w*|application_?id|appId|namespace)["' :=]+[a-z]{2,3}\.""",
            "PRODUCT_BUNDLE_IDENTIFIER = com.tavolino.Brindle;",
        ),
        Row(
            "as-a-maven-group",
            rf"(?:</modelVersion>|</parent>)\s+{GUTTER}(?:\s+{GUTTER})?<groupId>",
            r"</modelVersion>|</parent>",
            "<modelVersion>4.0.0</modelVersion>\n<groupId>io.tavolino</groupId>",
        ),
        Row(
            "in-a-plist",
            rf"CFBundleIdentifier</key>\s+{GUTTER}<string>",
            r"CFBundleIdentifier</key>",
            "<key>CFBundleIdentifier</key>\n<string>com.tavolino.brindle</string>",
        ),
        Row("as-a-package", rf"^{GUTTER}package ", r"package [a-z]{2,3}\.", "package io.tavolino.billing;"),
        Row(
            "as-a-group", rf"""^{GUTTER}group ?=? ?["']""", r"""group ?=? ?["'][a-z]{2,3}\.""", "group = 'io.tavolino'"
        ),
    ),
    *rows(
        Rule(
            "maker",
            Kind.ORGANISATION,
            r"(?P<value>\p{L}[\p{L}\d&-]{2,30}+(?: \p{Lu}[\p{L}\d&-]{1,30}+){0,2})",
            lines=2,
            unless=(is_public_owner, _is_everybodys),
            evidence=DOUBTFUL,
            as_a_clue=True,
            reason="named as a maker or a product",
            must_keep=('"brand": ""',),
        ),
        Row(
            "in-a-field",
            r"""\b(?i:organi[sz]ation|publisher|product|site|brand)(?:_?[Nn]ame)?["']? ?[:=] ?["']""",
            r"""(?i)(?:organi[sz]ation|publisher|product|site|brand)(?:_?name)?["']? ?[:=] ?["']\w""",
            '"brand": "Tavolino"',
        ),
        Row(
            "as-an-owner",
            rf'"(?:owner|author)": ?(?:\{{\s*{GUTTER}"name": ?)?"',
            r'"(?:owner|author)": ?[{"]',
            '"owner": {"name": "tavolino"}',
        ),
        Row(
            "in-a-copyright",
            r"(?:(?:Copyright(?: \([cC]\)| ©)?|©) \d{4}(?:[-–]\w{4,7})?,?|Copyright \([cC]\)) (?!The )",
            r"(?:Copyright|©|\([cC]\)) \d{4}|Copyright \([cC]\) [A-Z]",
            "Copyright 2026 Tavolino",
        ),
    ),
)
