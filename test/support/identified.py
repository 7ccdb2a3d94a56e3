"""What `identify` found, set against the plant's truth; and a real arm's log for its estimator."""

import numpy as np
import pinocchio as pin
from scipy.linalg import eigh
from support.geared import told

from compliant_control.identification.friction import FrictionFit, Motion
from compliant_control.identification.log import Log
from compliant_control.model.arm import Arm
from compliant_control.plant.arm_classes import Hardware
from compliant_control.plant.start import start_positions

TX40_COULOMB = np.array([7.14, 8.26, 6.34, 2.48])
TX40_VISCOUS = np.array([8.05, 5.53, 1.97, 1.11])
"""As its authors found them, for joints 1 to 4."""


def errors(scenario, findings):
    """The delay's in cycles; the others' as a share, in the worst joint. Infinite if not found."""
    hardware = Hardware(scenario)
    arm = Arm(scenario)
    q = start_positions(scenario, arm)
    scale = scenario.plant.mass_scale
    links = scale * (arm.mass_matrix(q) - np.diag(arm.rotor_inertia))
    stiffness = hardware.per_joint(arm, "gearbox.stiffness", -2)
    mode = 1 / (2 * np.pi * np.sqrt(eigh(links, np.diag(stiffness), eigvals_only=True)[-1]))
    found = findings.flat | findings.measured

    def off(key, truth):
        return float(np.abs(np.array(found.get(key, np.inf)) / truth - 1).max())

    positional = scenario.driver.takes_positions
    lag = scenario.plant.servo.lag or scenario.driver.delay
    delay = lag if positional else told(scenario).driver.delay
    figures = {
        "delay": abs(found.get("driver.delay", np.inf) - delay) * scenario.control.rate,
        "mode": off("first_mode", mode),
        "side": found.get("encoder_side") == hardware.value("encoders.side"),
    }
    if positional:
        return figures
    load = hardware.value("gearbox.load_friction") * scale * np.abs(arm.gravity_torque(q))
    return figures | {
        "rotor": off("robot.rotor_inertia", hardware.rotor_inertia(arm)),
        "friction": off("friction", hardware.per_joint(arm, "gearbox.friction", -1) + load),
    }


def tx40_friction(folder):
    """The Coulomb and the viscous friction of joints 1 to 4, by the estimator of `identify`.

    The folder has the log of a Stäubli TX40 from thanhndv212/figaroh-plus, at 5 kHz.
    """
    angles, torques = (
        np.loadtxt(folder / name, delimiter=",", skiprows=1)
        for name in ("pos_read_data.csv", "curr_data.csv")
    )
    ratios = np.diag([32.0, 32, 45, -48, 45, 32])
    ratios[5, 4] = 32
    q = angles @ np.linalg.inv(ratios).T + [0, -np.pi / 2, np.pi / 2, 0, 0, 0]
    log = Log(2e-4, q, q, q, torques @ ratios)
    q = log.smooth(q, 22.0)
    signals = (q, log.rate(q), log.bend(q), log.bend(q), log.smooth(log.command, 22.0))
    motion = Motion(50 * log.period, *(signal[::50] for signal in signals))
    model = pin.buildModelFromUrdf(str(folder / "tx40_mdh_modified.urdf"))
    limit = np.array(model.effortLimit)
    friction = FrictionFit(model, pin.SE3(1), motion, limit, 0.02 * limit).solve()
    return friction.coulomb[:4], friction.viscous[:4]
