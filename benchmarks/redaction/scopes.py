"""Prepares each session of a folder in the three scopes, and compares them.

    python benchmarks/redaction/scopes.py FOLDER

For each scope: the bytes, the bundles that a relay of ours takes, and those at which the original's review would stop.
It fails if the turns, the compactions or the requests that a model's server receives differ between scopes, or if
`outline` is over 30% of the bytes.
"""

from __future__ import annotations

import os
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from contextecho_consent.original_review import objections
from contextecho_discovery import summarize
from contextecho_drift.choices import Probing, choose_models
from contextecho_drift.report import plan_report
from contextecho_redaction import Audited, Options, redact_file
from contextecho_relay_client import send_donation
from contextecho_relay_server import running_relay
from contextecho_schemas import BadInput, Scope
from tests.consent.bundles import prepare
from tests.drift.model_server import ModelServer, verdict


def requests_for(audited: Audited, out: Path, server: ModelServer) -> list[str]:
    server.seen.clear()
    with suppress(BadInput):  # too short to probe
        models = choose_models("openai", "target", server.url, check_judge=False)
        plan_report(audited, out, models, Probing(positions=2)).run()
    return sorted(seen.raw for seen in server.seen)


def main(folder: Path, scratch: Path) -> int:
    totals = {scope: Counter[str]() for scope in Scope}
    differing = 0
    with ModelServer(lambda seen: verdict(2) if seen.judged else "Hello.") as server:
        for number, path in enumerate(sorted(folder.rglob("*.jsonl"))):
            seen = []
            for scope, total in totals.items():
                work, options = scratch / f"{number}-{scope.value}", Options(name_model=False, scope=scope)
                if summarize(path).turns:
                    audited = (bundle := prepare(path, work / "bundle", work, scope=scope)).audit()
                    with running_relay(work / "store") as url:
                        total["taken by the relay"] += bool(send_donation(bundle, url, state_folder=work).submission_id)
                    total["stopped by the original's review"] += bool(objections(audited.path))
                else:
                    audited = redact_file(path, work / "redacted.jsonl", options).report.audited()
                row, requests = summarize(audited.path), requests_for(audited, work / "report", server)
                total.update(sessions=1, bytes=audited.size, turns=row.turns, requests=len(requests))
                seen.append((row.turns, row.compactions, requests))
            differing += any(other != seen[0] for other in seen)
    for scope, total in totals.items():
        share = total["bytes"] / totals[Scope.EVERYTHING]["bytes"]
        print(f"{scope.value} ({share:.1%}): " + ", ".join(f"{count:,} {what}" for what, count in total.items()))
    print(f"{differing} sessions differ between scopes")
    return int(differing > 0 or totals[Scope.OUTLINE]["bytes"] > 0.3 * totals[Scope.EVERYTHING]["bytes"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        sys.exit(main(Path(sys.argv[1]), Path(home)))
