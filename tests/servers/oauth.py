"""The token endpoint of OAuth2's client credentials flow."""

import base64
import math
import secrets
import time
from urllib.parse import parse_qsl

from .http_proxy import Reply, Request

CLIENT_ID = "test-client"
CLIENT_SECRET = "test-client-secret"


class TokenIssuer:
    """Like most identity providers, it does not exchange tokens: a client logs in again."""

    def __init__(self, lifetime_seconds: float) -> None:
        self._lifetime_seconds = lifetime_seconds
        self._expiry_of_token: dict[str, float] = {}

    def answer(self, request: Request) -> Reply:
        form = dict(parse_qsl(request.body))
        if form.get("grant_type") != "client_credentials":
            return Reply(400, {"error": "unsupported_grant_type"})
        credential = f"{form.get('client_id')}:{form.get('client_secret')}"
        scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
        if scheme == "Basic":
            credential = base64.b64decode(encoded).decode()
        if credential != f"{CLIENT_ID}:{CLIENT_SECRET}":
            return Reply(401, {"error": "invalid_client", "error_description": "Unknown client"})
        token = secrets.token_urlsafe()
        self._expiry_of_token[token] = time.monotonic() + self._lifetime_seconds
        lifetime = math.floor(self._lifetime_seconds)
        return Reply(200, {"access_token": token, "token_type": "bearer", "expires_in": lifetime})

    def is_valid(self, token: str) -> bool:
        return time.monotonic() < self._expiry_of_token.get(token, -math.inf)

    def revoke_all(self) -> None:
        self._expiry_of_token.clear()
