"""What the screens show of several sessions: a list of their own, and for Redact and Consent all of them as one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from contextecho_donate.flow import wording
from contextecho_donate.flow.batch import Batch, digest_of
from contextecho_donate.flow.checkout import CheckoutView
from contextecho_donate.flow.draft import has_draft
from contextecho_donate.flow.jobs import Status
from contextecho_donate.flow.member import Member, MemberRow
from contextecho_donate.flow.name_offer import NameOfferView
from contextecho_donate.flow.preview import SentFile
from contextecho_donate.flow.questions import merged
from contextecho_donate.flow.relatives import Relatives
from contextecho_donate.flow.review import Review
from contextecho_donate.flow.review_view import ReviewView
from contextecho_donate.flow.sitting import SessionView, Step, found_on, suggested_name
from contextecho_relay_client.receipt import receipts_dir
from contextecho_schemas.text import counted, one_line

_NOTHING_YET = CheckoutView((), None, "", Status(), False, None, "", "", "", "", "", (), "", "", None, "")


@dataclass(frozen=True)
class Question:
    text: str
    reason: str
    where: str
    number: int  # of the first session that has it
    line: int


@dataclass(frozen=True)
class BatchView:
    title: str
    verdict: str
    status: Status
    rows: tuple[MemberRow, ...]
    ready: int = 0  # the sessions with which the donor can go on: to consent, or to another try
    questions: tuple[Question, ...] = ()
    answers: tuple[tuple[int, str], ...] = ()
    unmatched: str = ""
    sending: bool = False  # rather than saving
    unsent: int = 0


def batch_view(batch: Batch, step: Step) -> BatchView:
    return _sending(batch) if step is Step.SEND else _reviewing(batch)


def _reviewing(batch: Batch) -> BatchView:
    reviews = {member: sitting.review.view() for member, sitting in batch.pending()}
    rows = tuple(member.under_review(reviews.get(member), batch.setup) for member in batch.members)
    busy, passed = sum(review.status.running for review in reviews.values()), len(batch.passed())
    questions, done = _questions(reviews), len(reviews) - busy
    unmatched = [t for t in batch.terms if all(t in s.review.terms_not_found for _, s in batch.pending())]
    return BatchView(
        title=f"Review {counted(len(rows), 'session')}",
        verdict="Checking" if busy else _verdict(batch, passed, len(questions)),
        status=Status(True, f"Checked {done} of {len(reviews)}", done, len(reviews)) if busy else Status(),
        rows=rows,
        ready=0 if busy else passed,
        questions=questions,
        answers=tuple((answer.id, answer.label) for answer in batch.answers),
        unmatched=wording.unmatched_note(unmatched, "these sessions") if reviews else "",
    )


def _questions(reviews: dict[Member, ReviewView]) -> tuple[Question, ...]:
    lists = ([(member, asked) for asked in review.suspects] for member, review in reviews.items())
    found = []
    for same in merged(lists, lambda pair: pair[1].text):
        (member, first), sessions = same[0], len({member for member, _ in same})
        places = counted(sum(asked.places for _, asked in same), "place")
        where = f"{places} in {sessions} sessions" if sessions > 1 else f"{places} in session {member.number}"
        found.append(Question(first.text, first.reason, where, member.number, first.line))
    return tuple(found)


def _verdict(batch: Batch, passed: int, questions: int) -> str:
    if not passed:
        return "No session is ready to be sent"
    others = sum(not member.sent for member in batch.members) - passed
    verdict = f"{counted(passed, 'session')} {'passes' if passed == 1 else 'pass'} all 13 checks"
    return f"{verdict}, but {wording.caveat(questions)}" + (f". {others} will not be sent" if others else "")


def _checkouts(batch: Batch, members: Iterable[Member]) -> dict[Member, CheckoutView]:
    """Each upload changes the receipts, and while they go on only its own row needs to know."""
    folder = receipts_dir(batch.state_folder)
    moment = batch.arrivals, not batch.sending and folder.is_dir() and folder.stat().st_mtime_ns
    return {member: member.checkout(batch.credit, moment) for member in members}


def _sending(batch: Batch) -> BatchView:
    dispatch = batch.dispatch
    status, waiting = dispatch.job.status, dispatch.waiting  # read first: a series that has ended has its receipts
    checkouts = _checkouts(batch, (member for member in batch.members if member.sitting))
    rows = []
    for member in batch.members:
        if member.sitting and (member.sent or member in batch.agreed):
            own = member.sitting.checkout
            rows.append(
                member.under_way(checkouts[member], waiting=own in waiting, held_back=dispatch.held_back.get(own, ""))
            )
        else:
            rows.append(member.left_behind(checkouts.get(member)))
    receipts, saved = sum(bool(row.receipt) for row in rows), sum(row.tone == "good" for row in rows)
    failed = sum(row.tone == "bad" for row in rows)
    if status.running:
        title = f"Sending to {batch.relay}" if batch.relay else "Saving the files"
    elif failed or not batch.relay or not receipts:
        unsure = sum(row.tone == "bad" and row.in_doubt for row in rows)
        counts = {"sent": receipts, "saved and not sent": saved - receipts}
        counts |= {"may have arrived": unsure, "did not go through": failed - unsure}
        title = ", ".join(f"{number} {what}" for what, number in counts.items() if number) or "Nothing is donated"
    else:
        title = f"Thank you for {counted(receipts, 'session')}"
    again = sum("retry" in row.can and row.tone == "bad" for row in rows)
    note = wording.KEPT if again else wording.AFTER_SENDING if receipts else ""
    return BatchView(
        title,
        "" if status.running else note,
        status,
        tuple(replace(row, can=()) if status.running else row for row in rows),
        ready=0 if status.running else again,
        sending=bool(batch.relay),
        unsent=len(rows) - receipts,
    )


def among_others(session: SessionView, review: Review, batch: Batch) -> SessionView:
    """A term that was given for all need not match in this one."""
    shared = batch.carried.edits.terms
    own = [term for term in review.edits.terms if term in review.terms_not_found and term not in shared]
    return replace(session, review=replace(session.review, unmatched=wording.unmatched_note(own)))


def as_one(batch: Batch, step: Step, name_model: NameOfferView) -> SessionView:
    first, sittings = batch.members[0].row, [sitting for _, sitting in batch.pending()]
    row = replace(
        first,
        title=counted(len(batch.members), "session"),
        agent=", ".join(dict.fromkeys(member.row.agent for member in batch.members)),
        turns=sum(member.row.turns for member in batch.members),
        continuation=False,
    )
    review, checkout = _at_consent(batch) if step is Step.CONSENT else (ReviewView(Status()), _NOTHING_YET)
    if step is Step.SEND and all(member.sent for member in batch.members):
        checkout = _checkouts(batch, batch.members[:1])[batch.members[0]]
    return SessionView(
        row=row,
        notice=wording.FOR_ALL,
        setup=batch.form[0],
        terms_text=batch.form[1],
        scope_sizes=batch.sizes.result or {},
        has_draft=step is Step.REDACT and any(has_draft(s.review.source, batch.state_folder) for s in sittings),
        found=found_on(batch.machine),
        name_model=name_model,
        review=review,
        checkout=checkout,
        reports={},
        credit=batch.credit,
        suggested_name=suggested_name(batch.setup, batch.machine),
        folder_allowed=batch.machine.project_folder,
        relatives=Relatives(),
    )


def _at_consent(batch: Batch) -> tuple[ReviewView, CheckoutView]:
    working, shown = batch.working, batch.shown()
    reviews = {member: sitting.review.view() for member, sitting, _ in shown}
    whole = not working and all(sitting.checkout.preview.files for _, sitting, _ in shown)
    checkouts = _checkouts(batch, (member for member, _ in batch.pending() if not member.behind))
    listed = {member: checkouts[member] for member in reviews}
    unsearched = (s.review.names_not_searched for _, s, _ in shown)
    review = ReviewView(
        Status(running=working),
        opened=True,
        ready=bool(shown) and not working,
        verdict="Checking again" if working else _verdict(batch, len(shown), len(_questions(reviews))),
        sha256=digest_of(shown),
        names_note=next(filter(None, unsearched), ""),
    )
    notes = _by_sessions({member: seen.problem.cause for member, seen in checkouts.items() if seen.problem})
    notes += _by_sessions({member: seen.earlier for member, seen in listed.items()})
    scopes = dict.fromkeys(seen.scope for seen in listed.values())
    return review, replace(
        _NOTHING_YET,
        files=tuple(_files(member, listed[member], reviews[member]) for member in listed) if whole else (),
        scope=" ".join([wording.THREE_EACH, *scopes]),
        earlier=" ".join(notes),
        looser=tuple(f"{_named(member)}: {how}" for member, seen in listed.items() for how in seen.looser),
        credit_problem=next((seen.credit_problem for seen in checkouts.values()), ""),
        agent_note=" ".join(dict.fromkeys(seen.agent_note for seen in listed.values() if seen.agent_note)),
    )


def _files(member: Member, checkout: CheckoutView, review: ReviewView) -> SentFile:
    size = checkout.files[0].size if checkout.files else ""
    texts = (f"── {file.name} ({file.size}) ──\n{file.text or f'SHA-256 {review.sha256}'}" for file in checkout.files)
    return SentFile(_named(member), size, f"{review.scope}, {review.sha256[:12]}", "\n\n".join(texts))


def _named(member: Member) -> str:
    return f"{member.number}. {one_line(member.row.title, 36)}"


def _by_sessions(notes: dict[Member, str]) -> list[str]:
    return [f"Session {member.number}: {note}" for member, note in notes.items() if note]
