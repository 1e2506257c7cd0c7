"""Ids that a service resolves to their owner for anyone who asks, and the time zone."""

from __future__ import annotations

import base64
from contextlib import suppress

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Match, Rule, before, has
from contextecho_redaction.rules.personal.repositories import is_public_owner
from contextecho_redaction.rules.rows import Row, rows, with_any_spacing
from contextecho_redaction.rules.samples import HEX, noise

_SET = r"""["']? ?[:=] ?["']?"""
_OWNED = (
    r"(?i:sender|installation|repository|repo|org|organization|owner|chat|guild|channel|workspace|facebook_app|pixel)"
)
_AVATARS = r"(?:githubusercontent\.com/u/|user-images\.githubusercontent\.com/|/user/avatar/|discordapp\.com/avatars/)"
_REGIONS = r"(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)"
_ZONE = rf"\b{_REGIONS}/[A-Z][A-Za-z_-]{{2,24}}+(?:/[A-Z][A-Za-z_]{{2,24}}+)?(?![\w/.]\w)"


def _is_a_node(value: str) -> bool:
    """GitHub's older ids are the base64 of a type and a number."""
    with suppress(ValueError):
        return has(r"^0\d+:[A-Za-z]+\d+", base64.b64decode(value + "==").decode())
    return False


def _is_the_own_zone(match: Match) -> bool:
    """A list of zones is a menu, and says nothing of where anyone lives."""
    around, ahead = match.string[max(0, match.start() - 400) : match.end() + 400], before(match, 40)
    most = 2 if has(r"""(?i)(?:tz|zone\w*)["']?\s?[:=(,>]""", ahead) else 1
    return len(set(compiled(_ZONE).findall(around))) <= most and not has(r"(?i)\be\.g\.|\bexample|such as", ahead)


