"""The name model is offered until the donor has taken or declined it, and downloaded only on a yes."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from contextecho_donate.core.background import Status, Task
from contextecho_donate.name_model import download_name_model, hub_address
from contextecho_redaction import NAME_MODEL_BYTES, name_model_ready
from contextecho_schemas.files import write_bytes
from contextecho_schemas.text import human_size


@dataclass(frozen=True)
class NameOfferView:
    ready: bool
    offer: bool
    size: str
    text: str
    status: Status


class NameOffer:
    def __init__(self, state_folder: Path) -> None:
        self.task: Task[None] = Task()
        self._declined = state_folder / "name-model-declined"

    def download(self) -> None:
        self.task.start("Downloading the name model", download_name_model)

    def decline(self) -> None:
        write_bytes(self._declined, b"")

    def view(self) -> NameOfferView:
        status, size = self.task.status, human_size(NAME_MODEL_BYTES)
        ready = not status.running and name_model_ready()
        offer = not ready and not self._declined.exists()
        if offer:
            host = hub_address().removeprefix("https://")
            text = (
                f"A model can find people's names in prose. It is one download of {size} from {host}, "
                "and then runs on this machine. Nothing of yours is sent."
            )
        else:
            text = f"Names in prose are not searched for. Run “contextecho-donate setup” to get the model ({size})."
        return NameOfferView(ready, offer, size, "" if ready else text, status)
