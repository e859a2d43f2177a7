"""The conda package: the program alone, depending on the libraries that it was linked to."""

import json
import shutil
import subprocess
from pathlib import Path

import build_env
import licences
import relocation
import support_files
from build_env import Package

# Conda puts the place of installation wherever a text file names the build's $PREFIX.
_SCRIPT = [
    'cp -R "$RECIPE_DIR"/tree/. "$PREFIX"',
    f'sed -i "s|@PROGRAM@|$PREFIX/bin/serac|" "$PREFIX/{support_files.UNIT}"',
]


def _compatible_versions(package: Package) -> list[str]:
    """Those that the package itself declares, if it does."""
    file = package.info / "run_exports.json"
    exports = json.loads(file.read_text()) if file.exists() else {}
    pins = [pin for kind in ("weak", "strong") for pin in exports.get(kind, [])]
    return pins or [f"{package.name} >={package.version}"]


def _requirements(program: Path) -> list[str]:
    needed = subprocess.check_output(["patchelf", "--print-needed", program], text=True).split()
    linked = [path for name, path in build_env.libraries(program).items() if name in needed]
    pins = {pin for package in build_env.owners(linked) for pin in _compatible_versions(package)}
    return [f"__glibc >={build_env.packages()['sysroot_linux-64'].version}", *sorted(pins)]


def make(program: Path, version: str, scratch: Path, channel: Path, compression: int) -> Path:
    """Leaves the package in `channel`, with the index that makes the folder one."""
    tree = scratch / "recipe/tree"
    relocation.copy_program(program, tree / "bin/serac", libraries="../lib")
    support_files.write(program, tree, command="@PROGRAM@")
    licences.write(tree, bundled=set())
    recipe = {
        "package": {"name": "serac", "version": version},
        "build": {"script": _SCRIPT, "dynamic_linking": {"binary_relocation": False}},
        "requirements": {"run": _requirements(program)},
        "about": {
            "summary": "Replicates Apache Iceberg tables",
            "license": "Apache-2.0",
            "license_file": "tree/share/licenses/serac/LICENSE",
        },
    }
    (scratch / "recipe/recipe.yaml").write_text(json.dumps(recipe, indent=2))

    command = "rattler-build build --recipe recipe --output-dir output --channel conda-forge"
    options = f"--package-format conda:{2 * compression} --test skip --no-include-recipe --quiet"
    subprocess.run([*command.split(), *options.split()], cwd=scratch, check=True)
    (package,) = scratch.glob("output/linux-64/*.conda")
    package.chmod(0o644)  # rattler-build leaves it to its owner alone.
    for platform in ("linux-64", "noarch"):
        shutil.copytree(scratch / "output" / platform, channel / platform, dirs_exist_ok=True)
    return channel / "linux-64" / package.name
