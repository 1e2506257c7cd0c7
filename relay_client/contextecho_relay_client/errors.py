"""The ways in which sending can fail. None of them changes the bundle."""

from __future__ import annotations

from contextecho_schemas import Blocked


class RelayUnreachable(Blocked):
    """No usable answer came, after every retry."""


class RelayRefused(Blocked):
    """The relay, or the Hub, answered no."""


class RelayBusy(RelayRefused):
    """It takes nothing more from this address until later."""


class AlreadyDonated(RelayRefused):
    """The relay holds this session, or one that it has hardly outgrown."""

    yours = ""
    """The id of that donation, if it was made from this machine."""
