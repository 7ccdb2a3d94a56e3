"""An arm presses its tool on a surface and follows a path: the default kind of system."""
