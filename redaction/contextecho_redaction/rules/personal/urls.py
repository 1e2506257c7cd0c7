"""Links. A link stays if its host is public and its path names no account or shared document."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import unquote

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Match, Rule, has
from contextecho_redaction.rules.personal.domains import host_spans, is_private_host, names_software
from contextecho_redaction.rules.personal.public_places import shown_public
from contextecho_redaction.rules.personal.repositories import is_public_owner
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.rules.samples import HEX, PASSWORD, noise
from contextecho_redaction.rules.secrets.stand_ins import is_stand_in
from contextecho_redaction.text.spans import WEAK, Span, clue
from contextecho_redaction.words.lexicon import is_known, is_stock_account, is_technical, is_wordy, looks_random

_NO_HOST_FOLLOWS = either(
    r"s3a?|gs|oss|r2|file|vscode\S*|chrome\S*|node|docker|containerd|cri-o|webpack\S*|android|content|asset|res|pack"
)
_FOR_READERS = either(
    r"^(?:docs?|developers?|help|support|guides?|learn|blog)\.|\.git(?:hub|lab)\.io/|\.go(?:b|uv|vt)?\.\w\w/",
    r"^[^/]+(?:/[\w-]+)?/(?:docs?|documentation|guides?|manual|reference|spec|blog|pub|class|courses?|teaching)/",
)
_PATH = r"""(?:[^\s"'`<>\\|\]\[{}()\p{Lo}。，、]|\{[\w.]{0,40}\}){0,4000}+"""


def _userinfo(match: Match) -> Iterator[Span]:
    """Name and password become one placeholder: with a colon between two, scanners would still see a credential."""
    user, colon, password = match["value"].partition(":")
    secret = password if colon else user
    if (
        is_stand_in(secret)
        or has(r"(?i)^(?:pw|pwd|port|p|b|bar|passphrase)$", secret)
        or not (colon or looks_random(user))
    ):
        if user and not colon and not is_stock_account(user) and not is_wordy(user) and not is_stand_in(user):
            yield Span(*match.span("value"), Kind.USER, user)
        return
    yield Span(*match.span("value"), Kind.CREDENTIAL, secret)
    if (decoded := unquote(secret)) != secret:
        yield clue(Kind.CREDENTIAL, decoded)


def _link(match: Match) -> Iterator[Span]:
    host = match["host"].rstrip(".")
    if not is_private_host(host) or has(f"^{_NO_HOST_FOLLOWS}$", match["scheme"]):
        return
    path = match["path"].rstrip(".,;:!?*")
    public = None if match["port"] or not has(r"^(?:https?|ftp)$", match["scheme"]) else shown_public(match, host, path)
    named = [public] if public else list(host_spans(match.start("host"), host))
    yield from named
    is_telling = _is_odd if not public else looks_random if has(_FOR_READERS, host + path) else _may_be_an_account
    # Plain words such as /api/v1/orders tell a reader what the code does. From the first odd part on, the rest goes.
    for part in compiled(r"[^/?&#=:]+").finditer(path):
        if is_telling(part[0]):
            start, site = match.start("path") + part.start(), "" if public else named[0].site
            yield Span(start, match.start("path") + len(path), Kind.URL, path[part.start() :], WEAK, site=site)
            break


def _is_odd(part: str) -> bool:
    return not is_wordy(part) and not has(r"^v?\d{1,5}(?:\.\d+)*$|^\$?\{.*\}$|^\$\w+$|^llms\b", part)


def _may_be_an_account(part: str) -> bool:
    """Nothing else in a link to a well-known site says whose page it is."""
    return _is_odd(part) or part.startswith("@") or (part.isalpha() and not is_known(part) and not names_software(part))


def _personal_link(match: Match) -> Iterator[Span]:
    path = match["value"].rstrip(".,;:!?*")
    if not path or has(r"^(?:docs?|help|developers?|api|about|pricing|intent|oauth2?|share|home|login)\b|^\$?\{", path):
        return
    if is_public_owner(path) or is_technical(path) or has(r"^[\w/]*(?:X{4}|0{8})", path):
        return
    webhook = has(r"hooks", match[0])
    yield Span(match.start("value"), match.start("value") + len(path), Kind.TOKEN if webhook else Kind.URL, path, WEAK)
    for part in compiled(r"[\w-]{20,}").findall(path):
        if looks_random(part):
            yield clue(Kind.TOKEN if webhook else Kind.URL, part)


_ONE_TIME = r"reset|verify|confirm|invit|activat|magic|unsubscribe"
_URL_USER = r"""[^\s/:@"'`]{0,200}+"""
_URL_PASSWORD = r"""(?:@[\w.-]{1,99}+)?:(?!\d{1,5}[/?"'])[^\s"'`,]{1,200}"""
_SCHEME = r"(?<![a-z0-9+])(?P<scheme>[a-z][a-z0-9+]{1,20}+)"
_HOST = r"(?P<host>[\p{LC}\d][\p{LC}\d_.-]{0,250}+)(?![{$%])"


def _site(name: str, hosts: str, example: str) -> Row:
    return Row(name, rf"(?<![\w.-])(?:www\.)?(?:{hosts})", hosts.replace("(?=", "(?:"), example)


RULES = (
    Rule(
        "url-credentials",
        Kind.CREDENTIAL,
        rf"(?<=[a-z0-9]://)(?P<value>{_URL_USER}(?:{_URL_PASSWORD})?)@(?=[\w<\[$({{/])",
        trigger=r"://[^\s]{1,120}@",
        refine=_userinfo,
        must_catch=(
            f"postgres://«app:{PASSWORD}»@db:5432/x",
            "amqp://«ops:p@ss/W0rd#1»@localhost",
            f"https://«{noise(32, HEX)}»@localhost/1",
        ),
        must_keep=(
            "postgres://user:password@localhost",
            "redis://:${PASS}@cache",
            "http://localhost:5173/@vite/client",
        ),
    ),
    Rule(
        "link",
        Kind.HOST,
        rf"{_SCHEME}://(?:[^\s/]{{1,400}}@)?{_HOST}(?P<port>:\d{{1,5}})?(?P<path>{_PATH})",
        trigger=r"://",
        refine=_link,
        must_catch=("https://«wiki.tavolino.dev»/api/v1/orders", "https://«brindle.atlassian.net»/browse/«OPS-12»."),
        must_keep=(
            "https://docs.python.org/3/x.html http://localhost:3000 http://backend:8000 https://api.example.com",
        ),
    ),
    Rule(
        "page-of-a-publisher",
        Kind.USER,
        r"(?:(?:npmjs|pypi|crates|rubygems|nuget)\.[a-z]{2,3})/(?:~|users?/|profiles/)(?P<value>[\w.-]{2,40}+)",
        trigger=r"(?:npmjs|pypi|crates|rubygems|nuget)\.[a-z]{2,3}/[~up]",
        unless=is_public_owner,
        must_catch=("at pypi.xyz/user/«ivarga»",),
        must_keep=("at pypi.xyz/project/requests",),
    ),
    Rule(
        "one-time-link",
        Kind.CREDENTIAL,
        rf"/(?:[a-z]{{1,12}}[_-])?(?:{_ONE_TIME})[a-z_-]{{0,16}}+/(?:\w{{1,8}}/)?(?P<value>[\w-]{{20,999}}+)(?![./]\w)",
        trigger=rf"[/_-](?:{_ONE_TIME})[a-z_-]*/",
        accept=(looks_random, r"\d"),
        unless=is_stand_in,
        must_catch=(f"http://localhost:3000/reset-password/«{noise(40)}»",),
        must_keep=("/auth/reset-password/:token", "app/verify/EmailVerificationFormV2.tsx"),
    ),
    *rows(
        Rule(
            "link-to",
            Kind.URL,
            rf"(?P<value>{_PATH})",
            refine=_personal_link,
            must_keep=("https://www.figma.com/developers/api",),
        ),
        _site(
            "a-google-document",
            r"(?:(?:docs|drive|calendar|photos|sites|script|colab\.research|mail)\.google\.com|forms\.gle)/",
            f"https://docs.google.com/«document/d/{noise(44)}/edit»",
        ),
        _site(
            "a-shared-page",
            r"(?:notion\.(?:so|com)|(?:figma|airtable|dropbox|loom|miro|pastebin)\.com)/",
            f"https://www.figma.com/«file/{noise(22)}»",
        ),
        _site(
            "a-tracker",
            r"(?:linear\.app|trello\.com|(?:app\.)?(?:asana|clickup)\.com)/",
            "https://linear.app/«tavolino/issue/OPS-12»",
        ),
        _site(
            "a-meeting",
            r"(?:meet\.google\.com|zoom\.us|teams\.microsoft\.com|calendly\.com)/",
            "https://meet.google.com/«kqv-zxwp-bdt»",
        ),
        _site(
            "a-chat",
            r"(?:(?:app\.)?slack\.com|t\.me|wa\.me|discord\.gg|discord(?:app)?\.com/(?:channels|invite))/",
            "https://discord.gg/«kqvZxwp4»",
        ),
        _site(
            "a-webhook",
            r"(?:discord(?:app)?\.com/api/webhooks|hooks\.(?:slack|zapier)\.com/\w+)/",
            f"https://hooks.slack.com/services/«T1/B2/{noise(24)}»",
        ),
        _site(
            "a-cloud-console",
            r"(?:console\.(?:cloud|firebase)\.google|(?:[\w.-]*\.)?console\.aws\.amazon|portal\.azure)\.com/",
            "https://console.firebase.google.com/«project/tavolino»",
        ),
        _site(
            "a-dashboard",
            r"(?:dashboard\.(?:stripe|heroku|render)|dash\.cloudflare)\.com/|supabase\.com/dashboard/project/",
            "https://dashboard.heroku.com/«apps/tavolino»",
        ),
        _site(
            "a-monitor",
            r"(?:app\.datadoghq\.\w+|app\.circleci\.com|sentry\.io/organizations)/",
            "https://sentry.io/organizations/«tavolino/issues»",
        ),
        _site(
            "a-social-account",
            r"(?:twitter|x|facebook|instagram|tiktok)\.com/|(?:medium\.com|youtube\.com|mastodon\.social)/(?=@)|bsky\.app/profile/",
            "https://x.com/«ivarga»",
        ),
        _site(
            "a-profile",
            r"(?:\w\w\.)?linkedin\.com/(?:in|company)/|(?:reddit|stackoverflow)\.com/(?:u|users?)/",
            "linkedin.com/in/«mark-brown-12»",
        ),
        _site(
            "a-deployment",
            r"vercel\.com/(?=[\w-]+-projects/)|app\.netlify\.com/",
            "https://app.netlify.com/«sites/tavolino»",
        ),
        _site(
            "a-portrait",
            r"gravatar\.com/avatar/|avatars\.githubusercontent\.com/",
            "https://avatars.githubusercontent.com/«u/40391827»",
        ),
        _site(
            "a-talk-with-a-model",
            r"(?:chatgpt\.com|chat\.openai\.com|claude\.ai)/(?:c|share|chat|project)/|claude\.ai/code/(?=.)",
            f"https://claude.ai/share/«{noise(24, HEX)}»",
        ),
        _site("a-place", r"google\.com/maps/", "https://www.google.com/maps/«place/Tavolino»"),
    ),
)
