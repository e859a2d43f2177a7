"""What every package has beside the program: completions, the systemd unit and the manual."""

import shutil
from pathlib import Path

import completions
import help_text
from build_env import ROOT

UNIT = "lib/systemd/system/serac.service"


def write(program: Path, root: Path, command: str) -> None:
    serac = help_text.read(program)
    unit = Path(__file__).with_name("serac.service").read_text()
    texts = {
        UNIT: unit.replace("@PROGRAM@", command),
        "share/bash-completion/completions/serac": completions.for_bash(serac),
        "share/zsh/site-functions/_serac": completions.for_zsh(serac),
        "share/fish/vendor_completions.d/serac.fish": completions.for_fish(serac),
    }
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)

    manual = root / "share/doc/serac"
    (manual / "docs").mkdir(parents=True)
    for page in (
        ROOT / "README.md",
        ROOT / "CHANGELOG.md",
        ROOT / "LICENSE",
        *ROOT.glob("docs/*.*"),
    ):
        shutil.copyfile(page, manual / page.relative_to(ROOT))
