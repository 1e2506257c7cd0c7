"""The contract of the admin routes, and that no route answers a malformed request with a 500."""

import json

import pytest
import requests

from contextecho_relay_server.web import admin, owner, public, review
from tests.relay_server.kit import (
    ADMIN_TOKEN,
    MANIFEST,
    MARA,
    QUINN,
    STRAY_EMAIL,
    bundle,
    new_secret,
    ok,
    relay_here,
    traces,
)
from tests.support import reply, tool_result


def calls(*modules):
    return [(min(route.methods), route.path) for module in modules for route in module.group.routes]


def test_every_admin_route_demands_the_token(relay, tmp_path):
    with relay_here(tmp_path / "closed", admin_token="") as closed:
        for method, path in calls(admin, review):
            for headers in ({}, {"X-Admin-Token": "wröng"}):
                assert requests.request(method, relay.url + path, headers=headers).status_code == 403
                assert requests.request(method, closed.url + path, headers=headers).status_code == 404


@pytest.mark.parametrize(("length", "answer"), [(8, 429), (32, 200)])
def test_guessing_is_cut_off_and_shuts_out_no_maintainer_with_a_long_token(tmp_path, monkeypatch, length, answer):
    monkeypatch.setattr(admin, "WRONG_TOKENS_PER_HOUR", 2)
    with relay_here(tmp_path, admin_token=(token := new_secret()[:length])) as relay:
        assert [requests.get(f"{relay.url}/api/admin/summary").status_code for _ in range(3)] == [403, 403, 429]
        assert requests.get(f"{relay.url}/api/admin/summary", headers={"X-Admin-Token": token}).status_code == answer


def test_malformed_requests_never_get_a_500(tmp_path, database_url):
    fields = """device_id sessions submissions secret reason message note terms scrub_terms credit_name limit line
        request_id support_id public_anonymous artifact_hash source_session_id turns decision submission_id""".split()  # noqa: SIM905
    odd_values = [None, 10**40, "\x00\ud800%", [["x"], {"submission_id": "\x00", "turns": 1e308}], {"a": []}]
    with relay_here(tmp_path, database_url=database_url) as relay, requests.Session() as http:
        http.headers["X-Admin-Token"] = ADMIN_TOKEN
        known = {"submission_id": relay.donate(bundle()), "device_id": "0" * 32}
        for method, path in calls(public, owner, review, admin):
            for body in (b"[]", b"\xff", b"[" * 100_000):
                response = http.request(method, relay.url + path, data=body)
                assert (response.status_code, type(response.json()["detail"])) == (422, list), path
            for odd in odd_values:
                for body in (dict.fromkeys(fields, odd), dict.fromkeys(fields, odd) | known):
                    assert http.request(method, relay.url + path, json=body).status_code < 500, (path, odd)
        assert http.post(f"{relay.url}/api/status", data=b" " * 2_000_000).status_code == 413
        assert http.get(f"{relay.url}/api/donate").status_code == 405
        assert http.get(f"{relay.url}/nowhere").json() == {"detail": "Not Found"}


def test_the_index_and_the_log(relay):
    given = bundle()
    first, second = relay.donate(given), relay.donate(bundle(length=9))
    relay.upload(given)
    relay.upload(given.but(session=b"x"))
    summary, seen = ok(relay.admin("GET", "summary")), ok(relay.admin("GET", "seen-records"))
    totals = {
        "records": 2,
        "submissions": 2,
        "source_sessions": 1,
        "conversations": 1,
        "turns": 12,
        "jsonl_records": 24,
    }
    assert summary["seen"] == seen["summary"] == totals
    assert summary["growth_policy"] == {"min_turns": 50, "min_ratio": 0.2}
    assert {"artifact_hash": given.sha256, "submission_id": first}.items() <= seen["records"][0].items()
    assert seen["records"][0]["contributor_email"] == QUINN["email"]
    events = ok(relay.admin("GET", "submission-events"))["events"]
    assert [event["event"] for event in events] == ["upload_failed", "duplicate_rejected", "submitted", "submitted"]
    assert ok(relay.admin("GET", "submission-events", limit=-5))["events"] == events[:1]
    assert relay.admin("GET", "submission-events", limit="many").status_code == 422
    assert ok(relay.admin("POST", "lineage-status", **given.query()))["status"]["submission_id"] == second
    newest, _ = ok(relay.admin("GET", "submissions"))["submissions"]
    expected = {"prefix": f"pending/{second}", "review_status": "needs_validation", "has_consent": True, "turns": 9}
    assert expected.items() <= newest.items()


