import pytest
from huggingface_hub import constants

from contextecho_relay_client import change_credit, receipts
from contextecho_relay_client.errors import RelayRefused, RelayUnreachable
from contextecho_relay_client.hub import submit_to_hub
from contextecho_relay_client.outcome import refresh
from contextecho_relay_client.ownership import withdraw
from contextecho_schemas import BadInput, Identity
from tests.consent.bundles import make_bundle
from tests.relay_client.stand_ins import LOSE, Hub, serving


@pytest.fixture
def hub(monkeypatch, home):
    with serving(Hub()) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_TOKEN", hub.TOKEN)
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(home / "token"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)  # the stand-in speaks Git LFS
        yield hub


def test_one_pull_request_adds_the_three_files(bundle, hub):
    receipt = submit_to_hub(bundle, hub.REPO)
    (pull_request,) = hub.pull_requests
    assert pull_request["title"] == f"Donation: {receipt.submission_id}"
    assert pull_request["files"] == {f"pending/{receipt.submission_id}/{p.name}": p.read_bytes() for p in bundle.files}
    assert receipt.link == f"{hub.url}/datasets/{hub.REPO}/discussions/1"
    assert hub.TOKEN not in receipt.path.read_text()
    assert not any("agent/" in headers["User-Agent"] for _, headers, _ in hub.requests)


def test_a_lost_reply_opens_no_second_pull_request(bundle, hub):
    hub.faults[hub.COMMIT] = [LOSE]
    with pytest.raises(RelayUnreachable):
        submit_to_hub(bundle, hub.REPO)
    receipt = submit_to_hub(bundle, hub.REPO)
    assert submit_to_hub(bundle, hub.REPO) == receipt
    assert len(hub.pull_requests) == 1 and receipts(unconfirmed=True) == [receipt]


def test_a_public_dataset_never_gets_private_identity(bundle, hub, tmp_path):
    hub.private = False
    with pytest.raises(RelayRefused, match="is public"):
        submit_to_hub(bundle, hub.REPO)
    assert hub.large_files == {}
    receipt = submit_to_hub(make_bundle(tmp_path / "nameless", identity=Identity()), hub.REPO)
    with pytest.raises(RelayRefused, match="is public"):
        change_credit(receipt, Identity(email="ingrid@quillon-labs.org"), anonymous=True)


def test_a_bad_or_missing_token_is_explained(bundle, hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "another")
    with pytest.raises(RelayRefused, match="HTTP 401"):
        submit_to_hub(bundle, hub.REPO)
    assert receipts(unconfirmed=True) == []
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(BadInput, match="HF_TOKEN"):
        submit_to_hub(bundle, hub.REPO)


def test_later_requests_go_to_the_pull_request(bundle, hub):
    receipt = submit_to_hub(bundle, hub.REPO)
    (pull_request,) = hub.pull_requests
    assert refresh(receipt).state == "pending"
    assert not change_credit(receipt, Identity(), anonymous=True).done
    assert "Closed" in withdraw(receipt).message
    assert pull_request["status"] == "closed" and len(pull_request["comments"]) == 2
    pull_request["status"] = "merged"
    assert refresh(receipt).state == "received"
