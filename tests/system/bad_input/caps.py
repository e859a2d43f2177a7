"""Caps that a refusal must stay within. Processor time is counted, so a busy machine passes too."""

import resource

MEMORY_BYTES = 1 << 30
PROCESSOR_SECONDS = 10

LAUNCHER = ("prlimit", f"--data={MEMORY_BYTES}", f"--cpu={PROCESSOR_SECONDS}", "--core=0")


def impose_on(process):
    resource.prlimit(process.pid, resource.RLIMIT_DATA, (MEMORY_BYTES * 2,) * 2)  # Thread stacks.
    resource.prlimit(process.pid, resource.RLIMIT_CPU, (PROCESSOR_SECONDS,) * 2)