def test_a_reset_frees_a_session_and_a_backfill_undoes_it(relay):
    secret, given = new_secret(), bundle()
    first, _ = relay.donate(given, secret), relay.donate(bundle("other"))
    assert relay.admin("DELETE", "seen-hashes/record").status_code == 400
    reset = ok(relay.admin("DELETE", "seen-hashes/record", artifact_hash=given.sha256, submission_id="submission-none"))
    assert (reset["removed"], reset["remaining"], reset["removed_submission_ids"]) == (1, 1, [first])
    relay.donate(given)
    assert ok(relay.admin("DELETE", "seen-hashes"))["removed"] == 2
    bundle("by hand").write(relay.store / "pending" / "submission-by-hand")
    run = ok(relay.admin("POST", "backfill-seen-hashes"))
    assert (run["scanned"], run["added"], run["errors"]) == (4, 4, [])
    assert relay.upload(bundle("by hand")).status_code == 409
    ok(relay.owner("withdraw", first, secret))


def test_approving_a_name_does_not_unmask_its_donor(relay):
    mine = relay.donate(bundle())
    request_id = ok(relay.post("metadata-update", submission_id=mine, credit_name="Q. V."))["request_id"]
    for again in (False, True):
        answer = ok(relay.admin("POST", "metadata-updates/approve", request_id=request_id))
        assert (answer["already_approved"], answer["seen_updated"]) == (again, int(not again))
    manifest = json.loads(relay.file(mine, MANIFEST))
    assert (manifest["credit_name"], manifest["public_anonymous"]) == ("Q. V.", True)
    [request] = ok(relay.admin("GET", "metadata-updates"))["requests"]
    assert request["status"] == "approved" and request["approved_utc"]
    assert relay.admin("POST", "metadata-updates/approve").status_code == 400
    assert relay.admin("POST", "metadata-updates/approve", request_id="metadata-00000000").status_code == 404


def test_resolving_changes_the_ticket_only(relay):
    mine = relay.donate(bundle())
    support_id = ok(relay.post("support-request", submission_id=mine, reason="remove_submission"))["support_id"]
    for again in (False, True):
        answer = ok(relay.admin("POST", "support-requests/resolve", support_id=support_id, note="n" * 2000))
        assert (answer["already_resolved"], len(answer["request"]["resolution_note"])) == (again, 1000)
    assert relay.staged() == [mine]
    assert relay.admin("POST", "support-requests/resolve").status_code == 400
    assert relay.admin("POST", "support-requests/resolve", support_id="support-00000000").status_code == 404


def test_scrubbing_removes_a_term_and_does_not_record_it(relay):
    given = bundle(
        say=["Bluefin ships; BLUEFIN is late."], extra=[reply("Done.", bluefin={"Bluefin": 1, "BLUEFIN": 2})]
    )
    mine = relay.donate(given)
    found = ok(relay.admin("POST", "redaction-search", submission_id=mine, terms="bluefin, absent"))
    assert (found["any_hit"], [result["count"] for result in found["results"]]) == (True, [5, 0])
    assert {"value": "BLUEFIN", "count": 2} in found["results"][0]["variants"]
    done = ok(relay.admin("POST", "redaction-updates", submission_id=mine, scrub_terms=["bluefin"], note="No Bluefin"))
    assert done["changed"] and relay.entry(mine)["artifact_hash"].startswith(done["artifact_hash"])
    assert traces(relay.store, "bluefin") == []
    assert sorted(json.loads(relay.file(mine).splitlines()[-1])["<TERM>"].values()) == [1, 2]
    assert not ok(relay.admin("POST", "redaction-updates", submission_id=mine, terms="bluefin,term"))["changed"]
    assert relay.upload(given).status_code == 409
    assert ok(relay.upload(bundle(length=30, say=["Bluefin again."])))["status"] == "held"
    for path in ("redaction-search", "redaction-updates"):
        assert relay.admin("POST", path, submission_id=mine, terms=[]).status_code == 400
        assert relay.admin("POST", path, submission_id="../x", terms="ab").status_code == 400
        assert relay.admin("POST", path, submission_id="submission-00000000", terms="ab").status_code == 404


