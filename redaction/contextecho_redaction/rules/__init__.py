"""The one table of rules, which feeds both redaction and the audit."""

from contextecho_redaction.rules import opaque
from contextecho_redaction.rules.base import Rule
from contextecho_redaction.rules.fields import rules as fields
from contextecho_redaction.rules.personal import (
    accounts,
    clouds,
    contacts,
    history,
    homes,
    hosts,
    logins,
    manifests,
    organisations,
    payments,
    people,
    postal,
    public_places,
    repositories,
    urls,
)
from contextecho_redaction.rules.secrets import (
    assignments,
    calls,
    commands,
    headers,
    keys,
    layouts,
    recovery,
    sentences,
    settings,
    tokens,
)

_SECRETS = (opaque, keys, tokens, assignments, settings, headers, layouts, commands, calls, sentences, recovery)
_PERSONAL = (
    contacts,
    payments,
    hosts,
    clouds,
    accounts,
    urls,
    repositories,
    public_places,
    manifests,
    organisations,
    history,
    homes,
    logins,
    people,
    postal,
    fields,
)
_NEED_SIBLINGS = (
    "name-in-package-json",
    "package-of-the",
    "maker-as-an-owner",
    "account-id-beside",
    "funding-in",
    "web-search",
)
RULES: tuple[Rule, ...] = tuple(rule for module in _SECRETS + _PERSONAL for rule in module.RULES)

AMONG_SIBLINGS = tuple(rule for rule in RULES if rule.id.startswith(_NEED_SIBLINGS))
"""JSON is read one value at a time. These rules go by the keys beside a value, so they are given all of it too."""
