"""The third stage: where the tool or the joints should be, and the force to press with."""
