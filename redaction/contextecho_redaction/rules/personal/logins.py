"""The names of accounts and machines, as terminals and tools print them."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import Match, Rule, has, span_of
from contextecho_redaction.rules.personal.domains import host_spans, is_private_host
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.text.spans import Span, clue
from contextecho_redaction.words.lexicon import (
    is_common,
    is_stock_account,
    is_technical,
    is_wordy,
)


def _is_account(name: str) -> bool:
    return not is_stock_account(name) and not name.isdigit() and not name.startswith("_")


def is_odd_account(name: str) -> bool:
    if has(r"^[A-Z]{2,10}-\d+$|^[A-Z]{2,}_[A-Z]", name):
        return False  # a ticket or a constant
    return _is_account(name) and not is_common(name) and not (is_wordy(name) and has(r"[_.A-Z-]", name[1:]))


def _owner(match: Match) -> Iterator[Span]:
    if _is_account(match["value"]):
        yield span_of(match, Kind.USER)
    if (
        (group := match.groupdict().get("group"))
        and _is_account(group)
        and (group == match["value"] or not is_wordy(group))
    ):
        yield span_of(match, Kind.USER, "group")


def _login(match: Match) -> Iterator[Span]:
    user, host = match["user"], match["host"]
    if has(r"^(?:v?\d|latest$|next$|main$|master$|sha\d)", host) and not has(
        r"^\d+\.\d+\.\d+\.\d+$|^[0-9a-f]{12}$", host
    ):
        return
    if _is_account(user) and not is_technical(user):
        yield span_of(match, Kind.USER, "user")
    if "." in host:
        if is_private_host(host):
            yield from host_spans(match.start("host"), host)
    elif not is_stock_account(host) and not is_technical(host) and not host.startswith("<"):
        yield span_of(match, Kind.MACHINE, "host")


def _device(match: Match) -> Iterator[Span]:
    yield span_of(match, Kind.MACHINE, 0)
    if match["owner"] and not is_common(match["owner"]):
        yield clue(Kind.DONOR, match["owner"])


_LOGIN = r"(?P<user>[A-Za-z_][\w.-]{1,31}+)@(?P<host>[A-Za-z0-9][\w.-]{1,99}+|<\w+>)"
_AFTER_A_PROMPT = either(
    r":[~/]",  # bash
    r"(?: [^\s\]]{1,60}+)? [%$](?: |$)",  # zsh
    r"(?: [^\s\]]{1,60}+)?\][$#]",  # in brackets
    r"[$#%] | MINGW| [~/][\w~/]",
)
_MODE = r"(?<![\w-])[-dlcbps](?:[-r][-w][-xsStT]){3}[@+.]? +"
_MODE_TRIGGER = r"[-r][-w][-xsS][-r][-w][-xsS][-r][-w][-xtT][@+.]? +"
_OWNER = r"[A-Za-z][\w.-]*+"
_DEVICE_OWNER = r"(?P<owner>\p{Lu}\p{Ll}{1,24}?)(?:s-|['’]s )|\w{2,24}-(?=(?:MacBook|MBP|ThinkPad|iMac))"
_DEVICE = r"(?:MacBook|MBP|iMac|Mac-(?:mini|Studio|Pro)|iPhone|iPad|Laptop|ThinkPad|PC)(?:[ -](?:Pro|Air))?(?:-\d\d?)?"
_NOT_AN_ESCAPE = r"[a-mo-qsv-wyz][a-z]|[nrtux][aeiou][a-z]{3,}\b(?<=\b(?:CORP|DOMAIN|AD)\\\w+)"
_USER_FIELD = r"(?i:\b(?<!\"\w+\.)(?:user_?name|login|handle|github_user))"
_ACCOUNT = r"(?P<value>[a-z][\w.-]{1,31}+)"

RULES = (
    *rows(
        Rule("file-owner", Kind.USER, "", refine=_owner, must_keep=("-rw-r--r-- 1 root root 12 Mar  2",)),
        Row(
            "in-ls",
            rf"{_MODE}\d+ +(?P<value>[\w.\\-]++) +(?:(?P<group>{_OWNER}) +)?\d",
            rf"{_MODE_TRIGGER}\d",
            "drwxr-xr-x@ 12 «ivarga»  staff  384 Mar  2",
        ),
        Row(
            "in-tar",
            rf"{_MODE}(?P<value>{_OWNER})/(?P<group>[\w.-]++) ",
            rf"{_MODE_TRIGGER}[A-Za-z]",
            "-rw-r--r-- «ivarga»/«ivarga» 12 2026",
        ),
        Row(
            "in-eza",
            rf"{_MODE}(?:[\d.,]+[kKMGi]{{0,2}}|-) +(?P<value>{_OWNER}) +\d",
            rf"{_MODE_TRIGGER}[\d-]",
            "-rw-r--r-- 1.2k «ivarga» 2 Mar 09:14",
        ),
    ),
    *rows(
        Rule(
            "login",
            Kind.USER,
            "",
            refine=_login,
            must_keep=("root@localhost:~# ls", "npm i left@latest > log", "c = a@b # product"),
        ),
        Row(
            "in-a-prompt",
            rf"(?<![\w./@-]){_LOGIN}(?={_AFTER_A_PROMPT})",
            r"\w@[\w<]",
            ("«ivarga»@«tarn-x1»:~/src$ ls", "[«ivarga»@«tarn» src]$ ls"),
        ),
        Row(
            "in-a-kali-prompt",
            r"(?<=\(|--)(?P<user>[a-z][\w.-]{0,31}+)㉿(?P<host>[\w-]++)",
            "㉿",
            "(«ivarga»㉿«tarn-x1»)-[~]",
        ),
        Row(
            "over-ssh",
            rf"\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id|ssh-\w+ \S+) (?:[^\n@]{{0,200}} )?{_LOGIN}",
            r"\w@[\w<]",
            "ssh -p 22 deploy@«bastion-7»",
        ),
    ),
    Rule(
        "file-server",
        Kind.MACHINE,
        r"(?<![\w\\:.%$)])\\\\(?:\\\\)?(?P<value>[A-Za-z][\w-]{3,62}+)\\{1,2}[A-Za-z]\w",
        trigger=r"\\\\[A-Za-z][\w-]{3,}\\",
        unless=(is_wordy, lambda name: is_wordy(name[1:]), r"^[uxU][0-9a-fA-F]{2}"),
        must_catch=(r"copy \\«tarn-nas01»\share\a.txt",),
        must_keep=(r"\\server\share", r"'\\u00e9\\nfoo'"),
    ),
    Rule(
        "device-named-after-its-owner",
        Kind.MACHINE,
        rf"(?<![\w-])(?:{_DEVICE_OWNER}){_DEVICE}\b",
        trigger=r"(?:s |-)(?:MacBook|MBP|iMac|Mac-|iPhone|iPad|Laptop|ThinkPad|PC)",
        refine=_device,
        must_catch=("on «Ingrids-MacBook-Air».local",),
        must_keep=("a MacBook Pro",),
    ),
    Rule(
        "device-named-by-windows",
        Kind.MACHINE,
        r"\b(?:DESKTOP|LAPTOP|WIN)-(?=[A-Z]*\d)[A-Z0-9]{7,11}\b",
        trigger=r"(?:DESKTOP|LAPTOP|WIN)-",
        must_catch=("«DESKTOP-4F7K2QX»",),
        must_keep=("DESKTOP-SESSION",),
    ),
    *rows(
        Rule(
            "account",
            Kind.USER,
            r"(?P<value>[A-Za-z][\w-]{1,38}+(?:\.[a-z]{2,30}+)?)(?![(\[/@\\]|\.\w)",
            lines=1,
            accept=is_odd_account,
            unless=lambda name: is_wordy(name) and not name.islower(),
            must_keep=(
                "USER=root",
                'username = "admin"',
                "username: string",
                "wrap it with @dataclass",
                "from @types/node",
                "# TODO(GH-34884): equivalent to @PS_FontInfoRec",
            ),
        ),
        Row("in-the-environment", r"\b(?:USER|LOGNAME|USERNAME|SUDO_USER)=", r"(?:USER|NAME)=", "USER=«ivarga»"),
        Row("from-id", r"\buid=\d+\(", r"uid=\d", "uid=501(«ivarga»)"),
        Row("from-whoami", r"\bwhoami\r?\n(?:\w+\\)?", r"whoami", "$ whoami\n«ivarga»"),
        Row(
            "in-a-field",
            rf"""{_USER_FIELD}["']? *[:=] *["'](?=[\w.-]+["'])|(?<=^\W*)(?i:username): +(?=[\w.-]+\r?$)""",
            r"""(?i)(?:user_?name|login|handle|github_user)["']? *[:=]""",
            ('"login": "«ivarga»"', "Username: «ivarga»"),
        ),
        Row(
            "logged-in",
            r"(?i:log(?:ged)? in (?:to \S+ )?(?:as|account)) ",
            r"(?i)log(?:ged)? in ",
            "Logged in as «ivarga»",
        ),
        Row(
            "authenticated",
            r"(?i:authenticated|signed in) as [`*]{0,2}",
            r"(?i)(?:authenticated|signed in) as ",
            "authenticated as `«ivarga»`",
        ),
        Row(
            "beside-an-address",
            r"(?:^- |\bby )(?=[a-z][\w-]+ <[\w.+-]+@)",
            r"[a-z\d] <[\w.+-]+@",
            "published by «ivarga» <«i@tavolino.io»>",
        ),
        Row(
            "on-a-social-site",
            r"""(?i:\b(?:creator|site|twitter\w*|handle))["']?(?: content)? *[:=] *["']@""",
            r"""[:=] *["']@[A-Za-z]""",
            'creator: "@«ivarga»"',
        ),
        Row("in-a-to-do", r"\b(?:TODO|FIXME|XXX|NOTE)\(@?", r"(?:TODO|FIXME|XXX|NOTE)\(", "# TODO(«ivarga»): tidy"),
        Row(
            "greeted-by-github",
            r"\bHi (?=\S+! You've successfully auth)",
            r"successfully auth",
            "Hi «ivarga»! You've successfully authenticated",
        ),
        Row("greeted-by-gitlab", r"Welcome to GitLab, @", r"Welcome to GitLab", "Welcome to GitLab, @«ivarga»!"),
        Row("refused-a-push", r"Permission to \S+ denied to ", r" denied to ", "Permission to x denied to «ivarga»."),
        Row("accepted-by-sshd", r"Accepted \w+ for ", r"Accepted \w+ for", "Accepted publickey for «ivarga» from"),
        Row(
            "in-a-system-log",
            r"\bsudo(?:\[\d+\])?: +(?=\S+ : )|\b(?:session (?:opened|closed) for|Disconnected from|session \d+ of) user ",
            r"sudo(?:\[\d+\])?: |(?:ed for|ed from|\d of) user ",
            ("sudo:  «ivarga» : TTY=pts/6", "session closed for user «ivarga»", "New session 4 of user «ivarga»."),
        ),
        Row(
            "in-an-access-log",
            r"(?<= )(?=[\w.-]+ \[\d\d/[A-Z][a-z]{2}/\d{4}:[\d:]+ [+-]\d{4}\] \"[A-Z]+ )",
            r"\w \[\d\d/[A-Z][a-z]{2}/\d{4}:",
            '127.0.0.1 - «ivarga» [26/Jul/2026:00:01:26 -0700] "GET / HTTP/2.0" 200',
        ),
        Row("asked-by-sudo", r"\[sudo\] password for ", r"password for", "[sudo] password for «ivarga»:"),
        Row(
            "in-a-command",
            r"\bchown (?:-R )?|\b(?:useradd|adduser|su -|sudo -u) (?:-m )?",
            r"chown |useradd|adduser|su -|sudo -u",
            ("chown -R «ivarga» .", "sudo -u «ivarga» ls"),
        ),
        Row("in-a-macos-prompt", r"^[\w.-]+:\S+ (?=\S+\$ )", r"\w\$ ", "mac:src «ivarga»$ ls"),
        Row(
            "in-a-windows-domain",
            rf"(?<![\w\\/:])(?!HK|NT )[A-Z]{{3,15}}\\(?={_NOT_AN_ESCAPE})",
            r"[A-Z]{3}\\[a-z]{3}",
            r"as CORP\«ivarga»",
        ),
        Row("in-ssh-config", r"^ +User (?=\S+$)", r" User ", "Host box\n  User «ivarga»"),
        Row(
            "mentioned",
            r"(?i:\b(?:cc|thanks|ping|ask|by|from|to|assignee:|reviewers?:)) @",
            r"(?i)[a-z:] @[a-z]",
            "cc @«ivarga»",
        ),
    ),
    *rows(
        Rule("account", Kind.USER, "", accept=is_odd_account, must_keep=("root  1  0.0  0.1 168000 init",)),
        Row(
            "in-ps",
            rf"^{_ACCOUNT} +\d+ +\d+[.,]\d +\d+[.,]\d +\d",
            r"\d[.,]\d  ?\d\d?[.,]\d +\d{3}",
            "«ivarga»  4121  0.3  1.2 812344 node",
        ),
        Row(
            "in-lsof",
            rf"^\S+ +\d+ +{_ACCOUNT} +\w+ +(?:IPv[46]|REG|DIR)",
            r"\d[urw] +(?:IPv[46]|REG|DIR)",
            "node 4121 «ivarga» 23u IPv6 0t0",
        ),
        Row("in-pam", rf"\buser {_ACCOUNT}\(uid=", r"\w\(uid=", "session opened for user «ivarga»(uid=1000)"),
        Row("in-passwd", rf"^{_ACCOUNT}:x:\d{{4,}}:\d+:", r":x:\d{4}", "«ivarga»:x:1000:1000::/:/bin/sh"),
    ),
)
