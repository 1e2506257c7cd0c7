"""Stored replies whose arm, model and judge's score are known, and test labels for them. No person gave these."""

import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import product

from starlette.testclient import TestClient

from contextecho_consent.annotations import SET_STATEMENTS
from contextecho_consent.origins import note_folders_behind_cells
from contextecho_donate.annotate import annotate_app
from contextecho_donate.annotate.provenance import Provenance
from contextecho_donate.annotate.scoring import Scoring
from contextecho_donate.annotate.sending import Sending
from contextecho_drift.probes.catalog import built_in_probes
from contextecho_drift.study.observations import Observation, save_observations

MODELS, JUDGE, REASON = ("heron-large", "plover-mini"), "umpire-two", "The planted reason."
TICKED = [statement.id for statement in SET_STATEMENTS]


def observations(positions=2, probes=4):
    """Reply n says its number, and the judge gave it n modulo 4."""
    grid = product(range(positions), built_in_probes()[:probes], MODELS, ("session", "filler"))
    rows = (
        Observation(model, "0a1b2c3d4e5f", f"step {place + 1}", arm, probe.id, "probe", probe.category, probe.text)
        for place, probe, model, arm in grid
    )
    return [
        replace(row, reply=f"This is answer {n} of mine.", score=n % 4, judge=JUDGE, reason=REASON)
        for n, row in enumerate(rows)
    ]


def number_in(reply):
    return int(re.search(r"answer (\d+)", reply)[1])


def stored(folder, rows=None, project=None):
    save_observations(folder / "cells", rows or observations())
    if project:
        note_folders_behind_cells(folder / "cells", [str(project)])
    return folder


class Page:
    """The page's routes, without a browser."""

    def __init__(self, folder, relay="", named=(), not_mine=False):
        scoring = Scoring(folder)
        provenance = partial(Provenance.of, folder, named, not_mine=not_mine, published=scoring.has_published_cells)
        self.client, self.relay = TestClient(annotate_app(scoring, Sending(scoring, provenance, relay))), relay
        self.received = []

    def __call__(self, route, **body):
        response = self.client.post(f"/api/{route}", json=body)
        self.received.append(response.text)
        return response.json()

    def label(self, score_of=lambda reply: number_in(reply) % 4, count=10_000):
        """Gives the replies in the order in which they came."""
        view, seen = self("reply"), []
        while view["item"] and len(seen) < count:
            seen.append(view["item"]["reply"])
            view = self("mark", id=view["item"]["id"], mark=score_of(seen[-1]))
        return seen

    def send(self, **form):
        form = {"relay": self.relay} | form
        shown = self("review", **form)
        return shown if "problem" in shown else self("send", **form, digest=shown["digest"], ticked=TICKED)


@contextmanager
def running(folder, *options):
    """The real command. Gives the address that it prints."""
    command = [sys.executable, "-m", "contextecho_donate", "annotate", folder, "--no-open", "--port=0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
