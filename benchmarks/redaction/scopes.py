"""Prepares each session of some folders in every scope, and compares them.

    python benchmarks/redaction/scopes.py FOLDER...

For each scope: the bytes, the bundles that a relay of ours takes, and those at which the original's review would stop.
It fails if:

- the turns, tool calls, failures or compactions differ between scopes (`outline` may cut off the sign of a failure);
- a trait of the offline report differs by more than 2% between `prose` and `conversation`;
- the requests that a model receives differ between the other scopes, doubts aside, as a wider one gives more of those;
- `outline` is over 30% of the bytes.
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
from contextecho_discovery import read_messages, summarize
from contextecho_discovery.listing import sessions_at
from contextecho_drift.analysis.timeline import build_timeline
from contextecho_drift.choices import Probing, choose_models
from contextecho_drift.report import plan_report
from contextecho_drift.session.conversation import Conversation
from contextecho_redaction import Audited, Options, redact_file
from contextecho_relay_client import send_donation
from contextecho_relay_server import running_relay
from contextecho_schemas import BadInput, Scope
from tests.consent.bundles import prepare
from tests.drift.model_server import ModelServer, verdict


def copy_of(path: Path, scope: Scope, work: Path, total: Counter[str]) -> Audited:
    if not summarize(path).turns:
        return redact_file(path, work / "redacted.jsonl", Options(name_model=False, scope=scope)).report.audited()
    audited = (bundle := prepare(path, work / "bundle", work, scope=scope)).audit()
    with running_relay(work / "store") as url:
        total["taken by the relay"] += bool(send_donation(bundle, url, state_folder=work).submission_id)
    total["stopped by the original's review"] += bool(objections(audited.path))
    return audited


def counts_in(audited: Audited) -> dict[str, int]:
    row, messages = summarize(audited.path), list(read_messages(audited.path))
    calls, failures = sum(one.kind == "tool_call" for one in messages), sum(one.failed for one in messages)
    return {"turns": row.turns, "tool calls": calls, "failures": failures, "compactions": row.compactions}


def requests_for(path: Path, scope: Scope, work: Path, server: ModelServer) -> list[str]:
    options = Options(name_model=False, scope=scope, on_doubt=False)
    audited = redact_file(path, work / "probed.jsonl", options).report.audited()
    server.seen.clear()
    with suppress(BadInput):  # too short to probe
        models = choose_models("openai", "target", server.url, check_judge=False)
        plan_report(audited, work / "report", models, Probing(positions=2)).run()
    return sorted(seen.raw for seen in server.seen)


def trait_differences(prose: Audited, conversation: Audited) -> dict[str, float]:
    """Each trait's, as a share of the larger of its two values."""
    narrow, wide = (
        {trend.trait.key: trend.overall.value for trend in build_timeline(Conversation(one)).trends if trend.hits}
        for one in (prose, conversation)
    )
    pairs = {key: (narrow.get(key, 0), wide.get(key, 0)) for key in narrow | wide}
    return {key: abs(first - second) / max(first, second) for key, (first, second) in pairs.items()}


def main(folders: list[Path], scratch: Path) -> int:
    totals = {scope: Counter[str]() for scope in Scope}
    differing, largest = 0, 0.0
    with ModelServer(lambda seen: verdict(2) if seen.judged else "Hello.") as server:
        for number, path in enumerate(sorted(sessions_at(folders)[0])):
            copies, counts, requests = {}, {}, {}
            for scope, total in totals.items():
                work = scratch / f"{number}-{scope.value}"
                copies[scope] = copy = copy_of(path, scope, work, total)
                counts[scope], requests[scope] = counts_in(copy), requests_for(path, scope, work, server)
                total.update(counts[scope], sessions=1, bytes=copy.size, requests=len(requests[scope]))
            traits, whole = trait_differences(copies[Scope.PROSE], copies[Scope.CONVERSATION]), Scope.EVERYTHING
            largest = max([largest, *traits.values()])
            del counts[Scope.OUTLINE]["failures"]
            faults = [f"{key} by {share:.1%}" for key, share in traits.items() if share > 0.02]
            faults += [f"{key} in {s.value}" for s in Scope for key, n in counts[s].items() if n != counts[whole][key]]
            faults += [
                f"requests in {s.value}" for s in Scope if s is not Scope.PROSE and requests[s] != requests[whole]
            ]
            if faults:
                differing += 1
                print(f"{path} differs: {', '.join(faults)}")
    for scope, total in totals.items():
        share = total["bytes"] / totals[Scope.EVERYTHING]["bytes"]
        print(f"{scope.value} ({share:.1%}): " + ", ".join(f"{count:,} {what}" for what, count in total.items()))
    print(f"{differing} sessions differ between scopes. In prose, no trait of any differs by more than {largest:.1%}")
    return int(differing > 0 or totals[Scope.OUTLINE]["bytes"] > 0.3 * totals[Scope.EVERYTHING]["bytes"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        sys.exit(main([*map(Path, sys.argv[1:])], Path(home)))
