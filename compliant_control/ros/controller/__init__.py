"""The parts of controller_node around its loop: what steers it, and what shows it."""
