"""A MinIO server on the loopback interface, with credentials of its own."""

import base64
import os
import subprocess
import uuid
from pathlib import Path
from typing import Any, Self

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from .environment import REGION, TOOLS, free_port, wait_until

KMS_KEY = "test-key"


class Minio:
    def __init__(self, folder: Path, name: str, *, tls: bool = False) -> None:
        self.folder = folder
        self.port = free_port()
        self.endpoint = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.access_key = f"{name}-key"
        self.secret_key = f"{name}-secret"
        self.certificate = _self_signed_certificate(folder / "certs") if tls else None
        self.s3 = self.client("s3")

    def __enter__(self) -> Self:
        (self.folder / "data").mkdir(parents=True, exist_ok=True)
        settings = {
            "MINIO_ROOT_USER": self.access_key,
            "MINIO_ROOT_PASSWORD": self.secret_key,
            "MINIO_KMS_SECRET_KEY": f"{KMS_KEY}:{base64.b64encode(bytes(32)).decode()}",
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
        }
        address = f"--address=127.0.0.1:{self.port}"
        with (self.folder / "minio.log").open("w") as log:
            self.process = subprocess.Popen(
                [TOOLS / "minio", "server", address, "--certs-dir=certs", "data"],
                cwd=self.folder,
                env=os.environ | settings,
                stdout=log,
                stderr=log,
            )
        try:
            wait_until(self._answers, "MinIO answers")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    @property
    def properties(self) -> dict[str, str]:
        """The Iceberg storage properties that reach this server."""
        return {
            "s3.endpoint": self.endpoint,
            "s3.region": REGION,
            "s3.access-key-id": self.access_key,
            "s3.secret-access-key": self.secret_key,
        }

    def client(self, service: str) -> Any:
        return boto3.client(
            service,
            endpoint_url=self.endpoint,
            region_name=REGION,
            aws_access_key_id=self.access_key,
            aws_secret_access_key=self.secret_key,
            verify=str(self.certificate) if self.certificate else None,
            config=Config(s3={"addressing_style": "path"}, retries={"total_max_attempts": 1}),
        )

    def create_bucket(self, name: str | None = None) -> str:
        name = name or f"bucket-{uuid.uuid4().hex[:12]}"
        self.s3.create_bucket(Bucket=name)
        return name

    def _answers(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"MinIO stopped: {(self.folder / 'minio.log').read_text()}")
        try:
            self.s3.list_buckets()
        except (BotoCoreError, ClientError):
            return False
        return True


def _self_signed_certificate(folder: Path) -> Path:
    folder.mkdir(parents=True)
    request = "req -x509 -newkey rsa:2048 -nodes -days 2 -keyout private.key -out public.crt"
    subject = "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    command = [str(TOOLS / "openssl"), *request.split(), *subject.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "public.crt"
