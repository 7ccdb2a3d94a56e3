"""Touch-off, resuming and steering over a seeded sweep, on the shipped arm and one of each class.

    python benchmarks/cell.py [--draws N] [touch_off] [resume] [steering]

Each arm runs with torques and with positions, and with its encoders before and after the gearbox:
once as it is, and once for each draw. All is scored on the plant's truth.
"""

import argparse
import logging
import math
from collections.abc import Callable
from itertools import product
from multiprocessing import Pool

import numpy as np
from conditions import CLASSES, SIDES, line, shipped
from geared import print_row
from support.cell import INTERFACES, interrupted, located_error, misplaced, scanned, widest_gap

from compliant_control import Controller
from compliant_control.applications import make_plant
from compliant_control.offline import identify_offline, run_loop
from compliant_control.scenario import changed

ARMS = (None, *CLASSES)
IDENTIFIED = ("motor", "identified")
LINE = line(-0.06, 0.06, speed=0.05)
TABLE = {"surface": {"type": "plane", "point": [0.55, 0, 0.2]}, "path": LINE}


def touch_off(arm: str | None, side: str, interface: str, draw: int, known: str) -> list[float]:
    """The error in mm and in degrees, and the seconds that it takes."""
    scenario = misplaced(arm, side, interface, draw, known == "told")
    if known == "identified":
        scenario = changed(scenario, identify_offline(scenario).findings.flat)
    controller = Controller(scenario)
    plant = make_plant(scenario)
    run = run_loop(scenario, plant, controller, None, None)
    assert run.completed, run.fault
    shift, turn = located_error(scenario, controller.scenario.part)
    return [1e3 * shift, turn, plant.time]


def resume(arm: str | None, side: str, interface: str, draw: int, fault: str | None) -> list[float]:
    """The widest gap in mm, of a line that is interrupted three times."""
    scenario = changed(shipped("geared_six_joint", arm, side, draw), INTERFACES[interface] | TABLE)
    loop = interrupted(scenario, (0.2, 0.5, 0.8), fault)
    assert loop.controller.completed, loop.command.fault
    return [1e3 * widest_gap(loop.telemetry, loop.truth, LINE["start"], np.array(LINE["end"]))]


def steering(arm: str | None, side: str, interface: str, draw: int) -> list[float]:
    """The force error in N RMS, and the peak."""
    loop = scanned(changed(shipped("steering", arm, side, draw), INTERFACES[interface]))
    assert loop.phases == ["slide"], loop.command.fault
    return [loop.force_error(), loop.peak_force]


def attempt(measure: Callable[..., list[float]], *trial: object) -> list[float] | None:
    try:
        return measure(*trial)
    except AssertionError as error:
        print(measure.__name__, *trial, error, flush=True)
        return None


def row(names: tuple[str, ...], measure: Callable, trials: list[tuple], limits: tuple) -> None:
    """The median and the worst of each figure, and the runs that meet the limits."""
    with Pool() as pool:
        results = pool.starmap(attempt, [(measure, *trial) for trial in trials], 1)
    done = np.array([result for result in results if result])
    figures = [f"{np.median(column):.2f}, {column.max():.2f}" for column in done.T]
    met = (done <= limits).all(axis=1).sum()
    print_row(*names, *figures, str(len(trials) - len(done)), f"{met} of {len(trials)}")


def heading(*names: str) -> None:
    print()
    print_row(*names, "Faults", "Met")
    print_row(*["---"] * (len(names) + 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=["touch_off", "resume", "steering"])
    parser.add_argument("--draws", type=int, default=3)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    draws = range(arguments.draws + 1)
    if "touch_off" in arguments.names:
        heading("Commands", "Encoders", "Stiffness", "Position, mm", "Angle, °", "Time, s")
        cases = (("link", "not told"), ("motor", "told"), ("motor", "not told"))
        for interface, (side, known) in [*product(INTERFACES, cases), ("torque", IDENTIFIED)]:
            trials = list(product(ARMS, [side], [interface], draws, [known]))
            row((interface, side, known), touch_off, trials, (0.5, 0.3, math.inf))
    if "resume" in arguments.names:
        heading("Commands", "Interrupted by", "Widest gap, mm")
        for interface, fault in product(INTERFACES, (None, "guard_takeover")):
            trials = list(product(ARMS, SIDES, [interface], draws, [fault]))
            row((interface, "a fault" if fault else "a pause"), resume, trials, (1.0,))
    if "steering" in arguments.names:
        heading("Commands", "Force error, N RMS", "Peak, N")
        for interface in INTERFACES:
            trials = list(product(ARMS, SIDES, [interface], draws))
            row((interface,), steering, trials, (0.5, math.inf))


if __name__ == "__main__":
    main()
