"""Hosts outside a URL, network addresses and the names of machines."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterator
from functools import lru_cache

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Match, Rule, after, before, has
from contextecho_redaction.rules.personal.domains import (
    INTERNAL,
    OF_A_MACHINE,
    TENANTS,
    host_spans,
    is_private_host,
    is_top_level,
    owner_label,
    registered_name,
)
from contextecho_redaction.rules.personal.go_modules import AS_A_DEPENDENCY, module_clues, use_of
from contextecho_redaction.rules.personal.public_places import is_code_server, shown_public
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.text.spans import DOUBTFUL, PUBLIC, Span, clue
from contextecho_redaction.words.lexicon import is_common, is_known, is_stock_account, is_technical, is_wordy

_SAME_EVERYWHERE = either(
    r"^(?:0|2[45]\d|169\.254\.169)\.|\.0\.0$",  # masks, whole networks and cloud metadata
    r"^(?:192\.0\.2|198\.51\.100|203\.0\.113)\.|^1\.2\.3\.4$",  # documentation
    r"^(?:8\.8\.[48]\.[48]|1\.[01]\.[01]\.1|9\.9\.9\.9)$",  # public resolvers
    r"^(?:192\.168\.[01]\.[01]|10\.0\.\d\.0|(?:10|172\.17)\.0\.0?\.?1)$",  # the usual gateways
)
_SURE_ENDINGS = r"com|net|org|io|edu|co\.(?:uk|jp|nz|za|in|kr|il)|ac\.(?:uk|jp)|(?:com|edu)\.[a-z]{2}|xyz"
_HOST_WORDS = r"ssh|ping|dig|nslookup|curl|r?host(?:name)?|server(?:_name)?|domain|resolve|site|visit"
_BEFORE_A_HOST = rf"(?i)(?:\b(?:{_HOST_WORDS})\W{{1,4}}|_host\W{{1,4}}|@)$"
_LOGGING_IN = r"(?i)(?:\b(?:ssh|r?host(?:name)?|server(?:_name)?|domain)\W{1,4}|_host\W{1,4}|@)$"
_OTHER_ENDINGS = (
    r"dev|app|ai|co|me|cloud|tech|info|eco|biz|eu|us|uk|ca|de|fr|nl|se|no|fi|dk|ch|at|es|it|jp|cn|ru|br|au|cz"
)


@lru_cache(maxsize=16384)
def is_private_address(text: str) -> bool:
    """Loopback, masks, whole networks, documentation ranges and public resolvers are the same everywhere."""
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    if address.is_loopback or address.is_unspecified or address.is_multicast:
        return False
    if address.version == 6:
        return not has(r"(?i)^2001:0?db8:|^2001:4860:4860:|^2606:4700:4700:|^\w{0,4}::\w{0,4}$|^::ffff:", text)
    return not has(_SAME_EVERYWHERE, text)


def _bare_host(match: Match) -> Iterator[Span]:
    """`scipy.io` and `threading.local` are code, so a name made of known words needs more than its ending."""
    host, ahead = match[0], before(match, 40)
    if (
        not is_private_host(host)
        or has(r"^(?:\(|\[| ?= )", after(match, 3))
        or (ahead.endswith("from ") and after(match, 8) == " import ")
        or has(r"(?:import|package|using) $", ahead)
    ):
        return
    if has(r"""apiVersion["']?: *["']?$|apiGroups?["']?: *[\["' -]*$""", ahead):
        yield clue(Kind.HOST, host, PUBLIC, "an API group", registered_name(host))
        return
    if has(r"^(?:self|this|com|org|java|jdk|sun|android)\.", host) and not host.endswith(".com"):
        return
    used_as_host = has(r"^:\d{2,5}\b", after(match, 7)) or has(_BEFORE_A_HOST, ahead)
    owner = owner_label(host)
    coined = not is_wordy(owner) and len(owner) >= 5
    if has(rf"\.(?:{TENANTS})$|{OF_A_MACHINE}", host):
        private = True
    elif has(rf"\.(?:{INTERNAL})$", host):
        private = (
            used_as_host or has(r"\d|-", host) or not is_wordy(host) or (host.count(".") > 1 and not is_common(owner))
        )
    elif has(rf"\.(?:{_SURE_ENDINGS})$", host):
        private = used_as_host or coined or (has(r"\.com?\b", host) and len(owner) > 3 and not is_technical(owner))
        private = private or (not is_known(owner) and has(r"^(?:www|api|mail|staging)\.|-", host))
    else:
        private = (
            used_as_host
            or has(r"^(?:www|api)\.[^.]+\.", host)
            or (coined and not has(r"[/\\]$", ahead) and len(owner) >= 7)
        )
    if path := compiled(r"/([\w.-]{1,100}+)").match(after(match, 101)):
        yield from module_clues(use_of(match), host, path[1])
    if private and use_of(match) in AS_A_DEPENDENCY and not is_code_server(host):
        yield clue(Kind.HOST, host, PUBLIC, "an import path", registered_name(host))
    elif not has(_LOGGING_IN, ahead) and (public := shown_public(match, host, after(match, 60).partition(" ")[0])):
        yield public
    elif private:
        yield from host_spans(match.start(), host)
    elif (
        not host.endswith(".info")
        and not is_technical(owner)
        and not has(r"[/\\]$", ahead)
        and not is_wordy(owner)
        and len(owner) > 3
    ):
        yield Span(*match.span(), Kind.HOST, host, DOUBTFUL, "may be a domain", registered_name(host))


def _host_in_any_country(match: Match) -> Iterator[Span]:
    """Many countries' endings are also those of files, or names of fields."""
    host = match["value"]
    telling = not is_wordy(owner_label(host)) or has(r"\d.*\.(?:com?|net|org)\.", host)
    if (
        telling
        and is_top_level(host[-2:])
        and not has(r"\.(?:py|sh|md|rs|id|tf|cc|so)$", host)
        and is_private_host(host)
    ):
        yield from host_spans(match.start("value"), host)


def _may_name_a_machine(name: str) -> bool:
    return "." not in name or is_private_host(name)


def _is_used_as_an_address(match: Match) -> bool:
    address, ahead = match["value"], before(match, 30)
    if has(r"^[a-z][\w.]*-[\w.-]+ +$", ahead) and has(r"^(?!10\.)\d\d?(?:\.\d\d?){2}\.\d+$", address):
        return False  # a row of `pip list`
    if has(r"(?:(?<![a-z])version|Version|VERSION)[\s\"'(:=>]{1,4}$", ahead) and not address.startswith("192.168."):
        return False  # even one that looks like a private network's address
    if has(r"[\d .,MLHVCSQTAZmlhvcsqtaz-]{20}$", ahead) and has(r"[ a-zA-Z-]\.\d", ahead):
        return False  # an SVG path
    if has(r"(?i)(?://|\b(?:ip|ipv4|inet|host|addr\w*|server|ssh|ping|dns|gateway|via|client)\W{1,4})$", ahead):
        return True
    version = has(r"(?i)(?:[a-z][-/]|[=~<>]=|\^|\b\w*(?:version|ver|release|build|section|oid|rev)\W{0,4})$", ahead)
    if version and not has(r"^(?:10|192\.168|172)\.|^\d{2,3}\.\d{2,3}\.\d{2,3}\.\d{2}", address):
        return False
    return address[1] != "." or has(r"^\d\.\d{3}\.|^\d\.\d\d\.\d{2,3}\.\d{2}", address) or ahead.endswith("@")


_ANY_ENDING = either(_SURE_ENDINGS, _OTHER_ENDINGS, INTERNAL, "in|space|site|aws")
_DOTTED = r"\b(?=[A-Za-z0-9-]{1,63}+\.)"  # turns most places down sooner than the rest would
_LABEL = r"[a-z0-9][a-z0-9-]{0,62}+\."
_WITH_CAPITALS = r"(?=[A-Z0-9]*\d[A-Z0-9]*\.|[A-Za-z0-9]+-)[A-Za-z0-9-]{3,63}+\."  # WS-041, and no name of a class
_CONNECTING = r"""(?:(?i:(?:\b|_)r?host(?:name)?)["']? ?[:=] ?["']?|\b(?:ENOTFOUND|EAI_AGAIN|ssh|ping|nslookup) )"""
_STARTS_A_NAME = r"""(?<![\w$%{}-]|(?<![*="'])\.|\w\*\.|[\w)}]["']\.|://|\\)"""
_NETSTAT_PORT = r"\.(?:2[125]|53|80|123|443|587|993)(?::| >|  | [A-Z]{4}|\r?$)"
_DOTTED_QUAD = r"[1-9]\d{0,2}(?:\.\d{1,3}){3}"
_MAC_IN_PAIRS = r"[0-9a-f]{2}([:-])(?:[0-9a-f]{2}\1){4}[0-9a-f]{2}"
_MAC_IN_FOURS = r"(?:[0-9a-f]{4}\.){2}[0-9a-f]{4}"
_MACHINE_FIELD = r"(?i:(?<![a-z])host ?name|computer_?name|\bmachine_?name|userdomain|nodename)"
_A_DAEMON = r"(?:\d\]|\bkernel|\bsudo):"
_LEVEL = r"(?i)^\W*(?:trace|debug|info|notice|warn|warning|err|error|crit|critical|fatal|severe|alert)$"
_MACHINE = r"(?P<value>[A-Za-z][\w.-]{2,62}+)"

RULES = (
    Rule(
        "host",
        Kind.HOST,
        rf"(?a){_DOTTED}{_STARTS_A_NAME}(?:{_WITH_CAPITALS})?(?:{_LABEL}){{1,8}}{_ANY_ENDING}(?![\w-]|\.\w)",
        trigger=rf"[a-z0-9]\.{_ANY_ENDING}(?:[^\w(-]|$)",
        refine=_bare_host,
        must_catch=(
            "could not resolve «db3.tavolino.corp»",
            "«orders.c9akciq32.eu-west-1.rds.amazonaws.com»:5432",
            "our site, «brindlewick.io», is down",
            "ssh «nas.lan»",
            "Resolved «WS-041.tavolino.lan» and «7KQ2M.emea.corp.google.com»",
            "from («52-14-200-9.cable.net»), rhost=«lab.stanford.edu», by «proxy.brindle.edu.hk»:5070",
            "host «docs-4k7qz9m.svc.pinecone.io»",
            "CN = *.«brindlewick.com»; Domain=.«tavolino.io»",
        ),
        must_keep=(
            "scipy.io and socket.io and threading.local and .env.local",
            "Vector3.up.io and UTF-8.example.com",
            "host.docker.internal, api.default.svc.cluster.local",
            "logger.info, config.dev, user.co, api.example.com, docs.python.org",
            "frame-src *.vimeo.com *.doubleclick.net",
            "from fsspec.implementations.local import LocalFileSystem",
        ),
    ),
    Rule(
        "host-in-any-country",
        Kind.HOST,
        rf"{_CONNECTING}(?P<value>(?:{_LABEL}){{1,8}}(?!{_ANY_ENDING}\b)[a-z]{{2}})(?![\w(\[-]|\.\w)",
        trigger=r"(?i)(?:host(?:name)?|ENOTFOUND|EAI_AGAIN|ssh|ping|nslookup)\W{1,4}[a-z0-9-]+\.[a-z0-9]",
        refine=_host_in_any_country,
        must_catch=("Could not resolve host: «db.tavolino.pl»", "rhost=«n41.cable.net.tw»", "ssh «brindlewick.hu»"),
        must_keep=("host: req.user.id", "host=cfg.db.ip", "DB_HOST=settings.py", "ping zorvath.py", "host=db2cfg.id"),
    ),
    Rule(
        "ipv4",
        Kind.IP,
        rf"(?<![0-9A-Za-z]|\w\.)(?P<value>{_DOTTED_QUAD})(?![0-9A-Za-z])(?:(?!\.\d{{1,3}}\b)|(?={_NETSTAT_PORT}))",
        trigger=r"\d\.\d{1,3}\.\d{1,3}\.\d",
        where=_is_used_as_an_address,
        accept=is_private_address,
        must_catch=(
            "ssh ops@«52.14.200.9»",
            "«10.20.3.17»:5432",
            "inet «5.9.10.11»/24",
            "tcp4 «52.14.200.9».443 ESTABLISHED",
        ),
        must_keep=(
            "127.0.0.1 0.0.0.0 255.255.255.0 10.0.0.0/8 8.8.8.8",
            "numpy==1.26.4.1 Edge/120.0.22.1 oid 1.3.6.1.4.1 2.5.4.3.22",
            'AssemblyVersion("10.2.14.3") <Version>172.18.0.4</Version>',
            'd="M11 18c0 1.52-.87 2.83-2.12 13.51.98.32 2.05.49"',
        ),
    ),
    Rule(
        "ipv4-in-a-name",
        Kind.IP,
        r"\b(?:ip|ec2)-(?P<value>\d{1,3}(?:-\d{1,3}){3})\b",
        trigger=r"(?:ip|ec2)-\d+-\d+-\d+-\d",
        must_catch=("node ip-«10-42-7-19» ready",),
        must_keep=("zip-1-2-3-4",),
    ),
    Rule(
        "ipv6",
        Kind.IP,
        r"(?i)(?<![\w:.])(?:[23][0-9a-f]{3}|f[cde][0-9a-f]{2})(?::[0-9a-f]{0,4}){2,7}(?<!\w:)(?![\w(]|:\w)",
        trigger=r"(?i)[23f][0-9a-f]{3}:[0-9a-f]{0,4}:[0-9a-f:]",
        accept=is_private_address,
        must_catch=("inet6 «fe80::1c2d:3e4f:5a6b:7c8d»%en0", "[«2a01:4f8:c17:b8f::2»]:443"),
        must_keep=("::1, fe80::1, 2001:db8::7, Face::add, 2026:03:02",),
    ),
    Rule(
        "mac",
        Kind.MAC,
        rf"(?i)(?<![\w-]|\b[0-9a-f]{{2}}:)(?:{_MAC_IN_PAIRS}|{_MAC_IN_FOURS})(?!\w|[:.-][0-9a-f]{{2}})",
        trigger=r"(?i)(?:[0-9a-f]{2}[:-]){5}[0-9a-f]{2}|(?:[0-9a-f]{4}\.){2}[0-9a-f]{4}",
        accept=r"(?i)[a-f]|:",
        unless=r"(?i)^(?:00.00.00|ff.ff|aa.bb.cc|00.11.22|01.23.45)",
        must_catch=("ether «3c:22:fb:0a:91:7e»", "Physical Address: «3C-22-FB-0A-91-7F»"),
        must_keep=("ff:ff:ff:ff:ff:ff", "26-03-02-09-14-55"),
    ),
    *rows(
        Rule(
            "machine",
            Kind.MACHINE,
            "",
            lines=1,
            accept=_may_name_a_machine,
            unless=(is_stock_account, is_wordy),
            must_keep=("hostname=args.hostname", "hostname: localhost", "Linux version 6.8.0"),
        ),
        Row(
            "in-a-field",
            rf"""{_MACHINE_FIELD}(?:["']? ?[:=] {{0,20}}["']|=|: {{1,20}}|(?<=HostName) +){_MACHINE}(?![(\[])""",
            r"(?i)host ?name|computer_?name|machine_?name|userdomain|nodename",
            ("HOSTNAME=«zorvath-ws3»", '"_HOSTNAME" : "«zorvath-ws3»"'),
        ),
        Row("from-hostname", rf"^[$%] hostname\n{_MACHINE}(?![(\[])", r"[$%] hostname", "$ hostname\n«kelvarra»"),
        Row(
            "from-uname",
            rf"\b(?:Linux|Darwin) (?=\S+ \d+\.\d+\.\d+){_MACHINE}(?![(\[])",
            r"(?:Linux|Darwin) \S+ \d",
            "Linux «kelvarra» 6.8.0-31-generic",
        ),
    ),
    *rows(
        Rule(
            "machine",
            Kind.MACHINE,
            rf"{_MACHINE} [\w./()-]+(?:\[\d+\])?:",
            where=lambda match: has(rf"{_A_DAEMON}$", match[0]) or not is_wordy(match["value"]),
            accept=_may_name_a_machine,
            unless=(is_stock_account, is_technical, _LEVEL),
            must_keep=(
                "Mar  2 09:14:55 localhost sshd[412]: closed",
                "Mar  2 09:14:55 WARN pool[2]: full",
                "Mar  2 09:14:55 Baking bread: rye",
            ),
        ),
        Row(
            "in-syslog",
            r"^\p{L}{3,4}\.? [ \d]\d \d\d:\d\d:\d\d ",
            r"(?i)[a-z.] [ \d]\d \d\d:\d\d:\d\d [a-z]",
            ("Mar  2 09:14:55 «kelvarra» sshd[412]: closed", "Mar  2 09:14:55 «attic-box» su(pam_unix)[4]: closed"),
        ),
        Row(
            "in-a-journal",
            rf"^\d{{4}}-\d\d-\d\dT[\d:.]+[+-]\d\d:?\d\d (?=\S+ \S*{_A_DAEMON})",
            r"\d[+-]\d\d:?\d\d [A-Za-z][\w.-]+ [\w./()-]+[\[:]",
            "2026-03-02T09:14:55.412+01:00 «kelvarra» kernel: eth0 is up",
        ),
    ),
)
