"""Random steps through the wizard, from two tabs that look at it only now and then, with restarts between.

Whatever reaches a relay, a model or an export is held against what the views had shown by then.
"""

import json
import os
import random
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial

import orjson
import pytest

from contextecho_donate.web.api import ACTIONS, QUESTIONS, call
from contextecho_donate.wizard.wizard import Wizard
from contextecho_redaction import parse_terms
from contextecho_relay_server import running_relay
from contextecho_schemas import DonateError
from tests.any_agent import Turn, write_session
from tests.support import donate, read_jsonl, write_jsonl
from tests.wizard.sessions import ALL_FOUR, at_rest, listing

WORDS = ("marmalade", "lantern", "thimble", "walnut", "saddle")  # which prose keeps
NAMES = ("Zorvane Quillby", "Ottilie Brandvold")
DISCLOSURE, DEEP_IN_OUTPUT = "chemo", "the very last row of the table"
DROPPABLE = ("the layoffs start on a Monday", "the merger is off for good")
CODE = "row 1 of the table"
PROJECTS = ("/srv/shop", "/srv/shop", "/srv/blog")
SESSIONS = len(PROJECTS)
LEFT_OUT = {"prose": {CODE, DEEP_IN_OUTPUT}, "outline": {DEEP_IN_OUTPUT}}
SEEDS = int(os.environ.get("CONTEXTECHO_TEST_SEEDS", "4"))


def turns(number):
    filler = [
        Turn(f"Step {n} for {WORDS[n % 5]}: " + "please go on. " * 20, f"Step {n} is done. " + "It works. " * 30)
        for n in range(20)
    ]
    table = "\n".join([*(f"row {n} of the table" for n in range(60)), DEEP_IN_OUTPUT, *["and more"] * 60])
    return [
        Turn(f"This is conversation {'abc'[number]}, for {NAMES[0].lower()} and {NAMES[1].lower()}."),
        Turn(f"I start {DISCLOSURE} on Monday, so I am worried.", command="cat table.txt", output=table),
        *(Turn(f"Between us, {text}, and nobody has been told.") for text in DROPPABLE),
        *filler,
    ]


@dataclass
class Tab:
    name: str
    view: object = None


@dataclass
class Shown:
    """What the donor has been shown to be out. Only a step that takes something back shortens it."""

    terms: set = field(default_factory=set)
    name: str = ""
    own_code: set = field(default_factory=set)  # the projects for which the last answer was yes
    of_session: list = field(default_factory=lambda: [set() for _ in range(SESSIONS)])

    def check(self, text, *, donation=False):
        number = next((n for n in range(SESSIONS) if f"This is conversation {'abc'[n]}" in text), None)
        own = self.of_session[number] if number is not None else set()
        assert not donation or CODE not in text or PROJECTS[number] in self.own_code
        for private in {*self.terms, self.name, *own} - {""} - (set() if donation else {DEEP_IN_OUTPUT, CODE}):
            assert private.lower() not in text.lower(), private


