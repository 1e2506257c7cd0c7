"""Two donors, a maintainer and a real relay, in any order. `benchmarks/relay/donation_life.py` runs it at length.

Each donor has three sessions, of two agents. Their first has the same fingerprint as the other donor's.
"""

import tempfile
from collections import Counter
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import ClassVar
from unittest.mock import patch
from urllib.parse import urlsplit

import pyarrow.parquet as pq
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from contextecho_consent import SESSION_FILE
from contextecho_consent.choices import Choices, Credit
from contextecho_donate.commands.shared.redaction_options import job_for
from contextecho_donate.core.remembering import Request
from contextecho_relay_client import donations
from contextecho_relay_client.errors import AlreadyDonated
from contextecho_relay_client.outcome import refresh
from contextecho_relay_client.ownership import change_credit
from contextecho_relay_client.receipt import receipts
from contextecho_relay_server import serving
from contextecho_relay_server.release import export, intake
from contextecho_relay_server.release.croissant import Publisher
from contextecho_relay_server.release.folder import open_release
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store
from contextecho_relay_server.storage.tables import Status, Submission
from contextecho_schemas import BadInput, Identity, Scope
from tests.any_agent import WRITERS
from tests.consent.bundles import drop
from tests.relay_server.kit import MARA, QUINN, ok, relay_here, snapshot
from tests.relay_server.life_patches import line_fault, shortcuts
from tests.relay_server.life_sessions import WORD, Sent, Session
from tests.support import read_jsonl

PASSED = ("accepted", "superseded")
ANY = st.integers(0, 59)
FORMS = st.sampled_from(list(WRITERS))
FAULTS = st.sampled_from([None, None, None, "reply", "request"])


