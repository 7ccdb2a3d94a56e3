"""What the stages of juggling pass on."""

from compliant_control.applications.estimator import ApplicationEstimate
from compliant_control.applications.juggling.impact import Ball, Paddle
from compliant_control.control.signals import Mode
from compliant_control.kernels import Array, Matrix, Struct
from compliant_control.model.dynamics import Dynamics


class PaddleEstimate(ApplicationEstimate):
    """The arm's dynamics, and the torque r that they miss."""

    dynamics: Dynamics
    disturbance: Array


class JugglingMode(Mode):
    """Once the work is over, the paddle still catches the ball and balances it, if all is well."""

    follows: bool = False  # The paddle follows its reference. Else every joint holds the posture.
    brakes: bool = False  # The joints begin to stop in this cycle.


class JugglingReference(Struct):
    """What the paddle should do, and the ball that it is meant for."""

    state: Matrix  # As `Stroke.state`.
    posture: Array
    ahead: Matrix  # The state of the next cycle.
    paddle: Paddle | None = None
    ball: Ball | None = None  # None until it has been seen often enough.
    rise: float = 0.0  # Of this flight.
    bounces: int = 0
    restitution: float = 0.0
    height: float = 0.0
    juggling: bool = False  # The ball is being struck, and not caught.
    catching: bool = False
    lying: float = 0.0  # Seconds for which the ball has lain still.
    lost: str = ""  # Why the ball is, if it is.
    progress: float = 0.0