class Walk:
    def __init__(self, seed, home, tmp_path, model, several):
        self.random, self.model, self.several, self.folder = random.Random(seed), model, several, tmp_path
        project = home / ".claude" / "projects" / "ledgerline"
        self.paths = [write_session("claude-code", project, turns(n), number=n + 1) for n in range(SESSIONS)]
        for path, folder in zip(self.paths, PROJECTS, strict=True):
            write_jsonl(path, [record | {"cwd": folder} for record in read_jsonl(path)])
        self.stack, self.shown, self.reached = ExitStack(), Shown(), Counter()
        self.relays = {self.stack.enter_context(running_relay(tmp_path / name)): tmp_path / name for name in "xy"}
        self.tabs, self.open, self.visited = [Tab("first"), Tab("second")], [], None
        self.wizard, self.arrived, self.yes, self.steps = None, set(), None, []
        self.restart(None)

    def close(self):
        self.wizard.__exit__()
        self.stack.close()

    def step(self):
        tab = self.tabs[self.random.random() < 0.25]
        if not tab.view or self.random.random() < (0.9 if tab is self.tabs[0] else 0.3):
            self.look(tab)
        weights = {self.restart: 0.3, self.export: 0.15, self.go_back: 1} | self.possible(tab.view)
        (action,) = self.random.choices(list(weights), list(weights.values()))
        self.steps.append(f"{tab.name}: {action.__name__}")
        action(tab)

    def possible(self, view):
        reporting = (
            {self.plan: 0.5 if self.reached["model"] else 3, self.run_plan: 6 * bool(view.run.reports["probes"].offer)}
            if reports(view)
            else {}
        )
        return (
            reporting
            | {
                "choose": {self.choose: 20},
                "redact": {self.type_terms: 3, self.pick: 1.5, self.type_name: 1, self.go_on: 4, self.discard: 0.2}
                | {self.say_whose: 3, self.pick_scope: 2},
                "review": {self.scrub: 2, self.drop: 2, self.undo: 1, self.share: 1, self.go_on: 5},
                "batch": {self.visit: 2, self.scrub: 1, self.leave_out: 0.5, self.go_on: 4},
                "consent": {self.credit: 2, self.address: 1, self.tick: 5, self.send: 8},
                "send": {self.send_again: 2, self.replace_outdated: 1, self.leave: 2},
                "receipts": {self.send_again: 2, self.replace_outdated: 1, self.leave: 2},
            }[view.page]
        )

    def act(self, tab, name, then=None, /, **fields):
        """As the page does it. False if it was refused. `then` comes before the tab's next look."""
        self.steps.append(f"  {name} {fields}")
        try:
            call(ACTIONS[name](self.wizard), orjson.dumps(fields))
        except DonateError:
            return False
        if then:
            then()
        self.look(tab, patient=self.random.random() < 0.7)
        return True

    def look(self, tab, patient=True):
        if patient:
            at_rest(self.wizard)
        tab.view = view = self.wizard.view()
        if form := view.run and view.run.form:
            typed = set(parse_terms(form.fields["terms"]))
            assert typed >= self.shown.terms and form.fields["name"] == self.shown.name
            for number in self.unsent():
                self.shown.of_session[number] |= typed - self.shown.terms  # those of an earlier donation of it
                self.shown.of_session[number] |= {DISCLOSURE} if form.fields["tier"] == "user_minimized" else set()
                (project,) = (one for one in form.projects if folder_of(one) == PROJECTS[number])
                assert (project.answer == "yes") == (PROJECTS[number] in self.shown.own_code)
                self.shown.of_session[number] |= LEFT_OUT.get(project.scope, set())

    def unsent(self):
        run = self.wizard._steps.run
        return [self.paths.index(job.session) for job in run.unsent_jobs]

    @property
    def reviewed(self):
        return self.paths.index(self.wizard.review.job.session)

    def restart(self, _):
        if self.wizard:
            self.wizard.__exit__()
        self.wizard = Wizard(next(iter(self.relays))).__enter__()
        for tab in self.tabs:
            tab.view = None

    def choose(self, tab):
        ids = [row.id for row in listing(self.wizard).rows]
        self.act(tab, "tick", numbers=ids, wanted=False)
        chosen = self.random.sample(ids, self.random.choice([2, 3]) if self.several else 1)
        self.act(tab, "tick", numbers=chosen, wanted=True)
        self.act(tab, "choose-ticked")

    def go_on(self, tab):
        self.act(tab, "go", step="review" if tab.view.page == "redact" else "consent")

    def go_back(self, tab):
        self.act(tab, "go", step=self.random.choice(["choose", "redact", "redact", "review"]))

    def leave(self, tab):
        self.act(tab, "go", step="choose")

    def type_terms(self, tab):
        """A word is added, letter by letter, or one is deleted."""
        before = tab.view.run.form.fields["terms"]
        if (old := parse_terms(before)) and self.random.random() < 0.3:
            texts = [", ".join(old[1:])]
        else:
            word = self.random.choice(WORDS)
            texts = [f"{before}, {word[:length]}" for length in (1, 4, len(word))]
        for text in texts:
            if not ((run := self.wizard.view().run) and run.form):
                assert not self.act(tab, "edit-form", terms=text, before=before)
                return
            old, new = set(parse_terms(before)), set(parse_terms(text))
            self.shown.terms = (self.shown.terms - (old - new)) | (new - set(parse_terms(run.form.fields["terms"])))
            self.shown.of_session = [own - (old - new) for own in self.shown.of_session]
            assert self.act(tab, "edit-form", terms=text, before=before)
            before = text

    def pick(self, tab):
        tier = self.random.choice(["user_minimized", "full_redacted"])
        if self.act(tab, "edit-form", tier=tier):
            if tier == "full_redacted":
                self.shown.of_session = [own - {DISCLOSURE} for own in self.shown.of_session]
            assert tab.view.run.form.fields["tier"] == tier or tier == "full_redacted"

    def say_whose(self, tab):
        project, yes = self.random.choice(tab.view.run.form.projects), self.random.random() < 0.7

        def answered():
            (self.shown.own_code.add if yes else self.shown.own_code.discard)(folder_of(project))
            self.widened(project, LEFT_OUT["prose"] if yes else set())

        self.act(tab, "answer-own-code", answered, project=project.id, own_code=yes)

    def pick_scope(self, tab):
        """Also without a yes, as from a tab that still shows one."""
        project = self.random.choice(tab.view.run.form.projects)
        scope = self.random.choice(["outline", "conversation", "everything"])
        widened = partial(self.widened, project, LEFT_OUT["prose"] - LEFT_OUT.get(scope, set()))
        if self.act(tab, "pick-scope", widened, project=project.id, scope=scope):
            assert folder_of(project) in self.shown.own_code

    def widened(self, project, by):
        for own, folder in zip(self.shown.of_session, PROJECTS, strict=True):
            own -= by if folder == folder_of(project) else set()

    def type_name(self, tab):
        earlier, self.shown.name = self.shown.name, self.random.choice(NAMES)
        if not self.act(tab, "edit-form", name=self.shown.name):
            self.shown.name = earlier

    def discard(self, tab):
        discarded = self.unsent() if self.wizard.view().run else []
        if self.act(tab, "discard"):
            for number in discarded:
                self.shown.of_session[number] = set()

    def scrub(self, tab):
        word = self.random.choice(WORDS)
        self.act(tab, "scrub-typed", partial(self.shown.terms.add, word), text=word)

    def drop(self, tab):
        if not ((run := self.wizard.view().run) and run.review):
            return
        text = self.random.choice(DROPPABLE)
        for hit in self.wizard.review.reader().search(text).hits[:1]:
            if self.act(tab, "drop", place={"line": hit.line, "part": hit.part}):
                self.shown.of_session[self.reviewed].add(text)

    def undo(self, tab):
        if (run := self.wizard.view().run) and run.review and self.act(tab, "undo"):
            self.look(tab)
            self.shown.terms &= {term.text for term in tab.view.run.review.terms}
            back = {text for text in DROPPABLE if self.wizard.review.reader().search(text).hits}
            assert len(back & self.shown.of_session[self.reviewed]) < 2
            self.shown.of_session[self.reviewed] -= back

    def visit(self, tab):
        self.act(tab, "visit", number=self.random.choice(tab.view.run.listing.rows).number)

    def leave_out(self, tab):
        row = self.random.choice(tab.view.run.listing.rows)
        self.act(tab, "include", number=row.number, wanted=not row.included)

    def credit(self, tab):
        fields = self.random.choice([{"public": True}, {"public": False}, {"name": self.random.choice(NAMES)}])
        self.act(tab, "edit-consent", editor=tab.name, **fields)

    def address(self, tab):
        self.act(tab, "edit-consent", editor=tab.name, relay=self.random.choice(list(self.relays)))

    def tick(self, tab):
        for box in (*ALL_FOUR, "looser"):
            self.act(tab, "tick-consent", box=box, on=True, editor=tab.name)

    def send(self, tab):
        consent = tab.view.run.consent
        if self.act(tab, "send", digest=consent.digest):
            self.yes = consent
            self.check_relays()

    def send_again(self, tab):
        number = self.random.choice(tab.view.run.listing.rows).number if tab.view.run.listing else 0
        if self.act(tab, "send-again", number=number, in_place=self.random.random() < 0.8):
            self.check_relays()

    def replace_outdated(self, tab):
        self.act(tab, "replace-outdated")

    def check_relays(self):
        at_rest(self.wizard)
        for address, store in self.relays.items():
            for path in store.glob("pending/*/session.redacted.jsonl"):
                if (path, sent := path.read_text()) not in self.arrived:
                    self.arrived.add((path, sent))
                    self.reached["relay"] += 1
                    self.reached["code"] += CODE in sent
                    manifest, fields = json.loads(path.with_name("manifest.json").read_bytes()), self.yes.fields
                    self.shown.check(sent, donation=True)
                    assert address == fields["relay"] or f"at {address}," in self.yes.earlier
                    assert manifest["credit_name"] == (fields["name"] or "anonymous")
                    assert manifest["public_anonymous"] == (not (fields["public"] and fields["name"]))
                    assert not fields["name"] or fields["name"].lower() not in sent.lower()

    def share(self, _):
        try:
            copy = call(QUESTIONS["share"](self.wizard), b'{"wanted": "markdown"}')
        except DonateError:
            return
        self.reached["export"] += 1
        self.shown.check(copy.text)

    def export(self, _):
        out = self.folder / "export"
        assert donate("export", *self.paths, "--out", out, "--format", "markdown").returncode == 0
        for path in out.glob("*.md"):
            self.reached["export"] += 1
            self.shown.check(path.read_text())

    def plan(self, tab):
        self.act(tab, "plan-report", topic="probes", choice=self.model.choice)

    def run_plan(self, tab):
        if self.act(tab, "run-report", topic="probes", offer_id=tab.view.run.reports["probes"].offer.id):
            at_rest(self.wizard)
            self.reached["model"] += bool(self.model.seen)
            marker = f"This is conversation {'abc'[self.reviewed]}"
            self.shown.check(" ".join([marker, *(seen.text for seen in self.model.seen)]))
            self.model.seen.clear()


def folder_of(project):
    return next(folder for folder in PROJECTS if folder.removeprefix("/srv/") in project.name)


def reports(view):
    return view.run and view.run.reports


@pytest.mark.parametrize("several", [False, True], ids=["one session", "several"])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_what_leaves_honours_every_choice_that_was_shown(seed, several, home, tmp_path, model):
    walk = Walk(seed, home, tmp_path, model, several)
    try:
        for taken in range(2000):
            walk.step()
            if (
                taken > 100
                and walk.reached["relay"] > 1
                and all(walk.reached[way] for way in ("export", "model", "code"))
            ):
                break
        else:
            pytest.fail(f"too little left to tell anything: {walk.reached}")
    finally:
        print("\n".join(walk.steps[-60:]))
        walk.close()
