"""Where a table is copied to, and the commands that compete to do it."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

from tests.system.support.environment import REGION, TOOLS
from tests.system.support.minio import Minio

Command = list[str | Path]


class Destination(Protocol):
    name: str
    properties: dict[str, str]

    def empty_location(self) -> AbstractContextManager[str]:
        """A place for one run, emptied afterwards."""

    def rivals(self, folder: Path, location: str) -> dict[str, Command]:
        """The commands that copy the folder as plain files, by name."""


class LocalDisk:
    name = "local disk"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.properties: dict[str, str] = {}

    @contextmanager
    def empty_location(self) -> Iterator[str]:
        yield str(self.folder)
        shutil.rmtree(self.folder)

    def rivals(self, folder: Path, location: str) -> dict[str, Command]:
        return {"cp -r, sync": ["sh", "-c", 'cp -r "$0" "$1" && sync', folder, location]}


class ObjectStore:
    name = "MinIO"

    def __init__(self, server: Minio) -> None:
        self.server = server
        self.properties = server.properties

    @contextmanager
    def empty_location(self) -> Iterator[str]:
        bucket = self.server.create_bucket()
        yield f"s3://{bucket}/table"
        # MinIO deletes objects in the background, which would slow the next run.
        shutil.rmtree(self.server.folder / "data" / bucket / "table")

    def rivals(self, folder: Path, location: str) -> dict[str, Command]:
        defaults: Command = [
            TOOLS / "rclone",
            "copy",
            folder,
            location.replace("s3://", ":s3:"),
            "--config=",
            "--s3-provider=Minio",
            f"--s3-endpoint={self.server.endpoint}",
            f"--s3-region={REGION}",
            f"--s3-access-key-id={self.server.access_key}",
            f"--s3-secret-access-key={self.server.secret_key}",
        ]
        tuning = "--transfers=16 --s3-chunk-size=16M --s3-no-check-bucket --s3-no-head"
        tuning += " --s3-disable-checksum --no-check-dest"
        return {"rclone": defaults, "rclone, tuned": [*defaults, *tuning.split()]}
