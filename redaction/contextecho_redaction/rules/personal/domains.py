"""Whose a host name is. One is public only if its domain is listed exactly; any other points at somebody."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import has
from contextecho_redaction.rules.personal.invented import MADE_UP_DOMAIN
from contextecho_redaction.rules.rows import either
from contextecho_redaction.text.spans import Span, clue
from contextecho_redaction.words.lexicon import in_dictionary, is_technical, is_wordy, word_list

TENANTS = either(
    r"atlassian\.net|slack\.com|zendesk\.com|okta(?:preview)?\.com|auth0\.com|sharepoint\.com|onmicrosoft\.com",
    r"salesforce\.com|force\.com|service-now\.com|myshopify\.com|herokuapp\.com|vercel\.app|netlify\.app|pages\.dev",
    r"workers\.dev|fly\.dev|onrender\.com|railway\.app|github\.io|gitlab\.io|medium\.com|substack\.com|notion\.site",
    r"supabase\.(?:co|in)|firebaseapp\.com|firebaseio\.com|web\.app|appspot\.com|run\.app|cloudfunctions\.net",
    r"gserviceaccount\.com|googleusercontent\.com|cloudfront\.net|elasticbeanstalk\.com|awsapps\.com|on\.aws",
    r"azurewebsites\.net|azurecr\.io|windows\.net|azure\.net|(?:openai|cloudapp|database|documents)\.azure\.com",
    r"mongodb\.net|neon\.tech|upstash\.io|snowflakecomputing\.com|cloud\.databricks\.com|sentry\.io|grafana\.net",
    r"jfrog\.io|ngrok(?:-free)?\.(?:io|app|dev)|trycloudflare\.com|ts\.net|zoom\.us|digitaloceanspaces\.com",
    r"ondigitalocean\.(?:com|app)|r2\.dev|r2\.cloudflarestorage\.com|duckdns\.org|hf\.space|storage\.googleapis\.com",
    r"(?:s3[\w.-]{0,30}|[\w-]{1,30}\.(?:rds|elb|cache|es|redshift|eks|compute)|compute-1)\.amazonaws\.com",
    r"(?:execute-api|dkr\.ecr|elb)\.[\w-]{1,30}\.amazonaws\.com",
)
"""Platforms that give each customer a name under their own."""

_SERVICE_LABELS = r"www|api|app|docs?|hooks|help|support|status|developers?|cdn|login|blog|assets|static|files|js"
_SHARED_LABELS = rf"^(?:{_SERVICE_LABELS}|bucket|iam|developer|\w+\.core)$"
INTERNAL = r"internal|corp|intranet|intra|lan|local|localdomain|home\.arpa|private|consul|svc"
OF_A_MACHINE = r"\.(?:corp|internal|intranet)\.[^.]+\.(?:com|net|org)$|(?<!\d)(?:\d{1,3}[-.]){4}[\w.-]*[a-z]$"
"""In a firm's inner network, or named after its address. That is private under any domain."""
_OF_PACKAGES = {
    "org": "anaconda conda-forge cpan debian golang maven npmjs nuget packagist pypi pythonhosted rubygems",
    "com": "anaconda npmjs npmmirror yarnpkg",
    "io": "conda crates jsr",
}
"""The public sites of languages and their packages, by ending."""
_EXAMPLE_LABELS = r"[a-z]|(?:my|your|some|fake)-[a-z-]+|anything|bad|evil|(?:un)?trusted|malicious|external|other"
_AN_EXAMPLE = rf"(?:^|\.)(?:(?:{_EXAMPLE_LABELS})\.(?:com|org|net|dev|xyz)|[a-c]\.io)$"
_GENERATED = r"^(?=.{9})(?:[a-z-]*\d+[a-z]+){2}"
"""A label that a service drew for one customer."""
_MADE_UP = r"example|test|domain|foo|(?:your|my)-?(?:domain|site|app|company|server)|company|website|evil|attacker"
_RESERVED = rf"(?:^|\.)(?:localhost|example|test|invalid|(?:{_MADE_UP}|bar|host|acme|app|site)\d?\.(?:com|org|net|io))$"
_OF_AN_INSTITUTION = either(
    r"\.(?:edu|int)$|(?:^|\.)(?:edu|ac|go|gob|gouv|govt|gv|gc|jus|leg|lg|nic)\.\w\w$",
    r"(?:^|\.)(?:bund\.de|admin\.ch|canada\.ca|nhs\.uk|overheid\.nl|(?:uni|tu|univ)-[a-z-]+\.(?:de|fr))$",
)
_FOR_VISITORS = either(
    rf"^(?:{_SERVICE_LABELS}|en|get|install|downloads?|registry|dashboard|console|learn|guides?|community|forums?)$",
    r"^(?:packages|pkg|repo|releases|manual|reference|play|images?|img|fonts|maps|news|open|platform|cloud)$",
)
_FOR_STAFF = either(
    r"\d|hpc|cluster|login|intra|internal|portal|git|jira|confluence|jenkins|grafana|vpn|mail|admin|staging|moodle",
    r"(?:^|-)(?:my|sso|idp|cas|auth|ssh|db|dev|test|qa|uat|prod|lms|canvas|wiki|people|staff|users|proxy)(?:$|-)",
)


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_encoded_idn=False)  # which would triple the time to load


