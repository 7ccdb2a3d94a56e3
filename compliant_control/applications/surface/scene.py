"""The 3D scene of an arm on a surface."""

from compliant_control.report.task_scene import TaskScene

Scene = TaskScene
