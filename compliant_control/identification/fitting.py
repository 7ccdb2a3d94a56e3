"""From the log of an identification to settings, and to what could not be measured."""

import math
from typing import Any

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.identification.elastic import Elastic, fit_elastic
from compliant_control.identification.findings import Findings
from compliant_control.identification.force_sensor import ForceSensor, fit_force_sensor
from compliant_control.identification.friction import Friction
from compliant_control.identification.log import Log, NotIdentified
from compliant_control.identification.losses import fit_losses
from compliant_control.identification.margins import (
    choose_servo_gain,
    position_margins,
    torque_margins,
)
from compliant_control.identification.position_servo import (
    fit_position_servo,
    joint_lags,
)
from compliant_control.identification.regression import SIGNIFICANT
from compliant_control.identification.ripple import Ripple
from compliant_control.identification.shaker import LOWEST, band
from compliant_control.identification.spectra import Spectra, shaken_strokes, take_spectra
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario, changed
from compliant_control.scenario.driver import LONGEST_TORQUE_DELAY

LEAST_CALM = 4
"""Strokes without shaking that a log must have,"""
LEAST_SHAKEN = 4
"""and strokes with it, for a frequency response."""
MOST_UNEXPLAINED = 0.6
"""The share of the shaking that a model may miss."""
ROUGH = 0.1
"""The standard deviation of a value, over that value, beyond which it is called rough."""
LEAST_PAYLOAD = 0.1
"""kg that are worth a change,"""
PAYLOAD_SPREADS = 2.5
"""if they are also so many standard deviations."""
LONGEST_LAG = 0.3
"""Seconds, of a position servo."""
OTHER_RATE = 0.1
"""The share by which the log's rate may differ from the scenario's."""
UNEXPLAINED = "No model explains how the arm answered its shaking. Check its URDF, and its mount."
NOT_SHAKEN = "The log has too few strokes in which the arm was shaken."


def fit(rows: Any, scenario: Scenario, arm: Arm) -> Findings:
    """From rows by `log_dtype`. It takes seconds. Raises NotIdentified for a poor log."""
    log = Log.of(rows, arm)
    positional = scenario.driver.takes_positions
    strokes = log.strokes(log.command if positional else log.q)
    shaken = shaken_strokes(log, strokes, LOWEST)
    calm = [stroke for stroke in strokes if stroke not in shaken]
    if len(calm) < LEAST_CALM:
        raise NotIdentified(
            f"The log has {len(calm)} calm strokes at a steady speed, and it takes {LEAST_CALM}. "
            "Record the whole of an identification, from before its request."
        )
    writer = _Writer(Findings(arm.joint_names, float(log.time[-1])), scenario, arm)
    if abs(log.period * scenario.control.rate - 1) > OTHER_RATE:
        writer.found.warnings.append(
            f"The joint states came at {1 / log.period:.0f} Hz, and control.rate is "
            f"{scenario.control.rate:g}. Correct it: the gains and their margins depend on it."
        )
    if len(shaken) >= LEAST_SHAKEN:
        lag = float(np.median(joint_lags(log, calm))) if positional else 0.0
        writer.found.spectra = take_spectra(log, shaken, band(scenario, 1 / log.period), lag)
    if scenario.sensor.present:
        writer.force_sensor(fit_force_sensor(log, calm, scenario, arm))
    try:
        (writer.under_positions if positional else writer.under_torques)(log, calm)
    except ScenarioError as error:  # From the margins, which come last.
        writer.found.warnings.append(f"With these settings, {error}")
    if margins := writer.found.margins:
        gain = round(margins.gain, 2) if math.isfinite(margins.gain) else None
        writer.found.measured |= {"gain_margin": gain, "phase_margin": round(margins.phase, 1)}
    if margins and margins.are_slim:
        knob = "force_bandwidth" if positional else "servo_gain"
        writer.found.warnings.append(
            f"The stability margins are slim, and the arm may ring. Start with a low force and "
            f"speed, and lower control.{knob} if it does."
        )
    return writer.found


