"""The parts of plant_node that stand in for a driver, and for whoever works at the arm."""
