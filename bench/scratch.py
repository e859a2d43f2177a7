"""Scratch folders, which can hold a million files."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

_REMOVERS = 32


@contextmanager
def scratch_folder(parent: Path, *, keep: bool) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="bench-", dir=parent)).resolve()
    try:
        yield folder
    finally:
        if not keep:
            remove(folder)


def remove(folder: Path) -> None:
    """On many threads, since a disk mounted with `discard` can make each file wait."""
    paths = [f"{parent}/{name}" for parent, _, names in os.walk(folder) for name in names]

    def remove_share(first: int) -> None:
        for path in paths[first::_REMOVERS]:
            Path(path).unlink(missing_ok=True)

    with ThreadPoolExecutor(_REMOVERS) as pool:
        list(pool.map(remove_share, range(_REMOVERS)))
    shutil.rmtree(folder)
