"""Builds the benchmark's small Go programs."""

import os
import subprocess
from functools import cache
from pathlib import Path

from tests.servers.server import PROGRAMS
from tests.system.support.environment import ROOT


@cache
def build(source: Path) -> Path:
    folder = ROOT / "build" / "go"
    program = folder / source.stem
    settings = {"CGO_ENABLED": "0", "GOTOOLCHAIN": "local", "GOCACHE": str(folder / "cache")}
    command = [str(PROGRAMS / "go"), "build", "-o", str(program), str(source)]
    subprocess.run(command, env=os.environ | settings, check=True)
    return program
