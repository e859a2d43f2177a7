"""Creates or updates a conda environment with py-rattler, where no conda client is installed."""

import asyncio
import sys
from pathlib import Path

import yaml
from rattler import VirtualPackage, install, solve


async def create(prefix: Path, environment_file: Path) -> None:
    environment = yaml.safe_load(environment_file.read_text())
    specs = environment["dependencies"]
    if not all(isinstance(spec, str) for spec in specs):
        sys.exit(f"{environment_file}: list pip packages in a requirements file instead")
    channels = [name for name in environment["channels"] if name != "nodefaults"]
    records = await solve(channels, specs, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]), Path(sys.argv[2])))