RULES = with_any_spacing(
    *rows(
        Rule(
            "account-id",
            Kind.CLOUD,
            "",
            distinct=5,
            unless=r"12345|98765|54321|0000|(?i:xxx|abcde)",
            lines=1,
            must_keep=('{"login": "admin", "id": 1}', "chat_id = 123456789", "G-XXXXXXXXXX", "T_kwargs = None"),
        ),
        Row(
            "beside-a-login",
            r'"(?:login|username|full_name)": ?"[^"\n]+",\s{0,30}"id": ?(?P<value>\d{5,12})\b',
            r'"(?:login|username|full_name)": ?"',
            '{"login":"admin","id":«90817263»}',
        ),
        Row(
            "beside-a-later-login",
            r'"id": ?(?P<value>\d{5,20}),\s{0,30}"(?:login|username|avatar_url)"',
            r'"id": ?\d{5,20},',
            '{"id":«90817263»,"login":"admin"}',
        ),
        Row(
            "in-an-avatar",
            rf"{_AVATARS}(?P<value>\d{{5,20}})\b",
            _AVATARS,
            "/uploads/-/system/user/avatar/«90817263»/a.png",
        ),
        Row(
            "beside-a-node",
            r'"(?:id|databaseId)": ?(?P<value>\d{5,12}),\s{0,30}"node_id"',
            r'd": ?\d{5,12},',
            '"id": «90817263», "node_id": null',
        ),
        Row(
            "of-a-github-node",
            r"(?<![\w-])(?P<value>[A-Z]{1,8}_(?:k[gw]|l[AQ]|m[AQ])[DH][OP][\w-]{5,60}+)",
            r"[A-Z]_(?:k[gw]|l[AQ]|m[AQ])[DH][OP]",
            f"--project-id «PVT_kwDO{noise(12)}»",
        ),
        Row(
            "in-a-field",
            rf"{_OWNED}_?(?i:id){_SET}-?(?P<value>\d{{6,20}})\b",
            rf"{_OWNED}_?(?i:id){_SET}-?\d{{6}}",
            "MESSAGING_SENDER_ID=«40817263541»",
        ),
        Row(
            "of-a-google-project",
            rf"(?:(?i:project_?number){_SET}|\bprojects/|\b1:(?=\d+:(?:web|android|ios):))(?P<value>\d{{10,13}})\b",
            r"(?i:project_?number)|projects/\d{10}|1:\d{10,13}:[wai]",
            "appId: 1:«40817263541»:web:0a1b",
        ),
        Row(
            "of-a-google-client",
            r"\b(?P<value>\d{10,13})-\w{20,40}\.apps\.google",
            r"\.apps\.google",
            f"«40817263541»-{noise(32, HEX)}.apps.google",
        ),
        Row(
            "for-analytics",
            r"\b(?P<value>G-(?=[A-Z]*\d)[A-Z0-9]{10}|GTM-[A-Z0-9]{6,8}|UA-\d{6,10}-\d\d?|pub-\d{16})\b",
            r"G-[A-Z0-9]{10}|GTM-|UA-\d{6}|pub-\d{16}",
            "gtag('config', '«G-7K4QZ9M2TB»')",
        ),
        Row(
            "with-a-vendors-prefix",
            r"\b(?P<value>(?:prj|team|acct|dpl)_(?=[a-z]*[A-Z])(?=[A-Za-z]*\d)[A-Za-z0-9]{16,32}|wx[0-9a-f]{16})\b",
            r"(?:prj|team|acct|dpl)_\w{16}|wx[0-9a-f]{16}",
            f'"projectId": "«prj_A7{noise(24)}»"',
        ),
        Row(
            "at-cloudflare",
            rf"(?i:zone|database|namespace)_?(?i:id){_SET}(?P<value>[0-9a-f]{{8}}(?:-?[0-9a-f]{{4}}){{3}}-?[0-9a-f]{{12}})\b",
            rf"(?i:zone|database|namespace)_?(?i:id){_SET}[0-9a-f]{{8}}",
            f'zone_id = "«{noise(32, HEX)}»"',
        ),
        Row(
            "in-a-github-link",
            r"(?:/actions/runs/|/job/|\bgh run \w+ |#issuecomment-|#discussion_r|/repositories/)(?P<value>\d{8,14})\b",
            r"(?:/actions/runs/|/job/|gh run \w+ |#issuecomment-|#discussion_r|/repositories/)\d{8}",
            "gh run view «18407263541»",
        ),
    ),
    Rule(
        "gist",
        Kind.CLOUD,
        r"(?:gist\.github(?:usercontent)?\.com[:/](?:(?P<name>[\w<>-]+)/)?|\bgists/|\bgh gist \w+ )(?P<value>[0-9a-f]{20,32})\b",
        trigger=r"gist\.github|gists/[0-9a-f]|gh gist ",
        where=lambda match: not is_public_owner(match["name"] or ""),
        must_catch=(f"gh gist edit «{noise(32, HEX)}»",),
        must_keep=(f"https://gist.github.com/octocat/{noise(32, HEX)}",),
    ),
    Rule(
        "older-github-node",
        Kind.CLOUD,
        r"(?<![\w+/])MD[A-Za-z0-9]{12,80}+={0,2}",
        trigger=r"MD[A-Za-z0-9][0-9w-z][A-Za-z0-9]{10}",
        accept=_is_a_node,
        must_catch=(f"node «{base64.b64encode(b'04:User90817263').decode()}»",),
        must_keep=("MDX5ComponentsProvider",),
    ),
    Rule(
        "time-zone",
        Kind.POSTAL,
        _ZONE,
        trigger=rf"{_REGIONS}/[A-Z]",
        where=_is_the_own_zone,
        must_catch=("<timezone>«Europe/Lisbon»</timezone>", 'os.getenv("TZ", "«America/Sao_Paulo»")'),
        must_keep=("TZ=UTC", '["Europe/Paris", "Asia/Tokyo", "America/Lima"]', "a zone, e.g. Europe/Paris"),
    ),
)
