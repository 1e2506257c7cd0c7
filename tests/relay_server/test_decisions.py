"""What a maintainer does to one copy of a session, no other copy undoes."""

import pytest

from tests.relay_server.kit import MARA, bundle, new_secret, ok, relay_here, traces
from tests.support import reply

pytest.importorskip("pyarrow")

FIRST, SECOND, THIRD = new_secret(), new_secret(), new_secret()


def copy(more=0, **changes):
    """Its early turns name Bluefin."""
    return bundle(length=2, say=["Bluefin ships."], extra=[reply(f"Then {n}.") for n in range(more)], **changes)


def published(maintainer, intake=True):
    assert (not intake or maintainer.intake() == 0) and maintainer.export() == 0
    return sorted(path.stem.removeprefix("session_") for path in maintainer.out.glob("data/sessions/*"))


def scrub(relay, submission_id):
    return ok(relay.admin("POST", "redaction-updates", submission_id=submission_id, terms="Bluefin"))


def test_a_scrub_reaches_a_waiting_copy_and_holds_it(relay, maintainer):
    short, long = relay.donate(copy(), FIRST), relay.donate(copy(9), SECOND)
    assert scrub(relay, short)["copies_changed"] == [long]
    ok(relay.decide(short, "accept"))
    assert (published(maintainer), relay.entry(long)["status"]) == ([short], "held")
    ok(relay.decide(long, "accept"))
    assert published(maintainer) == [long] and not traces(maintainer.store.parent, "Bluefin")


@pytest.mark.parametrize("scrubbed", [0, 1], ids=["the superseded one", "the accepted one"])
def test_a_scrub_reaches_the_copies_that_have_passed_and_loses_none(relay, maintainer, scrubbed):
    short, long = copies = relay.donate(copy(), FIRST), relay.donate(copy(9), SECOND)
    maintainer.intake()
    scrub(relay, copies[scrubbed])
    assert published(maintainer, intake=False) and not traces(maintainer.out, "Bluefin")
    assert published(maintainer) == [long]
    ok(relay.owner("withdraw", long, SECOND))
    assert published(maintainer) == [short] and not traces(maintainer.store.parent, "Bluefin")


@pytest.mark.parametrize("decision", ["reject", "withdraw"])
@pytest.mark.parametrize("reviewed", [False, True], ids=["both pending", "both reviewed"])
@pytest.mark.parametrize("refused", [0, 1], ids=["the short one", "the long one"])
def test_refusing_one_copy_holds_the_other_until_it_is_accepted(relay, maintainer, decision, reviewed, refused):
    copies = relay.donate(copy(), FIRST), relay.donate(copy(9), SECOND)
    if reviewed:
        maintainer.intake()
    ok(relay.decide(copies[refused], decision, "Turn 1 names a client."))
    assert not reviewed or published(maintainer, intake=False) == []
    other = relay.entry(copies[1 - refused])
    assert published(maintainer) == [] and other["status"] == "held" and "A maintainer" in other["reason"]
    ok(relay.decide(other["submission_id"], "accept"))
    assert published(maintainer) == [other["submission_id"]]


@pytest.mark.parametrize("decision", ["reject", "scrub"])
@pytest.mark.parametrize("way", ["replacing it twice", "withdrawing it"])
def test_no_later_upload_gets_round_a_decision_even_if_the_index_is_lost(maintainer, decision, way):
    with relay_here(maintainer.store) as relay:
        first = relay.donate(copy(), FIRST)
        scrub(relay, first) if decision == "scrub" else ok(relay.decide(first, "reject", "No."))
        ok(
            relay.owner("withdraw", first, FIRST)
            if way == "withdrawing it"
            else relay.upload(copy(1), FIRST, once=True)
        )
    (maintainer.store / "index.sqlite3").unlink()
    with relay_here(maintainer.store) as relay:
        assert ok(relay.upload(copy(9), SECOND if way == "withdrawing it" else FIRST, once=True))["status"] == "held"
    assert published(maintainer) == []


def test_scrubbing_another_term_does_not_release_a_replacement_that_brought_the_first_back(relay, maintainer):
    scrub(relay, first := relay.donate(copy(), FIRST))
    relay.donate(copy(1), FIRST, replaces=first)
    ok(relay.admin("POST", "redaction-updates", submission_id=first, terms="parser"))
    assert published(maintainer) == [] and relay.entry(first)["status"] == "held"


def test_a_rejected_look_alike_does_not_push_a_session_out(relay, maintainer):
    mine = relay.donate(copy(), FIRST)
    maintainer.intake()
    ok(relay.decide(relay.donate(copy(9, donor=MARA), THIRD), "reject", "It is not theirs."))
    assert published(maintainer) == [mine]
