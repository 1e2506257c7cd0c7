"""One person is one contributor, points agree everywhere, and nothing public groups an anonymous donor's sessions."""

import html
import json
import re

import pytest
import requests

from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store
from contextecho_relay_server.sync.backfill import Backfill
from tests.relay_server.hub_stand_in import REPO
from tests.relay_server.kit import MARA, QUINN, STRAY_EMAIL, bundle, new_secret, ok, relay_here, traces
from tests.relay_server.test_hub import hub, pushed, relay_with  # noqa: F401
from tests.relay_server.test_intake import standings
from tests.support import read_jsonl

NOBODY = {"name": "anonymous", "email": "", "institute": ""}
KEY, OTHER_KEY = new_secret(), new_secret()


def session(topic, donor=NOBODY, **more):
    return bundle(topic, donor=donor, donor_device_id="", **more)


def give(relay, key, topic, secret=None, **more):
    return relay.donate(session(topic, **more), secret or new_secret(), contributor=key)


def points(relay, key, *secrets):
    return ok(relay.post("donation/points", contributor=key, secrets=secrets))["points"]


def entries(relay, key, *secrets):
    return [tuple(entry.values()) for entry in points(relay, key, *secrets)["entries"]]


def page(relay):
    return requests.get(relay.url, timeout=60).text


def leaderboard(relay):
    rows = re.findall(r"<bdi>(.*?)</bdi></td><td[^>]*>(\d+)<", page(relay))
    return [(html.unescape(name), int(number)) for name, number in rows]


def test_two_donors_with_thirty_anonymous_donations_each_are_two_rows(relay, maintainer):
    pq = pytest.importorskip("pyarrow.parquet")
    ids = [give(relay, KEY, f"first {n}") for n in range(30)]  # 3 each, and 1 for the first of its kind
    ids += [give(relay, OTHER_KEY, f"second {n}", language="") for n in range(30)]  # 2 each
    assert (leaderboard(relay), entries(relay, KEY)) == ([], [("", 0, 91)])
    assert (maintainer.intake(), maintainer.export()) == (0, 0)
    assert standings(maintainer) == leaderboard(relay) == [("Anonymous donor 1", 91), ("Anonymous donor 2", 60)]
    assert (entries(relay, KEY), entries(relay, OTHER_KEY)) == ([("", 91, 0)], [("", 60, 0)])
    assert "| 60 | 180 | 0 | 360 | 2 | 0 |" in (maintainer.out / "DATASET_CARD.md").read_text("utf-8")
    assert re.search(r"60 accepted sessions</b> from <b>2 contributors", page(relay))

    public = read_jsonl(maintainer.out / "data/donations/ledger.jsonl")
    assert [row["submission_id"] for row in public] == sorted(ids)
    assert {(row["public_credit"], row["promoted_utc"][10:]) for row in public} == {
        ("Anonymous donor", "T00:00:00+00:00")
    }
    in_table = pq.read_table(maintainer.out / "data/turns.parquet")["submission_id"].to_pylist()
    assert list(dict.fromkeys(in_table)) == sorted(ids)
    assert "| 1 | Anonymous donor 1 | 91 |  |  |  | yes |" in (maintainer.out / "CONTRIBUTORS.md").read_text("utf-8")
    hashes = {row["contributor_hash"] for row in maintainer.ledger().values()}
    assert len(hashes) == 2 and traces(maintainer.out, *hashes) == []
    assert traces(maintainer.out.parent, KEY, OTHER_KEY) == []


def test_the_export_is_the_same_whichever_anonymous_donor_gave_what(relay, maintainer):
    pytest.importorskip("pyarrow")
    secrets = [new_secret() for _ in range(4)]
    give(relay, new_secret(), "first of its kind", donor=MARA, anonymous=False)
    for number, secret in enumerate(secrets):
        give(relay, None, f"topic {number}", secret, length=2 + 3 * number)
    shown = []
    for one, two in ((secrets[:2], secrets[2:]), (secrets[::2], secrets[1::2])):
        points(relay, KEY, *one), points(relay, OTHER_KEY, *two)
        assert (maintainer.intake(), maintainer.export()) == (0, 0)
        shown.append(({p: p.read_bytes() for p in maintainer.out.rglob("*") if p.is_file()}, page(relay)))
    assert shown[0] == shown[1] and len(leaderboard(relay)) == 3


def test_a_key_joins_no_name_to_another_or_to_an_anonymous_donation(relay, maintainer):
    give(relay, KEY, "one", donor=QUINN, anonymous=False)
    give(relay, KEY, "two", donor=NOBODY | {"name": QUINN["name"].upper()}, anonymous=False)
    give(relay, KEY, "three", donor=QUINN)
    give(relay, KEY, "four", donor=NOBODY | {"name": "Pen Name"}, anonymous=False, language="")
    maintainer.intake()
    rows = [(QUINN["name"], 7), ("Anonymous donor 1", 3), ("Pen Name", 2)]
    assert standings(maintainer) == leaderboard(relay) == rows
    assert entries(relay, KEY) == [("", 3, 0), ("Pen Name", 2, 0), (QUINN["name"], 7, 0)]


def test_claiming_an_anonymous_donors_name_does_not_tell_their_points(relay, maintainer):
    give(relay, KEY, "theirs", donor=QUINN)
    give(relay, OTHER_KEY, "a stranger's", donor=QUINN)
    maintainer.intake()
    assert entries(relay, OTHER_KEY) == [("", 3, 0)]


