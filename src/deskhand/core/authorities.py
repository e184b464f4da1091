"""The certificate authorities that every HTTPS client trusts."""

import os
import ssl
from functools import cache

import httpx2


def public_authorities() -> ssl.SSLContext:
    """Loading them costs more than most requests. It is shared, so never add to it."""
    return _loaded(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _loaded(*_chosen_by: str | None) -> ssl.SSLContext:
    return httpx2.create_ssl_context()
