"""Several sessions, and a few ways to take them through the flow together."""

import time

from contextecho_donate.wizard.steps import Step
from tests.support import prompt, reply
from tests.wizard.sessions import CONFIDED, EMAIL, TERM, TOKEN, choose_scope, eventually, install, linked

ASKED = "I think Priya wants it by Friday, but it can wait."


def history(home, count, asking=2):
    """The first few hold a question. The newest is the first."""
    paths = []
    for n in range(1, count + 1):
        said = [f"Task {n} of {TERM}: mail {EMAIL} the key {TOKEN}", CONFIDED, *[ASKED] * (n <= asking)]
        records = linked([record for text in said for record in (prompt(text), reply(f"Done with step {n}."))])
        paths.append(install(home, [r | {"timestamp": f"2026-03-{28 - n:02}T09:00:00Z"} for r in records], f"s{n}"))
    return paths


def listed(flow):
    """Asks about as often as a screen does."""
    return eventually(lambda: time.sleep(0.1) or (not (batch := flow.view().run.listing).status.running and batch), 120)


def start(flow, terms="", scope=None):
    flow.catalog.all_sessions()
    flow.catalog.tick([row.id for row in flow.catalog.listing().rows], True)
    flow.choose_ticked()
    flow.form.edit(terms=terms)
    choose_scope(flow, scope)
    flow.go(Step.REVIEW)
    return listed(flow)


def stored(relay):
    """By the number of the task."""
    texts = [relay.stored(one).decode() for one in relay.submissions()]
    assert not any(private in text for text in texts for private in (EMAIL, TOKEN))
    by_task = {int(text.split("Task ")[1].split()[0]): text for text in texts}
    assert len(by_task) == len(texts)
    return by_task
