import pytest

pytest.importorskip("pyarrow")
from contextecho_relay_client.outcome import refresh
from tests.relay_server import life_machine


def test_a_donation_stays_as_its_donor_meant_it():
    life_machine.run(7, examples=2, steps=30)


def test_a_walk_that_so_few_random_steps_seldom_take():
    """Two copies pass review, a stranger's look-alike is accepted, and the longer copy goes."""
    life = life_machine.Life().write_sessions("claude-code", "opencode")
    try:
        life.donate(0, "reply")
        life.donate(0, None)
        life.donate_grown(0, 3, None)
        life.export(True)
        life.sessions[2].grow(9)
        life.send(life.sessions[2], None, None)
        life.accept(2)
        life.take_back(max(life.sessions[0].copies(), key=lambda copy: copy.turns))
        life.export(False)
        assert sorted((row["turns"], row["status"]) for row in life.staged().values()) == [
            (2, "accepted"),
            (12, "accepted"),
        ]
    finally:
        life.teardown()


def test_asking_about_a_receipt_read_earlier_does_not_undo_its_replacement():
    life = life_machine.Life().write_sessions("claude-code", "opencode")
    try:
        life.donate(0, None)
        session = life.sessions[0]
        (first,) = session.copies()
        session.grow(9)
        life.send(session, first, "reply")
        (attempt,) = (copy for copy in session.copies() if copy.in_doubt)
        assert refresh(attempt).sha256 == refresh(first).sha256 != first.sha256
    finally:
        life.teardown()
