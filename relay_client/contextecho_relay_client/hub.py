"""Donating without a relay: a pull request on a Hugging Face dataset, under the donor's own account."""

from __future__ import annotations

import io
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from contextecho_consent import SESSION_FILE, Bundle
from contextecho_consent.bundle import forget_terms
from contextecho_consent.choices.overtaken import check_latest
from contextecho_relay_client.address import checked_address
from contextecho_relay_client.errors import AlreadyDonated, RelayRefused, RelayUnreachable
from contextecho_relay_client.receipt import Receipt, receipts
from contextecho_relay_client.states import NOT_RECEIVED, WITHDRAWAL_REQUESTED, WITHDRAWN
from contextecho_schemas import BadInput, DonateError, Identity, Progress
from contextecho_schemas.scratch import scratch_folder

if TYPE_CHECKING:
    from huggingface_hub import HfApi

    from contextecho_redaction import Audited

_REPO = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
_STATES = {"open": "pending", "draft": "pending", "merged": "received", "closed": "rejected"}
_DENIED = (401, 403, 404)
_TIMEOUT = 15


def hub_address(repo: str) -> str:
    """The Hub that `repo` is on: Hugging Face, unless HF_ENDPOINT names another."""
    if not _REPO.fullmatch(repo):
        raise BadInput("That is not the name of a Hub dataset.", "Give it as owner/name.")
    return checked_address(os.environ.get("HF_ENDPOINT") or "https://huggingface.co")


def submit_to_hub(bundle: Bundle, repo: str, progress: Progress | None = None) -> Receipt:
    """Audit the bundle again and open a pull request that adds its three files under `pending/<id>/`."""
    check_latest(bundle)
    attempt, session = Receipt.before_sending(bundle, hub_address(repo), repo), bundle.audit(progress)
    if attempt.is_set:
        raise BadInput("A set of annotations can go only to a relay.", "Nothing was sent. Use --relay-url.")
    tries = (r for r in receipts(unconfirmed=True) if r.state != WITHDRAWN and r.sha256 == attempt.sha256)
    earlier = next((r for r in tries if (r.destination, r.hub_repo) == (attempt.destination, repo)), None)
    with _hub(attempt) as api:
        if earlier and (sent := _find_pull_request(api, earlier)):
            if not sent.same_manifest_and_consent(attempt):
                raise AlreadyDonated(f"This session is already in {sent.link}.", "No second donation was made.")
            forget_terms(bundle.folder)
            return sent
        _refuse_to_expose(api, repo, bundle.manifest.identity, attempt.anonymous)
        # The id is saved first, and kept: a retry after a lost reply looks for its pull request by that id.
        submission_id = earlier.submission_id if earlier else f"submission-{secrets.token_hex(4)}"
        attempt = replace(attempt, submission_id=submission_id).save()
    try:
        with _hub(attempt) as api:
            number = _open_pull_request(api, attempt, bundle, session, progress)
    except RelayRefused:
        attempt.forget()
        raise
    forget_terms(bundle.folder)
    return _confirm(attempt, number)


def _confirm(attempt: Receipt, pull_request: int) -> Receipt:
    receipt = replace(attempt, state="pending", pull_request=pull_request).save()
    attempt.forget()
    return receipt


def _title(receipt: Receipt) -> str:
    return f"Donation: {receipt.submission_id}"


def _find_pull_request(api: HfApi, earlier: Receipt) -> Receipt | None:
    if not earlier.in_doubt:
        return None if earlier.state == WITHDRAWAL_REQUESTED else earlier
    for found in api.get_repo_discussions(earlier.hub_repo, repo_type="dataset", discussion_type="pull_request"):
        if found.title == _title(earlier):
            return _confirm(earlier, found.num)
    return None


def _refuse_to_expose(api: HfApi, repo: str, identity: Identity, anonymous: bool) -> None:
    """Anyone can read a pull request on a public dataset, and the manifest's private fields with it."""
    has_private_part = identity.email or identity.institute or (anonymous and identity.name)
    if has_private_part and _is_public(api, repo):
        raise RelayRefused(
            f"{repo} is public, so anyone could read the personal details that you gave.",
            "Nothing was sent. Use a private dataset or a relay, or give those as --scrub terms instead.",
        )


def _is_public(api: HfApi, repo: str) -> bool:
    from huggingface_hub.errors import HfHubHTTPError

    try:
        return api.dataset_info(repo, timeout=_TIMEOUT).private is False
    except HfHubHTTPError as error:
        if error.response.status_code in _DENIED:  # a public dataset is described to anyone
            return False
        raise