class Life(RuleBasedStateMachine):
    tally: ClassVar = Counter()

    def __init__(self):
        super().__init__()
        self.stack, self.running = ExitStack(), ExitStack()
        root = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        for shortcut in shortcuts():
            self.stack.enter_context(shortcut)
        self.stack.callback(self.running.close)
        self.donors, self.disk = root / "donors", root / "maintainer"
        self.donors.mkdir()
        self.sessions, self.sent, self.ended, self.bundles = [], {}, {}, 0
        self.relay, self.checked, self.restarts = self.start(), True, 0

    def write_sessions(self, form, other_form):
        self.tally.update([f"(rounds with {form})", f"(rounds with {other_form})"])
        plan = zip("abcdef", [QUINN, QUINN, MARA, MARA, QUINN, MARA], [form] * 4 + [other_form] * 2, strict=True)
        for (letter, who, its_form), number in zip(plan, (1, 2, 1, 3, 4, 5), strict=True):
            session = Session(letter, Identity(**who), self.donors / who["email"], its_form, number)
            session.grow(2 if who is QUINN else 3)
            session.first_credit = letter != "d"
            self.sessions.append(session)
        return self

    def start(self):
        unlimited = {"uploads_per_hour": 0, "requests_per_hour": 0}
        relay = self.running.enter_context(relay_here(self.disk / "store", **unlimited))
        self.store = self.running.enter_context(Store(Settings(relay.store)))  # the maintainer's, beside the relay's
        return relay

    def teardown(self):
        with self.stack:
            if self.sessions and not self.checked:
                self.look()

    def did(self, what):
        self.tally[what] += 1
        self.checked = False

    def session(self, pick):
        """Mostly one that has been given, as that is where the rules meet."""
        given = [s for s in self.sessions if any(sent.session is s for sent in self.sent.values())]
        choices = [*given * 5, *self.sessions]
        return choices[pick % len(choices)]

    def copy(self, pick):
        copies = [(session, copy) for session in self.sessions for copy in session.copies()]
        return copies[pick % len(copies)] if copies else (None, None)

    def fresh_copy(self, pick):
        session, copy = self.copy(pick)
        copy = copy and refresh(copy)
        return session, copy if copy and copy.is_open else None

    def staged(self):
        return {row["submission_id"]: row for row in ok(self.relay.admin("GET", "submissions"))["submissions"]}

    @initialize(form=FORMS, other_form=FORMS, pick=ANY, fault=FAULTS)
    def begin(self, form, other_form, pick, fault):
        self.write_sessions(form, other_form)
        self.donate(pick, fault)

    # The donors

    def grow(self, pick):
        self.did("grow")
        self.session(pick).grow(1)

    # Rules are drawn evenly, and a session with several copies is where they meet.
    grow_1, grow_2 = map(rule(pick=ANY), [grow] * 2)

    @rule(pick=ANY, turn=ANY)
    def scrub(self, pick, turn):
        self.did("scrub")
        session = self.session(pick)
        session.terms.add(turn % session.turns)
        session.changes += 1

    @rule(pick=ANY, turn=ANY)
    def drop(self, pick, turn):
        self.did("drop")
        session = self.session(pick)
        session.drops.add(1 + turn % (session.turns - 1))
        session.changes += 1
        drop(session.path, *(session.word("turn", n) for n in session.drops), state_folder=session.state)

    @rule(pick=ANY, scope=st.sampled_from(list(Scope)))
    def change_scope(self, pick, scope):
        self.did("change scope")
        session = self.session(pick)
        session.scope, session.changes = scope, session.changes + (scope != session.scope)

    @rule(pick=ANY, fault=FAULTS)
    def donate(self, pick, fault):
        self.did("donate")
        self.send(self.session(pick), None, fault)

    def donate_grown(self, pick, turns, fault):
        self.did("grow and donate")
        (session := self.session(pick)).grow(turns + session.turns // 5)
        self.send(session, None, fault)

    grown_1, grown_2, grown_3, grown_4 = map(rule(pick=ANY, turns=st.integers(1, 3), fault=FAULTS), [donate_grown] * 4)

    @rule(pick=ANY, fault=FAULTS)
    def replace_a_copy(self, pick, fault):
        self.did("replace")
        session, copy = self.fresh_copy(pick)
        if copy:
            self.send(session, copy, fault)

    def send(self, session, replaces, fault):
        """Only what is new is asked for: the rest is the program's to remember."""
        terms = tuple(session.word("term", n) for n in session.terms - session.kept_terms)
        public = session.first_credit if session.public is None else session.public
        credit = Credit(Identity() if session.first_credit is None else session.who, public)
        request = Request(Choices(terms, scope=session.scope, name_model=False, credit=credit), Scope.EVERYTHING, True)
        self.bundles += 1
        with job_for(session.path, request, session.state) as job:
            job.redact(lambda *_: None)
            bundle = job.write_bundle(folder := self.donors / f"bundle{self.bundles}")
        session.public = public
        session.must_be_unnamed |= session.first_credit is False
        session.kept_terms, session.first_credit, session.changes_sent = {*session.terms}, None, session.changes
        words = set(WORD.findall((folder / SESSION_FILE).read_text()))
        assert not words & session.removed
        self.sent.setdefault(bundle.sha256, Sent(session, words, session.turns, session.changes, bundle.sha256))
        self.tally[f"({fault} lost)" if fault else "(sent)"] += 1
        with line_fault(fault, "/api/donate"), suppress(AlreadyDonated):
            try:
                donations.send_donation(bundle, self.relay.url, replaces=replaces, state_folder=session.state)
            except BadInput as refusal:
                assert "would name you" in refusal.cause  # one copy is anonymous, and a later wish was not
                return
            for copy in filter(donations.is_outdated, session.copies()):  # as the donor is told to
                self.take_back(copy)
            session.must_be_out = session.removed

    def take_back(self, copy, whole=False):
        answer, _ = donations.withdraw_donation(copy, whole=whole)
        assert answer.done
        self.ended.setdefault(answer.receipt.submission_id, "donor")

    @rule(pick=ANY, whole=st.booleans(), fault=st.sampled_from([None, None, "reply"]))
    def withdraw(self, pick, whole, fault):
        self.did("withdraw a session" if whole else "withdraw a copy")
        session, copy = self.copy(pick)
        if copy:
            others = {
                name for name, row in self.staged().items() if self.sent[row["artifact_hash"]].session is not session
            }
            with line_fault(fault, "/api/donation/withdraw"):
                self.take_back(copy, whole)
                assert not whole or self.staged().keys() == others, "a copy of the session is left"
            assert others <= self.staged().keys(), "another session went with it"

    @rule(pick=ANY, anonymous=st.booleans())
    def credit(self, pick, anonymous):
        self.did("change credit")
        session, copy = self.fresh_copy(pick)
        if copy and not copy.in_doubt:
            assert change_credit(copy, Identity(), anonymous).done
            session.must_be_unnamed, session.public = anonymous, not anonymous

    def refresh(self):
        def fail(error):
            raise error

        for state in {session.state for session in self.sessions}:
            donations.refresh_all(receipts(unconfirmed=True, state_folder=state), fail)

    # The maintainer

    def decide(self, pick, decision):
        self.did(decision if decision != "withdraw" else "delete")
        if rows := self.store.rows(Submission.status != Status.WITHDRAWN):
            chosen = {"submission_id": (row := rows[pick % len(rows)]).id, "artifact_hash": row.sha256}
            ok(self.relay.admin("POST", "decide", decision=decision, reason="I looked.", **chosen))
            self.ended |= {row.id: "maintainer"} if decision == "withdraw" else {}
            sent = self.sent[row.sha256]
            refused = sent.session.refused
            sent.session.refused = refused - sent.words if decision == "accept" else refused | sent.words

    @rule(pick=ANY, word=ANY)
    def scrub_in_console(self, pick, word):
        self.did("scrub in the console")
        before = self.staged()
        name = list(before)[pick % len(before)] if before else ""
        if name and (words := sorted((sent := self.sent[before[name]["artifact_hash"]]).words)):
            term = words[word % len(words)]
            assert ok(self.relay.admin("POST", "redaction-updates", submission_id=name, scrub_terms=[term]))["changed"]
            sent.session.refused.add(term)
            sent.session.scrubbed = True
            for other, row in self.staged().items():
                left = set(WORD.findall(self.relay.file(other).decode()))
                self.sent[row["artifact_hash"]] = replace(self.sent[before[other]["artifact_hash"]], words=left)

    @rule(pick=ANY)
    def accept(self, pick):
        self.decide(pick, "accept")

    @rule(pick=ANY, decision=st.sampled_from(["reject", "withdraw"]))
    def refuse(self, pick, decision):
        self.decide(pick, decision)

    @precondition(lambda self: self.restarts < 2)
    @rule(index_lost=st.booleans())
    def restart(self, index_lost):
        self.did("restart")
        self.running.close()
        self.restarts += 1
        if index_lost:
            (self.disk / "store/index.sqlite3").unlink()
        listen, port = serving._listen, urlsplit(self.relay.url).port
        with patch.object(serving, "_listen", lambda host, _: listen(host, port)):
            self.relay = self.start()

    @rule()
    def intake(self):
        self.did("intake")
        self.review()

    def review(self):
        with open_release(self.disk / "release") as release:
            (done := intake.Intake(self.store, release)).run()
        assert done.errors == []

    @rule(after_intake=st.booleans())
    def export(self, after_intake):
        self.did("export")
        self.look(after_intake)

    # What must hold after every export

    def look(self, after_intake=True):
        self.checked, out = True, self.disk / "public"
        if after_intake or not (self.disk / "release").exists():
            self.review()
        with patch.object(export.stores, "Store", lambda _: nullcontext(self.store)):
            export.export(self.disk / "release", out, (), print, Publisher())
        staged, rows = self.staged(), read_jsonl(out / "data/donations/ledger.jsonl")
        table = pq.read_table(out / "data/turns.parquet", columns=["text"])["text"].to_pylist()
        public = " ".join([*table, *texts_in(out).values()])
        self.tally.update({"(exports checked)": 1, "(sessions in them)": len(rows)})
        self.tally.update(f"({row['status']} at an export)" for row in staged.values())
        assert {row["submission_id"] for row in rows} == {n for n, row in staged.items() if row["status"] == "accepted"}
        for session in self.sessions:
            copies = {name: row for name, row in staged.items() if self.sent[row["artifact_hash"]].session is session}
            self.look_at(session, copies, [row for row in rows if row["submission_id"] in copies], public)
        self.look_for_withdrawn(staged, public)
        self.look_at_lists(staged)

    def look_at(self, session, copies, rows, public):
        assert not session.must_be_out & set(WORD.findall(public)), "it holds what its donor removed"
        assert not session.refused & set(WORD.findall(public)), "it holds what a maintainer took out"
        for row in copies.values():
            assert not row["superseded_by"] or row["superseded_by"] in copies, "another session took its place"
        assert len(rows) <= 1, "a session is there twice"
        sent = {name: self.sent[row["artifact_hash"]] for name, row in copies.items() if row["status"] in PASSED}
        # A copy from before the donor changed what is sent may stay out, and so may one that a scrub made differ.
        lengths = [copy.length for copy in sent.values() if copy.changes == session.changes_sent]
        if lengths and not session.scrubbed:
            assert rows and sent[rows[0]["submission_id"]].length >= max(lengths), "the longest copy is not there"
        if session.must_be_unnamed:
            assert all(row["public_credit"].startswith("Anonymous donor") for row in rows), "its donor is named"
        if all(
            other.must_be_unnamed or other.first_credit is not None
            for other in self.sessions
            if other.who == session.who
        ):
            assert session.who.name not in public
        assert session.who.email not in public and session.who.institute not in public

    def look_for_withdrawn(self, staged, public):
        assert not self.ended.keys() & staged.keys()
        alive = [self.sent[row["artifact_hash"]] for row in staged.values()]
        allowed = set().union(*(copy.words for copy in alive))
        gone = {session.who for session in self.sessions} - {copy.session.who for copy in alive}
        files = texts_in(self.disk)
        for name, text in (files | {"the table": public}).items():
            assert set(WORD.findall(text)) <= allowed, f"{name} holds withdrawn text"
            assert not [who for who in gone if who.name in text or who.email in text], f"{name} names a past donor"

    def look_at_lists(self, staged):
        self.refresh()
        listed = [
            r for state in {s.state for s in self.sessions} for r in receipts(unconfirmed=True, state_folder=state)
        ]
        assert not [receipt for receipt in listed if receipt.state == "unconfirmed"]
        here = [
            (r.submission_id, r.state, r.sha256, r.turns, r.anonymous) for r in listed if r.is_open and not r.in_doubt
        ]
        assert sorted(here) == sorted(
            (name, row["status"], self.sent[row["artifact_hash"]].sha256, row["turns"], row["public_anonymous"])
            for name, row in staged.items()
        )
        for receipt in (receipt for receipt in listed if not receipt.is_open and receipt.submission_id):
            assert receipt.removed == (self.ended.get(receipt.submission_id) == "maintainer")


def texts_in(folder):
    """The table's packed bytes can spell any word by chance."""
    return {name: data.decode("latin-1") for name, data in snapshot(folder).items() if not name.endswith(".parquet")}


def run(number, examples, steps):
    """The same number gives the same steps. A failure prints them."""
    quiet = {"database": None, "deadline": None, "suppress_health_check": list(HealthCheck), "phases": [Phase.generate]}
    chosen = settings(max_examples=examples, stateful_step_count=steps, report_multiple_bugs=False, **quiet)
    run_state_machine_as_test(seed(number)(lambda: Life()), settings=chosen)


def steps_taken():
    return sum(count for what, count in Life.tally.items() if not what.startswith("("))
