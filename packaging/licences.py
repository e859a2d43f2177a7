"""Gathers the licences of others' code that a package carries."""

import json
import shutil
from pathlib import Path

import build_env
from build_env import ROOT, Package

# Libraries of headers, which are compiled into the program.
_BUILT_IN = ("cli11", "cpp-httplib", "fmt", "nlohmann_json")


def _conda_texts(package: Package) -> dict[Path, Path]:
    """By their paths in the package's folder of licences."""
    folder = package.info / "licenses"
    texts = {file.relative_to(folder): file for file in folder.rglob("*") if file.is_file()}
    installed = (Path(name) for name in package.files if name.startswith("share/licenses/"))
    return texts | {Path(file.name): build_env.PREFIX / file for file in installed}


def _console_packages() -> set[Path]:
    """The folders of what the console depends on at run time, found as Node.js finds them."""
    found: set[Path] = set()
    waiting = [ROOT / "web"]
    while waiting:
        user = waiting.pop()
        for name in json.loads((user / "package.json").read_text()).get("dependencies", {}):
            places = (parent / "node_modules" / name for parent in (user, *user.parents))
            folder = next(filter(Path.is_dir, places))
            if folder not in found:
                found.add(folder)
                waiting.append(folder)
    return found


def write(root: Path, bundled: set[Package]) -> None:
    folder = root / "share/licenses/serac"
    texts = {Path("LICENSE"): ROOT / "LICENSE"}
    index = set()
    for package in bundled | {build_env.packages()[name] for name in _BUILT_IN}:
        index.add(f"conda-forge {package.name} {package.version}: {package.licence}")
        for name, file in _conda_texts(package).items():
            texts["conda-forge" / Path(package.name) / name] = file
    for module in _console_packages():
        about = json.loads((module / "package.json").read_text())
        index.add(f"npm {about['name']} {about['version']}: {about['license']}")
        for file in filter(Path.is_file, module.iterdir()):
            if file.name.upper().startswith(("LICEN", "NOTICE", "COPYING")):
                texts[Path("npm", about["name"], file.name)] = file

    for name, file in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / name)
    (folder / "THIRD-PARTY").write_text("".join(f"{line}\n" for line in sorted(index)))
