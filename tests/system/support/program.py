"""Runs the serac program as a user's script would."""

import json
import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

from .environment import SERAC

_HANG_SECONDS = 180


@dataclass
class Result:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def tables(self):
        return {table["table"]: table for table in json.loads(self.stdout)["tables"]}

    @property
    def table(self):
        (only,) = json.loads(self.stdout)["tables"]
        return only

    @property
    def statuses(self):
        return {name: table["status"] for name, table in self.tables.items()}


def run(*arguments, exit_code=0, env=None, cwd=None, launcher=()):
    """Runs to the end and checks the exit code, or codes. None in `env` removes a variable."""
    command = [*map(str, (*launcher, SERAC, *arguments))]
    variables = {key: value for key, value in (os.environ | (env or {})).items() if value}
    done = subprocess.run(
        command, env=variables, cwd=cwd, capture_output=True, text=True, timeout=_HANG_SECONDS
    )
    allowed = exit_code if isinstance(exit_code, tuple) else (exit_code,)
    assert done.returncode in allowed, f"{' '.join(command)}\n{done.stdout}\n{done.stderr}"
    return Result(done.returncode, done.stdout, done.stderr)


def copy(*arguments, **options):
    return run("copy", "--json", *arguments, **options)


def verify(*arguments, **options):
    return run("verify", "--json", *arguments, **options)


@contextmanager
def started(*arguments, stderr=subprocess.PIPE, env=None):
    """A serac in the background, killed on the way out if it still runs."""
    command = [*map(str, (SERAC, *arguments))]
    variables = os.environ | (env or {})
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=stderr, env=variables, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def source_flags(properties):
    return [f"--source-property={key}={value}" for key, value in properties.items()]


def target_flags(properties):
    return [f"--target-property={key}={value}" for key, value in properties.items()]
