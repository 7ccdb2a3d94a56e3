"""The reference of an identification, which is written from outside before each cycle."""

from compliant_control.control.arm_signals import Reference
from compliant_control.kernels import Array, Struct, assign, kernel


class Experiment(Struct):
    """What the joints are to do in the next cycle, in chain order."""

    q: Array
    v: Array
    a: Array
    torque: Array  # Added to the law's.
    shakes: bool = False  # The arm is meant to vibrate.


@kernel
def follow_experiment(experiment: Experiment, reference: Reference) -> None:
    """Make it the reference."""
    assign(reference.q, experiment.q)
    assign(reference.v, experiment.v)
    assign(reference.a, experiment.a)
    assign(reference.excitation, experiment.torque)
    reference.shakes = experiment.shakes