def test_scrubbing_leaves_the_clients_structure(relay):
    mine = relay.donate(bundle(extra=[reply("As your Assistant, I am done.")]))
    ok(relay.admin("POST", "redaction-updates", submission_id=mine, terms='Assistant; "Smith, Jones"'))
    last = json.loads(relay.file(mine).splitlines()[-1])
    assert (last["type"], last["message"]["role"]) == ("assistant", "assistant")
    assert last["message"]["content"][0]["text"] == "As your <TERM>, I am done."


def test_scrubbing_reaches_into_escaped_json(relay):
    mine = relay.donate(bundle(extra=[tool_result(json.dumps({"client": "Ærøskøbing Havn"}))]))
    assert ok(relay.admin("POST", "redaction-updates", submission_id=mine, terms="Ærøskøbing"))["changed"]
    assert b"bing" not in relay.file(mine)


def test_redacting_again_releases_a_held_submission(relay):
    mine = relay.donate(bundle(say=[f"Ask {STRAY_EMAIL}"]))
    ok(relay.admin("POST", "redaction-updates", submission_id=mine, redact=True))
    assert (relay.entry(mine)["status"], traces(relay.store, STRAY_EMAIL)) == ("pending", [])


def test_an_acceptance_is_of_the_bytes_that_were_read(relay):
    secret = new_secret()
    mine = relay.donate(bundle(donor=MARA), secret)
    read = relay.entry(mine)["artifact_hash"]
    relay.donate(bundle(say=[STRAY_EMAIL]), secret, replaces=mine)
    assert relay.admin("POST", "decide", submission_id=mine, decision="accept", artifact_hash=read).status_code == 409
    assert relay.decide(mine, "reject").status_code == 400


def test_the_transcript_comes_in_pages(relay):
    mine = relay.donate(bundle(length=60))
    first = ok(relay.admin("GET", "transcript", submission_id=mine))
    last = ok(relay.admin("GET", "transcript", submission_id=mine, line=first["next_line"]))
    assert [record["line"] for record in first["records"] + last["records"]] == list(range(1, 121))
    assert (last["records"][-1]["messages"][0]["text"], last["next_line"]) == ("Step 59 done.", None)


@pytest.mark.parametrize("path", ["/", "/run-donate.sh", "/run-donate.ps1"])
def test_the_donor_page_and_scripts_name_this_relay(tmp_path, path):
    spec = "git+https://git.example.org/donate"
    with relay_here(tmp_path, install_spec=spec) as relay:
        text = requests.get(relay.url + path).text
        assert relay.url in text and spec in text
        assert requests.get(relay.url + path, headers={"Host": "x'$(id)'.example.org"}).status_code == 400
    with relay_here(tmp_path, public_url="https://donate.example.org") as relay:
        text = requests.get(relay.url + path, headers={"Host": "other.example.org"}).text
        assert "https://donate.example.org" in text and "other.example.org" not in text


def test_only_listed_origins_may_call_from_a_page(tmp_path):
    with relay_here(tmp_path, cors_origins=("https://admin.example.org",)) as relay:
        for origin, allowed in (("https://admin.example.org", True), ("https://example.net", False)):
            response = requests.get(f"{relay.url}/health", headers={"Origin": origin})
            assert ("Access-Control-Allow-Origin" in response.headers) is allowed
