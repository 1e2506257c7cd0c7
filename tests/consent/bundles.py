"""Small sessions and bundles, for the tests of everything that handles them."""

from contextecho_consent.choices import Choices, Credit, Marks, Store
from contextecho_discovery import open_session
from contextecho_donate.commands.shared.redaction_options import job_for
from contextecho_donate.core.remembering import Request
from contextecho_schemas import Identity, Level, Place, Scope
from tests.support import prompt, reply, write_jsonl

DONOR = Identity("Ingrid Vasquez", "ingrid@quillon-labs.org", "Quillon Labs")
VENDOR_ID = "0b5c1f6e-7a41-4d2b-9c33-8e1d2f4a6b70"


def write_session(folder, turns=3, day=1):
    """Sessions of one day are one conversation, at different lengths."""
    records = []
    for n in range(turns):
        fields = {
            "timestamp": f"2026-03-{day:02}T10:{n // 60:02}:{n % 60:02}.000Z",
            "cwd": "/home/ivasquez/moonshot",
            "sessionId": VENDOR_ID,
        }
        records += [prompt(f"Tidy the zanzibar parser, step {n}.", **fields), reply(f"Step {n} is done.", **fields)]
    return write_jsonl(folder / f"-home-ivasquez-moonshot-{day}" / f"{VENDOR_ID}.jsonl", records)


def prepare(source, folder, state_folder=None, **choices):
    """As the command does it, from these choices alone."""
    request = Request(Choices(name_model=False, **choices), Scope.EVERYTHING, True, True, Level.SESSION)
    with job_for(source, request, state_folder) as job:
        job.redact(lambda *_: None)
        return job.write_bundle(folder)


def make_bundle(folder, turns=3, day=1, anonymous=False, identity=DONOR, **choices):
    return prepare(write_session(folder.parent, turns, day), folder, credit=Credit(identity, not anonymous), **choices)


def drop(source, *texts, as_cut=False, state_folder=None):
    """As a wizard stores it: the first message that holds each text or, `as_cut`, all that follows it."""
    session = open_session(source)
    messages = [
        (Place(line, part), message.text)
        for line, record in enumerate(session.records(), 1)
        for part, message in enumerate(session.agent.messages(record, line))
    ]
    marks = Marks.of(session).at(next(place for place, said in messages if text in said) for text in texts)
    chosen = Choices(cuts=marks) if as_cut else Choices(drops=marks)
    Store(state_folder).open(source).choose(lambda choices: choices.plus(chosen))
