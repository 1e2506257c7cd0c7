"""Copies of one session: whose they are, which one stands, and what a lost reply leaves the owner able to do."""

import pytest

from contextecho_relay_server.bundle import inspection
from contextecho_relay_server.donations import admission
from contextecho_relay_server.donations.ownership import Ownership
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store
from tests.relay_server.kit import MANIFEST, MARA, QUINN, STRAY_EMAIL, bundle, new_secret, ok, relay_here, traces
from tests.support import reply

FIRST, SECOND, THIRD = new_secret(), new_secret(), new_secret()
NOBODY = {"name": "anonymous", "email": "", "institute": ""}


def ours(length=3, **changes):
    """As our own client writes it, with no device id."""
    return bundle(length=length, **{"donor_device_id": ""} | changes)


def after_intake(maintainer):
    assert maintainer.intake() == 0
    return maintainer.sessions()


def test_a_longer_copy_supersedes_and_its_withdrawal_does_what_was_said(relay, maintainer):
    old = relay.donate(ours(), FIRST)
    maintainer.intake()
    new = relay.donate(ours(9), SECOND)
    assert after_intake(maintainer) == [new]
    rows = maintainer.ledger()
    assert (rows[old]["decision"], rows[old]["superseded_by"]) == ("SUPERSEDED", new)
    assert rows[new]["supersedes_submission"] == [old]
    earlier, later = ok(relay.owner("outcome", old, FIRST)), ok(relay.owner("outcome", new, SECOND))
    assert (earlier["status"], earlier["standing"], earlier["returns"]) == ("superseded", new, "")
    assert f"{new} (9 turns) stays in the dataset" in earlier["if_withdrawn"]
    assert later["returns"] == old and f"{old} (3 turns) goes back into the dataset" in later["if_withdrawn"]
    gone = ok(relay.owner("withdraw", new, SECOND))
    assert (gone["standing"], gone["withdrawn_by"]) == (old, "donor") and later["if_withdrawn"] in gone["message"]
    assert [ok(relay.owner("outcome", old, FIRST))[key] for key in ("status", "reason")] == ["accepted", ""]
    assert after_intake(maintainer) == [old]


@pytest.mark.parametrize("cleaned_by", ["a grown copy", "a replacement"])
def test_a_copy_never_comes_back_with_what_a_later_one_left_out(relay, maintainer, cleaned_by):
    def talk(word, length):
        return ours(2, say=[word], extra=[*map(reply, "x" * length)])

    old = relay.donate(talk("Bluefin", 0), FIRST)
    new = relay.donate(talk("<TERM_1>" if cleaned_by == "a grown copy" else "Bluefin", 9), SECOND)
    assert after_intake(maintainer) == [new]
    if cleaned_by == "a replacement":
        relay.donate(ours(1), SECOND, replaces=new)  # now the shorter of the two
    assert ok(relay.owner("outcome", old, FIRST))["status"] == "superseded"
    assert after_intake(maintainer) == [new]
    assert "stays out of the dataset" in ok(relay.owner("withdraw", new, SECOND))["message"]
    assert after_intake(maintainer) == []
    told = ok(relay.owner("outcome", old, FIRST))
    assert (told["standing"], new in told["message"], "stays out" in told["reason"]) == ("", False, True)


@pytest.mark.parametrize("order", [1, -1])
def test_the_console_keeps_the_longest_whichever_it_accepts_last(relay, maintainer, order):
    short, long = relay.donate(ours(10), FIRST), relay.donate(ours(70), SECOND)
    for copy in [short, long][::order]:
        ok(relay.decide(copy, "accept"))
    assert (relay.entry(short)["superseded_by"], after_intake(maintainer)) == (long, [long])


@pytest.mark.parametrize(
    ("theirs", "copied"),
    [
        ({"donor": NOBODY, "donor_device_id": ""}, {"source_session_id": "f" * 16}),
        ({"anonymous": False, "donor_device_id": ""}, {"source_session_id": "f" * 16}),
        ({}, {"donor_device_id": ""}),
        ({"source_session_id": "", "donor_device_id": ""}, {}),
    ],
    ids=["an empty identity", "the whole identity", "a source id that the original publishes", "no ids at all"],
)
def test_a_look_alike_neither_pushes_a_session_out_nor_stands_in_its_way(relay, maintainer, theirs, copied):
    first = relay.donate(bundle(**theirs), FIRST)
    maintainer.intake()
    claim = ok(relay.upload(bundle(length=90, **theirs | copied), THIRD))
    assert (claim["status"], claim["copies"], "another donor" in claim["reason"]) == ("held", [], True)
    assert after_intake(maintainer) == [first]
    ok(relay.decide(claim["submission_id"], "accept"))
    grown = relay.donate(bundle(length=9, **theirs), SECOND, follows=[FIRST])
    assert after_intake(maintainer) == sorted([grown, claim["submission_id"]])
    ok(relay.owner("withdraw", claim["submission_id"], THIRD))
    assert after_intake(maintainer) == [grown]


def test_a_reset_lets_no_stranger_in(relay, maintainer):
    first = relay.donate(ours())
    maintainer.intake()
    ok(relay.admin("DELETE", "seen-hashes"))
    relay.donate(ours(9, source_session_id="f" * 16))
    assert after_intake(maintainer) == [first]


