"""Makes the paddle follow its reference, in task space and with the momentum observer.

    a = ẍ* + 2ω (ẋ* − ẋ) + ω² (x* − x)          τ = M a₀ + JᵀΛ (a − J̇v − J a₀) + h − r

x is the paddle's position and the direction of its normal. a₀ holds the null space at a posture.
"""

from compliant_control.applications.juggling.signals import (
    JugglingMode,
    JugglingReference,
    PaddleEstimate,
)
from compliant_control.control.signals import Demand, JointCommand
from compliant_control.control.task_space import TaskSpace, task_torque, task_vector, update
from compliant_control.kernels import (
    Array,
    Matrix,
    Struct,
    Vec,
    assign,
    clip,
    cross,
    kernel,
    load,
    norm,
    times,
)
from compliant_control.model.dynamics import Dynamics, tool_axis

POSTURE = 0.25
"""The posture's bandwidth, as a share of ω."""


class PaddleLaw(Struct):
    """The `Law` of juggling."""

    space: TaskSpace
    bandwidth: float  # ω

    @kernel
    def act(
        self,
        mode: JugglingMode,
        estimate: PaddleEstimate,
        reference: JugglingReference,
        command: JointCommand,
        demand: Demand,
    ) -> None:
        d = estimate.dynamics
        w = POSTURE * self.bandwidth
        a_0 = d.v.copy()
        for i in range(len(a_0)):
            a_0[i] = w * w * clip(reference.posture[i] - d.q[i], -0.3, 0.3) - 2 * w * d.v[i]
        torque = times(d.mass, a_0) + d.bias - estimate.disturbance
        if mode.follows:
            update(self.space, d)
            wanted = _acceleration(self, d, reference.state) - times(self.space.jacobian, a_0)
            torque += task_torque(self.space, wanted)
        assign(demand.motion_torque, torque)


@kernel
def _acceleration(law: PaddleLaw, d: Dynamics, state: Matrix) -> Array:
    """a − J̇v."""
    w = law.bandwidth
    x, v, a = state
    linear = load(a, 0) + 2 * w * (load(v, 0) - d.velocity) + w * w * (load(x, 0) - d.position)
    upward = Vec(x[3], x[4], 1.0)
    error = cross(tool_axis(d), upward / norm(upward))
    angular = _turn(a) + 2 * w * (_turn(v) - d.angular_velocity) + w * w * error
    return task_vector(
        law.space, d, linear - d.bias_acceleration, angular - d.angular_bias_acceleration
    )


@kernel
def _turn(rates: Array) -> Vec:
    """The rotation that changes the slopes so, near the level."""
    return Vec(-rates[4], rates[3], 0.0)
