"""Home folders, project folders, and the names that terminals print beside them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Match, Rule, after, before, has, span_of
from contextecho_redaction.rules.personal.domains import host_spans, is_private_host, names_software
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.text.spans import DOUBTFUL, FOR_THE_ORIGINAL, WEAK, Span, clue
from contextecho_redaction.words.lexicon import (
    is_common,
    is_container,
    is_given_name,
    is_stock_account,
    is_technical,
    is_wordy,
)

_NAME = r"[\p{L}\p{N}_](?:[\p{L}\p{N}_.@+-]|'(?=\p{L}{2})|~(?=\d)){0,63}+"
_SLASH = r"(?:/|\\{1,8})"
_SURNAMES = r"(?: \p{Lu}[\p{L}'.-]{0,30}+){1,2}(?=[/\\\"']|\r?$)"
_MOUNTS = either(
    r"/mnt/\w|/cygdrive/\w|(?<![\w.])/\w|wsl[$.][\w.$\\/-]*",  # a drive of Windows
    r"/var|/export|/usr|/nfs|/Volumes/[^/]+|/host\w*",
    r":\d+|file:/*|-[IL]",  # a port, a link, a compiler's flag
)
_IN_ANY_HOME = either(
    r"(?i:conda|forge|mamba|sdk|nltk|texmf|catkin|ros\d?_ws|nextcloud|sagemaker|^onedrive|^.{1,3}$)",  # what tools put there
    r"^(?:Bilder|Musik|Vorlagen|Musique|Im[aá]gen\w*|Immagini|M[uú]sica|V[ií]d[eé]os|Afbeeldingen|Scaricati)$",
    r"^[^A-Za-z]+$",
)


def _stock(start: int, name: str) -> Span:
    return Span(start, start + len(name), Kind.HOME, name, WEAK, FOR_THE_ORIGINAL)


def _home(match: Match) -> Iterator[Span]:
    name = match["value"].rstrip(".")
    ahead = before(match, 60).rstrip("\\")
    nested = has(r"[\w.)}\]*]", ahead[-1:])
    if is_stock_account(name):
        if has(r"^/(?:home|Users)/(?!Shared)", match[0]) and not nested:
            yield _stock(match.start("value"), name)
            yield from _project_after(match, match.end())
        return
    if name.startswith("dot_"):  # in a repository of dotfiles
        return
    if name.istitle() and is_technical(name) and not has(r"^[/\\]", after(match, 1, "value")):
        return
    if nested and not has(f"{_MOUNTS}$", ahead) and not has(r"\\[nrt]$", ahead):
        # Part of a longer path, as in pages/home/Dashboard: a home only if the name is no word and more follows.
        if is_wordy(name) or has(r"[A-Z.]", name) or not has(r"^[/\\]", after(match, 1, "value")):
            return
    elif match["root"] == "home" and is_wordy(name) and _is_a_route(name, after(match, 30, "value")):
        return
    end = match.start("value") + len(name)
    if match["root"] != "home" and name[0].isupper() and (spaced := compiled(_SURNAMES).match(match.string, end)):
        end = spaced.end()
    yield Span(match.start("value"), end, Kind.HOME, match.string[match.start("value") : end])
    yield from _project_after(match, end)


def _project_after(match: Match, end: int) -> Iterator[Span]:
    if project := _project_in(match.string[end : end + 200].partition(" ")[0]):
        offset, folder = project
        yield Span(end + offset, end + offset + len(folder), Kind.PROJECT, folder, why="a folder of yours")


@lru_cache(maxsize=1024)
def _project_in(path: str) -> tuple[int, str] | None:
    """A coined name in a home folder, or under a folder such as code/ there."""
    for depth, folder in enumerate(compiled(rf"\G{_SLASH}(?P<value>{_NAME})").finditer(path)):
        name = folder["value"].rstrip(".")
        if not is_container(name):
            bare = name if depth else name.rstrip("0123456789")
            coined = not is_wordy(bare) and not has(r"\.\w{1,5}$|^[\W\d_]+$", name) and not names_software(bare)
            return (
                (folder.start("value"), name)
                if coined and not has(_IN_ANY_HOME if depth == 0 else r"^OneDrive", bare)
                else None
            )
    return None


def _is_a_route(name: str, following: str) -> bool:
    """As /home/settings is."""
    of_the_web = (is_technical(name) and not is_given_name(name)) or has(r"\.[a-z]{2,4}$", name)
    below = following.split("/")
    return of_the_web and not (following.startswith("/.") or (len(below) > 2 and is_container(below[1])))


def _dashed_home(match: Match) -> Iterator[Span]:
    name = match["value"]
    if is_stock_account(name):
        if match["root"] == "Users":
            yield _stock(match.start("value"), name)
    elif match["root"] == "Users" or not is_technical(name) or is_given_name(name):
        yield span_of(match, Kind.HOME)


def _is_account(name: str) -> bool:
    return not is_stock_account(name) and not name.isdigit() and not name.startswith("_")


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


def _odd_account(name: str) -> bool:
    if has(r"^[A-Z]{2,10}-\d+$|^[A-Z]{2,}_[A-Z]", name):
        return False  # a ticket or a constant
    return _is_account(name) and not is_common(name) and not (is_wordy(name) and has(r"[_.A-Z-]", name[1:]))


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
_CLUSTER_DISKS = r"scratch|data|work|gpfs|lustre|nfs|afs|cluster|global"
_OTHER_DISKS = r"disk|mnt|nas|ssd|hdd|nvme|raid|storage|shared?|workspace|srv"
_NOT_AN_ESCAPE = r"[a-mo-qsv-wyz][a-z]|[nrtux][aeiou][a-z]{3,}\b(?<=\b(?:CORP|DOMAIN|AD)\\\w+)"
_USER_FIELD = r"(?i:\b(?<!\"\w+\.)(?:user_?name|login|handle|github_user))"
_ACCOUNT = r"(?P<value>[a-z][\w.-]{1,31}+)"

RULES = (
    Rule(
        "home",
        Kind.HOME,
        rf"[/\\](?P<root>Users|home|Documents and Settings|(?:users|USERS)(?<=:[/\\]+.....)){_SLASH}(?P<value>{_NAME})",
        trigger=r"(?:[/\\](?:Users|home)|:[/\\]+(?i:users)|and Settings)[/\\]+[^</\\]",
        refine=_home,
        must_catch=(
            "cat /Users/«max»/.zshrc /home/«runner»/work",
            "in /home/«ivarga»/code/«brindlewick»/a.py",
            r"C:\\Users\\«Ines Varga»\\AppData",
            "PATH=/bin:/home/«ivarga»/bin",
            r"\\wsl$\Ubuntu\home\«ivarga»\x",
        ),
        must_keep=(
            "./pages/home/Dashboard",
            "/api/users/42 /home/settings /home/$USER /Users/Shared",
        ),
    ),
    Rule(
        "folder-in-the-own-home",
        Kind.PROJECT,
        r"(?:(?<![\w'\"/.~-])~|\$HOME|\$\{HOME\}|%USERPROFILE%)(?=[/\\]\w)",  # in quotes, ~ is a bundler's alias
        trigger=r"(?:~|\$HOME|HOME\}|%USERPROFILE%)[/\\]\w",
        refine=lambda match: _project_after(match, match.end()),
        must_catch=("cd ~/code/«brindlewick»", "$HOME/«brindlewick»/bin"),
        must_keep=("~/miniconda3/bin ~/.config/zorb ~/Downloads/zorb.pdf", "import x from '~/zorbclient/x'"),
    ),
    Rule(
        "dashed-home",
        Kind.HOME,
        r"(?<![\w-]|-\w*-)(?:[A-Z]-|-mnt-\w)?-(?P<root>Users|home)-(?P<value>[\p{L}\p{N}]{1,40}+)(?=-|(?<=Users-\w+))",
        trigger=r"-(?:Users|home)-",
        refine=_dashed_home,
        must_catch=("projects/-home-«ivarga»-src-app", "C--Users-«ivarga»-x"),
        must_keep=("btn-home-link-active", "--home-dir-path"),
    ),
    *rows(
        Rule(
            "home",
            Kind.HOME,
            r"(?P<value>\w[\w.-]{1,40}+)",
            accept=_odd_account,
            must_keep=("/media/images/Logo.png", "~styles/main.css"),
        ),
        Row("after-a-tilde", r"(?<![\w~=-])~(?=[a-z][\w.-]+/)", r"~[a-z][\w.-]+/", "ls ~«ivarga»/notes"),
        Row("of-a-disk", r"(?<![\w.]|_\d+>)/(?:run/)?media(?=/[\w.-]+/[A-Z0-9])/", r"/media/", "/media/«ivarga»/USB"),
        Row("mailbox", r"(?<![\w.]|_\d+>)/var/mail/", r"/var/mail/", "/var/mail/«ivarga»"),
        Row("scratch", r"(?<![\w.]|_\d+>)/scratch(?!/users?/)/", r"/scratch/", "/scratch/«ivarga»/run"),
        Row(
            "on-a-cluster",
            rf"(?<![\w.]|_\d+>)/(?:u/home|(?:{_CLUSTER_DISKS})\d?(?:/[\w.-]{{1,30}})?/(?:users?|scratch|homes))/",
            r"/(?:scratch\d?|gpfs|lustre|nfs|afs|homes|u/home)/|/(?:data|work|cluster|global)[\w/]*/users?/",
            "/lustre/fs1/users/«ivarga»/job.out",
        ),
        Row("of-pytest", r"pytest-of-", r"pytest-of-", "/tmp/pytest-of-«ivarga»/x"),
        Row("temporary-on-macos", r"/var/folders/\w\w/", r"/var/folders/", "/var/folders/x7/«k2v9qz1d5bn0»/T"),
    ),
    Rule(
        "folder-on-a-shared-disk",
        Kind.USER,
        rf"(?<![\w./~-])(?:/(?:{_CLUSTER_DISKS}|{_OTHER_DISKS})\d*(?:/\w+\d)?/|[D-H]:[/\\]+)(?P<value>[a-z][a-z\d_.-]{{3,24}}+)[/\\]",
        trigger=rf"(?:/(?:{_CLUSTER_DISKS}|{_OTHER_DISKS})\d*/|[D-H]:[/\\]+)[a-z]",
        accept=lambda name: not is_wordy(name.rstrip("0123456789")) or (is_given_name(name) and not is_common(name)),
        evidence=DOUBTFUL,
        as_a_clue=True,
        reason="a folder that may be somebody's",
        must_catch=("weights in /disk/ivarga/runs",),
        must_keep=("/data/images/a.png",),
    ),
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
            accept=_odd_account,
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
        Rule("account", Kind.USER, "", accept=_odd_account, must_keep=("root  1  0.0  0.1 168000 init",)),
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
        Row("in-passwd", rf"^{_ACCOUNT}:x:\d{{4,}}:\d+:", r":x:\d{4}", "«ivarga»:x:1000:1000::/:/bin/sh"),
    ),
)