def is_top_level(ending: str) -> bool:
    return _suffixes().publicsuffix(ending, accept_unknown=False) is not None


@lru_cache(maxsize=4096)
def registered_name(host: str) -> str:
    """What its owner registered, by the Public Suffix List: `db.shop.co.uk` gives `shop.co.uk`."""
    host = host.lower()
    if tenant := compiled(rf"(?<![^.])[^.]+\.(?:{TENANTS}|{INTERNAL})$").search(host):
        return tenant[0]
    return _suffixes().privatesuffix(host) or host


def owner_label(host: str) -> str:
    """The one label that names a host's owner."""
    return registered_name(host).partition(".")[0]


def is_reserved(host: str) -> bool:
    """For examples, or named as only an example is: `a.com`, `evil.org`, `my-private-registry.com`."""
    label = host.lower().split(".")[-2:][0]
    return has(f"{_RESERVED}|{MADE_UP_DOMAIN}", host.lower()) or (
        has(_AN_EXAMPLE, host.lower()) and is_wordy(label) and host != "x.com"
    )


def is_internal(host: str) -> bool:
    return "." not in host or has(rf"(?i)\.(?:{INTERNAL})$", host)


@lru_cache(maxsize=4096)
def is_private_host(host: str) -> bool:
    host = host.lower().rstrip(".")
    if "." not in host:
        return not is_wordy(host.rstrip("0123456789")) and not host.startswith(("your-", "your_"))
    if is_reserved(host) or not has(r"\.\p{L}{2,}$", host):
        return False
    if tenant := compiled(rf"^(.+?)\.(?:{TENANTS})$").match(host):
        name = tenant[1].removesuffix(".iam")
        made_up = has(r"^(?:my|your)(?:-?[a-z]+$|-)|^(?:example|fixture|abc123|xx+)", name) and is_wordy(
            name.removeprefix("your").rstrip("123")
        )
        return not (made_up or has(_SHARED_LABELS, name) or name in word_list("public_owners"))
    if inside := compiled(rf"^(.+?)(?:\.svc\.cluster)?\.(?:{INTERNAL})$").match(host):
        of_an_example = has(r"(?:^|\.)(?:acme|example)$", inside[1]) and is_wordy(inside[1])
        return not (of_an_example or all(map(is_technical, compiled(r"[.-]").split(inside[1]))))
    labels = host.split(".")
    listed = any(".".join(labels[start:]) in word_list("public_hosts") for start in range(len(labels) - 1))
    if listed or labels[-2] in _OF_PACKAGES.get(labels[-1], "").split():
        return has(OF_A_MACHINE, host) or any(has(_GENERATED, label) for label in labels[:-2])
    if has(rf"\.gov(?:\.\w\w)?$|^(?:{TENANTS})$", host):
        return False
    return is_top_level(labels[-1]) or not (is_technical(labels[-1]) and is_wordy(host))


def names_software(word: str) -> bool:
    """As `markdownlint` does, and no everyday word."""
    return (is_technical(word) or word.lower() in word_list("software")) and not in_dictionary("en", word.lower())


@lru_cache(maxsize=4096)
def is_a_front(host: str) -> bool:
    """Of the hosts under a domain, one that is there for visitors: neither a customer's nor the staff's."""
    labels = host.lower().removesuffix(registered_name(host)).split(".")[:-1]
    if has(_OF_AN_INSTITUTION, host.lower()):
        return not any(has(_FOR_STAFF, label) for label in labels)
    return not is_internal(host) and all(has(_FOR_VISITORS, label) for label in labels)


@lru_cache(maxsize=4096)
def is_well_known(host: str) -> bool:
    """The front of a state, a university, a brand or a tool. Unlike a public host, it may be the donor's employer."""
    site = registered_name(host)
    of_a_tool = has(r"^[^.]{4,}\.(?:com|org|net|io|dev|ai|sh|rs|app)$", site) and names_software(owner_label(site))
    return (of_a_tool or has(_OF_AN_INSTITUTION, site) or site in word_list("known_sites")) and is_a_front(host)


def host_spans(start: int, host: str) -> Iterator[Span]:
    """The host itself, and the part of it that names its owner."""
    site = "" if is_internal(host) else registered_name(host)
    yield Span(start, start + len(host), Kind.HOST, host, site=site)
    if "." not in host:
        return
    label = owner_label(host)
    if has(r"^[\w-]+\.(?:local|lan)$", host) and has(r"-|\d", label):
        yield clue(Kind.HOST, label)
    elif not has(rf"(?i)\.(?:{TENANTS}|{INTERNAL})$", host):
        yield clue(Kind.HOST, site, site=site)
    elif site.endswith((".github.io", ".gitlab.io")):
        return  # most are a library's pages, whose name the code needs
    elif len(label) >= 6 and not is_wordy(label.rstrip("0123456789")) and not has(r"\d.*[a-z-]", label):
        yield clue(Kind.HOST, label, site=site)
