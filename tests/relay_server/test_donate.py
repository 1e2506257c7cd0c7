"""The contract of /health, /api/donate and /api/status."""

import errno
import http.client
import json
import re

import pytest
import requests

from contextecho_relay_server import running_relay
from contextecho_relay_server.bundle.files import REQUIRED_KEYS
from contextecho_relay_server.storage.store import Store
from tests.relay_server.kit import (
    CONSENT,
    FILES,
    MANIFEST,
    QUINN,
    SESSION,
    STRAY_EMAIL,
    Relay,
    bundle,
    ok,
    relay_here,
    snapshot,
    traces,
    wait_for,
)
from tests.support import github_token, reply

GOOD = bundle()


def test_an_embedded_relay_ignores_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("CONTEXTECHO_STAGING_REPO", "someone/staging")
    with running_relay(tmp_path) as url:
        assert ok(requests.get(f"{url}/health")) == {
            "ok": True,
            "staging_repo": "",
            "has_token": False,
            "max_session_bytes": 1 << 30,
            "extensions": {"ownership": 1, "lineage": 1, "prose": 1, "contributor": 1, "annotations": 1},
            "accepting": True,
        }
        assert Relay(url, tmp_path).admin("GET", "summary").status_code == 404
        assert requests.get(f"{url}/admin").status_code == 404


def test_the_three_files_are_kept_byte_for_byte(relay):
    answer = ok(relay.upload(GOOD))
    assert re.fullmatch("submission-[0-9a-f]{8}", answer["submission_id"])
    assert (answer["donation_id"], answer["artifact_hash"]) == (GOOD.manifest["session_id"], GOOD.sha256[:12])
    assert (answer["files"], answer["review_url"], answer["status"]) == (list(FILES), None, "pending")
    assert answer["message"]
    assert snapshot(relay.store / "pending" / answer["submission_id"]) == GOOD.contents()
    assert not list((relay.store / "incoming").iterdir())


def test_a_bad_bundle_is_refused_and_leaves_nothing(relay):
    bad = {
        "is empty": [GOOD.but(session=b""), GOOD.but(session=b"\n \n"), GOOD.but(manifest=b""), GOOD.but(consent=b"")],
        "line 7 is not": [
            GOOD.but(session=GOOD.session + line)
            for line in (b"{cut", b"[1]", b"7", b'{"a":"\xff"}', b"[" * 100_000, b'\xef\xbb\xbf{"a":1}', b"{}{}")
        ],
        "manifest.json is not": [
            GOOD.but(manifest=text)
            for text in (
                b"7",
                b"[]",
                b"\xff",
                b'{"a":' * 900 + b"1" + b"}" * 900,
                b"\xef\xbb\xbf" + GOOD.contents()[MANIFEST],
            )
        ],
        "missing required": [
            GOOD.but(manifest={k: v for k, v in GOOD.manifest.items() if k != key}) for key in REQUIRED_KEYS
        ],
        "privacy_tier": [bundle(privacy_tier=tier) for tier in ("raw", None, ["full_redacted"], {})],
        "complete consent": [
            *(
                GOOD.but(consent=GOOD.consent.replace(p, b""))
                for p in (b"Donor", b"CC-BY", b"[x]", b"NDA", b"reviewed")
            ),
            GOOD.but(consent=GOOD.consent.replace(b"[x]", b"[ ]", 1)),
            GOOD.but(consent=GOOD.consent + b"\xff"),
        ],
    }
    assert len(REQUIRED_KEYS) == 12
    for reason, bundles in bad.items():
        for given in bundles:
            response = relay.upload(given)
            assert (response.status_code, reason in response.json()["detail"]) == (400, True), response.text
    assert relay.staged() == [] == list((relay.store / "incoming").iterdir())


def test_a_missing_part_gives_a_list(relay):
    for name in FILES:
        for parts in ({}, {name: (None, GOOD.contents()[name])}):
            others = {key: part for key, part in GOOD.parts().items() if key != name}
            response = requests.post(f"{relay.url}/api/donate", files=others | parts)
            assert (response.status_code, response.json()["detail"][0]["loc"]) == (422, ["body", name])


