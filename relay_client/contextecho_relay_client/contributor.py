"""The random key that makes a donor one contributor at a relay, and the points that the relay last reported.

Each relay has a key of its own, so two relays cannot tell that they share a donor.
"""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from contextecho_consent.manifest import utc_now
from contextecho_consent.stored import parse_json, read_typed, write_typed
from contextecho_relay_client.address import checked_address
from contextecho_schemas import BadInput
from contextecho_schemas.files import private_folder
from contextecho_schemas.folders import state_dir
from contextecho_schemas.protocol import Points, is_secret

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Contributor:
    relay: str
    key: str = field(repr=False)
    joined: bool = False  # whether the relay has been shown the secrets of the donations made before this key
    points: Points | None = None
    points_utc: str = ""


def normalised(address: str) -> str:
    """One spelling for each relay. Another scheme, port or path is another relay."""
    parts = urlsplit(checked_address(address))
    return parts._replace(netloc=parts.netloc.removesuffix(":443" if parts.scheme == "https" else ":80")).geturl()


class ContributorFile:
    def __init__(self, address: str, state_folder: Path | None = None) -> None:
        self.relay = normalised(address)
        name = hashlib.sha256(self.relay.encode()).hexdigest()[:16]
        self.path = state_dir(state_folder) / "contributors" / f"{name}.json"

    def known(self) -> Contributor | None:
        """For showing. It makes no key and raises nothing."""
        with suppress(BadInput, OSError):
            return self._read()
        return None

    def open(self) -> Contributor:
        """A lost or damaged key gives way to a new one, to which the receipts' secrets bring the donations."""
        with self._locked():
            if not (found := self._read()):
                write_typed(self.path, found := Contributor(self.relay, secrets.token_hex(32)), FORMAT_VERSION)
            return found

    def note(self, key: str, points: Points | None, *, joined: bool = False) -> None:
        """What the relay said of that key. None forgets points that may no longer be true."""
        with self._locked():
            if (found := self._read()) and found.key == key:
                told = replace(found, joined=found.joined or joined, points=points, points_utc=utc_now())
                write_typed(self.path, told, FORMAT_VERSION)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(private_folder(self.path.parent) / "keys.lock", mode=0o600):
            yield

    def _read(self) -> Contributor | None:
        try:
            found = read_typed(self.path, Contributor, FORMAT_VERSION, "")
        except FileNotFoundError:
            return None
        except BadInput:
            if self._is_newer():
                raise
            return None
        return found if is_secret(found.key) and found.relay == self.relay else None

    def _is_newer(self) -> bool:
        with suppress(BadInput, KeyError, TypeError):
            return bool(parse_json(self.path, self.path.read_bytes(), "")["format_version"] > FORMAT_VERSION)
        return False
