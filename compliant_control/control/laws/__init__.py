"""The fourth stage: the torques that make the arm follow its reference."""
