"""Types, errors and file habits that every other package shares."""

from contextecho_schemas.errors import BadInput, Blocked, Cancelled, DonateError
from contextecho_schemas.places import Origin, Place
from contextecho_schemas.types import Identity, Level, Progress, Record, Scope, Tier, unwatched

__all__ = [
    "BadInput",
    "Blocked",
    "Cancelled",
    "DonateError",
    "Identity",
    "Level",
    "Origin",
    "Place",
    "Progress",
    "Record",
    "Scope",
    "Tier",
    "__version__",
    "unwatched",
]

__version__ = "0.3.0"
