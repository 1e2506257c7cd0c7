"""Downloads the name model. This is the only network use that redaction ever needs."""

from __future__ import annotations

import logging
import os
import threading
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path

from contextecho_redaction.names.store import FILES, NAME_MODEL_BYTES, REPOSITORY, REVISION, hub_cache, model_folder
from contextecho_schemas import Blocked, Progress
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.files import sha256_of


def hub_address() -> str:
    return os.environ.get("HF_ENDPOINT") or "https://huggingface.co"


def download_name_model(progress: Progress | None = None) -> None:
    """Fetch the model into `$HF_HOME`, unless it is there, and check every file against its known digest."""
    folder = model_folder()
    if folder is None or _wrong_files(folder):
        folder = _download(progress, again=folder is not None)
        if wrong := _wrong_files(folder):
            for name in wrong:
                (folder / name).resolve().unlink(missing_ok=True)
            raise Blocked(
                f"The download of {wrong[0]} is not the file that this release expects, and was deleted.",
                "Run `contextecho-donate setup` again; if that fails too, upgrade contextecho-donate.",
            )


def _wrong_files(folder: Path) -> list[str]:
    return [
        name
        for name, (_, digest) in FILES.items()
        if not (folder / name).is_file() or sha256_of(folder / name) != digest
    ]


def _download(progress: Progress | None, *, again: bool) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import httpx2
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    from contextecho_relay_client.trust import CERTIFICATE_REMEDY, is_untrusted, system_trust

    trust = system_trust()
    disable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    result: Future[Path] = Future()

    def files_at(revision: str) -> Path:
        download = partial(hf_hub_download, cache_dir=hub_cache(), endpoint=hub_address(), token=False)
        paths = [download(REPOSITORY, name, revision=revision, force_download=again) for name in FILES]
        return Path(paths[0]).parent

    def fetch() -> None:
        try:
            # With no connection, the hub client retries for half a minute.
            httpx2.head(hub_address(), timeout=20, verify=trust)
            try:
                result.set_result(files_at(REVISION))
            except (HfHubHTTPError, EntryNotFoundError):  # a mirror may have only the branch; the digests guard both
                result.set_result(files_at("main"))
        except Exception as error:
            result.set_exception(error)

    thread = threading.Thread(target=fetch, daemon=True)
    thread.start()
    while thread.is_alive():
        if progress:
            progress("Downloading the name model", min(_bytes_so_far(), NAME_MODEL_BYTES), NAME_MODEL_BYTES)
        thread.join(0.3)
    if (error := result.exception()) is None:
        return result.result()
    if isinstance(error, OSError) and error.errno and error.filename:
        raise explain_os_error(error, f"write to {hub_cache()}") from error
    if is_untrusted(error):
        raise Blocked(f"The certificate of {hub_address()} is not trusted.", CERTIFICATE_REMEDY) from error
    raise Blocked(
        f"Could not download {REPOSITORY} from {hub_address()} ({type(error).__name__}).",
        "Check your connection, proxy and free space, and run it again. Everything else works without the model.",
    ) from error


def _bytes_so_far() -> int:
    with suppress(OSError):
        return sum(file.stat().st_size for file in hub_cache().glob(f"models--{REPOSITORY.replace('/', '--')}/blobs/*"))
    return 0
