"""What every supervisor does with a fault, and the faults that every system can have.

A fault latches until it is cleared. In a shadow, such as a dry run or a replay, it is only noted.
"""

import math

import numpy as np

from compliant_control.control import faults
from compliant_control.control.faults import FAULTS, NONE, SHUTDOWN
from compliant_control.control.phases import FAULT, HOLD
from compliant_control.control.signals import Demand, Estimate, Mode, Requests
from compliant_control.kernels import Array, Struct, kernel, largest_ratio, within
from compliant_control.sensing.clock import Clock

Finding = tuple[int, float]
"""A fault's code, and the measurement that shows it."""
ALL_WELL: Finding = (NONE, 0.0)


class Latch(Struct):
    """For each fault, when a shadow would first have latched it, and on what. NaN if never."""

    times: Array
    values: Array


def make_latch() -> Latch:
    """One that has noted nothing."""
    return Latch(times=np.full(len(FAULTS), np.nan), values=np.zeros(len(FAULTS)))


@kernel
def open_cycle(mode: Mode) -> None:
    """Clear what held for the last cycle alone."""
    mode.previous = mode.phase
    mode.entered = mode.blends = mode.news = False
    mode.withdrawal = 0.0


@kernel
def enter(mode: Mode, phase: int) -> None:
    """Begin a phase."""
    mode.phase = phase
    mode.entered = mode.blends = True
    mode.elapsed = 0.0
    mode.at_rest = False


@kernel
def latches(latch: Latch, found: Finding, time: float, mode: Mode) -> bool:
    """Latch a fault, unless one has latched or this is a shadow. If so, enter `fault` next."""
    fault, value = found
    if fault == NONE:
        return False
    if mode.fault != NONE:
        if fault not in (mode.fault, mode.later_fault, SHUTDOWN):
            mode.later_fault = fault
            mode.later_value = value
            mode.news = True
        return False
    if mode.shadow and fault != SHUTDOWN:
        if math.isnan(latch.times[fault]):
            latch.times[fault] = time
            latch.values[fault] = value
        return False
    mode.fault = fault
    mode.fault_value = value
    mode.later_fault = NONE
    mode.news = True
    return True


@kernel
def resume(requests: Requests, mode: Mode) -> None:
    """Clear the fault, if that has been asked for. The system goes on holding."""
    if requests.resume:
        mode.phase = HOLD
        mode.fault = mode.later_fault = NONE
        requests.resume = False


@kernel
def stand_by(requests: Requests, mode: Mode) -> int:
    """Drop all requests but those about faults from outside. Returns the phase to hold in."""
    resume(requests, mode)
    mode.news = mode.news or (requests.trip != NONE and mode.fault == NONE)
    mode.fault = mode.fault or requests.trip
    requests.start = requests.stop = False
    requests.trip = NONE
    return HOLD if mode.fault == NONE else FAULT


@kernel
def has_failed(estimate: Estimate, demand: Demand, mode: Mode) -> bool:
    """Whether the law's torque is no number. That is a fault even in a shadow."""
    if not estimate.known or (
        within(demand.force_torque, 1e12) and within(demand.motion_torque, 1e12)
    ):
        return False
    mode.fault = mode.fault or faults.INTERNAL_ERROR
    return True


@kernel
def check_silence(estimate: Estimate, bridge: float) -> Finding:
    """Inputs that are no numbers or false for over `bridge` seconds, or whose stamps stand."""
    if estimate.blind > bridge:
        return faults.NON_FINITE_INPUT, estimate.blind
    clock = estimate.clock
    if clock.stuck > clock.timeout:
        return faults.STALE_INPUT, clock.stuck
    patience = 2 * bridge if estimate.flaw == faults.JOINT_MISMATCH else 1.05 * bridge
    if estimate.flaw != NONE and estimate.lost > patience and clock.stuck == 0:
        return estimate.flaw, estimate.flawed_joint + 1.0
    return ALL_WELL


@kernel
def time_jump(clock: Clock) -> Finding:
    """The fault of a clock that has jumped."""
    return faults.TIME_JUMP if clock.interval < 0 else faults.STALE_INPUT, clock.interval


@kernel
def check_speed(speed: float, limit: float, v: Array, joint_limits: Array) -> Finding:
    """A tool, or a joint, that moves faster than its limit."""
    ratio = max(speed / limit, largest_ratio(v, joint_limits))
    return (faults.SPEED_LIMIT, ratio) if ratio > 1 else ALL_WELL
