"""Who and where: email addresses, home folders, accounts and machines."""

from __future__ import annotations

from contextecho_redaction.audit.blunt.outside import has_a_real_ending
from contextecho_redaction.audit.blunt.shape import Hit, Shape, Sighting, says
from contextecho_redaction.kinds import Check

_NOBODY = (
    r"^(?:.|me|you|(?:my|your|some|test|other|new)?[_-]?(?:user|name|username|one|email)?\d*|foo|bar|example|alice|bob"
    r"|(?:john|jane)(?:[._]?doe)?|root|admin|dev|app|git|node|runner(?:admin)?|ubuntu|ec2-user|vscode|linuxbrew"
    r"|codespace|gitpod|shared|public|default|guest|staff|wheel|postgres|www-data|nobody|no-?reply|\d+)$"
)
_NOWHERE = r"(?:^|\.)(?:example|test|invalid|localhost|(?:my|your)?(?:domain|company|host|server)|acme|.)(?:\.|$)"
_NAME = r"[A-Za-z\x80-\xff][\w.\x80-\xff-]{0,39}"


def _at(hit: Hit) -> Sighting | None:
    whole, user, place = hit[0], hit["user"], hit["place"]
    in_shell = says(r"\b(?:ssh|scp|sftp|rsync|mosh) ", hit.before(80))
    in_prompt = says(r"^(?::[~/]\S*| [^\s@]+\]| \S+ )[$#%](?: |$)|^:~| MINGW", hit.after(120))
    is_stock = says(_NOWHERE, place) or (says(_NOBODY, user) and says(_NOBODY, place))
    if user == "git" or (hit.before(1) == ":" and "://" in hit.before(80)):
        return None  # a remote, or the password in a link
    if in_shell or in_prompt or place.endswith((".local", ".lan", ".localdomain")):
        return Sighting(whole, Check.USERNAME, "an account on a machine", 0.3 if is_stock else 0.75)
    if not says(r"\.[a-z]{2,24}$", place) or says(r"^v?\d+[.x]", place) or hit.after(1) == "(":
        return None
    is_a_blank = says(
        r"^(?:no-?reply|test|user|you|name|email|tu|seu|votre(?:\.nom)?|dein|usuario|nombre|nome)\d*$", user
    )
    if is_stock or is_a_blank or says(r"placeholder=.$", hit.before()):
        return Sighting(whole, Check.EMAIL, "an email address that may be nobody's", 0.25)
    return Sighting(whole, Check.EMAIL, "an email address", 0.85) if has_a_real_ending(whole) else None


def _home(hit: Hit) -> Sighting | None:
    name = hit["name"].rstrip(".")
    # `src/pages/home/Banner.tsx` and `example.org/home/news` are nobody's home.
    is_nested = says(r"[\w.>\])}@*]$", hit.before(1)) and not says(r"\\[nt]$|/[a-z]$|/Data$|/var$|-[IL]$", hit.before())
    is_file = says(r"\.[a-z]{1,4}$", name) and hit.after(1) not in ("/", "\\")
    weight = 0.2 if is_nested or is_file or says(_NOBODY, name) else 0.8
    return Sighting(name, Check.HOME_PATH, "the name of a home folder", weight)


def _owner(hit: Hit) -> Sighting | None:
    name = hit["name"]
    return Sighting(name, Check.USERNAME, "an account that owns a file", 0.2 if says(_NOBODY, name) else 0.75)


SHAPES = (
    Shape(
        r"\w@[A-Za-z0-9]",
        r"(?:(?<![\w.+%\\-])|(?<=\\[nt]))(?P<user>\w[\w.+%-]{0,63})@(?P<place>[A-Za-z0-9][\w-]*(?:\.[\w-]+)*)",
        _at,
        lead=68,
    ),
    Shape(r"[/\\](?:home|Users)[/\\]", rf"(?:/home|[/\\]Users)[/\\]{{1,4}}(?P<name>{_NAME})", _home, lead=8),
    Shape(r"-(?:home|Users)-", r"(?<![\w>])-(?:home|Users)-(?P<name>[A-Za-z]\w{0,39})", _home, lead=8),
    Shape(r"%2F(?:home|Users)%2F", r"%2F(?:home|Users)%2F(?P<name>[A-Za-z][\w.-]{0,39})(?=%2F)", _home, lead=12),
    Shape(
        r"[r-][w-][xsS-][r-][w-][xtT-][@+.]? {1,6}\d",
        rf"[r-][w-][xsS-][r-][w-][xtT-][@+.]? +\d+ +(?P<name>{_NAME}) ",
        _owner,
        lead=16,
    ),
)
