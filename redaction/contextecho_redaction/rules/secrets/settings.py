"""A secret whose name is not assigned to it: in XML, as a name and a value, or after a space."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import GUTTER, Match, Rule, has, span_of
from contextecho_redaction.rules.rows import Row, either, rows, with_any_spacing
from contextecho_redaction.rules.samples import HEX, PASSWORD, b64, noise
from contextecho_redaction.rules.secrets.assignments import NAME, after_a_name
from contextecho_redaction.rules.secrets.stand_ins import is_stand_in
from contextecho_redaction.rules.secrets.values import named_literal, named_oddity
from contextecho_redaction.text.spans import Span

_TAG = r"<(?:\w+:)?(?P<name>[\w.-]{2,60}+)(?: [^<>\n]{0,200})?>"
_FIELD = r"(?P<name>[\w.:-]{2,80}+)"
_VALUE_FIELD = r"""["']?(?:[\w:]{0,12}value|content)["']? ?[:=] ?["']?"""
_COLUMN_LINE = r"(?<!\.\w+[ ]+)[|│┃║] "


def _secret_data(match: Match) -> Iterator[Span]:
    """Every value of a Kubernetes Secret, whatever its key."""
    text = match.string
    if not has(r"kind: Secret\b", text[max(0, match.start() - 1500) : match.end() + 3000]):
        return
    entries = compiled(rf"\r?\n{GUTTER}(?<=  )[\w.-]+:[ \t]+[\"']?(?P<value>[^\s\"']++)[\"']?")
    position = match.end()
    while entry := entries.match(text, position):
        if len(entry["value"]) >= 4 and not is_stand_in(entry["value"]):
            yield span_of(entry, Kind.CREDENTIAL)
        position = entry.end()


RULES = with_any_spacing(
    Rule(
        "element",
        Kind.CREDENTIAL,
        rf"{_TAG}\s{{0,200}}+(?:<!\[CDATA\[)?(?P<value>[^<>\s\]]{{3,999}}+(?: [^<>\s\]]{{1,20}}+){{0,6}})\s{{0,200}}+(?:</|\]\])",
        trigger=after_a_name(r"(?: [^<>\n]*)?>\s*\S"),
        lines=2,
        where=lambda match: " " not in match["value"] or not match["name"].istitle(),  # else a component of a page
        weigh=named_literal,
        must_catch=(f"<server><password>«{PASSWORD}»</password></server>",),
        must_keep=("<password>${env.PASSWORD}</password>", "<key>CFBundleName</key>"),
    ),
    *rows(
        Rule(
            "setting",
            Kind.CREDENTIAL,
            r"""(?P<value>(?<=["'])[^\s"'<][^\n"'<]{2,999}+|[^\s"'<]{3,999}+)""",
            lines=5,
            weigh=named_literal,
            must_keep=("- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: db", '<input name="password" value="">'),
        ),
        Row(
            "as-name-and-value",
            rf"""(?i:(?:name|key|type(?=="password"))["']? ?[:=] ?["']?{_FIELD}["']?(?:,|,?\s{{1,80}}{GUTTER}){_VALUE_FIELD})""",
            (r'type="password"', r"""(?i)(?:name|key)["']? ?[:=][^\n]+[\s,][^\n]*(?:value["']? ?[:=]|content=)"""),
            (
                f"- name: DB_PASSWORD\n  value: «{PASSWORD}»",
                f'<add key="ApiKey" value="«{noise(24)}»"/>',
                f'<meta-data android:name="io.maps.API_KEY" android:value="«{noise(40, HEX)}»" />',
                f'<meta name="csrf-token" content="«{noise(40)}»">',
                f'<input type="password" value="«{PASSWORD}»">',
                f"ParameterKey=DBPassword,ParameterValue=«{PASSWORD}»",
            ),
        ),
        Row(
            "in-a-plist",
            rf"<key>{_FIELD}</key>\s{{0,200}}+<string>",
            r"</key>",
            f"<key>ApiKey</key>\n<string>«{noise(24)}»</string>",
        ),
        Row(
            "as-a-named-element",
            rf"""(?i:name|key) ?= ?"{_FIELD}">""",
            r'(?i)(?:name|key) ?= ?"[\w.:-]+">',
            f'<string name="api_key">«{noise(24)}»</string>',
        ),
        Row(
            "in-terraform",
            rf'variable "{_FIELD}" \{{[^{{}}]{{0,200}}?default {{1,20}}= "',
            r'variable "',
            f'variable "db_password" {{\n  default = "«{PASSWORD}»"\n}}',
        ),
    ),
    *rows(
        Rule(
            "directive",
            Kind.CREDENTIAL,
            r"""(?:"(?P<value>[^"\n]{3,200}+)"|'(?P<value>[^'\n]{3,200}+)'|(?P<value>[^\s"']{3,200}+)(?=\r?$| \w+ \S))""",
            lines=2,
            weigh=named_literal,
            must_keep=("ENV DB_PASSWORD $DB_PASSWORD", "#define TOKEN_EOF (-1)", "machine readable password list"),
        ),
        Row(
            "in-netrc",
            r"\b(?:machine \S*\.\S+|(?:machine \S+|default)\s+login \S+)\s+(?P<name>password) ",
            r"machine \S+\s|default\s+login ",
            "machine localhost login ci password «tigerlemonotter»",
        ),
        Row(
            "of-the-environment",
            r"\b(?:ENV|SetEnv|setenv|setx|set -g?x) (?P<name>\w{2,80}+) ",
            r"\b(?:ENV|SetEnv|setenv|setx|set -g?x) ",
            (f"ENV API_TOKEN «{noise(24)}»", "setx DB_PASSWORD «sunshine»"),
        ),
        Row(
            "of-a-server",
            rf"^{GUTTER}(?P<name>requirepass|masterauth|rootpw|bindpw|auth_pass) ",
            r"(?:requirepass|masterauth|rootpw|bindpw|auth_pass) ",
            "requirepass «sunshine»",
        ),
        Row(
            "of-a-router",
            rf"^{GUTTER}(?:enable|username \S+(?: privilege \d+)?) (?P<name>password|secret) (?:\d )?",
            r"(?:enable|username \S+(?: privilege \d+)?) (?:password|secret) ",
            "username ops secret 0 «sunshine»",
        ),
        Row(
            "with-a-quoted-password",
            rf"""(?:^{GUTTER}|[{{;] |#define | :)(?P<name>[\w-]{{0,60}}(?i:pass(?:word|wd|phrase)?|pwd|psk|secret)) (?=["'])""",
            r"""(?i)(?:pass(?:word|wd|phrase)?|pwd|psk|secret) ["']""",
            ('#define WIFI_PASS "«correct horse battery»"', "  storePassword '«sunshine»'"),
        ),
    ),
    Rule(
        "name-space-value",
        Kind.CREDENTIAL,
        either(
            rf"""{NAME}["'`]? (?:{_COLUMN_LINE})?(?=["'`]?(?P<value>[^\s"'`]{{6,999}}+)(?<![.,;)]))""",
            rf"""{NAME} (?=(?P<value>[^\s"'`]{{6,200}})[.,;)](?!\S))""",
        ),
        trigger=(
            *after_a_name(r"""["'`]?[ \t]+(?:(?:\||│|┃|║) +)?[^\s0-9]*(?:[0-9!@#$%^&*]|(?-i:[a-z][A-Z]{2}))"""),
            r"""(?i)pass(?:word)?["'`]? (?:\| )?\S{12}""",
        ),
        weigh=named_oddity,
        must_catch=(
            f"nmcli dev wifi connect Office password «{PASSWORD}»",
            f"┃ API_KEY ┃ «{noise(32)}» ┃",
            f"| Password | «{PASSWORD}» |",
        ),
        must_keep=(
            "the password argon2 hashes",
            "token 4096 of 8192",
            "password varchar(255) NOT NULL",
            "#define CKO_SECRET_KEY 0x00000004UL",
            "EC_KEY *d2i_ECPrivateKey_bio(BIO *bp);",
        ),
    ),
    Rule(
        "kubernetes-secret",
        Kind.CREDENTIAL,
        r"\b(?:data|stringData):(?=\r?\n)",
        trigger=r"\b(?:data|stringData):\r?\n",
        refine=_secret_data,
        must_catch=(f"kind: Secret\ndata:\n  dsn: «{b64(PASSWORD)}»\ntype: Opaque",),
        must_keep=("kind: ConfigMap\ndata:\n  mode: verbose",),
    ),
)
