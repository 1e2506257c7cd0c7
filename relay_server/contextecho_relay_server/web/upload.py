"""`POST /api/donate`."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, closing
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from contextecho_relay_server.bundle.files import FILES
from contextecho_relay_server.bundle.inspection import Inspection, inspect
from contextecho_relay_server.donations.admission import admit
from contextecho_relay_server.donations.lineage import Lineage
from contextecho_relay_server.donations.ownership import Ownership
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.storage import space
from contextecho_relay_server.storage.store import Store, log_event
from contextecho_relay_server.storage.tables import Submission
from contextecho_relay_server.values import now
from contextecho_relay_server.web.calls import Json, Services, chunks, limit, reply, services_of, until_saved
from contextecho_relay_server.web.multipart import Receiver, body_limit, too_large
from contextecho_relay_server.web.owner import outcome

T = TypeVar("T")


async def _with_slot(slots: asyncio.Semaphore, work: Callable[..., T], *args: Any) -> T:
    async with slots:
        return await run_in_threadpool(work, *args)


async def donate(request: Request) -> Response:
    services = services_of(request)
    store, began = services.store, now()
    await _with_slot(services.database_slots, limit(request, "uploads", store.settings.uploads_per_hour).spend)
    try:
        async with _incoming(services) as folder:
            proof = await _receive(request, folder, store)
            inspection = await services.audit_pool.run(inspect, folder)
            inspection.refuse_credentials()
            answer = await _with_slot(services.database_slots, _admit, services, folder, inspection, proof, began)
    except Refused as refusal:
        if refusal.status != 409:
            await _with_slot(services.database_slots, _log_failure, store, refusal.status)
        raise
    services.changed()
    await until_saved(services, answer["submission_id"])
    receipt = {
        "ok": True,
        "donation_id": inspection.measured.donation_id,
        "artifact_hash": inspection.measured.sha256[:12],
        "review_url": None,
        "files": FILES,
        "owned": bool(proof.secret),
    }
    return reply(receipt | answer)


def _admit(services: Services, folder: Path, inspection: Inspection, proof: Ownership, began: str) -> Json:
    store = services.store
    submission_id, repeated = admit(store, folder, inspection, proof, began)
    with store.db.reading() as session:
        answer = outcome(Lineage.of(session, session.get_one(Submission, submission_id))) | {"repeated": repeated}
    if proof.contributor_hash:
        answer["points"] = asdict(services.scoreboard.points_of(proof.contributor_hash))
    return answer


@asynccontextmanager
async def _incoming(services: Services) -> AsyncIterator[Path]:
    stack = ExitStack()
    try:
        yield await _with_slot(services.database_slots, stack.enter_context, services.store.incoming())
    finally:
        await _with_slot(services.database_slots, stack.close)


async def _receive(request: Request, folder: Path, store: Store) -> Ownership:
    announced = int(request.headers.get("content-length", "0").partition(",")[0])
    if announced > body_limit(store.settings):
        raise too_large("The upload", store.settings.max_session_bytes)
    if refusal := space.no_room(folder, announced):
        raise refusal
    with closing(Receiver(request.headers.get("content-type", ""), folder, store.settings)) as receiver:
        async for chunk in chunks(request):
            await _with_slot(services_of(request).file_slots, receiver.feed, chunk)
        receiver.finish()
    return Ownership() if receiver.ownership is None else Ownership.parse(receiver.ownership)


def _log_failure(store: Store, status: int) -> None:
    with store.db.writing() as session:
        log_event(session, "upload_failed", status=status)
