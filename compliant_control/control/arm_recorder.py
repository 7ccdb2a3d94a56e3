"""The telemetry of an arm on a surface."""

from compliant_control.control import telemetry as columns
from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Reference
from compliant_control.control.telemetry import Telemetry
from compliant_control.kernels import Struct, Vec, kernel, load, store


class ArmRecorder(Struct):
    """The `Recorder` of an arm on a surface."""

    @kernel
    def record(
        self, mode: ArmMode, estimate: ArmEstimate, reference: Reference, telemetry: Telemetry
    ) -> None:
        row = telemetry.row
        row[columns.FORCE_TARGET] = reference.force
        row[columns.FORCE] = estimate.contact.force
        row[columns.SPEED] = reference.speed
        row[columns.PROGRESS] = reference.job_progress
        row[columns.FRICTION] = estimate.contact.friction
        row[columns.STIFFNESS] = 1 / estimate.contact.compliance
        store(row, columns.POSITION_TARGET, reference.position + estimate.trailing)
        store(row, columns.POSITION, estimate.dynamics.position)
        store(row, columns.NORMAL, estimate.contact.normal)
        soft = 0.0 if mode.rigid else 1.0
        store(row, len(row) + columns.SOFT, Vec(soft, mode.backoff, estimate.wrench.vibration))
        row[columns.STROKE] = reference.stroke
        for i, j in enumerate(estimate.order):
            telemetry.disturbance[i] = estimate.disturbance[j]
        if estimate.base.moves:
            store(telemetry.extra, 0, estimate.base.position)
            for i in range(3):
                store(telemetry.extra, 3 + 3 * i, load(estimate.base.rotation[i], 0))
