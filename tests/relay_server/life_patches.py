"""What `life_machine` changes in the program: a line that fails, and shortcuts that make a step quick."""

import json
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

import requests

from contextecho_consent import original_fingerprint
from contextecho_relay_client import transport
from contextecho_relay_client.errors import RelayUnreachable
from contextecho_relay_server.bundle import inspection
from contextecho_relay_server.bundle.inspection import audit
from contextecho_relay_server.release import export, intake, ledger
from contextecho_schemas import validation
from contextecho_schemas.validation import faults


@contextmanager
def line_fault(fault, route):
    """Lose every reply on a route, or every request once it has left."""
    once = transport.Relay._once

    def faulty(self, method, asked, timeout, body, kind):
        if asked != route:
            return once(self, method, asked, timeout, body, kind)
        once(self, method, asked, timeout, body, kind) if fault == "reply" else list(body)
        raise requests.ConnectionError

    with patch.object(transport.Relay, "_once", faulty if fault else once):
        try:
            yield
        except RelayUnreachable:
            if not fault:
                raise


@cache
def _faults(name, text):
    return faults(name, json.loads(text))


def shortcuts():
    """No waiting, no second check of the same bytes, and a fingerprint that two turns settle."""
    audits = {}

    def audit_once(path, *, identity=None):
        if (key := (path.read_bytes(), identity)) not in audits:
            audits[key] = audit(path, identity=identity)
        return audits[key]

    for module in (inspection, intake, export):
        yield patch.object(module, "audit", audit_once)
    yield patch.object(transport, "PAUSES", ())
    yield patch("os.fsync", int)
    yield patch.object(original_fingerprint, "_LINES", 4)
    for module in (validation, ledger):
        yield patch.object(module, "faults", lambda name, value: _faults(name, json.dumps(value)))
