"""Takes the noise out of joint velocities, with the help of the positions and at no cost in lag.

Over one cycle, Δq/dt and the mean of v must agree. Their difference, low-passed, corrects v. The
cut-off follows the ratio of the two signals' noise, so coarse encoders or jittery stamps turn the
correction off, and fine ones let it remove all slow noise.
"""

import math

import numpy as np

from compliant_control.kernels import Array, Indices, Matrix, Struct, kernel

MEMORY = 0.005
"""The weight of each new sample in the estimates of noise."""
REPORTED, DIFFERENCED = range(2)


class VelocityFilter(Struct):
    """A row for each joint, and a column each for the reported and the differenced velocity."""

    last: Matrix
    last_change: Matrix
    noise: Matrix  # The mean square of the second difference.
    correction: Array
    run: Indices  # Good samples in a row.


def make_velocity_filter(joints: int) -> VelocityFilter:
    """A filter that corrects nothing until it has seen two samples."""
    return VelocityFilter(
        last=np.zeros((joints, 2)),
        last_change=np.zeros((joints, 2)),
        noise=np.zeros((joints, 2)),
        correction=np.zeros(joints),
        run=np.zeros(joints, np.int64),
    )


@kernel
def denoise(f: VelocityFilter, joint: int, reported: float, differenced: float) -> float:
    """Take in a joint's reported velocity and its Δq/dt, and return the corrected velocity."""
    miss = differenced - (reported + f.last[joint, REPORTED]) / 2
    for column, value in enumerate((reported, differenced)):
        change = value - f.last[joint, column]
        if f.run[joint] >= 2:
            square = (change - f.last_change[joint, column]) ** 2
            f.noise[joint, column] += MEMORY * (square - f.noise[joint, column])
        f.last[joint, column] = value
        f.last_change[joint, column] = change
    ratio = f.noise[joint, REPORTED] / (f.noise[joint, DIFFERENCED] + 1e-30)
    f.correction[joint] += min(math.sqrt(ratio), 1.0) * (miss - f.correction[joint])
    if f.run[joint] < 2:
        f.correction[joint] = 0.0
    f.run[joint] += 1
    return reported + f.correction[joint]
