"""SeaweedFS: a REST catalog that shares no code with Iceberg Java, and the S3 store under it."""

import json

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from .server import (
    ACCESS_KEY,
    AWS_ENVIRONMENT,
    HOST,
    PROGRAMS,
    REGION,
    SECRET_KEY,
    Server,
    free_port,
)

# The bucket that the catalog serves when a path has no prefix.
TABLE_BUCKET = "warehouse"


class Seaweed(Server):
    """The catalog takes SigV4 but does not check it.

    Its tables lie under `warehouse`, which `storage` reaches.
    """

    def _start(self) -> None:
        s3_port, self.port = free_port(), free_port()
        self.uri = f"http://{HOST}:{self.port}"
        self.s3_endpoint = f"http://{HOST}:{s3_port}"
        self.warehouse = f"s3://{TABLE_BUCKET}"
        self._spawn([PROGRAMS / "weed", "server", *self._options(s3_port)])
        self._wait_for_port(s3_port)
        self._wait_for_port(self.port)
        self._wait_until(self._try_to_create_table_bucket)

        self.environment = dict(AWS_ENVIRONMENT)
        self.storage = {
            "s3.endpoint": self.s3_endpoint,
            "s3.region": REGION,
            "s3.access-key-id": ACCESS_KEY,
            "s3.secret-access-key": SECRET_KEY,
            "s3.path-style-access": "true",
        }
        self.properties = {
            "type": "rest",
            "uri": self.uri,
            "warehouse": f"{self.warehouse}/",
            "rest.sigv4-enabled": "true",
            "rest.signing-name": "s3",
            "rest.signing-region": REGION,
            **self.storage,
        }

    def _options(self, s3_port: int) -> list[str]:
        user = {
            "name": "admin",
            "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}],
            "actions": ["Admin", "Read", "List", "Tagging", "Write"],
        }
        (self.folder / "users.json").write_text(json.dumps({"identities": [user]}))
        options: dict[str, object] = {
            "ip": HOST,
            "ip.bind": HOST,
            "dir": self.folder,
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 200,
            "volume.minFreeSpace": 0,
            "filer.localSocket": self.folder / "filer.sock",
            "s3": "true",
            "s3.config": self.folder / "users.json",
            "s3.localSocket": self.folder / "s3.sock",
            "s3.port": s3_port,
            "s3.port.grpc": free_port(),
            "s3.port.iceberg": self.port,
        }
        for part in ("master", "volume", "filer"):
            options |= {f"{part}.port": free_port(), f"{part}.port.grpc": free_port()}
        return [f"-{name}={value}" for name, value in options.items()]

    def _try_to_create_table_bucket(self) -> bool:
        client = boto3.client(
            "s3tables",
            endpoint_url=self.s3_endpoint,
            region_name=REGION,
            aws_access_key_id=ACCESS_KEY,
            aws_secret_access_key=SECRET_KEY,
            config=Config(retries={"total_max_attempts": 1}),
        )
        try:
            client.create_table_bucket(name=TABLE_BUCKET)
        except (BotoCoreError, ClientError) as error:
            self._log_file.write(f"{error}\n".encode())
            self._log_file.flush()
            return False
        return True
