"""Checks a request's AWS signature by having botocore sign it again."""

import hashlib
import re

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from .http_proxy import Request
from .server import ACCESS_KEY, REGION, SECRET_KEY

Keys = tuple[str, str]
TEST_KEYS = (ACCESS_KEY, SECRET_KEY)

_AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=([^/]+)/\S+, ?SignedHeaders=(\S+), ?Signature=(\w+)"
)


def is_signed(request: Request, service: str, keys: Keys = TEST_KEYS) -> bool:
    """Whether the keys signed the request, for this service in the test region."""
    parts = _AUTHORIZATION.fullmatch(request.headers.get("authorization", ""))
    if not parts or parts[1] != keys[0]:
        return False
    headers = {name: request.headers.get(name, "") for name in parts[2].split(";")}
    again = AWSRequest(request.method, f"http://{request.headers['host']}{request.path}", headers)
    again.context["timestamp"] = request.headers.get("x-amz-date", "")
    signer = _Signer(Credentials(*keys), service, REGION)
    # The last line is the body's hash, for which botocore would believe a header.
    lines = signer.canonical_request(again).split("\n")[:-1]
    canonical = "\n".join([*lines, hashlib.sha256(request.body.encode()).hexdigest()])
    return parts[3] == signer.signature(signer.string_to_sign(again, canonical), again)


class _Signer(SigV4Auth):
    def headers_to_sign(self, request):
        # botocore would leave out some, such as User-Agent, that other clients sign.
        return request.headers
