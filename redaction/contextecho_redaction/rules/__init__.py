"""The one table of rules, which feeds both redaction and the audit."""

from contextecho_redaction.rules import (
    assignments,
    calls,
    clouds,
    commands,
    contacts,
    homes,
    hosts,
    keys,
    layouts,
    opaque,
    payments,
    people,
    sentences,
    tables,
    tokens,
    urls,
)
from contextecho_redaction.rules.base import Rule

_SECRETS = (opaque, keys, tokens, assignments, layouts, commands, calls, sentences)
_PERSONAL = (contacts, payments, hosts, clouds, urls, homes, people, tables)
RULES: tuple[Rule, ...] = tuple(rule for module in _SECRETS + _PERSONAL for rule in module.RULES)
