"""The parts of guard_node, and the controller's side of their agreement."""
