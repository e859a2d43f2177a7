"""Stands in for spark-submit and its cluster: it runs `serac worker` on each shard, in turn.

It notes each task in $SPARK_HOME/tasks. spark_driver.py says how it talks with serac.
"""

import fcntl
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path


def serve(request, program):
    lines, error = [], ""
    for shard in request.read_text().splitlines():
        with Path(os.environ["SPARK_HOME"], "tasks").open("a") as log:
            log.writelines(json.dumps(task) + "\n" for task in json.loads(shard)["tasks"])
        ended = subprocess.run([program, "worker"], input=shard, capture_output=True, text=True)
        lines.append(ended.stdout)
        error = error or ("" if ended.stdout else ended.stderr)
    lines.append(json.dumps({"done": True, "error": error}) + "\n")
    request.with_suffix(".results").write_text("".join(lines))


def main(folder, program):
    lock = (folder / "alive").open()
    serac = threading.Thread(target=fcntl.flock, args=(lock, fcntl.LOCK_SH), daemon=True)
    serac.start()
    served = set()
    while serac.is_alive():
        for request in set(folder.glob("*.shards")) - served:
            served.add(request)
            serve(request, program)
        time.sleep(0.02)


if __name__ == "__main__":
    main(Path(sys.argv[-2]), sys.argv[-1])
