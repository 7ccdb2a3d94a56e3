"""What the `extra` numbers of a row hold."""

BALL, BALL_VELOCITY, BOUNCES, APEX = slice(0, 3), slice(3, 6), 6, 7
"""Estimated in the telemetry, and true in the truth. APEX is the rise of the present flight."""
HEIGHT, RESTITUTION, JUGGLING = 8, 9, 10
"""In the telemetry alone: the target, the estimate of e, and 1 until the catch begins."""
