"""Simulated arms, their contact with the true surface, and the offline closed loop."""
