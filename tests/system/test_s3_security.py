"""Where S3 credentials come from, and server-side encryption."""

import base64
import hashlib
import json
import re
from datetime import UTC, datetime
from urllib.parse import parse_qs

import pytest

from servers.certificates import Certificates
from servers.http_proxy import HttpProxy, Reply
from support import storage
from support.audit import assert_replica
from support.environment import REGION
from support.job import Job
from support.minio import KMS_KEY, Minio
from support.proxy import Proxy
from support.sites import MULTIPART_BYTES

ROLE = "arn:aws:iam::123456789012:role/replicator"
NO_KEYS = {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}


class KeyIssuer(HttpProxy):
    """Gives out a store's keys over TLS, as a container's agent does."""

    def __init__(self, minio):
        self._keys = {"AccessKeyId": minio.access_key, "SecretAccessKey": minio.secret_key}

    def _start(self):
        self.certificates = Certificates(self.folder / "certificates")
        self._listen(self.certificates.server_context())

    def _is_commit(self, request):
        return False

    def _answer(self, request):
        return Reply(200, self._keys | {"Token": "", "Expiration": "2100-01-01T00:00:00Z"})


@pytest.fixture
def upload(source, s3_target):
    source.create_table()
    return Job(source, s3_target)


@pytest.fixture
def keyless(upload):
    """A job whose config leaves the credentials to the AWS chain."""
    upload.target.storage_properties = {"s3.endpoint": upload.target.minio.endpoint}
    return upload


@pytest.fixture
def token_service(upload):
    with Proxy(upload.target.minio) as proxy:
        role = {"client.assume-role.arn": ROLE, "sts.endpoint": proxy.endpoint}
        upload.target.storage_properties |= role
        yield proxy


@pytest.fixture(scope="module")
def tls_minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio"), "secure", tls=True) as server:
        yield server


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def test_credentials_come_from_the_environment(keyless):
    server = keyless.target.minio

    keyless.run(
        env={"AWS_ACCESS_KEY_ID": server.access_key, "AWS_SECRET_ACCESS_KEY": server.secret_key}
    )

    assert keyless.target.ids() == [0, 1]


@pytest.mark.parametrize("profile", ["default", "backup"])
def test_credentials_come_from_a_profile(keyless, tmp_path, profile):
    server = keyless.target.minio
    keys = f"aws_access_key_id = {server.access_key}\naws_secret_access_key = {server.secret_key}\n"
    storage.write(tmp_path / ".aws" / "credentials", f"[{profile}]\n{keys}".encode())
    chosen = None if profile == "default" else profile

    keyless.run(env=NO_KEYS | {"HOME": str(tmp_path), "AWS_PROFILE": chosen})

    assert keyless.target.ids() == [0, 1]


def test_expiring_credentials_of_the_chain_are_fetched_again(keyless, tmp_path):
    server, calls = keyless.target.minio, tmp_path / "calls"
    keys = {"AccessKeyId": server.access_key, "SecretAccessKey": server.secret_key}
    reply = json.dumps({"Version": 1, "Expiration": now(), **keys})
    (tmp_path / "issue").write_text(f"echo call >> {calls}\necho '{reply}'\n")
    profile = f"[default]\nregion = {REGION}\ncredential_process = sh {tmp_path}/issue\n"
    storage.write(tmp_path / ".aws" / "config", profile.encode())

    keyless.run(env=NO_KEYS | {"HOME": str(tmp_path)})

    assert keyless.target.ids() == [0, 1]
    assert len(calls.read_text().split()) > 1


def test_the_chain_trusts_the_authorities_in_ssl_cert_file(keyless):
    with KeyIssuer(keyless.target.minio) as issuer:
        variables = {
            "AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{issuer.uri}/keys",
            "SSL_CERT_FILE": str(issuer.certificates.ca_file),
        }

        keyless.run(env=NO_KEYS | variables)

    assert keyless.target.ids() == [0, 1]


def test_wrong_credentials_fail_without_showing_the_secret(upload):
    upload.target.storage_properties["s3.secret-access-key"] = "not-the-one"

    result = upload.run(exit_code=1)

    assert storage.object_address(upload.target.warehouse)["Bucket"] in result.table["error"]
    assert "not-the-one" not in result.output


def test_an_assumed_role_signs_every_request(upload, token_service, watch):
    proxy = watch(upload.target)

    upload.run()

    (call,) = token_service.requests
    assert parse_qs(call.body.decode())["RoleArn"] == [ROLE]
    assert all(request.headers["x-amz-security-token"] for request in proxy.requests)
    assert call.access_key not in {request.access_key for request in proxy.requests}
    assert upload.target.ids() == [0, 1]


def test_an_expiring_role_is_assumed_again(upload, token_service, watch):
    expiry = f"<Expiration>{now()}".encode()
    token_service.edit_response = lambda content: re.sub(rb"<Expiration>[^<]*", expiry, content)
    proxy = watch(upload.target)

    upload.run()

    assert len({request.access_key for request in proxy.requests}) > 1
    assert upload.target.ids() == [0, 1]


@pytest.mark.parametrize("from_same_store", [False, True])
@pytest.mark.parametrize(
    ("settings", "algorithm"),
    [({"s3.sse.type": "s3"}, "AES256"), ({"s3.sse.type": "kms", "s3.sse.key": KMS_KEY}, "aws:kms")],
)
def test_every_object_is_encrypted_as_asked(new_site, minio, settings, algorithm, from_same_store):
    source = new_site("source", minio=minio if from_same_store else None)
    source.create_table(appends=1, payload_bytes=MULTIPART_BYTES)
    source.append([1])
    target = new_site("target", minio=minio)
    target.storage_properties |= settings

    Job(source, target).run()

    assert_replica(source.files(), target.files())
    for location in target.stored():
        found = minio.s3.head_object(**storage.object_address(location))
        assert found["ServerSideEncryption"] == algorithm
        assert found.get("SSEKMSKeyId", "").endswith(settings.get("s3.sse.key", ""))


def test_a_customers_key_encrypts_writes_and_unlocks_reads(source, target, new_site, tls_minio):
    source.create_table(appends=1, payload_bytes=MULTIPART_BYTES)
    source.append([1])
    first, second = (new_site(label, minio=tls_minio) for label in ("first", "second"))
    keys = {first: b"1" * 32, second: b"2" * 32}
    for site, key in keys.items():
        site.storage_properties |= {
            "ssl.ca-file": str(tls_minio.certificate),
            "s3.sse.type": "custom",
            "s3.sse.key": base64.b64encode(key).decode(),
        }
    digest = hashlib.md5(keys[first]).digest()
    first.storage_properties["s3.sse.md5"] = base64.b64encode(digest).decode()

    for sides in ((source, first), (first, second), (second, target)):
        Job(*sides).run()

    assert_replica(source.files(), target.files())
    for site, key in keys.items():
        for location in site.stored():
            unlock = {"SSECustomerAlgorithm": "AES256", "SSECustomerKey": key}
            found = tls_minio.s3.head_object(**storage.object_address(location), **unlock)
            assert found["SSECustomerAlgorithm"] == "AES256"


def test_an_unknown_certificate_is_refused(source, new_site, tls_minio):
    source.create_table()
    target = new_site("target", minio=tls_minio)

    assert "certificate" in Job(source, target).run(exit_code=1).table["error"]

    assert not target.stored()
