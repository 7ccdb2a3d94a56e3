"""What the `extra` numbers of a row hold.

Up to APEX they are estimated in the telemetry, and true in the truth. The rest are in the telemetry
alone.
"""

BALL = slice(0, 3)
BALL_VELOCITY = slice(3, 6)
BOUNCES, APEX, HEIGHT, RESTITUTION, JUGGLING = range(6, 11)
"""The bounces so far, the rise of this flight, its target, the estimate of e, and 1 until the
catch begins."""
