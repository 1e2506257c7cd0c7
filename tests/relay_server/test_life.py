import pytest

pytest.importorskip("pyarrow")


def test_a_donation_stays_as_its_donor_meant_it():
    from tests.relay_server import life_machine

    life_machine.run(7, examples=3, steps=30)
    assert life_machine.Life.tally["(sessions in them)"]