class _Writer:
    """Judges each fit, and notes its values or the reason for having none."""

    def __init__(self, found: Findings, scenario: Scenario, arm: Arm) -> None:
        self.found = found
        self._scenario = scenario
        self._arm = arm

    def under_torques(self, log: Log, calm: list[slice]) -> None:
        found = self.found
        elastic = fit_elastic(found.spectra, self._arm, log.period) if found.spectra else None
        if elastic and elastic.unexplained > MOST_UNEXPLAINED:
            elastic = None
        losses = fit_losses(log, calm, elastic, self._scenario, self._arm)
        self._friction(losses.friction)
        self._payload(losses.friction)
        self._ripple(losses.ripple)
        if elastic is None or found.spectra is None:
            why = UNEXPLAINED if found.spectra else NOT_SHAKEN
            self._miss(why, "delay", "rotor inertia", "first mode", "encoder side")
            return
        found.model = elastic
        self._set("driver.delay", np.clip(elastic.delay, 0, LONGEST_TORQUE_DELAY), 5)
        self._joints(elastic, found.spectra)
        velocity_lag = found.spectra.velocity_lag()
        found.measured["velocity_lag"] = velocity_lag and round(velocity_lag, 4)
        if elastic.first_mode:
            gain = choose_servo_gain(elastic, velocity_lag, self._merged())
            found.flat["control.servo_gain"] = gain
        found.margins = torque_margins(elastic, velocity_lag, self._merged())

    def under_positions(self, log: Log, calm: list[slice]) -> None:
        found = self.found
        self._miss("The arm's own servo hides it.", "rotor inertia", "friction", "payload")
        servo = fit_position_servo(log, joint_lags(log, calm), found.spectra)
        if servo.echoes:
            found.warnings.append(
                "The driver reports its commands as the positions, so the arm lags by more than "
                "they show. Have it report the measured positions, and identify again."
            )
        if servo.first_mode:
            found.measured |= {"first_mode": round(servo.first_mode, 1), "encoder_side": servo.side}
        else:
            why = _no_mode(found.spectra) if found.spectra else NOT_SHAKEN
            self._miss(why, "first mode", "encoder side")
        if servo.echoes and servo.delay < max(2.5 * log.period, self._scenario.driver.delay or 0):
            self._miss("The positions are only the commands.", "delay")
            return
        if not 0 <= servo.delay <= LONGEST_LAG:
            why = f"It seems to be {servo.delay:.3f} s, and 0 to {LONGEST_LAG} s can be borne."
            self._miss(f"{why} Check the driver's filters and its speed slider.", "delay")
            return
        self._set("driver.delay", servo.delay, 4)
        found.measured["joint_lags"] = self._listed(servo.lags)
        found.model = servo
        found.margins = position_margins(servo, self._merged())

    def force_sensor(self, sensor: ForceSensor | None) -> None:
        if sensor is None:
            self._miss("The log has no forces. Record the sensor's topic too.", "sensor")
            return
        self.found.measured["sensor_noise"] = round(sensor.noise, 3)
        if sensor.rpy is not None or not sensor.turn:
            self._set("sensor.bias", sensor.bias, 3)
        values = {"tool_mass": sensor.mass, "tool_center": sensor.center, "delay": sensor.delay}
        for name, value in (values | {"rpy": sensor.rpy}).items():
            if value is not None:
                self._set(f"sensor.{name}", value, 4)
        if sensor.sign:
            self.found.flat["sensor.sign"] = sensor.sign
        if sensor.sign not in (None, self._scenario.sensor.sign):
            self.found.warnings.append(f"The sensor's sign is {sensor.sign}, and not as described.")
        if sensor.turn:
            self.found.warnings.append(
                f"The sensor's axes seem turned by {math.degrees(sensor.turn):.0f}° from their "
                "description. Check sensor.frame and sensor.rpy."
            )
        why = "The sensor feels too little of the tool's weight and inertia in this motion."
        if sensor.mass is None:
            missing = ["tool weight"] + ["sensor bias"] * bool(sensor.turn)
            self._miss("The tool tilts too little in this pose. Use calibrate.", *missing)
        if sensor.sign is None:
            self._miss(f"{why} Push the tool to check it.", "sensor sign")
        if sensor.rpy is None:
            self._miss(f"{why} Push the tool to check it.", "sensor mounting")
        if sensor.delay is None:
            self._miss(why, "sensor delay")

    def _joints(self, elastic: Elastic, spectra: Spectra) -> None:
        joints = elastic.joints
        shown = joints.rotor > 2 * elastic.spread.rotor
        if elastic.first_mode is None:  # Only a spring tells a rotor from an error of the links.
            shown &= joints.rotor > SIGNIFICANT * elastic.spread.rotor
            shown &= joints.rotor > ROUGH * np.diag(elastic.mass)
        rotor = np.where(shown, joints.rotor, self._arm.rotor_inertia)
        if shown.any():
            self.found.flat["robot.rotor_inertia"] = self._listed(rotor)
        self._miss_joints("It is too small beside the links'.", "rotor inertia", ~shown)
        self._call_rough("rotor inertia", shown & (elastic.spread.rotor > ROUGH * joints.rotor))
        if elastic.first_mode is None:
            self._miss(_no_mode(spectra), "first mode", "encoder side", "joint stiffness")
            return
        self.found.flat["robot.gearing"] = "geared"
        self.found.flat["robot.encoder_side"] = elastic.side
        self.found.flat["robot.joint_stiffness"] = self._listed(
            np.maximum(1 / joints.compliance, 10)
        )
        self.found.measured["first_mode"] = round(elastic.first_mode, 1)
        self.found.measured["encoder_side"] = elastic.side
        why = "Its link is too light to bend it. The value given follows the other joints'."
        self._miss_joints(
            why, "stiffness", elastic.spread.compliance > 2 * ROUGH * joints.compliance
        )

    def _friction(self, friction: Friction) -> None:
        slid = friction.used.sum(axis=0) > 0.1 * len(friction.used)
        self._miss_joints("The joint hardly slid.", "friction", ~slid)
        if slid.all():
            self.found.flat["robot.joint_friction"] = self._listed(friction.unloaded)
            self._set("robot.load_friction", min(friction.load_friction, 0.5), 4)
            viscous = friction.viscous * (friction.viscous > 2 * friction.viscous_spread)
            self.found.flat["robot.viscous_friction"] = self._listed(viscous)
            self.found.measured["friction"] = self._listed(np.maximum(friction.coulomb, 0))

    def _payload(self, friction: Friction) -> None:
        robot = self._scenario.robot
        extra = float(friction.payload[0])
        self.found.measured["payload"] = round(robot.payload_mass + extra, 2) + 0.0
        self.found.measured["payload_spread"] = round(friction.payload_spread, 2)
        if abs(extra) < max(PAYLOAD_SPREADS * friction.payload_spread, LEAST_PAYLOAD):
            return
        mass = robot.payload_mass + extra
        if mass < -LEAST_PAYLOAD:
            self.found.warnings.append(f"The tool is {-mass:.1f} kg lighter than the URDF has it.")
        self._set("robot.payload_mass", max(mass, 0.0), 3)
        if mass > LEAST_PAYLOAD:
            moment = robot.payload_mass * np.array(robot.payload_center) + friction.payload[1:]
            self._set("robot.payload_center", moment / mass, 4)

    def _ripple(self, ripple: Ripple | None) -> None:
        if ripple is None:
            return
        flat = self.found.flat
        flat["robot.ripple.periods"] = ripple.periods[self._arm.order].tolist()
        flat["robot.ripple.error"] = self._listed(np.minimum(np.abs(ripple.error), 1e-3))
        flat["robot.ripple.phase"] = self._listed(np.angle(ripple.error))
        flat["robot.ripple.torque"] = self._listed(np.abs(ripple.torque))
        flat["robot.ripple.torque_phase"] = self._listed(np.angle(ripple.torque))
        self._miss_joints("None stands out of the noise.", "ripple", ripple.periods == 0)

    def _merged(self) -> Scenario:
        return changed(self._scenario, self.found.flat)

    def _set(self, key: str, value: Any, decimals: int) -> None:
        self.found.flat[key] = (np.round(value, decimals) + 0.0).tolist()

    def _listed(self, values: Array) -> list[float]:
        """To four digits."""
        return [float(f"{value:.4g}") + 0.0 for value in values[self._arm.order]]

    def _miss(self, why: str, *quantities: str) -> None:
        self.found.not_measured |= dict.fromkeys(quantities, why)

    def _miss_joints(self, why: str, quantity: str, which: Any) -> None:
        if which.any():
            self._miss(why, quantity if which.all() else f"{quantity} of {self._names(which)}")

    def _call_rough(self, quantity: str, which: Any) -> None:
        if which.any():
            self.found.warnings.append(f"The {quantity} of {self._names(which)} is only rough.")

    def _names(self, which: Any) -> str:
        return ", ".join(self._arm.chain[joint] for joint in np.flatnonzero(which))


def _no_mode(spectra: Spectra) -> str:
    return f"No resonance shows from {spectra.hertz[0]:.0f} to {spectra.hertz[-1]:.0f} Hz."