def test_a_broken_multipart_body_is_a_client_error(relay):
    whole = requests.Request("POST", relay.url, files=GOOD.parts()).prepare()
    kind = whole.headers["Content-Type"]
    twice = requests.Request("POST", relay.url, files=[*GOOD.parts().items()] * 2).prepare()
    cases = [(whole.body[:cut], kind) for cut in range(0, len(whole.body) - 8, 211)]
    cases += [(whole.body, other) for other in ("", "text/plain", "multipart/form-data", kind + "x", kind + "é" * 300)]
    cases += [(twice.body, twice.headers["Content-Type"]), (whole.body.replace(b"Content-", b"\x00 "), kind)]
    for body, content_type in cases:
        response = requests.post(f"{relay.url}/api/donate", data=body, headers={"Content-Type": content_type})
        assert response.status_code in (400, 422), response.text
    assert relay.staged() == []


def test_a_filename_is_never_a_path(relay, tmp_path):
    parts = {name: ("../../../stray", data) for name, data in GOOD.contents().items()} | {"../stray": ("x", b"x")}
    ok(requests.post(f"{relay.url}/api/donate", files=parts))
    assert not list(tmp_path.rglob("stray"))


def test_size_limits_are_exact(tmp_path):
    with relay_here(tmp_path, max_session_bytes=len(GOOD.session), max_meta_bytes=2000) as relay:
        padded = (GOOD.but(session=GOOD.session + b"\n"), bundle(domain="x" * 2000), GOOD.but(consent=b"x" * 2001))
        for given, name in zip(padded, (SESSION, MANIFEST, CONSENT), strict=True):
            response = relay.upload(given)
            assert (response.status_code, name in response.json()["detail"]) == (413, True)
        assert relay.upload(GOOD.but(session=b"x" * 20_000_000)).status_code == 413
        ok(relay.upload(GOOD))


@pytest.mark.parametrize("name", [SESSION, "ignored"])
def test_the_limit_stops_an_upload_that_has_not_ended(tmp_path, name):
    with relay_here(tmp_path, max_session_bytes=1000) as relay:
        connection = http.client.HTTPConnection(relay.url.removeprefix("http://"), timeout=30)
        connection.putrequest("POST", "/api/donate")
        connection.putheader("Content-Type", "multipart/form-data; boundary=b")
        connection.putheader("Transfer-Encoding", "chunked")
        connection.endheaders()
        data = f'--b\r\nContent-Disposition: form-data; name="{name}"; filename="s"\r\n\r\n'.encode() + b"x" * 4_300_000
        connection.send(b"%x\r\n%s\r\n" % (len(data), data))
        assert connection.getresponse().status == 413
        connection.close()
        wait_for(lambda: not list((tmp_path / "incoming").iterdir()))


def test_a_credential_is_refused_by_line_and_kind_and_not_kept(relay):
    token = github_token()
    response = relay.upload(bundle(say=[f"export GH_TOKEN={token}"]))
    finding = response.json()["findings"][0]
    assert (response.status_code, finding["line"]) == (400, 7)
    assert f"line 7: {finding['kind']}" in response.json()["detail"]
    assert token not in response.text
    assert traces(relay.store, token) == []


@pytest.mark.parametrize("text", [f"Write to {STRAY_EMAIL}", f"Thanks, {QUINN['name']}."])
def test_another_finding_is_held(relay, text):
    answer = ok(relay.upload(bundle(say=[text])))
    assert (answer["status"], answer["findings"][0]["line"]) == ("held", 7)
    assert STRAY_EMAIL not in json.dumps(answer) and QUINN["name"] not in json.dumps(answer)


def test_what_the_original_wizard_may_send_is_taken_and_recounted(relay):
    given = bundle(say=["one\u2028two\x85three in /Users/<USER>/app"], records="9", turns=10**30, compactions="")
    answer = ok(relay.upload(given.but(session=given.session.replace(b"\n", b"\r\n") + b"\n")))
    assert (answer["records"], answer["turns"], answer["status"]) == (7, 3, "pending")


def test_manifest_values_of_any_type_are_survived(tmp_path, database_url):
    with relay_here(tmp_path, database_url=database_url) as relay:
        for n, odd in enumerate([None, [], {"a": 1}, -1.5e308, True, "\x00\ud800<b>" * 50]):
            given = bundle(f"topic {n}")
            ok(relay.upload(given.but(manifest=dict.fromkeys(given.manifest, odd) | {"privacy_tier": "full_redacted"})))
        assert len(ok(relay.admin("GET", "submissions"))["submissions"]) == 6


