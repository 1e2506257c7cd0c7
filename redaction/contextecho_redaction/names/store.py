"""Which model finds names, and where `setup` puts it."""

from __future__ import annotations

import os
from pathlib import Path

REPOSITORY = "dslim/bert-base-NER"
REVISION = "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"
FILES = {
    "config.json": (829, "a5dc77a0d60dadf5645103017f3c7b8ece4ef1b450bc1ea68e17da1d3ae7e515"),
    "vocab.txt": (213_450, "eeaa9875b23b04b4c54ef759d03db9d1ba1554838f8fb26c5d96fa551df93d02"),
    "model.safetensors": (433_292_294, "b04492186cfb45a64908487a17a9f8d6ddec3a403ef39db5bca688f0fa702a34"),
}
"""Each file's size and SHA-256. `setup` accepts no other bytes."""

NAME_MODEL_BYTES = sum(size for size, _ in FILES.values())


def hub_cache() -> Path:
    """`$HF_HOME/hub`, worked out here because importing huggingface_hub is slow."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("HF_HOME") or caches / "huggingface").expanduser() / "hub"


def model_folder() -> Path | None:
    snapshots = hub_cache() / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots"
    for folder in sorted(snapshots.glob("*")):
        if all(
            (folder / name).is_file() and (folder / name).stat().st_size == size for name, (size, _) in FILES.items()
        ):
            return folder
    return None


def name_model_ready() -> bool:
    return model_folder() is not None
