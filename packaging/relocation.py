"""Copies a binary so that it no longer points into the environment that it was built in."""

import re
import subprocess
from pathlib import Path

from build_env import PREFIX

# Left as it is, the path would let whoever can create it on a user's machine plant a plugin.
_NOWHERE = b"/nonexistent"
# For what the launcher cannot reach: the AWS SDK's own requests, and workers that Spark starts.
_AUTHORITIES = b"/etc/ssl/certs/ca-certificates.crt"


def _without_prefix(content: bytes) -> bytes:
    prefix = bytes(PREFIX)

    def replace(match: re.Match[bytes]) -> bytes:
        text = match[1].replace(prefix, _NOWHERE)
        # Conda's own replacement of a far longer path has left room after the string.
        is_authorities = text in (_NOWHERE + b"/ssl/cacert.pem", _NOWHERE + b"/ssl/cert.pem")
        if is_authorities and len(_AUTHORITIES) < len(match[0]):
            text = _AUTHORITIES
        return text.ljust(len(match[0]), b"\0")

    return re.sub(b"(" + re.escape(prefix) + b"[^\0]*)\0+", replace, content)


def copy_library(library: Path, destination: Path) -> None:
    """Conda's libraries already find each other by relative paths."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.write_bytes(_without_prefix(library.read_bytes()))
    destination.chmod(0o755)


def copy_program(program: Path, destination: Path, libraries: str) -> None:
    """`libraries` is their folder, relative to the destination's."""
    copy_library(program, destination)
    search_path = f"$ORIGIN/{libraries}/mariadb:$ORIGIN/{libraries}"
    # RPATH, unlike RUNPATH, outranks a user's LD_LIBRARY_PATH.
    command = ["patchelf", "--force-rpath", "--set-rpath", search_path, str(destination)]
    subprocess.run(command, check=True)
