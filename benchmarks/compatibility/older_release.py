#!/usr/bin/env python3
"""Pairs this checkout with an installed older release: each one's client with the other's relay, and then this
checkout's relay, intake, export and client on what the older release stored. It stops at the first difference."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

NAME = "Ingrid Vasquez"


class Install:
    def __init__(self, folder):
        self.folder = folder

    def run(self, program, *args):
        done = subprocess.run([self.folder / f"contextecho-{program}", *args], capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{self.folder}: {program} {args[0]} exited with {done.returncode}\n{done.stderr}")
        return done.stdout

    @contextmanager
    def relay(self, port):
        with Path("relay.log").open("w") as log:
            command = [self.folder / "contextecho-relay", "serve", "--store", "store", "--port", str(port)]
            process = subprocess.Popen(command, stderr=log)
        try:
            while not (started := re.search(r"is at (\S+:(\d+))", Path("relay.log").read_text())):
                if process.poll() is not None:
                    sys.exit(Path("relay.log").read_text())
                time.sleep(0.1)
            os.environ["CONTEXTECHO_RELAY_URL"] = started[1]
            yield int(started[2])
        finally:
            process.terminate()
            process.wait()

    def donate(self, turns, *options, replacing=()):
        said = [(role, f"sunflower step {n}.") for n in range(turns) for role in ("user", "assistant")]
        facts = {"sessionId": "7acd37a8-1111-4222-8333-123456789abc"}
        records = (facts | {"type": role, "message": {"role": role, "content": text}} for role, text in said)
        Path("session.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        bundle = tempfile.mkdtemp(dir=".")
        self.run("donate", "prepare", "session.jsonl", "--out", bundle, "--agree", "--no-name-model", *options)
        return json.loads(self.run("donate", "submit", bundle, "--json", *replacing))["submission_id"]

    def states(self):
        listed = json.loads(self.run("donate", "status", "--json"))
        return {entry["submission_id"]: entry["state"] for entry in listed}

    def exported(self):
        self.run("relay", "intake", "--store", "store", "--release", "release")
        self.run("relay", "export", "--release", "release", "--out", "public")
        rows = map(json.loads, Path("public/data/donations/ledger.jsonl").read_text().splitlines())
        return [(row["submission_id"], row["turns"], row["public_credit"] == NAME) for row in rows]


def expect(what, got, wanted):
    if got != wanted:
        sys.exit(f"{what}: got {got}, not {wanted}")
    print(f"  {what}: as expected", flush=True)


def give(client, server):
    """A named donation, a grown copy, a cleaner one in its place, and a change of credit."""
    named = ("--donor-name", NAME, *["--public"] * ("--public" in client.run("donate", "prepare", "--help")))
    first = client.donate(3, *named)
    expect("a donation", server.exported(), [(first, 3, True)])
    grown = client.donate(9, *named)
    replaced = client.donate(9, *named, "--scrub", "sunflower", replacing=("--replace", grown))
    client.run("donate", "credit", grown, "--anonymous")
    expect("a grown, cleaner, anonymous copy", (replaced, server.exported()), (grown, [(grown, 9, False)]))
    expect("the donor's list", client.states(), {first: "superseded", grown: "accepted"})
    return first, grown


def take_back(client, server, ids):
    for name in ids:
        client.run("donate", "withdraw", name, "-y")
    expect("withdrawing them", (server.exported(), client.states()), ([], dict.fromkeys(ids, "withdrawn")))
    files = (path for top in ("store", "release", "public") for path in Path(top).rglob("*") if path.is_file())
    expect("what is left of it", [path for path in files if re.search(rb"step 1\.|Vasquez", path.read_bytes())], [])


@contextmanager
def afresh(title):
    print(title, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["HOME"] = folder
        yield
        os.chdir("/")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder that has the older release's two commands")
    old, new = Install(parser.parse_args().programs.absolute()), Install(Path(sys.executable).parent)
    for title, client, server in (("Its client, this relay", old, new), ("This client, its relay", new, old)):
        with afresh(title), server.relay(0):
            take_back(client, server, give(client, server))
    with afresh("Its store, release, export and receipts, after an upgrade"):
        with old.relay(0) as port:
            first, grown = give(old, old)
        before = Path(f"public/data/sessions/session_{grown}.jsonl").read_bytes()
        with new.relay(port):
            expect("the dataset", new.exported(), [(grown, 9, False)])
            expect("its bytes", Path(f"public/data/sessions/session_{grown}.jsonl").read_bytes(), before)
            expect("the donor's list", new.states(), {first: "superseded", grown: "accepted"})
            longer = new.donate(20, "--scrub", "sunflower")
            expect("a longer copy", new.exported(), [(longer, 20, False)])
            take_back(new, new, (first, grown, longer))
    with afresh("This client's default donation at its relay, after an upgrade"):
        with old.relay(0):
            given = new.donate(3)
        expect("its dataset, and then this one", (old.exported(), new.exported()), ([(given, 3, False)],) * 2)
        expect("the scope", json.loads(Path("public/data/donations/ledger.jsonl").read_text())["scope"], "prose")


if __name__ == "__main__":
    main()
