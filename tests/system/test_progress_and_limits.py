"""What a run shows while it works, and how much it takes at once."""

import fcntl
import json
import os
import pty
import re
import struct
import sys
import termios
from contextlib import suppress

import pytest

from support import storage
from support.job import Job
from support.sites import ORDERS

# Prints the peak memory of a command in KiB. A child of pytest itself would inherit pytest's peak.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@pytest.fixture
def slow_flags(source):
    """Makes the copy last long enough to be shown."""
    source.create_table(appends=8, payload_bytes=128 << 10)
    return ["--bandwidth", "384KiB", "--jobs", "1"]


def read_to_end(terminal):
    shown = b""
    with suppress(OSError):  # Linux ends a terminal's output with EIO.
        while chunk := os.read(terminal, 4096):
            shown += chunk
    os.close(terminal)
    return shown.decode()


def test_a_terminal_gets_a_bar_with_rate_and_time_left(job, slow_flags):
    terminal, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 120, 0, 0))

    with job.started("--json", *slow_flags, stderr=device, env={"TERM": "xterm"}) as process:
        os.close(device)
        shown = read_to_end(terminal)
        report, _ = process.communicate()

    assert process.returncode == 0, shown
    frames = re.split(r"\r(?!\n)", shown)
    assert any("B/s" in frame and re.search("left|ETA", frame) for frame in frames[1:]), shown
    assert json.loads(report)["tables"][0]["status"] == "replicated"


def test_a_pipe_gets_plain_lines(job, slow_flags):
    with job.started("--json", *slow_flags, env={"TERM": "xterm"}) as process:
        shown = process.stderr.buffer.read().decode()
        assert process.wait() == 0, shown

    assert ORDERS in shown
    assert not re.search("[\r\x1b]", shown)
    job.assert_replicated()


def test_files_move_in_parallel(source, s3_target, watch):
    source.create_table(appends=4)
    met = watch(s3_target).hold_until_together(lambda request: request.is_data_upload, 4)

    Job(source, s3_target).run("--jobs", "4")

    assert met.is_set()


def test_tables_move_in_parallel(source, s3_target, watch):
    for name in ("sales.a", "sales.b"):
        source.create_table(name, appends=1)
    met = watch(s3_target).hold_until_together(lambda request: request.is_data_upload, 2)

    Job(source, s3_target).run()

    assert met.is_set()


def test_jobs_bounds_the_files_in_flight(source, s3_target, watch):
    for name in ("sales.a", "sales.b"):
        source.create_table(name, appends=4)
    proxy, unanswered = watch(s3_target), []

    def count(_):
        uploads = (each for each in list(proxy.in_flight) if each.is_data_upload)
        unanswered.append(sum(each.status is None for each in uploads))

    proxy.interfere = count

    Job(source, s3_target).run("--jobs", "1")

    assert max(unanswered) == 1


@pytest.mark.full
def test_memory_does_not_grow_with_the_size_of_a_file(source, s3_target, target):
    size = 2 << 30
    source.create_table(appends=1)
    (path,) = source.files().live_files()
    os.truncate(storage.local_path(path), size)
    source.files().edit_entries(lambda entry: entry["data_file"].update(file_size_in_bytes=size))

    for sides in ((source, s3_target), (s3_target, target)):
        peak = Job(*sides).run("--jobs", "4", launcher=[sys.executable, "-c", PEAK_MEMORY]).stdout
        assert int(peak) * 1024 < size / 8

    (copied,) = target.files().live_files()
    assert storage.local_path(copied).stat().st_size == size
    storage.delete(copied)
    storage.delete(*s3_target.files().live_files())
