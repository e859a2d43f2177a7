"""Has Spark's executors run `serac worker` on the shards that serac puts in a folder.

For each N.shards, one shard on each line, it appends the workers' results to N.results, and at
last a line with "done". It gives a request up when its file goes, and ends when serac does.
"""

import fcntl
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

from pyspark import Accumulator, AccumulatorParam, SparkConf, SparkContext

NO_EXECUTOR = (
    "no executor has taken a task for {:g} seconds. See whether the cluster has free cores and "
    "memory, or raise spark.serac.executorWaitSeconds"
)


class Lines(AccumulatorParam[list[str]]):
    def zero(self, value: list[str]) -> list[str]:
        return []

    def addInPlace(self, value1: list[str], value2: list[str]) -> list[str]:
        value1.extend(value2)
        return value1


def run_worker(shard: str, own_program: str) -> str:
    program = os.environ.get("SERAC_WORKER") or shutil.which(own_program) or "serac"
    ended = subprocess.run([program, "worker"], input=shard, capture_output=True, text=True)
    if not ended.stdout.endswith("}\n"):
        # It gave no verdict, so Spark is to try again, perhaps on another machine.
        raise RuntimeError(f"serac worker ended with {ended.returncode}: {ended.stderr.strip()}")
    return ended.stdout


def has_running_task(context: SparkContext) -> bool:
    tracker = context.statusTracker()
    stages = map(tracker.getStageInfo, tracker.getActiveStageIds())
    return any(stage and stage.numActiveTasks for stage in stages)


def serve(
    context: SparkContext,
    request: Path,
    program: str,
    patience: float,
    finished: Accumulator[list[str]],
) -> None:
    failures: list[str] = []

    def run_job() -> None:
        try:
            shards = request.read_text().splitlines()
            context.setJobGroup(request.name, "serac works on files", interruptOnCancel=True)
            tasks = context.parallelize(shards, len(shards))
            tasks.foreach(lambda shard: finished.add([run_worker(shard, program)]))
        except Exception as error:
            lines = str(error).splitlines() or [repr(error)]
            causes = [line for line in lines if "Error: " in line or "Exception: " in line]
            failures.append(next(iter(reversed(causes)), lines[0]))

    job = threading.Thread(target=run_job, daemon=True)
    job.start()
    with request.with_suffix(".results").open("a") as results:
        written, is_running = 0, True
        last_served = time.monotonic()
        while is_running:
            job.join(0.05)
            is_running = job.is_alive()
            lines = finished.value[written:]
            written += len(lines)
            results.writelines(lines)
            results.flush()
            if lines or has_running_task(context):
                last_served = time.monotonic()
            if time.monotonic() - last_served > patience and is_running:
                context.cancelJobGroup(request.name)
                job.join()
                failures[:] = [NO_EXECUTOR.format(patience)]
            if not request.exists():
                context.cancelJobGroup(request.name)
        results.write(json.dumps({"done": True, "error": "".join(failures)}) + "\n")


def has_serac_ended(folder: Path) -> bool:
    with (folder / "alive").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def main(folder: Path, program: str) -> None:
    with SparkContext(conf=SparkConf().setAppName("serac")) as context:
        # Read here, where a bad value ends the driver. In a thread it would leave serac waiting.
        patience = float(context.getConf().get("spark.serac.executorWaitSeconds") or 300)
        taken: set[Path] = set()
        while not has_serac_ended(folder):
            requests = set(folder.glob("*.shards"))
            for request in requests - taken:
                # Made here, since two threads could give their accumulators the same id.
                finished = context.accumulator([], Lines())
                arguments = (context, request, program, patience, finished)
                threading.Thread(target=serve, args=arguments, daemon=True).start()
            taken = requests
            time.sleep(0.05)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    # Linux adds this to the path of a program that has been replaced while it runs.
    main(Path(sys.argv[1]), sys.argv[2].removesuffix(" (deleted)"))
