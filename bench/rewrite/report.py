"""Prints a race between serac and Spark's three steps."""

from collections.abc import Mapping, Sequence
from statistics import median

from ..timing import Usage, print_header, print_row, spread
from .spark import Steps

WARM_UP_RUNS = 2


def print_race(work: str, results: Mapping[str, Sequence[Usage | Steps]]) -> None:
    """Leaves out the first rounds, in which the JVM compiles."""
    own = [each for each in results["serac"][WARM_UP_RUNS:] if isinstance(each, Usage)]
    rival = [each for each in results["Spark"][WARM_UP_RUNS:] if isinstance(each, Steps)]
    steps = zip(*((each.rewrite, each.copy, each.register) for each in rival), strict=True)
    own_seconds, rival_seconds = [each.seconds for each in own], [each.seconds for each in rival]
    print_header(
        "Work", "serac, s", "Peak MiB", "Spark, s", "Rewrite + copy + register", "Times faster"
    )
    print_row(
        work,
        spread(own_seconds),
        f"{max(each.peak_mebibytes for each in own):.0f}",
        spread(rival_seconds),
        " + ".join(f"{median(each):.2f}" for each in steps),
        f"{median(rival_seconds) / median(own_seconds):.1f}",
    )
