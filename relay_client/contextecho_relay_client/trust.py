"""The system's certificates, which a company's proxy depends on and `requests` alone ignores."""

from __future__ import annotations

import os
import ssl
from typing import Any

from requests.adapters import HTTPAdapter

from contextecho_relay_client.errors import RelayUnreachable

CERTIFICATE_REMEDY = (
    "If your network inspects HTTPS, add its certificate to the system's, or set SSL_CERT_FILE to a PEM file that "
    "holds it. Otherwise check the address."
)


def system_trust() -> ssl.SSLContext:
    """As the Hub's client and the model clients have it: SSL_CERT_FILE, SSL_CERT_DIR, or else the system's store."""
    import httpx2

    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        raise RelayUnreachable(
            f"No certificate could be read from {os.environ.get('SSL_CERT_FILE') or 'the system'}.",
            "Set SSL_CERT_FILE to a PEM file, or unset it.",
        ) from error


def is_untrusted(error: BaseException) -> bool:
    """Every client wraps the cause in errors of its own."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    return cause is not None


class SystemTrust(HTTPAdapter):
    """`requests` adds its own list, or REQUESTS_CA_BUNDLE, to the context that it is given."""

    def init_poolmanager(self, *args: Any, **options: Any) -> None:
        super().init_poolmanager(*args, **options, ssl_context=system_trust())

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        to_the_proxy = {"proxy_ssl_context": system_trust()} if proxy.lower().startswith("https:") else {}
        return super().proxy_manager_for(proxy, **options, **to_the_proxy, ssl_context=system_trust())