class _Watched(io.BufferedReader):
    """A file that reports how far it has been read."""

    def __init__(self, path: Path, stage: str, progress: Progress | None) -> None:
        super().__init__(io.FileIO(path))
        self._stage, self._size, self._progress = stage, path.stat().st_size, progress

    def read(self, size: int | None = -1) -> bytes:
        if self._progress:
            self._progress(self._stage, self.tell(), self._size)
        return super().read(size)


def _open_pull_request(
    api: HfApi, attempt: Receipt, bundle: Bundle, session: Audited, progress: Progress | None
) -> int:
    from huggingface_hub import CommitOperationAdd

    # The Hub's client reads a file more than once, so it gets a copy that nobody else can edit meanwhile.
    with scratch_folder() as folder:
        copy = folder / SESSION_FILE
        with copy.open("wb") as sink:
            sink.writelines(session.chunks())
        with _Watched(copy, f"Uploading to {attempt.hub_repo} on {attempt.destination}", progress) as file:
            prefix = f"pending/{attempt.submission_id}/"
            operations = [CommitOperationAdd(prefix + SESSION_FILE, file)]
            operations += [CommitOperationAdd(prefix + name, text.encode()) for name, text in bundle.texts.items()]
            commit = api.create_commit(
                attempt.hub_repo, operations, commit_message=_title(attempt), repo_type="dataset", create_pr=True
            )
    return commit.pr_num or 0


def refresh(receipt: Receipt) -> Receipt:
    """An upload whose reply was lost is confirmed if its pull request is there."""
    with _hub(receipt) as api:
        if receipt.in_doubt:
            return _find_pull_request(api, receipt) or receipt.moved(NOT_RECEIVED).save()
        status = api.get_discussion_details(receipt.hub_repo, receipt.pull_request, repo_type="dataset").status
    return receipt.moved(_STATES.get(status, receipt.state)).save()


def request_credit(receipt: Receipt, identity: Identity, anonymous: bool) -> str:
    with _hub(receipt) as api:
        _refuse_to_expose(api, receipt.hub_repo, identity, anonymous)
    parts = {"Name": identity.name, "Email": identity.email, "Institute": identity.institute}
    wish = "Please keep this donation anonymous." if anonymous else "Please credit this donation by name."
    return comment(receipt, "\n\n".join([wish, *(f"{label}: {part}" for label, part in parts.items() if part)]))


def comment(receipt: Receipt, text: str, *, close: bool = False) -> str:
    """Write to the maintainer on the pull request, closing it if asked and it is still open."""
    where = receipt.hub_repo, receipt.pull_request
    with _hub(receipt) as api:
        if close and api.get_discussion_details(*where, repo_type="dataset").status == "open":
            api.change_discussion_status(*where, "closed", comment=text, repo_type="dataset")
            return f"Closed {receipt.link}. The Hub keeps its files until the maintainer, who was asked, deletes them."
        api.comment_discussion(*where, text, repo_type="dataset")
    return f"The maintainer was asked on {receipt.link}. Nothing changes until they act."


@contextmanager
def _hub(receipt: Receipt) -> Iterator[HfApi]:
    """A client with the donor's token and no telemetry, whose failures come out as ours."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import HfApi, constants, get_token

    constants.HF_HUB_DISABLE_TELEMETRY = True  # in case the library was imported before
    if not (token := os.environ.get("CONTEXTECHO_DONATE_TOKEN") or get_token()):
        raise BadInput(
            "No Hugging Face token was found.",
            "Nothing was sent. Set HF_TOKEN to one that may open pull requests, or run `hf auth login`.",
        )
    try:
        yield HfApi(endpoint=checked_address(receipt.destination), token=token)
    except DonateError:
        raise
    except Exception as error:  # their kinds differ between releases of the library, which changed its HTTP client
        raise _explain(error, receipt) from error


def _explain(error: BaseException, receipt: Receipt) -> BaseException:
    while isinstance(error, RuntimeError) and error.__cause__:  # how the library wraps a large file's failure
        error = error.__cause__
    if isinstance(error, DonateError) or (isinstance(error, OSError) and error.errno):
        return error
    place = f"{receipt.hub_repo} on {receipt.destination}"
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in _DENIED:
        remedy = "Check the dataset's name, and that your token may read it and open pull requests on it."
        return RelayRefused(f"{place} refused (HTTP {status}).", remedy)
    cause = f"{place} failed (HTTP {status})." if status else f"No usable answer from {place}."
    return RelayUnreachable(cause, "Run the same command again later: that makes no second donation.")