def test_only_a_donations_secret_brings_it_under_a_key(maintainer, database_url):
    with relay_here(maintainer.store, database_url=database_url) as relay:
        mine, lost, gone = (new_secret() for _ in range(3))
        ids = [give(relay, key, secret[:4], secret) for key, secret in ((None, mine), (KEY, lost), (KEY, gone))]
        maintainer.intake()
        ok(relay.owner("withdraw", ids[2], gone))
        judged = ok(relay.owner("outcome", ids[0], mine))["updated_utc"]
        assert entries(relay, OTHER_KEY, new_secret()) == []
        assert entries(relay, KEY, mine, gone) == [("", 7, 0)]
        assert ok(relay.owner("outcome", ids[0], mine))["updated_utc"] == judged
        assert json.loads((relay.store / f"maintainer/notes/{ids[2]}.json").read_bytes())["contributor_hash"] == ""
        assert (entries(relay, OTHER_KEY, mine), entries(relay, KEY)) == ([("", 4, 0)], [("", 3, 0)])


def test_what_waits_is_kept_apart_and_a_longer_copy_adds_only_the_difference(relay, maintainer):
    secret = new_secret()
    first = give(relay, KEY, "parser", secret)
    maintainer.intake()
    told = ok(relay.upload(session("parser", length=100), new_secret(), contributor=KEY, follows=[secret]))["points"]
    entry = {"name": "", "accepted": 4, "waiting": 1}
    assert told == {"co_author_points": 6, "accepted_donations": 1, "waiting_donations": 1, "entries": [entry]}
    held = give(relay, KEY, "held", say=[STRAY_EMAIL])
    assert (entries(relay, KEY), leaderboard(relay)) == ([("", 4, 4)], [("Anonymous donor 1", 4)])
    ok(relay.decide(held, "reject", "It names someone."))
    maintainer.intake()
    assert entries(relay, KEY) == [("", 5, 0)] and relay.entry(first)["status"] == "superseded"


def test_a_replacement_from_an_older_client_keeps_its_contributor(relay):
    mine = give(relay, KEY, "parser", secret := new_secret())
    relay.donate(session("parser", say=["Cleaner."]), secret, replaces=mine)
    assert entries(relay, KEY) == [("", 0, 4)]


def test_the_relay_counts_as_the_release_does(relay, maintainer):
    late = give(relay, KEY, "sent first", donor=QUINN, anonymous=False, say=[STRAY_EMAIL])
    grouped = give(relay, OTHER_KEY, "accepted first", donor=MARA, anonymous=False)
    maintainer.intake()
    ok(relay.decide(late, "accept"))
    work = maintainer.release / "contributions.json"
    work.write_text(json.dumps({"contributions": [QUINN | {"kind": "engineering", "points": 2}]}))
    groups = {"groups": [{"public_name": "Fjellby team", "submission_ids": [grouped]}]}
    (maintainer.release / "contributor_groups.json").write_text(json.dumps(groups))
    maintainer.intake()
    assert standings(maintainer) == leaderboard(relay) == [(QUINN["name"], 6), ("Fjellby team", 3)]
    assert (entries(relay, KEY), entries(relay, OTHER_KEY)) == ([(QUINN["name"], 6, 0)], [("Fjellby team", 3, 0)])
    work.unlink()
    maintainer.intake()
    assert entries(relay, KEY) == [(QUINN["name"], 4, 0)]


def test_the_page_shows_a_name_as_text_and_follows_its_donor_at_once(relay, maintainer):
    name, secret = '<img src=x> & data-fill="unix">{{ 7*7 }}', new_secret()
    mine = give(relay, KEY, "parser", secret, donor=QUINN | {"name": name}, anonymous=False)
    assert "No session has been accepted" in page(relay) and "img src" not in page(relay)
    maintainer.intake()
    assert leaderboard(relay) == [(name, 4)] and "<img" not in page(relay) and QUINN["email"] not in page(relay)
    ok(relay.owner("credit", mine, secret, public_anonymous=True))
    assert leaderboard(relay) == [("Anonymous donor 1", 4)]
    ok(relay.owner("withdraw", mine, secret))
    assert leaderboard(relay) == []


@pytest.mark.parametrize("key", ["short", 7, "", KEY.upper(), [KEY]], ids=["short", "number", "empty", "case", "list"])
def test_a_malformed_key_or_secret_is_refused(relay, key):
    assert relay.post("donation/points", contributor=key).status_code == 400
    assert relay.post("donation/points", contributor=KEY, secrets=[key]).status_code == 400
    assert (relay.upload(bundle(), new_secret(), contributor=key).status_code, relay.staged()) == (400, [])


def test_a_copy_of_the_staging_dataset_follows_a_later_joining(hub, tmp_path):  # noqa: F811
    def copied():
        with Store(Settings(store=tmp_path / "copy", hub_repo=REPO, hub_token=hub.token)) as store:
            assert Backfill(store).from_staging(follow=True).errors == []
            return {row.contributor_hash for row in store.rows()}

    with relay_with(hub, tmp_path / "store") as relay:
        give(relay, None, "earlier", secret := new_secret())
        give(relay, KEY, "later")
        pushed(relay)
        assert len(before := copied()) == 2
        points(relay, KEY, secret)
        pushed(relay)
        assert copied() == before - {""}
    assert traces(tmp_path, KEY) == []
