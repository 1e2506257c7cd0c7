"""Links and remotes. Shape cannot tell a firm's site from a library's, so a plain link weighs little."""

from __future__ import annotations

from contextecho_redaction.audit.blunt.shape import Hit, Shape, Sighting, says
from contextecho_redaction.kinds import Check

_FORGE = r"^(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|gitee\.com)$"
_NOWHERE = (
    r"(?:^|[.-])(?:example|test|invalid|localhost|acme|foo|(?:my|your)-?(?:app|org|domain|company|site)|owner|org|user)"
    r"[./-]|\.(?:example|test|invalid|localhost)$|(?:docker|google|containers)\.internal$|^[\d.]+$"
)
_INSIDE = r"\.(?:internal|intranet|intra|corp|lan|local|home\.arpa|ts\.net)$"
_STAFF_ONLY = (
    r"(?:^|[.-])(?:internal|intranet|corp|vpn|sso|admin|staging|stage|stg|uat|qa|prod|jira|confluence|wiki|git|gitlab"
    r"|jenkins|ci|grafana|kibana|vault|nexus|artifactory|db|bastion)\d*[.-](?:[\w-]+\.)+[a-z]+$"
)
_TENANT = (
    r"^(?!www\.|api\.|docs\.|app\.|developer\.|support\.)[\w.-]+\.(?:atlassian\.net|slack\.com|sharepoint\.com|okta\.com"
    r"|zendesk\.com|herokuapp\.com|supabase\.co|azurewebsites\.net|ngrok(?:-free)?\.\w+|rds\.amazonaws\.com)$"
)


def _link(hit: Hit) -> Sighting | None:
    host, steps = hit["host"].lower(), hit["path"].split("/")[1:3] if hit["path"][:1] == "/" else []
    if hit["path"][:1] == ":":
        steps = hit["path"][1:].split("/")[:2]
    is_remote = hit["start"] in ("git@", "ssh://") or says(r"\b(?:origin|remote)\b[^/]{0,12}$|^To $", hit.before())
    if says(_FORGE, host):
        if len(steps) < 2 or not all(steps):
            return None
        name = f"{host}/{steps[0]}/{steps[1].rstrip('.').removesuffix('.git')}"
        weight = 0.75 if is_remote else 0.5 if hit["path"].endswith(".git") else 0.35
        reason = "a git remote" if weight >= 0.5 else "a link to a repository"
        return Sighting(name, Check.URL, reason, 0.2 if says(_NOWHERE, "/-".join(steps) + "/") else weight)
    return _host(host, is_remote and hit["path"].endswith(".git"))


def _host(host: str, is_remote: bool) -> Sighting | None:
    if says(_NOWHERE, host):
        return None
    if is_remote:
        return Sighting(host, Check.URL, "the host of a git remote", 0.75)
    if says(_INSIDE, host):
        return Sighting(host, Check.URL, "a host on a private network", 0.75)
    if says(_TENANT, host):
        return Sighting(host, Check.URL, "one customer's host at a service", 0.65)
    if says(_STAFF_ONLY, host):
        return Sighting(host, Check.URL, "a host that is named like an internal one", 0.6)
    return Sighting(host, Check.URL, "a link's host", 0.35)


def _bare_host(hit: Hit) -> Sighting | None:
    host = hit[0].lower()
    is_code = host.endswith(".internal") and says(r"^(?:com|org|io|java|jdk|sun|kotlin|android|this|self)\.", host)
    return None if is_code or says(_NOWHERE, host) else Sighting(host, Check.URL, "a host on a private network", 0.6)


SHAPES = (
    Shape(
        r"://[\w<]|git@\w",
        r"(?P<start>git@|ssh://|://)(?:[^\s/@]{1,120}@)?(?P<host>[\w-]+(?:\.[\w-]+)+)(?![\w-]|\.?<)(?::\d+(?=/))?"
        r"(?P<path>[:/][\w./~-]*)?",
        _link,
        lead=8,
    ),
    Shape(
        r"\.(?:internal|intranet|corp|lan)\b",
        r"(?<![\w./>-])(?:[a-z0-9-]+\.){2,}(?:internal|intranet|corp|lan)(?![\w(-]|\.[\w*{])",
        _bare_host,
    ),
)