def test_the_same_bytes_are_a_duplicate_whatever_the_manifest(relay):
    relay.donate(GOOD)
    response = relay.upload(GOOD.but(manifest=bundle("other").manifest))
    assert (response.status_code, list(response.json())) == (409, ["detail"])
    assert "duplicate redacted session artifact" in response.json()["detail"]


@pytest.mark.parametrize(
    ("before", "too_little", "enough"),
    [
        (bundle(length=10), bundle(length=11, turns=999, records=999), bundle(length=12)),
        (bundle(length=300), bundle(length=349), bundle(length=350)),
        (bundle(length=10), bundle(length=10, say="abc"), bundle(length=10, say="abcd")),
        (bundle(length=0, say="abcdefghijklmnop"), bundle(length=0, say="abcdefghijklmnoq"), bundle(length=1)),
    ],
    ids=["a fifth more turns", "fifty more turns", "a fifth more records", "from none"],
)
def test_an_update_must_have_grown(relay, before, too_little, enough):
    first = relay.donate(before)
    for changes in (
        {},
        {"source_session_id": ""},
        {"conversation_fingerprint": "x"},
        {"privacy_tier": "user_minimized"},
    ):
        response = relay.upload(too_little.but(manifest=too_little.manifest | changes))
        assert response.status_code == 409
        assert "same source session changed too little" in response.json()["detail"]
    assert relay.donate(enough) != first


def test_empty_lineage_ids_match_nothing(relay):
    for topic in ("one", "two"):
        relay.donate(bundle(topic, source_session_id="", conversation_fingerprint=""))


def test_status_answers_in_order_and_names_nobody(relay):
    relay.donate(bundle(length=10, anonymous=False))
    longest = relay.donate(given := bundle(length=20, anonymous=False))
    asked = [given.query(), bundle("new").query(), given.query(conversation_fingerprint="", turns="24"), None]
    same, unknown, grown, junk = ok(relay.post("status", sessions=asked))["statuses"]
    assert unknown == junk == {"received": False, "update_ready": False, "new_turns": 0, "new_records": 0}
    match = {"received": True, "turns": 20, "records": 40, "submission_id": longest, "public_anonymous": False}
    assert same == unknown | match | {"match_type": "conversation_fingerprint"}
    assert grown == same | {"match_type": "source_session_id", "update_ready": True, "new_turns": 4}
    assert len(ok(relay.post("status", sessions=[{}] * 201))["statuses"]) == 200
    assert relay.post("status", sessions={}).status_code == 400


def test_the_originals_inflated_count_is_not_mistaken_for_growth(relay):
    relay.donate(given := bundle(length=10, turns=20))
    [status] = ok(relay.post("status", sessions=[given.query()]))["statuses"]
    assert (status["turns"], status["update_ready"]) == (10, False)


def test_a_full_disk_is_said_and_stores_nothing(relay, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Store, "make_durable", full)
    assert relay.upload(GOOD).status_code == 507
    assert relay.staged() == [] == list((relay.store / "incoming").iterdir())


@pytest.mark.parametrize(("trusted", "third"), [((), 429), (("127.0.0.1",), 200)])
def test_uploads_are_limited_by_address_and_proxies_trusted_only_if_named(tmp_path, trusted, third):
    def upload(topic, forwarded):
        parts = bundle(topic, extra=[reply(topic)]).parts()
        return requests.post(f"{relay.url}/api/donate", files=parts, headers={"X-Forwarded-For": forwarded})

    with relay_here(tmp_path, uploads_per_hour=2, trusted_proxies=trusted) as relay:
        assert [upload(topic, "2001:db8::1").status_code for topic in ("a", "b")] == [200, 200]
        refused = upload("c", "198.51.100.7, 2001:db8::2")
        assert refused.status_code == 429 and 0 < int(refused.headers["Retry-After"]) <= 3600
        assert upload("d", "203.0.113.9").status_code == third
    assert traces(tmp_path, "2001:db8", "203.0.113.9", "127.0.0.1") == []
