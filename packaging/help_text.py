"""Reads the commands and their options from what `--help` prints."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

_DESCRIPTION_COLUMN = 30


@dataclass
class Option:
    names: list[str]
    value: str  # Its placeholder; empty for a switch.
    description: str
    default: str

    @property
    def choices(self) -> list[str]:
        return self.value.split("|") if "|" in self.value else []

    @property
    def takes_path(self) -> bool:
        return self.value in ("FILE", "PLACE")


@dataclass
class Command:
    name: str
    description: str
    options: list[Option]
    commands: list["Command"]


def _entries(text: str, section: str) -> list[tuple[str, str]]:
    """Each entry's left column, and its description. A wide left column has a line to itself."""
    found = re.search(rf"^{section}:\n((?: .*\n?)*)", text, re.MULTILINE)
    entries: list[tuple[str, str]] = []
    for line in found[1].splitlines() if found else []:
        left, right = line[:_DESCRIPTION_COLUMN], line[_DESCRIPTION_COLUMN:]
        if not left.strip():
            entries[-1] = (entries[-1][0], f"{entries[-1][1]} {right.strip()}".strip())
        elif line.endswith(" ") and not left.endswith("  "):
            entries.append((line.strip(), ""))
        else:
            entries.append((left.strip(), right.strip()))
    return entries


def _option(left: str, description: str) -> Option:
    words = left.replace(",", " ").split()
    count = next((at for at, word in enumerate(words) if not word.startswith("-")), len(words))
    value = words[count] if count < len(words) else ""
    is_remark = value.endswith(":") or value.startswith(("(", "["))
    default = next((word[1:-1] for word in words[count:] if word.startswith("[")), "")
    return Option(words[:count], "" if is_remark else value, description, default)


def read(program: Path, *words: str, description: str = "") -> Command:
    text = subprocess.check_output([program, *words, "--help"], text=True)
    options = [_option(*entry) for entry in _entries(text, "OPTIONS")]
    if not options or not all(option.names for option in options):
        raise ValueError(f"the layout of --help has changed:\n{text}")
    commands = [
        read(program, *words, name, description=about)
        for name, about in _entries(text, "SUBCOMMANDS")
    ]
    return Command(words[-1] if words else "serac", description, options, commands)
