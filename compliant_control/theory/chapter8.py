"""The two simulations of chapter 8: example 2 along a path, without feedback and with it.

Both follow chapter 7 to the letter: λ = λ* is assumed, and the feedback has no ż* in it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from compliant_control.kernels import COMPILED, Array, Matrix
from compliant_control.theory.brackets import vector_field
from compliant_control.theory.chapter8_stepper import Stepper
from compliant_control.theory.closed_loop import ClosedLoop, Feedback
from compliant_control.theory.examples import example_2, three_joint_arm
from compliant_control.theory.method import Method
from compliant_control.theory.simulation import Trajectory, simulate

SPEED = np.array([0.02, 0.0, 0.01])  # q* = SPEED t (8.3)
MULTIPLIERS = np.array([0.02, 0.0])  # λ* (8.4)
DURATION = 20.0
OPEN_RATE = 100_000
FEEDBACK_RATE = 60
"""The dissertation's steps a second, without feedback and with it."""
UNCOMPILED_RATE = 200
"""Steps a second in place of OPEN_RATE, which plain Python is too slow for."""
OFF_THE_PATH = np.array([0.1, 0.0, 0.1])

Progress = Callable[[float, str], None]


@dataclass(frozen=True)
class Signals:
    """One run. Each matrix has a row for each time."""

    rate: int
    time: Array
    angles: Matrix
    velocities: Matrix
    """q̇, which the controls act on directly."""
    momentum_velocities: Matrix
    """M⁻¹p, which is q̇ only while they leave it alone."""
    force_control: Matrix
    motion_control: Matrix
    multipliers: Matrix

    @property
    def position_errors(self) -> Array:
        """‖q − q*‖ at each time, in radians."""
        return np.linalg.norm(self.angles - np.outer(self.time, SPEED), axis=1)

    @property
    def velocity_errors(self) -> Array:
        """‖M⁻¹p − q̇*‖ at each time, in rad/s."""
        return np.linalg.norm(self.momentum_velocities - SPEED, axis=1)


@dataclass(frozen=True)
class Check:
    """A value of ours beside one worked out from the closed forms of chapter 6."""

    name: str
    reference: float
    ours: float
    decimals: int

    @property
    def agrees(self) -> bool:
        """Whether the two are equal to the given decimals."""
        return bool(abs(self.ours - self.reference) <= 0.5 * 10**-self.decimals)


@dataclass(frozen=True)
class Chapter8:
    """All the runs and checks that `reproduce` makes."""

    open_loop: Signals
    single_precision: Signals
    """The same run, with the state rounded to 32 bits after each step."""
    single_precision_coarse: Signals
    """That again, with steps of 10 ms."""
    feedback: Signals
    halving: tuple[float, float]
    """The most that q changes when a step twice as long is halved: without feedback, and with."""
    checks: list[Check]


def reproduce(progress: Progress = lambda fraction, phase: None) -> Chapter8:
    """Run both simulations, and check them. `progress` gets the fraction done and the phase."""

    def stage(start: float, end: float, phase: str) -> Callable[[float], None]:
        progress(start, phase)
        return lambda done: progress(start + (end - start) * done, phase)

    progress(0.0, "brackets")
    method = example_2(three_joint_arm())
    loop = ClosedLoop(method, _path, MULTIPLIERS, rigid=False)
    rate = OPEN_RATE if COMPILED else UNCOMPILED_RATE
    start = np.concatenate([loop.target(0.0), np.zeros(6)])
    times = np.linspace(0, DURATION, 401)

    progress(0.05, "compiling")
    run = Stepper(loop).run
    coarse = run(start, times, 100, True, lambda _: None)
    double = run(start, times, rate, False, stage(0.3, 0.54, "no feedback"))
    longer = run(start, times, rate // 2, False, stage(0.54, 0.66, "step halving"))
    single = run(start, times, rate, True, stage(0.66, 0.9, "32-bit state"))

    progress(0.9, "feedback")
    feedback, halving = _with_feedback(method)
    open_loop = _signals(loop, double, rate)
    return Chapter8(
        open_loop,
        _signals(loop, single, rate),
        _signals(loop, coarse, 100),
        feedback,
        (float(np.abs(double.q - longer.q).max()), halving),
        _checks(method, open_loop),
    )


def _path(t: float) -> list[float]:
    return [speed * t for speed in SPEED.tolist()]


def _with_feedback(method: Method) -> tuple[Signals, float]:
    gains = Feedback(proportional=5.0, integral=5.0, feedforward=False)
    loop = ClosedLoop(method, _path, MULTIPLIERS, gains, rigid=False)
    start = OFF_THE_PATH, np.zeros(3)
    run, longer = (simulate(loop, start, DURATION, FEEDBACK_RATE / k) for k in (1, 2))
    return _signals(loop, run, FEEDBACK_RATE), float(np.abs(run.q[::2] - longer.q).max())


def _signals(loop: ClosedLoop, run: Trajectory, rate: int) -> Signals:
    return Signals(
        rate,
        run.time,
        run.q,
        run.of(loop.rate)[:, :3],
        np.array([loop.plant.velocity(q, p) for q, p in zip(run.q, run.p, strict=True)]),
        run.of(loop.force_control),
        run.of(loop.motion_control),
        run.of(loop.multipliers),
    )


def _checks(method: Method, run: Signals) -> list[Check]:
    arm = method.system
    zero = np.zeros(3)
    mass = arm.mass(zero)
    gravity = -vector_field(arm.hamiltonian, 3)(zero, zero)[3:]
    light = example_2(three_joint_arm(gravity=1.0))
    first, last = (
        light.force_control(q, arm.momentum(q, SPEED), MULTIPLIERS)[0]
        for q in (zero, SPEED * DURATION)
    )
    return [
        Check("M₁₁ at q = 0, kg·m²", 9.695, mass[0, 0], 4),
        Check("M₂₂ at q = 0, kg·m²", 7.5625, mass[1, 1], 4),
        Check("M₂₃ at q = 0, kg·m²", 1.2775, mass[1, 2], 4),
        Check("M₃₃ at q = 0, kg·m²", 1.2775, mass[2, 2], 4),
        Check("|M₁₂| + |M₁₃| at q = 0, kg·m²", 0.0, np.abs(mass[0, 1:]).sum(), 4),
        Check("Gravity on joint 2 at q = 0, N·m", 82.404, gravity[1], 3),
        Check("Gravity on joints 1 and 3 at q = 0, N·m", 0.0, np.abs(gravity[::2]).sum(), 3),
        Check("û₁ at 0 s, N·m", -82.42388, run.force_control[0, 0], 5),
        Check("û₁ at 20 s, N·m", -81.77421, run.force_control[-1, 0], 5),
        Check("û₁ at 0 s with g = 1", -8.42, first, 2),
        Check("û₁ at 20 s with g = 1", -8.35, last, 2),
    ]