def test_a_session_keeps_its_lineage_when_its_file_moves_and_its_index_is_lost(maintainer):
    with relay_here(maintainer.store) as relay:
        first = relay.donate(ours(conversation_fingerprint="conv-young"), FIRST)
        relay.donate(ours(2, conversation_fingerprint="conv-young", source_session_id="the copy"), FIRST, once=True)
        relay.donate(ours(9), SECOND)
        last = relay.donate(ours(20, source_session_id="f" * 16), THIRD, follows=[SECOND])
    (maintainer.store / "index.sqlite3").unlink()
    assert after_intake(maintainer) == [last] and maintainer.ledger()[first]["decision"] == "SUPERSEDED"
    assert traces(maintainer.store, FIRST, SECOND, THIRD) == []


def test_longer_goes_by_turns_and_the_owner_may_change_the_scope(relay, maintainer):
    bookkeeping = [{"type": "system", "n": n} for n in range(50)]
    whole = relay.donate(ours(10, extra=bookkeeping), FIRST)
    assert relay.upload(ours(10, scope="outline", source_session_id="f" * 16), THIRD).status_code == 409
    assert relay.upload(ours(9, scope="outline"), SECOND).status_code == 409
    outline = relay.donate(ours(10, scope="outline"), SECOND)
    assert after_intake(maintainer) == [outline] and relay.entry(outline)["scope"] == "outline"
    assert ok(relay.owner("outcome", outline, SECOND))["returns"] == ""
    ok(relay.owner("withdraw", whole, FIRST))
    assert not ok(relay.post("status", sessions=[ours(10).query(records=70)]))["statuses"][0]["update_ready"]
    assert relay.upload(ours(9, extra=bookkeeping), THIRD).status_code == 409


def test_anonymity_covers_every_copy_and_a_name_only_one(relay):
    old, new = relay.donate(ours(anonymous=False), FIRST), relay.donate(ours(9), SECOND)
    assert relay.entry(old)["public_anonymous"]
    ok(relay.owner("credit", old, FIRST, public_anonymous=False))
    assert [relay.entry(copy)["public_anonymous"] for copy in (old, new)] == [False, True]
    ok(relay.owner("credit", new, SECOND, public_anonymous=True))
    assert relay.entry(old)["public_anonymous"]


def test_the_owner_is_told_who_removed_it(relay):
    mine = relay.donate(ours(), FIRST)
    ok(relay.decide(mine, "withdraw", "It quotes a customer."))
    for action in ("outcome", "withdraw"):
        told = ok(relay.owner(action, mine, FIRST))
        assert (told["withdrawn_by"], told["reason"]) == ("maintainer", "It quotes a customer.")
        assert told["message"].startswith("The maintainers removed it.")


def test_any_retry_ends_in_one_donation_which_its_secret_alone_reaches(relay):
    assert ok(relay.post("donation/outcome", secret=FIRST))["status"] == "absent"
    mine = relay.donate(ours(say=["Bluefin"], anonymous=False), FIRST, once=True)
    unnamed = ours(say=["Bluefin"], donor=MARA | {"email": "", "institute": ""})
    for retry, repeated in ((unnamed, False), (ours(donor=NOBODY), False), (ours(donor=NOBODY), True)):
        answer = ok(relay.upload(retry, FIRST, once=True))
        assert (answer["submission_id"], answer["repeated"], answer["public_anonymous"]) == (mine, repeated, True)
    assert ok(relay.post("donation/outcome", secret=FIRST))["sha256"] == ours().sha256
    assert traces(relay.store, "Bluefin") == []
    assert all(QUINN[part].encode() in relay.file(mine, MANIFEST) for part in ("email", "institute"))
    assert ok(relay.post("donation/withdraw", secret=FIRST))["submission_id"] == mine
    assert (relay.upload(ours(), FIRST, once=True).status_code, relay.staged()) == (410, [])


def test_an_upload_that_was_withdrawn_on_its_way_is_refused(relay):
    assert ok(relay.post("donation/withdraw", secret=FIRST))["status"] == "absent"
    assert [ok(relay.post("donation/outcome", secret=secret))["barred"] for secret in (FIRST, SECOND)] == [True, False]
    assert (relay.upload(ours(), FIRST, once=True).status_code, relay.staged()) == (410, [])
    assert relay.post("donation/credit", secret=FIRST, public_anonymous=True).status_code == 404
    assert relay.post("donation/withdraw", secret="").status_code == 400
    assert relay.upload(ours(), SECOND, follows=["short"]).status_code == 400


def test_a_try_that_lands_late_does_not_undo_a_cleaner_one(tmp_path):
    def land(given, began):
        with store.incoming() as folder:
            given.write(folder)
            return admission.admit(store, folder, inspection.inspect(folder), Ownership(FIRST, once=True), began)

    with Store(Settings(store=tmp_path)) as store:
        land(ours(), "2026-03-04T10:00:09")
        with pytest.raises(Refused, match="later try"):
            land(ours(say=["Bluefin"]), "2026-03-04T10:00:01")
    assert traces(tmp_path, "Bluefin") == []


def test_a_rebuilt_index_lets_a_rejection_be_undone_once_its_findings_were_shown(tmp_path):
    with relay_here(tmp_path) as relay:
        clean, leaky = relay.donate(ours()), relay.donate(bundle("other", say=[STRAY_EMAIL]))
        for copy in (clean, leaky):
            ok(relay.decide(copy, "reject", "No."))
    (tmp_path / "index.sqlite3").unlink()
    with relay_here(tmp_path) as relay:
        assert [relay.decide(copy, "accept").status_code for copy in (clean, leaky, leaky)] == [200, 409, 200]
