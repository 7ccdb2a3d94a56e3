"""Seeded random faults of any input, size, length and phase, on five arms.

    python benchmarks/campaign.py              single faults, pairs, and runs with none
    python benchmarks/campaign.py single --first 5000 --runs 200

A driver takes the arm 50 ms after the controller asks. Exit status 1 if a single fault passes
3 times the target or 0.5 m/s, or if a run with no fault raises an alarm.
"""

import argparse
import logging
import sys
from multiprocessing import Pool

from conditions import campaign
from geared import DRAWS, print_row, select

PARTS = ("single", "double", "clean")
AIM = 1.5
"""Times the target."""


def report(label: str, outcomes: list[campaign.Outcome]) -> None:
    print_row(
        label,
        f"{len(outcomes)}",
        f"{max(outcome.force for outcome in outcomes):.2f}",
        f"{max(outcome.speed for outcome in outcomes):.2f}",
        f"{1e3 * max(outcome.travel for outcome in outcomes):.0f}",
        f"{sum(outcome.force > AIM for outcome in outcomes)}",
        f"{sum(not outcome.is_safe for outcome in outcomes)}",
    )


def inject(count: int, seeds: range) -> bool:
    """Print the table of so many faults at a time, and the unsafe runs. True if there is none."""
    with Pool() as pool:
        outcomes = pool.starmap(campaign.suffer, [(seed, count) for seed in seeds], 4)
    worst = ("Force over target", "Speed, m/s", "Travel, mm")
    print_row(f"{count} at a time", "Runs", *worst, f"Over {AIM} ×", "Over 3 × or 0.5 m/s")
    print_row(*["---"] * 7)
    if count == 1:
        for name in sorted({outcome.mishaps[0].input for outcome in outcomes}):
            report(name, [outcome for outcome in outcomes if outcome.mishaps[0].input == name])
    report("All", outcomes)
    unsafe = [outcome for outcome in outcomes if not outcome.is_safe]
    print(*unsafe, sep="\n")
    return not unsafe


def count_false_alarms() -> bool:
    trials = [(t.arm_class, t.side, t.draw, t.row) for t in select([], range(DRAWS + 1))]
    with Pool() as pool:
        alarms = pool.starmap(campaign.alarms, trials, 1)
    for trial, said in zip(trials, alarms, strict=True):
        if said:
            print(*trial, *said)
    print(f"{sum(map(bool, alarms))} of {len(trials)} runs with no fault raised an alarm.")
    return not any(alarms)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", nargs="?", choices=PARTS, help="all, if left out")
    parser.add_argument("--runs", type=int, default=1000, help="of single faults; half for pairs")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    if arguments.runs < 2 or arguments.first < 0:
        parser.error("--runs must be at least 2, and --first at least 0.")
    logging.disable(logging.WARNING)
    campaign.suffer(0)  # Compiles the kernels once, for all processes.
    first = arguments.first
    met = True
    if arguments.part in (None, "single"):
        met = inject(1, range(first, first + arguments.runs))
    if arguments.part in (None, "double"):
        inject(2, range(first, first + arguments.runs // 2))
    if arguments.part in (None, "clean"):
        met = count_false_alarms() and met
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
