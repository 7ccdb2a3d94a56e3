"""The phases of a task, in their usual order. Any of them can give way to `fault`.

An application has only `hold`, `work` and `fault`.
"""

PHASES = ("hold", "move_to_start", "approach", "press", "slide", "retract", "fault", "work")
HOLD, MOVE, APPROACH, PRESS, SLIDE, RETRACT, FAULT, WORK = range(len(PHASES))
