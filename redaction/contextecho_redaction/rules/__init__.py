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
    tables,
    tokens,
    urls,
)
from contextecho_redaction.rules.base import Rule

RULES: tuple[Rule, ...] = tuple(
    rule
    for module in (opaque, keys, tokens, assignments, commands, contacts, payments, hosts, urls, homes, people, tables)
    for rule in module.RULES
)
