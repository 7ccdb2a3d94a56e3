"""A driver that pauses, and inputs that are false, under position commands."""

import numpy as np

FALSE_INPUTS = {
    "The wrench freezes": (("wrench", "frozen"), ["sensor_mismatch"]),
    "The wrench turns zero": (("wrench", "zero"), ["sensor_mismatch"]),
    "The wrench is missing": (("wrench", "missing"), ["non_finite_input"]),
    "The wrench changes sign": (("wrench", "gain", -1), ["wrench_sign"]),
    "All joints freeze": (("positions", "frozen"), ["not_following"]),
    "One joint freezes": (("positions", "frozen", 0, np.inf, 1), ["not_following"]),
    "All joints turn zero": (("positions", "zero"), ["position_jump"]),
    "All joints are missing": (("positions", "missing"), ["non_finite_input"]),
    "One joint leaps": (("positions", "offset", 0.3, np.inf, 1), ["position_jump"]),
    "One joint drifts": (("positions", "drift", 0.1, np.inf, 1), ["not_following", "path_error"]),
    "All joints are 0.2 s late": (("positions", "late", 0.2), ["not_following"]),
    "All joints are 0.5 s late": (("positions", "late", 0.5), ["not_following"]),
    "The clock leaps": (("time", "offset", 5), ["stale_input"]),
}
"""The arguments of a Mishap, and the faults that may answer it."""


def gap(cell):
    return np.abs(cell.command.positions - cell.plant.positions).max()


def brake(cell, seconds):
    """The driver plays the commands back ever more slowly, until it stands."""
    plant = cell.plant
    cycles = round(seconds / plant.period)
    commands = [cell.command.positions.copy()]
    for cycle in range(1, cycles + 1):
        inputs = plant.time, plant.positions, plant.velocities, plant.wrench
        cell.command = cell.controller.step(*inputs)
        commands.append(cell.command.positions.copy())
        index, part = divmod(cycle - cycle**2 / (2 * cycles), 1)
        before, after = commands[int(index) : int(index) + 2]
        plant.advance(before + part * (after - before))


def pause(cell, seconds, braking=0.0):
    """The gap as the driver resumes, and the most that the force then rises."""
    brake(cell, braking)
    cell.plant.hold()
    left = gap(cell.run(seconds))
    before = cell.truth["peak_force"][-round(0.1 / cell.plant.period) :].max()
    cell.plant.obey()
    return left, cell.forget().run(2.0).peak_force - before
