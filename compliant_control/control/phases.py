"""The phases of a task, in their usual order. Any of them can give way to `fault`.

An application has only `hold`, `work` and `fault`. To the stages, `identify` is a move.
"""

from compliant_control.kernels import kernel

PHASES = (
    *("hold", "move_to_start", "approach", "press", "slide", "retract", "fault"),
    *("work", "identify"),
)
HOLD, MOVE, APPROACH, PRESS, SLIDE, RETRACT, FAULT, WORK, IDENTIFY = range(len(PHASES))


@kernel
def near_surface(phase: int) -> bool:
    """Whether the phase runs in task space, on or near the surface, and not in joint space."""
    return APPROACH <= phase <= RETRACT
