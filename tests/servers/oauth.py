"""The token endpoint of OAuth2's client credentials flow."""

import base64
import math
import secrets
import time
from collections import Counter
from urllib.parse import parse_qsl

from .http_proxy import Reply, Request

CLIENT_ID = "test-client"
CLIENT_SECRET = "test-client-secret"


class TokenIssuer:
    """Like most identity providers, it does not exchange tokens: a client logs in again."""

    def __init__(self, lifetime_seconds: float, uses: float) -> None:
        self.refusals = 0
        self._uses = uses
        self._uses_of_token: Counter[str] = Counter()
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

    def accept(self, token: str) -> bool:
        self._uses_of_token[token] += 1
        is_fresh = time.monotonic() < self._expiry_of_token.get(token, -math.inf)
        if is_fresh and self._uses_of_token[token] <= self._uses:
            return True
        self.refusals += 1
        return False
