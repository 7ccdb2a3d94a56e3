"""Configuration space: whether the arm can do a task, and a way in that hits nothing."""
