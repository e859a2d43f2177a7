"""The Spark engine without Spark, for tests of what its workers do."""

import json
import shlex
import sys
from collections import Counter
from pathlib import Path


class Workers:
    """`env` has serac use them."""

    def __init__(self, home):
        self._log = home / "tasks"
        launcher = home / "bin" / "spark-submit"
        launcher.parent.mkdir(parents=True)
        script = Path(__file__).with_name("spark_submit.py")
        launcher.write_text(
            f'#!/bin/sh\nexec {shlex.join([sys.executable, "-P", str(script)])} "$@"\n'
        )
        launcher.chmod(0o755)
        self.env = {"SPARK_HOME": str(home)}

    def take_tasks(self):
        """Those that they were given since the last call."""
        lines = self._log.read_text().splitlines() if self._log.exists() else []
        self._log.unlink(missing_ok=True)
        return [json.loads(line) for line in lines]

    def take_counts(self):
        return Counter(task["kind"] for task in self.take_tasks())
