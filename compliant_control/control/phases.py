"""The phases of a task, in their usual order. Any of them can give way to `fault`."""

PHASES = ("hold", "move_to_start", "approach", "press", "slide", "retract", "fault")
HOLD, MOVE, APPROACH, PRESS, SLIDE, RETRACT, FAULT = range(len(PHASES))
