"""One way to ask any model. Importing this loads no provider's SDK."""

from __future__ import annotations

from contextecho_drift.models.access import Access
from contextecho_drift.models.connection import connect
from contextecho_drift.models.endpoint import Endpoint, Provider
from contextecho_drift.models.errors import ModelError
from contextecho_drift.models.messages import Client, OnText, Reply, Request, Turn

__all__ = ["Access", "Client", "Endpoint", "ModelError", "OnText", "Provider", "Reply", "Request", "Turn", "connect"]
