"""The one table of rules, which feeds both redaction and the audit."""

from contextecho_redaction.rules import (
    assignments,
    commands,
    contacts,
    homes,
    hosts,
    keys,
    opaque,
    payments,
    people,
    tokens,
    urls,
)
from contextecho_redaction.rules.base import Rule

RULES: tuple[Rule, ...] = tuple(
    rule
    for module in (opaque, keys, tokens, assignments, commands, contacts, payments, hosts, urls, homes, people)
    for rule in module.RULES
)
